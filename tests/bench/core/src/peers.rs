//! The other engines, on the same sessions.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use a2ui_base::catalog::Catalog;
use a2ui_base::message_processor::MessageProcessor;
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::table::{median, timed};
use crate::workloads::{CATALOG, Session};

pub fn a2ui_base(sessions: &[Session]) -> Result<Duration> {
    let apply = |processor: &mut MessageProcessor, pushes: &[String]| -> Result<()> {
        let mut lines = pushes.iter().flat_map(|push| push.lines());
        Ok(lines.try_for_each(|line| {
            processor.process_message(MessageProcessor::parse_message(line)?)
        })?)
    };
    let session = |session: &Session| {
        let mut processor = MessageProcessor::new(vec![Catalog::new(CATALOG)]);
        apply(&mut processor, &session.setup)?;
        let time = timed(|| apply(&mut processor, &session.pushes))?;
        ensure!(
            processor.model.surfaces().any(|surface| surface.has_root()),
            "a2ui-base has no root"
        );
        Ok(time)
    };
    median(|| sessions.iter().map(session).sum())
}

/// Its time, and how many nodes its views hold.
pub fn web_core(sessions: &[Session]) -> Result<(Duration, usize)> {
    let input: Value = sessions
        .iter()
        .map(|session| json!({"setup": session.setup, "pushes": session.pushes}))
        .collect();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/web-core.js");
    let mut node =
        Command::new("node").arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    node.stdin.take().context("node has no stdin")?.write_all(input.to_string().as_bytes())?;
    let output: Value =
        serde_json::from_slice(&node.wait_with_output()?.stdout).context("web_core failed")?;
    let number = |key: &str| output[key].as_f64().context("web_core gave no figure");
    Ok((Duration::from_secs_f64(number("seconds")?), number("nodes")? as usize))
}
