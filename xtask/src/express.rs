//! Tests Express and its prompt with other projects' tools.

use anyhow::Result;
use xshell::{Shell, cmd};

use crate::tools::{require, require_shared, target_dir};
use crate::{rust, web};

const REQUIREMENTS: &str = "tests/express/requirements.txt";

pub fn test_prompt(sh: &Shell) -> Result<()> {
    web::run_with_easel(sh, "test:prompt")
}

/// Compares Easel with the official agent SDK, which it installs under `target`.
pub fn interop(sh: &Shell) -> Result<()> {
    require_shared(sh)?;
    require("python3", "Install Python 3.11 or later, with its `venv` module")?;
    let environment = target_dir(sh).join("a2ui-agent-sdk");
    let (python, installed) = (environment.join("bin/python"), environment.join("installed.txt"));
    let wanted = sh.read_file(REQUIREMENTS)?;
    if !sh.read_file(&installed).is_ok_and(|installed| installed == wanted) {
        cmd!(sh, "python3 -m venv --clear {environment}").run()?;
        cmd!(sh, "{python} -m pip install --quiet --no-compile --requirement {REQUIREMENTS}")
            .run()?;
        sh.write_file(installed, wanted)?;
    }
    let easel = rust::build(sh, "easel")?;
    Ok(cmd!(sh, "{python} tests/express/official.py --verbose").env("EASEL_BIN", easel).run()?)
}
