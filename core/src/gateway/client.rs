//! The handshake: dial, answer the challenge, and keep the device token.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt as _, StreamExt as _};
use serde_json::{Value, json};
use tokio_tungstenite::client_async_with_config;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::connection::{self, Link, Pump, Socket};
use super::endpoint::{Endpoint, GatewayConfig};
use super::frame::{self, Frame, Refusal, without_nulls};
use super::hello::Hello;
use super::identity::{Claim, DeviceIdentity};
use super::secrets::{SecretStore, Secrets};
use super::{GatewayError, PlatformTrust};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(30);
/// Above the 25 MiB that a gateway accepts, since it escapes a command's params once more.
const MAX_INCOMING_BYTES: usize = 64 << 20;

/// Who is connecting.
#[derive(Default)]
pub(super) struct Profile {
    pub role: &'static str,
    pub scopes: &'static [&'static str],
    pub client_id: &'static str,
    pub client_mode: &'static str,
    pub display_name: String,
    pub platform: String,
    pub device_family: Option<String>,
    pub model_identifier: Option<String>,
    pub version: Option<String>,
    pub capabilities: Vec<String>,
    pub commands: Vec<String>,
}

/// Why there is no connection.
pub(super) enum ConnectError {
    /// The gateway answered the handshake with an error.
    Refused(Refusal),
    /// The attempt did not get that far.
    Failed(GatewayError),
}

impl From<GatewayError> for ConnectError {
    fn from(error: GatewayError) -> Self {
        Self::Failed(error)
    }
}

impl Refusal {
    /// What an operator has to do, if this refusal is only for want of their approval.
    pub(super) fn approval_instruction(&self) -> Option<String> {
        (self.code() == "PAIRING_REQUIRED").then(|| match self.pairing_request_id() {
            Some(id) => format!("Run `openclaw devices approve {id}` on the gateway."),
            None => "Approve this device on the gateway: see `openclaw devices list`.".to_owned(),
        })
    }

    /// People paste this into a shell, so anything but a plain id is left out.
    pub(super) fn pairing_request_id(&self) -> Option<&str> {
        let is_plain = |id: &&str| id.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
        self.details["requestId"].as_str().filter(is_plain)
    }

    fn rejects_the_token(&self) -> bool {
        let code = self.code();
        code.starts_with("AUTH_") && code != "AUTH_RATE_LIMITED"
    }
}

/// Opens connections to one gateway, as one profile.
pub(super) struct Client {
    pub endpoint: Endpoint,
    pub secrets: Secrets,
    pub profile: Profile,
    /// The `auth` object for the credentials that the app gave.
    credentials: Value,
}

impl Client {
    pub fn new(
        config: &GatewayConfig,
        profile: Profile,
        store: Arc<dyn SecretStore>,
        trust: Arc<dyn PlatformTrust>,
    ) -> Result<Self, GatewayError> {
        let endpoint = Endpoint::new(config, trust)?;
        let credentials = without_nulls(json!({
            "token": stated(&config.token),
            "password": config.password.as_ref().filter(|password| !password.is_empty()),
            "bootstrapToken": stated(&config.bootstrap_token),
        }));
        let secrets = Secrets::new(store, &endpoint.url, profile.role);
        Ok(Self { endpoint, secrets, profile, credentials })
    }

    /// Connects with the device's own token if it has one, so that the shared secret is sent only
    /// to pair, and with the app's credentials otherwise.
    pub async fn connect(&self) -> Result<(Link, Pump), ConnectError> {
        let stored = self.secrets.device_token().await?;
        let (socket, hello) = match &stored {
            None => self.attempt(&self.credentials).await?,
            Some(token) => match self.attempt(&json!({ "deviceToken": token })).await {
                Err(ConnectError::Refused(refusal))
                    if refusal.rejects_the_token() && self.credentials != json!({}) =>
                {
                    self.secrets.forget_device_token().await?;
                    self.attempt(&self.credentials).await?
                }
                outcome => outcome?,
            },
        };
        if let Some(token) = hello.device_token().filter(|&new| Some(new) != stored.as_deref()) {
            self.secrets.keep_device_token(token.to_owned()).await?;
        }
        Ok(connection::split(socket, hello))
    }

