//! Tests a value against a schema that has been vetted, as JSON Schema defines each keyword.

use compact_str::ToCompactString;
use foldhash::{HashMap, HashSet};

use super::{Document, format, keywords};
use crate::catalog::json_schema::{branches, common_type, is_common_part, list};
use crate::catalog::{Bounds, Shape};
use crate::problem::quotable;
use crate::value::{Map, Str, Value};

/// The members that A2UI's `ComponentCommon`, `Checkable` and `FunctionCommon` declare.
const COMMON_MEMBERS: [&str; 6] =
    ["id", "accessibility", "checks", "catalogId", "metadata", "weight"];

/// A rule that a value breaks.
#[derive(Clone, Debug)]
pub(crate) struct Violation {
    /// The keys and indexes that lead from the value to the fault, innermost first.
    pub path: Vec<Str>,
    pub reason: String,
    /// Whether the value fits what the catalog describes, and only does so twice.
    pub is_harmless: bool,
}

impl From<String> for Violation {
    fn from(reason: String) -> Self {
        Self { path: Vec::new(), reason, is_harmless: false }
    }
}

type Verdict = Result<(), Violation>;

fn ensure(holds: bool, reason: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(reason().into()) }
}

/// Places a violation below `key`.
fn below(key: impl ToCompactString, verdict: Verdict) -> Verdict {
    verdict.map_err(|mut violation| {
        violation.path.push(key.to_compact_string());
        violation
    })
}

pub(super) fn one_or_many(value: &Value) -> &[Value] {
    if let Value::List(list) = value { list.items() } else { std::slice::from_ref(value) }
}

fn named(value: &Value) -> impl Iterator<Item = &(Str, Value)> {
    value.as_map().into_iter().flat_map(Map::iter)
}

/// Checks `number` against a keyword whose name starts with `min` or `max`.
fn within(keyword: &str, bound: &Value, number: f64, what: &str) -> Verdict {
    let bound_for = |start| bound.to_number().filter(|_| keyword.starts_with(start));
    let bounds = Bounds { integer: false, min: bound_for("min"), max: bound_for("max") };
    bounds.broken_by(number, what).map_or(Ok(()), |reason| Err(reason.into()))
}

