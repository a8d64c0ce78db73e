//! The rows of a long template that a page holds.
//!
//! A deleted item leaves a null in the data, which is no row. So a row has two numbers: its index
//! in the data, and its rank among the rows. The screen knows only ranks.

use std::ops::Range;

use super::records::Order;
use crate::limits;
use crate::model::RowKey;
use crate::value::Value;

/// How many rows are looked for to tell how far the list has moved.
const ANCHORS: usize = 16;

/// A row, and where it was when it was last selected.
#[derive(Clone, Debug)]
pub(super) struct ShownRow {
    pub key: RowKey,
    pub index: usize,
    pub rank: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Window {
    /// The ranks of the rows to show.
    wanted: Range<usize>,
    /// The row that holds the focus. It stays even when scrolled away.
    kept: Option<ShownRow>,
    /// The row that the user is looking at, if the screen is scrolled into this list.
    watched: Option<ShownRow>,
    /// The index in the data of a row that the next selection must include.
    sought: Option<usize>,
    shown: Vec<ShownRow>,
    /// The order of the rows, if it is not that of the data.
    order: Option<Order>,
}

impl Window {
    /// Moves the window to the ranks `wanted`. `focused` is the focused row's position among those
    /// now shown.
    pub(crate) fn request(&mut self, wanted: Range<usize>, focused: Option<usize>) {
        (self.wanted, self.kept) = (wanted, focused.and_then(|at| self.shown.get(at).cloned()));
    }

    pub(super) fn requested(&self) -> Range<usize> {
        self.wanted.clone()
    }

    /// Notes the row that the user is looking at, by its position among those now shown.
    pub(crate) fn watch(&mut self, position: Option<usize>) {
        self.watched = position.and_then(|at| self.shown.get(at).cloned());
    }

    /// Moves the window to the item at `index` in the data.
    pub(crate) fn seek(&mut self, index: usize) {
        self.sought = Some(index);
    }

    /// Replaces the order of the rows with what `sort` makes of the old one. Sorting by something
    /// else brings the window back to the top.
    pub(super) fn sort(&mut self, sort: impl FnOnce(Option<Order>) -> Option<Order>) {
        let before = self.order.as_ref().map(|order| order.sort.clone());
        let order = sort(self.order.take());
        if order.as_ref().map(|order| &order.sort) != before.as_ref() {
            *self = Self::default();
        }
        self.order = order;
    }

    /// The number of rows, and those to show. When rows are added or removed above the user's
    /// place, the window moves by as many, so that the user keeps seeing the same ones.
    pub(super) fn select(&mut self, items: &Value) -> (usize, &[ShownRow]) {
        self.select_visible(items, &[])
    }

    /// As [`select`](Self::select), where `hidden` says which items to leave out.
    pub(super) fn select_visible(
        &mut self,
        items: &Value,
        hidden: &[bool],
    ) -> (usize, &[ShownRow]) {
        let rows = Rows { order: self.order.as_ref(), ..Rows::without(items, hidden) };
        let total = rows.len();
        self.wanted = if total > limits::UNWINDOWED_ROWS {
            let sought = self.sought.take().map(|index| rows.rank_of(index));
            let moved = sought.map_or_else(|| self.moved(&rows), |rank| rank..rank + 1);
            let length = moved.len().clamp(limits::FIRST_WINDOW_ROWS, limits::WINDOW_ROWS);
            let start = moved.start.min(total.saturating_sub(length));
            start..total.min(start + length)
        } else {
            0..total
        };
        self.kept = self.kept.take().and_then(|row| rows.find(&row));
        self.watched = self.watched.take().and_then(|row| rows.find(&row));

        self.shown = self.wanted.clone().filter_map(|rank| rows.at(rank)).collect();
        if let Some(kept) = self.kept.clone().filter(|row| !self.wanted.contains(&row.rank)) {
            let position = if kept.rank < self.wanted.start { 0 } else { self.shown.len() };
            self.shown.insert(position, kept);
        }
        (total, &self.shown)
    }

