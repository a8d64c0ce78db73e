//! The system's watches, one for each directory, shared between trees and kept within a budget.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{
    Config, Event, EventHandler, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode,
    Watcher, WatcherKind,
};

use crate::server::tasks::descriptor_share;

const MAX_DIRECTORIES: usize = 2048;

pub(super) struct Watches {
    start: Box<dyn Fn() -> notify::Result<RecommendedWatcher>>,
    /// The system's watcher. It is started on first use, and each later use retries if that failed.
    watcher: Option<RecommendedWatcher>,
    by_path: BTreeMap<PathBuf, Watch>,
    budget: usize,
}

#[derive(Default)]
struct Watch {
    users: usize,
    /// The inode that is being watched, or `None` if the watch must be set again. A watch follows
    /// its inode, so a file that replaces it at the same path is not covered.
    inode: Option<u64>,
    was_armed: bool,
}

/// With kqueue, as on iOS, each file needs a watch of its own, which holds a descriptor.
pub(super) fn files_need_watches() -> bool {
    RecommendedWatcher::kind() == WatcherKind::Kqueue
}

impl Watches {
    pub fn new(handler: impl EventHandler + Clone) -> Self {
        // Opening and reading are left out, or serving a page would wake the watcher.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_follow_symlinks(false).with_event_kinds(kinds);
        Self {
            start: Box::new(move || RecommendedWatcher::new(handler.clone(), config.clone())),
            watcher: None,
            by_path: BTreeMap::new(),
            budget: if files_need_watches() { descriptor_share() } else { MAX_DIRECTORIES },
        }
    }

    /// Counts one more user of `path`, within the budget.
    pub fn acquire(&mut self, path: &Path) -> Result<(), String> {
        if self.by_path.len() >= self.budget && !self.by_path.contains_key(path) {
            return Err(format!("over the limit of {} watches", self.budget));
        }
        self.by_path.entry(path.to_owned()).or_default().users += 1;
        Ok(())
    }

    pub fn release(&mut self, path: &Path) {
        let Some(watch) = self.by_path.get_mut(path) else { return };
        watch.users -= 1;
        if watch.users == 0 {
            self.by_path.remove(path);
            // It fails if the path is gone, and its watch with it.
            let _ = self.watcher.as_mut().map(|watcher| watcher.unwatch(path));
        }
    }

    /// Makes sure that an acquired path is watched, and returns whether a new watch had to be set.
    pub fn arm(&mut self, path: &Path, inode: u64) -> Result<bool, String> {
        let watcher = match &mut self.watcher {
            Some(watcher) => watcher,
            none => none.insert((self.start)().map_err(|error| error.to_string())?),
        };
        let Some(watch) = self.by_path.get_mut(path).filter(|watch| watch.inode != Some(inode))
        else {
            return Ok(false);
        };
        // Skip `unwatch` for a path that was never watched. Each call is a round trip to notify's
        // thread, and the first page load waits for all of them.
        if std::mem::replace(&mut watch.was_armed, true) {
            let _ = watcher.unwatch(path);
        }
        match watcher.watch(path, RecursiveMode::NonRecursive) {
            Ok(()) => watch.inode = Some(inode),
            Err(_) if !path.exists() => return Ok(false),
            Err(error) => return Err(error.to_string()),
        }
        Ok(true)
    }

    /// Marks the watches at and below a removed or renamed path as lost. Comparing inodes is not
    /// enough, because a new file can reuse the number.
    pub fn note(&mut self, event: &Event) {
        if matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
            for gone in &event.paths {
                let below = self.by_path.range_mut(gone.clone()..);
                below
                    .take_while(|(path, _)| path.starts_with(gone))
                    .for_each(|(_, watch)| watch.inode = None);
            }
        }
    }

    pub fn doubt_all(&mut self) {
        self.by_path.values_mut().for_each(|watch| watch.inode = None);
    }
}
