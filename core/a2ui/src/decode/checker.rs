//! The one validator: checks a value against its shape and compiles it in the same walk.

use crate::catalog::{
    Bounds, Catalog, Catalogs, EASEL_CATALOG_ID, Field, Format, Object, Shape, Standing,
};
use crate::expr::{Expr, Members};
use crate::limits;
use crate::locale::{Moment, loses_digits};
use crate::pattern;
use crate::pointer::Path;
use crate::problem::{At, Problem, Problems, Severity, code, misspelt, nearest, quotable};
use crate::report::Mode;
use crate::value::{Map, Value};
use crate::version::Version;

pub(crate) struct Checker<'a> {
    pub catalogs: &'a Catalogs,
    /// The surface's catalog, and the id that the agent called it by.
    pub catalog: &'a Catalog,
    pub catalog_id: Option<&'a str>,
    pub version: Version,
    /// Whether bare `path` and `call` are directives, as they were before 1.0 was final.
    pub bare_directives: bool,
    /// Whether surfaces and catalogs that the engine lacks are taken on trust.
    pub schemas_only: bool,
    /// Whether a surface may use what Easel's catalog has and its own lacks.
    pub may_borrow: bool,
    /// Whether the message was compiled from Express, in which a remedy must then be written.
    pub is_express: bool,
    /// The most bytes that an id may have.
    pub longest_id: usize,
    pub longest_template: usize,
    /// The memory that what is compiled may still take.
    pub room: usize,
    pub problems: Problems,
    pub notes: Notes,
    pub(super) call_depth: usize,
    /// Whether the next call is a whole action, and not a value.
    pub(super) in_action: bool,
    /// No schema looks inside a `formatString` template, so faults there are only advice.
    pub(super) in_template: bool,
}

/// What the walk came across.
#[derive(Default)]
pub(crate) struct Notes {
    /// A bare directive where 1.0 allows no literal object: the message is in the draft dialect.
    pub draft_directive: bool,
    /// An object that is a literal in 1.0 and a directive in the draft.
    pub ambiguous_directive: bool,
    pub uses_index: bool,
    pub has_borrowed: bool,
    /// A `${…}` as the argument of a call, which the schemas allow but is seldom meant.
    pub has_template_argument: bool,
    /// The positions of the components that had a fault, and so may be near misses.
    pub suspects: Vec<usize>,
    /// v0.8 bindings that carry a first value.
    pub seeds: Vec<(Path, Value)>,
}

impl<'a> Checker<'a> {
    pub(crate) fn new(
        catalogs: &'a Catalogs,
        catalog_id: Option<&'a str>,
        version: Version,
        mode: Mode,
    ) -> Self {
        Self {
            catalogs,
            catalog: catalogs.find(catalog_id, version).unwrap_or_else(|| Catalogs::easel(version)),
            catalog_id,
            version,
            bare_directives: version != Version::V1,
            schemas_only: false,
            may_borrow: true,
            is_express: false,
            longest_id: limits::ID_BYTES,
            longest_template: limits::TEMPLATE_BYTES,
            room: limits::MODEL_BYTES,
            problems: Problems::new(mode),
            notes: Notes::default(),
            call_depth: 0,
            in_action: false,
            in_template: false,
        }
    }

    /// Takes `bytes` from the room. `None`, after an error, if there is none left.
    pub(super) fn take_room(&mut self, bytes: usize, at: &At) -> Option<()> {
        self.room = self.room.saturating_sub(bytes);
        if self.room == 0 && self.problems.errors.is_empty() {
            self.problems.push(Problem::out_of_memory().at(at));
        }
        (self.room > 0).then_some(())
    }

    pub(super) fn report(&mut self, severity: Severity, at: &At, reason: impl FnOnce() -> String) {
        self.suggest(severity, at, || (reason(), None));
    }

    pub(super) fn suggest<'n>(
        &mut self,
        severity: Severity,
        at: &At,
        describe: impl FnOnce() -> (String, Option<&'n str>),
    ) {
        let severity = match severity {
            Severity::Tolerated if self.in_template => return,
            _ if self.in_template => Severity::Advice,
            _ => severity,
        };
        self.problems.add(severity, || {
            let (reason, suggestion) = describe();
            Problem::new(severity, code::VALIDATION, reason).at(at).suggesting(suggestion)
        });
    }

