//! Live reload. Each watched scope has a version, a digest of its files, and its pages reload when
//! that changes. Events only say when to look, so reads and repeated events reload nothing.

mod tree;
mod watches;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tokio::sync::watch;

use self::tree::Tree;
use self::watches::Watches;
use crate::capability::Scope;
use crate::events::{Event, Events, HostEvent};
use crate::lock;

/// The most events taken in before deadlines are looked at again.
const BATCH: usize = 4096;

enum Message {
    Watch(u64, Box<Tree>),
    CheckFolder(u64),
    Release(u64),
    /// The core itself has finished writing this scope.
    Written(Scope),
    Event(notify::Result<notify::Event>),
    Stop,
}

/// A host's watcher. Its thread starts with the first subscription.
pub(super) struct Reloads {
    debounce: Duration,
    events: Events,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    thread: Option<(Sender<Message>, JoinHandle<()>)>,
    stopped: bool,
    subscriptions: HashMap<Scope, Weak<Subscription>>,
    next_id: u64,
}

/// Keeps a scope watched.
pub(super) struct Subscription {
    id: u64,
    /// `None` until the files have first been looked at.
    version: watch::Receiver<Option<u64>>,
    watcher: Sender<Message>,
}

impl Subscription {
    /// The current version, as soon as there is one. From then on no change is missed.
    pub async fn current(&self) -> Option<u64> {
        if let Some(version) = *self.version.borrow() {
            return Some(version);
        }
        self.version_other_than(None).await
    }

    /// Rescans if the scope's path now leads to another folder. The system sends no event when a
    /// parent folder is renamed or a symbolic link in the path changes.
    pub fn check_folder(&self) {
        let _ = self.watcher.send(Message::CheckFolder(self.id));
    }

    /// Waits for the files to differ from `known`. It gives `None` if the watcher has stopped.
    pub async fn version_other_than(&self, known: Option<u64>) -> Option<u64> {
        *self.version.clone().wait_for(|now| now.is_some() && *now != known).await.ok()?
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let _ = self.watcher.send(Message::Release(self.id));
    }
}

impl Reloads {
    /// Creates the watcher. It always returns `Some`; the stand-in in `absent.rs` returns `None`.
    pub fn start(debounce: Duration, events: Events) -> Option<Arc<Self>> {
        Some(Arc::new(Self { debounce, events, state: Mutex::default() }))
    }

    pub fn subscribe(&self, scope: &Scope, folder: PathBuf) -> Option<Arc<Subscription>> {
        let mut state = lock(&self.state);
        if let Some(subscription) = state.subscriptions.get(scope).and_then(Weak::upgrade) {
            return Some(subscription);
        }
        if state.thread.is_none() && !state.stopped {
            state.thread = self.start_thread();
        }
        let watcher = state.thread.as_ref()?.0.clone();
        let (publish, version) = watch::channel(None);
        state.next_id += 1;
        let tree = Box::new(Tree::new(scope.clone(), folder, self.debounce, publish));
        watcher.send(Message::Watch(state.next_id, tree)).ok()?;
        let subscription = Arc::new(Subscription { id: state.next_id, version, watcher });
        state.subscriptions.retain(|_, subscription| subscription.strong_count() > 0);
        state.subscriptions.insert(scope.clone(), Arc::downgrade(&subscription));
        Some(subscription)
    }

    /// Reloads the pages of `scope` now, with no debounce.
    pub fn announce(&self, scope: Scope) {
        if let Some((watcher, _)) = &lock(&self.state).thread {
            let _ = watcher.send(Message::Written(scope));
        }
    }

    pub fn stop(&self) {
        let mut state = lock(&self.state);
        state.stopped = true;
        let Some((watcher, thread)) = state.thread.take() else { return };
        drop(state);
        if watcher.send(Message::Stop).is_err() || thread.join().is_err() {
            log::error!("the watcher's thread panicked");
        }
    }

    fn start_thread(&self) -> Option<(Sender<Message>, JoinHandle<()>)> {
        let (sender, messages) = mpsc::channel();
        let (notified, events) = (sender.clone(), self.events.clone());
        let thread = thread::Builder::new().name("easel-watch".to_owned()).spawn(move || {
            let watches = Watches::new(move |event| drop(notified.send(Message::Event(event))));
            Watcher { watches, trees: HashMap::new(), events }.run(&messages);
        });
        let failed = |error| report_failure(&self.events, format!("{error}"));
        Some((sender, thread.map_err(failed).ok()?))
    }
}

fn report_failure(events: &Events, reason: String) {
    let event = HostEvent::WatchFailed { reason };
    log::warn!("{event}");
    events.post(Event::Host(event));
}

/// What the watcher's thread owns.
struct Watcher {
    watches: Watches,
    trees: HashMap<u64, Box<Tree>>,
    events: Events,
}

impl Watcher {
    fn run(mut self, messages: &Receiver<Message>) {
        loop {
            let first = match self.trees.values().filter_map(|tree| tree.due()).min() {
                Some(due) => messages.recv_timeout(due.saturating_duration_since(Instant::now())),
                None => messages.recv().map_err(RecvTimeoutError::from),
            };
            for message in first.into_iter().chain(messages.try_iter().take(BATCH)) {
                match message {
                    Message::Stop => return,
                    Message::Watch(id, tree) => {
                        self.trees
                            .entry(id)
                            .or_insert(tree)
                            .publish(&mut self.watches, &self.events);
                    }
                    Message::CheckFolder(id) => {
                        if let Some(tree) = self.trees.get_mut(&id) {
                            tree.check_folder();
                        }
                    }
                    Message::Release(id) => {
                        self.trees.remove(&id).inspect(|tree| tree.release(&mut self.watches));
                    }
                    Message::Written(scope) => {
                        for tree in self.trees.values_mut().filter(|tree| tree.scope == scope) {
                            tree.publish(&mut self.watches, &self.events);
                        }
                    }
                    Message::Event(event) => self.note(event),
                }
            }
            for tree in self.trees.values_mut() {
                tree.publish_if_settled(&mut self.watches, &self.events);
            }
        }
    }

    fn note(&mut self, event: notify::Result<notify::Event>) {
        match event {
            Ok(event) if !event.need_rescan() => {
                self.watches.note(&event);
                self.trees.values_mut().for_each(|tree| tree.note(&event));
            }
            // Events were lost, so anything may have happened.
            lost => {
                log::debug!("looking at all watched files again after {lost:?}");
                self.watches.doubt_all();
                self.trees.values_mut().for_each(|tree| tree.note_unknown_change());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use notify::event::Flag;
    use notify::{Event, EventKind};

    use super::*;
    use crate::clock::FakeClock;
    use crate::server::tests::client::until;

    #[test]
    fn after_lost_events_the_files_are_looked_at_and_watched_again() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("above/root");
        fs::create_dir_all(&folder).unwrap();
        let reloads = Reloads::start(Duration::ZERO, Events::new(FakeClock::new())).unwrap();
        let files = reloads.subscribe(&Scope::Root, folder.clone()).unwrap();
        let version = || *files.version.borrow();
        until(|| version().is_some());

        // A change that raises no event stands for one whose event was lost.
        let before = version();
        fs::rename(home.path().join("above"), home.path().join("aside")).unwrap();
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("a"), "").unwrap();
        let overflow = Event::new(EventKind::Other).set_flag(Flag::Rescan);
        files.watcher.send(Message::Event(Ok(overflow))).ok().unwrap();
        until(|| version() != before);

        let before = version();
        fs::write(folder.join("b"), "").unwrap();
        until(|| version() != before);
        reloads.stop();
    }
}
