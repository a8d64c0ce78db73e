//! Messages from a renderer to its agent. They are never applied, only checked.

use super::Decoder;
use crate::catalog::{Field, Format, Object, Shape};
use crate::problem::{At, Problems, Severity, code};
use crate::value::Value;
use crate::version::Version;

const REPLY_KEYS: [&str; 5] =
    ["userAction", "action", "error", "callAgentFunction", "rendererFunctionResponse"];

pub(super) fn is_reply(message: &Value) -> bool {
    REPLY_KEYS.iter().any(|key| message.get(key).is_some())
}

pub(super) fn check(message: &Value, decoder: &Decoder) -> Problems {
    let version = message.get_str("version").and_then(Version::parse).unwrap_or(Version::V08);
    let mut checker = decoder.checker(version, None);
    let text = |name: &str| Field::required(name, Shape::text());
    let opaque = |name: &str| Field::optional(name, Shape::Opaque);
    let (key, body) = REPLY_KEYS
        .iter()
        .find_map(|key| Some((*key, message.get(key)?)))
        .unwrap_or(("action", message));
    let at = At::Root.key(key);
    let shape = match (key, version) {
        ("userAction", Version::V08) | ("action", Version::V09 | Version::V091 | Version::V1) => {
            let mut fields = Vec::from(["name", "surfaceId", "sourceComponentId"].map(text));
            fields.push(Field::required("timestamp", Shape::formatted(Format::DateOrTime)));
            fields.push(Field::required("context", Shape::open_object([])));
            fields.extend(
                (version == Version::V1).then(|| Field::optional("metadata", Shape::metadata())),
            );
            Some(Shape::open_object(fields))
        }
        ("error", Version::V08) => Some(Shape::open_object([])),
        ("error", _)
            if [code::VALIDATION, code::PARENT, code::CHILD]
                .map(Some)
                .contains(&body.get_str("code")) =>
        {
            Some(Shape::object(["code", "surfaceId", "path", "message"].map(text)))
        }
        ("error", _) => {
            let of_call = version == Version::V1 && body.get("functionCallId").is_some();
            if of_call && body.get("surfaceId").is_some() {
                checker.report(Severity::Error, &at, || {
                    "an error has `surfaceId` or `functionCallId`, never both".into()
                });
            }
            Some(Shape::open_object(
                ["code", "message", if of_call { "functionCallId" } else { "surfaceId" }].map(text),
            ))
        }
        ("callAgentFunction", Version::V1) => Some(Shape::object([
            text("surfaceId"),
            text("functionCallId"),
            Field::required("callFunction", Shape::Call),
        ])),
        ("rendererFunctionResponse", Version::V1) => {
            if let Some(body) = body.as_map() {
                checker.function_result(body, &at);
            }
            Some(Shape::object([text("functionCallId"), opaque("value"), opaque("error")]))
        }
        _ => None,
    };
    let stated = (version != Version::V08)
        .then(|| Field::required("version", Shape::one_of(version.name())));
    let envelope =
        Object::of(stated.into_iter().chain(shape.map(|shape| Field::required(key, shape))));
    checker.check(&Shape::Object(Box::new(envelope)), message, &At::Root);
    checker.problems
}
