use super::*;
use crate::lock;

const REMOTE: &str = "/__openclaw__/canvas/remote.html";

fn scoped(token: impl std::fmt::Display) -> String {
    format!("https://gw.test/__openclaw__/cap/{token}")
}

fn on_gateway() -> Rig {
    let rig = Rig::new();
    rig.canvas.set_gateway_url(Some(&scoped("first"))).unwrap();
    rig
}

#[test]
fn a_page_is_moved_to_each_new_token_and_may_still_act_and_follow_its_old_links() {
    let rig = on_gateway();
    rig.open(REMOTE);
    for token in 0..20 {
        rig.canvas.set_gateway_url(Some(&scoped(token))).unwrap();
    }
    rig.canvas.set_gateway_url(Some(&scoped(19))).unwrap();
    rig.wait(rig.canvas.eval("1", None)).unwrap();
    assert_eq!((rig.view.scripts_with("replaceState").len(), rig.view.loads().len()), (20, 1));
    rig.view.post("null", true, json!({"name": "still"}));
    rig.app.actions_until("still");
    for token in ["first", "18", "19"] {
        assert!(rig.view.attachment().allow_navigation(&(scoped(token) + REMOTE), true, true));
    }
    rig.open(&format!("{REMOTE}#part"));
    assert_eq!(rig.view.loads().len(), 1);
}

#[test]
fn another_gateways_token_never_reaches_the_page() {
    let rig = on_gateway();
    rig.open(REMOTE);
    for other in ["https://other.test", "https://gw.test/other", "http://gw.test"] {
        rig.canvas.set_gateway_url(Some(&format!("{other}/__openclaw__/cap/foreign"))).unwrap();
    }
    rig.wait(rig.canvas.eval("1", None)).unwrap();
    assert!(rig.view.scripts_with("foreign").is_empty() && rig.view.loads().len() == 1);
}

#[test]
fn a_page_that_an_outage_kept_from_loading_loads_with_the_next_token() {
    let rig = on_gateway();
    rig.view.hold_loads(true);
    rig.canvas.set_target(REMOTE).unwrap();
    // A refused token is tried once more before the canvas gives up.
    for attempt in 0..2 {
        let load = rig.view.load(attempt).0;
        rig.view.send(ViewEvent::Failed { load, status: Some(401), reason: String::new() });
    }
    rig.app.hears_problem("HTTP 401");
    rig.canvas.set_gateway_url(Some(&scoped("second"))).unwrap();
    assert_eq!(rig.view.load(2).1, scoped("second") + REMOTE);

    rig.canvas.set_gateway_url(None).unwrap();
    let rotated = FakeView::attach(&rig.canvas);
    rig.app.hears_problem("did not advertise");
    assert!(!lock(&rotated.effects).iter().any(|effect| matches!(effect, Effect::Load { .. })));
    rig.canvas.set_gateway_url(Some(&scoped("third"))).unwrap();
    assert_eq!(rotated.load(0).1, scoped("third") + REMOTE);
}

#[test]
fn a_page_that_is_in_use_while_a_picture_hangs_is_moved_and_not_loaded_again() {
    let rig = on_gateway();
    rig.view.hold_loads(true);
    rig.canvas.set_target(REMOTE).unwrap();
    let (load, url) = rig.view.load(0);
    rig.view.send(ViewEvent::Started { load, url });
    rig.clock.advance(std::time::Duration::from_secs(5));
    rig.wait(rig.canvas.eval("1", None)).unwrap();
    rig.canvas.set_gateway_url(Some(&scoped("second"))).unwrap();
    rig.view.runs_script_with("replaceState");
    assert_eq!(rig.view.loads().len(), 1);
}
