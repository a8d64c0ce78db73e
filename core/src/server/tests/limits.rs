use std::io::Write;

use tokio_tungstenite::tungstenite::Message;

use super::client::{Socket, assert_closed, begin, connect, get, request, until};
use super::*;
use crate::server::connections::{MAX_CONNECTIONS, descriptor_share};

#[test]
fn connections_without_a_token_cannot_starve_the_page() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let url = scoped(&showing, BRIDGE);
    let mut page = connect(&url);
    assert_eq!(begin(&mut page, "HEAD", &url, &[]).status, 200);

    let mut strangers: Vec<_> = (0..descriptor_share() + 20).map(|_| connect(&url)).collect();
    assert_eq!(get(&url).status, 200);
    assert_eq!(begin(&mut page, "HEAD", &url, &[]).status, 200);
    // Well before its time for headers is up, the oldest stranger has had to make room.
    strangers[0].set_read_timeout(Some(connections::HEADER_TIME / 2)).unwrap();
    assert_closed(&mut strangers[0]);
}

#[test]
fn a_stranger_that_never_ends_its_headers_is_dropped_while_the_page_may_idle() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let url = scoped(&showing, BRIDGE);
    let mut page = connect(&url);
    assert_eq!(begin(&mut page, "HEAD", &url, &[]).status, 200);
    let mut stranger = connect(&url);
    stranger.write_all(b"GET / HTTP/1.1\r\nHost: ").unwrap();
    assert_closed(&mut stranger);
    assert_eq!(begin(&mut page, "HEAD", &url, &[]).status, 200);
}

#[test]
fn a_refused_stranger_is_disconnected() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let reply = get(&format!("{}/", showing.origin()));
    assert_eq!((reply.status, reply.header("connection")), (401, Some("close")));
}

#[test]
fn a_page_that_hoards_connections_is_refused_more_and_harms_no_other() {
    let fixture = Fixture::new();
    let (greedy, other) = (fixture.show(Scope::Root), fixture.show(Scope::A2ui));
    let url = scoped(&greedy, BRIDGE);
    let open = |_| {
        let mut stream = connect(&url);
        assert_eq!(begin(&mut stream, "HEAD", &url, &[]).status, 200);
        stream
    };
    let hoard: Vec<_> = (0..MAX_CONNECTIONS).map(open).collect();
    assert_eq!(get(&url).text(), format!("over the limit of {MAX_CONNECTIONS} connections"));
    assert_eq!(get(&scoped(&other, BRIDGE)).status, 200);
    drop(hoard);
    until(|| get(&url).status == 200);
}

#[test]
fn too_many_headers_are_refused() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    assert_eq!(request("GET", &scoped(&showing, BRIDGE), &[("X", "y"); 200]).status, 431);
}

#[test]
fn an_oversized_frame_closes_the_socket() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let mut socket = Socket::open(&scoped(&showing, SOCKET));
    // The server hangs up on reading the length, so the write itself may fail.
    let _ = socket.0.send(Message::text("x".repeat(crate::server::bridge::MAX_MESSAGE + 1)));
    socket.assert_closed();
}

#[test]
fn a_flood_of_actions_is_refused_by_name_of_the_limit() {
    let fixture = Fixture::new();
    let (showing, actions) = fixture.show_with_actions(Scope::Root);
    let mut socket = Socket::open(&scoped(&showing, SOCKET));
    for id in 0..=200 {
        socket.send(format!(r#"{{"id":"{id}","name":"tap"}}"#));
    }
    let status = socket.json();
    assert_eq!([&status["id"], &status["error"]], ["200", "over the limit of 50 actions a second"]);
    for id in 0..200 {
        assert_eq!(actions.next().0.id, id.to_string());
    }
}
