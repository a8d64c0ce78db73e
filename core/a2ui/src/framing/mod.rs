//! Finds the messages in text as models and tools write it, chunk by chunk: JSONL, arrays,
//! wrappers, fences, tags, server-sent events, with prose around them.
//!
//! The scanner only finds where each message starts and ends, and blanks comments and trailing
//! commas in place. `serde_json` does the parsing, so positions in its errors are the input's.

mod json;
mod prose;
mod source;

use std::ops::Range;

use crate::limits;
use crate::problem::{Problem, Severity, code};
use crate::value::Value;
use json::Json;
use prose::Prose;
pub(crate) use source::Source;

/// What the scanner found. Offsets count from the start of the whole input.
pub(crate) enum Found {
    /// Where it is, and the message itself if finding it took parsing it.
    Message(Range<usize>, Option<Value>),
    /// The message under way is abandoned.
    Broken(usize, Problem),
    /// Something that is not JSON was put up with.
    Leniency { at: usize, severity: Severity, reason: &'static str, in_message: bool },
}

/// The `components` list of a message that has not ended yet.
pub(crate) struct Unfinished {
    /// From the start of the message to just after the list's `[`.
    pub head: Range<usize>,
    /// The components that have been completed since the last look.
    pub components: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Comment {
    Line,
    Block,
}

#[derive(Default)]
pub(crate) struct Scanner<'a> {
    pub source: Source<'a>,
    /// An index into the bytes that `source` still holds, as are all positions in the scanner.
    cursor: usize,
    prose: Prose,
    /// Present while inside a top-level object or array.
    json: Option<Box<Json>>,
    comment: Option<Comment>,
    ended: bool,
}

impl<'a> Scanner<'a> {
    pub(crate) fn of(whole: &'a str) -> Self {
        Self { source: Source::of(whole), ended: true, ..Self::default() }
    }

    pub(crate) fn feed(&mut self, chunk: &[u8]) {
        let needed = self.json.as_deref().and_then(Json::message_start).unwrap_or(self.cursor);
        // Two bytes are kept for looking back; moving the rest only when that halves it is linear.
        let spent = needed.saturating_sub(2);
        if spent > 4096 && spent * 2 > self.source.held().len() {
            self.source.forget(spent);
            self.cursor -= spent;
            self.json.iter_mut().for_each(|json| json.shift(spent));
        }
        self.source.append(chunk);
    }

    pub(crate) fn end(&mut self) {
        self.ended = true;
    }

    pub(crate) fn next(&mut self) -> Option<Found> {
        while self.cursor < self.source.held().len() {
            let before = (self.cursor, self.json.is_some(), self.comment);
            let found = match (self.comment, self.json.is_some()) {
                (Some(comment), _) => self.skip_comment(comment),
                (None, true) => self.scan_json(),
                (None, false) => self.scan_prose(),
            };
            if found.is_some() {
                return found;
            }
            if before == (self.cursor, self.json.is_some(), self.comment) {
                break;
            }
        }
        if self.ended {
            return self.end_of_input();
        }
        let start = self.json.as_ref()?.message_start()?;
        (self.cursor - start > limits::PUSH_BYTES).then(|| {
            let reason = format!("a message may have at most {} MiB", limits::PUSH_BYTES >> 20);
            self.abandon(start, code::LIMIT, reason)
        })
    }

    pub(crate) fn unfinished(&mut self) -> Option<Unfinished> {
        self.json.as_mut()?.take_components(self.source.start())
    }

    fn end_of_input(&mut self) -> Option<Found> {
        if self.comment.take() == Some(Comment::Block) {
            return Some(self.abandon(self.cursor, code::PARSE, "a `/*` comment is never closed"));
        }
        let json = self.json.take().filter(|json| json.may_be_message())?;
        Some(self.cut_short(&json, "the input ends"))
    }

    fn cut_short(&mut self, json: &Json, event: &str) -> Found {
        let reason = format!("the message is cut short: {event} before its `{}`", json.closers());
        self.broken(json, json.message_start().unwrap_or(self.cursor), reason)
    }

    /// A lost bracket or quote stops the scan only much later, so the parser's first fault wins.
    fn broken(&mut self, json: &Json, at: usize, reason: impl Into<String>) -> Found {
        let start = json.message_start().unwrap_or(self.cursor);
        let (at, reason) = match source::first_fault(&self.source.held()[start..self.cursor]) {
            Some((offset, cause)) => (start + offset, cause),
            None => (at, reason.into()),
        };
        self.abandon(at, code::PARSE, reason)
    }

    /// Gives up on the JSON under way, and looks for the next line that starts a message.
    fn abandon(&mut self, at: usize, code: &'static str, reason: impl Into<String>) -> Found {
        self.json = None;
        self.prose = Prose::after_error();
        Found::Broken(self.source.start() + at, Problem::error(code, reason))
    }

    fn mention(&self, at: usize, severity: Severity, reason: &'static str) -> Option<Found> {
        let in_message = self.json.as_deref().and_then(Json::message_start).is_some();
        Some(Found::Leniency { at: self.source.start() + at, severity, reason, in_message })
    }

    /// Whether `text` is at the cursor, or `None` if the next chunk decides that.
    fn looking_at(&self, text: &[u8]) -> Option<bool> {
        let rest = &self.source.held()[self.cursor..];
        let undecided = rest.len() < text.len() && text.starts_with(rest) && !self.ended;
        (!undecided).then(|| rest.starts_with(text))
    }

    /// The comment that starts at the cursor, or `None` if the next chunk decides that.
    fn comment_ahead(&self) -> Option<Option<Comment>> {
        let line = self.looking_at(b"//")?.then_some(Comment::Line);
        Some(line.or(self.looking_at(b"/*")?.then_some(Comment::Block)))
    }

    fn open_comment(&mut self, comment: Comment) -> Option<Found> {
        let at = self.cursor;
        self.comment = Some(comment);
        self.blank(if comment == Comment::Block { 2 } else { 1 });
        self.mention(at, Severity::Warning, "JSON has no comments")
    }

    fn skip_comment(&mut self, comment: Comment) -> Option<Found> {
        let end: &[u8] = if comment == Comment::Line { b"\n" } else { b"*/" };
        while self.cursor < self.source.held().len() {
            if self.looking_at(end)? {
                self.comment = None;
                self.blank(if comment == Comment::Block { 2 } else { 0 });
                break;
            }
            self.blank(1);
        }
        None
    }

    /// Turns the next bytes into white space, line ends excepted, and moves past them.
    fn blank(&mut self, count: usize) {
        self.source.blank(self.cursor..self.cursor + count);
        self.cursor += count;
    }
}
