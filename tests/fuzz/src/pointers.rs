//! Writes and deletes at any path, beside a plain model of what the manual says that they do.

use easel_core::a2ui::{Engine, Mode};
use serde_json::{Value, json};

use crate::{Check, on_text};

/// Each line is a sign and a path. `-` deletes, and the others choose what is written.
pub fn start() -> Check {
    on_text(|input| {
        let (mut engine, mut model) = (Engine::default(), json!({}));
        let create = r#"{"version":"1.0","createSurface":{"surfaceId":"s","dataModel":{}}}"#;
        engine.push(create, Mode::Lenient).unwrap();
        let mut writes = String::new();
        for (sign, path) in input.lines().filter_map(|line| line.split_at_checked(1)) {
            let value = match sign {
                "-" => Value::Null,
                "[" => json!([1, {"a": 2}]),
                "{" => json!({"a": [3], "0": 4, "b/~": {}}),
                _ => json!(sign),
            };
            let body = json!({"surfaceId": "s", "path": path, "value": value});
            let message = json!({"version": "1.0", "updateDataModel": body}).to_string();
            let expected = after(&model, path, value);
            let pushed = engine.push(&message, Mode::Lenient);
            assert_eq!(pushed.is_ok(), expected.is_some(), "{message}: {pushed:?}");
            model = expected.unwrap_or(model);
            assert_eq!(engine.data("s").unwrap(), model.to_string(), "{message}");
            writes += &message;
        }
        // Each write must also be undone exactly, down to the order of keys.
        engine.push(&(writes + "{"), Mode::Lenient).unwrap_err();
        assert_eq!(engine.data("s").unwrap(), model.to_string());
    })
}

/// The data after a write, or `None` if it must be refused.
fn after(data: &Value, path: &str, value: Value) -> Option<Value> {
    let path = if path == "." { "" } else { path.strip_prefix("./").unwrap_or(path) };
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    let keys: Vec<_> = segments.map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
    let is_escaped = path.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']));
    let mut data = (is_escaped && keys.len() <= 32).then(|| data.clone())?;
    match value {
        Value::Null if keys.is_empty() => data = json!({}),
        Value::Null => _ = delete(&mut data, &keys),
        value => {
            let mut skips = 10_000;
            *keys.iter().try_fold(&mut data, |parent, key| place(parent, key, &mut skips))? = value
        }
    }
    Some(data)
}

/// The place under `key`, made if need be. The items that it skips are taken from `skips`.
fn place<'a>(parent: &'a mut Value, key: &str, skips: &mut usize) -> Option<&'a mut Value> {
    if parent.is_null() {
        *parent = if key == "-" || index(key).is_some() { json!([]) } else { json!({}) };
    }
    match parent {
        Value::Object(members) => Some(members.entry(key).or_insert(Value::Null)),
        Value::Array(items) => {
            let at = if key == "-" { items.len() } else { index(key)? };
            *skips = skips.checked_sub(at.saturating_sub(items.len()))?;
            items.resize(items.len().max(at + 1), Value::Null);
            items.get_mut(at)
        }
        _ => None,
    }
}

fn delete(parent: &mut Value, keys: &[String]) -> Option<Value> {
    match (parent, keys) {
        (Value::Object(members), [key]) => members.shift_remove(key),
        (Value::Array(items), [key]) => items.get_mut(index(key)?).map(Value::take),
        (Value::Object(members), [key, rest @ ..]) => delete(members.get_mut(key)?, rest),
        (Value::Array(items), [key, rest @ ..]) => delete(items.get_mut(index(key)?)?, rest),
        _ => None,
    }
}

fn index(key: &str) -> Option<usize> {
    key.parse().ok().filter(|index: &usize| index.to_string() == key)
}
