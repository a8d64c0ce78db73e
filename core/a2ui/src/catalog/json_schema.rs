//! Reads an app's catalog, whose components and functions are JSON Schemas, into shapes.
//!
//! Each shape enforces some keywords of its schema. All the others become its [rules](super::rules).

use std::cell::Cell;
use std::sync::Arc;

use super::rules::{self, Document, RuleReader};
use super::{Bounds, Catalog, ComponentType, Field, FunctionType, Object, Shape};
use super::{Implementation, basic};
use crate::pointer;
use crate::value::{NULL, Str, Value, map};
use crate::version::Version;

/// A definition that refers to itself is given a shape this many levels deep. Below that it is
/// only a rule, so it is still enforced but can hold no children or actions.
const SELF_REFERENCES: usize = 3;
const MOST_SHAPES: usize = 200_000;
/// The keywords that [`Reader::gather`] turns into an object's fields.
const OBJECT_KEYWORDS: &[&str] = &[
    "type",
    "$ref",
    "allOf",
    "properties",
    "required",
    "additionalProperties",
    "unevaluatedProperties",
];

/// The catalog extends the basic one of its version.
pub(super) fn read_catalog(json: &str, module: usize) -> Result<Catalog, String> {
    let root =
        Value::parse(json.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    let document = Document::new(root);
    let root = &document.root;
    let id = root.get_str("catalogId").ok_or("it needs a `catalogId`")?;
    let version = match root.get("protocolVersion").map(Value::to_text) {
        Some(text) => Version::parse(&text).ok_or(format!("`{text}` is not an A2UI version"))?,
        None => Version::V09,
    };
    let version = version.family();
    let reader = Reader {
        document: &document,
        rules: RuleReader::new(&document),
        version,
        shapes: Cell::new(0),
    };
    let mut catalog =
        Catalog { id: id.into(), module: Some(module), ..basic::catalog(version).clone() };
    catalog.instructions = root.get_str("instructions").unwrap_or_default().into();
    for (name, schema) in members(root, "components")? {
        let component = reader.component(name, schema, module);
        let component = component.map_err(|reason| format!("component `{name}`: {reason}"))?;
        catalog.components.insert(name.clone(), Arc::new(component));
    }
    // Capabilities list functions; catalog files map names to them.
    let functions: Vec<(&str, &Value)> = match root.get("functions") {
        Some(Value::List(list)) => list
            .items()
            .iter()
            .map(|item| (item.get_str("name").unwrap_or_default(), item))
            .collect(),
        _ => members(root, "functions")?.map(|(name, schema)| (name.as_str(), schema)).collect(),
    };
    for (name, schema) in functions {
        if !catalog.functions.contains_key(name) {
            let function = reader.function(name, schema);
            let function = function.map_err(|reason| format!("function `{name}`: {reason}"))?;
            catalog.functions.insert(name.into(), function);
        }
    }
    let theme = root.get("theme").or(pointer::lookup(root, "/$defs/theme")).unwrap_or(&NULL);
    catalog.theme = reader.object(theme, &[]).map_err(|reason| format!("theme: {reason}"))?;
    reader.rules.finish();
    Ok(catalog)
}

fn members<'a>(schema: &'a Value, key: &str) -> Result<map::Iter<'a>, String> {
    match schema.get(key) {
        None => Ok(map::Iter::default()),
        Some(Value::Map(map)) => Ok(map.iter()),
        Some(other) => Err(format!("`{key}` must be an object, not {}", other.kind())),
    }
}

pub(super) fn list<'a>(schema: &'a Value, key: &str) -> &'a [Value] {
    schema.get(key).map_or(&[], Value::items)
}

fn names(schema: &Value, key: &str) -> Option<Vec<Str>> {
    Some(schema.get(key)?.items().iter().filter_map(Value::as_str).map(Str::from).collect())
}

fn description(schema: &Value) -> Str {
    let mut parts = [schema].into_iter().chain(list(schema, "allOf"));
    parts.find_map(|part| part.get_str("description")).unwrap_or_default().into()
}

