//! The rest of the app has used up the process's descriptors.

use std::fs::{self, File};
use std::sync::{Arc, mpsc};

use easel_core::capability::Scope;
use easel_core::server::ShowOptions;
use rustix::process::Resource;
use serde_json::json;

use crate::support::client::{PATIENCE, Socket, get, is_listening, until};
use crate::support::mock::Gateway;
use crate::support::page::socket_url;
use crate::support::phone::{Phone, gateway_at, node_state};
use crate::support::process::{Cap, in_own_process};
use crate::support::{assert_fails, wait};

const CAUSE: &str = "Too many open files";

/// No descriptor can be opened, even in place of one that is closed meanwhile.
fn exhaust() -> Cap {
    Cap::new(Resource::Nofile, 0)
}

#[test]
fn a_document_is_neither_damaged_nor_missing_nor_taken_from_the_gateway() {
    in_own_process(|| {
        wait(async {
            let phone = Phone::new();
            phone.canvas.set_gateway_url(Some("https://gw.test/__openclaw__/cap/a")).unwrap();
            let (url, other) = (phone.show("a", "first").await, phone.write("b", "b").unwrap());
            let exhausted = exhaust();
            let error = phone.documents().get("a").unwrap_err().to_string();
            assert!(error.starts_with("cannot read") && error.contains(CAUSE), "{error}");
            assert_fails(phone.documents().list(), CAUSE);
            assert_fails(phone.write("a", "second"), CAUSE);
            assert_fails(phone.canvas.navigate(&other, None).await, CAUSE);

            drop(exhausted);
            assert!(phone.view.loads() == 1 && get(&url).text().ends_with("first"));
            phone.canvas.navigate(&other, None).await.unwrap();
            assert_eq!(get(&phone.view.url()).status, 200);
        });
    });
}

#[test]
fn a_port_that_could_not_be_opened_again_returns_by_itself() {
    in_own_process(|| {
        let phone = Phone::new();
        wait(phone.show("a", "first"));
        phone.canvas.set_foreground(false);
        let exhausted = exhaust();
        phone.canvas.set_foreground(true);
        phone.app.hears_problem(CAUSE);

        drop(exhausted);
        phone.clock.advance(std::time::Duration::from_millis(500));
        until(|| is_listening(&phone.view.url()) && get(&phone.view.url()).status == 200);
    });
}

#[test]
fn live_reload_that_could_not_start_catches_up() {
    in_own_process(|| {
        let (sender, events) = mpsc::channel();
        let phone = Phone::with(|config| {
            config.on_event = Some(Arc::new(move |event| drop(sender.send(event))));
        });
        let root = phone.state.path().join("canvas");
        fs::create_dir(&root).unwrap();
        let _cap = Cap::new(Resource::Nofile, 64);
        let mut hoard: Vec<_> = std::iter::from_fn(|| File::open("/dev/null").ok()).collect();
        // Leave enough for the port on both loopback addresses.
        hoard.truncate(hoard.len() - 2);
        let showing = phone.host.show(Scope::Root, ShowOptions::default()).unwrap();
        assert!(events.recv_timeout(PATIENCE).unwrap().to_string().contains(CAUSE));

        drop(hoard);
        let mut socket = Socket::open(&socket_url(&showing.url()));
        for version in ["first", "second"] {
            fs::write(root.join("index.html"), version).unwrap();
            assert_eq!(socket.text(), "reload");
        }
    });
}

#[test]
fn a_node_says_why_it_cannot_connect_and_then_does() {
    in_own_process(|| {
        wait(async {
            let (phone, gateway) = (Phone::new(), Gateway::start().await);
            let exhausted = exhaust();
            let node = phone.start_node(gateway_at(gateway.url()));
            node_state(&node, CAUSE).await;
            drop(exhausted);
            node.reconnect();
            gateway.admit(json!({})).await.assert_quiet().await;
        });
    });
}
