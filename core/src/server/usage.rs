//! Which files the open pages have asked for, so that a change to any other file reloads nothing.
//!
//! A request does not say which page it is for. So each load of a page gets a number, and a page
//! counts as using every file that has been asked for since it began to load.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use super::disk::Identity;
use crate::lock;

/// The most paths that are remembered. Past that, any change reloads the pages that are open.
const MAX_PATHS: usize = 4096;
/// A longer path is too long for any disk, and is not remembered.
const MAX_PATH_BYTES: usize = 4096;

/// The requests for the files of one scope.
#[derive(Default)]
pub(super) struct Usage(Mutex<State>);

#[derive(Default)]
struct State {
    by_path: HashMap<String, Use>,
    /// The first load all of whose requests are in `by_path`.
    first_load: Option<u64>,
    latest_load: u64,
    /// This load and all before it used a file that a later request found changed.
    outdated_through: u64,
}

struct Use {
    /// The file as it was served, or `None` if it was missing.
    identity: Option<Identity>,
    /// The latest load at the time of the last request.
    load: u64,
}

/// How a page stands to the files on the disk.
#[derive(Debug, PartialEq)]
pub(super) enum Freshness {
    Current,
    Outdated,
    /// It is outdated, and an HTML file that it came from has gone.
    PageMissing,
}

impl Usage {
    /// Numbers the load of a page.
    pub fn begin_load(&self) -> u64 {
        // The numbers are unique in the process, because a page may outlive its scope's `Usage`.
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let mut state = lock(&self.0);
        let load = NEXT.fetch_add(1, Ordering::Relaxed);
        state.latest_load = load;
        state.first_load.get_or_insert(load);
        load
    }

    /// Records what a request for `path` found.
    pub fn note(&self, path: &str, identity: Option<Identity>) {
        let state = &mut *lock(&self.0);
        let now = Use { identity, load: state.latest_load };
        if let Some(earlier) = state.by_path.get_mut(path) {
            if earlier.identity != identity {
                state.outdated_through = state.outdated_through.max(earlier.load);
            }
            *earlier = now;
        } else if state.by_path.len() == MAX_PATHS {
            *state = State::default();
        } else if state.first_load.is_some() && path.len() <= MAX_PATH_BYTES {
            state.by_path.insert(path.to_owned(), now);
        }
    }

    /// Judges the page of `load` after some file has changed. `on_disk` looks at a path.
    pub fn judge(&self, load: u64, on_disk: impl Fn(&str) -> Option<Identity>) -> Freshness {
        let state = lock(&self.0);
        let is_known = state.first_load.is_some_and(|first| first <= load);
        let mut is_outdated = !is_known || load <= state.outdated_through;
        for (path, used) in state.by_path.iter().filter(|(_, used)| used.load >= load) {
            let now = on_disk(path);
            let is_page = path.ends_with('/') || path.ends_with(".html");
            if is_page && used.identity.is_some() && now.is_none() {
                return Freshness::PageMissing;
            }
            is_outdated |= now != used.identity;
        }
        if is_outdated { Freshness::Outdated } else { Freshness::Current }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: Option<Identity> = Some((0, 1, 0, 0, 0));
    const NEW: Option<Identity> = Some((0, 2, 0, 0, 0));

    #[test]
    fn a_page_is_outdated_by_its_own_files_even_after_another_has_fetched_them_anew() {
        let usage = Usage::default();
        let first = usage.begin_load();
        usage.note("/a.js", OLD);
        let second = usage.begin_load();
        assert_eq!(usage.judge(first, |_| OLD), Freshness::Current);
        assert_eq!(usage.judge(second, |_| NEW), Freshness::Current);
        usage.note("/a.js", NEW);
        assert_eq!(usage.judge(first, |_| NEW), Freshness::Outdated);
        assert_eq!(usage.judge(second, |_| NEW), Freshness::Current);
    }

    #[test]
    fn past_the_limit_any_change_counts_until_the_next_load() {
        let usage = Usage::default();
        let greedy = usage.begin_load();
        (0..=MAX_PATHS).for_each(|n| usage.note(&format!("/{n}"), None));
        assert_eq!(usage.judge(greedy, |_| None), Freshness::Outdated);
        assert_eq!(usage.judge(usage.begin_load(), |_| None), Freshness::Current);
    }
}
