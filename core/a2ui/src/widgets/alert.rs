use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Resolver, Text, Tone};
use crate::catalog::{Field, Shape};
use crate::version::Version;

/// A message that stands out, and that a screen reader announces.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Alert {
    /// The message.
    #[serde(flatten)]
    pub words: Text,
    /// What kind of news it is, unless it is neutral.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tone: Option<Tone>,
}

impl Component for Alert {
    const HINT: &str = "a message";
    const IS_BASIC: bool = false;
    const PAGE_WEIGHT: u64 = 22;

    fn schema(_: Version) -> Vec<Field> {
        vec![Field::required("text", Shape::dynamic_text()), Tone::field()]
    }

    fn resolve(component: &mut Resolver) -> Self {
        Self { words: Text::resolve(component), tone: component.choice("tone") }
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        self.words.label()
    }

    fn simplify(&mut self) {
        self.words.simplify();
    }
}
