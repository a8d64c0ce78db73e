use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Edit, Held, Resolver};
use crate::catalog::{Field, Shape};
use crate::value::Value;
use crate::version::Version;

/// A box to tick.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct CheckBox {
    /// The words beside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Whether it is ticked.
    pub value: bool,
}

impl Component for CheckBox {
    const PAGE_WEIGHT: u64 = 13;
    const TAKES_CHECKS: bool = true;
    const IS_FIELD: bool = true;

    fn schema(_: Version) -> Vec<Field> {
        vec![
            Field::required("label", Shape::dynamic_text()),
            Field::required("value", Shape::Bool.dynamic()),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let (label, value) = (component.text("label"), component.entered("value"));
        let spells_a_flag =
            |text: &str| ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text));
        let ticked = component.eval.expect(&value, "true or false", |value| {
            value.as_str().is_none_or(spells_a_flag).then(|| value.to_bool())
        });
        Self { label, value: ticked.unwrap_or_default() }
    }

    fn accept(&self, edit: Edit, _: &Held) -> Option<Value> {
        let Edit::Flag(ticked) = edit else { return None };
        Some(ticked.into())
    }

    fn shown(&self) -> Option<Edit> {
        Some(Edit::Flag(self.value))
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        self.label.as_deref().map(Cow::from)
    }
}
