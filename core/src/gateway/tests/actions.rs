use std::time::Duration;

use serde_json::json;

use super::mock::Gateway;
use super::phone::Setup;
use crate::gateway::GatewayError;

#[tokio::test]
async fn a_tap_wakes_the_agent_and_the_page_hears_that_it_did() {
    let gateway = Gateway::start().await;
    let mut phone = Setup::new(&gateway).start();
    let mut peer = phone.show_page(&gateway).await;
    phone.tap("tap-1", json!({"size": "L"}));
    let message = format!(
        "CANVAS_A2UI action=buy session=agent:main:main surface=main component=- host=Ada_s_phone \
         instance={} ctx={{\"size\":\"L\"}} default=update_canvas",
        &phone.node.device_id().unwrap()[..12]
    );
    let expected = json!({"message": message, "sessionKey": "agent:main:main", "deliver": false, "key": "tap-1"});
    assert_eq!(peer.agent_request().await, expected);
    peer.reply(json!({"ok": true})).await;
    assert!(phone.script_with("tap-1").await.contains(r#""ok":true"#));
}

#[tokio::test]
async fn taps_during_a_short_outage_arrive_once_and_in_order() {
    let gateway = Gateway::start().await;
    let mut setup = Setup::new(&gateway);
    setup.config.session_key = Some("shop".into());
    let phone = setup.start();
    drop(phone.show_page(&gateway).await);
    phone.retry_reason().await;
    phone.tap("tap-1", json!({}));
    phone.tap("tap-2", json!({}));
    let mut peer = gateway.admit(json!({})).await;
    for id in ["tap-1", "tap-2"] {
        let request = peer.agent_request().await;
        assert_eq!((&request["key"], &request["sessionKey"]), (&json!(id), &json!("shop")));
        peer.reply(json!({"ok": true})).await;
    }
    peer.assert_quiet().await;
}

#[tokio::test]
async fn a_tap_ends_the_pause_before_the_next_attempt() {
    let gateway = Gateway::start().await;
    let phone = Setup::new(&gateway).start();
    drop(phone.show_page(&gateway).await);
    phone.retry_reason().await;
    phone.tap("tap-1", json!({}));
    assert_eq!(gateway.admit(json!({})).await.agent_request().await["key"], "tap-1");
}

#[tokio::test]
async fn a_tap_during_a_long_outage_fails_in_the_page_and_is_never_sent() {
    let gateway = Gateway::start().await;
    let mut phone = Setup::new(&gateway).start();
    drop(phone.show_page(&gateway).await);
    phone.retry_reason().await;
    phone.tap("tap-1", json!({}));
    phone.fire_timer(Duration::from_secs(10)).await;
    assert!(phone.script_with("tap-1").await.contains("gateway not connected"));
    gateway.admit(json!({})).await.assert_quiet().await;
}

#[tokio::test]
async fn device_sleep_does_not_count_against_a_taps_wait_for_a_connection() {
    let gateway = Gateway::start().await;
    let mut phone = Setup::new(&gateway).start();
    let mut peer = phone.show_page(&gateway).await;
    phone.tap("tap-1", json!({}));
    peer.agent_request().await;
    phone.tap("tap-2", json!({}));
    peer.assert_quiet().await;

    phone.clock.advance_asleep(Duration::from_secs(3600));
    drop(peer);
    assert!(phone.script_with("tap-1").await.contains("did not answer"));
    phone.wait_for_timer(Duration::from_secs(10)).await;
    assert_eq!(gateway.admit(json!({})).await.agent_request().await["key"], "tap-2");
}

#[tokio::test]
async fn a_tap_that_may_have_arrived_is_reported_and_not_repeated() {
    let gateway = Gateway::start().await;
    let mut phone = Setup::new(&gateway).start();
    let mut peer = phone.show_page(&gateway).await;
    phone.tap("tap-1", json!({}));
    peer.agent_request().await;
    drop(peer);
    phone.skip_retry_pause().await;
    let mut peer = gateway.admit(json!({})).await;
    assert!(phone.script_with("tap-1").await.contains("did not answer"));
    peer.assert_quiet().await;
}

#[tokio::test]
async fn a_tap_that_the_gateway_would_drop_in_silence_fails_in_the_page() {
    let gateway = Gateway::start().await;
    let mut phone = Setup::new(&gateway).start();
    let mut peer = phone.show_page(&gateway).await;
    phone.tap("tap-1", json!({"text": "😀".repeat(10_000)}));
    assert!(phone.script_with("tap-1").await.contains("limit is 20000"));
    peer.assert_quiet().await;
}

#[tokio::test]
async fn a_new_node_keeps_the_canvas_when_the_old_one_is_dropped() {
    let (gateway, other) = (Gateway::start().await, Gateway::start().await);
    let mut phone = Setup::new(&gateway).start();
    let _old_peer = phone.show_page(&gateway).await;
    phone.node = Setup::new(&other).node_for(&phone.canvas).unwrap();
    let mut peer = other.admit(json!({})).await;
    phone.tap("tap-1", json!({}));
    assert_eq!(peer.agent_request().await["key"], "tap-1");
}

#[tokio::test]
async fn an_event_that_the_gateway_does_not_know_is_an_error() {
    let gateway = Gateway::start().await;
    let phone = Setup::new(&gateway).start();
    let gateway_side = async {
        let mut peer = gateway.admit(json!({})).await;
        assert_eq!(peer.expect("node.event").await, json!({"event": "nope", "payloadJSON": "{}"}));
        peer.reply(json!({"ok": true, "handled": false, "reason": "unsupported_event"})).await;
        peer
    };
    let (sent, _peer) = tokio::join!(phone.node.send_event("nope", Some("{}")), gateway_side);
    assert_eq!(
        sent,
        Err(GatewayError::rejected("NOT_HANDLED", "the gateway ignored nope: unsupported_event"))
    );
}
