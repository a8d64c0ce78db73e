//! One watched folder: which of its files are still being written, and the digest of them all.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ffi::OsStr;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notify::event::{CreateKind, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, Watcher, WatcherKind};
use tokio::sync::watch;

use super::watches::{Watches, files_need_watches};
use crate::capability::{Scope, is_documents_directory};
use crate::events::Events;
use crate::is_shortage;
use crate::server::disk::{holds_store, identity};

/// The most files and folders that go into a digest.
const MAX_ENTRIES: usize = 20_000;
/// The longest wait for a file that is still open for writing. It also limits how long a finished
/// file's reload waits for other files.
const PATIENCE: Duration = Duration::from_secs(3);
/// A file this big may be arriving in pieces, so it must be quiet for longer.
const BIG_FILE_BYTES: u64 = 512 * 1024;
const BIG_FILE_WAIT: Duration = Duration::from_millis(750);
const NEW_FOLDER_WAIT: Duration = Duration::from_millis(250);
const SHORTAGE_WAIT: Duration = Duration::from_secs(1);

pub(super) struct Tree {
    pub scope: Scope,
    folder: PathBuf,
    /// The inode of `folder` at the last scan, to notice when the folder is replaced.
    inode: Option<u64>,
    /// Whether its `documents` was a store at the last scan, and so is not part of it.
    holds_store: bool,
    debounce: Duration,
    version: watch::Sender<Option<u64>>,
    /// When each changed path will have been quiet for long enough.
    settling: HashMap<PathBuf, Instant>,
    acquired: HashSet<PathBuf>,
    has_reported: bool,
}

/// The result of one look at the folder.
#[derive(Default)]
struct Scan {
    digest: u64,
    acquired: HashSet<PathBuf>,
    found_unwatched_folder: bool,
    /// A folder could not be read for want of descriptors, so the digest means nothing.
    is_starved: bool,
    problem: Option<String>,
}

impl Tree {
    pub fn new(
        scope: Scope,
        folder: PathBuf,
        debounce: Duration,
        version: watch::Sender<Option<u64>>,
    ) -> Self {
        let (inode, holds_store, settling, acquired, has_reported) = Default::default();
        Self {
            scope,
            folder,
            inode,
            holds_store,
            debounce,
            version,
            settling,
            acquired,
            has_reported,
        }
    }

    pub fn note(&mut self, event: &Event) {
        for path in &event.paths {
            if !self.concerns(path) {
                continue;
            }
            let settled = Instant::now() + self.debounce + extra_wait(event.kind, path);
            let deadline = self.settling.entry(path.clone()).or_insert(settled);
            // New permissions or times do not mean that the writer has finished.
            let is_metadata = matches!(event.kind, EventKind::Modify(ModifyKind::Metadata(_)));
            *deadline = if is_metadata { settled.max(*deadline) } else { settled };
        }
    }

    pub fn note_unknown_change(&mut self) {
        self.settling.insert(self.folder.clone(), Instant::now() + self.debounce);
    }

    pub fn check_folder(&mut self) {
        if inode_of(&self.folder) != self.inode {
            self.note_unknown_change();
        }
    }

    /// When to scan next: once all changed files are quiet, but at most `PATIENCE` after the first
    /// is, so that a file that is written constantly cannot hold up reloads.
    pub fn due(&self) -> Option<Instant> {
        let (first, last) = (self.settling.values().min()?, self.settling.values().max()?);
        Some(*last.min(&(*first + PATIENCE)))
    }

    pub fn publish_if_settled(&mut self, watches: &mut Watches, events: &Events) {
        let now = Instant::now();
        if self.due().is_none_or(|due| now < due) {
            return;
        }
        self.settling.retain(|_, settled| now < *settled);
        let scan = self.scan(watches, events);
        if scan.found_unwatched_folder {
            // The new folder had no watch until now, so a write may be under way there. Wait, and
            // scan again before reloading.
            self.settling
                .insert(self.folder.clone(), Instant::now() + self.debounce.max(NEW_FOLDER_WAIT));
        } else if !scan.is_starved {
            self.set_version(scan.digest);
        }
    }

    pub fn publish(&mut self, watches: &mut Watches, events: &Events) {
        let digest = self.scan(watches, events).digest;
        self.set_version(digest);
    }

    pub fn release(&self, watches: &mut Watches) {
        self.acquired.iter().for_each(|path| watches.release(path));
    }

    fn set_version(&self, digest: u64) {
        self.version.send_if_modified(|version| version.replace(digest) != Some(digest));
    }

    fn concerns(&self, path: &Path) -> bool {
        match path.strip_prefix(&self.folder) {
            Ok(way) => !way.iter().enumerate().any(|(depth, name)| self.ignores(name, depth == 0)),
            Err(_) => self.folder.starts_with(path),
        }
    }

    fn ignores(&self, name: &OsStr, at_top: bool) -> bool {
        let name = name.to_string_lossy();
        let is_store = at_top && self.holds_store && is_documents_directory(&name);
        name.starts_with('.') || name == "node_modules" || is_store
    }

