//! Reads a pattern into a tree.

use std::ops::Range;

use super::class::{self, Class, Property, Span};
use crate::limits;

pub(super) const UNBOUNDED: u32 = u32::MAX;
const LEADING_SURROGATES: Range<u32> = 0xd800..0xdc00;
const TRAILING_SURROGATES: Range<u32> = 0xdc00..0xe000;

pub(super) enum Node {
    /// One character of the class with this index.
    One(u16),
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Repeat(Box<Repeat>),
    /// A group that keeps its start in this slot, and its end in the next.
    Capture(u16, Box<Node>),
    Look {
        behind: bool,
        negative: bool,
        body: Box<Node>,
    },
    Anchor(Anchor),
    /// The backreference with this index.
    Reference {
        index: usize,
        ignores_case: bool,
    },
}

pub(super) struct Repeat {
    pub body: Node,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The slots that the body uses, which each round starts without.
    pub inner_slots: Range<u16>,
    /// If the body can match nothing, the slot for where its latest round started.
    pub start_slot: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    Start,
    End,
    LineStart,
    LineEnd,
    Boundary,
    NoBoundary,
}

impl Node {
    fn may_be_empty(&self) -> bool {
        match self {
            Self::One(_) => false,
            Self::Sequence(nodes) => nodes.iter().all(Self::may_be_empty),
            Self::Choice(nodes) => nodes.iter().any(Self::may_be_empty),
            Self::Repeat(repeat) => repeat.min == 0 || repeat.start_slot.is_some(),
            Self::Capture(_, body) => body.may_be_empty(),
            Self::Look { .. } | Self::Anchor(_) | Self::Reference { .. } => true,
        }
    }
}

pub(super) struct Tree {
    pub root: Node,
    pub classes: Vec<Class>,
    /// How many positions a match must keep, for groups and for repeats.
    pub slots: u16,
    /// For each backreference, the first slot of its group.
    pub references: Vec<u16>,
    /// Whether the pattern and its text are read as UTF-16 units, not as code points.
    pub utf16: bool,
}

/// The characters of `text`, as a pattern sees them.
pub(super) fn units(text: &str, utf16: bool) -> Vec<u32> {
    let mut units = Vec::with_capacity(text.len());
    match utf16 {
        true => units.extend(text.encode_utf16().map(u32::from)),
        false => units.extend(text.chars().map(u32::from)),
    }
    units
}

pub(super) fn parse(source: &str) -> Result<Tree, String> {
    if source.len() > limits::REGEX_BYTES {
        return Err(format!("a pattern may have at most {} bytes", limits::REGEX_BYTES));
    }
    let mut parser = Parser { units: units(source, false), ..Parser::default() };
    let mut tree = parser.tree();
    // A pattern such as `\ud83d[\ude00-\ude4f]` was written for JavaScript without the `u` flag.
    if parser.has_lone_surrogate {
        parser = Parser { units: units(source, true), utf16: true, ..Parser::default() };
        tree = parser.tree();
    }
    tree.map_err(|cause| {
        format!("the regular expression is invalid at character {}: {cause}", parser.at)
    })
}

type Parsed<T> = Result<T, String>;

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    multiline: bool,
    dot_takes_all: bool,
}

enum Group {
    Number(u32),
    Name(String),
}

