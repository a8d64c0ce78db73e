use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Edit, Resolver};
use crate::catalog::{Field, Shape};
use crate::locale::Locale;
use crate::value::Value;
use crate::version::Version::{self, V1, V08};

/// A number that the user sets by dragging.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Slider {
    /// The words above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// From `min` to `max`.
    pub value: f64,
    /// The lowest value.
    pub min: f64,
    /// The highest value.
    pub max: f64,
    /// The distance between two values that the user can set.
    pub step: f64,
    /// The value in the user's locale, to show beside a label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<String>,
}

impl Component for Slider {
    const TAKES_CHECKS: bool = true;

    fn schema(version: Version) -> Vec<Field> {
        vec![
            Field::required("value", Shape::number().dynamic()),
            Field::optional("label", Shape::dynamic_text()),
            Field::optional("min", Shape::number()).in_v08("minValue"),
            Field::optional("max", Shape::number()).required_if(version > V08).in_v08("maxValue"),
            Field::optional("steps", Shape::integer_from(1.0)).since(V1),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let label = component.text("label");
        let min = component.number("min").unwrap_or(0.0);
        let max = component.number("max").unwrap_or(100.0).max(min);
        let value = component.entered("value");
        let value = component.eval.expect(&value, "a number", Value::to_number);
        let value = value.unwrap_or(min).clamp(min, max);
        // The step must not depend on the value, or it would change under the user's finger.
        let span = max - min;
        let step = match component.number("steps") {
            Some(steps) if steps >= 1.0 => span / steps,
            _ if span >= 2.0 && min.fract() == 0.0 && max.fract() == 0.0 => 1.0,
            _ => 10_f64.powf((span / 100.0).log10().floor()).min(0.1),
        };
        let step = if step > 0.0 && step.is_finite() { step } else { 1.0 };
        let reading = label.as_ref().map(|_| component.locale().reading(value).unwrap_or_default());
        Self { label, value, min, max, step, reading }
    }

    fn accept(&self, edit: Edit, _: &Locale) -> Option<Value> {
        let Edit::Number(number) = edit else { return None };
        Some(number.max(self.min).min(self.max).into())
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        self.label.as_deref().map(Cow::from)
    }

    fn simplify(&mut self) {
        self.reading = None;
    }
}
