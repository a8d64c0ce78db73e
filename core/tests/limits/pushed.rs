//! A push past a limit is refused by name and changes nothing, and one just inside it is taken.

use std::time::UNIX_EPOCH;

use easel_core::a2ui::web::{PageId, Pages};
use easel_core::a2ui::{Engine, Mode, Stream};
use serde_json::{Value, json};

use crate::messages::*;
use crate::support::assert_fails;
use crate::{MIB, capped};

fn showing_a_text() -> Engine {
    let mut engine = Engine::default();
    engine.push(&surface(json!([text("root", "A")]), json!({})), Mode::Lenient).unwrap();
    engine
}

#[track_caller]
fn assert_refused(input: &str, limit: &str) {
    let (mut engine, mut pages) = (showing_a_text(), Pages::default());
    pages.open(&mut engine, PageId(1));
    pages.connect(&mut engine, PageId(1), 1);
    pages.next_frame(&mut engine, PageId(1));
    pages.receive(&mut engine, PageId(1), r#"{"t":"painted","frame":2}"#, UNIX_EPOCH).unwrap();
    let before = engine.save();
    assert_fails(engine.push(input, Mode::Lenient), limit);
    assert_eq!((pages.next_frame(&mut engine, PageId(1)), engine.save()), (None, before));
}

/// `input` makes a push of a given size.
#[track_caller]
fn assert_limit(most: usize, limit: &str, input: impl Fn(usize) -> String) {
    showing_a_text().push(&input(most), Mode::Lenient).unwrap();
    assert_refused(&input(most + 1), limit);
}

fn nested(depth: usize, wrap: impl Fn(Value) -> Value) -> Value {
    (0..depth).fold(json!(true), |inner, _| wrap(inner))
}

fn lists(depth: usize) -> Value {
    nested(depth, |inner| json!([inner]))
}

fn nots(depth: usize) -> Value {
    nested(depth, |inner| call("not", json!({"value": inner})))
}

/// A write of 250 bytes that pads 30 lists, and so takes about 10 MiB.
fn padding(surface: &str, key: usize) -> String {
    let path = format!("/p{key}{}", "/10000".repeat(30));
    message("updateDataModel", json!({"surfaceId": surface, "path": path, "value": 1}))
}

#[test]
fn bytes_in_a_push() {
    capped(|| {
        let empty = write("/a", json!(""));
        assert_limit(32 * MIB, "32 MiB", |bytes| {
            empty.replace(r#""""#, &format!(r#""{}""#, "x".repeat(bytes - empty.len())))
        });
    });
}

#[test]
fn bytes_in_a_streamed_message() {
    capped(|| {
        let (mut engine, mut stream) = (Engine::default(), Stream::new(Mode::Lenient));
        stream.feed(&mut engine, b"{\"createSurface\":\"");
        let error = (0..33).find_map(|_| stream.feed(&mut engine, &vec![b'x'; MIB]).errors.pop());
        assert!(error.unwrap().reason.contains("32 MiB"));
        let next = format!("\n{}", surface(json!([text("root", "A")]), json!({})));
        assert!(stream.feed(&mut engine, next.as_bytes()).shown);
    });
}

#[test]
fn json_depth() {
    capped(|| {
        assert_limit(50, "50 levels", |depth| write("/a", lists(depth - 2)));
        assert_refused(&write("/a", json!("x")).replace("\"x\"", &"[".repeat(MIB)), "50 levels");
    });
}

#[test]
fn component_depth() {
    capped(|| {
        assert_limit(50, "50 deep", |depth| update(chain(depth, 1)));
        assert_refused(&update(chain(5000, 1)), "50 deep");
    });
}

#[test]
fn call_depth() {
    capped(|| {
        assert_limit(16, "16 deep", |depth| update(json!([text("root", nots(depth))])));
        for opener in ["${", "not(value:", "["] {
            let template = format!("${{{}", opener.repeat(100_000));
            assert_refused(&update(json!([text("root", format(template))])), "16 deep");
        }
    });
}

#[test]
fn path_segments() {
    capped(|| assert_limit(32, "32 segments", |count| write(&"/a".repeat(count), json!(1))));
}

#[test]
fn list_index() {
    capped(|| assert_limit(10_000, "10000", |index| write(&format!("/a/{index}"), json!(1))));
}

#[test]
fn bytes_in_an_id() {
    capped(|| {
        let id = |bytes| "x".repeat(bytes);
        assert_limit(1024, "1024 bytes", |n| create(&id(n), json!([text("root", "")]), json!({})));
        assert_limit(1024, "1024 bytes", |n| update(json!([text(&id(n), "")])));
        assert_limit(1024, "1024 bytes", |n| update(json!([rows("root", &id(n), "/a")])));

        let saved = showing_a_text().save().replace("root", &id(2000));
        Engine::default().restore(&saved).unwrap();
    });
}

#[test]
fn surfaces() {
    capped(|| {
        let empty = |n: usize| message("createSurface", json!({"surfaceId": n.to_string()}));
        assert_limit(256, "256 surfaces", |count| (1..count).map(empty).collect());
    });
}

#[test]
fn components() {
    capped(|| {
        let dividers = |ids: std::ops::Range<usize>| {
            let each = ids.map(|id| format!(r#"{{"id":"{id}","component":"Divider"}}"#));
            update(json!(["x"])).replace(r#""x""#, &each.collect::<Vec<_>>().join(","))
        };
        let mut engine = showing_a_text();
        engine.push(&dividers(1..200_000), Mode::Lenient).unwrap();
        // It stays refused, and so the first attempt left nothing behind.
        for _ in 0..2 {
            assert_fails(engine.push(&dividers(0..1), Mode::Lenient), "200000 components");
        }
        engine.push(&dividers(1..2), Mode::Lenient).unwrap();
    });
}

#[test]
fn data_of_all_surfaces() {
    capped(|| {
        let mut engine = showing_a_text();
        engine.push(&create("t", json!([text("root", "")]), json!({})), Mode::Lenient).unwrap();
        let taken =
            (0..100).take_while(|key| engine.push(&padding("s", *key), Mode::Lenient).is_ok());
        assert!((20..40).contains(&taken.count()));
        for surface in ["s", "t"] {
            assert_fails(engine.push(&padding(surface, 100), Mode::Lenient), "256 MiB");
        }
        assert_eq!(engine.data("t").unwrap(), "{}");
        engine.push(&(write("/p0", Value::Null) + &padding("t", 100)), Mode::Lenient).unwrap();
    });
}

#[test]
fn data_that_one_push_writes() {
    capped(|| {
        let round = padding("s", 0) + &write("/p0", Value::Null);
        assert_refused(&round.repeat(1000), "one push writes may take at most 256 MiB");
    });
}

#[test]
fn nodes_from_shared_children() {
    capped(|| {
        assert_limit(250_000, "250000 nodes", |nodes| {
            let (full, rest) = ((nodes - 1) / 500, (nodes - 1) % 500);
            let top = column("root", json!([vec!["full"; full], vec!["a"; rest]].concat()));
            update(json!([top, column("full", json!(vec!["a"; 499])), text("a", "")]))
        });
        assert_refused(&update(chain(50, 9)), "250000 nodes");
    });
}

#[test]
fn nodes_from_nested_templates() {
    capped(|| {
        let lists = [("root", "a"), ("a", "b"), ("b", "c")].map(|(id, to)| rows(id, to, "/rows"));
        let mut engine = showing_a_text();
        engine.push(&update(json!(lists)), Mode::Lenient).unwrap();
        engine.push(&write("/rows", json!(vec![1; 62])), Mode::Lenient).unwrap();
        for growth in [write("/rows", json!(vec![1; 63])), write("/rows/-", json!(1))] {
            assert_fails(engine.push(&growth, Mode::Lenient), "250000 nodes");
        }
        assert_eq!(engine.data("s").unwrap(), json!({"rows": vec![1; 62]}).to_string());
    });
}

#[test]
fn warnings_in_a_report() {
    capped(|| {
        let sloppy = (0..500).map(|n| json!({"id": n.to_string(), "component": "Divider", "x": 1}));
        let input = surface(sloppy.collect(), json!({}));
        let warnings = Engine::default().push(&input, Mode::Lenient).unwrap().warnings;
        assert_eq!(warnings.len(), 100);
        assert!(
            warnings[99].reason.contains("nothing is shown"),
            "the reason that matters is kept"
        );
    });
}

#[test]
fn all_the_depths_at_once() {
    capped(|| {
        let mut engine = Engine::default();
        let deep = surface(chain(50, 1), json!({})) + &write(&"/a".repeat(32), lists(48));
        engine.push(&deep, Mode::Lenient).unwrap();
        let quotes = json!(">".repeat(31) + " deep");
        for (content, shown) in [(nots(16), "true"), (bind("/"), "[[true]]"), (quotes, "\"deep\"")]
        {
            engine.push(&update(json!([text("c49", content)])), Mode::Lenient).unwrap();
            assert!(Pages::default().open(&mut engine, PageId(1)).contains(shown), "{shown}");
            let mut copy = Engine::default();
            copy.restore(&engine.save()).unwrap();
            assert_eq!(copy.outline(None).unwrap().lines().count(), 51);
            assert!(copy.view_json().unwrap().contains(shown));
        }
    });
}
