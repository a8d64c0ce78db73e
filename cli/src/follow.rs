//! Notices when a file changes, by looking at its path many times a second.
//!
//! A watch from the operating system is tied to a folder, and ends when that folder or one above it
//! is replaced. A path always leads to the present file, also through links and on network drives.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(20);
/// How long a file must have been left alone before it counts as saved.
const QUIET: Duration = Duration::from_millis(40);
/// How often a file that is never left alone is reported.
const WHILE_WRITTEN: Duration = Duration::from_millis(200);
/// The coarsest clock of a file system. Two saves within one tick of it can look the same.
const CLOCK_TICK: Duration = Duration::from_secs(2);

/// Why the file is worth reading. Its content may prove to be the same as before.
#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    /// It has changed, or gone, and has been left alone since.
    Saved,
    /// It keeps changing, so its end may be incomplete.
    BeingWritten,
}

pub struct Follower {
    path: PathBuf,
    /// The file's identity, size and times at the latest look, unless it was missing.
    stamp: Option<([u64; 3], [i64; 4])>,
    /// When to read a saved file once more, in case its clock has hidden a second save.
    second_look: Option<Instant>,
}

impl Follower {
    /// Make it before reading the file for the first time, so that no change is missed.
    pub fn new(path: PathBuf) -> Self {
        let mut follower =
            Self { path, stamp: None, second_look: Some(Instant::now() + CLOCK_TICK) };
        follower.has_changed();
        follower
    }

    fn has_changed(&mut self) -> bool {
        let stamp = self.path.metadata().ok().map(|file| {
            let times = [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()];
            ([file.dev(), file.ino(), file.len()], times)
        });
        std::mem::replace(&mut self.stamp, stamp) != stamp
    }

    /// Calls `report` for each change, for ever.
    pub fn run(mut self, mut report: impl FnMut(Change)) -> ! {
        // The first and the latest change that no `Saved` has reported.
        let mut unsaved: Option<(Instant, Instant)> = None;
        loop {
            thread::sleep(INTERVAL);
            let now = Instant::now();
            if self.has_changed() {
                let (first, latest) = unsaved.get_or_insert((now, now));
                *latest = now;
                if now - *first >= WHILE_WRITTEN {
                    report(Change::BeingWritten);
                    *first = Instant::now();
                }
            } else if unsaved.take_if(|(_, latest)| now - *latest >= QUIET).is_some() {
                report(Change::Saved);
                self.second_look = Some(now + CLOCK_TICK);
            } else if unsaved.is_none() && self.second_look.take_if(|due| now >= *due).is_some() {
                report(Change::Saved);
            }
        }
    }
}
