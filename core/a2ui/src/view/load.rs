//! How much of its allowance a view has used.

use super::tree::Tree;
use crate::limits::Allowance;

/// What counts towards the limits that the surfaces of a view share.
#[derive(Clone, Copy)]
pub(super) struct Load {
    pub allowance: Allowance,
    pub page_weight: u64,
    pub bytes: usize,
    /// The work of this refresh so far.
    pub work: u64,
}

impl Load {
    pub(super) fn of<'a>(trees: impl Iterator<Item = &'a Tree>, allowance: Allowance) -> Self {
        let mut load = Self { allowance, page_weight: 0, bytes: 0, work: 0 };
        trees.for_each(|tree| load.add(tree));
        load
    }

    /// Whether at least a hundredth of a limit has come free. For less, it is not worth resolving
    /// again the trees that had to leave nodes out.
    pub(super) fn has_more_room_than(&self, before: &Self) -> bool {
        let (now, then) = (self.allowance, before.allowance);
        self.page_weight + then.page_weight * 101 / 100 < before.page_weight + now.page_weight
            || self.bytes + then.view_bytes / 100 * 101 < before.bytes + now.view_bytes
    }

    pub(super) fn add(&mut self, tree: &Tree) {
        self.page_weight += tree.page_weight;
        self.bytes += tree.bytes;
    }

    pub(super) fn remove(&mut self, tree: &Tree) {
        self.page_weight -= tree.page_weight;
        self.bytes -= tree.bytes;
    }
}
