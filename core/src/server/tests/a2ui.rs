//! The A2UI page and its socket, with a client that plays the page's part.

use std::time::Duration;

use futures_util::FutureExt;
use serde_json::{Value, json};

use super::client::{self, Socket};
use super::*;
use crate::a2ui::{Engine, Mode};
use crate::events::{Event, EventKind};

const CREATE: &str = r#"{"version":"v0.9","createSurface":{"surfaceId":"main","catalogId":"https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"}}"#;

fn components(components: Value) -> String {
    let update = json!({ "surfaceId": "main", "components": components });
    json!({ "version": "v0.9", "updateComponents": update }).to_string()
}

fn text(text: &str) -> String {
    components(json!([{ "id": "root", "component": "Text", "text": text }]))
}

fn button(action: Value) -> String {
    components(json!([
        { "id": "root", "component": "Button", "child": "label", "action": action },
        { "id": "label", "component": "Text", "text": "Go" },
    ]))
}

fn showing(message: &str) -> Fixture {
    let fixture = Fixture::new();
    fixture.push(&format!("{CREATE}\n{message}"));
    fixture
}

impl Fixture {
    fn push(&self, text: &str) {
        self.host.surfaces().push(text, Mode::Strict).unwrap();
    }

    fn wait<T>(&self, future: impl Future<Output = T>) -> T {
        self.host
            .runtime()
            .block_on(async { tokio::time::timeout(PATIENCE, future).await })
            .unwrap()
    }
}

struct Page {
    socket_url: String,
    socket: Socket,
    first: Value,
    seq: u64,
}

impl Page {
    fn open(showing: &Showing) -> Self {
        let html = client::get(&showing.url()).text();
        let (id, rest) = html.split_once("data-page=\"").unwrap().1.split_once("\">").unwrap();
        let first: Value = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
        let socket_url = scoped(showing, &format!("{SOCKET}?page={id}&frame={}", first["frame"]));
        Self { socket: Socket::open(&socket_url), socket_url, first, seq: 0 }
    }

    fn send(&mut self, mut message: Value) {
        self.seq += 1;
        message["seq"] = self.seq.into();
        self.socket.send(message);
    }

    fn key_of(&self, kind: &str) -> Value {
        let mut nodes = self.first["nodes"].as_array().unwrap().iter();
        nodes.find(|node| node["t"] == kind).unwrap()["k"].clone()
    }

    fn tap(&mut self, id: &str) {
        self.send(json!({ "t": "tap", "k": self.key_of("Button"), "prop": "action", "id": id }));
    }

    /// Applies frames up to the first that holds `needle`.
    fn frame_with(&mut self, needle: &str) -> Value {
        loop {
            let frame = self.socket.json();
            self.socket.send(json!({ "t": "applied", "frame": frame["frame"] }));
            if frame.to_string().contains(needle) {
                return frame;
            }
        }
    }

    /// Reports `frame` as painted, then sends a request and returns the frame with its reply. That
    /// proves that the core has handled the report.
    fn paint(&mut self, frame: &Value) -> Value {
        self.socket.send(json!({ "t": "painted", "frame": frame["frame"] }));
        self.send(json!({ "t": "surfaces" }));
        self.frame_with("replies")
    }
}

