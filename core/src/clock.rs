//! Time, passed in so that expiry and timeouts can be tested without sleeping.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::future::BoxFuture;
use rustix::time::{ClockId, clock_gettime};
use tokio::sync::watch;

/// A source of time. [`SystemClock`] is the real one, and [`FakeClock`] is for an app's tests.
pub trait Clock: Send + Sync {
    /// Time since a fixed, arbitrary moment. It never goes back, and it counts device sleep.
    fn elapsed(&self) -> Duration;

    /// The wall clock, for timestamps. It may jump either way.
    fn now(&self) -> SystemTime;

    /// Resolves once [`elapsed`](Self::elapsed) has reached `deadline`. Every timeout waits on this.
    ///
    /// By default it uses Tokio's timers, which stand still while the device sleeps. It may
    /// therefore resolve late, but never early.
    fn sleep_until(&self, deadline: Duration) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            while self.elapsed() < deadline {
                tokio::time::sleep(deadline.saturating_sub(self.elapsed())).await;
            }
        })
    }

    /// Resolves once `duration` has passed, counted from this call.
    fn sleep(&self, duration: Duration) -> BoxFuture<'_, ()> {
        self.sleep_until(self.elapsed().saturating_add(duration))
    }
}

/// The device's own clocks.
#[derive(Clone, Copy, Debug, Default)]
pub struct SystemClock;

// `Instant` stops while a phone sleeps, which would let a ten-minute token outlive a night.
#[cfg(any(target_os = "linux", target_os = "android"))]
const COUNTS_SLEEP: ClockId = ClockId::Boottime;
#[cfg(not(any(target_os = "linux", target_os = "android")))]
const COUNTS_SLEEP: ClockId = ClockId::Monotonic;

impl Clock for SystemClock {
    fn elapsed(&self) -> Duration {
        clock_gettime(COUNTS_SLEEP).try_into().unwrap_or_default()
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }
}

/// A clock for tests, which moves only when told to. Timeouts fire only as it is advanced.
#[derive(Debug)]
pub struct FakeClock(watch::Sender<(Duration, SystemTime)>);

impl FakeClock {
    /// A clock that stands at 2026-01-01T00:00:00Z.
    pub fn new() -> Arc<Self> {
        let start = SystemTime::UNIX_EPOCH + Duration::from_secs(1_767_225_600);
        Arc::new(Self(watch::Sender::new((Duration::ZERO, start))))
    }

    /// Lets time pass.
    pub fn advance(&self, by: Duration) {
        self.0.send_modify(|(elapsed, now)| {
            *elapsed += by;
            *now += by;
        });
    }

    /// Makes the wall clock jump, with no time passing.
    pub fn set_now(&self, now: SystemTime) {
        self.0.send_modify(|time| time.1 = now);
    }
}

impl Clock for FakeClock {
    fn elapsed(&self) -> Duration {
        self.0.borrow().0
    }

    fn now(&self) -> SystemTime {
        self.0.borrow().1
    }

    fn sleep_until(&self, deadline: Duration) -> BoxFuture<'_, ()> {
        let mut time = self.0.subscribe();
        Box::pin(async move { _ = time.wait_for(|(elapsed, _)| *elapsed >= deadline).await })
    }
}

/// `time` as JavaScript's `toISOString` prints it.
pub(crate) fn iso_timestamp(time: SystemTime) -> String {
    format!("{:.3}", jiff::Timestamp::try_from(time).unwrap_or_default())
}
