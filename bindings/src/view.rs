//! The web view's side of a canvas: effects out, events in.

use std::sync::Arc;

use easel_core::canvas::{Attachment, MESSAGE_HANDLER, WebView};
pub use easel_core::canvas::{Effect, ImageFormat, Placement, ViewEvent};

use crate::error::{Result, contained};

/// The name under which a shell offers its message handler to pages.
#[uniffi::export]
fn message_handler_name() -> String {
    MESSAGE_HANDLER.to_owned()
}

/// A shell's web view. It starts hidden and blank. Its cookies and storage must be apart from the
/// app's, and must not outlive the process.
#[uniffi::export(foreign)]
pub trait WebViewDriver: Send + Sync {
    /// Carries out one effect. Calls come in order, on any thread: post it to the main thread.
    fn perform(&self, effect: Effect) -> Result<()>;
}

pub struct Driver(pub Arc<dyn WebViewDriver>);

impl WebView for Driver {
    fn perform(&self, effect: Effect) {
        if let Err(error) = self.0.perform(effect) {
            log::error!("the web view failed: {error}");
        }
    }
}

/// The tie between a canvas and one web view.
#[derive(uniffi::Object)]
pub struct ViewAttachment(pub(crate) Attachment);

#[uniffi::export]
impl ViewAttachment {
    /// Reports what has happened in the web view. It returns quickly.
    pub fn handle(&self, event: ViewEvent) {
        contained(|| self.0.handle(event));
    }

    /// Whether a navigation, or a request for a new window, may go ahead in this view. A link that
    /// belongs elsewhere is refused here and given to the canvas's listener.
    pub fn allow_navigation(&self, url: &str, main_frame: bool, user_tapped: bool) -> bool {
        contained(|| self.0.allow_navigation(url, main_frame, user_tapped))
    }

    /// Whether to accept the `certificate` (DER) of `host`, as the gateway's pinned one.
    pub fn trusts_certificate(&self, host: &str, certificate: Vec<u8>) -> bool {
        contained(|| self.0.trusts_certificate(host, &certificate))
    }

    /// Ends the tie. The canvas keeps its target for the next view.
    pub fn detach(&self) {
        self.0.detach();
    }
}

/// Something for the web view to do.
#[uniffi::remote(Enum)]
pub enum Effect {
    /// Become visible, or move.
    Show { placement: Option<Placement> },
    /// Become invisible and pause media. The page stays loaded.
    Hide,
    /// Load `url`, and tag later page events with `load`. Offer the message handler, and run
    /// `start_script` at document start, on `bridge_origins`.
    Load {
        load: u64,
        url: String,
        bridge_origins: Vec<String>,
        start_script: Option<String>,
        pdf: bool,
        new_site: bool,
        clear_shared_cookies: bool,
    },
    /// Evaluate `script` in the main frame as it is, and answer `ScriptResult`.
    RunScript { request: u64, script: String },
    /// Picture the viewport, at most `max_width` pixels wide; answer `Captured` or `CaptureFailed`.
    Capture { request: u64, format: ImageFormat, max_width: u32, quality: f64 },
    /// The content has a new height, in CSS pixels.
    ContentHeight { height: f64 },
    /// A modal has opened or closed. While one is open, "back" should close it.
    ModalOpen { open: bool },
}

/// Something that happened in the web view.
#[uniffi::remote(Enum)]
pub enum ViewEvent {
    /// The main frame has committed to a new document.
    Started { load: u64, url: String },
    /// The main frame's document has loaded.
    Finished { load: u64 },
    /// The main frame met a network error or an HTTP error. A cancelled navigation is neither.
    Failed { load: u64, status: Option<u16>, reason: String },
    /// A page posted to the message handler. An opaque origin is `null` or empty.
    Message { body: String, origin: String, main_frame: bool },
    /// A script's string value, as it is or encoded as JSON, or the engine's error.
    ScriptResult { request: u64, value: Option<String>, error: Option<String> },
    /// The encoded picture, and its width in pixels.
    Captured { request: u64, image: Vec<u8>, width: u32 },
    /// There is no picture.
    CaptureFailed { request: u64, reason: String },
    /// A dialog has been closed.
    DialogClosed,
    /// The web process has died. `crashed` is false if the system only reclaimed its memory.
    ProcessGone { crashed: bool },
}

/// Where an agent wants the canvas, in points. What it leaves out is the app's choice.
#[uniffi::remote(Record)]
pub struct Placement {
    /// The left edge.
    #[uniffi(default = None)]
    pub x: Option<f64>,
    /// The top edge.
    #[uniffi(default = None)]
    pub y: Option<f64>,
    /// The width.
    #[uniffi(default = None)]
    pub width: Option<f64>,
    /// The height.
    #[uniffi(default = None)]
    pub height: Option<f64>,
}

/// How a picture is encoded.
#[uniffi::remote(Enum)]
pub enum ImageFormat {
    /// Lossless.
    Png,
    /// Smaller for most screens.
    Jpeg,
}
