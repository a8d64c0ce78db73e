//! What each of a view's latest patches showed. A screen can be a few patches behind, and the user's
//! input means what was on that screen.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use super::{NodeKey, PatchId};
use crate::model::{Component, Scope};
use crate::value::Str;

/// A screen that is further behind than this many patches has its taps refused.
const PATCHES: usize = 4;

/// The component and the row that an interactive node shows.
#[derive(Clone)]
pub(super) struct Target {
    pub surface: Str,
    pub component: Arc<Component>,
    pub scope: Arc<Scope>,
}

struct Shown {
    id: PatchId,
    /// The engine's revision that the patch brought the screen to.
    revision: u64,
    /// Nodes with a higher key came later.
    last_key: NodeKey,
    /// What nodes were in this patch, for those that have since changed or gone.
    superseded: HashMap<NodeKey, Target>,
}

/// Oldest first.
#[derive(Default)]
pub(super) struct Seen(VecDeque<Shown>);

impl Seen {
    pub fn latest(&self) -> PatchId {
        self.0.back().map_or(PatchId(0), |shown| shown.id)
    }

    pub fn add(&mut self, revision: u64, last_key: NodeKey) -> PatchId {
        let id = PatchId(self.latest().0 + 1);
        self.0.push_back(Shown { id, revision, last_key, superseded: HashMap::default() });
        self.0.drain(..self.0.len().saturating_sub(PATCHES));
        id
    }

    /// Notes that the changes up to `revision` have altered nothing that the latest patch shows.
    pub fn extend_latest(&mut self, revision: u64) {
        let mut patches = self.0.iter_mut().rev();
        let Some(latest) = patches.next() else { return };
        latest.revision = revision;
        let superseded = std::mem::take(&mut latest.superseded);
        // The patch before it looked different, so there the nodes are still what they were.
        if let Some(previous) = patches.next() {
            superseded
                .into_iter()
                .for_each(|(key, was)| _ = previous.superseded.entry(key).or_insert(was));
        }
    }

    /// Keeps what a node was in the latest patch, before it changes or goes.
    pub fn supersede(&mut self, key: NodeKey, target: Target) {
        if let Some(latest) = self.0.back_mut().filter(|latest| key <= latest.last_key) {
            latest.superseded.entry(key).or_insert(target);
        }
    }

    pub fn forget_before(&mut self, patch: PatchId) {
        while self.0.len() > 1 && self.0.pop_front_if(|shown| shown.id < patch).is_some() {}
    }

    pub fn oldest_revision(&self) -> Option<u64> {
        self.0.front().map(|shown| shown.revision)
    }

    /// The revision that `patch` showed, if it is remembered and could have held the node `key`.
    pub fn revision(&self, patch: PatchId, key: NodeKey) -> Option<u64> {
        let shown = self.0.iter().find(|shown| shown.id == patch && key <= shown.last_key);
        shown.map(|shown| shown.revision)
    }

    /// What a node was in `patch`, unless it is still that.
    pub fn superseded(&self, patch: PatchId, key: NodeKey) -> Option<&Target> {
        let since = self.0.iter().filter(|shown| shown.id >= patch);
        since.filter_map(|shown| shown.superseded.get(&key)).next()
    }
}
