//! The handshake: dial, answer the challenge, and keep the device token.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt as _, StreamExt as _};
use serde_json::{Value, json};
use tokio_websockets::Message;

use super::censor::Censor;
use super::connection::{self, Link, Pump};
use super::endpoint::{Endpoint, GatewayConfig};
use super::frame::{self, Frame, Refusal, without_nulls};
use super::hello::Hello;
use super::identity::DeviceIdentity;
use super::profile::{Profile, stated};
use super::secrets::{SecretStore, Secrets};
use super::{GatewayError, PlatformTrust, http};
use crate::clock::Clock;

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(30);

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

/// Opens connections to one gateway, as one profile.
pub(super) struct Client {
    pub endpoint: Endpoint,
    pub secrets: Secrets,
    pub profile: Profile,
    pub clock: Arc<dyn Clock>,
    /// The `auth` object for the credentials that the app gave.
    credentials: Value,
}

impl Client {
    pub fn new(
        config: &GatewayConfig,
        profile: Profile,
        store: Arc<dyn SecretStore>,
        trust: Arc<dyn PlatformTrust>,
        clock: Arc<dyn Clock>,
    ) -> Result<Self, GatewayError> {
        let endpoint = Endpoint::new(config, trust)?;
        let credentials = without_nulls(json!({
            "token": stated(&config.token),
            "password": config.password.as_ref().filter(|password| !password.is_empty()),
            "bootstrapToken": stated(&config.bootstrap_token),
        }));
        let secrets = Secrets::new(store, &endpoint.url, profile.role);
        Ok(Self { endpoint, secrets, profile, clock, credentials })
    }

    /// Connects with the device's own token if it has one, so that the shared secret is sent only
    /// to pair, and with the app's credentials otherwise.
    pub async fn connect(&self) -> Result<(Link, Pump), ConnectError> {
        let stored = self.secrets.device_token().await?;
        let (link, pump) = match &stored {
            None => self.attempt(&self.credentials).await?,
            Some(token) => match self.attempt(&json!({ "deviceToken": token })).await {
                Err(ConnectError::Refused(refusal))
                    if refusal.rejects_the_token() && self.credentials != json!({}) =>
                {
                    self.pair_again().await?
                }
                outcome => outcome?,
            },
        };
        let issued = link.hello.device_token();
        if issued.is_some() && issued != stored.as_deref() {
            self.secrets.set_device_token(issued).await;
        }
        Ok((link, pump))
    }

    /// Connects with the app's credentials after the device token was refused. The token is removed
    /// only if the gateway accepts those credentials: it may be refusing everyone for now, and a
    /// setup code cannot be used twice, so the token may be the only way back in.
    async fn pair_again(&self) -> Result<(Link, Pump), ConnectError> {
        let outcome = self.attempt(&self.credentials).await;
        let token_is_obsolete = match &outcome {
            Ok((link, _)) => link.hello.device_token().is_none(),
            Err(ConnectError::Refused(refusal)) => refusal.approval_instruction().is_some(),
            Err(ConnectError::Failed(_)) => false,
        };
        if token_is_obsolete {
            self.secrets.set_device_token(None).await;
        }
        outcome
    }

    async fn attempt(&self, auth: &Value) -> Result<(Link, Pump), ConnectError> {
        let identity = self.secrets.identity().await?;
        self.clock.timeout(HANDSHAKE_LIMIT, self.handshake(identity, auth)).await.ok_or_else(
            || GatewayError::offline("the gateway did not finish the handshake in time"),
        )?
    }

    async fn handshake(
        &self,
        identity: &DeviceIdentity,
        auth: &Value,
    ) -> Result<(Link, Pump), ConnectError> {
        let stream = self.endpoint.dial(&self.endpoint.url, &*self.clock).await?;
        let mut socket = http::upgrade(stream, &self.endpoint.url).await?;
        let mut censor = Censor::default();
        censor.learn(auth.as_object().into_iter().flatten().filter_map(|(_, text)| text.as_str()));
        let mut gateway_time_ms = None;
        loop {
            match (connection::decode(socket.next().await, &censor)?, gateway_time_ms) {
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
                    let payload = response.into_result(&censor).map_err(ConnectError::Refused)?;
                    let hello = Hello { payload, gateway_time_ms };
                    censor.learn(hello.device_token());
                    return Ok(connection::split(socket, hello, censor, self.clock.clone()));
                }
                _ => {}
            }
        }
    }
}