    /// The compiled value, or `None` if it is left out.
    pub(crate) fn check(&mut self, shape: &Shape, value: &Value, at: &At) -> Option<Expr> {
        let literal = || Some(Expr::Literal(value.clone()));
        match (shape, value) {
            (Shape::Opaque, _) => None,
            (Shape::Dynamic(inner), _) => self.dynamic(inner, value, at),
            (Shape::Any, _) => self.any(value, at),
            (Shape::Ruled(inner, rules), _) => self.ruled(inner, rules, value, at),
            (Shape::Null, Value::Null) | (Shape::Bool, Value::Bool(_)) => literal(),
            (Shape::Text(format), Value::Text(text)) => {
                self.text(*format, text, at).then(literal)?
            }
            (Shape::Number(bounds), Value::Number(number)) => {
                self.within(bounds, number.as_f64()?, "the number", at).then(literal)?
            }
            (Shape::Enum { values, .. }, _) if values.contains(value) => literal(),
            (Shape::Enum { values, open }, Value::Text(given)) => {
                self.suggest(Severity::Warning, at, || {
                    let reason = format!("`{}` is not {}", quotable(given), shape.describe());
                    (reason, nearest(given, values.iter().filter_map(Value::as_str)))
                });
                open.then(literal)?
            }
            (Shape::List(item, bounds), Value::List(list)) => {
                let items = list.items();
                self.within(bounds, items.len() as f64, "the number of items", at);
                let checked = items.iter().enumerate();
                let checked =
                    checked.filter_map(|(n, value)| self.check(item, value, &at.index(n)));
                Some(Expr::List(checked.collect()))
            }
            (Shape::Object(object), Value::Map(map)) if !self.is_directive(map) => {
                Some(Expr::Map(self.members(object, map, "this object", at)))
            }
            (Shape::OneOf(shapes), _) => self.one_of(shapes, value, at),
            (Shape::Binding, Value::Map(map)) if self.is_binding(map) => self.binding(map, at),
            (Shape::Call, Value::Map(map)) => self.call(map, None, at),
            (Shape::Child, Value::Text(id)) => Some(Expr::Child(id.clone())),
            (Shape::Children, Value::List(_) | Value::Map(_)) => self.children(value, at),
            (Shape::Action, Value::Map(map)) => self.action(map, at),
            (Shape::Check, Value::Map(map)) => self.check_rule(map, at),
            _ => self.mismatch(shape, value, at),
        }
    }

    /// A value of the wrong type is used if it has one certain meaning, and is an error if not.
    fn mismatch(&mut self, shape: &Shape, value: &Value, at: &At) -> Option<Expr> {
        let expected = || format!("expected {}, found {}", shape.describe(), value.kind());
        let meant = match (shape, value) {
            (_, Value::Null) | (Shape::Enum { .. }, Value::Bool(_) | Value::Number(_)) => None,
            (Shape::Text(_), Value::Number(_) | Value::Bool(_)) => Some((*value.to_text()).into()),
            // A function can use every digit of the text, which a number may be too short for.
            (Shape::Number(_), Value::Text(text)) if self.call_depth > 0 && loses_digits(text) => {
                self.report(Severity::Warning, at, expected);
                return Some(Expr::Literal(value.clone()));
            }
            (Shape::Number(_), Value::Text(text)) if value.to_number().is_some() => {
                Value::number_in(text)
            }
            (Shape::Bool, Value::Text(text)) if text == "true" || text == "false" => {
                Some(value.to_bool().into())
            }
            // As with `"weight": "bold"`: a setting is lost, and no content.
            (
                Shape::Number(_) | Shape::Bool,
                Value::Text(_) | Value::Number(_) | Value::Bool(_),
            ) => None,
            (Shape::List(item, _), Value::Text(_)) if matches!(item.unruled(), Shape::Text(_)) => {
                Some([value.clone()].into_iter().collect())
            }
            (Shape::Binding, Value::Text(path)) if !path.contains(' ') => Some(Value::map([(
                if self.bare_directives { "path" } else { "@path" },
                value.clone(),
            )])),
            (Shape::Child, Value::List(list)) if matches!(list.items(), [Value::Text(_)]) => {
                list.items().first().cloned()
            }
            (Shape::Child | Shape::Children | Shape::Action | Shape::Check, _) => {
                let nested =
                    if value.as_map().is_some() { "; components are never nested" } else { "" };
                self.report(Severity::Error, at, || expected() + nested);
                return None;
            }
            (_, Value::Map(map)) if self.is_directive(map) && !matches!(shape, Shape::Binding) => {
                // It works, and a model that writes for Easel would otherwise try to mend it.
                let is_easel = self.catalog.id == EASEL_CATALOG_ID;
                self.report(
                    if is_easel { Severity::Tolerated } else { Severity::Warning },
                    at,
                    || format!("expected {}: the schema allows no binding here", shape.describe()),
                );
                return self.dynamic(shape, value, at);
            }
            _ => {
                self.report(Severity::Error, at, expected);
                return None;
            }
        };
        self.report(Severity::Warning, at, expected);
        self.check(shape, &meant?, at)
    }

