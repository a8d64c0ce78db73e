//! Atomic, durable changes to the documents directory.
//!
//! A writer locks `canvas/.easel/lock`, builds the document in `new/` beside it, and swaps it into
//! place. Whatever a killed writer leaves there, the next holder of the lock puts right.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{FlockOperation, flock};
use rustix::io::{Errno, retry_on_intr};

use super::DOCUMENTS_DIRECTORY;

pub(crate) const STAGING_DIRECTORY: &str = ".easel";

/// The right to change the store, across threads and processes. Dropping it cleans up.
pub(super) struct Staging {
    documents: PathBuf,
    directory: PathBuf,
    lock: File,
}

impl Staging {
    pub fn lock(canvas: &Path) -> io::Result<Self> {
        fs::create_dir_all(canvas.join(DOCUMENTS_DIRECTORY))?;
        fs::create_dir_all(canvas.join(STAGING_DIRECTORY))?;
        Self::lock_with(canvas, FlockOperation::LockExclusive)
    }

    /// Cleans up after a killed writer, unless a live one is at work or none ever was.
    pub fn recover(canvas: &Path) {
        let _ = Self::lock_with(canvas, FlockOperation::NonBlockingLockExclusive);
    }

    fn lock_with(canvas: &Path, operation: FlockOperation) -> io::Result<Self> {
        let directory = canvas.join(STAGING_DIRECTORY);
        let lock = File::options().create(true).append(true).open(directory.join("lock"))?;
        retry_on_intr(|| flock(&lock, operation))?;
        let staging = Self { documents: canvas.join(DOCUMENTS_DIRECTORY), directory, lock };
        staging.clean()?;
        Ok(staging)
    }

    /// Where the next document is built.
    pub fn new_directory(&self) -> PathBuf {
        self.directory.join("new")
    }

    /// Where a document waits between the two renames of [`Self::replace_in_two_steps`].
    fn aside(&self) -> PathBuf {
        self.directory.join("aside")
    }

    /// Makes what was built the document `id`. Its files must have been synced.
    pub fn commit(&self, id: &str) -> io::Result<()> {
        let (new, target) = (self.new_directory(), self.documents.join(id));
        // On Apple's systems this alone empties the drive's cache, for all the files at once.
        File::open(&new)?.sync_all()?;
        if target.symlink_metadata().is_err() {
            fs::rename(&new, &target)?;
        } else {
            match exchange(&new, &target) {
                Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {
                    self.replace_in_two_steps(id)?
                }
                other => other?,
            }
        }
        self.sync_documents()
    }

    pub(super) fn replace_in_two_steps(&self, id: &str) -> io::Result<()> {
        self.set_aside(id)?;
        fs::rename(self.new_directory(), self.documents.join(id))
    }

    pub(super) fn set_aside(&self, id: &str) -> io::Result<()> {
        fs::create_dir(self.aside())?;
        File::open(&self.directory)?.sync_all()?;
        fs::rename(self.documents.join(id), self.aside().join(id))
    }

    /// Takes the document out of the store in one step. Its files go when this is dropped.
    pub fn remove(&self, id: &str) -> io::Result<()> {
        // Nothing is created for it, since deleting is how an app makes room on a full disk.
        fs::rename(self.documents.join(id), self.directory.join(format!("trash-{id}")))?;
        self.sync_documents()
    }

    fn sync_documents(&self) -> io::Result<()> {
        File::open(&self.documents)?.sync_all()
    }

    fn clean(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.aside()).into_iter().flatten() {
            let entry = entry?;
            let home = self.documents.join(entry.file_name());
            if home.symlink_metadata().is_err() {
                fs::rename(entry.path(), home)?;
            }
        }
        for entry in fs::read_dir(&self.directory)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())?;
            } else if entry.file_name() != "lock" {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if let Err(error) = self.clean() {
            log::warn!("cannot clean {}: {error}", self.directory.display());
        }
        // Closing alone would not unlock while a child process, just forked, shares the descriptor.
        let _ = flock(&self.lock, FlockOperation::Unlock);
    }
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn exchange(one: &Path, other: &Path) -> Result<(), Errno> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)
}

/// Android's C library has `renameat2` only from API 30, and a system call that an older release's
/// sandbox does not allow kills the app.
#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn exchange(_: &Path, _: &Path) -> Result<(), Errno> {
    Err(Errno::NOSYS)
}
