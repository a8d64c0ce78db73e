//! A file's first bytes, and all that is worked out from them.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::MetadataExt;

use bytes::Bytes;
use hyper::header::HeaderValue;
use mime_guess::mime::{self, Mime};

use super::folders::Opened;
use super::html::Slot;
use crate::server::body::read_at;

/// Files up to this size are read whole. Of a longer one, only so much as tells its encoding and
/// where its `<head>` is.
const WHOLE_BYTES: u64 = 256 * 1024;
const START_BYTES: u64 = 16 * 1024;

pub(super) struct Content {
    start: Bytes,
    pub content_type: HeaderValue,
    digest: u64,
    /// Where the bridge goes, if this is a page.
    slot: Option<Slot>,
}

/// Differs whenever the file at a path has been written or replaced.
pub(super) type Identity = (u64, u64, u64, i64, i64);

pub(in crate::server) fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

impl Content {
    pub fn read(Opened { file, metadata, path }: &Opened) -> io::Result<Self> {
        let is_whole = metadata.len() <= WHOLE_BYTES;
        let start = read_at(file, 0, if is_whole { metadata.len() } else { START_BYTES })?;
        let mut digest = DefaultHasher::new();
        // The bytes count too, since two quick writes can leave the same timestamp.
        (&start, (!is_whole).then(|| identity(metadata))).hash(&mut digest);
        Ok(Self::new(start, &mime_guess::from_path(path).first_or_octet_stream(), digest.finish()))
    }

    pub fn of_page(html: String) -> Self {
        Self::new(html.into(), &mime::TEXT_HTML, 0)
    }

    fn new(start: Bytes, media_type: &Mime, digest: u64) -> Self {
        let slot = (*media_type == mime::TEXT_HTML).then(|| Slot::find(&start));
        // Text in any other encoding is left to its own `<meta charset>` or byte-order mark.
        let is_utf8 = media_type.type_() == mime::TEXT
            && if slot.is_some() { !names_other_charset(&start) } else { !start.is_ascii() }
            && str::from_utf8(&start).err().is_none_or(|error| error.error_len().is_none());
        let content_type = format!("{media_type}{}", if is_utf8 { "; charset=utf-8" } else { "" });
        Self { start, content_type: header_value(content_type), digest, slot }
    }

    pub fn bytes_in_memory(&self) -> usize {
        self.start.len()
    }

    /// A page names the version of its scope's files, so its tag changes with that.
    pub fn entity_tag(&self, version: Option<u64>) -> HeaderValue {
        let version = self.slot.as_ref().and(version).unwrap_or_default();
        header_value(format!("\"{:x}\"", self.digest ^ version))
    }

    /// The bytes in memory, with the bridge's tag in them if this is a page.
    pub fn head(&self, bridge_tag: impl FnOnce() -> String) -> Bytes {
        match &self.slot {
            Some(slot) => slot.fill(&self.start, &bridge_tag()).into(),
            None => self.start.clone(),
        }
    }
}

fn names_other_charset(page: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&page[..page.len().min(1024)]).to_ascii_lowercase();
    start.contains("charset=") && !start.contains("utf-8")
}

fn header_value(ascii: String) -> HeaderValue {
    HeaderValue::try_from(ascii).unwrap_or(HeaderValue::from_static(""))
}
