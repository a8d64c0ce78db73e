//! Escapes in JSON that stand for half of a surrogate pair, as when text is cut inside an emoji.
//!
//! JSON allows them and Rust's strings cannot hold them, so each becomes U+FFFD before parsing.

use std::borrow::Cow;

/// It is as long as the escape that it replaces, so positions in the text stay right.
pub(crate) const REPLACEMENT: &str = r"\ufffd";

pub(crate) enum Escape {
    /// Any other escape, or a whole pair. No escape or closing quote starts within this length.
    Other(usize),
    LoneSurrogate,
}

impl Escape {
    /// Reads the escape at the start of `json`. `None` if `json` ends too soon to tell.
    pub(crate) fn read(json: &[u8]) -> Option<Self> {
        Some(match *json.get(1)? {
            b'\n' => Self::Other(1),
            b'u' => match code_unit(json)? {
                Some(0xd800..0xdc00) => match code_unit(&json[6..])? {
                    Some(0xdc00..0xe000) => Self::Other(12),
                    _ => Self::LoneSurrogate,
                },
                Some(0xdc00..0xe000) => Self::LoneSurrogate,
                _ => Self::Other(2),
            },
            _ => Self::Other(2),
        })
    }
}

/// The value of the `\uXXXX` at the start of `json`, if one is there. `None` if it may yet be.
fn code_unit(json: &[u8]) -> Option<Option<u32>> {
    if *json.first()? != b'\\' || *json.get(1)? != b'u' {
        return Some(None);
    }
    let mut unit = 0;
    for at in 2..6 {
        let Some(digit) = char::from(*json.get(at)?).to_digit(16) else { return Some(None) };
        unit = unit * 16 + digit;
    }
    Some(Some(unit))
}

/// JSON text in which each escape for half a surrogate pair, such as `\ud83c`, is U+FFFD instead.
///
/// A push needs none of this. It is for JSON that carries a push in one of its strings, which
/// `serde_json` would otherwise refuse.
pub fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    let (mut mended, mut next) = (Cow::Borrowed(json), 0);
    while let Some(skipped) = memchr::memchr(b'\\', &json.as_bytes()[next..]) {
        let at = next + skipped;
        match Escape::read(&json.as_bytes()[at..]) {
            Some(Escape::Other(length)) => next = at + length,
            Some(Escape::LoneSurrogate) => {
                next = at + REPLACEMENT.len();
                mended.to_mut().replace_range(at..next, REPLACEMENT);
            }
            None => break,
        }
    }
    mended
}