pub(super) struct Judge<'a> {
    document: &'a Document,
    /// The verdicts of references, by the addresses of the target and of the value. They end a
    /// cycle of references, and keep alternatives that each recurse from taking exponential time.
    verdicts: HashMap<(*const Value, *const Value), Verdict>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(document: &'a Document) -> Self {
        Self { document, verdicts: HashMap::default() }
    }

    fn check(&mut self, schema: &Value, value: &Value) -> Verdict {
        self.check_except(schema, &[], value)
    }

    fn fits(&mut self, schema: &Value, value: &Value) -> bool {
        self.check(schema, value).is_ok()
    }

    pub(super) fn check_except(
        &mut self,
        schema: &Value,
        taken: &[&str],
        value: &Value,
    ) -> Verdict {
        ensure(*schema != Value::Bool(false), || "the catalog allows no value here".into())?;
        for (keyword, argument) in keywords(schema) {
            let is_taken = taken.contains(&keyword.as_str());
            match keyword.as_str() {
                "oneOf" => self.alternatives(argument.items(), value, !is_taken, true)?,
                _ if is_taken => {}
                "anyOf" => self.alternatives(argument.items(), value, true, false)?,
                "allOf" => argument.items().iter().try_for_each(|part| self.check(part, value))?,
                "$ref" => self.reference(&argument.to_text(), value)?,
                "not" => ensure(!self.fits(argument, value), || {
                    format!("the catalog's `not` forbids this: {}", quoted(argument))
                })?,
                "if" => {
                    let branch = if self.fits(argument, value) { "then" } else { "else" };
                    schema.get(branch).map_or(Ok(()), |branch| self.check(branch, value))?;
                }
                "type" => check_type(argument, value)?,
                "const" => check_choice(std::slice::from_ref(argument), value)?,
                "enum" => check_choice(argument.items(), value)?,
                keyword => match value {
                    Value::Number(_) => check_number(schema, keyword, argument, value)?,
                    Value::Text(text) => self.text(keyword, argument, text)?,
                    Value::List(list) => self.list(schema, keyword, argument, list.items())?,
                    Value::Map(map) => self.object(schema, keyword, argument, value, map)?,
                    _ => {}
                },
            }
        }
        Ok(())
    }

    fn alternatives(
        &mut self,
        parts: &[Value],
        value: &Value,
        needs_one: bool,
        only_one: bool,
    ) -> Verdict {
        let (mut fitting, mut reasons) = (0, Vec::new());
        for part in parts {
            match self.check(part, value) {
                Ok(()) if !only_one => return Ok(()),
                Ok(()) => fitting += 1,
                Err(Violation { reason, .. }) => reasons.push(reason),
            }
        }
        if fitting > 1 {
            let reason = format!(
                "this fits {fitting} alternatives of the catalog's `oneOf`, and must fit just one"
            );
            return Err(Violation { is_harmless: true, ..reason.into() });
        }
        ensure(fitting == 1 || !needs_one || parts.is_empty(), || {
            reasons.dedup();
            let reasons = reasons.join("; or ");
            format!("this fits none of the catalog's alternatives: {reasons:.300}")
        })
    }

    fn reference(&mut self, reference: &str, value: &Value) -> Verdict {
        if let Some(shape) = common_type(reference) {
            return ensure(has_form_of(&shape, value), || {
                format!("expected {}, found {}", shape.describe(), value.kind())
            });
        }
        let Some(target) = self.document.own_target(reference)? else { return Ok(()) };
        let key = (std::ptr::from_ref(target), std::ptr::from_ref(value));
        if let Some(known) = self.verdicts.get(&key) {
            return known.clone();
        }
        self.verdicts.insert(key, Ok(()));
        let verdict = self.check(target, value);
        // A value with no members leads to no deeper reference, so it is not worth its memory.
        match value.row_count() {
            0 => self.verdicts.remove(&key),
            _ => self.verdicts.insert(key, verdict.clone()),
        };
        verdict
    }

    fn text(&self, keyword: &str, argument: &Value, text: &str) -> Verdict {
        let (name, is_not) =
            (argument.as_str().unwrap_or_default(), || format!("`{}` is not", quotable(text)));
        match keyword {
            "minLength" | "maxLength" => {
                within(keyword, argument, text.chars().count() as f64, "the length")
            }
            "pattern" => ensure(self.document.is_match(name, text)?, || {
                format!("{} of the form that the catalog asks for: {name}", is_not())
            }),
            "format" => {
                let matches =
                    format::pattern_of(name).map(|source| self.document.is_match(source, text));
                let fits = matches.transpose()? != Some(false) && format::parses_as(name, text);
                ensure(fits, || format!("{} in the format `{name}`", is_not()))
            }
            _ => Ok(()),
        }
    }

    fn list(
        &mut self,
        schema: &Value,
        keyword: &str,
        argument: &Value,
        items: &[Value],
    ) -> Verdict {
        let mut each = |schemas: &mut dyn Iterator<Item = &Value>, first: usize| {
            let mut pairs = items.iter().enumerate().skip(first).zip(schemas);
            pairs.try_for_each(|((index, item), schema)| below(index, self.check(schema, item)))
        };
        match (keyword, argument) {
            ("minItems" | "maxItems", _) => {
                within(keyword, argument, items.len() as f64, "the number of items")
            }
            ("prefixItems" | "items", Value::List(schemas)) => each(&mut schemas.items().iter(), 0),
            ("items", _) => {
                each(&mut std::iter::repeat(argument), list(schema, "prefixItems").len())
            }
            ("additionalItems", _) if matches!(schema.get("items"), Some(Value::List(_))) => {
                each(&mut std::iter::repeat(argument), list(schema, "items").len())
            }
            ("uniqueItems", Value::Bool(true)) => {
                let mut seen = HashSet::default();
                let repeated = items.iter().position(|item| !seen.insert(with_sorted_keys(item)));
                let reason =
                    || "the items must be unique, and this repeats an earlier one".to_owned();
                repeated.map_or(Ok(()), |index| below(index, Err(reason().into())))
            }
            ("contains", _) => {
                let count = items.iter().filter(|item| self.fits(argument, item)).count();
                let bound = |key| schema.get(key).and_then(Value::to_number);
                let bounds = Bounds {
                    max: bound("maxContains"),
                    ..Bounds::at_least(bound("minContains").unwrap_or(1.0))
                };
                let what = "the number of items that fit the catalog's `contains`";
                bounds.broken_by(count as f64, what).map_or(Ok(()), |reason| Err(reason.into()))
            }
            _ => Ok(()),
        }
    }

    fn object(
        &mut self,
        schema: &Value,
        keyword: &str,
        argument: &Value,
        value: &Value,
        map: &Map,
    ) -> Verdict {
        match keyword {
            "minProperties" | "maxProperties" => {
                within(keyword, argument, map.len() as f64, "the number of properties")
            }
            "required" => check_present(argument, map),
            "properties" => named(argument).try_for_each(|(name, schema)| {
                map.get(name).map_or(Ok(()), |member| below(name, self.check(schema, member)))
            }),
            "patternProperties" => named(argument).try_for_each(|(source, schema)| {
                map.iter().try_for_each(|(name, member)| {
                    match self.document.is_match(source, name)? {
                        true => below(name, self.check(schema, member)),
                        false => Ok(()),
                    }
                })
            }),
            "additionalProperties" | "unevaluatedProperties" => {
                let mut declaring = vec![schema];
                if keyword == "unevaluatedProperties" {
                    self.add_included(&mut declaring);
                }
                map.iter().try_for_each(|(name, member)| {
                    let is_declared = declaring
                        .iter()
                        .enumerate()
                        .any(|(n, part)| self.declares(part, name, n > 0));
                    if is_declared { Ok(()) } else { below(name, self.check(argument, member)) }
                })
            }
            "propertyNames" => map
                .iter()
                .try_for_each(|(name, _)| below(name, self.check(argument, &name.as_str().into()))),
            "dependentRequired" | "dependentSchemas" | "dependencies" => {
                let mut triggered = named(argument).filter(|(name, _)| map.get(name).is_some());
                triggered.try_for_each(|(_, demand)| match demand {
                    Value::List(_) => check_present(demand, map),
                    _ => self.check(demand, value),
                })
            }
            _ => Ok(()),
        }
    }

    /// Adds all the schemas that those in `parts` may apply to the same object.
    fn add_included<'s>(&self, parts: &mut Vec<&'s Value>)
    where
        'a: 's,
    {
        let mut next = 0;
        while let Some(&schema) = parts.get(next) {
            let target =
                schema.get_str("$ref").and_then(|target| self.document.own_target(target).ok()?);
            for part in list(schema, "allOf").iter().chain(branches(schema)).chain(target) {
                if !parts.iter().any(|known| std::ptr::eq(*known, part)) {
                    parts.push(part);
                }
            }
            next += 1;
        }
    }

    /// Whether `schema` says what the member `name` must be. One that `is_included` in another also
    /// does so through its `additionalProperties`.
    fn declares(&self, schema: &Value, name: &str, is_included: bool) -> bool {
        let is_common = schema.get_str("$ref").is_some_and(is_common_part);
        let mut patterns = schema.get("patternProperties").into_iter().flat_map(named);
        schema.get("properties").is_some_and(|properties| properties.get(name).is_some())
            || patterns.any(|(source, _)| self.document.is_match(source, name) == Ok(true))
            || is_common && COMMON_MEMBERS.contains(&name.trim_start_matches('@'))
            || is_included && schema.get("additionalProperties").is_some()
    }
}

