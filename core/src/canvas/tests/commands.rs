use super::*;
use crate::lock;

#[test]
fn answers_each_command_in_the_shape_of_openclaw() {
    let rig = Rig::new();
    let ok = Ok(json!({"ok": true}));
    let placement = json!({"x": 1, "y": 2, "width": 300, "height": 0});
    assert_eq!(rig.invoke("canvas.present", json!({"url": PAGE, "placement": placement})), ok);
    let placement = Placement { x: Some(1.0), y: Some(2.0), width: Some(300.0), height: None };
    rig.view.performs(&Effect::Show { placement: Some(placement) });
    assert_eq!(rig.invoke("canvas.hide", Value::Null), ok);
    assert_eq!(rig.canvas.state(), CanvasState::Hidden);
    assert_eq!(rig.invoke("canvas.navigate", json!({"url": "https://example.test/"})), ok);
    assert_eq!(rig.canvas.state(), CanvasState::Visible);
    assert_eq!(rig.invoke("canvas.eval", json!({"javaScript": "1+1"})), Ok(json!({"result": "2"})));
    let picture =
        rig.invoke("canvas.snapshot", json!({"format": "PNG", "maxWidth": 2, "quality": 7}));
    assert_eq!(picture, Ok(json!({"format": "png", "base64": "BwcHBw=="})));

    let (mut painter, _) = rig.show(&text_surface("first"), "first");
    let messages: Value =
        serde_json::from_str(&format!("[{}]", text_surface("array").replace('\n', ","))).unwrap();
    for (command, params, text) in [
        ("canvas.a2ui.pushJSONL", json!({"jsonl": text_surface("lines")}), "lines"),
        ("canvas.a2ui.push", json!({"messages": messages}), "array"),
        ("canvas.a2ui.push", json!({"jsonl": text_surface("fallback")}), "fallback"),
    ] {
        let push = rig.canvas.invoke(command, Some(&params.to_string()), None);
        painter.paint_until(text);
        assert_eq!(rig.wait(push).unwrap(), r#"{"ok":true,"surfaces":["main"]}"#);
    }
    let outline = rig.invoke("canvas.snapshot", json!({"format": "outline"})).unwrap();
    assert!(outline["text"].as_str().unwrap().contains("fallback"));
    let reset = rig.canvas.invoke("canvas.a2ui.reset", None, None);
    painter.paint_until(r#""surfaces":[]"#);
    assert_eq!(rig.wait(reset).unwrap(), r#"{"ok":true}"#);
}

#[test]
fn takes_params_whose_text_is_cut_inside_an_emoji() {
    let rig = Rig::new();
    let (mut painter, _) = rig.show(&text_surface("first"), "first");
    let params = json!({"jsonl": text_surface("cut HERE")}).to_string().replace("HERE", r"\ud83c");
    let push = rig.canvas.invoke("canvas.a2ui.pushJSONL", Some(&params), None);
    painter.paint_until("cut \u{fffd}");
    assert_eq!(rig.wait(push).unwrap(), r#"{"ok":true,"surfaces":["main"]}"#);
}

#[test]
fn refuses_bad_parameters_with_the_messages_of_openclaw() {
    let rig = Rig::new();
    for (command, params, reason) in [
        ("canvas.draw", None, "unknown command"),
        ("canvas.eval", None, "javaScript required"),
        ("canvas.eval", Some(r#"{"javaScript":" "}"#), "javaScript required"),
        ("canvas.eval", Some(r#"{"javaScript":1}"#), "javaScript must be a string"),
        ("canvas.navigate", Some("{}"), "url required"),
        ("canvas.a2ui.push", None, "paramsJSON required"),
        ("canvas.a2ui.push", Some("[]"), "expected object params"),
        ("canvas.a2ui.push", Some("{}"), "messages[] required"),
        ("canvas.a2ui.pushJSONL", Some(r#"{"jsonl":""}"#), "jsonl required"),
        ("canvas.snapshot", Some(r#"{"format":"gif"}"#), "format must be png, jpeg or outline"),
        (
            "canvas.present",
            Some(r#"{"placement":{"width":-1}}"#),
            "placement needs sizes from 0 to 100000 points",
        ),
    ] {
        let error = rig.wait(rig.canvas.invoke(command, params, None)).unwrap_err();
        assert_eq!(error.to_string(), format!("INVALID_REQUEST: {reason}"));
    }
    assert_eq!(*lock(&rig.view.effects), []);
}

#[test]
fn a_refused_push_names_its_line_and_leaves_the_screen_alone() {
    let rig = Rig::new();
    let jsonl = text_surface("never").replace('\n', "\n{\"type\":\"form\"}\n");
    let error = rig.wait(rig.canvas.push(&jsonl, None)).unwrap_err();
    assert_eq!((error.code(), error.diagnostics()[0].line), (ErrorCode::InvalidRequest, 2));
    assert!(!rig.outline().contains("never"));
    assert_eq!(*lock(&rig.view.effects), []);
}

#[test]
fn a_push_needs_no_gateway_and_takes_current_a2ui() {
    let rig = Rig::new();
    let catalog = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
    let text = json!({"id": "root", "component": "Text", "text": "current"});
    let messages = json!([
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": catalog}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": [text]}},
    ]);
    rig.show(&messages.to_string(), "current");
    assert!(fetch(&rig.view.last_url()).unwrap().contains("openclaw-a2ui-host"));
}

#[test]
fn a_push_is_not_ok_until_it_is_painted() {
    let rig = Rig::new();
    let push = rig.canvas.push(&text_surface("unseen"), BRIEFLY);
    rig.view.load(0);
    assert_eq!(rig.time_out(push), "TIMEOUT: the push was applied but not yet painted after 50 ms");
}

#[test]
fn five_pushes_during_one_slow_load_cause_one_navigation() {
    let rig = Rig::new();
    rig.view.hold_loads(true);
    let pushes: Vec<_> =
        (1..=5).map(|n| rig.canvas.push(&text_surface(&format!("push {n}")), None)).collect();
    eventually("the last push", || rig.outline().contains("push 5").then_some(()));
    let (load, url) = rig.view.load(0);
    rig.view.complete(load, &url);
    let mut painter = Painter::connect(&url);
    painter.paint_until("push 5");
    for push in pushes {
        assert!(rig.wait(push).unwrap().shown);
    }
    assert_eq!(rig.view.loads().len(), 1);
}

#[test]
fn nothing_reloads_the_a2ui_page_once_it_is_there() {
    let rig = Rig::new();
    let _page = rig.show(&text_surface("stays"), "stays");
    rig.wait(rig.canvas.eval("1", None)).unwrap();
    rig.wait(rig.canvas.snapshot(SnapshotOptions::default(), None)).unwrap();
    rig.canvas.set_gateway_url(Some(GATEWAY)).unwrap();
    rig.wait(rig.canvas.hide(None)).unwrap();
    rig.wait(rig.canvas.present(None, None, None)).unwrap();
    for url in
        ["", "/", "/__openclaw__/a2ui/", &format!("{GATEWAY}/__openclaw__/a2ui/?platform=ios")]
    {
        rig.open(url);
    }
    assert_eq!(rig.view.loads().len(), 1);
}

#[test]
fn a_push_comes_back_to_the_a2ui_page_from_another() {
    let rig = Rig::new();
    let first = rig.open("");
    rig.open("https://example.test/");
    assert!(!is_served(&first));
    rig.show(&text_surface("back"), "back");
    assert!(is_served(&rig.view.last_url()));
}

#[test]
fn commands_run_in_the_order_of_their_calls_however_they_are_awaited() {
    let rig = Rig::new();
    rig.view.hold_loads(true);
    let present = rig.canvas.present(Some(PAGE), None, None);
    let eval = rig.canvas.eval("second", None);
    let hide = rig.canvas.hide(None);
    let late = rig.time_out(rig.canvas.hide(BRIEFLY));
    assert_eq!(late, "TIMEOUT: still waiting for earlier commands after 50 ms");
    assert_eq!(rig.view.scripts_with("second").len(), 0);

    let (load, url) = rig.view.load(0);
    rig.view.complete(load, &url);
    rig.wait(hide).unwrap();
    rig.wait(eval).unwrap();
    rig.wait(present).unwrap();
    assert!(matches!(
        lock(&rig.view.effects)[..],
        [
            Effect::Load { .. },
            Effect::Show { .. },
            Effect::RunScript { .. },
            Effect::RunScript { .. },
            Effect::Hide
        ]
    ));
}

#[test]
fn a_cancelled_command_frees_its_place_and_never_starts() {
    let rig = Rig::new();
    rig.view.hold_scripts();
    let running = rig.canvas.eval("running", None);
    let waiting = rig.canvas.push(&text_surface("cancelled"), None);
    let last = rig.canvas.hide(None);
    rig.view.runs_script_with("running");
    drop((waiting, running));
    rig.wait(last).unwrap();
    assert!(!rig.outline().contains("cancelled"));
}

#[test]
fn a_snapshot_waits_for_a_slow_load_or_says_that_it_is_still_loading() {
    let rig = Rig::new();
    rig.view.hold_loads(true);
    rig.canvas.set_target(PAGE).unwrap();
    let error = rig.time_out(rig.canvas.snapshot(SnapshotOptions::default(), BRIEFLY));
    assert_eq!(error, "TIMEOUT: the page is still loading after 50 ms");

    let snapshot = rig.canvas.snapshot(SnapshotOptions::default(), None);
    let (load, url) = rig.view.load(0);
    rig.view.complete(load, &url);
    assert_eq!(rig.wait(snapshot).unwrap().format, ImageFormat::Jpeg);
    assert!(matches!(
        lock(&rig.view.effects)[2..],
        [Effect::RunScript { .. }, Effect::Capture { max_width: 1600, quality: 0.82, .. }]
    ));
}

#[test]
fn a_snapshot_gives_up_quality_and_then_width_to_fit_its_budget() {
    let rig = Rig::new();
    rig.open(PAGE);
    let within = |bytes| {
        let options = SnapshotOptions { max_bytes: Some(bytes), ..SnapshotOptions::default() };
        rig.wait(rig.canvas.snapshot(options, None))
    };
    assert_eq!(within(900_000).unwrap().width, 1200);
    let small = within(100_000).unwrap();
    assert!((70_000..=100_000).contains(&small.image.len()), "{}", small.image.len());
    assert_eq!(within(10).unwrap_err().reason(), "no picture fits in 10 bytes; raise maxBytes");
}

#[test]
fn a_hidden_canvas_gives_no_picture() {
    let rig = Rig::new();
    let error = rig.invoke("canvas.snapshot", Value::Null).unwrap_err();
    assert_eq!(error, "CANVAS_SNAPSHOT_FAILED: the canvas is hidden; present it first");
}

#[test]
fn a_push_that_the_engine_is_slow_to_take_times_out_and_holds_up_nothing_else() {
    let rig = Rig::new();
    let url = rig.open(PAGE);
    rig.host.surfaces().read(|_| {
        let push = rig.canvas.push(&text_surface("slow"), BRIEFLY);
        assert!(is_served(&url) && !rig.canvas.close_modal());
        assert_eq!(rig.time_out(push), "TIMEOUT: the push was still being applied after 50 ms");
        rig.wait(rig.canvas.hide(None)).unwrap();
    });
}

#[test]
fn a_placement_is_shrunk_and_moved_to_lie_inside_the_view() {
    let frame = |x, width| {
        let Frame { x, width, y, height } =
            Placement { x, width, ..Placement::default() }.frame_within(400.0, 800.0);
        assert_eq!((y, height), (0.0, 800.0));
        (x, width)
    };
    assert_eq!(frame(None, None), (0.0, 400.0));
    assert_eq!(frame(Some(100.0), None), (100.0, 300.0));
    assert_eq!(frame(Some(350.0), Some(100.0)), (300.0, 100.0));
    assert_eq!(frame(Some(-20.0), Some(900.0)), (0.0, 400.0));
    assert_eq!(frame(Some(500.0), None), (0.0, 400.0));
}
