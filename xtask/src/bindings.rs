//! Builds the bindings library for this machine and generates the code that calls it.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::rust;

/// The package that holds the UniFFI exports.
pub const PACKAGE: &str = "easel-bindings";
/// Its library's name, without the platform's prefix and suffix.
pub const LIBRARY: &str = "easel";
const GENERATOR: &str = "uniffi-bindgen";

/// Writes the bindings for `language` ("kotlin" or "swift") into `out_dir`, and returns the path
/// of the shared library that they load.
pub fn generate(sh: &Shell, language: &str, out_dir: &Path) -> Result<PathBuf> {
    let generator = rust::build(sh, GENERATOR)?;
    let library = generator.with_file_name(format!("{DLL_PREFIX}{LIBRARY}{DLL_SUFFIX}"));
    cmd!(sh, "{generator} generate {library} --config uniffi.toml --no-format")
        .args(["--language", language, "--out-dir"])
        .arg(out_dir)
        .run()?;
    Ok(library)
}
