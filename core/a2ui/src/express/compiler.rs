//! Turns expressions into the JSON of A2UI 1.0, guided by the shapes in the catalogs.
//!
//! It reports only what cannot be said in JSON. All other faults are left for validation, and the
//! [`Places`] of each component lead from validation's pointers back to the Express.

use std::ops::Range;

use compact_str::format_compact;
use foldhash::HashSet;

use super::calls::Callee;
use super::plan::Scope;
use super::syntax::{Fault, Kind, Node};
use crate::catalog::{Catalog, Catalogs, Field, Object, Shape};
use crate::limits;
use crate::mend::meant_component;
use crate::model::Surface;
use crate::pointer;
use crate::problem::{At, Problem, Severity, code, quotable};
use crate::value::{Map, Str, Value};
use crate::version::Version;

/// About what a component takes besides its values, once it has been compiled and validated.
const COMPONENT_BYTES: usize = 256;
/// What looking through a catalog for a name like an unknown one counts as.
pub(super) const SEARCH_BYTES: usize = 4096;

pub(super) struct Compiler<'a> {
    pub catalogs: &'a Catalogs,
    /// The catalog of the surface, and the surface itself if it exists.
    pub catalog: &'a Catalog,
    pub surface: Option<&'a Surface>,
    pub statements: &'a [Node],
    pub scope: &'a Scope,
    /// Each parent comes before the components that are written inside it.
    pub components: Vec<Written>,
    /// The position there of the component whose arguments are being compiled.
    owner: Option<usize>,
    /// That component's `value` if it is bound, which is what its checks test.
    pub bound_value: Option<Value>,
    pub faults: Vec<Fault>,
    /// The variables whose value has been used, and the names that no variable has.
    pub used: HashSet<&'a str>,
    pub undefined: Vec<&'a str>,
    /// For a draft, the text whose components have been shown already.
    pub shown: Option<Range<usize>>,
    /// The memory that the output may still take. A variable multiplies its value by its uses.
    pub room: usize,
    depth: usize,
    /// Whether the value of a write is being compiled.
    in_data: bool,
}

/// One compiled component.
pub(super) struct Written {
    pub id: Str,
    pub json: Value,
    pub places: Places,
    /// Whether its id comes from its position in its parent.
    pub is_inline: bool,
    pub is_open: bool,
    /// Whether more must be written before a draft may show it.
    pub must_wait: bool,
}

/// Where a component is in the input, and where its parts are, by their JSON Pointers.
pub(super) struct Places {
    pub whole: Range<usize>,
    parts: Vec<(Str, Range<usize>)>,
}

impl Places {
    pub(super) fn find(&self, wanted: &str) -> Range<usize> {
        let around = self.parts.iter().filter(|(place, _)| pointer::contains(place, wanted));
        around.max_by_key(|(place, _)| place.len()).map_or(&self.whole, |(_, span)| span).clone()
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn new(
        catalogs: &'a Catalogs,
        statements: &'a [Node],
        scope: &'a Scope,
        room: usize,
    ) -> Self {
        Self {
            catalogs,
            catalog: Catalogs::easel(Version::V1),
            surface: None,
            statements,
            scope,
            components: Vec::new(),
            owner: None,
            bound_value: None,
            faults: Vec::new(),
            used: HashSet::default(),
            undefined: Vec::new(),
            shown: None,
            room,
            depth: 0,
            in_data: false,
        }
    }

    pub(super) fn report(&mut self, severity: Severity, node: &Node, reason: impl Into<String>) {
        self.add_fault(node, Problem::new(severity, code::VALIDATION, reason));
    }

    /// A variable is compiled at each use, but each of its faults is reported once.
    pub(super) fn add_fault(&mut self, node: &Node, problem: Problem) {
        let is_error = |problem: &Problem| problem.severity == Severity::Error;
        let most = limits::DIAGNOSTICS * if is_error(&problem) { 2 } else { 1 };
        let span = node.whole_span();
        let is_same = |(held, earlier): &Fault| *held == span && earlier.reason == problem.reason;
        if self.faults.len() < most && !self.faults.iter().any(is_same) {
            self.faults.push((span, problem));
        }
    }

    /// Stops compiling: with no room left, every further step gives `None`.
    fn give_up(&mut self, node: &Node, code: &'static str, reason: String) {
        if std::mem::take(&mut self.room) > 0 {
            self.faults.push((node.whole_span(), Problem::error(code, reason)));
        }
    }

    pub(super) fn spend(&mut self, bytes: usize, node: &Node) -> Option<()> {
        if bytes >= self.room {
            let reason = "with its variables written out, this takes too much memory; put what is \
                long or repeated into the data, and bind to it";
            self.give_up(node, code::LIMIT, reason.into());
            return None;
        }
        self.room -= bytes;
        Some(())
    }

    fn too_deep(&mut self, node: &Node) {
        let reason = format!(
            "a variable cannot contain itself, and with its variables written out a value may nest \
             at most {} deep",
            limits::EXPRESS_DEPTH
        );
        self.give_up(node, code::RECURSION, reason);
    }

    pub(super) fn variable(&self, name: &str) -> Option<&'a Node> {
        Some(&self.statements[*self.scope.variables.get(name)?])
    }

