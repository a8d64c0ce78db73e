//! Fires the node's timers. A phone's clock is fake, so none of them fires by itself.

use std::time::Duration;

use super::phone::Phone;
use super::soon;

impl Phone {
    /// Waits until a timer is running that has exactly `left` to go.
    pub async fn wait_for_timer(&self, left: Duration) {
        soon(self.clock.wait_for_timer(left..=left)).await;
    }

    /// Waits for a timer that has exactly `left` to go, and advances the clock so that it fires.
    pub async fn fire_timer(&self, left: Duration) {
        self.wait_for_timer(left).await;
        self.clock.advance(left);
    }

    /// Waits for the pause before the next connection attempt, advances the clock to its end, and
    /// returns its length. Pauses have jitter, so this takes any timer as long as the first five.
    pub async fn skip_retry_pause(&self) -> Duration {
        let pauses = Duration::from_millis(187)..=Duration::from_secs(4);
        let pause = soon(self.clock.wait_for_timer(pauses)).await;
        self.clock.advance(pause);
        pause
    }

    /// Waits until the task that the host's one thread is running now has reached an `await`.
    pub async fn let_host_yield(&self) {
        soon(self.canvas.host().runtime().spawn(async {})).await.unwrap();
    }
}
