//! Binding sockets, to listen on a port or only to keep others off it.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use tokio::net::{TcpListener, TcpSocket};

/// Whether a browser that resolves a name under `localhost` reaches a listener on `address`.
pub(super) fn is_reached_by_name(address: SocketAddr) -> bool {
    address.ip() == Ipv4Addr::LOCALHOST || address.ip() == Ipv4Addr::UNSPECIFIED
}

/// Listens on `address`, and returns the port too.
///
/// Browsers try `::1` first for a name under `localhost`. A site that `has_name` therefore takes
/// its port there as well. Otherwise another process could, and would be sent the page's secrets.
pub(super) fn listen(address: SocketAddr, has_name: bool) -> io::Result<(Vec<TcpListener>, u16)> {
    let listen = |socket: TcpSocket| {
        // A library does not get the ignored SIGPIPE of a Rust program. Accepted sockets inherit
        // this.
        #[cfg(target_vendor = "apple")]
        rustix::net::sockopt::set_socket_nosigpipe(&socket, true)?;
        socket.listen(1024)
    };
    let first = listen(bind(address)?)?;
    let bound = first.local_addr()?;
    let second = bind_on_ipv6(bound, has_name)?.map(listen).transpose()?;
    Ok(([first].into_iter().chain(second).collect(), bound.port()))
}

fn bind_on_ipv6(address: SocketAddr, has_name: bool) -> io::Result<Option<TcpSocket>> {
    if !has_name || !is_reached_by_name(address) {
        return Ok(None);
    }
    match bind((Ipv6Addr::LOCALHOST, address.port()).into()) {
        Err(error) if error.kind() == io::ErrorKind::AddrInUse || crate::is_shortage(&error) => {
            Err(error)
        }
        // Any other error means that this machine has no `::1`, so nobody can listen there.
        bound => Ok(bound.ok()),
    }
}

fn bind(address: SocketAddr) -> io::Result<TcpSocket> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // The port's earlier connections may linger.
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    Ok(socket)
}

/// A port that refuses connections, and on which no other process can listen.
pub(super) struct Reservation(Vec<TcpSocket>);

impl Reservation {
    pub fn new(address: SocketAddr, has_name: bool) -> io::Result<Self> {
        let sockets = [bind(address)?].into_iter().chain(bind_on_ipv6(address, has_name)?);
        let reservation = Self(sockets.collect());
        // On Linux, a socket with this option shares its port until it listens.
        reservation.0.iter().try_for_each(|socket| socket.set_reuseaddr(false))?;
        Ok(reservation)
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        // Frees the port even while a child process, just forked, shares the descriptor.
        self.0.iter().for_each(|socket| _ = socket.set_reuseaddr(true));
    }
}
