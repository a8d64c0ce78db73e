//! The keywords of an app's JSON Schemas that a [`Shape`](super::Shape) does not express.
//!
//! A shape gives a value its structure: its type, its members, its bindings and its children. Every
//! other keyword that can refuse a value is a rule. When a catalog is read, each rule is either
//! found sound or refuses the catalog, so none is ignored.

mod format;
mod judge;

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::json_schema::{common_type, is_common_part};
use crate::pattern::Pattern;
use crate::pointer;
use crate::value::{Str, Value};
pub(crate) use judge::Violation;

const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

/// What a keyword takes.
#[derive(Clone, Copy)]
enum Argument {
    Any,
    Number,
    List,
    Flag,
    Types,
    Pattern,
    Format,
    Reference,
    Schema,
    Schemas,
    /// An object whose members are schemas, or lists of names.
    Named,
    Unsupported,
}

/// `None` for a keyword that cannot refuse a value, such as `description` or an app's own.
fn argument_of(keyword: &str) -> Option<Argument> {
    Some(match keyword {
        "const" => Argument::Any,
        "multipleOf" | "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum"
        | "minLength" | "maxLength" | "minItems" | "maxItems" | "minContains" | "maxContains"
        | "minProperties" | "maxProperties" => Argument::Number,
        "enum" | "required" => Argument::List,
        "uniqueItems" => Argument::Flag,
        "type" => Argument::Types,
        "pattern" => Argument::Pattern,
        "format" => Argument::Format,
        "$ref" => Argument::Reference,
        "not"
        | "if"
        | "then"
        | "else"
        | "items"
        | "additionalItems"
        | "contains"
        | "propertyNames"
        | "additionalProperties"
        | "unevaluatedProperties" => Argument::Schema,
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => Argument::Schemas,
        "properties" | "patternProperties" | "dependentSchemas" | "dependentRequired"
        | "dependencies" => Argument::Named,
        "unevaluatedItems" | "$dynamicRef" | "$recursiveRef" => Argument::Unsupported,
        _ => return None,
    })
}

/// The keywords of `schema` that can refuse a value.
pub(super) fn keywords(schema: &Value) -> impl Iterator<Item = &(Str, Value)> {
    let members = schema.as_map().into_iter().flat_map(|map| map.iter());
    members.filter(|(keyword, _)| argument_of(keyword).is_some())
}

pub(super) fn unknown_type(name: &str) -> String {
    format!("`{name}` is not a JSON Schema type")
}

/// What the rules of one catalog share.
#[derive(Debug)]
pub(super) struct Document {
    pub root: Value,
    /// By their source. They are set once the whole catalog has been read.
    patterns: OnceLock<HashMap<Str, Arc<Pattern>>>,
}

impl Document {
    pub(super) fn new(root: Value) -> Arc<Self> {
        Arc::new(Self { root, patterns: OnceLock::new() })
    }

    pub(super) fn target(&self, reference: &str) -> Result<&Value, String> {
        let local =
            reference.strip_prefix('#').and_then(|place| pointer::lookup(&self.root, place));
        local.ok_or_else(|| {
            format!("`{reference}` is neither in the catalog nor one of A2UI's common types")
        })
    }

    /// The target, unless it is one of A2UI's common definitions, which Easel knows by their names.
    pub(super) fn own_target(&self, reference: &str) -> Result<Option<&Value>, String> {
        let is_common = common_type(reference).is_some() || is_common_part(reference);
        (!is_common).then(|| self.target(reference)).transpose()
    }

    fn is_match(&self, source: &str, text: &str) -> Result<bool, String> {
        let pattern = self.patterns.get().and_then(|patterns| patterns.get(source));
        pattern.ok_or("the catalog's pattern has not been compiled")?.test(text)
    }
}

/// Some keywords of one schema.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    document: Arc<Document>,
    schema: Arc<Value>,
    /// The keywords that a shape enforces instead.
    taken: &'static [&'static str],
}

impl Rules {
    /// The first rule that `value` breaks.
    pub(crate) fn broken_by(&self, value: &Value) -> Option<Violation> {
        judge::Judge::new(&self.document).check_except(&self.schema, self.taken, value).err()
    }
}

/// Makes the [`Rules`] of one catalog.
pub(super) struct RuleReader<'a> {
    document: &'a Arc<Document>,
    patterns: RefCell<HashMap<Str, Arc<Pattern>>>,
    /// The references whose targets have been vetted, or are being vetted.
    followed: RefCell<HashSet<Str>>,
}

