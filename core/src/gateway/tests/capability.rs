use std::time::Duration;

use serde_json::json;

use super::mock::{GATEWAY_TIME_MS, Gateway};
use super::phone::{PAGE, Setup};

const MINUTE: Duration = Duration::from_secs(60);

#[tokio::test]
async fn a_plain_path_loads_through_the_scoped_url_with_its_query_and_fragment() {
    let gateway = Gateway::start().await;
    let phone = Setup::new(&gateway).start();
    let advertised = "http://0.0.0.0:18789/__openclaw__/cap/first";
    let mut peer = gateway.admit(json!({"canvasHostUrl": advertised})).await;
    peer.invoke("canvas.present", json!({"url": format!("{PAGE}?a=1#b")})).await;
    assert_eq!(phone.url(), format!("{}{PAGE}?a=1#b", gateway.scoped_url("first")));
}

#[tokio::test]
async fn after_a_long_sleep_a_command_refreshes_the_token_on_its_own_connection() {
    for (method, params) in [
        ("node.canvas.capability.refresh", json!({})),
        ("node.pluginSurface.refresh", json!({"surface": "canvas"})),
    ] {
        let gateway = Gateway::start().await;
        let grant = |token| match method {
            "node.pluginSurface.refresh" => {
                json!({"pluginSurfaceUrls": {"canvas": gateway.scoped_url(token)}})
            }
            _ => json!({"canvasHostUrl": gateway.scoped_url(token)}),
        };
        let phone = Setup::new(&gateway).start();
        let mut hello = grant("first");
        hello["features"] = json!({"methods": [method]});
        let mut peer = gateway.admit(hello).await;
        peer.assert_quiet().await;

        phone.clock.advance_asleep(11 * MINUTE);
        peer.start("1", "canvas.present", json!({"url": PAGE})).await;
        assert_eq!(peer.expect(method).await, params);
        peer.reply(grant("second")).await;
        assert_eq!(peer.result().await["ok"], true);
        assert_eq!(phone.url(), gateway.scoped_url("second") + PAGE);
    }
}

#[tokio::test]
async fn an_idle_node_refreshes_before_the_expiry_that_the_gateway_gave() {
    let gateway = Gateway::start().await;
    let phone = Setup::new(&gateway).start();
    let mut peer = gateway.admit(json!({"canvasHostUrl": gateway.scoped_url("first")})).await;
    peer.assert_quiet().await;
    phone.clock.advance_asleep(9 * MINUTE);
    phone.canvas.set_foreground(false);
    phone.canvas.set_foreground(true);
    peer.expect("node.canvas.capability.refresh").await;
    let in_a_second = GATEWAY_TIME_MS + 9 * 60_000 + 1000;
    peer.reply(json!({"canvasHostUrl": gateway.scoped_url("second"), "canvasCapabilityExpiresAtMs": in_a_second})).await;
    phone.fire_timer(Duration::from_millis(800)).await;
    peer.expect("node.canvas.capability.refresh").await;
}

#[tokio::test]
async fn the_token_of_a_page_on_screen_is_extended_and_replaced_only_once_it_is_dead() {
    let gateway = Gateway::start().await;
    let mut phone = Setup::new(&gateway).start();
    let mut peer = phone.show_page(&gateway).await;
    let next_page = json!({"url": "/__openclaw__/canvas/next.html"});

    phone.clock.advance_asleep(9 * MINUTE);
    peer.start("1", "canvas.navigate", next_page).await;
    assert_eq!(
        gateway.answer_http(200).await,
        "HEAD /__openclaw__/cap/first/__openclaw__/canvas/ HTTP/1.1"
    );
    assert_eq!(peer.result().await["ok"], true);
    assert!(phone.url().starts_with(&gateway.scoped_url("first")));

    phone.clock.advance_asleep(11 * MINUTE);
    peer.start("2", "canvas.navigate", json!({"url": PAGE})).await;
    gateway.answer_http(401).await;
    peer.expect("node.pluginSurface.refresh").await;
    peer.reply(json!({"pluginSurfaceUrls": {"canvas": gateway.scoped_url("second")}})).await;
    assert_eq!(peer.result().await["ok"], true);
    assert_eq!(phone.url(), gateway.scoped_url("second") + PAGE);
    assert!(phone.script_with("replaceState").await.contains(&gateway.scoped_url("second")));
}

#[tokio::test]
async fn a_failed_refresh_keeps_a_live_token_and_names_a_dead_one() {
    for (age, loads) in [(5 * MINUTE, true), (11 * MINUTE, false)] {
        let gateway = Gateway::start().await;
        let phone = Setup::new(&gateway).start();
        let mut peer = gateway.admit(json!({"canvasHostUrl": gateway.scoped_url("first")})).await;
        peer.assert_quiet().await;
        phone.clock.advance_asleep(age);
        peer.start("1", "canvas.present", json!({"url": PAGE})).await;
        peer.expect("node.canvas.capability.refresh").await;
        peer.refuse_with("UNAVAILABLE").await;
        let result = peer.result().await;
        assert_eq!(result["ok"], loads);
        assert_eq!(result.to_string().contains("could not be renewed"), !loads);
    }
}

#[tokio::test]
async fn a_new_connection_brings_its_own_url_or_none_and_moves_the_page_without_a_load() {
    let gateway = Gateway::start().await;
    let mut phone = Setup::new(&gateway).start();
    drop(phone.show_page(&gateway).await);
    phone.skip_retry_pause().await;

    let mut peer = gateway.admit(json!({})).await;
    let refused =
        peer.invoke("canvas.navigate", json!({"url": "/__openclaw__/canvas/next.html"})).await;
    assert_eq!(refused["error"]["code"], "A2UI_HOST_NOT_CONFIGURED");
    drop(peer);
    phone.skip_retry_pause().await;

    let mut peer = gateway.admit(json!({"canvasHostUrl": gateway.scoped_url("third")})).await;
    assert!(phone.script_with("replaceState").await.contains(&gateway.scoped_url("third")));
    assert_eq!(phone.url(), gateway.scoped_url("first") + PAGE);
    peer.invoke("canvas.navigate", json!({"url": PAGE})).await;
    assert_eq!(phone.url(), gateway.scoped_url("third") + PAGE);
}

#[tokio::test]
async fn a_token_that_the_gateway_has_dropped_early_is_refreshed_once_for_each_command() {
    let gateway = Gateway::start().await;
    let phone = Setup::new(&gateway).start();
    let mut peer = gateway.admit(json!({"canvasHostUrl": gateway.scoped_url("dropped")})).await;
    for (token, loads) in [("dropped-too", false), ("second", true)] {
        peer.start(token, "canvas.present", json!({"url": PAGE})).await;
        peer.expect("node.canvas.capability.refresh").await;
        peer.reply(json!({"canvasHostUrl": gateway.scoped_url(token)})).await;
        assert_eq!(peer.result().await["ok"], loads);
        assert_eq!(phone.url(), gateway.scoped_url(token) + PAGE);
    }
}
