//! Builds a block's statements from its tokens, one token at a time, so that a stream can stop anywhere.

use std::ops::Range;

use super::lexer::Token;
use super::syntax::{Fault, Key, Kind, Node};
use crate::limits;
use crate::problem::{Problem, code, quotable};
use crate::value::{Str, Value};

/// About what a statement takes besides its nodes, in the plan and while it is compiled.
const STATEMENT_BYTES: usize = 256;

#[derive(Default)]
pub(crate) struct Parser {
    pub statements: Vec<Node>,
    /// The lists, maps and calls that have not been closed, the outermost first.
    open: Vec<Node>,
    /// A word whose meaning depends on the next token: `a` may become `a(`, `a =` or `a:`.
    word: Option<Node>,
    /// The key of the next value.
    key: Option<Key>,
    needs_comma: bool,
    /// Where the latest node ends that may be a component or name one.
    pub(super) progress: usize,
    /// The memory that the nodes take.
    bytes: usize,
}

impl Parser {
    /// Takes the next token, which is not blank.
    pub(crate) fn accept(&mut self, token: Token, span: Range<usize>) -> Result<(), Fault> {
        if let Some(word) = self.word.take()
            && self.continue_word(word, &token, &span)?
        {
            return Ok(());
        }
        let kind = match token {
            Token::Invalid(reason) => return Err((span, Problem::error(code::PARSE, reason))),
            Token::Mark(b',') if self.needs_comma => {
                self.needs_comma = false;
                return Ok(());
            }
            Token::Mark(mark)
                if self.key.is_none() && self.open.last().map(closer) == Some(mark) =>
            {
                return self.close(span.end);
            }
            _ if self.needs_comma => return Err(self.unexpected(&token, span)),
            Token::Name(name) => Kind::Name(name),
            Token::Literal(value @ Value::Text(_)) => Kind::Literal(value),
            _ if self.needs_key() => return Err(self.unexpected(&token, span)),
            Token::Literal(value) => Kind::Literal(value),
            Token::Path(path) => Kind::Path(path),
            Token::Check(name) => Kind::Check(name),
            Token::Mark(b'[') => return self.begin(Node::new(Kind::List, span)),
            Token::Mark(b'{') => return self.begin(Node::new(Kind::Map, span)),
            _ => return Err(self.unexpected(&token, span)),
        };
        let node = Node::new(kind, span);
        if matches!(node.kind, Kind::Literal(_)) && !self.needs_key() {
            return self.add(node);
        }
        self.word = Some(node);
        Ok(())
    }

    /// Ends the block, which `event` has ended. Fails if that is inside a statement.
    pub(crate) fn end(&mut self, event: &str) -> Result<(), Fault> {
        if let Some(word) = self.word.take().filter(|_| self.open.is_empty()) {
            self.add(word)?;
        }
        let outermost = self.open.first().map(|node| node.whole_span().start);
        let Some(start) = outermost.or(self.key.as_ref().map(|key| key.start)) else {
            return Ok(());
        };
        let closers =
            String::from_iter(self.open.iter().rev().map(|node| char::from(closer(node))));
        let missing = if closers.is_empty() { "value".into() } else { format!("`{closers}`") };
        let reason = format!("the statement is cut short: {event} before its {missing}");
        Err((start..start + 1, Problem::error(code::PARSE, reason)))
    }

    /// Shows `look` the finished statements and the unfinished one, as far as it has come.
    pub(super) fn with_unfinished<T>(
        &mut self,
        look: impl FnOnce(&[Node], &Node) -> T,
    ) -> Option<T> {
        let (depth, mut inner) = (self.open.len(), self.open.pop()?);
        while let Some(mut outer) = self.open.pop() {
            outer.items.push(inner);
            inner = outer;
        }
        let seen = look(&self.statements, &inner);
        self.open.push(inner);
        for _ in 1..depth {
            let inner = self.open.last_mut()?.items.pop();
            self.open.extend(inner);
        }
        Some(seen)
    }

    /// Settles what `word` is. True if that has used up the `token` after it.
    fn continue_word(
        &mut self,
        mut word: Node,
        token: &Token,
        span: &Range<usize>,
    ) -> Result<bool, Fault> {
        let mark = if let Token::Mark(mark) = token { Some(*mark) } else { None };
        let around = self.open.last().map(|node| &node.kind);
        let name: Str = match (&word.kind, mark, around) {
            (Kind::Name(name), Some(b':'), _) if self.needs_key() => name.clone(),
            (Kind::Literal(text), Some(b':'), _) => text.to_text().into(),
            _ if self.needs_key() => {
                let reason = format!("expected `:` after the key, found {}", describe(token));
                return Err((span.clone(), Problem::error(code::PARSE, reason)));
            }
            (Kind::Name(name), Some(b'('), _) => {
                word.kind = Kind::Call(name.clone());
                return self.begin(word).map(|()| true);
            }
            (Kind::Check(_), Some(b'('), _) => return self.begin(word).map(|()| true),
            _ if self.key.is_some() => return self.add(word).map(|()| false),
            (Kind::Name(name), Some(b'='), None | Some(Kind::Call(_))) => name.clone(),
            (Kind::Path(path), Some(b'='), None) => Str::new("$") + path,
            _ => return self.add(word).map(|()| false),
        };
        self.bytes += name.len();
        self.key = Some(Key { name, start: word.span.start });
        Ok(true)
    }

