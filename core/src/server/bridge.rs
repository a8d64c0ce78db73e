//! The server's end of `bridge.js`: actions in, exactly once, and statuses and reloads out.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::Delivery;
use super::gate::Admitted;
use super::reload::Subscription;
use super::response::{self, Response};
use super::site::Site;
use super::socket::Socket;
use crate::capability::Scope;
use crate::{Action, ActionRate, lock};

/// The script that gives a page `OpenClaw.sendUserAction`, for a shell to inject at document start.
pub const BRIDGE_SCRIPT: &str = include_str!("../../web/bridge.js");

/// An action of the greatest size, with every character escaped to travel as a string.
pub(super) const MAX_MESSAGE: usize = 8 * Action::MAX_BYTES;
/// How many actions are remembered: over a minute's worth at the highest rate allowed.
const REMEMBERED: usize = 4096;
const MAX_KEY_BYTES: usize = 64;

pub(super) fn script() -> Response {
    response::ok("text/javascript; charset=utf-8", BRIDGE_SCRIPT)
}

/// A site's recent actions by the key that the bridge gave each, so that one sent again after a
/// reconnect is answered but not delivered again.
#[derive(Default)]
pub(super) struct Ledger {
    recent: Mutex<Recent>,
    rate: Mutex<ActionRate>,
}

#[derive(Default)]
struct Recent {
    by_key: HashMap<String, Progress>,
    order: VecDeque<String>,
}

enum Progress {
    /// The status is still to come, and goes to the socket that asked last.
    Waiting(Reply),
    Done(Result<(), String>),
}

/// Where the status of one action goes.
struct Reply {
    socket: UnboundedSender<String>,
    key: Option<String>,
    id: Option<String>,
}

impl Reply {
    fn send(&self, outcome: &Result<(), String>) {
        let error = match outcome {
            Ok(()) => "",
            Err(reason) if reason.is_empty() => "send failed",
            Err(reason) => reason,
        };
        let status =
            json!({ "key": self.key, "id": self.id, "ok": outcome.is_ok(), "error": error });
        // If the socket has gone, the page asks again on its next one.
        let _ = self.socket.send(status.to_string());
    }
}

impl Ledger {
    /// Answers a repeat, or gives `reply` back if its action is new.
    fn answer_repeat(&self, reply: Reply) -> Option<Reply> {
        let mut recent = lock(&self.recent);
        match reply.key.as_ref().and_then(|key| recent.by_key.get_mut(key)) {
            Some(Progress::Waiting(earlier)) => earlier.socket = reply.socket,
            Some(Progress::Done(outcome)) => reply.send(outcome),
            None => return Some(reply),
        }
        None
    }

    fn begin(self: &Arc<Self>, scope: Scope, reply: Reply) -> Delivery {
        let Some(key) = reply.key.clone() else {
            return Delivery::new(scope, move |outcome| reply.send(&outcome));
        };
        let mut recent = lock(&self.recent);
        if recent.order.len() == REMEMBERED
            && let Some(oldest) = recent.order.pop_front()
            && let Some(Progress::Waiting(reply)) = recent.by_key.remove(&oldest)
        {
            reply.send(&Err("the app never reported on the action".to_owned()));
        }
        recent.order.push_back(key.clone());
        recent.by_key.insert(key.clone(), Progress::Waiting(reply));
        let ledger = self.clone();
        Delivery::new(scope, move |outcome| ledger.finish(&key, outcome))
    }

    fn finish(&self, key: &str, outcome: Result<(), String>) {
        if let Some(progress) = lock(&self.recent).by_key.get_mut(key) {
            if let Progress::Waiting(reply) = progress {
                reply.send(&outcome);
            }
            *progress = Progress::Done(outcome);
        }
    }
}

/// What `bridge.js` sends. Any other message is taken as a bare body, which is never repeated.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope {
    key: String,
    body: String,
}

/// One page's socket.
pub(super) struct Session {
    site: Arc<Site>,
    scope: Scope,
    files: Option<Arc<Subscription>>,
    /// The version of the files that the page shows.
    shown: Option<u64>,
}

impl Session {
    pub(super) async fn new(site: &Arc<Site>, scope: &Scope, request: &Admitted<'_>) -> Self {
        let current = site.version_of(scope).await;
        // A page says what it loaded, so that it misses no change made while it had no socket.
        let loaded = request.url.parameter("v").and_then(|hex| u64::from_str_radix(&hex, 16).ok());
        Self {
            site: site.clone(),
            scope: scope.clone(),
            files: site.watch(scope),
            shown: loaded.or(current),
        }
    }

    /// Resolves when the page should reload.
    async fn files_changed(&mut self) {
        match async { self.files.as_ref()?.version_other_than(self.shown).await }.await {
            Some(version) => self.shown = Some(version),
            None => std::future::pending().await,
        }
    }

    pub(super) async fn run(mut self, mut socket: Socket) {
        let (statuses, mut pending_statuses) = unbounded_channel();
        loop {
            // Statuses go first, so a page that stops reading cannot make them pile up.
            let outgoing = tokio::select! {
                biased;
                Some(status) = pending_statuses.recv() => status,
                () = self.files_changed() => "reload".to_owned(),
                message = socket.receive() => {
                    let Some(message) = message else { return };
                    self.receive(message, statuses.clone());
                    continue;
                }
            };
            if !socket.send(outgoing).await {
                return;
            }
        }
    }

    fn receive(&self, message: String, socket: UnboundedSender<String>) {
        let Site { shared, ledger, options, outlet, .. } = &*self.site;
        let (key, body) = match serde_json::from_str(&message) {
            Ok(Envelope { key, body }) if key.len() <= MAX_KEY_BYTES => (Some(key), body),
            _ => (None, message),
        };
        let action = match Action::from_bridge(&body, shared.clock.now()) {
            Ok(action) => action,
            Err(error) => return Reply { socket, key, id: error.id }.send(&Err(error.reason)),
        };
        let reply = Reply { socket, key, id: Some(action.id.clone()) };
        let Some(reply) = ledger.answer_repeat(reply) else { return };
        let allowed = if options.socket_actions {
            lock(&ledger.rate).admit(shared.clock.elapsed())
        } else {
            Err("this page may act only through the app's own channel".to_owned())
        };
        match allowed {
            Ok(()) => outlet.action(action, ledger.begin(self.scope.clone(), reply)),
            Err(reason) => reply.send(&Err(reason)),
        }
    }
}
