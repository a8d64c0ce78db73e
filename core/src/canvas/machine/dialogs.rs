//! Stops a page that opens dialogs in a loop, which would lock the user out of the app.

use std::time::Duration;

const MAX_IN_A_ROW: u32 = 10;
/// After this long with no dialog asked for or closed, the count of consecutive dialogs restarts.
const PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Dialogs {
    in_a_row: u32,
    /// When a dialog was last asked for or closed. Refused ones count, so a loop never gets a pause.
    last_activity: Duration,
}

impl Dialogs {
    pub fn allows(&self, now: Duration) -> bool {
        self.count_at(now) < MAX_IN_A_ROW
    }

    pub fn asked(&mut self, now: Duration) {
        *self = Self { in_a_row: self.count_at(now).saturating_add(1), last_activity: now };
    }

    pub fn closed(&mut self, now: Duration) {
        self.last_activity = now;
    }

    fn count_at(&self, now: Duration) -> u32 {
        if now.saturating_sub(self.last_activity) < PAUSE { self.in_a_row } else { 0 }
    }
}
