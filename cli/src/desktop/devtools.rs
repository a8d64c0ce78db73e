//! A client of the Chrome DevTools Protocol over a pipe: JSON messages, each ended by a NUL.

use std::collections::HashMap;

use anyhow::{Context as _, Result, bail};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, AsyncWriteExt as _, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};

/// Something that the browser announced.
pub struct Event {
    pub method: String,
    pub params: Value,
    /// The session that it came from, or `None` for the browser itself.
    pub session: Option<String>,
}

/// A way to call the browser, or one of its pages.
#[derive(Clone)]
pub struct DevTools {
    calls: mpsc::UnboundedSender<(Value, oneshot::Sender<Value>)>,
    session: Option<String>,
}

impl DevTools {
    /// The events end when the browser does.
    pub fn connect(
        input: ChildStdin,
        output: ChildStdout,
    ) -> (Self, mpsc::UnboundedReceiver<Event>) {
        let (calls, outgoing) = mpsc::unbounded_channel();
        let (events, incoming) = mpsc::unbounded_channel();
        tokio::spawn(exchange(input, output, outgoing, events));
        (Self { calls, session: None }, incoming)
    }

    pub fn in_session(&self, session: &str) -> Self {
        Self { calls: self.calls.clone(), session: Some(session.to_owned()) }
    }

    pub fn session(&self) -> Option<&str> {
        self.session.as_deref()
    }

    /// Sends the call now, whether or not its result is awaited.
    pub fn call(
        &self,
        method: &'static str,
        params: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let mut call = json!({ "method": method, "params": params });
        if let Some(session) = self.session() {
            call["sessionId"] = session.into();
        }
        let (reply, answer) = oneshot::channel();
        self.calls.send((call, reply)).ok();
        async move {
            let mut answer = answer.await.ok().context("the browser has closed")?;
            if let Some(reason) = answer["error"]["message"].as_str() {
                bail!("{method}: {reason}");
            }
            Ok(answer["result"].take())
        }
    }

    /// Sends a call whose outcome changes nothing.
    pub fn tell(&self, method: &'static str, params: Value) {
        drop(self.call(method, params));
    }
}

async fn exchange(
    mut input: ChildStdin,
    output: ChildStdout,
    mut calls: mpsc::UnboundedReceiver<(Value, oneshot::Sender<Value>)>,
    events: mpsc::UnboundedSender<Event>,
) -> Option<()> {
    let mut messages = BufReader::with_capacity(1 << 16, output).split(0);
    let mut waiting = HashMap::new();
    for id in 0_u64.. {
        tokio::select! {
            call = calls.recv() => {
                let (mut call, reply) = call?;
                call["id"] = id.into();
                waiting.insert(id, reply);
                // The browser reads on a thread of its own, so this cannot wait on our reading.
                input.write_all(format!("{call}\0").as_bytes()).await.ok()?;
            }
            message = messages.next_segment() => {
                let Some(mut message) = parse(&message.ok()??) else { continue };
                if let Some(reply) = message["id"].as_u64().and_then(|id| waiting.remove(&id)) {
                    reply.send(message).ok();
                } else if let Value::String(method) = message["method"].take() {
                    let session = message["sessionId"].as_str().map(str::to_owned);
                    events.send(Event { method, params: message["params"].take(), session }).ok();
                }
            }
        }
    }
    None
}

fn parse(message: &[u8]) -> Option<Value> {
    serde_json::from_slice(message).ok().filter(Value::is_object)
}
