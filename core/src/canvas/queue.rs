//! Commands take turns, in the order of their calls, each within its deadline.

use std::future::Future;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::task::JoinHandle;

use super::machine::{Machine, Shared};
use super::{CanvasError, ErrorCode};
use crate::lock;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_COMMANDS: usize = 1024;

/// A command's place in the queue.
pub(super) struct Ticket {
    id: u64,
    /// A push that is applied and waits only for paint. Later pushes can share that frame.
    painting: bool,
}

/// A command that has its place in the queue. Dropping it cancels the command.
///
/// It can be awaited on any executor.
#[must_use = "dropping a command cancels it"]
pub struct Pending<T>(Result<JoinHandle<Result<T, CanvasError>>, CanvasError>);

impl<T> Pending<T> {
    pub(super) fn refused(error: CanvasError) -> Self {
        Self(Err(error))
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T, CanvasError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        match &mut self.0 {
            Err(refusal) => Poll::Ready(Err(refusal.clone())),
            Ok(task) => Pin::new(task).poll(context).map(|ended| match ended {
                Ok(result) => result,
                Err(error) if error.is_cancelled() => Err(CanvasError::shut_down()),
                Err(_) => Err(CanvasError::new(ErrorCode::Unavailable, "the command panicked")),
            }),
        }
    }
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        if let Ok(task) = &self.0 {
            task.abort();
        }
    }
}

/// Whether a command can start while earlier pushes wait for paint.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    AfterPaint,
    BesidePaint,
}

/// How far a command has got, for the error if it gets no further.
#[derive(Clone, Copy)]
struct Stage {
    doing: &'static str,
    /// Set once the command has done what must not be done twice. OpenClaw sends a command again
    /// after `NODE_BACKGROUND_UNAVAILABLE`, so an interruption then gets this code instead.
    point_of_no_return: Option<ErrorCode>,
}

/// A running command's hold on the canvas.
pub(super) struct Turn {
    pub shared: Arc<Shared>,
    id: u64,
    stage: Mutex<Stage>,
}

impl Turn {
    pub fn doing(&self, doing: &'static str) {
        lock(&self.stage).doing = doing;
    }

    pub fn cannot_repeat(&self, code: ErrorCode) {
        lock(&self.stage).point_of_no_return = Some(code);
    }

    /// Lets later pushes go ahead.
    pub fn only_painting(&self) {
        self.shared.update(|machine| {
            if let Some(ticket) = machine.queue.iter_mut().find(|ticket| ticket.id == self.id) {
                ticket.painting = true;
            }
        });
    }

    fn has_come(&self, order: Order, machine: &Machine) -> bool {
        let mut earlier = machine.queue.iter().take_while(|ticket| ticket.id != self.id);
        earlier.all(|ticket| ticket.painting && order == Order::BesidePaint)
    }

    fn interrupted(&self, cause: CanvasError) -> CanvasError {
        match *lock(&self.stage) {
            Stage { doing, point_of_no_return: Some(code) } => {
                CanvasError::new(code, format!("the canvas left the screen while {doing}"))
            }
            Stage { point_of_no_return: None, .. } => cause,
        }
    }

    fn timed_out(&self, timeout: Duration) -> CanvasError {
        let doing = lock(&self.stage).doing;
        CanvasError::new(ErrorCode::Timeout, format!("{doing} after {} ms", timeout.as_millis()))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.shared.update(|machine| machine.queue.retain(|ticket| ticket.id != self.id));
    }
}

impl Shared {
    /// Queues a command. It stops as soon as the canvas becomes unavailable.
    pub fn submit<T, F>(
        self: &Arc<Self>,
        order: Order,
        timeout: Option<Duration>,
        command: impl FnOnce(Arc<Turn>) -> F + Send + 'static,
    ) -> Pending<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, CanvasError>> + Send,
    {
        let id = match self.update(Machine::take_ticket) {
            Ok(id) => id,
            Err(refusal) => return Pending::refused(refusal),
        };
        let stage = Stage { doing: "still waiting for earlier commands", point_of_no_return: None };
        let turn = Arc::new(Turn { shared: Arc::clone(self), id, stage: Mutex::new(stage) });
        let timeout = timeout.unwrap_or(DEFAULT_TIMEOUT);
        Pending(Ok(self.host.runtime().spawn(async move {
            let work = async {
                turn.shared.until(|machine| turn.has_come(order, machine).then_some(())).await;
                command(Arc::clone(&turn)).await
            };
            tokio::select! {
                biased;
                cause = turn.shared.until(|machine| machine.check_available().err()) => {
                    Err(turn.interrupted(cause))
                }
                result = work => result,
                () = tokio::time::sleep(timeout) => Err(turn.timed_out(timeout)),
            }
        })))
    }
}

impl Machine {
    fn take_ticket(&mut self) -> Result<u64, CanvasError> {
        self.check_available()?;
        if self.queue.len() >= MAX_COMMANDS {
            let reason = format!("the limit of {MAX_COMMANDS} waiting commands is reached");
            return Err(CanvasError::new(ErrorCode::Unavailable, reason));
        }
        let id = self.next_id();
        self.queue.push_back(Ticket { id, painting: false });
        Ok(id)
    }
}
