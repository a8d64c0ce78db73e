use serde::Serialize;

use super::{Component, Edit, Held, Resolver};
use crate::catalog::{Field, Shape};
use crate::expr::{Expr, member};
use crate::value::Value;
use crate::version::Version::{self, V08};

/// The kilobytes that each tab and its panel take on a page.
const TAB_WEIGHT: usize = 3;

/// Shows one of its children at a time. It has a child for each title.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tabs {
    /// The title of each tab.
    pub titles: Vec<String>,
    /// The index of the tab that is shown.
    pub selected: usize,
}

impl Component for Tabs {
    const PAGE_WEIGHT: u64 = 4;
    const IS_INTERACTIVE: bool = true;
    const EDITED: &str = "selected";

    fn schema(version: Version) -> Vec<Field> {
        let title = Field::required("title", Shape::dynamic_text());
        let tab = Shape::object([title, Field::required("child", Shape::Child)]);
        let tabs = if version == V08 { tab.list() } else { tab.list_of_at_least(1.0) };
        vec![Field::required("tabs", tabs).in_v08("tabItems")]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let mut titles = Vec::new();
        for tab in component.expression("tabs").map_or(&[][..], Expr::items) {
            let title = member(tab.members(), "title").map(|title| component.evaluate(title));
            titles.push(title.unwrap_or_default().to_text().into());
            component.weigh(TAB_WEIGHT);
            titles.last().inspect(|title: &&String| component.weigh_text(title));
            component.add_child(member(tab.members(), "child"));
        }
        let selected = component.entered("selected").to_number().unwrap_or(0.0) as usize;
        Self { selected: selected.min(titles.len().saturating_sub(1)), titles }
    }

    fn accept(&self, edit: Edit, _: &Held) -> Option<Value> {
        let Edit::Number(index) = edit else { return None };
        Some(index.into())
    }
}
