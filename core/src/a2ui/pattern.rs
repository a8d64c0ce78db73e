//! Regular expressions as agents write them, which is JavaScript's way, with a bound on work.

use std::cell::RefCell;

use fancy_regex::{Expr, Regex, RegexBuilder};
use foldhash::HashMap;

use super::limits;
use super::value::Str;

const COMPILED_BYTES: usize = 2 << 20;
const REMEMBERED_PATTERNS: usize = 64;

/// JavaScript's `\d` and `\w` are ASCII, and it has no nested classes or set operators.
fn from_javascript(source: &str) -> Result<String, String> {
    if source.len() > limits::REGEX_BYTES {
        return Err(format!("a pattern may have at most {} bytes", limits::REGEX_BYTES));
    }
    let (mut pattern, mut in_class) = (String::new(), false);
    let mut characters = source.chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next() {
                Some('d') => pattern.push_str("[0-9]"),
                Some('D') => pattern.push_str("[^0-9]"),
                Some('w') => pattern.push_str("[0-9A-Za-z_]"),
                Some('W') => pattern.push_str("[^0-9A-Za-z_]"),
                Some(plain @ ('<' | '>')) => pattern.push(plain),
                other => pattern.extend(['\\'].into_iter().chain(other)),
            },
            '[' | '&' | '~' if in_class => pattern.extend(['\\', character]),
            _ => {
                in_class = character == '[' || (in_class && character != ']');
                pattern.push(character);
            }
        }
    }
    Ok(pattern)
}

fn describe(error: fancy_regex::Error) -> String {
    format!("the regular expression is invalid: {error}")
}

/// Checks the syntax alone, which is far quicker than compiling.
pub(super) fn validate(source: &str) -> Result<(), String> {
    Expr::parse_tree(&from_javascript(source)?).map(drop).map_err(describe)
}

pub(super) fn compile(source: &str) -> Result<Regex, String> {
    RegexBuilder::new(&from_javascript(source)?)
        .backtrack_limit(limits::REGEX_BACKTRACKS)
        .delegate_size_limit(COMPILED_BYTES)
        .build()
        .map_err(describe)
}

pub(super) fn is_match(regex: &Regex, text: &str) -> Result<bool, String> {
    if text.len() > limits::REGEX_INPUT_BYTES {
        return Err(format!("a pattern can test at most {} bytes", limits::REGEX_INPUT_BYTES));
    }
    regex.is_match(text).map_err(|_| {
        format!("the regular expression backtracks more than {} times", limits::REGEX_BACKTRACKS)
    })
}

/// Patterns that have been compiled, since a check runs on every keystroke.
#[derive(Default)]
pub(super) struct Patterns(RefCell<HashMap<Str, Result<Regex, String>>>);

impl Patterns {
    pub(super) fn is_match(&self, source: &str, text: &str) -> Result<bool, String> {
        let mut compiled = self.0.borrow_mut();
        if compiled.len() > REMEMBERED_PATTERNS {
            compiled.clear();
        }
        let regex = compiled.entry(source.into()).or_insert_with(|| compile(source));
        is_match(regex.as_ref().map_err(Clone::clone)?, text)
    }
}
