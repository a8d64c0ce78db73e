//! Runs a compiled pattern by backtracking, and counts the cost of each step.
//!
//! The matcher notes each pair of a branching instruction and a position that it has tried, and
//! never tries one twice. That makes nested repeats such as `(\w+\s?)*` linear, where JavaScript
//! takes exponential time. It cannot do so for a pattern with a backreference, whose outcome also
//! depends on what its groups hold. Only the limit on work stops such a pattern.

use std::ops::Range;

use super::class::{self, CASE_COST};
use super::parser::{Anchor, UNBOUNDED, units};
use super::program::{Instruction, Pattern};

/// The costs of preparing a match, of decoding one byte of its text, of one instruction, of
/// leaving one way back, and of comparing one character or clearing one word of memory.
const START_COST: usize = 200;
const DECODE_COST: usize = 2;
const INSTRUCTION_COST: usize = 8;
const TRAIL_COST: usize = 8;
const WORD_COST: usize = 2;
/// Work is reported in instalments of about this much.
const INSTALMENT: usize = 32 << 10;
/// A match that would need a larger table of visits (1 MiB) goes without one.
const MOST_VISIT_WORDS: usize = 128 << 10;
/// A longer trail (1.5 MiB) counts as too much work.
const LONGEST_TRAIL: usize = 128 << 10;
const UNSET: u32 = u32::MAX;

/// The match reached its limit, or `pay` refused its work.
#[derive(Clone, Copy)]
pub(super) struct Halt;

/// Whether `pattern` matches anywhere in `text`, if that costs at most `limit`.
///
/// Calls `pay` with the cost of the work done since its last call, and halts if it returns false.
pub(super) fn search(
    pattern: &Pattern,
    text: &str,
    limit: usize,
    pay: &mut dyn FnMut(usize) -> bool,
) -> Result<bool, Halt> {
    let characters = units(text, pattern.utf16);
    let row_words = characters.len() / 64 + 1;
    let words = usize::from(pattern.rows) * row_words;
    let notes_visits = !pattern.has_references && words <= MOST_VISIT_WORDS;
    let visits = vec![0; if notes_visits { words } else { 0 }];
    let slots = vec![UNSET; pattern.slots.into()];
    let owed = START_COST + text.len() * DECODE_COST + (visits.len() + slots.len()) * WORD_COST;
    let mut matcher = Matcher {
        pattern,
        text: &characters,
        visits,
        row_words,
        slots,
        trail: Vec::with_capacity(32),
        owed,
        left: limit,
        pay,
    };
    let is_anchored = matches!(pattern.instructions[0], Instruction::Anchor(Anchor::Start));
    let mut found = false;
    for start in 0..=if is_anchored { 0 } else { characters.len() } {
        found = matcher.run(0, start, 1)?;
        if found {
            break;
        }
    }
    matcher.settle().map(|()| found)
}

/// What to do when the way that is being tried fails.
enum Back {
    /// Go on at this address from the position `at`, and then from each back to `last`.
    Resume {
        address: u16,
        at: u32,
        last: u32,
    },
    Restore {
        slot: u16,
        held: u32,
    },
}

struct Matcher<'a> {
    pattern: &'a Pattern,
    text: &'a [u32],
    /// A bit for each row and position. Empty if visits are not noted.
    visits: Vec<u64>,
    row_words: usize,
    slots: Vec<u32>,
    trail: Vec<Back>,
    /// The cost of the work that has not been reported yet.
    owed: usize,
    /// What is left of the limit.
    left: usize,
    pay: &'a mut dyn FnMut(usize) -> bool,
}

