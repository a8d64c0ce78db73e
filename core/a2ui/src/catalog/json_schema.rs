//! Reads an app's catalog, whose components and functions are JSON Schemas, into shapes.

use std::cell::Cell;
use std::sync::Arc;

use super::{Bounds, Catalog, ComponentType, Field, Format, FunctionType, Object, Shape};
use super::{Implementation, TextRule, basic};
use crate::value::{NULL, Str, Value};
use crate::version::Version;
use crate::{pattern, pointer};

/// A definition that refers to itself is followed this far. Below that any value passes.
const SELF_REFERENCES: usize = 3;
const MOST_SHAPES: usize = 200_000;

/// The catalog extends the basic one of its version.
pub(super) fn read_catalog(json: &str, module: usize) -> Result<Catalog, String> {
    let root =
        Value::parse(json.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
    let id = root.get_str("catalogId").ok_or("it needs a `catalogId`")?;
    let version = match root.get("protocolVersion").map(Value::to_text) {
        Some(text) => Version::parse(&text).ok_or(format!("`{text}` is not an A2UI version"))?,
        None => Version::V09,
    };
    let version = version.family();
    let reader = Reader { root: &root, version, shapes: Cell::new(0) };
    let mut catalog =
        Catalog { id: id.into(), module: Some(module), ..basic::catalog(version).clone() };
    for (name, schema) in members(&root, "components")? {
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
        _ => members(&root, "functions")?.map(|(name, schema)| (name.as_str(), schema)).collect(),
    };
    for (name, schema) in functions {
        if !catalog.functions.contains_key(name) {
            let function = reader.function(name, schema);
            let function = function.map_err(|reason| format!("function `{name}`: {reason}"))?;
            catalog.functions.insert(name.into(), function);
        }
    }
    let theme = root.get("theme").or(pointer::lookup(&root, "/$defs/theme")).unwrap_or(&NULL);
    catalog.theme =
        reader.typed("object", theme, &[]).map_err(|reason| format!("theme: {reason}"))?;
    Ok(catalog)
}

fn members<'a>(schema: &'a Value, key: &str) -> Result<std::slice::Iter<'a, (Str, Value)>, String> {
    match schema.get(key) {
        None => Ok([].iter()),
        Some(Value::Map(map)) => Ok(map.iter()),
        Some(other) => Err(format!("`{key}` must be an object, not {}", other.kind())),
    }
}

fn list<'a>(schema: &'a Value, key: &str) -> &'a [Value] {
    schema.get(key).map_or(&[], Value::items)
}

fn names(schema: &Value, key: &str) -> Option<Vec<Str>> {
    Some(schema.get(key)?.items().iter().filter_map(Value::as_str).map(Str::from).collect())
}

fn bounds(schema: &Value, min: &str, max: &str) -> Bounds {
    let number = |key: &str| schema.get(key)?.to_number();
    Bounds { integer: false, min: number(min), max: number(max) }
}

