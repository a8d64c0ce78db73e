//! Limits that show only once the data is known: a page's values, its taps, and outlines.

use std::time::SystemTime;

use easel_core::a2ui::web::{PageId, Pages};
use easel_core::a2ui::{Engine, Event, Mode};
use serde_json::{Value, json};

use crate::messages::*;
use crate::support::assert_fails;
use crate::{KIB, MIB, capped};

const PAGE: PageId = PageId(1);
/// The surface's own node comes first.
const ROOT_KEY: u64 = 2;

/// What the agent is told about showing `input`.
pub fn warnings(input: &str) -> String {
    let report = Engine::default().check(input, Mode::Lenient).unwrap();
    report.warnings.iter().map(|warning| format!("{}\n", warning.reason)).collect()
}

#[track_caller]
pub fn assert_warns(input: &str, limit: &str) {
    let warnings = warnings(input);
    assert!(warnings.contains(limit), "{warnings:.1000}");
}

/// `input` makes a surface of a given size.
#[track_caller]
fn assert_limit(under: usize, over: usize, limit: &str, input: impl Fn(usize) -> String) {
    assert_eq!(warnings(&input(under)), "");
    assert_warns(&input(over), limit);
}

fn one_text(content: Value, data: Value) -> String {
    surface(json!([text("root", content)]), data)
}

/// An engine with one connected page.
struct Shown {
    engine: Engine,
    pages: Pages,
    first_frame: String,
}

impl Shown {
    fn next_frame(&mut self) -> Option<String> {
        self.pages.next_frame(&mut self.engine, PAGE)
    }
}

fn show(input: &str) -> Shown {
    let (mut engine, mut pages) = (Engine::default(), Pages::default());
    engine.push(input, Mode::Lenient).unwrap();
    let first_frame = pages.open(&mut engine, PAGE);
    pages.connect(&mut engine, PAGE, 1);
    Shown { engine, pages, first_frame }
}

fn send(page: &mut Shown, seq: usize, kind: &str, prop: &str, value: &str) {
    let id = seq.to_string();
    let message =
        json!({"t": kind, "seq": seq, "k": ROOT_KEY, "prop": prop, "value": value, "id": id});
    page.pages
        .receive(&mut page.engine, PAGE, &message.to_string(), SystemTime::UNIX_EPOCH)
        .unwrap();
}

fn button_with(context: Value, data: Value) -> Shown {
    let action = json!({"event": {"name": "go", "context": context}});
    let button = json!({"id": "root", "component": "Button", "child": "a", "action": action});
    show(&surface(json!([button, text("a", "")]), data))
}

#[test]
fn values_of_a_component() {
    capped(|| {
        assert_limit(15, 16, "16 MiB", |copies| {
            one_text(format("${/big}".repeat(copies)), json!({"big": "x".repeat(MIB)}))
        });
    });
}

#[test]
fn format_strings_from_the_data() {
    capped(|| {
        let link = |next| json!(format!("${{formatString(value: /{next})}}"));
        let data = json!({"t1": "end", "t2": link("t1"), "t3": link("t2")});
        assert_limit(2, 3, "2 deep", |n| one_text(format(bind(&format!("/t{n}"))), data.clone()));
    });
}

#[test]
fn bytes_in_a_pattern() {
    capped(|| {
        assert_limit(KIB, KIB + 1, "1024 bytes", |n| {
            one_text(regex("", &"a".repeat(n)), json!({}))
        });
    });
}

#[test]
fn repeats_in_a_pattern() {
    capped(|| {
        let repeats = |count| one_text(regex("", &format!("(abc){{{count}}}")), json!({}));
        assert_limit(12 * KIB - 1, 12 * KIB, "49152 parts", repeats);
    });
}

#[test]
fn depth_of_a_pattern() {
    capped(|| {
        let nested =
            |depth| one_text(regex("a", &("(?=".repeat(depth) + &")?".repeat(depth))), json!({}));
        assert_limit(64, 65, "64 deep", nested);
    });
}

#[test]
fn text_that_a_pattern_tests() {
    capped(|| {
        let tested = |bytes| one_text(regex("a".repeat(bytes), "b"), json!({}));
        assert_limit(16 * KIB, 16 * KIB + 1, "16384 bytes", tested);
    });
}

#[test]
fn backtracking() {
    capped(|| {
        let tested = |bytes| one_text(regex("a".repeat(bytes), r"^(a|a)*\1c"), json!({}));
        assert_limit(10, 64, "too much work", tested);
    });
}

#[test]
fn path_of_a_template() {
    capped(|| {
        assert_limit(4 * KIB, 4 * KIB + 1, "4096 bytes", |bytes| {
            let key = "x".repeat(bytes - 1);
            surface(json!([rows("root", "a", &key), text("a", "")]), json!({key: [1]}))
        });
    });
}

#[test]
fn nodes_of_a_page() {
    capped(|| {
        let wide =
            json!([column("root", json!(vec!["a"; 499])), column("a", json!(vec!["b"; 499]))]);
        let input: String =
            (0..16).map(|id| create(&id.to_string(), wide.clone(), json!({}))).collect();
        assert_warns(&input, "500000 nodes");
    });
}

#[test]
fn text_of_a_page() {
    capped(|| {
        let paths = repeated(20, bind(&"x".repeat(MIB)));
        assert_limit(3, 4, "64 MiB", |surfaces| {
            (0..surfaces).map(|id| create(&id.to_string(), paths.clone(), json!({}))).collect()
        });
    });
}

