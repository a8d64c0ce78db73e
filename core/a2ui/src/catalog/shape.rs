//! What a value must look like. The built-in catalogs and the app's are both made of these.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Rules;
use crate::pattern::Pattern;
use crate::value::{Str, Value};
use crate::version::Version;

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// Any JSON. Bindings and calls inside it are resolved.
    Any,
    /// Checked by the caller, who also keeps the value.
    Opaque,
    Null,
    Bool,
    Number(Bounds),
    Text(Option<Format>),
    /// If it is `open`, other text gets a warning but is kept, and the widget decides what to show.
    Enum {
        values: Vec<Value>,
        open: bool,
    },
    List(Box<Shape>, Bounds),
    Object(Box<Object>),
    OneOf(Vec<Shape>),
    /// A literal of the inner shape, a binding or a call.
    Dynamic(Box<Shape>),
    /// The inner shape, with further rules from an app's catalog.
    Ruled(Box<Shape>, Box<Rules>),
    Binding,
    Call,
    Child,
    Children,
    Action,
    Check,
}

/// Limits on a number, a length or a count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bounds {
    pub integer: bool,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Bounds {
    pub(crate) fn at_least(min: f64) -> Self {
        Self { min: Some(min), ..Self::default() }
    }

    /// If `number` is out of bounds, a message that says so and calls it `what`.
    pub(crate) fn broken_by(&self, number: f64, what: &str) -> Option<String> {
        let low = self.min.filter(|min| number < *min).map(|min| format!("at least {min}"));
        let high = self.max.filter(|max| number > *max).map(|max| format!("at most {max}"));
        let whole = || (self.integer && number.fract() != 0.0).then(|| "whole".into());
        low.or(high).or_else(whole).map(|rule| format!("{what} must be {rule}, and is {number}"))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Format {
    Uri,
    DateOrTime,
    Color,
    /// The text is itself a regular expression.
    Regex,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Object {
    pub fields: Vec<Field>,
    /// The shape of members that are not fields. Without one, they are unknown.
    pub others: Option<Shape>,
    /// Whether those members' keys must be identifiers.
    pub identifier_keys: bool,
    /// At least one of these fields must be present.
    pub needs_one_of: Vec<Str>,
    /// A member whose key matches one of these is known, and `rules` say what it must be.
    pub key_patterns: Vec<Arc<Pattern>>,
    /// What an app's catalog asks of the object as a whole.
    pub rules: Vec<Rules>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// Its name on the wire.
    pub name: Box<str>,
    /// Its name in the model, the same for every version.
    pub key: Str,
    pub shape: Shape,
    pub required: bool,
    pub standing: Standing,
    pub default: Option<Value>,
    /// What a model is told about it. It may be empty.
    pub description: Str,
    /// For a built-in component, the versions that have the field.
    pub versions: RangeInclusive<Version>,
    /// For a built-in component, the field's name in v0.8 if that differs.
    pub v08_name: Option<&'static str>,
}

/// Whether a field belongs to the version at hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standing {
    Own,
    /// Not in this version's schema, but read without a warning: a spelling from a published draft.
    Draft,
    /// Not in the basic catalog, but in Easel's.
    Easel,
    /// Another version's spelling.
    Foreign,
}

impl Field {
    pub(crate) fn optional(name: &str, shape: Shape) -> Self {
        Self {
            name: name.into(),
            key: name.into(),
            shape,
            required: false,
            standing: Standing::Own,
            default: None,
            description: Str::default(),
            versions: Version::V08..=Version::V1,
            v08_name: None,
        }
    }

    pub(crate) fn required(name: &str, shape: Shape) -> Self {
        Self::optional(name, shape).required_if(true)
    }

    pub(crate) fn required_if(self, required: bool) -> Self {
        Self { required, ..self }
    }

    /// Leaves the field out of the versions before `first`.
    pub(crate) fn since(self, first: Version) -> Self {
        Self { versions: first..=*self.versions.end(), ..self }
    }

    /// Leaves the field out of the versions after `last`.
    pub(crate) fn until(self, last: Version) -> Self {
        Self { versions: *self.versions.start()..=last, ..self }
    }

    /// Gives the name that the field had before v0.9 renamed it.
    pub(crate) fn in_v08(self, name: &'static str) -> Self {
        Self { v08_name: Some(name), ..self }
    }

    /// Makes it a property that Easel's catalog adds to a basic component. There it takes the place
    /// of any basic property of the same name, as an enum with further values does.
    pub(crate) fn only_in_easel(self) -> Self {
        Self { standing: Standing::Easel, ..self }
    }

    pub(crate) fn described(self, description: &str) -> Self {
        Self { description: description.into(), ..self }
    }

    /// Gives the field another name in the model.
    pub(crate) fn keyed(self, key: &str) -> Self {
        Self { key: key.into(), ..self }
    }

    pub(crate) fn standing(self, standing: Standing) -> Self {
        Self { standing, required: self.required && standing == Standing::Own, ..self }
    }
}

impl Object {
    pub(crate) fn of(fields: impl IntoIterator<Item = Field>) -> Self {
        Self { fields: fields.into_iter().collect(), ..Self::default() }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| *field.name == *name)
    }

    /// The name that this version has for the field `name`, such as `@checks` for `checks`.
    pub(crate) fn own_spelling<'a>(&'a self, name: &'a str) -> &'a str {
        let key = self.field(name).map(|field| &field.key).filter(|key| key.starts_with('@'));
        let is_own = |field: &&Field| Some(&field.key) == key && field.standing == Standing::Own;
        self.fields.iter().find(is_own).map_or(name, |field| &field.name)
    }

    /// The shape of the member `name` if it is no field, or `None` if that makes it unknown.
    pub(crate) fn other(&self, name: &str) -> Option<&Shape> {
        let is_patterned = self.key_patterns.iter().any(|pattern| pattern.test(name) == Ok(true));
        if is_patterned { Some(&Shape::Any) } else { self.others.as_ref() }
    }
}

impl Shape {
    pub(crate) fn text() -> Self {
        Self::Text(None)
    }

    /// Text, a binding or a call: A2UI's `DynamicString`.
    pub(crate) fn dynamic_text() -> Self {
        Self::text().dynamic()
    }

    pub(crate) fn formatted(format: Format) -> Self {
        Self::Text(Some(format))
    }

    pub(crate) fn number() -> Self {
        Self::Number(Bounds::default())
    }

    pub(crate) fn integer_from(min: f64) -> Self {
        Self::Number(Bounds { integer: true, ..Bounds::at_least(min) })
    }

    /// One of the space-separated names.
    pub(crate) fn one_of(names: &str) -> Self {
        Self::Enum { values: names.split(' ').map(Value::from).collect(), open: true }
    }

    pub(crate) fn list(self) -> Self {
        Self::List(Box::new(self), Bounds::default())
    }

    pub(crate) fn list_of_at_least(self, count: f64) -> Self {
        Self::List(Box::new(self), Bounds::at_least(count))
    }

    pub(crate) fn object(fields: impl IntoIterator<Item = Field>) -> Self {
        Self::Object(Box::new(Object::of(fields)))
    }

    /// An object that may have other members too.
    pub(crate) fn open_object(fields: impl IntoIterator<Item = Field>) -> Self {
        Self::Object(Box::new(Object { others: Some(Self::Opaque), ..Object::of(fields) }))
    }

    pub(crate) fn dynamic(self) -> Self {
        Self::Dynamic(Box::new(self))
    }

    pub(crate) fn ruled(self, rules: Option<Rules>) -> Self {
        match rules {
            Some(rules) => Self::Ruled(Box::new(self), Box::new(rules)),
            None => self,
        }
    }

    pub(crate) fn unruled(&self) -> &Self {
        match self {
            Self::Ruled(shape, _) => shape.unruled(),
            _ => self,
        }
    }

    /// Whether a value of this shape can name a component.
    pub(crate) fn holds_children(&self) -> bool {
        match self {
            Self::Child | Self::Children => true,
            Self::List(inner, _) | Self::Dynamic(inner) | Self::Ruled(inner, _) => {
                inner.holds_children()
            }
            Self::Object(object) => object.fields.iter().any(|field| field.shape.holds_children()),
            Self::OneOf(shapes) => shapes.iter().any(Self::holds_children),
            _ => false,
        }
    }

    /// Whether it is for values of this one's JSON type. A `directive` is a binding or a call.
    pub(crate) fn takes(&self, value: &Value, directive: bool) -> bool {
        match (self, value) {
            (Self::Any | Self::Opaque, _) => true,
            (Self::Dynamic(literal), _) => directive || literal.takes(value, false),
            (Self::Ruled(shape, _), _) => shape.takes(value, directive),
            (Self::OneOf(shapes), _) => shapes.iter().any(|shape| shape.takes(value, directive)),
            (Self::Binding, Value::Map(map)) => {
                directive && map.get("call").or(map.get("@call")).is_none()
            }
            (Self::Call, Value::Map(map)) => map.get("call").or(map.get("@call")).is_some(),
            (Self::Enum { values, .. }, _) => values.iter().any(|held| held.kind() == value.kind()),
            (Self::Object(_) | Self::Action | Self::Check, Value::Map(_)) => !directive,
            (Self::Null, Value::Null)
            | (Self::Bool, Value::Bool(_))
            | (Self::Number(_), Value::Number(_))
            | (Self::Text(_) | Self::Child, Value::Text(_))
            | (Self::List(..) | Self::Children, Value::List(_))
            | (Self::Children, Value::Map(_)) => true,
            _ => false,
        }
    }

    /// The `metadata` of 1.0.
    pub(crate) fn metadata() -> Self {
        let others = Some(Self::Opaque);
        let extensions = Object { others, identifier_keys: true, ..Object::default() };
        Self::object([Field::optional("extensions", Self::Object(Box::new(extensions)))])
    }

    /// What is expected, for messages.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Any | Self::Opaque => "any value".into(),
            Self::Null => "null".into(),
            Self::Bool => "true or false".into(),
            Self::Number(_) => "a number".into(),
            Self::Text(_) => "a string".into(),
            Self::Enum { values, .. } => {
                let names: Vec<_> = values.iter().map(Value::to_text).collect();
                format!("one of {}", names.join(", "))
            }
            Self::List(..) => "a list".into(),
            Self::Object(object) => {
                let required = object.fields.iter().filter(|field| field.required);
                let names: Vec<_> = required.map(|field| format!("`{}`", field.name)).collect();
                let with = if names.is_empty() { "" } else { " with " };
                format!("an object{with}{}", names.join(" and "))
            }
            Self::OneOf(shapes) => {
                shapes.iter().map(Self::describe).collect::<Vec<_>>().join(" or ")
            }
            Self::Dynamic(literal) => format!("{} or a binding", literal.describe()),
            Self::Ruled(shape, _) => shape.describe(),
            Self::Binding => "a binding".into(),
            Self::Call => "a function call".into(),
            Self::Child => "a component's id".into(),
            Self::Children => "a list of component ids or a template".into(),
            Self::Action => "an action".into(),
            Self::Check => "a check".into(),
        }
    }
}
