//! Turns one component, in one row, into its widget and the list of children to show.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::de::value::StrDeserializer;

use super::checks::failed_checks;
use super::{Accessibility, Custom, Props, Severity, Unknown, Widget, Window};
use crate::catalog::Implementation;
use crate::eval::{Evaluator, Trace};
use crate::expr::{Expr, Template};
use crate::locale::Locale;
use crate::model::{Component, LocalKey, RowKey, Scope, Surface};
use crate::problem::quotable;
use crate::value::{NULL, Str, Value};
use crate::{limits, urls};

pub(crate) struct Resolved {
    pub props: Props,
    pub children: Vec<Child>,
    /// What the component read, so that it can be resolved again when that changes.
    pub trace: Trace,
}

/// A component to show, and the row to show it for.
pub(crate) struct Child {
    pub component: Str,
    pub scope: Arc<Scope>,
}

impl Resolved {
    /// A widget that reads no data and has no children.
    pub fn placeholder(widget: Widget) -> Self {
        Self { props: widget.into(), children: Vec::new(), trace: Trace::default() }
    }

    pub fn surface(id: &str, surface: &Surface) -> Self {
        let root = surface.header.root.iter().cloned();
        let children = root.map(|component| Child { component, scope: Arc::default() }).collect();
        let widget = Widget::from(super::Surface::new(id, &surface.header.theme));
        Self { children, ..Self::placeholder(widget) }
    }
}

/// What a widget uses to read its component's properties. Each read is recorded in the trace.
pub(crate) struct Resolver<'a> {
    pub eval: Evaluator<'a>,
    /// The component as the agent sent it.
    pub(super) source: &'a Component,
    scope: &'a Arc<Scope>,
    /// Where a view keeps the window of a long template. Without it, every row is shown.
    window: Option<&'a mut Option<Box<Window>>>,
    pub(super) children: Vec<Child>,
}

/// The number of rows in a windowed template, and the index of each row that is shown.
type WindowedRows = (usize, Vec<usize>);

impl<'a> Resolver<'a> {
    pub fn new(eval: Evaluator<'a>, source: &'a Component, scope: &'a Arc<Scope>) -> Self {
        Self { eval, source, scope, window: None, children: Vec::new() }
    }

    pub fn windowed(self, window: &'a mut Option<Box<Window>>) -> Self {
        Self { window: Some(window), ..self }
    }

    pub fn resolve(mut self) -> Resolved {
        let widget = self.widget();
        let weight = self.number("weight").filter(|weight| *weight > 0.0);
        let a11y = Accessibility::resolve(&mut self);
        let problems = failed_checks(&mut self);
        let disabled = matches!(widget, Widget::Button(_) | Widget::Custom(_))
            && problems.iter().any(|problem| problem.severity == Severity::Error);
        let props = Props { widget, weight, a11y, disabled, problems };
        Resolved { props, children: self.children, trace: self.eval.trace }
    }

    /// Resolves the widget alone, without its checks.
    pub fn widget(&mut self) -> Widget {
        match self.source.kind.implementation {
            Implementation::BuiltIn(entry) => (entry.resolve)(self),
            Implementation::Custom(catalog) => Widget::from(Custom::resolve(self, catalog)),
            Implementation::Unknown => {
                let reason = format!("Unknown component “{}”", quotable(self.type_name()));
                Widget::from(Unknown { reason })
            }
        }
    }

