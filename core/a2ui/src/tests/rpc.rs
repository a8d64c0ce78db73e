use super::catalogs::{app_engine, app_surface};
use super::*;

fn app_screen(components: Value) -> Screen {
    let mut screen = Screen::of(app_engine());
    screen.push(&app_surface(components, json!({"n": 2})));
    screen
}

fn calls(screen: &mut Screen) -> Vec<Value> {
    screen.sync();
    screen
        .frames
        .drain(..)
        .flat_map(|frame| frame["calls"].as_array().cloned().unwrap_or_default())
        .collect()
}

fn answer(screen: &mut Screen, request: &Value, outcome: (&str, Value)) {
    let id = &request["callAgentFunction"]["functionCallId"];
    screen.push(&json!({"version": "1.0", "agentFunctionResponse": {"functionCallId": id, outcome.0: outcome.1}}).to_string());
}

fn renderer_call(call: Value) -> String {
    json!({"version": "1.0", "callRendererFunction": {"functionCallId": "c", "callFunction": call}})
        .to_string()
}

#[test]
fn an_app_s_function_runs_on_the_page_once_for_equal_arguments() {
    let weigh = || call("weigh", json!({"amount": bind("/n")}));
    let mut screen = app_screen(json!([
        column("root", json!(["a", "b"])),
        text("a", weigh()),
        text("b", weigh())
    ]));
    assert_eq!(
        calls(&mut screen),
        [json!({"id": 1, "catalog": 0, "name": "weigh", "args": {"amount": 2, "unit": "kg"}})]
    );
    screen.send(json!({"t": "return", "id": 1, "value": "2 kg"}));
    assert_eq!(screen.texts(), ["2 kg", "2 kg"]);
    screen.push(&write("/n", json!(3)));
    assert_eq!(calls(&mut screen).len(), 1);
    screen.reload();
    assert_eq!(calls(&mut screen)[0]["args"]["amount"], 3, "a reload must not lose the call");
}

#[test]
fn a_function_that_the_renderer_lacks_is_asked_of_the_agent() {
    let mut screen = app_screen(json!([text(
        "root",
        call("formatNumber", json!({"value": call("rate", json!({"of": bind("/n"), "@@x": 1}))}))
    )]));
    let [request] = &screen.events()[..] else { panic!() };
    let asked = json!({"@call": "rate", "catalogId": "app", "args": {"of": 2, "@@x": 1}});
    assert_eq!(
        (&request["callAgentFunction"]["callFunction"], screen.texts()),
        (&asked, vec![json!("")])
    );
    answer(&mut screen, request, ("value", json!(1000)));
    answer(&mut screen, request, ("value", json!("late")));
    assert_eq!((screen.texts(), screen.events()), (vec![json!("1,000")], vec![]));
}

#[test]
fn a_declared_function_that_the_module_lacks_goes_to_the_agent_whose_error_is_reported() {
    let mut screen = app_screen(json!([text("root", call("private", json!({})))]));
    screen.send(json!({"t": "return", "id": 1, "missing": true}));
    let request = screen.events().remove(0);
    answer(
        &mut screen,
        &request,
        ("error", json!({"code": "UNKNOWN_FUNCTION", "message": "No such thing"})),
    );
    let [error] = &screen.events()[..] else { panic!() };
    assert!(
        error["error"]["code"] == "EXPRESSION_ERROR"
            && error["error"]["message"].as_str().unwrap().contains("No such thing")
    );
}

#[test]
fn a_check_that_awaits_the_agent_keeps_its_button_disabled() {
    let mut checked = button("root", json!({"event": {"name": "go"}}));
    checked["@checks"] = json!([{"condition": call("inStock", json!({}))}]);
    let mut screen = app_screen(json!([checked, text("label", "")]));
    assert_eq!(screen.props("Button")["disabled"], true);
    let request = screen.events().remove(0);
    answer(&mut screen, &request, ("value", json!(true)));
    assert_eq!(*screen.props("Button"), json!({}));
}

