//! The records that a table or a chart shows: where they are, their keys, and which one was tapped.

mod cell;
mod format;
mod order;

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use foldhash::quality::FixedState;
use indexmap::IndexSet;

pub(super) use self::{cell::*, format::*, order::*};
use super::Resolver;
use crate::limits;
use crate::model::{RowKey, Scope};
use crate::pointer;
use crate::problem::{nearest, quotable};
use crate::value::{NULL, Str, Value};

/// Types and formats are judged by this many records from the start, and as many from all over.
const SAMPLED_RECORDS: usize = 100;
/// Keys are guessed, and suggested, from among this many.
const KNOWN_KEYS: usize = 100;
/// The most characters in a key or a heading.
pub(super) const NAME_CHARACTERS: usize = 200;
/// Looking for the nearest key is slow, so a component stops after this many faults.
const SUGGESTIONS: usize = 5;
/// Comparing two names takes this for each pair of their letters.
const WORK_FOR_TWO_LETTERS: usize = 10;
/// What it takes to find one member of one record.
pub(super) const WORK_FOR_A_LOOKUP: usize = 30;

/// The items of a list or an object. Those that are null were deleted, and do not count.
pub(super) struct Records<'a> {
    pub items: Cow<'a, Value>,
    /// Where they are in the data, unless the component lists them itself or a function gave them.
    place: Option<Str>,
}

/// Some of the records, which stand for them all.
pub(super) struct Sample<'a> {
    all: &'a Value,
    pub records: Vec<&'a Value>,
    /// Their keys, in the order in which they first appear.
    pub keys: IndexSet<&'a str, RandomState>,
}

/// Where a value is in each record.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Key {
    Member(Str),
    /// A JSON Pointer into the record.
    Path(Str),
    /// For records that are lists. A record that is a bare value has it at position 0.
    Position(usize),
}

impl Key {
    #[inline]
    pub fn of<'v>(&self, record: &'v Value) -> &'v Value {
        let found = match self {
            Self::Member(name) => record.structure().get(name),
            Self::Path(path) => pointer::lookup(record, path),
            Self::Position(0) if !record.is_container() => Some(record),
            Self::Position(position) => record.structure().items().get(*position),
        };
        found.unwrap_or(&NULL)
    }

    /// The work of [`of`](Self::of).
    pub fn work(&self) -> usize {
        WORK_FOR_A_LOOKUP + if let Self::Path(path) = self { 4 * path.len() } else { 0 }
    }
}

impl<'a> Records<'a> {
    /// The records in the property `key`. They are not copied, so there may be any number.
    pub fn read(component: &mut Resolver<'a>, key: &str) -> Self {
        let expr = component.expression(key);
        let mut items = expr.map_or(Cow::Borrowed(&NULL), |expr| component.eval.value(expr));
        let expected = format!("a list of records for `{key}`");
        component.eval.expect(&items, &expected, |items| items.is_container().then_some(()));
        if items.row_count() > limits::RECORDS {
            component.warn(format!("`{key}` may have at most {} records", limits::RECORDS));
            items = Cow::Borrowed(&NULL);
        }
        component.count_work(items.row_count() * 4);
        Self { items, place: component.place(key) }
    }

    /// Each record with its index.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.items.rows().enumerate().filter(|(_, record)| !record.is_null())
    }

    pub fn at(&self, index: usize) -> &Value {
        RowKey::at(&self.items, index).map_or(&NULL, |(_, record)| record)
    }

    pub fn sample(&self, component: &mut Resolver) -> Sample<'_> {
        let first: Vec<_> = self.iter().take(SAMPLED_RECORDS).collect();
        let rest = first.last().map_or(0, |(index, _)| index + 1)..self.items.row_count();
        let step = rest.len().div_ceil(SAMPLED_RECORDS).max(1);
        let spread = rest.rev().step_by(step).map(|index| self.at(index));
        let records = first.into_iter().map(|(_, record)| record).chain(spread);
        let records: Vec<_> = records.filter(|record| !record.is_null()).collect();
        let mut keys = IndexSet::default();
        for members in records.iter().filter_map(|record| record.structure().as_map()) {
            component.count_work(members.len().min(KNOWN_KEYS) * WORK_FOR_A_LOOKUP);
            let own = members.iter().take(KNOWN_KEYS).map(|(key, _)| key.as_str());
            keys.extend(own.filter(|key| key.len() <= NAME_CHARACTERS));
            keys.truncate(KNOWN_KEYS);
        }
        Sample { all: &self.items, records, keys }
    }

    /// Names the record at `index` for a tap. The name stays with the record when others come and
    /// go. Outside the data a record has no identity, so there the name includes its content.
    pub fn name(&self, index: usize) -> String {
        match RowKey::at(&self.items, index) {
            Some((_, record)) if self.place.is_none() => {
                format!("{index}.{:x}", FixedState::default().hash_one(record) as u32)
            }
            Some((RowKey::Id(id), _)) => id.to_string(),
            Some((RowKey::Key(key), _)) => format!("/{key}"),
            None => String::new(),
        }
    }

    /// The index of the record with this [`name`](Self::name), unless it has gone.
    pub fn find(&self, name: &str) -> Option<usize> {
        let index = match name.strip_prefix('/') {
            _ if self.place.is_none() => name.split_once('.')?.0.parse().ok()?,
            Some(key) => RowKey::Key(key.into()).position(&self.items, 0)?,
            None => RowKey::Id(name.parse().ok()?).position(&self.items, 0)?,
        };
        (self.name(index) == name && !self.at(index).is_null()).then_some(index)
    }

    /// The scope in which relative paths read the record at `index`.
    pub fn scope(&self, component: &Resolver, index: usize) -> Option<Scope> {
        let (key, record) = RowKey::at(&self.items, index)?;
        let outer = component.eval.scope;
        Some(match self.place.clone() {
            Some(place) => outer.list(place, component.eval.data).row(&key, index),
            None => Scope::detached(record.clone(), component.eval.trace.provenance, index),
        })
    }
}