impl<'a> RuleReader<'a> {
    pub(super) fn new(document: &'a Arc<Document>) -> Self {
        Self { document, patterns: RefCell::default(), followed: RefCell::default() }
    }

    /// The keywords of `schema` other than those `taken`, or `None` if there are none.
    pub(super) fn read(
        &self,
        schema: &Value,
        taken: &'static [&'static str],
    ) -> Result<Option<Rules>, String> {
        let mut is_needed = *schema == Value::Bool(false);
        for (keyword, argument) in keywords(schema) {
            // A shape takes the first alternative that fits, and cannot tell if a second does too.
            if keyword == "oneOf" || !taken.contains(&keyword.as_str()) {
                self.vet(keyword, argument)?;
                is_needed = true;
            }
        }
        let (document, schema) = (self.document.clone(), || Arc::new(schema.clone()));
        Ok(is_needed.then(|| Rules { document, schema: schema(), taken }))
    }

    pub(super) fn pattern(&self, source: &str) -> Result<Arc<Pattern>, String> {
        let mut patterns = self.patterns.borrow_mut();
        if !patterns.contains_key(source) {
            patterns.insert(source.into(), Arc::new(Pattern::new(source)?));
        }
        Ok(patterns[source].clone())
    }

    /// Makes the rules ready for use.
    pub(super) fn finish(self) {
        self.document.patterns.get_or_init(|| self.patterns.into_inner());
    }

    fn vet_schema(&self, schema: &Value) -> Result<(), String> {
        // Before the 2020 draft, `items` could be a list of schemas.
        schema.items().iter().try_for_each(|item| self.vet_schema(item))?;
        keywords(schema).try_for_each(|(keyword, argument)| self.vet(keyword, argument))
    }

    /// Fails if the keyword cannot be enforced as it is written.
    fn vet(&self, keyword: &str, argument: &Value) -> Result<(), String> {
        let within = |name: &str, vetted: Result<(), String>| {
            vetted.map_err(|reason| format!("`{name}`: {reason}"))
        };
        let needs = |expected: &str, is_so: bool| {
            is_so.then_some(()).ok_or_else(|| format!("`{keyword}` must be {expected}"))
        };
        let Some(kind) = argument_of(keyword) else { return Ok(()) };
        match (kind, argument) {
            (Argument::Unsupported, _) => Err(format!("`{keyword}` is not supported")),
            (Argument::Any, _)
            | (Argument::Flag, Value::Bool(_))
            | (Argument::List, Value::List(_)) => Ok(()),
            // Early drafts of JSON Schema wrote these as flags.
            (_, Value::Bool(_)) if keyword == "required" || keyword.starts_with("exclusive") => {
                Ok(())
            }
            (Argument::Number, _) if keyword == "multipleOf" => {
                needs("a number above 0", argument.to_number().is_some_and(|step| step > 0.0))
            }
            (Argument::Number, _) => needs("a number", argument.to_number().is_some()),
            (Argument::Types, _) => match judge::one_or_many(argument)
                .iter()
                .map(Value::to_text)
                .find(|name| !TYPES.contains(&&**name))
            {
                Some(name) => Err(unknown_type(&name)),
                None => Ok(()),
            },
            (Argument::Pattern, Value::Text(source)) => {
                within(keyword, self.pattern(source).map(drop))
            }
            (Argument::Format, Value::Text(name)) => {
                format::pattern_of(name).map_or(Ok(()), |source| self.pattern(source).map(drop))
            }
            (Argument::Reference, Value::Text(reference)) => {
                let is_new = self.followed.borrow_mut().insert(reference.clone());
                let target = self.document.own_target(reference)?.filter(|_| is_new);
                target.map_or(Ok(()), |target| self.vet_schema(target))
            }
            (Argument::Schema, Value::Map(_) | Value::Bool(_)) => {
                within(keyword, self.vet_schema(argument))
            }
            (_, Value::List(_)) if matches!(kind, Argument::Schemas) || keyword == "items" => {
                within(keyword, self.vet_schema(argument))
            }
            (Argument::Named, Value::Map(members)) => {
                members.iter().try_for_each(|(name, schema)| {
                    if keyword == "patternProperties" {
                        within(keyword, self.pattern(name).map(drop))?;
                    }
                    within(name, self.vet_schema(schema))
                })
            }
            (Argument::Flag, _) => needs("true or false", false),
            (Argument::List | Argument::Schemas, _) => needs("a list", false),
            (Argument::Schema | Argument::Named, _) => needs("an object", false),
            (Argument::Pattern | Argument::Format | Argument::Reference, _) => {
                needs("a string", false)
            }
        }
    }
}
