//! Reads a message's outer object, to find its kind (such as `createSurface`) and its version.

use crate::problem::{At, Problem, Problems, Severity, code, nearest, quotable};
use crate::value::{Map, Value};
use crate::version::{MESSAGE_KEYS, Version};

const ACCEPTED_SHAPES: &str = "a message is {\"version\":\"v0.9\" or \"1.0\", KEY:{\"surfaceId\":…}} \
    with one KEY of createSurface, updateComponents, updateDataModel, deleteSurface; or, in v0.8, \
    {KEY:{\"surfaceId\":…}} with one of surfaceUpdate, dataModelUpdate, beginRendering, deleteSurface";

pub(super) struct Envelope {
    pub key: &'static str,
    pub body: Map,
    pub version: Version,
    /// Whether `version` is written exactly as the schema requires, which for v0.8 means absent.
    pub exact: bool,
}

impl Envelope {
    /// Splits `message` into its kind, body and version. A message that states no version can
    /// inherit that of its surface, which `surface_version` looks up by id.
    pub(super) fn open(
        message: Value,
        surface_version: impl Fn(&str) -> Option<Version>,
        problems: &mut Problems,
    ) -> Result<Self, Problem> {
        let Value::Map(mut map) = message else { return Err(invalid(ACCEPTED_SHAPES)) };
        let mut present = MESSAGE_KEYS.iter().filter(|(key, ..)| map.given(key).is_some());
        let null = || MESSAGE_KEYS.iter().find(|(key, ..)| map.get(key).is_some());
        let Some(&(key, first, last)) = present.next().or_else(null) else {
            return Err(not_a2ui(&map));
        };
        if let Some((second, ..)) = present.next() {
            let reason =
                format!("one message holds both `{key}` and `{second}`; send two messages");
            return Err(invalid(reason).at(&At::Root.key(second)));
        }
        let mut body = match map.remove(key).map(|removed| removed.value) {
            Some(Value::Map(body)) => body,
            _ => return Err(invalid(format!("`{key}` must be an object")).at(&At::Root.key(key))),
        };
        let stated = map.remove("version").map(|removed| removed.value);
        for (other, value) in map.iter() {
            if other == "surfaceId" && body.get(other).is_none() {
                body.insert(other.clone(), value.clone());
            }
            let reason =
                format!("a message has only `version` and `{key}`, not `{}`", quotable(other));
            problems.push(
                Problem::new(Severity::Warning, code::VALIDATION, reason).at(&At::Root.key(other)),
            );
        }
        let at_version = At::Root.key("version");
        let version = match &stated {
            Some(stated) => Version::parse(&stated.to_text()).ok_or_else(|| {
                let reason = format!(
                    "`{}` is not a version; use v0.9, v0.9.1 or 1.0",
                    quotable(&stated.to_text())
                );
                invalid(reason).at(&at_version)
            })?,
            None if first == Version::V08 => first,
            None => {
                let surface =
                    body.get("surfaceId").and_then(Value::as_str).and_then(surface_version);
                surface
                    .filter(|_| key != "createSurface")
                    .unwrap_or_else(|| implied_version(&body))
                    .max(first)
            }
        };
        if !(first..=last).contains(&version) {
            let reason = format!("{} has no `{key}`; {ACCEPTED_SHAPES}", version.name());
            return Err(invalid(reason).at(&At::Root.key(key)));
        }
        let official = (version != Version::V08).then(|| version.name());
        let exact = stated.as_ref().map(Value::as_str) == official.map(Some);
        if !exact {
            problems.add(Severity::Tolerated, || {
                let reason =
                    official.map(|name| format!("the message needs \"version\":\"{name}\""));
                invalid(reason.unwrap_or("a v0.8 message has no `version`".into())).at(&at_version)
            });
        }
        Ok(Self { key, body, version, exact })
    }
}

fn invalid(reason: impl Into<String>) -> Problem {
    Problem::error(code::VALIDATION, reason)
}

fn not_a2ui(map: &Map) -> Problem {
    let Some((key, _)) = map.iter().find(|(key, _)| key != "version") else {
        return invalid(format!("this is not A2UI: {ACCEPTED_SHAPES}"));
    };
    let reason = format!("`{}` is not an A2UI message: {ACCEPTED_SHAPES}", quotable(key));
    invalid(reason)
        .at(&At::Root.key(key))
        .suggesting(nearest(key, MESSAGE_KEYS.map(|(key, ..)| key)))
}

/// Guesses the version of a message that states none and has no surface to inherit it from.
fn implied_version(body: &Map) -> Version {
    let catalog = body.get("catalogId").and_then(Value::as_str).unwrap_or_default();
    let inline = body.given("components").or(body.given("dataModel")).is_some();
    if inline || catalog.contains("v1_0") { Version::V1 } else { Version::V09 }
}
