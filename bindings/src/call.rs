//! Deadlines and cancellation for commands. UniFFI does not tell Rust that a Swift task has been
//! cancelled, so the shell does that through this object.

use std::time::Duration;

use easel_core::canvas::{CanvasError, ErrorCode, Pending};
use tokio::sync::watch;

use crate::error::Result;

/// The deadline of one command, and the way to cancel it.
#[derive(uniffi::Object)]
pub struct CommandCall {
    timeout: Option<Duration>,
    cancelled: watch::Sender<bool>,
}

#[uniffi::export]
impl CommandCall {
    /// A call that fails with `TIMEOUT` after `timeout_ms`, or after 30 seconds without one.
    #[uniffi::constructor(default(timeout_ms = None))]
    pub fn new(timeout_ms: Option<u32>) -> Self {
        let timeout = timeout_ms.map(|ms| Duration::from_millis(ms.into()));
        Self { timeout, cancelled: watch::Sender::new(false) }
    }

    /// Makes the command fail with `CANCELLED`. One that has not started yet never does.
    pub fn cancel(&self) {
        self.cancelled.send_replace(true);
    }
}

impl CommandCall {
    pub(crate) async fn run<T>(
        &self,
        start: impl FnOnce(Option<Duration>) -> Pending<T>,
    ) -> Result<T> {
        let mut cancelled = self.cancelled.subscribe();
        tokio::select! {
            biased;
            _ = cancelled.wait_for(|cancelled| *cancelled) => {
                Err(CanvasError::new(ErrorCode::Cancelled, "the command was cancelled").into())
            }
            result = async { start(self.timeout).await } => Ok(result?),
        }
    }
}
