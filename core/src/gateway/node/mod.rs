//! A node: a canvas that stays connected to a gateway.
//!
//! `supervisor` keeps a connection up, `session` is one connection's life, `commands` answers the
//! agent, `outbox` carries taps to it, and `capability` keeps the gateway's pages loadable.

mod canvas_url;
mod capability;
mod commands;
mod config;
mod outbox;
mod session;
mod supervisor;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::{Notify, watch};
use tokio::task::AbortHandle;
use url::Url;

pub use self::config::NodeConfig;
use self::outbox::Outbox;
use self::session::Session;
use super::client::Client;
use super::connection::RequestError;
use super::profile::stated;
use super::{GatewayError, PlatformTrust, SecretStore};
use crate::Action;
use crate::canvas::{Agent, Canvas};
use crate::clock::Clock;

/// How long a tap, an event or a page load waits for a connection.
const CONNECTION_TIMEOUT: Duration = Duration::from_secs(10);
/// How long the gateway may take to reply to a request.
const REPLY_TIMEOUT: Duration = Duration::from_secs(20);

/// How a node stands with its gateway, in a form that an app can show.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Enum))]
pub enum NodeState {
    /// The first attempt is under way.
    Connecting,
    /// The gateway's operator has to approve this node. It notices the approval by itself.
    AwaitingApproval {
        /// The pairing request's id, if the gateway gave it.
        request_id: Option<String>,
        /// What the operator has to do.
        instruction: String,
    },
    /// Commands and taps flow.
    Connected {
        /// The gateway's version.
        server_version: String,
    },
    /// The connection failed or ended, and will be tried again.
    Reconnecting {
        /// What happened.
        reason: String,
        /// The pause before the next attempt, in milliseconds.
        retry_in_ms: u64,
    },
    /// Trying again would not help. The node waits for [`Node::reconnect`] or the foreground.
    Refused {
        /// The gateway's code, such as `AUTH_TOKEN_MISMATCH`, or `UNTRUSTED_CERTIFICATE`.
        code: String,
        /// What is wrong.
        reason: String,
    },
    /// The node, or its canvas's host, has been shut down.
    Stopped,
}

/// Answers the app's own commands, those named in [`NodeConfig::commands`].
pub trait CommandHandler: Send + Sync + 'static {
    /// Returns the payload as JSON, if there is one. [`GatewayError::Rejected`] reaches the agent
    /// with its code. The future is dropped on a timeout, a cancellation or a lost connection.
    ///
    /// Both the call and the future run on the host's one thread, so neither may block.
    fn handle(
        &self,
        command: String,
        params_json: Option<String>,
    ) -> BoxFuture<'static, Result<Option<String>, GatewayError>>;
}

/// A canvas's connection to a gateway. It connects in the background, on the canvas's runtime,
/// and keeps reconnecting until it is shut down or dropped.
pub struct Node {
    shared: Arc<Shared>,
    agent: Arc<dyn Agent>,
    task: AbortHandle,
}

/// The node's state that outlives any one connection.
struct Shared {
    client: Client,
    canvas: Canvas,
    handler: Option<Arc<dyn CommandHandler>>,
    canvas_origin: Option<Url>,
    session_key: Option<String>,
    state: watch::Sender<NodeState>,
    session: watch::Sender<Option<Arc<Session>>>,
    /// Ends the pause before the next attempt or, while connected, triggers a check-in.
    wake: Notify,
    /// Ids of queued commands that have run, but whose `node.pending.ack` has not yet succeeded.
    unacknowledged: Mutex<HashSet<String>>,
}

impl Node {
    /// Checks the settings and starts connecting. From now on the canvas's actions go to the
    /// gateway's agent, and `/__openclaw__/canvas/` paths that it lacks load from the gateway.
    pub fn start(
        canvas: &Canvas,
        config: &NodeConfig,
        store: Arc<dyn SecretStore>,
        trust: Arc<dyn PlatformTrust>,
        handler: Option<Arc<dyn CommandHandler>>,
    ) -> Result<Self, GatewayError> {
        let clock = canvas.host().clock().clone();
        let client = Client::new(&config.gateway, config.profile()?, store, trust, clock)?;
        if handler.is_none() && !config.commands.is_empty() {
            return Err(GatewayError::config("a node with commands of its own needs a handler"));
        }
        let canvas_origin = stated(&config.canvas_origin)
            .map(|origin| canvas_url::parse_override(origin, config.gateway.allow_cleartext));
        let shared = Arc::new(Shared {
            client,
            canvas: canvas.clone(),
            handler,
            canvas_origin: canvas_origin.transpose()?,
            session_key: stated(&config.session_key).map(str::to_owned),
            state: watch::Sender::new(NodeState::Connecting),
            session: watch::Sender::new(None),
            wake: Notify::new(),
            unacknowledged: Mutex::default(),
        });
        let (outbox, deliveries) = Outbox::open(shared.clone());
        let running = StopOnDrop(shared.clone());
        let task = canvas.runtime().spawn(async move {
            let running = running;
            tokio::join!(supervisor::stay_connected(&running.0), deliveries);
        });
        let agent: Arc<dyn Agent> = Arc::new(GatewayAgent { shared: shared.clone(), outbox });
        canvas.set_agent(Some(agent.clone()));
        Ok(Self { shared, agent, task: task.abort_handle() })
    }

