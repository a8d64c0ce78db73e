use std::io;
use std::net::SocketAddr;

/// Why the host could not do what was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The host has been shut down.
    #[error("the host has been shut down")]
    ShutDown,
    /// A port could not be opened.
    #[error("cannot listen on {address}: {cause}")]
    Bind {
        /// The address that was asked for.
        address: SocketAddr,
        /// The system's reason.
        cause: io::Error,
    },
    /// The host's thread could not be started.
    #[error("cannot start the host: {0}")]
    Start(io::Error),
    /// The request makes no sense for this host.
    #[error("{reason}")]
    Invalid {
        /// What is wrong.
        reason: String,
    },
    /// The document to show cannot be had.
    #[error(transparent)]
    Document(#[from] crate::document::Error),
}