fn quoted(value: &Value) -> String {
    format!("{:.200}", value.to_json())
}

fn check_present(names: &Value, map: &Map) -> Verdict {
    let missing =
        names.items().iter().filter_map(Value::as_str).find(|name| map.get(name).is_none());
    missing.map_or(Ok(()), |name| Err(format!("this object needs `{name}`").into()))
}

fn check_type(types: &Value, value: &Value) -> Verdict {
    let is_of = |name: &Value| match (name.as_str().unwrap_or_default(), value) {
        ("integer", Value::Number(_)) => {
            value.to_number().is_some_and(|number| number.fract() == 0.0)
        }
        ("null", Value::Null)
        | ("boolean", Value::Bool(_))
        | ("number", Value::Number(_))
        | ("string", Value::Text(_))
        | ("array", Value::List(_))
        | ("object", Value::Map(_)) => true,
        _ => false,
    };
    ensure(one_or_many(types).iter().any(is_of), || {
        format!("expected the type {}, found {}", quoted(types), value.kind())
    })
}

fn check_choice(choices: &[Value], value: &Value) -> Verdict {
    let is_same = |choice: &Value| {
        choice == value
            || choice.row_count() > 0 && with_sorted_keys(choice) == with_sorted_keys(value)
    };
    ensure(choices.iter().any(is_same), || {
        format!("expected one of {}", quoted(&choices.iter().cloned().collect()))
    })
}

