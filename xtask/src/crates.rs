//! Checks the crates that `cargo package` makes, without compiling everything again.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::rust;
use crate::tools::{files_in, target_dir};

/// Each published crate, and its folder.
const CRATES: [(&str, &str); 3] =
    [("easel-a2ui", "core/a2ui"), ("easel-core", "core"), ("easel-cli", "cli")];
const IN_EVERY_CRATE: [&str; 2] = ["LICENSE", "README.md"];

/// Fails unless the packages hold every file that building `easel` reads.
pub fn check(sh: &Shell) -> Result<()> {
    let packages = CRATES.map(|(name, _)| format!("--package={name}"));
    cmd!(sh, "cargo package --quiet --locked --allow-dirty --no-verify {packages...}").run()?;

    let mut packaged = HashSet::new();
    for (name, folder) in CRATES {
        let list =
            cmd!(sh, "cargo package --quiet --allow-dirty --list --package {name}").read()?;
        for file in IN_EVERY_CRATE {
            ensure!(list.lines().any(|line| line == file), "the package {name} lacks {file}");
        }
        let folder = sh.current_dir().join(folder).canonicalize()?;
        packaged.extend(list.lines().map(|file| folder.join(file)));
    }

    let inputs = inputs_of(sh, &rust::build(sh, "easel")?)?;
    ensure!(!inputs.is_empty(), "cargo names no input of `easel`");
    for input in &inputs {
        ensure!(packaged.contains(input), "no package holds {}", input.display());
    }
    eprintln!("The packages hold all {} files that the build reads", inputs.len());
    Ok(())
}

/// The sources, included files and build scripts' inputs that cargo lists beside a program.
fn inputs_of(sh: &Shell, program: &Path) -> Result<Vec<PathBuf>> {
    let rule = sh.read_file(program.with_extension("d"))?;
    let generated = target_dir(sh).canonicalize()?;
    let mut inputs = Vec::new();
    for path in prerequisites(&rule).context("cargo's list of inputs has no rule")? {
        let path = path.canonicalize()?;
        if path.is_dir() {
            inputs.extend(files_in(sh, &path)?);
        } else if !path.starts_with(&generated) {
            inputs.push(path);
        }
    }
    Ok(inputs)
}

/// The paths after the colon of a Make rule, in which a space within a path has a backslash.
fn prerequisites(rule: &str) -> Option<Vec<PathBuf>> {
    let paths = rule.split_once(": ")?.1.replace("\\ ", "\0");
    Some(paths.split_whitespace().map(|path| path.replace('\0', " ").into()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checkout_may_have_a_space_in_its_path() {
        let paths = prerequisites("/my\\ work/easel: /my\\ work/a.rs /b.js\n").unwrap();
        assert_eq!(paths, [Path::new("/my work/a.rs"), Path::new("/b.js")]);
    }
}
