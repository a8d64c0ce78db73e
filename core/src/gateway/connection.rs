//! One open socket: a [`Link`] sends requests over it, and a [`Pump`] moves its frames.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::stream::SplitSink;
use futures_util::{SinkExt as _, StreamExt as _};
use serde_json::Value;
use tokio::io::BufReader;
use tokio::sync::{mpsc, oneshot};
use tokio_websockets::{Message, WebSocketStream};

use super::GatewayError;
use super::censor::Censor;
use super::endpoint::Stream;
use super::frame::{self, Event, Frame, Refusal};
use super::hello::Hello;
use crate::clock::Clock;
use crate::lock;

pub(super) type Socket = WebSocketStream<BufReader<Box<dyn Stream>>>;
type Reply = oneshot::Sender<Result<Value, Refusal>>;

/// Why a request has no result.
#[derive(Debug, thiserror::Error)]
pub(super) enum RequestError {
    /// The request never left this device, so it is safe to send again.
    #[error("gateway not connected")]
    Unsent,
    /// The request was written to the socket, and may or may not have arrived.
    #[error("the gateway did not answer, so it may not have got the request")]
    Unanswered,
    #[error("{size} bytes is over the gateway's limit of {limit} for one message")]
    TooLarge { size: usize, limit: usize },
    #[error("{}", .0.message)]
    Refused(Refusal),
}

impl From<RequestError> for GatewayError {
    fn from(error: RequestError) -> Self {
        match error {
            RequestError::Refused(refusal) => refusal.into(),
            RequestError::TooLarge { .. } => Self::config(error.to_string()),
            RequestError::Unsent | RequestError::Unanswered => Self::offline(error.to_string()),
        }
    }
}

struct Outgoing {
    id: String,
    text: String,
    /// Signalled just before the frame is written. A caller that gives up closes this channel, and
    /// the frame is then skipped.
    sent: oneshot::Sender<()>,
    reply: Reply,
}

/// The sending side of an authenticated connection.
pub(super) struct Link {
    pub hello: Hello,
    outgoing: mpsc::UnboundedSender<Outgoing>,
    clock: Arc<dyn Clock>,
}

/// The socket itself. Nothing moves unless [`Pump::run`] is being polled.
pub(super) struct Pump {
    socket: Socket,
    outgoing: mpsc::UnboundedReceiver<Outgoing>,
    silence_limit: Duration,
    censor: Censor,
    clock: Arc<dyn Clock>,
}

pub(super) fn split(
    socket: Socket,
    hello: Hello,
    censor: Censor,
    clock: Arc<dyn Clock>,
) -> (Link, Pump) {
    let (sender, outgoing) = mpsc::unbounded_channel();
    // Two ticks may go missing. After that the path is dead, even if TCP has not noticed.
    let silence_limit = hello.tick_interval().saturating_mul(5) / 2;
    let link = Link { hello, outgoing: sender, clock: clock.clone() };
    (link, Pump { socket, outgoing, silence_limit, censor, clock })
}

impl Link {
    pub fn is_open(&self) -> bool {
        !self.outgoing.is_closed()
    }

    pub async fn request(
        &self,
        method: &str,
        params: &Value,
        timeout: Duration,
    ) -> Result<Value, RequestError> {
        let id = uuid::Uuid::new_v4().to_string();
        let text = frame::request(&id, method, params);
        let limit = self.hello.max_payload();
        if text.len() > limit {
            // The gateway would hang up on it, and every other request would be lost too.
            return Err(RequestError::TooLarge { size: text.len(), limit });
        }
        let (sent, mut was_sent) = oneshot::channel();
        let (reply, answer) = oneshot::channel();
        self.outgoing.send(Outgoing { id, text, sent, reply }).map_err(|_| RequestError::Unsent)?;
        if let Some(Ok(result)) = self.clock.timeout(timeout, answer).await {
            return result.map_err(RequestError::Refused);
        }
        was_sent.close();
        Err(if was_sent.try_recv().is_ok() {
            RequestError::Unanswered
        } else {
            RequestError::Unsent
        })
    }
}

impl Pump {
    /// Runs until the connection ends, and says why it did.
    ///
    /// `on_event` is not async, so it cannot wait for a reply that only this loop could read.
    pub async fn run(self, mut on_event: impl FnMut(Event)) -> GatewayError {
        let (sink, mut source) = self.socket.split();
        let waiting = Mutex::new(HashMap::<String, Reply>::new());
        let receive = async {
            loop {
                let Some(message) = self.clock.timeout(self.silence_limit, source.next()).await
                else {
                    return GatewayError::offline("the gateway has gone silent");
                };
                match decode(message, &self.censor) {
                    Ok(Some(Frame::Event(event))) => on_event(event),
                    Ok(Some(Frame::Response(response))) => {
                        if let Some(reply) = lock(&waiting).remove(&response.id) {
                            reply.send(response.into_result(&self.censor)).ok();
                        }
                    }
                    Ok(None) => {}
                    Err(ended) => return ended,
                }
            }
        };
        tokio::select! {
            ended = receive => ended,
            ended = send_all(sink, self.outgoing, &waiting, &*self.clock, self.silence_limit) => ended,
        }
    }
}

async fn send_all(
    mut sink: SplitSink<Socket, Message>,
    mut outgoing: mpsc::UnboundedReceiver<Outgoing>,
    waiting: &Mutex<HashMap<String, Reply>>,
    clock: &dyn Clock,
    write_timeout: Duration,
) -> GatewayError {
    while let Some(Outgoing { id, text, sent, reply }) = outgoing.recv().await {
        if sent.send(()).is_err() {
            continue;
        }
        {
            let mut waiting = lock(waiting);
            waiting.retain(|_, reply| !reply.is_closed());
            waiting.insert(id, reply);
        }
        match clock.timeout(write_timeout, sink.send(Message::text(text))).await {
            Some(Ok(())) => {}
            Some(Err(error)) => return lost(error),
            None => return GatewayError::offline("the gateway has stopped reading"),
        }
    }
    clock.timeout(write_timeout, sink.close()).await;
    GatewayError::offline("the connection is no longer needed")
}

/// Turns what the socket gave into a frame, nothing of interest, or the connection's end.
pub(super) fn decode(
    message: Option<Result<Message, tokio_websockets::Error>>,
    censor: &Censor,
) -> Result<Option<Frame>, GatewayError> {
    const CLOSED: &str = "the gateway closed the connection";
    let message = message.ok_or_else(|| GatewayError::offline(CLOSED))?.map_err(lost)?;
    match message.as_close() {
        None => Ok(message.as_text().and_then(Frame::parse)),
        Some((code, "")) => Err(GatewayError::offline(format!("{CLOSED} ({})", u16::from(code)))),
        Some((code, reason)) => {
            let (reason, code) = (censor.blank(reason), u16::from(code));
            Err(GatewayError::offline(format!("{CLOSED}: {reason} ({code})")))
        }
    }
}

pub(super) fn lost(cause: impl std::fmt::Display) -> GatewayError {
    GatewayError::offline(format!("the connection to the gateway failed: {cause}"))
}
