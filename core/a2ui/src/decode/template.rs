//! Parses the `${…}` syntax of `formatString`. Each part becomes the equivalent JSON literal,
//! binding or call, so that the checker validates templates with the same code as JSON.

use crate::catalog::Catalogs;
use crate::limits;
use crate::problem::quotable;
use crate::value::{Map, Value};
use crate::version::Version;

const LESS_NESTING: &str = "less nesting";

/// The parts, and whether any is spelt as in Express: with `$` before a path, or with arguments that
/// have no names. That has one certain meaning, though a template does not allow it.
pub(super) fn parse(text: &str) -> Result<(Vec<Value>, bool), String> {
    let mut parts = Vec::new();
    let mut parser = Parser { rest: text, is_loose: false };
    while let Some((before, after)) = parser.rest.split_once("${") {
        parser.rest = after;
        if let Some(plain) = before.strip_suffix('\\') {
            parts.push(format!("{plain}${{").into());
            continue;
        }
        parts.extend((!before.is_empty()).then(|| before.into()));
        parts.push(parser.interpolation(0).map_err(|expected| {
            if expected == LESS_NESTING {
                return format!("in `${{…}}`, calls may nest at most {} deep", limits::CALL_DEPTH);
            }
            let found = match parser.rest {
                "" => "the end of the text".into(),
                rest => format!("`{}`", quotable(rest)),
            };
            format!("in `${{…}}`, expected {expected}, found {found}; a literal `${{` is written `\\${{`")
        })?);
    }
    parts.extend((!parser.rest.is_empty()).then(|| parser.rest.into()));
    Ok((parts, parser.is_loose))
}

struct Parser<'a> {
    rest: &'a str,
    is_loose: bool,
}

/// A parser's result. The error names what was expected, for use in "expected …, found …".
type Parsed<T> = Result<T, &'static str>;

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    /// Parses an expression and its closing `}`. The caller has consumed the `${`.
    fn interpolation(&mut self, depth: usize) -> Parsed<Value> {
        let value = self.expression(depth)?;
        self.eat("}").then_some(value).ok_or("`}`")
    }

    fn expression(&mut self, depth: usize) -> Parsed<Value> {
        // A call and the `${…}` around it count as two levels.
        if depth > 2 * limits::CALL_DEPTH {
            return Err(LESS_NESTING);
        }
        if self.eat("${") {
            return self.interpolation(depth + 1);
        }
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            return self.string(quote);
        }
        if self.eat("[") {
            let mut items = Vec::new();
            self.separated("]", |parser| {
                parser.expression(depth + 1).map(|item| items.push(item))
            })?;
            return Ok(items.into_iter().collect());
        }
        if self.eat("$") {
            self.is_loose = true;
            return Ok(Value::map([("@path", self.word().into())]));
        }
        let word = self.word();
        if self.eat("(") {
            return self.call(word, depth);
        }
        let digits = word.strip_prefix('-').unwrap_or(word);
        let numeric = digits.starts_with(|first: char| first.is_ascii_digit());
        match (word, Value::number_in(word)) {
            ("", _) => Err("a path, a call or a literal"),
            ("true" | "false", _) => Ok((word == "true").into()),
            ("null", _) => Ok(Value::Null),
            (_, Some(number)) if numeric => Ok(number),
            _ if numeric && digits.bytes().all(|byte| b".0123456789".contains(&byte)) => {
                Err("a valid number")
            }
            _ => Ok(Value::map([("@path", word.into())])),
        }
    }

    fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let ends =
            |character: char| character.is_whitespace() || "{}()[],:'\"$".contains(character);
        let word;
        (word, self.rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
        word
    }

    fn string(&mut self, quote: &str) -> Parsed<Value> {
        let mut text = String::new();
        let mut characters = self.rest.chars();
        while let Some(character) = characters.next() {
            match character {
                '\\' => text.extend(characters.next().map(|escaped| match escaped {
                    'n' => '\n',
                    't' => '\t',
                    'r' => '\r',
                    other => other,
                })),
                _ if quote.starts_with(character) => {
                    self.rest = characters.as_str();
                    return Ok(text.into());
                }
                _ => text.push(character),
            }
        }
        Err("a closing quote")
    }

    fn call(&mut self, name: &str, depth: usize) -> Parsed<Value> {
        let mut args = Map::default();
        self.separated(")", |parser| {
            let (before, mut key) = (parser.rest, parser.word());
            if key.is_empty() || !parser.eat(":") {
                let function = Catalogs::easel(Version::V1).functions.get(name);
                let next = function.and_then(|function| function.args.fields.get(args.len()));
                // `decimals=2` would pass for a path.
                let next = next
                    .filter(|_| !key.contains('=') && !parser.rest.trim_start().starts_with('='));
                key = &next.ok_or("an argument's name and `:`")?.name;
                (parser.rest, parser.is_loose) = (before, true);
            }
            parser.expression(depth + 1).map(|value| args.insert(key.into(), value))
        })?;
        Ok(Value::map([("@call", name.into()), ("args", Value::Map(args))]))
    }

    /// Items with commas between them, up to `end`.
    fn separated(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        while !self.eat(end) {
            item(self)?;
            if !self.eat(",") && !self.rest.starts_with(end) {
                return Err(if end == ")" { "`,` or `)`" } else { "`,` or `]`" });
            }
        }
        Ok(())
    }
}
