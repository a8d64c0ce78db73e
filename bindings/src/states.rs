//! Follows the state of a canvas or a node, for one flow or stream.

use tokio::sync::{Mutex, Notify, watch};

/// UniFFI exports no generic type, so each kind of state has an object that wraps this.
pub struct Follower<T> {
    /// The channel, and the state that was last given out.
    progress: Mutex<(watch::Receiver<T>, Option<T>)>,
    /// The state after which no other can come, if the channel stays open then.
    final_state: Option<T>,
    stop: Notify,
}

impl<T: Clone + PartialEq> Follower<T> {
    pub fn new(states: watch::Receiver<T>, final_state: Option<T>) -> Self {
        Self { progress: Mutex::new((states, None)), final_state, stop: Notify::new() }
    }

    /// The current state at first, and then each one that differs from the last.
    pub async fn next(&self) -> Option<T> {
        let (states, last) = &mut *self.progress.lock().await;
        if last.is_some() && *last == self.final_state {
            return None;
        }
        let state = tokio::select! {
            biased;
            () = self.stop.notified() => return None,
            state = states.wait_for(|state| Some(state) != last.as_ref()) => state.ok()?.clone(),
        };
        Some(last.insert(state).clone())
    }

    /// Makes the call of `next` that is waiting, or else the next one, give `None`.
    pub fn stop(&self) {
        self.stop.notify_one();
    }
}