impl<'a> Sample<'a> {
    /// Whether most records are objects, and not lists or bare values.
    pub fn has_objects(&self) -> bool {
        let objects = self.records.iter().filter(|record| record.structure().as_map().is_some());
        2 * objects.count() > self.records.len()
    }

    /// The values at `key` that are not empty.
    pub fn cells(&self, component: &mut Resolver, key: &Key) -> Vec<&'a Value> {
        let cells = self.records.iter().map(|record| key.of(record));
        let cells: Vec<_> = cells.filter(|cell| !is_blank(cell)).collect();
        let reading = cells.iter().map(|cell| work_to_read(cell)).sum::<usize>();
        component.count_work(self.records.len() * key.work() + 2 * reading);
        cells
    }

    /// The key that `name` means: itself, a key that differs only in case and punctuation, or a
    /// path such as `user.name`. If no record has it, the agent is told the nearest.
    pub fn key(&self, component: &mut Resolver, name: &str) -> Option<Key> {
        let exact = Key::Member(name.into());
        if self.keys.contains(name) || self.records.is_empty() {
            return Some(exact);
        }
        let mut path = Str::default();
        let segments = name.split(['.', '/']).filter(|segment| !segment.is_empty());
        segments.for_each(|segment| pointer::push_segment(&mut path, segment));
        let alike = self.keys.iter().find(|key| letters(key).eq(letters(name)));
        let alike = alike.filter(|_| letters(name).next().is_some());
        let key_bytes: usize = self.keys.iter().map(|key| key.len()).sum();
        component.count_work((key_bytes + self.keys.len() * name.len()) * WORK_FOR_TWO_LETTERS);
        let path = Some(Key::Path(path)).filter(|_| name.contains(['.', '/']) && name.len() > 1);
        let found = alike.map(|key| Key::Member((*key).into())).or_else(|| {
            path.filter(|path| !self.cells(component, path).is_empty()).or_else(|| {
                component.count_work(self.all.row_count() * WORK_FOR_A_LOOKUP);
                self.all.rows().any(|record| record.get(name).is_some()).then_some(exact)
            })
        });
        if found.is_none() && component.eval.trace.faults.len() < SUGGESTIONS {
            component.count_work(key_bytes * name.len() * WORK_FOR_TWO_LETTERS);
            let advice = match nearest(name, self.keys.iter().copied()) {
                Some(key) => format!("did you mean `{}`?", quotable(key)),
                None => format!("their keys are {}", self.key_list()),
            };
            component.warn(format!("no record has the key `{}`; {advice}", quotable(name)));
        }
        found
    }

    /// The first few keys, for a message.
    pub fn key_list(&self) -> String {
        let keys = self.keys.iter().take(12).map(|key| format!("`{}`", quotable(key)));
        if self.keys.is_empty() { "none".into() } else { Vec::from_iter(keys).join(", ") }
    }
}

/// What is left of a name without its case and punctuation.
pub(super) fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// A key as a heading: `unit_price` and `unitPrice` become "Unit price". A name that is not
/// written as a program would write it stays as it is.
pub(super) fn heading(key: &str) -> String {
    let starts_small = key.chars().take(2).all(|letter| letter.is_ascii_lowercase());
    if !starts_small || key.contains(' ') {
        return key.into();
    }
    let (mut words, mut rest) = (String::new(), key.chars().peekable());
    while let Some(letter) = rest.next() {
        let is_word =
            letter.is_ascii_uppercase() && rest.peek().is_some_and(char::is_ascii_lowercase);
        if letter.is_ascii_uppercase() && words.ends_with(|last: char| last.is_ascii_lowercase()) {
            words.push(' ');
        }
        words.push(match letter {
            '_' | '.' => ' ',
            _ if words.is_empty() => letter.to_ascii_uppercase(),
            _ if is_word => letter.to_ascii_lowercase(),
            _ => letter,
        });
    }
    let words =
        words.split(' ').map(|word| if word.eq_ignore_ascii_case("id") { "ID" } else { word });
    Vec::from_iter(words).join(" ")
}