/// What a character or an escape stands for, inside a class or outside.
enum Item {
    Unit(u32),
    /// The characters in these ranges, or with `false` all others.
    Spans(&'static [Span], bool),
    Property(Property, bool),
}

impl Item {
    fn add_to(self, class: &mut Class) {
        match self {
            Self::Unit(unit) => class.add((unit, unit)),
            Self::Spans(spans, inside) => class.add_all(spans, inside),
            Self::Property(property, inside) => class.add_property(property, inside),
        }
    }
}

#[derive(Default)]
struct Parser {
    units: Vec<u32>,
    utf16: bool,
    /// How many units have been read.
    at: usize,
    depth: usize,
    flags: Flags,
    classes: Vec<Class>,
    slots: u16,
    /// The name and the first slot of each capturing group.
    groups: Vec<(Option<String>, u16)>,
    references: Vec<Group>,
    has_lone_surrogate: bool,
}

impl Parser {
    fn tree(&mut self) -> Parsed<Tree> {
        let root = self.choice()?;
        if self.eat(")") {
            return Err("this `)` closes nothing".into());
        }
        let slot_of = |reference: &Group| {
            let group = match reference {
                Group::Number(number) => self.groups.get(*number as usize - 1),
                Group::Name(name) => self.groups.iter().find(|(own, _)| own.as_ref() == Some(name)),
            };
            group.map(|(_, slot)| *slot).ok_or("it refers to a group that does not exist")
        };
        let references = self.references.iter().map(slot_of).collect::<Result<_, _>>()?;
        let classes = std::mem::take(&mut self.classes);
        Ok(Tree { root, classes, slots: self.slots, references, utf16: self.utf16 })
    }

