//! The limits on connections, requests, sockets and watched files.

use std::fs;
use std::io::{Read, Write};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use easel_core::capability::Scope;
use easel_core::server::{ShowOptions, Showing};
use rustix::process::Resource;
use tokio_tungstenite::tungstenite::Message;

use crate::support::client::{
    PATIENCE, Socket, assert_closed, begin, connect, get, request, until,
};
use crate::support::page::socket_url;
use crate::support::phone::Phone;
use crate::support::process::Cap;
use crate::support::wait;
use crate::{KIB, MIB, capped};

/// A host that starts with the 256 descriptors of an iOS app, and so allows 64 connections. The
/// test's own ends of them then have room beside it.
fn iphone() -> Phone {
    let _descriptors = Cap::new(Resource::Nofile, 256);
    Phone::new()
}

fn show(phone: &Phone, scope: Scope) -> Showing {
    phone.host.show(scope, ShowOptions::default()).unwrap()
}

#[test]
fn connections_without_a_token_cannot_starve_the_page() {
    capped(|| {
        let phone = iphone();
        let mut page = wait(phone.show_form());
        let url = phone.view.url();
        let mut strangers: Vec<_> = (0..100).map(|_| connect(&url)).collect();
        for (round, half_a_request) in ["", "GET /", "GET / HTTP/1.1\r\nHost: "].iter().enumerate()
        {
            for stranger in &mut strangers {
                *stranger = connect(&url);
                // It may have been dropped already.
                _ = stranger.write_all(half_a_request.as_bytes());
            }
            assert_eq!(get(&url).status, 200);
            page.reconnect();
            page.tap(&round.to_string());
            page.status(&round.to_string()).unwrap();
            // Well before their time for headers is up, the oldest have had to make room.
            for stranger in &mut strangers[..100 - 64] {
                stranger.set_read_timeout(Some(Duration::from_secs(5))).unwrap();
                assert_closed(stranger);
            }
        }
    });
}

#[test]
fn time_to_show_a_token() {
    capped(|| {
        let phone = Phone::new();
        let showing = show(&phone, Scope::Root);
        let (url, mut page) = (showing.url(), connect(&showing.url()));
        assert_eq!(begin(&mut page, "HEAD", &url, &[]).status, 200);
        let refusal = get(&format!("{}/", showing.origin()));
        assert_eq!((refusal.status, refusal.header("connection")), (401, Some("close")));

        let mut stranger = connect(&url);
        stranger.write_all(b"GET / HTTP/1.1\r\nHost: ").unwrap();
        // Connections are accepted in order, so the stranger's time is running once this is answered.
        assert_eq!(get(&url).status, 200);
        phone.clock.advance(Duration::from_secs(10));
        assert_closed(&mut stranger);
        assert_eq!(begin(&mut page, "HEAD", &url, &[]).status, 200, "a page may idle");
    });
}

#[test]
fn connections_with_a_token() {
    capped(|| {
        let phone = iphone();
        let (greedy, other) = (show(&phone, Scope::Root), show(&phone, Scope::A2ui));
        let url = greedy.url();
        let open = |_| {
            let mut stream = connect(&url);
            assert_eq!(begin(&mut stream, "HEAD", &url, &[]).status, 200);
            stream
        };
        let hoard: Vec<_> = (0..64).map(open).collect();
        let refusal = get(&url);
        assert_eq!((refusal.status, &*refusal.text()), (503, "over the limit of 64 connections"));
        assert_eq!(get(&other.url()).status, 200);
        drop(hoard);
        until(|| get(&url).status == 200);
    });
}

#[test]
fn the_head_of_a_request() {
    capped(|| {
        let phone = Phone::new();
        let showing = show(&phone, Scope::Root);
        let status = |headers: &[_]| request("HEAD", &showing.url(), headers).status;
        // `Host` is one more.
        assert_eq!([status(&[("X", "y"); 99]), status(&[("X", "y"); 100])], [200, 431]);
        assert_eq!(status(&[("X", &"y".repeat(63 * KIB))]), 200);

        let (mut endless, mut reply) = (connect(&showing.url()), [0; 12]);
        let start = "GET / HTTP/1.1\r\nX: ";
        endless
            .write_all((start.to_owned() + &"y".repeat(64 * KIB - start.len())).as_bytes())
            .unwrap();
        endless.read_exact(&mut reply).unwrap();
        assert_eq!(&reply, b"HTTP/1.1 431");
    });
}

#[test]
fn a_socket_message() {
    capped(|| {
        let phone = Phone::new();
        for (scope, query, most) in [(Scope::Root, "", 2 * MIB), (Scope::A2ui, "?page=1", 16 * MIB)]
        {
            let showing = show(&phone, scope);
            let mut socket = Socket::open(&(socket_url(&showing.url()) + query));
            socket.send("x".repeat(most));
            socket.0.send(Message::Ping(Default::default())).unwrap();
            while !socket.0.read().unwrap().is_pong() {}

            // A masked text frame, of which the length is enough.
            let head = [&[0x81, 0xff][..], &(most as u64 + 1).to_be_bytes(), &[0; 4]].concat();
            socket.0.get_mut().write_all(&head).unwrap();
            let farewell = loop {
                if let Message::Close(farewell) = socket.0.read().unwrap() {
                    break farewell.unwrap();
                }
            };
            assert_eq!(u16::from(farewell.code), 1009);
            assert!(farewell.reason.contains(&most.to_string()), "{farewell}");
        }
    });
}

/// What the app hears when the canvas root has `count` things that `make` made.
fn trouble_with(count: usize, make: fn(std::path::PathBuf) -> std::io::Result<()>) -> String {
    let (sender, events) = mpsc::channel();
    let phone = Phone::with(|config| config.on_event = Some(Arc::new(move |e| _ = sender.send(e))));
    let root = phone.state.path().join("canvas");
    fs::create_dir_all(&root).unwrap();
    (0..count).for_each(|name| make(root.join(name.to_string())).unwrap());
    let showing = show(&phone, Scope::Root);
    assert_eq!(get(&showing.url()).status, 200);
    events.recv_timeout(PATIENCE).unwrap().to_string()
}

#[test]
#[cfg(target_os = "linux")]
fn watched_folders() {
    capped(|| assert!(trouble_with(2049, fs::create_dir).contains("limit of 2048 watches")));
}

#[test]
fn files_compared_for_a_reload() {
    capped(|| assert!(trouble_with(20_001, |file| fs::write(file, "")).contains("20000 files")));
}
