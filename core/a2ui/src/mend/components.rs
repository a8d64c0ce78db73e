//! Mends a component that has another name, case or nesting than its catalog's.

use std::hash::BuildHasher;

use compact_str::format_compact;
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::names::{COMPONENTS, PROPERTIES, WORDS, meant};
use crate::catalog::{Catalog, EASEL_CATALOG_ID, Field, Object, Shape, Standing};
use crate::limits;
use crate::problem::{At, Problem, Severity, code, quotable};
use crate::value::{Map, Str, Value};
use crate::version::Version;

/// A longer id is hashed before the ids of its children are made from it.
const READABLE_ID_BYTES: usize = 16;

pub(crate) struct Mender<'a> {
    /// In the order in which a name is looked for.
    catalogs: Vec<&'a Catalog>,
    version: Version,
    bare_directives: bool,
    /// A warning for each change.
    pub notes: Vec<Problem>,
    /// The components that were written inside the one at hand, and its id.
    hoisted: Vec<Value>,
    parent: Str,
    /// The weights that parents gave to their children, by id.
    weights: HashMap<Str, Value>,
}

impl<'a> Mender<'a> {
    pub(crate) fn new(catalogs: Vec<&'a Catalog>, version: Version, bare_directives: bool) -> Self {
        let (notes, hoisted, parent, weights) = Default::default();
        Self { catalogs, version, bare_directives, notes, hoisted, parent, weights }
    }

    /// Mends the `suspects` among a message's `items`. Components that were nested join the list.
    pub(crate) fn mend(&mut self, items: &mut Vec<Value>, suspects: &[usize], at: &At) {
        for &index in suspects {
            let (mut next, mut entry) = (items.len(), index);
            // Those that are hoisted from one suspect are mended in turn, and reported at its place.
            while let Some(Value::Map(component)) = items.get_mut(entry) {
                self.component(component, &at.index(index));
                items.append(&mut self.hoisted);
                (entry, next) = (next, next + 1);
            }
        }
        self.excuse_triggers(items);
        for item in items.iter_mut().filter(|_| !self.weights.is_empty()) {
            let weight = item.get_str("id").and_then(|id| self.weights.get(id));
            if let (Some(weight), Value::Map(component)) = (weight, item) {
                component.insert("weight".into(), weight.clone());
            }
        }
    }

    /// A Button that opens a Modal has nothing else to do, so in Easel's catalog it needs no action.
    fn excuse_triggers(&self, items: &mut [Value]) {
        let triggers = items.iter().filter(|item| item.get_str("component") == Some("Modal"));
        let triggers: HashSet<Str> =
            triggers.filter_map(|modal| Some(modal.get_str("trigger")?.into())).collect();
        let is_excused = |item: &&mut Value| {
            self.catalogs[0].id == EASEL_CATALOG_ID
                && item.get_str("component") == Some("Button")
                && item.get("action").is_none()
                && item.get_str("id").is_some_and(|id| triggers.contains(id))
        };
        for item in items.iter_mut().filter(is_excused) {
            let key = if self.version == Version::V1 { "@call" } else { "call" };
            let args = Value::map([("actions", Value::from_iter([]))]);
            let nothing = Value::map([(key, "steps".into()), ("args", args)]);
            if let Value::Map(button) = item {
                button.insert("action".into(), Value::map([("functionCall", nothing)]));
            }
        }
    }

    fn note(&mut self, at: &At, reason: impl FnOnce() -> String) {
        if self.notes.len() < limits::DIAGNOSTICS {
            self.notes.push(Problem::new(Severity::Warning, code::VALIDATION, reason()).at(at));
        }
    }

    fn note_name(&mut self, given: &str, right: &str, at: &At) {
        self.note(at, || format!("`{}` is read as `{right}`", quotable(given)));
    }

