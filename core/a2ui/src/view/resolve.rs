//! One component in one row, as a page draws it: plain values and the children to show.

use std::borrow::Cow;
use std::sync::Arc;

use super::window::Window;
use crate::catalog::Widget;
use crate::decode::is_color;
use crate::eval::{Evaluator, Stop, Trace};
use crate::expr::{Builtin, Expr, Function, Template, member};
use crate::model::{Component, LocalKey, RowKey, Scope, Surface};
use crate::value::{NULL, Str, Value};
use crate::{limits, urls};

pub(crate) struct Resolved {
    pub kind: &'static str,
    pub props: Vec<(&'static str, Value)>,
    pub children: Vec<Child>,
    pub trace: Trace,
}

pub(crate) struct Child {
    pub component: Str,
    pub scope: Arc<Scope>,
}

impl Resolved {
    pub(super) fn bare(kind: &'static str) -> Self {
        Self { kind, props: Vec::new(), children: Vec::new(), trace: Trace::default() }
    }

    /// A visible placeholder.
    pub(super) fn unknown(reason: String) -> Self {
        Self { props: vec![("reason", reason.into())], ..Self::bare("Unknown") }
    }

    pub(super) fn surface(id: &str, surface: &Surface) -> Self {
        let is_font = |name: &str| {
            name.chars().all(|letter| letter.is_alphanumeric() || " -_,".contains(letter))
        };
        let theme = ["primaryColor", "font", "iconUrl", "agentDisplayName"].into_iter();
        let theme = theme.filter_map(|key| {
            let text = surface.header.theme.get_str(key)?;
            let safe = match key {
                "primaryColor" => is_color(text),
                "font" => is_font(text),
                "iconUrl" => urls::is_media(text),
                _ => true,
            };
            safe.then(|| (key, text.into()))
        });
        let root = surface
            .header
            .root
            .iter()
            .map(|root| Child { component: root.clone(), scope: Arc::default() });
        let props = std::iter::once(("id", id.into())).chain(theme).collect();
        Self { props, children: root.collect(), ..Self::bare("Surface") }
    }

    pub(crate) fn prop(&self, key: &str) -> &Value {
        self.props.iter().find(|(name, _)| *name == key).map_or(&NULL, |(_, value)| value)
    }
}

pub(crate) struct Resolver<'a> {
    pub eval: Evaluator<'a>,
    pub(super) component: &'a Component,
    scope: &'a Arc<Scope>,
    /// Without one, a template shows every row.
    window: Option<&'a mut Option<Box<Window>>>,
    pub(super) props: Vec<(&'static str, Value)>,
    pub(super) children: Vec<Child>,
}

impl<'a> Resolver<'a> {
    pub(crate) fn new(
        eval: Evaluator<'a>,
        component: &'a Component,
        scope: &'a Arc<Scope>,
    ) -> Self {
        Self { eval, component, scope, window: None, props: Vec::new(), children: Vec::new() }
    }

    pub(super) fn windowed(self, window: &'a mut Option<Box<Window>>) -> Self {
        Self { window: Some(window), ..self }
    }

    pub(crate) fn resolve(mut self) -> Resolved {
        let kind = self.widget();
        if let Some(weight) = self.value("weight").to_number().filter(|weight| *weight > 0.0) {
            self.set("weight", weight);
        }
        self.accessibility();
        self.checks();
        Resolved { kind, props: self.props, children: self.children, trace: self.eval.trace }
    }

    pub(super) fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.props.push((key, value.into()));
    }

