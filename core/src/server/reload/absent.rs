//! Stands in for the watcher in a build without the `live-reload` feature. Its types have no
//! values, so the rest of the server needs no conditions.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::capability::Scope;
use crate::events::Events;

pub(super) enum Reloads {}
pub(super) enum Subscription {}

impl Reloads {
    pub fn start(_: Duration, _: Events) -> Option<Arc<Self>> {
        None
    }

    pub fn subscribe(&self, _: &Scope, _: PathBuf) -> Option<Arc<Subscription>> {
        match *self {}
    }

    pub fn announce(&self, _: Scope) {}

    pub fn stop(&self) {}
}

impl Subscription {
    pub async fn current(&self) -> Option<u64> {
        match *self {}
    }

    pub fn check_folder(&self) {}

    pub async fn version_other_than(&self, _: Option<u64>) -> Option<u64> {
        match *self {}
    }
}
