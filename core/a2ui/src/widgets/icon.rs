use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Resolver};
use crate::catalog::{Field, Shape};
use crate::icons;
use crate::value::Value;
use crate::version::Version::{self, V1, V08};

/// A small symbol, either one of A2UI's by name or the agent's own drawing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Icon {
    /// The name that the agent gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Easel's own SVG markup for that name, on a 24 by 24 grid. It is absent for an unknown name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub svg: Option<&'static str>,
    /// Whether `svg` is to be filled as well as stroked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub filled: bool,
    /// The agent's SVG path data, in place of a name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl Component for Icon {
    const PAGE_WEIGHT: u64 = 13;

    fn schema(version: Version) -> Vec<Field> {
        let values = icons::official_names(version).map(Value::from).collect();
        let name = Shape::Enum { values, open: true };
        if version == V08 {
            return vec![Field::required("name", name.dynamic())];
        }
        let path = if version == V1 { Shape::dynamic_text() } else { Shape::text() };
        let drawing = Shape::object([Field::required("svgPath", path)]);
        vec![Field::required("name", Shape::OneOf(vec![name, drawing, Shape::Binding]))]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let given = component.value("name");
        let (svg, filled) = given.as_str().and_then(icons::find).unzip();
        Self {
            name: given.as_str().map(String::from),
            svg,
            filled: filled.unwrap_or_default(),
            path: given.get_str("svgPath").map(String::from),
        }
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        self.name.as_deref().map(Cow::from)
    }

    fn simplify(&mut self) {
        (self.svg, self.filled, self.path) = (None, false, None);
    }
}
