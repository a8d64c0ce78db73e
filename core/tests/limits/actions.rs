//! The limits on what an agent's page sends through its socket.

use std::sync::{Arc, mpsc};
use std::time::Duration;

use easel_core::Action;
use easel_core::capability::Scope;
use easel_core::server::{Delivery, ShowOptions, Showing};
use serde_json::json;

use crate::support::assert_fails;
use crate::support::client::Socket;
use crate::support::page::{outcome_in, socket_url};
use crate::support::phone::Phone;
use crate::{KIB, capped};

struct Bridge {
    socket: Socket,
    phone: Phone,
    _showing: Showing,
}

impl Bridge {
    /// `hear` gets each action's id, which then counts as delivered.
    fn new(hear: impl Fn(String) + Send + Sync + 'static) -> Self {
        let listener = move |action: Action, delivery: Delivery| {
            hear(action.id);
            delivery.report(Ok(()));
        };
        let phone = Phone::new();
        let showing = phone.host.show(Scope::Root, ShowOptions::new(Arc::new(listener))).unwrap();
        let socket = Socket::open(&socket_url(&showing.url()));
        socket.0.get_ref().set_nodelay(true).unwrap();
        Self { socket, phone, _showing: showing }
    }

    fn send(&mut self, id: usize, context: &str) {
        self.socket.send(json!({"key": id.to_string(), "body": body(id, context)}));
    }

    fn act(&mut self, id: usize, context: &str) -> Result<(), String> {
        self.send(id, context);
        outcome_in(&self.socket.json(), &id.to_string())
    }

    /// Lets enough time pass for a whole burst.
    fn rest(&self) {
        self.phone.clock.advance(Duration::from_secs(10));
    }
}

fn body(id: usize, context: &str) -> String {
    format!(r#"{{"userAction":{{"id":"{id}","name":"tap","context":{context}}}}}"#)
}

#[test]
fn bytes_in_an_action() {
    capped(|| {
        let mut bridge = Bridge::new(drop);
        let context = |bytes: usize| format!("\"{}\"", "x".repeat(bytes - body(0, "\"\"").len()));
        assert_fails(bridge.act(0, &context(256 * KIB + 1)), "262144 bytes");
        bridge.act(1, &context(256 * KIB)).unwrap();
    });
}

#[test]
fn depth_of_an_action() {
    capped(|| {
        let context = |depth: usize| "[".repeat(depth - 2) + &"]".repeat(depth - 2);
        let mut bridge = Bridge::new(drop);
        for depth in [128, 100_000] {
            assert_fails(bridge.act(depth, &context(depth)), "recursion limit");
        }
        bridge.act(0, &context(127)).unwrap();
        // A shell's native channel has it read on the shell's own thread.
        easel_core::bridge::read_action(&body(0, &context(127)), std::time::UNIX_EPOCH).unwrap();
    });
}

#[test]
fn the_rate_of_actions() {
    capped(|| {
        let mut bridge = Bridge::new(drop);
        for (first, allowed) in [(0, 200), (1000, 50)] {
            (first..first + allowed).for_each(|id| bridge.act(id, "1").unwrap());
            assert_fails(bridge.act(first + allowed, "1"), "50 actions a second");
            bridge.phone.clock.advance(Duration::from_secs(1));
        }
    });
}

#[test]
fn actions_that_wait_for_the_listener() {
    capped(|| {
        let (sender, heard) = mpsc::sync_channel(0);
        let mut bridge = Bridge::new(move |id| (0..2).for_each(|_| _ = sender.send(id.clone())));
        bridge.send(0, "1");
        // The listener is now stuck in its first call.
        heard.recv().unwrap();
        for id in 1..=1024 {
            bridge.send(id, "1");
            if id % 128 == 0 {
                // The answer shows that the host has read all before it.
                assert_fails(bridge.act(0, "?"), "not JSON");
                bridge.rest();
            }
        }
        assert_fails(bridge.act(1025, "1"), "1024 actions waiting");
        let waited = heard.iter().skip(1).step_by(2).take(1024);
        assert!(waited.eq((1..=1024).map(|id| id.to_string())));
    });
}

#[test]
fn actions_that_are_remembered() {
    capped(|| {
        let (sender, heard) = mpsc::channel();
        let mut bridge = Bridge::new(move |id| _ = sender.send(id));
        for id in (0..4096).chain([0, 4096, 0]) {
            bridge.act(id, "1").unwrap();
            bridge.rest();
        }
        assert_eq!(heard.try_iter().skip(4096).collect::<Vec<_>>(), ["4096", "0"]);
    });
}
