//! Errors and warnings about an agent's message, located by JSON pointer. They get a line and a
//! column later, when they become diagnostics.

use compact_str::ToCompactString;

use crate::limits;
use crate::pointer::push_segment;
use crate::report::Mode;
use crate::value::Str;

/// The most characters of the agent's text that an error message quotes.
const SHOWN: usize = 120;

/// The codes that A2UI's error replies use.
pub(crate) mod code {
    pub const PARSE: &str = "PARSE_ERROR";
    pub const VALIDATION: &str = "VALIDATION_FAILED";
    pub const INTEGRITY: &str = "INTEGRITY_ERROR";
    pub const CATALOG: &str = "CATALOG_NOT_FOUND";
    pub const RECURSION: &str = "RECURSION_LIMIT_EXCEEDED";
    pub const PARENT: &str = "UNALLOWED_PARENT";
    pub const CHILD: &str = "UNALLOWED_CHILD";
    pub const DATA: &str = "DATA_ERROR";
    pub const LIMIT: &str = "LIMIT_EXCEEDED";
    pub const EXPRESSION: &str = "EXPRESSION_ERROR";
    pub const INVALID_CALL: &str = "INVALID_FUNCTION_CALL";
    pub const EXECUTION: &str = "EXECUTION_ERROR";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    /// The schemas forbid it, but it is common and harmless. Only strict mode mentions it.
    Tolerated,
    /// The schemas forbid it, but the rest can be shown. Strict mode refuses it.
    Warning,
    /// The schemas allow it, but it is unlikely to be what the agent wants.
    Advice,
    Error,
}

impl Severity {
    /// What the agent is told in this mode: nothing, advice or an error.
    pub(crate) fn in_mode(self, mode: Mode) -> Option<Self> {
        match (self, mode) {
            (Self::Tolerated, Mode::Lenient) => None,
            (Self::Advice, _) | (Self::Warning, Mode::Lenient) => Some(Self::Advice),
            _ => Some(Self::Error),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub severity: Severity,
    pub code: &'static str,
    pub pointer: Str,
    pub reason: String,
    pub suggestion: Option<String>,
}

impl Problem {
    pub(crate) fn out_of_memory() -> Self {
        let reason = format!(
            "the components and data of all surfaces, with what one push replaces, may take at most \
             {} MiB of memory; delete some first",
            limits::MODEL_BYTES >> 20
        );
        Self::error(code::LIMIT, reason)
    }

    pub(crate) fn new(severity: Severity, code: &'static str, reason: impl Into<String>) -> Self {
        Self { severity, code, pointer: Str::default(), reason: reason.into(), suggestion: None }
    }

    pub(crate) fn error(code: &'static str, reason: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, reason)
    }

    pub(crate) fn at(mut self, at: &At) -> Self {
        self.pointer = at.pointer();
        self
    }

    pub(crate) fn suggesting(mut self, name: Option<&str>) -> Self {
        self.suggestion = name.map(Into::into);
        self
    }
}

/// A position in a message, as a linked list on the stack. It is turned into a JSON pointer only
/// when a problem is reported, so that valid input pays for no strings.
#[derive(Clone, Copy)]
pub(crate) enum At<'a> {
    Root,
    Key(&'a At<'a>, &'a str),
    Index(&'a At<'a>, usize),
}

impl<'a> At<'a> {
    pub(crate) fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    pub(crate) fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }

    /// The JSON pointer to this position. It stops before any key of over `limits::ID_BYTES`,
    /// because every problem below that key would otherwise hold a copy of it.
    pub(crate) fn pointer(&self) -> Str {
        let mut pointer = Str::default();
        self.write(&mut pointer);
        pointer
    }

    fn write(&self, pointer: &mut Str) -> Option<()> {
        let (parent, segment) = match self {
            Self::Root => return Some(()),
            Self::Key(parent, key) => (parent, *key),
            Self::Index(parent, index) => (parent, &*index.to_compact_string()),
        };
        parent.write(pointer)?;
        (segment.len() <= limits::ID_BYTES).then(|| push_segment(pointer, segment))
    }
}

/// The problems of one message, sorted into errors and warnings according to the mode. Each list
/// keeps at most `limits::DIAGNOSTICS`.
#[derive(Debug, Default)]
pub(crate) struct Problems {
    pub mode: Mode,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// How many there have been, with those that the lists had no room for.
    pub count: usize,
}

impl Problems {
    pub(crate) fn new(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }

    pub(crate) fn push(&mut self, problem: Problem) {
        self.add(problem.severity, || problem);
    }

    /// `describe` runs only if the problem will be reported.
    pub(crate) fn add(&mut self, severity: Severity, describe: impl FnOnce() -> Problem) {
        let list = match severity.in_mode(self.mode) {
            None => return,
            Some(Severity::Error) => &mut self.errors,
            Some(_) => &mut self.warnings,
        };
        self.count += 1;
        if list.len() < limits::DIAGNOSTICS {
            list.push(describe());
        }
    }
}

/// The valid name most like `given`, if any is close.
pub(crate) fn nearest<'a>(
    given: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let given = quotable(given).to_lowercase();
    // Skip long names. A comparison costs the product of the two lengths, and the names can be ids
    // that the agent chose.
    let scored = valid.into_iter().filter(|name| name.len() <= SHOWN).map(|name| {
        let name_lower = name.to_lowercase();
        let edits = strsim::normalized_damerau_levenshtein(&given, &name_lower);
        (strsim::jaro_winkler(&given, &name_lower).max(edits + 0.2), name)
    });
    let close = scored.filter(|(score, _)| *score >= 0.7);
    close.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1))).map(|(_, name)| name)
}

/// As [`nearest`], for a name that may well be an invention, such as `width`. A wrong hint would send
/// the model after another property, so this gives only a misspelling or a longer or shorter form.
pub(crate) fn misspelt<'a>(
    given: &str,
    valid: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let given = quotable(given).to_lowercase();
    nearest(&given, valid).filter(|name| {
        let name = name.to_lowercase();
        strsim::normalized_damerau_levenshtein(&given, &name) > 0.6
            || given.starts_with(&name)
            || name.starts_with(&given)
    })
}

pub(crate) fn fault_in(component: &str, reason: &str) -> String {
    format!("in component `{}`: {reason}", quotable(component))
}

/// The agent's text, cut to a length that suits a message.
pub(crate) fn quotable(text: &str) -> String {
    let mut shown: String = text.chars().take(SHOWN).flat_map(char::escape_debug).collect();
    if text.chars().nth(SHOWN).is_some() {
        shown.push('…');
    }
    shown
}
