//! The host: its thread, its tokens, and the life of everything that it shows.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, mem};

use tokio::runtime::{self, Handle};
use tokio::sync::oneshot;

use super::connections::{Tasks, descriptor_share};
use super::listener::Callbacks;
use super::showing::Endpoint;
use super::site::Site;
use super::{Error, ShowOptions, Showing};
use crate::capability::{Scope, Tokens};
use crate::clock::{Clock, SystemClock};
use crate::lock;

/// How long shutdown waits for blocking work that was started on the runtime.
const SHUTDOWN_TIME: Duration = Duration::from_secs(2);

/// How to start a [`Host`].
#[derive(Clone)]
pub struct HostConfig {
    /// Documents are kept in `{state_dir}/canvas/documents`. Without it there are none.
    pub state_dir: Option<PathBuf>,
    /// The folder served as the canvas root, `{state_dir}/canvas` by default.
    pub canvas_root: Option<PathBuf>,
    /// Whether a page reloads when its files change. On by default.
    pub live_reload: bool,
    /// How long files must be quiet before a reload, 75 ms by default.
    pub reload_debounce: Duration,
    /// The source of time for tokens, rates and timestamps.
    pub clock: Arc<dyn Clock>,
    /// Hears of trouble that no call could return. It runs on a thread of its own.
    pub on_event: Option<Arc<dyn Fn(HostEvent) + Send + Sync>>,
}

impl Default for HostConfig {
    fn default() -> Self {
        Self {
            state_dir: None,
            canvas_root: None,
            live_reload: true,
            reload_debounce: Duration::from_millis(75),
            clock: Arc::new(SystemClock),
            on_event: None,
        }
    }
}

/// Trouble in the background.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostEvent {
    /// Some files are not watched, so saving them reloads nothing. Serving goes on.
    WatchFailed {
        /// Which, and why.
        reason: String,
    },
    /// A listener broke and no port could be opened in its place. [`Host::resume`] tries again.
    ListenFailed {
        /// Why.
        reason: String,
    },
}

impl fmt::Display for HostEvent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WatchFailed { reason } => write!(formatter, "live reload is limited: {reason}"),
            Self::ListenFailed { reason } => formatter.write_str(reason),
        }
    }
}

/// What all of a host's sites have in common.
pub(super) struct Shared {
    pub runtime: Handle,
    pub clock: Arc<dyn Clock>,
    pub tokens: Arc<Tokens>,
    /// Connections that have shown no token yet, on any port.
    pub strangers: Tasks,
    pub max_strangers: usize,
    pub report: Reporter,
}

/// Passes [`HostEvent`]s to the app.
#[derive(Clone)]
pub(super) struct Reporter {
    on_event: Option<Arc<dyn Fn(HostEvent) + Send + Sync>>,
    callbacks: Callbacks,
}

impl Reporter {
    pub fn send(&self, event: HostEvent) {
        log::warn!("{event}");
        if let Some(on_event) = self.on_event.clone() {
            self.callbacks.run(move || on_event(event));
        }
    }
}

/// A canvas host. Clones share it, and it shuts down when the last is dropped.
///
/// Every method may be called from any thread, a listener's included.
#[derive(Clone)]
pub struct Host(Arc<Inner>);

struct Inner {
    shared: Arc<Shared>,
    /// `None` once shut down.
    running: Mutex<Option<Running>>,
    foreground_canvases: Mutex<usize>,
}

struct Running {
    endpoints: Vec<Weak<Endpoint>>,
    /// Dropping this stops the runtime.
    stop: oneshot::Sender<()>,
    thread: JoinHandle<()>,
}

impl Running {
    fn endpoints(&self) -> Vec<Arc<Endpoint>> {
        self.endpoints.iter().filter_map(Weak::upgrade).collect()
    }
}

