//! The test screen's copy of a view, and the search in it.

use std::collections::HashMap;

use super::{Query, ScreenElement};
use crate::a2ui::view::{NodeKey, Patch};
use crate::a2ui::widgets::{Markdown, Props, Widget};

#[derive(Default)]
pub(super) struct Nodes {
    surfaces: Vec<NodeKey>,
    by_key: HashMap<NodeKey, Node>,
    parents: HashMap<NodeKey, NodeKey>,
}

struct Node {
    component_id: String,
    props: Props,
    children: Box<[NodeKey]>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Found {
    pub node: NodeKey,
    pub part: Part,
}

/// Which part of a widget a query has matched.
#[derive(Debug, PartialEq)]
pub(super) enum Part {
    Whole,
    /// The option, the tab, the table's heading or the log's line with this index.
    Item(usize),
    /// A cell among the rows that a table shows now, or a label or a value of a chart's point.
    Cell {
        row: usize,
        column: usize,
    },
    /// A link in a text, with its URL.
    Link(String),
}

impl Found {
    fn shares_row_with(&self, other: &Self) -> bool {
        let rows = (&self.part, &other.part);
        self.node == other.node
            && matches!(rows, (Part::Cell { row: a, .. }, Part::Cell { row: b, .. }) if a == b)
    }
}

impl Nodes {
    pub fn apply(&mut self, patch: Patch) {
        for key in patch.removed {
            self.by_key.remove(&key);
            self.parents.remove(&key);
        }
        for node in patch.nodes {
            self.parents.extend(node.children.iter().map(|child| (*child, node.key)));
            let (component_id, props) = (node.component_id().to_owned(), node.props.clone());
            self.by_key
                .insert(node.key, Node { component_id, props, children: node.children.clone() });
        }
        if let Some(surfaces) = patch.surfaces {
            self.surfaces = surfaces;
        }
    }

    pub fn widget(&self, key: NodeKey) -> &Widget {
        &self.by_key[&key].props.widget
    }

    /// The open modal that covers all others.
    pub fn top_modal(&self) -> Option<NodeKey> {
        let is_open =
            |key: &NodeKey| matches!(self.widget(*key), Widget::Modal(modal) if modal.open);
        self.shown_below(&self.surfaces).into_iter().rfind(is_open)
    }

    /// The modal whose trigger `key` is, or is inside.
    pub fn modal_opened_by(&self, key: NodeKey) -> Option<NodeKey> {
        self.lineage(key).find_map(|inner| {
            let parent = *self.parents.get(&inner)?;
            let is_trigger = self.by_key[&parent].children.first() == Some(&inner);
            (is_trigger && matches!(self.widget(parent), Widget::Modal(_))).then_some(parent)
        })
    }

    /// Each list within reach that shows only a window of its rows, with the number of them all.
    pub fn long_lists(&self) -> Vec<(NodeKey, usize)> {
        let total = |key: NodeKey| match self.widget(key) {
            Widget::Row(row) => row.0.total,
            Widget::Column(column) => column.0.total,
            Widget::List(list) => list.0.total,
            Widget::Table(table) => table.total,
            Widget::Grid(grid) => grid.0.total,
            Widget::Log(log) => (log.lines.len() < log.total).then_some(log.total),
            _ => None,
        };
        self.within_reach().into_iter().filter_map(|key| Some((key, total(key)?))).collect()
    }

    pub fn matching(&self, query: &Query) -> Vec<Found> {
        let mut found = self.reading(&query.text);
        let Some(other) = &query.near else { return found };
        // The closest match is the one whose common ancestor with the other text lies deepest.
        let near = self.reading(other);
        let others: Vec<_> = near.iter().flat_map(|other| self.lineage(other.node)).collect();
        let closeness = |found: &Found| {
            let shares_row = near.iter().any(|other| found.shares_row_with(other));
            self.lineage(found.node).filter(|key| others.contains(key)).count()
                + usize::from(shares_row)
        };
        let best = found.iter().map(closeness).max().filter(|best| *best > 0);
        found.retain(|found| Some(closeness(found)) == best);
        found
    }

    pub fn describe(&self, found: &Found) -> ScreenElement {
        let Node { component_id, props, children } = &self.by_key[&found.node];
        let value = match &props.widget {
            Widget::TextField(field) => Some(field.value.clone()),
            Widget::DateTimeInput(picker) => Some(picker.value.clone()),
            Widget::CheckBox(check_box) => Some(check_box.value.to_string()),
            Widget::Slider(slider) => Some(slider.value.to_string()),
            Widget::Metric(metric) => metric.value.clone(),
            Widget::Progress(progress) => progress.value.map(|value| value.to_string()),
            Widget::Tabs(tabs) => tabs.titles.get(tabs.selected).cloned(),
            Widget::ChoicePicker(picker) => {
                let chosen =
                    picker.options.iter().filter(|option| picker.value.contains(&option.value));
                Some(Vec::from_iter(chosen.map(|option| option.label.as_str())).join(", "))
            }
            _ => None,
        };
        let (component, labelled) = match &props.widget {
            Widget::Custom(custom) => (custom.name.as_str(), Vec::new()),
            Widget::Button(_) => ("Button", self.shown_below(children)),
            widget => (widget.name(), vec![found.node]),
        };
        let labels = labelled.into_iter().filter_map(|key| self.widget(key).label());
        let (label, value) = match (&props.widget, &found.part) {
            (Widget::Table(table), Part::Item(column)) => {
                let direction = if table.descending { "descending" } else { "ascending" };
                let is_sorted = table.sorted == Some(*column);
                (table.columns[*column].clone(), is_sorted.then(|| direction.into()))
            }
            (widget, Part::Cell { row, column }) => {
                let cells = &rows_of(widget)[*row];
                (cells[*column].clone(), Some(cells.join(", ")))
            }
            (Widget::Log(log), Part::Item(index)) => (log.lines[*index].clone(), None),
            _ => (Vec::from_iter(labels).join(" "), value),
        };
        ScreenElement {
            component: component.into(),
            id: component_id.clone(),
            label,
            value,
            is_enabled: !props.disabled,
            problems: props.problems.iter().map(|problem| problem.message.clone()).collect(),
        }
    }

