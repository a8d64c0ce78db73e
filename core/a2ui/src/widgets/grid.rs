use serde::Serialize;

use super::{Component, Resolver, Stack};
use crate::catalog::{Field, Shape};
use crate::version::Version;

/// Shows its children in as many equal columns as fit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Grid(pub Stack);

impl Component for Grid {
    const HINT: &str = "tiles, such as Metrics or Images";
    const IS_BASIC: bool = false;
    const PAGE_WEIGHT: u64 = 16;

    fn schema(_: Version) -> Vec<Field> {
        vec![Field::required("children", Shape::Children)]
    }

    fn resolve(component: &mut Resolver) -> Self {
        Self(Stack::resolve(component))
    }
}
