//! Keeps what the user typed apart from what the agent wrote, so that it stays text.

use std::hash::BuildHasher;

use foldhash::fast::{FixedState, RandomState};
use indexmap::IndexSet;

use super::Evaluator;
use crate::expr::Expr;
use crate::model::Provenance;

const REMEMBERED_TEXTS: usize = 1024;

/// One part of a text.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub text: String,
    /// Whether it is, or was made from, something that the user typed.
    pub is_typed: bool,
}

/// Hashes of the latest texts that the user has sent. An agent shows such a text again as data or
/// as a literal of its own, where nothing else would tell that it is the user's.
#[derive(Default)]
pub(crate) struct SentTexts(IndexSet<u64, RandomState>);

impl SentTexts {
    pub(crate) fn insert(&mut self, text: &str) {
        self.0.insert(FixedState::default().hash_one(text.trim()));
        self.0.drain(..self.0.len().saturating_sub(REMEMBERED_TEXTS));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn contains(&self, text: &str) -> bool {
        self.0.contains(&FixedState::default().hash_one(text.trim()))
    }
}

impl Evaluator<'_> {
    /// Runs `evaluate`, and also gives the most guarded kind of user input that it read.
    ///
    /// What counts is what was read, and not what came out. The length of a password, or whether
    /// it matches a pattern, gives it away as surely as its letters do.
    pub(crate) fn watching<T>(
        &mut self,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> (T, Option<Provenance>) {
        let outer = self.trace.provenance.take();
        let result = evaluate(self);
        let inner = self.trace.provenance;
        self.trace.provenance = outer.max(inner);
        (result, inner)
    }

    /// The text of `expr`: a piece for each part of a `formatString`, and otherwise one.
    pub(crate) fn pieces(&mut self, expr: &Expr) -> Vec<Piece> {
        let parts = if let Expr::Format(parts) = expr { parts } else { std::slice::from_ref(expr) };
        let piece = |part| {
            let (text, read) = self.watching(|eval| eval.format(std::slice::from_ref(part)));
            let text = text.unwrap_or_else(|stop| self.note(stop).into_owned()).to_text().into();
            Piece { text, is_typed: read >= Some(Provenance::Typed) }
        };
        parts.iter().map(piece).collect()
    }
}