/// The schemas that apply to the same value as `schema`, but only in some cases.
pub(super) fn branches(schema: &Value) -> impl Iterator<Item = &Value> {
    let alternatives = ["anyOf", "oneOf"].into_iter().flat_map(|key| list(schema, key));
    let conditional = ["then", "else"].into_iter().filter_map(|key| schema.get(key));
    let dependent =
        ["dependentSchemas", "dependencies"].into_iter().filter_map(|key| schema.get(key));
    alternatives.chain(conditional).chain(dependent.flat_map(Value::rows))
}

/// Whether this refers to the members that A2UI gives to components or to calls.
pub(super) fn is_common_part(reference: &str) -> bool {
    ["/Checkable", "/ComponentCommon", "/FunctionCommon"]
        .iter()
        .any(|name| reference.ends_with(name))
}

/// The shape of one of A2UI's common types, wherever the catalog keeps its copy of them.
pub(super) fn common_type(reference: &str) -> Option<Shape> {
    Some(match reference.rsplit_once("/$defs/")?.1 {
        "ComponentId" | "Child" => Shape::Child,
        "ChildList" => Shape::Children,
        "DynamicString" => Shape::dynamic_text(),
        "DynamicNumber" => Shape::number().dynamic(),
        "DynamicBoolean" => Shape::Bool.dynamic(),
        "DynamicStringList" => Shape::text().list().dynamic(),
        "DynamicValue" => Shape::Any.dynamic(),
        "DataBinding" => Shape::Binding,
        "FunctionCall" => Shape::Call,
        "CheckRule" => Shape::Check,
        "Action" => Shape::Action,
        "AccessibilityAttributes" => Shape::Any,
        _ => return None,
    })
}

struct Reader<'a> {
    document: &'a Document,
    rules: RuleReader<'a>,
    version: Version,
    shapes: Cell<usize>,
}

/// The references that were followed to reach a schema.
type Trail<'t, 'a> = &'t [&'a str];

/// An object whose schemas are being gathered.
#[derive(Default)]
struct Gathered<'a> {
    object: Object,
    /// Each declaration of a property so far. Several parts of an `allOf` may declare the same.
    declared: Vec<(&'a str, &'a Value)>,
    /// Its [branches], each with its trail.
    branches: Vec<(&'a Value, Vec<&'a str>)>,
}

impl Gathered<'_> {
    fn open() -> Self {
        Self { object: Object { others: Some(Shape::Any), ..Object::default() }, ..Self::default() }
    }

    fn require(&mut self, name: &str) {
        match self.object.fields.iter_mut().find(|field| *field.name == *name) {
            Some(field) => field.required = true,
            None => self.object.fields.push(Field::required(name, Shape::Any)),
        }
    }
}

impl<'a> Reader<'a> {
    fn component(
        &self,
        name: &str,
        schema: &'a Value,
        module: usize,
    ) -> Result<ComponentType, String> {
        if name == "Surface" {
            return Err("that name is reserved".into());
        }
        let builtin = basic::catalog(self.version).components.get(name);
        let elsewhere = schema.get_str("$ref").is_some_and(|target| !target.starts_with('#'));
        let mut gathered = Gathered::default();
        if !(elsewhere && builtin.is_some()) {
            self.gather(schema, &mut gathered, &[])?;
        }
        gathered.object.others.take_if(|_| schema.get("additionalProperties").is_none());
        let mut properties = self.finish(gathered)?;
        let checkable = properties.field("@checks").is_some();
        let shared = ["id", "component", "@checks"];
        properties.fields.retain(|field| !shared.contains(&&*field.name));
        match builtin {
            Some(builtin) if properties.fields.is_empty() => {
                properties = Object { rules: properties.rules, ..builtin.properties.clone() }
            }
            Some(builtin) => {
                for field in &mut properties.fields {
                    let same = builtin.properties.field(&field.name);
                    field.key = same.map_or(&*field.name, |own| &own.key).into();
                    field.default = None;
                }
            }
            None if properties.fields.is_empty() => {
                let holds_children = schema.get("allowedChildren").is_some();
                properties
                    .fields
                    .extend(holds_children.then(|| Field::optional("children", Shape::Children)));
            }
            None => {}
        }
        basic::add_common_fields(&mut properties.fields, self.version, checkable);
        let implementation =
            builtin.map_or(Implementation::Custom(module), |builtin| builtin.implementation);
        Ok(ComponentType {
            description: description(schema),
            allowed_parents: names(schema, "allowedParents"),
            allowed_children: names(schema, "allowedChildren"),
            ..ComponentType::new(name, implementation, properties)
        })
    }

