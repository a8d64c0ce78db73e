//! JavaScript's regular expressions, with an exact account of the work that they do.
//!
//! Agents are untrusted, so every step of a match must be counted, and no library does that:
//! `regress` has no limit, `fancy-regex` counts backtracks but not the scans between them, and
//! `regex-automata` has no lookaround. So this is a small backtracking engine. A pattern is read
//! as with JavaScript's `u` flag, and what only the syntax without that flag allows is taken too.
//!
//! All costs are in the units of the evaluation budget: at most about a nanosecond of a desktop's
//! CPU each, in a release build.

mod class;
mod matcher;
mod parser;
mod program;

use std::cell::RefCell;

use foldhash::HashMap;

use crate::limits;
use crate::value::Str;
use matcher::Halt;
pub(crate) use program::Pattern;

/// The cost of finding a pattern and a text in the cache, apart from their length.
const LOOKUP_COST: usize = 100;
/// The cost of parsing a pattern, and of storing and later freeing the result.
const PARSE_COST: usize = 1000;
const PARSE_COST_PER_BYTE: usize = 110;
/// A match that costs less than this is cheaper to run again than to remember.
const REMEMBERED_COST: usize = 20_000;
/// The cache is emptied when it holds more than this.
const CACHE_BYTES: usize = 2 << 20;
/// The memory of an entry in the cache, apart from what it points to.
const ENTRY_BYTES: usize = 256;
/// The work that [`Pattern::test`] allows for each byte of its text, and for each instruction.
const TEST_COST_PER_BYTE: usize = 1000;
const TEST_COST_PER_INSTRUCTION: usize = 50;

/// Checks the syntax alone.
pub(crate) fn validate(source: &str) -> Result<(), String> {
    parser::parse(source).map(drop)
}

fn check_length(text: &str) -> Result<(), String> {
    match text.len() > limits::REGEX_INPUT_BYTES {
        true => Err(format!("a pattern can test at most {} bytes", limits::REGEX_INPUT_BYTES)),
        false => Ok(()),
    }
}

fn too_much_work() -> String {
    "the regular expression takes too much work on this text".into()
}

impl Pattern {
    /// Matches where there is no budget to charge, as when a push is checked against a catalog.
    /// The work is held in proportion to the text, so that of a whole push is linear in its size.
    pub(crate) fn test(&self, text: &str) -> Result<bool, String> {
        check_length(text)?;
        let share = (text.len() + 1) * TEST_COST_PER_BYTE + self.len() * TEST_COST_PER_INSTRUCTION;
        let limit = share.min(limits::REGEX_WORK);
        matcher::search(self, text, limit, &mut |_| true).map_err(|_| too_much_work())
    }
}

/// Compiled patterns and their costly verdicts, because a check runs again on every keystroke.
#[derive(Default)]
pub(crate) struct Patterns(RefCell<Cache>);

#[derive(Default)]
struct Cache {
    entries: HashMap<Str, Entry>,
    bytes: usize,
}

struct Entry {
    pattern: Result<Pattern, String>,
    /// By text. `None` if the match took too much work.
    verdicts: HashMap<Str, Option<bool>>,
}

impl Patterns {
    /// Whether the pattern `source` matches anywhere in `text`.
    ///
    /// Calls `spend` with the cost of the work as it goes along, and stops at its first error.
    pub(crate) fn is_match<E: From<String>>(
        &self,
        source: &str,
        text: &str,
        mut spend: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<bool, E> {
        check_length(text)?;
        spend(LOOKUP_COST + source.len() + text.len())?;
        let Cache { entries, bytes } = &mut *self.0.borrow_mut();
        if *bytes > CACHE_BYTES {
            (*entries, *bytes) = Default::default();
        }
        let Entry { pattern, verdicts } = match entries.get_mut(source) {
            Some(entry) => entry,
            None => {
                spend(PARSE_COST + source.len() * PARSE_COST_PER_BYTE)?;
                let (pattern, cost) = Pattern::compile(parser::parse(source)?);
                spend(cost)?;
                *bytes += ENTRY_BYTES + source.len() + pattern.as_ref().map_or(0, Pattern::bytes);
                entries
                    .entry(source.into())
                    .or_insert(Entry { pattern, verdicts: HashMap::default() })
            }
        };
        let pattern = pattern.as_ref().map_err(Clone::clone)?;
        if let Some(verdict) = verdicts.get(text) {
            return Ok(verdict.ok_or_else(too_much_work)?);
        }
        let (mut total, mut refusal) = (0, None);
        let outcome = matcher::search(pattern, text, limits::REGEX_WORK, &mut |cost| {
            total += cost;
            spend(cost).map_err(|error| refusal = Some(error)).is_ok()
        });
        if let (Err(Halt), Some(error)) = (outcome, refusal) {
            return Err(error);
        }
        if total >= REMEMBERED_COST {
            *bytes += ENTRY_BYTES + text.len();
            verdicts.insert(text.into(), outcome.ok());
        }
        Ok(outcome.map_err(|Halt| too_much_work())?)
    }
}
