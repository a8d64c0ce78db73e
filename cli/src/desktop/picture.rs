//! A picture of an engine's A2UI surfaces, for `easel render`.

use std::time::Duration;

use anyhow::{Result, bail};
use easel_core::a2ui::Engine;
use easel_core::canvas::{Canvas, ImageFormat, Placement, SnapshotOptions};
use easel_core::server::Host;

use super::{BrowserOptions, Desktop, MAX_EDGE};
use crate::output::note;
use crate::serving;

const PATIENCE: Option<Duration> = Some(Duration::from_secs(120));

/// Gives the page's images five seconds to load and its lists a moment to fill, then measures it.
const SETTLED_HEIGHT: &str = "Promise.race([
    Promise.allSettled([...document.images].map((image) => ((image.loading = 'eager'), image.decode()))),
    new Promise((resolve) => setTimeout(resolve, 5000)),
])
    .then(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 50))))
    .then(() => document.documentElement.scrollHeight)";

/// A PNG as wide as the viewport and as tall as the content, at two pixels to the point.
pub fn picture(engine: Engine, options: &BrowserOptions) -> Result<Vec<u8>> {
    let host = Host::start(serving::host_config())?;
    host.surfaces().update(|empty| *empty = engine);
    let stopped = serving::stop_signal(&host)?;
    let desktop = Desktop::open(&host, options, true, |_, _| Ok(()))?;
    host.runtime().block_on(async {
        tokio::select! {
            picture = whole_page(&desktop.canvas) => picture,
            () = stopped => bail!("interrupted"),
        }
    })
}

async fn whole_page(canvas: &Canvas) -> Result<Vec<u8>> {
    canvas.present(None, None, PATIENCE).await?;
    // A long list guesses at the height of its rows until they are in view.
    let mut height = 0.0;
    for _ in 0..3 {
        height = canvas.eval(SETTLED_HEIGHT, PATIENCE).await?.parse()?;
        let whole = Placement { height: Some(height), ..Placement::default() };
        canvas.present(None, Some(whole), PATIENCE).await?;
    }
    if height > MAX_EDGE.into() {
        note(format_args!("the picture stops at {MAX_EDGE} of the page's {height} points"));
    }
    let options = SnapshotOptions {
        format: Some(ImageFormat::Png),
        max_width: Some(2 * MAX_EDGE),
        quality: None,
        max_bytes: Some(u32::MAX),
    };
    Ok(canvas.snapshot(options, PATIENCE).await?.image)
}
