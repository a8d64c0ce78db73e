use serde::Serialize;

use super::{Component, Edit, Resolver};
use crate::catalog::{Field, Shape};
use crate::locale::Locale;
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
    const EDITED: &str = "open";

    fn schema(_: Version) -> Vec<Field> {
        vec![
            Field::required("trigger", Shape::Child).in_v08("entryPointChild"),
            Field::required("content", Shape::Child).in_v08("contentChild"),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        component.show_child("trigger");
        component.show_child("content");
        Self { open: component.entered("open").to_bool() }
    }

    fn accept(&self, edit: Edit, _: &Locale) -> Option<Value> {
        let Edit::Flag(open) = edit else { return None };
        Some(open.into())
    }
}
