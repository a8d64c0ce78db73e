//! Pictures of the canvas, taken after it has painted and kept within a byte budget.

use std::sync::Arc;
use std::time::Duration;

use super::commands::STILL_LOADING;
use super::page::Source;
use super::queue::Turn;
use super::{CanvasError, Effect, ErrorCode, ImageFormat, ViewEvent, script};

/// As base64 this stays under the 5 MB that model APIs accept for an image.
const DEFAULT_MAX_BYTES: u32 = 3_500_000;
/// As base64 this fits in a gateway's frame of 25 MiB.
const LARGEST_MAX_BYTES: u32 = 16 << 20;
const DEFAULT_QUALITY: f64 = 0.82;
/// Text is still easy to read at this quality, so it is given up before any width is.
const THRIFTY_QUALITY: f64 = 0.6;
const SMALLEST_WIDTH: u32 = 32;
const MAX_CAPTURES: usize = 6;
/// A page with scripts turned off never confirms that it has painted.
const PAINT_PATIENCE: Duration = Duration::from_secs(3);

/// What picture to take. Each `None` is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SnapshotOptions {
    /// JPEG by default.
    pub format: Option<ImageFormat>,
    /// In pixels: 1600 by default, or 900 for PNG. A picture is never scaled up.
    pub max_width: Option<u32>,
    /// JPEG quality, clamped to 0.1 to 1; 0.82 by default.
    pub quality: Option<f64>,
    /// Quality and then width are lowered until the picture fits in this: 3.5 MB by default.
    pub max_bytes: Option<u32>,
}

/// A picture of the canvas.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// How it is encoded.
    pub format: ImageFormat,
    /// The encoded picture.
    pub image: Vec<u8>,
    /// Its width in pixels.
    pub width: u32,
}

impl Turn {
    pub async fn snapshot(
        self: Arc<Self>,
        options: SnapshotOptions,
    ) -> Result<Snapshot, CanvasError> {
        if !self.shared.read(|machine| machine.presented) {
            return Err(failed("the canvas is hidden; present it first"));
        }
        self.doing(STILL_LOADING);
        let page = self.shared.loaded().await?;
        self.doing("the page has still not painted");
        let revision = self.shared.host.surfaces().read(|engine| engine.revision());
        if page.is_a2ui() && page.source != (Source::A2ui { revision }) {
            self.shared.surfaces_painted().await?;
        }
        if !page.pdf {
            _ = tokio::time::timeout(PAINT_PATIENCE, self.evaluate(script::PAINTED)).await;
        }
        self.doing("the picture is still being taken");
        self.capture_within_budget(options).await
    }

    async fn capture_within_budget(
        &self,
        options: SnapshotOptions,
    ) -> Result<Snapshot, CanvasError> {
        let format = options.format.unwrap_or_default();
        let default_width = if format == ImageFormat::Png { 900 } else { 1600 };
        let mut max_width = options.max_width.filter(|width| *width > 0).unwrap_or(default_width);
        let quality = options.quality.filter(|quality| !quality.is_nan());
        let mut quality = quality.unwrap_or(DEFAULT_QUALITY).clamp(0.1, 1.0);
        let budget = options.max_bytes.filter(|bytes| *bytes > 0).unwrap_or(DEFAULT_MAX_BYTES);
        let budget = budget.min(LARGEST_MAX_BYTES);

        for _ in 0..MAX_CAPTURES {
            let effect = |request| Effect::Capture { request, format, max_width, quality };
            let (image, width) = match self.request(effect).await {
                Some(ViewEvent::Captured { image, width, .. }) if !image.is_empty() => {
                    (image, width)
                }
                Some(ViewEvent::CaptureFailed { reason, .. }) => return Err(failed(reason)),
                Some(_) => return Err(failed("the web view returned no picture")),
                None => return Err(failed("the page went away before its picture was taken")),
            };
            let room = f64::from(budget) / image.len() as f64;
            if room >= 1.0 {
                return Ok(Snapshot { format, image, width });
            } else if format == ImageFormat::Jpeg && quality > THRIFTY_QUALITY {
                quality = THRIFTY_QUALITY;
            } else if width > SMALLEST_WIDTH {
                // Bytes go roughly with the area; aim a little under.
                max_width = SMALLEST_WIDTH.max((f64::from(width) * room.sqrt() * 0.9) as u32);
            } else {
                break;
            }
        }
        Err(failed(format!("no picture fits in {budget} bytes; raise maxBytes")))
    }
}

fn failed(reason: impl AsRef<str>) -> CanvasError {
    CanvasError::new(ErrorCode::SnapshotFailed, reason)
}
