//! Messages and comments that are never finished.

use super::*;
use crate::Stream;

const OPEN_UPDATE: &str = r#"{"version":"1.0","updateComponents":{"surfaceId":"s","components":["#;

fn start() -> String {
    surface(json!([text("root", "old")]), json!({}))
}

fn set(key: &str) -> String {
    write(&format!("/{key}"), json!(1))
}

/// The keys that a stream has set, and its errors, once it is clear that chunks make no difference.
fn streamed(input: &str, finishes: bool) -> (String, Vec<String>) {
    let [whole, bytes, sevens] = [input.len(), 1, 7].map(|size| {
        let (mut engine, mut stream) = (engine_with(&start()), Stream::new(Mode::Lenient));
        let chunks = input.as_bytes().chunks(size);
        let mut errors: Vec<_> =
            chunks.flat_map(|chunk| stream.feed(&mut engine, chunk).errors).collect();
        if finishes {
            errors.extend(stream.finish(&mut engine).errors);
        }
        (keys_set(&engine), errors.iter().map(ToString::to_string).collect::<Vec<_>>())
    });
    assert_eq!((&bytes, &sevens), (&whole, &whole), "{input}");
    whole
}

fn keys_set(engine: &Engine) -> String {
    data_of(engine).as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_draft_is_taken_back_at_the_first_byte_that_cannot_be_json() {
    // The last byte of each ending is the first that no JSON can have there.
    for (ending, cause) in [
        ("\nS", "cut short"),
        (",\n\nI", "cut short"),
        (",\nno", "cut short"),
        (",\n- ", "cut short"),
        (",\n1. ", "cut short"),
        ("\n\"", "expected `,`"),
        (" S", "expected `,`"),
        ("]}\nT", "cut short"),
        ("]}\n\n  {", "expected `,` or `}`"),
        ("]}{", "expected `,`"),
        (",{\"id\" \"", "expected `:`"),
        (",{\"id\":}", "expected value"),
        (",{\"weight\":01", "invalid number"),
        (",{\"weight\":1 2", "expected `,`"),
        (",{i", "key must be a string"),
        (",,", "expected value"),
    ] {
        let start =
            surface(json!([column("root", json!(["old", "new"])), text("old", "old")]), json!({}));
        let (mut screen, mut stream) = (Screen::showing(&start), Stream::new(Mode::Lenient));
        let input = format!("{OPEN_UPDATE}{}{ending}", text("new", "new"));
        let (possible, impossible) = input.as_bytes().split_at(input.len() - 1);
        assert_eq!(stream.feed(&mut screen.engine, possible).errors, [], "{ending}");
        screen.sync();
        assert_eq!(screen.texts(), ["old", "new"]);
        let errors = stream.feed(&mut screen.engine, impossible).errors;
        screen.sync();
        assert!(
            matches!(&errors[..], [only] if only.reason.contains(cause)),
            "{ending}: {errors:?}"
        );
        assert_eq!(screen.texts(), ["old"], "{ending}");
    }
}

#[test]
fn a_broken_message_gets_one_error_and_the_next_one_applies() {
    let (a, b) = (set("a"), set("b"));
    let (unclosed, bad) = (&a[..a.len() - 1], a.replace(":1}", ":oops}"));
    let holds_message = a.replace(":1}", &format!(":[oops,{}]}}", set("c")));
    for input in [
        format!("{unclosed}\nSorry, I meant:\n{b}"),
        format!("{unclosed}{b}"),
        format!("  {unclosed}\n  {b}"),
        format!("data: {unclosed}\n\ndata: {}\n\n", b.replace(",", ",\ndata: ")),
        format!("[\n  {unclosed},\n  {b}\n]"),
        format!("{bad}{b}"),
        format!("[{bad},{b}]"),
        format!("{holds_message}\n{b}"),
        format!("{OPEN_UPDATE}oops,\n{},\n{},]}}}}\n{b}", text("x", ""), text("y", "")),
    ] {
        let (keys, errors) = streamed(&input, true);
        assert_eq!((keys.as_str(), errors.len()), ("b", 1), "{input}: {errors:?}");
    }
}

#[test]
fn json_may_have_any_token_at_the_start_of_a_line() {
    let value =
        "[ true , false , null , -0 , 0.5e+10 , 1E-2 , 120 , { } , [ ] , { \"a\" : \"\" } ]";
    let input = write("/a", json!("HERE")).replace("\"HERE\"}}", &format!("{value} }} }}"));
    for gap in ["\n", "", "\r\n\t"] {
        assert_eq!(streamed(&input.replace(' ', gap), false), ("a".into(), vec![]));
    }
}

#[test]
fn a_comment_that_is_never_closed_hides_no_message() {
    let (a, b, c) = (set("a"), set("b"), set("c"));
    let ends_in_string = write("/a", json!("src/**/*.js"));
    for (input, expected) in [
        (format!("/* first\n{a}\n{b}"), "ab"),
        (format!("/* first\n{ends_in_string}\n{b}\n"), "ab"),
        (format!("/* first\n{a}\n/* second */\n{b}"), "ab"),
        (format!("/* first\n{}\n{b}", a.replace(":1}", ":1 /* one */}")), "ab"),
        (format!("/* first\n/* second\n{a}\n/*\n{c}\n*/\n{b}"), "ab"),
        (format!("[\n{a},\n/* second\n{b}\n]"), "ab"),
        (format!("{a}\n/* the end"), "a"),
    ] {
        assert_eq!(streamed(&input, true), (expected.into(), vec![]), "{input}");
        let mut engine = engine_with(&start());
        let warnings = engine.push(&input, Mode::Lenient).unwrap().warnings;
        assert_eq!(keys_set(&engine), expected, "{input}");
        assert!(warnings.iter().any(|warning| warning.reason.contains("never closed")), "{input}");
    }
}

#[test]
fn a_comment_that_is_never_closed_breaks_the_message_that_it_starts_in_or_before() {
    let (a, b) = (set("a"), set("b"));
    for input in [format!("/* {a}\n{b}"), format!("{}\n{b}", a.replace(":1}", ": /* one 1}"))] {
        let (keys, errors) = streamed(&input, true);
        assert!(
            keys == "b" && errors.len() == 1 && errors[0].contains("never closed"),
            "{errors:?}"
        );
    }
}

#[test]
fn a_message_that_is_commented_out_does_not_apply() {
    let (a, b) = (set("a"), set("b"));
    for input in [
        format!("/*\n{a}\n{a}\n*/\n{b}"),
        format!("/* {a} */ {b}"),
        format!("/* old:\n{}\n*/\n{b}", write("/a", json!("*/ /*"))),
        format!("/* {} */\n{b}", &a[..a.find("path").unwrap()]),
        format!("/* 5\" /* tall */ {b}"),
        format!("{{\"cut\":\n```\n/*\n{a}\n*/\n{b}"),
    ] {
        assert_eq!(streamed(&input, true).0, "b", "{input}");
    }
    let mut engine = engine_with(&start());
    engine.push(&format!("/*\n{}*/\n{b}", format!("{a}\n").repeat(100)), Mode::Lenient).unwrap();
    assert_eq!(keys_set(&engine), "b");
}

#[test]
fn a_stream_that_goes_on_does_not_wait_for_ever_for_a_comment_to_close() {
    let input = |keys: &str| {
        let messages: Vec<_> = keys.chars().map(|key| set(&key.to_string())).collect();
        format!("/* note\n{}\n", messages.join("\n"))
    };
    assert_eq!(streamed(&input("abcdefgh"), false), (String::new(), vec![]));
    let (keys, errors) = streamed(&input("abcdefghij"), false);
    assert!(keys == "abcdefghij" && errors[0].contains("at most 8 messages"), "{keys} {errors:?}");
}

#[test]
fn an_error_is_placed_at_any_item_of_a_long_list() {
    let long = format!("\"{}\"", "x".repeat(3000));
    for faulty in [0, 1, 499, 500, 501, 998, 999] {
        let item = |n| match n {
            _ if n == faulty => "[7]",
            500 => &long,
            _ => "\"a, ]\"",
        };
        let items: Vec<_> = (0..1000).map(item).collect();
        let input = surface(json!([column("root", json!("HERE"))]), json!({}));
        let error = refusal(&input.replace("\"HERE\"", &format!("[\n {}]", items.join(" ,\n "))));
        assert_eq!((error.line, error.column, error.length), (faulty + 2, 2, 3), "{error}");
    }
}
