//! A JSON object in insertion order. Most have a handful of keys, so only large ones are hashed.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::{Str, Value};

const SEARCHED_ENTRIES: usize = 16;
/// About how many entries of a hash table can be walked in the time that one takes to find.
const STEPS_PER_LOOKUP: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Map {
    entries: Vec<(Str, Value)>,
    positions: Option<Box<HashMap<Str, usize>>>,
}

impl Map {
    /// Of two equal keys the later value wins, as in JavaScript.
    pub(super) fn new(entries: Vec<(Str, Value)>) -> Self {
        let repeats = |at: usize| entries[..at].iter().any(|(key, _)| *key == entries[at].0);
        if entries.len() <= SEARCHED_ENTRIES && !(1..entries.len()).any(repeats) {
            return Self { entries, positions: None };
        }
        let mut map = Self { entries: Vec::with_capacity(entries.len()), positions: None };
        entries.into_iter().for_each(|(key, value)| map.insert(key, value));
        map
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn iter(&self) -> std::slice::Iter<'_, (Str, Value)> {
        self.entries.iter()
    }

    pub(crate) fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.entries.iter_mut().map(|(_, value)| value)
    }

    pub(crate) fn entry_at(&self, position: usize) -> Option<&(Str, Value)> {
        self.entries.get(position)
    }

    /// Inlined, a constant key is compared without a call.
    #[inline]
    pub(crate) fn position(&self, key: &str) -> Option<usize> {
        match &self.positions {
            Some(positions) => look_up(positions, key),
            None => self.entries.iter().position(|(held, _)| held == key),
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|position| &self.entries[position].1)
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
        self.position(key).map(|position| &mut self.entries[position].1)
    }

    /// Replaces the key's value where it stands, or adds the key at the end.
    pub(crate) fn insert(&mut self, key: Str, value: Value) {
        match self.get_mut(&key) {
            Some(held) => *held = value,
            None => self.insert_at(self.len(), key, value),
        }
    }

    /// Adds a key that the map does not hold.
    pub(crate) fn insert_at(&mut self, position: usize, key: Str, value: Value) {
        self.shift_positions(position, 1);
        if let Some(positions) = &mut self.positions {
            positions.insert(key.clone(), position);
        }
        self.entries.insert(position, (key, value));
        if self.positions.is_none() && self.len() > SEARCHED_ENTRIES {
            let keys = self.entries.iter().map(|(key, _)| key.clone());
            self.positions = Some(Box::new(keys.zip(0..).collect()));
        }
    }

    pub(crate) fn remove(&mut self, key: &str) -> Option<(usize, Value)> {
        let position = self.position(key)?;
        let (_, value) = self.entries.remove(position);
        if let Some(positions) = &mut self.positions {
            positions.remove(key);
        }
        self.shift_positions(position, -1);
        Some((position, value))
    }

    /// Moves the recorded positions of the entries from `first` on.
    fn shift_positions(&mut self, first: usize, by: isize) {
        let Some(positions) = &mut self.positions else { return };
        let shift = |position: &mut usize| *position = position.wrapping_add_signed(by);
        let moved = &self.entries[first..];
        if moved.len() * STEPS_PER_LOOKUP < positions.len() {
            moved.iter().for_each(|(key, _)| positions.get_mut(key).into_iter().for_each(shift));
        } else {
            positions.values_mut().filter(|position| **position >= first).for_each(shift);
        }
    }
}

#[inline(never)]
fn look_up(positions: &HashMap<Str, usize>, key: &str) -> Option<usize> {
    positions.get(key).copied()
}

impl FromIterator<(Str, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (Str, Value)>>(entries: I) -> Self {
        Self::new(entries.into_iter().collect())
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl Eq for Map {}

impl Hash for Map {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries.hash(state);
    }
}
