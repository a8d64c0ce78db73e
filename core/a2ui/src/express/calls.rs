//! Compiles calls: finds what a name means, and gives each argument its name.

use std::sync::LazyLock;

use super::compiler::{Compiler, SEARCH_BYTES, member_shape};
use super::syntax::{Kind, Node};
use crate::catalog::{Catalog, ComponentType, Field, FunctionType, Implementation, Object, Shape};
use crate::problem::{At, Problem, Severity, code, nearest, quotable};
use crate::value::{Map, Value};
use crate::version::Version;

static EVENT: LazyLock<Object> =
    LazyLock::new(|| Object::of(["name", "context"].map(|name| Field::optional(name, Shape::Any))));
static TEMPLATE: LazyLock<Object> = LazyLock::new(|| {
    Object::of([Field::required("path", Shape::Any), Field::required("componentId", Shape::Child)])
});

/// What a call calls. The definition is `None` if no catalog has the name. The catalog's id is
/// given if the message must name it.
pub(super) enum Callee<'a> {
    Event,
    Template,
    Component(Option<&'a ComponentType>, Option<&'a str>),
    Function(Option<&'a FunctionType>, Option<&'a str>),
}

impl<'a> Compiler<'a> {
    pub(super) fn callee<'n>(&self, node: &'n Node) -> Option<Callee<'n>>
    where
        'a: 'n,
    {
        Some(match node.called()? {
            "Event" => Callee::Event,
            "_template" => Callee::Template,
            name => self.look_up(name, node.keyword("catalogId")),
        })
    }

    /// An app's own component or function comes before Easel's of the same name.
    fn look_up<'n>(&self, name: &str, stated: Option<&'n str>) -> Callee<'n>
    where
        'a: 'n,
    {
        let find = |catalog: &'a Catalog, id: Option<&'n str>| {
            let component =
                catalog.components.get(name).map(|kind| Callee::Component(Some(kind), id));
            component.or_else(|| Some(Callee::Function(Some(catalog.functions.get(name)?), id)))
        };
        let is_apps = |callee: &Callee| match callee {
            Callee::Component(Some(kind), _) => {
                matches!(kind.implementation, Implementation::Custom(_))
            }
            Callee::Function(Some(function), _) => function.builtin.is_none(),
            _ => false,
        };
        let registered = || {
            let mut found = self.catalogs.registered().filter_map(|own| find(own, Some(&own.id)));
            found.find(is_apps)
        };
        let found = match stated {
            Some(id) => self.catalogs.find(Some(id), Version::V1).and_then(|own| find(own, stated)),
            None => (find(self.catalog, None).filter(is_apps).or_else(registered))
                .or_else(|| find(self.catalog, None))
                .or_else(|| find(crate::catalog::Catalogs::easel(Version::V1), None)),
        };
        found.unwrap_or(match name.starts_with(char::is_uppercase) {
            true => Callee::Component(None, stated),
            false => Callee::Function(None, stated),
        })
    }

    /// Whether it is an event, or a call of a function that returns nothing.
    pub(super) fn is_action(&self, node: &Node) -> bool {
        match self.callee(node) {
            Some(Callee::Function(Some(function), _)) => function.returns == "void",
            callee => matches!(callee, Some(Callee::Event)),
        }
    }

    /// Whether it gives a value that a Text could show.
    pub(super) fn is_plain_value(&self, node: &Node) -> bool {
        matches!(self.callee(node), None | Some(Callee::Function(..))) && !self.is_action(node)
    }

    /// Compiles a component's arguments into its `json`.
    pub(super) fn properties(
        &mut self,
        node: &'a Node,
        kind: Option<&'a ComponentType>,
        json: &mut Map,
    ) -> Option<()> {
        let (mut given, mut checks) = (Vec::new(), Vec::new());
        for item in node.items.iter().filter(|item| !is_reserved(item, "id")) {
            match self.checks_in(item)? {
                Some(found) => checks.extend(found),
                // Validation says that the component is unknown, and its arguments have no names.
                None if kind.is_none() && item.key.is_none() => {}
                None => given.push(item),
            }
        }
        let unknown = Object::default();
        let object = kind.map_or(&unknown, |kind| &kind.properties);
        let parameters = kind.map(ComponentType::parameters).unwrap_or_default();
        self.arguments(node, given, &parameters, object, &At::Root, json);
        if checks.is_empty() {
            return Some(());
        }
        self.bound_value = json.get("value").filter(|value| value.get("@path").is_some()).cloned();
        let name = object.own_spelling("@checks");
        let (at, mut rules) = (At::Root.key(name), Vec::new());
        self.place(&at, checks[0])?;
        for check in checks {
            self.place(&at.index(rules.len()), check)?;
            rules.extend(self.value(check, &Shape::Check, &at.index(rules.len())));
        }
        json.insert(name.into(), rules.into_iter().collect());
        Some(())
    }

    /// The checks that an argument is, if it is one or a list of them. Those may stand anywhere.
    fn checks_in(&mut self, item: &'a Node) -> Option<Option<Vec<&'a Node>>> {
        let node = self.resolve(item)?;
        let candidates = match node.kind {
            Kind::List if !node.items.is_empty() => &node.items,
            _ => std::slice::from_ref(node),
        };
        for candidate in candidates {
            if !matches!(self.resolve(candidate)?.kind, Kind::Check(_)) {
                return Some(None);
            }
        }
        let is_for_checks = item.key().is_none_or(|key| key == "checks");
        Some(is_for_checks.then(|| candidates.iter().collect()))
    }

    /// Compiles `given`, the arguments of `call`, into `members`. Those without a name fill the
    /// `parameters` in order.
    pub(super) fn arguments(
        &mut self,
        call: &'a Node,
        given: impl IntoIterator<Item = &'a Node>,
        parameters: &[&Field],
        object: &Object,
        at: &At,
        members: &mut Map,
    ) {
        if let Some((name, item)) = self.spread_list(call, parameters) {
            self.report(Severity::Warning, call, "these go in one list, between `[` and `]`");
            let list = self.list(call, item, &at.key(name));
            return members.insert(name.into(), list);
        }
        let (mut unfilled, owner) =
            (parameters.iter(), quotable(call.called().unwrap_or_default()));
        for item in given.into_iter().filter(|item| !is_reserved(item, "catalogId")) {
            let name = match item.key() {
                Some(key) => Some(object.own_spelling(key)),
                None => self.parameter_for(item, &mut unfilled, parameters),
            };
            let name = match name {
                _ if matches!(item.kind, Kind::Skip) => continue,
                Some(name) if members.get(name).is_none() => name,
                Some(name) => {
                    let reason = format!("{owner} is given `{}` twice", quotable(name));
                    self.report(Severity::Error, item, reason);
                    continue;
                }
                None => {
                    let names = Vec::from_iter(parameters.iter().map(|field| &*field.name));
                    let reason =
                        format!("one argument too many: it is {owner}({})", names.join(", "));
                    let is_content = self.is_component(item);
                    self.report(
                        if is_content { Severity::Error } else { Severity::Warning },
                        item,
                        reason,
                    );
                    continue;
                }
            };
            let (shape, at) = (member_shape(object, name), at.key(name));
            let value = self.place(&at, item).and_then(|()| self.value(item, shape, &at));
            // Null leaves an argument out, unless it is a value like any other, as for `set`.
            let takes_null = matches!(literal_shape(shape), Shape::Any);
            if let Some(value) = value.filter(|value| takes_null || !value.is_null()) {
                members.insert(name.into(), value);
            }
        }
    }

    /// The first parameter and the shape of its items, if the arguments can only be those items
    /// without their brackets, as in `Column(a, b)` and `and(a, b)`.
    fn spread_list<'f>(
        &self,
        call: &Node,
        parameters: &[&'f Field],
    ) -> Option<(&'f str, &'f Shape)> {
        let first = parameters.first().filter(|_| call.items.len() > 1 && !call.is_open)?;
        let value = |item: &'_ Node| match &item.kind {
            Kind::Name(name) => self.variable(name),
            _ => None,
        };
        let all = |fits: &dyn Fn(&Node) -> bool| {
            call.items.iter().all(|item| item.key.is_none() && fits(value(item).unwrap_or(item)))
        };
        match first.shape.unruled() {
            Shape::Children if all(&|item| self.is_component(item)) => {
                Some((&first.name, &Shape::Child))
            }
            Shape::List(item, _)
                if parameters.len() == 1 && all(&|item| !matches!(item.kind, Kind::List)) =>
            {
                Some((&first.name, item))
            }
            _ => None,
        }
    }

    /// The name of the next of the `unfilled` parameters. Models forget a `variant` in the middle, as
    /// in `Button("Go", Event("go"))`, and neither an action nor a list can be meant for one.
    fn parameter_for<'f>(
        &mut self,
        item: &'a Node,
        unfilled: &mut std::slice::Iter<&'f Field>,
        parameters: &[&'f Field],
    ) -> Option<&'f str> {
        let mut next = unfilled.next().copied();
        let is_choice = |field: &&Field| {
            !field.required && matches!(literal_shape(&field.shape), Shape::Enum { .. })
        };
        if let Some(skipped) = next.filter(is_choice)
            && unfilled.as_slice().first().is_some_and(|after| after.required)
            && matches!(self.resolve(item)?.kind, Kind::List)
        {
            let reason = format!("`{}` comes before this; write `_` to skip it", skipped.name);
            self.report(Severity::Warning, item, reason);
            next = unfilled.next().copied();
        }
        let takes_action = |field: &&Field| matches!(field.shape.unruled(), Shape::Action);
        let mut actions = parameters.iter().copied().filter(takes_action);
        let only = actions
            .next()
            .filter(|_| actions.next().is_none() && next.filter(takes_action).is_none());
        match only.filter(|_| self.resolve(item).is_some_and(|node| self.is_action(node))) {
            Some(action) => {
                let reason =
                    format!("this is not the place of an action; write `{}=`", action.name);
                self.report(Severity::Warning, item, reason);
                Some(&action.name)
            }
            // A second child, as in `Card("A", "B")`, is not meant for `weight`.
            None if item.text().is_some() && &*next?.name == "weight" => None,
            None => Some(&next?.name),
        }
    }

    /// The arguments of `node`, whose parameters are all the fields of `object`.
    pub(super) fn named(&mut self, node: &'a Node, object: &Object, at: &At) -> Map {
        let mut members = Map::default();
        self.arguments(
            node,
            &node.items,
            &Vec::from_iter(&object.fields),
            object,
            at,
            &mut members,
        );
        members
    }

    /// A call of anything but a component.
    pub(super) fn call(
        &mut self,
        name: &str,
        node: &'a Node,
        shape: &Shape,
        at: &At,
    ) -> Option<Value> {
        match self.callee(node)? {
            Callee::Event => Some(self.event(node, at)),
            Callee::Template => self.template(node, at),
            Callee::Function(function, catalog_id) => {
                let (is_action, inside) = (matches!(shape, Shape::Action), at.key("functionCall"));
                let at = if is_action { &inside } else { at };
                let object = self.signature(name, function, node)?;
                let call = call_json(name, catalog_id, self.named(node, object, &at.key("args")));
                Some(if is_action { Value::map([("functionCall", call)]) } else { call })
            }
            Callee::Component(..) => None,
        }
    }

    /// A function that no catalog has is the agent's to answer, but its arguments then need names.
    fn signature(
        &mut self,
        name: &str,
        function: Option<&'a FunctionType>,
        node: &Node,
    ) -> Option<&'a Object> {
        static UNKNOWN: LazyLock<Object> =
            LazyLock::new(|| Object { others: Some(Shape::Any), ..Object::default() });
        self.spend(name.len() + 4 * size_of::<Value>(), node)?;
        let is_named = node.called().is_some() && node.items.iter().all(|item| item.key.is_some());
        if function.is_some() || is_named {
            return Some(function.map_or(&UNKNOWN, |function| &function.args));
        }
        // Looking for the nearest name is slow, and a report has only so many errors.
        if self.faults.len() < 2 * crate::limits::DIAGNOSTICS {
            self.spend(SEARCH_BYTES, node)?;
            let catalogs = self.catalogs.registered().chain([self.catalog]);
            let names = catalogs.flat_map(|own| own.functions.keys().chain(own.components.keys()));
            let reason = format!("the catalog has no function `{}`", quotable(name));
            let suggestion = nearest(name, names.map(|name| name.as_str()));
            self.add_fault(node, Problem::error(code::VALIDATION, reason).suggesting(suggestion));
        }
        None
    }

    fn event(&mut self, node: &'a Node, at: &At) -> Value {
        let mut event = self.named(node, &EVENT, &at.key("event"));
        // The official compiler merges a list of maps into one context.
        if let Some(context @ Value::List(_)) = event.get_mut("context")
            && let Some(maps) =
                context.items().iter().map(Value::as_map).collect::<Option<Vec<_>>>()
        {
            *context = Value::Map(maps.into_iter().flat_map(Map::iter).cloned().collect());
        }
        Value::map([("event", Value::Map(event))])
    }

    fn template(&mut self, node: &'a Node, at: &At) -> Option<Value> {
        let mut template = self.named(node, &TEMPLATE, at);
        let path = template.get("path").and_then(|binding| binding.get("@path")).cloned();
        let Some(path) = path.filter(|_| template.get("componentId").is_some()) else {
            self.report(Severity::Error, node, "a template is written _template($/list, row)");
            return None;
        };
        template.insert("path".into(), path);
        Some(Value::Map(template))
    }

    /// `?name(…)`: a call whose `value` may be left to the component, with a message at its end.
    pub(super) fn check(
        &mut self,
        name: &str,
        node: &'a Node,
        shape: &Shape,
        at: &At,
    ) -> Option<Value> {
        let mut given = Vec::from_iter(node.items.iter().filter_map(|item| self.resolve(item)));
        let stated = given.iter().position(|item| stated_catalog(item).is_some());
        let stated = stated.and_then(|position| stated_catalog(given.remove(position)));
        let (function, catalog_id) = match self.look_up(name, stated) {
            Callee::Function(function, catalog_id) => (function, catalog_id),
            _ => (None, None),
        };
        let object = self.signature(name, function, node)?;
        let (mut parameters, mut args, mut message) = (object.fields.iter(), Map::default(), None);
        let has_own_value =
            given.first().is_some_and(|first| matches!(first.kind, Kind::Path(_) | Kind::Call(_)));
        if object.fields.first().is_some_and(|first| &*first.name == "value")
            && let Some(bound) = self.bound_value.clone().filter(|_| !has_own_value)
        {
            self.spend(bound.bytes(), node)?;
            args.insert("value".into(), bound);
            parameters.next();
        }
        let is_rule = matches!(shape, Shape::Check);
        let condition = at.key("condition");
        let at = if is_rule { &condition } else { at }.key("args");
        for item in given.into_iter().map(|item| (item, parameters.next())) {
            let takes_no_text = |field: &Field| {
                matches!(literal_shape(&field.shape), Shape::Number(_) | Shape::Bool)
            };
            match item {
                (Node { kind: Kind::Skip, .. }, _) => {}
                (item, field) if item.text().is_some() && field.is_none_or(takes_no_text) => {
                    message = self.value(item, &Shape::Any, &at);
                }
                (item, None) => self.report(Severity::Warning, item, "one argument too many"),
                (item, Some(field)) => {
                    let at = at.key(&field.name);
                    self.place(&at, item)?;
                    let value =
                        self.value(item, &field.shape, &at).filter(|value| !value.is_null());
                    value
                        .into_iter()
                        .for_each(|value| args.insert(field.name.as_ref().into(), value));
                }
            }
        }
        let call = call_json(name, catalog_id, args);
        Some(match message {
            _ if !is_rule => call,
            Some(message) => Value::map([("condition", call), ("message", message)]),
            // The field then shows the function's own message.
            None => Value::map([("condition", call)]),
        })
    }
}

/// Whether an argument is `name="…"`, which every call may have and none passes on.
fn is_reserved(item: &Node, name: &str) -> bool {
    item.key().is_some_and(|key| key == name) && item.text().is_some()
}

/// The catalog that a check's argument `{catalogId: "…"}` names.
fn stated_catalog(item: &Node) -> Option<&str> {
    match (&item.kind, &item.items[..]) {
        (Kind::Map, [only]) if is_reserved(only, "catalogId") => only.text(),
        _ => None,
    }
}

fn literal_shape(shape: &Shape) -> &Shape {
    match shape.unruled() {
        Shape::Dynamic(inner) => literal_shape(inner),
        shape => shape,
    }
}

fn call_json(name: &str, catalog_id: Option<&str>, args: Map) -> Value {
    let members = [("@call", Some(name.into())), ("catalogId", catalog_id.map(Value::from))];
    let members = members.into_iter().chain([("args", Some(Value::Map(args)))]);
    Value::Map(members.filter_map(|(key, value)| Some((key.into(), value?))).collect())
}
