//! The part of the input that is still needed, and where things are in it.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::pointer;
use crate::problem::{Problem, code};
use crate::report::Diagnostic;
use crate::value::Value;

/// A place in the input. Its line, and its column in characters, count from 0.
#[derive(Clone, Copy, Default)]
struct Position {
    offset: usize,
    line: usize,
    column: usize,
}

impl Position {
    fn after(self, bytes: &[u8]) -> Self {
        let line_start = memchr::memrchr(b'\n', bytes).map(|at| at + 1);
        let last_line = &bytes[line_start.unwrap_or(0)..];
        let last_line = last_line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(last_line);
        let characters = last_line.iter().filter(|byte| **byte & 0xc0 != 0x80).count();
        Self {
            offset: self.offset + bytes.len(),
            line: self.line + memchr::memchr_iter(b'\n', bytes).count(),
            column: characters + if line_start.is_some() { 0 } else { self.column },
        }
    }
}

#[derive(Default)]
pub(crate) struct Source<'a> {
    /// A whole input is copied only if something in it must be blanked.
    held: Cow<'a, [u8]>,
    start: Position,
    /// The latest position asked for. Most questions come in order, so counting resumes there.
    latest: Position,
    /// Where the members are in each list and object that has been searched, by its offset.
    members: HashMap<usize, Members>,
}

enum Members {
    Object(HashMap<String, Range<usize>>),
    /// The index and the span of the first item, and of one in every [`LANDMARK_BYTES`] after it.
    /// That includes every long item, so finding any other takes a short walk.
    List(Vec<(usize, Range<usize>)>),
}

const LANDMARK_BYTES: usize = 1024;

impl Members {
    /// Indexes the list or object in `text`, which is at `offset` in the input.
    fn of(text: &str, offset: usize) -> Option<Self> {
        if !text.starts_with('[') {
            let members: HashMap<String, &RawValue> = serde_json::from_str(text).ok()?;
            let spans = members.into_iter().map(|(key, raw)| (key, span_of(raw, text, offset)));
            return Some(Self::Object(spans.collect()));
        }
        let mut due = 0;
        let landmarks = items(text, offset).enumerate().filter(|(_, span)| {
            let is_due = span.end >= due;
            due = if is_due { span.end + LANDMARK_BYTES } else { due };
            is_due
        });
        Some(Self::List(landmarks.collect()))
    }
}

/// The span in the input of a part of `text`, which is at `offset`.
fn span_of(part: &RawValue, text: &str, offset: usize) -> Range<usize> {
    let start = offset + part.get().as_ptr().addr() - text.as_ptr().addr();
    start..start + part.get().len()
}

/// The spans of a list's items. `text` is at `offset`, and starts at the `[` or after an item.
fn items(text: &str, offset: usize) -> impl Iterator<Item = Range<usize>> {
    let mut end = offset;
    std::iter::from_fn(move || {
        let rest = text[end - offset..].trim_ascii_start().strip_prefix(['[', ','])?;
        let item = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest)).ok()?;
        let span = span_of(item, text, offset);
        end = span.end;
        Some(span)
    })
}

impl<'a> Source<'a> {
    pub(super) fn of(whole: &'a str) -> Self {
        Self { held: whole.as_bytes().into(), ..Self::default() }
    }

    pub(crate) fn held(&self) -> &[u8] {
        &self.held
    }

    /// The offset in the whole input of the first byte held.
    pub(super) fn start(&self) -> usize {
        self.start.offset
    }

    pub(super) fn append(&mut self, chunk: &[u8]) {
        self.held.to_mut().extend_from_slice(chunk);
    }

    pub(super) fn forget(&mut self, count: usize) {
        self.start = self.start.after(&self.held[..count]);
        self.held.to_mut().drain(..count);
        self.members.clear();
    }