impl Matcher<'_> {
    #[inline]
    fn charge(&mut self, cost: usize) -> Result<(), Halt> {
        self.owed += cost;
        if self.owed < INSTALMENT.min(self.left) { Ok(()) } else { self.settle() }
    }

    #[cold]
    fn settle(&mut self) -> Result<(), Halt> {
        let cost = std::mem::take(&mut self.owed);
        self.left = self.left.saturating_sub(cost);
        let is_paid = (self.pay)(cost);
        if is_paid && self.left > 0 { Ok(()) } else { Err(Halt) }
    }

    /// Whether the instructions from `address` on match at `at`. `step` is 1, or -1 to match from
    /// right to left. A failure leaves the trail and the slots as they were.
    fn run(&mut self, mut address: u16, mut at: usize, step: isize) -> Result<bool, Halt> {
        let (pattern, base) = (self.pattern, self.trail.len());
        loop {
            self.charge(INSTRUCTION_COST)?;
            let instruction = &pattern.instructions[usize::from(address)];
            address += 1;
            let reached = match *instruction {
                Instruction::Accept => return Ok(true),
                Instruction::One(class) => self.take(class, at, step)?,
                Instruction::Run { class, min, max, row } => {
                    self.take_run(class, min..max, row, address, at, step)?
                }
                Instruction::Fork { first, second, row } if self.visit(row, at) => {
                    self.leave(Back::Resume { address: second, at: at as u32, last: at as u32 })?;
                    address = first;
                    Some(at)
                }
                Instruction::Fork { .. } => None,
                Instruction::Jump(target) => {
                    address = target;
                    Some(at)
                }
                Instruction::Anchor(anchor) => self.is_at(anchor, at).then_some(at),
                Instruction::Look { behind, negative, after, ref rows } => {
                    let found =
                        self.look(std::mem::replace(&mut address, after), at, behind, rows)?;
                    (found != negative).then_some(at)
                }
                Instruction::Keep(slot) => self.set(slot, at as u32).map(|()| Some(at))?,
                Instruction::Forget(ref slots) => {
                    slots.clone().try_for_each(|slot| self.set(slot, UNSET)).map(|()| Some(at))?
                }
                // Noted visits end an empty loop too, and are sound only if no slot is consulted.
                Instruction::Advanced(slot) => (!self.visits.is_empty()
                    || self.slots[usize::from(slot)] != at as u32)
                    .then_some(at),
                Instruction::Reference { slot, ignores_case } => {
                    self.take_again(slot.into(), ignores_case, at, step)?
                }
            };
            (address, at) = match reached {
                Some(at) => (address, at),
                None => match self.go_back(base, step) {
                    Some(resumed) => resumed,
                    None => return Ok(false),
                },
            };
        }
    }

    #[inline]
    fn leave(&mut self, back: Back) -> Result<(), Halt> {
        if self.trail.len() == LONGEST_TRAIL {
            return self.settle().and(Err(Halt));
        }
        self.trail.push(back);
        self.charge(TRAIL_COST)
    }

    /// The address and the position of the latest way above `base` that has not been tried.
    #[inline]
    fn go_back(&mut self, base: usize, step: isize) -> Option<(u16, usize)> {
        loop {
            match self.trail[base..].last_mut()? {
                &mut Back::Restore { slot, held } => self.slots[usize::from(slot)] = held,
                Back::Resume { address, at, last } => {
                    let resumed = (*address, *at as usize);
                    if at == last {
                        self.trail.pop();
                    } else {
                        *at = at.wrapping_add_signed(-step as i32);
                    }
                    return Some(resumed);
                }
            }
            self.trail.pop();
        }
    }

    fn set(&mut self, slot: u16, position: u32) -> Result<(), Halt> {
        let held = std::mem::replace(&mut self.slots[usize::from(slot)], position);
        self.leave(Back::Restore { slot, held })
    }

    /// Notes a visit, and returns whether it is the first.
    #[inline]
    fn visit(&mut self, row: u16, at: usize) -> bool {
        let index = usize::from(row) * self.row_words + at / 64;
        let Some(word) = self.visits.get_mut(index) else { return true };
        let bit = 1 << (at % 64);
        std::mem::replace(word, *word | bit) & bit == 0
    }

    /// The character that a step from `at` passes over.
    #[inline]
    fn unit(&self, at: usize, step: isize) -> Option<u32> {
        self.text.get(at.wrapping_add_signed(step.min(0))).copied()
    }

    /// The position after one character of `class`.
    #[inline]
    fn take(&mut self, class: u16, at: usize, step: isize) -> Result<Option<usize>, Halt> {
        let class = &self.pattern.classes[usize::from(class)];
        self.charge(class.cost)?;
        let unit = self.unit(at, step).filter(|unit| class.contains(*unit));
        Ok(unit.map(|_| at.wrapping_add_signed(step)))
    }

    /// The position after the longest run of `counts.start` to `counts.end` characters of `class`.
    /// The shorter runs are left on the trail, to go on at `address`.
    fn take_run(
        &mut self,
        class: u16,
        counts: Range<u32>,
        row: u16,
        address: u16,
        start: usize,
        step: isize,
    ) -> Result<Option<usize>, Halt> {
        if !self.visit(row, start) {
            return Ok(None);
        }
        let (mut at, mut count) = (start, 0);
        // An unbounded run from a later position is the rest of this one, so each is a visit.
        while count < counts.end
            && let Some(next) = self.take(class, at, step)?
            && (counts.end != UNBOUNDED || self.visit(row, next))
        {
            (at, count) = (next, count + 1);
        }
        if count > counts.start {
            let after = |count: u32| start.wrapping_add_signed(count as isize * step) as u32;
            self.leave(Back::Resume { address, at: after(count - 1), last: after(counts.start) })?;
        }
        Ok((count >= counts.start).then_some(at))
    }

    /// The position after the text of a group. A group that has not matched counts as empty.
    fn take_again(
        &mut self,
        slot: usize,
        ignores_case: bool,
        at: usize,
        step: isize,
    ) -> Result<Option<usize>, Halt> {
        let text = self.text;
        let group =
            text.get(self.slots[slot] as usize..self.slots[slot + 1] as usize).unwrap_or_default();
        let end = at.wrapping_add_signed(group.len() as isize * step);
        let Some(here) = text.get(at.min(end)..at.max(end)) else { return Ok(None) };
        let is_same =
            |(a, b): &(&u32, &u32)| a == b || ignores_case && class::cases(**a).contains(b);
        let same = group.iter().zip(here).take_while(is_same).count();
        self.charge((same + 1) * if ignores_case { CASE_COST } else { WORD_COST })?;
        Ok((same == group.len()).then_some(end))
    }

    /// Whether the body of a lookaround, which starts at `address` and uses `rows`, matches at `at`.
    fn look(
        &mut self,
        address: u16,
        at: usize,
        behind: bool,
        rows: &Range<u16>,
    ) -> Result<bool, Halt> {
        let base = self.trail.len();
        self.charge(INSTRUCTION_COST)?;
        if !self.run(address, at, if behind { -1 } else { 1 })? {
            return Ok(false);
        }
        // Nothing backtracks into a lookaround, but its groups are undone if what follows fails.
        let (inner, mut kept) = (base..self.trail.len(), base);
        for index in inner.clone() {
            if matches!(self.trail[index], Back::Restore { .. }) {
                self.trail.swap(kept, index);
                kept += 1;
            }
        }
        self.trail.truncate(kept);
        // A noted visit means a failure, which those on the way to this match were not.
        let words =
            usize::from(rows.start) * self.row_words..usize::from(rows.end) * self.row_words;
        // Filling an empty slice calls `memset` with a dangling pointer, which some CPUs are slow at.
        let noted = self.visits.get_mut(words).filter(|noted| !noted.is_empty());
        let cleared = noted.map_or(0, |noted| {
            noted.fill(0);
            noted.len()
        });
        self.charge((inner.len() + cleared / 4) * WORD_COST).map(|()| true)
    }

    fn is_at(&self, anchor: Anchor, at: usize) -> bool {
        let is = |spans, step| self.unit(at, step).map(|unit| class::is_in(spans, unit));
        let is_word = |step| is(class::WORD, step) == Some(true);
        match anchor {
            Anchor::Start => at == 0,
            Anchor::End => at == self.text.len(),
            Anchor::LineStart => is(class::LINE_ENDS, -1) != Some(false),
            Anchor::LineEnd => is(class::LINE_ENDS, 1) != Some(false),
            Anchor::Boundary => is_word(-1) != is_word(1),
            Anchor::NoBoundary => is_word(-1) == is_word(1),
        }
    }
}
