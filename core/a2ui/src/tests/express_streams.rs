//! Express as a model writes it, a few bytes at a time.

use serde_json::{Value, json};

use super::express::block;
use super::*;
use crate::Stream;

struct Writing {
    screen: Screen,
    stream: Stream,
    errors: Vec<Diagnostic>,
}

impl Writing {
    fn over(screen: Screen) -> Self {
        Self { screen, stream: Stream::new(Mode::Lenient), errors: Vec::new() }
    }

    fn new() -> Self {
        Self::over(Screen::of(Engine::default()))
    }

    /// Feeds `text` byte by byte, and gives the texts that are then on screen.
    fn write(&mut self, text: &str) -> Vec<Value> {
        for byte in text.as_bytes().chunks(1) {
            self.errors.extend(self.stream.feed(&mut self.screen.engine, byte).errors);
            self.screen.sync();
        }
        self.screen.texts()
    }
}

#[test]
fn each_inline_component_appears_once_it_is_written() {
    let mut writing = Writing::new();
    assert_eq!(writing.write("Sure.\n<a2ui>\nroot = Column([\"Hello\""), ["Hello"]);
    assert_eq!(writing.write(", Card(Row([Text($/name), Text(\"Zoë\")"), ["Hello", "", "Zoë"]);
    assert_eq!(writing.write(", Button(\"Go\", action=Event(\"go\")").len(), 3);
    assert_eq!(writing.write(")").len(), 4);
    writing.write("], align=\"end\")), later])");
    assert_eq!(writing.screen.props("Row")["align"], "end");
    assert_eq!(writing.write("\n$/name = \"Ada\"\n")[1], "Ada");
    assert_eq!(writing.write("later = Text(\"Bye\")")[4], "Bye");
    let (before, keys) = (writing.screen.picture(), writing.screen.keys("Text"));
    writing.write("\n</a2ui>");
    assert_eq!((writing.screen.picture(), writing.screen.keys("Text")), (before, keys));
}

#[test]
fn a_component_waits_for_its_variables_and_no_id_is_shown_as_text() {
    let mut writing = Writing::new();
    assert_eq!(writing.write("<a2ui>root = Column([Text(title), \"body\", foot])\n"), [""; 0]);
    assert_eq!(writing.write("title = \"Hi\"\n"), ["Hi"]);
    assert_eq!(
        writing.write("body = Text(\"B\") foot = Text(\"F\", id=\"a-b\")"),
        ["Hi", "B", "F"]
    );
}

#[test]
fn a_templates_rows_grow_with_its_inline_component() {
    let mut writing = Writing::new();
    let start = "<a2ui>$/rows = [{a: 1, b: 2}] root = List(_template($/rows, Row([Text($a)";
    assert_eq!(writing.write(start), ["1"]);
    assert_eq!(writing.write(", Text($b)])))"), ["1", "2"]);
}

#[test]
fn what_is_typed_into_a_draft_stays() {
    let mut writing = Writing::new();
    writing.write("<a2ui>root = Column([TextField(\"Name\", $/name),");
    let field = writing.screen.key("TextField");
    writing.screen.enter(field, "Ada");
    writing.write("Text($/name)]) $/name = \"\" </a2ui>");
    assert_eq!(
        (writing.screen.key("TextField"), writing.screen.texts()),
        (field, vec![json!("Ada")])
    );
}

#[test]
fn a_redraw_waits_for_its_end_unless_it_only_adds_or_fills_a_placeholder() {
    let over = |root: &str| Writing::over(Screen::showing(&block(&format!("root = {root}"))));
    let mut writing = over(r#"Column(["A", "B"])"#);
    assert_eq!(writing.write(r#"<a2ui>root = Column(["A", "X", "C"])"#), ["A", "B"]);
    assert_eq!(writing.write("</a2ui>"), ["A", "X", "C"]);

    let mut writing = over(r#"Column(["A", "B"])"#);
    assert_eq!(writing.write(r#"<a2ui>root = Column(["A","#), ["A", "B"]);
    assert_eq!(writing.write(r#""B", "C""#), ["A", "B", "C"]);

    let mut writing = over(r#"Text("Loading")"#);
    assert_eq!(writing.write(r#"<a2ui>root = Column([Text("A""#), ["Loading"]);
    assert_eq!(writing.write(r#"), "B""#), ["A", "B"]);
}

#[test]
fn nothing_is_added_early_beside_data_that_the_block_has_overwritten() {
    let mut writing = Writing::over(Screen::showing(&block("$/due = 5 root = Column([\"Due\"])")));
    assert_eq!(writing.write("<a2ui>$/due = 9 root = Column([\"Due\", Text($/due)])"), ["Due"]);
    assert_eq!(writing.write("</a2ui>"), ["Due", "9"]);
}

#[test]
fn a_broken_block_is_taken_back_at_once_and_the_stream_goes_on() {
    let mut writing = Writing::new();
    assert_eq!(writing.write("<a2ui>\nroot = Column([\"A\", "), ["A"]);
    assert_eq!(writing.write("+"), [""; 0]);
    assert_eq!(writing.write(" \"B])\n</a2ui>\n<a2ui>root = Text(\"C\")</a2ui>"), ["C"]);
    let places = Vec::from_iter(writing.errors.iter().map(|error| (error.line, error.column)));
    assert_eq!(places, [(2, 21)]);
}

#[test]
fn any_chunks_end_as_a_push_does() {
    let text = format!(
        "Voilà <a2ui>{}</a2ui> and\n{}\n```express\nsurface(\"s\") $/n = -1.5\n```",
        "größe = Text(r\"\"\"a\"b\"\"\") /* c */ root = Tabs([{title: \"\", child: größe}]) // d\n",
        surface(json!([text("root", bind("/n"))]), json!({})),
    );
    let pushed = engine_with(&text).save();
    for size in 1..40 {
        let (mut engine, mut stream) = (Engine::default(), Stream::new(Mode::Lenient));
        text.as_bytes().chunks(size).for_each(|chunk| _ = stream.feed(&mut engine, chunk));
        stream.finish(&mut engine);
        assert_eq!(engine.save(), pushed, "in chunks of {size}");
    }
}