    fn within(&mut self, bounds: &Bounds, number: f64, what: &str, at: &At) -> bool {
        let Some(reason) = bounds.broken_by(number, what) else { return true };
        self.report(Severity::Warning, at, || reason);
        false
    }

    fn text(&mut self, format: Option<Format>, text: &str, at: &At) -> bool {
        let expected = match format {
            Some(Format::Uri) if url::Url::parse(text).is_err() => "an absolute URL",
            Some(Format::DateOrTime) if Moment::parse(text).is_none() => Moment::EXPECTED,
            Some(Format::Color) if !is_color(text) => "a colour such as #1a73e8",
            // A template from the data is read for every row, and evaluation reports the fault too.
            Some(Format::Regex) if !self.in_template => {
                let Err(reason) = pattern::validate(text) else { return true };
                self.report(Severity::Advice, at, || reason);
                return true;
            }
            _ => return true,
        };
        self.report(Severity::Warning, at, || format!("`{}` is not {expected}", quotable(text)));
        false
    }

    /// The first alternative that fits without a fault, or else the one of the value's type.
    fn one_of(&mut self, shapes: &[Shape], value: &Value, at: &At) -> Option<Expr> {
        let directive = value.as_map().is_some_and(|map| self.is_directive(map));
        let typed: Vec<_> = shapes.iter().filter(|shape| shape.takes(value, directive)).collect();
        if typed.len() > 1 && !directive {
            for shape in &typed {
                let reported = std::mem::replace(&mut self.problems, Problems::new(Mode::Strict));
                let expr = self.check(shape, value, at);
                if std::mem::replace(&mut self.problems, reported).errors.is_empty() {
                    return expr;
                }
            }
        }
        self.check(typed.first().copied().or(shapes.first())?, value, at)
    }

    /// Checks an object's members. `owner` names the object in messages.
    pub(crate) fn members(&mut self, object: &Object, map: &Map, owner: &str, at: &At) -> Members {
        let mut members = Members::new();
        let mut required = 0;
        for (position, (name, value)) in map.iter().enumerate() {
            let at = at.key(name);
            let field = object
                .field(name)
                .filter(|field| self.may_borrow || field.standing != Standing::Easel);
            let (key, shape) = match (field, object.other(name)) {
                (Some(field), _) => {
                    required += usize::from(field.required);
                    if field.standing != Standing::Own {
                        self.out_of_version(object, field, owner, &at);
                    }
                    (&field.key, &field.shape)
                }
                (None, Some(_)) if object.identifier_keys && !is_identifier(name) => {
                    let reason = || format!("`{}` is not an identifier", quotable(name));
                    self.report(Severity::Warning, &at, reason);
                    continue;
                }
                (None, Some(others)) => (name, others),
                (None, None) => {
                    self.unknown_member(object, name, owner, &at);
                    continue;
                }
            };
            if !matches!(shape, Shape::Opaque)
                && let Some(expr) = self.check(shape, value, &at)
            {
                // Opaque members come first and are not kept, so this is most often exact.
                if members.is_empty() {
                    members = Members::with_capacity(map.len() - position);
                }
                members.push((key.clone(), expr));
            }
        }
        let mut wanted = 0;
        for field in &object.fields {
            wanted += usize::from(field.required);
            if let Some(default) = &field.default
                && map.get(&field.name).is_none()
            {
                members.push((field.key.clone(), Expr::Literal(default.clone())));
            }
        }
        if required < wanted {
            self.missing_members(object, map, owner, at);
        }
        let choices = &object.needs_one_of;
        if !choices.is_empty() && choices.iter().all(|name| map.get(name).is_none()) {
            self.report(Severity::Warning, at, || {
                format!("{owner} needs `{}`", choices.join("` or `"))
            });
        }
        if !object.rules.is_empty() {
            let whole = Value::Map(map.clone());
            object.rules.iter().for_each(|rules| _ = self.apply_rules(rules, &whole, at));
        }
        members
    }

