//! The model as one page sees it, and the patches that keep the page up to date.

mod index;
mod outline;
mod resolve;
mod tree;
mod widgets;
mod window;

use std::ops::Range;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use crate::eval::{Environment, Request};
use crate::model::{Change, Model};
use crate::value::{Str, Value};
pub(crate) use outline::{Outline, printable};
pub(crate) use resolve::Resolver;
pub(crate) use tree::Node;
use tree::{Load, Pass, Tree};

/// Names a node on one page. Keys start at 1 and are never reused.
pub(crate) type Key = u64;

/// What has changed since the last frame, and what resolving it asked for.
#[derive(Default)]
pub(crate) struct Patch {
    /// Of the nodes that the page has.
    changed: HashSet<Key>,
    removed: Vec<Key>,
    surfaces_changed: bool,
    last_key: Key,
    /// Keys above this were never sent: each that is still in use is part of the patch.
    last_sent_key: Key,
    pub requests: Vec<Request>,
    /// The surface, the component and the reason.
    pub faults: IndexSet<(Str, Str, String)>,
}

impl Patch {
    fn new_key(&mut self) -> Key {
        self.last_key += 1;
        self.last_key
    }

    fn change(&mut self, key: Key) {
        if key <= self.last_sent_key {
            self.changed.insert(key);
        }
    }

    fn remove(&mut self, key: Key) {
        self.changed.remove(&key);
        self.removed.extend(Some(key).filter(|key| *key <= self.last_sent_key));
    }

    pub(crate) fn is_empty(&self) -> bool {
        // A new node is the root of a surface, or has changed its parent.
        self.changed.is_empty() && self.removed.is_empty() && !self.surfaces_changed
    }
}

#[derive(Default)]
pub(crate) struct View {
    trees: IndexMap<Str, Tree, RandomState>,
    pub patch: Patch,
}

impl View {
    pub(crate) fn mark(&mut self, change: &Change) {
        let (Change::Surface(id) | Change::Component(id, _) | Change::Data(id, _)) = change;
        match (self.trees.get_mut(id), change) {
            (Some(tree), Change::Surface(_)) => tree.mark_all(),
            (Some(tree), Change::Component(_, component)) => tree.mark_component(component),
            (Some(tree), Change::Data(_, place)) => tree.mark_data(place),
            (None, _) => {}
        }
    }

    pub(crate) fn mark_all(&mut self) {
        self.trees.values_mut().for_each(Tree::mark_all);
    }

    pub(crate) fn move_window(&mut self, key: Key, rows: Range<usize>, keep: Option<Key>) {
        self.trees.values_mut().for_each(|tree| tree.move_window(key, rows.clone(), keep));
    }

    /// The node, and its surface's id.
    pub(crate) fn node(&self, key: Key) -> Option<(&Str, &Node)> {
        self.trees.iter().find_map(|(id, tree)| Some((id, tree.node(key)?)))
    }

    /// Resolves what is marked.
    pub(crate) fn settle(&mut self, model: &Model, env: &Environment) {
        let (load_before, mut has_room) = (Load::of(self.trees.values()), false);
        if !model.shown().map(|(id, _)| id).eq(self.trees.keys()) {
            let mut before = std::mem::take(&mut self.trees);
            for (id, _) in model.shown() {
                let tree =
                    before.swap_remove(id).unwrap_or_else(|| Tree::new(self.patch.new_key()));
                self.trees.insert(id.clone(), tree);
            }
            before.values().flat_map(Tree::keys).for_each(|key| self.patch.remove(key));
            self.patch.surfaces_changed = true;
            has_room = !before.is_empty();
        }
        let mut load = Load::of(self.trees.values());
        self.settle_trees(model, env, &mut load);
        if has_room || load.is_lighter_than(&load_before) {
            self.trees.values_mut().for_each(Tree::retry_refused);
            self.settle_trees(model, env, &mut load);
        }
    }

    fn settle_trees(&mut self, model: &Model, env: &Environment, load: &mut Load) {
        for ((id, surface), tree) in model.shown().zip(self.trees.values_mut()) {
            tree.settle(Pass::new(env, id, surface, &mut self.patch, load));
        }
    }

    /// Appends the frame's `surfaces`, `nodes` and `drop`, each after a comma, and starts a new patch.
    pub(crate) fn write_patch(&mut self, whole: bool, out: &mut Vec<u8>) {
        let patch = &mut self.patch;
        let unsent =
            std::mem::replace(&mut patch.last_sent_key, patch.last_key) + 1..=patch.last_key;
        if std::mem::take(&mut patch.surfaces_changed) || whole {
            write_member(
                out,
                "surfaces",
                &self.trees.values().map(|tree| tree.root).collect::<Vec<_>>(),
            );
        }
        let mut keys: Vec<_> = std::mem::take(&mut patch.changed).into_iter().collect();
        if whole {
            keys = self
                .trees
                .values()
                .flat_map(Tree::keys)
                .filter(|key| key < unsent.start())
                .collect();
        }
        keys.sort_unstable();
        if !keys.is_empty() || !unsent.is_empty() || whole {
            out.extend(b",\"nodes\":[");
            for key in keys.into_iter().chain(unsent) {
                if self.trees.values().any(|tree| tree.write_node(key, out).is_some()) {
                    out.push(b',');
                }
            }
            out.pop_if(|last| *last == b',');
            out.push(b']');
        }
        let removed = std::mem::take(&mut patch.removed);
        if !removed.is_empty() && !whole {
            write_member(out, "drop", &removed);
        }
    }
}

/// Appends `,"key":value`.
pub(crate) fn write_member(out: &mut Vec<u8>, key: &str, value: &impl serde::Serialize) {
    [",\"", key, "\":"].iter().for_each(|part| out.extend_from_slice(part.as_bytes()));
    serde_json::to_writer(out, value).expect("every key is a string");
}

/// Replaces what `json` holds. No properties leave it empty.
fn write_props(json: &mut Vec<u8>, props: &[(&str, Value)]) {
    json.clear();
    for (key, value) in props {
        // The keys are the widgets' own, and need no escapes.
        write_member(json, key, value);
    }
    if let Some(comma) = json.first_mut() {
        *comma = b'{';
        json.push(b'}');
    }
}