/// The shape of one of A2UI's common types, wherever the catalog keeps its copy of them.
fn common_type(reference: &str) -> Option<Shape> {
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
    root: &'a Value,
    version: Version,
    shapes: Cell<usize>,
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
        let mut properties = Object::default();
        if !(elsewhere && builtin.is_some()) {
            self.gather(schema, &mut properties, &[])?;
        }
        let checkable = properties.field("@checks").is_some();
        let shared = ["id", "component", "@checks"];
        properties.fields.retain(|field| !shared.contains(&&*field.name));
        properties.others.take_if(|_| schema.get("additionalProperties").is_none());
        match builtin {
            Some(builtin) if properties.fields.is_empty() => {
                properties = builtin.properties.clone()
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
            allowed_parents: names(schema, "allowedParents"),
            allowed_children: names(schema, "allowedChildren"),
            ..ComponentType::new(name, implementation, properties)
        })
    }

    fn function(&self, name: &str, schema: &'a Value) -> Result<FunctionType, String> {
        if name.is_empty() || name.starts_with('@') {
            return Err("a function needs a name that does not start with `@`".into());
        }
        let parts = || std::iter::once(schema).chain(list(schema, "allOf"));
        let find = |place: &str| parts().find_map(|part| pointer::lookup(part, place));
        let mut args = Object { others: Some(Shape::Any), ..Object::default() };
        if let Some(declared) = find("/properties/args").or(find("/parameters")) {
            self.gather(declared, &mut args, &[])?;
        }
        // An argument is resolved before the call, so each may be bound.
        for field in
            args.fields.iter_mut().filter(|field| !matches!(field.shape, Shape::Dynamic(_)))
        {
            field.shape = field.shape.clone().dynamic();
        }
        let returns = find("/returnType").or(find("/properties/returnType/const"));
        let callers = schema.get_str("allowedCallers").unwrap_or("rendererOnly");
        Ok(FunctionType {
            builtin: None,
            args,
            returns: returns.and_then(Value::as_str).unwrap_or("any").into(),
            agent_may_call: matches!(callers, "agentOnly" | "rendererOrAgent"),
            renderer_may_call: callers != "agentOnly",
            needs_gesture: schema.get("requiresUserActivation").is_some_and(Value::to_bool),
        })
    }

    fn target(&self, reference: &str) -> Result<&'a Value, String> {
        let local = reference.strip_prefix('#').and_then(|place| pointer::lookup(self.root, place));
        local.ok_or(format!(
            "`{reference}` is neither in the catalog nor one of A2UI's common types"
        ))
    }

    /// Adds the properties of `schema`, and of all that it includes, to `object`.
    fn gather(
        &self,
        schema: &'a Value,
        object: &mut Object,
        trail: &[&'a str],
    ) -> Result<(), String> {
        match schema.get_str("$ref") {
            Some(target) if target.ends_with("/Checkable") => {
                object.fields.push(Field::optional("@checks", Shape::Opaque));
            }
            Some(target) if target.ends_with("/ComponentCommon") || trail.contains(&target) => {}
            Some(target) => {
                self.gather(self.target(target)?, object, &[trail, &[target]].concat())?
            }
            None => {}
        }
        for part in list(schema, "allOf") {
            self.gather(part, object, trail)?;
        }
        for (name, property) in members(schema, "properties")? {
            let shape = self.property(name, property, trail);
            let shape = shape.map_err(|reason| format!("`{name}`: {reason}"))?;
            let default = property.get("default").cloned();
            object.fields.retain(|held| *held.name != **name);
            object.fields.push(Field { default, ..Field::optional(name, shape) });
        }
        for name in names(schema, "required").unwrap_or_default() {
            match object.fields.iter_mut().find(|field| *field.name == *name) {
                Some(field) => field.required = true,
                None => object.fields.push(Field::required(&name, Shape::Any)),
            }
        }
        let alternatives = list(schema, "anyOf").iter().filter_map(|part| names(part, "required"));
        object.needs_one_of.extend(alternatives.flatten());
        match schema.get("additionalProperties").or(schema.get("unevaluatedProperties")) {
            Some(Value::Bool(false)) => object.others = None,
            Some(others) => object.others = Some(self.shape(others, trail)?),
            None => {}
        }
        Ok(())
    }

    /// v0.8 has no common types to refer to, so its catalogs are read by their conventions.
    fn property(&self, name: &str, schema: &'a Value, trail: &[&'a str]) -> Result<Shape, String> {
        if self.version != Version::V08 {
            return self.shape(schema, trail);
        }
        let has = |key: &str| schema.get("properties").and_then(|all| all.get(key)).is_some();
        let is = |kind: &str| schema.get_str("type") == Some(kind);
        Ok(match name {
            "children" if is("array") => Shape::Child.list(),
            _ if has("explicitList") || has("template") => Shape::Children,
            _ if is("string") && (name == "child" || name.ends_with("Child")) => Shape::Child,
            "action" if has("name") => Shape::Action,
            _ if has("literalString") => Shape::dynamic_text(),
            _ if has("literalNumber") => Shape::number().dynamic(),
            _ if has("literalBoolean") => Shape::Bool.dynamic(),
            _ if has("path") => Shape::Any.dynamic(),
            _ => self.shape(schema, trail)?,
        })
    }

    fn shape(&self, schema: &'a Value, trail: &[&'a str]) -> Result<Shape, String> {
        if self.shapes.replace(self.shapes.get() + 1) > MOST_SHAPES {
            return Err(format!("its references expand to more than {MOST_SHAPES} schemas"));
        }
        if let Some(target) = schema.get_str("$ref") {
            return match common_type(target) {
                Some(shape) => Ok(shape),
                None if trail.iter().filter(|seen| **seen == target).count() >= SELF_REFERENCES => {
                    Ok(Shape::Any)
                }
                None => self.shape(self.target(target)?, &[trail, &[target]].concat()),
            };
        }
        let constant = schema.get("const").map(std::slice::from_ref);
        if let Some(values) = constant.or(schema.get("enum").map(Value::items)) {
            return Ok(Shape::Enum { values: values.to_vec(), open: false });
        }
        let alternatives = [list(schema, "oneOf"), list(schema, "anyOf")];
        let alternatives = alternatives.into_iter().find(|parts| !parts.is_empty());
        let has_properties = |part: &Value| part.get("properties").is_some();
        let parts = list(schema, "allOf");
        match (schema.get("type"), alternatives) {
            _ if has_properties(schema) || parts.iter().any(has_properties) => {
                self.typed("object", schema, trail)
            }
            (_, Some(parts)) => {
                let shapes = parts.iter().map(|part| self.shape(part, trail));
                shapes.collect::<Result<_, _>>().map(Shape::OneOf)
            }
            (Some(Value::List(kinds)), _) => {
                let shapes =
                    kinds.items().iter().map(|kind| self.typed(&kind.to_text(), schema, trail));
                shapes.collect::<Result<_, _>>().map(Shape::OneOf)
            }
            (Some(kind), _) => self.typed(&kind.to_text(), schema, trail),
            (None, _) => parts.first().map_or(Ok(Shape::Any), |first| self.shape(first, trail)),
        }
    }

    fn typed(&self, kind: &str, schema: &'a Value, trail: &[&'a str]) -> Result<Shape, String> {
        Ok(match kind {
            "null" => Shape::Null,
            "boolean" => Shape::Bool,
            "number" | "integer" => {
                let Bounds { min, max, .. } = bounds(schema, "minimum", "maximum");
                let exclusive = bounds(schema, "exclusiveMinimum", "exclusiveMaximum");
                let min = min.or(exclusive.min.map(f64::next_up));
                let max = max.or(exclusive.max.map(f64::next_down));
                Shape::Number(Bounds { integer: kind == "integer", min, max })
            }
            "string" => {
                let format = match (schema.get_str("pattern"), schema.get_str("format")) {
                    (Some(source), _) => Some(Format::Matching(pattern::compile(source)?)),
                    (_, Some("uri")) => Some(Format::Uri),
                    (_, Some("date" | "time" | "date-time")) => Some(Format::DateOrTime),
                    _ => None,
                };
                let length = bounds(schema, "minLength", "maxLength");
                Shape::Text(Box::new(TextRule { length, format }))
            }
            "array" => {
                let item = self.shape(schema.get("items").unwrap_or(&NULL), trail)?;
                Shape::List(Box::new(item), bounds(schema, "minItems", "maxItems"))
            }
            "object" => {
                let mut object = Object { others: Some(Shape::Any), ..Object::default() };
                self.gather(schema, &mut object, trail)?;
                Shape::Object(Box::new(object))
            }
            other => return Err(format!("`{other}` is not a JSON Schema type")),
        })
    }
}
