use super::*;

#[test]
fn an_unknown_name_warns_with_its_place_and_the_nearest_valid_one() {
    for (component, pointer, suggestion) in [
        (json!({"component": "Text", "text": "a", "varient": "body"}), "varient", "variant"),
        (json!({"component": "Text", "text": "a", "variant": "captoin"}), "variant", "caption"),
        (json!({"component": "Text", "text": "a", "usageHint": "caption"}), "usageHint", "variant"),
        (json!({"component": "Icon", "name": "shopingCart"}), "name", "shoppingCart"),
        (json!({"component": "Buton"}), "component", "Button"),
        (
            json!({"component": "Text", "text": {"call": "formatNumbr"}}),
            "text/call",
            "formatNumber",
        ),
    ] {
        let mut component = component;
        component["id"] = "root".into();
        let text = surface_v09(json!([component]), json!({}));
        let [warning] = &warnings(&text)[..] else { panic!("{text}") };
        assert_eq!(warning.pointer, format!("/updateComponents/components/0/{pointer}"));
        assert_eq!((warning.line, warning.suggestion.as_deref()), (2, Some(suggestion)));
        assert_eq!(errors(Engine::default().push(&text, Mode::Strict))[0].pointer, warning.pointer);
    }
}

#[test]
fn an_unknown_component_is_a_placeholder_among_its_siblings() {
    let components = json!([column("root", json!(["map", "a"])), {"id": "map", "component": "Map"}, text("a", "A")]);
    let screen = Screen::showing(&surface(components, json!({})));
    assert_eq!(screen.props("Unknown")["reason"], "Unknown component “Map”");
    assert_eq!(screen.texts(), ["A"]);
}

#[test]
fn a_value_with_one_meaning_is_used_with_a_warning() {
    let slider =
        json!({"id": "b", "component": "Slider", "value": "3", "max": "5", "weight": "bold"});
    let wrapped = text("c", json!({"literalString": "old"}));
    let stream = surface_v09(
        json!([column("root", json!(["a", "b", "c"])), text("a", 42), slider, wrapped]),
        json!({}),
    );
    assert_eq!(warnings(&stream).len(), 5);
    let screen = Screen::showing(&stream);
    assert_eq!(screen.texts(), ["42", "old"]);
    assert_eq!(
        *screen.props("Slider"),
        json!({"value": 3, "min": 0, "max": 5, "step": 1, "reading": "3"})
    );
}

#[test]
fn a_value_with_no_certain_meaning_refuses_the_push() {
    for (component, pointer) in [
        (text("root", json!({"pth": "/a"})), "0/text"),
        (text("root", json!(["a"])), "0/text"),
        (text("root", bind("/a~2")), "0/text/@path"),
        (text("root", call("formatString", json!({"value": "${/a"}))), "0/text/args/value"),
        (column("root", json!([["a", "b"]])), "0/children/0"),
        (button("root", json!(["submit"])), "0/action"),
        (json!({"component": "Text"}), "0"),
    ] {
        assert_eq!(
            refusal(&surface(json!([component]), json!({}))).pointer,
            format!("/createSurface/components/{pointer}")
        );
    }
}

#[test]
fn a_refusal_gives_line_column_pointer_and_a_reply_in_the_message_s_version() {
    let input = "\n{\"version\":\"v0.9\",\"createSurface\":{\"surfaceId\":\"s\",\n  \"catalogId\":\"urn:x\"}}";
    let error = errors(Engine::default().push(input, Mode::Strict)).remove(0);
    assert!(
        error.to_string().starts_with(
            "line 3, column 15, at /createSurface/catalogId: there is no v0.9 catalog"
        )
    );
    let reply: Value = serde_json::from_str(&error.reply_json()).unwrap();
    let expected = json!({"code": "CATALOG_NOT_FOUND", "surfaceId": "s", "path": "/catalogId", "message": error.reason});
    assert_eq!(reply, json!({"version": "v0.9", "error": expected}));
}

