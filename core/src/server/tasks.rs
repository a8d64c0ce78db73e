//! Sets of running connections and sockets.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use rustix::process::{Resource, getrlimit};
use tokio::runtime::Handle;
use tokio::task::AbortHandle;

use crate::capability::{Token, Tokens};
use crate::lock;

/// The most connections with a token, sockets included, that any site serves at once.
pub(super) const MAX_CONNECTIONS: usize = 256;

/// How many descriptors one kind of use may take: a quarter of the process's, which is 64 on iOS.
pub(super) fn descriptor_share() -> usize {
    let limit = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    (limit / 4).min(MAX_CONNECTIONS as u64) as usize
}

/// A set of running tasks, oldest first, that can be stopped together.
#[derive(Clone, Default)]
pub(super) struct Tasks(Arc<Mutex<BTreeMap<u64, Task>>>);

struct Task {
    handle: AbortHandle,
    /// The token that the connection has shown, so that it can be stopped once that has expired.
    token: Option<Token>,
}

/// Takes a task out of its sets when it ends, however it ends.
pub(super) struct Membership {
    pub id: u64,
    sets: Vec<Tasks>,
}

impl Membership {
    pub fn new(sets: Vec<Tasks>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), sets }
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        for set in &self.sets {
            lock(&set.0).remove(&self.id);
        }
    }
}

impl Tasks {
    /// Runs `task` in this set. `membership` must list every set that the task may be moved to, so
    /// that it leaves that set when it ends.
    pub fn spawn(
        &self,
        membership: Membership,
        token: Option<Token>,
        runtime: &Handle,
        task: impl Future<Output = ()> + Send + 'static,
    ) {
        let id = membership.id;
        let handle = runtime.spawn(async move {
            let _membership = membership;
            task.await;
        });
        let mut tasks = lock(&self.0);
        tasks.insert(id, Task { handle: handle.abort_handle(), token });
        // Spawned from another thread, a task can end before it is listed.
        tasks.retain(|_, task| !task.handle.is_finished());
    }

    pub fn len(&self) -> usize {
        lock(&self.0).len()
    }

    /// Stops the oldest task, and returns whether there was one.
    pub fn stop_oldest(&self) -> bool {
        let oldest = lock(&self.0).pop_first();
        oldest.inspect(|(_, task)| task.handle.abort()).is_some()
    }

    pub fn stop_all(&self) {
        while self.stop_oldest() {}
    }

    /// Stops the tasks whose token has expired or been revoked.
    pub fn stop_expired(&self, tokens: &Tokens) {
        let is_dead = |token: &Token| tokens.scope_of(token).is_none();
        let expired: Vec<_> = lock(&self.0)
            .extract_if(.., |_, task| task.token.as_ref().is_some_and(is_dead))
            .collect();
        expired.iter().for_each(|(_, task)| task.handle.abort());
    }

    /// Moves the task `id` into the set `other`, and records the `token` that it has shown.
    pub fn move_to(&self, other: &Self, id: u64, token: &Token) {
        let task = lock(&self.0).remove(&id);
        lock(&other.0).extend(task.map(|task| (id, Task { token: Some(token.clone()), ..task })));
    }
}
