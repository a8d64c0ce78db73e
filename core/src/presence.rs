//! What the canvases of one host must know of one another.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

/// Canvases are named by ids that are unique in the process.
#[derive(Default)]
pub(crate) struct Presence {
    /// Whether each running canvas is in the foreground. The host closes its ports when all of
    /// them are in the background.
    pub foreground: Mutex<HashMap<u64, bool>>,
    pub cookies: Mutex<SharedCookies>,
}

/// Decides when to empty a cookie jar that all local pages share, as they do on Android.
///
/// Cookies ignore ports, so a page would see those of the last. Emptying the jar would also take
/// them from a page that is still open, so that is done only when there is none.
#[derive(Default)]
pub(crate) struct SharedCookies {
    /// The canvases whose view holds a local page.
    open: HashSet<u64>,
    /// The origin for which the jar was last emptied.
    origin: Option<String>,
}

impl SharedCookies {
    /// Notes that `canvas` loads a local page from `origin`. Returns whether to empty the jar first.
    pub fn open(&mut self, canvas: u64, origin: String) -> bool {
        self.open.insert(canvas);
        self.open.len() == 1 && self.origin.replace(origin.clone()) != Some(origin)
    }

    pub fn close(&mut self, canvas: u64) {
        self.open.remove(&canvas);
    }
}