#[test]
fn faults_of_the_stream_refuse_it_whole() {
    let first = surface(json!([column("root", json!(["a"])), text("a", "A")]), json!({}));
    for (second, code, cause) in [
        (first.clone(), "INTEGRITY_ERROR", "already exists"),
        (
            update(json!([text("a", "1")])).replace("\"s\"", "\"t\""),
            "INTEGRITY_ERROR",
            "no surface `t`",
        ),
        (update(json!([text("a", "1"), text("a", "2")])), "INTEGRITY_ERROR", "two components"),
        (
            update(json!([column("a", json!(["root"]))])),
            "RECURSION_LIMIT_EXCEEDED",
            "root → a → root",
        ),
        (update(json!([column("x", json!(["x"]))])), "RECURSION_LIMIT_EXCEEDED", "x → x"),
        (write("/a", json!(1)).replace("value", "data"), "VALIDATION_FAILED", "goes in `value`"),
        (write("/a", json!(1)).replace("1.0", "2.0"), "VALIDATION_FAILED", "not a version"),
    ] {
        let mut engine = Engine::default();
        let error = errors(engine.push(&format!("{first}\n{second}"), Mode::Lenient)).remove(0);
        assert!(error.line == 2 && error.code == code && error.reason.contains(cause), "{error}");
        assert_eq!(engine.surface_ids(), [""; 0]);
    }
}

#[test]
fn what_is_missing_at_the_end_of_a_push_is_named() {
    let [missing] = &warnings(&surface(
        json!([column("root", json!(["titel", "b"])), text("title", "T")]),
        json!({}),
    ))[..] else {
        panic!()
    };
    assert!(missing.reason.contains("`titel`, `b`"));
    assert_eq!(missing.suggestion.as_deref(), Some("title"));

    let later = format!(
        "{}\n{}",
        surface(json!([column("root", json!(["a"]))]), json!({})),
        update(json!([text("a", "A")]))
    );
    assert_eq!(warnings(&later), []);
}