    /// The next unit, for comparing with syntax. Half a surrogate pair reads as U+FFFD.
    fn peek(&self) -> Option<char> {
        let unit = self.units.get(self.at)?;
        Some(char::from_u32(*unit).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn next(&mut self) -> Option<char> {
        self.peek().inspect(|_| self.at += 1)
    }

    fn eat(&mut self, token: &str) -> bool {
        let mut rest = self.units[self.at..].iter();
        let found = token.bytes().all(|byte| rest.next() == Some(&byte.into()));
        self.at += if found { token.len() } else { 0 };
        found
    }

    /// Runs `read`, and goes back to where it started if it finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let found = read(self);
        self.at = if found.is_some() { self.at } else { start };
        found
    }

    /// A number with as many digits as `lengths` allows.
    fn number(&mut self, radix: u32, lengths: Range<usize>) -> Option<u32> {
        self.attempt(|parser| {
            let (start, mut number) = (parser.at, 0_u32);
            while parser.at - start + 1 < lengths.end
                && let Some(digit) = parser.peek().and_then(|digit| digit.to_digit(radix))
            {
                number = number.saturating_mul(radix).saturating_add(digit);
                parser.at += 1;
            }
            lengths.contains(&(parser.at - start)).then_some(number)
        })
    }

    fn decimal(&mut self) -> Option<u32> {
        self.number(10, 1..usize::MAX)
    }

    fn name_until(&mut self, end: char) -> Parsed<String> {
        let mut name = String::new();
        loop {
            match self.next() {
                Some(last) if last == end => return Ok(name),
                Some(character) => name.push(character),
                None => return Err(format!("a name lacks its closing `{end}`")),
            }
        }
    }

    fn take_slots(&mut self, count: u16) -> u16 {
        self.slots += count;
        self.slots - count
    }

    fn choice(&mut self) -> Parsed<Node> {
        let mut branches = vec![self.sequence()?];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(if branches.len() == 1 { branches.remove(0) } else { Node::Choice(branches) })
    }

    fn sequence(&mut self) -> Parsed<Node> {
        let mut terms = Vec::new();
        while !matches!(self.peek(), None | Some('|' | ')')) {
            terms.push(self.term()?);
        }
        Ok(Node::Sequence(terms))
    }

    fn term(&mut self) -> Parsed<Node> {
        if self.quantifier().is_some() {
            return Err("there is nothing to repeat".into());
        }
        if let Some(anchor) = self.attempt(Self::anchor) {
            return Ok(Node::Anchor(anchor));
        }
        let first_slot = self.slots;
        let body = self.atom()?;
        let Some((min, max)) = self.quantifier() else { return Ok(body) };
        if min > max {
            return Err("the numbers of a repeat are out of order".into());
        }
        let (greedy, inner_slots) = (!self.eat("?"), first_slot..self.slots);
        let start_slot = body.may_be_empty().then(|| self.take_slots(1));
        Ok(Node::Repeat(Box::new(Repeat { body, min, max, greedy, inner_slots, start_slot })))
    }

    /// A `{` that starts no count is an ordinary character.
    fn quantifier(&mut self) -> Option<(u32, u32)> {
        self.attempt(|parser| match parser.next()? {
            '*' => Some((0, UNBOUNDED)),
            '+' => Some((1, UNBOUNDED)),
            '?' => Some((0, 1)),
            '{' => {
                let min = parser.decimal()?;
                let max = if parser.eat(",") { parser.decimal().unwrap_or(UNBOUNDED) } else { min };
                parser.eat("}").then_some((min, max))
            }
            _ => None,
        })
    }

    /// JavaScript has no `\A`, `\z` or `\Z`, but whoever writes one means the anchor.
    fn anchor(&mut self) -> Option<Anchor> {
        Some(match self.next()? {
            '^' if self.flags.multiline => Anchor::LineStart,
            '$' if self.flags.multiline => Anchor::LineEnd,
            '^' => Anchor::Start,
            '$' => Anchor::End,
            '\\' => match self.next()? {
                'b' => Anchor::Boundary,
                'B' => Anchor::NoBoundary,
                'A' => Anchor::Start,
                'z' | 'Z' => Anchor::End,
                _ => return None,
            },
            _ => return None,
        })
    }

    fn atom(&mut self) -> Parsed<Node> {
        if self.eat("(") {
            return self.group();
        }
        if let Some(group) = self.reference()? {
            self.references.push(group);
            let (index, ignores_case) = (self.references.len() - 1, self.flags.ignores_case);
            return Ok(Node::Reference { index, ignores_case });
        }
        let mut class = Class::default();
        let negated = if self.eat("[") {
            self.class(&mut class)?
        } else if self.eat(".") {
            class.add_all(if self.flags.dot_takes_all { &[] } else { class::LINE_ENDS }, true);
            true
        } else {
            self.item()?.add_to(&mut class);
            false
        };
        self.classes.push(class.finish(negated, self.flags.ignores_case));
        Ok(Node::One(self.classes.len() as u16 - 1))
    }

    fn reference(&mut self) -> Parsed<Option<Group>> {
        if self.eat(r"\k<") {
            return Ok(Some(Group::Name(self.name_until('>')?)));
        }
        Ok(self.attempt(|parser| {
            let is_reference = parser.eat("\\") && parser.peek() != Some('0');
            is_reference.then(|| parser.decimal().map(Group::Number))?
        }))
    }

    /// Reads what follows a `(`.
    fn group(&mut self) -> Parsed<Node> {
        let looks =
            [("?=", false, false), ("?!", false, true), ("?<=", true, false), ("?<!", true, true)];
        let outer = self.flags;
        if let Some((_, behind, negative)) = looks.into_iter().find(|(mark, ..)| self.eat(mark)) {
            return Ok(Node::Look { behind, negative, body: Box::new(self.body(outer)?) });
        }
        let name = (self.eat("?<") || self.eat("?P<")).then(|| self.name_until('>')).transpose()?;
        if name.is_some() || !self.eat("?") {
            let slot = self.take_slots(2);
            self.groups.push((name, slot));
            return Ok(Node::Capture(slot, Box::new(self.body(outer)?)));
        }
        let mut on = true;
        loop {
            match self.next() {
                Some('i') => self.flags.ignores_case = on,
                Some('m') => self.flags.multiline = on,
                Some('s') => self.flags.dot_takes_all = on,
                Some('-') if on => on = false,
                Some(':') => return self.body(outer),
                // As in most languages but JavaScript, `(?i)` holds to the end of its group.
                Some(')') => return Ok(Node::Sequence(Vec::new())),
                _ => return Err("JavaScript has no such kind of group".into()),
            }
        }
    }

    /// Reads the content of a group and its `)`, after which the `outer` flags hold again.
    fn body(&mut self, outer: Flags) -> Parsed<Node> {
        if self.depth == limits::REGEX_DEPTH {
            return Err(format!("groups may nest at most {} deep", limits::REGEX_DEPTH));
        }
        self.depth += 1;
        let body = self.choice()?;
        (self.depth, self.flags) = (self.depth - 1, outer);
        if self.eat(")") { Ok(body) } else { Err("a `(` is never closed".into()) }
    }

    /// Reads what follows a `[` into `class`, and returns whether it is negated.
    fn class(&mut self, class: &mut Class) -> Parsed<bool> {
        let negated = self.eat("^");
        while !self.eat("]") {
            let first = self.item()?;
            let dash =
                |parser: &mut Self| (parser.eat("-") && parser.peek() != Some(']')).then_some(());
            if self.attempt(dash).is_none() {
                first.add_to(class);
                continue;
            }
            match (first, self.item()?) {
                (Item::Unit(first), Item::Unit(last)) if first <= last => class.add((first, last)),
                (Item::Unit(_), Item::Unit(_)) => {
                    return Err("the ends of a range are out of order".into());
                }
                // Beside a set such as `\w`, a `-` is a hyphen.
                (first, last) => {
                    [first, Item::Unit('-'.into()), last]
                        .into_iter()
                        .for_each(|item| item.add_to(class));
                }
            }
        }
        Ok(negated)
    }

    fn item(&mut self) -> Parsed<Item> {
        match self.next().ok_or("a `[` is never closed")? {
            '\\' => self.escape(),
            _ => Ok(Item::Unit(self.units[self.at - 1])),
        }
    }

    /// Reads what follows a `\`. A character with no meaning there stands for itself.
    fn escape(&mut self) -> Parsed<Item> {
        if let Some(octal) = self.number(8, 1..4) {
            return Ok(Item::Unit(octal));
        }
        let letter = self.next().ok_or("it ends with a backslash")?;
        let (itself, inside) = (self.units[self.at - 1], letter.is_ascii_lowercase());
        let unit = match letter {
            'd' | 'D' => return Ok(Item::Spans(class::DIGITS, inside)),
            'w' | 'W' => return Ok(Item::Spans(class::WORD, inside)),
            's' | 'S' => return Ok(Item::Spans(class::SPACES, inside)),
            'p' | 'P' => {
                let name = if self.eat("{") {
                    self.name_until('}')?
                } else {
                    self.next().into_iter().collect()
                };
                let property = Property::named(&name).ok_or("this is not a Unicode property")?;
                return Ok(Item::Property(property, inside));
            }
            'b' => Some(0x08),
            't' => Some(0x09),
            'n' => Some(0x0a),
            'v' => Some(0x0b),
            'f' => Some(0x0c),
            'r' => Some(0x0d),
            'c' => self
                .attempt(|parser| parser.next().filter(char::is_ascii_alphabetic))
                .map(|letter| u32::from(letter) % 32),
            'x' => self.attempt(Self::braced_code).or_else(|| self.number(16, 2..3)),
            'u' => self.attempt(Self::braced_code).or_else(|| self.utf16_code()),
            _ => None,
        };
        Ok(Item::Unit(unit.unwrap_or(itself)))
    }

    fn braced_code(&mut self) -> Option<u32> {
        let code = self.eat("{").then(|| self.number(16, 1..9))??;
        (self.eat("}") && code <= char::MAX.into()).then_some(code)
    }

    /// Four hexadecimal digits, joined with a second escape if the two are a surrogate pair.
    fn utf16_code(&mut self) -> Option<u32> {
        let first = self.number(16, 4..5)?;
        let pair = self.attempt(|parser| {
            let may_pair =
                !parser.utf16 && LEADING_SURROGATES.contains(&first) && parser.eat(r"\u");
            let second = may_pair.then(|| parser.number(16, 4..5))??;
            TRAILING_SURROGATES
                .contains(&second)
                .then(|| 0x10000 + ((first & 0x3ff) << 10 | second & 0x3ff))
        });
        let code = pair.unwrap_or(first);
        self.has_lone_surrogate |= char::from_u32(code).is_none();
        Some(code)
    }
}
