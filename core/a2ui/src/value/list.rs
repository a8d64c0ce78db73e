//! A JSON list whose rows have ids, so that a row is still itself after the list is reordered.

use std::hash::{Hash, Hasher};

use super::Value;

#[derive(Clone, Debug, Default)]
pub(crate) struct List {
    items: Vec<Value>,
    /// Absent while each row's id is its position.
    ids: Option<Box<RowIds>>,
}

/// Rows past the end of `assigned` were appended, and count up from `next`.
#[derive(Clone, Debug)]
struct RowIds {
    assigned: Vec<usize>,
    next: usize,
}

impl List {
    pub(crate) fn new(items: Vec<Value>) -> Self {
        Self { items, ids: None }
    }

    pub(crate) fn items(&self) -> &[Value] {
        &self.items
    }

    pub(crate) fn items_mut(&mut self) -> &mut Vec<Value> {
        &mut self.items
    }

    /// The id of the row at `position`. At the list's length, the first id not yet used.
    pub(crate) fn row_id(&self, position: usize) -> usize {
        let Some(ids) = &self.ids else { return position };
        let appended = || ids.next + position - ids.assigned.len();
        ids.assigned.get(position).copied().unwrap_or_else(appended)
    }

    pub(crate) fn position_of(&self, id: usize) -> Option<usize> {
        let position = match &self.ids {
            None => id,
            Some(ids) if id >= ids.next => id - ids.next + ids.assigned.len(),
            Some(ids) => ids.assigned.iter().position(|held| *held == id)?,
        };
        (position < self.items.len()).then_some(position)
    }

    /// Removes a row, and gives it with its id. The others keep theirs.
    pub(crate) fn take_out(&mut self, position: usize) -> (Value, usize) {
        let id = self.assigned_ids().remove(position);
        (self.items.remove(position), id)
    }

    /// Undoes [`take_out`](Self::take_out).
    pub(crate) fn put_back(&mut self, position: usize, (item, id): (Value, usize)) {
        self.assigned_ids().insert(position, id);
        self.items.insert(position, item);
    }

    fn assigned_ids(&mut self) -> &mut Vec<usize> {
        let length = self.items.len();
        let assigned = (0..length).map(|position| self.row_id(position)).collect();
        let ids = RowIds { assigned, next: self.row_id(length) };
        &mut self.ids.insert(Box::new(ids)).assigned
    }

    /// Gives each row the id of the row of `old` that it continues, or a new one.
    pub(crate) fn continue_from(&mut self, old: &List, origins: &[Option<usize>]) {
        let mut next = old.row_id(old.items.len());
        let mut unused = || {
            next += 1;
            next - 1
        };
        let ids = origins.iter().map(|origin| origin.map_or_else(&mut unused, |at| old.row_id(at)));
        let assigned = ids.collect();
        self.ids = Some(Box::new(RowIds { assigned, next }));
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Eq for List {}

impl Hash for List {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.items.hash(state);
    }
}