    fn function(&self, name: &str, schema: &'a Value) -> Result<FunctionType, String> {
        if name.is_empty() || name.starts_with('@') {
            return Err("a function needs a name that does not start with `@`".into());
        }
        let parts = self.function_parts(schema)?;
        let each =
            |place: &'static str| parts.iter().filter_map(move |part| pointer::lookup(part, place));
        let find = |place| each(place).next();
        let mut gathered = Gathered::open();
        for declared in each("/properties/args").chain(each("/parameters")) {
            self.gather(declared, &mut gathered, &[])?;
        }
        let mut args = self.finish(gathered)?;
        // An argument is resolved before the call, so each may be bound.
        for field in args
            .fields
            .iter_mut()
            .filter(|field| !matches!(field.shape.unruled(), Shape::Dynamic(_)))
        {
            field.shape = field.shape.clone().dynamic();
        }
        let returns = find("/returnType").or(find("/properties/returnType/const"));
        let callers = schema.get_str("allowedCallers").unwrap_or("rendererOnly");
        Ok(FunctionType {
            builtin: None,
            description: description(schema),
            args,
            returns: returns.and_then(Value::as_str).unwrap_or("any").into(),
            agent_may_call: matches!(callers, "agentOnly" | "rendererOrAgent"),
            renderer_may_call: callers != "agentOnly",
            needs_gesture: schema.get("requiresUserActivation").is_some_and(Value::to_bool),
        })
    }

