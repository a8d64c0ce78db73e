//! From a target to the place that serves it: this device, the gateway, or the web.

use url::Url;

use super::machine::Shared;
use super::target::{Target, bare_path, parse_gateway_url, same_server};
use super::{CanvasError, ErrorCode};
use crate::capability::{A2UI_PATH, Scope};

pub(super) enum Place {
    /// On this device, at an unscoped path.
    Local {
        scope: Scope,
        path: String,
    },
    /// Under the gateway's scoped URL.
    Gateway {
        base: Url,
        url: Url,
    },
    Web(Url),
}

pub(super) struct Resolved {
    /// The target in the form to remember.
    pub target: Target,
    pub place: Place,
    pub preferred_height: Option<f64>,
}

impl Shared {
    pub async fn resolve(&self, target: Target) -> Result<Resolved, CanvasError> {
        let mut preferred_height = None;
        let target = self.without_origin(target).await;
        let entry = match &target {
            Target::Hosted(path) => self.document_entry(path),
            _ => None,
        };
        let shown = match entry {
            Some((entry, height)) => {
                preferred_height = height;
                Target::parse(&entry)?
            }
            None => target.clone(),
        };
        let place = match shown {
            Target::A2ui => Place::Local { scope: Scope::A2ui, path: A2UI_PATH.to_owned() },
            Target::Web(url) => Place::Web(url),
            Target::OnGateway(path) => self.on_gateway(&path).await?,
            Target::Hosted(path) => match Scope::of_path(&path) {
                Some(scope) if self.host.has(&path) => Place::Local { scope, path },
                _ => self.on_gateway(&path).await?,
            },
        };
        Ok(Resolved { target, place, preferred_height })
    }

    /// Turns a full URL of this host or of the gateway into a path, since its token, if it has one,
    /// may be stale.
    async fn without_origin(&self, target: Target) -> Target {
        let Target::Web(url) = &target else { return target };
        let Some(hosted) = Target::on_host(url) else { return target };
        let own = self.read(|machine| machine.showing.as_ref().map(|showing| showing.origin()));
        if own == Some(url.origin().ascii_serialization()) {
            return hosted;
        }
        let on_gateway = self.gateway_url().await.is_ok_and(|base| same_server(url, &base));
        Target::on_gateway(url).filter(|_| on_gateway).unwrap_or(target)
    }

    /// If `path` asks for a stored document as a whole, what to load and its preferred height.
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

    async fn on_gateway(&self, path: &str) -> Result<Place, CanvasError> {
        let base = self.gateway_url().await.map_err(|reason| {
            let reason = format!("{reason}, and {:.200} is not on this device", bare_path(path));
            CanvasError::new(ErrorCode::HostNotConfigured, reason)
        })?;
        let url = base
            .join(path.trim_start_matches('/'))
            .map_err(|error| CanvasError::invalid(format!("url is not valid ({error})")))?;
        Ok(Place::Gateway { base, url })
    }

    async fn gateway_url(&self) -> Result<Url, String> {
        let (agent, given) =
            self.read(|machine| (machine.agent.clone(), machine.gateway_url.clone()));
        match agent {
            Some(agent) => parse_gateway_url(&agent.canvas_url().await?)
                .map_err(|error| error.reason().to_owned()),
            None => given.ok_or_else(|| "gateway did not advertise canvas host".to_owned()),
        }
    }
}