fn check_number(schema: &Value, keyword: &str, argument: &Value, value: &Value) -> Verdict {
    let number = value.to_number().unwrap_or_default();
    // In draft 4, an exclusive bound is a flag beside the ordinary one.
    let exclusive = |ordinary| match argument {
        Value::Bool(is_set) => schema.get(ordinary).filter(|_| *is_set)?.to_number(),
        _ => argument.to_number(),
    };
    let rule = match keyword {
        "minimum" | "maximum" => return within(keyword, argument, number, "the number"),
        "exclusiveMinimum" => {
            exclusive("minimum").filter(|min| number <= *min).map(|min| format!("more than {min}"))
        }
        "exclusiveMaximum" => {
            exclusive("maximum").filter(|max| number >= *max).map(|max| format!("less than {max}"))
        }
        "multipleOf" if !is_multiple(value, argument) => {
            Some(format!("a multiple of {}", argument.to_text()))
        }
        _ => None,
    };
    rule.map_or(Ok(()), |rule| {
        Err(format!("the number must be {rule}, and is {}", value.to_text()).into())
    })
}

/// Whole numbers are divided exactly. For others the error of binary fractions is allowed for, so
/// that 19.99 is a multiple of 0.01.
fn is_multiple(value: &Value, step: &Value) -> bool {
    if let (Value::Number(value), Value::Number(step)) = (value, step)
        && let (Some(value), Some(step)) = (value.as_i128(), step.as_i128())
    {
        return value % step == 0;
    }
    let quotient = value.to_number().unwrap_or_default() / step.to_number().unwrap_or(1.0);
    (quotient - quotient.round()).abs() <= 4.0 * f64::EPSILON * quotient.abs()
}

/// A copy that equals another's if JSON Schema calls the two equal.
fn with_sorted_keys(value: &Value) -> Value {
    match value {
        Value::List(list) => list.items().iter().map(with_sorted_keys).collect(),
        Value::Map(map) => {
            let mut members: Vec<_> =
                map.iter().map(|(key, member)| (key.clone(), with_sorted_keys(member))).collect();
            members.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            Value::Map(members.into_iter().collect())
        }
        other => other.clone(),
    }
}

/// Whether `value` looks like one of A2UI's common types. Only the checker can look inside those.
fn has_form_of(shape: &Shape, value: &Value) -> bool {
    let has = |keys: &[&str]| keys.iter().any(|key| value.get(key).is_some());
    match (shape, value) {
        (Shape::Dynamic(literal), _) => {
            [literal, &Shape::Binding, &Shape::Call].iter().any(|form| has_form_of(form, value))
        }
        (Shape::Binding, _) => has(&["path", "@path"]) && !has(&["componentId"]),
        (Shape::Call, _) => has(&["call", "@call"]),
        (Shape::Children, Value::Map(_)) => has(&["componentId"]),
        (Shape::Action, _) => has(&["event", "functionCall"]),
        (Shape::Check, _) => has(&["condition", "call", "@call"]),
        _ => shape.takes(value, false),
    }
}
