//! `easel render`: prints what a user would see.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::desktop::{self, BrowserOptions};
use crate::engine_options::EngineOptions;
use crate::{diagnostics, input};

/// Print what a user would see of an A2UI stream
#[derive(clap::Args)]
pub struct Args {
    /// The stream, or - for stdin
    file: PathBuf,
    #[arg(long, value_enum, default_value_t = Format::Outline)]
    format: Format,
    /// Write to this file instead of stdout
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    options: EngineOptions,
    #[command(flatten)]
    browser: BrowserOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One indented line for each component
    Outline,
    /// The same tree as JSON
    Json,
    /// A picture, drawn by an installed Chrome or Chromium
    Png,
}

pub fn run(args: Args) -> Result<()> {
    let (name, source) = (input::name(&args.file), input::read(&args.file)?);
    let mut engine = args.options.engine()?;
    let mode = args.options.mode();
    // A check also warns of data that cannot be shown, which a push leaves to the page.
    let checked = engine.check(&source, mode);
    diagnostics::accept(&name, &source, engine.push(&source, mode).and(checked))?;
    let rendered = match args.format {
        Format::Outline => engine.outline(None)?.into_bytes(),
        Format::Json => (engine.view_json()? + "\n").into_bytes(),
        Format::Png => {
            ensure!(
                args.output.is_some() || !io::stdout().is_terminal(),
                "a PNG needs -o OUT, or a pipe"
            );
            desktop::picture(engine, &args.browser)?
        }
    };
    match &args.output {
        Some(path) => std::fs::write(path, rendered)
            .with_context(|| format!("cannot write {}", path.display())),
        None => Ok(io::stdout().write_all(&rendered)?),
    }
}
