//! The `canvas` tool: what a model is told about it, and what its calls do.
//!
//! Its parameters and errors are those of OpenClaw's tool. Unlike that one, it returns a push's
//! errors and warnings, and it does not let a model choose the gateway.

mod arguments;
mod files;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Map, Value, json};

use self::arguments::Arguments;
use super::Canvas;
use crate::a2ui::Engine;

/// The tool's name.
pub const NAME: &str = "canvas";
/// What to tell a model about the tool, with a short lesson in A2UI's JSON. It suits any device. For
/// one that runs Easel, [`description`] saves most of the model's tokens.
pub const DESCRIPTION: &str = concat!(include_str!("description.md"), include_str!("json.md"));
/// The JSON Schema of the tool's arguments.
pub const INPUT_SCHEMA: &str = include_str!("schema.json");

/// What to tell a model about the tool, with the [`prompt`](Engine::prompt) that teaches it Express.
pub fn description(prompt: &str) -> String {
    format!("{}{prompt}", include_str!("description.md"))
}

/// The name, the [`description`] and the schema as one JSON object, `{name, description, inputSchema}`, as MCP lists a tool.
pub fn definition_json(prompt: &str) -> String {
    let schema: Value = serde_json::from_str(INPUT_SCHEMA).expect("the schema is JSON");
    json!({ "name": NAME, "description": description(prompt), "inputSchema": schema }).to_string()
}

const MAX_DELAY_MS: u32 = 30_000;

/// One `canvas.*` command, on its way to a canvas.
#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    /// The device that the model named, if it named one.
    pub node: Option<String>,
    /// The command, such as `canvas.eval`.
    pub command: &'static str,
    /// Its parameters, or null.
    pub params: Value,
    /// How long it may take, if the model said.
    pub timeout: Option<Duration>,
}

/// Carries a command to a canvas. A [`Canvas`] is one; the gateway's `Operator` is another.
pub trait Dispatch: Send + Sync {
    /// Returns the command's payload, or its error as the model should read it.
    fn dispatch(&self, invocation: Invocation) -> BoxFuture<'_, Result<Value, String>>;
}

impl Dispatch for Canvas {
    fn dispatch(&self, invocation: Invocation) -> BoxFuture<'_, Result<Value, String>> {
        let params = (!invocation.params.is_null()).then(|| invocation.params.to_string());
        let pending = self.invoke(invocation.command, params.as_deref(), invocation.timeout);
        Box::pin(async move {
            let payload = pending.await.map_err(|error| error.to_string())?;
            serde_json::from_str(&payload).map_err(|error| error.to_string())
        })
    }
}

/// What a call gives back to the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Output {
    /// JSON, a script's result or an outline.
    Text(String),
    /// A snapshot.
    Image {
        /// `image/png` or `image/jpeg`.
        mime_type: &'static str,
        /// The encoded image.
        base64: String,
    },
}

/// Runs a model's calls to the `canvas` tool.
pub struct Tool {
    canvas: Arc<dyn Dispatch>,
    jsonl_roots: Vec<PathBuf>,
    prompt: Option<String>,
}

impl Tool {
    /// `jsonlPath` and `data` may name files inside `jsonl_roots`. A relative path starts at the first.
    pub fn new(canvas: Arc<dyn Dispatch>, jsonl_roots: Vec<PathBuf>) -> Self {
        Self { canvas, jsonl_roots, prompt: None }
    }

    /// Makes `help` give this [`prompt`](Engine::prompt), such as one with the app's catalogs.
    pub fn with_prompt(self, prompt: String) -> Self {
        Self { prompt: Some(prompt), ..self }
    }

