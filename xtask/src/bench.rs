//! Times Easel as it ships, beside its peers. Each step prints rows of one Markdown table.

use std::path::PathBuf;

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::{require_shared, target_dir};
use crate::{rust, web};

/// Builds all that the benchmarks run, in one command so that dependencies are compiled once,
/// and returns its folder.
pub fn release_dir(sh: &Shell) -> Result<PathBuf> {
    let packages =
        ["easel-cli", "easel-bindings", "easel-bench"].map(|name| format!("--package={name}"));
    cmd!(sh, "cargo build --quiet --release {packages...} --features easel-bench/peers").run()?;
    Ok(target_dir(sh).join("release"))
}

pub fn tokens(sh: &Shell) -> Result<()> {
    web::install_packages(sh)?;
    // Nothing is timed, so a debug build will do.
    let easel = rust::build(sh, "easel")?;
    Ok(cmd!(sh, "node tests/bench/tokens/run.js").env("EASEL_BIN", easel).run()?)
}

pub fn core(sh: &Shell) -> Result<()> {
    require_shared(sh)?;
    let release = release_dir(sh)?;
    sh.change_dir("tests/bench/core");
    web::install_packages(sh)?;
    Ok(sh.cmd(release.join("easel-bench")).run()?)
}

pub fn costs(sh: &Shell) -> Result<()> {
    require_shared(sh)?;
    web::install_packages(sh)?;
    let release = release_dir(sh)?;
    sh.cmd(release.join("easel-bench")).arg("--costs").run()?;
    Ok(cmd!(sh, "node tests/bench/page/memory.js").env("EASEL_BIN", release.join("easel")).run()?)
}

pub fn page(sh: &Shell) -> Result<()> {
    web::install_packages(sh)?;
    let easel = release_dir(sh)?.join("easel");
    Ok(cmd!(sh, "npm run --silent bench").env("EASEL_BIN", easel).run()?)
}

pub fn http(sh: &Shell) -> Result<()> {
    web::install_packages(sh)?;
    let easel = release_dir(sh)?.join("easel");
    Ok(cmd!(sh, "node tests/bench/http/run.js").env("EASEL_BIN", easel).run()?)
}
