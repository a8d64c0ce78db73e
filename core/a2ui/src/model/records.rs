//! Decides which of the records that a write brings are the same as those that it replaces.
//!
//! An agent inserts into a list by sending the list again. What the user did in a row must follow
//! that row, and must never pass to another. So two rows count as one record only if that is
//! certain: they have the same id, or the same content. A row that is merely alike is new.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::entries::{Entries, Entry};
use super::rows::{identity_of, push_row};
use crate::pointer::{self, push_segment};
use crate::value::{List, Str, Value};

/// The members that are a record's own id, the surest first.
const ID_KEYS: [&str; 4] = ["id", "_id", "uuid", "key"];
/// Members that identify something, but perhaps not the record itself.
const REFERENCE_KEYS: [&str; 5] = ["sku", "slug", "isbn", "guid", "uid"];
const REFERENCE_ENDINGS: [&str; 5] = ["Id", "ID", "_id", "-id", "Uuid"];
/// When one row is written, its references are compared with those of this many rows on each side.
const NEIGHBOURS: usize = 32;

/// Prepares the write of `new` to `place`, or with `None` the removal of what is there.
///
/// It gives the rows in `new` the ids of those that they continue. It returns the identities that
/// will from now on name another record, with all that lies below them.
pub(super) fn compare(
    data: &Value,
    place: &str,
    new: Option<&mut Value>,
    entries: &Entries,
) -> Vec<Str> {
    let (parent_place, key) = place.rsplit_once('/').unwrap_or_default();
    let Some(parent) = pointer::lookup(data, parent_place) else { return Vec::new() };
    let key = pointer::unescape(key);
    let old = if place.is_empty() { Some(data) } else { pointer::child(parent, &key) };
    let Some(old) = old.filter(|old| !old.is_null()) else { return Vec::new() };
    let is_item = !place.is_empty() && matches!(parent.structure(), Value::List(_));
    if !is_item && !old.is_container() {
        let is_id = ID_KEYS.contains(&&*key) || (is_reference(&key) && own_id(parent).is_none());
        let is_renamed = is_id && is_id_value(old) && new.as_deref() != Some(old);
        let replaced = if is_renamed { Some(parent_place) } else { new.is_none().then_some(place) };
        return replaced.map(|place| identity_of(place, data)).into_iter().collect();
    }
    let identity = identity_of(place, data);
    let mut comparison = Comparison { entries, identity, replaced: Vec::new() };
    let new = new.filter(|new| match parent.structure() {
        _ if place.is_empty() => true,
        Value::Map(map) => comparison.is_same_member(&key, map.position(&key), old, new),
        list => comparison.is_same_item(list.items(), pointer::index(&key), old, new),
    });
    comparison.descend(old, new);
    comparison.replaced
}

struct Comparison<'a> {
    entries: &'a Entries,
    /// Names the values that are being compared.
    identity: Str,
    replaced: Vec<Str>,
}

