use std::io::{Read, Write};

use super::client::{Socket, UPGRADE, assert_closed, begin, connect, get, request};
use super::*;
use crate::capability::TOKEN_LIFETIME;

/// The status of a plain request and of an upgrade, under `prefix` and with `headers`.
fn statuses(prefix: &str, headers: &[(&str, &str)]) -> [u16; 2] {
    let upgrade = [headers, &UPGRADE].concat();
    [
        request("GET", &format!("{prefix}{BRIDGE}"), headers).status,
        request("GET", &format!("{prefix}{SOCKET}"), &upgrade).status,
    ]
}

#[test]
fn a_showings_token_opens_http_and_the_socket_by_path_or_by_query() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::A2ui);
    assert!(showing.origin().starts_with("http://127.0.0.1:"));
    assert_eq!(statuses(&scoped(&showing, ""), &[("Origin", &showing.origin())]), [200, 101]);
    let by_query = |path| format!("{}{path}?oc_cap={}", showing.origin(), token(&showing));
    assert_eq!(get(&by_query(BRIDGE)).text(), crate::bridge::BRIDGE_SCRIPT);
    assert_eq!(request("GET", &by_query(SOCKET), &UPGRADE).status, 101);
}

#[test]
fn no_token_and_a_wrong_one_are_refused() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::A2ui);
    assert_eq!(statuses(&showing.origin(), &[]), [401, 401]);
    for wrong in ["nope", &"A".repeat(24), &token(&showing)[1..], &token(&showing).to_lowercase()] {
        assert_eq!(statuses(&with_token(&showing, wrong, ""), &[]), [401, 401], "{wrong}");
    }
    let reply = get(&format!("{}/__openclaw__/a2ui/", showing.origin()));
    assert_eq!(reply.text(), r#"{"error":{"message":"Unauthorized","type":"unauthorized"}}"#);
    assert_eq!(reply.header("www-authenticate"), Some(r#"Capability realm="easel""#));
}

#[test]
fn an_expired_token_is_refused_and_its_open_socket_can_no_longer_act() {
    let fixture = Fixture::new();
    let (showing, actions) = fixture.show_with_actions(Scope::Root);
    let grant = fixture.host.tokens().mint(Scope::Root);
    let prefix = with_token(&showing, grant.token.as_str(), "");
    let mut socket = Socket::open(&format!("{prefix}{SOCKET}"));
    fixture.clock.advance(TOKEN_LIFETIME / 2);
    assert_eq!(statuses(&prefix, &[]), [200, 101]);
    fixture.clock.advance(TOKEN_LIFETIME / 2);
    assert_eq!(statuses(&prefix, &[]), [401, 401]);
    socket.send(r#"{"name":"late"}"#);
    socket.assert_closed();
    assert!(actions.0.try_recv().is_err());
}

#[test]
fn a_page_on_screen_never_meets_a_401_and_its_url_dies_with_it() {
    let fixture = Fixture::new();
    let (showing, standalone) = (fixture.show(Scope::Root), fixture.show(Scope::Host));
    let copied = with_token(&standalone, &token(&showing), "");
    fixture.clock.advance(TOKEN_LIFETIME * 100);
    assert_eq!(statuses(&scoped(&showing, ""), &[]), [200, 101]);
    assert_eq!(statuses(&copied, &[]), [200, 101]);
    drop(showing);
    assert_eq!(statuses(&copied, &[]), [401, 401]);
}

#[test]
fn a_token_for_another_scope_is_refused() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::A2ui);
    for other in [Scope::Root, Scope::Document("a".into()), Scope::Host] {
        let other = fixture.host.tokens().mint(other).token;
        assert_eq!(statuses(&with_token(&showing, other.as_str(), ""), &[]), [401, 401]);
    }
    assert_eq!(get(&scoped(&showing, "/__openclaw__/canvas/")).status, 401);

    let standalone = fixture.show(Scope::Host);
    let root = fixture.host.tokens().mint(Scope::Root).token;
    for path in ["a2ui/", "canvas/documents/a/", "ws?page=1", "ws?doc=a"] {
        let url = with_token(&standalone, root.as_str(), &format!("/__openclaw__/{path}"));
        assert_eq!(request("GET", &url, &UPGRADE).status, 401, "{path}");
    }
}

#[test]
fn a_foreign_host_is_refused() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::A2ui);
    let port = showing.port();
    for host in
        [&format!("evil.test:{port}"), &format!("localhost:{port}"), "127.0.0.1", "127.0.0.1:1"]
    {
        assert_eq!(statuses(&scoped(&showing, ""), &[("Host", host)]), [403, 403], "{host}");
    }
}

#[test]
fn a_request_names_one_server_and_an_absolute_target_counts_before_host() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let url = scoped(&showing, BRIDGE);
    let (own, path) = (showing.origin().replace("http://", ""), url.replace(&showing.origin(), ""));
    for (head, status) in [
        (format!("{path} HTTP/1.1"), "400"),
        (format!("{path} HTTP/1.1\r\nHost: {own}\r\nHost: evil.test"), "400"),
        (format!("http://evil.test{path} HTTP/1.1\r\nHost: {own}"), "403"),
        (format!("{url} HTTP/1.1\r\nHost: evil.test"), "200"),
    ] {
        let (mut stream, mut start) = (connect(&url), [0; 12]);
        stream.write_all(format!("GET {head}\r\n\r\n").as_bytes()).unwrap();
        stream.read_exact(&mut start).unwrap();
        assert_eq!(&start[9..], status.as_bytes(), "{head}");
    }
}

