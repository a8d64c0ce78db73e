//! Easel lets an AI agent put a live interface on a phone, and carries the user's taps back.

pub mod a2ui;
mod action;
pub mod canvas;
pub mod capability;
pub mod clock;
pub mod document;
#[cfg(feature = "gateway")]
pub mod gateway;
pub mod server;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use action::{Action, ActionError, ActionRate};

/// Locks `mutex` even after a panic under it, so that one fault does not fail every later call.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
