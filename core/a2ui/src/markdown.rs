//! Markdown as a tree of a few known tags. HTML in it stays text, so it can inject nothing.

use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd};

use crate::value::{Map, Value};
use crate::{limits, urls};

const STARTS_MARKUP: [bool; 256] = {
    let (mut table, mut marks) = ([false; 256], b"*_`[<~\\&\n".as_slice());
    while let [mark, rest @ ..] = marks {
        (table[*mark as usize], marks) = (true, rest);
    }
    table
};

/// The tree, or `None` if the text reads the same, or better, as it is.
/// `spend` hears of the work before it is done, and may refuse it.
pub(crate) fn parse(text: &str, spend: impl FnOnce(usize) -> Option<()>) -> Option<Value> {
    if text.len() > limits::MARKDOWN_BYTES || !may_have_markup(text) || is_label_with_a_sign(text) {
        return None;
    }
    let bytes = most_cells(text).saturating_mul(size_of::<Value>()).saturating_add(text.len());
    spend(Some(bytes).filter(|bytes| *bytes <= limits::MARKDOWN_BYTES)?)?;
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    // A line such as "[Error]: timeout" would vanish as the definition of a link.
    if parser.reference_definitions().iter().any(|(_, link)| urls::to_open(&link.dest).is_none()) {
        return None;
    }
    let mut tree = Tree::default();
    for (event, span) in parser.into_offset_iter() {
        match event {
            Event::Start(_) if tree.open.len() == limits::MARKDOWN_DEPTH => return None,
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis)
                if is_product(text, span.start) =>
            {
                tree.text("*")
            }
            Event::Start(tag) => tree.start(tag),
            Event::End(_) => tree.end(),
            Event::Code(code) => {
                tree.open.push((element("code"), Vec::new()));
                tree.text(&code);
                tree.end();
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => tree.text(&text),
            Event::SoftBreak | Event::HardBreak => tree.siblings().push(Value::Map(element("br"))),
            Event::Rule => tree.siblings().push(Value::Map(element("hr"))),
            _ => {}
        }
    }
    // A lone "+", "-", "#" or "1." is a label, not an empty list or heading.
    if !tree.has_text {
        return None;
    }
    let nodes = unwrap_lone(tree.top, |tag| tag == "p");
    (!matches!(nodes.as_slice(), [Value::Text(same)] if same == text))
        .then(|| nodes.into_iter().collect())
}

/// A table pads each row to the width of its head, so a few bytes can ask for a great many cells.
fn most_cells(text: &str) -> usize {
    let (mut cells, mut width) = (0_usize, 0);
    for line in text.lines().flat_map(|line| line.split('\r')) {
        width = if line.is_empty() { 0 } else { width.max(line.matches('|').count()) };
        cells = cells.saturating_add(width);
    }
    cells
}

/// The children of a lone element whose tag `is_wrapper`; otherwise the nodes themselves.
pub(crate) fn unwrap_lone(nodes: Vec<Value>, is_wrapper: impl Fn(&str) -> bool) -> Vec<Value> {
    match nodes.as_slice() {
        [lone] if lone.get_str("t").is_some_and(is_wrapper) => {
            lone.get("c").map_or(&[][..], Value::items).to_vec()
        }
        _ => nodes,
    }
}

/// The words of a tree, with a line for each block.
pub(crate) fn plain_text(nodes: &Value) -> String {
    let mut text = String::new();
    write_plain(nodes.items(), None, &mut text);
    text.trim_end().into()
}

/// The items of an ordered list are numbered from `start`.
fn write_plain(nodes: &[Value], start: Option<&Value>, text: &mut String) {
    for (position, node) in nodes.iter().enumerate() {
        if let Some(start) = start.and_then(Value::to_number) {
            text.push_str(&format!("{}. ", start + position as f64));
        }
        text.push_str(node.as_str().unwrap_or_default());
        write_plain(node.get("c").map_or(&[], Value::items), node.get("start"), text);
        match node.get_str("t") {
            None | Some("em" | "strong" | "del" | "code" | "a") => {}
            Some("th" | "td") => text.push('\t'),
            Some(_) if text.ends_with('\n') => {}
            Some(_) => text.push('\n'),
        }
    }
}

