//! Times a push through a shell's public API beside the same push in Rust.

use std::path::Path;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::bench::release_dir;
use crate::tools::target_dir;

const SIZES: [(&str, usize); 2] = [("1 KB", 1_000), ("1 MB", 1_000_000)];

/// Prints a Markdown row for each size. `time_push` pushes a file's text again and again from
/// `language`, and returns the median in nanoseconds, as its program printed it.
pub fn compare(
    sh: &Shell,
    language: &str,
    time_push: impl Fn(&Path) -> Result<String>,
) -> Result<()> {
    let micros = |nanos: String| {
        nanos.trim().parse().map(|nanos: f64| nanos / 1e3).context("the timer printed no number")
    };
    let timer = release_dir(sh)?.join("easel-bench");
    for (name, bytes) in SIZES {
        let file = target_dir(sh).join(format!("push-{bytes}.jsonl"));
        sh.write_file(&file, messages(bytes))?;
        let in_rust = cmd!(sh, "{timer} --push {file}");
        let (rust, shell) = (micros(in_rust.read()?)?, micros(time_push(&file)?)?);
        println!(
            "| A push from {language}, {name} | {shell:.0} µs | {rust:.0} µs in Rust | {:.2}x \
             | at most {:.0} µs (50 µs + 30% more) |",
            shell / rust,
            50.0 + 1.3 * rust,
        );
    }
    Ok(())
}

/// A column of texts of about this size, in v0.8, where a surface may be sent again.
fn messages(bytes: usize) -> String {
    const BYTES_PER_TEXT: usize = 125;
    let ids: Vec<String> = (0..bytes / BYTES_PER_TEXT).map(|i| format!("t{i:04}")).collect();
    let mut components = vec![format!(
        r#"{{"id":"root","component":{{"Column":{{"children":{{"explicitList":{ids:?}}}}}}}}}"#
    )];
    components.extend(ids.iter().map(|id| {
        let words = format!("Order {id} has left the depot and arrives today");
        format!(
            r#"{{"id":"{id}","component":{{"Text":{{"text":{{"literalString":"{words}"}}}}}}}}"#
        )
    }));
    let update = format!(r#"{{"surfaceId":"main","components":[{}]}}"#, components.join(","));
    let begin = r#"{"beginRendering":{"surfaceId":"main","root":"root"}}"#;
    format!("{{\"surfaceUpdate\":{update}}}\n{begin}\n")
}
