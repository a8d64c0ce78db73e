//! Regular expressions as agents write them, which is JavaScript's way, with a bound on work.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use fancy_regex::{Assertion, Expr, Regex, RegexBuilder};
use foldhash::HashMap;

use crate::limits;
use crate::value::Str;

const COMPILED_BYTES: usize = 2 << 20;
const REMEMBERED_PATTERNS: usize = 64;
const WORK_TO_COMPILE: usize = 32 << 10;
const WORK_TO_COMPILE_AN_ITEM: usize = 256;
const ITEMS_IN_A_UNICODE_CLASS: usize = 128;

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
pub(crate) fn validate(source: &str) -> Result<(), String> {
    Expr::parse_tree(&from_javascript(source)?).map(drop).map_err(describe)
}

pub(crate) fn compile(source: &str) -> Result<Regex, String> {
    RegexBuilder::new(&from_javascript(source)?)
        .backtrack_limit(limits::REGEX_BACKTRACKS)
        .delegate_size_limit(COMPILED_BYTES)
        .build()
        .map_err(describe)
}

pub(crate) fn is_match(regex: &Regex, text: &str) -> Result<bool, String> {
    if text.len() > limits::REGEX_INPUT_BYTES {
        return Err(format!("a pattern can test at most {} bytes", limits::REGEX_INPUT_BYTES));
    }
    regex.is_match(text).map_err(|_| {
        format!("the regular expression backtracks more than {} times", limits::REGEX_BACKTRACKS)
    })
}

/// Patterns that have been compiled, since a check runs on every keystroke.
#[derive(Default)]
pub(crate) struct Patterns(RefCell<HashMap<Str, Pattern>>);

struct Pattern {
    regex: Result<Regex, String>,
    items: usize,
    backtracks: bool,
}

impl Patterns {
    /// `spend` hears of work before it is done, as the bytes that take about as long to build.
    pub(crate) fn is_match<E: From<String>>(
        &self,
        source: &str,
        text: &str,
        mut spend: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<bool, E> {
        let mut compiled = self.0.borrow_mut();
        if compiled.len() > REMEMBERED_PATTERNS {
            compiled.clear();
        }
        let pattern = match compiled.entry(source.into()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Pattern::new(source, &mut spend)?),
        };
        let regex = pattern.regex.as_ref().map_err(Clone::clone)?;
        spend(pattern.work(text.len().min(limits::REGEX_INPUT_BYTES)))?;
        Ok(is_match(regex, text)?)
    }
}

impl Pattern {
    fn new<E: From<String>>(
        source: &str,
        spend: &mut impl FnMut(usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        spend(WORK_TO_COMPILE)?;
        let tree = Expr::parse_tree(&from_javascript(source)?).map_err(describe)?.expr;
        let items = items(&tree);
        let regex = if items <= limits::REGEX_ITEMS {
            spend(items * WORK_TO_COMPILE_AN_ITEM)?;
            compile(source)
        } else {
            let most = limits::REGEX_ITEMS;
            Err(format!("a pattern may have at most {most} items with its repeats written out"))
        };
        Ok(Self { regex, items, backtracks: tree.has_descendant_or_self(needs_backtracking) })
    }

    fn work(&self, length: usize) -> usize {
        // A lookaround may read the rest of the text again from each position.
        let backtracking = length * length / 128 + limits::REGEX_BACKTRACKS / 4;
        self.items * length / 4 + if self.backtracks { backtracking } else { 0 }
    }
}

/// The characters and classes in a pattern, with its counted repeats written out.
fn items(expr: &Expr) -> usize {
    let inner = expr.children_iter().map(items).fold(0, usize::saturating_add).max(1);
    match expr {
        Expr::Repeat { lo, hi: usize::MAX, .. } => inner.saturating_mul(*lo.max(&1)),
        Expr::Repeat { hi, .. } => inner.saturating_mul(*hi.max(&1)),
        Expr::Delegate { inner, .. } if inner.contains(r"\p") || inner.contains(r"\P") => {
            ITEMS_IN_A_UNICODE_CLASS
        }
        // It repeats a group without a count, and JavaScript has no such thing.
        Expr::SubroutineCall(_) => usize::MAX,
        _ => inner,
    }
}

/// Whether this part is beyond an automaton, which reads each character once.
fn needs_backtracking(expr: &Expr) -> bool {
    use Expr::{Alt, Any, Concat, Delegate, Empty, Group, Literal, Repeat};
    !matches!(
        expr,
        Empty
            | Any { .. }
            | Literal { .. }
            | Delegate { .. }
            | Concat(_)
            | Alt(_)
            | Group(_)
            | Repeat { .. }
            | Expr::Assertion(Assertion::StartText | Assertion::EndText)
    )
}
