//! Time, passed in so that expiry and timeouts can be tested without sleeping.

use std::ops::RangeBounds;
use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant, SystemTime};

use futures_util::future::{BoxFuture, Either, select};
use rustix::time::{ClockId, clock_gettime};
use tokio::sync::watch;

/// A source of time. [`SystemClock`] is the real one, and [`FakeClock`] is for an app's tests.
pub trait Clock: Send + Sync {
    /// Time since a fixed, arbitrary moment. It never goes back, and it counts device sleep.
    fn elapsed(&self) -> Duration;

    /// Like [`elapsed`](Self::elapsed), but it stands still while the device sleeps, as timers do.
    /// Use it to measure how long something has had the chance to run.
    ///
    /// The default is `elapsed`, which suits a clock that knows nothing of device sleep.
    fn time_awake(&self) -> Duration {
        self.elapsed()
    }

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

impl dyn Clock + '_ {
    /// Runs `work` for at most `limit`, counted from this call. Gives `None` if time runs out.
    pub fn timeout<F: Future>(
        &self,
        limit: Duration,
        work: F,
    ) -> impl Future<Output = Option<F::Output>> {
        // Work that is always ready, such as reading a flood of frames, uses up the task's
        // cooperative budget at every poll. The timer is exempt, or it would never get to fire.
        let timer = tokio::task::unconstrained(self.sleep(limit));
        async move {
            match select(pin!(work), pin!(timer)).await {
                Either::Left((output, _)) => Some(output),
                Either::Right(_) => None,
            }
        }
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

    fn time_awake(&self) -> Duration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed()
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }
}

/// A clock for tests, which moves only when told to. Timeouts fire only as it is advanced.
#[derive(Debug)]
pub struct FakeClock(watch::Sender<FakeTime>);

#[derive(Debug)]
struct FakeTime {
    elapsed: Duration,
    awake: Duration,
    now: SystemTime,
    /// The value of `awake` at which each timer fires. A timer is listed until it is dropped.
    timers: Vec<Duration>,
}

impl FakeTime {
    /// The time left on the first timer to fire, among those whose time left is in `range`.
    fn next_timer(&self, range: &impl RangeBounds<Duration>) -> Option<Duration> {
        let left = self.timers.iter().map(|due| due.saturating_sub(self.awake));
        left.filter(|left| !left.is_zero() && range.contains(left)).min()
    }
}

impl FakeClock {
    /// A clock that stands at 2026-01-01T00:00:00Z.
    pub fn new() -> Arc<Self> {
        Arc::new(Self(watch::Sender::new(FakeTime {
            elapsed: Duration::ZERO,
            awake: Duration::ZERO,
            now: SystemTime::UNIX_EPOCH + Duration::from_secs(1_767_225_600),
            timers: Vec::new(),
        })))
    }

    /// Lets time pass, and fires the timers that fall due.
    pub fn advance(&self, by: Duration) {
        self.0.send_modify(|time| {
            time.elapsed += by;
            time.awake += by;
            time.now += by;
        });
    }

    /// Lets time pass with the device asleep. Tokens age, but running timers stand still, as those
    /// of [`SystemClock`] do.
    pub fn advance_asleep(&self, by: Duration) {
        self.0.send_modify(|time| {
            time.elapsed += by;
            time.now += by;
        });
    }

    /// Makes the wall clock jump, with no time passing.
    pub fn set_now(&self, now: SystemTime) {
        self.0.send_modify(|time| time.now = now);
    }

    /// The time left until the next timer fires, or `None` if no timer is running.
    pub fn next_timer(&self) -> Option<Duration> {
        self.0.borrow().next_timer(&..)
    }

    /// Waits until a timer is running whose time left is in `range`, and returns that time.
    ///
    /// Call it before [`advance`](Self::advance) when another thread starts the timer. Otherwise
    /// the clock may move first, and the timer would then count from the later time.
    pub async fn wait_for_timer(&self, range: impl RangeBounds<Duration>) -> Duration {
        let mut changes = self.0.subscribe();
        loop {
            if let Some(left) = changes.borrow_and_update().next_timer(&range) {
                return left;
            }
            _ = changes.changed().await;
        }
    }
}

impl Clock for FakeClock {
    fn elapsed(&self) -> Duration {
        self.0.borrow().elapsed
    }

    fn time_awake(&self) -> Duration {
        self.0.borrow().awake
    }

    fn now(&self) -> SystemTime {
        self.0.borrow().now
    }

    fn sleep_until(&self, deadline: Duration) -> BoxFuture<'_, ()> {
        let mut due = Duration::ZERO;
        self.0.send_modify(|time| {
            due = time.awake + deadline.saturating_sub(time.elapsed);
            time.timers.push(due);
        });
        Box::pin(FakeTimer { clock: self, due }.wait())
    }
}

/// An entry in [`FakeTime::timers`], which is removed when this is dropped.
struct FakeTimer<'a> {
    clock: &'a FakeClock,
    due: Duration,
}

impl FakeTimer<'_> {
    async fn wait(self) {
        _ = self.clock.0.subscribe().wait_for(|time| time.awake >= self.due).await;
    }
}

impl Drop for FakeTimer<'_> {
    fn drop(&mut self) {
        self.clock.0.send_modify(|time| {
            if let Some(index) = time.timers.iter().position(|due| *due == self.due) {
                time.timers.swap_remove(index);
            }
        });
    }
}

/// `time` as JavaScript's `toISOString` prints it.
pub(crate) fn iso_timestamp(time: SystemTime) -> String {
    format!("{:.3}", jiff::Timestamp::try_from(time).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use std::future::{pending, ready};
    use std::pin::pin;

    use futures_util::FutureExt as _;

    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn a_fake_timer_stands_still_while_the_device_sleeps() {
        let clock = FakeClock::new();
        let mut timer = clock.sleep(2 * SECOND);
        clock.advance(SECOND);
        clock.advance_asleep(60 * SECOND);
        assert_eq!((clock.elapsed(), clock.time_awake()), (61 * SECOND, SECOND));
        assert_eq!((&mut timer).now_or_never(), None);
        clock.advance(SECOND);
        assert_eq!(timer.now_or_never(), Some(()));
    }

    #[test]
    fn a_test_can_wait_for_one_timer_among_others_and_never_sees_a_dropped_one() {
        let clock = FakeClock::new();
        let mut waiting = pin!(clock.wait_for_timer(2 * SECOND..));
        let _short = clock.sleep(SECOND);
        drop(clock.sleep(2 * SECOND));
        assert_eq!((&mut waiting).now_or_never(), None);
        let _long = clock.sleep(3 * SECOND);
        assert_eq!(waiting.now_or_never(), Some(3 * SECOND));
        assert_eq!(clock.next_timer(), Some(SECOND));
    }

    #[tokio::test]
    async fn a_timeout_counts_from_the_call_and_prefers_a_result_that_is_ready() {
        let fake = FakeClock::new();
        let clock: &dyn Clock = &*fake;
        let late = clock.timeout(SECOND, pending::<()>());
        let done = clock.timeout(SECOND, ready(1));
        fake.advance(SECOND);
        assert_eq!((late.await, done.await), (None, Some(1)));
    }

    #[tokio::test]
    async fn a_timeout_ends_work_that_always_uses_up_the_tasks_budget() {
        let fake = FakeClock::new();
        let clock: &dyn Clock = &*fake;
        let busy = clock.timeout(SECOND, async {
            for _ in 0..10_000 {
                tokio::task::consume_budget().await;
            }
        });
        fake.advance(SECOND);
        assert_eq!(busy.await, None);
    }
}