    fn component(&mut self, entry: &mut Map, at: &At) -> Option<()> {
        self.parent = entry.get("id")?.as_str()?.into();
        if entry.get("component").is_none() {
            rename(entry, "type", "component")?;
            self.note_name("type", "component", &at.key("type"));
        }
        let at_type = at.key("component");
        let Value::Map(wrapper) = entry.get_mut("component")? else {
            self.flatten_properties(entry, at);
            let given = Str::new(entry.get("component")?.as_str()?);
            let (name, properties) = self.kind(&given, entry, &at_type)?;
            entry.insert("component".into(), name.into());
            self.members(properties, entry, at);
            return Some(());
        };
        let given = wrapper.chosen(|_| true)?.0.clone();
        let Value::Map(body) = wrapper.get_mut(&given)? else { return None };
        let at_body = at_type.key(&given);
        let (name, properties) = self.kind(&given, body, &at_body)?;
        self.members(properties, body, &at_body);
        rename(wrapper, &given, name)
    }

    fn flatten_properties(&mut self, entry: &mut Map, at: &At) -> Option<()> {
        let is_object = |key: &&str| entry.get(key).is_some_and(|value| value.as_map().is_some());
        let key = ["props", "properties"].into_iter().find(is_object)?;
        let kind = entry.get("component")?.as_str()?;
        let mut kinds = self.catalogs.iter().filter_map(|catalog| catalog.components.get(kind));
        kinds.all(|kind| kind.properties.field(key).is_none()).then_some(())?;
        let inner = entry.remove(key)?.value;
        for (name, value) in inner.as_map()?.iter() {
            if entry.get(name).is_none() {
                entry.insert(name.clone(), value.clone());
            }
        }
        self.note(&at.key(key), || format!("properties go beside `component`, with no `{key}`"));
        Some(())
    }

    /// The name and the properties of the component that `given` stands for.
    fn kind(&mut self, given: &str, body: &mut Map, at: &At) -> Option<(&'a str, &'a Object)> {
        let catalogs = self.catalogs.iter().copied();
        let exact = |name| catalogs.clone().find_map(|catalog| catalog.components.get(name));
        let kinds = catalogs.clone().flat_map(|catalog| catalog.components.values());
        let like = || meant(given, kinds.map(|kind| (kind.name.as_str(), kind)), COMPONENTS);
        let kind = match exact(given).or_else(like) {
            Some(kind) if kind.name == given => kind,
            Some(kind) => {
                self.note_name(given, &kind.name, at);
                kind
            }
            None => {
                let column = exact("Column")
                    .filter(|_| body.given("children").or(body.given("child")).is_some())?;
                let is_kept =
                    |key: &str| key == "child" || key == "children" || COMMON.contains(&key);
                *body = body.iter().filter(|(key, _)| is_kept(key)).cloned().collect();
                self.note(at, || {
                    format!(
                        "there is no component `{}`, so its children are shown in a Column",
                        quotable(given)
                    )
                });
                column
            }
        };
        Some((&kind.name, &kind.properties))
    }

    fn members(&mut self, object: &Object, map: &mut Map, at: &At) {
        let is_unknown = |key: &&Str| object.field(key).is_none() && object.other(key).is_none();
        let unknown: Vec<_> = map
            .iter()
            .map(|(key, _)| key)
            .filter(is_unknown)
            .take(limits::DIAGNOSTICS)
            .cloned()
            .collect();
        for given in unknown {
            let is_given = |field: &Field| {
                object
                    .fields
                    .iter()
                    .any(|other| other.key == field.key && map.get(&other.name).is_some())
            };
            let free = object
                .fields
                .iter()
                .filter(|field| field.standing == Standing::Own && !is_given(field));
            let Some(field) =
                meant(&given, free.map(|field| (field.key.as_str(), field)), PROPERTIES)
            else {
                continue;
            };
            rename(map, &given, &field.name);
            // Words in the place of a child, as in a Button's `text`, make a Text.
            let is_words =
                matches!(field.shape, Shape::Child) && !["children", "content"].contains(&&*given);
            let Some(words) = map.get_mut(&field.name).filter(|_| is_words) else {
                self.note_name(&given, &field.name, &at.key(&given));
                continue;
            };
            *words = self.written("Text", "text", std::mem::take(words));
            self.hoist(words);
            let reason = || format!("put these words in a Text, and its id in `{}`", field.name);
            self.note(&at.key(&given), reason);
        }
        for field in &object.fields {
            if let Some(value) = map.get_mut(&field.name) {
                self.value(&field.shape, value, &at.key(&field.name));
            }
        }
    }

