//! Why a command failed, in the form that OpenClaw's gateway and tools expect.

use std::fmt;

use crate::a2ui::{self, Diagnostic};
use crate::capability::redact;

/// The kind of a [`CanvasError`]. The first five are OpenClaw's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorCode {
    /// The app is in the background, or no view is attached. The command can be sent again.
    BackgroundUnavailable,
    /// The user has turned the canvas off.
    Disabled,
    /// The command, its parameters or its A2UI were refused. Nothing has changed.
    InvalidRequest,
    /// A path is not on this device, and there is no gateway to ask.
    HostNotConfigured,
    /// The A2UI page, or a page of the gateway, did not reach the screen.
    HostUnavailable,
    /// Any other page did not load.
    LoadFailed,
    /// The script threw, did not parse, or lost its page.
    EvalFailed,
    /// No picture could be taken.
    SnapshotFailed,
    /// The deadline passed.
    Timeout,
    /// The caller cancelled the command.
    Cancelled,
    /// The canvas is shut down or overloaded.
    Unavailable,
}

impl ErrorCode {
    /// The code as it goes over the wire.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::BackgroundUnavailable => "NODE_BACKGROUND_UNAVAILABLE",
            Self::Disabled => "CANVAS_DISABLED",
            Self::InvalidRequest => "INVALID_REQUEST",
            Self::HostNotConfigured => "A2UI_HOST_NOT_CONFIGURED",
            Self::HostUnavailable => "A2UI_HOST_UNAVAILABLE",
            Self::LoadFailed => "CANVAS_LOAD_FAILED",
            Self::EvalFailed => "CANVAS_EVAL_FAILED",
            Self::SnapshotFailed => "CANVAS_SNAPSHOT_FAILED",
            Self::Timeout => "TIMEOUT",
            Self::Cancelled => "CANCELLED",
            Self::Unavailable => "UNAVAILABLE",
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// A failed command. It displays as `CODE: reason`, which is ready for an agent.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{code}: {reason}")]
pub struct CanvasError {
    code: ErrorCode,
    reason: String,
    diagnostics: Vec<Diagnostic>,
}

impl CanvasError {
    /// An error with any capability token in `reason` blanked, since engines quote URLs.
    pub fn new(code: ErrorCode, reason: impl AsRef<str>) -> Self {
        Self { code, reason: redact(reason.as_ref()), diagnostics: Vec::new() }
    }

    pub(super) fn invalid(reason: impl AsRef<str>) -> Self {
        Self::new(ErrorCode::InvalidRequest, reason)
    }

    pub(super) fn shut_down() -> Self {
        Self::new(ErrorCode::Unavailable, "the canvas has been shut down")
    }

    /// What kind of failure this is.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    /// The cause, without the code.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// Each fault of a refused A2UI push, with its place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<a2ui::Error> for CanvasError {
    fn from(error: a2ui::Error) -> Self {
        let mut refusal = Self::invalid(error.to_string());
        if let a2ui::Error::Refused { errors } = error {
            refusal.diagnostics = errors;
        }
        refusal
    }
}