    fn out_of_version(&mut self, object: &Object, field: &Field, owner: &str, at: &At) {
        if field.standing == Standing::Easel {
            return self.note_borrowed(&field.name, at);
        }
        // A 1.0 surface may use a component from an older catalog, and spells these as 1.0 does.
        if self.version == Version::V1 && field.name.starts_with('@') {
            return;
        }
        let is_draft = field.standing == Standing::Draft;
        let severity = if is_draft { Severity::Tolerated } else { Severity::Warning };
        let version = self.version.name();
        self.suggest(severity, at, || {
            let own = own_fields(object).find(|own| own.key == field.key);
            let reason = format!("in {version}, {owner} has no property `{}`", field.name);
            (reason, own.map(|own| &*own.name))
        });
    }

    /// Easel's catalog, which is searched last for a name that the surface's catalog lacks.
    pub(super) fn lending_catalog(&self) -> Option<&'static Catalog> {
        self.may_borrow.then(|| Catalogs::easel(self.version))
    }

    /// Warns, once for a message, that it uses a name of Easel's catalog without naming the catalog.
    pub(super) fn note_borrowed(&mut self, name: &str, at: &At) {
        if !std::mem::replace(&mut self.notes.has_borrowed, true) {
            self.report(Severity::Warning, at, || {
                format!("`{name}` is in Easel's catalog alone; give the surface the `catalogId` \"{EASEL_CATALOG_ID}\"")
            });
        }
    }

    fn unknown_member(&mut self, object: &Object, name: &str, owner: &str, at: &At) {
        self.suggest(Severity::Warning, at, || {
            let names = || own_fields(object).map(|field| &*field.name);
            let listed: Vec<_> =
                names().filter(|name| !["id", "component"].contains(name)).collect();
            let known = if listed.is_empty() { "none".into() } else { listed.join(", ") };
            let reason = format!("{owner} has no property `{}`; it takes {known}", quotable(name));
            (reason, misspelt(name, names()))
        });
    }

    fn missing_members(&mut self, object: &Object, map: &Map, owner: &str, at: &At) {
        for field in object.fields.iter().filter(|field| field.required) {
            let mut spellings = object.fields.iter().filter(|other| other.key == field.key);
            if spellings.all(|spelling| map.get(&spelling.name).is_none()) {
                // The August draft of 1.0 did not ask for a text field's value.
                let draft =
                    self.bare_directives && self.version == Version::V1 && owner == "TextField";
                let excused = draft && field.key == "value";
                let severity = if excused { Severity::Tolerated } else { Severity::Warning };
                self.report(severity, at, || {
                    format!("{owner} needs `{}`: {}", field.name, field.shape.describe())
                });
            }
        }
    }
}

fn own_fields(object: &Object) -> impl Iterator<Item = &Field> {
    object.fields.iter().filter(|field| field.standing == Standing::Own)
}

pub(crate) fn is_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or_default();
    digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_identifier(name: &str) -> bool {
    let mut characters = name.chars();
    characters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && characters.all(unicode_ident::is_xid_continue)
}
