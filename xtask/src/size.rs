//! Weighs the stripped library that apps ship, as built for this machine.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::bindings::{LIBRARY, PACKAGE};
use crate::tools::target_dir;

/// A little above today's size, so that growth is a decision. Lower it as the library shrinks.
const BUDGET_BYTES: u64 = 8_700_000;

/// Android's build packs its relocations, so this one does too. Other Linux builds do not, because
/// they would then need glibc 2.36.
const PACKED: &[&str] =
    if cfg!(target_os = "linux") { &["-Clink-arg=-Wl,-z,pack-relative-relocs"] } else { &[] };

pub fn check(sh: &Shell) -> Result<()> {
    let bytes = weigh(sh, &[])?;
    println!("The library has {bytes} bytes, of at most {BUDGET_BYTES}");
    ensure!(bytes <= BUDGET_BYTES, "the library is {} bytes too large", bytes - BUDGET_BYTES);
    Ok(())
}

pub fn bench(sh: &Shell) -> Result<()> {
    let without = ["--no-default-features", "--features=live-reload"];
    for (name, flags, goal) in [("without", &without[..], 4.0), ("with", &[], 6.0)] {
        let size = weigh(sh, flags)? as f64 / 1e6;
        let missed = if size <= goal { "" } else { ", **missed**" };
        println!(
            "| The stripped library, {name} the gateway | {size:.1} MB | | | {goal} MB{missed} |"
        );
    }
    Ok(())
}

fn weigh(sh: &Shell, flags: &[&str]) -> Result<u64> {
    cmd!(sh, "cargo rustc --release --package {PACKAGE} {flags...} -- {PACKED...}").run()?;
    let library = target_dir(sh).join(format!("release/{DLL_PREFIX}{LIBRARY}{DLL_SUFFIX}"));
    Ok(library.metadata()?.len())
}
