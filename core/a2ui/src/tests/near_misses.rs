//! What is not quite A2UI is shown if it has one meaning, with a warning. Strict mode refuses it.

use super::*;
use crate::Stream;

/// The outline without its ids, and the warnings. A stream and a saved copy must show the same.
fn shown(input: &str) -> (String, String) {
    let outline = |engine: &Engine| {
        let outline = engine.outline(None).unwrap();
        let lines = outline.lines().skip(1).map(|line| line.split(" #").next().unwrap().trim());
        lines.collect::<Vec<_>>().join("; ")
    };
    let (mut pushed, mut streamed, mut copy) = <(Engine, Engine, Engine)>::default();
    let warnings = pushed.push(input, Mode::Lenient).unwrap().warnings;
    let mut stream = Stream::new(Mode::Lenient);
    for chunk in input.as_bytes().chunks(5) {
        assert_eq!(stream.feed(&mut streamed, chunk).errors, [], "{input}");
    }
    assert_eq!(outline(&streamed), outline(&pushed), "before the stream ends");
    assert_eq!(stream.finish(&mut streamed).errors, []);
    copy.restore(&pushed.save()).unwrap();
    assert_eq!([outline(&streamed), outline(&copy)], [outline(&pushed), outline(&pushed)]);
    let describe = |warning: Diagnostic| {
        format!("{} {}\n", warning.reason, warning.suggestion.unwrap_or_default())
    };
    (outline(&pushed), warnings.into_iter().map(describe).collect())
}

#[track_caller]
fn assert_mended(input: &str, outline: &str, warning: &str) {
    let (shown, warnings) = shown(input);
    assert_eq!(shown, outline);
    assert!(warnings.contains(warning), "{warnings}");
}

fn root(mut component: Value) -> String {
    component["id"] = "root".into();
    surface_v09(json!([component, text("a", "A"), text("b", "B")]), json!({"fare": 4}))
}

