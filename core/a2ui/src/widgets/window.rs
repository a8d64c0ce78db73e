//! The rows of a long template that a page holds.

use std::ops::Range;

use crate::limits;
use crate::model::RowKey;
use crate::value::Value;

/// The window follows the first of its rows that is still in the list. After this many rows have
/// been looked for in vain, it stays at the same indexes.
const ANCHOR_TRIES: usize = 16;

#[derive(Debug, Default)]
pub(crate) struct Window {
    wanted: Range<usize>,
    /// The row that holds the focus, and where it was. It stays even when scrolled away.
    kept: Option<(RowKey, usize)>,
    /// The rows last selected, and where they were.
    shown: Vec<(RowKey, usize)>,
}

impl Window {
    /// Moves the window to `wanted`. `kept` is the focused row's position among those now shown.
    pub(crate) fn request(&mut self, wanted: Range<usize>, kept: Option<usize>) {
        self.wanted = wanted;
        self.kept = kept.and_then(|kept| self.shown.get(kept).cloned());
    }

    /// The rows to show, with their indexes. When rows are added or removed above the window, it
    /// moves by as many, so that the user keeps seeing the same ones.
    pub(super) fn select(&mut self, rows: &Value) -> &[(RowKey, usize)] {
        let total = rows.row_count();
        let Range { mut start, mut end } = self.wanted;
        let mut anchors = self
            .kept
            .iter()
            .chain(&self.shown)
            .filter(|(_, was)| self.wanted.contains(was))
            .take(ANCHOR_TRIES);
        if let Some((was, now)) =
            anchors.find_map(|(key, was)| Some((*was, key.position(rows, *was)?)))
        {
            end = end.saturating_add(now).saturating_sub(was);
            // At the very top, new rows come into view.
            if start > 0 || end > limits::WINDOW_ROWS {
                start = start.saturating_add(now).saturating_sub(was);
            }
        }
        let length =
            end.saturating_sub(start).clamp(limits::FIRST_WINDOW_ROWS, limits::WINDOW_ROWS);
        start = start.min(total.saturating_sub(length));
        self.wanted = if total > limits::UNWINDOWED_ROWS {
            start..total.min(start + length)
        } else {
            0..total
        };
        self.kept =
            self.kept.take().and_then(|(key, was)| key.position(rows, was).map(|now| (key, now)));

        let row = |index: usize| Some((RowKey::at(rows, index)?.0, index));
        self.shown = self.wanted.clone().filter_map(row).collect();
        if let Some(kept) = self.kept.clone().filter(|(_, index)| !self.wanted.contains(index)) {
            self.shown.insert(if kept.1 < self.wanted.start { 0 } else { self.shown.len() }, kept);
        }
        &self.shown
    }
}
