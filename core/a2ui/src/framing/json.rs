//! Inside a top-level object or array: follows strings and brackets to the end of each message.

use std::ops::Range;

use super::grammar::{Expected, Scalar};
use super::prose::Prose;
use super::{Found, Scanner, Unfinished};
use crate::limits;
use crate::problem::{Problem, Severity, code};
use crate::value::{Escape, REPLACEMENT};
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
    expected: Expected,
    /// The number or word that is being read, which starts at `last`.
    scalar: Option<Scalar>,
    /// Whether the message under way has been reported as broken. Its brackets are still followed,
    /// so that nothing inside it passes for a message, but nothing more is reported.
    refused: bool,
    announced: Announced,
    /// The depth of the list whose items are messages.
    list_depth: Option<usize>,
    /// The start and the depth of the message under way.
    message: Option<(usize, usize)>,
    /// The start and the depth of an inner object that may be the next message: one in a line's
    /// first column, or one that is out of place in a refused message.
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
            expected: if bracket == b'{' { Expected::Key } else { Expected::Anything },
            ..Self::default()
        }
    }

    pub(super) fn is_refused(&self) -> bool {
        self.refused
    }

    /// Whether a message would be lost if the input ended here.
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
        let start = self.message_start().filter(|_| !self.refused)?;
        let list = self.components.as_mut().filter(|list| !list.complete.is_empty())?;
        let spans = list.complete.drain(..).map(|span| base + span.start..base + span.end);
        Some(Unfinished { components: spans.collect(), head: base + start..base + list.head_end })
    }

    /// Stops checking the grammar of this message, which the token at `token` breaks. If it is not
    /// yet known to be a message, the scan goes on, and the parser reports the fault at its end.
    fn fault(&mut self, token: usize) -> Option<Stop> {
        self.expected = Expected::Anything;
        self.committed.then_some(Stop::Unexpected(token))
    }

    fn between_messages(&self) -> bool {
        self.list_depth == Some(self.open.len())
    }

    fn expects_value(&self) -> bool {
        let after_comma = self.last.0 == b',' && self.open.last() == Some(&b'[');
        matches!(self.last.0, b':' | b'[') || after_comma || self.between_messages()
    }

    fn open_bracket(&mut self, bracket: u8, at: usize, is_suspect: bool) {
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
            (b'{', _) if starts_message => {
                (self.message, self.expected) = (Some((at, depth)), Expected::Key);
            }
            (b'{', _) if is_suspect => self.suspect = Some((at, depth)),
            (b'[', Announced::Messages) => {
                (self.list_depth, self.message) = (Some(depth), None);
                (self.expected, self.refused) = (Expected::Anything, false);
            }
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
        (self.components, self.expected) = (None, Expected::Anything);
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
    Message(Range<usize>),
    Closed,
    Comment,
    TrailingComma(usize),
    LoneSurrogate(usize),
    /// JSON does not allow the byte at the cursor, which is part of the token that starts here.
    Unexpected(usize),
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
        let stop = self.advance(&mut json);
        self.json = Some(json);
        self.handle(stop?)
    }

    fn handle(&mut self, stop: Stop) -> Option<Found> {
        let json = self.json.as_deref_mut()?;
        let (at, base, committed) = (self.cursor, self.source.start(), json.committed);
        match stop {
            Stop::Message(span) => {
                let is_wanted = committed && !std::mem::take(&mut json.refused);
                self.leave_if_closed();
                return is_wanted.then(|| Found::Message(base + span.start..base + span.end, None));
            }
            Stop::Closed => self.leave_if_closed(),
            Stop::Comment => return self.open_comment(self.comment_ahead()??),
            Stop::TrailingComma(comma) => {
                return self.mention(
                    comma,
                    Severity::Warning,
                    "JSON allows no comma before `}` or `]`",
                );
            }
            Stop::LoneSurrogate(escape) => {
                let reason = "this escape is half of a surrogate pair, as when text is cut inside \
                    an emoji; it is read as U+FFFD";
                return self.mention(escape, Severity::Advice, reason);
            }
            Stop::NotJson => {
                self.prose.remember(json.last.0);
                self.json = None;
            }
            Stop::NextMessage(next) if committed => {
                let in_event = json.in_event;
                self.cursor = next;
                let found = self.cut_short("the next message starts");
                if in_event {
                    self.prose.enter_event();
                }
                return found;
            }
            Stop::NextMessage(next) => (self.cursor, self.json) = (next, None),
            _ if !committed => self.json = None,
            Stop::CutShort(event) => return self.cut_short(event),
            Stop::OpenString => {
                let quote = json.string_start.saturating_sub(1);
                let reason = "a line ends inside a string: the message is cut short, \
                    or a line break is not written as \\n";
                return self.broken(quote, reason);
            }
            Stop::Unexpected(token) => return self.refuse(token),
            Stop::Broken(reason) => return self.broken(at, reason),
            Stop::TooDeep => {
                let reason = format!("JSON may nest at most {} levels deep", limits::JSON_DEPTH);
                return self.abandon(at, code::RECURSION, reason);
            }
        }
        None
    }

    /// Goes back to prose once the outermost bracket is closed.
    fn leave_if_closed(&mut self) {
        if self.json.take_if(|json| json.open.is_empty()).is_some_and(|json| json.committed) {
            self.prose = Prose::after_message();
        }
    }

    /// Reports the message under way as broken by the token at `token`, which the cursor is in.
    fn refuse(&mut self, token: usize) -> Option<Found> {
        if self.source.starts_line(token) && self.source.held()[token] != b'"' {
            self.cursor = token;
            return self.cut_short("other text starts");
        }
        let fallback = || (self.cursor, "this is not JSON".into());
        let (at, reason) = self.first_fault(self.cursor + 1).unwrap_or_else(fallback);
        self.json.as_deref_mut()?.refused = true;
        Some(Found::Broken(self.source.start() + at, Problem::error(code::PARSE, reason)))
    }

    /// Scans until something needs attention. `None` if the input runs out first.
    fn advance(&mut self, json: &mut Json) -> Option<Stop> {
        loop {
            if json.in_string
                && let Some(stop) = self.finish_string(json)?
            {
                return Some(stop);
            }
            if json.scalar.is_some()
                && let Some(stop) = self.finish_scalar(json)?
            {
                return Some(stop);
            }
            let byte = self.skip_white_space()?;
            let at = self.cursor;
            match byte {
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

    /// Moves to the next byte that is not white space, and returns it.
    fn skip_white_space(&mut self) -> Option<u8> {
        let held = self.source.held();
        loop {
            match *held.get(self.cursor)? {
                b' ' | b'\n' | b'\r' | b'\t' => self.cursor += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Moves past a number or a word, unless it is malformed. `None` if the input runs out first.
    fn finish_scalar(&mut self, json: &mut Json) -> Option<Option<Stop>> {
        let held = self.source.held();
        while let Some(scalar) = json.scalar {
            json.scalar = scalar.after(*held.get(self.cursor)?);
            match json.scalar {
                Some(_) => self.cursor += 1,
                None if scalar.is_complete() => {}
                None => return Some(json.fault(json.last.1)),
            }
        }
        Some(None)
    }

    /// Moves past the closing quote, unless something stops it. `None` if the input runs out first.
    fn finish_string(&mut self, json: &mut Json) -> Option<Option<Stop>> {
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
                b'\n' => return Some(Some(Stop::OpenString)),
                b'\\' => match Escape::read(&rest[skipped..])? {
                    Escape::Other(length) => self.cursor += length,
                    Escape::LoneSurrogate => {
                        let escape = self.cursor;
                        self.source.overwrite(escape, REPLACEMENT);
                        self.cursor += REPLACEMENT.len();
                        return Some(Some(Stop::LoneSurrogate(escape)));
                    }
                },
                _ => {
                    (json.in_string, json.last.1) = (false, self.cursor);
                    self.cursor += 1;
                    return Some(None);
                }
            }
        }
    }

    fn token(&mut self, json: &mut Json, byte: u8) -> Option<Stop> {
        let at = self.cursor;
        match json.expected.after(byte, json.open.last() == Some(&b'[')) {
            Some(expected) => json.expected = expected,
            // The match below has a more exact cause for these.
            None if matches!(byte, b'`' | b'<' | b'\'') || byte == b'd' && json.in_event => {}
            None if byte == b'{' && self.source.starts_line(at) => {
                return Some(Stop::NextMessage(at));
            }
            None if byte >= 0x80 && !self.source.starts_line(at) => {}
            None => {
                if let Some(stop) = json.fault(at) {
                    return Some(stop);
                }
            }
        }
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
                let (starts_line, is_misplaced) =
                    (self.source.starts_line(at), !json.expects_value());
                if starts_line && is_misplaced {
                    return Some(Stop::NextMessage(at));
                }
                json.open_bracket(byte, at, starts_line || is_misplaced && json.refused);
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
            _ if json.expected == Expected::Separator => json.scalar = Scalar::starting_with(byte),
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
            // The scanner takes a stop with no report and no progress for the end of the input.
            if json.committed && !json.refused {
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