    async fn attempt(&self, auth: &Value) -> Result<(Socket, Hello), ConnectError> {
        let identity = self.secrets.identity().await?;
        tokio::time::timeout(HANDSHAKE_LIMIT, self.handshake(identity, auth)).await.map_err(
            |_| GatewayError::offline("the gateway did not finish the handshake in time"),
        )?
    }

    async fn handshake(
        &self,
        identity: &DeviceIdentity,
        auth: &Value,
    ) -> Result<(Socket, Hello), ConnectError> {
        let stream = self.endpoint.dial(&self.endpoint.url).await?;
        let limits = WebSocketConfig::default()
            .max_frame_size(Some(MAX_INCOMING_BYTES))
            .max_message_size(Some(MAX_INCOMING_BYTES));
        let upgrade = client_async_with_config(self.endpoint.url.as_str(), stream, Some(limits));
        let (mut socket, _response) = upgrade.await.map_err(connection::lost)?;
        let mut gateway_time_ms = None;
        loop {
            match (connection::decode(socket.next().await)?, gateway_time_ms) {
                (Some(Frame::Event(event)), None) if event.name == "connect.challenge" => {
                    // Signing with the gateway's time lets a device with a wrong clock connect.
                    let (Some(nonce), Some(time)) =
                        (event.payload["nonce"].as_str(), event.payload["ts"].as_u64())
                    else {
                        return Err(
                            GatewayError::offline("the gateway's challenge is malformed").into()
                        );
                    };
                    gateway_time_ms = Some(time);
                    let params = self.profile.connect_params(identity, auth, nonce, time);
                    let request = frame::request("connect", "connect", &params);
                    socket.send(Message::text(request)).await.map_err(connection::lost)?;
                }
                (Some(Frame::Response(response)), Some(gateway_time_ms)) => {
                    let payload = response.into_result().map_err(ConnectError::Refused)?;
                    return Ok((socket, Hello { payload, gateway_time_ms }));
                }
                _ => {}
            }
        }
    }
}

impl Profile {
    fn connect_params(
        &self,
        identity: &DeviceIdentity,
        auth: &Value,
        nonce: &str,
        signed_at_ms: u64,
    ) -> Value {
        let token =
            ["token", "deviceToken", "bootstrapToken"].iter().find_map(|k| auth[k].as_str());
        let signature = identity.sign(&Claim {
            client_id: self.client_id,
            client_mode: self.client_mode,
            role: self.role,
            scopes: self.scopes,
            signed_at_ms,
            token: token.unwrap_or_default(),
            nonce,
            platform: &self.platform,
            device_family: stated(&self.device_family).unwrap_or_default(),
        });
        json!({
            "minProtocol": 3,
            "maxProtocol": 4,
            "client": without_nulls(json!({
                "id": self.client_id,
                "mode": self.client_mode,
                "displayName": self.display_name,
                "version": stated(&self.version).unwrap_or(env!("CARGO_PKG_VERSION")),
                "platform": self.platform,
                "deviceFamily": stated(&self.device_family),
                "modelIdentifier": stated(&self.model_identifier),
                "instanceId": instance_id(identity.id()),
            })),
            "role": self.role,
            "scopes": self.scopes,
            "caps": self.capabilities,
            "commands": self.commands,
            "auth": auth,
            "device": {
                "id": identity.id(),
                "publicKey": identity.public_key(),
                "signature": signature,
                "signedAt": signed_at_ms,
                "nonce": nonce,
            },
        })
    }
}

/// A short, lasting name for this installation. OpenClaw also takes it as a node id prefix.
pub(super) fn instance_id(device_id: &str) -> &str {
    device_id.get(..12).unwrap_or(device_id)
}

/// An optional setting, where a blank one (an empty text field) counts as none.
pub(super) fn stated(setting: &Option<String>) -> Option<&str> {
    setting.as_deref().map(str::trim).filter(|value| !value.is_empty())
}