#[test]
fn one_response_holds_the_script_and_the_view_under_a_strict_policy() {
    let fixture = showing(&text("Hello"));
    let showing = fixture.show(Scope::A2ui);
    let (page, again) = (client::get(&showing.url()), client::get(&showing.url()));
    let bundle = client::get(&format!("{}a2ui.bundle.js", showing.url())).text();
    assert!(page.text().contains(r#""Hello""#) && page.text().contains(&bundle));
    assert!(!bundle.contains("</script") && !bundle.contains("<!--"));

    let policy = page.header("content-security-policy").unwrap();
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    assert_ne!(again.header("content-security-policy"), Some(policy), "the nonce is used once");
    for file in ["main.js", "catalogs/0.js", "catalogs/x.js"] {
        assert_eq!(client::get(&format!("{}{file}", showing.url())).status, 404);
    }
}

#[test]
fn a_site_without_outside_network_loads_no_outside_pictures() {
    let fixture = Fixture::new();
    let mut options = ShowOptions::default();
    options.site.outside_network = false;
    let showing = fixture.host.show(Scope::A2ui, options).unwrap();
    let page = client::get(&showing.url());
    assert!(!page.header("content-security-policy").unwrap().contains("http"));
}

#[test]
fn an_action_goes_to_the_showing_whose_page_made_it_and_its_status_comes_back() {
    let fixture = showing(&button(json!({ "event": { "name": "go" } })));
    let (first, first_actions) = fixture.show_with_actions(Scope::A2ui);
    let (second, second_actions) = fixture.show_with_actions(Scope::A2ui);
    let (_idle, mut page) = (Page::open(&first), Page::open(&second));
    page.tap("a");
    let (action, delivery) = second_actions.next();
    assert_eq!((&*action.id, &*action.name), ("a", "go"));
    delivery.report(Err("gateway not connected".to_owned()));
    let status = json!([{ "id": "a", "ok": false, "error": "gateway not connected" }]);
    assert_eq!(page.frame_with("statuses")["statuses"], status);
    assert!(first_actions.0.try_recv().is_err());
}

#[test]
fn taps_beyond_the_rate_limit_fail() {
    let action = json!({ "event": { "name": "go", "context": { "n": { "path": "/n" } } } });
    let field = json!([{ "id": "label", "component": "TextField", "label": "", "value": { "path": "/n" } }]);
    let fixture = showing(&(button(action) + &components(field)));
    let (showing, _actions) = fixture.show_with_actions(Scope::A2ui);
    let mut page = Page::open(&showing);
    for n in 0..=200 {
        // Without a new value, each tap would be a repeat of the first.
        page.send(json!({ "t": "input", "k": page.key_of("TextField"), "value": n.to_string() }));
        page.tap(&n.to_string());
    }
    let statuses = &page.frame_with("statuses")["statuses"];
    assert_eq!((&statuses[0]["id"], &statuses[0]["ok"]), (&json!("200"), &json!(false)));
}

#[test]
fn a_link_goes_to_the_listener() {
    struct Links(mpsc::Sender<String>);
    impl Listener for Links {
        fn action(&self, _: Action, _: Delivery) {}
        fn open_url(&self, url: String) {
            self.0.send(url).unwrap();
        }
    }
    let call = json!({ "call": "openUrl", "args": { "url": "https://example.com/" } });
    let fixture = showing(&button(json!({ "functionCall": call })));
    let (sender, links) = mpsc::channel();
    let showing =
        fixture.host.show(Scope::A2ui, ShowOptions::new(Arc::new(Links(sender)))).unwrap();
    let mut page = Page::open(&showing);
    page.tap("a");
    assert_eq!(links.recv_timeout(PATIENCE).unwrap(), "https://example.com/");
}

#[test]
fn the_message_listener_may_call_back_in() {
    let fixture = Fixture::new();
    let (sender, messages) = mpsc::channel();
    let surfaces = Arc::downgrade(fixture.host.surfaces());
    fixture.host.surfaces().on_message(move |json| {
        surfaces.upgrade().unwrap().update(Engine::reset);
        sender.send(json).unwrap();
    });
    let call = json!({ "functionCallId": "1", "callFunction": { "@call": "nothing", "catalogId": "none" } });
    let message = json!({ "version": "1.0", "callRendererFunction": call }).to_string();
    let mut stream = fixture.host.surfaces().stream(Mode::Lenient);
    for chunk in message.as_bytes().chunks(7) {
        stream.feed(chunk);
    }
    assert!(stream.finish().errors.is_empty());
    assert!(messages.recv_timeout(PATIENCE).unwrap().contains("rendererFunctionResponse"));
}

#[test]
fn painted_waits_for_the_last_push_on_a_page_of_that_showing() {
    let fixture = showing(&text("Old"));
    let (showing, other) = (fixture.show(Scope::A2ui), fixture.show(Scope::A2ui));
    let (mut page, mut other_page) = (Page::open(&showing), Page::open(&other));
    fixture.push(&text("New"));
    let mut painted = Box::pin(showing.painted());

    let frame = page.frame_with("New");
    page.paint(&page.first.clone());
    let other_frame = other_page.frame_with("New");
    other_page.paint(&other_frame);
    assert!((&mut painted).now_or_never().is_none());

    let last = page.paint(&frame);
    fixture.wait(painted);
    page.socket.send(json!({ "t": "painted", "frame": last["frame"] }));
    // A push that changes nothing on screen needs no new paint.
    fixture.push(
        r#"{"version":"v0.9","updateDataModel":{"surfaceId":"main","path":"/unused","value":1}}"#,
    );
    fixture.wait(showing.painted());
}

#[test]
fn painted_waits_for_a_page_that_is_still_to_load() {
    let fixture = showing(&text("Early"));
    let showing = fixture.show(Scope::A2ui);
    let mut painted = Box::pin(showing.painted());
    assert!((&mut painted).now_or_never().is_none());
    let mut page = Page::open(&showing);
    page.paint(&page.first.clone());
    fixture.wait(painted);
}

#[test]
fn a_slow_page_gets_changes_merged() {
    let fixture = showing(&text("Start"));
    let showing = fixture.show(Scope::A2ui);
    let mut page = Page::open(&showing);
    for n in 0..100 {
        fixture.push(&text(&format!("Count {n}")));
        fixture.wait(async { tokio::task::yield_now().await });
    }
    let frames = page.frame_with("Count 99")["frame"].as_u64().unwrap()
        - page.first["frame"].as_u64().unwrap();
    assert!(frames <= 4, "{frames} frames");
}

#[test]
fn a_new_socket_takes_the_page_over_from_the_old_one() {
    let fixture = showing(&text("Old"));
    let showing = fixture.show(Scope::A2ui);
    let mut page = Page::open(&showing);
    page.paint(&page.first.clone());
    let mut old = std::mem::replace(&mut page.socket, Socket::open(&page.socket_url));
    old.assert_closed();
    fixture.push(&text("New"));
    page.frame_with("New");
}

#[test]
fn the_app_can_follow_and_close_a_modal() {
    let fixture = showing(&components(json!([
        { "id": "root", "component": "Modal", "trigger": "a", "content": "b" },
        { "id": "a", "component": "Text", "text": "Open" },
        { "id": "b", "component": "Text", "text": "Inside" },
    ])));
    let showing = fixture.show(Scope::A2ui);
    let mut page = Page::open(&showing);
    let open = fixture.host.surfaces().changes();
    assert!(!open.borrow().has_open_modal);
    page.send(json!({ "t": "input", "k": page.key_of("Modal"), "prop": "open", "value": true }));
    client::until(|| open.borrow().has_open_modal);
    assert!(fixture.host.surfaces().update(Engine::close_modal));
    assert!(!open.borrow().has_open_modal);
}

#[test]
fn the_server_goes_on_serving_while_a_push_holds_the_engine() {
    let fixture = showing(&text("Old"));
    fixture.write("index.html", "still here");
    let (a2ui, files) = (fixture.show(Scope::A2ui), fixture.show(Scope::Root));
    let (mut page, leaving) = (Page::open(&a2ui), Page::open(&a2ui));
    fixture.host.surfaces().update(|engine| {
        // Each of these needs the engine, and none may make the server's thread wait for it.
        page.socket.send(json!({ "t": "painted", "frame": 1 }));
        drop(leaving);
        for _ in 0..3 {
            assert!(client::get(&files.url()).text().contains("still here"));
        }
        engine.push(&text("New"), Mode::Strict).unwrap();
    });
    page.frame_with("New");
}

#[test]
fn a_showing_can_have_surfaces_of_its_own_and_its_events_are_pulled() {
    let fixture = showing(&text("The host's"));
    let own = Surfaces::with_clock(fixture.clock.clone());
    let button = json!({ "id": "root", "component": "Button", "child": "a", "action": { "event": { "name": "go" } } });
    let surface = json!({ "surfaceId": "main", "components": [button] });
    own.push(&json!({ "version": "1.0", "createSurface": surface }).to_string(), Mode::Lenient)
        .unwrap();
    let mut options = ShowOptions::default();
    options.site.surfaces = Some(own);
    let showing = fixture.host.show(Scope::A2ui, options).unwrap();
    let mut page = Page::open(&showing);
    page.paint(&page.first.clone());

    page.send(json!({ "t": "tap", "k": page.key_of("Button"), "prop": "action", "id": "read" }));
    let reader = showing.events().reader(EventKind::Action);
    assert!(fixture.wait(reader.ready()));
    let Some(Event::Action { delivery, .. }) = reader.take() else { panic!() };
    delivery.report(Ok(()));
    let frame = page.frame_with("statuses");
    assert_eq!(frame["statuses"], json!([{ "id": "read", "ok": true, "error": "" }]));
    page.paint(&frame);

    fixture.clock.advance(Duration::from_secs(1));
    page.send(json!({ "t": "tap", "k": page.key_of("Button"), "prop": "action", "id": "unread" }));
    assert!(fixture.wait(reader.ready()));
    drop(reader);
    fixture.clock.advance(Duration::from_secs(30));
    page.frame_with("the app is not taking actions");
}
