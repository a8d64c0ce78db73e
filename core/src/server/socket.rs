//! WebSockets: the upgrade, and a text channel that dies with its token.

use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use hyper::StatusCode;
use hyper::header::{self, HeaderValue};
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::TokioIo;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};

use super::connections;
use super::gate::{self, Admitted};
use super::response::{self, Response};
use super::site::Site;
use crate::capability::{Token, Tokens};

/// The most bytes in one message from the A2UI page, which can carry a whole push.
pub(super) const MAX_VIEW_MESSAGE: usize = 16 * 1024 * 1024;

pub(crate) struct Socket {
    stream: WebSocketStream<TokioIo<Upgraded>>,
    tokens: Arc<Tokens>,
    token: Token,
}

impl Socket {
    /// The next text message, or `None` once the socket or its token is dead. Cancel-safe.
    pub(super) async fn receive(&mut self) -> Option<String> {
        loop {
            if let Message::Text(text) = self.stream.next().await?.ok()? {
                return self.has_live_token().then(|| text.as_str().to_owned());
            }
        }
    }

    /// Returns whether the socket is still open.
    pub(super) async fn send(&mut self, text: String) -> bool {
        self.has_live_token() && self.stream.send(Message::text(text)).await.is_ok()
    }

    fn has_live_token(&self) -> bool {
        self.tokens.scope_of(&self.token).is_some()
    }
}

/// Answers the handshake, and runs `serve` on the socket as one of the site's tasks.
pub(super) fn accept<F: Future<Output = ()> + Send>(
    site: &Site,
    request: &Admitted,
    upgrade: Option<OnUpgrade>,
    max_message: usize,
    serve: impl FnOnce(Socket) -> F + Send + 'static,
) -> Response {
    let (Some(upgrade), Some(accept_key)) = (upgrade, accept_key(request)) else {
        let mut response = response::text(StatusCode::UPGRADE_REQUIRED, "upgrade required");
        let headers = response.headers_mut();
        headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
        headers.insert(header::SEC_WEBSOCKET_VERSION, HeaderValue::from_static("13"));
        return response;
    };
    if site.tasks.is_full() {
        return connections::too_many();
    }
    let config = WebSocketConfig::default()
        .read_buffer_size(8 * 1024)
        .max_message_size(Some(max_message))
        .max_frame_size(Some(max_message));
    let (tokens, token) = (site.shared.tokens.clone(), request.token.clone());
    site.tasks.spawn(&site.shared.runtime, async move {
        if let Ok(upgraded) = upgrade.await {
            let io = TokioIo::new(upgraded);
            let stream = WebSocketStream::from_raw_socket(io, Role::Server, Some(config)).await;
            serve(Socket { stream, tokens, token }).await;
        }
    });
    let mut response = response::empty(StatusCode::SWITCHING_PROTOCOLS);
    let headers = response.headers_mut();
    headers.insert(header::CONNECTION, HeaderValue::from_static("upgrade"));
    headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
    headers.insert(header::SEC_WEBSOCKET_ACCEPT, accept_key);
    response
}

fn accept_key(request: &Admitted) -> Option<HeaderValue> {
    let value = |name| gate::text(request.headers, name);
    let is_websocket = value(header::UPGRADE)?.eq_ignore_ascii_case("websocket")
        && value(header::SEC_WEBSOCKET_VERSION)? == "13";
    let key = value(header::SEC_WEBSOCKET_KEY).filter(|_| is_websocket)?;
    derive_accept_key(key.as_bytes()).try_into().ok()
}
