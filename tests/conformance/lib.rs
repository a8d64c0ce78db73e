//! Finds the outside data, in `shared` beside the checkout or wherever `EASEL_SHARED` says.
#![allow(clippy::panic, reason = "only tests use this")]

use std::path::{Path, PathBuf};

/// The place of `path` in the outside data. Fails if it is not there.
pub fn shared(path: &str) -> PathBuf {
    let folder = std::env::var_os("EASEL_SHARED").unwrap_or("../shared".into());
    let full = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder).join(path);
    assert!(full.exists(), "{} is missing: CONTRIBUTING.md says what goes there", full.display());
    full
}

/// The text of a file.
pub fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The JSON in the file at `path` in the outside data.
pub fn read_json(path: &str) -> serde_json::Value {
    serde_json::from_str(&read(&shared(path))).unwrap_or_else(|error| panic!("{path}: {error}"))
}
