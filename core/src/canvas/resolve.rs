//! Finds who serves a target: this device, the gateway, or the web.

use std::sync::Arc;

use url::Url;

use super::agent::Agent;
use super::config::CanvasConfig;
use super::error::{CanvasError, ErrorCode};
use super::machine::{Resolved, Source};
use super::target::{Target, bare_path, parse_gateway_url, same_server};
use crate::capability::{A2UI_PATH, Scope};
use crate::events::Sink;
use crate::server::{Host, ShowOptions, Showing};
use crate::surfaces::Surfaces;

/// A copy of what resolving needs from the canvas, so that it can await without the driver's lock.
pub(super) struct Resolver<'a> {
    pub host: &'a Host,
    pub surfaces: &'a Arc<Surfaces>,
    pub config: &'a CanvasConfig,
    pub port: Option<Arc<Showing>>,
    pub agent: Option<Arc<dyn Agent>>,
    pub gateway_url: Option<Url>,
    /// Where the events of a new port go.
    pub sink: Sink,
}

/// A URL to load, who serves it, and its port if that is this device.
type Address = (Url, Source, Option<Arc<Showing>>);

impl Resolver<'_> {
    /// What to load, and the port that must stay open while it is shown.
    pub async fn resolve(
        self,
        target: Target,
    ) -> Result<(Resolved, Option<Arc<Showing>>), CanvasError> {
        let target = self.without_origin(target).await;
        let entry =
            if let Target::Hosted(path) = &target { self.document_entry(path) } else { None };
        let (shown, preferred_height) = match entry {
            Some((entry, height)) => (Target::parse(&entry)?, height),
            None => (target.clone(), None),
        };
        let (url, source, port) = match shown {
            Target::A2ui => {
                let source = Source::A2ui { revision: self.surfaces.summary().revision };
                self.on_device(Scope::A2ui, A2UI_PATH, source)?
            }
            Target::Web(url) => (url, Source::Web, None),
            Target::OnGateway(path) => self.on_gateway(&path).await?,
            Target::Hosted(path) => match Scope::of_path(&path) {
                Some(scope) if self.host.has(&path) => {
                    self.on_device(scope, &path, Source::Local)?
                }
                _ => self.on_gateway(&path).await?,
            },
        };
        Ok((Resolved { target, url, source, preferred_height }, port))
    }

    /// Uses the canvas's port if that serves `scope`, so that the page keeps its storage.
    fn on_device(&self, scope: Scope, path: &str, source: Source) -> Result<Address, CanvasError> {
        let port = match self.port.clone().filter(|port| *port.scope() == scope) {
            Some(port) => port,
            None => {
                let mut options = ShowOptions::default();
                options.site.surfaces = Some(self.surfaces.clone());
                options.site.socket_actions = false;
                options.site.outside_network = self.config.outside_network;
                Arc::new(
                    self.host
                        .show_into(scope, options, Some(self.sink.clone()))
                        .map_err(host_unavailable)?,
                )
            }
        };
        let url = Url::parse(&port.url_for(path).map_err(host_unavailable)?);
        Ok((url.map_err(host_unavailable)?, source, Some(port)))
    }

    /// Turns a full URL of this host or of the gateway into a path, since its token, if it has one,
    /// may be stale.
    async fn without_origin(&self, target: Target) -> Target {
        let Target::Web(url) = &target else { return target };
        let Some(hosted) = Target::on_host(url) else { return target };
        let own = self.port.as_ref().map(|port| port.origin());
        if own == Some(url.origin().ascii_serialization()) {
            return hosted;
        }
        let on_gateway = self.gateway_url().await.is_ok_and(|base| same_server(url, &base));
        Target::on_gateway(url).filter(|_| on_gateway).unwrap_or(target)
    }

    /// If `path` names a stored document's folder or entry page, returns the URL to load for it and
    /// its preferred height.
    fn document_entry(&self, path: &str) -> Option<(String, Option<f64>)> {
        let scope = Scope::of_path(path)?;
        let Scope::Document(id) = &scope else { return None };
        let store = self.host.documents().ok()?;
        let manifest = store.get(id).ok()?;
        let bare = bare_path(path);
        let file = bare.strip_prefix(&scope.base_path())?;
        if !(file.is_empty() || file == "index.html" || bare == manifest.entry_url) {
            return None;
        }
        let pdf = self.config.native_pdf.then(|| store.pdf_url(&manifest)).flatten();
        let mut entry = pdf.unwrap_or(manifest.entry_url);
        if entry.starts_with('/') {
            entry.push_str(&path[bare.len()..]);
        }
        Some((entry, manifest.preferred_height))
    }

    async fn on_gateway(&self, path: &str) -> Result<Address, CanvasError> {
        let base = self.gateway_url().await.map_err(|reason| {
            let reason = format!("{reason}, and {:.200} is not on this device", bare_path(path));
            CanvasError::new(ErrorCode::HostNotConfigured, reason)
        })?;
        let url = base
            .join(path.trim_start_matches('/'))
            .map_err(|error| CanvasError::invalid(format!("url is not valid ({error})")))?;
        Ok((url, Source::Gateway { base, earlier: Vec::new() }, None))
    }

    async fn gateway_url(&self) -> Result<Url, String> {
        match &self.agent {
            Some(agent) => parse_gateway_url(&agent.canvas_url().await?)
                .map_err(|error| error.reason().to_owned()),
            None => self
                .gateway_url
                .clone()
                .ok_or_else(|| "gateway did not advertise canvas host".to_owned()),
        }
    }
}

fn host_unavailable(cause: impl ToString) -> CanvasError {
    CanvasError::new(ErrorCode::HostUnavailable, cause.to_string())
}