    /// Where the wanted rows are now.
    fn moved(&self, rows: &Rows) -> Range<usize> {
        let is_wanted = |row: &&ShownRow| self.wanted.contains(&row.rank);
        let (kept, watched) =
            (self.kept.as_ref().filter(is_wanted), self.watched.as_ref().filter(is_wanted));
        // The focused row is followed wherever it goes, unless the user has scrolled on from it.
        let focused = kept.filter(|kept| watched.is_none_or(|watched| watched.rank == kept.rank));
        let step = focused
            .and_then(|row| Some((row.rank, rows.find(row)?.rank)))
            .or_else(|| self.step_at(watched.map_or(self.wanted.start, |row| row.rank), rows));
        let Some((was, now)) = step else { return self.wanted.clone() };
        let shift = |rank: usize| rank.saturating_add(now).saturating_sub(was);
        let Range { start, end } = self.wanted;
        match start {
            // At the very top, new rows come into view.
            0 if shift(end) <= limits::WINDOW_ROWS => 0..shift(end),
            0 if kept.or(watched).is_none() => 0..end,
            _ => shift(start)..shift(end),
        }
    }

    /// The old and the new rank of a row at `place` or soon after it. A row that has left its
    /// neighbours is not followed, so that a new order does not carry the user away.
    fn step_at(&self, place: usize, rows: &Rows) -> Option<(usize, usize)> {
        let wanted = self.shown.iter().filter(|row| self.wanted.contains(&row.rank));
        let mut near = wanted.skip_while(|row| row.rank + 1 < place).take(ANCHORS).peekable();
        let first = *near.peek()?;
        let steps: Vec<_> = near.filter_map(|row| Some((row.rank, rows.find(row)?.rank))).collect();
        if steps.is_empty() {
            // They were all deleted or written over, so go on from where they were in the data.
            return rows.order.is_none().then(|| (first.rank, rows.rank_of(first.index)));
        }
        if steps.is_sorted_by_key(|(_, now)| now) {
            return steps.iter().find(|(was, _)| *was >= place).or(steps.last()).copied();
        }
        let together = |pair: &&[(usize, usize)]| pair[0].0 + pair[1].1 == pair[0].1 + pair[1].0;
        steps.windows(2).find(together).map(|pair| pair[0])
    }
}

/// The items of a list or a map that are neither deleted nor hidden.
pub(super) struct Rows<'a> {
    items: &'a Value,
    /// For each other item, in order, its index and the number of rows before it.
    gaps: Vec<(usize, usize)>,
    order: Option<&'a Order>,
}

impl<'a> Rows<'a> {
    pub fn of(items: &'a Value) -> Self {
        Self::without(items, &[])
    }

    fn without(items: &'a Value, hidden: &[bool]) -> Self {
        let is_gap =
            |(index, item): &(usize, &Value)| item.is_null() || hidden.get(*index) == Some(&true);
        let mut gaps = Vec::new();
        items.rows().enumerate().filter(is_gap).for_each(|(index, _)| {
            gaps.push((index, index - gaps.len()));
        });
        Self { items, gaps, order: None }
    }

    pub fn all(&self) -> Vec<ShownRow> {
        (0..self.len()).filter_map(|rank| self.at(rank)).collect()
    }

    fn len(&self) -> usize {
        self.items.row_count() - self.gaps.len()
    }

    fn at(&self, rank: usize) -> Option<ShownRow> {
        let index = match self.order {
            Some(order) => *order.indices.get(rank)? as usize,
            None => rank + self.gaps.partition_point(|(_, rows_before)| *rows_before <= rank),
        };
        Some(ShownRow { key: RowKey::at(self.items, index)?.0, index, rank })
    }

    /// The number of rows before the item at `index`.
    fn rank_of(&self, index: usize) -> usize {
        match self.order {
            Some(order) => order.ranks.get(index).map_or(self.len(), |rank| *rank as usize),
            None => index - self.gaps.partition_point(|(gap, _)| *gap < index),
        }
    }

    /// Where `row` is now, unless it has gone.
    fn find(&self, row: &ShownRow) -> Option<ShownRow> {
        let index = row.key.position(self.items, row.index)?;
        self.at(self.rank_of(index)).filter(|found| found.index == index)
    }
}
