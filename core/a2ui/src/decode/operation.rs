//! Checks the body of each kind of message, and turns it into an `Operation`.

use std::sync::LazyLock;

use super::{Checker, Operation};
use crate::catalog::{Field, Object, Shape, Standing};
use crate::expr::{Expr, Members, member};
use crate::model::{Header, Origin};
use crate::pointer::Path;
use crate::problem::{At, Severity, quotable};
use crate::value::{Map, Value};
use crate::version::{MESSAGE_KEYS, Version};

/// The members that the body of the message `key` may have. The checker skips the value of a
/// `Shape::Opaque` member, which `Checker::operation` then reads itself.
fn body_shape(key: &str, version: Version) -> &'static Object {
    static SHAPES: LazyLock<[[Object; 2]; MESSAGE_KEYS.len()]> = LazyLock::new(|| {
        MESSAGE_KEYS.map(|(key, ..)| [false, true].map(|is_v1| build_shape(key, is_v1)))
    });
    let index = MESSAGE_KEYS.iter().position(|(known, ..)| *known == key).unwrap_or_default();
    &SHAPES[index][usize::from(version == Version::V1)]
}

fn build_shape(key: &str, is_v1: bool) -> Object {
    let opaque = |name: &str| Field::optional(name, Shape::Opaque);
    let in_v1 = |own: bool, field: Field| {
        field.standing(if own == is_v1 { Standing::Own } else { Standing::Foreign })
    };
    let catalog = Field::optional("catalogId", Shape::text());
    let mut fields = match key {
        "beginRendering" => vec![opaque("root"), catalog, opaque("styles")],
        "surfaceUpdate" | "updateComponents" => vec![opaque("components")],
        "dataModelUpdate" => vec![opaque("path"), opaque("contents")],
        "createSurface" => vec![
            Field { required: !is_v1, ..catalog },
            Field::optional("sendDataModel", Shape::Bool),
            in_v1(false, opaque("theme")),
            in_v1(true, opaque("components")),
            in_v1(true, opaque("dataModel")),
            in_v1(true, Field::optional("metadata", Shape::metadata())),
        ],
        "updateDataModel" => vec![opaque("path"), Field { required: is_v1, ..opaque("value") }],
        "callRendererFunction" => vec![opaque("functionCallId"), opaque("callFunction")],
        "agentFunctionResponse" => {
            return Object::of(["functionCallId", "value", "error"].map(opaque));
        }
        _ => Vec::new(),
    };
    fields.push(opaque("surfaceId"));
    Object::of(fields)
}

fn take(body: &mut Map, key: &str) -> Option<Value> {
    body.get_mut(key).map(std::mem::take)
}

