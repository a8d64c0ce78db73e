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
const TOO_LARGE: &str = "Too large to show";
pub const TOO_COSTLY: &str = "Too costly to show";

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
        assert_limit(7, 16, "16 MiB", |copies| {
            let long = call("length", json!({"value": format("${/big}".repeat(copies)), "min": 1}));
            one_text(long, json!({"big": "x".repeat(MIB)}))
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
fn weight_of_a_page() {
    capped(|| {
        let wide =
            json!([column("root", json!(vec!["a"; 150])), column("a", json!(vec!["b"; 150]))]);
        let surfaces =
            |count| (0..count).map(|id| create(&format!("s{id}"), wide.clone(), json!({})));
        let frames = [1, 2].map(|count| show(&String::from_iter(surfaces(count))).first_frame);
        assert_eq!(frames.map(|frame| frame.contains(TOO_LARGE)), [false, true]);
    });
}

#[test]
fn text_of_a_page() {
    capped(|| {
        let paths = |copies| surface(repeated(copies, bind(&"x".repeat(50 * KIB))), json!({}));
        assert_limit(50, 70, TOO_LARGE, paths);
    });
}

#[test]
fn what_did_not_fit_on_a_page_comes_back_when_another_surface_shrinks() {
    capped(|| {
        let heavy = repeated(200, bind(&"x".repeat(10 * KIB)));
        let mut page = show(&["a", "b"].map(|id| create(id, heavy.clone(), json!({}))).concat());
        let refused = page.first_frame.matches(r#""t":"Unknown""#).count();
        let root = json!({"id": "root", "component": "Divider"});
        let shrunk = message("updateComponents", json!({"surfaceId": "a", "components": [root]}));
        page.engine.push(&shrunk, Mode::Lenient).unwrap();
        let shown = page.next_frame().unwrap().matches(r#""t":"Text""#).count();
        assert!(refused > 0 && shown == refused, "{shown} of {refused}");
    });
}

#[test]
fn work_for_one_frame() {
    capped(|| {
        let costly = |id| create(id, repeated(5, spendthrift()), json!({}));
        assert!(!warnings(&costly("s")).contains(TOO_COSTLY));
        let mut page = show(&["s", "t"].map(costly).concat());
        assert!(page.first_frame.contains(TOO_COSTLY));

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
        assert_eq!([256 * KIB, 256 * KIB + 1].map(long), [true, false]);

        let table = |columns, rows| {
            format!("{}\n{}\n{}\n", "|a".repeat(columns), "|-".repeat(columns), "b\n".repeat(rows))
        };
        assert!(is_markdown(table(20, 500)));
        assert!(!is_markdown(table(500, 500)));
        assert_eq!([5000, 10_000].map(|spans| is_markdown("*a* ".repeat(spans))), [true, false]);
    });
}

#[test]
fn a_hundred_kilobytes_of_markdown_are_shown() {
    capped(|| {
        let section = "## Title\n\nSome **bold** words and a [link](https://a.example/) in a \
            paragraph, with `code` now and then.\n\n- an item\n- another\n\n|a|b|\n|-|-|\n|1|2|\n\n";
        assert!(is_markdown(section.repeat(100_000 / section.len())));
        // What is nearly all markup would be too heavy, and is shown as it was written.
        assert_eq!(warnings(&one_text("- *a* **b**\n".repeat(8000).into(), json!({}))), "");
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
        // Taps on one button would be repeats of the first.
        let action = json!({"event": {"name": "go", "context": {"a": call("ask", json!({}))}}});
        let ids = || (1..=65).map(|n| n.to_string());
        let buttons = ids()
            .map(|id| json!({"id": id, "component": "Button", "child": "a", "action": action}));
        let others = [column("root", ids().collect()), text("a", "")];
        let mut page = show(&surface(buttons.chain(others).collect(), json!({})));
        for (seq, id) in (1..).zip(ids()) {
            let tap =
                json!({"t": "tap", "seq": seq, "k": ROOT_KEY + seq, "prop": "action", "id": id});
            page.pages
                .receive(&mut page.engine, PAGE, &tap.to_string(), SystemTime::UNIX_EPOCH)
                .unwrap();
        }
        let frame: Value = serde_json::from_str(&page.next_frame().unwrap()).unwrap();
        let status = json!({"id": "65", "ok": false, "error": "Too many taps are waiting. Try again later."});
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
fn work_for_an_outline() {
    capped(|| {
        let wide = column("a", json!(vec![""; 100]));
        outline_of(wide.clone(), 1000).unwrap();
        assert_fails(outline_of(wide, 10_000), "200000 plain nodes");
        outline_of(text("a", spendthrift()), 4).unwrap();
        assert_fails(outline_of(text("a", spendthrift()), 10), "plain nodes");
    });
}

#[test]
fn rows_of_an_outline() {
    capped(|| assert_fails(outline_of(text("a", ""), 500_001), "the outline is too large"));
}

#[test]
fn bytes_of_an_outline() {
    capped(|| {
        assert_fails(outline_of(text("a", "x".repeat(50 * KIB)), 1000), "16 MiB");
        assert_fails(outline_of(text("a", "x".repeat(4 * MIB)), 1000), "64 MiB");
    });
}
