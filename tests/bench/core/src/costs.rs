//! The worst CPU time and memory of inputs that are cheap to write and costly to show, on Linux.
//!
//! Each case is tried at doubling sizes, since the worst is often just below a limit, and each try
//! has a process of its own.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use easel_conformance::{read, shared};
use easel_core::a2ui::web::{PageId, Pages};
use easel_core::a2ui::{Engine, Mode, Stream};

use crate::costly::CASES;

const SMALL_BYTES: usize = 100_000;
const LARGEST_BYTES: usize = 34 << 20;
/// Beyond this, the cases that grow with the square of their size have long been refused.
const LARGEST_SIZE: usize = 1 << 24;
const WAYS: [&str; 3] = ["push", "stream", "outline"];
const PAGE: PageId = PageId(1);

#[derive(Clone, Copy, Default)]
struct Cost {
    seconds: f64,
    megabytes: f64,
    was_refused: bool,
}

pub fn measure(filter: &str) -> Result<()> {
    println!(
        "| Case | Under 100 KB | Any size | Streamed, at ten times the size |\n|---|---|---|---|"
    );
    let script = shared("a2ui/costly.py");
    let source = read(&script);
    let names = source.lines().filter_map(|line| line.strip_prefix("def ")?.split_once("(n):"));
    for (name, _) in names.filter(|(name, _)| name.contains(filter)) {
        row(name, |size| {
            let output =
                Command::new("python3").arg(&script).args([name, &size.to_string()]).output();
            Ok(String::from_utf8(output.context("this needs python3")?.stdout)?)
        })?;
    }
    let mut own = CASES.iter().filter(|(name, _)| name.contains(filter));
    own.try_for_each(|(name, input)| row(name, |size| Ok(input(size))))
}

fn row(name: &str, input: impl Fn(usize) -> Result<String>) -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    let (mut small, mut any, mut size, mut streamed) = (Cost::default(), Cost::default(), 1, 0);
    let mut last_bytes = 0;
    while size <= LARGEST_SIZE {
        let text = input(size)?;
        fs::write(&file, &text)?;
        for way in WAYS {
            let cost = in_own_process(way, file.path())?;
            for worst in
                [&mut any].into_iter().chain((text.len() < SMALL_BYTES).then_some(&mut small))
            {
                worst.seconds = worst.seconds.max(cost.seconds);
                worst.megabytes = worst.megabytes.max(cost.megabytes);
            }
            streamed = if way == "stream" && !cost.was_refused { size } else { streamed };
        }
        // Sizes double, but also stop just short of each of the two bounds.
        let (bytes, bound) = (
            text.len(),
            if text.len() < SMALL_BYTES * 9 / 10 { SMALL_BYTES } else { LARGEST_BYTES },
        );
        if bytes > LARGEST_BYTES * 8 / 10 || (bytes == last_bytes && size > 64) {
            break;
        }
        let most = if bytes < SMALL_BYTES { 2.0 } else { 4.0 };
        let growth = (bound as f64 * 0.92 / bytes as f64).clamp(1.05, most);
        (size, last_bytes) = ((size as f64 * growth).ceil() as usize, bytes);
    }
    let stream_seconds = |size| {
        fs::write(&file, input(size)?)?;
        anyhow::Ok(in_own_process("stream", file.path())?.seconds)
    };
    let growth = match streamed {
        ..1000 => "".into(),
        size => format!("{:.0}x as long", stream_seconds(size)? / stream_seconds(size / 10)?),
    };
    let miss = |is_met: bool| if is_met { "" } else { ", **missed**" };
    println!(
        "| `{name}` | {:.0} ms, {:.0} MB{} | {:.2} s, {:.0} MB{} | {growth} |",
        small.seconds * 1000.0,
        small.megabytes,
        miss(small.seconds <= 0.25 && small.megabytes <= 64.0),
        any.seconds,
        any.megabytes,
        miss(any.megabytes <= 256.0),
    );
    Ok(())
}

fn in_own_process(way: &str, file: &Path) -> Result<Cost> {
    let output = Command::new(std::env::current_exe()?).args(["--cost", way]).arg(file).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (seconds, megabytes, was_refused) = serde_json::from_slice(&output.stdout)?;
    Ok(Cost { seconds, megabytes, was_refused })
}

/// Takes the file in with a page open, and prints this process's CPU time and peak memory.
pub fn one_input(way: &str, file: &str) -> Result<()> {
    let (text, mut engine, mut pages) =
        (fs::read_to_string(file)?, Engine::default(), Pages::default());
    pages.open(&mut engine, PAGE);
    pages.connect(&mut engine, PAGE, 1);
    let was_refused = if way == "stream" {
        let mut stream = Stream::new(Mode::Lenient);
        let chunks = text.as_bytes().chunks(256);
        let errors: usize = chunks.map(|chunk| stream.feed(&mut engine, chunk).errors.len()).sum();
        errors + stream.finish(&mut engine).errors.len() > 0
    } else {
        engine.push(&text, Mode::Lenient).is_err()
    };
    match way {
        "outline" => drop(engine.outline(None)),
        _ => drop(pages.next_frame(&mut engine, PAGE)),
    }
    let number = |text: &str| {
        anyhow::Ok(text.split_whitespace().next().context("no number")?.parse::<f64>()?)
    };
    // Giving up the CPU makes the kernel bring its count up to date.
    std::thread::yield_now();
    let nanoseconds = number(&fs::read_to_string("/proc/self/schedstat")?)?;
    let status = fs::read_to_string("/proc/self/status")?;
    let kibibytes = number(status.split_once("VmHWM:").context("no peak memory")?.1)?;
    println!("[{},{},{was_refused}]", nanoseconds / 1e9, kibibytes * 1024.0 / 1e6);
    Ok(())
}
