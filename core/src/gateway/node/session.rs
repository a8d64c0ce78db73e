//! One connection's life: its events, its check-ins, and the commands queued while it was away.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};

use super::capability::{self, Capability};
use super::commands::{self, Running};
use super::{NodeState, REPLY_TIMEOUT, Shared};
use crate::gateway::GatewayError;
use crate::gateway::connection::{Link, Pump, RequestError};
use crate::gateway::frame::Event;

const PULL: &str = "node.pending.pull";
/// The pause before queued commands that found no view on screen are tried again.
const QUEUE_RETRY_PAUSE: Duration = Duration::from_secs(2);

/// A connection and its canvas capability, which the gateway revokes when the connection ends.
pub(super) struct Session {
    pub link: Link,
    /// When the connection opened, by `Clock::elapsed`.
    pub opened_at: Duration,
    pub capability: tokio::sync::Mutex<Option<Capability>>,
}

pub(super) enum Ending {
    /// The node was approved, and gets its canvas URL only on a new connection.
    Approved,
    Lost(GatewayError),
}

pub(super) async fn run(shared: &Arc<Shared>, link: Link, pump: Pump) -> Ending {
    let capability = Capability::granted(shared, &link.hello.payload, None);
    let has_capability = capability.is_some();
    let opened_at = shared.clock().elapsed();
    let session = Arc::new(Session { link, opened_at, capability: capability.into() });
    shared.session.send_replace(Some(session.clone()));
    session.capability.lock().await.iter().for_each(|granted| granted.announce(shared));

    let mut running = Running::default();
    let approved = Notify::new();
    let on_event = |Event { name, payload }| match name.as_str() {
        "node.invoke.request" => running.start(shared, &session, payload),
        "node.invoke.cancel" => running.cancel(&payload),
        "node.pair.resolved" if is_own_approval(shared, &payload) => {
            if has_capability {
                shared.wake.notify_one()
            } else {
                approved.notify_one()
            }
        }
        _ => {}
    };
    let ending = tokio::select! {
        error = pump.run(on_event) => Ending::Lost(error),
        error = keep_checking_in(shared, &session) => Ending::Lost(error),
        never = capability::keep_fresh(shared, &session) => match never {},
        () = approved.notified() => Ending::Approved,
    };
    shared.session.send_replace(None);
    ending
}

fn is_own_approval(shared: &Shared, resolution: &Value) -> bool {
    resolution["decision"] == "approved"
        && resolution["nodeId"].as_str() == shared.client.secrets.device_id()
}

/// Resolves at the next change that leaves the app in the foreground.
pub(super) async fn comes_to_foreground(foreground: &mut watch::Receiver<bool>) {
    while foreground.changed().await.is_ok() {
        if *foreground.borrow_and_update() {
            return;
        }
    }
    std::future::pending().await
}

/// Checks in with the gateway now, and again whenever the socket may have died unnoticed. Returns
/// when a check-in gets no answer.
async fn keep_checking_in(shared: &Shared, session: &Session) -> GatewayError {
    let mut foreground = shared.canvas.foreground();
    loop {
        foreground.mark_unchanged();
        shared.client.secrets.save().await;
        let queued = match check_in(shared, session).await {
            Ok(queued) => queued,
            Err(error) => return error,
        };
        let awaits_view = !run_queued(shared, session, queued).await && *foreground.borrow();
        // `select!` evaluates disabled branches too. The block starts its timer only when polled.
        let pause = async { shared.clock().sleep(QUEUE_RETRY_PAUSE).await };
        tokio::select! {
            () = shared.wake.notified() => {}
            () = comes_to_foreground(&mut foreground) => {}
            // An app can come to the foreground a moment before its view is attached.
            () = pause, if awaits_view => {}
        }
    }
}

/// A command that the gateway held back because an iOS app was in the background.
#[derive(Deserialize)]
struct Queued {
    id: String,
    command: String,
    #[serde(rename = "paramsJSON")]
    params_json: Option<String>,
}

/// Asks for the queue. The answer also shows that the socket is alive, and whether the gateway
/// still wants this node's commands approved.
async fn check_in(shared: &Shared, session: &Session) -> Result<Vec<Queued>, GatewayError> {
    let hello = &session.link.hello;
    let reply = match hello.offers(PULL) {
        true => session.link.request(PULL, &json!({}), REPLY_TIMEOUT).await,
        false => Ok(Value::Null),
    };
    let mut queue = match reply {
        Ok(queue) => queue,
        Err(RequestError::Refused(refusal)) if refusal.code() == "PAIRING_CHANGED" => {
            let instruction = "Run `openclaw nodes pending`, then `openclaw nodes approve` with \
                               this node's request id, on the gateway.";
            shared.set_state(NodeState::AwaitingApproval {
                request_id: None,
                instruction: instruction.into(),
            });
            return Ok(Vec::new());
        }
        Err(RequestError::Refused(_)) => Value::Null,
        Err(_) => return Err(GatewayError::offline("the gateway has stopped answering")),
    };
    shared.set_state(NodeState::Connected { server_version: hello.server_version().to_owned() });
    let actions = queue.get_mut("actions").map(Value::take).unwrap_or_default();
    Ok(serde_json::from_value(actions).unwrap_or_default())
}

/// Runs each command once, in order. Returns false if the rest must wait for a view on screen.
async fn run_queued(shared: &Shared, session: &Session, queued: Vec<Queued>) -> bool {
    let unacknowledged = || crate::lock(&shared.unacknowledged);
    for Queued { id, command, params_json } in queued {
        if !unacknowledged().contains(&id) {
            if !*shared.canvas.foreground().borrow() {
                return false;
            }
            match commands::execute(shared, &command, params_json, None).await {
                Err(failure) if failure.needs_foreground() => return false,
                Err(failure) => log::warn!("a queued command failed with {}", failure.code),
                Ok(_) => {}
            }
            unacknowledged().insert(id.clone());
        }
        let ids = json!({ "ids": [id] });
        if session.link.request("node.pending.ack", &ids, REPLY_TIMEOUT).await.is_ok() {
            unacknowledged().remove(&id);
        }
    }
    true
}
