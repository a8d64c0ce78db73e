//! Who hears from a canvas: the app, and the connection to the agent.

use std::future::Future;
use std::pin::Pin;

use crate::Action;

/// Whether a canvas can take commands, and whether it is on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CanvasState {
    /// No web view is attached. Commands fail.
    Detached,
    /// Ready, and not on screen.
    Hidden,
    /// On screen.
    Visible,
    /// The app is in the background. Commands fail.
    Background,
    /// The user has turned the canvas off. Commands fail.
    Disabled,
}

/// The app's ear on a canvas.
///
/// Calls come in order on a background thread, with no lock held. They may block or call back in.
pub trait CanvasListener: Send + Sync + 'static {
    /// The user did something.
    ///
    /// The result is the delivery status that the page sees, unless an [`Agent`] is set or the app
    /// reports statuses itself.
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

/// A future that an [`Agent`] returns.
pub type BoxFuture<T> = Pin<Box<dyn Future<Output = T> + Send + 'static>>;

/// A live connection to an agent's gateway.
pub trait Agent: Send + Sync + 'static {
    /// Sends an action. Calls come in order, and the result is the status that the page sees.
    fn deliver(&self, action: Action) -> BoxFuture<Result<(), String>>;

    /// The gateway's scoped canvas URL. It is asked for before each load of a gateway's page.
    fn canvas_url(&self) -> BoxFuture<Result<String, String>>;
}