#[test]
fn what_did_not_fit_on_a_page_comes_back_when_another_surface_shrinks() {
    capped(|| {
        let heavy = repeated(20, bind(&"x".repeat(MIB)));
        let surfaces = ["a", "b", "c", "d"].map(|id| create(id, heavy.clone(), json!({})));
        let mut page = show(&surfaces.concat());
        let refused = page.first_frame.matches("Too large").count();
        let root = json!({"id": "root", "component": "Divider"});
        let shrunk = message("updateComponents", json!({"surfaceId": "a", "components": [root]}));
        page.engine.push(&shrunk, Mode::Lenient).unwrap();
        let shown = page.next_frame().unwrap().matches(r#""t":"Text""#).count();
        assert!(refused > 0 && shown == refused, "{shown} of {refused}");
    });
}

#[test]
fn values_for_one_frame() {
    capped(|| {
        let costly = |id| create(id, repeated(10, spendthrift()), json!({}));
        assert!(!warnings(&costly("s")).contains("256 MiB"));
        let mut page = show(&(costly("s") + &costly("t")));
        assert!(page.first_frame.contains("256 MiB"));

        page.engine
            .push(&message("deleteSurface", json!({"surfaceId": "s"})), Mode::Lenient)
            .unwrap();
        let frame = page.next_frame().unwrap();
        assert!(frame.contains(r#""t":"Text""#), "what was left out comes back: {frame}");
    });
}

fn is_markdown(content: String) -> bool {
    show(&one_text(content.into(), json!({}))).first_frame.contains(r#""md":"#)
}

#[test]
fn markdown_depth() {
    capped(|| {
        // The paragraph is a level too.
        let quoted = |depth: usize| is_markdown(">".repeat(depth - 1) + " deep");
        assert_eq!([32, 33, 100_000].map(quoted), [true, false, false]);
    });
}

#[test]
fn markdown_size() {
    capped(|| {
        let long = |bytes: usize| is_markdown(format!("*{}*", "x".repeat(bytes - 2)));
        assert_eq!([MIB, MIB + 1].map(long), [true, false]);

        let table = |columns, rows| {
            format!("{}\n{}\n{}\n", "|a".repeat(columns), "|-".repeat(columns), "b\n".repeat(rows))
        };
        assert!(is_markdown(table(20, 1000)));
        assert!(!is_markdown(table(500, 500).repeat(200)));
    });
}

#[test]
fn context_of_an_action() {
    capped(|| {
        for (bytes, is_sent) in [(MIB, true), (MIB + 1, false)] {
            let mut page =
                button_with(json!({"a": bind("/a")}), json!({"a": "x".repeat(bytes - 1)}));
            send(&mut page, 1, "tap", "action", "");
            assert_eq!(matches!(page.engine.take_events()[..], [Event::Action { .. }]), is_sent);
            assert_eq!(page.next_frame().unwrap().contains("1 MiB"), !is_sent);
        }
    });
}

#[test]
fn a_value_that_the_user_enters() {
    capped(|| {
        let field =
            json!({"id": "root", "component": "TextField", "label": "", "value": bind("/a")});
        let mut page = show(&surface(json!([field]), json!({})));
        let fits = "x".repeat(MIB - 100);
        send(&mut page, 1, "input", "value", &fits);
        send(&mut page, 2, "input", "value", &"y".repeat(MIB + 1));
        assert!(page.engine.data("s").unwrap().contains(&fits));
    });
}

#[test]
fn calls_that_await_an_answer() {
    capped(|| {
        for (calls, has_failed) in [(4096, false), (4097, true)] {
            let asks = (0..calls).map(|n| text(&n.to_string(), call("ask", json!({"n": n}))));
            let root = column("root", (0..calls).map(|n| n.to_string()).collect());
            let mut page = show(&surface(asks.chain([root]).collect(), json!({})));
            page.next_frame();
            let faults = format!("{:?}", page.engine.take_faults());
            assert_eq!(faults.contains("4096 calls"), has_failed, "{faults}");
        }
    });
}

#[test]
fn taps_that_await_an_answer() {
    capped(|| {
        let mut page = button_with(json!({"a": call("ask", json!({}))}), json!({}));
        (1..=65).for_each(|seq| send(&mut page, seq, "tap", "action", ""));
        let frame: Value = serde_json::from_str(&page.next_frame().unwrap()).unwrap();
        let status =
            json!({"id": "65", "ok": false, "error": "at most 64 taps may await an answer"});
        assert_eq!(frame["statuses"], json!([status]));
    });
}

fn outline_of(row: Value, count: usize) -> Result<usize, easel_core::a2ui::Error> {
    let components = json!([rows("root", "a", "/rows"), row]);
    let mut engine = Engine::default();
    engine.push(&surface(components, json!({"rows": vec![1; count]})), Mode::Lenient).unwrap();
    engine.outline(None).map(|outline| outline.len())
}

#[test]
fn nodes_of_an_outline() {
    capped(|| {
        assert_fails(outline_of(column("a", json!(vec![""; 2000])), 10_000), "4000000 nodes")
    });
}

#[test]
fn bytes_of_an_outline() {
    capped(|| {
        let row = text("a", "x".repeat(4 * MIB));
        assert_fails(outline_of(row, 1000), "256 MiB");
    });
}

#[test]
fn values_for_an_outline() {
    capped(|| {
        outline_of(text("a", spendthrift()), 250).unwrap();
        assert_fails(outline_of(text("a", spendthrift()), 260), "4 GiB");
    });
}
