//! Finds and reads the files that may be served. It knows nothing of requests.

mod cache;
mod content;
mod folders;
mod html;

pub(super) use self::cache::Cache;
pub(super) use self::content::{Content, Identity, identity};
#[cfg(feature = "live-reload")]
pub(super) use self::folders::holds_store;
pub(super) use self::folders::{Folders, Missing};
pub(super) use self::html::Slot;
