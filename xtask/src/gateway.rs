//! Tests the desktop canvas, MCP, and the gateway client against the real OpenClaw.

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::web::run_with_easel;

const VERSIONS: [&str; 3] = ["2026.4.29", "2026.7.35", "2026.9.6"];

pub fn test_desktop(sh: &Shell) -> Result<()> {
    run_with_easel(sh, "test:desktop")
}

/// Uses the version in `OPENCLAW_VERSION`, or else 2026.7.35.
pub fn interop(sh: &Shell) -> Result<()> {
    let mut outcome = run_with_easel(sh, "test:gateway");
    for step in ["kotlin-gateway", "swift-gateway"] {
        let shell = cmd!(sh, "node tests/gateway/with-gateway.mjs -- cargo xtask {step}").run();
        outcome = outcome.and(shell.map_err(Into::into));
    }
    outcome
}

pub fn all_versions(sh: &Shell) -> Result<()> {
    let fails = |version: &&str| {
        let _version = sh.push_env("OPENCLAW_VERSION", version);
        run_with_easel(sh, "test:gateway").inspect_err(|error| eprintln!("{error:#}")).is_err()
    };
    let failed: Vec<&str> = VERSIONS.into_iter().filter(fails).collect();
    ensure!(failed.is_empty(), "failed against OpenClaw {}", failed.join(", "));
    Ok(())
}