    fn needs_key(&self) -> bool {
        self.key.is_none() && matches!(self.open.last(), Some(Node { kind: Kind::Map, .. }))
    }

    fn begin(&mut self, node: Node) -> Result<(), Fault> {
        if self.open.len() == limits::EXPRESS_DEPTH {
            let reason = format!("brackets may nest at most {} deep", limits::EXPRESS_DEPTH);
            return Err((node.span, Problem::error(code::RECURSION, reason)));
        }
        self.open.push(Node { key: self.key.take(), is_open: true, ..node });
        Ok(())
    }

    fn close(&mut self, end: usize) -> Result<(), Fault> {
        let is_in_write = self.open.first().is_some_and(|node| node.written_path().is_some());
        let Some(mut node) = self.open.pop() else { return Ok(()) };
        (node.span.end, node.is_open, self.key) = (end, false, node.key.take());
        if is_in_write {
            self.fold(&mut node);
        }
        node.items.shrink_to_fit();
        self.add(node)
    }

    /// Turns a list or a map of literals into one literal, which takes a third of the memory.
    fn fold(&mut self, node: &mut Node) {
        let is_literal = |item: &Node| matches!(item.kind, Kind::Literal(_));
        if !matches!(node.kind, Kind::List | Kind::Map) || !node.items.iter().all(is_literal) {
            return;
        }
        let key_bytes = if matches!(node.kind, Kind::Map) { size_of::<Str>() } else { 0 };
        self.bytes -= node.items.len() * (size_of::<Node>() - size_of::<Value>() - key_bytes);
        let members = std::mem::take(&mut node.items).into_iter().map(|item| {
            let value = if let Kind::Literal(value) = item.kind { value } else { Value::Null };
            (item.key.map(|key| key.name).unwrap_or_default(), value)
        });
        node.kind = Kind::Literal(match node.kind {
            Kind::Map => Value::Map(members.collect()),
            _ => Vec::from_iter(members).iter_mut().map(|(_, item)| std::mem::take(item)).collect(),
        });
    }

    fn add(&mut self, mut node: Node) -> Result<(), Fault> {
        if let Kind::Name(name) = &node.kind {
            match name.as_str() {
                "true" | "false" => node.kind = Kind::Literal((name == "true").into()),
                "null" => node.kind = Kind::Literal(Value::Null),
                "_" => node.kind = Kind::Skip,
                _ => {}
            }
        }
        if matches!(node.kind, Kind::Call(_) | Kind::Name(_)) || node.text().is_some() {
            self.progress = node.span.end;
        }
        self.bytes += size_of::<Node>() + node.text().map_or(0, str::len);
        self.bytes += if self.open.is_empty() { STATEMENT_BYTES } else { 0 };
        let has_too_many = self.open.last().is_some_and(|around| {
            closer(around) == b')' && around.items.len() == limits::EXPRESS_ARGUMENTS
        });
        if has_too_many || self.bytes > limits::MESSAGE_BYTES {
            let reason = match has_too_many {
                true => format!("a call may have at most {} arguments", limits::EXPRESS_ARGUMENTS),
                false => {
                    format!(
                        "a block may take at most {} MiB of memory",
                        limits::MESSAGE_BYTES >> 20
                    )
                }
            };
            return Err((node.span, Problem::error(code::LIMIT, reason)));
        }
        (node.key, self.needs_comma) = (self.key.take(), !self.open.is_empty());
        self.open.last_mut().map_or(&mut self.statements, |around| &mut around.items).push(node);
        Ok(())
    }

    fn unexpected(&self, token: &Token, span: Range<usize>) -> Fault {
        let around = self.open.last();
        let expected = match around {
            Some(around) if self.needs_comma => format!("`,` or `{}`", char::from(closer(around))),
            _ if self.needs_key() => "a key, as in {name: \"Ada\"}".into(),
            None if self.key.is_none() => "a statement, such as root = Text(\"Hi\")".into(),
            _ => "a value".into(),
        };
        let remedy = match (token, around.map(|around| &around.kind)) {
            (Token::Mark(b':'), Some(Kind::Call(_))) => "; an argument is named with `=`",
            (Token::Mark(b'='), Some(Kind::Check(_))) => {
                "; a check takes its arguments by position, as in ?length(8, _, \"Too short\")"
            }
            (Token::Mark(b'='), Some(Kind::List)) => "; a list holds no assignments",
            _ => "",
        };
        let reason = format!("expected {expected}, found {}{remedy}", describe(token));
        (span, Problem::error(code::PARSE, reason))
    }
}

fn closer(node: &Node) -> u8 {
    match node.kind {
        Kind::List => b']',
        Kind::Map => b'}',
        _ => b')',
    }
}

fn describe(token: &Token) -> String {
    match token {
        Token::Name(name) => format!("`{}`", quotable(name)),
        Token::Path(path) => format!("`${}`", quotable(path)),
        Token::Check(name) => format!("`?{}`", quotable(name)),
        Token::Literal(value) => value.kind().into(),
        Token::Mark(mark) => format!("`{}`", char::from(*mark)),
        _ => "other text".into(),
    }
}
