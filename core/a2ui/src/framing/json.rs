//! Inside a top-level object or array: follows strings and brackets to the end of each message.

use std::ops::Range;

use super::prose::Prose;
use super::{Found, Scanner, Unfinished};
use crate::limits;
use crate::problem::{Severity, code};
use crate::version::MESSAGE_KEYS;

pub(super) const WRAPPER_KEYS: [&str; 2] = ["messages", "a2ui_operations"];

/// What the latest key announced.
#[derive(Clone, Copy, Default, PartialEq)]
enum Announced {
    #[default]
    Nothing,
    Messages,
    Components,
}

#[derive(Default)]
pub(super) struct Json {
    /// The brackets that are open.
    open: Vec<u8>,
    /// The last byte outside strings that was not white space, and its position.
    last: (u8, usize),
    /// Whether anything has followed the first bracket.
    begun: bool,
    /// JSON in the middle of a sentence is prose, unless it turns out to hold a message key.
    committed: bool,
    /// Whether the top-level object has a message key of its own, and so is no wrapper.
    is_message: bool,
    /// Whether it has a `version`, which comes before the message key.
    has_version: bool,
    /// In a server-sent event each further line starts with `data:`.
    in_event: bool,
    /// Where the string that is open, or was read last, starts.
    string_start: usize,
    in_string: bool,
    announced: Announced,
    /// The depth of the list whose items are messages.
    list_depth: Option<usize>,
    /// The start and the depth of the message under way.
    message: Option<(usize, usize)>,
    /// The start and depth of an inner object at a line's first column: perhaps the next message.
    suspect: Option<(usize, usize)>,
    components: Option<Components>,
}

struct Components {
    head_end: usize,
    depth: Option<usize>,
    item_start: usize,
    complete: Vec<Range<usize>>,
}

impl Json {
    pub(super) fn open(at: usize, bracket: u8, committed: bool, in_event: bool) -> Self {
        Self {
            open: vec![bracket],
            last: (bracket, at),
            committed,
            in_event,
            list_depth: (bracket == b'[').then_some(1),
            message: (bracket == b'{').then_some((at, 1)),
            ..Self::default()
        }
    }

    /// Whether it would be a message that is lost if the input ended here.
    pub(super) fn may_be_message(&self) -> bool {
        self.committed || self.has_version
    }

    pub(super) fn message_start(&self) -> Option<usize> {
        self.message.map(|(start, _)| start)
    }

    /// What would close everything that is open.
    pub(super) fn closers(&self) -> String {
        let brackets = self.open.iter().rev().map(|open| if *open == b'{' { '}' } else { ']' });
        self.in_string.then_some('"').into_iter().chain(brackets).collect()
    }

    /// The first `count` bytes were dropped from the buffer.
    pub(super) fn shift(&mut self, count: usize) {
        let marks = [&mut self.message, &mut self.suspect].into_iter().flatten();
        let mut positions = vec![&mut self.last.1, &mut self.string_start];
        positions.extend(marks.map(|(start, _)| start));
        if let Some(Components { head_end, item_start, complete, .. }) = &mut self.components {
            positions.extend([head_end, item_start]);
            positions.extend(complete.iter_mut().flat_map(|span| [&mut span.start, &mut span.end]));
        }
        positions.into_iter().for_each(|position| *position = position.saturating_sub(count));
    }

    pub(super) fn take_components(&mut self, base: usize) -> Option<Unfinished> {
        let start = self.message_start()?;
        let list = self.components.as_mut().filter(|list| !list.complete.is_empty())?;
        let spans = list.complete.drain(..).map(|span| base + span.start..base + span.end);
        Some(Unfinished { components: spans.collect(), head: base + start..base + list.head_end })
    }

    fn between_messages(&self) -> bool {
        self.list_depth == Some(self.open.len())
    }

    fn expects_value(&self) -> bool {
        let after_comma = self.last.0 == b',' && self.open.last() == Some(&b'[');
        matches!(self.last.0, b':' | b'[') || after_comma || self.between_messages()
    }

