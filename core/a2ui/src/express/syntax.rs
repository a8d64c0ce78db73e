//! The tree that the parser builds. Spans count bytes from the start of the whole input.

use std::ops::Range;

use crate::problem::Problem;
use crate::value::{Str, Value};

/// A problem, and the text that it is about.
pub(crate) type Fault = (Range<usize>, Problem);

/// A statement, an argument, or a part of one.
pub(crate) struct Node {
    pub key: Option<Key>,
    pub kind: Kind,
    /// The arguments of a call or a check, or what a list or a map holds.
    pub items: Vec<Node>,
    pub span: Range<usize>,
    /// Whether its closing bracket has yet to come.
    pub is_open: bool,
}

/// What stands before a `=` or a `:`. The path that a statement writes to keeps its `$`.
pub(crate) struct Key {
    pub name: Str,
    pub start: usize,
}

pub(crate) enum Kind {
    /// In the value of a write, this may be a whole list or map.
    Literal(Value),
    /// Without its `$`.
    Path(Str),
    Name(Str),
    /// `_`, which leaves an argument out.
    Skip,
    List,
    Map,
    Call(Str),
    /// Without its `?`.
    Check(Str),
}

impl Node {
    pub(super) fn new(kind: Kind, span: Range<usize>) -> Self {
        Self { key: None, kind, items: Vec::new(), span, is_open: false }
    }

    pub(super) fn key(&self) -> Option<&Str> {
        self.key.as_ref().map(|key| &key.name)
    }

    /// Its span, with its key.
    pub(super) fn whole_span(&self) -> Range<usize> {
        self.key.as_ref().map_or(self.span.start, |key| key.start)..self.span.end
    }

    pub(super) fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Literal(value) => value.as_str(),
            _ => None,
        }
    }

    /// The name that it calls, if it is a call.
    pub(super) fn called(&self) -> Option<&str> {
        match &self.kind {
            Kind::Call(name) => Some(name),
            _ => None,
        }
    }

    /// The string that a call gives as its argument `name=`.
    pub(super) fn keyword(&self, name: &str) -> Option<&str> {
        self.called()?;
        self.items.iter().find(|item| item.key().is_some_and(|key| key == name))?.text()
    }

    /// The path that a statement writes to, without its `$`.
    pub(super) fn written_path(&self) -> Option<&str> {
        self.key()?.strip_prefix('$')
    }
}
