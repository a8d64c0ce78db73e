//! The A2UI engine: beside its peers, and beside itself on a smaller job.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use easel_core::a2ui::web::{PageId, Pages};
use easel_core::a2ui::{Engine, Mode, Stream};

use crate::peers;
use crate::table::{Goal, Table, median, timed};
use crate::workloads::{Session, forms, list, official_examples, once, texts, trickle, updates};

const PAGE: PageId = PageId(1);
const UPDATES: usize = 200;
/// Ten times the input may take about ten times as long.
pub const LINEAR: Goal = Goal::Within(12.0);

pub fn measure(table: &Table) -> Result<()> {
    let whole = [
        ("the official examples", official_examples()?),
        ("10,000 texts", once(texts(10_000))),
        ("10,000 form components", once(forms(10_000))),
    ];
    for (name, sessions) in &whole {
        table.row(
            &format!("Parse, validate and apply {name}"),
            "`a2ui-base`",
            Goal::Faster(2.0),
            || Ok((pushes(sessions, false)?.0, peers::a2ui_base(sessions)?)),
        )?;
    }
    for (name, sessions) in &whole {
        table.row(
            &format!("The same with the view resolved: {name}"),
            "`web_core`",
            Goal::Faster(50.0),
            || {
                let ((easel, frames), (peer, nodes)) =
                    (pushes(sessions, true)?, peers::web_core(sessions)?);
                let resolved = frames.matches("{\"k\":").count();
                ensure!(resolved >= nodes, "Easel resolved {resolved} nodes, and web_core {nodes}");
                Ok((easel, peer))
            },
        )?;
    }
    let one_update = |rows: usize| {
        let (time, frames) = pushes(&updates(rows, UPDATES), true)?;
        ensure!(
            frames.matches("\"text\":\"-").count() == UPDATES,
            "an update did not reach the page"
        );
        Ok(time / UPDATES as u32)
    };
    table.row(
        "One bound update in 1,000 rows, pushed and resolved",
        "`web_core`",
        Goal::Faster(50.0),
        || Ok((one_update(1000)?, peers::web_core(&updates(1000, UPDATES))?.0 / UPDATES as u32)),
    )?;
    table.row("One bound update in 100,000 rows", "in 100 rows", Goal::Within(2.0), || {
        Ok((one_update(100_000)?, one_update(100)?))
    })?;
    for (name, text) in [
        ("100 form components", forms(100)),
        ("10,000 form components", forms(10_000)),
        ("100,000 rows", list(100_000)),
        ("20,000 small messages", trickle(10_000)),
    ] {
        table.row(
            &format!("A stream in 4-byte chunks: {name}"),
            "fed whole",
            Goal::Within(5.0),
            || Ok((stream(&text, 4)?, stream(&text, usize::MAX)?)),
        )?;
    }
    table.row(
        "1,000 pushes to a page that takes a frame per 100",
        "a frame for each",
        Goal::Within(1.0),
        || Ok((slow_page(100)?, slow_page(1)?)),
    )?;
    growth(table)
}

fn growth(table: &Table) -> Result<()> {
    let shown = |text: String| {
        let mut engine = Engine::default();
        engine.push(&text, Mode::Lenient).map(|_| engine)
    };
    let tenfold = |name: &str, job: &dyn Fn(usize) -> Result<Duration>| {
        table.row(name, "a tenth of it", LINEAR, || Ok((job(100_000)?, job(10_000)?)))
    };
    tenfold("Push and resolve 50,000 form components", &|count| {
        Ok(pushes(&once(forms(count / 2)), true)?.0)
    })?;
    tenfold("Stream 100,000 small messages", &|count| stream(&trickle(count / 2), 1024))?;
    tenfold("Insert a row above 100,000 rows", &|rows| {
        let inserted =
            list(rows).lines().last().context("no data")?.replace("[{", "[{\"name\":\"New\"},{");
        Ok(pushes(&[Session { setup: vec![list(rows)], pushes: vec![inserted] }], true)?.0)
    })?;
    tenfold("Outline 100,000 rows", &|rows| {
        let engine = shown(list(rows))?;
        median(|| timed(|| Ok(engine.outline(None)?)))
    })?;
    tenfold("Save and restore 100,000 rows", &|rows| {
        let engine = shown(list(rows))?;
        median(|| timed(|| Ok(Engine::default().restore(&engine.save())?)))
    })
}

/// The time of the sessions' pushes, and with `resolves` the frames that they gave a page.
fn pushes(sessions: &[Session], resolves: bool) -> Result<(Duration, String)> {
    let mut frames = Vec::new();
    let time = median(|| {
        frames.clear();
        sessions.iter().map(|session| run(session, resolves, &mut frames)).sum()
    })?;
    Ok((time, frames.concat()))
}

fn run(session: &Session, resolves: bool, frames: &mut Vec<String>) -> Result<Duration> {
    let (mut engine, mut pages) = (Engine::default(), Pages::default());
    let mut frame = 1;
    if resolves {
        pages.open(&mut engine, PAGE);
        pages.connect(&mut engine, PAGE, frame);
    }
    let mut push = |text: &String| -> Result<Option<String>> {
        let report = engine.push(text, Mode::Lenient)?;
        ensure!(report.shown && report.warnings.is_empty(), "{report:?}");
        let Some(patch) = pages.next_frame(&mut engine, PAGE) else { return Ok(None) };
        frame += 1;
        pages.receive(
            &mut engine,
            PAGE,
            &format!(r#"{{"t":"painted","frame":{frame}}}"#),
            SystemTime::UNIX_EPOCH,
        )?;
        Ok(Some(patch))
    };
    session.setup.iter().try_for_each(|text| push(text).map(drop))?;
    timed(|| {
        session.pushes.iter().try_for_each(|text| push(text).map(|patch| frames.extend(patch)))
    })
}

fn stream(text: &str, chunk: usize) -> Result<Duration> {
    median(|| {
        let (mut engine, mut stream) = (Engine::default(), Stream::new(Mode::Lenient));
        timed(|| {
            let refused = text
                .as_bytes()
                .chunks(chunk)
                .any(|chunk| !stream.feed(&mut engine, chunk).errors.is_empty());
            let report = stream.finish(&mut engine);
            ensure!(!refused && report.shown && report.warnings.is_empty(), "{report:?}");
            Ok(())
        })
    })
}

/// A thousand updates, to a page that gets round to one frame for every `pushes_per_frame`.
fn slow_page(pushes_per_frame: usize) -> Result<Duration> {
    let Session { setup, pushes } = updates(1000, 1000).remove(0);
    median(|| {
        let (mut engine, mut pages) = (Engine::default(), Pages::default());
        engine.push(&setup.concat(), Mode::Lenient)?;
        pages.open(&mut engine, PAGE);
        pages.connect(&mut engine, PAGE, 1);
        timed(|| {
            for (frame, batch) in (2..).zip(pushes.chunks(pushes_per_frame)) {
                batch.iter().try_for_each(|text| engine.push(text, Mode::Lenient).map(drop))?;
                let nodes = pages
                    .next_frame(&mut engine, PAGE)
                    .context("no frame")?
                    .matches("{\"k\":")
                    .count();
                ensure!(nodes <= 30, "{nodes} nodes were sent for 30 changed rows");
                pages.receive(
                    &mut engine,
                    PAGE,
                    &format!(r#"{{"t":"applied","frame":{frame}}}"#),
                    SystemTime::UNIX_EPOCH,
                )?;
            }
            Ok(())
        })
    })
}
