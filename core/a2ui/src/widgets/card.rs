use serde::Serialize;

use super::{Component, Resolver};
use crate::catalog::{Field, Shape};
use crate::version::Version;

/// A raised panel around its one child.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Card {}

impl Component for Card {
    fn schema(_: Version) -> Vec<Field> {
        vec![Field::required("child", Shape::Child)]
    }

    fn resolve(component: &mut Resolver) -> Self {
        component.show_child("child");
        Self {}
    }
}
