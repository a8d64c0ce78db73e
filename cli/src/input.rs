//! Reads a `FILE` argument.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use easel_core::a2ui::PUSH_BYTES;

/// What to call the input in messages.
pub fn name(path: &Path) -> String {
    if path == "-" { "stdin".into() } else { path.display().to_string() }
}

/// The text of a file, or of stdin for `-`: UTF-8, or whatever its byte order mark says.
pub fn read(path: &Path) -> Result<String> {
    let name = name(path);
    let mut bytes = Vec::new();
    let most = PUSH_BYTES as u64 + 1;
    let read = match path == "-" {
        true => io::stdin().take(most).read_to_end(&mut bytes),
        false => File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
    };
    read.with_context(|| format!("cannot read {name}"))?;
    ensure!(
        bytes.len() <= PUSH_BYTES,
        "{name} is larger than the limit of {} MiB",
        PUSH_BYTES >> 20
    );
    let (text, encoding, damaged) = encoding_rs::UTF_8.decode(&bytes);
    let line =
        || text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count();
    ensure!(
        !damaged,
        "{name}: line {} is not valid {}; save the file as UTF-8",
        line(),
        encoding.name()
    );
    Ok(text.into_owned())
}
