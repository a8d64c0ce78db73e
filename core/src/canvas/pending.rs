//! The result of a command that has yet to finish.

use std::pin::Pin;
use std::sync::Weak;
use std::task::{Context, Poll, ready};

use tokio::sync::oneshot;

use super::command::Reply;
use super::driver::{CommandResult, Driver};
use super::error::CanvasError;
use super::machine::Input;

/// A command that has its place in the queue. Dropping it cancels the command.
///
/// It can be awaited on any executor.
#[must_use = "dropping a command cancels it"]
pub struct Pending<T> {
    /// The error is that of a command that was refused before it was queued.
    pub(super) queued: Result<(u64, oneshot::Receiver<CommandResult>), CanvasError>,
    pub(super) driver: Weak<Driver>,
    /// Takes the caller's value out of the reply.
    pub(super) value_of: fn(Reply) -> Option<T>,
}

impl<T> Future for Pending<T> {
    type Output = Result<T, CanvasError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let result = match &mut self.queued {
            Ok((_, result)) => {
                ready!(Pin::new(result).poll(context)).map_err(|_| CanvasError::shut_down())?
            }
            Err(refusal) => Err(refusal.clone()),
        };
        Poll::Ready(
            result.map(|reply| (self.value_of)(reply).expect("each command has one kind of reply")),
        )
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        if let (Ok((id, result)), Some(driver)) = (&self.queued, self.driver.upgrade())
            && !result.is_terminated()
        {
            driver.handle(Input::Cancel { id: *id });
        }
    }
}