    /// The agent's value of a property.
    pub(crate) fn value(&mut self, key: &str) -> Cow<'a, Value> {
        self.component.prop(key).map_or(Cow::Borrowed(&NULL), |expr| self.eval.value(expr))
    }

    pub(crate) fn local_key(&self, prop: &str) -> LocalKey {
        LocalKey {
            component: self.component.id.clone(),
            row: self.scope.identity.clone(),
            prop: prop.into(),
        }
    }

    /// The same, or what the user has put in its place.
    pub(super) fn current(&mut self, key: &str) -> Cow<'a, Value> {
        let (agents, local) = (self.value(key), &self.eval.surface.local);
        let local = (!local.is_empty()).then(|| local.get(&self.local_key(key))).flatten();
        local
            .filter(|local| local.replaces == *agents)
            .map_or(agents, |local| Cow::Borrowed(&local.value))
    }

    /// Passes a property on as text, unless it is empty.
    pub(super) fn text(&mut self, key: &'static str) {
        let value = self.value(key);
        let text = value.to_text();
        if !text.is_empty() {
            self.set(key, &*text);
        }
    }

    /// Passes a property on if it is one of `known`.
    pub(super) fn choice(
        &mut self,
        key: &'static str,
        known: &[&'static str],
    ) -> Option<&'static str> {
        let value = self.value(key);
        let given = value.as_str()?;
        let chosen = known.iter().copied().find(|name| *name == given)?;
        self.set(key, chosen);
        Some(chosen)
    }

    pub(super) fn flag(&mut self, key: &'static str, on: bool) {
        if on {
            self.set(key, true);
        }
    }

    pub(super) fn media_url(&mut self, key: &'static str) {
        let value = self.value(key);
        let url = self.eval.expect(&value, "an http, https or data URL", |url| {
            Some(url.as_str()?.trim()).filter(|url| urls::is_media(url))
        });
        if let Some(url) = url {
            self.set(key, url);
        }
    }

    /// Adds exactly one child, so that positions in the list keep their meaning.
    pub(super) fn child(&mut self, expr: Option<&Expr>) {
        let component = if let Some(Expr::Child(id)) = expr { id.clone() } else { Str::default() };
        self.children.push(Child { component, scope: self.scope.clone() });
    }

    pub(super) fn child_list(&mut self, expr: &Expr) {
        match expr {
            Expr::Template(template) => self.rows(template),
            other => {
                let (children, scope) = (&mut self.children, self.scope);
                if let Expr::Children(ids) = other {
                    children.reserve(ids.len());
                }
                other.each_child(&mut |id, _| {
                    children.push(Child { component: id.clone(), scope: scope.clone() })
                });
            }
        }
    }

    fn rows(&mut self, template: &Template) {
        let (place, rows) = self.eval.rows(&template.rows);
        let total = rows.row_count();
        let is_custom = matches!(self.component.kind.widget, Widget::Custom(_));
        let (selected, windowed) = match self.window.as_mut().filter(|_| !is_custom) {
            Some(window) => (
                window.get_or_insert_default().select(rows).to_vec(),
                total > limits::UNWINDOWED_ROWS,
            ),
            None => (
                (0..total).filter_map(|index| Some((RowKey::at(rows, index)?.0, index))).collect(),
                false,
            ),
        };
        if windowed {
            self.set("total", total);
            self.set(
                "at",
                selected.iter().map(|(_, index)| Value::from(*index)).collect::<Value>(),
            );
        }
        for (key, index) in selected {
            // A deleted item leaves a null behind. In a window its place must still be counted.
            let deleted = RowKey::at(rows, index).is_some_and(|(_, row)| row.is_null());
            if !deleted || windowed {
                let component = if deleted { Str::default() } else { template.component.clone() };
                self.children.push(Child {
                    component,
                    scope: Arc::new(self.scope.row(&place, &key, index)),
                });
            }
        }
    }

    fn accessibility(&mut self) {
        let given = self.value("@accessibility");
        if given.is_null() {
            return;
        }
        let words = ["label", "description", "live"].into_iter().filter_map(|key| {
            let text = given.get(key)?.to_text();
            let valid = if key == "live" {
                ["polite", "assertive"].contains(&&*text)
            } else {
                !text.is_empty()
            };
            valid.then(|| (key.into(), (*text).into()))
        });
        let hidden = given
            .get("hidden")
            .filter(|hidden| hidden.to_bool())
            .map(|_| ("hidden".into(), true.into()));
        let attributes = Value::Map(words.chain(hidden).collect());
        if attributes.row_count() > 0 {
            self.set("a11y", attributes);
        }
    }

    fn checks(&mut self) {
        let rules = self.component.prop("@checks").map_or(&[][..], Expr::items);
        let mut problems: Vec<_> = rules.iter().filter_map(|rule| self.failure(rule)).collect();
        problems.extend(self.unmasked(Self::pattern_failure));
        if problems.is_empty() {
            return;
        }
        let blocks = problems.iter().any(|problem| problem.get_str("severity") == Some("error"));
        self.flag(
            "disabled",
            blocks && matches!(self.component.kind.widget, Widget::Button | Widget::Custom(_)),
        );
        self.set("problems", problems.into_iter().collect::<Value>());
    }

    /// A check on a masked password would give the wrong state.
    fn unmasked<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let secrets = self.eval.secrets.take();
        let outcome = check(self);
        self.eval.secrets = secrets;
        outcome
    }

    /// A check that cannot be evaluated, or not yet, fails.
    fn failure(&mut self, rule: &'a Expr) -> Option<Value> {
        let condition = member(rule.members(), "condition")?;
        let result = match self.unmasked(|resolver| resolver.eval.evaluate(condition)) {
            Ok(result) if result.to_bool() => return None,
            Ok(result) => result,
            Err(Stop::Waiting) => return Some(problem("", "error")),
            Err(stop) => self.eval.note(stop),
        };
        let stated = member(rule.members(), "message").map(|message| self.eval.value(message));
        let complaint = || match condition {
            Expr::Call(call) => match call.function {
                Function::Builtin(builtin) => builtin.complaint(&call.args),
                Function::Remote(_) => None,
            },
            _ => None,
        };
        let message = result.get_str("message").or(stated.as_deref().and_then(Value::as_str));
        let message = message.map(Cow::from).or_else(|| complaint().map(Cow::from));
        let severity =
            result.get_str("severity").filter(|severity| ["warning", "info"].contains(severity));
        Some(problem(&message.unwrap_or_default(), severity.unwrap_or("error")))
    }

    /// `validationRegexp`, which passes an empty field as HTML's `pattern` does.
    fn pattern_failure(&mut self) -> Option<Value> {
        let pattern = self.component.prop("validationRegexp")?.literal_str()?;
        let value = self.current("value");
        let text = value.to_text();
        let matched = self.eval.is_match(pattern, &text).map_err(|stop| self.eval.note(stop));
        let complaint = Builtin::Regex.complaint(&Vec::new())?;
        (!text.is_empty() && matched == Ok(false)).then(|| problem(&complaint, "error"))
    }
}

fn problem(message: &str, severity: &str) -> Value {
    Value::map([("message", message.into()), ("severity", severity.into())])
}
