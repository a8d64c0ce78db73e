//! Remembers the actions that came through the bridge, so that each is delivered exactly once.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use serde_json::json;
use tokio::sync::mpsc::UnboundedSender;

use crate::capability::Scope;
use crate::events::Delivery;
use crate::lock;

/// How many actions are remembered: over a minute's worth at the highest rate allowed.
const REMEMBERED: usize = 4096;

/// A site's recent actions by the key that the bridge gave each, so that one sent again after a
/// reconnect is answered but not delivered again.
#[derive(Default)]
pub(super) struct Ledger {
    recent: Mutex<Recent>,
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
pub(super) struct Reply {
    pub socket: UnboundedSender<String>,
    pub key: Option<String>,
    pub id: Option<String>,
}

impl Reply {
    pub fn send(&self, outcome: &Result<(), String>) {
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
    pub fn answer_repeat(&self, reply: Reply) -> Option<Reply> {
        let mut recent = lock(&self.recent);
        match reply.key.as_ref().and_then(|key| recent.by_key.get_mut(key)) {
            Some(Progress::Waiting(earlier)) => earlier.socket = reply.socket,
            Some(Progress::Done(outcome)) => reply.send(outcome),
            None => return Some(reply),
        }
        None
    }

    /// Remembers a new action, and returns the delivery through which its status is reported.
    pub fn begin(self: &Arc<Self>, scope: Scope, reply: Reply) -> Delivery {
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
