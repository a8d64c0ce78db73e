//! Comments, which are blanked in place.
//!
//! A `/*` that is never closed must not hide the messages after it, and one that is closed must.
//! So the cursor stays at the `/*` while a search runs ahead for its end. The comment is unclosed
//! if the search meets the end of the input, or another `/*` after a message. Scanning then goes on
//! with the next line. A stream may never end, so there the search also gives up at a limit.

use super::{Found, Scanner};
use crate::limits;
use crate::problem::{Problem, Severity, code};
use crate::version::MESSAGE_KEYS;

const NEVER_CLOSED: &str = "a `/*` comment is never closed";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comment {
    Line,
    Block,
}

/// The search for the end of a block comment. Its positions count from the comment's `/*`.
#[derive(Default)]
pub(super) struct Search {
    next: usize,
    /// How many message keys it has passed.
    messages: usize,
    /// The end of the comment's first line, and whether that line has a message key.
    first_line: Option<(usize, bool)>,
    /// Strings are followed only after a message key. Before that, a quote is likely to be prose.
    in_string: bool,
    /// The end of the first `*/` in the open string. It counts if the string is never closed.
    end_in_string: Option<usize>,
}

enum Outcome {
    /// The comment has this length.
    Closed(usize),
    Unclosed,
    OverLimit,
}

impl Search {
    /// Goes on through `text`, which starts at the `/*`. `None` if it needs more.
    fn resume(&mut self, text: &[u8], is_stream: bool, one_line: bool) -> Option<Outcome> {
        self.next = self.next.max(2);
        while let Some(&byte) = text.get(self.next) {
            let at = self.next;
            // The `*` of the opening `/*` is no part of a `*/`.
            let before = if at > 2 { text[at - 1] } else { b' ' };
            self.next += 1;
            match (before, byte) {
                (_, b'\n') => {
                    self.in_string = false;
                    self.first_line.get_or_insert((at, self.messages > 0));
                    if self.end_in_string.is_some() || one_line {
                        return Some(self.at_end());
                    }
                }
                (b'*', b'/') if self.in_string => _ = self.end_in_string.get_or_insert(at + 1),
                (b'*', b'/') => return Some(Outcome::Closed(at + 1)),
                (b'/', b'*')
                    if !self.in_string && self.messages > 0 && self.first_line.is_some() =>
                {
                    self.next -= 2;
                    return Some(Outcome::Unclosed);
                }
                (_, b'"') if !is_escaped(&text[..at]) => {
                    let is_key = ends_with_message_key(&text[..at]);
                    self.in_string = self.messages > 0 && !self.in_string && !is_key;
                    self.messages += usize::from(is_key);
                    self.end_in_string = None;
                }
                _ => {}
            }
            if is_stream && (self.messages > limits::COMMENTED_MESSAGES || at > limits::PUSH_BYTES)
            {
                return Some(Outcome::OverLimit);
            }
        }
        None
    }

    fn at_end(&self) -> Outcome {
        self.end_in_string.map_or(Outcome::Unclosed, Outcome::Closed)
    }
}

fn is_escaped(before: &[u8]) -> bool {
    before.iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1
}

/// Whether the text before a quote ends with another quote and a message key.
fn ends_with_message_key(before: &[u8]) -> bool {
    let is_quoted =
        |key: &str| before.strip_suffix(key.as_bytes()).is_some_and(|rest| rest.ends_with(b"\""));
    MESSAGE_KEYS.iter().any(|(key, ..)| is_quoted(key))
}

impl Scanner<'_> {
    /// The comment that starts at the cursor, or `None` if the next chunk decides that.
    pub(super) fn comment_ahead(&self) -> Option<Option<Comment>> {
        let line = self.looking_at(b"//")?.then_some(Comment::Line);
        Some(line.or(self.looking_at(b"/*")?.then_some(Comment::Block)))
    }

    pub(super) fn open_comment(&mut self, comment: Comment) -> Option<Found> {
        self.comment = Some(comment);
        self.mention(self.cursor, Severity::Warning, "JSON has no comments")
    }

    pub(super) fn skip_comment(&mut self, comment: Comment) -> Option<Found> {
        let rest = &self.source.held()[self.cursor..];
        if comment == Comment::Line {
            let end = memchr::memchr(b'\n', rest);
            self.comment.take_if(|_| end.is_some());
            self.blank(end.unwrap_or(rest.len()));
            return None;
        }
        let (at, offset) = (self.cursor, self.source.start() + self.cursor);
        // An earlier search has been here and found no end. Searching again would be quadratic.
        let one_line = offset < self.searched_until;
        let outcome = self.search.resume(rest, !self.is_whole, one_line);
        let outcome = outcome.or_else(|| self.ended.then(|| self.search.at_end()))?;
        let search = std::mem::take(&mut self.search);
        self.comment = None;
        if let Outcome::Closed(length) = outcome {
            self.blank(length);
            return None;
        }
        self.searched_until = self.searched_until.max(offset + search.next);
        let hides_message = search.first_line.map_or(search.messages > 0, |(_, has_key)| has_key);
        self.comment = Some(Comment::Line);
        let reason = match outcome {
            Outcome::OverLimit => format!(
                "{NEVER_CLOSED}, or is too long: in a stream it may hold at most {} messages and {} MiB",
                limits::COMMENTED_MESSAGES,
                limits::PUSH_BYTES >> 20
            ),
            _ if hides_message || self.message_start().is_some() => NEVER_CLOSED.into(),
            _ => return self.mention(at, Severity::Warning, NEVER_CLOSED),
        };
        match self.message_start() {
            Some(_) => self.abandon(at, code::PARSE, reason),
            None => Some(Found::Broken(offset, Problem::error(code::PARSE, reason))),
        }
    }
}
