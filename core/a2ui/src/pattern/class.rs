//! Sets of characters. A character is a `u32`, because it may be half of a surrogate pair.

use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{
    CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, PropertyParser,
};

/// The first and the last character of a range.
pub(super) type Span = (u32, u32);

pub(super) const DIGITS: &[Span] = &[(0x30, 0x39)];
pub(super) const WORD: &[Span] = &[(0x30, 0x39), (0x41, 0x5a), (0x5f, 0x5f), (0x61, 0x7a)];
pub(super) const LINE_ENDS: &[Span] = &[(0x0a, 0x0a), (0x0d, 0x0d), (0x2028, 0x2029)];
#[rustfmt::skip]
pub(super) const SPACES: &[Span] = &[
    (0x09, 0x0d), (0x20, 0x20), (0xa0, 0xa0), (0x1680, 0x1680), (0x2000, 0x200a), (0x2028, 0x2029),
    (0x202f, 0x202f), (0x205f, 0x205f), (0x3000, 0x3000), (0xfeff, 0xfeff),
];

/// The costs of testing one character against the ranges, against one property, and of finding
/// its other case.
const ASCII_COST: usize = 3;
const SEARCH_COST: usize = 3;
const PROPERTY_COST: usize = 8;
const PROPERTY_SET_COST: usize = 30;
pub(super) const CASE_COST: usize = 35;

pub(super) fn is_in(spans: &[Span], unit: u32) -> bool {
    let next = spans.partition_point(|(_, last)| *last < unit);
    spans.get(next).is_some_and(|(first, _)| *first <= unit)
}

/// The character in lower and in upper case, where that is still one character.
pub(super) fn cases(unit: u32) -> [u32; 2] {
    fn only(mut mapped: impl ExactSizeIterator<Item = char>) -> Option<u32> {
        (mapped.len() == 1).then(|| mapped.next().map(u32::from))?
    }
    let Some(character) = char::from_u32(unit) else { return [unit; 2] };
    [only(character.to_lowercase()), only(character.to_uppercase())]
        .map(|case| case.unwrap_or(unit))
}

/// What `\p{…}` names. It is looked up in ICU4X's tables, so it takes no memory of its own.
#[derive(Clone, Copy, Debug)]
pub(super) enum Property {
    Below(u32),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtension(Script),
    Binary(CodePointSetDataBorrowed<'static>),
}

impl Property {
    /// Takes JavaScript's names, and a script's name alone, as in Perl's `\p{Han}`.
    pub(super) fn named(name: &str) -> Option<Self> {
        let category = |name| PropertyParser::<GeneralCategoryGroup>::new().get_loose(name);
        let script = |name| PropertyParser::<Script>::new().get_loose(name);
        match name.split_once('=') {
            Some(("General_Category" | "gc", value)) => category(value).map(Self::Category),
            Some(("Script" | "sc", value)) => script(value).map(Self::Script),
            Some(("Script_Extensions" | "scx", value)) => script(value).map(Self::ScriptExtension),
            Some(_) => None,
            None if name == "Any" => Some(Self::Below(u32::MAX)),
            None if name == "ASCII" => Some(Self::Below(0x80)),
            None if name == "Assigned" => {
                Some(Self::Category(GeneralCategoryGroup::Unassigned.complement()))
            }
            None => (category(name).map(Self::Category))
                .or_else(|| CodePointSetData::new_for_ecma262(name.as_bytes()).map(Self::Binary))
                .or_else(|| script(name).map(Self::Script)),
        }
    }

    fn contains(self, unit: u32) -> bool {
        match self {
            Self::Below(end) => unit < end,
            Self::Category(group) => {
                group.contains(CodePointMapData::<GeneralCategory>::new().get32(unit))
            }
            Self::Script(script) => ScriptWithExtensions::new().get_script_val32(unit) == script,
            Self::ScriptExtension(script) => ScriptWithExtensions::new().has_script32(unit, script),
            Self::Binary(set) => set.contains32(unit),
        }
    }

    fn cost(self) -> usize {
        match self {
            Self::Below(_) | Self::Category(_) => PROPERTY_COST,
            _ => PROPERTY_SET_COST,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Class {
    /// One bit for each ASCII character.
    ascii: [u64; 2],
    /// The ranges that reach beyond ASCII. They are sorted and disjoint once the class is finished.
    spans: Vec<Span>,
    /// Each with whether the class holds the characters that have it, or those that lack it.
    properties: Vec<(Property, bool)>,
    negated: bool,
    ignores_case: bool,
    /// The cost of one call of `contains`.
    pub cost: usize,
}

impl Class {
    pub(super) fn add(&mut self, (first, last): Span) {
        if first < 0x80 {
            let bits = (u128::MAX << first) & (u128::MAX >> (0x7f - last.min(0x7f)));
            self.ascii = [self.ascii[0] | bits as u64, self.ascii[1] | (bits >> 64) as u64];
        }
        if last >= 0x80 {
            self.spans.push((first, last));
        }
    }

    /// Adds the characters in the sorted `spans`, or those outside them.
    pub(super) fn add_all(&mut self, spans: &[Span], inside: bool) {
        if inside {
            return spans.iter().for_each(|span| self.add(*span));
        }
        let mut next = 0;
        for (first, last) in spans {
            self.add((next, first - 1));
            next = last + 1;
        }
        self.add((next, char::MAX.into()));
    }

    pub(super) fn add_property(&mut self, property: Property, inside: bool) {
        self.properties.push((property, inside));
    }

    pub(super) fn finish(mut self, negated: bool, ignores_case: bool) -> Self {
        self.spans.sort_unstable();
        self.spans.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            kept.1 = if overlaps { kept.1.max(next.1) } else { kept.1 };
            overlaps
        });
        let search = SEARCH_COST * (self.spans.len() + 1).ilog2() as usize;
        let properties: usize = self.properties.iter().map(|(property, _)| property.cost()).sum();
        let once = ASCII_COST + search + properties;
        let cost = if ignores_case { 3 * once + CASE_COST } else { once };
        Self { negated, ignores_case, cost, ..self }
    }

    #[inline]
    pub(super) fn contains(&self, unit: u32) -> bool {
        let other_case = || cases(unit).into_iter().any(|case| self.lists(case));
        (self.lists(unit) || self.ignores_case && other_case()) != self.negated
    }

    #[inline]
    fn lists(&self, unit: u32) -> bool {
        let in_ranges = match self.ascii.get(unit as usize / 64) {
            Some(bits) => bits >> (unit % 64) & 1 == 1,
            None => is_in(&self.spans, unit),
        };
        in_ranges || self.properties.iter().any(|(property, has)| property.contains(unit) == *has)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.spans.capacity() * size_of::<Span>()
            + self.properties.capacity() * size_of::<(Property, bool)>()
    }
}
