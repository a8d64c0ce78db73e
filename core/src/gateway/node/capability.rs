//! Keeps the gateway's scoped canvas URL usable for as long as the connection lasts.
//!
//! A refresh replaces the token at once, and not all of a page can be moved to the new one. So
//! while a gateway's page is on screen its token is extended instead, which any request does.

use std::convert::Infallible;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::session::{Session, comes_to_foreground};
use super::{CONNECTION_TIMEOUT, REPLY_TIMEOUT, Shared, canvas_url};
use crate::capability::CANVAS_PATH;
use crate::gateway::{GatewayError, http};

const USUAL_LIFETIME: Duration = Duration::from_secs(10 * 60);
const SHORTEST_LIFETIME: Duration = Duration::from_secs(1);
/// A token that has used this fraction of its lifetime is renewed before a page is loaded with it.
const RENEW_FOR_LOAD: f64 = 0.4;
/// A token that has used this fraction is renewed in the background. It is well above
/// [`RENEW_FOR_LOAD`], so that the token is not replaced while a page is still loading.
const RENEW_ANYWAY: f64 = 0.8;

pub(super) struct Capability {
    url: Url,
    /// On the host's clock, which counts the time that the device sleeps.
    renewed_at: Duration,
    lifetime: Duration,
}

impl Capability {
    /// The capability in a hello or a refresh reply, under either protocol's name for it.
    pub fn granted(shared: &Shared, grant: &Value, lifetime: Option<Duration>) -> Option<Self> {
        let advertised =
            grant["pluginSurfaceUrls"]["canvas"].as_str().or(grant["canvasHostUrl"].as_str())?;
        let endpoint = &shared.client.endpoint;
        let origin = shared.canvas_origin.as_ref();
        Some(Self {
            url: canvas_url::correct(advertised, &endpoint.url, endpoint.allow_cleartext, origin)?,
            renewed_at: now(shared),
            lifetime: lifetime.unwrap_or(USUAL_LIFETIME).clamp(SHORTEST_LIFETIME, USUAL_LIFETIME),
        })
    }

    /// Tells the canvas of this token, so that a page on screen stops using the previous one.
    pub fn announce(&self, shared: &Shared) {
        shared.canvas.follow_gateway(self.url.as_str());
    }

    /// The time until this fraction of the token's lifetime has passed.
    fn until(&self, fraction: f64, shared: &Shared) -> Duration {
        (self.renewed_at + self.lifetime.mul_f64(fraction)).saturating_sub(now(shared))
    }
}

fn now(shared: &Shared) -> Duration {
    shared.clock().elapsed()
}

/// The scoped URL, with enough life left in it to load a page. One that the gateway has
/// `refused` is replaced first.
pub(super) async fn fresh_url(
    shared: &Shared,
    session: &Session,
    refused: Option<&Url>,
) -> Result<Url, GatewayError> {
    let mut capability = session.capability.lock().await;
    let capability = capability
        .as_mut()
        .ok_or_else(|| GatewayError::config("gateway did not advertise canvas host"))?;
    if refused.is_some_and(|refused| refused.path().trim_end_matches('/') == capability.url.path())
    {
        refresh(shared, session, capability).await.map_err(|error| {
            GatewayError::offline(format!("the gateway dropped its canvas token: {error}"))
        })?;
    }
    if capability.until(RENEW_FOR_LOAD, shared).is_zero()
        && let Err(error) = renew(shared, session, capability).await
        && capability.until(1.0, shared).is_zero()
    {
        return Err(GatewayError::offline(format!(
            "the canvas token could not be renewed: {error}"
        )));
    }
    Ok(capability.url.clone())
}

pub(super) async fn keep_fresh(shared: &Shared, session: &Session) -> Infallible {
    let mut foreground = shared.canvas.foreground();
    loop {
        let mut held = session.capability.lock().await;
        let Some(capability) = held.as_mut() else {
            drop(held);
            return std::future::pending().await;
        };
        if capability.until(RENEW_ANYWAY, shared).is_zero()
            && let Err(error) = renew(shared, session, capability).await
        {
            log::warn!("the gateway's canvas token could not be renewed: {error}");
        }
        let left = capability.until(RENEW_ANYWAY, shared);
        let pause = if left.is_zero() { capability.lifetime / 20 } else { left };
        drop(held);
        // The token ages while the device sleeps, but this timer does not run. So the token's age
        // is also checked whenever the app returns to the foreground.
        tokio::select! {
            () = shared.clock().sleep(pause) => {}
            () = comes_to_foreground(&mut foreground) => {}
        }
    }
}

async fn renew(
    shared: &Shared,
    session: &Session,
    capability: &mut Capability,
) -> Result<(), GatewayError> {
    if shared.canvas.shows_gateway_page() {
        let asked_at = now(shared);
        let extending = shared.clock().timeout(CONNECTION_TIMEOUT, extend(shared, &capability.url));
        if let Some(Some(())) = extending.await {
            capability.renewed_at = asked_at;
            return Ok(());
        }
    }
    refresh(shared, session, capability).await
}

/// Has the gateway replace the token.
async fn refresh(
    shared: &Shared,
    session: &Session,
    capability: &mut Capability,
) -> Result<(), GatewayError> {
    let hello = &session.link.hello;
    let (method, params) = match hello.offers("node.pluginSurface.refresh") {
        true => ("node.pluginSurface.refresh", json!({ "surface": "canvas" })),
        false => ("node.canvas.capability.refresh", json!({})),
    };
    let grant = session.link.request(method, &params, REPLY_TIMEOUT).await?;
    let expires_at_ms =
        grant["expiresAtMs"].as_u64().or(grant["canvasCapabilityExpiresAtMs"].as_u64());
    let gateway_now = Duration::from_millis(hello.gateway_time_ms)
        + now(shared).saturating_sub(session.opened_at);
    let lifetime = expires_at_ms.and_then(|at| Duration::from_millis(at).checked_sub(gateway_now));
    *capability = Capability::granted(shared, &grant, lifetime)
        .ok_or_else(|| GatewayError::offline("the gateway's reply has no usable canvas URL"))?;
    capability.announce(shared);
    Ok(())
}

/// Extends the token's life by using it in a request. Both 200 and 404 mean it was accepted.
async fn extend(shared: &Shared, url: &Url) -> Option<()> {
    let root = Url::parse(&format!("{}{CANVAS_PATH}", url.as_str().trim_end_matches('/'))).ok()?;
    let stream = shared.client.endpoint.dial(url, shared.clock()).await.ok()?;
    matches!(http::status_of(stream, &root).await, Ok(200 | 404)).then_some(())
}