#[test]
fn a_push_that_shows_nothing_says_why_in_its_report_and_on_the_page() {
    let unbegun = surface_v08(json!([{"id": "root", "component": {"Divider": {}}}]), json!([]));
    for (stream, cause) in [
        (unbegun.lines().next().unwrap().into(), "beginRendering"),
        (surface(json!([text("a", "A")]), json!({})), "`root`"),
    ] {
        let mut screen = Screen::of(Engine::default());
        let report = screen.engine.push(&stream, Mode::Lenient).unwrap();
        assert!(!report.shown && report.warnings[0].reason.contains(cause));
        assert!(screen.sync()["notice"].as_str().unwrap().contains(cause));
    }
    let mut screen = Screen::of(Engine::default());
    screen.engine.push(r#"{"type":"form"}"#, Mode::Lenient).unwrap_err();
    assert!(screen.sync()["notice"].as_str().unwrap().contains("refused"));
    assert_eq!(screen.push(&surface(json!([text("root", "A")]), json!({})))["notice"], "");
}

#[test]
fn other_spellings_of_the_version_and_the_catalog_read_as_clean() {
    let clean = surface_v09(json!([text("root", json!({"path": "/a"}))]), json!({"a": "A"}));
    let versions = ["\"0.9\"", "0.9", "\"v0.9.1\"", "\"v1.0\"", "\"v0.10\"", "\"1.0\""]
        .map(|version| clean.replace("\"v0.9\"", version));
    let catalogs = [
        "basic",
        "https://a2ui.org/specification/v0_9/basic_catalog.json",
        "https://a2ui.org/specification/v0_9_1/catalogs/basic/catalog.json",
    ];
    let unversioned = clean.replace("\"version\":\"v0.9\",", "");
    for stream in versions
        .into_iter()
        .chain(catalogs.map(|id| clean.replace(BASIC_V09, id)))
        .chain([unversioned])
    {
        assert_eq!(warnings(&stream), [], "{stream}");
        assert_eq!(Screen::showing(&stream).texts(), ["A"]);
    }
}

#[test]
fn surfaces_of_each_version_live_side_by_side_and_either_spelling_deletes() {
    let old = surface_v08(
        json!([{"id": "root", "component": {"Text": {"text": {"literalString": "old"}}}}]),
        json!([]),
    );
    let mut screen = Screen::showing(&format!(
        "{}{}",
        old.replace("\"s\"", "\"o\""),
        surface(json!([text("root", "new")]), json!({}))
    ));
    assert_eq!(screen.texts(), ["old", "new"]);
    screen.push(r#"{"deleteSurface":{"surfaceId":"s"}}"#);
    assert_eq!(screen.texts(), ["old"]);
    screen.push(r#"{"version":"v0.9","deleteSurface":{"surfaceId":"o"}} {"deleteSurface":{"surfaceId":"never"}}"#);
    assert_eq!(screen.picture(), json!([]));
}

#[test]
fn v08_without_a_surface_id_is_shown_with_a_warning() {
    let stream = surface_v08(json!([{"id": "root", "component": {"Divider": {}}}]), json!([]))
        .replace("\"surfaceId\":\"s\",", "");
    let report = Engine::default().push(&stream, Mode::Lenient).unwrap();
    assert_eq!(
        (report.shown, report.surfaces, report.warnings.len()),
        (true, vec!["main".to_owned()], 3)
    );
}

#[test]
fn check_changes_nothing_and_in_strict_mode_judges_a_message_alone() {
    let mut engine = Engine::default();
    assert!(
        engine.check(&surface(json!([text("root", "A")]), json!({})), Mode::Lenient).unwrap().shown
    );
    assert_eq!(engine.surface_ids(), [""; 0]);
    let lone = update(json!([text("root", "A")]));
    assert!(engine.push(&lone, Mode::Strict).is_err());
    assert!(
        engine.check(&lone, Mode::Strict).unwrap().warnings[0].reason.contains("taken to exist")
    );
}

#[test]
fn replace_swaps_all_surfaces_or_none() {
    let mut screen =
        Screen::showing(&surface(json!([field("root", bind("/a"))]), json!({"a": "one"})));
    let key = screen.key("TextField");
    screen.engine.replace("{\"broken\"", Mode::Lenient).unwrap_err();
    assert_eq!(screen.sync(), Value::Null);
    screen
        .engine
        .replace(&surface(json!([field("root", bind("/a"))]), json!({"a": "two"})), Mode::Lenient)
        .unwrap();
    screen.sync();
    assert_eq!(
        (screen.key("TextField"), &screen.props("TextField")["value"]),
        (key, &json!("two"))
    );
}

#[test]
fn unsafe_urls_and_styles_never_reach_the_page() {
    let image = |id: &str, url: &str| json!({"id": id, "component": {"Image": {"url": {"literalString": url}}}});
    let root = json!({"id": "root", "component": {"Row": {"children": {"explicitList": ["a", "b", "c"]}}}});
    let stream = surface_v08(
        json!([
            root,
            image("a", "javascript:alert(1)"),
            image("b", "file:///etc/passwd"),
            image("c", "HTTPS://a.org/b.png")
        ]),
        json!([]),
    );
    let styled = stream.replace(
        "\"root\":\"root\"",
        r#""root":"root","styles":{"font":"x;background:url(//a.org)","primaryColor":"red;"}"#,
    );
    let screen = Screen::showing(&styled);
    assert_eq!(
        screen.values("Image", "url"),
        [json!(null), json!(null), json!("HTTPS://a.org/b.png")]
    );
    assert_eq!(*screen.props("Surface"), json!({"id": "s"}));
}

#[test]
fn data_that_cannot_be_shown_is_never_dropped_in_silence() {
    let format = |name: &str| json!({"component": "Text", "text": call(name, json!({"value": bind("/a"), "format": "y"}))});
    let mut number = format("formatNumber");
    number["text"]["args"] = json!({"value": bind("/a")});
    for (mut component, expected) in [
        (json!({"component": "DateTimeInput", "value": bind("/a")}), "ISO 8601"),
        (json!({"component": "Slider", "value": bind("/a"), "max": 9}), "a number"),
        (json!({"component": "CheckBox", "label": "", "value": bind("/a")}), "true or false"),
        (json!({"component": "Image", "url": bind("/a")}), "https"),
        (json!({"component": "List", "children": {"componentId": "row", "path": "/a"}}), "a list"),
        (format("formatDate"), "ISO 8601"),
        (number, "a number"),
    ] {
        component["id"] = "root".into();
        let stream =
            |value: &str| surface(json!([text("row", ""), component]), json!({"a": value}));
        let checked =
            |value: &str| Engine::default().check(&stream(value), Mode::Lenient).unwrap().warnings;
        let [warning] = &checked("01/02/2027")[..] else { panic!("{component}") };
        assert!(
            warning.reason.contains(expected) && warning.pointer.ends_with("/components/1"),
            "{warning}"
        );
        assert_eq!(checked(""), []);

        let mut screen = Screen::showing(&stream("01/02/2027"));
        assert_eq!(screen.events()[0]["error"]["message"], warning.reason);
        assert_eq!(screen.engine.take_faults()[0].reason, warning.reason);
    }
}

#[test]
fn alternatives_that_are_written_as_null_are_passed_over() {
    let text = |id: &str, value: Value| json!({"id": id, "component": {"Image": null, "Text": {"text": value}}});
    let rows =
        json!({"explicitList": null, "template": {"componentId": "row", "dataBinding": "/rows"}});
    let components = json!([
        {"id": "root", "component": {"Column": {"children": {"explicitList": ["a", "b", "list"], "template": null}}}},
        {"id": "list", "component": {"List": {"children": rows}}},
        text("a", json!({"literalString": "A", "path": null})),
        text("b", json!({"literalString": null, "path": "/n"})),
        text("row", json!({"literalNumber": null, "literalString": "R"})),
    ]);
    let contents = json!([
        {"key": "n", "valueBoolean": null, "valueNumber": 5},
        {"key": "rows", "valueBoolean": null, "valueMap": [{"key": "x", "valueString": ""}]},
    ]);
    let begin =
        json!({"beginRendering": {"surfaceId": "s", "root": "root"}, "deleteSurface": null});
    let write = json!({"dataModelUpdate": {"surfaceId": "s", "contents": contents}});
    let update = json!({"surfaceUpdate": {"surfaceId": "s", "components": components}});
    let input = format!("{begin}\n{write}\n{update}");
    assert_eq!(Screen::showing(&input).texts(), ["A", "5", "R"]);
    assert!(Engine::default().push(&input, Mode::Strict).is_err());

    let action =
        json!({"event": null, "functionCall": call("openUrl", json!({"url": "https://a.org/"}))});
    let mut screen = Screen::showing(&surface(json!([button("root", action)]), json!(null)));
    screen.tap(screen.key("Button"));
    assert_eq!(screen.events(), ["https://a.org/"]);
}

#[test]
fn a_delete_that_misnames_its_id_deletes_nothing() {
    let mut engine = engine_with(&surface(json!([text("root", "")]), json!({})));
    let refused = errors(engine.push(r#"{"deleteSurface":{"id":"other"}}"#, Mode::Lenient));
    assert!(refused[0].reason.contains("needs `surfaceId`"));
    assert_eq!(engine.surface_ids(), ["s"]);
}

#[test]
fn a_placeholder_outside_format_string_gets_a_warning() {
    let warnings = |value: Value| warnings(&surface(json!([text("root", value)]), json!({})));
    assert!(warnings(json!("Hi ${/name}"))[0].reason.contains("formatString"));
    assert_eq!(warnings(call("pluralize", json!({"value": 2, "other": "${/n} items"}))).len(), 1);
    assert_eq!(warnings(call("formatString", json!({"value": "Hi ${/name}"}))), []);
}

#[test]
fn an_error_names_the_members_of_the_object_that_it_expected() {
    let picker = json!({"id": "root", "component": "ChoicePicker", "value": [], "options": ["a"]});
    let error = refusal(&surface(json!([picker]), json!({})));
    assert_eq!(error.reason, "expected an object with `label` and `value`, found a string");
}
