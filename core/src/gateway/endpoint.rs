//! Where a gateway is, and how to open a byte stream to it.

use std::net::SocketAddr;
use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};
use url::{Host, Url};

use super::GatewayError;
use super::tls::{PlatformTrust, Trust};
use crate::clock::Clock;

/// A gateway's address, and what lets this device in.
///
/// A credential is needed only until the device is paired. From then on its own token is used.
#[derive(Clone, Default)]
pub struct GatewayConfig {
    /// A `ws://` or `wss://` URL. `http://` and `https://` mean the same.
    pub url: String,
    /// The gateway's shared token.
    pub token: Option<String>,
    /// The gateway's password.
    pub password: Option<String>,
    /// The one-time token of a setup code.
    pub bootstrap_token: Option<String>,
    /// Allows `ws://` beyond loopback, where anyone on the path can read the credentials.
    pub allow_cleartext: bool,
    /// The SHA-256 of the gateway's certificate in hex. It replaces the platform's trust.
    pub pinned_fingerprint: Option<String>,
}

/// A plain or an encrypted connection.
pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// A checked address, with the rules for connecting to it.
pub(super) struct Endpoint {
    /// Always `ws` or `wss`.
    pub url: Url,
    pub allow_cleartext: bool,
    pub trust: Trust,
}

impl Endpoint {
    pub fn new(
        config: &GatewayConfig,
        platform: Arc<dyn PlatformTrust>,
    ) -> Result<Self, GatewayError> {
        // Messages leave the URL out, since people put tokens in it.
        let refuse = |problem: &str| GatewayError::config(format!("the gateway URL {problem}"));
        let unusable = || refuse("must look like ws://127.0.0.1:18789 or wss://gateway.example");
        let mut url = Url::parse(config.url.trim()).map_err(|_| unusable())?;
        let scheme = match url.scheme() {
            "ws" | "http" => "ws",
            "wss" | "https" => "wss",
            _ => return Err(unusable()),
        };
        url.set_scheme(scheme).map_err(|()| unusable())?;
        url.set_fragment(None);
        if !url.username().is_empty() || url.password().is_some() {
            return Err(refuse("must not hold a user name or password"));
        }
        if !is_secure(&url) && !is_loopback(&url) && !config.allow_cleartext {
            return Err(refuse(
                "would send credentials over the network unencrypted: \
                 use wss://, or allow cleartext if you trust that network",
            ));
        }
        let trust = match &config.pinned_fingerprint {
            Some(_) if !is_secure(&url) => {
                return Err(refuse("must be wss:// to pin a certificate"));
            }
            Some(fingerprint) => Trust::pinned(fingerprint)?,
            None => Trust::Platform(platform),
        };
        Ok(Self { url, allow_cleartext: config.allow_cleartext, trust })
    }

    /// Connects to the host and port of `url`, which is the gateway's or its canvas host's.
    pub async fn dial(
        &self,
        url: &Url,
        clock: &dyn Clock,
    ) -> Result<Box<dyn Stream>, GatewayError> {
        let host = url.host_str().unwrap_or_default();
        let bare_host = host.trim_matches(['[', ']']);
        let port = port(url);
        let unreachable = |error: std::io::Error| {
            GatewayError::offline(format!("cannot reach {host}:{port}: {error}"))
        };
        // A resolver decides what "localhost" means, so the rule is applied to addresses too.
        let anywhere = is_secure(url) || self.allow_cleartext;
        let addresses = lookup_host((bare_host, port)).await.map_err(unreachable)?;
        let addresses = addresses.filter(|address| anywhere || address.ip().is_loopback());
        let tcp = connect_to_any(addresses.collect(), clock).await.map_err(unreachable)?;
        tcp.set_nodelay(true).map_err(unreachable)?;
        if is_secure(url) {
            return Ok(Box::new(self.trust.connect(tcp, bare_host).await?));
        }
        Ok(Box::new(tcp))
    }
}

/// Races the addresses, each with a head start on the next (RFC 8305), so that a network with
/// broken IPv6 costs a moment instead of the whole deadline.
async fn connect_to_any(
    addresses: Vec<SocketAddr>,
    clock: &dyn Clock,
) -> std::io::Result<TcpStream> {
    const HEAD_START: std::time::Duration = std::time::Duration::from_millis(250);
    if addresses.is_empty() {
        return Err(std::io::Error::other("its name has no usable address"));
    }
    let attempts = addresses.into_iter().zip(0..).map(|(address, turn)| {
        Box::pin(async move {
            clock.sleep(HEAD_START * turn).await;
            TcpStream::connect(address).await
        })
    });
    futures_util::future::select_ok(attempts).await.map(|(tcp, _slower)| tcp)
}

pub(super) fn is_secure(url: &Url) -> bool {
    matches!(url.scheme(), "wss" | "https")
}

pub(super) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub(super) fn port(url: &Url) -> u16 {
    url.port_or_known_default().unwrap_or_default()
}
