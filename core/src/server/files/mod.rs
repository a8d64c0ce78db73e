//! Serving the canvas root and documents.

mod cache;
mod content;
mod folders;
mod html;
mod policy;

use std::sync::Arc;

use bytes::Bytes;
use http_range::{HttpRange, HttpRangeParseError};
use hyper::StatusCode;
use hyper::header::{self, HeaderValue};

pub(super) use self::cache::Cache;
use self::content::Content;
pub(super) use self::content::identity;
pub(super) use self::folders::Folders;
use self::folders::Missing;
use super::body::Body;
use super::gate::{self, Admitted};
use super::response::{self, Response};
use super::site::Site;
use crate::capability::{CANVAS_PATH, QUERY_PARAMETER, Scope};
use crate::document::notice_page;

/// Answers a request for `file`, which is the part of the path below `scope`.
pub(super) async fn respond(
    site: &Site,
    request: &Admitted<'_>,
    scope: &Scope,
    file: &str,
) -> Response {
    // Read before the file, so that a change in between is never missed.
    let version = site.version_of(scope).await;
    let bridge = || bridge_tag(request, scope, version);
    let notice = |status, title, text| {
        let page = Content::of_page(notice_page(title, text));
        let mut response = response::ok("text/html; charset=utf-8", page.head(bridge));
        *response.status_mut() = status;
        response
    };
    let mut response = match find(site, &request.url.path, scope, file) {
        Ok((content, rest)) => {
            let tag = content.entity_tag(version);
            let mut response = select(request, &tag, || Body::new(content.head(bridge), rest));
            let headers = response.headers_mut();
            headers.entry(header::CONTENT_TYPE).or_insert_with(|| content.content_type.clone());
            headers.insert(header::ETAG, tag);
            headers.insert(header::ACCEPT_RANGES, HeaderValue::from_static("bytes"));
            headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
            response
        }
        Err(Missing::Slash) => {
            response::redirect_to_directory(&request.url.path, request.url.query.as_deref())
        }
        Err(Missing::File) if request.url.path == CANVAS_PATH => notice(
            StatusCode::OK,
            "Nothing here yet",
            "This page becomes index.html once it is saved.",
        ),
        // With the bridge in it, the page comes back by itself when the file does.
        Err(Missing::File) if request.is_navigation() => {
            notice(StatusCode::NOT_FOUND, "Not found", "There is no such file on this canvas.")
        }
        Err(Missing::File) => response::not_found(),
        Err(Missing::Unreadable(error)) => {
            log::warn!("cannot serve a file: {error}");
            response::text(StatusCode::INTERNAL_SERVER_ERROR, "the file cannot be read")
        }
    };
    policy::apply(site, request, response.headers_mut());
    response
}

type Rest = Option<(std::fs::File, std::ops::Range<u64>)>;

/// A file's content, and where to read what is not in memory.
fn find(
    site: &Site,
    path: &str,
    scope: &Scope,
    file: &str,
) -> Result<(Arc<Content>, Rest), Missing> {
    let cache = &site.shared.cache;
    if let Some(content) = cache.get(path) {
        return Ok((content, None));
    }
    let opened = site.shared.folders.open(scope, file)?;
    let content = Arc::new(Content::read(&opened).map_err(Missing::Unreadable)?);
    let rest = content.bytes_in_memory() as u64..opened.metadata.len();
    if rest.is_empty() {
        cache.offer(path, opened, content.clone());
        return Ok((content, None));
    }
    Ok((content, Some((opened.file, rest))))
}

/// Applies the request's conditions and range, as RFC 9110 orders them.
fn select(request: &Admitted, tag: &HeaderValue, body: impl FnOnce() -> Body) -> Response {
    let value = |name| gate::text(request.headers, name);
    let lists_tag = |list: &str, weak_prefix| {
        list.split(',').any(|item| {
            let item = item.trim();
            item == "*" || item.strip_prefix(weak_prefix).unwrap_or(item) == tag
        })
    };
    if value(header::IF_MATCH).is_some_and(|list| !lists_tag(list, "")) {
        return response::text(StatusCode::PRECONDITION_FAILED, "the file has changed");
    }
    if value(header::IF_NONE_MATCH).is_some_and(|list| lists_tag(list, "W/")) {
        return response::empty(StatusCode::NOT_MODIFIED);
    }
    let body = body();
    let length = body.len();
    let is_current = || value(header::IF_RANGE).is_none_or(|seen| seen == tag);
    let range = value(header::RANGE).filter(|_| !request.is_head && length > 0 && is_current());
    let (mut response, span) = match range.map(|range| HttpRange::parse(range, length)) {
        Some(Ok(ranges)) if ranges.len() == 1 => {
            let (start, end) = (ranges[0].start, ranges[0].start + ranges[0].length);
            let mut response = Response::new(body.slice(start..end));
            *response.status_mut() = StatusCode::PARTIAL_CONTENT;
            (response, format!("{start}-{}", end - 1))
        }
        Some(Err(HttpRangeParseError::NoOverlap)) => (
            response::text(StatusCode::RANGE_NOT_SATISFIABLE, "range not satisfiable"),
            "*".to_owned(),
        ),
        // A server may ignore a range that is broken or has several parts.
        _ => return Response::new(body),
    };
    let content_range = Bytes::from(format!("bytes {span}/{length}"));
    let content_range = HeaderValue::from_maybe_shared(content_range).ok();
    response.headers_mut().extend(content_range.map(|value| (header::CONTENT_RANGE, value)));
    response
}

/// The tag that loads the bridge. It is short, to keep `<meta charset>` within the first kilobyte,
/// and relative, to keep the token and any prefix that a proxy has added.
fn bridge_tag(request: &Admitted, scope: &Scope, version: Option<u64>) -> String {
    let up = "../".repeat(request.url.path.matches('/').count() - 2);
    let parameters = [
        version.map(|version| format!("v={version:x}")),
        if let Scope::Document(id) = scope { Some(format!("doc={id}")) } else { None },
        (!request.url.scoped).then(|| format!("{QUERY_PARAMETER}={}", request.token.as_str())),
    ];
    let query = parameters.into_iter().flatten().collect::<Vec<_>>().join("&amp;");
    format!(r#"<script src="{up}bridge.js?{query}"></script>"#)
}
