//! A store, a handler or a gateway that misbehaves.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt as _, AsyncWriteExt as _};

use super::mock::Gateway;
use super::phone::Setup;
use crate::gateway::{CommandHandler, GatewayError};

fn paired() -> Value {
    json!({"auth": {"deviceToken": "mine"}, "features": {"methods": ["node.pending.pull"]}})
}

fn has_token(setup: &Setup) -> bool {
    setup.store.values.lock().unwrap().values().any(|value| value == "mine")
}

#[tokio::test]
async fn a_device_token_that_a_full_store_refuses_is_used_and_saved_later() {
    let gateway = Gateway::start().await;
    let setup = Setup::new(&gateway);
    let phone = setup.clone().start();
    let mut peer = gateway.accept().await;
    setup.store.full.store(true, Ordering::SeqCst);
    peer.hello(paired()).await;
    peer.expect("node.pending.pull").await;
    drop(peer);
    phone.skip_retry_pause().await;

    let mut peer = gateway.accept().await;
    assert_eq!(peer.connect["auth"], json!({"deviceToken": "mine"}));
    assert!(!has_token(&setup));
    setup.store.full.store(false, Ordering::SeqCst);
    peer.hello(paired()).await;
    peer.expect("node.pending.pull").await;
    assert!(has_token(&setup));
}

#[tokio::test]
async fn a_gateway_that_refuses_everyone_for_a_while_costs_no_pairing() {
    let gateway = Gateway::start().await;
    let phone = Setup::new(&gateway).start();
    drop(gateway.admit(paired()).await);
    phone.skip_retry_pause().await;
    for _ in ["device token", "shared token"] {
        gateway.accept().await.refuse_with("AUTH_UNAUTHORIZED").await;
    }
    phone.refusal().await;
    phone.node.reconnect();
    assert_eq!(gateway.accept().await.connect["auth"], json!({"deviceToken": "mine"}));
}

#[tokio::test]
async fn a_revoked_token_is_not_offered_again_while_approval_is_awaited() {
    let gateway = Gateway::start().await;
    let phone = Setup::new(&gateway).start();
    drop(gateway.admit(paired()).await);
    phone.skip_retry_pause().await;
    gateway.accept().await.refuse_with("AUTH_DEVICE_TOKEN_MISMATCH").await;
    gateway.accept().await.refuse_with("PAIRING_REQUIRED").await;
    phone.skip_retry_pause().await;
    assert_eq!(gateway.accept().await.connect["auth"], json!({"token": "shared"}));
}

#[tokio::test]
async fn a_handler_that_panics_fails_that_command_alone() {
    struct Brittle;
    impl CommandHandler for Brittle {
        fn handle(
            &self,
            command: String,
            _: Option<String>,
        ) -> BoxFuture<'static, Result<Option<String>, GatewayError>> {
            assert_eq!(command, "later");
            Box::pin(async { panic!("the app has a bug") })
        }
    }
    let gateway = Gateway::start().await;
    let mut setup = Setup::new(&gateway);
    setup.config.commands = vec!["now".into(), "later".into()];
    setup.handler = Some(Arc::new(Brittle));
    let _phone = setup.start();
    let mut peer = gateway.admit(paired()).await;
    peer.expect("node.pending.pull").await;
    peer.reply(json!({"actions": [{"id": "queued", "command": "later"}]})).await;
    peer.expect("node.pending.ack").await;
    for command in ["now", "later"] {
        let error = peer.invoke(command, Value::Null).await["error"].take();
        assert_eq!(error["message"], "UNAVAILABLE: the app's handler panicked");
    }
}

#[tokio::test]
async fn a_gateway_that_ticks_but_has_stopped_reading_is_left() {
    let gateway = Gateway::start().await;
    let phone = Setup::new(&gateway).start();
    let (tick, limit) = (Duration::from_millis(400), Duration::from_secs(1));
    let mut peer = gateway.admit(json!({"policy": {"tickIntervalMs": 400}})).await;
    // The timers for silence and for a write have the same limit. Starting them at different times
    // lets the test tell them apart.
    phone.wait_for_timer(limit).await;
    phone.clock.advance(tick);
    let keep_ticking = async {
        // The write has begun.
        phone.wait_for_timer(limit).await;
        phone.clock.advance(tick);
        peer.event("tick", json!({})).await;
        // The tick has restarted the timer for silence.
        phone.wait_for_timer(limit).await;
        phone.fire_timer(limit - tick).await;
    };
    // The payload is more than the sockets' buffers hold.
    let payload = "1".repeat(12 << 20);
    let (sent, ()) = tokio::join!(phone.node.send_event("big", Some(&payload)), keep_ticking);
    assert!(matches!(sent, Err(GatewayError::Offline { .. })));
    assert_eq!(phone.retry_reason().await, "the gateway has stopped reading");
    phone.skip_retry_pause().await;
    gateway.admit(json!({})).await.assert_quiet().await;
}

#[tokio::test]
async fn a_server_that_is_no_gateway_is_named_for_what_it_did_and_tried_again() {
    let switching = "HTTP/1.1 101 Switching Protocols\r\n";
    for (answer, reason) in [
        ("HTTP/1.1 502 Bad Gateway\r\n\r\n".to_owned(), "HTTP 502"),
        (format!("{switching}Sec-WebSocket-Accept: {}\r\n\r\n", "A".repeat(400)), "no WebSocket"),
        (format!("{switching}{}", "X: y\r\n".repeat(11_000)), "over 64 KiB"),
        ("SSH-2.0\r\n\r\n".to_owned(), "not HTTP"),
    ] {
        let gateway = Gateway::start().await;
        let phone = Setup::new(&gateway).start();
        let mut stream = gateway.accept_tcp().await;
        stream.read_u8().await.unwrap();
        stream.write_all(answer.as_bytes()).await.unwrap();
        let heard = phone.retry_reason().await;
        assert!(heard.contains(reason), "{heard}");
        phone.skip_retry_pause().await;
        gateway.admit(json!({})).await.assert_quiet().await;
    }
}

#[tokio::test]
async fn taps_past_what_an_outage_can_hold_are_refused_by_name_of_the_limit() {
    let gateway = Gateway::start().await;
    let mut phone = Setup::new(&gateway).start();
    let mut peer = phone.show_page(&gateway).await;
    phone.tap("unanswered", json!({}));
    peer.agent_request().await;
    for id in 0..=1024 {
        // This keeps the taps under their rate limit without timing out the unanswered one.
        phone.clock.advance_asleep(Duration::from_millis(20));
        phone.tap(&format!("tap-{id}"), json!({}));
    }
    assert!(phone.script_with("tap-1024").await.contains("limit of 1024 actions waiting"));
}
