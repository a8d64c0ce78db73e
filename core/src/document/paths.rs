//! The names of documents and their files, on disk and in URLs.

use url::Url;

use super::Error;
use crate::capability::{DOCUMENTS_PATH, RESERVED_PREFIX, Scope, decode, encode, is_document_id};

pub(crate) const CANVAS_DIRECTORY: &str = "canvas";
pub(crate) const DOCUMENTS_DIRECTORY: &str = "documents";
pub(crate) const INDEX_FILE: &str = "index.html";
pub(crate) const MANIFEST_FILE: &str = "manifest.json";
const MAX_SEGMENTS: usize = 32;

/// `id` without the space around it, if it is a valid one.
pub(super) fn checked_id(id: &str) -> Result<&str, Error> {
    Some(id.trim()).filter(|id| is_document_id(id)).ok_or_else(|| {
        Error::invalid(format!(
            "canvas document id invalid: {id:?} must be 1 to 200 letters, digits, `.`, `_` or `-`"
        ))
    })
}

/// A path within a document, with single forward slashes between its names and none around them.
pub(super) fn logical_path(path: &str) -> Result<String, Error> {
    let names: Vec<_> = path.split(['/', '\\']).filter(|name| !name.is_empty()).collect();
    let problem = if names.is_empty() {
        "is empty"
    } else if names.iter().any(|name| matches!(*name, "." | "..")) {
        "has a `.` or `..` segment"
    } else if path.contains(|c: char| c == ':' || c.is_control()) {
        "has a colon or a control character"
    } else if names.len() > MAX_SEGMENTS || names.iter().any(|name| name.len() > 255) {
        "is over the limit of 32 segments of 255 bytes"
    } else {
        return Ok(names.join("/"));
    };
    Err(Error::invalid(format!("canvas document logicalPath invalid: {path:?} {problem}")))
}

/// The logical path of an asset, if a page could load it from there. `./` in it is dropped.
pub(super) fn asset_path(path: &str) -> Result<String, Error> {
    let names: Vec<_> = path.split(['/', '\\']).filter(|name| *name != ".").collect();
    let logical = logical_path(&names.join("/"))?;
    let problem = if logical.split('/').any(|name| name.starts_with('.')) {
        "has a name that starts with a dot, and such files are never served; rename it"
    } else if logical.starts_with(RESERVED_PREFIX.trim_matches('/')) {
        "starts as the host's own paths do; rename it"
    } else {
        return Ok(logical);
    };
    Err(Error::invalid(format!("canvas document logicalPath invalid: {path:?} {problem}")))
}

/// The unscoped URL path of a document's file.
pub fn entry_url(id: &str, file: &str) -> Result<String, Error> {
    let base = Scope::Document(checked_id(id)?.to_owned()).base_path();
    Ok(base + &logical_path(file)?.split('/').map(encode).collect::<Vec<_>>().join("/"))
}

/// The id and the logical path in the unscoped URL path of a document's file.
pub(super) fn parse_entry_url(url: &str) -> Option<(String, String)> {
    let path = url.trim().split(['?', '#']).next()?.strip_prefix(DOCUMENTS_PATH)?;
    let (id, file) = path.split_once('/')?;
    Some((checked_id(&decode(id)?).ok()?.to_owned(), logical_path(&decode(file)?).ok()?))
}

/// `text` as a URL, if it is an absolute http(s) one.
pub(super) fn web_url(text: &str) -> Option<Url> {
    let url = Url::parse(text).ok()?;
    let is_spelled_out = text.get(url.scheme().len()..)?.starts_with("://");
    (matches!(url.scheme(), "http" | "https") && is_spelled_out).then_some(url)
}

/// Whether a frame may load `url`: it is an http(s) URL, or a path on the host.
pub(super) fn is_loadable(url: &str) -> bool {
    let is_path = url.strip_prefix('/').is_some_and(|rest| !rest.starts_with(['/', '\\']));
    (is_path || web_url(url).is_some()) && !url.contains(char::is_control)
}

pub(crate) fn is_pdf(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".pdf")
}
