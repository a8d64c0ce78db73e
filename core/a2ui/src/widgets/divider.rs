use serde::Serialize;

use super::{Component, Resolver, choices};
use crate::catalog::{Field, Shape};
use crate::version::Version;

/// A line between its neighbours.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Divider {
    /// Its direction, if it is not horizontal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub axis: Option<Axis>,
}

choices! {
    /// The direction of a [`Divider`].
    Axis: Vertical
}

impl Component for Divider {
    fn schema(_: Version) -> Vec<Field> {
        vec![Field::optional("axis", Shape::one_of("horizontal vertical"))]
    }

    fn resolve(component: &mut Resolver) -> Self {
        Self { axis: component.choice("axis") }
    }
}
