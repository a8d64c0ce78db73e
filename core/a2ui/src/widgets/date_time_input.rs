use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Edit, Resolver};
use crate::catalog::{Field, Format, Shape};
pub use crate::locale::PickerMode;
use crate::locale::{Locale, Moment};
use crate::value::Value;
use crate::version::Version::{self, V09};

/// A picker for a date, a time or both. Its values are in the form of HTML's inputs, and in the
/// device's time zone.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DateTimeInput {
    /// The words above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// What is picked, or empty.
    pub value: String,
    /// The earliest that may be picked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min: Option<String>,
    /// The latest that may be picked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max: Option<String>,
    /// Which parts it asks for.
    pub mode: PickerMode,
}

impl Component for DateTimeInput {
    const TAKES_CHECKS: bool = true;

    fn schema(_: Version) -> Vec<Field> {
        let bound = Shape::formatted(Format::DateOrTime).dynamic();
        vec![
            Field::required("value", Shape::dynamic_text()),
            Field::optional("enableDate", Shape::Bool),
            Field::optional("enableTime", Shape::Bool),
            Field::optional("label", Shape::dynamic_text()).since(V09),
            Field::optional("min", bound.clone()).since(V09),
            Field::optional("max", bound).since(V09),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let label = component.text("label");
        let mode = match (component.flag("enableDate"), component.flag("enableTime")) {
            (true, false) => PickerMode::Date,
            (false, true) => PickerMode::Time,
            _ => PickerMode::DateTime,
        };
        let [value, min, max] = ["value", "min", "max"].map(|key| {
            let value = component.entered(key);
            let moment = component.eval.expect(&value, Moment::EXPECTED, Moment::of)?;
            Some(moment.to_picker(mode, component.locale().time_zone()))
        });
        Self { label, value: value.unwrap_or_default(), min, max, mode }
    }

    fn accept(&self, edit: Edit, locale: &Locale) -> Option<Value> {
        let Edit::Text(text) = edit else { return None };
        Some(Moment::from_picker(&text, self.mode, locale.time_zone()).into())
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        self.label.as_deref().map(Cow::from)
    }
}
