//! Validates an A2UI message of any version, and turns it into one operation on the model.

mod call;
mod checker;
mod component;
mod contents;
mod dynamic;
mod envelope;
mod operation;
mod reply;
mod rules;
mod steps;
mod structure;
mod template;

use std::sync::Arc;

use crate::catalog::{Catalogs, EASEL_CATALOG_ID};
use crate::model::{Component, Header, Model, Origin};
use crate::pointer::Path;
use crate::problem::{At, Problems, Severity};
use crate::report::Mode;
use crate::value::{Map, Str, Value};
use crate::version::Version;
pub(crate) use checker::{Checker, is_color};
pub(crate) use component::give_back;
use envelope::Envelope;

/// The surface for a v0.8 message or an Express block that names none, unless exactly one exists.
pub(crate) const DEFAULT_SURFACE: &str = "main";

pub(crate) enum Operation {
    Create {
        header: Header,
        components: Vec<Arc<Component>>,
        data: Option<Value>,
    },
    /// v0.8's `beginRendering`, which names the root. It may come before or after the components.
    Begin(Header),
    Components(Vec<Arc<Component>>),
    /// Sets the data at `path`, or deletes it if `value` is `None`.
    Write {
        path: Path,
        value: Option<Value>,
    },
    Delete,
    /// The agent calls one of the app's functions.
    Call {
        id: Str,
        call: Map,
    },
    /// The agent answers a call.
    Answer {
        id: Str,
        result: Result<Value, String>,
    },
}

/// A decoded message. `operation` is `None` if decoding found any error.
#[derive(Default)]
pub(crate) struct Message {
    pub key: &'static str,
    pub version: Version,
    pub surface: Str,
    pub operation: Option<Operation>,
    pub problems: Problems,
}

pub(crate) struct Decoder<'a> {
    pub catalogs: &'a Catalogs,
    pub model: &'a Model,
    pub mode: Mode,
    /// Whether to check only what the official schemas check, as strict validation does. Unknown
    /// catalogs are then no error, and a renderer's replies are checked too.
    pub schemas_only: bool,
    /// The memory that the message may take once it is decoded.
    pub room: usize,
    /// The surface of the input's latest message.
    pub latest_surface: Option<&'a str>,
}

impl<'a> Decoder<'a> {
    pub(crate) fn decode(&self, message: Value, origin: Origin) -> Message {
        let mut problems = Problems::new(self.mode);
        if self.schemas_only && reply::is_reply(&message) {
            return Message { problems: reply::check(&message, self), ..Message::default() };
        }
        let version_of = |id: &str| Some(self.model.surface(id)?.header.version);
        let Envelope { key, mut body, version, exact } =
            match Envelope::open(message, version_of, &mut problems) {
                Ok(envelope) => envelope,
                Err(problem) => {
                    problems.push(problem);
                    return Message { problems, ..Message::default() };
                }
            };
        let at = At::Root.key(key);
        let mut checker = self.checker(version, None);
        checker.problems = problems;
        checker.is_express = origin.express.is_some();
        let surface = self.surface_id(&mut checker, key, &body, &at);
        let own =
            body.get("catalogId").filter(|_| matches!(key, "createSurface" | "beginRendering"));
        let own = own.and_then(Value::as_str).map(Str::from);
        let held =
            self.model.surface(&surface).and_then(|surface| surface.header.catalog_id.as_deref());
        checker.catalog_id = own.as_deref().or(held);
        let catalog = match &own {
            Some(id) => checker.named_catalog(id, &at.key("catalogId")),
            None => self.catalogs.find(held, version),
        };
        checker.catalog = catalog.unwrap_or(checker.catalog);
        if checker.catalog.id == EASEL_CATALOG_ID {
            // Also for an unknown id, so that what is saved names a catalog that can be found.
            checker.catalog_id = Some(EASEL_CATALOG_ID);
        }
        checker.bare_directives |= !exact;
        let operation = checker.operation(key, &mut body, Origin { key, ..origin }, &at);
        let problems = checker.problems;
        Message {
            key,
            version,
            surface,
            operation: operation.filter(|_| problems.errors.is_empty()),
            problems,
        }
    }

    /// A checker for content of a surface that uses the catalog `catalog_id`.
    pub(crate) fn checker(&self, version: Version, catalog_id: Option<&'a str>) -> Checker<'a> {
        let mut checker = Checker::new(self.catalogs, catalog_id, version, self.mode);
        (checker.schemas_only, checker.room) = (self.schemas_only, self.room);
        checker
    }

    fn surface_id(&self, checker: &mut Checker, key: &str, body: &Map, at: &At) -> Str {
        let optional = matches!(key, "callRendererFunction" | "agentFunctionResponse");
        // `{"deleteSurface":{"id":"other"}}` must not delete the surface that it does not name.
        let guessable =
            checker.version == Version::V08 && (key != "deleteSurface" || body.len() == 0);
        let implied = self.latest_surface.or(self.model.only_surface());
        if let Some(id) =
            implied.filter(|_| key == "updateDataModel" && body.get("surfaceId").is_none())
        {
            checker.report(Severity::Tolerated, at, || format!("{key} needs `surfaceId`"));
            return id.into();
        }
        if body.get("surfaceId").is_some() || !(optional || guessable) {
            return checker.id_member(body, "surfaceId", key, at).unwrap_or_default();
        }
        if optional {
            return Str::default();
        }
        let assumed = self.model.only_surface().unwrap_or(DEFAULT_SURFACE);
        checker.report(Severity::Warning, at, || {
            format!("{key} needs `surfaceId`; `{assumed}` is assumed")
        });
        assumed.into()
    }
}
