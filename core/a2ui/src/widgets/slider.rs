use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Edit, Held, Resolver};
use crate::catalog::{Field, Shape};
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
    /// The value in the user's locale, to show above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<String>,
}

impl Component for Slider {
    const PAGE_WEIGHT: u64 = 19;
    const TAKES_CHECKS: bool = true;
    const IS_FIELD: bool = true;

    fn schema(version: Version) -> Vec<Field> {
        vec![
            Field::optional("label", Shape::dynamic_text()),
            Field::optional("min", Shape::number()).in_v08("minValue"),
            Field::optional("max", Shape::number()).required_if(version > V08).in_v08("maxValue"),
            Field::required("value", Shape::number().dynamic()),
            Field::optional("steps", Shape::integer_from(1.0)).since(V1),
            Field::optional("step", Shape::number()).only_in_easel(),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let label = component.text("label");
        let min = component.number("min").unwrap_or(0.0);
        let max = component.number("max").unwrap_or(100.0).max(min);
        let value = component.entered("value");
        let value = component.eval.expect(&value, "a number", Value::to_number);
        let value = value.unwrap_or(min).clamp(min, max);
        // The step follows the agent's value and not the user's, or it would change under a finger.
        let start = component.original("value").map_or(Some(value), Value::to_number);
        let step = match (component.number("step"), component.number("steps")) {
            (Some(step), _) if step > 0.0 => step,
            (_, Some(steps)) if steps >= 1.0 => (max - min) / steps,
            _ => default_step(min, max, start.unwrap_or(min).clamp(min, max)),
        };
        let step = if step > 0.0 && step.is_finite() { step } else { 1.0 };
        let value = on_step(value, min, max, step);
        let reading = component.locale().reading(value).ok();
        Self { label, value, min, max, step, reading }
    }

    fn accept(&self, edit: Edit, _: &Held) -> Option<Value> {
        let Edit::Number(number) = edit else { return None };
        Some(on_step(number, self.min, self.max, self.step).into())
    }

    fn shown(&self) -> Option<Edit> {
        Some(Edit::Number(self.value))
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        self.label.as_deref().map(Cow::from)
    }

    fn simplify(&mut self) {
        self.reading = None;
    }
}

/// Whole numbers if the range allows it, and up to two more decimals if `start` needs them.
fn default_step(min: f64, max: f64, start: f64) -> f64 {
    let is_whole = max - min >= 2.0 && min.fract() == 0.0 && max.fract() == 0.0;
    let coarse =
        if is_whole { 1.0 } else { 10_f64.powf(((max - min) / 100.0).log10().floor()).min(0.1) };
    let steps = [1.0, 2.0, 10.0].map(|parts| coarse / parts);
    let fitting = steps.into_iter().find(|step| on_step(start, min, max, *step) == start);
    fitting.unwrap_or(coarse / 100.0)
}

/// The nearest value at which the thumb can stand.
fn on_step(value: f64, min: f64, max: f64, step: f64) -> f64 {
    let steps = ((value - min) / step).round().min(((max - min) / step + 1e-9).floor()).max(0.0);
    let exact = min + steps * step;
    // Twelve digits drop the error of binary fractions, which makes 0.30000000000000004 of 0.3.
    let rounded =
        if exact.fract() == 0.0 { exact } else { format!("{exact:.11e}").parse().unwrap_or(exact) };
    if rounded.abs() < step / 1e9 { 0.0 } else { rounded.max(min).min(max) }
}
