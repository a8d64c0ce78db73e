//! Function calls: which function is meant, and whether its arguments fit.

use super::{Checker, template};
use crate::catalog::{Catalog, Catalogs, FunctionType, Shape, index_function, minimal_function};
use crate::eval::ONLY_AN_ACTION;
use crate::expr::{Builtin, Call, Expr, Function, Remote, member};
use crate::limits;
use crate::problem::{At, Problem, Severity, code, nearest, quotable};
use crate::value::{Map, Value};
use crate::version::Version;

impl<'a> Checker<'a> {
    /// Finds the catalog that a message's `catalogId` names, and reports an id that is unknown,
    /// misspelled or of another version.
    pub(crate) fn named_catalog(&mut self, id: &str, at: &At) -> Option<&'a Catalog> {
        let found = self.catalogs.find(Some(id), self.version);
        let exact = found.is_some_and(|catalog| {
            catalog.version == self.version.family()
                && (catalog.id == id || id.contains("/minimal/"))
        });
        if !exact {
            let severity = match found {
                _ if self.schemas_only => Severity::Advice,
                Some(_) => Severity::Tolerated,
                None => Severity::Warning,
            };
            let (catalogs, version) = (self.catalogs, self.version);
            self.problems.add(severity, || {
                let known = catalogs.ids(version).collect::<Vec<_>>().join(", ");
                let reason = format!(
                    "there is no {} catalog `{}`; use {known}",
                    version.name(),
                    quotable(id)
                );
                Problem::new(severity, code::CATALOG, reason).at(at)
            });
        }
        found.or(Some(if self.schemas_only { self.catalog } else { Catalogs::easel(self.version) }))
    }

    /// Checks and compiles a function call. `expected` is the type that the property needs, against
    /// which a stated `returnType` is checked.
    pub(super) fn call(&mut self, map: &Map, expected: Option<&Shape>, at: &At) -> Option<Expr> {
        let in_action = std::mem::take(&mut self.in_action);
        if self.call_depth == limits::CALL_DEPTH {
            let reason = format!("calls may nest at most {} deep", limits::CALL_DEPTH);
            self.problems.push(Problem::error(code::RECURSION, reason).at(at));
            return None;
        }
        let key = if map.get("@call").is_some() { "@call" } else { "call" };
        let Some(name) = map.get(key).and_then(Value::as_str) else {
            self.report(Severity::Error, at, || format!("a call needs `{key}`: a function's name"));
            return None;
        };
        self.check_spelling(key, at);
        let is_v1 = self.version == Version::V1;
        if self.version == Version::V08 {
            self.report(Severity::Warning, at, || "v0.8 has no functions".into());
        }
        let known = |other: &str| match other {
            "catalogId" => is_v1 && !name.starts_with('@'),
            "returnType" => !is_v1,
            other => other == key || other == "args",
        };
        self.refuse_other_keys(map, known, "a call", at);
        let catalog = match map.get("catalogId").and_then(Value::as_str).filter(|_| is_v1) {
            Some(id) => self.named_catalog(id, &at.key("catalogId"))?,
            None => self.catalog,
        };
        let empty = Map::default();
        let args = match map.get("args") {
            Some(Value::Map(args)) => args,
            None => &empty,
            Some(Value::Null) => {
                self.unused_member(&at.key("args"));
                &empty
            }
            Some(other) => {
                let reason = || format!("`args` must be an object, not {}", other.kind());
                self.report(Severity::Error, &at.key("args"), reason);
                return None;
            }
        };
        self.call_depth += 1;
        let found = self.find_function(catalog, name).or_else(|| {
            let easel = self.lending_catalog()?;
            let function = easel.functions.get(name)?;
            self.note_borrowed(name, &at.key(key));
            Some((easel, function))
        });
        let call = match found {
            Some((catalog, function)) => {
                if !in_action
                    && matches!(function.builtin, Some(Builtin::Write(_) | Builtin::Steps))
                {
                    self.report(Severity::Error, at, || ONLY_AN_ACTION.into());
                }
                self.check_return_type(map.get("returnType"), function, expected, at);
                self.known_call(catalog, name, function, args, &at.key("args"))
            }
            None => Some(self.unknown_call(catalog, name, args, at, key)),
        };
        self.call_depth -= 1;
        call
    }

    fn find_function(
        &self,
        catalog: &'a Catalog,
        name: &str,
    ) -> Option<(&'a Catalog, &'a FunctionType)> {
        let own = |catalog: &'a Catalog| Some((catalog, catalog.functions.get(name)?));
        match name {
            "@index" => Some((catalog, index_function())),
            "capitalize" if self.catalog_id.is_some_and(|id| id.contains("minimal")) => {
                Some((catalog, minimal_function()))
            }
            _ => own(catalog).or_else(|| self.other_catalogs().find_map(own)),
        }
    }

    fn check_return_type(
        &mut self,
        stated: Option<&Value>,
        function: &FunctionType,
        expected: Option<&Shape>,
        at: &At,
    ) {
        let Some(stated) = stated.filter(|_| self.version != Version::V1) else { return };
        let wanted = match expected.map(Shape::unruled) {
            Some(Shape::Text(_)) => Some("string"),
            Some(Shape::Number(_)) => Some("number"),
            Some(Shape::Bool) => Some("boolean"),
            Some(Shape::List(..)) => Some("array"),
            _ => None,
        };
        let returns = Some(function.returns.as_str()).filter(|returns| *returns != "any");
        if let Some(right) =
            returns.into_iter().chain(wanted).find(|right| stated.as_str() != Some(right))
        {
            self.report(Severity::Warning, &at.key("returnType"), || {
                format!("expected `{right}` here")
            });
        }
    }

    fn known_call(
        &mut self,
        catalog: &Catalog,
        name: &str,
        function: &FunctionType,
        args: &Map,
        at: &At,
    ) -> Option<Expr> {
        let is_template =
            |(_, value): &(_, Value)| value.as_str().is_some_and(|text| text.starts_with("${"));
        self.notes.has_template_argument |= name != "formatString" && args.iter().any(is_template);
        let args = self.members(&function.args, args, name, at);
        if !function.renderer_may_call {
            let reason = format!("only the agent may call `{name}`");
            self.report(Severity::Advice, at, || reason.clone());
            return Some(Expr::Failed(reason.into()));
        }
        let literal = member(&args, "value").and_then(Expr::literal_str);
        let called = match function.builtin {
            Some(Builtin::FormatString) if literal.is_some() => {
                return self.template(literal?, &at.key("value"));
            }
            Some(builtin) => {
                self.notes.uses_index |= builtin == Builtin::Index;
                Function::Builtin(builtin)
            }
            None => Function::Remote(Remote {
                name: name.into(),
                catalog_id: catalog.id.clone(),
                module: catalog.module,
                needs_gesture: function.needs_gesture,
            }),
        };
        Some(Expr::Call(Box::new(Call { function: called, args })))
    }

    /// Compiles a call to a function that no catalog has. In 1.0 the agent is asked for its value.
    /// In earlier versions, and for a reserved `@` name, evaluating it fails.
    fn unknown_call(
        &mut self,
        catalog: &Catalog,
        name: &str,
        args: &Map,
        at: &At,
        key: &str,
    ) -> Expr {
        let asks_agent = self.version == Version::V1 && !name.starts_with('@');
        let reason = format!("the catalog has no function `{}`", quotable(name));
        self.suggest(Severity::Warning, &at.key(key), || {
            let outcome = if asks_agent { "; the agent will be asked for its value" } else { "" };
            (
                format!("{reason}{outcome}"),
                nearest(name, catalog.functions.keys().map(|name| name.as_str())),
            )
        });
        let args = self.data_members(args, &Shape::Any, &at.key("args"));
        if !asks_agent {
            return Expr::Failed(reason.into());
        }
        let remote = Remote {
            name: name.into(),
            catalog_id: catalog.id.clone(),
            module: None,
            needs_gesture: false,
        };
        Expr::Call(Box::new(Call { function: Function::Remote(remote), args }))
    }

    /// Compiles the text of a `formatString`.
    pub(crate) fn template(&mut self, text: &str, at: &At) -> Option<Expr> {
        if text.len() > self.longest_template {
            let reason = format!("a template may have at most {} KiB", self.longest_template >> 10);
            self.problems.push(Problem::error(code::LIMIT, reason).at(at));
            return None;
        }
        // A call or a path in a template takes far more memory than its few characters.
        let inner = text.bytes().filter(|byte| matches!(byte, b'$' | b',' | b'(' | b'[')).count();
        self.take_room(inner * 6 * size_of::<Expr>(), at)?;
        let (parts, is_loose) = template::parse(text)
            .map_err(|reason| self.problems.push(Problem::error(code::VALIDATION, reason).at(at)))
            .ok()?;
        if is_loose {
            self.report(Severity::Warning, at, || {
                "in `${…}`, a path has no `$` and each argument has a name, as in `${round(value: /n)}`".into()
            });
        }
        let outside = std::mem::replace(&mut self.in_template, true);
        let parts = parts.iter().filter_map(|part| self.any(part, at)).collect();
        self.in_template = outside;
        Some(Expr::Format(parts))
    }
}
