//! Which file is the first page of a scope, and which paths are a page's own routes.

use mime_guess::mime;

use crate::capability::Scope;
use crate::document::{self, Viewer};
use crate::server::services::Services;
use crate::server::site::Site;

pub(super) const INDEX: &str = "/index.html";
/// The query parameter that asks for a file inside a page that makes it readable.
pub(super) const VIEW: &str = document::VIEW_PARAMETER;

/// What the top of a scope shows.
pub(super) enum Entry {
    /// This file, as a percent-encoded path within the scope.
    File(String),
    /// The document is a link to this URL.
    Elsewhere(String),
    Deleted,
}

/// Reads the manifest anew each time, so that an open page follows any replacement.
pub(super) fn of(services: &Services, scope: &Scope) -> Entry {
    let index = || Entry::File(INDEX.to_owned());
    let (Scope::Document(id), Some(store)) = (scope, &services.documents) else { return index() };
    match store.get(id).map(|manifest| manifest.entry_url) {
        Ok(url) if !url.starts_with('/') => Entry::Elsewhere(url),
        Ok(url) => within(scope, &url).map_or_else(index, Entry::File),
        Err(document::Error::NotFound { .. }) => Entry::Deleted,
        // Files that were put there by hand can be shown without a good manifest.
        Err(_) => index(),
    }
}

fn within(scope: &Scope, url: &str) -> Option<String> {
    let file = url.split(['?', '#']).next()?.strip_prefix(&scope.base_path())?;
    (!file.is_empty()).then(|| format!("/{file}"))
}

/// Whether `file` means the top of `scope`. It does if it is the entry point, or if it has gone and
/// a URL that was handed out may still name it as the entry point.
pub(super) fn is_named_by(site: &Site, scope: &Scope, file: &str) -> bool {
    let first = site.first_entry.as_ref().and_then(|url| within(scope, url));
    match of(&site.services, scope) {
        // An entry point in a folder stays there, so that its relative URLs work.
        Entry::File(entry) if entry == file => is_at_top(file),
        _ => {
            (file == INDEX || first.as_deref() == Some(file))
                && !site.services.folders.has(scope, file)
        }
    }
}

pub(super) fn is_at_top(file: &str) -> bool {
    file.rfind('/') == Some(0)
}

/// The path and query at which a browser that has signed in shows `file`.
pub(in crate::server) fn plain_url(site: &Site, file: &str, query: Option<&str>) -> String {
    // Two slashes in front would name another host.
    let file = format!("/{}", file.trim_start_matches('/'));
    let path = if is_named_by(site, &site.scope, &file) { "/" } else { &file };
    let is_viewed = query.is_some_and(|query| query.split('&').any(|pair| pair == VIEW));
    let view = Viewer::for_file(path).filter(|_| !is_viewed).map(|_| VIEW);
    let query: Vec<_> = query.into_iter().chain(view).collect();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{}", query.join("&")) }
}

/// Whether a path with no file behind it could be a route of a single-page app. One that ends like
/// a file is a dead link, but a route may hold a dot too, as `/users/ada@example.com` does.
pub(in crate::server) fn is_route(file: &str) -> bool {
    let is_hidden = file.contains("/.");
    !is_hidden
        && mime_guess::from_path(file).first().is_none_or(|kind| {
            kind.type_() == mime::APPLICATION
                && !["pdf", "json", "zip"].contains(&kind.subtype().as_str())
        })
}
