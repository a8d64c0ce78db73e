use std::sync::Mutex;

use super::*;
use crate::a2ui::{Engine, Mode};

/// Keeps what it is sent, and answers with a set payload.
struct Recorder {
    sent: Mutex<Vec<Invocation>>,
    payload: Value,
}

impl Dispatch for Recorder {
    fn dispatch(&self, invocation: Invocation) -> BoxFuture<'_, Result<Value, String>> {
        self.sent.lock().unwrap().push(invocation);
        Box::pin(std::future::ready(Ok(self.payload.clone())))
    }
}

async fn call_in(
    roots: Vec<PathBuf>,
    arguments: Value,
    payload: Value,
) -> (Result<Output, String>, Vec<Invocation>) {
    let recorder = Arc::new(Recorder { sent: Mutex::default(), payload });
    let output = Tool::new(recorder.clone(), roots).call(arguments.as_object().unwrap()).await;
    (output, recorder.sent.lock().unwrap().clone())
}

async fn sent(arguments: Value) -> Value {
    let (_, sent) = call_in(vec![], arguments, Value::Null).await;
    json!([sent[0].command, sent[0].params])
}

async fn output(arguments: Value, payload: Value) -> Result<Output, String> {
    call_in(vec![], arguments, payload).await.0
}

fn text(text: &str) -> Result<Output, String> {
    Ok(Output::Text(text.to_owned()))
}

#[tokio::test]
async fn each_action_becomes_openclaws_command() {
    let cases = [
        (json!({"action": "present"}), json!(["canvas.present", {}])),
        (
            json!({"action": "present", "target": " /a ", "url": "/b", "x": 1.5, "height": 300.5}),
            json!(["canvas.present", {"url": "/a", "placement": {"x": 1.5, "height": 300.5}}]),
        ),
        (json!({"action": "hide"}), json!(["canvas.hide", null])),
        (
            json!({"action": "navigate", "target": "/a", "url": "/b"}),
            json!(["canvas.navigate", {"url": "/b"}]),
        ),
        (json!({"action": "navigate", "target": "/a"}), json!(["canvas.navigate", {"url": "/a"}])),
        (
            json!({"action": "eval", "javaScript": "1+1"}),
            json!(["canvas.eval", {"javaScript": "1+1"}]),
        ),
        (json!({"action": "snapshot"}), json!(["canvas.snapshot", {"format": "png"}])),
        (
            json!({"action": "snapshot", "outputFormat": "JPG", "maxWidth": 800, "quality": 0.5}),
            json!(["canvas.snapshot", {"format": "jpeg", "maxWidth": 800, "quality": 0.5}]),
        ),
        (
            json!({"action": "a2ui_push", "jsonl": "\n{}"}),
            json!(["canvas.a2ui.pushJSONL", {"jsonl": "\n{}"}]),
        ),
        (json!({"action": "a2ui_reset"}), json!(["canvas.a2ui.reset", null])),
    ];
    for (arguments, expected) in cases {
        assert_eq!(sent(arguments).await, expected);
    }
}

