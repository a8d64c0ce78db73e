//! A JSON object in insertion order. Most have a handful of keys, so only large ones are hashed.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::{Str, Value};

const SEARCHED_ENTRIES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Map {
    slots: Vec<(Str, Value)>,
    index: Option<Box<Index>>,
}

#[derive(Clone, Debug)]
struct Index {
    slots: HashMap<Str, usize>,
    /// The slots of removed keys, in order. Closing each at once would move all later entries.
    holes: Vec<usize>,
}

/// What puts a removed key back.
#[derive(Clone)]
pub(crate) struct Removed {
    pub value: Value,
    slot: usize,
    left_hole: bool,
    /// The holes that were closed by this removal, its own among them.
    closed_holes: Vec<usize>,
}

impl Map {
    /// Of two equal keys the later value wins, as in JavaScript.
    pub(super) fn new(slots: Vec<(Str, Value)>) -> Self {
        let repeats = |at: usize| slots[..at].iter().any(|(key, _)| *key == slots[at].0);
        if slots.len() <= SEARCHED_ENTRIES && !(1..slots.len()).any(repeats) {
            return Self { slots, index: None };
        }
        let mut map = Self { slots: Vec::with_capacity(slots.len()), index: None };
        slots.into_iter().for_each(|(key, value)| map.insert(key, value));
        map
    }

    pub(crate) fn len(&self) -> usize {
        self.slots.len() - self.holes().len()
    }

    #[inline]
    pub(crate) fn iter(&self) -> Iter<'_> {
        Iter { slots: self.slots.iter(), next_slot: 0, holes: self.holes() }
    }

    /// A hole is among them, as a null.
    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.slots.iter_mut().map(|(_, value)| value)
    }

    pub(crate) fn entry_at(&self, position: usize) -> Option<&(Str, Value)> {
        // The nth hole has `hole - n` entries before it.
        let (holes, mut range) = (self.holes(), 0..self.holes().len());
        while !range.is_empty() {
            let n = range.start.midpoint(range.end);
            range = if holes[n] - n <= position { n + 1..range.end } else { range.start..n };
        }
        self.slots.get(position.saturating_add(range.start))
    }

    pub(crate) fn position(&self, key: &str) -> Option<usize> {
        self.slot(key).map(|slot| slot - self.holes().partition_point(|hole| *hole < slot))
    }

    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.slot(key).map(|slot| &self.slots[slot].1)
    }

    /// The first of the members that are `wanted`, passing over those that are null if it can.
    /// Writers that work from a schema put null in each alternative that they do not use.
    pub(crate) fn chosen(&self, wanted: impl Fn(&str) -> bool) -> Option<&(Str, Value)> {
        let mut candidates = self.iter().filter(|(key, _)| wanted(key));
        let first = candidates.next()?;
        std::iter::once(first).chain(candidates).find(|(_, value)| !value.is_null()).or(Some(first))
    }

    /// A member that is there and not null.
    pub(crate) fn given(&self, key: &str) -> Option<&Value> {
        self.get(key).filter(|value| !value.is_null())
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.slot(key).map(|slot| &mut self.slots[slot].1)
    }

    /// Replaces the key's value where it stands, or adds the key at the end.
    pub(crate) fn insert(&mut self, key: Str, value: Value) {
        if let Some(held) = self.get_mut(&key) {
            return *held = value;
        }
        self.index
            .iter_mut()
            .for_each(|index| _ = index.slots.insert(key.clone(), self.slots.len()));
        self.slots.push((key, value));
        if self.index.is_none() && self.len() > SEARCHED_ENTRIES {
            self.build_index(Vec::new());
        }
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<Removed> {
        let slot = self.slot(key)?;
        let is_last = slot + 1 == self.slots.len();
        self.index.iter_mut().for_each(|index| _ = index.slots.remove(key));
        let Some(index) = self.index.as_mut().filter(|_| !is_last) else {
            let (_, value) = self.slots.remove(slot);
            return Some(Removed { value, slot, left_hole: false, closed_holes: Vec::new() });
        };
        index.holes.insert(index.holes.partition_point(|hole| *hole < slot), slot);
        let (_, value) = std::mem::take(&mut self.slots[slot]);
        // This many holes balance the cost of noting one against that of closing them all.
        let (holes, mut closed_holes) = (index.holes.len(), Vec::new());
        if holes > index.slots.len().min(32 * index.slots.len().isqrt()) {
            closed_holes = std::mem::take(&mut index.holes);
            let mut slots = 0..;
            self.slots.retain(|_| {
                slots.next().is_some_and(|slot| closed_holes.binary_search(&slot).is_err())
            });
            self.build_index(Vec::new());
        }
        Some(Removed { value, slot, left_hole: true, closed_holes })
    }

    /// Undoes a removal. Every later change to the map must have been undone first.
    pub(crate) fn restore(&mut self, key: Str, removed: Removed) {
        let Removed { value, slot, left_hole, closed_holes } = removed;
        if !closed_holes.is_empty() {
            let count = self.slots.len() + closed_holes.len();
            let mut entries = std::mem::take(&mut self.slots).into_iter();
            let fill = |slot| closed_holes.binary_search(&slot).err().and_then(|_| entries.next());
            self.slots = (0..count).map(fill).map(Option::unwrap_or_default).collect();
            self.build_index(closed_holes);
        }
        match &mut self.index {
            Some(index) if left_hole => {
                index
                    .holes
                    .binary_search(&slot)
                    .into_iter()
                    .for_each(|at| _ = index.holes.remove(at));
                index.slots.insert(key.clone(), slot);
                self.slots[slot] = (key, value);
            }
            _ if slot >= self.slots.len() => self.insert(key, value),
            _ => {
                self.slots.insert(slot, (key, value));
                // The map had no index when the key went, so it is small and has no holes.
                self.index = None;
            }
        }
    }

    /// Inlined, a constant key is compared without a call.
    #[inline]
    fn slot(&self, key: &str) -> Option<usize> {
        match &self.index {
            Some(index) => look_up(index, key),
            None => self.slots.iter().position(|(held, _)| held == key),
        }
    }

    fn holes(&self) -> &[usize] {
        self.index.as_ref().map_or(&[], |index| &index.holes)
    }

    fn build_index(&mut self, holes: Vec<usize>) {
        let slots =
            self.slots.iter().enumerate().filter(|(slot, _)| holes.binary_search(slot).is_err());
        let slots = slots.map(|(slot, (key, _))| (key.clone(), slot)).collect();
        self.index = Some(Box::new(Index { slots, holes }));
    }
}

