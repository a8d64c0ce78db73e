use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Resolver};
use crate::catalog::{Field, Shape};
use crate::locale::decimal_of;
use crate::value::Value;
use crate::version::Version;

/// A bar that shows how much of something is done.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Progress {
    /// The words above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// From 0 to `max`. Without it, the bar shows only that work is going on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    /// The value at which the bar is full.
    pub max: f64,
    /// The share as a percentage, in the user's locale.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reading: Option<String>,
}

impl Component for Progress {
    const HINT: &str = "max is 100";
    const IS_BASIC: bool = false;
    const PAGE_WEIGHT: u64 = 40;

    fn schema(_: Version) -> Vec<Field> {
        vec![
            Field::optional("value", Shape::number().dynamic()),
            Field::optional("max", Shape::number().dynamic()),
            Field::optional("label", Shape::dynamic_text()),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let [value, max] = ["value", "max"].map(|key| {
            let given = component.value(key);
            component.eval.expect(&given, "a number", Value::to_number)
        });
        let max = max.unwrap_or(100.0).max(0.0);
        let value = value.map(|value| value.clamp(0.0, max));
        let share = value.and_then(|value| decimal_of(&percent(value, max).into()));
        let reading = share.and_then(|share| component.locale().percent(share, None).ok());
        Self { label: component.text("label"), value, max, reading }
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        self.label.as_deref().map(Cow::from)
    }

    fn simplify(&mut self) {
        self.reading = None;
    }
}

/// A whole number, which is 100 only when all is done.
fn percent(value: f64, max: f64) -> f64 {
    match (max > 0.0, value < max) {
        (false, _) => 0.0,
        (true, true) => (value / max * 100.0).round().min(99.0),
        (true, false) => 100.0,
    }
}
