//! What the user has done, kept in order until the model asks for it.
//!
//! An action answers what was on screen when the user tapped. If the model has replaced that since,
//! it would take the action for an answer to the replacement. Such an action is still given to the
//! model, but as `outdated`.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use easel_core::Action;
use easel_core::a2ui::Engine;
use easel_core::capability::Scope;
use easel_core::server::Surfaces;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::output::note;

const CAPACITY: usize = 256;
const OUTDATED: &str = "The user did this on something that you have since replaced or removed. \
    It is not an answer to what is shown now.";

pub struct Inbox {
    surfaces: Arc<Surfaces>,
    state: watch::Sender<State>,
}

#[derive(Default)]
struct State {
    entries: VecDeque<Entry>,
    /// How many changes to the screen have begun, and the numbers of those that have not ended.
    changes_begun: u64,
    changes_under_way: Vec<u64>,
    /// The engine's count of pushes when the latest change ended. The user may not have seen more.
    pushes_shown: u64,
    /// The host's page that the model has last put on screen.
    page: Option<Scope>,
}

enum Entry {
    Tap(Box<Tap>),
    /// One of A2UI's other messages to the agent: an error or a function call.
    Message(Value),
}

impl Entry {
    fn as_tap(&mut self) -> Option<&mut Tap> {
        if let Self::Tap(tap) = self { Some(tap) } else { None }
    }
}

struct Tap {
    action: Action,
    /// Whether it came from the A2UI page, and not from a page of the model's own.
    is_a2ui: bool,
    /// The fields of the [`State`] when it arrived.
    changes_begun: u64,
    pushes_shown: u64,
    is_page_replaced: bool,
}

/// A command that may change the screen. It is under way until this is dropped.
pub struct Change<'a> {
    inbox: &'a Inbox,
    number: u64,
}

impl Change<'_> {
    /// The command has put a page on screen: one of the host's if `page` names it.
    pub fn showed(&self, page: Option<Scope>) {
        self.inbox.state.send_modify(|state| {
            for tap in state.entries.iter_mut().filter_map(Entry::as_tap) {
                tap.is_page_replaced |= match (tap.is_a2ui, page == Some(Scope::A2ui)) {
                    // There is only one A2UI page, and the engine knows what in it was replaced.
                    (true, true) => false,
                    // A page may send an action as it loads, before its command has ended.
                    (false, false) => tap.changes_begun < self.number,
                    _ => true,
                };
            }
            state.page = page;
        });
    }

    /// The command has stored a document. If one with its id is on screen, that is replaced.
    pub fn stored(&self, id: &str) {
        let page = Some(Scope::Document(id.into()));
        if self.inbox.state.borrow().page == page {
            self.showed(page);
        }
    }
}

impl Drop for Change<'_> {
    fn drop(&mut self) {
        let pushes = self.inbox.surfaces.read(Engine::push_count);
        self.inbox.state.send_modify(|state| {
            state.changes_under_way.retain(|number| *number != self.number);
            state.pushes_shown = pushes;
        });
    }
}

impl Inbox {
    pub fn new(surfaces: Arc<Surfaces>) -> Self {
        Self { surfaces, state: watch::Sender::default() }
    }

    pub fn begin_change(&self) -> Change<'_> {
        let mut number = 0;
        self.state.send_modify(|state| {
            state.changes_begun += 1;
            number = state.changes_begun;
            state.changes_under_way.push(number);
        });
        Change { inbox: self, number }
    }

    /// A full inbox fails the action in the page, so that the user knows.
    pub fn post_action(&self, action: Action, scope: Scope) -> Result<(), String> {
        let is_kept = self.post(|&State { changes_begun, pushes_shown, .. }| {
            Entry::Tap(Box::new(Tap {
                action,
                is_a2ui: scope == Scope::A2ui,
                changes_begun,
                pushes_shown,
                is_page_replaced: false,
            }))
        });
        is_kept
            .then_some(())
            .ok_or_else(|| format!("the agent has {CAPACITY} actions still to read"))
    }

    pub fn post_message(&self, json: &str) {
        if !self.post(|_| Entry::Message(parsed(json))) {
            note(format_args!("dropped a message: the agent has {CAPACITY} still to read"));
        }
    }

    /// Returns whether there was room.
    fn post(&self, entry: impl FnOnce(&State) -> Entry) -> bool {
        self.state.send_if_modified(|state| {
            let entry = (state.entries.len() < CAPACITY).then(|| entry(state));
            entry.map(|entry| state.entries.push_back(entry)).is_some()
        })
    }

    /// The oldest entry, once the changes that began before this call have ended. Dropping the
    /// future loses nothing.
    pub async fn next(&self, patience: Duration) -> Value {
        let mut states = self.state.subscribe();
        let begun = states.borrow().changes_begun;
        let is_ready = |state: &State| {
            !state.entries.is_empty()
                && state.changes_under_way.iter().all(|number| *number > begun)
        };
        let receiving = async {
            loop {
                states.wait_for(is_ready).await.ok()?;
                let mut taken = None;
                self.state.send_modify(|state| {
                    taken = state.entries.pop_front().zip(Some(state.entries.len()))
                });
                if let Some((entry, waiting)) = taken {
                    let mut result = self.describe(entry);
                    result["waiting"] = waiting.into();
                    return Some(result);
                }
            }
        };
        let result = tokio::time::timeout(patience, receiving).await.ok().flatten();
        result.unwrap_or_else(|| json!({ "action": null, "timedOut": true }))
    }

    fn describe(&self, entry: Entry) -> Value {
        let Tap { action, is_a2ui, pushes_shown, is_page_replaced, .. } = match entry {
            Entry::Message(message) => return json!({ "action": null, "message": message }),
            Entry::Tap(tap) => *tap,
        };
        let is_as_tapped = |engine: &Engine| {
            let sent_by = engine.push_that_sent(&action.surface_id, &action.source_component_id);
            sent_by.is_some_and(|push| push <= pushes_shown)
        };
        let described = json!({
            "name": action.name,
            "context": parsed(&action.context_json),
            "surfaceId": action.surface_id,
            "sourceComponentId": action.source_component_id,
            "timestamp": action.timestamp,
        });
        let mut result = match is_page_replaced || is_a2ui && !self.surfaces.read(is_as_tapped) {
            true => json!({ "action": null, "outdated": described, "note": OUTDATED }),
            false => json!({ "action": described }),
        };
        if let Some(metadata) = &action.metadata_json {
            result["metadata"] = parsed(metadata);
        }
        result
    }
}

/// JSON too deep to parse is passed on as text.
fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|_| json.into())
}
