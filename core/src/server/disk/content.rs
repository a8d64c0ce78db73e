//! The first bytes of a file, and what is derived from them: its type, its ETag and where the
//! bridge's script tag goes.

use std::fs::Metadata;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use bytes::Bytes;
use hyper::header::HeaderValue;
use mime_guess::mime::{self, Mime};

use super::folders::Opened;
use super::html::Slot;
use crate::server::body::read_at;

/// Files up to this size are read whole. Of a longer file only `START_BYTES` are read here, which
/// is enough to find its encoding and its `<head>`.
const WHOLE_BYTES: u64 = 256 * 1024;
const START_BYTES: u64 = 16 * 1024;

pub(in crate::server) struct Content {
    start: Bytes,
    pub content_type: HeaderValue,
    pub identity: Identity,
    digest: u64,
    /// Where the bridge goes, if this is a page.
    slot: Option<Slot>,
}

/// Differs whenever the file at a path has been written or replaced.
pub(in crate::server) type Identity = (u64, u64, u64, i64, i64);

pub(in crate::server) fn identity(file: &Metadata) -> Identity {
    (file.dev(), file.ino(), file.len(), file.ctime(), file.ctime_nsec())
}

impl Content {
    pub fn read(Opened { file, metadata, path }: &Opened) -> io::Result<Self> {
        let is_whole = metadata.len() <= WHOLE_BYTES;
        let start = read_at(file, 0, if is_whole { metadata.len() } else { START_BYTES })?;
        let mut digest = DefaultHasher::new();
        // Hash the bytes as well as the metadata, because two quick writes can leave the same
        // timestamp.
        (&start, (!is_whole).then(|| identity(metadata))).hash(&mut digest);
        let digest = digest.finish();
        let media_type = media_type(path);
        let slot = (media_type == mime::TEXT_HTML).then(|| Slot::find(&start));
        let is_utf8 = media_type.type_() == mime::TEXT && is_utf8(&start, is_whole, slot.is_some());
        let content_type = format!("{media_type}{}", if is_utf8 { "; charset=utf-8" } else { "" });
        let (content_type, identity) = (header_value(content_type), identity(metadata));
        Ok(Self { start, content_type, identity, digest, slot })
    }

    pub fn bytes_in_memory(&self) -> usize {
        self.start.len()
    }

    /// The file's ETag. An HTML page is served with the bridge's tag inside it, so its ETag must
    /// change with what that tag `carries`.
    pub fn entity_tag(&self, carries: impl Hash) -> HeaderValue {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let inserted = self.slot.as_ref().map_or(0, |_| hasher.hash_one(carries));
        header_value(format!("\"{:x}\"", self.digest ^ inserted))
    }

    /// The bytes in memory, with the bridge's tag in them if this is a page.
    pub fn head(&self, bridge_tag: impl FnOnce() -> String) -> Bytes {
        match &self.slot {
            Some(slot) => slot.fill(&self.start, &bridge_tag()).into(),
            None => self.start.clone(),
        }
    }
}

fn media_type(path: &Path) -> Mime {
    // mime_guess lacks this one, and under `nosniff` a script of no known type does not run.
    if path.extension().is_some_and(|extension| extension == "cjs") {
        return mime::TEXT_JAVASCRIPT;
    }
    mime_guess::from_path(path).first_or_octet_stream()
}

/// Whether to declare text with this start UTF-8. Other text is left to its own `<meta charset>` or
/// byte-order mark.
fn is_utf8(start: &[u8], is_whole: bool, is_page: bool) -> bool {
    if start.is_ascii() {
        return if is_page { !names_other_charset(start) } else { !is_whole };
    }
    // Valid UTF-8 overrides any `<meta charset>`, because text in another encoding is almost never
    // valid UTF-8. `start` may end in the middle of a character if it is not the whole file.
    str::from_utf8(start).err().is_none_or(|error| !is_whole && error.error_len().is_none())
}

fn names_other_charset(page: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&page[..page.len().min(1024)]).to_ascii_lowercase();
    let mut tags = start.split("<meta").skip(1).filter_map(|rest| rest.split('>').next());
    tags.find(|tag| tag.contains("charset")).is_some_and(|tag| !tag.contains("utf-8"))
}

fn header_value(ascii: String) -> HeaderValue {
    HeaderValue::try_from(ascii).unwrap_or(HeaderValue::from_static(""))
}
