//! `easel preview`: an A2UI stream in the browser, and the user's actions on stdout.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::thread;

use anyhow::{Context, Result, ensure};
use easel_core::a2ui::{Error, Mode, Report};
use easel_core::capability::Scope;
use easel_core::server::{Host, HostConfig, SurfaceStream, Surfaces};
use serde_json::Value;

use crate::diagnostics::{self, Level};
use crate::engine_options::EngineOptions;
use crate::follow::{Change, Follower};
use crate::input;
use crate::output::{note, print_line};
use crate::serving::{self, ServeOptions};

const CHUNK_BYTES: usize = 256 * 1024;

/// Show an A2UI stream in the browser, and print each action as a line of JSON
#[derive(clap::Args)]
pub struct Args {
    /// A file, shown again whenever it is saved, or - for stdin, shown as it arrives
    file: PathBuf,
    /// Print the URL without opening a browser
    #[arg(long)]
    no_open: bool,
    /// The folder whose pictures, films and sounds the stream may name, as /__openclaw__/canvas/FILE
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(flatten)]
    engine: EngineOptions,
    #[command(flatten)]
    serve: ServeOptions,
}

pub fn run(Args { file, no_open, root, engine: options, serve }: Args) -> Result<()> {
    let host = Host::start(HostConfig { canvas_root: root, ..serving::host_config() })?;
    let (surfaces, mode) = (host.surfaces().clone(), options.mode());
    surfaces.update(|engine| options.configure(engine))?;
    let showing = host.show(Scope::A2ui, serve.show_options())?;

    let url_printed = Arc::new(OnceLock::new());
    surfaces.on_message({
        let url_printed = url_printed.clone();
        move |json| {
            url_printed.wait();
            print_message(&json);
        }
    });

    if file != Path::new("-") && file.is_file() {
        show_at_every_save(file, surfaces, mode)?;
    } else {
        show_as_it_arrives(&file, surfaces.stream(mode))?;
    }
    let serve_until_stopped = serving::announce(&host, &showing, !no_open)?;
    url_printed.get_or_init(|| ());
    serve_until_stopped();
    Ok(())
}

/// Function calls and their results go to stdout, for whoever plays the agent.
fn print_message(json: &str) {
    if serde_json::from_str(json).is_ok_and(|message: Value| message.get("error").is_some()) {
        note(format_args!("error reply for the agent: {json}"));
    } else if let Err(error) = print_line(json) {
        note(error);
    }
}

/// Fails if the file is refused now. After that, a refused save leaves the last good view.
fn show_at_every_save(file: PathBuf, surfaces: Arc<Surfaces>, mode: Mode) -> Result<()> {
    let follower = Follower::new(file.clone());
    let mut preview =
        Preview { file, surfaces, mode, saved: None, shown: None, reported: Vec::new() };
    preview.show(Change::Saved)?;
    thread::spawn(move || {
        follower.run(|change| {
            if let Err(error) = preview.show(change) {
                note(format_args!("{error:#}; the page keeps its last view"));
            }
        })
    });
    Ok(())
}

/// A file that is shown again whenever it changes.
struct Preview {
    file: PathBuf,
    surfaces: Arc<Surfaces>,
    mode: Mode,
    /// The text at the latest save, or why it could not be read.
    saved: Option<Result<String, String>>,
    /// The text that is on screen.
    shown: Option<String>,
    /// The offsets of the latest errors or warnings.
    reported: Vec<u64>,
}

impl Preview {
    fn show(&mut self, change: Change) -> Result<()> {
        let read = input::read(&self.file).map_err(|error| format!("{error:#}"));
        let is_saved = change == Change::Saved;
        let earlier = std::mem::replace(&mut self.saved, is_saved.then(|| read.clone()));
        // A file that is being written may end inside a character.
        if earlier.as_ref() == Some(&read) || !is_saved && read.is_err() {
            return Ok(());
        }
        let source = read.map_err(anyhow::Error::msg)?;
        let Some(mut outcome) = self.replace(&source) else { return Ok(()) };
        // The error for a message that is cut short is at its start, so what is before it is whole.
        if let (false, Err(Error::Refused { errors })) = (is_saved, &outcome)
            && let [only] = &errors[..]
            && only.code == "PARSE_ERROR"
            && let Some(whole) = source.get(..only.offset as usize)
        {
            let Some(shortened) = self.replace(whole) else { return Ok(()) };
            outcome = shortened.or(outcome);
        }
        let found = match &outcome {
            Ok(Report { warnings: found, .. }) | Err(Error::Refused { errors: found }) => {
                &found[..]
            }
            Err(_) => &[],
        };
        let offsets: Vec<_> = found.iter().map(|diagnostic| diagnostic.offset).collect();
        let is_repeated = !is_saved && offsets == self.reported;
        self.reported = offsets;
        if is_repeated {
            Ok(())
        } else {
            diagnostics::accept(&input::name(&self.file), &source, outcome).map(drop)
        }
    }

    /// Puts `source` on screen. `None` if it is there already.
    fn replace(&mut self, source: &str) -> Option<Result<Report, Error>> {
        if self.shown.as_deref() == Some(source) {
            return None;
        }
        let outcome = self.surfaces.update(|engine| engine.preview(source, self.mode));
        Some(outcome.inspect(|_| self.shown = Some(source.into())))
    }
}

/// Streams stdin, or a pipe such as `<(agent)`. A message that is refused is reported and skipped.
fn show_as_it_arrives(file: &Path, mut stream: SurfaceStream) -> Result<()> {
    let name = input::name(file);
    ensure!(!file.is_dir(), "{name} is a folder; `easel serve` shows those");
    let mut reader: Box<dyn Read + Send> = if file == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(file).with_context(|| format!("cannot read {name}"))?)
    };
    thread::spawn(move || {
        let print = |report: Report| {
            diagnostics::print(&name, "", &report.warnings, Level::WARNING);
            diagnostics::print(&name, "", &report.errors, Level::ERROR);
        };
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            match reader.read(&mut chunk) {
                Ok(0) => break,
                Ok(length) => print(stream.feed(&chunk[..length])),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => break note(format_args!("cannot read {name}: {error}")),
            }
        }
        print(stream.finish());
    });
    Ok(())
}