    /// A nested component with one property, in this version's form.
    fn written(&self, kind: &str, key: &str, value: Value) -> Value {
        match (self.version, value) {
            (Version::V08, value) => {
                let value = match value {
                    Value::Text(_) => Value::map([("literalString", value)]),
                    Value::List(_) => Value::map([("explicitList", value)]),
                    wrapped => wrapped,
                };
                Value::map([("component", Value::map([(kind, Value::map([(key, value)]))]))])
            }
            (_, value) => Value::map([("component", kind.into()), (key, value)]),
        }
    }

    fn value(&mut self, shape: &Shape, value: &mut Value, at: &At) {
        match (shape.unruled(), &mut *value) {
            (Shape::Enum { values, .. }, Value::Text(given))
                if !values.iter().any(|word| word.as_str() == Some(given)) =>
            {
                let words = values.iter().filter_map(Value::as_str).map(|word| (word, word));
                if let Some(word) = meant(given, words, WORDS) {
                    self.note_name(given, word, at);
                    *given = word.into();
                }
            }
            (Shape::OneOf(shapes), _) => {
                let fitting = shapes.iter().find(|shape| shape.takes(value, false));
                fitting.into_iter().for_each(|shape| self.value(shape, value, at));
            }
            (Shape::Dynamic(inner), Value::Map(map)) => {
                if let Some(literal) = self.bare_literal(map, at) {
                    *value = literal;
                }
                self.calls(value, at);
                let inside = if let Value::Map(map) = value {
                    map.get_mut("literalString")
                } else {
                    Some(value)
                };
                inside.into_iter().for_each(|literal| self.value(inner, literal, at));
            }
            (Shape::Dynamic(inner), _) => self.value(inner, value, at),
            (Shape::List(item, _), Value::List(list)) => {
                let items = list.items_mut().iter_mut().enumerate();
                items.for_each(|(n, value)| self.value(item, value, &at.index(n)));
            }
            (Shape::Object(object), Value::Map(map)) => self.members(object, map, at),
            (Shape::Child, Value::List(list)) if list.items().len() > 1 => {
                self.note(at, || "this takes one child, so these are shown in a Column".into());
                *value = self.written("Column", "children", std::mem::take(value));
                self.hoist(value);
            }
            (Shape::Child, Value::List(list)) => {
                if let Some(only) = list.items_mut().pop() {
                    self.note(at, || "this takes one child, and no list".into());
                    *value = only;
                    self.child(value, at);
                }
            }
            (Shape::Child, _) => _ = self.child(value, at),
            (Shape::Children, _) => self.children(value, at),
            (Shape::Action, Value::Text(_)) => {
                self.note(at, || {
                    "an action is an object, and this is read as its event's name".into()
                });
                let event = Value::map([("name", std::mem::take(value))]);
                *value = if self.version == Version::V08 {
                    event
                } else {
                    Value::map([("event", event)])
                };
            }
            (Shape::Action | Shape::Check | Shape::Any, _) => self.calls(value, at),
            _ => {}
        }
    }

