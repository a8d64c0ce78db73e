//! What the canvases of one host must know of one another.

use std::collections::HashMap;
use std::sync::Mutex;

/// Canvases are named by ids that are unique in the process.
#[derive(Default)]
pub(crate) struct Presence {
    /// Whether each running canvas is in the foreground. The host closes its ports when all of
    /// them are in the background.
    pub foreground: Mutex<HashMap<u64, bool>>,
}
