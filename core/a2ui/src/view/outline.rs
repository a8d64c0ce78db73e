//! What a user would see, for agents and tests: every row, and no secret.

use std::fmt::Write;

use super::resolve::{Child, Resolved, Resolver};
use crate::eval::{Environment, Evaluator};
use crate::model::{Secrets, Surface};
use crate::report::Error;
use crate::value::{Str, Value};
use crate::{limits, markdown};

/// Properties that only the page needs.
const DRAWING_ONLY: [&str; 5] = ["svg", "filled", "catalog", "path", "reading"];

pub(crate) struct Outline<'a> {
    env: &'a Environment,
    id: &'a Str,
    surface: &'a Surface,
    secrets: Secrets,
    nodes: usize,
    /// Bytes that expressions have copied or built.
    spent: u64,
    out: &'a mut String,
}

impl<'a> Outline<'a> {
    pub(crate) fn new(
        env: &'a Environment,
        id: &'a Str,
        surface: &'a Surface,
        out: &'a mut String,
    ) -> Self {
        Self { env, id, surface, secrets: Secrets::of(surface), nodes: 0, spent: 0, out }
    }

    /// One indented line for each component.
    pub(crate) fn write_text(mut self) -> Result<(), Error> {
        self.text(Resolved::surface(self.id, self.surface), "", 0)
    }

    /// One object, with its children inside it.
    pub(crate) fn write_json(mut self) -> Result<(), Error> {
        self.json(Resolved::surface(self.id, self.surface), self.id, 0)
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
            return Ok(Resolved::bare("Pending"));
        };
        let mut eval = Evaluator::new(self.env, self.id, self.surface, &child.scope);
        eval.secrets = Some(&self.secrets);
        let mut resolved = Resolver::new(eval, component, &child.scope).resolve();
        self.spent += resolved.trace.spent as u64;
        resolved.props.retain(|(key, _)| !DRAWING_ONLY.contains(key));
        if let Some(text) = resolved.props.first_mut().filter(|(key, _)| *key == "md") {
            *text = ("text", markdown::plain_text(&text.1).into());
        }
        Ok(resolved)
    }

    fn text(&mut self, node: Resolved, id: &str, depth: usize) -> Result<(), Error> {
        let name = node.prop("name").as_str().filter(|_| node.kind == "Custom");
        self.out.extend(std::iter::repeat_n("  ", depth).chain([name.unwrap_or(node.kind)]));
        for (key, value) in &node.props {
            match (*key, value) {
                ("name", _) if name.is_some() => {}
                ("props", Value::Map(props)) => {
                    props.iter().for_each(|(key, value)| write_prop(self.out, key, value))
                }
                _ => write_prop(self.out, key, value),
            }
        }
        if !id.is_empty() {
            _ = write!(self.out, " #{}", id.escape_debug());
        }
        self.out.push('\n');
        node.children.iter().try_for_each(|child| {
            let resolved = self.resolve(child, depth + 1)?;
            self.text(resolved, &child.component, depth + 1)
        })
    }

    fn json(&mut self, node: Resolved, id: &str, depth: usize) -> Result<(), Error> {
        _ = write!(self.out, r#"{{"component":"{}","id":{}"#, node.kind, Value::from(id).to_json());
        for (key, value) in node.props.iter().filter(|(key, _)| *key != "id") {
            _ = write!(self.out, r#","{key}":{}"#, value.to_json());
        }
        for (position, child) in node.children.iter().enumerate() {
            self.out.push_str(if position == 0 { r#","children":["# } else { "," });
            let resolved = self.resolve(child, depth + 1)?;
            self.json(resolved, &child.component, depth + 1)?;
        }
        self.out.push_str(if node.children.is_empty() { "}" } else { "]}" });
        Ok(())
    }
}

/// Escapes the control characters that JSON lets through, on which a terminal would act.
pub(crate) fn printable(text: String) -> String {
    let is_raw = |character: char| ('\u{7f}'..='\u{9f}').contains(&character);
    if !text.contains(is_raw) {
        return text;
    }
    text.chars().fold(String::new(), |mut out, character| {
        match is_raw(character) {
            true => _ = write!(out, "\\u{:04x}", u32::from(character)),
            false => out.push(character),
        }
        out
    })
}

/// What the user reads is quoted and has no name. State is `name=value`, or a bare name if true.
fn write_prop(out: &mut String, key: &str, value: &Value) {
    let is_word = |text: &str| {
        !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    _ = match (key, value) {
        ("id" | "text" | "label" | "reason", _) => write!(out, " {}", value.to_json()),
        ("value", _) => write!(out, " value={}", value.to_json()),
        (_, Value::Bool(true)) => write!(out, " {key}"),
        (_, Value::Text(word)) if is_word(word) => write!(out, " {key}={word}"),
        _ => write!(out, " {key}={}", value.to_json()),
    };
}