    /// The value of `{"literal": …}`, in this version's form.
    fn bare_literal(&mut self, map: &mut Map, at: &At) -> Option<Value> {
        let value = (map.len() == 1).then(|| map.remove("literal"))??.value;
        let key = match value {
            _ if self.version != Version::V08 => None,
            Value::Number(_) => Some("literalNumber"),
            Value::Bool(_) => Some("literalBoolean"),
            Value::List(_) => Some("literalArray"),
            _ => Some("literalString"),
        };
        self.note_name("literal", key.unwrap_or("the value itself"), at);
        Some(match key {
            Some(key) => Value::map([(key, value)]),
            None => value,
        })
    }

    /// Makes a binding of each argument that is one `${path}`, in all the calls inside `value`.
    fn calls(&mut self, value: &mut Value, at: &At) {
        let name = value.get_str("@call").or(value.get_str("call"));
        let takes_templates = name.map(|name| name == "formatString");
        match value {
            Value::List(list) => list.items_mut().iter_mut().for_each(|item| self.calls(item, at)),
            Value::Map(map) => {
                if let (Some(false), Some(Value::Map(args))) =
                    (takes_templates, map.get_mut("args"))
                {
                    args.values_mut().for_each(|argument| _ = self.bind(argument, at));
                }
                map.values_mut().for_each(|member| self.calls(member, at));
            }
            _ => {}
        }
    }

    fn bind(&mut self, argument: &mut Value, at: &At) -> Option<()> {
        let path = argument.as_str()?.strip_prefix("${")?.strip_suffix('}')?;
        let path = Value::from(Some(path).filter(|path| !path.contains(['{', '}', '(', ' ']))?);
        let key = if self.bare_directives { "path" } else { "@path" };
        self.note(at, || {
            format!("only `formatString` fills in `${{…}}`; elsewhere write {{\"{key}\":…}}")
        });
        *argument = Value::map([(key, path)]);
        Some(())
    }

    fn children(&mut self, value: &mut Value, at: &At) {
        let is_one = value.as_str().is_some() || value.get("component").is_some();
        if is_one {
            self.note(at, || "this takes a list of children".into());
            *value = [std::mem::take(value)].into_iter().collect();
        }
        let list =
            if let Value::Map(map) = value { map.get_mut("explicitList") } else { Some(value) };
        if let Some(Value::List(list)) = list {
            list.items_mut()
                .iter_mut()
                .enumerate()
                .for_each(|(n, child)| _ = self.child(child, &at.index(n)));
        }
    }

    /// Puts an id in the place of a nested component, or of an object that only names one.
    fn child(&mut self, value: &mut Value, at: &At) -> Option<()> {
        if value.get("component").or(value.get("type")).is_some() {
            self.note(at, || {
                "components are not nested; list each one, and name it by its id".into()
            });
            return self.hoist(value);
        }
        let id = Str::new(value.get_str("id")?);
        self.weights.extend(value.get("weight").map(|weight| (id.clone(), weight.clone())));
        self.note(at, || "a child is named by its id alone, as a string".into());
        *value = Value::Text(id);
        Some(())
    }

    /// Moves a nested component to the message's list, and leaves its id.
    fn hoist(&mut self, value: &mut Value) -> Option<()> {
        let (parent, count) = (&self.parent, self.hoisted.len());
        let id = value.get_str("id").map(Str::new).unwrap_or_else(|| match parent.len() {
            ..=READABLE_ID_BYTES => format_compact!("{parent}~{count}"),
            _ => format_compact!("{:x}~{count}", FixedState::default().hash_one(parent)),
        });
        let Value::Map(component) = value else { return None };
        component.insert("id".into(), Value::Text(id.clone()));
        self.hoisted.push(std::mem::replace(value, Value::Text(id)));
        Some(())
    }
}

/// What any component may have.
const COMMON: [&str; 4] = ["id", "component", "weight", "visible"];

fn rename(map: &mut Map, from: &str, to: &str) -> Option<()> {
    let value = map.remove(from)?.value;
    map.insert(to.into(), value);
    Some(())
}
