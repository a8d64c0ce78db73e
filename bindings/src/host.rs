//! The host: one for an app, shared by its canvases.

use std::path::PathBuf;
use std::time::Duration;

use easel_core::document::StoreConfig;
use easel_core::server::{self, Host};

use crate::error::Result;
use crate::events::EventQueue;
use crate::surfaces::SurfacesHandle;

/// How to start a host.
#[derive(uniffi::Record)]
pub struct HostConfig {
    /// A private folder of the app. Documents are kept in `canvas/documents` below it.
    pub state_dir: String,
    /// The only folders from which a document may copy files. Relative paths start at the first.
    #[uniffi(default = [])]
    pub source_roots: Vec<String>,
    /// The folder served as the canvas root; `canvas` in the state folder by default.
    #[uniffi(default = None)]
    pub canvas_root: Option<String>,
    /// Whether a page reloads when its files change.
    #[uniffi(default = true)]
    pub live_reload: bool,
    /// How long files must be quiet before a reload; 75 ms by default.
    #[uniffi(default = None)]
    pub reload_debounce_ms: Option<u32>,
    /// A larger document is refused; 4 GiB by default.
    #[uniffi(default = None)]
    pub max_document_bytes: Option<u64>,
    /// A document that would take the store past this size is refused.
    #[uniffi(default = None)]
    pub max_total_bytes: Option<u64>,
    /// A document that would take the store past this count is refused.
    #[uniffi(default = None)]
    pub max_documents: Option<u64>,
    /// Older documents are deleted.
    #[uniffi(default = None)]
    pub max_age_seconds: Option<u64>,
    /// Documents beyond this many of the newest are deleted.
    #[uniffi(default = None)]
    pub keep_latest: Option<u64>,
}

impl From<HostConfig> for server::HostConfig {
    fn from(config: HostConfig) -> Self {
        let defaults = Self::default();
        let debounce = config.reload_debounce_ms.map(|ms| Duration::from_millis(ms.into()));
        let store = StoreConfig {
            source_roots: config.source_roots.into_iter().map(PathBuf::from).collect(),
            max_document_bytes: config
                .max_document_bytes
                .unwrap_or(defaults.store.max_document_bytes),
            max_total_bytes: config.max_total_bytes,
            max_documents: config.max_documents,
            max_age: config.max_age_seconds.map(Duration::from_secs),
            keep_latest: config.keep_latest,
        };
        Self {
            state_dir: Some(config.state_dir.into()),
            canvas_root: config.canvas_root.map(PathBuf::from),
            live_reload: config.live_reload,
            reload_debounce: debounce.unwrap_or(defaults.reload_debounce),
            store,
            ..defaults
        }
    }
}

/// Holds an app's A2UI surfaces and documents, and serves them on loopback.
#[derive(Clone, uniffi::Object)]
pub struct HostHandle(Host);

#[uniffi::export]
impl HostHandle {
    /// Starts the host's thread. No port opens until something is shown.
    #[uniffi::constructor]
    pub fn new(config: HostConfig) -> Result<Self> {
        Ok(Self(Host::start(config.into())?))
    }

    /// The host's own surfaces.
    pub fn surfaces(&self) -> SurfacesHandle {
        SurfacesHandle { surfaces: self.0.surfaces().clone(), host: Some(self.clone()) }
    }

    /// The queue of problems in its background work, such as the watching of files.
    pub fn events(&self) -> EventQueue {
        EventQueue::new(self.0.events())
    }

    /// Closes every port, or opens them again. Canvases do this by themselves; it is for an app
    /// that only uses `serve`.
    pub fn set_suspended(&self, suspended: bool) -> Result<()> {
        if suspended {
            self.0.suspend();
            return Ok(());
        }
        Ok(self.0.resume()?)
    }

    /// Shuts down every canvas, node and served page, ends their events, and ends the host's
    /// threads. Calling it again does nothing.
    pub fn shutdown(&self) {
        self.0.shutdown();
    }
}

impl HostHandle {
    pub(crate) fn core(&self) -> &Host {
        &self.0
    }

    /// The host, or an error if it has shut down. Use it where a call would otherwise seem to work.
    pub(crate) fn running(&self) -> Result<&Host> {
        if self.0.is_shut_down() { Err(server::Error::ShutDown.into()) } else { Ok(&self.0) }
    }
}
