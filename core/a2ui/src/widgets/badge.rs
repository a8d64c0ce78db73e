use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Resolver, choices};
use crate::catalog::{Field, Shape};
use crate::version::Version;

/// A word or two that give a status.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Badge {
    /// The words, which are never markup.
    pub text: String,
    /// What kind of news it is, unless it is neutral.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tone: Option<Tone>,
}

choices! {
    /// What kind of news something gives, which decides its colour.
    Tone: Info, Success, Warning, Danger
}

impl Tone {
    pub(super) fn field() -> Field {
        Field::optional("tone", Shape::one_of("neutral info success warning danger").dynamic())
    }
}

impl Component for Badge {
    const IS_BASIC: bool = false;
    const PAGE_WEIGHT: u64 = 8;

    fn schema(_: Version) -> Vec<Field> {
        vec![Field::required("text", Shape::dynamic_text()), Tone::field()]
    }

    fn resolve(component: &mut Resolver) -> Self {
        Self { text: component.text("text").unwrap_or_default(), tone: component.choice("tone") }
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        Some(Cow::from(&self.text))
    }
}
