use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::a2ui::view::Selection;
use crate::lock;
use crate::testing::TestScreen;

fn named(name: &str) -> Value {
    json!({"id": name, "name": name})
}

fn button_in_modal() -> String {
    let components = json!([
        {"id": "root", "component": {"Modal": {"entryPointChild": "button", "contentChild": "body"}}},
        {"id": "button", "component": {"Button": {"child": "label", "action": {"name": "tapped"}}}},
        {"id": "label", "component": {"Text": {"text": {"literalString": "Open"}}}},
        {"id": "body", "component": {"Text": {"text": {"literalString": "Inside"}}}},
    ]);
    let update = json!({"surfaceUpdate": {"surfaceId": "main", "components": components}});
    json!([update, {"beginRendering": {"surfaceId": "main", "root": "root"}}]).to_string()
}

#[test]
fn a_tap_on_the_a2ui_page_reaches_the_app_and_its_status_the_page() {
    let rig = Rig::new();
    let (mut page, frame) = rig.show(&button_in_modal(), "Open");
    page.act(&frame, "Button", json!({"t": "tap", "prop": "action", "id": "tap-1"}));
    assert_eq!(rig.app.actions_until("tapped"), ["tapped"]);
    assert_eq!(page.paint_until("tap-1")["statuses"][0]["ok"], true);
}

#[test]
fn back_closes_a_modal_first() {
    let rig = Rig::new();
    let (mut page, frame) = rig.show(&button_in_modal(), "Open");
    assert!(!rig.canvas.close_modal());
    page.act(&frame, "Modal", json!({"t": "input", "prop": "open", "value": true}));
    rig.view.performs(&Effect::ModalOpen { open: true });
    assert!(rig.canvas.close_modal());
    rig.view.performs(&Effect::ModalOpen { open: false });
}

#[test]
fn the_view_is_not_left_believing_in_a_modal_that_was_open_only_during_a_command() {
    let rig = Rig::new();
    let _page = rig.show(&button_in_modal(), "Open");
    let mut screen = TestScreen::showing(rig.host.surfaces(), Selection::All);
    // Hold up the host's thread, so that it sees the modal neither open nor close.
    let barrier = Arc::new(std::sync::Barrier::new(2));
    let held = barrier.clone();
    rig.host.runtime().spawn(async move { [held.wait(), held.wait()] });
    barrier.wait();
    screen.tap("Open").unwrap();
    let present = rig.canvas.present(None, None, None);
    screen.close_modal().unwrap();
    barrier.wait();
    rig.wait(present).unwrap();
    let told = || {
        rig.view.collect(|effect| match effect {
            Effect::ModalOpen { open } => Some(*open),
            _ => None,
        })
    };
    eventually("the modal to close", || (told().last() != Some(&true)).then_some(()));
}