impl Comparison<'_> {
    /// Compares what is inside `old` and its successor. `None` means that it has none.
    fn descend(&mut self, old: &Value, new: Option<&mut Value>) {
        let length = self.identity.len();
        match (old.structure(), new) {
            (old, Some(Value::Embedded(new))) => self.descend(old, Some(&mut new.1)),
            (Value::Map(old), Some(Value::Map(new))) => {
                let members = old.iter().enumerate().filter(|(_, (_, old))| old.is_container());
                for (position, (key, old)) in members {
                    push_segment(&mut self.identity, key);
                    let new = new.get_mut(key);
                    let new = new.filter(|new| self.is_same_member(key, Some(position), old, new));
                    self.descend(old, new);
                    self.identity.truncate(length);
                }
            }
            (Value::List(old), Some(Value::List(new))) => {
                let origins = self.origins(old, new.items());
                new.continue_from(old, &origins);
                for (row, origin) in new.items_mut().iter_mut().zip(origins) {
                    let has_lists = |at: &usize| old.items()[*at].rows().any(Value::is_container);
                    let Some(origin) = origin.filter(has_lists) else { continue };
                    push_row(&mut self.identity, old.row_id(origin));
                    self.descend(&old.items()[origin], Some(row));
                    self.identity.truncate(length);
                }
            }
            (old, Some(_)) if !old.is_container() => {}
            _ => self.replaced.push(self.identity.clone()),
        }
    }

    /// An object's key names its record, unless it only counts, as `0` and `item1` do. v0.8 has no
    /// lists, so its agents write them that way.
    fn is_same_member(&self, key: &str, position: Option<usize>, old: &Value, new: &Value) -> bool {
        let digits = key.rsplit(|letter: char| !letter.is_ascii_digit()).next();
        let number = digits.and_then(|digits| digits.parse::<usize>().ok());
        let only_counts = number.zip(position).is_some_and(|(n, at)| n == at || n == at + 1);
        match (own_id(old), own_id(new)) {
            (Some(old), Some(new)) => old == new,
            _ if only_counts && old.as_map().is_some() => self.is_same_item(&[], None, old, new),
            _ => true,
        }
    }

    /// Whether `new` continues `old`, which is at `position` among `rows`.
    fn is_same_item(
        &self,
        rows: &[Value],
        position: Option<usize>,
        old: &Value,
        new: &Value,
    ) -> bool {
        if let (Some(old), Some(new)) = (own_id(old), own_id(new)) {
            return old == new;
        }
        let (at, wanted) = (position.unwrap_or_default(), references(new));
        let nearby = rows.iter().skip(at.saturating_sub(NEIGHBOURS)).take(2 * NEIGHBOURS);
        let is_unique = || nearby.filter(|row| references(row) == wanted).count() <= 1;
        (wanted.is_some() && references(old) == wanted && is_unique())
            || is_same_but_for_edits(old, new, &self.entries.below(&self.identity))
    }

    /// For each new row, the position of the old row that it continues.
    fn origins(&self, list: &List, new: &[Value]) -> Vec<Option<usize>> {
        let old = list.items();
        // Some models give every row the same id.
        let repeats_id = |rows: &[Value]| matches!(rows, [a, b, ..] if own_id(a).is_some() && own_id(a) == own_id(b));
        let trusts_ids = !repeats_id(old) && !repeats_id(new);
        let mut pairing = Pairing::of(old, new, trusts_ids);
        pairing.pair_by(|row| Some(content_hash(mark_of(row, trusts_ids))));
        if pairing.unpaired_old().any(|at| references(&old[at]).is_some()) {
            let mut counts = HashMap::<_, [usize; 2]>::default();
            for (side, rows) in [old, new].into_iter().enumerate() {
                rows.iter().for_each(|row| counts.entry(references(row)).or_default()[side] += 1);
            }
            pairing.pair_by(|row| references(row).filter(|found| counts[&Some(*found)] == [1, 1]));
        }
        if !self.entries.below(&self.identity).is_empty() {
            for at in pairing.unpaired_old().collect::<Vec<_>>() {
                let mut row = self.identity.clone();
                push_row(&mut row, list.row_id(at));
                let edits = self.entries.below(&row);
                if !edits.is_empty() {
                    pairing.pair_one(at, |new| is_same_but_for_edits(&old[at], new, &edits));
                }
            }
        }
        pairing.origins
    }
}

/// Pairs the rows of two versions of a list.
struct Pairing<'a> {
    old: &'a [Value],
    new: &'a [Value],
    /// The rows between those that are plainly unchanged at the start and at the end.
    old_middle: Range<usize>,
    new_middle: Range<usize>,
    is_claimed: Vec<bool>,
    origins: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    fn of(old: &'a [Value], new: &'a [Value], trusts_ids: bool) -> Self {
        let same = |(a, b): &(&Value, &Value)| mark_of(a, trusts_ids) == mark_of(b, trusts_ids);
        let head = old.iter().zip(new).take_while(same).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
        // If one of two equal neighbours has come or gone, nobody can tell which.
        let middles = [&old[head..old.len() - tail], &new[head..new.len() - tail]];
        let edges = middles.iter().flat_map(|rows| rows.first().into_iter().chain(rows.last()));
        let is_doubtful = |row: &&Value| edges.clone().any(|edge| same(&(edge, row)));
        let head = head - old[..head].iter().rev().take_while(is_doubtful).count();
        let tail = tail - old[old.len() - tail..].iter().take_while(is_doubtful).count();

        let (old_middle, new_middle) = (head..old.len() - tail, head..new.len() - tail);
        let origins = (0..head).map(Some).chain(new_middle.clone().map(|_| None));
        let origins = origins.chain((old_middle.end..old.len()).map(Some)).collect();
        Self { old, new, old_middle, new_middle, is_claimed: vec![false; old.len()], origins }
    }

    fn unpaired_old(&self) -> impl Iterator<Item = usize> {
        self.old_middle.clone().filter(|at| !self.is_claimed[*at])
    }

    fn unpaired_new(&self) -> impl Iterator<Item = usize> {
        self.new_middle.clone().filter(|at| self.origins[*at].is_none())
    }

    /// Pairs the rows that have the same signature, in order, if both lists have as many of them.
    fn pair_by(&mut self, signature: impl Fn(&Value) -> Option<u64>) {
        let signed = |rows: &[Value], positions: &mut dyn Iterator<Item = usize>| {
            let mut signed =
                Vec::from_iter(positions.filter_map(|at| Some((signature(&rows[at])?, at))));
            signed.sort_unstable();
            signed
        };
        let old = signed(self.old, &mut self.unpaired_old());
        let new = signed(self.new, &mut self.unpaired_new());
        let mut old_groups = old.chunk_by(|a, b| a.0 == b.0).peekable();
        for group in new.chunk_by(|a, b| a.0 == b.0) {
            while old_groups.next_if(|old| old[0].0 < group[0].0).is_some() {}
            let equal =
                old_groups.next_if(|old| old[0].0 == group[0].0 && old.len() == group.len());
            for ((_, from), (_, to)) in equal.unwrap_or_default().iter().zip(group) {
                (self.is_claimed[*from], self.origins[*to]) = (true, Some(*from));
            }
        }
    }

    /// Pairs an old row with the new one that `continues` it, if there is exactly one.
    fn pair_one(&mut self, from: usize, continues: impl Fn(&Value) -> bool) {
        let found = self.unpaired_new().filter(|at| continues(&self.new[*at])).take(2);
        if let [to] = found.collect::<Vec<_>>()[..] {
            (self.is_claimed[from], self.origins[to]) = (true, Some(from));
        }
    }
}