    /// A receiver that holds the current state and is notified of each change.
    pub fn state(&self) -> watch::Receiver<NodeState> {
        self.shared.state.subscribe()
    }

    /// The id by which the gateway knows this device, once the store has been read.
    pub fn device_id(&self) -> Option<&str> {
        self.shared.client.secrets.device_id()
    }

    /// Tries again now, or checks that the connection is alive. Call it when the network changes.
    pub fn reconnect(&self) {
        self.shared.wake.notify_one();
    }

    /// Sends a `node.event` of the app's own, from any executor. Like a tap, it waits a few seconds
    /// for a connection and is sent at most once.
    pub async fn send_event(
        &self,
        event: &str,
        payload_json: Option<&str>,
    ) -> Result<(), GatewayError> {
        let deadline = self.shared.connection_deadline();
        let (shared, event, payload) =
            (self.shared.clone(), event.to_owned(), payload_json.map(str::to_owned));
        let sending = async move {
            outbox::send_event(&shared, &event, |_| Ok(payload.clone()), deadline).await
        };
        let sent = self.shared.canvas.runtime().spawn(sending).await;
        sent.unwrap_or_else(|_| Err(RequestError::Unsent.into()))
    }

    /// Disconnects for good, and cancels the commands under way. The canvas stays as it is.
    pub fn shutdown(&self) {
        self.task.abort();
        self.shared.stop();
        self.shared.canvas.remove_agent(&self.agent);
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.shutdown();
    }
}

impl Shared {
    fn clock(&self) -> &dyn Clock {
        &*self.client.clock
    }

    /// When a wait for a connection that starts now gives up, as a value of [`Clock::time_awake`].
    /// Device sleep does not count, because the node cannot reconnect during it.
    fn connection_deadline(&self) -> Duration {
        self.clock().time_awake() + CONNECTION_TIMEOUT
    }

    /// The time left until a [`connection_deadline`](Self::connection_deadline).
    fn time_until(&self, deadline: Duration) -> Duration {
        deadline.saturating_sub(self.clock().time_awake())
    }

    fn set_state(&self, new: NodeState) {
        self.state.send_if_modified(|state| {
            let changes = *state != new && *state != NodeState::Stopped;
            if changes {
                log::info!("gateway: {new:?}");
                *state = new;
            }
            changes
        });
    }

    fn stop(&self) {
        self.set_state(NodeState::Stopped);
        self.session.send_replace(None);
    }

    /// The open session, or the next one if it comes before the deadline.
    async fn session_by(&self, deadline: Duration) -> Result<Arc<Session>, GatewayError> {
        let (mut sessions, mut states) = (self.session.subscribe(), self.state.subscribe());
        let is_open =
            |session: &Option<Arc<Session>>| session.as_ref().is_some_and(|s| s.link.is_open());
        // Only a new request ends the pause between attempts. If taps that have waited in the queue
        // did so too, a backlog would cause one attempt for each of them.
        let is_new = self.time_until(deadline) > CONNECTION_TIMEOUT.mul_f64(0.9);
        if is_new && matches!(*states.borrow(), NodeState::Reconnecting { .. }) {
            self.wake.notify_one();
        }
        let will_not_retry =
            |state: &NodeState| matches!(state, NodeState::Refused { .. } | NodeState::Stopped);
        let session = tokio::select! {
            biased;
            _ = states.wait_for(will_not_retry) => None,
            session = sessions.wait_for(is_open) => session.ok().and_then(|session| session.clone()),
            () = self.clock().sleep(self.time_until(deadline)) => None,
        };
        session.ok_or_else(|| RequestError::Unsent.into())
    }
}

/// Marks the node stopped when its task is dropped, as it is when the host shuts down.
struct StopOnDrop(Arc<Shared>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

/// The gateway's agent, as the canvas sees it.
struct GatewayAgent {
    shared: Arc<Shared>,
    outbox: Outbox,
}

impl Agent for GatewayAgent {
    fn deliver(&self, action: Action) -> BoxFuture<'static, Result<(), String>> {
        Box::pin(self.outbox.post(action))
    }

    fn canvas_url(&self, refused: Option<Url>) -> BoxFuture<'static, Result<String, String>> {
        let shared = self.shared.clone();
        Box::pin(async move {
            let deadline = shared.connection_deadline();
            let url = async {
                let session = shared.session_by(deadline).await?;
                capability::fresh_url(&shared, &session, refused.as_ref()).await
            };
            url.await.map(String::from).map_err(|error| error.to_string())
        })
    }

    fn pins(&self, certificate: &[u8]) -> bool {
        self.shared.client.endpoint.trust.pins(certificate)
    }
}
