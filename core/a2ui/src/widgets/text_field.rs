use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Edit, Resolver, choices};
use crate::catalog::{Field, Format, Shape};
use crate::eval::MASK;
use crate::locale::Locale;
use crate::model;
use crate::value::Value;
use crate::version::Version::{self, V1, V08, V09};

/// A field that the user types into.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TextField {
    /// The words above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Its text.
    pub value: String,
    /// A hint to show while it is empty.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub placeholder: Option<String>,
    /// What it is for, if not one line of text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<TextFieldVariant>,
}

choices! {
    /// What a [`TextField`] is for.
    TextFieldVariant: LongText, Number, Date, Obscured
}

impl Component for TextField {
    const TAKES_CHECKS: bool = true;

    fn schema(version: Version) -> Vec<Field> {
        let date = if version == V08 { " date" } else { "" };
        let variants = Shape::one_of(&format!("shortText longText number obscured{date}"));
        vec![
            Field::required("label", Shape::dynamic_text()),
            Field::optional("value", Shape::dynamic_text())
                .required_if(version == V1)
                .in_v08("text"),
            Field::optional("variant", variants).in_v08("textFieldType"),
            Field::optional("validationRegexp", Shape::formatted(Format::Regex)).until(V09),
            Field::optional("placeholder", Shape::dynamic_text()).since(V1),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let (label, value) = (component.text("label"), component.entered("value"));
        let text = value.to_text();
        let is_masked = !text.is_empty() && component.must_mask("value");
        let placeholder = component.text("placeholder");
        let variant = component.choice("variant").or_else(|| {
            let obscures =
                component.value("variant").as_str().is_some_and(model::Component::obscures);
            obscures.then_some(TextFieldVariant::Obscured)
        });
        Self {
            label,
            value: if is_masked { MASK.into() } else { text.into() },
            placeholder,
            variant,
        }
    }

    fn accept(&self, edit: Edit, _: &Locale) -> Option<Value> {
        let Edit::Text(text) = edit else { return None };
        Some(text.into())
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        self.label.as_deref().or(self.placeholder.as_deref()).map(Cow::from)
    }
}
