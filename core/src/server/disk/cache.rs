//! Small files that are in demand, kept in memory and checked against the disk at each request.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use super::content::{Content, Identity, identity};
use super::folders::Opened;
use crate::lock;

const MAX_BYTES: usize = 2 * 1024 * 1024;
/// How long an entry is used. After that the file is opened again, which checks each folder of its
/// path for links again.
const LIFETIME: Duration = Duration::from_secs(1);
/// Files that changed more recently than this are not cached. Some file systems have coarse
/// timestamps, so a second write could leave the file's `Identity` unchanged.
const MIN_AGE: Duration = Duration::from_secs(3);

/// The cached files, keyed by their scope and their path in it.
#[derive(Default)]
pub(in crate::server) struct Cache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    by_path: HashMap<String, Entry>,
    bytes: usize,
}

struct Entry {
    content: Arc<Content>,
    file: PathBuf,
    identity: Identity,
    opened: Instant,
}

impl Cache {
    pub fn get(&self, path: &str) -> Option<Arc<Content>> {
        let entries = lock(&self.0);
        let entry = entries.by_path.get(path).filter(|entry| entry.opened.elapsed() < LIFETIME)?;
        let is_same = identity(&fs::symlink_metadata(&entry.file).ok()?) == entry.identity;
        is_same.then(|| entry.content.clone())
    }

    pub fn offer(&self, path: &str, opened: Opened, content: Arc<Content>) {
        let changed = Duration::from_secs(opened.metadata.ctime().try_into().unwrap_or_default());
        if !SystemTime::UNIX_EPOCH.elapsed().is_ok_and(|now| now.saturating_sub(changed) >= MIN_AGE)
        {
            return;
        }
        let mut entries = lock(&self.0);
        let identity = identity(&opened.metadata);
        let entry = Entry { content, file: opened.path, identity, opened: Instant::now() };
        entries.bytes += entry.bytes(path);
        let replaced = entries.by_path.insert(path.to_owned(), entry);
        entries.bytes -= replaced.map_or(0, |replaced| replaced.bytes(path));
        if entries.bytes > MAX_BYTES {
            *entries = Entries::default();
        }
    }
}

impl Entry {
    fn bytes(&self, path: &str) -> usize {
        self.content.bytes_in_memory() + 2 * path.len() + 512
    }
}
