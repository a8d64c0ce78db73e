//! A node with all that an app would give it, and a web view that loads anything at once, but for
//! pages under a token that starts with "dropped".

use std::sync::{Arc, Mutex, OnceLock};

use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::mock::{Gateway, Peer};
use super::soon;
use super::store::{MemoryStore, no_roots};
use crate::canvas::{Attachment, Canvas, CanvasConfig, CanvasListener, Effect, ViewEvent, WebView};
use crate::clock::FakeClock;
use crate::gateway::*;
use crate::server::{Host, HostConfig};

pub const PAGE: &str = "/__openclaw__/canvas/page.html";

#[derive(Clone)]
pub struct Setup {
    pub config: NodeConfig,
    pub store: Arc<MemoryStore>,
    pub trust: Arc<dyn PlatformTrust>,
    pub handler: Option<Arc<dyn CommandHandler>>,
}

impl Setup {
    pub fn new(gateway: &Gateway) -> Self {
        let config = NodeConfig {
            gateway: GatewayConfig {
                url: gateway.url(),
                token: Some("shared".into()),
                ..GatewayConfig::default()
            },
            display_name: "Ada's phone".into(),
            platform: "iOS 18.1".into(),
            ..NodeConfig::default()
        };
        Self { config, store: Arc::default(), trust: no_roots(), handler: None }
    }

    pub fn node_for(self, canvas: &Canvas) -> Result<Node, GatewayError> {
        Node::start(canvas, &self.config, self.store, self.trust, self.handler)
    }

    pub fn try_start(self) -> Result<Phone, GatewayError> {
        struct Silent;
        impl CanvasListener for Silent {}
        let clock = FakeClock::new();
        let host =
            Host::start(HostConfig { clock: clock.clone(), ..HostConfig::default() }).unwrap();
        let canvas = Canvas::new(&host, CanvasConfig::default(), Arc::new(Silent));
        let (script_sender, scripts) = mpsc::unbounded_channel();
        let view = Arc::new(View {
            attachment: OnceLock::new(),
            url: Mutex::default(),
            scripts: script_sender,
        });
        view.attachment.get_or_init(|| canvas.attach(view.clone()));
        Ok(Phone { node: self.node_for(&canvas)?, canvas, clock, view, scripts })
    }

    pub fn start(self) -> Phone {
        self.try_start().unwrap()
    }
}

struct View {
    attachment: OnceLock<Attachment>,
    url: Mutex<String>,
    scripts: mpsc::UnboundedSender<String>,
}

impl WebView for View {
    fn perform(&self, effect: Effect) {
        let report = |event| self.attachment.get().unwrap().handle(event);
        match effect {
            Effect::Load { load, url, .. } => {
                self.url.lock().unwrap().clone_from(&url);
                if url.contains("/cap/dropped") {
                    report(ViewEvent::Failed { load, status: Some(401), reason: String::new() });
                }
                report(ViewEvent::Started { load, url });
                report(ViewEvent::Finished { load });
            }
            Effect::RunScript { request, script } => {
                self.scripts.send(script).ok();
                report(ViewEvent::ScriptResult {
                    request,
                    value: Some(r#"{"value":"2"}"#.into()),
                    error: None,
                });
            }
            _ => {}
        }
    }
}

pub struct Phone {
    pub node: Node,
    pub canvas: Canvas,
    pub clock: Arc<FakeClock>,
    view: Arc<View>,
    scripts: mpsc::UnboundedReceiver<String>,
}

impl Phone {
    pub async fn state(&self, wanted: impl FnMut(&NodeState) -> bool) -> NodeState {
        soon(self.node.state().wait_for(wanted)).await.unwrap().clone()
    }

    pub async fn connected(&self) {
        self.state(|state| matches!(state, NodeState::Connected { .. })).await;
    }

    pub async fn refusal(&self) -> (String, String) {
        match self.state(|state| matches!(state, NodeState::Refused { .. })).await {
            NodeState::Refused { code, reason } => (code, reason),
            _ => unreachable!(),
        }
    }

    pub async fn retry_reason(&self) -> String {
        match self.state(|state| matches!(state, NodeState::Reconnecting { .. })).await {
            NodeState::Reconnecting { reason, .. } => reason,
            _ => unreachable!(),
        }
    }

    pub fn url(&self) -> String {
        self.view.url.lock().unwrap().clone()
    }

    /// Lets the phone in with the capability "first", and shows it a page of the gateway.
    pub async fn show_page(&self, gateway: &Gateway) -> Peer {
        let hello = json!({
            "features": {"methods": ["node.pluginSurface.refresh"]},
            "pluginSurfaceUrls": {"canvas": gateway.scoped_url("first")},
        });
        let mut peer = gateway.admit(hello).await;
        assert_eq!(peer.invoke("canvas.present", json!({"url": PAGE})).await["ok"], true);
        peer
    }

    pub fn view_trusts(&self, certificate: &[u8]) -> bool {
        self.view.attachment.get().unwrap().trusts_certificate("127.0.0.1", certificate)
    }

    pub fn tap(&self, id: &str, context: Value) {
        let body = json!({"userAction": {"id": id, "name": "buy", "context": context}}).to_string();
        let origin = url::Url::parse(&self.url()).unwrap().origin().ascii_serialization();
        self.view.attachment.get().unwrap().handle(ViewEvent::Message {
            body,
            origin,
            main_frame: true,
        });
    }

    /// The next script that is run in the page and holds `text`.
    pub async fn script_with(&mut self, text: &str) -> String {
        loop {
            let script = soon(self.scripts.recv()).await.unwrap();
            if script.contains(text) {
                return script;
            }
        }
    }
}