    pub(super) fn blank(&mut self, range: Range<usize>) {
        self.held.to_mut()[range]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = b' ');
    }

    pub(super) fn overwrite(&mut self, at: usize, text: &str) {
        self.held.to_mut()[at..at + text.len()].copy_from_slice(text.as_bytes());
    }

    pub(super) fn starts_line(&self, at: usize) -> bool {
        at == 0 || self.held[at - 1] == b'\n'
    }

    fn bytes(&self, span: &Range<usize>) -> Option<&[u8]> {
        self.held.get(span.start.checked_sub(self.start())?..span.end - self.start())
    }

    pub(crate) fn text(&self, span: &Range<usize>) -> Option<&str> {
        str::from_utf8(self.bytes(span)?).ok()
    }

    /// The JSON in `span`, or the offset and cause of its first fault.
    pub(crate) fn parse(&self, span: &Range<usize>) -> Result<Value, (usize, Problem)> {
        let fault =
            |at: usize, reason: String| (span.start + at, Problem::error(code::PARSE, reason));
        let text = str::from_utf8(self.bytes(span).unwrap_or_default())
            .map_err(|error| fault(error.valid_up_to(), "the text is not UTF-8".into()))?;
        Value::parse(text).map_err(|error| {
            let (at, cause) = describe(text, &error);
            fault(at, cause)
        })
    }

    /// The problem, placed at what its pointer names in the message at `message`.
    pub(crate) fn diagnose(&mut self, message: Range<usize>, problem: Problem) -> Diagnostic {
        let mut span = message;
        for segment in pointer::segments(&problem.pointer) {
            let Some(member) = self.member(&span, &segment) else { break };
            span = member;
        }
        let position = self.position(span.start);
        let number = |count: usize| u32::try_from(count + 1).unwrap_or(u32::MAX);
        Diagnostic {
            line: position.map_or(0, |position| number(position.line)),
            column: position.map_or(0, |position| number(position.column)),
            pointer: problem.pointer.into(),
            code: problem.code.into(),
            reason: problem.reason,
            suggestion: problem.suggestion,
            offset: span.start as u64,
            length: span.len() as u64,
            ..Diagnostic::default()
        }
    }

    fn position(&mut self, offset: usize) -> Option<Position> {
        let resumes = (self.start()..=offset).contains(&self.latest.offset);
        let from = if resumes { self.latest } else { self.start };
        let between = (from.offset <= offset).then(|| self.bytes(&(from.offset..offset)))??;
        self.latest = from.after(between);
        Some(self.latest)
    }

    fn member(&mut self, container: &Range<usize>, key: &str) -> Option<Range<usize>> {
        if !self.members.contains_key(&container.start) {
            let members = Members::of(self.text(container)?, container.start)?;
            self.members.insert(container.start, members);
        }
        let landmarks = match self.members.get(&container.start)? {
            Members::Object(spans) => return spans.get(key).cloned(),
            Members::List(landmarks) => landmarks,
        };
        let index = key.parse().ok()?;
        let (before, after) = landmarks.split_at(landmarks.partition_point(|(n, _)| *n <= index));
        let (known, span) = before.last()?;
        let stretch = span.end..after.first().map_or(container.end, |(_, next)| next.start);
        std::iter::once(span.clone())
            .chain(items(self.text(&stretch)?, stretch.start))
            .nth(index - known)
    }
}

/// The offset and cause of the first fault in JSON that need not be complete.
pub(super) fn first_fault(start_of_json: &[u8]) -> Option<(usize, String)> {
    let text = start_of_json.utf8_chunks().next()?.valid();
    let error = serde_json::from_str::<IgnoredAny>(text).err().filter(|error| !error.is_eof())?;
    Some(describe(text, &error))
}

fn describe(text: &str, error: &serde_json::Error) -> (usize, String) {
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let described = error.to_string();
    let cause = described.rsplit_once(" at line ").map_or(&*described, |(cause, _)| cause);
    (text.floor_char_boundary(at), format!("invalid JSON: {cause}"))
}
