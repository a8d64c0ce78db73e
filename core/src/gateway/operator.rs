//! The `canvas` tool's way to a node behind a gateway: `node.invoke`, as an operator.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};

use super::client::{Client, ConnectError};
use super::connection::{Link, RequestError};
use super::frame::without_nulls;
use super::profile::{Profile, instance_id};
use super::{GatewayConfig, GatewayError, PlatformTrust, SecretStore};
use crate::canvas::tool::{Dispatch, Invocation};
use crate::clock::SystemClock;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long the gateway itself may take to reply, on top of any time that a node may take.
const GATEWAY_TIMEOUT: Duration = Duration::from_secs(20);

/// Sends the tool's commands to nodes through a gateway. It connects when first used and again
/// after a break, on the Tokio runtime that it is used from.
pub struct Operator {
    client: Client,
    only_node: Option<String>,
    link: tokio::sync::Mutex<Option<Arc<Link>>>,
}

/// An entry of `node.list`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ListedNode {
    node_id: String,
    display_name: Option<String>,
    connected: bool,
    caps: Vec<String>,
    approval_state: Option<String>,
}

impl Operator {
    /// With `only_node` (a name, an id or an id's first six or more characters), every command
    /// goes to that node. Without it, a call may name any, and need not if only one has a canvas.
    pub fn new(
        config: &GatewayConfig,
        only_node: Option<String>,
        store: Arc<dyn SecretStore>,
        trust: Arc<dyn PlatformTrust>,
    ) -> Result<Self, GatewayError> {
        let profile = Profile {
            role: "operator",
            scopes: &["operator.read", "operator.write"],
            client_id: "cli",
            client_mode: "cli",
            display_name: "Easel canvas tool".to_owned(),
            platform: std::env::consts::OS.to_owned(),
            ..Profile::default()
        };
        Ok(Self {
            client: Client::new(config, profile, store, trust, Arc::new(SystemClock))?,
            only_node,
            link: None.into(),
        })
    }

    async fn link(&self) -> Result<Arc<Link>, String> {
        let mut held = self.link.lock().await;
        self.client.secrets.save().await;
        if let Some(link) = held.as_ref().filter(|link| link.is_open()) {
            return Ok(link.clone());
        }
        let (link, pump) = self.client.connect().await.map_err(|error| match error {
            ConnectError::Failed(error) => error.to_string(),
            ConnectError::Refused(refusal) => match refusal.approval_instruction() {
                Some(instruction) => format!("{}. {instruction}", refusal.message),
                None => refusal.message,
            },
        })?;
        // The pump ends when the link is dropped.
        tokio::spawn(pump.run(drop));
        Ok(held.insert(Arc::new(link)).clone())
    }

    async fn find_node(&self, link: &Link, asked: Option<&str>) -> Result<String, String> {
        let list = link.request("node.list", &json!({}), GATEWAY_TIMEOUT).await.map_err(explain)?;
        let nodes = Vec::<ListedNode>::deserialize(&list["nodes"])
            .map_err(|error| format!("the gateway's list of nodes is malformed: {error}"))?;
        let node = choose(&nodes, asked.or(self.only_node.as_deref()))?;
        if let Some(only) = &self.only_node
            && choose(&nodes, Some(only))?.node_id != node.node_id
        {
            return Err(format!("this tool drives only the node {only}"));
        }
        if node.approval_state.as_deref() == Some("pending-approval") {
            return Err(format!(
                "{} is not approved yet: see `openclaw nodes pending`",
                node.label()
            ));
        }
        Ok(node.node_id.clone())
    }
}

impl Dispatch for Operator {
    fn dispatch(&self, invocation: Invocation) -> BoxFuture<'_, Result<Value, String>> {
        Box::pin(async move {
            let link = self.link().await?;
            let timeout = invocation.timeout.unwrap_or(DEFAULT_TIMEOUT);
            let params = without_nulls(json!({
                "nodeId": self.find_node(&link, invocation.node.as_deref()).await?,
                "command": invocation.command,
                "params": invocation.params,
                "timeoutMs": timeout.as_millis(),
                "idempotencyKey": uuid::Uuid::new_v4().to_string(),
            }));
            let reply_timeout = timeout.saturating_add(GATEWAY_TIMEOUT);
            let reply =
                link.request("node.invoke", &params, reply_timeout).await.map_err(explain)?;
            match reply["payloadJSON"].as_str() {
                Some(json) => {
                    serde_json::from_str(json).map_err(|_| "the node's result is not JSON".into())
                }
                None => Ok(reply["payload"].clone()),
            }
        })
    }
}

/// The node's own message where there is one: 2026.4 puts the code before it a second time.
fn explain(error: RequestError) -> String {
    match &error {
        RequestError::Refused(refusal) if refusal.code() != "QUEUED_UNTIL_FOREGROUND" => {
            refusal.details["nodeError"]["message"].as_str().unwrap_or(&refusal.message).to_owned()
        }
        _ => error.to_string(),
    }
}

fn choose<'a>(nodes: &'a [ListedNode], query: Option<&str>) -> Result<&'a ListedNode, String> {
    let fits = |node: &&ListedNode| match query {
        Some(query) => node.is_called(query),
        None => node.connected && node.caps.iter().any(|cap| cap == "canvas"),
    };
    let mut matches: Vec<&ListedNode> = nodes.iter().filter(fits).collect();
    // A reinstalled app leaves its old pairing behind, under the same name.
    if matches.iter().any(|node| node.connected) {
        matches.retain(|node| node.connected);
    }
    let labels = |nodes: &mut dyn Iterator<Item = &ListedNode>| {
        let labels = nodes.map(ListedNode::label).collect::<Vec<_>>().join(", ");
        if labels.is_empty() { "none".to_owned() } else { labels }
    };
    match (&matches[..], query) {
        ([node], _) => Ok(node),
        ([], Some(query)) => {
            Err(format!("unknown node: {query} (known: {})", labels(&mut nodes.iter())))
        }
        (_, Some(query)) => {
            Err(format!("ambiguous node: {query} (matches: {})", labels(&mut matches.into_iter())))
        }
        (_, None) => Err(format!(
            "node required (connected, with a canvas: {})",
            labels(&mut matches.into_iter())
        )),
    }
}

impl ListedNode {
    fn is_called(&self, query: &str) -> bool {
        let name = self.display_name.as_deref().unwrap_or_default();
        name.to_lowercase() == query.to_lowercase()
            || (query.len() >= 6 && self.node_id.starts_with(query))
    }

    fn label(&self) -> String {
        let id = instance_id(&self.node_id);
        self.display_name.as_ref().map_or_else(|| id.to_owned(), |name| format!("{name} [{id}]"))
    }
}
