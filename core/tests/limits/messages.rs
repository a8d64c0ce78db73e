//! A2UI 1.0 for the tests to push.

use serde_json::{Value, json};

pub fn message(key: &str, body: Value) -> String {
    json!({"version": "1.0", key: body}).to_string() + "\n"
}

pub fn create(id: &str, components: Value, data: Value) -> String {
    message("createSurface", json!({"surfaceId": id, "components": components, "dataModel": data}))
}

pub fn surface(components: Value, data: Value) -> String {
    create("s", components, data)
}

pub fn update(components: Value) -> String {
    message("updateComponents", json!({"surfaceId": "s", "components": components}))
}

pub fn write(path: &str, value: Value) -> String {
    message("updateDataModel", json!({"surfaceId": "s", "path": path, "value": value}))
}

pub fn text(id: &str, text: impl Into<Value>) -> Value {
    json!({"id": id, "component": "Text", "text": text.into()})
}

pub fn column(id: &str, children: Value) -> Value {
    json!({"id": id, "component": "Column", "children": children})
}

/// A column with a `child` for each row at `path`.
pub fn rows(id: &str, child: &str, path: &str) -> Value {
    column(id, json!({"componentId": child, "path": path}))
}

/// A root that holds `copies` of one text.
pub fn repeated(copies: usize, content: Value) -> Value {
    json!([column("root", json!(vec!["a"; copies])), text("a", content)])
}

/// Each level refers `copies` times to the next.
pub fn chain(depth: usize, copies: usize) -> Value {
    let id = |level: usize| if level == 0 { "root".into() } else { format!("c{level}") };
    let levels = (0..depth - 1).map(|level| column(&id(level), json!(vec![id(level + 1); copies])));
    levels.chain([text(&id(depth - 1), "end")]).collect()
}

pub fn bind(path: &str) -> Value {
    json!({"@path": path})
}

pub fn call(name: &str, args: Value) -> Value {
    json!({"@call": name, "args": args})
}

pub fn format(template: impl Into<Value>) -> Value {
    call("formatString", json!({"value": template.into()}))
}

pub fn regex(value: impl Into<Value>, pattern: &str) -> Value {
    call("regex", json!({"value": value.into(), "pattern": pattern}))
}

/// An expression that uses up all that a component may build, without the work of building it.
pub fn spendthrift() -> Value {
    call("formatDate", json!({"value": 0, "format": "-".repeat(120_000)}))
}
