//! The tools, as MCP lists and calls them.

use std::sync::Arc;
use std::time::Duration;

use easel_core::canvas::tool::{self, Output, Tool};
use easel_core::document::NewDocument;
use easel_core::server::Host;
use rmcp::model::{
    self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    JsonObject, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use super::inbox::Inbox;

const LOCAL_TOOLS: &str = include_str!("local_tools.json");
/// Just under the minute after which clients commonly give up on a call.
const DEFAULT_WAIT: Duration = Duration::from_secs(50);
const WAIT: &str = "a2ui_push, present: also wait for the user, as wait_for_action does.";
const NOT_WAITED: &str =
    "It is shown, but did not wait. Mend what matters, or call wait_for_action.";

pub struct Server {
    pub canvas: Tool,
    pub description: String,
    /// Absent when the canvas is behind a gateway, whose own agent hears the taps.
    pub local: Option<Local>,
}

pub struct Local {
    pub host: Host,
    pub inbox: Arc<Inbox>,
}

impl Server {
    fn tools(&self) -> serde_json::Result<Vec<model::Tool>> {
        let (mut schema, mut tools) =
            (serde_json::from_str::<JsonObject>(tool::INPUT_SCHEMA)?, Vec::new());
        if self.local.is_some() {
            schema["properties"]["wait"] = json!({ "type": "boolean", "description": WAIT });
            tools = serde_json::from_str(LOCAL_TOOLS)?;
        }
        tools.insert(0, model::Tool::new(tool::NAME, self.description.clone(), schema));
        Ok(tools)
    }

    /// `None` if there is no such tool.
    async fn call(&self, name: &str, arguments: JsonObject) -> Option<Result<Output, String>> {
        Some(match (name, &self.local) {
            (tool::NAME, Some(local)) if is_set(arguments.get("wait")) => {
                local.and_wait(self.canvas.call(&arguments).await).await
            }
            (tool::NAME, _) => self.canvas.call(&arguments).await,
            ("create_document", Some(local)) => local.create_document(arguments).await,
            ("wait_for_action", Some(local)) => local.wait_for_action(&arguments).await,
            _ => return None,
        })
    }
}

impl Local {
    async fn create_document(&self, input: JsonObject) -> Result<Output, String> {
        let (host, change) = (self.host.clone(), self.inbox.begin_change());
        let creating = tokio::task::spawn_blocking(move || {
            let input = NewDocument::from_json(&Value::Object(input).to_string())?;
            anyhow::Ok(host.documents()?.create(input)?)
        });
        let manifest = creating
            .await
            .map_err(|error| error.to_string())?
            .map_err(|error| error.to_string())?;
        change.stored(&manifest.id);
        serde_json::to_string(&manifest).map(Output::Text).map_err(|error| error.to_string())
    }

    async fn wait_for_action(&self, arguments: &JsonObject) -> Result<Output, String> {
        let patience = match arguments.get("timeoutMs").filter(|value| !value.is_null()) {
            Some(value) => {
                Duration::from_millis(value.as_u64().ok_or("timeoutMs must be a whole number")?)
            }
            None => DEFAULT_WAIT,
        };
        Ok(Output::Text(Value::Object(self.inbox.take(patience).await).to_string()))
    }

    /// Adds the user's next actions to the result of a call that has drawn something. Warnings come
    /// back at once instead, because what is on screen may then be unusable.
    async fn and_wait(&self, outcome: Result<Output, String>) -> Result<Output, String> {
        let Ok(Output::Text(text)) = &outcome else { return outcome };
        let status = serde_json::from_str::<JsonObject>(text).ok();
        let Some(mut result) = status.filter(|status| status.contains_key("ok")) else {
            return outcome;
        };
        match result.contains_key("warnings") {
            true => _ = result.insert("note".into(), NOT_WAITED.into()),
            false => result.extend(self.inbox.take(DEFAULT_WAIT).await),
        }
        Ok(Output::Text(Value::Object(result).to_string()))
    }
}

/// Models also write a flag in quotes.
fn is_set(flag: Option<&Value>) -> bool {
    flag.is_some_and(|flag| flag == true || flag == "true")
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("easel", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools =
            self.tools().map_err(|error| ErrorData::internal_error(error.to_string(), None));
        tools.map(ListToolsResult::with_all_items)
    }

    async fn call_tool(
        &self,
        CallToolRequestParams { name, arguments, .. }: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        // A cancelled wait must not take an action that nobody will read.
        let outcome = tokio::select! {
            biased;
            () = context.ct.cancelled() => Some(Err("cancelled".to_owned())),
            outcome = self.call(&name, arguments.unwrap_or_default()) => outcome,
        };
        let result = match outcome {
            None => return Err(ErrorData::invalid_params(format!("unknown tool: {name}"), None)),
            Some(Err(reason)) => CallToolResult::error(vec![ContentBlock::text(reason)]),
            Some(Ok(output)) => CallToolResult::success(vec![match output {
                Output::Text(text) => ContentBlock::text(text),
                Output::Image { mime_type, base64 } => ContentBlock::image(base64, mime_type),
            }]),
        };
        Ok(result.into())
    }
}
