use super::*;
use crate::Stream;

const UPDATE: &str = r#"{"surfaceUpdate":{"surfaceId":"s","components":[{"id":"root","component":{"Text":{"text":{"literalString":"Hé, \"x\" // {y} ]"}}}}]}}"#;
const BEGIN: &str = r#"{"beginRendering":{"surfaceId":"s","root":"root"}}"#;

fn pretty(json: &str) -> String {
    serde_json::to_string_pretty(&serde_json::from_str::<Value>(json).unwrap()).unwrap()
}

/// The warnings, once it is clear that `text` shows what the clean form does, also byte by byte.
fn read_as_clean(text: &str) -> Vec<Diagnostic> {
    let clean = engine_with(&format!("{UPDATE}\n{BEGIN}\n")).outline(None).unwrap();
    let mut engine = Engine::default();
    let report = engine.push(text, Mode::Lenient).unwrap_or_else(|error| panic!("{text}\n{error}"));
    assert_eq!((engine.outline(None).unwrap(), report.messages), (clean.clone(), 2), "{text}");
    let (mut engine, mut stream) = (Engine::default(), Stream::new(Mode::Lenient));
    text.bytes()
        .for_each(|byte| assert_eq!(stream.feed(&mut engine, &[byte]).errors, [], "{text}"));
    assert_eq!(stream.finish(&mut engine).errors, []);
    assert_eq!(engine.outline(None).unwrap(), clean, "{text}");
    report.warnings
}

