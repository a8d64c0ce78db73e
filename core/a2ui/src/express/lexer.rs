//! Splits Express into the tokens of the official grammar, `Express.g4`.

use crate::limits;
use crate::problem::quotable;
use crate::value::{Str, Value};

pub(crate) const OPENING_TAG: &[u8] = b"<a2ui>";
pub(crate) const CLOSING_TAG: &[u8] = b"</a2ui>";
pub(crate) const FENCE: &[u8] = b"```";
const TRIPLE_QUOTE: &[u8] = br#"""""#;
const BOM: &[u8] = "\u{feff}".as_bytes();

pub(crate) enum Token {
    /// White space, a semicolon or a comment.
    Blank,
    Name(Str),
    /// Without its `$`.
    Path(Str),
    /// Without its `?`.
    Check(Str),
    /// A string or a number.
    Literal(Value),
    /// One of `()[]{},:=`.
    Mark(u8),
    OpeningTag,
    ClosingTag,
    /// The backticks of a Markdown code block, with any language.
    Fence,
    /// Text that Express does not allow, with the reason.
    Invalid(String),
}

#[derive(Default)]
pub(crate) struct Lexer {
    /// How many bytes of an unfinished token have been searched for its end. The search resumes
    /// there, so a long string costs the same in any chunks.
    searched: usize,
    /// Whether no further chunk will come.
    pub ended: bool,
}

impl Lexer {
    /// The token at the start of `text` and its length, or `None` if the next chunk decides that.
    pub(crate) fn next(&mut self, text: &[u8]) -> Option<(Token, usize)> {
        let found = self.token(text)?;
        self.searched = 0;
        Some(found)
    }

    fn token(&mut self, text: &[u8]) -> Option<(Token, usize)> {
        let first = *text.first()?;
        Some(match first {
            b' ' | b'\t' | b'\r' | b'\n' | b';' => (Token::Blank, 1),
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':' | b'=' => (Token::Mark(first), 1),
            0xef if self.starts(text, BOM)? => (Token::Blank, BOM.len()),
            b'#' => (Token::Blank, self.run(text, is_in_line)?),
            b'/' if self.starts(text, b"//")? => (Token::Blank, self.run(text, is_in_line)?),
            b'/' if self.starts(text, b"/*")? => match self.find(text, 2, b"*/", false)? {
                Some(end) => (Token::Blank, end + 2),
                None => invalid("a `/*` comment is never closed"),
            },
            b'<' if self.starts(text, OPENING_TAG)? => (Token::OpeningTag, OPENING_TAG.len()),
            b'<' if self.starts(text, CLOSING_TAG)? => (Token::ClosingTag, CLOSING_TAG.len()),
            b'`' if self.starts(text, FENCE)? => {
                (Token::Fence, self.run(text, |byte| byte == b'`' || byte.is_ascii_alphanumeric())?)
            }
            b'"' => self.string(text, 0)?,
            b'r' | b'R' if self.starts(&text[1..], b"\"")? => self.string(text, 1)?,
            b'$' => self.path(text)?,
            b'-' | b'0'..=b'9' => {
                let length = self.run(text, |byte| byte == b'.' || byte.is_ascii_alphanumeric())?;
                (number(&String::from_utf8_lossy(&text[..length])), length)
            }
            b'?' => {
                let length = self.run(text, is_in_word)?;
                (word(&text[1..length], Token::Check), length)
            }
            _ if is_in_word(first) => {
                let length = self.run(text, is_in_word)?;
                (word(&text[..length], Token::Name), length)
            }
            _ => (unexpected(first.into()), 1),
        })
    }

    /// Whether `text` starts with `start`, or `None` if the next chunk decides that.
    fn starts(&self, text: &[u8], start: &[u8]) -> Option<bool> {
        let is_undecided = text.len() < start.len() && start.starts_with(text) && !self.ended;
        (!is_undecided).then(|| text.starts_with(start))
    }

    /// The length of the first byte together with those after it that `continue_it`.
    fn run(&mut self, text: &[u8], continue_it: impl Fn(u8) -> bool) -> Option<usize> {
        let from = self.searched.max(1);
        self.searched = text.len();
        let end = text[from..].iter().position(|byte| !continue_it(*byte));
        end.map(|end| from + end).or(self.ended.then_some(text.len()))
    }

