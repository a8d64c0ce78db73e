//! The `visible` that every component takes.
//!
//! A hidden component stays in its view, so the page keeps its state. Only a long list leaves its
//! hidden rows out, because its window must count the rows that take room.

use crate::eval::Evaluator;
use crate::expr::Expr;
use crate::model::{Component, Provenance};
use crate::value::Value;

/// Whether a component is shown, and whether typed text went into deciding that.
pub(crate) struct Visibility {
    pub is_hidden: bool,
    pub is_typed: bool,
}

impl Visibility {
    pub(crate) fn of(component: &Component, eval: &mut Evaluator) -> Self {
        let Some(condition) = component.prop("@visible") else {
            return Self { is_hidden: false, is_typed: false };
        };
        let (is_shown, read) = eval.watching(|eval| eval.value(condition).is_truthy());
        Self { is_hidden: !is_shown, is_typed: read >= Some(Provenance::Typed) }
    }
}

/// For each item of the long list at `place`, whether `condition` hides its row; and whether typed
/// text went into that. If the budget runs out, which is reported, the remaining rows are hidden.
pub(super) fn hidden_rows(
    condition: &Expr,
    place: &str,
    items: &Value,
    eval: &mut Evaluator,
) -> (Vec<bool>, bool) {
    let mut hidden = vec![true; items.row_count()];
    eval.trace.reads.push(place.into());
    let (outcome, read) = eval.watching(|eval| {
        eval.for_each_item(place, items, condition, false, &mut |index, value| {
            hidden[index] = !value.is_truthy()
        })
    });
    if let Err(stop) = outcome {
        eval.note(stop);
    }
    (hidden, read >= Some(Provenance::Typed))
}
