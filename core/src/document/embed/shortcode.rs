//! Finding `[embed … /]` and `[embed …]…[/embed]` outside of code, in linear time.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

const OPENER: &str = "[embed";
const CLOSER: &str = "[/embed]";
const MAX_TAG_BYTES: usize = 8 * 1024;

pub(super) struct Shortcode<'a> {
    pub span: Range<usize>,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Shortcode<'a> {
    /// The last value given for `name` that is not blank.
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let mut given = self.attributes.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
        given.rfind(|(_, value)| !value.is_empty()).map(|(_, value)| *value)
    }
}

pub(super) fn find(text: &str) -> Vec<Shortcode<'_>> {
    let brackets = text.match_indices('[').map(|(at, _)| at);
    let mut marks: Vec<_> =
        brackets.filter(|&at| has_at(text, at, OPENER) || has_at(text, at, CLOSER)).collect();
    if marks.is_empty() {
        return Vec::new();
    }
    let code = code_spans(text);
    let code_after = |at: usize| code.get(code.partition_point(|span| span.end <= at));
    marks.retain(|&at| code_after(at).is_none_or(|span| at < span.start));

    let mut found: Vec<Shortcode> = Vec::new();
    for (index, &start) in marks.iter().enumerate() {
        if found.last().is_some_and(|last| start < last.span.end) || !has_at(text, start, OPENER) {
            continue;
        }
        let inside = start + OPENER.len();
        let tag = &text[inside..text.floor_char_boundary(inside + MAX_TAG_BYTES)];
        let Some((attributes, rest)) = attributes(tag) else { continue };
        let end = inside + tag.len() - rest.len();
        let end = match marks.get(index + 1) {
            _ if rest.starts_with("/]") => end + 2,
            // Only the very next mark can close a block, so that a stray opener swallows nothing.
            Some(&next) if next > end && has_at(text, next, CLOSER) => next + CLOSER.len(),
            _ => continue,
        };
        found.push(Shortcode { span: start..end, attributes });
    }
    found
}

fn has_at(text: &str, at: usize, mark: &str) -> bool {
    text.get(at..at + mark.len()).is_some_and(|found| found.eq_ignore_ascii_case(mark))
}

/// Code blocks and inline code, in order.
fn code_spans(text: &str) -> Vec<Range<usize>> {
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    // The parser does not end a line at a lone CR. Both replacements keep every offset.
    let text = text.replace("\r\n", " \n").replace('\r', "\n");
    let events = Parser::new(&text).into_offset_iter();
    events.filter(|(event, _)| is_code(event)).map(|(_, span)| span).collect()
}

/// Reads `name="value"` pairs up to the `]` or `/]` that the returned rest starts with.
fn attributes(tag: &str) -> Option<(Vec<(&str, &str)>, &str)> {
    let mut rest = tag.strip_prefix(char::is_whitespace)?;
    let mut pairs = Vec::new();
    loop {
        rest = rest.trim_start();
        if rest.starts_with(']') || rest.starts_with("/]") {
            return Some((pairs, rest));
        }
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let (name, after_name) = rest.split_at(rest.find(|c| !is_name(c))?);
        let value = after_name.trim_start().strip_prefix('=')?.trim_start();
        rest = match value.chars().next()? {
            quote @ ('"' | '\'') => {
                let (inside, after) = value[1..].split_at(value[1..].find([quote, ']'])?);
                pairs.push((name, inside.trim()));
                after.strip_prefix(quote)?
            }
            // As in OpenClaw, a value without quotes is passed over.
            _ => value.trim_start_matches(|c| is_name(c) || c == '.'),
        };
    }
}
