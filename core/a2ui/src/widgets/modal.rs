use serde::Serialize;

use super::{Component, Edit, Held, Resolver};
use crate::catalog::{Field, Shape};
use crate::value::Value;
use crate::version::Version;

/// A sheet over the page. Its first child is the trigger that opens it, and its second the content.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Modal {
    /// Whether the sheet is shown.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub open: bool,
}

impl Component for Modal {
    const HINT: &str = "a tap on trigger, such as a Button with no action, shows content";
    const PAGE_WEIGHT: u64 = 8;
    const IS_INTERACTIVE: bool = true;
    const EDITED: &str = "open";

    fn schema(_: Version) -> Vec<Field> {
        vec![
            Field::required("trigger", Shape::Child).in_v08("entryPointChild"),
            Field::required("content", Shape::Child).in_v08("contentChild"),
            Field::optional("open", Shape::Bool.dynamic()).only_in_easel(),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        component.show_child("trigger");
        component.show_child("content");
        // The pictures in a sheet load when it opens, which would tell a site what was typed.
        Self { open: component.untyped("open").is_some() && component.entered("open").to_bool() }
    }

    fn accept(&self, edit: Edit, _: &Held) -> Option<Value> {
        let Edit::Flag(open) = edit else { return None };
        Some(open.into())
    }
}
