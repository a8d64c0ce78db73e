//! Callbacks in place of reading a canvas's events.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::Action;
use crate::events::{CanvasState, Event, Events};

/// Receives a canvas's events, by [reading](Events::read_with) its queue.
///
/// Calls come in order on a background thread, with no lock held. They may block or call back in.
pub trait CanvasListener: Send + Sync + 'static {
    /// The user did something.
    ///
    /// The result is the delivery status that the page sees, unless a gateway node is connected or
    /// the app reports statuses itself.
    fn on_action(&self, _action: &Action) -> Result<(), String> {
        Err("gateway not connected".to_owned())
    }

    /// The user tapped a link that leads out of the canvas.
    fn on_open_url(&self, _url: &str) {}

    /// The canvas has a new state.
    fn on_state(&self, _state: CanvasState) {}

    /// Something went wrong outside any command, such as a dropped action or a crashed page.
    fn on_problem(&self, _reason: &str) {}
}

/// With `manual_status`, an action that the listener accepts gets its status from a later report.
pub(super) fn listen(events: &Events, listener: Arc<dyn CanvasListener>, manual_status: bool) {
    // Closing the queue drops its reader, which ends this cycle.
    let queue = events.clone();
    events.read_with(move |event| match event {
        Event::Action { action, delivery } if manual_status => {
            queue.defer(&action.id, delivery);
            // The queue holds the delivery now, so a panic would not drop it and fail the action.
            let outcome = catch_unwind(AssertUnwindSafe(|| listener.on_action(&action)));
            let outcome = outcome.unwrap_or_else(|_| {
                log::error!("a listener panicked");
                Err("the app did not take the action".to_owned())
            });
            if let Err(reason) = outcome {
                queue.report(&action.id, Err(reason));
            }
        }
        Event::Action { action, delivery } => delivery.report(listener.on_action(&action)),
        Event::Link(url) => listener.on_open_url(&url),
        Event::State(state) => listener.on_state(state),
        problem => listener.on_problem(&problem.to_string()),
    });
}
