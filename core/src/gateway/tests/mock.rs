//! A gateway that does nothing until its test tells it to.

use futures_util::{SinkExt as _, StreamExt as _};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, AsyncRead, AsyncWrite, AsyncWriteExt as _, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

use super::soon;

pub const GATEWAY_TIME_MS: u64 = 1_700_000_000_000;

pub trait Stream: AsyncRead + AsyncWrite + Unpin {}
impl<T: AsyncRead + AsyncWrite + Unpin> Stream for T {}

pub struct Gateway {
    listener: TcpListener,
    pub port: u16,
}

impl Gateway {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        Self { port: listener.local_addr().unwrap().port(), listener }
    }

    pub fn url(&self) -> String {
        format!("ws://127.0.0.1:{}", self.port)
    }

    pub fn scoped_url(&self, token: &str) -> String {
        format!("http://127.0.0.1:{}/__openclaw__/cap/{token}", self.port)
    }

    pub async fn accept_tcp(&self) -> TcpStream {
        let (stream, _) = soon(self.listener.accept()).await.unwrap();
        stream.set_nodelay(true).unwrap();
        stream
    }

    /// The next client, once it has answered the challenge.
    pub async fn accept(&self) -> Peer {
        Peer::challenge(self.accept_tcp().await).await
    }

    /// Lets the next client in, with these fields in place of a plain hello's.
    pub async fn admit(&self, fields: Value) -> Peer {
        let mut peer = self.accept().await;
        peer.hello(fields).await;
        peer
    }

    /// Answers the next HTTP request, and returns its first line.
    pub async fn answer_http(&self, status: u16) -> String {
        let mut stream = BufReader::new(self.accept_tcp().await);
        let mut line = String::new();
        stream.read_line(&mut line).await.unwrap();
        stream.write_all(format!("HTTP/1.1 {status} X\r\n\r\n").as_bytes()).await.unwrap();
        line.trim().to_owned()
    }
}

/// One client's connection.
pub struct Peer {
    socket: WebSocketStream<Box<dyn Stream>>,
    /// The params of its `connect`.
    pub connect: Value,
    last_id: Value,
}

impl Peer {
    pub async fn challenge(stream: impl Stream + 'static) -> Self {
        let socket =
            tokio_tungstenite::accept_async(Box::new(stream) as Box<dyn Stream>).await.unwrap();
        let mut peer = Self { socket, connect: Value::Null, last_id: Value::Null };
        peer.event("connect.challenge", json!({"nonce": "the-nonce", "ts": GATEWAY_TIME_MS})).await;
        peer.connect = peer.expect("connect").await;
        peer
    }

    pub async fn hello(&mut self, fields: Value) {
        let mut hello = json!({
            "type": "hello-ok",
            "protocol": 4,
            "server": {"version": "mock"},
            "snapshot": {"sessionDefaults": {"mainSessionKey": "agent:main:main"}},
        });
        hello.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.reply(hello).await;
    }

    pub async fn send(&mut self, text: impl ToString) {
        self.socket.send(Message::text(text.to_string())).await.unwrap();
    }

    pub async fn event(&mut self, event: &str, payload: Value) {
        self.send(json!({"type": "event", "event": event, "payload": payload})).await;
    }

    /// The params of the client's next request, which must be this one.
    pub async fn expect(&mut self, method: &str) -> Value {
        let message = soon(self.socket.next()).await.unwrap().unwrap();
        let mut request: Value = serde_json::from_str(message.to_text().unwrap()).unwrap();
        assert_eq!(
            (&request["type"], &request["method"]),
            (&json!("req"), &json!(method)),
            "{request}"
        );
        self.last_id = request["id"].take();
        request["params"].take()
    }

    /// Answers the last request.
    pub async fn reply(&mut self, payload: Value) {
        self.send(json!({"type": "res", "id": self.last_id, "ok": true, "payload": payload})).await;
    }

    pub async fn refuse(&mut self, error: Value) {
        self.send(json!({"type": "res", "id": self.last_id, "ok": false, "error": error})).await;
    }

    pub async fn refuse_with(&mut self, code: &str) {
        self.refuse(json!({"code": "INVALID_REQUEST", "message": "no", "details": {"code": code}}))
            .await;
    }

    pub async fn start(&mut self, id: &str, command: &str, params: Value) {
        let params = (!params.is_null()).then(|| params.to_string());
        self.event(
            "node.invoke.request",
            json!({"id": id, "command": command, "paramsJSON": params}),
        )
        .await;
    }

    pub async fn result(&mut self) -> Value {
        let result = self.expect("node.invoke.result").await;
        self.reply(json!({"ok": true})).await;
        result
    }

    pub async fn invoke(&mut self, command: &str, params: Value) -> Value {
        self.start(&uuid::Uuid::new_v4().to_string(), command, params).await;
        self.result().await
    }

    /// Shows that the client has sent nothing else: the next frame answers a new command.
    pub async fn assert_quiet(&mut self) {
        assert_eq!(self.invoke("no.such.command", Value::Null).await["ok"], false);
    }

    pub async fn hang_up(mut self, reason: &str) {
        let close = CloseFrame { code: 1008.into(), reason: reason.into() };
        self.socket.close(Some(close)).await.unwrap();
    }

    /// What the client's next tap tells the agent.
    pub async fn agent_request(&mut self) -> Value {
        let event = self.expect("node.event").await;
        assert_eq!(event["event"], "agent.request");
        serde_json::from_str(event["payloadJSON"].as_str().unwrap()).unwrap()
    }

    pub async fn closed(&mut self) {
        while let Some(Ok(message)) = soon(self.socket.next()).await {
            assert!(message.is_close(), "{message}");
        }
    }
}