#[test]
fn the_page_learns_what_became_of_each_action_even_if_the_app_panics() {
    let rig = Rig::new();
    let origin = origin_of(&rig.open(PAGE));
    for name in ["panic", "fail", "go"] {
        rig.view.post(&origin, true, named(name));
    }
    rig.view.runs_script_with(r#"{"id":"panic","ok":false,"#);
    rig.view.runs_script_with(r#"{"id":"fail","ok":false,"error":"send failed"}"#);
    rig.view.runs_script_with(r#"{"id":"go","ok":true,"error":""}"#);
    assert_eq!(rig.app.actions_until("go"), ["panic", "fail", "go"]);
}

#[test]
fn only_the_main_frame_of_the_hosted_page_may_act() {
    let rig = Rig::new();
    let earlier = origin_of(&rig.open(""));
    rig.open("https://example.test/");
    rig.view.post("https://example.test", true, named("foreign"));
    rig.app.hears_problem("dropped an action from a page that this host did not load");

    let origin = origin_of(&rig.open(PAGE));
    rig.view.post(&origin, false, named("frame"));
    rig.app.hears_problem("dropped an action from a frame");
    for other in [&earlier, "http://127.0.0.1", "https://example.test", "null", ""] {
        rig.view.post(other, true, named("other"));
    }
    rig.view.post(&origin, true, named("own"));
    assert_eq!(rig.app.actions_until("own"), ["own"]);
}

#[test]
fn a_page_may_act_from_its_first_script() {
    let rig = Rig::new();
    rig.open("https://example.test/");
    rig.view.hold_loads(true);
    rig.canvas.set_target(PAGE).unwrap();
    let origin = origin_of(&rig.view.load(1).1);
    rig.view.post("https://example.test", true, named("lingering"));
    rig.view.post(&origin, true, named("early"));
    assert_eq!(rig.app.actions_until("early"), ["early"]);
}

#[test]
fn a_gateway_page_may_act_only_under_its_scoped_url() {
    let rig = Rig::new();
    rig.canvas.set_gateway_url(Some(GATEWAY)).unwrap();
    rig.open("https://gw.test/chat");
    rig.view.post("https://gw.test", true, named("unscoped"));
    rig.view.hold_loads(true);
    rig.canvas.set_target("/remote.html").unwrap();
    let (load, url) = rig.view.load(1);
    rig.view.post("https://gw.test", true, named("lingering"));
    rig.view.post("null", true, named("lingering"));

    rig.view.complete(load, &url);
    rig.canvas.set_gateway_url(Some(&GATEWAY.replace('A', "B"))).unwrap();
    rig.view.post("https://gw.test:443", true, named("page"));
    rig.view.post("null", true, named("widget"));
    rig.view.complete(load, &format!("{GATEWAY}x/__openclaw__/canvas/a.html"));
    rig.view.post("https://gw.test", true, named("strayed"));
    rig.view.post("null", true, named("strayed"));
    rig.view.complete(load, &url);
    rig.view.post("null", true, named("back"));
    assert_eq!(rig.app.actions_until("back"), ["page", "widget", "back"]);
}

#[test]
fn actions_past_the_size_or_rate_limit_are_refused() {
    let rig = Rig::new();
    let origin = origin_of(&rig.open(PAGE));
    let context = json!({"text": "x".repeat(crate::bridge::MAX_ACTION_BYTES)});
    rig.view.post(&origin, true, json!({"name": "large", "context": context}));
    rig.app.hears_problem("limit");
    rig.clock.advance(Duration::from_secs(10));
    for _ in 0..200 {
        rig.view.post(&origin, false, named("frame"));
        rig.view.post(&origin, true, named("burst"));
    }
    rig.view.post(&origin, true, named("excess"));
    rig.view.runs_script_with(r#"{"id":"excess","ok":false"#);
    rig.clock.advance(Duration::from_secs(1));
    rig.view.post(&origin, true, named("later"));
    assert_eq!(rig.app.actions_until("later").len(), 201);
}

#[test]
fn an_agent_decides_the_status_and_the_app_still_hears() {
    let rig = Rig::new();
    let agent = Arc::new(FakeAgent::default());
    rig.canvas.set_agent(Some(agent.clone()));
    rig.canvas.remove_agent(&(Arc::new(FakeAgent::default()) as Arc<dyn Agent>));
    rig.view.post(&origin_of(&rig.open(PAGE)), true, named("go"));
    rig.view.runs_script_with(r#"{"id":"go","ok":false,"error":"gateway not connected"}"#);
    assert_eq!(rig.app.actions_until("go"), *lock(&agent.delivered));
}

#[test]
fn a_status_that_the_app_reports_later_goes_once_and_only_to_the_page_that_acted() {
    let rig = Rig::with(CanvasConfig { manual_action_status: true, ..CanvasConfig::default() });
    let origin = origin_of(&rig.open(PAGE));
    rig.view.post(&origin, true, named("soon"));
    rig.view.post(&origin, true, named("late"));
    rig.app.actions_until("late");
    rig.canvas.report_action("soon", Err("</script>\"".to_owned()));
    rig.canvas.report_action("soon", Ok(()));
    rig.open("https://example.test/");
    rig.canvas.report_action("late", Ok(()));
    rig.wait(rig.canvas.eval("1", None)).unwrap();
    let statuses = rig.view.scripts_with("openclaw:a2ui-action-status");
    assert!(matches!(&statuses[..], [only] if only.contains(r#""error":"</script>\"""#)));
}

#[test]
fn an_action_fails_if_the_listener_that_would_report_on_it_later_panics() {
    let rig = Rig::with(CanvasConfig { manual_action_status: true, ..CanvasConfig::default() });
    let origin = origin_of(&rig.open(PAGE));
    rig.view.post(&origin, true, named("panic"));
    rig.view.post(&origin, true, named("fail"));
    rig.view.runs_script_with(r#"{"id":"fail","ok":false,"#);
    assert_eq!(rig.view.scripts_with(r#"{"id":"panic","ok":false,"#).len(), 1);
}
