use super::*;

fn form() -> Screen {
    let go = button("go", json!({"event": {"name": "go", "context": {"a": bind("/a")}}}));
    let components = json!([
        column("root", json!(["a", "go"])),
        field("a", bind("/a")),
        go,
        text("label", bind("/n"))
    ]);
    Screen::showing(&surface(components, json!({"n": 0})))
}

#[test]
fn sending_the_same_components_again_sends_the_page_nothing() {
    assert_eq!(
        form().push(&update(json!([column("root", json!(["a", "go"])), field("a", bind("/a"))]))),
        Value::Null
    );
}

#[test]
fn a_field_keeps_its_key_when_it_moves_under_another_parent() {
    let mut screen = form();
    let key = screen.key("TextField");
    let frame = screen.push(&update(
        json!([column("root", json!(["card"])), {"id": "card", "component": "Card", "child": "a"}]),
    ));
    assert_eq!(
        (screen.children(screen.key("Card")), frame["drop"].as_array().unwrap().len()),
        (vec![key], 2)
    );
}

#[test]
fn pushes_to_a_slow_page_merge_into_one_frame() {
    let mut screen = form();
    let mut in_flight = Vec::new();
    for n in 1..=1000 {
        screen.engine.push(&write("/n", n.into()), Mode::Lenient).unwrap();
        in_flight.extend(screen.pages.next_frame(&mut screen.engine, screen.id));
    }
    assert_eq!(in_flight.len(), 2);
    in_flight.iter().for_each(|frame| _ = screen.apply(frame));
    assert_eq!(
        (screen.sync()["nodes"].as_array().unwrap().len(), screen.texts()),
        (1, vec![json!("1000")])
    );
}

#[test]
fn a_resumed_page_gets_what_it_missed_and_its_repeated_tap_counts_once() {
    let mut screen = form();
    let keys: Vec<_> = screen.nodes.keys().copied().collect();
    let tap = json!({"t": "tap", "seq": 1, "k": screen.key("Button"), "prop": "action", "id": "x"});
    screen.say(tap.clone());
    let [Event::Action { view, .. }] = screen.engine.take_events()[..] else { panic!() };
    screen.engine.view(view).unwrap().report("x", Ok(()));
    screen.engine.push(&write("/n", json!(1)), Mode::Lenient).unwrap();
    screen.pages.next_frame(&mut screen.engine, screen.id).expect("a frame, which is lost");
    screen.pages.disconnect(&mut screen.engine, screen.id);
    screen.pages.connect(&mut screen.engine, screen.id, screen.frame);
    screen.say(tap);
    let frame = screen.sync();
    assert_eq!(
        (&frame["ack"], &frame["statuses"][0]["id"], screen.events().len()),
        (&json!(1), &json!("x"), 0)
    );
    assert_eq!((screen.texts(), screen.nodes.keys().copied().collect()), (vec![json!("1")], keys));
}

#[test]
fn a_page_that_the_engine_has_forgotten_starts_afresh_and_its_old_taps_are_not_heard() {
    let mut screen = form();
    screen.id = PageId(77);
    screen.pages.connect(&mut screen.engine, screen.id, 40);
    screen.say(
        json!({"t": "tap", "seq": 9, "k": screen.key("Button"), "prop": "action", "id": "old"}),
    );
    let frame = screen.sync();
    assert_eq!(
        (&frame["fresh"], &frame["frame"], &frame["ack"], screen.events()),
        (&json!(true), &json!(41), &json!(0), vec![])
    );
    screen.tap(screen.key("Button"));
    assert_eq!(screen.events().len(), 1);
}

#[test]
fn a_revision_counts_as_painted_only_once_the_page_says_so() {
    let mut screen = form();
    screen.engine.push(&write("/n", json!(1)), Mode::Lenient).unwrap();
    let wanted = Some(screen.engine.revision());
    assert!(screen.pages.painted_revision(&mut screen.engine, screen.id) < wanted);
    let frame = screen.pages.next_frame(&mut screen.engine, screen.id).unwrap();
    screen.say(json!({"t": "applied", "frame": screen.frame + 1}));
    assert!(screen.pages.painted_revision(&mut screen.engine, screen.id) < wanted);
    screen.apply(&frame);
    assert!(screen.pages.painted_revision(&mut screen.engine, screen.id) >= wanted);
    screen.engine.push(&write("/unseen", json!(1)), Mode::Lenient).unwrap();
    assert_eq!(
        screen.pages.painted_revision(&mut screen.engine, screen.id),
        Some(screen.engine.revision())
    );
}

#[test]
fn the_page_s_own_api_is_answered() {
    let mut screen = Screen::of(Engine::default());
    let message: Value =
        serde_json::from_str(&surface(json!([text("root", "A")]), json!({}))).unwrap();
    let mut reply = |request: Value| screen.send(request)["replies"][0].clone();
    assert_eq!(
        reply(json!({"t": "apply", "json": json!([message]).to_string()}))["value"],
        json!({"ok": true, "surfaces": ["s"]})
    );
    assert_eq!(reply(json!({"t": "apply", "json": "[]"}))["value"]["ok"], true);
    let refusal = reply(json!({"t": "apply", "json": "[1]"}));
    assert!(refusal["error"].as_str().unwrap().starts_with("A2UI refused"));
    assert_eq!(reply(json!({"t": "reset"}))["value"], json!({"ok": true}));
    assert_eq!(reply(json!({"t": "surfaces"}))["value"], json!([]));
}

#[test]
fn a_bad_message_from_the_page_is_an_error_that_quotes_nothing() {
    let mut screen = form();
    for message in
        [r#"{"t":"hunter2"}"#, r#"{"t":"input","k":"hunter2"}"#, r#"{"t":"tap"}"#, "hunter2"]
    {
        assert!(
            !screen
                .pages
                .receive(&mut screen.engine, screen.id, message, screen.now)
                .unwrap_err()
                .to_string()
                .contains("hunter2")
        );
    }
}