#[test]
fn another_name_case_or_nesting_is_read_as_it_was_meant() {
    let price = json!({"call": "formatCurrency", "args": {"value": "${/fare}", "currency": "USD"}});
    let nested =
        json!({"component": "Card", "child": {"type": "text", "props": {"content": "In"}}});
    for (component, outline, warning) in [
        (
            json!({"component": "Text", "content": "Hi"}),
            r#"Text "Hi""#,
            "`content` is read as `text`",
        ),
        (
            json!({"component": "Heading", "text": "Hi", "variant": "H2"}),
            r#"Text "Hi" variant=h2"#,
            "`H2` is read as `h2`",
        ),
        (json!({"component": "Text", "text": {"literal": "Hi"}}), r#"Text "Hi""#, "`literal`"),
        (json!({"component": "Text", "text": price}), r#"Text "$4.00""#, "only `formatString`"),
        (
            json!({"component": "Card", "children": ["a"]}),
            r#"Card; Text "A""#,
            "`children` is read as `child`",
        ),
        (
            json!({"component": "Card", "children": ["a", "b"]}),
            r#"Card; Column; Text "A"; Text "B""#,
            "one child",
        ),
        (
            json!({"component": "Column", "child": "a"}),
            r#"Column; Text "A""#,
            "`child` is read as `children`",
        ),
        (
            json!({"component": "Button", "label": "a", "onClick": "go"}),
            r#"Button; Text "a""#,
            "words in a Text",
        ),
        (
            json!({"component": "Row", "children": [{"id": "b", "weight": 1}]}),
            r#"Row; Text "B" weight=1"#,
            "its id alone",
        ),
        (
            json!({"component": "Column", "children": ["a", nested]}),
            r#"Column; Text "A"; Card; Text "In""#,
            "not nested",
        ),
        (
            json!({"component": "Stack", "gap": 4, "children": ["a"]}),
            r#"Column; Text "A""#,
            "no component `Stack`",
        ),
    ] {
        assert_mended(&root(component.clone()), outline, warning);
        assert!(Engine::default().push(&root(component), Mode::Strict).is_err());
    }
    let row = json!({"row": {"distribution": "space-between", "children": {"explicitList": [{"component": {"Icon": {"name": {"literal": "arrow_back"}}}}]}}});
    let old = surface_v08(json!([{"id": "root", "component": row}]), json!([]));
    assert_mended(
        &old,
        r#"Row justify=spaceBetween; Icon name=arrowBack"#,
        "`arrow_back` is read as",
    );
}

#[test]
fn a_name_that_is_given_beside_the_right_one_changes_nothing() {
    let both = root(json!({"component": "Text", "text": "Right", "content": "Wrong", "width": 9}));
    let warnings = warnings(&both);
    assert_eq!(shown(&both).0, r#"Text "Right""#);
    assert_eq!(Vec::from_iter(warnings.iter().map(|own| own.suggestion.clone())), [None, None]);
}

fn rows_of(row: Value, others: &[Value]) -> String {
    let list = column("root", json!({"componentId": "row", "path": "/boats"}));
    let components = [&[list, text("row", row)], others].concat();
    let boats = json!([{"name": "Gull", "crew": [{"name": "Ann"}]}, {"name": "Tern", "late": 1}]);
    surface(components.into(), json!({"boats": boats, "pier": {"name": "North"}}))
}

#[test]
fn a_path_that_leads_nowhere_takes_the_reading_that_leads_somewhere() {
    for (path, first, second) in [
        ("/name", "Gull", "Tern"),
        ("item.name", "Gull", "Tern"),
        ("boat.name", "Gull", "Tern"),
        ("/item/name", "Gull", "Tern"),
        ("crew[0].name", "Ann", ""),
        ("/pier.name", "North", "North"),
    ] {
        let (outline, warnings) = shown(&rows_of(bind(path), &[]));
        let texts: Vec<_> =
            outline.split("; ").skip(1).map(|line| line[4..].trim_matches([' ', '"'])).collect();
        assert_eq!(texts, [first, second], "{path}");
        assert!(warnings.contains("so it is read as"), "{warnings}");
    }
    assert_eq!(shown(&rows_of(bind("late"), &[])).1, "", "a later row has it");
}

#[test]
fn the_reading_is_decided_when_the_data_comes_and_never_for_what_is_written() {
    let list = column("root", json!({"componentId": "row", "path": "/l"}));
    let mut screen =
        Screen::showing(&surface(json!([list, text("row", bind("/name"))]), json!({})));
    let rows = write("/l", json!([{"name": "A"}]));
    screen.engine.check(&rows, Mode::Lenient).unwrap();
    assert_eq!(screen.engine.push(&rows, Mode::Lenient).unwrap().warnings.len(), 1);
    screen.sync();
    assert_eq!(screen.texts(), ["A"]);
    screen.push(&write("/name", json!("Root")));
    assert_eq!(screen.texts(), ["Root"], "the path as it was written still comes first");

    let (outline, warnings) = shown(&rows_of(bind("/name"), &[field("search", bind("/name"))]));
    assert!(!outline.contains("Gull") && warnings.is_empty(), "{outline} {warnings}");
}

#[test]
fn a_path_with_no_other_reading_gets_a_warning_once_there_is_data() {
    assert!(
        shown(&rows_of(bind("nmae"), &[]))
            .1
            .contains("`nmae` is missing, and the keys there are name, crew name")
    );
    assert!(shown(&rows_of(bind("/peir/name"), &[])).1.ends_with(" /pier/name\n"));
    assert!(shown(&rows_of(bind("pier/name"), &[])).1.ends_with(" /pier/name\n"));
    let mut engine = Engine::default();
    let mut warnings = |input: &str| engine.push(input, Mode::Lenient).unwrap().warnings.len();
    assert_eq!(warnings(&surface(json!([text("root", bind("/a"))]), json!({}))), 0);
    assert_eq!([1, 2].map(|n| warnings(&write("/b", n.into()))), [1, 0]);
}

#[test]
fn a_path_as_plain_text_stays_text_with_a_warning() {
    let send = |value| button("b", json!({"event": {"name": "go", "context": {"v": value}}}));
    let form = |value, sent| {
        let parts = json!([
            column("root", json!(["f", "b"])),
            field("f", value),
            send(sent),
            text("label", "/month")
        ]);
        shown(&surface(parts, json!({}))).1.matches(r#"write {"@path":"/note"}"#).count()
    };
    assert_eq!(
        [form("/note".into(), "/note"), form(bind("/note"), "/note"), form("".into(), "/note")],
        [2, 1, 0]
    );
}

fn messages() -> [Value; 2] {
    [
        json!({"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": BASIC_V09}}),
        json!({"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [text("root", "Hi")]}}),
    ]
}

#[test]
fn a_transports_wrapper_is_taken_off() {
    let [create, update] = messages();
    let both = json!([create, update]);
    let part = |data: &Value| json!({"kind": "data", "data": data, "metadata": {"mimeType": "application/a2ui+json"}});
    let message = json!({"role": "agent", "parts": [{"kind": "text", "text": "Here"}, part(&create), part(&update)]});
    let snapshot = json!({"type": "ACTIVITY_SNAPSHOT", "activityType": "a2ui-surface", "content": {"operations": both}});
    let resource = |text: String| json!({"type": "resource", "resource": {"mimeType": "application/a2ui+json", "text": text}});
    for input in [
        json!({"jsonrpc": "2.0", "result": {"kind": "task", "status": {"message": message}, "history": [message]}}).to_string(),
        format!("data: {}\n\ndata: {}\n\n", json!({"statusUpdate": {}}), json!({"artifactUpdate": {"artifact": {"parts": [{"data": both}]}}})),
        format!("Here: <a2a_datapart_json>{}</a2a_datapart_json>", part(&both)),
        json!([part(&create), part(&update)]).to_string(),
        format!("{}\n{snapshot}\n{snapshot}", json!({"type": "RUN_STARTED"})),
        json!({"content": [{"type": "text", "text": "Here"}, resource(both.to_string())]}).to_string(),
        resource(format!("{create}\n{update}\n")).to_string(),
        json!({"envelopes": both}).to_string(),
        json!({"surfaceId": "s", "components": [text("root", json!({"path": "/t"}))], "data": {"t": "Hi"}}).to_string(),
    ] {
        assert_eq!(shown(&input), (r#"Text "Hi""#.into(), String::new()), "{input}");
        assert!(Engine::default().push(&input, Mode::Strict).is_err());
    }
}

#[test]
fn a_wrapper_that_cannot_be_used_says_why_and_where() {
    let broken =
        json!({"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": 1}});
    let error = refusal(&json!({"parts": [{"data": messages()[0]}, {"data": broken}]}).to_string());
    assert_eq!(error.pointer, "/parts/1/data/updateComponents/components");
    for (input, cause) in [
        (json!({"object": "chat.completion.chunk", "choices": []}), "feed the text of its deltas"),
        (json!({"type": "content_block_delta", "delta": {}}), "feed the text of its deltas"),
        (json!({"type": "ACTIVITY_DELTA", "activityType": "a2ui-surface"}), "needs its snapshot"),
        (json!({"jsonrpc": "2.0", "error": {"message": "busy"}}), "sent an error: busy"),
        (json!({"kind": "text", "text": "Hello"}), "there is no A2UI message here"),
        (json!({"mimeType": "application/a2ui+json", "text": "{"}), "is not JSON"),
        (json!({"data": {"a": 1}}), "`data` is not an A2UI message"),
    ] {
        let reason = refusal(&input.to_string()).reason;
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn a_private_catalog_two_keys_or_a_missing_creation_still_show() {
    let [create, update] = messages();
    let both = json!({"version": "v0.9", "updateComponents": update["updateComponents"], "createSurface": create["createSurface"]});
    for (input, warning) in [
        (
            format!("{create}{update}").replace(BASIC_V09, "https://harbour.example/ui"),
            "no v0.9 catalog",
        ),
        (both.to_string(), "in a message each"),
        (update.to_string(), "send `createSurface` first"),
    ] {
        assert_mended(&input, r#"Text "Hi""#, warning);
        assert!(Engine::default().push(&input, Mode::Strict).is_err());
    }
    let delete = json!({"version": "v0.9", "deleteSurface": {"surfaceId": "s"}});
    assert!(refusal(&format!("{create}{delete}{update}")).reason.contains("there is no surface"));
}

#[test]
fn what_a_first_try_writes_needs_no_second() {
    let input = r#"<a2ui>
        $/options = ["S", "M"]
        root = Column([ChoicePicker("Size", _, $/options, $/size), Modal(Button("More", if($/size, "primary", "default")), Image("my photos/a.jpg"))])
    </a2ui>"#;
    assert_eq!(Engine::default().check(input, Mode::Lenient).unwrap().warnings, []);
    let mut screen = Screen::showing(input);
    assert_eq!(screen.props("ChoicePicker")["options"][1]["value"], "M");
    assert_eq!(screen.props("Image")["url"], "/__openclaw__/canvas/my%20photos/a.jpg");
    assert_eq!(screen.tap(screen.key("Button"))["statuses"][0]["ok"], true);
    assert_eq!(screen.events().len(), 0);
    assert!(warnings(r#"root = Button("Dead")"#)[0].reason.contains("needs `action`"));
    assert_eq!(
        Screen::showing(r#"root = Image("../../a.jpg")"#).props("Image")["url"],
        Value::Null
    );
}