#[tokio::test]
async fn nulls_blanks_quoted_numbers_and_inline_json_mean_what_they_seem_to() {
    let snapshot =
        json!({"action": "snapshot", "maxWidth": "400", "quality": null, "gatewayUrl": ""});
    assert_eq!(sent(snapshot).await[1], json!({"format": "png", "maxWidth": 400}));
    let push = json!({"action": "a2ui_push", "jsonl": [{"a": 1}]});
    assert_eq!(sent(push).await[1], json!({"jsonl": r#"[{"a":1}]"#}));
}

#[tokio::test]
async fn the_node_and_the_timeout_are_passed_on() {
    let arguments = json!({"action": "hide", "node": "Phone", "timeoutMs": 1500});
    let (_, sent) = call_in(vec![], arguments, Value::Null).await;
    assert_eq!(sent[0].node.as_deref(), Some("Phone"));
    assert_eq!(sent[0].timeout, Some(Duration::from_millis(1500)));
}

#[tokio::test]
async fn a_wrong_call_sends_nothing_and_says_what_is_wrong() {
    let cases = [
        (json!({}), "action required"),
        (json!({"action": "draw"}), "Unknown action: draw"),
        (json!({"action": "navigate"}), "url required"),
        (json!({"action": "navigate", "url": 5}), "url must be a string"),
        (json!({"action": "eval", "javaScript": " "}), "javaScript required"),
        (json!({"action": "a2ui_push"}), "jsonl or jsonlPath required"),
        (json!({"action": "present", "x": "NaN"}), "x must be a number"),
        (json!({"action": "snapshot", "quality": 80}), "quality must be at most 1"),
        (json!({"action": "snapshot", "maxWidth": 0}), "maxWidth must be at least 1"),
        (json!({"action": "snapshot", "delayMs": 1e9}), "delayMs must be at most 30000"),
        (
            json!({"action": "snapshot", "outputFormat": "gif"}),
            "outputFormat must be png, jpg, jpeg or outline",
        ),
        (
            json!({"action": "hide", "gatewayUrl": "ws://x"}),
            "gatewayUrl is not accepted: the app chooses the gateway",
        ),
    ];
    for (arguments, expected) in cases {
        assert_eq!(call_in(vec![], arguments, Value::Null).await, (Err(expected.into()), vec![]));
    }
}

#[tokio::test]
async fn a_push_returns_its_warnings_and_a_pages_refusal_is_an_error() {
    let push = || json!({"action": "a2ui_push", "jsonl": "{}"});
    assert_eq!(output(push(), Value::Null).await, text(r#"{"ok":true}"#));
    assert_eq!(
        output(push(), json!({"warnings": ["w"]})).await,
        text(r#"{"ok":true,"warnings":["w"]}"#)
    );
    let refused = json!({"ok": false, "error": "no host"});
    assert_eq!(output(push(), refused.clone()).await, Err(refused.to_string()));
}

#[tokio::test]
async fn eval_gives_its_result_as_text() {
    let eval = || json!({"action": "eval", "javaScript": "x"});
    assert_eq!(output(eval(), json!({"result": "false"})).await, text("false"));
    assert_eq!(output(eval(), json!({"result": ""})).await, text(r#"{"ok":true}"#));
}

#[tokio::test]
async fn a_snapshot_is_an_image_or_an_outline() {
    let snapshot = |payload| output(json!({"action": "snapshot"}), payload);
    let image = Output::Image { mime_type: "image/jpeg", base64: "AAAA".into() };
    assert_eq!(snapshot(json!({"format": "jpeg", "base64": "AAAA"})).await, Ok(image));
    assert_eq!(snapshot(json!({"format": "outline", "text": "Card"})).await, text("Card"));
    assert_eq!(
        snapshot(json!({"format": "png"})).await,
        Err("invalid canvas.snapshot payload".into())
    );
}

#[tokio::test]
async fn jsonl_path_reads_only_small_files_inside_the_roots() {
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().join("root");
    std::fs::create_dir(&root).unwrap();
    std::fs::write(root.join("ui.jsonl"), "inside").unwrap();
    std::fs::write(dir.path().join("other.jsonl"), "outside").unwrap();
    std::os::unix::fs::symlink("../other.jsonl", root.join("link.jsonl")).unwrap();
    std::fs::File::create(root.join("huge.jsonl")).unwrap().set_len(1 << 32).unwrap();
    let push = |path: &str| {
        call_in(vec![root.clone()], json!({"action": "a2ui_push", "jsonlPath": path}), Value::Null)
    };

    assert_eq!(push("ui.jsonl").await.1[0].params, json!({"jsonl": "inside"}));
    for path in ["../other.jsonl", "link.jsonl", dir.path().join("other.jsonl").to_str().unwrap()] {
        let (output, sent) = push(path).await;
        assert!(output.unwrap_err().starts_with("jsonlPath outside allowed roots"), "{path}");
        assert_eq!(sent, []);
    }
    assert_eq!(push("huge.jsonl").await.0, Err("jsonlPath is over the limit of 16 MiB".into()));
}

#[test]
fn the_descriptions_example_is_strictly_valid() {
    let example: Vec<&str> = DESCRIPTION.lines().filter(|line| line.starts_with('{')).collect();
    let mut engine = Engine::default();
    let report = engine.push(&example.join("\n"), Mode::Strict).unwrap();
    assert!(report.shown && report.warnings.is_empty());
    assert!(engine.outline(None).unwrap().contains("Ada"));
}

#[tokio::test]
async fn every_action_in_the_schema_is_known() {
    let schema: Value = serde_json::from_str(INPUT_SCHEMA).unwrap();
    let actions = schema["properties"]["action"]["enum"].as_array().unwrap();
    assert_eq!(actions.len(), 8);
    for action in actions.iter().filter(|action| *action != "help") {
        let arguments = json!({"action": action, "url": "/", "javaScript": "1", "jsonl": "{}"});
        assert_eq!(call_in(vec![], arguments, Value::Null).await.1.len(), 1, "{action}");
    }
}

#[tokio::test]
async fn help_teaches_both_notations_and_asks_no_canvas() {
    let (help, sent) = call_in(vec![], json!({"action": "help"}), Value::Null).await;
    let Ok(Output::Text(help)) = help else { panic!("{help:?}") };
    assert!(sent.is_empty() && help.contains("<a2ui>") && help.contains("updateComponents"));
}

#[tokio::test]
async fn a_file_of_data_goes_to_the_surface_of_the_same_push() {
    let folder = tempfile::tempdir().unwrap();
    let rows =
        "\u{feff}[\r\n{\"name\": \"Tea\"},\r\n{\"deleteSurface\": {}, \"name\": \"</a2ui>\"}\r\n]";
    std::fs::write(folder.path().join("rows.json"), rows).unwrap();
    std::fs::write(folder.path().join("two.json"), "[1]}}\n{}").unwrap();
    let push = |jsonl: &str, data: Value| {
        let arguments = json!({"action": "a2ui_push", "jsonl": jsonl, "data": data});
        call_in(vec![folder.path().into()], arguments, Value::Null)
    };
    let express = "surface(\"b\")\nroot = List(_template($/rows, row))\nrow = Text($name)";
    let json = r#"{"version":"v0.9","createSurface":{"surfaceId":"b","catalogId":"easel"}}
        {"version":"v0.9","updateComponents":{"surfaceId":"b","components":[{"id":"root","component":"Text","text":{"path":"/rows/0/name"}}]}}"#;
    for text in
        [express, &format!("<a2ui>{express}</a2ui>"), &format!("```a2ui\n{express}\n```"), json]
    {
        let mut engine = Engine::default();
        engine.push(r#"root = Text("Another surface")"#, Mode::Lenient).unwrap();
        let (_, sent) = push(text, json!({"/rows": "rows.json"})).await;
        let report = engine.push(sent[0].params["jsonl"].as_str().unwrap(), Mode::Lenient);
        assert_eq!(report.unwrap().warnings, [], "{text}");
        assert!(engine.outline(Some("b")).unwrap().contains("Tea"));
    }

    let mut engine = Engine::default();
    engine.push(express, Mode::Lenient).unwrap();
    let (_, sent) = push("", r#"{"$/rows":"rows.json"}"#.into()).await;
    engine.push(sent[0].params["jsonl"].as_str().unwrap(), Mode::Lenient).unwrap();
    assert!(engine.outline(None).unwrap().contains("Tea"), "a push may have data alone");

    for (data, cause) in [
        (
            json!({"/a": "two.json"}),
            r#"data: "two.json" is not JSON: trailing characters at line 1"#,
        ),
        (json!({"/a": "/etc/hostname"}), "outside allowed roots"),
        (json!({"/a": [1]}), "must name a file for each path"),
    ] {
        let (output, sent) = push(express, data).await;
        assert!(
            sent.is_empty() && output.as_ref().is_err_and(|error| error.contains(cause)),
            "{output:?}"
        );
    }
}