/// Whether two versions of a row have the same id, or else the same content.
pub(crate) fn is_same_record(old: &Value, new: &Value) -> bool {
    mark_of(old, true) == mark_of(new, true)
}

/// What tells a row from others: its id, or else all of it.
fn mark_of(row: &Value, trusts_ids: bool) -> &Value {
    own_id(row).filter(|_| trusts_ids).unwrap_or(row)
}

fn own_id(row: &Value) -> Option<&Value> {
    ID_KEYS.iter().find_map(|key| row.get(key).filter(|id| is_id_value(id)))
}

fn is_id_value(value: &Value) -> bool {
    matches!(value, Value::Number(_)) || matches!(value, Value::Text(text) if !text.is_empty())
}

fn is_reference(key: &str) -> bool {
    REFERENCE_KEYS.contains(&key) || REFERENCE_ENDINGS.iter().any(|ending| key.ends_with(ending))
}

/// A hash of members such as `orderId` and `sku`, for a row that has some and no id of its own.
/// They identify the row only where no other row has the same.
fn references(row: &Value) -> Option<u64> {
    let members = row.as_map().filter(|_| own_id(row).is_none())?.iter();
    let references = members.filter(|(key, value)| is_reference(key) && is_id_value(value));
    references.map(hash).reduce(u64::wrapping_add)
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// The order of an object's keys does not count, because agents do not keep it.
fn content_hash(value: &Value) -> u64 {
    match value {
        Value::Map(map) => map
            .iter()
            .map(|(key, value)| hash((key, content_hash(value))))
            .fold(0, u64::wrapping_add),
        Value::List(list) => {
            list.items().iter().fold(1, |sum, item| hash((sum, content_hash(item))))
        }
        scalar => hash(scalar),
    }
}

/// Whether `new` is `old` as the agent may know it: each of the user's `edits`, which are given by
/// their identity below the row, is there, is missing, or is there in part.
fn is_same_but_for_edits(old: &Value, new: &Value, edits: &[(&str, &Entry)]) -> bool {
    if let Some((_, edit)) = edits.iter().find(|(below, _)| below.is_empty()) {
        return *new == edit.original || old.to_text().starts_with(&*new.to_text());
    }
    let below = |step: Str| -> Vec<_> {
        let inside = edits.iter().filter(|(below, _)| pointer::contains(&step, below));
        inside.map(|(below, edit)| (&below[step.len()..], *edit)).collect()
    };
    match (old, new) {
        (Value::Map(before), Value::Map(after)) => {
            let added = after.iter().filter(|(key, _)| before.get(key).is_none());
            before.iter().chain(added).all(|(key, _)| {
                let mut step = Str::default();
                push_segment(&mut step, key);
                let [old, new] = [old, new].map(|row| row.get(key).unwrap_or(&crate::value::NULL));
                is_same_but_for_edits(old, new, &below(step))
            })
        }
        (Value::List(before), Value::List(after)) if old.row_count() == new.row_count() => {
            before.items().iter().zip(after.items()).enumerate().all(|(at, (old, new))| {
                let mut step = Str::default();
                push_row(&mut step, before.row_id(at));
                is_same_but_for_edits(old, new, &below(step))
            })
        }
        _ => old == new,
    }
}