#[test]
fn connections_whose_token_has_died_make_room_for_a_live_one() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Host);
    let url = with_token(&showing, fixture.host.tokens().mint(Scope::Root).token.as_str(), BRIDGE);
    let admitted = |_| {
        let mut stream = connect(&url);
        (begin(&mut stream, "HEAD", &url, &[]).status == 200).then_some(stream)
    };
    let mut hoard: Vec<_> = (0..).map_while(admitted).collect();
    assert_eq!(get(&scoped(&showing, BRIDGE)).status, 503);
    fixture.clock.advance(TOKEN_LIFETIME);
    assert_eq!(get(&scoped(&showing, BRIDGE)).status, 200);
    hoard.iter_mut().for_each(assert_closed);
}

#[test]
fn a_listed_host_name_is_accepted_and_still_needs_the_token() {
    let fixture = Fixture::new();
    let mut options = ShowOptions::default();
    options.site.allowed_hosts.push("Canvas.test".into());
    let showing = fixture.host.show(Scope::Root, options).unwrap();
    let host = [("Host", "canvas.test:8443")];
    assert_eq!(statuses(&scoped(&showing, ""), &host), [200, 101]);
    assert_eq!(statuses(&showing.origin(), &host), [401, 401]);
}

#[test]
fn listening_beyond_loopback_keeps_the_gate() {
    let fixture = Fixture::new();
    let options = ShowOptions { address: [0, 0, 0, 0].into(), ..ShowOptions::default() };
    let showing = fixture.host.show(Scope::Root, options).unwrap();
    assert_eq!(statuses(&scoped(&showing, ""), &[]), [200, 101]);
    assert_eq!(statuses(&showing.origin(), &[]), [401, 401]);
    assert_eq!(statuses(&scoped(&showing, ""), &[("Host", "evil.test")]), [403, 403]);
}

#[test]
fn the_a2ui_page_and_its_socket_stand_behind_the_same_gate() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::A2ui);
    let expired = fixture.host.tokens().mint(Scope::A2ui).token;
    fixture.clock.advance(TOKEN_LIFETIME);
    let other = fixture.host.tokens().mint(Scope::Root).token;
    for (path, headers, admitted) in [("a2ui/", &[][..], 200), ("ws?page=1", &UPGRADE[..], 101)] {
        let path = format!("/__openclaw__/{path}");
        let status = |url: String| request("GET", &url, headers).status;
        assert_eq!(status(scoped(&showing, &path)), admitted);
        assert_eq!(status(showing.origin() + &path), 401);
        for refused in [&"A".repeat(24), expired.as_str(), other.as_str()] {
            assert_eq!(status(with_token(&showing, refused, &path)), 401);
        }
        let foreign = [headers, &[("Host", "evil.test")]].concat();
        assert_eq!(request("GET", &scoped(&showing, &path), &foreign).status, 403);
    }
}

#[test]
fn a_foreign_origin_is_refused_even_with_the_token() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    for origin in ["http://evil.test", "http://127.0.0.1:1", "null"] {
        assert_eq!(statuses(&scoped(&showing, ""), &[("Origin", origin)]), [403, 403], "{origin}");
    }
}

#[test]
fn a_sandboxed_page_on_a_shared_origin_has_its_own_socket_but_not_the_a2ui_pages() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Host);
    assert_eq!(statuses(&scoped(&showing, ""), &[("Origin", "null")]), [200, 101]);
    let headers = [&UPGRADE[..], &[("Origin", "null")]].concat();
    assert_eq!(request("GET", &scoped(&showing, "/__openclaw__/ws?page=1"), &headers).status, 403);
}

#[test]
fn only_reads_are_served_and_never_to_a_service_worker() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let reply = request("POST", &scoped(&showing, BRIDGE), &[]);
    assert_eq!((reply.status, reply.header("allow")), (405, Some("GET, HEAD")));
    assert_eq!(
        request("GET", &scoped(&showing, BRIDGE), &[("Service-Worker", "script")]).status,
        403
    );
    assert_eq!(get(&scoped(&showing, SOCKET)).status, 426);
}

#[test]
fn a_showing_scopes_only_the_paths_that_it_serves() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let path = "/__openclaw__/canvas/a%20b.html?x=1#y";
    let url = showing.url_for(path).unwrap();
    assert_eq!(url, scoped(&showing, path));
    assert_eq!(showing.url_for("/../../__openclaw__/canvas/").unwrap(), showing.url());
    let (backslash, tab) = ("/\\host/__openclaw__/canvas/", "/\t/host/__openclaw__/canvas/");
    for outside in
        ["/__openclaw__/canvas/documents/a/", "/__openclaw__/a2ui/", &url, backslash, tab]
    {
        let error = showing.url_for(outside).unwrap_err().to_string();
        assert!(error.contains("is outside") && !error.contains(&token(&showing)), "{error}");
    }
}
