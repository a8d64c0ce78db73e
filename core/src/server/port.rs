//! A listening socket that can be closed at once from any thread.

use std::collections::HashMap;
use std::future::poll_fn;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex};
use std::task::Poll;
use std::time::Duration;

use rustix::io::Errno;
use rustix::net::{Shutdown, shutdown};
use tokio::net::{TcpListener, TcpSocket};
use tokio::task::AbortHandle;

use super::connections;
use super::error::Error;
use super::site::Site;
use crate::capability::Scope;
use crate::lock;

/// The pause after `accept` fails for want of descriptors or memory.
const BACK_OFF: Duration = Duration::from_millis(50);

/// An open port. Dropping it closes the listener before it returns.
pub(super) struct Port {
    pub address: SocketAddr,
    listener: Arc<Mutex<Option<TcpListener>>>,
    open: Arc<AtomicBool>,
    accepting: AbortHandle,
}

impl Port {
    /// Serves `site` on `address`. `on_broken` runs if the system takes the listener away.
    pub fn open(
        site: &Arc<Site>,
        address: SocketAddr,
        on_broken: impl FnOnce() + Send + 'static,
    ) -> Result<Self, Error> {
        let runtime = &site.services.runtime;
        let _context = runtime.enter();
        let (listener, address) =
            listen_unused(address, &site.scope).map_err(|cause| Error::Bind { address, cause })?;
        let listener = Arc::new(Mutex::new(Some(listener)));
        let open = Arc::new(AtomicBool::new(true));
        let accepting = accept(site.clone(), address, listener.clone(), open.clone());
        let accepting = runtime.spawn(async move {
            if let Err(error) = accepting.await {
                log::warn!("the listener on {address} broke: {error}");
                on_broken();
            }
        });
        Ok(Self { address, listener, open, accepting: accepting.abort_handle() })
    }

    /// Breaks the listening socket, as iOS does when it suspends an app.
    #[cfg(test)]
    pub fn sabotage(&self) {
        shutdown(lock(&self.listener).as_ref().unwrap(), Shutdown::Both).unwrap();
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        self.open.store(false, Ordering::Relaxed);
        self.accepting.abort();
        if let Some(listener) = lock(&self.listener).take() {
            // Frees the port even while a child process, just forked, shares the descriptor.
            let _ = shutdown(&listener, Shutdown::Both);
        }
    }
}

async fn accept(
    site: Arc<Site>,
    address: SocketAddr,
    listener: Arc<Mutex<Option<TcpListener>>>,
    open: Arc<AtomicBool>,
) -> io::Result<()> {
    let mut aborted_in_a_row = 0;
    loop {
        let accepted = poll_fn(|context| match &*lock(&listener) {
            Some(listener) => listener.poll_accept(context).map(Some),
            None => Poll::Ready(None),
        });
        let Some(accepted) = accepted.await else { return Ok(()) };
        match accepted.map_err(|error| (Errno::from_io_error(&error), error)) {
            Ok((stream, _)) => {
                aborted_in_a_row = 0;
                connections::serve(&site, address, open.clone(), stream);
            }
            Err((Some(Errno::MFILE | Errno::NFILE | Errno::NOBUFS | Errno::NOMEM), _)) => {
                if !site.services.unauthenticated.stop_oldest() {
                    tokio::time::sleep(BACK_OFF).await;
                }
            }
            // One such error is a client that gave up. An endless run of them means that iOS has
            // reclaimed the listener.
            Err((Some(Errno::CONNABORTED), _)) if aborted_in_a_row < 1000 => aborted_in_a_row += 1,
            Err((_, error)) => return Err(error),
        }
        // Let the new connection show its token before a flood of later ones can push it out.
        tokio::task::yield_now().await;
    }
}

/// Listens on `address`. For port 0 it avoids the ports on which this process has shown anything
/// else, because a web view keeps storage by port.
fn listen_unused(address: SocketAddr, scope: &Scope) -> io::Result<(TcpListener, SocketAddr)> {
    static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    static SHOWN_ON: LazyLock<Mutex<HashMap<u16, u64>>> = LazyLock::new(Mutex::default);
    let thing = HASHER.hash_one(scope);
    let mut passed_over = Vec::new();
    loop {
        let listener = listen(address)?;
        let bound = listener.local_addr()?;
        let mut shown_on = lock(&SHOWN_ON);
        let is_unused = shown_on.get(&bound.port()).is_none_or(|earlier| *earlier == thing);
        if is_unused || address.port() != 0 || passed_over.len() == 16 {
            shown_on.insert(bound.port(), thing);
            return Ok((listener, bound));
        }
        passed_over.push(listener);
    }
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = bind(address)?;
    // A library does not get the ignored SIGPIPE of a Rust program. Accepted sockets inherit this.
    #[cfg(target_vendor = "apple")]
    rustix::net::sockopt::set_socket_nosigpipe(&socket, true)?;
    socket.listen(1024)
}

fn bind(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // The port's earlier connections may linger.
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket)
}

/// A port that refuses connections, and on which no other process can listen.
pub(super) struct Reservation(TcpSocket);

impl Reservation {
    pub fn new(address: SocketAddr) -> io::Result<Self> {
        let socket = bind(address)?;
        // On Linux, a socket with this option shares its port until it listens.
        socket.set_reuseaddr(false)?;
        Ok(Self(socket))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // Frees the port even while a child process, just forked, shares the descriptor.
        let _ = self.0.set_reuseaddr(true);
    }
}