    /// Watches and digests the folder, and gives up the watches that it no longer needs.
    fn scan(&mut self, watches: &mut Watches, events: &Events) -> Scan {
        let mut scan = Scan::default();
        self.inode = inode_of(&self.folder);
        self.holds_store = self.scope == Scope::Root && holds_store(&self.folder);
        self.watch_top(&mut scan, watches);
        self.walk(&mut scan, watches);
        self.release(watches);
        if scan.is_starved {
            self.settling.insert(self.folder.clone(), Instant::now() + SHORTAGE_WAIT);
        }
        self.acquired = std::mem::take(&mut scan.acquired);
        if let Some(problem) = scan.problem.take().filter(|_| !self.has_reported) {
            self.has_reported = true;
            let reason = format!("not all of {} is watched: {problem}", self.folder.display());
            super::report_failure(events, reason);
        }
        scan
    }

    /// Watches the folder or, while it is missing, the nearest one above it.
    fn watch_top(&self, scan: &mut Scan, watches: &mut Watches) {
        let nearest =
            || self.folder.ancestors().find_map(|path| Some((path, fs::metadata(path).ok()?)));
        // The missing folder may appear before the watch above it is in place.
        while let Some((path, metadata)) =
            nearest().filter(|(path, _)| !scan.acquired.contains(*path))
        {
            if !scan.watch(watches, path, &metadata) {
                return;
            }
        }
    }

    /// Scans breadth first, so that the limited watches go to the folders nearest the top. Each
    /// folder is watched before it is read, so that no change is missed in between.
    fn walk(&self, scan: &mut Scan, watches: &mut Watches) {
        let mut folders = VecDeque::from([self.folder.clone()]);
        let mut entries = 0;
        while let Some(folder) = folders.pop_front() {
            let listing = fs::read_dir(&folder);
            scan.is_starved |= listing.as_ref().is_err_and(is_shortage);
            for entry in listing.into_iter().flatten().flatten() {
                if self.ignores(&entry.file_name(), folder == self.folder) {
                    continue;
                }
                entries += 1;
                if entries > MAX_ENTRIES {
                    scan.problem = Some(format!("over the limit of {MAX_ENTRIES} files"));
                    // The remaining files are not in the digest. Use a random one, so that a change
                    // to any of them still reloads the page.
                    scan.digest = rand::random();
                    return;
                }
                let (path, Ok(metadata)) = (entry.path(), entry.metadata()) else { continue };
                if metadata.is_dir() {
                    scan.watch(watches, &path, &metadata);
                    folders.push_back(path);
                } else if metadata.is_file() {
                    scan.add_file(watches, &path, metadata);
                }
            }
        }
    }
}

impl Scan {
    /// Watches `path`, and returns false if the limit on watches leaves no room for it.
    fn watch(&mut self, watches: &mut Watches, path: &Path, metadata: &fs::Metadata) -> bool {
        let armed = watches.acquire(path).and_then(|()| {
            self.acquired.insert(path.to_owned());
            watches.arm(path, metadata.ino())
        });
        match armed {
            Ok(is_new) => self.found_unwatched_folder |= is_new && metadata.is_dir(),
            Err(problem) => self.problem = Some(problem),
        }
        self.acquired.contains(path)
    }

    fn add_file(&mut self, watches: &mut Watches, path: &Path, mut metadata: fs::Metadata) {
        if files_need_watches() && self.watch(watches, path, &metadata) {
            metadata = fs::symlink_metadata(path).unwrap_or(metadata);
        }
        let mut hasher = DefaultHasher::new();
        (path, identity(&metadata)).hash(&mut hasher);
        // A sum does not depend on the order in which a folder lists its files.
        self.digest = self.digest.wrapping_add(hasher.finish());
    }
}

fn inode_of(folder: &Path) -> Option<u64> {
    fs::metadata(folder).ok().map(|metadata| metadata.ino())
}

/// How much longer than the debounce a file must be quiet after this event.
fn extra_wait(kind: EventKind, path: &Path) -> Duration {
    let is_write = matches!(
        kind,
        EventKind::Create(CreateKind::File) | EventKind::Modify(ModifyKind::Data(_))
    );
    // Only inotify tells when the writer closes the file, which then cuts this wait short.
    if is_write && RecommendedWatcher::kind() == WatcherKind::Inotify {
        return PATIENCE;
    }
    let is_big = || fs::symlink_metadata(path).is_ok_and(|file| file.len() >= BIG_FILE_BYTES);
    if (is_write || kind.is_access()) && is_big() { BIG_FILE_WAIT } else { Duration::ZERO }
}

#[cfg(test)]
mod tests {
    use notify::event::{AccessKind, AccessMode, RenameMode};

    use super::*;

    #[test]
    fn a_big_file_written_in_place_gets_time_for_its_next_piece() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let closed = EventKind::Access(AccessKind::Close(AccessMode::Write));
        let renamed = EventKind::Modify(ModifyKind::Name(RenameMode::To));
        let waits = || [closed, renamed].map(|kind| extra_wait(kind, file.path()));
        assert_eq!(waits(), [Duration::ZERO; 2]);
        file.as_file().set_len(BIG_FILE_BYTES).unwrap();
        assert_eq!(waits(), [BIG_FILE_WAIT, Duration::ZERO]);
    }
}
