//! The commands of a canvas and their replies, and the JSON that `node.invoke` has for each.

use std::collections::HashMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::de::DeserializeOwned;
use serde_json::json;
use serde_json::value::RawValue;

use super::error::CanvasError;
use super::report::DEFAULT_OUTLINE_BYTES;
use super::snapshot::{Snapshot, SnapshotOptions};
use super::target::Target;
use super::view::{ImageFormat, Placement};
use crate::a2ui::{Report, without_lone_surrogates};

/// The commands that a canvas answers, for a node to advertise.
pub const COMMANDS: [&str; 8] = [
    "canvas.present",
    "canvas.hide",
    "canvas.navigate",
    "canvas.eval",
    "canvas.snapshot",
    "canvas.a2ui.push",
    "canvas.a2ui.pushJSONL",
    "canvas.a2ui.reset",
];

/// The limit on a command's parameters, which is the size of the largest frame that a gateway
/// carries.
const MAX_PARAMS_BYTES: usize = 25 << 20;
const MAX_SCRIPT_BYTES: usize = 4 << 20;

/// A command whose arguments have been checked.
#[derive(Debug)]
pub(super) enum Command {
    Present { target: Option<Target>, placement: Option<Placement> },
    Hide,
    Navigate(Target),
    Eval(String),
    Snapshot(SnapshotOptions),
    Outline { surface: Option<String>, max_bytes: usize },
    Push(String),
    Reset,
}

impl Command {
    pub fn parse(name: &str, params_json: Option<&str>) -> Result<Self, CanvasError> {
        let params = || Params::parse(params_json);
        match name {
            "canvas.present" => {
                let params = params()?;
                let placement = params.get("placement", "an object of x, y, width and height")?;
                Self::present(params.url()?.as_deref(), placement)
            }
            "canvas.hide" => Ok(Self::Hide),
            "canvas.navigate" => {
                let url = params()?.url()?.ok_or_else(|| CanvasError::invalid("url required"))?;
                Target::parse(&url).map(Self::Navigate)
            }
            "canvas.eval" => params()?.text("javaScript").and_then(Self::eval),
            "canvas.snapshot" => params()?.snapshot(),
            "canvas.a2ui.push" | "canvas.a2ui.pushJSONL" if is_blank(params_json) => {
                Err(CanvasError::invalid("paramsJSON required"))
            }
            "canvas.a2ui.push" => params()?.a2ui("messages[] required"),
            "canvas.a2ui.pushJSONL" => params()?.a2ui("jsonl required"),
            "canvas.a2ui.reset" => Ok(Self::Reset),
            _ => Err(CanvasError::invalid("unknown command")),
        }
    }

    /// Checks the arguments of `present`, for which a blank URL is the same as none.
    pub fn present(url: Option<&str>, placement: Option<Placement>) -> Result<Self, CanvasError> {
        let Placement { x, y, width, height } = placement.unwrap_or_default();
        let within = |lowest: f64| move |value: f64| (lowest..=100_000.0).contains(&value);
        if !([x, y].into_iter().flatten().all(within(-100_000.0))
            && [width, height].into_iter().flatten().all(within(0.0)))
        {
            return Err(CanvasError::invalid("placement needs sizes from 0 to 100000 points"));
        }
        // Treat a size of zero as absent. Models tend to fill in every parameter of a tool, and
        // write zero for "any".
        let [width, height] = [width, height].map(|size| size.filter(|size| *size > 0.0));
        let placement =
            Some(Placement { x, y, width, height }).filter(|p| *p != Placement::default());
        let target = url.filter(|url| !url.trim().is_empty()).map(Target::parse).transpose()?;
        Ok(Self::Present { target, placement })
    }

    pub fn eval(script: String) -> Result<Self, CanvasError> {
        if script.len() > MAX_SCRIPT_BYTES {
            return Err(CanvasError::invalid("javaScript is longer than the limit of 4 MiB"));
        }
        Ok(Self::Eval(script))
    }
}

/// What a command gives its caller.
#[derive(Debug)]
pub(super) enum Reply {
    Done,
    /// A page is on screen, with these warnings.
    Shown(Vec<String>),
    Value(String),
    Picture(Snapshot),
    Outline(String),
    Pushed(Report),
}

impl Reply {
    pub fn into_warnings(self) -> Option<Vec<String>> {
        if let Self::Shown(warnings) = self { Some(warnings) } else { None }
    }