    fn open_bracket(&mut self, bracket: u8, at: usize, starts_line: bool) {
        let starts_message = self.between_messages();
        let announced = if self.last.0 == b':' { self.announced } else { Announced::Nothing };
        if let Some(list) = &mut self.components
            && list.depth == Some(self.open.len())
        {
            list.item_start = at;
        }
        self.open.push(bracket);
        let depth = self.open.len();
        match (bracket, announced) {
            (b'{', _) if starts_message => self.message = Some((at, depth)),
            (b'{', _) if starts_line => self.suspect = Some((at, depth)),
            (b'[', Announced::Messages) => (self.list_depth, self.message) = (Some(depth), None),
            (b'[', Announced::Components) => {
                let (depth, complete) = (Some(depth), Vec::new());
                self.components =
                    Some(Components { head_end: at + 1, depth, item_start: at, complete });
            }
            _ => {}
        }
    }

    /// Returns the message that this bracket ends.
    fn close_bracket(&mut self, at: usize) -> Option<Range<usize>> {
        let depth = self.open.len();
        self.open.pop();
        self.list_depth.take_if(|list| *list == depth);
        self.suspect.take_if(|(_, suspect)| *suspect == depth);
        if let Some(list) = &mut self.components {
            list.depth.take_if(|list| *list == depth);
            if list.depth == Some(depth - 1) {
                list.complete.push(list.item_start..at + 1);
            }
        }
        let (start, _) = self.message.take_if(|(_, message)| *message == depth)?;
        self.components = None;
        Some(start..at + 1)
    }

    fn read_key(&mut self, key: &[u8]) -> Option<Stop> {
        let depth = self.open.len();
        let is_message_key = || MESSAGE_KEYS.iter().any(|(name, ..)| name.as_bytes() == key);
        let is_wrapper_key = || WRAPPER_KEYS.iter().any(|name| name.as_bytes() == key);
        self.committed = self.committed || is_message_key();
        self.is_message = self.is_message || (depth == 1 && is_message_key());
        self.has_version |= key == b"version";
        self.announced = match self.message {
            None if self.is_message => {
                return Some(Stop::Broken("this message belongs inside the list of messages"));
            }
            Some(_) if depth == 1 && !self.is_message && is_wrapper_key() => Announced::Messages,
            Some((_, message)) if depth == message + 1 && key == b"components" => {
                Announced::Components
            }
            _ => Announced::Nothing,
        };
        let (start, _) = self.suspect.filter(|(_, suspect)| *suspect == depth)?;
        is_message_key().then_some(Stop::NextMessage(start))
    }
}

