//! Regular expressions as agents write them, which is JavaScript's way, with a bound on work.

use std::cell::RefCell;

use fancy_regex::{Expr, Regex, RegexBuilder};
use foldhash::HashMap;

use super::limits;
use super::value::Str;

const COMPILED_BYTES: usize = 2 << 20;
const REMEMBERED_PATTERNS: usize = 64;

/// The same pattern in Rust's syntax.
fn from_javascript(source: &str) -> Result<String, String> {
    if source.len() > limits::REGEX_BYTES {
        return Err(format!("a pattern may have at most {} bytes", limits::REGEX_BYTES));
    }
    let (mut pattern, mut rest) = (String::new(), source);
    while let Some(token) = next_token(&mut rest) {
        match token {
            "[" => write_class(&mut rest, &mut pattern),
            _ => pattern.push_str(in_rust(token)),
        }
    }
    Ok(pattern)
}

/// One character, with the backslash that escapes it.
fn next_token<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let characters = rest.chars().take(1 + usize::from(rest.starts_with('\\')));
    let token;
    (token, *rest) = rest.split_at(characters.map(char::len_utf8).sum());
    (!token.is_empty()).then_some(token)
}

/// JavaScript's `\d` and `\w` are ASCII, and its `\<` is no word boundary.
fn in_rust(token: &str) -> &str {
    match token {
        r"\d" => "[0-9]",
        r"\D" => "[^0-9]",
        r"\w" => "[0-9A-Za-z_]",
        r"\W" => "[^0-9A-Za-z_]",
        r"\<" => "<",
        r"\>" => ">",
        _ => token,
    }
}

/// After a `[`. JavaScript has no nested classes or set operators, and a `-` beside a set such as
/// `\s` is a hyphen.
fn write_class(rest: &mut &str, pattern: &mut String) {
    for (empty, meaning) in [("]", r"[^\s\S]"), ("^]", r"[\s\S]")] {
        if let Some(after) = rest.strip_prefix(empty) {
            *rest = after;
            return pattern.push_str(meaning);
        }
    }
    let starts_with_set = |text: &str| {
        text.strip_prefix('\\').is_some_and(|name| name.starts_with(['d', 'D', 's', 'S', 'w', 'W']))
    };
    pattern.push('[');
    if rest.starts_with('^') {
        pattern.extend(next_token(rest));
    }
    let (mut may_start_range, mut ends_range) = (false, false);
    while let Some(token) = next_token(rest) {
        let joins =
            token == "-" && may_start_range && !rest.starts_with(']') && !starts_with_set(rest);
        match token {
            "]" => return pattern.push(']'),
            "[" | "&" | "~" | "-" if !joins => pattern.extend(["\\", token]),
            _ => pattern.push_str(in_rust(token)),
        }
        may_start_range = !(joins || ends_range || starts_with_set(token));
        ends_range = joins;
    }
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