    /// Where `closer` is, from `start` on. The inner `None` means that it never comes.
    fn find(
        &mut self,
        text: &[u8],
        start: usize,
        closer: &[u8],
        has_escapes: bool,
    ) -> Option<Option<usize>> {
        self.searched = self.searched.max(start);
        while let Some(rest) = text.get(self.searched..).filter(|rest| !rest.is_empty()) {
            if self.starts(rest, closer)? {
                return Some(Some(self.searched));
            }
            self.searched += if has_escapes && rest[0] == b'\\' { 2 } else { 1 };
        }
        self.ended.then_some(None)
    }

    /// `prefix` is the length of the `r` that makes a string raw.
    fn string(&mut self, text: &[u8], prefix: usize) -> Option<(Token, usize)> {
        let quote = if self.starts(&text[prefix..], TRIPLE_QUOTE)? { TRIPLE_QUOTE } else { b"\"" };
        let start = prefix + quote.len();
        let Some(end) = self.find(text, start, quote, prefix == 0)? else {
            return Some(invalid("the block is cut short: this string is never closed"));
        };
        let Ok(inner) = str::from_utf8(&text[start..end]) else {
            return Some(invalid("the text is not UTF-8"));
        };
        let inner = inner.replace("\r\n", "\n").replace('\r', "\n");
        let inner = if prefix == 0 && inner.contains('\\') { unescape(&inner) } else { inner };
        Some((Token::Literal(inner.into()), end + quote.len()))
    }

    fn path(&mut self, text: &[u8]) -> Option<(Token, usize)> {
        let length = self.run(text, |byte| is_in_word(byte) || b"/-.".contains(&byte))?;
        let path = String::from_utf8_lossy(&text[1..length]);
        if path.contains(|character: char| !character.is_ascii() || "-.".contains(character)) {
            return Some(invalid(
                "a path has only ASCII letters, digits, `_` and `/`, as in `$/items/0/first_name`",
            ));
        }
        Some((Token::Path(path.into()), length))
    }
}

fn is_in_line(byte: u8) -> bool {
    !matches!(byte, b'\n' | b'\r')
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn invalid(reason: &str) -> (Token, usize) {
    (Token::Invalid(reason.into()), 1)
}

fn word(bytes: &[u8], token: fn(Str) -> Token) -> Token {
    let name = String::from_utf8_lossy(bytes);
    let is_misplaced = |(at, character): &(usize, char)| match at {
        0 => *character != '_' && !unicode_ident::is_xid_start(*character),
        _ => !unicode_ident::is_xid_continue(*character),
    };
    match name.char_indices().find(is_misplaced) {
        Some((_, character)) => unexpected(character),
        None if name.is_empty() => unexpected('?'),
        None if name.len() > limits::ID_BYTES => {
            Token::Invalid(format!("a name may have at most {} bytes", limits::ID_BYTES))
        }
        None => token(name.into()),
    }
}

fn number(text: &str) -> Token {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_plain = text.strip_prefix('-').unwrap_or(text).splitn(2, '.').all(is_digits);
    match Value::number_in(text).filter(|_| is_plain) {
        Some(number) => Token::Literal(number),
        None if text == "-" => unexpected('-'),
        None => Token::Invalid(format!("`{}` is not a number such as 42 or -0.5", quotable(text))),
    }
}

fn unexpected(character: char) -> Token {
    let remedy = match character {
        '\'' | '`' | '“' | '”' | '‘' | '’' => "; a string has straight double quotes",
        '+' | '-' | '*' | '/' | '%' | '<' | '>' | '!' | '&' | '|' | '?' => {
            "; it has no operators, only calls such as `not(a)` or `formatString(\"Hi ${/name}\")`"
        }
        _ => "",
    };
    let shown = if character == '\'' { "'".into() } else { quotable(&character.to_string()) };
    Token::Invalid(format!("Express has no `{shown}`{remedy}"))
}

/// Any other backslash stays, so that a pattern such as `"\d+"` works without being raw.
fn unescape(text: &str) -> String {
    let (mut plain, mut characters) = (String::with_capacity(text.len()), text.chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => plain.push(character),
            Some('n') => plain.push('\n'),
            Some('r') => plain.push('\r'),
            Some('t') => plain.push('\t'),
            Some(escaped @ ('\\' | '"')) => plain.push(escaped),
            Some(other) => plain.extend(['\\', other]),
        }
    }
    plain
}