    /// A function's schema, and all that it includes. They describe the call around the arguments,
    /// whose form is A2UI's, so they can have no rules.
    fn function_parts(&self, schema: &'a Value) -> Result<Vec<&'a Value>, String> {
        let (mut parts, mut next) = (vec![schema], 0);
        while let Some(&part) = parts.get(next) {
            let mut keywords = rules::keywords(part).map(|(keyword, _)| keyword.as_str());
            if let Some(keyword) = keywords.find(|keyword| !OBJECT_KEYWORDS.contains(keyword)) {
                return Err(format!("`{keyword}` is supported only inside its `args`"));
            }
            let target =
                part.get_str("$ref").and_then(|target| self.document.own_target(target).ok()?);
            parts.extend(
                target.filter(|target| !parts.iter().any(|part| std::ptr::eq(*part, *target))),
            );
            parts.extend(list(part, "allOf"));
            next += 1;
        }
        Ok(parts)
    }

    /// Adds the properties and the rules of `schema`, and of all that it includes, to `into`.
    fn gather(
        &self,
        schema: &'a Value,
        into: &mut Gathered<'a>,
        trail: Trail<'_, 'a>,
    ) -> Result<(), String> {
        match schema.get_str("$ref") {
            Some(target) if target.ends_with("/Checkable") => {
                into.object.fields.push(Field::optional("@checks", Shape::Opaque));
            }
            Some(target) if is_common_part(target) || trail.contains(&target) => {}
            Some(target)
                if common_type(target).is_some() && self.document.target(target).is_err() =>
            {
                into.object.rules.extend(self.rules.read(schema, &[])?);
            }
            Some(target) => {
                self.gather(self.document.target(target)?, into, &[trail, &[target]].concat())?
            }
            None => {}
        }
        for part in list(schema, "allOf") {
            self.gather(part, into, trail)?;
        }
        for (name, property) in members(schema, "properties")? {
            self.declare(name, property, into, trail)
                .map_err(|reason| format!("`{name}`: {reason}"))?;
        }
        names(schema, "required").iter().flatten().for_each(|name| into.require(name));
        for (source, _) in members(schema, "patternProperties")? {
            let pattern = self
                .rules
                .pattern(source)
                .map_err(|reason| format!("`patternProperties`: {reason}"))?;
            into.object.key_patterns.push(pattern);
        }
        match schema.get("additionalProperties").or(schema.get("unevaluatedProperties")) {
            Some(Value::Bool(false)) => into.object.others = None,
            Some(others) => into.object.others = Some(self.shape(others, trail)?),
            None => {}
        }
        into.object.rules.extend(self.rules.read(schema, OBJECT_KEYWORDS)?);
        into.branches.extend(branches(schema).map(|branch| (branch, trail.to_vec())));
        Ok(())
    }

    /// An object that allows no other members still allows those that its branches declare, so
    /// they become optional fields. The object's rules say which branch applies.
    fn finish(&self, gathered: Gathered<'a>) -> Result<Object, String> {
        let Gathered { mut object, mut branches, .. } = gathered;
        let own = object.fields.len();
        while let Some((branch, trail)) = branches.pop().filter(|_| object.others.is_none()) {
            let mut inner = Gathered::default();
            self.gather(branch, &mut inner, &trail)?;
            branches.append(&mut inner.branches);
            for Field { name, shape, .. } in inner.object.fields {
                match object.fields.iter().position(|field| field.name == name) {
                    None => object.fields.push(Field::optional(&name, shape)),
                    Some(at) if at < own => {}
                    Some(at) => match &mut object.fields[at].shape {
                        Shape::OneOf(shapes) => shapes.insert(0, shape),
                        later => *later = Shape::OneOf(vec![shape, later.clone()]),
                    },
                }
            }
        }
        Ok(object)
    }

    /// Adds a property. If it is declared again, the latest declaration that has a structure gives
    /// it its shape, and the others are rules.
    fn declare(
        &self,
        name: &'a str,
        schema: &'a Value,
        into: &mut Gathered<'a>,
        trail: Trail<'_, 'a>,
    ) -> Result<(), String> {
        let mut field = Field::optional(name, self.property(name, schema, trail)?);
        field.default = schema.get("default").cloned();
        field.description = description(schema);
        // Before draft 4, a property said for itself that it was required.
        field.required = schema.get("required") == Some(&Value::Bool(true));
        if let Some(at) = into.object.fields.iter().position(|held| *held.name == *name) {
            let held = into.object.fields.remove(at);
            field.required |= held.required;
            field.default = field.default.or(held.default);
            if matches!(field.shape.unruled(), Shape::Any) {
                field.shape = held.shape.ruled(self.rules.read(schema, &[])?);
            } else {
                for (_, earlier) in into.declared.iter().filter(|(declared, _)| *declared == name) {
                    field.shape = field.shape.ruled(self.rules.read(earlier, &[])?);
                }
            }
        }
        into.declared.push((name, schema));
        into.object.fields.push(field);
        Ok(())
    }

    /// v0.8 has no common types to refer to, so its catalogs are read by their conventions.
    fn property(
        &self,
        name: &str,
        schema: &'a Value,
        trail: Trail<'_, 'a>,
    ) -> Result<Shape, String> {
        if self.version != Version::V08 {
            return self.shape(schema, trail);
        }
        let has = |key: &str| schema.get("properties").and_then(|all| all.get(key)).is_some();
        let is = |kind: &str| schema.get_str("type") == Some(kind);
        let shape = match name {
            "children" if is("array") => Shape::Child.list(),
            _ if has("explicitList") || has("template") => Shape::Children,
            _ if is("string") && (name == "child" || name.ends_with("Child")) => Shape::Child,
            "action" if has("name") => Shape::Action,
            _ if has("literalString") => Shape::dynamic_text(),
            _ if has("literalNumber") => Shape::number().dynamic(),
            _ if has("literalBoolean") => Shape::Bool.dynamic(),
            _ if has("path") => Shape::Any.dynamic(),
            _ => return self.shape(schema, trail),
        };
        Ok(shape.ruled(self.rules.read(schema, &["type", "additionalProperties"])?))
    }

    fn shape(&self, schema: &'a Value, trail: Trail<'_, 'a>) -> Result<Shape, String> {
        if self.shapes.replace(self.shapes.get() + 1) > MOST_SHAPES {
            return Err(format!("its references expand to more than {MOST_SHAPES} schemas"));
        }
        let with_rules = |shape: Shape, taken| Ok(shape.ruled(self.rules.read(schema, taken)?));
        if let Some(target) = schema.get_str("$ref") {
            return match common_type(target) {
                Some(shape) => with_rules(shape, &["$ref"]),
                None if trail.iter().filter(|seen| **seen == target).count() >= SELF_REFERENCES => {
                    with_rules(Shape::Any, &[])
                }
                // Properties beside the reference add to those of its target.
                None if schema.get("properties").is_some() => self.object(schema, trail),
                None => {
                    let shape =
                        self.shape(self.document.target(target)?, &[trail, &[target]].concat());
                    with_rules(shape?, &["$ref"])
                }
            };
        }
        let choice = |values: &[Value]| Shape::Enum { values: values.to_vec(), open: false };
        match (schema.get("const"), schema.get("enum")) {
            (Some(only), _) => return with_rules(choice(std::slice::from_ref(only)), &["const"]),
            (None, Some(values)) => return with_rules(choice(values.items()), &["enum"]),
            (None, None) => {}
        }
        let alternatives =
            [&["oneOf"], &["anyOf"]].into_iter().find(|[key]| !list(schema, key).is_empty());
        let parts = list(schema, "allOf");
        let has_properties =
            parts.iter().chain([schema]).any(|part| part.get("properties").is_some());
        match (schema.get("type"), alternatives) {
            (Some(Value::List(kinds)), _) if has_properties || alternatives.is_none() => {
                let shapes =
                    kinds.items().iter().map(|kind| self.typed(&kind.to_text(), schema, trail));
                shapes.collect::<Result<_, _>>().map(Shape::OneOf)
            }
            _ if has_properties && schema.get_str("type").is_none_or(|kind| kind == "object") => {
                self.object(schema, trail)
            }
            (_, Some(taken @ [key])) => {
                let shapes = list(schema, key).iter().map(|part| self.shape(part, trail));
                with_rules(Shape::OneOf(shapes.collect::<Result<_, _>>()?), taken)
            }
            (Some(kind), None) => self.typed(&kind.to_text(), schema, trail),
            (None, None) => with_rules(self.all_of(parts, trail)?, &["allOf"]),
        }
    }

    /// The first part that has a structure gives the shape, and the others are rules.
    fn all_of(&self, parts: &'a [Value], trail: Trail<'_, 'a>) -> Result<Shape, String> {
        let (mut structure, mut rules) = (None, Vec::new());
        for part in parts {
            let shape = structure.is_none().then(|| self.shape(part, trail)).transpose()?;
            match shape.filter(|shape| !matches!(shape.unruled(), Shape::Any)) {
                Some(shape) => structure = Some(shape),
                None => rules.push(self.rules.read(part, &[])?),
            }
        }
        Ok(rules.into_iter().fold(structure.unwrap_or(Shape::Any), Shape::ruled))
    }

    fn object(&self, schema: &'a Value, trail: Trail<'_, 'a>) -> Result<Shape, String> {
        let mut gathered = Gathered::open();
        self.gather(schema, &mut gathered, trail)?;
        Ok(Shape::Object(Box::new(self.finish(gathered)?)))
    }

    fn typed(&self, kind: &str, schema: &'a Value, trail: Trail<'_, 'a>) -> Result<Shape, String> {
        let (shape, taken): (_, &[_]) = match kind {
            "object" => return self.object(schema, trail),
            "null" => (Shape::Null, &["type"]),
            "boolean" => (Shape::Bool, &["type"]),
            "number" => (Shape::number(), &["type"]),
            "integer" => (Shape::Number(Bounds { integer: true, ..Bounds::default() }), &["type"]),
            "string" => (Shape::text(), &["type"]),
            "array" => match (schema.get("items"), schema.get("prefixItems")) {
                (Some(item @ Value::Map(_)), None) => {
                    (self.shape(item, trail)?.list(), &["type", "items"])
                }
                _ => (Shape::Any.list(), &["type"]),
            },
            other => return Err(rules::unknown_type(other)),
        };
        Ok(shape.ruled(self.rules.read(schema, taken)?))
    }
}
