//! Decodes the properties that have a structure of their own: child lists, actions and checks.

use super::Checker;
use crate::catalog::Shape;
use crate::expr::{Action, Expr, Members, Template};
use crate::problem::{At, Problem, Severity, code};
use crate::value::{Map, Str, Value};
use crate::version::Version;

impl Checker<'_> {
    /// Warns if a v0.8 message uses the `new` form of v0.9 and later, or a later message uses the
    /// `old` form of v0.8. The warning shows the form to use.
    fn check_form(&mut self, is_old_form: bool, old: &str, new: &str, at: &At) {
        let version = self.version;
        if is_old_form != (version == Version::V08) {
            let own = if is_old_form { new } else { old };
            self.report(Severity::Warning, at, || {
                format!("in {} this is written {own}", version.name())
            });
        }
    }

    /// Reads the required string member `key`, and reports an error if it is missing or not a
    /// string. `owner` names the object in that error.
    pub(super) fn text_member(
        &mut self,
        map: &Map,
        key: &str,
        owner: &str,
        at: &At,
    ) -> Option<Str> {
        match map.get(key) {
            Some(Value::Text(text)) => return Some(text.clone()),
            Some(other) => self.report(Severity::Error, &at.key(key), || {
                format!("expected a string, found {}", other.kind())
            }),
            None => self.report(Severity::Error, at, || format!("{owner} needs `{key}`: a string")),
        }
        None
    }

    pub(super) fn id_member(&mut self, map: &Map, key: &str, owner: &str, at: &At) -> Option<Str> {
        let id = self.text_member(map, key, owner, at)?;
        if id.len() > self.longest_id {
            let reason = format!("an id may have at most {} bytes", self.longest_id);
            self.problems.push(Problem::error(code::LIMIT, reason).at(&at.key(key)));
            return None;
        }
        Some(id)
    }

    pub(super) fn children(&mut self, value: &Value, at: &At) -> Option<Expr> {
        let wrapped = value
            .as_map()
            .and_then(|map| map.chosen(|key| key == "explicitList" || key == "template"));
        let old =
            r#"{"explicitList":["id"]} or {"template":{"componentId":"id","dataBinding":"/rows"}}"#;
        self.check_form(
            wrapped.is_some(),
            old,
            r#"["id"] or {"componentId":"id","path":"/rows"}"#,
            at,
        );
        let (Some((key, inner)), Some(map)) = (wrapped, value.as_map()) else {
            return self.unwrapped_children(value, "path", at);
        };
        self.refuse_other_keys(map, |other| other == key, "a child list", at);
        self.unwrapped_children(inner, "dataBinding", &at.key(key))
    }

    fn unwrapped_children(&mut self, value: &Value, path_key: &str, at: &At) -> Option<Expr> {
        let map = match value {
            Value::Map(map) => map,
            Value::List(list) => {
                let mut ids = Vec::with_capacity(list.items().len());
                for (n, id) in list.items().iter().enumerate() {
                    if let Some(Expr::Child(id)) = self.check(&Shape::Child, id, &at.index(n)) {
                        ids.push(id);
                    }
                }
                return Some(Expr::Children(ids));
            }
            _ => return self.check(&Shape::Children, value, at),
        };
        self.refuse_other_keys(
            map,
            |key| key == "componentId" || key == path_key,
            "a template",
            at,
        );
        let component = self.id_member(map, "componentId", "a template", at)?;
        let spelled = [path_key, "path", "@path", "dataBinding"]
            .into_iter()
            .find(|key| map.get(key).is_some());
        let path_key = spelled.unwrap_or(path_key);
        let rows = Value::Text(self.text_member(map, path_key, "a template", at)?);
        let rows = self.path(&rows, &at.key(path_key))?;
        Some(Expr::Template(Box::new(Template { component, rows })))
    }

    pub(super) fn action(&mut self, map: &Map, at: &At) -> Option<Expr> {
        let (old, new) = (r#"{"name":"…"}"#, r#"{"event":{"name":"…"}}"#);
        let wrapped = map.chosen(|key| key == "event" || key == "functionCall");
        let is_call = wrapped.is_none() && map.get("call").or(map.get("@call")).is_some();
        match is_call {
            // Among `steps`, a call needs no wrapper.
            true if self.call_depth > 0 => {}
            true => self.report(Severity::Warning, at, || {
                r#"as an action, a call is written {"functionCall":{…}}"#.into()
            }),
            false => self.check_form(wrapped.is_none(), old, new, at),
        }
        let action = match wrapped {
            None if is_call => self.called_action(map, at)?,
            None => self.event(map, at)?,
            Some((key, body)) => {
                self.refuse_other_keys(map, |other| other == key, "an action", at);
                let at = at.key(key);
                match body {
                    Value::Map(event) if key == "event" => self.event(event, &at)?,
                    Value::Map(call) => self.called_action(call, &at)?,
                    other => return self.check(&Shape::Action, other, &at),
                }
            }
        };
        Some(Expr::Action(Box::new(action)))
    }

    fn called_action(&mut self, call: &Map, at: &At) -> Option<Action> {
        self.in_action = true;
        let call = self.call(call, None, at)?;
        self.action_of(call, at)
    }

    fn event(&mut self, map: &Map, at: &At) -> Option<Action> {
        let is_v1 = self.version == Version::V1;
        let known =
            |key: &str| key == "name" || key == "context" || (is_v1 && key == "userMessage");
        self.refuse_other_keys(map, known, "an event", at);
        let name = self.text_member(map, "name", "an event", at)?;
        let context = map.get("context").map(|context| self.context(context, &at.key("context")));
        let user_message = map.get("userMessage");
        let user_message = user_message
            .and_then(|text| self.dynamic(&Shape::text(), text, &at.key("userMessage")));
        Some(Action::Event { name, context: context.unwrap_or_default(), user_message })
    }

    fn context(&mut self, context: &Value, at: &At) -> Members {
        let (old, new) = (r#"[{"key":"…","value":{…}}]"#, r#"{"key":value}"#);
        self.check_form(matches!(context, Value::List(_)), old, new, at);
        match context {
            Value::Map(map) => self.data_members(map, &Shape::Any.dynamic(), at),
            Value::List(pairs) => {
                let pairs = pairs.items().iter().enumerate();
                pairs.filter_map(|(n, pair)| self.context_pair(pair, &at.index(n))).collect()
            }
            Value::Null => Members::new(),
            other => {
                self.report(Severity::Error, at, || {
                    format!("a context cannot be {}", other.kind())
                });
                Members::new()
            }
        }
    }

    fn context_pair(&mut self, pair: &Value, at: &At) -> Option<(Str, Expr)> {
        let (Some(map), Some(value)) = (pair.as_map(), pair.get("value")) else {
            self.report(Severity::Error, at, || {
                "each entry of a context needs `key` and `value`".into()
            });
            return None;
        };
        self.refuse_other_keys(map, |key| key == "key" || key == "value", "a context entry", at);
        let key = self.text_member(map, "key", "a context entry", at)?;
        Some((
            key,
            self.dynamic(&Shape::Any, value, &at.key("value"))
                .unwrap_or(Expr::Literal(Value::Null)),
        ))
    }

    /// Compiles one entry of `checks` to a map with `condition` and, if given, `message`.
    pub(super) fn check_rule(&mut self, map: &Map, at: &At) -> Option<Expr> {
        let is_v1 = self.version == Version::V1;
        let condition = match map.get("condition") {
            Some(condition) => {
                let at_condition = at.key("condition");
                if is_v1 && condition.as_map().is_none() {
                    self.report(Severity::Warning, &at_condition, || {
                        "expected a binding or a call".into()
                    });
                }
                self.refuse_other_keys(
                    map,
                    |key| key == "condition" || key == "message",
                    "a check",
                    at,
                );
                self.dynamic(&Shape::Bool, condition, &at_condition)?
            }
            None => {
                // Accept a call with `message` beside it and no `condition`. The schema forbids
                // that form, but the specification's text uses it.
                let call: Map = map.iter().filter(|(key, _)| key != "message").cloned().collect();
                let severity =
                    if self.is_directive(&call) { Severity::Warning } else { Severity::Error };
                self.report(severity, at, || {
                    r#"a check is written {"condition":{…},"message":"…"}"#.into()
                });
                self.is_directive(&call)
                    .then(|| self.dynamic(&Shape::Bool, &Value::Map(call), at))??
            }
        };
        let message = map.get("message");
        if message.is_none() && !is_v1 {
            self.report(Severity::Warning, at, || "a check needs `message`: a string".into());
        }
        let message =
            message.and_then(|message| self.check(&Shape::text(), message, &at.key("message")));
        let mut members = vec![("condition".into(), condition)];
        members.extend(message.map(|message| ("message".into(), message)));
        Some(Expr::Map(members))
    }
}
