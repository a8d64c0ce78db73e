use super::*;

fn tapped(stream: &str) -> (Screen, Value) {
    let mut screen = Screen::showing(stream);
    let frame = screen.tap(*screen.keys("Button").last().unwrap());
    (screen, frame)
}

fn with_action(action: Value) -> String {
    surface(
        json!([button("root", action), text("label", "")]),
        json!({"a": "A", "url": "https://a.org/x"}),
    )
}

#[test]
fn an_action_goes_back_in_its_surface_s_version_and_passes_that_schema() {
    let body = json!({"id": "tap-1", "name": "go", "surfaceId": "s", "sourceComponentId": "root", "timestamp": "2027-01-15T08:00:00.000Z", "context": {}});
    let components = json!([button("root", json!({"event": {"name": "go"}})), text("label", "")]);
    let old = json!([{"id": "root", "component": {"Button": {"child": "label", "action": {"name": "go"}}}}]);
    let previous = surface_v09(components.clone(), json!({}));
    for (stream, expected) in [
        (surface_v08(old, json!([])), json!({"userAction": body})),
        (previous.clone(), json!({"version": "v0.9", "action": body})),
        (previous.replace("\"v0.9\"", "\"v0.9.1\""), json!({"version": "v0.9.1", "action": body})),
        (surface(components, json!({})), json!({"version": "1.0", "action": body})),
    ] {
        assert_eq!(tapped(&stream).0.events(), std::slice::from_ref(&expected));
        Engine::default().check(&expected.to_string(), Mode::Strict).unwrap();
    }
}

#[test]
fn the_context_is_resolved_in_the_button_s_row_and_its_keys_are_only_keys() {
    let context = json!({"path": "/a", "call": "x", "id": bind("id"), "deep": {"all": [bind("/rows/0/id"), 2]}});
    let action = json!({"event": {"name": "pick", "userMessage": bind("id"), "context": context}});
    let components = json!([
        column("root", json!({"componentId": "pick", "path": "/rows"})),
        button("pick", action),
        text("label", "")
    ]);
    let action = &tapped(&surface(components, json!({"rows": [{"id": "r0"}, {"id": "r1"}]})))
        .0
        .events()[0]["action"];
    assert_eq!(
        action["context"],
        json!({"path": "/a", "call": "x", "id": "r1", "deep": {"all": ["r0", 2]}})
    );
    assert_eq!(action["userMessage"], "r1");
}

#[test]
fn the_v08_form_of_an_action_still_works_in_v09() {
    let stream = surface_v09(
        json!([button("root", json!({"name": "go", "context": {"n": 1}})), text("label", "")]),
        json!({}),
    );
    assert_eq!(tapped(&stream).0.events()[0]["action"]["context"], json!({"n": 1}));
}

#[test]
fn before_1_0_an_unknown_function_is_one_expression_error() {
    let unknown = json!({"call": "nope"});
    let stream =
        |action: Value| surface_v09(json!([button("root", action), text("label", "")]), json!({}));
    let (mut screen, frame) = tapped(&stream(json!({"functionCall": unknown})));
    screen.tap(screen.key("Button"));
    let [error] = &screen.events()[..] else { panic!() };
    assert_eq!(
        (&error["error"]["code"], &frame["statuses"][0]["ok"]),
        (&json!("EXPRESSION_ERROR"), &json!(false))
    );
    Engine::default().check(&error.to_string(), Mode::Strict).unwrap();

    let events =
        tapped(&stream(json!({"event": {"name": "go", "context": {"a": unknown, "b": 1}}})))
            .0
            .events();
    assert_eq!((events.len(), &events[1]["action"]["context"]), (2, &json!({"a": null, "b": 1})));
}

#[test]
fn open_url_needs_a_tap_and_a_web_url() {
    let open = |url: Value| call("openUrl", json!({"url": url}));
    assert_eq!(
        tapped(&with_action(json!({"functionCall": open(bind("/url"))}))).0.events(),
        ["https://a.org/x"]
    );
    for url in ["javascript:alert(1)", "file:///etc/passwd", "intent://x"] {
        let [event] =
            &tapped(&with_action(json!({"functionCall": open(url.into())}))).0.events()[..]
        else {
            panic!()
        };
        assert!(event["error"]["message"].as_str().unwrap().contains("only http and https"));
    }
    let [event] =
        &Screen::showing(&surface(json!([text("root", open("https://a.org".into()))]), json!({})))
            .events()[..]
    else {
        panic!()
    };
    assert!(event["error"]["message"].as_str().unwrap().contains("action of a tap"));
}

#[test]
fn a_link_goes_to_the_app_only_if_it_is_a_web_url() {
    let mut screen = Screen::showing(&with_action(json!({"event": {"name": "n"}})));
    for url in ["javascript:alert(1)", "http://a.org"] {
        screen.send(json!({"t": "link", "k": 1, "url": url}));
    }
    assert_eq!(screen.events(), ["http://a.org/"]);
}

#[test]
fn only_surfaces_that_ask_send_their_data_model() {
    let quiet =
        surface(json!([text("root", "")]), json!({"secret": 1})).replace("\"s\"", "\"quiet\"");
    assert_eq!(engine_with(&quiet).data_model_metadata(), None);
    let asking = with_action(json!({"event": {"name": "go"}}))
        .replace("\"components\"", "\"sendDataModel\":true,\"components\"");
    let Some(Event::Action { action, .. }) =
        tapped(&format!("{quiet}{asking}")).0.engine.take_events().pop()
    else {
        panic!()
    };
    let expected = json!({"a2uiRendererDataModel": {"version": "1.0", "surfaces": {"s": {"a": "A", "url": "https://a.org/x"}}}});
    assert_eq!(action.metadata_json, Some(expected.to_string()));
}

#[test]
fn a_tap_on_what_has_gone_fails_on_the_page() {
    let mut screen = Screen::showing(&with_action(json!({"event": {"name": "go"}})));
    let key = screen.key("Button");
    screen.engine.reset();
    assert_eq!(
        screen.tap(key)["statuses"],
        json!([{"id": "tap-1", "ok": false, "error": "This is no longer available."}])
    );
}
