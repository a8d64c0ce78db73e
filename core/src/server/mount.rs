//! The host as a service inside a gateway's own server.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use hyper::{Request, Response, StatusCode};

use super::body::Body;
use super::host::Host;
use super::site::{Site, SiteOptions};
use super::{response, routes};
use crate::capability::Scope;
use crate::events::Events;

/// Answers requests under `/__openclaw__/` for a hyper or axum server, behind the same gate and
/// with the same tokens as the host's own ports.
///
/// It is a `tower_service::Service`. For sockets to work, the server must allow upgrades. Agent HTML
/// shares the gateway's origin here, so it is sandboxed.
#[derive(Clone)]
pub struct Mount {
    host: Host,
    site: Arc<Site>,
}

impl Host {
    /// A service for a gateway's own server. It keeps the host alive.
    pub fn mount(&self, options: SiteOptions) -> Mount {
        let site = Site::new(self.services().clone(), Scope::Host, options, None);
        Mount { host: self.clone(), site: Arc::new(site) }
    }
}

impl Mount {
    /// What the user does in its pages.
    pub fn events(&self) -> &Events {
        &self.site.events
    }

    /// Answers one request, whose path must be as the client sent it.
    pub fn respond<B>(
        &self,
        request: Request<B>,
    ) -> impl Future<Output = Response<Body>> + Send + use<B> {
        let (mount, (request, _)) = (self.clone(), request.into_parts());
        let closed =
            || response::text(StatusCode::SERVICE_UNAVAILABLE, "the host has been shut down");
        async move {
            routes::respond(&mount.site, None, request, |_| mount.host.is_shut_down().then(closed))
                .await
        }
    }
}

impl<B: 'static> tower_service::Service<Request<B>> for Mount {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, Infallible>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let response = self.respond(request);
        Box::pin(async move { Ok(response.await) })
    }
}
