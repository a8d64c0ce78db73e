//! What the user has done, kept in order until the model asks for it.
//!
//! An action answers what was on screen when the user tapped. If the model has replaced that since,
//! it would take the action for an answer to the replacement. Such an action is still given to the
//! model, but as `outdated`.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use easel_core::Action;
use easel_core::a2ui::Engine;
use easel_core::capability::Scope;
use easel_core::server::Surfaces;
use serde_json::{Map, Value, json};
use tokio::sync::watch;

use crate::output::note;

const CAPACITY: usize = 256;
/// Past this many, the errors that were given are forgotten.
const REMEMBERED_ERRORS: usize = 4096;
const OUTDATED: &str = "The user did what is `outdated` on something that you have since replaced or \
    removed. It is not an answer to what is shown now.";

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
    /// The errors that the model has been given, as a message or as a push's warning.
    known_errors: HashSet<String>,
}

impl State {
    /// False if the model knows the error already.
    fn note_error(&mut self, reason: &str) -> bool {
        if self.known_errors.len() == REMEMBERED_ERRORS {
            self.known_errors.clear();
        }
        self.known_errors.insert(reason.into())
    }

    fn take_news(&mut self) -> Vec<Entry> {
        let entries = std::mem::take(&mut self.entries).into_iter();
        let is_news = |entry: &Entry| match entry {
            Entry::Message(message) => {
                let error =
                    Some(&message["error"]).filter(|error| error["code"] == "EXPRESSION_ERROR");
                error
                    .and_then(|error| error["message"].as_str())
                    .is_none_or(|reason| self.note_error(reason))
            }
            Entry::Tap(_) => true,
        };
        entries.filter(is_news).collect()
    }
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

    /// The command's result has these warnings, so they need not come again as messages.
    pub fn warned(&self, warnings: &[Value]) {
        let reasons = warnings.iter().filter_map(|warning| warning["reason"].as_str());
        self.inbox
            .state
            .send_modify(|state| reasons.for_each(|reason| _ = state.note_error(reason)));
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

    /// All that is waiting, once there is something and the changes that began before this call have
    /// ended. Dropping the future loses nothing.
    pub async fn take(&self, patience: Duration) -> Map<String, Value> {
        let mut states = self.state.subscribe();
        let begun = states.borrow().changes_begun;
        let is_ready = |state: &State| {
            !state.entries.is_empty()
                && state.changes_under_way.iter().all(|number| *number > begun)
        };
        let mut news = Vec::new();
        let receiving = async {
            while news.is_empty() && states.wait_for(is_ready).await.is_ok() {
                self.state.send_modify(|state| news = state.take_news());
            }
        };
        let mut result = Map::from_iter([("actions".into(), json!([]))]);
        if tokio::time::timeout(patience, receiving).await.is_err() {
            result.insert("timedOut".into(), true.into());
        }
        for (key, described) in news.into_iter().map(|entry| self.describe(entry)) {
            if let Value::Array(list) = result.entry(key).or_insert(json!([])) {
                list.push(described);
            }
        }
        if result.contains_key("outdated") {
            result.insert("note".into(), OUTDATED.into());
        }
        result
    }

    /// The list of the result that the entry goes in, and its form there.
    fn describe(&self, entry: Entry) -> (&'static str, Value) {
        let Tap { action, is_a2ui, pushes_shown, is_page_replaced, .. } = match entry {
            Entry::Message(message) => return ("messages", message),
            Entry::Tap(tap) => *tap,
        };
        let is_as_tapped = |engine: &Engine| {
            let sent_by = engine.push_that_sent(&action.surface_id, &action.source_component_id);
            sent_by.is_some_and(|push| push <= pushes_shown)
        };
        let mut described = json!({
            "name": action.name,
            "context": parsed(&action.context_json),
            "surfaceId": action.surface_id,
            "sourceComponentId": action.source_component_id,
            "timestamp": action.timestamp,
        });
        if let Some(metadata) = &action.metadata_json {
            described["metadata"] = parsed(metadata);
        }
        let is_outdated = is_page_replaced || is_a2ui && !self.surfaces.read(is_as_tapped);
        (if is_outdated { "outdated" } else { "actions" }, described)
    }
}

/// JSON too deep to parse is passed on as text.
fn parsed(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|_| json.into())
}