#[inline(never)]
fn look_up(index: &Index, key: &str) -> Option<usize> {
    index.slots.get(key).copied()
}

#[derive(Clone, Default)]
pub(crate) struct Iter<'a> {
    slots: std::slice::Iter<'a, (Str, Value)>,
    next_slot: usize,
    holes: &'a [usize],
}

impl<'a> Iterator for Iter<'a> {
    type Item = &'a (Str, Value);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while let [hole, later @ ..] = self.holes
            && *hole == self.next_slot
        {
            (self.holes, self.next_slot) = (later, hole + 1);
            self.slots.next();
        }
        self.next_slot += 1;
        self.slots.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.slots.len() - self.holes.len();
        (left, Some(left))
    }
}

impl FromIterator<(Str, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Str, Value)>>(entries: I) -> Self {
        Self::new(entries.into_iter().collect())
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().eq(other.iter())
    }
}

impl Eq for Map {}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.len().hash(state);
        self.iter().for_each(|entry| entry.hash(state));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::tests::config())]

        #[test]
        fn it_keeps_the_order_of_a_plain_list_and_undoes_each_change(
            size in 0..60_usize,
            changes in prop::collection::vec((0..60_usize, prop::bool::weighted(0.8)), 0..120),
        ) {
            let key = |n: usize| Str::from(n.to_string());
            let mut plain: Vec<_> = (0..size).map(|n| (key(n), Value::from(n))).collect();
            let (mut map, mut undos) = (Map::new(plain.clone()), Vec::new());
            for (n, removes) in changes {
                let (before, held) = (plain.clone(), map.get(&key(n)).is_some());
                if removes && held {
                    plain.retain(|(own, _)| *own != key(n));
                    undos.push((n, map.remove(&key(n)), before));
                } else if !removes && !held {
                    plain.push((key(n), n.into()));
                    map.insert(key(n), n.into());
                    undos.push((n, None, before));
                }
                for (position, entry) in plain.iter().enumerate() {
                    prop_assert_eq!((map.entry_at(position), map.position(&entry.0)), (Some(entry), Some(position)));
                }
                prop_assert_eq!((map.len(), map.entry_at(plain.len())), (plain.len(), None));
            }
            for (n, removed, before) in undos.into_iter().rev() {
                match removed {
                    Some(removed) => map.restore(key(n), removed),
                    None => _ = map.remove(&key(n)),
                }
                prop_assert!(map.iter().eq(&before) && before.iter().all(|(key, value)| map.get(key) == Some(value)));
            }
        }
    }
}
