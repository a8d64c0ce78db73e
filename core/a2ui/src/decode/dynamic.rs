//! Decodes dynamic values: literals, bindings and calls, in each version's spelling. A "directive"
//! is an object that stands for one of these, such as `{"@path": …}`, and is not plain data.

use super::Checker;
use crate::catalog::Shape;
use crate::expr::{Expr, Members};
use crate::pointer::Path;
use crate::problem::{At, Severity, nearest, quotable};
use crate::value::{Map, Str, Value};
use crate::version::Version;

const LITERAL_KEYS: [&str; 5] =
    ["literalString", "literalNumber", "literalBoolean", "literalArray", "literalObject"];

fn is_call_key(key: &str) -> bool {
    matches!(key, "call" | "args" | "returnType" | "catalogId")
}

fn has_text(map: &Map, key: &str) -> bool {
    matches!(map.get(key), Some(Value::Text(_)))
}

/// Whether `map` is a directive without `@`: `{"path": …}`, `{"call": …}` or
/// `{"literalString": …}`. Any unrelated key makes it plain data instead.
fn is_bare_directive(map: &Map) -> bool {
    let mut keys = map.iter().map(|(key, _)| key.as_str());
    if has_text(map, "call") {
        return keys.all(is_call_key);
    }
    let is_literal = |key: &str| LITERAL_KEYS.contains(&key);
    keys.all(|key| key == "path" || is_literal(key))
        && match map.given("path") {
            Some(path) => matches!(path, Value::Text(_)),
            None => map.chosen(is_literal).is_some(),
        }
}

/// The call in `{"functionCall": {"@call": …}}`. The official Express compiler wraps every call
/// inside an action in this way, also one that is an argument or a part of an event's context.
fn wrapped_call(value: &Value) -> Option<&Map> {
    let call = value.as_map().filter(|map| map.len() == 1)?.get("functionCall")?.as_map()?;
    has_text(call, "@call").then_some(call)
}

