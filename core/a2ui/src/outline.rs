//! The outline: a surface's widgets as text or JSON, for agents and tests. Unlike a view it has
//! every row of a list and masks secrets, so it resolves each node once and keeps none.

use std::fmt::{self, Write};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::eval::{Environment, Evaluator};
use crate::limits;
use crate::model::{Secrets, Surface};
use crate::report::Error;
use crate::value::{Str, Value, write_json};
use crate::widgets::{Child, Pending, Props, Resolved, Resolver, Widget};

pub(crate) struct Outline<'a> {
    env: &'a Environment,
    id: &'a Str,
    surface: &'a Surface,
    secrets: Secrets,
    nodes: usize,
    /// Bytes that expressions have copied or built.
    spent: u64,
    /// The properties of the node at hand, as JSON.
    json: Vec<u8>,
    out: &'a mut String,
}

impl<'a> Outline<'a> {
    pub fn new(
        env: &'a Environment,
        id: &'a Str,
        surface: &'a Surface,
        out: &'a mut String,
    ) -> Self {
        let secrets = Secrets::of(surface);
        Self { env, id, surface, secrets, nodes: 0, spent: 0, json: Vec::new(), out }
    }

    /// One indented line for each component.
    pub fn write_text(mut self) -> Result<(), Error> {
        self.text(&Resolved::surface(self.id, self.surface), "", 0)
    }

    /// One object, with its children inside it.
    pub fn write_json(mut self) -> Result<(), Error> {
        self.json(&Resolved::surface(self.id, self.surface), self.id, 0)
    }

    fn resolve(&mut self, child: &Child, depth: usize) -> Result<Resolved, Error> {
        self.nodes += 1;
        if self.nodes > limits::OUTLINE_NODES
            || self.out.len() > limits::OUTLINE_BYTES
            || self.spent > limits::OUTLINE_EVALUATION_BYTES
            || depth > limits::TREE_DEPTH
        {
            let (nodes, mebibytes, depth) =
                (limits::OUTLINE_NODES, limits::OUTLINE_BYTES >> 20, limits::TREE_DEPTH);
            return Err(Error::invalid(format!(
                "an outline may have at most {nodes} nodes, {mebibytes} MiB and {depth} levels, \
                 and its expressions may build at most {} GiB",
                limits::OUTLINE_EVALUATION_BYTES >> 30
            )));
        }
        let Some(component) = self.surface.component(&child.component) else {
            return Ok(Resolved::placeholder(Widget::from(Pending {})));
        };
        let mut eval = Evaluator::new(self.env, self.id, self.surface, &child.scope);
        eval.secrets = Some(&self.secrets);
        let mut resolved = Resolver::new(eval, component, &child.scope).resolve();
        self.spent += resolved.trace.spent as u64;
        resolved.props.widget.simplify();
        resolved.props.touched = false;
        Ok(resolved)
    }

    fn text(&mut self, node: &Resolved, id: &str, depth: usize) -> Result<(), Error> {
        let (name, is_custom) = match &node.props.widget {
            Widget::Custom(custom) => (custom.name.as_str(), true),
            widget => (widget.name(), false),
        };
        self.out.extend(std::iter::repeat_n("  ", depth).chain([name]));
        each_prop(&node.props, &mut self.json, |key, json| match (key, &node.props.widget) {
            ("name", _) if is_custom => {}
            ("props", Widget::Custom(custom)) => {
                let own = custom.props.0.as_map().into_iter().flat_map(|props| props.iter());
                own.for_each(|(key, value)| write_prop(self.out, key, &value.to_json()));
            }
            _ => write_prop(self.out, key, json),
        });
        match id {
            "" => {}
            _ if is_word(id) => self.out.extend([" #", id]),
            _ => _ = write!(self.out, " #{}", id.escape_debug()),
        }
        self.out.push('\n');
        node.children.iter().try_for_each(|child| {
            let resolved = self.resolve(child, depth + 1)?;
            self.text(&resolved, &child.component, depth + 1)
        })
    }

    fn json(&mut self, node: &Resolved, id: &str, depth: usize) -> Result<(), Error> {
        let (name, id) = (node.props.widget.name(), Value::from(id).to_json());
        _ = write!(self.out, r#"{{"component":"{name}","id":{id}"#);
        each_prop(&node.props, &mut self.json, |key, json| {
            if key != "id" {
                self.out.extend([",\"", key, "\":", json]);
            }
        });
        for (position, child) in node.children.iter().enumerate() {
            self.out.push_str(if position == 0 { r#","children":["# } else { "," });
            let resolved = self.resolve(child, depth + 1)?;
            self.json(&resolved, &child.component, depth + 1)?;
        }
        self.out.push_str(if node.children.is_empty() { "}" } else { "]}" });
        Ok(())
    }
}

/// Calls `visit` with the name and the JSON of each property, in the order of the widget's fields.
/// Going through serde means that a new widget has an outline with no code of its own.
fn each_prop(props: &Props, buffer: &mut Vec<u8>, visit: impl FnMut(&str, &str)) {
    struct Members<F>(F);

    impl<'de, F: FnMut(&str, &str)> Visitor<'de> for Members<F> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
            while let Some((key, value)) = members.next_entry::<&str, &RawValue>()? {
                // Which module draws an app's component matters only to the page.
                if key != "catalog" {
                    self.0(key, value.get());
                }
            }
            Ok(())
        }
    }
    buffer.clear();
    write_json(&mut *buffer, props);
    let mut reader = serde_json::Deserializer::from_slice(buffer);
    reader.deserialize_map(Members(visit)).expect("properties are written as an object");
}

/// What the user reads is quoted and has no name. State is `name=value`, or a bare name if true.
fn write_prop(out: &mut String, key: &str, json: &str) {
    let unquoted = json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match (key, json) {
        ("id" | "text" | "label" | "reason", _) => out.extend([" ", json]),
        ("value", _) => out.extend([" value=", json]),
        (_, "true") => out.extend([" ", key]),
        _ => out.extend([" ", key, "=", unquoted.filter(|text| is_word(text)).unwrap_or(json)]),
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// Escapes the control characters that JSON lets through, because a terminal would act on them.
pub(crate) fn printable(text: String) -> String {
    let is_control = |character: char| ('\u{7f}'..='\u{9f}').contains(&character);
    if !text.contains(is_control) {
        return text;
    }
    text.chars().fold(String::new(), |mut out, character| {
        match is_control(character) {
            true => _ = write!(out, "\\u{:04x}", u32::from(character)),
            false => out.push(character),
        }
        out
    })
}