fn may_have_markup(text: &str) -> bool {
    let after_number = text.trim_start_matches(|first: char| first.is_ascii_digit());
    text.starts_with(['#', '-', '+', '>', ' ', '\t'])
        || after_number.starts_with(". ")
        || after_number.starts_with(") ")
        || text.bytes().any(|byte| STARTS_MARKUP[usize::from(byte)])
}

/// "+ Add", "> 5 km" or the " - " between two other texts, which a list or quote would rob of its sign.
fn is_label_with_a_sign(text: &str) -> bool {
    let compares = text.strip_prefix('>').is_some_and(|rest| {
        rest.trim_start()
            .starts_with(|first: char| "=$€£".contains(first) || first.is_ascii_digit())
    });
    let joins = text.starts_with(' ')
        && text.trim_start().starts_with(['-', '*', '+'])
        && text.ends_with(' ');
    !text.contains('\n') && (text.starts_with("+ ") || compares || joins)
}

/// Whether the `*` at `at` stands between two digits, as in "5*3*2", which is not 532.
fn is_product(text: &str, at: usize) -> bool {
    let around = at.checked_sub(1).and_then(|before| text.as_bytes().get(before..at + 2));
    matches!(around, Some([b'0'..=b'9', b'*', b'0'..=b'9']))
}

fn element(tag: &str) -> Map {
    [("t".into(), tag.into())].into_iter().collect()
}

#[derive(Default)]
struct Tree {
    top: Vec<Value>,
    /// Each open element and its children. One with no tag leaves only its children.
    open: Vec<(Map, Vec<Value>)>,
    columns: Vec<Alignment>,
    has_text: bool,
}

impl Tree {
    fn siblings(&mut self) -> &mut Vec<Value> {
        self.open.last_mut().map_or(&mut self.top, |(_, children)| children)
    }

    fn text(&mut self, text: &str) {
        self.has_text |= !text.trim().is_empty();
        match self.siblings().last_mut() {
            Some(Value::Text(before)) => before.push_str(text),
            _ => self.siblings().push(text.into()),
        }
    }

    fn inside(&self, tag: &str) -> bool {
        self.open.iter().any(|(element, _)| element.get("t").and_then(Value::as_str) == Some(tag))
    }

    fn start(&mut self, tag: Tag) {
        let with = |tag: &str, key: &str, value: Value| {
            let mut element = element(tag);
            element.insert(key.into(), value);
            element
        };
        let element = match tag {
            Tag::Paragraph | Tag::HtmlBlock => element("p"),
            Tag::Heading { level, .. } => element(&level.to_string()),
            Tag::BlockQuote(_) => element("blockquote"),
            Tag::CodeBlock(_) => element("pre"),
            Tag::List(None) => element("ul"),
            Tag::List(Some(first)) => with("ol", "start", Value::Number(first.into())),
            Tag::Item => element("li"),
            Tag::Emphasis => element("em"),
            Tag::Strong => element("strong"),
            Tag::Strikethrough => element("del"),
            Tag::Link { dest_url, .. } => urls::to_open(&dest_url)
                .map(|url| with("a", "href", url.into()))
                .unwrap_or_default(),
            Tag::Table(columns) => {
                self.columns = columns;
                element("table")
            }
            Tag::TableHead => element("thead"),
            Tag::TableRow => element("tr"),
            Tag::TableCell => {
                let (cell, column) =
                    (if self.inside("thead") { "th" } else { "td" }, self.siblings().len());
                match self.columns.get(column) {
                    Some(Alignment::Center) => with(cell, "align", "center".into()),
                    Some(Alignment::Right) => with(cell, "align", "right".into()),
                    _ => element(cell),
                }
            }
            // An image would load by itself, which lets text report to any server.
            _ => Map::default(),
        };
        self.open.push((element, Vec::new()));
    }

    fn end(&mut self) {
        let Some((mut element, mut children)) = self.open.pop() else { return };
        let wrapped = |tag: &str, children: Vec<Value>| {
            Value::map([("t", tag.into()), ("c", children.into_iter().collect())])
        };
        match element.get("t").and_then(Value::as_str) {
            None => return self.siblings().append(&mut children),
            Some("thead") => children = vec![wrapped("tr", children)],
            Some("table") if children.len() > 1 => {
                let body = children.split_off(1);
                children.push(wrapped("tbody", body));
            }
            Some(_) => {}
        }
        element.insert("c".into(), children.into_iter().collect());
        self.siblings().push(Value::Map(element));
    }
}
