use serde_json::{Value, json};

use super::client::Socket;
use super::*;

fn envelope(key: &str, name: &str) -> Value {
    json!({ "key": key, "body": json!({ "userAction": { "id": "same", "name": name } }).to_string() })
}

fn delivered(key: &str) -> Value {
    json!({ "key": key, "id": "same", "ok": true, "error": "" })
}

#[test]
fn an_action_reaches_the_listener_and_its_status_the_page() {
    let fixture = Fixture::new();
    let (showing, actions) = fixture.show_with_actions(Scope::Root);
    let mut socket = Socket::open(&scoped(&showing, SOCKET));
    socket.send(r#"{"userAction":{"id":"1","name":"go","context":{"a":1}}}"#);
    let (action, delivery) = actions.next();
    assert_eq!((&*action.name, &*action.context_json), ("go", r#"{"a":1}"#));
    assert_eq!(delivery.scope(), &Scope::Root);
    delivery.report(Err("gateway not connected".into()));
    assert_eq!(
        socket.json(),
        json!({ "key": null, "id": "1", "ok": false, "error": "gateway not connected" })
    );
}

#[test]
fn an_action_sent_again_after_a_reconnect_is_answered_but_delivered_once() {
    let fixture = Fixture::new();
    let (showing, actions) = fixture.show_with_actions(Scope::Root);
    let mut socket = Socket::open(&scoped(&showing, SOCKET));
    socket.send(envelope("a", "answered while away"));
    socket.send(envelope("b", "answered later"));
    let [(_, first), (_, second)] = [actions.next(), actions.next()];
    drop(socket);
    first.report(Ok(()));

    let mut socket = Socket::open(&scoped(&showing, SOCKET));
    for key in ["a", "b", "c"] {
        socket.send(envelope(key, key));
    }
    assert_eq!(socket.json(), delivered("a"));
    // The page reused its id, and yet this is another action.
    let (third, _delivery) = actions.next();
    assert_eq!(third.name, "c");
    second.report(Ok(()));
    assert_eq!(socket.json(), delivered("b"));
}

#[test]
fn a_listener_that_panics_fails_that_action_and_hears_the_next() {
    let fixture = Fixture::new();
    let listener = |action: Action, delivery: Delivery| {
        assert_eq!(action.name, "fine");
        delivery.report(Ok(()));
    };
    let showing = fixture.host.show(Scope::Root, ShowOptions::new(Arc::new(listener))).unwrap();
    let mut socket = Socket::open(&scoped(&showing, SOCKET));
    socket.send(envelope("a", "boom"));
    socket.send(envelope("b", "fine"));
    assert_eq!(socket.json()["error"], "the app did not take the action");
    assert_eq!(socket.json(), delivered("b"));
}

#[test]
fn in_a_shell_the_socket_carries_no_actions() {
    let fixture = Fixture::new();
    let (listener, actions) = Actions::new();
    let mut options = ShowOptions::new(listener);
    options.site.socket_actions = false;
    let showing = fixture.host.show(Scope::Root, options).unwrap();
    let mut socket = Socket::open(&scoped(&showing, SOCKET));
    socket.send(envelope("a", "go"));
    assert_eq!(socket.json()["error"], "this page may act only through the app's own channel");
    assert!(actions.0.try_recv().is_err());
}

#[test]
fn a_bad_message_gets_its_reason_and_the_socket_stays_open() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    showing.events().read_with(drop);
    let mut socket = Socket::open(&scoped(&showing, SOCKET));
    for (message, reason) in
        [("{", "not JSON"), (r#"{"id":"1"}"#, "no `name`"), (r#"{"name":"a"}"#, "did not take")]
    {
        socket.send(message);
        assert!(socket.json()["error"].as_str().unwrap().contains(reason), "{message}");
    }
}
