//! Finds the nodes that read a place in the data or show a component, so that a change has to
//! look at no other node.

use std::collections::BTreeSet;
use std::ops::Range;

use super::NodeKey;
use crate::pointer;
use crate::value::Str;

/// Sorted by name, so that all places below one place form a single range.
#[derive(Default)]
pub(super) struct NodeIndex(BTreeSet<(Str, NodeKey)>);

impl FromIterator<(Str, NodeKey)> for NodeIndex {
    fn from_iter<I: IntoIterator<Item = (Str, NodeKey)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl NodeIndex {
    pub(super) fn insert(&mut self, name: Str, node: NodeKey) {
        self.0.insert((name, node));
    }

    pub(super) fn remove(&mut self, name: Str, node: NodeKey) {
        self.0.remove(&(name, node));
    }

    /// Changes what `node` reads from `before` to `after`.
    #[inline]
    pub(super) fn replace(&mut self, node: NodeKey, before: &mut Box<[Str]>, after: Vec<Str>) {
        if **before != after {
            std::mem::take(before).into_iter().for_each(|place| self.remove(place, node));
            after.iter().for_each(|place| self.insert(place.clone(), node));
            *before = after.into();
        }
    }

    pub(super) fn at(&self, place: &str) -> impl Iterator<Item = NodeKey> {
        self.0.range((place.into(), 0)..=(place.into(), NodeKey::MAX)).map(|(_, node)| *node)
    }

    pub(super) fn at_or_below(&self, place: &str) -> impl Iterator<Item = NodeKey> {
        let Range { start, end } = pointer::range_below(place);
        let below = self.0.range((start, 0)..(end, 0));
        self.at(place).chain(below.map(|(_, node)| *node))
    }
}
