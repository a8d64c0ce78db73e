//! Opening files through directory handles, so that nothing can be swapped after it was checked.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Mode, OFlags, open, openat};

use super::Error;

/// Opens the file or directory `names` below `root`, following no symbolic link below `root`.
///
/// Each name must be a plain one: no slash, and not `..`.
pub(crate) fn open_beneath(root: &Path, names: &[impl AsRef<OsStr>]) -> io::Result<File> {
    // Without `NONBLOCK`, a named pipe would hang the caller.
    let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOCTTY;
    let walk = || {
        let root = open(root, flags | OFlags::DIRECTORY, Mode::empty())?;
        names.iter().try_fold(root, |directory, name| {
            openat(directory, name.as_ref(), flags | OFlags::NOFOLLOW, Mode::empty())
        })
    };
    // A directory can be replaced, and the old one emptied, halfway through the first walk.
    Ok(walk().or_else(|_| walk())?.into())
}

/// Opens a regular file that an agent has named, if it lies inside one of `roots`.
///
/// A relative path starts at the first root. A symbolic link counts as the file that it leads to.
/// Below a root, a name that starts with a dot is refused, since `.env` and its like hold secrets.
pub fn open_source(roots: &[PathBuf], path: &str) -> Result<File, Error> {
    open_if_inside(roots, path)?
        .ok_or_else(|| Error::invalid(format!("{path:?} is outside allowed roots")))
}

/// Like [`open_source`], but gives `None` for a path that is outside the roots.
pub(crate) fn open_if_inside(roots: &[PathBuf], path: &str) -> Result<Option<File>, Error> {
    let Some(wanted) = roots.first().map(|root| root.join(path)) else { return Ok(None) };
    // The deepest part that exists decides, so that an error tells nothing about outside files.
    let resolved = wanted.ancestors().find_map(|part| Some((part, part.canonicalize().ok()?)));
    let Some((existing, real)) = resolved else { return Ok(None) };
    let real_roots = roots.iter().filter_map(|root| root.canonicalize().ok());
    let Some(root) = real_roots.filter(|root| real.starts_with(root)).max() else {
        return Ok(None);
    };
    // A link into a hidden folder, as pnpm makes, is the owner's choice and not the agent's.
    if real.strip_prefix(&root).is_ok_and(is_hidden) && is_hidden(Path::new(path)) {
        return Err(Error::invalid(format!("{path:?} is hidden, and hidden files are not read")));
    }
    if existing != wanted {
        return Err(Error::invalid(format!("file not found: {path:?}")));
    }
    let names = real.components().skip(root.components().count()).map(Component::as_os_str);
    let file = open_beneath(&root, &names.collect::<Vec<_>>());
    let file = file.map_err(Error::io("read", Path::new(path)))?;
    if !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
        return Err(Error::invalid(format!("{path:?} is not a regular file")));
    }
    Ok(Some(file))
}

fn is_hidden(path: &Path) -> bool {
    path.components().any(
        |part| matches!(part, Component::Normal(name) if name.as_encoded_bytes().starts_with(b".")),
    )
}
