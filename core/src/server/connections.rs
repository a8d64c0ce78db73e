//! Serving connections, within limits that keep strangers from starving the page.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hyper::body::Incoming;
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use rustix::process::{Resource, getrlimit};
use tokio::net::TcpStream;
use tokio::runtime::Handle;
use tokio::task::AbortHandle;

use super::response::{self, Response};
use super::routes;
use super::site::Site;
use crate::lock;

/// The most connections with a token, sockets included, that one site serves at once.
pub(super) const MAX_CONNECTIONS: usize = 256;
/// How long a new connection has to show a token.
pub(super) const HEADER_TIME: Duration = Duration::from_secs(10);
const MAX_HEADER_BYTES: usize = 64 * 1024;

/// How many descriptors one kind of use may take: a quarter of the process's, which is 64 on iOS.
pub(super) fn descriptor_share() -> usize {
    getrlimit(Resource::Nofile).current.map_or(256, |limit| (limit / 4).min(256) as usize)
}

/// A set of running tasks, oldest first, that can be stopped together.
#[derive(Clone, Default)]
pub(super) struct Tasks(Arc<Mutex<BTreeMap<u64, AbortHandle>>>);

/// Takes a task out of its sets when it ends, however it ends.
struct Membership {
    id: u64,
    sets: Vec<Tasks>,
}

impl Membership {
    fn new(sets: Vec<Tasks>) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), sets }
    }
}

impl Drop for Membership {
    fn drop(&mut self) {
        for set in &self.sets {
            lock(&set.0).remove(&self.id);
        }
    }
}

impl Tasks {
    pub fn spawn(&self, runtime: &Handle, task: impl Future<Output = ()> + Send + 'static) {
        self.spawn_as(Membership::new(vec![self.clone()]), runtime, task);
    }

    fn spawn_as(
        &self,
        membership: Membership,
        runtime: &Handle,
        task: impl Future<Output = ()> + Send + 'static,
    ) {
        let id = membership.id;
        let handle = runtime.spawn(async move {
            let _membership = membership;
            task.await;
        });
        let mut tasks = lock(&self.0);
        tasks.insert(id, handle.abort_handle());
        // Spawned from another thread, a task can end before it is listed.
        tasks.retain(|_, task| !task.is_finished());
    }

    pub fn is_full(&self) -> bool {
        self.len() >= MAX_CONNECTIONS
    }

    fn len(&self) -> usize {
        lock(&self.0).len()
    }

    /// Returns whether there was one to stop.
    pub fn stop_oldest(&self) -> bool {
        let oldest = lock(&self.0).pop_first();
        oldest.inspect(|(_, task)| task.abort()).is_some()
    }

    pub fn stop_all(&self) {
        while self.stop_oldest() {}
    }

    fn move_to(&self, other: &Self, id: u64) {
        let task = lock(&self.0).remove(&id);
        lock(&other.0).extend(task.map(|task| (id, task)));
    }
}

pub(super) fn too_many() -> Response {
    response::text(StatusCode::SERVICE_UNAVAILABLE, "over the limit of 256 connections")
}

/// A connection is a stranger until one of its requests passes the gate.
struct Connection {
    id: u64,
    site: Arc<Site>,
    address: SocketAddr,
    /// Whether the port that it came in on is still open.
    port_open: Arc<AtomicBool>,
    trusted: AtomicBool,
}

/// Starts to serve `stream`. If too many strangers are waiting, the oldest makes room, so a
/// newcomer is always heard.
pub(super) fn serve(
    site: &Arc<Site>,
    address: SocketAddr,
    port_open: Arc<AtomicBool>,
    stream: TcpStream,
) {
    let strangers = &site.shared.strangers;
    if strangers.len() >= site.shared.max_strangers {
        strangers.stop_oldest();
    }
    let membership = Membership::new(vec![strangers.clone(), site.tasks.clone()]);
    let trusted = AtomicBool::new(false);
    let connection =
        Connection { id: membership.id, site: site.clone(), address, port_open, trusted };
    strangers.spawn_as(
        membership,
        &site.shared.runtime,
        async move { connection.run(stream).await },
    );
}

impl Connection {
    async fn run(&self, stream: TcpStream) {
        // Small frames must not wait for an acknowledgement. Failure only costs speed.
        let _ = stream.set_nodelay(true);
        let http = http1::Builder::new()
            .max_buf_size(MAX_HEADER_BYTES)
            .serve_connection(TokioIo::new(stream), service_fn(|request| self.respond(request)))
            .with_upgrades();
        let mut http = std::pin::pin!(http);
        // A trusted connection has no timer, so an open page never wakes the device.
        let timed_out = tokio::time::timeout(HEADER_TIME, &mut http).await.is_err();
        if timed_out && self.trusted.load(Ordering::Relaxed) {
            let _ = http.await;
        }
    }

    async fn respond(&self, request: Request<Incoming>) -> Result<Response, Infallible> {
        let (request, _) = request.into_parts();
        let mut response =
            routes::respond(&self.site, Some(self.address), request, || self.trust()).await;
        if !self.trusted.load(Ordering::Relaxed) {
            response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
        }
        Ok(response)
    }

    fn trust(&self) -> Option<Response> {
        if self.trusted.load(Ordering::Relaxed) {
            return None;
        }
        if !self.port_open.load(Ordering::Relaxed) {
            return Some(response::text(StatusCode::SERVICE_UNAVAILABLE, "this port is closed"));
        }
        if self.site.tasks.is_full() {
            return Some(too_many());
        }
        self.site.shared.strangers.move_to(&self.site.tasks, self.id);
        self.trusted.store(true, Ordering::Relaxed);
        None
    }
}
