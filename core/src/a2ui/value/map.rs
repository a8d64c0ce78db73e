//! A JSON object in insertion order. Most have a handful of keys, so only large ones are hashed.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::{Str, Value};

const SEARCHED_ENTRIES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(in crate::a2ui) struct Map {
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

    pub(in crate::a2ui) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(in crate::a2ui) fn iter(&self) -> std::slice::Iter<'_, (Str, Value)> {
        self.entries.iter()
    }

    pub(in crate::a2ui) fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.entries.iter_mut().map(|(_, value)| value)
    }

    pub(in crate::a2ui) fn entry_at(&self, position: usize) -> Option<&(Str, Value)> {
        self.entries.get(position)
    }

    pub(in crate::a2ui) fn position(&self, key: &str) -> Option<usize> {
        match &self.positions {
            Some(positions) => positions.get(key).copied(),
            None => self.entries.iter().position(|(held, _)| held == key),
        }
    }

    pub(in crate::a2ui) fn get(&self, key: &str) -> Option<&Value> {
        self.position(key).map(|position| &self.entries[position].1)
    }

    pub(in crate::a2ui) fn get_mut(&mut self, key: &str) -> Option<&mut Value> {
        self.position(key).map(|position| &mut self.entries[position].1)
    }

    /// Replaces the key's value where it stands, or adds the key at the end.
    pub(in crate::a2ui) fn insert(&mut self, key: Str, value: Value) {
        match self.get_mut(&key) {
            Some(held) => *held = value,
            None => self.insert_at(self.len(), key, value),
        }
    }

    /// Adds a key that the map does not hold.
    pub(in crate::a2ui) fn insert_at(&mut self, position: usize, key: Str, value: Value) {
        self.entries.insert(position, (key, value));
        self.renumber_from(position);
    }

    pub(in crate::a2ui) fn remove(&mut self, key: &str) -> Option<(usize, Value)> {
        let position = self.position(key)?;
        let (_, value) = self.entries.remove(position);
        if let Some(positions) = &mut self.positions {
            positions.remove(key);
        }
        self.renumber_from(position);
        Some((position, value))
    }

    fn renumber_from(&mut self, first: usize) {
        if self.positions.is_none() && self.len() <= SEARCHED_ENTRIES {
            return;
        }
        let first = if self.positions.is_some() { first } else { 0 };
        let keys = self.entries[first..].iter().map(|(key, _)| key.clone());
        self.positions.get_or_insert_default().extend(keys.zip(first..));
    }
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