    /// Runs one call, on a Tokio runtime. An error is written for the model, to help it try again.
    pub async fn call(&self, arguments: &Map<String, Value>) -> Result<Output, String> {
        let arguments = Arguments(arguments);
        if let Some(name) = ["gatewayUrl", "gatewayToken"].iter().find(|name| arguments.has(name)) {
            return Err(format!("{name} is not accepted: the app chooses the gateway"));
        }
        let node = arguments.text("node")?.map(str::to_owned);
        let timeout =
            arguments.whole_number_in("timeoutMs", 1..=u32::MAX)?.map(Duration::from_millis);
        let invoke =
            |command, params| self.canvas.dispatch(Invocation { node, command, params, timeout });
        match arguments.required_text("action")? {
            "present" => status(invoke("canvas.present", present_params(&arguments)?).await?),
            "hide" => status(invoke("canvas.hide", Value::Null).await?),
            "navigate" => {
                let url = arguments.either_text("url", "target")?.ok_or("url required")?;
                status(invoke("canvas.navigate", json!({ "url": url })).await?)
            }
            "eval" => {
                let params = json!({ "javaScript": arguments.required_text("javaScript")? });
                match invoke("canvas.eval", params).await?["result"].as_str() {
                    None | Some("") => status(Value::Null),
                    Some(result) => Ok(Output::Text(result.to_owned())),
                }
            }
            "snapshot" => {
                let params = snapshot_params(&arguments)?;
                if let Some(delay) = arguments.whole_number_in("delayMs", 0..=MAX_DELAY_MS)? {
                    tokio::time::sleep(Duration::from_millis(delay)).await;
                }
                picture(&invoke("canvas.snapshot", params).await?)
            }
            "a2ui_push" => {
                let params = json!({ "jsonl": self.jsonl(&arguments).await? });
                status(invoke("canvas.a2ui.pushJSONL", params).await?)
            }
            "a2ui_reset" => status(invoke("canvas.a2ui.reset", Value::Null).await?),
            "help" => {
                let prompt = self.prompt.clone().unwrap_or_else(|| Engine::default().prompt());
                let json = include_str!("json.md");
                Ok(Output::Text(format!(
                    "{}\nJSON works too, and on any device. {json}",
                    description(&prompt)
                )))
            }
            other => Err(format!("Unknown action: {other}")),
        }
    }

    /// The text to push: the model's own, and then a write for each file of data.
    async fn jsonl(&self, arguments: &Arguments<'_>) -> Result<String, String> {
        let (jsonl, data) = (arguments.json_text("jsonl"), arguments.texts_by_key("data")?);
        let path = arguments.text("jsonlPath")?.filter(|_| jsonl.is_none()).map(str::to_owned);
        if path.is_none() && data.is_empty() {
            return jsonl.ok_or_else(|| "jsonl or jsonlPath required".into());
        }
        let roots = self.jsonl_roots.clone();
        let reading = tokio::task::spawn_blocking(move || {
            let read = path.map(|path| files::read(&roots, "jsonlPath", &path)).transpose()?;
            files::with_data(&roots, jsonl.or(read).unwrap_or_default(), &data)
        });
        reading.await.map_err(|error| error.to_string())?
    }
}

fn present_params(arguments: &Arguments<'_>) -> Result<Value, String> {
    let mut params = json!({});
    if let Some(url) = arguments.either_text("target", "url")? {
        params["url"] = url.into();
    }
    for edge in ["x", "y", "width", "height"] {
        if let Some(points) = arguments.number(edge)? {
            params["placement"][edge] = points.into();
        }
    }
    Ok(params)
}

fn snapshot_params(arguments: &Arguments<'_>) -> Result<Value, String> {
    let format = arguments.text("outputFormat")?.unwrap_or("png").to_ascii_lowercase();
    let mut params = match format.as_str() {
        "jpg" => json!({ "format": "jpeg" }),
        "png" | "jpeg" | "outline" => json!({ "format": format }),
        _ => return Err("outputFormat must be png, jpg, jpeg or outline".into()),
    };
    if let Some(width) = arguments.whole_number_in("maxWidth", 1..=u32::MAX)? {
        params["maxWidth"] = width.into();
    }
    if let Some(bytes) = arguments.whole_number_in("maxBytes", 1..=u32::MAX)? {
        params["maxBytes"] = bytes.into();
    }
    if let Some(quality) = arguments.number_in("quality", 0..=1)? {
        params["quality"] = quality.into();
    }
    Ok(params)
}

/// Turns a command's payload into the tool's result. OpenClaw's own apps report a refused push as a
/// payload with `"ok": false`, which becomes an error here so that the model notices.
fn status(payload: Value) -> Result<Output, String> {
    let mut result = Map::from_iter([("ok".to_owned(), true.into())]);
    if let Value::Object(details) = payload {
        result.extend(details);
    }
    let succeeded = result["ok"] != false;
    let text = Value::Object(result).to_string();
    if succeeded { Ok(Output::Text(text)) } else { Err(text) }
}

fn picture(payload: &Value) -> Result<Output, String> {
    let field = |name| payload[name].as_str().map(str::to_owned);
    let image = |mime_type| Some(Output::Image { mime_type, base64: field("base64")? });
    let output = match payload["format"].as_str() {
        Some("png") => image("image/png"),
        Some("jpeg" | "jpg") => image("image/jpeg"),
        Some("outline") => field("text").map(Output::Text),
        _ => None,
    };
    output.ok_or_else(|| "invalid canvas.snapshot payload".to_owned())
}