#[test]
fn every_common_framing_reads_as_the_clean_one() {
    let list = format!("[{UPDATE},{BEGIN}]");
    let event_lines: String =
        pretty(UPDATE).lines().map(|line| format!("data: {line}\n")).collect();
    for text in [
        format!("\u{feff}{UPDATE}\r\n\r\n  \r\n{BEGIN}"),
        format!("{UPDATE}\r{BEGIN}\r"),
        format!("{UPDATE}{BEGIN}"),
        format!("{UPDATE},\n{BEGIN},\n"),
        format!("\u{1e}{BEGIN}\n\u{1e}{UPDATE}\n"),
        format!("{}\n{}", pretty(UPDATE), pretty(BEGIN)),
        pretty(&list),
        format!("[\n{UPDATE},\n{BEGIN}\n]"),
        pretty(&format!(r#"{{"name":"x","messages":{list},"after":[1]}}"#)),
        format!(r#"{{"a2ui_operations":{list}}}"#),
        format!(
            "Sure! Here's the {{form}} [1]:\n\n```jsonl\n{UPDATE}\n{BEGIN}\n```\n\nSay \"ok\" or {{\"a\": 1}}."
        ),
        format!("Here: <a2ui-json>{list}</a2ui-json> Done."),
        format!("Hello.\n---a2ui_JSON---\n{list}"),
        format!("---\ntitle: a [demo]\n---\n{UPDATE}\nand then {BEGIN} shows it"),
        format!(": ping\nevent: a2ui\ndata: {UPDATE}\n\nid: 2\ndata:{BEGIN}\n\ndata: [DONE]\n"),
        format!("{event_lines}\ndata: {BEGIN}\n\n"),
    ] {
        assert_eq!(read_as_clean(&text), [], "{text}");
    }
}

#[test]
fn comments_and_trailing_commas_are_read_with_a_warning() {
    let delete = r#"{"deleteSurface":{"surfaceId":"s"}}"#;
    for (text, word) in [
        (format!("[{UPDATE},{BEGIN},]"), "comma"),
        (format!("{UPDATE}\n{}", BEGIN.replace("\"}}", "\",\n},}")), "comma"),
        (format!("{UPDATE}\n{}", BEGIN.replace(":{", ": /* } */ { // \"it's\n")), "comment"),
        (format!("{UPDATE}\n{BEGIN}\n// {delete}\n# {delete}\n/*\n{delete}\n*/"), "comment"),
        (format!("{UPDATE}}}\n{BEGIN}"), "bracket"),
    ] {
        let warnings = read_as_clean(&text);
        assert!(
            matches!(&warnings[..], [only] if only.reason.contains(word)),
            "{text}: {warnings:?}"
        );
        assert!(Engine::default().push(&text, Mode::Strict).is_err(), "{text}");
    }
}

#[test]
fn a_broken_message_is_never_skipped() {
    let cut = UPDATE.trim_end_matches('}');
    for (text, line, cause) in [
        (format!("{BEGIN}\n{cut}"), 2, "cut short"),
        (format!("{BEGIN}\n{cut}\n{BEGIN}"), 2, "cut short"),
        (format!("{BEGIN}\n{{\"surfaceUpdate\":{{\"components\":[\n{BEGIN}"), 2, "cut short"),
        (format!("{BEGIN}\n```\n{cut}\n```"), 3, "cut short"),
        (
            format!("{BEGIN}\n{{\"surfaceUpdate\":{{\"surfaceId\":\"a\n{BEGIN}"),
            2,
            "inside a string",
        ),
        (format!("{BEGIN}\nThen {cut}"), 2, "cut short"),
        (format!("{BEGIN}\nThen {{\"version\":\"v0.9\",\"upd"), 2, "cut short"),
        (format!("{BEGIN}\n{{"), 2, "cut short"),
        (format!("[{BEGIN},{UPDATE}"), 1, "cut short"),
        (format!("{BEGIN}\n{}", UPDATE.replace("}]}}", "}}}")), 2, "expected `]`"),
        (format!("{BEGIN}\n{}", UPDATE.replace("\"s\",", "\"s\" ")), 2, "expected `,`"),
        (format!("{UPDATE}\n{}", BEGIN.replace('"', "'")), 2, "double quotes"),
        (format!("{UPDATE}\n{}", BEGIN.replace("\"root\"}", "“root”}")), 2, "double quotes"),
        (format!("{UPDATE}\n{}", BEGIN.replace('"', "")), 2, "not JSON"),
        (format!("{UPDATE}\n{}", BEGIN.trim_start_matches('{')), 2, "not JSON"),
        (format!("{UPDATE}\n{}", Value::from(BEGIN)), 2, "not JSON"),
        (format!("[{UPDATE},\n7,{BEGIN}]"), 2, "only objects"),
        (
            format!("{{\"messages\":[{UPDATE}],\n{}", BEGIN.trim_start_matches('{')),
            2,
            "inside the list",
        ),
        (format!("{UPDATE}\n/* {BEGIN}"), 2, "never closed"),
        ("Sorry, I cannot.".into(), 1, "no A2UI message"),
        (String::new(), 1, "no A2UI message"),
    ] {
        let mut engine = Engine::default();
        let error = errors(engine.push(&text, Mode::Lenient)).remove(0);
        assert!(error.reason.contains(cause) && error.line == line, "{text}: {error}");
        assert_eq!(engine.surface_ids(), [""; 0]);
    }
}

#[test]
fn what_is_not_a2ui_refuses_the_push_and_names_the_accepted_shapes() {
    let mut engine = Engine::default();
    let text = format!("{UPDATE}\n{{\"type\":\"form\"}}\n{BEGIN}");
    let [error] = &errors(engine.push(&text, Mode::Lenient))[..] else { panic!() };
    assert_eq!((error.line, error.column, error.pointer.as_str()), (2, 9, "/type"));
    assert!(error.reason.contains("createSurface") && error.reason.contains("beginRendering"));
    assert_eq!(engine.surface_ids(), [""; 0]);
}

#[test]
fn columns_count_characters_and_not_the_byte_order_mark() {
    let error = refusal("\u{feff}{\"deleteSurface\":{\"é😀\":1,\"surfaceId\":7}}");
    assert_eq!((error.line, error.column), (1, 38));
}

#[test]
fn strict_mode_takes_json_only() {
    let push = |text: &str| Engine::default().push(text, Mode::Strict);
    assert!(push(&pretty(&format!("[{UPDATE},{BEGIN}]"))).is_ok());
    assert!(push(&format!("```\n{UPDATE}\n{BEGIN}\n```")).is_err());
}

#[test]
fn a_lost_bracket_or_quote_is_reported_where_it_is() {
    let message = |component: &str| {
        format!(
            "{{\"createSurface\":{{\"surfaceId\":\"s\",\"components\":[\n  {component},\n  {}\n]}}}}",
            text("b", "B")
        )
    };
    for (component, place, cause) in [
        (r#"{"id":"a""#, (3, 3), "key must be a string"),
        (r#"{"id":"a","text":"5" tall"}"#, (2, 24), "expected `,`"),
        (r#"{"id":"a","text":"a "café" here"}"#, (2, 24), "expected `,`"),
        ("{\"id\":\"a\",\"text\":\"one\ntwo\"}", (2, 20), "line break"),
    ] {
        let error = refusal(&message(component));
        assert!((error.line, error.column) == place && error.reason.contains(cause), "{error}");
    }
}

#[test]
fn a_comment_and_a_trailing_comma_in_prose_do_not_hide_the_messages_after_them() {
    let input = format!("Say [{{\"a\":1}},/* more */] or so.\n{}", write("/a", json!(1)));
    let engine =
        engine_with(&format!("{}\n{input}", surface(json!([text("root", "")]), json!({}))));
    assert_eq!(data_of(&engine), json!({"a": 1}));
}
