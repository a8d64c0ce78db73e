//! A callback in place of reading a page's events.

use std::sync::Arc;

use crate::Action;
use crate::events::{Delivery, Event, Events};

/// Receives what the user does in a page, by [reading](Events::read_with) its events.
///
/// Calls come one at a time and in order, on a thread of their own with no lock held, so a
/// listener may block or call back into the host. Any `Fn(Action, Delivery)` is a listener.
pub trait Listener: Send + Sync {
    /// The user acted. Tell the page through `delivery` whether the agent got it.
    fn action(&self, action: Action, delivery: Delivery);

    /// The user asked to open an http(s) link from an A2UI surface.
    fn open_url(&self, _url: String) {}

    /// The port was lost, so the page's URL has changed. Load it again.
    fn moved(&self) {}
}

impl<F: Fn(Action, Delivery) + Send + Sync> Listener for F {
    fn action(&self, action: Action, delivery: Delivery) {
        self(action, delivery);
    }
}

pub(super) fn listen(events: &Events, listener: Arc<dyn Listener>) {
    events.read_with(move |event| match event {
        Event::Action { action, delivery } => listener.action(action, delivery),
        Event::Link(url) => listener.open_url(url),
        Event::Moved => listener.moved(),
        _ => {}
    });
}
