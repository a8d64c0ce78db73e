use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::mock::{Gateway, Peer};
use super::phone::{Phone, Setup};
use super::soon;
use crate::gateway::{CommandHandler, GatewayError};

type Answer = oneshot::Sender<Result<Option<String>, GatewayError>>;
type Calls = mpsc::UnboundedReceiver<(Option<String>, Answer)>;

/// Hands each `camera.snap` to the test.
struct Camera(mpsc::UnboundedSender<(Option<String>, Answer)>);

impl CommandHandler for Camera {
    fn handle(
        &self,
        command: String,
        params: Option<String>,
    ) -> BoxFuture<'static, Result<Option<String>, GatewayError>> {
        assert_eq!(command, "camera.snap");
        let (answer, answered) = oneshot::channel();
        self.0.send((params, answer)).unwrap();
        Box::pin(async { answered.await.unwrap() })
    }
}

async fn with_camera(gateway: &Gateway, hello: Value) -> (Phone, Peer, Calls) {
    let (sender, calls) = mpsc::unbounded_channel();
    let mut setup = Setup::new(gateway);
    (setup.config.commands, setup.config.capabilities) =
        (vec!["camera.snap".into()], vec!["camera".into()]);
    setup.handler = Some(Arc::new(Camera(sender)));
    (setup.start(), gateway.admit(hello).await, calls)
}

async fn next_call(calls: &mut Calls) -> (Option<String>, Answer) {
    soon(calls.recv()).await.unwrap()
}

#[tokio::test]
async fn a_canvas_command_gets_openclaws_result_or_error() {
    let gateway = Gateway::start().await;
    let phone = Setup::new(&gateway).start();
    let mut peer = gateway.admit(json!({})).await;
    peer.start("1", "canvas.eval", json!({"javaScript": "1+1"})).await;
    let expected = json!({"id": "1", "nodeId": phone.node.device_id(), "ok": true, "payloadJSON": r#"{"result":"2"}"#});
    assert_eq!(peer.result().await, expected);

    let unknown = json!({"code": "INVALID_REQUEST", "message": "INVALID_REQUEST: unknown command"});
    assert_eq!(peer.invoke("camera.snap", Value::Null).await["error"], unknown);
    phone.canvas.set_foreground(false);
    assert_eq!(
        peer.invoke("canvas.hide", Value::Null).await["error"]["code"],
        "NODE_BACKGROUND_UNAVAILABLE"
    );
}

#[tokio::test]
async fn the_apps_own_command_shares_the_connection_without_holding_up_the_canvas() {
    let gateway = Gateway::start().await;
    let (_phone, mut peer, mut calls) = with_camera(&gateway, json!({})).await;
    assert_eq!(peer.connect["caps"], json!(["canvas", "camera"]));
    assert_eq!(peer.connect["commands"][8], "camera.snap");
    peer.start("slow", "camera.snap", json!({"facing": "front"})).await;
    peer.start("slow", "camera.snap", json!({"facing": "repeat"})).await;
    let (params, answer) = next_call(&mut calls).await;
    assert_eq!(params.unwrap(), r#"{"facing":"front"}"#);
    assert_eq!(peer.invoke("canvas.hide", Value::Null).await["ok"], true);
    answer.send(Ok(Some("[1]".into()))).unwrap();
    assert_eq!(peer.result().await["payloadJSON"], "[1]");
    assert!(calls.is_empty());
}

#[tokio::test]
async fn the_apps_failures_reach_the_agent_and_spare_the_connection() {
    let gateway = Gateway::start().await;
    let (_phone, mut peer, mut calls) =
        with_camera(&gateway, json!({"policy": {"maxPayload": 1000}})).await;
    let cases = [
        (
            Err(GatewayError::rejected("CAMERA_DISABLED", "turn it on")),
            "CAMERA_DISABLED",
            "turn it on",
        ),
        (Ok(Some("not json".to_owned())), "UNAVAILABLE", "not JSON"),
        (Ok(Some(json!("x".repeat(1000)).to_string())), "UNAVAILABLE", "limit of 1000"),
    ];
    for (outcome, code, message) in cases {
        peer.start(message, "camera.snap", Value::Null).await;
        next_call(&mut calls).await.1.send(outcome).unwrap();
        let error = peer.result().await["error"].take();
        assert_eq!(error["code"], code);
        assert!(error["message"].as_str().unwrap().contains(message), "{error}");
    }
}

#[tokio::test]
async fn a_command_is_dropped_on_cancel_timeout_or_disconnect() {
    let gateway = Gateway::start().await;
    let (phone, mut peer, mut calls) = with_camera(&gateway, json!({})).await;
    peer.start("1", "camera.snap", Value::Null).await;
    let (_, mut answer) = next_call(&mut calls).await;
    peer.event("node.invoke.cancel", json!({"invokeId": "1"})).await;
    soon(answer.closed()).await;
    peer.assert_quiet().await;

    peer.event(
        "node.invoke.request",
        json!({"id": "2", "command": "camera.snap", "timeoutMs": 20}),
    )
    .await;
    let (_, answer) = next_call(&mut calls).await;
    // The node gives up a tenth sooner than the gateway would.
    phone.fire_timer(Duration::from_millis(18)).await;
    assert_eq!(peer.result().await["error"]["code"], "TIMEOUT");
    assert!(answer.is_closed());

    peer.start("3", "camera.snap", Value::Null).await;
    let (_, mut answer) = next_call(&mut calls).await;
    drop(peer);
    soon(answer.closed()).await;
}

#[tokio::test]
async fn a_flood_of_commands_is_refused_by_name_of_the_limit() {
    let gateway = Gateway::start().await;
    let (_phone, mut peer, _calls) = with_camera(&gateway, json!({})).await;
    for id in 0..=256 {
        peer.start(&id.to_string(), "camera.snap", Value::Null).await;
    }
    let result = peer.result().await;
    assert_eq!(result["id"], "256");
    assert!(result["error"]["message"].as_str().unwrap().contains("limit of 256"));
}

#[tokio::test]
async fn the_background_queue_runs_in_the_foreground_and_once_even_if_its_ack_is_lost() {
    let gateway = Gateway::start().await;
    let hello = json!({"features": {"methods": ["node.pending.pull"]}});
    let queued =
        |id: &str| json!({"id": id, "command": "camera.snap", "paramsJSON": json!(id).to_string()});
    let (phone, mut peer, mut calls) = with_camera(&gateway, hello.clone()).await;
    peer.expect("node.pending.pull").await;
    phone.canvas.set_foreground(false);
    peer.reply(json!({"actions": [queued("a")]})).await;
    peer.assert_quiet().await;
    // The node may write that answer a moment before it looks at the queue.
    phone.let_host_yield().await;
    assert!(calls.is_empty());

    phone.canvas.set_foreground(true);
    peer.expect("node.pending.pull").await;
    peer.reply(json!({"actions": [queued("a")]})).await;
    next_call(&mut calls).await.1.send(Ok(None)).unwrap();
    assert_eq!(peer.expect("node.pending.ack").await, json!({"ids": ["a"]}));
    drop(peer);
    phone.skip_retry_pause().await;

    let mut peer = gateway.admit(hello).await;
    peer.expect("node.pending.pull").await;
    peer.reply(json!({"actions": [queued("a"), queued("b")]})).await;
    assert_eq!(peer.expect("node.pending.ack").await, json!({"ids": ["a"]}));
    peer.reply(json!({})).await;
    assert_eq!(next_call(&mut calls).await.0.unwrap(), r#""b""#);
}