    /// The JSON that `node.invoke` answers with.
    pub fn into_payload(self) -> String {
        let payload = match self {
            Self::Done => json!({"ok": true}),
            Self::Shown(warnings) if warnings.is_empty() => json!({"ok": true}),
            Self::Shown(warnings) => json!({"ok": true, "warnings": warnings}),
            Self::Value(value) => json!({"result": value}),
            Self::Picture(snapshot) => {
                json!({"format": snapshot.format, "base64": BASE64.encode(snapshot.image)})
            }
            Self::Outline(text) => json!({"format": "outline", "text": text}),
            Self::Pushed(report) if report.warnings.is_empty() => {
                json!({"ok": true, "surfaces": report.surfaces})
            }
            Self::Pushed(report) => {
                json!({"ok": true, "surfaces": report.surfaces, "warnings": report.warnings})
            }
        };
        payload.to_string()
    }
}

fn is_blank(params_json: Option<&str>) -> bool {
    params_json.is_none_or(|json| matches!(json.trim(), "" | "null"))
}

/// Values stay as text until they are asked for, so A2UI messages are parsed only by the engine.
struct Params<'a>(HashMap<String, &'a RawValue>);

impl<'a> Params<'a> {
    fn parse(json: Option<&'a str>) -> Result<Self, CanvasError> {
        let Some(json) = json.filter(|_| !is_blank(json)) else { return Ok(Self(HashMap::new())) };
        if json.len() > MAX_PARAMS_BYTES {
            return Err(CanvasError::invalid("paramsJSON is longer than the limit of 25 MiB"));
        }
        serde_json::from_str(json.trim_start_matches('\u{feff}')).map(Self).map_err(|error| {
            let detail = if error.is_data() { String::new() } else { format!(" ({error})") };
            CanvasError::invalid(format!("expected object params{detail}"))
        })
    }

    fn get<T: DeserializeOwned>(&self, key: &str, kind: &str) -> Result<Option<T>, CanvasError> {
        let Some(value) = self.0.get(key) else { return Ok(None) };
        serde_json::from_str(&without_lone_surrogates(value.get()))
            .map_err(|_| CanvasError::invalid(format!("{key} must be {kind}")))
    }

    fn text(&self, key: &str) -> Result<String, CanvasError> {
        let text = self.get::<String>(key, "a string")?.filter(|text| !text.trim().is_empty());
        text.ok_or_else(|| CanvasError::invalid(format!("{key} required")))
    }

    /// OpenClaw's tool and CLI call the URL `target`.
    fn url(&self) -> Result<Option<String>, CanvasError> {
        Ok(self.get("url", "a string")?.or(self.get("target", "a string")?))
    }

    fn a2ui(&self, if_missing: &str) -> Result<Command, CanvasError> {
        let text = match self.0.get("messages").filter(|messages| messages.get().starts_with('[')) {
            Some(messages) => Some(messages.get().to_owned()),
            None => self.get::<String>("jsonl", "a string")?,
        };
        let text = text.filter(|text| !text.trim().is_empty());
        text.map(Command::Push).ok_or_else(|| CanvasError::invalid(if_missing))
    }

    fn snapshot(&self) -> Result<Command, CanvasError> {
        let whole = |key| Ok::<_, CanvasError>(self.get::<f64>(key, "a number")?.map(|n| n as u32));
        let format = self.get::<String>("format", "a string")?.unwrap_or_default();
        let format = match format.trim().to_ascii_lowercase().as_str() {
            "" | "jpeg" | "jpg" => ImageFormat::Jpeg,
            "png" => ImageFormat::Png,
            "outline" => {
                let max_bytes = whole("maxBytes")?.filter(|bytes| *bytes > 0);
                return Ok(Command::Outline {
                    surface: self.get("surfaceId", "a string")?,
                    max_bytes: max_bytes.map_or(DEFAULT_OUTLINE_BYTES, |bytes| bytes as usize),
                });
            }
            _ => return Err(CanvasError::invalid("format must be png, jpeg or outline")),
        };
        Ok(Command::Snapshot(SnapshotOptions {
            format: Some(format),
            max_width: whole("maxWidth")?,
            quality: self.get("quality", "a number")?,
            max_bytes: whole("maxBytes")?,
        }))
    }
}