impl Checker<'_> {
    pub(super) fn operation(
        &mut self,
        key: &str,
        body: &mut Map,
        origin: Origin,
        at: &At,
    ) -> Option<Operation> {
        let shape = body_shape(key, self.version);
        let members = self.members(shape, body, key, at);
        Some(match key {
            "beginRendering" => {
                let root = Some(self.text_member(body, "root", key, at)?);
                Operation::Begin(Header { root, ..self.header(body, "styles", &members, at) })
            }
            "createSurface" => {
                let header = self.header(body, "theme", &members, at);
                let list = self.optional(body, "components", at);
                let components =
                    list.map(|list| self.components(list, origin, &at.key("components")));
                let data = self.optional(body, "dataModel", at);
                if let Some(data) = data.as_ref().filter(|data| data.as_map().is_none()) {
                    let reason = || format!("expected an object, found {}", data.kind());
                    self.report(Severity::Error, &at.key("dataModel"), reason);
                }
                Operation::Create { header, components: components.unwrap_or_default(), data }
            }
            "surfaceUpdate" | "updateComponents" => {
                let list = self.needed(body, "components", key, at)?;
                Operation::Components(self.components(list, origin, &at.key("components")))
            }
            "dataModelUpdate" | "updateDataModel" => self.write(key, shape, body, at)?,
            "callRendererFunction" => self.renderer_call(key, body, at)?,
            "agentFunctionResponse" => {
                let id = self.text_member(body, "functionCallId", key, at)?;
                Operation::Answer { id, result: self.function_result(body, at)? }
            }
            _ => Operation::Delete,
        })
    }

    fn optional(&mut self, body: &mut Map, name: &str, at: &At) -> Option<Value> {
        let value = take(body, name)?;
        if value.is_null() {
            self.unused_member(&at.key(name));
        }
        Some(value).filter(|value| !value.is_null())
    }

    fn needed(&mut self, body: &mut Map, name: &str, owner: &str, at: &At) -> Option<Value> {
        let value = take(body, name);
        if value.is_none() {
            self.report(Severity::Error, at, || format!("{owner} needs `{name}`"));
        }
        value
    }

    fn header(&mut self, body: &Map, theme_key: &str, members: &Members, at: &At) -> Header {
        let catalog = self.catalog;
        let theme = body
            .get(theme_key)
            .and_then(|theme| self.check(&catalog.theme, theme, &at.key(theme_key)));
        let literals = theme.iter().flat_map(Expr::members);
        let theme = literals.filter_map(|(key, expr)| Some((key.clone(), expr.literal()?.clone())));
        Header {
            version: self.version,
            catalog_id: self.catalog_id.map(Into::into),
            root: Some("root".into()),
            theme: Value::Map(theme.collect()),
            send_data_model: member(members, "sendDataModel")
                .and_then(Expr::literal)
                .is_some_and(Value::to_bool),
        }
    }

    fn write(&mut self, key: &str, shape: &Object, body: &mut Map, at: &At) -> Option<Operation> {
        let path = body.get("path").filter(|path| !path.is_null());
        let path = path.map_or(Some(Path::root()), |path| self.path(path, &at.key("path")))?;
        if self.version == Version::V08 {
            let contents = self.needed(body, "contents", key, at)?;
            return Some(Operation::Write {
                path,
                value: Some(self.contents(&contents, &at.key("contents"))),
            });
        }
        let value = take(body, "value");
        // Leaving `value` out deletes, which is not what an agent that misnamed it wants.
        let misnamed = body.iter().find(|(name, _)| shape.field(name).is_none());
        if let Some((name, _)) = misnamed.filter(|_| value.is_none()) {
            let reason =
                || (format!("the data goes in `value`, not `{}`", quotable(name)), Some("value"));
            self.suggest(Severity::Error, &at.key(name), reason);
        }
        let deletes = self.version == Version::V1;
        Some(Operation::Write { path, value: value.filter(|value| !(deletes && value.is_null())) })
    }

    /// Checks only the form of a `callRendererFunction`. An unknown or forbidden function is found
    /// later, in `rpc.rs`, so that the agent gets an error response to its call.
    fn renderer_call(&mut self, key: &str, body: &mut Map, at: &At) -> Option<Operation> {
        let id = self.text_member(body, "functionCallId", key, at)?;
        let call = self.needed(body, "callFunction", key, at)?;
        let at = at.key("callFunction");
        let Value::Map(call) = call else {
            return self.check(&Shape::Call, &call, &at).and(None);
        };
        let name_key = if call.get("call").is_some() { "call" } else { "@call" };
        self.check_spelling(name_key, &at);
        self.text_member(&call, name_key, "callFunction", &at)?;
        self.text_member(&call, "catalogId", "callFunction", &at)?;
        if call.get("args").is_some_and(|args| args.as_map().is_none()) {
            self.report(Severity::Error, &at.key("args"), || "`args` must be an object".into());
        }
        Some(Operation::Call { id, call })
    }

    pub(super) fn function_result(&mut self, body: &Map, at: &At) -> Option<Result<Value, String>> {
        match (body.get("value"), body.get("error")) {
            (Some(value), None) => Some(Ok(value.clone())),
            (None, Some(Value::Map(error))) => {
                let at = at.key("error");
                self.refuse_other_keys(
                    error,
                    |key| key == "code" || key == "message",
                    "an error",
                    &at,
                );
                let code = self.text_member(error, "code", "an error", &at)?;
                Some(Err(format!(
                    "{code}: {}",
                    self.text_member(error, "message", "an error", &at)?
                )))
            }
            _ => {
                self.report(Severity::Error, at, || {
                    "a response has either `value` or an `error` object".into()
                });
                None
            }
        }
    }
}