/// Why the scan of one chunk stopped.
enum Stop {
    NeedsMore,
    Message(Range<usize>),
    Closed,
    Comment,
    TrailingComma(usize),
    /// It did not open as a message does.
    NotJson,
    /// The cursor is at what interrupted the message.
    CutShort(&'static str),
    /// A line ends inside a string.
    OpenString,
    /// Another message starts here, inside this one.
    NextMessage(usize),
    Broken(&'static str),
    TooDeep,
}

impl Scanner<'_> {
    pub(super) fn scan_json(&mut self) -> Option<Found> {
        let mut json = self.json.take()?;
        let stop = self.advance(&mut json).unwrap_or(Stop::NeedsMore);
        let (at, base, committed) = (self.cursor, self.source.start(), json.committed);
        match stop {
            Stop::NotJson => self.prose.remember(json.last.0),
            Stop::NextMessage(next) => {
                self.cursor = next;
                return committed.then(|| self.cut_short(&json, "the next message starts"));
            }
            Stop::CutShort(_) | Stop::OpenString | Stop::Broken(_) | Stop::TooDeep
                if !committed => {}
            Stop::CutShort(event) => return Some(self.cut_short(&json, event)),
            Stop::OpenString => {
                let reason = "a line ends inside a string: the message is cut short, \
                    or a line break is not written as \\n";
                return Some(self.broken(&json, json.string_start.saturating_sub(1), reason));
            }
            Stop::Broken(reason) => return Some(self.broken(&json, at, reason)),
            Stop::TooDeep => {
                let reason = format!("JSON may nest at most {} levels deep", limits::JSON_DEPTH);
                return Some(self.abandon(at, code::RECURSION, reason));
            }
            _ if json.open.is_empty() && committed => self.prose = Prose::after_message(),
            _ if json.open.is_empty() => {}
            _ => self.json = Some(json),
        }
        match stop {
            Stop::Message(span) if committed => {
                Some(Found::Message(base + span.start..base + span.end, None))
            }
            Stop::Comment => self.open_comment(self.comment_ahead()??),
            Stop::TrailingComma(comma) => {
                self.mention(comma, Severity::Warning, "JSON allows no comma before `}` or `]`")
            }
            _ => None,
        }
    }

    fn advance(&mut self, json: &mut Json) -> Option<Stop> {
        loop {
            if json.in_string && !self.finish_string(json)? {
                return Some(Stop::OpenString);
            }
            let at = self.cursor;
            let byte = *self.source.held().get(at)?;
            match byte {
                b' ' | b'\n' | b'\r' | b'\t' => {
                    self.cursor += 1;
                    continue;
                }
                b'/' if self.comment_ahead()?.is_some() => return Some(Stop::Comment),
                b'd' if json.in_event
                    && self.source.starts_line(at)
                    && self.looking_at(b"data:")? =>
                {
                    self.blank(5);
                    continue;
                }
                _ if json.begun => {}
                b'"' if json.last.0 == b'{' => json.begun = true,
                b'{' if json.last.0 == b'[' => json.begun = true,
                _ => return Some(Stop::NotJson),
            }
            match self.token(json, byte) {
                Some(stop @ (Stop::Message(_) | Stop::Closed)) => {
                    (json.last, self.cursor) = ((byte, at), at + 1);
                    return Some(stop);
                }
                Some(stop) => return Some(stop),
                None => (json.last, self.cursor) = ((byte, at), at + 1),
            }
        }
    }

    /// Moves past the closing quote. False if the line ends first.
    fn finish_string(&mut self, json: &mut Json) -> Option<bool> {
        let held = self.source.held();
        loop {
            let rest = &held[self.cursor..];
            // A chunk is often a few bytes, and over before a vectorised search has started.
            let found = match rest.len() {
                ..16 => rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | b'\n')),
                _ => memchr::memchr3(b'"', b'\\', b'\n', rest),
            };
            let Some(skipped) = found else {
                self.cursor = held.len();
                return None;
            };
            self.cursor += skipped;
            match rest[skipped] {
                b'\n' => return Some(false),
                b'\\' => self.cursor += if *rest.get(skipped + 1)? == b'\n' { 1 } else { 2 },
                _ => {
                    (json.in_string, json.last.1) = (false, self.cursor);
                    self.cursor += 1;
                    return Some(true);
                }
            }
        }
    }

    fn token(&mut self, json: &mut Json, byte: u8) -> Option<Stop> {
        let at = self.cursor;
        match byte {
            b'`' | b'<' => return Some(Stop::CutShort("its block ends")),
            b'}' | b']' => return self.close(json, byte),
            b',' => {}
            _ if json.between_messages() && byte != b'{' => {
                return Some(Stop::Broken("a list of messages may hold only objects"));
            }
            b'"' => (json.in_string, json.string_start) = (true, at + 1),
            b':' if json.last.0 == b'"' => {
                return json.read_key(&self.source.held()[json.string_start..json.last.1]);
            }
            b'{' | b'[' => {
                let starts_line = self.source.starts_line(at);
                if starts_line && !json.expects_value() {
                    return Some(Stop::NextMessage(at));
                }
                json.open_bracket(byte, at, starts_line);
                let outside = json.message.map_or(0, |(_, depth)| depth - 1);
                return (json.open.len() - outside > limits::JSON_DEPTH).then_some(Stop::TooDeep);
            }
            b'd' if json.in_event => return Some(Stop::CutShort("its event ends")),
            b'\'' | 0x80.. => {
                return Some(Stop::Broken(
                    "this is not JSON: it has only straight double quotes and plain spaces",
                ));
            }
            _ if !json.committed && !b"0123456789+-.Etruefalsn".contains(&byte) => {
                return Some(Stop::Broken("this is prose"));
            }
            _ => {}
        }
        None
    }

    fn close(&mut self, json: &mut Json, bracket: u8) -> Option<Stop> {
        if let (b',', comma) = json.last {
            // Between messages the comma may have left the buffer; nothing parses it there.
            if json.message.is_some() {
                self.source.blank(comma..comma + 1);
            }
            json.last.0 = b' ';
            // A stop with nothing to report and no progress would be taken for the end of input.
            if json.committed {
                return Some(Stop::TrailingComma(comma));
            }
        }
        match (json.open.last(), bracket) {
            (Some(b'{'), b']') => Some(Stop::Broken("expected `}` to close the object, found `]`")),
            (Some(b'['), b'}') => Some(Stop::Broken("expected `]` to close the list, found `}`")),
            _ => match json.close_bracket(self.cursor) {
                Some(message) => Some(Stop::Message(message)),
                None => json.open.is_empty().then_some(Stop::Closed),
            },
        }
    }
}
