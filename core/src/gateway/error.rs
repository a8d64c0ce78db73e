//! What can go wrong between a client and its gateway.

/// A failure, sorted by what the caller does next. It never holds a credential.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Error))]
pub enum GatewayError {
    /// A setting or an argument is wrong.
    #[error("{reason}")]
    Config {
        /// Which, and why.
        reason: String,
    },
    /// The [`SecretStore`](super::SecretStore) could not be read or written.
    #[error("the secret store failed: {reason}")]
    Store {
        /// The store's own account.
        reason: String,
    },
    /// The gateway's certificate was not accepted. Nothing was sent to it.
    #[error("the gateway's certificate is not trusted: {reason}")]
    Untrusted {
        /// What is wrong with the certificate.
        reason: String,
    },
    /// The gateway cannot be reached now.
    #[error("{reason}")]
    Offline {
        /// What was tried, and how it ended.
        reason: String,
    },
    /// The other side answered, and said no. A command handler gives the agent an error with this.
    #[error("{reason}")]
    Rejected {
        /// The protocol's code, such as `AUTH_TOKEN_MISMATCH`.
        code: String,
        /// The message that goes with it.
        reason: String,
    },
}

/// An exception that an app's callback was not declared to throw. Its text may be private to the
/// app, so it goes only to the log, and never to the agent.
#[cfg(feature = "uniffi")]
impl From<uniffi::UnexpectedUniFFICallbackError> for GatewayError {
    fn from(error: uniffi::UnexpectedUniFFICallbackError) -> Self {
        log::error!("a callback threw {}", error.reason);
        Self::rejected("UNAVAILABLE", "the app's callback failed")
    }
}

impl GatewayError {
    pub(super) fn config(reason: impl Into<String>) -> Self {
        Self::Config { reason: reason.into() }
    }

    pub(super) fn offline(reason: impl Into<String>) -> Self {
        Self::Offline { reason: reason.into() }
    }

    pub(super) fn rejected(code: &str, reason: impl Into<String>) -> Self {
        Self::Rejected { code: code.to_owned(), reason: reason.into() }
    }
}
