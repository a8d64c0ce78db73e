//! The server's end of `bridge.js`: actions in, and statuses and reloads out.

use std::sync::Arc;

use serde::Deserialize;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use super::gate::Admitted;
use super::ledger::Reply;
use super::reload::Subscription;
use super::response::{self, Response};
use super::site::Site;
use super::socket::Socket;
use crate::bridge::{BRIDGE_SCRIPT, MAX_ACTION_BYTES, read_action};
use crate::capability::Scope;
use crate::events::Event;

/// The limit on one socket message. It leaves room for the largest action, even if JSON escapes
/// every character of it.
pub(super) const MAX_MESSAGE: usize = 8 * MAX_ACTION_BYTES;
const MAX_KEY_BYTES: usize = 64;

pub(super) fn script() -> Response {
    response::script(BRIDGE_SCRIPT)
}

/// What `bridge.js` sends: an action's `body`, and a `key` by which a resend is recognised. Any
/// other message is read as an action's body, with no check for resends.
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
        let files = site.watch(scope);
        let current = site.version_of(scope).await;
        files.iter().for_each(|files| files.check_folder());
        // The parameter `v` is the version of the files that the page loaded. Starting from it
        // catches a change that was made while the page had no socket.
        let loaded = request.url.parameter("v").and_then(|hex| u64::from_str_radix(&hex, 16).ok());
        Self { site: site.clone(), scope: scope.clone(), files, shown: loaded.or(current) }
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
        let Site { services, ledger, options, sink, .. } = &*self.site;
        let (key, body) = match serde_json::from_str(&message) {
            Ok(Envelope { key, body }) if key.len() <= MAX_KEY_BYTES => (Some(key), body),
            _ => (None, message),
        };
        let action = match read_action(&body, services.clock.now()) {
            Ok(action) => action,
            Err(error) => return Reply { socket, key, id: error.id }.send(&Err(error.reason)),
        };
        let reply = Reply { socket, key, id: Some(action.id.clone()) };
        let Some(reply) = ledger.answer_repeat(reply) else { return };
        if options.socket_actions {
            sink(Event::Action { action, delivery: ledger.begin(self.scope.clone(), reply) });
        } else {
            reply.send(&Err("this page may act only through the app's own channel".to_owned()));
        }
    }
}
