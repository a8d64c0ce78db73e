//! Finds where to insert the bridge's script tag in a page: before any other script, but after the
//! doctype and the opening `<html>` and `<head>` tags.

/// A place in a page's bytes, right after `<head>` or else after the doctype.
pub(in crate::server) struct Slot {
    at: usize,
    /// For UTF-16, which byte of each pair holds an ASCII character.
    low_byte: Option<usize>,
}

impl Slot {
    pub fn find(page: &[u8]) -> Self {
        let wide = |text: &[u8], low_byte| {
            let narrowed: Vec<u8> = text.chunks_exact(2).map(|pair| pair[low_byte]).collect();
            Self { at: 2 + 2 * end_of_prologue(&narrowed), low_byte: Some(low_byte) }
        };
        match page {
            [0xff, 0xfe, text @ ..] => wide(text, 0),
            [0xfe, 0xff, text @ ..] => wide(text, 1),
            [0xef, 0xbb, 0xbf, text @ ..] => Self { at: 3 + end_of_prologue(text), low_byte: None },
            text => Self { at: end_of_prologue(text), low_byte: None },
        }
    }

    /// `page` with the ASCII text `tag` put in.
    pub fn fill(&self, page: &[u8], tag: &str) -> Vec<u8> {
        let (before, after) = page.split_at(self.at);
        let Some(low_byte) = self.low_byte else {
            return [before, tag.as_bytes(), after].concat();
        };
        let widen = |byte| if low_byte == 0 { [byte, 0] } else { [0, byte] };
        [before, &tag.bytes().flat_map(widen).collect::<Vec<_>>(), after].concat()
    }
}

/// The offset just after the page's leading doctype, `<html>` and `<head>` tags, whichever of them
/// it has. Comments between them are skipped.
fn end_of_prologue(page: &[u8]) -> usize {
    let (mut rest, mut end) = (page, 0);
    loop {
        rest = rest.trim_ascii_start();
        let is_head = is_tag(rest, b"<head");
        let is_element = is_head || is_tag(rest, b"<html");
        let is_comment = rest.starts_with(b"<!--");
        let length = if is_comment {
            rest.windows(3).position(|window| window == b"-->").map(|at| at + 3)
        } else if is_element {
            element_length(rest)
        } else if rest.starts_with(b"<!") || rest.starts_with(b"<?") {
            rest.iter().position(|&byte| byte == b'>').map(|at| at + 1)
        } else {
            None
        };
        let Some(length) = length else { return end };
        rest = &rest[length..];
        if !is_comment {
            end = page.len() - rest.len();
        }
        if is_head {
            return end;
        }
    }
}

fn is_tag(text: &[u8], opening: &[u8]) -> bool {
    text.split_at_checked(opening.len()).is_some_and(|(start, rest)| {
        let ends_name = |byte: &u8| byte.is_ascii_whitespace() || b"/>".contains(byte);
        start.eq_ignore_ascii_case(opening) && rest.first().is_some_and(ends_name)
    })
}

/// The length of the start tag that `text` begins with. A `>` in a quoted value does not end it.
fn element_length(text: &[u8]) -> Option<usize> {
    let (mut quote, mut previous) = (None, b'<');
    for (at, &byte) in text.iter().enumerate() {
        match (quote, byte) {
            (None, b'>') => return Some(at + 1),
            (None, b'"' | b'\'') if previous == b'=' => quote = Some(byte),
            (Some(open), _) if open == byte => quote = None,
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            previous = byte;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(page: &[u8]) -> Vec<u8> {
        Slot::find(page).fill(page, "@")
    }

    #[test]
    fn the_bridge_goes_after_the_head_or_the_doctype_and_before_any_script() {
        for expected in [
            "<!doctype html><html><head>@<script></script>",
            "\u{feff}\r\n<!DOCTYPE html>\r\n<HTML lang='a>b'>\n<!-- <head> --><HEAD x = \">\">@<meta>",
            "<?xml version='1.0'?><!-- a --><!doctype html>@<!-- b --><header>",
            "<!doctype html><html x=it's>@<script>'<head>'</script><head>",
            "<!--><!doctype html>@<p>",
            "@<p>fragment</p><head>",
            "\u{feff}@text",
            "<!doctype html>@<html lang=\"never closed",
            "@",
        ] {
            let page = expected.replace('@', "");
            assert_eq!(String::from_utf8(filled(page.as_bytes())).unwrap(), expected);
        }
    }

    #[test]
    fn a_utf16_page_gets_the_bridge_in_utf16() {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let encode = |text: &str| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
            assert_eq!(filled(&encode("\u{feff}<head>中")), encode("\u{feff}<head>@中"));
        }
    }
}