    /// The component's type, as the agent named it.
    pub fn type_name(&self) -> &'a str {
        &self.source.kind.name
    }

    pub fn locale(&self) -> &'a Locale {
        &self.eval.env.locale
    }

    /// A property before it is evaluated.
    pub fn expression(&self, key: &str) -> Option<&'a Expr> {
        self.source.prop(key)
    }

    /// The agent's value of a property, or null.
    pub fn value(&mut self, key: &str) -> Cow<'a, Value> {
        self.expression(key).map_or(Cow::Borrowed(&NULL), |expr| self.evaluate(expr))
    }

    /// The value of a part of a property, or null.
    pub fn evaluate(&mut self, expr: &'a Expr) -> Cow<'a, Value> {
        let value = self.eval.value(expr);
        self.keep(value.bytes());
        value
    }

    /// Counts `bytes` that the widget holds towards the view's limit. Values that it has read are
    /// counted already.
    pub fn keep(&mut self, bytes: usize) {
        self.eval.trace.kept = self.eval.trace.kept.saturating_add(bytes);
    }

    /// The value of a property that the user can edit. An edit that is not in the data holds until
    /// the agent sends a value other than the one that it replaced.
    pub fn entered(&mut self, key: &str) -> Cow<'a, Value> {
        let (agents, local) = (self.value(key), &self.eval.surface.local);
        let local = (!local.is_empty()).then(|| local.get(&self.local_key(key))).flatten();
        let Some(local) = local.filter(|local| local.replaces == *agents) else { return agents };
        self.keep(local.value.bytes());
        Cow::Borrowed(&local.value)
    }

    /// Where the surface keeps an edit of `key` that is not in the data.
    pub fn local_key(&self, key: &str) -> LocalKey {
        LocalKey {
            component: self.source.id.clone(),
            row: self.scope.identity.clone(),
            prop: key.into(),
        }
    }

    /// Whether this is for an outline, and `key` is obscured or was when the user typed into it.
    pub fn must_mask(&self, key: &str) -> bool {
        let was_obscured =
            || self.eval.surface.local.get(&self.local_key(key)).is_some_and(|typed| typed.secret);
        self.eval.secrets.is_some() && (self.source.is_obscured() || was_obscured())
    }

    /// A property as text, unless that is empty.
    pub fn text(&mut self, key: &str) -> Option<String> {
        Some(self.value(key).to_text().into_owned()).filter(|text| !text.is_empty())
    }

    pub fn number(&mut self, key: &str) -> Option<f64> {
        self.value(key).to_number()
    }

    pub fn flag(&mut self, key: &str) -> bool {
        self.value(key).to_bool()
    }

    /// A property that names a variant of an enum made by `choices!`. Any other word gives `None`.
    pub fn choice<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        read_choice(&self.value(key))
    }

    /// A property that is safe to load as a picture, a film or a sound.
    pub fn media_url(&mut self, key: &str) -> Option<String> {
        let value = self.value(key);
        self.eval.expect(&value, "an http, https or data URL", |url| {
            Some(url.as_str()?.trim()).filter(|url| urls::is_media(url)).map(String::from)
        })
    }

    /// Charges `cost` bytes to the component's budget before some work. `None` means that the
    /// budget is spent, which has then been reported, and that the work must be skipped.
    pub fn spend(&mut self, cost: usize) -> Option<()> {
        self.eval.spend(cost).map_err(|stop| self.eval.note(stop)).ok()
    }

    /// Shows the component that the property `key` names as the next child.
    pub fn show_child(&mut self, key: &str) {
        self.add_child(self.expression(key));
    }

    /// Shows the list or template in the property `key` as the next children. Of a long template
    /// only a window is shown, which is then returned.
    pub fn show_children(&mut self, key: &str) -> Option<WindowedRows> {
        let window = self.window.take();
        self.add_children(self.expression(key)?, window)
    }

    /// Adds a child even if `expr` names none, so that the later children keep their positions.
    pub fn add_child(&mut self, expr: Option<&Expr>) {
        let component = if let Some(Expr::Child(id)) = expr { id.clone() } else { Str::default() };
        self.children.push(Child { component, scope: self.scope.clone() });
    }

    pub(super) fn add_children(
        &mut self,
        expr: &Expr,
        window: Option<&mut Option<Box<Window>>>,
    ) -> Option<WindowedRows> {
        match expr {
            Expr::Template(template) => {
                return self.add_rows(
                    template,
                    window.map(|window| &mut **window.get_or_insert_default()),
                );
            }
            Expr::Children(ids) => self.children.reserve(ids.len()),
            _ => {}
        }
        expr.each_child(&mut |id, _| {
            self.children.push(Child { component: id.clone(), scope: self.scope.clone() })
        });
        None
    }

    fn add_rows(
        &mut self,
        template: &Template,
        window: Option<&mut Window>,
    ) -> Option<WindowedRows> {
        let (place, rows) = self.eval.rows(&template.rows);
        let total = rows.row_count();
        let is_windowed = window.is_some() && total > limits::UNWINDOWED_ROWS;
        let shown: Cow<[_]> = match window {
            Some(window) => window.select(rows).into(),
            None => {
                (0..total).filter_map(|index| Some((RowKey::at(rows, index)?.0, index))).collect()
            }
        };
        for (key, index) in shown.iter() {
            // A deleted item leaves a null behind. In a window its place must still be counted.
            let is_deleted = RowKey::at(rows, *index).is_some_and(|(_, row)| row.is_null());
            if !is_deleted || is_windowed {
                let component =
                    if is_deleted { Str::default() } else { template.component.clone() };
                self.children.push(Child {
                    component,
                    scope: Arc::new(self.scope.row(&place, key, *index)),
                });
            }
        }
        is_windowed.then(|| (total, shown.iter().map(|(_, index)| *index).collect()))
    }
}

/// The variant of an enum made by `choices!` that `value` names.
pub(super) fn read_choice<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(StrDeserializer::<NoSuchChoice>::new(value.as_str()?)).ok()
}

/// Defaults such as "body" have no variant, so this error is common, and holds no message to format.
#[derive(Debug, thiserror::Error)]
#[error("no such choice")]
struct NoSuchChoice;

impl serde::de::Error for NoSuchChoice {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}
