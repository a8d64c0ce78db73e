//! Serving the canvas root and documents.

mod conditions;
pub(super) mod media;
mod policy;

use std::sync::Arc;

use hyper::StatusCode;

use super::body::{Body, Tail};
use super::disk::{Content, Missing, Slot};
use super::gate::{Admitted, Route};
use super::response::{self, Response};
use super::site::Site;
use crate::capability::{CANVAS_PATH, QUERY_PARAMETER, SCOPED_PREFIX, Scope};
use crate::document::notice_page;

/// Answers a request for `file`, which is the part of the path below `scope`.
pub(super) async fn respond(
    site: &Site,
    request: &Admitted<'_>,
    scope: &Scope,
    file: &str,
) -> Response {
    // Read the version before the file. If the file changes in between, the page then has the older
    // version and reloads.
    let version = site.version_of(scope).await;
    let bridge = || bridge_tag(request, scope, version);
    let notice = |status, title, text| {
        let page = notice_page(title, text).into_bytes();
        let page = Slot::find(&page).fill(&page, &bridge());
        let mut response = response::ok("text/html; charset=utf-8", page);
        *response.status_mut() = status;
        response
    };
    let mut response = match find(site, request, scope, file) {
        Ok((content, tail)) => {
            let body = || Body::new(content.head(bridge), tail);
            conditions::respond(request, content.entity_tag(version), &content.content_type, body)
        }
        Err(Missing::Slash) => {
            response::redirect_to_directory(&request.url.path, request.url.query.as_deref())
        }
        Err(Missing::File) if request.url.path == CANVAS_PATH => notice(
            StatusCode::OK,
            "Nothing here yet",
            "This page becomes index.html once it is saved.",
        ),
        // The notice includes the bridge, so live reload replaces it once the file exists.
        Err(Missing::File) if request.is_navigation() => {
            notice(StatusCode::NOT_FOUND, "Not found", "There is no such file on this canvas.")
        }
        Err(Missing::File) => response::not_found(),
        Err(Missing::Unreadable(error)) => {
            log::warn!("cannot serve a file: {error}");
            let status = StatusCode::INTERNAL_SERVER_ERROR;
            if request.is_navigation() {
                notice(status, "Cannot be read", "This file cannot be read just now.")
            } else {
                response::text(status, "the file cannot be read")
            }
        }
    };
    policy::apply(site, request, response.headers_mut());
    response
}

/// Answers for a path that a page set with `history.pushState`. It serves the file at that path if
/// there is one. Otherwise a navigation gets the scope's index page, as single-page apps expect.
pub(super) async fn respond_to_pushed(
    site: &Site,
    request: &Admitted<'_>,
    scope: &Scope,
) -> Response {
    let path = request.url.path.as_str();
    let is_route = request.is_navigation() && !site.services.folders.has(scope, path);
    respond(site, request, scope, if is_route { "/" } else { path }).await
}

/// A file's content, and where to read what is not in memory.
fn find(
    site: &Site,
    request: &Admitted,
    scope: &Scope,
    file: &str,
) -> Result<(Arc<Content>, Option<Tail>), Missing> {
    let path = &request.url.path;
    // The cache is keyed by URL path. A `pushState` path names a different file in each scope, so
    // it must not be cached.
    let cache = matches!(request.route, Route::Content(..)).then_some(&site.services.cache);
    if let Some(content) = cache.and_then(|cache| cache.get(path)) {
        return Ok((content, None));
    }
    let opened = site.services.folders.open(scope, file)?;
    let content = Arc::new(Content::read(&opened).map_err(Missing::Unreadable)?);
    let in_memory = content.bytes_in_memory() as u64;
    if in_memory < opened.metadata.len() {
        return Ok((content, Some(Tail::new(opened.file, &opened.metadata, in_memory))));
    }
    if let Some(cache) = cache {
        cache.offer(path, opened, content.clone());
    }
    Ok((content, None))
}

/// The tag that loads the bridge. It is short, to keep `<meta charset>` within the first kilobyte,
/// and relative where it can be, to keep the token and any prefix that a proxy has added.
fn bridge_tag(request: &Admitted, scope: &Scope, version: Option<u64>) -> String {
    let token = request.token.as_str();
    let (folder, needs_token) = match request.route {
        Route::Pushed(_) => (format!("{SCOPED_PREFIX}{token}/__openclaw__/"), false),
        _ => ("../".repeat(request.url.path.matches('/').count() - 2), !request.url.scoped),
    };
    let parameters = [
        version.map(|version| format!("v={version:x}")),
        if let Scope::Document(id) = scope { Some(format!("doc={id}")) } else { None },
        needs_token.then(|| format!("{QUERY_PARAMETER}={token}")),
    ];
    let query = parameters.into_iter().flatten().collect::<Vec<_>>().join("&amp;");
    format!(r#"<script src="{folder}bridge.js?{query}"></script>"#)
}