impl Checker<'_> {
    pub(super) fn is_directive(&self, map: &Map) -> bool {
        map.get("@path").or(map.get("@call")).is_some() || is_bare_directive(map)
    }

    pub(super) fn is_binding(&self, map: &Map) -> bool {
        map.given("@path").or(map.given("path")).is_some()
    }

    /// Reports a directive's key if the message's version spells it the other way.
    pub(super) fn check_spelling(&mut self, key: &str, at: &At) {
        let version = self.version.name();
        let (severity, mark, bare) = match key.strip_prefix('@') {
            _ if self.in_template => return,
            Some(bare) if self.version != Version::V1 => (Severity::Warning, "", bare),
            None if self.version == Version::V1 => {
                self.notes.draft_directive = true;
                (Severity::Tolerated, "@", key)
            }
            _ => return,
        };
        let reason = || format!("{version} writes `{mark}{bare}`, not `{key}`");
        self.report(severity, &at.key(key), reason);
    }

    pub(super) fn dynamic(&mut self, literal: &Shape, value: &Value, at: &At) -> Option<Expr> {
        if let Some(call) = wrapped_call(value) {
            if !matches!(literal, Shape::Any) {
                self.report(Severity::Tolerated, at, || "only an action has `functionCall`".into());
            }
            return self.call(call, Some(literal), &at.key("functionCall"));
        }
        let version = self.version;
        match (literal, value) {
            (Shape::Ruled(..), Value::Map(map)) if !self.is_directive(map) => {
                self.check(literal, value, at)
            }
            (Shape::Any, Value::Map(map)) if !self.bare_directives || !self.is_directive(map) => {
                if version != Version::V1 {
                    let reason = || format!("{} allows no literal object here", version.name());
                    self.report(Severity::Tolerated, at, reason);
                }
                self.any(value, at)
            }
            (Shape::Any, Value::Null) => {
                self.report(Severity::Tolerated, at, || "null is not allowed here".into());
                self.any(value, at)
            }
            (Shape::Object(_), Value::Map(map)) if !self.is_directive(map) => {
                self.check(literal, value, at)
            }
            (_, Value::Map(map)) => self.directive(literal, map, at),
            _ => {
                if version == Version::V08 && !self.in_template && self.call_depth == 0 {
                    self.report(Severity::Warning, at, || {
                        "v0.8 wraps a value, as in {\"literalString\": \"…\"} or {\"path\": \"/…\"}"
                            .into()
                    });
                }
                self.literal(literal, value, at)
            }
        }
    }

    fn literal(&mut self, shape: &Shape, value: &Value, at: &At) -> Option<Expr> {
        let has_placeholder =
            |text: &str| memchr::memchr(b'$', text.as_bytes()).is_some() && text.contains("${/");
        let may_be_template = self.call_depth > 0 && matches!(at, At::Key(_, "value"));
        if !may_be_template && value.as_str().is_some_and(has_placeholder) {
            let remedy = match self.version {
                _ if self.is_express => r#"write formatString("…")"#,
                Version::V08 => r#"bind the whole text with {"path":"/…"}"#,
                Version::V1 => r#"write {"@call":"formatString","args":{"value":"…"}}"#,
                _ => r#"write {"call":"formatString","args":{"value":"…"}}"#,
            };
            self.report(Severity::Advice, at, || {
                format!("`${{…}}` in plain text is not filled in; {remedy}")
            });
        }
        self.check(shape, value, at)
    }

    fn directive(&mut self, literal: &Shape, map: &Map, at: &At) -> Option<Expr> {
        if map.get("@call").or(map.get("call")).is_some() {
            return self.call(map, Some(literal), at);
        }
        let wrapped = map.chosen(|key| LITERAL_KEYS.contains(&key));
        let Some((key, value)) = wrapped else {
            if self.is_binding(map) {
                return self.binding(map, at);
            }
            let (binding, keys): (_, &[_]) = match self.version {
                Version::V08 if map.len() == 0 => return None,
                Version::V08 => ("path", &LITERAL_KEYS),
                Version::V1 => ("@path", &["@call"]),
                _ => ("path", &["call"]),
            };
            self.suggest(Severity::Error, at, || {
                let expected =
                    format!("expected {} or {{\"{binding}\":\"/name\"}}", literal.describe());
                let Some((found, _)) = map.entry_at(0) else { return (expected, None) };
                let suggestion = nearest(found, keys.iter().copied().chain([binding]));
                (format!("{expected}, found an object with `{}`", quotable(found)), suggestion)
            });
            return None;
        };
        if self.version != Version::V08 {
            let version = self.version.name();
            self.report(Severity::Warning, at, || {
                format!("{version} writes the value itself, without `{key}`")
            });
        }
        let checked = self.literal(literal, value, &at.key(key));
        if !self.is_binding(map) {
            self.refuse_other_keys(map, |other| other == key, "a literal", at);
            return checked;
        }
        let binding = self.binding(map, at)?;
        if let Expr::Binding(path) = &binding
            && !value.is_null()
        {
            self.notes.seeds.push(((**path).clone(), value.clone()));
        }
        Some(binding)
    }

    pub(super) fn binding(&mut self, map: &Map, at: &At) -> Option<Expr> {
        let key = if map.given("@path").is_some() { "@path" } else { "path" };
        self.check_spelling(key, at);
        self.refuse_other_keys(
            map,
            |other| other == key || LITERAL_KEYS.contains(&other),
            "a binding",
            at,
        );
        Some(Expr::Binding(Box::new(self.path(map.get(key)?, &at.key(key))?)))
    }

    pub(super) fn path(&mut self, value: &Value, at: &At) -> Option<Path> {
        let text = value.as_str().ok_or_else(|| format!("expected a path, found {}", value.kind()));
        let path = text.and_then(|text| Path::parse(text, self.version == Version::V08));
        path.map_err(|reason| self.report(Severity::Error, at, || reason)).ok()
    }

    pub(super) fn refuse_other_keys(
        &mut self,
        map: &Map,
        known: impl Fn(&str) -> bool,
        owner: &str,
        at: &At,
    ) {
        for (key, value) in map.iter().filter(|(key, _)| !known(key)) {
            if value.is_null() {
                self.unused_member(&at.key(key));
                continue;
            }
            let reason = || format!("{owner} has no property `{}`", quotable(key));
            self.report(Severity::Warning, &at.key(key), reason);
        }
    }

    /// Warns of a needless null member. It is not an error, because ignoring it loses no data.
    pub(super) fn unused_member(&mut self, at: &At) {
        self.report(Severity::Warning, at, || "leave this out instead of writing null".into());
    }

    /// Compiles a value of any type. Bindings and calls are recognised at any depth inside it.
    pub(super) fn any(&mut self, value: &Value, at: &At) -> Option<Expr> {
        match value {
            Value::List(list) => {
                let items = list.items().iter().enumerate();
                let checked = items.map(|(n, item)| self.any(item, &at.index(n)));
                Some(Expr::List(
                    checked.map(|item| item.unwrap_or(Expr::Literal(Value::Null))).collect(),
                ))
            }
            _ if wrapped_call(value).is_some() => self.dynamic(&Shape::Any, value, at),
            Value::Map(map) if map.get("@path").or(map.get("@call")).is_some() => {
                self.directive(&Shape::Any, map, at)
            }
            Value::Map(map) if is_bare_directive(map) && self.bare_directives => {
                self.directive(&Shape::Any, map, at)
            }
            Value::Map(map) => {
                if is_bare_directive(map) {
                    self.notes.ambiguous_directive = true;
                    self.report(Severity::Advice, at, || {
                        "in 1.0 this object is sent as it is; `@path` binds and `@call` calls"
                            .into()
                    });
                }
                Some(Expr::Map(self.data_members(map, &Shape::Any, at)))
            }
            _ => Some(Expr::Literal(value.clone())),
        }
    }

    /// Compiles an object whose keys the agent chooses, such as an action's context. In 1.0 a key
    /// that starts with `@` is reserved, so `@@name` stands for the key `@name`.
    pub(super) fn data_members(&mut self, map: &Map, shape: &Shape, at: &At) -> Members {
        let mut members = Members::with_capacity(map.len());
        for (key, value) in map.iter() {
            let at = at.key(key);
            let name = match key.strip_prefix('@').filter(|_| self.version == Version::V1) {
                Some(escaped) if escaped.starts_with('@') => Str::new(escaped),
                Some(_) => {
                    self.report(Severity::Error, &at, || {
                        format!(
                            "`{0}` is reserved; as a key of data it is written `@{0}`",
                            quotable(key)
                        )
                    });
                    continue;
                }
                None => key.clone(),
            };
            members
                .push((name, self.check(shape, value, &at).unwrap_or(Expr::Literal(Value::Null))));
        }
        members
    }
}
