use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Resolver, choices};
use crate::catalog::{Field, Shape};
use crate::markdown;
pub use crate::markdown::{Markdown, MarkdownElement};
use crate::version::Version::{self, V1};

/// Words to read. It has either `text` or `md`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Text {
    /// The words, if they have no markup.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The words as a Markdown tree, if they have markup.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub md: Option<Vec<Markdown>>,
    /// Its role, if it is not body text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<TextVariant>,
}

choices! {
    /// The role of a [`Text`].
    TextVariant: H1, H2, H3, H4, H5, Caption
}

impl Component for Text {
    fn schema(version: Version) -> Vec<Field> {
        let variants = if version == V1 { "caption body" } else { "h1 h2 h3 h4 h5 caption body" };
        vec![
            Field::required("text", Shape::dynamic_text()),
            Field::optional("variant", Shape::one_of(variants)).in_v08("usageHint"),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let value = component.value("text");
        let mut md =
            value.as_str().and_then(|text| markdown::parse(text, |cost| component.spend(cost)));
        let variant = component.choice("variant");
        // "# Title" in a heading is one heading, not two.
        if variant.is_some_and(|variant| variant != TextVariant::Caption) {
            md = md.map(|nodes| markdown::unwrap_lone(nodes, |tag| tag.starts_with('h')));
        }
        component.keep(md.as_deref().map_or(0, Markdown::count) * size_of::<MarkdownElement>());
        Self { text: md.is_none().then(|| value.to_text().into()), md, variant }
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        let without_markup = || self.md.as_deref().map(Markdown::plain_text).map(Cow::from);
        self.text.as_deref().map(Cow::from).or_else(without_markup)
    }

    fn simplify(&mut self) {
        if let Some(nodes) = self.md.take() {
            self.text = Some(Markdown::plain_text(&nodes));
        }
    }
}
