//! Finds the A2UI messages inside what a transport or a tool has put around them.

use crate::catalog::EASEL_CATALOG_ID;
use crate::limits;
use crate::model::Model;
use crate::pointer::push_segment;
use crate::problem::{Problem, Severity, code, quotable};
use crate::value::{Map, Str, Value};
use crate::version::MESSAGE_KEYS;

/// The members of A2A, AG-UI, MCP and Genkit objects that can lead to A2UI. An A2A task's `history`
/// is not among them, because its messages have been applied before.
const CARRIERS: &str = "result task statusUpdate artifactUpdate status message artifact artifacts \
    parts data content contents resource a2ui_operations operations envelopes messages";
/// The members that only such an object has. Without one, an object is no wrapper.
const SIGNS: &str = "jsonrpc task statusUpdate artifactUpdate artifacts parts resource mimeType \
    mediaType a2ui_operations operations envelopes";
const A2A_KINDS: &str = "task message status-update artifact-update data text file";
/// How the types of AG-UI's events begin.
const AG_UI_EVENTS: &str = "RUN_ STEP_ TEXT_MESSAGE_ TOOL_CALL_ STATE_ MESSAGES_ ACTIVITY_ \
    REASONING_ THINKING_ CUSTOM RAW";
/// How the types of the events in a model provider's stream begin.
const PROVIDER_EVENTS: &str = "message_start message_delta message_stop content_block_ response.";
/// The order in which the parts of a message with several keys can be applied.
const ORDER: &str = "deleteSurface createSurface updateComponents updateDataModel surfaceUpdate \
    dataModelUpdate beginRendering";

#[derive(Default)]
pub(crate) struct Unwrapped {
    /// Each with the JSON pointer to it.
    pub messages: Vec<(Str, Value)>,
    pub problems: Vec<Problem>,
}

struct Search<'a> {
    model: &'a Model,
    found: Unwrapped,
    /// The memory that JSON inside strings may still take.
    room: usize,
    /// An AG-UI snapshot has all of its surfaces each time, so they replace those that exist.
    is_snapshot: bool,
}

fn message_keys(map: &Map) -> usize {
    MESSAGE_KEYS.iter().filter(|(key, ..)| map.given(key).is_some()).count()
}

fn starts_with_any(text: Option<&str>, starts: &str) -> bool {
    text.is_some_and(|text| starts.split(' ').any(|start| text.starts_with(start)))
}

/// Whether it has the form of one message, and so needs no unwrapping.
pub(crate) fn is_plain_message(value: &Value) -> bool {
    value.as_map().is_none_or(|map| message_keys(map) == 1)
}

/// Anything that is no known wrapper comes back as it is, for validation to refuse.
pub(crate) fn unwrap(value: Value, model: &Model) -> Unwrapped {
    let (kind, has) = (value.get_str("type"), |key| value.get(key).is_some());
    let refusal = if has("choices") || has("candidates") || starts_with_any(kind, PROVIDER_EVENTS) {
        Some("this is a model provider's event; feed the text of its deltas to a stream".into())
    } else if kind == Some("ACTIVITY_DELTA") && value.get_str("activityType").is_some_and(is_a2ui) {
        Some("an AG-UI delta needs its snapshot; apply the patch, and push the result".into())
    } else {
        let cause = value
            .get("error")
            .filter(|_| has("jsonrpc"))
            .and_then(|error| error.get_str("message"));
        let cause = cause.or(value.get_str("message").filter(|_| kind == Some("RUN_ERROR")));
        cause.map(|cause| format!("the agent sent an error: {}", quotable(cause)))
    };
    if let Some(reason) = refusal {
        return Unwrapped {
            problems: vec![Problem::error(code::VALIDATION, reason)],
            messages: vec![],
        };
    }
    let is_wrapper = SIGNS.split_whitespace().any(has)
        || value.get("metadata").is_some_and(|metadata| metadata.get("mimeType").is_some())
        || value
            .get_str("kind")
            .is_some_and(|kind| A2A_KINDS.split(' ').any(|known| known == kind))
        || starts_with_any(kind, AG_UI_EVENTS);
    let (room, is_snapshot) = (limits::MESSAGE_BYTES / 2, kind == Some("ACTIVITY_SNAPSHOT"));
    let mut search = Search { model, found: Unwrapped::default(), room, is_snapshot };
    let original = (!is_wrapper && value.bytes() < limits::SPARE_BYTES).then(|| value.clone());
    search.look_in(value, &Str::default(), 0);
    if !is_wrapper && search.found.messages.is_empty() {
        search.found.messages.push((Str::default(), original.unwrap_or_default()));
    }
    search.found
}

fn is_a2ui(media_type: &str) -> bool {
    media_type.contains("a2ui")
}

