//! The error type of all calls but the gateway's, and the code that each error has.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

use easel_core::a2ui::{self, Diagnostic};
use easel_core::testing::ScreenError;

pub type Result<T> = std::result::Result<T, EaselError>;

/// Runs a call whose caller cannot take an error. After a panic it gives the default value, such as
/// `false` or `None`.
pub fn contained<T: Default>(call: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| {
        log::error!("a call into the core panicked");
        T::default()
    })
}

/// Locks `mutex` even after a panic under it, so that one fault does not fail every later call.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What went wrong. The text is in `reason`, because Kotlin's `message` only lists the fields.
#[derive(Debug, thiserror::Error, uniffi::Error)]
pub enum EaselError {
    /// An argument is wrong or past a limit, or a user could not do what a test screen was asked to.
    #[error("{reason}")]
    Invalid { reason: String },
    /// There is no such thing.
    #[error("{reason}")]
    NotFound { reason: String },
    /// A file or a socket failed.
    #[error("{reason}")]
    Io { reason: String },
    /// The object has been shut down or finished.
    #[error("{reason}")]
    Closed { reason: String },
    /// A2UI was refused, and nothing was applied.
    #[error("{reason}")]
    Refused { reason: String, diagnostics: Vec<Diagnostic> },
    /// A canvas command failed. `code` and `reason` are the error for the agent, as they are.
    #[error("{reason}")]
    Command { code: String, reason: String, diagnostics: Vec<Diagnostic> },
}

/// What any error has, whatever its kind.
#[derive(uniffi::Record)]
pub struct ErrorDetails {
    /// A code such as `INVALID_REQUEST`, which is the same in Kotlin and in Swift.
    pub code: String,
    /// The cause, in words that an agent can act on.
    pub reason: String,
    /// Each fault in refused A2UI, with its place.
    pub diagnostics: Vec<Diagnostic>,
}

/// The code, the reason and the diagnostics of `error`.
#[uniffi::export]
pub fn error_details(error: EaselError) -> ErrorDetails {
    let reason = error.to_string();
    let (code, diagnostics) = match error {
        EaselError::Command { code, diagnostics, .. } => (code, diagnostics),
        EaselError::Refused { diagnostics, .. } => ("INVALID_REQUEST".into(), diagnostics),
        EaselError::Invalid { .. } => ("INVALID_REQUEST".into(), Vec::new()),
        EaselError::NotFound { .. } => ("NOT_FOUND".into(), Vec::new()),
        EaselError::Io { .. } => ("IO_ERROR".into(), Vec::new()),
        EaselError::Closed { .. } => ("UNAVAILABLE".into(), Vec::new()),
    };
    ErrorDetails { code, reason, diagnostics }
}

impl From<a2ui::Error> for EaselError {
    fn from(error: a2ui::Error) -> Self {
        let reason = error.to_string();
        match error {
            a2ui::Error::Refused { errors } => Self::Refused { reason, diagnostics: errors },
            a2ui::Error::Invalid { .. } => Self::Invalid { reason },
        }
    }
}

impl From<ScreenError> for EaselError {
    fn from(error: ScreenError) -> Self {
        Self::Invalid { reason: error.reason }
    }
}

#[cfg(feature = "server")]
mod from_the_host {
    use easel_core::canvas::CanvasError;
    use easel_core::{document, server};

    use super::EaselError;

    impl From<CanvasError> for EaselError {
        fn from(error: CanvasError) -> Self {
            Self::Command {
                code: error.code().to_string(),
                reason: error.to_string(),
                diagnostics: error.diagnostics().to_vec(),
            }
        }
    }

    impl From<document::Error> for EaselError {
        fn from(error: document::Error) -> Self {
            let reason = error.to_string();
            match error {
                document::Error::Invalid { .. } | document::Error::Limit { .. } => {
                    Self::Invalid { reason }
                }
                document::Error::NotFound { .. } => Self::NotFound { reason },
                document::Error::Damaged { .. } | document::Error::Io { .. } => Self::Io { reason },
            }
        }
    }

    impl From<server::Error> for EaselError {
        fn from(error: server::Error) -> Self {
            let reason = error.to_string();
            match error {
                server::Error::Document(error) => error.into(),
                server::Error::ShutDown => Self::Closed { reason },
                server::Error::Invalid { .. } => Self::Invalid { reason },
                server::Error::Bind { .. } | server::Error::Start(_) => Self::Io { reason },
            }
        }
    }
}