#[test]
fn each_tap_calls_afresh_and_gets_the_outcome_as_its_status() {
    let mut screen = app_screen(json!([
        button("root", json!({"functionCall": call("share", json!({}))})),
        text("label", "")
    ]));
    screen.tap(screen.key("Button"));
    screen.tap(screen.key("Button"));
    assert_eq!(calls(&mut screen).len(), 2);
    assert_eq!(
        screen.send(json!({"t": "return", "id": 2, "error": "denied"}))["statuses"],
        json!([{"id": "tap-2", "ok": false, "error": "denied"}])
    );
    screen.engine.reset();
    assert_eq!(screen.sync()["statuses"][0]["error"], "the surface was deleted");
}

#[test]
fn an_action_waits_for_the_functions_in_its_context_but_not_for_ever() {
    let action =
        json!({"event": {"name": "go", "context": {"w": call("weigh", json!({"amount": 1}))}}});
    let mut screen = app_screen(json!([button("root", action), text("label", "")]));
    for id in [1, 2] {
        screen.tap(screen.key("Button"));
        assert_eq!(screen.events(), [""; 0]);
        screen.send(json!({"t": "return", "id": id, "value": id}));
        assert_eq!(screen.events()[0]["action"]["context"], json!({"w": id}));
        screen.report(&format!("tap-{}", screen.seq - 1), Ok(()));
        screen.now += Duration::from_secs(1);
    }
    screen.tap(screen.key("Button"));
    screen.now += Duration::from_secs(31);
    let frame = screen.send(json!({"t": "return", "id": 3, "value": 3}));
    assert_eq!((&frame["statuses"][0]["ok"], screen.events()), (&json!(false), vec![]));
}

#[test]
fn the_agent_s_call_is_answered_with_the_value_or_the_failure() {
    let mut screen = Screen::of(app_engine());
    for (id, returned, expected) in [
        (1, ("value", json!(null)), ("value", json!(null))),
        (
            2,
            ("error", json!("boom")),
            ("error", json!({"code": "EXECUTION_ERROR", "message": "boom"})),
        ),
    ] {
        screen.push(&renderer_call(json!({"@call": "sync", "catalogId": "app"})));
        screen.send(json!({"t": "return", "id": id, returned.0: returned.1}));
        let response = json!({"version": "1.0", "rendererFunctionResponse": {"functionCallId": "c", expected.0: expected.1}});
        assert_eq!(screen.events(), std::slice::from_ref(&response));
        Engine::default().check(&response.to_string(), Mode::Strict).unwrap();
    }
}

#[test]
fn a_call_that_the_agent_may_not_make_is_answered_with_the_reason() {
    for (name, catalog, args, cause) in [
        ("private", "app", json!({}), "rendererOnly"),
        ("openUrl", "basic", json!({"url": "https://a.org"}), "rendererOnly"),
        ("share", "app", json!({}), "action of a tap"),
        ("nope", "app", json!({}), "no function `nope`"),
        ("weigh", "nope", json!({}), "no 1.0 catalog"),
        ("weigh", "app", json!({"amount": "heavy"}), "/args/amount"),
    ] {
        let mut screen = Screen::of(app_engine());
        screen.push(&renderer_call(json!({"@call": name, "catalogId": catalog, "args": args})));
        let error = &screen.events()[0]["rendererFunctionResponse"]["error"];
        assert!(
            error["code"] == "INVALID_FUNCTION_CALL"
                && error["message"].as_str().unwrap().contains(cause),
            "{error}"
        );
        assert_eq!(calls(&mut screen), [""; 0]);
    }
}

#[test]
fn a_malformed_call_or_one_in_a_refused_push_is_never_run() {
    let good = renderer_call(json!({"@call": "sync", "catalogId": "app"}));
    for stream in [
        renderer_call(json!({"@call": "sync"})),
        good.replace("\"app\"", "\"app\",\"args\":7"),
        format!("{good}\n{{\"type\":1}}"),
    ] {
        let mut screen = Screen::of(app_engine());
        screen.engine.push(&stream, Mode::Lenient).unwrap_err();
        assert_eq!((calls(&mut screen), screen.events()), (vec![], vec![]));
    }
}