    /// The value of `node`, if it names a variable that holds no component, or else `node` itself.
    pub(super) fn resolve(&mut self, mut node: &'a Node) -> Option<&'a Node> {
        for _ in 0..limits::EXPRESS_DEPTH {
            self.spend(size_of::<Value>(), node)?;
            let Kind::Name(name) = &node.kind else { return Some(node) };
            self.spend(name.len(), node)?;
            let Some(value) = self.variable(name).filter(|value| !self.is_component(value)) else {
                return Some(node);
            };
            self.used.insert(name);
            node = value;
        }
        self.too_deep(node);
        None
    }

    pub(super) fn is_component(&self, node: &Node) -> bool {
        matches!(self.callee(node), Some(Callee::Component(..)))
    }

    /// Records that `node` is what the current component has at `at`.
    pub(super) fn place(&mut self, at: &At, node: &Node) -> Option<()> {
        let Some(owner) = self.owner else { return Some(()) };
        let pointer = at.pointer();
        self.spend(size_of::<(Str, Range<usize>)>() + pointer.len(), node)?;
        self.components[owner].places.parts.push((pointer, node.whole_span()));
        Some(())
    }

    /// The JSON for `node` where a value of `shape` is wanted, or `None` if it is left out.
    pub(super) fn value(&mut self, node: &'a Node, shape: &Shape, at: &At) -> Option<Value> {
        let node = self.resolve(node)?;
        if self.depth > limits::EXPRESS_DEPTH {
            self.too_deep(node);
            return None;
        }
        self.depth += 1;
        let value = match self.fitting(shape, node) {
            Shape::Child => self.child(node, at),
            Shape::Children => self.children(node, at),
            shape => self.plain_value(node, shape, at),
        };
        self.depth -= 1;
        value
    }

    /// The part of `shape` that says how to compile `node`.
    fn fitting<'s>(&self, shape: &'s Shape, node: &Node) -> &'s Shape {
        let fits = |shape: &&Shape| match (shape, &node.kind) {
            (Shape::Child, Kind::Name(_)) => true,
            (Shape::Child, _) => self.is_component(node),
            (Shape::Children, _) if node.called() == Some("_template") => true,
            (Shape::List(..) | Shape::Children, Kind::List) => true,
            (Shape::Object(_), Kind::Map) | (Shape::Check, Kind::Check(_)) => true,
            (Shape::Action, _) => self.is_action(node),
            (Shape::Enum { .. }, Kind::Name(_)) => true,
            (_, Kind::Literal(value)) => shape.takes(value, false),
            _ => false,
        };
        match shape.unruled() {
            Shape::Dynamic(inner) => self.fitting(inner, node),
            Shape::OneOf(shapes) => shapes
                .iter()
                .map(|shape| self.fitting(shape, node))
                .find(fits)
                .unwrap_or(&Shape::Any),
            shape => shape,
        }
    }

    fn plain_value(&mut self, node: &'a Node, shape: &Shape, at: &At) -> Option<Value> {
        match &node.kind {
            Kind::Skip => None,
            Kind::Literal(value) => {
                self.spend(value.bytes(), node)?;
                Some(match (shape, value) {
                    (Shape::Object(object), Value::Text(_)) if is_option(object) => {
                        self.spend(2 * value.bytes(), node)?;
                        Value::map([("label", value.clone()), ("value", value.clone())])
                    }
                    _ => value.clone(),
                })
            }
            Kind::Name(name) => self.bare_name(name, node, shape),
            Kind::List => {
                let item = if let Shape::List(item, _) = shape { item } else { untyped(shape) };
                Some(self.list(node, item, at))
            }
            Kind::Map => Some(self.map(node, shape, at)),
            _ if self.in_data => {
                let reason = "the data holds only literals; to reuse a binding or a call, give it a \
                    name with no `$`, as in `total = …`";
                self.report(Severity::Error, node, reason);
                None
            }
            Kind::Path(path) => {
                self.spend(path.len() + 2 * size_of::<Value>(), node)?;
                Some(Value::map([("@path", Value::Text(path.clone()))]))
            }
            _ if self.is_component(node) => self.misplaced_component(node, shape, at),
            _ if node.is_open && node.called() != Some("_template") => None,
            Kind::Check(name) => self.check(name, node, shape, at),
            Kind::Call(name) => self.call(name, node, shape, at),
        }
    }

    /// The JSON for the value of a write.
    pub(super) fn data(&mut self, node: &'a Node) -> Option<Value> {
        self.in_data = true;
        let value = self.value(node, &Shape::Any, &At::Root);
        self.in_data = false;
        value
    }

    /// A name that is no variable stands for its own text, as in `variant=primary`.
    fn bare_name(&mut self, name: &'a str, node: &'a Node, shape: &Shape) -> Option<Value> {
        let is_component = self.variable(name).is_some();
        self.undefined.extend((!is_component).then_some(name));
        match shape {
            Shape::Enum { .. } | Shape::Opaque => {}
            _ if is_component => return self.misplaced_component(node, shape, &At::Root),
            _ => {
                self.owner.into_iter().for_each(|owner| self.components[owner].must_wait = true);
                let reason = format!(
                    "this block has no variable `{}`, so it is read as a string",
                    quotable(name)
                );
                self.report(Severity::Advice, node, reason);
            }
        }
        Some(name.into())
    }

    fn misplaced_component(&mut self, node: &'a Node, shape: &Shape, at: &At) -> Option<Value> {
        if matches!(shape, Shape::Opaque) {
            return self.child(node, at);
        }
        let reason = "a component cannot stand here; children go in one list, as in Column([a, b]), \
            and `visible=` shows one only at times";
        self.report(Severity::Error, node, reason);
        None
    }

    pub(super) fn list(&mut self, node: &'a Node, shape: &Shape, at: &At) -> Value {
        let mut items = Vec::with_capacity(node.items.len().min(self.room / size_of::<Value>()));
        for item in &node.items {
            let at = at.index(items.len());
            if self.room == 0 || (!is_untyped(shape) && self.place(&at, item).is_none()) {
                break;
            }
            let value = self.value(item, shape, &at);
            items.extend(value.or((!item.is_open && is_untyped(shape)).then_some(Value::Null)));
        }
        items.into_iter().collect()
    }

    fn map(&mut self, node: &'a Node, shape: &Shape, at: &At) -> Value {
        let mut members = Map::default();
        for (key, item) in node.items.iter().filter_map(|item| Some((item.key()?, item))) {
            let member = match shape {
                Shape::Object(object) => member_shape(object, key),
                _ => untyped(shape),
            };
            let at = at.key(key);
            if self.spend(size_of::<Str>() + key.len(), item).is_none() {
                break;
            }
            if !is_untyped(shape) {
                self.place(&at, item);
            }
            if let Some(value) = self.value(item, member, &at) {
                members.insert(key.clone(), value);
            }
        }
        Value::Map(members)
    }

    fn children(&mut self, node: &'a Node, at: &At) -> Option<Value> {
        match &node.kind {
            Kind::List => Some(self.list(node, &Shape::Child, at)),
            Kind::Name(name) if self.variable(name).is_none() => {
                self.bare_name(name, node, &Shape::Children)
            }
            _ if matches!(node.kind, Kind::Name(_)) || self.is_component(node) => {
                self.report(Severity::Warning, node, "children go in a list, as in Column([a, b])");
                Some(self.child(node, &at.index(0)).into_iter().collect())
            }
            Kind::Path(_) => {
                let reason = "to repeat a component over a list, write _template($/list, row)";
                self.report(Severity::Error, node, reason);
                None
            }
            _ => self.plain_value(node, &Shape::Children, at),
        }
    }

    /// The id of the component that `node` names or is.
    fn child(&mut self, node: &'a Node, at: &At) -> Option<Value> {
        let text = match &node.kind {
            Kind::Name(name) => {
                let variable = self.variable(name);
                self.undefined.extend(variable.is_none().then_some(name.as_str()));
                let id = variable.and_then(|value| value.keyword("id")).unwrap_or(name);
                return self.spend(id.len(), node).map(|()| id.into());
            }
            Kind::List => return Some(self.list(node, &Shape::Child, at)),
            Kind::Literal(Value::Text(text)) if self.names_component(text) => {
                return self.spend(text.len(), node).map(|()| text.as_str().into());
            }
            Kind::Literal(Value::Text(_)) => true,
            Kind::Call(_) if self.is_component(node) => false,
            Kind::Path(_) | Kind::Call(_) if self.is_plain_value(node) && !node.is_open => {
                self.report(
                    Severity::Warning,
                    node,
                    "this is no component; write Text(…) around it",
                );
                true
            }
            _ => return self.plain_value(node, &Shape::Any, at),
        };
        let parent = self.owner.map_or("", |owner| &self.components[owner].id);
        let id = match node.keyword("id").filter(|_| !text) {
            Some(stated) => stated.into(),
            None => format_compact!("{parent}{}", at.pointer().replace('/', "_")),
        };
        self.spend(id.len(), node)?;
        let is_shown = |shown: &Range<usize>| shown.contains(&(node.span.end - 1)) && !node.is_open;
        match self.shown.as_ref().is_some_and(is_shown) {
            true => {}
            false if text => self.text_component(id.clone(), node)?,
            false => self.component(id.clone(), node, node.keyword("id").is_none())?,
        }
        Some(Value::Text(id))
    }

    /// Whether a string in a child's place is an id. A component's own id would make a cycle, so
    /// `save = Button("save")` has a label.
    fn names_component(&self, text: &str) -> bool {
        let is_defined = self
            .variable(text)
            .is_some_and(|value| self.is_component(value) && value.keyword("id").is_none());
        let exists = self.surface.is_some_and(|surface| surface.components.contains_key(text));
        // A draft cannot know what is defined further on, and must not flash an id on the screen.
        let may_come = self.shown.is_some()
            && text.starts_with(|first: char| first.is_ascii_lowercase())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        let is_own = self.owner.is_some_and(|owner| self.components[owner].id == text);
        !is_own && (is_defined || exists || may_come || self.scope.stated_ids.contains(text))
    }

    fn text_component(&mut self, id: Str, node: &'a Node) -> Option<()> {
        self.hoist(id, node, true, |compiler, json| {
            json.insert("component".into(), "Text".into());
            let text = compiler.plain_value(node, &Shape::Any, &At::Root.key("text"))?;
            json.insert("text".into(), text);
            Some(())
        })
    }

    pub(super) fn component(&mut self, id: Str, node: &'a Node, is_inline: bool) -> Option<()> {
        let Some(Callee::Component(kind, catalog_id)) = self.callee(node) else { return None };
        self.spend(if kind.is_none() { SEARCH_BYTES } else { 0 }, node)?;
        let kind = kind.or_else(|| meant_component(node.called()?, self.catalog));
        let fields = kind.map_or(&[][..], |kind| &kind.properties.fields);
        if node.is_open && !fields.iter().any(|field| field.shape.holds_children()) {
            return Some(());
        }
        self.hoist(id, node, is_inline, |compiler, json| {
            json.insert("component".into(), node.called()?.into());
            catalog_id.into_iter().for_each(|id| json.insert("@catalogId".into(), id.into()));
            compiler.properties(node, kind, json)?;
            // Before its `)`, a button may still get the checks that should hold a tap back.
            let is_unready = |field: &Field| {
                matches!(field.shape.unruled(), Shape::Action)
                    || (field.required && json.get(&field.name).is_none())
            };
            compiler.components[compiler.owner?].must_wait |=
                node.is_open && fields.iter().any(is_unready);
            Some(())
        })
    }

    /// Adds a component to the flat list, and makes it the owner while `fill` compiles its parts.
    fn hoist(
        &mut self,
        id: Str,
        node: &Node,
        is_inline: bool,
        fill: impl FnOnce(&mut Self, &mut Map) -> Option<()>,
    ) -> Option<()> {
        self.spend(COMPONENT_BYTES + 2 * id.len(), node)?;
        let (position, mut json) = (self.components.len(), Map::default());
        json.insert("id".into(), Value::Text(id.clone()));
        let places = Places { whole: node.span.clone(), parts: Vec::new() };
        let (is_open, must_wait) = (node.is_open, false);
        self.components.push(Written {
            id,
            json: Value::Null,
            places,
            is_inline,
            is_open,
            must_wait,
        });
        let outer = (self.owner.replace(position), self.bound_value.take());
        let filled = fill(self, &mut json);
        (self.owner, self.bound_value) = outer;
        self.components[position].json = Value::Map(json);
        filled
    }
}

/// Whether a string may stand for it, as its `label` and its `value`.
fn is_option(object: &Object) -> bool {
    object.field("label").and(object.field("value")).is_some()
}

/// `Shape::Opaque` marks what validation will drop with a warning, which holds for all inside it.
fn untyped(shape: &Shape) -> &Shape {
    if is_untyped(shape) { shape } else { &Shape::Any }
}

fn is_untyped(shape: &Shape) -> bool {
    matches!(shape, Shape::Any | Shape::Opaque)
}

pub(super) fn member_shape<'s>(object: &'s Object, name: &str) -> &'s Shape {
    object
        .field(name)
        .map(|field| &field.shape)
        .or(object.others.as_ref())
        .unwrap_or(&Shape::Opaque)
}
