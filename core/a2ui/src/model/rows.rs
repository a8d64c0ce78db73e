//! Which row is which. An agent inserts into a list by sending the whole list again, and the row
//! that the user is editing must stay the same row.

use std::hash::BuildHasher;
use std::ops::Range;

use compact_str::format_compact;
use foldhash::HashMap;
use foldhash::fast::FixedState;

use crate::pointer::{self, push_segment};
use crate::value::{Str, Value};

const ID_KEYS: [&str; 4] = ["id", "key", "_id", "uuid"];
/// How many rows may be skipped to find a changed row's likeness.
const LOOKAHEAD: usize = 16;
/// Marks a row's id in an identity. No key can be spelled so, because it is not a valid escape.
const ROW_MARK: &str = "~r";

/// The template row that a component is shown for. Outside templates, the default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scope {
    /// Where the row's data is now.
    pub place: Str,
    /// The same place with rows named by id, which does not change when they move.
    pub identity: Str,
    pub index: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum RowKey {
    Id(usize),
    Key(Str),
}

impl RowKey {
    pub(crate) fn at(rows: &Value, index: usize) -> Option<(Self, &Value)> {
        match rows.structure() {
            Value::List(list) => {
                list.items().get(index).map(|row| (Self::Id(list.row_id(index)), row))
            }
            Value::Map(map) => map.entry_at(index).map(|(key, row)| (Self::Key(key.clone()), row)),
            _ => None,
        }
    }

    /// Where the row is now. It is most often still at `was`.
    pub(crate) fn position(&self, rows: &Value, was: usize) -> Option<usize> {
        match (self, rows.structure()) {
            _ if Self::at(rows, was).is_some_and(|(key, _)| key == *self) => Some(was),
            (Self::Id(id), Value::List(list)) => list.position_of(*id),
            (Self::Key(key), Value::Map(map)) => map.position(key),
            _ => None,
        }
    }
}

impl Scope {
    /// The scope of one row of the rows at `place`, which a template in this scope names.
    pub(crate) fn row(&self, place: &str, key: &RowKey, index: usize) -> Self {
        let mut identity = match place.strip_prefix(self.place.as_str()) {
            Some(rest) if pointer::contains(&self.place, place) => self.identity.clone() + rest,
            _ => Str::new(place),
        };
        let mut place = Str::new(place);
        match key {
            RowKey::Id(id) => {
                place.push_str(&format_compact!("/{index}"));
                identity.push_str(&format_compact!("/{ROW_MARK}{id}"));
            }
            RowKey::Key(key) => {
                push_segment(&mut place, key);
                push_segment(&mut identity, key);
            }
        }
        Self { place, identity, index: Some(index) }
    }

    /// The identity that the row has in a copy of `data`, where each row's id is its position.
    pub(crate) fn renumbered(identity: &str, data: &Value) -> Option<Str> {
        let (mut renumbered, mut value) = (Str::default(), data);
        for segment in identity.split('/').skip(1) {
            if let Some(id) = segment.strip_prefix(ROW_MARK) {
                let position = RowKey::Id(id.parse().ok()?).position(value, 0)?;
                value = value.structure().items().get(position)?;
                renumbered.push_str(&format_compact!("/{ROW_MARK}{position}"));
            } else {
                value = pointer::child(value, &pointer::unescape(segment))?;
                renumbered.push_str(&format_compact!("/{segment}"));
            }
        }
        Some(renumbered)
    }
}

/// Gives the rows of each list in `new` the ids of the rows of `old` that they continue.
pub(super) fn inherit_identities(old: &Value, new: &mut Value) {
    match (old.structure(), new) {
        (old, Value::Embedded(new)) => inherit_identities(old, &mut new.1),
        (Value::Map(old), Value::Map(new)) => {
            for (key, old) in old.iter().filter(|(_, old)| old.row_count() > 0) {
                new.get_mut(key).into_iter().for_each(|new| inherit_identities(old, new));
            }
        }
        (Value::List(old), Value::List(new)) => {
            let origins = origins(old.items(), new.items());
            new.continue_from(old, &origins);
            for (row, origin) in new.items_mut().iter_mut().zip(origins) {
                origin.into_iter().for_each(|origin| inherit_identities(&old.items()[origin], row));
            }
        }
        _ => {}
    }
}

fn id_of(row: &Value) -> Option<&Value> {
    ID_KEYS
        .iter()
        .find_map(|key| row.get(key))
        .filter(|id| matches!(id, Value::Text(_) | Value::Number(_)))
}

/// For each new row, the old row with the same id field, or the same content, or failing those
/// the most similar one between the same neighbours.
fn origins(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let same =
        |(old, new): &(&Value, &Value)| id_of(old).unwrap_or(old) == id_of(new).unwrap_or(new);
    let head = old.iter().zip(new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let (old_end, new_end) = (old.len() - tail, new.len() - tail);

    let signature = |row: &Value| FixedState::default().hash_one(id_of(row).unwrap_or(row));
    let mut unclaimed: HashMap<u64, Vec<usize>> = HashMap::default();
    (head..old_end).rev().for_each(|at| unclaimed.entry(signature(&old[at])).or_default().push(at));
    let middle = new[head..new_end].iter().map(|row| unclaimed.get_mut(&signature(row))?.pop());
    let mut origins: Vec<_> =
        (0..head).map(Some).chain(middle).chain((old_end..old.len()).map(Some)).collect();

    let mut free = vec![false; old.len() + 1];
    unclaimed.into_values().flatten().for_each(|at| free[at] = id_of(&old[at]).is_none());
    let mut at = head;
    while at < new_end {
        let unmatched = origins[at..new_end].iter().take_while(|origin| origin.is_none()).count();
        let first =
            at.checked_sub(1).and_then(|before| origins[before]).map_or(0, |before| before + 1);
        if unmatched > 0 {
            let count = free[first..].iter().take_while(|free| **free).count();
            free[first..first + count].fill(false);
            pair_by_likeness(old, first..first + count, new, at..at + unmatched, &mut origins);
        }
        at += unmatched + 1;
    }
    origins
}

/// Pairs changed rows in order, skipping on the longer side where that finds a better likeness.
fn pair_by_likeness(
    old: &[Value],
    mut olds: Range<usize>,
    new: &[Value],
    mut news: Range<usize>,
    origins: &mut [Option<usize>],
) {
    while !olds.is_empty() && !news.is_empty() {
        let skipping = |skip: usize| match news.len() > olds.len() {
            true => (olds.start, news.start + skip),
            false => (olds.start + skip, news.start),
        };
        let spare = olds.len().abs_diff(news.len()).min(LOOKAHEAD);
        let candidates = (0..=spare).rev().map(skipping);
        let Some((from, to)) = candidates.max_by_key(|(from, to)| likeness(&old[*from], &new[*to]))
        else {
            return;
        };
        origins[to] = Some(from);
        (olds.start, news.start) = (from + 1, to + 1);
    }
}

/// Equal members count most, then text that starts alike, as a half-edited field does.
fn likeness(old: &Value, new: &Value) -> usize {
    const EQUAL: usize = 64;
    match (old, new) {
        (Value::Map(old), Value::Map(new)) => {
            old.iter().filter_map(|(key, old)| Some(likeness(old, new.get(key)?))).sum()
        }
        _ if old == new => EQUAL,
        (Value::Text(old), Value::Text(new)) => {
            old.bytes().zip(new.bytes()).take(EQUAL - 1).take_while(|(old, new)| old == new).count()
        }
        _ => 0,
    }
}