impl Host {
    /// Starts the host's thread. No port opens until something is shown.
    pub fn start(config: HostConfig) -> Result<Self, Error> {
        let mut builder = runtime::Builder::new_current_thread();
        let runtime =
            builder.enable_all().thread_name("easel-work").build().map_err(Error::Start)?;
        let handle = runtime.handle().clone();
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("easel".to_owned()).spawn(move || {
            let _ = runtime.block_on(stopped);
            runtime.shutdown_timeout(SHUTDOWN_TIME);
        });
        let running =
            Running { endpoints: Vec::new(), stop, thread: thread.map_err(Error::Start)? };
        let shared = Arc::new(Shared {
            runtime: handle,
            tokens: Arc::new(Tokens::new(config.clock.clone())),
            clock: config.clock,
            strangers: Tasks::default(),
            max_strangers: descriptor_share(),
            report: Reporter { on_event: config.on_event, callbacks: Callbacks::default() },
        });
        Ok(Self(Arc::new(Inner {
            shared,
            running: Mutex::new(Some(running)),
            foreground_canvases: Mutex::default(),
        })))
    }

    /// The host's runtime. It has one thread, which tasks must never block.
    pub fn runtime(&self) -> &Handle {
        &self.0.shared.runtime
    }

    /// The clock that it was started with.
    pub fn clock(&self) -> &Arc<dyn Clock> {
        &self.0.shared.clock
    }

    /// The tokens that its gate accepts.
    pub fn tokens(&self) -> &Tokens {
        &self.0.shared.tokens
    }

    /// Serves one thing on a port of its own. [`Scope::Host`] serves everything on one port.
    pub fn show(&self, scope: Scope, options: ShowOptions) -> Result<Showing, Error> {
        let entry = scope.base_path();
        let site = Site::new(self.0.shared.clone(), scope, options.site);
        let mut running = lock(&self.0.running);
        let running = running.as_mut().ok_or(Error::ShutDown)?;
        let endpoint = Endpoint::open(site, SocketAddr::new(options.address, options.port))?;
        running.endpoints.retain(|endpoint| endpoint.strong_count() > 0);
        running.endpoints.push(Arc::downgrade(&endpoint));
        Ok(Showing::new(endpoint, entry))
    }

    /// Closes every port and connection, as an iOS app must before it is suspended.
    pub fn suspend(&self) {
        for endpoint in self.endpoints().unwrap_or_default() {
            endpoint.suspend();
        }
        self.0.shared.strangers.stop_all();
    }

    /// Opens the ports again. A showing whose port has been taken gets a new port and a new token,
    /// and its listener hears [`moved`](super::Listener::moved).
    pub fn resume(&self) -> Result<(), Error> {
        let results: Vec<_> = self.endpoints()?.iter().map(Endpoint::resume).collect();
        results.into_iter().collect()
    }

    /// Closes everything and stops the host's thread. Calling it again does nothing.
    pub fn shutdown(&self) {
        self.0.shutdown();
    }

    /// Whether [`shutdown`](Self::shutdown) has been called.
    pub fn is_shut_down(&self) -> bool {
        lock(&self.0.running).is_none()
    }

    /// How many canvases are in the foreground. The last to leave it suspends the host.
    pub(crate) fn foreground_canvases(&self) -> &Mutex<usize> {
        &self.0.foreground_canvases
    }

    fn endpoints(&self) -> Result<Vec<Arc<Endpoint>>, Error> {
        lock(&self.0.running).as_ref().map(Running::endpoints).ok_or(Error::ShutDown)
    }
}

impl Inner {
    fn shutdown(&self) {
        let Some(running) = mem::take(&mut *lock(&self.running)) else { return };
        for endpoint in running.endpoints() {
            endpoint.close();
        }
        drop(running.stop);
        // The runtime waits for its own threads, so none of them may wait for it.
        let on_own_thread = Handle::try_current()
            .is_ok_and(|own| own.id() == self.shared.runtime.id())
            || thread::current().id() == running.thread.thread().id();
        if !on_own_thread && running.thread.join().is_err() {
            log::error!("the host's thread panicked");
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.shutdown();
    }
}
