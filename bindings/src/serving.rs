//! Pages served with no canvas, for a browser or a web view of the app's own.

use std::sync::Arc;

use easel_core::capability::{A2UI_PATH, Scope};
use easel_core::server::{ShowOptions, Showing};

use crate::error::{EaselError, Result};
use crate::events::EventQueue;
use crate::host::HostHandle;
use crate::surfaces::SurfacesHandle;

/// Where and how to serve.
#[derive(uniffi::Record)]
pub struct ServeOptions {
    /// The IP address to listen on. A token is needed on any address.
    #[uniffi(default = "127.0.0.1")]
    pub address: String,
    /// The port to listen on; 0 picks a free one.
    #[uniffi(default = 0)]
    pub port: u16,
    /// Further names by which browsers may reach the server.
    #[uniffi(default = [])]
    pub allowed_hosts: Vec<String>,
    /// Whether agent pages may reach other hosts.
    #[uniffi(default = true)]
    pub outside_network: bool,
    /// Open the A2UI page, the canvas root and every document with the one token, as a gateway's
    /// `canvasHostUrl` does. Agent pages are then sandboxed, because they share an origin.
    #[uniffi(default = false)]
    pub whole_host: bool,
}

#[uniffi::export]
impl HostHandle {
    /// Serves the A2UI page (`""`) or a path under `/__openclaw__/canvas/` on a port of its own.
    /// The A2UI page shows `surfaces`.
    pub fn serve(
        &self,
        path: &str,
        surfaces: Arc<SurfacesHandle>,
        options: Option<ServeOptions>,
    ) -> Result<ServedPage> {
        let invalid = |reason: &str| EaselError::Invalid { reason: reason.to_owned() };
        let path = if path.is_empty() { A2UI_PATH } else { path };
        let mut scope = Scope::of_path(path)
            .ok_or_else(|| invalid("the path must be empty or start with /__openclaw__/canvas/"))?;
        let mut show = ShowOptions::default();
        show.site.surfaces = Some(surfaces.surfaces.clone());
        if let Some(options) = options {
            show.address = options.address.parse().map_err(|_| invalid("not an IP address"))?;
            show.port = options.port;
            show.site.allowed_hosts = options.allowed_hosts;
            show.site.outside_network = options.outside_network;
            scope = if options.whole_host { Scope::Host } else { scope };
        }
        let showing = self.core().show(scope, show)?;
        showing.url_for(path)?;
        Ok(ServedPage { showing, path: path.to_owned() })
    }
}

/// A page that is being served. Its token lives as long as this does.
#[derive(uniffi::Object)]
pub struct ServedPage {
    showing: Showing,
    path: String,
}

#[uniffi::export]
impl ServedPage {
    /// The page's scoped URL. It holds the token, so keep it out of logs.
    pub fn url(&self) -> String {
        self.showing.url_for(&self.path).unwrap_or_else(|_| self.showing.url())
    }

    /// The queue of its actions, links and problems.
    pub fn events(&self) -> EventQueue {
        EventQueue::new(self.showing.events())
    }

    /// Closes the port, kills the token and ends the events.
    pub fn shutdown(&self) {
        self.showing.close();
    }
}
