//! The trees of all surfaces in one view, and which of their nodes the screen has yet to get.

use std::ops::Range;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::tree::{Load, Node, Pass, Tree};
use super::{NodeKey, Patch, Selection};
use crate::eval::{Environment, Request};
use crate::model::{Change, Model};
use crate::value::Str;

/// Hands out node keys, and records what the next patch must hold.
#[derive(Default)]
pub(super) struct Changes {
    /// Keys of changed nodes that were already sent to the screen.
    changed: HashSet<NodeKey>,
    removed: Vec<NodeKey>,
    surfaces_changed: bool,
    last_key: NodeKey,
    /// Nodes with a higher key are new since the last patch, and need no entry in `changed`.
    last_sent_key: NodeKey,
}

impl Changes {
    pub fn new_key(&mut self) -> NodeKey {
        self.last_key += 1;
        self.last_key
    }

    pub fn change(&mut self, key: NodeKey) {
        if key <= self.last_sent_key {
            self.changed.insert(key);
        }
    }

    pub fn remove(&mut self, key: NodeKey) {
        self.changed.remove(&key);
        self.removed.extend(Some(key).filter(|key| *key <= self.last_sent_key));
    }
}

/// What resolving nodes has left for the engine to do.
#[derive(Default)]
pub(crate) struct Findings {
    /// Functions whose answers the nodes need.
    pub requests: Vec<Request>,
    /// Expressions that failed, as the surface, the component and the reason.
    pub faults: IndexSet<(Str, Str, String), RandomState>,
}

#[derive(Default)]
pub(crate) struct Forest {
    /// By surface id.
    trees: IndexMap<Str, Tree, RandomState>,
    changes: Changes,
}

impl Forest {
    /// Marks the nodes that `change` affects, to be resolved at the next refresh.
    pub fn mark(&mut self, change: &Change) {
        let (Change::Surface(id) | Change::Component(id, _) | Change::Data(id, _)) = change;
        match (self.trees.get_mut(id), change) {
            (Some(tree), Change::Surface(_)) => tree.mark_all(),
            (Some(tree), Change::Component(_, component)) => tree.mark_component(component),
            (Some(tree), Change::Data(_, place)) => tree.mark_data(place),
            (None, _) => {}
        }
    }

    pub fn mark_all(&mut self) {
        self.trees.values_mut().for_each(Tree::mark_all);
    }

    pub fn move_window(&mut self, key: NodeKey, rows: Range<usize>, focused: Option<NodeKey>) {
        self.trees.values_mut().for_each(|tree| tree.move_window(key, rows.clone(), focused));
    }

    pub fn is_empty(&self) -> bool {
        self.trees.is_empty()
    }

    /// The id of the node's surface, and the node.
    pub fn node(&self, key: NodeKey) -> Option<(&Str, &Node)> {
        self.trees.iter().find_map(|(id, tree)| Some((id, tree.node(key)?)))
    }

    /// Adds and removes trees to match the selected surfaces, and resolves all marked nodes.
    pub fn refresh(&mut self, model: &Model, env: &Environment, selection: &Selection) -> Findings {
        let shown = || model.shown().filter(|(id, _)| selection.includes(id));
        let (load_before, mut lost_a_tree) = (Load::of(self.trees.values()), false);
        if !shown().map(|(id, _)| id).eq(self.trees.keys()) {
            let mut before = std::mem::take(&mut self.trees);
            for (id, _) in shown() {
                let tree =
                    before.swap_remove(id).unwrap_or_else(|| Tree::new(self.changes.new_key()));
                self.trees.insert(id.clone(), tree);
            }
            before.values().flat_map(Tree::keys).for_each(|key| self.changes.remove(key));
            self.changes.surfaces_changed = true;
            lost_a_tree = !before.is_empty();
        }
        let (mut load, mut findings) = (Load::of(self.trees.values()), Findings::default());
        let mut refresh_trees = |forest: &mut Self, load: &mut Load| {
            for ((id, surface), tree) in shown().zip(forest.trees.values_mut()) {
                tree.refresh(Pass::new(env, id, surface, &mut forest.changes, &mut findings, load));
            }
        };
        refresh_trees(self, &mut load);
        // The surfaces share their limits, so room in one may let in what another had to leave out.
        if lost_a_tree || load.is_lighter_than(&load_before) {
            self.trees.values_mut().for_each(Tree::retry_refused);
            refresh_trees(self, &mut load);
        }
        findings
    }

    pub fn has_changes(&self) -> bool {
        // New nodes need no test: each has changed its parent, or the list of surfaces.
        let Changes { changed, removed, surfaces_changed, .. } = &self.changes;
        *surfaces_changed || !changed.is_empty() || !removed.is_empty()
    }

    pub fn resend_all(&mut self) {
        self.trees.values().flat_map(Tree::keys).for_each(|key| self.changes.change(key));
        self.changes.surfaces_changed = true;
    }

    pub fn take_patch(&mut self) -> Patch<'_> {
        let last_key = self.changes.last_key;
        let next = Changes { last_key, last_sent_key: last_key, ..Changes::default() };
        let Changes { changed, removed, surfaces_changed, last_sent_key, .. } =
            std::mem::replace(&mut self.changes, next);
        let mut changed = Vec::from_iter(changed);
        changed.sort_unstable();
        let keys = changed.into_iter().chain(last_sent_key + 1..=last_key);
        Patch {
            surfaces: surfaces_changed.then(|| self.trees.values().map(|tree| tree.root).collect()),
            nodes: keys.filter_map(|key| Some(self.node(key)?.1)).collect(),
            removed,
            settings: None,
        }
    }
}