    /// All within reach that reads `text`, from top to bottom.
    fn reading(&self, text: &str) -> Vec<Found> {
        let mut found = Vec::new();
        for key in self.within_reach() {
            let Node { component_id, props, .. } = &self.by_key[&key];
            let mut parts = parts_reading(&props.widget, text);
            let is_named = props.widget.label().is_some_and(|label| label == text)
                || props.a11y.as_ref().is_some_and(|a11y| a11y.label.as_deref() == Some(text))
                || text.strip_prefix('#') == Some(component_id);
            if parts.is_empty() && is_named {
                parts.push(Part::Whole);
            }
            let button =
                self.lineage(key).find(|above| matches!(self.widget(*above), Widget::Button(_)));
            found.extend(parts.into_iter().map(|part| match button {
                Some(node) => Found { node, part: Part::Whole },
                None => Found { node: key, part },
            }));
        }
        found.dedup();
        found
    }

    fn within_reach(&self) -> Vec<NodeKey> {
        match self.top_modal() {
            Some(modal) => self.shown_below(&self.by_key[&modal].children[1..]),
            None => self.shown_below(&self.surfaces),
        }
    }

    /// These nodes and all below them, from top to bottom, less closed modals and all that is hidden.
    fn shown_below(&self, tops: &[NodeKey]) -> Vec<NodeKey> {
        let (mut shown, mut pending) = (Vec::new(), Vec::from_iter(tops.iter().rev()));
        while let Some(key) = pending.pop() {
            let Node { props, children, .. } = &self.by_key[key];
            if props.hidden {
                continue;
            }
            shown.push(*key);
            let range = match &props.widget {
                Widget::Modal(modal) if !modal.open => 0..1,
                Widget::Tabs(tabs) => tabs.selected..tabs.selected + 1,
                _ => 0..children.len(),
            };
            pending.extend(children.get(range).unwrap_or_default().iter().rev());
        }
        shown
    }

    /// The node, and then each node above it.
    fn lineage(&self, key: NodeKey) -> impl Iterator<Item = NodeKey> {
        std::iter::successors(Some(key), |key| self.parents.get(key).copied())
    }
}

fn rows_of(widget: &Widget) -> &[Vec<String>] {
    match widget {
        Widget::Table(table) => &table.rows,
        Widget::Chart(chart) => &chart.rows,
        _ => &[],
    }
}

/// The first cell of each row that reads `text`.
fn cells_reading(widget: &Widget, text: &str) -> Vec<Part> {
    let cells = rows_of(widget).iter().enumerate().filter_map(|(row, cells)| {
        Some(Part::Cell { row, column: cells.iter().position(|cell| cell == text)? })
    });
    cells.collect()
}

/// The options, tabs, headings, cells, lines and links of `widget` that read `text`.
fn parts_reading(widget: &Widget, text: &str) -> Vec<Part> {
    let items = |labels: &mut dyn Iterator<Item = &String>| {
        labels
            .enumerate()
            .filter(|(_, label)| *label == text)
            .map(|(index, _)| Part::Item(index))
            .collect::<Vec<_>>()
    };
    match widget {
        Widget::Tabs(tabs) => items(&mut tabs.titles.iter()),
        Widget::ChoicePicker(picker) => {
            items(&mut picker.options.iter().map(|option| &option.label))
        }
        Widget::Table(table) => items(&mut table.columns.iter())
            .into_iter()
            .chain(cells_reading(widget, text))
            .collect(),
        Widget::Chart(_) => cells_reading(widget, text),
        Widget::Text(words) => links_reading(words.md.as_deref().unwrap_or_default(), text),
        Widget::Alert(alert) => links_reading(alert.words.md.as_deref().unwrap_or_default(), text),
        Widget::Log(log) => items(&mut log.lines.iter()),
        _ => Vec::new(),
    }
}

fn links_reading(markdown: &[Markdown], text: &str) -> Vec<Part> {
    let links = markdown.iter().flat_map(|part| match part {
        Markdown::Element(element) => match &element.href {
            Some(url) if Markdown::plain_text(&element.children) == text => {
                vec![Part::Link(url.clone())]
            }
            _ => links_reading(&element.children, text),
        },
        Markdown::Text(_) => Vec::new(),
    });
    links.collect()
}
