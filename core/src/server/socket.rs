//! WebSockets: the upgrade, and a text channel that dies with its token.

use std::sync::Arc;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use futures_util::{FutureExt, SinkExt, StreamExt};
use hyper::StatusCode;
use hyper::header::{self, HeaderValue};
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use tokio::task::unconstrained;
use tokio_websockets::{CloseCode, Error, Limits, Message, ServerBuilder, WebSocketStream};

use super::gate::{self, Admitted};
use super::response::{self, Response};
use super::site::Site;
use super::tasks::Membership;
use crate::capability::{Token, Tokens};

/// The most bytes in one message from the A2UI page, which can carry a whole push.
pub(super) const MAX_VIEW_MESSAGE: usize = 16 * 1024 * 1024;

/// A WebSocket that is usable while its token is valid. Dropping it sends a close frame with the
/// reason, if that can be done without waiting.
pub(super) struct Socket {
    stream: WebSocketStream<TokioIo<Upgraded>>,
    tokens: Arc<Tokens>,
    token: Token,
    close_frame: Message,
}

impl Socket {
    /// The next text message, or `None` once the socket or its token is dead. Cancel-safe.
    pub async fn receive(&mut self) -> Option<String> {
        self.close_frame = loop {
            match self.stream.next().await? {
                Ok(_) if !self.has_live_token() => return None,
                Ok(message) if message.is_text() => return message.as_text().map(str::to_owned),
                Ok(message) if message.is_binary() => {
                    break close_frame(CloseCode::UNSUPPORTED_DATA, "only text");
                }
                // Flush the pong before reading on. Otherwise a client that pings and never reads
                // would make pongs pile up without limit.
                Ok(_) => self.stream.flush().await.ok()?,
                Err(Error::PayloadTooLong { max_len, .. }) => {
                    break close_frame(
                        CloseCode::MESSAGE_TOO_BIG,
                        &format!("max length: {max_len}"),
                    );
                }
                // `tokio_websockets` has already queued a close frame for this error.
                Err(_) => return None,
            }
        };
        None
    }

    /// Returns whether the socket is still open.
    pub async fn send(&mut self, text: String) -> bool {
        self.has_live_token() && self.stream.send(Message::text(text)).await.is_ok()
    }

    fn has_live_token(&self) -> bool {
        self.tokens.scope_of(&self.token).is_some()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if !self.has_live_token() {
            self.close_frame = close_frame(CloseCode::POLICY_VIOLATION, "the token is dead");
        }
        // If a close frame is already queued, this send fails and the flush sends that frame
        // instead.
        let _ = self.stream.start_send_unpin(self.close_frame.clone());
        let _ = unconstrained(self.stream.flush()).now_or_never();
    }
}

fn close_frame(code: CloseCode, reason: &str) -> Message {
    Message::close(Some(code), reason)
}

/// Answers the handshake, and runs `serve` on the socket as one of the site's tasks.
pub(super) fn accept<F: Future<Output = ()> + Send>(
    site: &Site,
    request: &Admitted,
    upgrade: Option<OnUpgrade>,
    max_message: usize,
    serve: impl FnOnce(Socket) -> F + Send + 'static,
) -> Response {
    let Some(upgrade) = upgrade.filter(|_| asks_for_socket(request)) else {
        let mut response = response::text(StatusCode::UPGRADE_REQUIRED, "upgrade required");
        response.headers_mut().insert(header::SEC_WEBSOCKET_VERSION, HeaderValue::from(13));
        return with_upgrade(response);
    };
    let Some(accept_key) = answer_to_key(request) else {
        let reason = "Sec-WebSocket-Key must be 16 bytes in base64";
        return response::text(StatusCode::BAD_REQUEST, reason);
    };
    if let Some(refusal) = site.refuse_if_full() {
        return refusal;
    }
    let limits = Limits::default().max_payload_len(Some(max_message));
    let (tokens, token) = (site.services.tokens.clone(), request.token.clone());
    let membership = Membership::new(vec![site.tasks.clone()]);
    site.tasks.spawn(membership, Some(token.clone()), &site.services.runtime, async move {
        if let Ok(upgraded) = upgrade.await {
            let stream = ServerBuilder::new().limits(limits).serve(TokioIo::new(upgraded));
            serve(Socket {
                stream,
                tokens,
                token,
                close_frame: close_frame(CloseCode::GOING_AWAY, ""),
            })
            .await;
        }
    });
    let mut response = response::empty(StatusCode::SWITCHING_PROTOCOLS);
    response.headers_mut().insert(header::SEC_WEBSOCKET_ACCEPT, accept_key);
    // With no token in the URL, the subprotocol is a ticket. A browser wants it confirmed.
    if let Some(ticket) = request.headers.get(header::SEC_WEBSOCKET_PROTOCOL)
        && request.url.token.is_none()
    {
        response.headers_mut().insert(header::SEC_WEBSOCKET_PROTOCOL, ticket.clone());
    }
    with_upgrade(response)
}

/// Whether the request is a WebSocket handshake (RFC 6455, 4.2.1). The HTTP version needs no check,
/// because hyper offers an upgrade only under HTTP/1.1.
fn asks_for_socket(request: &Admitted) -> bool {
    let lists = |name, member: &[u8]| {
        gate::list(request.headers, name).any(|listed| listed.eq_ignore_ascii_case(member))
    };
    !request.is_head
        && lists(header::CONNECTION, b"upgrade")
        && lists(header::UPGRADE, b"websocket")
        && gate::text(request.headers, header::SEC_WEBSOCKET_VERSION) == Some("13")
}

fn answer_to_key(request: &Admitted) -> Option<HeaderValue> {
    let key = request.headers.get(header::SEC_WEBSOCKET_KEY)?;
    STANDARD.decode(key).ok().filter(|nonce| nonce.len() == 16)?;
    accept_key(key.as_bytes()).try_into().ok()
}

/// The `Sec-WebSocket-Accept` that answers a `Sec-WebSocket-Key`.
pub(crate) fn accept_key(key: &[u8]) -> String {
    let salted = [key, b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"].concat();
    STANDARD.encode(sha1_smol::Sha1::from(salted).digest().bytes())
}

fn with_upgrade(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CONNECTION, HeaderValue::from_static("upgrade"));
    headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
    response
}