impl Search<'_> {
    fn look_in(&mut self, value: Value, pointer: &Str, depth: usize) {
        let below = |key: &str| {
            let mut below = pointer.clone();
            push_segment(&mut below, key);
            below
        };
        match value {
            _ if depth > limits::JSON_DEPTH => {}
            Value::List(mut list) => {
                for (n, item) in
                    list.items_mut().drain(..).enumerate().filter(|(_, item)| item.is_container())
                {
                    self.look_in(item, &below(&n.to_string()), depth + 1);
                }
            }
            Value::Map(map) if message_keys(&map) > 0 => self.split(map, pointer),
            Value::Map(map) if map.get("surfaceId").and(map.get("components")).is_some() => {
                self.expand_tool_call(map, pointer)
            }
            Value::Map(mut map) => {
                let media_type =
                    map.get("mimeType").and_then(Value::as_str).filter(|own| is_a2ui(own));
                if let Some(text) = media_type.and(map.get("text")).and_then(Value::as_str) {
                    return self.parse(text, &below("text"), depth + 1);
                }
                for key in CARRIERS.split_whitespace() {
                    if let Some(inner) = map.get_mut(key).filter(|inner| inner.is_container()) {
                        self.look_in(std::mem::take(inner), &below(key), depth + 1);
                    }
                }
            }
            _ => {}
        }
    }

    /// The text is one JSON value, or has one on each line.
    fn parse(&mut self, text: &str, pointer: &Str, depth: usize) {
        let mut parse = |text| Value::parse_in(text, limits::JSON_DEPTH, &mut self.room);
        let parsed = parse(text).or_else(|error| {
            let lines = text.lines().filter(|line| !line.trim().is_empty());
            lines.map(&mut parse).collect::<Result<Value, _>>().map_err(|_| error)
        });
        match parsed {
            Ok(value) => self.look_in(value, pointer, depth),
            Err(error) => {
                let reason = format!("the A2UI in this text is not JSON: {error}");
                self.note(Severity::Error, pointer, reason);
            }
        }
    }

    fn note(&mut self, severity: Severity, pointer: &Str, reason: String) {
        if self.found.problems.len() < limits::DIAGNOSTICS {
            let problem = Problem::new(severity, code::VALIDATION, reason);
            self.found.problems.push(Problem { pointer: pointer.clone(), ..problem });
        }
    }

    fn add(&mut self, pointer: &Str, version: Option<&Value>, key: &str, body: Value) {
        let version = version.map(|version| ("version".into(), version.clone()));
        let message = version.into_iter().chain([(key.into(), body)]).collect();
        self.found.messages.push((pointer.clone(), Value::Map(message)));
    }

    fn split(&mut self, mut map: Map, pointer: &Str) {
        let version = map.get("version").filter(|version| !version.is_container()).cloned();
        let created = map.get("createSurface").and_then(|body| body.get("surfaceId"));
        if let Some(id) = created.filter(|_| self.is_snapshot) {
            self.add(
                pointer,
                version.as_ref(),
                "deleteSurface",
                Value::map([("surfaceId", id.clone())]),
            );
        }
        let keys: Vec<_> =
            ORDER.split_whitespace().filter(|key| map.given(key).is_some()).collect();
        if keys.len() < 2 || keys.len() < message_keys(&map) {
            return self.found.messages.push((pointer.clone(), Value::Map(map)));
        }
        let reason = format!("send `{}` in a message each", keys.join("` and `"));
        self.note(Severity::Warning, pointer, reason);
        for key in keys {
            let body = map.get_mut(key).map(std::mem::take).unwrap_or_default();
            self.add(pointer, version.as_ref(), key, body);
        }
    }

    /// The arguments of AG-UI's tool `render_a2ui`, which describe one surface.
    fn expand_tool_call(&mut self, mut map: Map, pointer: &Str) {
        let mut take = |key| map.get_mut(key).map(std::mem::take).filter(|value| !value.is_null());
        let (id, version) = (take("surfaceId").unwrap_or_default(), take("version"));
        let body = |key, value| Value::map([("surfaceId", id.clone()), (key, value)]);
        if id
            .as_str()
            .and_then(|id| self.model.surface(id))
            .is_none_or(|surface| surface.is_draft())
        {
            let catalog = take("catalogId").unwrap_or_else(|| EASEL_CATALOG_ID.into());
            self.add(pointer, version.as_ref(), "createSurface", body("catalogId", catalog));
        }
        let components = take("components").unwrap_or_default();
        self.add(pointer, version.as_ref(), "updateComponents", body("components", components));
        if let Some(data) = take("data").or_else(|| take("dataModel")) {
            self.add(pointer, version.as_ref(), "updateDataModel", body("value", data));
        }
    }
}
