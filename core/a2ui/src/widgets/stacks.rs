//! The three components that line their children up.

use serde::Serialize;

use super::{Component, Resolver, choices};
use crate::catalog::{Field, Shape};
use crate::version::Version::{self, V08, V09};

/// Shows its children side by side.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Row(pub Stack);

/// Shows its children one below the other.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Column(pub Stack);

/// Shows its children as the items of a list.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct List(pub Stack);

/// How a [`Row`], a [`Column`] or a [`List`] lays its children out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Stack {
    /// For a list, its direction if it is not vertical.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub direction: Option<Direction>,
    /// For a list, the marks before its items.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub list_style: Option<ListStyle>,
    /// Where the children go along its direction, if not at the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub justify: Option<Justify>,
    /// Where they go across it, if they are not stretched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub align: Option<Align>,
    /// The number of rows, if there are so many that only a window of them are its children.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<usize>,
    /// With `total`, the number of rows before each child. Deleted items are not counted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<usize>,
}

choices! {
    /// The direction of a [`List`].
    Direction: Horizontal
}

choices! {
    /// The marks of a [`List`].
    ListStyle: Ordered, Unordered
}

choices! {
    /// Where children go along a [`Stack`].
    Justify: Center, End, SpaceBetween, SpaceAround, SpaceEvenly, Stretch
}

choices! {
    /// Where children go across a [`Stack`].
    Align: Start, Center, End
}

impl Stack {
    pub(super) fn resolve(component: &mut Resolver) -> Self {
        let (justify, align) = (component.choice("justify"), component.choice("align"));
        let (total, at) = component.show_children("children").unzip();
        Self {
            direction: None,
            list_style: None,
            justify,
            align,
            total,
            at: at.unwrap_or_default(),
        }
    }
}

fn align_field() -> Field {
    Field::optional("align", Shape::one_of("start center end stretch")).in_v08("alignment")
}

impl Component for Row {
    fn schema(version: Version) -> Vec<Field> {
        let stretch = if version == V08 { "" } else { " stretch" };
        let ways = format!("start center end spaceBetween spaceAround spaceEvenly{stretch}");
        vec![
            Field::required("children", Shape::Children),
            Field::optional("justify", Shape::one_of(&ways)).in_v08("distribution"),
            align_field(),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        Self(Stack::resolve(component))
    }
}

impl Component for Column {
    fn schema(version: Version) -> Vec<Field> {
        Row::schema(version)
    }

    fn resolve(component: &mut Resolver) -> Self {
        Self(Stack::resolve(component))
    }
}

impl Component for List {
    fn schema(_: Version) -> Vec<Field> {
        vec![
            Field::required("children", Shape::Children),
            Field::optional("direction", Shape::one_of("vertical horizontal")),
            align_field(),
            Field::optional("listStyle", Shape::one_of("ordered unordered none"))
                .since(V09)
                .until(V09),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let (direction, list_style) =
            (component.choice("direction"), component.choice("listStyle"));
        Self(Stack { direction, list_style, ..Stack::resolve(component) })
    }
}
