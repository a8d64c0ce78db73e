//! Pictures of the canvas, and how one is made to fit a budget of bytes.

use super::view::ImageFormat;

/// As base64 this stays under the 5 MB that model APIs accept for an image.
const DEFAULT_MAX_BYTES: u32 = 3_500_000;
/// As base64 this fits in a gateway's frame of 25 MiB.
const LARGEST_MAX_BYTES: u32 = 16 << 20;
const DEFAULT_QUALITY: f64 = 0.82;
/// The JPEG quality to fall back to before the width is reduced. Text is still easy to read at it.
const THRIFTY_QUALITY: f64 = 0.6;
const SMALLEST_WIDTH: u32 = 32;
const MAX_CAPTURES: usize = 6;

/// What picture to take. Each `None` is the default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct SnapshotOptions {
    /// JPEG by default.
    #[cfg_attr(feature = "uniffi", uniffi(default = None))]
    pub format: Option<ImageFormat>,
    /// In pixels: 1600 by default, or 900 for PNG. A picture is never scaled up.
    #[cfg_attr(feature = "uniffi", uniffi(default = None))]
    pub max_width: Option<u32>,
    /// JPEG quality, clamped to 0.1 to 1; 0.82 by default.
    #[cfg_attr(feature = "uniffi", uniffi(default = None))]
    pub quality: Option<f64>,
    /// Quality and then width are lowered until the picture fits in this: 3.5 MB by default.
    #[cfg_attr(feature = "uniffi", uniffi(default = None))]
    pub max_bytes: Option<u32>,
}

/// A picture of the canvas.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "uniffi", derive(uniffi::Record))]
pub struct Snapshot {
    /// How it is encoded.
    pub format: ImageFormat,
    /// The encoded picture.
    pub image: Vec<u8>,
    /// Its width in pixels.
    pub width: u32,
}

/// One attempt at a picture.
#[derive(Clone, Copy)]
pub(super) struct Capture {
    pub format: ImageFormat,
    pub max_width: u32,
    pub quality: f64,
    pub max_bytes: u32,
    attempt: usize,
}

impl Capture {
    pub fn new(options: SnapshotOptions) -> Self {
        let format = options.format.unwrap_or_default();
        let default_width = if format == ImageFormat::Png { 900 } else { 1600 };
        let quality = options.quality.filter(|quality| !quality.is_nan());
        let max_bytes = options.max_bytes.filter(|bytes| *bytes > 0);
        Self {
            format,
            max_width: options.max_width.filter(|width| *width > 0).unwrap_or(default_width),
            quality: quality.unwrap_or(DEFAULT_QUALITY).clamp(0.1, 1.0),
            max_bytes: max_bytes.unwrap_or(DEFAULT_MAX_BYTES).min(LARGEST_MAX_BYTES),
            attempt: 1,
        }
    }

    /// Returns the snapshot if `image` fits in `max_bytes`. Otherwise the error holds the settings
    /// for a smaller attempt, or `None` if the attempts are used up or it cannot get narrower.
    pub fn judge(self, image: Vec<u8>, width: u32) -> Result<Snapshot, Option<Self>> {
        let room = f64::from(self.max_bytes) / image.len() as f64;
        let next = Self { attempt: self.attempt + 1, ..self };
        if room >= 1.0 {
            Ok(Snapshot { format: self.format, image, width })
        } else if self.attempt == MAX_CAPTURES {
            Err(None)
        } else if self.format == ImageFormat::Jpeg && self.quality > THRIFTY_QUALITY {
            Err(Some(Self { quality: THRIFTY_QUALITY, ..next }))
        } else {
            // Bytes go roughly with the area, so this width aims a little under the budget.
            let max_width = SMALLEST_WIDTH.max((f64::from(width) * room.sqrt() * 0.9) as u32);
            Err((width > SMALLEST_WIDTH).then_some(Self { max_width, ..next }))
        }
    }
}
