//! Keeps a node connected. The pauses between attempts grow, to spare the battery and the gateway.

use std::sync::Arc;
use std::time::Duration;

use super::session::{self, Ending};
use super::{NodeState, Shared};
use crate::gateway::GatewayError;
use crate::gateway::client::ConnectError;

/// The pause after the first failure. Each further failure doubles it.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// A connection that ends sooner than this counts as a failed attempt. Device sleep is left out,
/// since a connection that was only slept through has not shown that it works.
const STABLE_AFTER: Duration = Duration::from_secs(10);
const LONGEST_REQUESTED_PAUSE: Duration = Duration::from_secs(15 * 60);

pub(super) async fn stay_connected(shared: &Arc<Shared>) {
    let mut foreground = shared.canvas.foreground();
    let clock = shared.clock();
    let mut backoff = Backoff::default();
    let mut has_connected = false;
    loop {
        let error = match shared.client.connect().await {
            Err(error) => error,
            Ok((link, pump)) => {
                has_connected = true;
                let opened_at = clock.time_awake();
                let ending = session::run(shared, link, pump).await;
                if clock.time_awake().saturating_sub(opened_at) >= STABLE_AFTER {
                    backoff.failures = 0;
                }
                match ending {
                    Ending::Approved => continue,
                    Ending::Lost(error) => error.into(),
                }
            }
        };
        let pause = backoff.next(*foreground.borrow_and_update());
        let (state, pause) = state_after(error, pause, has_connected);
        shared.set_state(state);
        tokio::select! {
            () = clock.sleep(pause.unwrap_or_default()), if pause.is_some() => {}
            () = shared.wake.notified() => {}
            () = session::comes_to_foreground(&mut foreground) => backoff.failures = 0,
        }
        if pause.is_none() {
            shared.set_state(NodeState::Connecting);
        }
    }
}

/// The state to show after a failure, and the pause before the next attempt if one is due.
fn state_after(
    error: ConnectError,
    pause: Duration,
    has_connected: bool,
) -> (NodeState, Option<Duration>) {
    let retry = |reason, pause: Duration| {
        (NodeState::Reconnecting { reason, retry_in_ms: pause.as_millis() as u64 }, Some(pause))
    };
    match error {
        // A gateway that has been trusted before is more likely behind a captive portal.
        ConnectError::Failed(error @ GatewayError::Untrusted { .. }) if !has_connected => {
            let code = "UNTRUSTED_CERTIFICATE".to_owned();
            (NodeState::Refused { code, reason: error.to_string() }, None)
        }
        ConnectError::Failed(error) => retry(error.to_string(), pause),
        ConnectError::Refused(refusal) => {
            if let Some(instruction) = refusal.approval_instruction() {
                let request_id = refusal.pairing_request_id().map(str::to_owned);
                return (NodeState::AwaitingApproval { request_id, instruction }, Some(pause));
            }
            if refusal.retryable || matches!(refusal.code(), "UNAVAILABLE" | "AUTH_RATE_LIMITED") {
                let requested = Duration::from_millis(refusal.retry_after_ms.unwrap_or_default());
                return retry(refusal.message, pause.max(requested.min(LONGEST_REQUESTED_PAUSE)));
            }
            (NodeState::Refused { code: refusal.code().to_owned(), reason: refusal.message }, None)
        }
    }
}

#[derive(Default)]
struct Backoff {
    failures: u32,
}

impl Backoff {
    /// Doubles up to 32 times the first pause, or 256 times in the background. Up to a quarter is
    /// taken off at random, so that a restarted gateway's nodes do not all come back together.
    fn next(&mut self, foreground: bool) -> Duration {
        let doublings = self.failures.min(if foreground { 5 } else { 8 });
        self.failures = self.failures.saturating_add(1);
        (FIRST_PAUSE * (1 << doublings)).mul_f64(rand::random_range(0.75..=1.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_cap_that_is_higher_in_the_background() {
        let mut backoff = Backoff::default();
        let mut expect = |foreground, full: u128| {
            let pause = backoff.next(foreground).as_millis();
            assert!((full * 3 / 4..=full).contains(&pause), "{pause} ms in place of {full}");
        };
        for full in [250, 500, 1000, 2000, 4000, 8000, 8000, 8000, 8000] {
            expect(true, full);
        }
        expect(false, 64_000);
        expect(false, 64_000);
        expect(true, 8000);
    }
}
