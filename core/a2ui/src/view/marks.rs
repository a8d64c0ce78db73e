//! The changes to one surface since a view last resolved it. Noting one costs the same however many
//! nodes it affects, so a long stream to a slow screen stays cheap.

use foldhash::HashSet;

use crate::limits;
use crate::model::Change;
use crate::value::Str;

#[derive(Default)]
pub(super) struct Marks {
    /// Whether every node is to be resolved again.
    pub all: bool,
    /// Each with the identity of one row, if only that has changed.
    pub components: Vec<(Str, Option<Str>)>,
    pub places: Vec<Str>,
    /// The identities that have come to name other records.
    pub replaced: HashSet<Str>,
}

impl Marks {
    pub fn add(&mut self, change: &Change) {
        match change {
            Change::Records(_, replaced) => self.replaced.extend(replaced.iter().cloned()),
            Change::Surface(_) => self.all = true,
            _ if self.all => {}
            Change::Component(_, id) => self.components.push((id.clone(), None)),
            Change::Row(_, id, row) => self.components.push((id.clone(), Some(row.clone()))),
            Change::Data(_, place) => self.places.push(place.clone()),
        }
        // A screen that is away is never refreshed, so none of these may grow without end.
        self.all |= self.components.len() + self.places.len() > limits::MARKED_CHANGES;
        if self.replaced.len() > limits::REPLACED_RECORDS {
            self.replaced = [Str::default()].into_iter().collect();
        }
    }

    pub fn take(&mut self) -> Self {
        std::mem::take(self)
    }
}
