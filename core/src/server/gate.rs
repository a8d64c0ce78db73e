//! The one check before every request and every upgrade: Host, Origin, token and scope.

use std::net::{IpAddr, SocketAddr};

use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};

use super::response::{self, Response};
use super::site::Site;
use crate::capability::{SCOPED_PREFIX, Scope, ScopedUrl, Token, is_document_id};

const RESERVED_PREFIX: &str = "/__openclaw__/";
const BRIDGE_PATH: &str = "/__openclaw__/bridge.js";
const SOCKET_PATH: &str = "/__openclaw__/ws";

/// A request that has passed the gate.
pub(super) struct Admitted<'a> {
    pub headers: &'a HeaderMap,
    /// The checked `Host` header.
    pub authority: &'a str,
    pub token: Token,
    pub url: ScopedUrl,
    pub route: Route,
    pub is_head: bool,
}

impl Admitted<'_> {
    /// Whether a browser is loading a page or a frame.
    pub fn is_navigation(&self) -> bool {
        text(self.headers, header::ACCEPT).is_some_and(|accept| accept.starts_with("text/html"))
    }
}

/// What a request asks for. The token is known to open it.
pub(super) enum Route {
    /// A file or page of this scope. The number is the offset in the URL's path at which the part
    /// below the scope starts.
    Content(Scope, usize),
    /// A path outside `/__openclaw__/` with the token in its query, where a page of this scope has
    /// moved itself with `history.pushState`.
    Pushed(Scope),
    BridgeScript,
    /// The bridge's socket, for a page of this scope.
    BridgeSocket(Scope),
    /// The socket of the A2UI page with this id.
    ViewSocket(String),
    /// A root-relative URL such as `/app.js`, whose token came in `Referer`. It is redirected to
    /// this scoped path.
    Rescoped(String),
    Nothing,
}

pub(super) enum Refusal {
    NoSingleHost,
    Host,
    Origin,
    Token,
    Method,
    ServiceWorker,
}

impl From<Refusal> for Response {
    fn from(refusal: Refusal) -> Self {
        let forbidden = |reason| response::text(StatusCode::FORBIDDEN, reason);
        match refusal {
            Refusal::NoSingleHost => {
                response::text(StatusCode::BAD_REQUEST, "exactly one Host is required")
            }
            Refusal::Host => forbidden("this Host is not allowed"),
            Refusal::Origin => forbidden("this Origin is not allowed"),
            Refusal::ServiceWorker => forbidden("service workers are not allowed"),
            Refusal::Token => response::unauthorized(),
            Refusal::Method => {
                let mut refusal =
                    response::text(StatusCode::METHOD_NOT_ALLOWED, "Method Not Allowed");
                refusal.headers_mut().insert(header::ALLOW, HeaderValue::from_static("GET, HEAD"));
                refusal
            }
        }
    }
}

/// Checks a request that came in on `address`, which is unknown for a mount.
pub(super) fn admit<'a>(
    site: &Site,
    address: Option<SocketAddr>,
    request: &'a Parts,
) -> Result<Admitted<'a>, Refusal> {
    let headers = &request.headers;
    let authority = authority(request).ok_or(Refusal::NoSingleHost)?;
    if !is_own_authority(site, address, authority) {
        return Err(Refusal::Host);
    }
    let url = ScopedUrl::parse(request.uri.path_and_query().map_or("/", |target| target.as_str()));
    if url.malformed {
        return Err(Refusal::Token);
    }
    let referrer = url.token.is_none().then(|| own_referrer(headers, authority)).flatten();
    let token = referrer.as_ref().unwrap_or(&url).token.as_deref().and_then(Token::parse);
    let token = token.ok_or(Refusal::Token)?;
    let granted = site.services.tokens.scope_of(&token).ok_or(Refusal::Token)?;

    let (route, needed) = match &referrer {
        Some(page) => (rescope(&url, page, &token, &granted), None),
        None => route(&url, &granted),
    };
    // Refuse a token for any scope that this port does not serve. Otherwise another document could
    // load itself on this origin and read its storage.
    if !site.scope.covers(&granted) || needed.is_some_and(|needed| !granted.covers(&needed)) {
        return Err(Refusal::Token);
    }
    if let Some(origin) = headers.get(header::ORIGIN) {
        let is_own = origin.to_str().ok().and_then(without_scheme) == Some(authority);
        let for_a2ui = matches!(route, Route::ViewSocket(_) | Route::Content(Scope::A2ui, _));
        let is_sandboxed_page = origin == "null" && site.is_shared() && !for_a2ui;
        if !is_own && !is_sandboxed_page {
            return Err(Refusal::Origin);
        }
    }
    if request.method != Method::GET && request.method != Method::HEAD {
        return Err(Refusal::Method);
    }
    // Refuse to serve a service worker. It would outlive the token, and intercept the requests of
    // whatever is shown on this port next.
    if headers.contains_key("service-worker") {
        return Err(Refusal::ServiceWorker);
    }
    Ok(Admitted { headers, authority, token, url, route, is_head: request.method == Method::HEAD })
}

/// The server that a request names. An absolute target counts before `Host` (RFC 9112, 3.2.2).
fn authority(request: &Parts) -> Option<&str> {
    let mut hosts = request.headers.get_all(header::HOST).iter();
    match (request.uri.authority(), hosts.next(), hosts.next()) {
        (Some(authority), _, None) => Some(authority.as_str()),
        (None, Some(host), None) => host.to_str().ok(),
        _ => None,
    }
}

/// Whether `url` could be one that a page of the scope `granted` set with `history.pushState`.
fn is_pushed(url: &ScopedUrl, granted: &Scope) -> bool {
    !url.scoped
        && !url.path.starts_with(RESERVED_PREFIX)
        && matches!(granted, Scope::Root | Scope::Document(_))
}

/// The route for a URL, and the scope that the token must cover. `None` means that any valid token
/// will do.
fn route(url: &ScopedUrl, granted: &Scope) -> (Route, Option<Scope>) {
    if let Some((scope, rest)) = Scope::split(&url.path) {
        return (Route::Content(scope.clone(), url.path.len() - rest.len()), Some(scope));
    }
    match (url.path.as_str(), url.parameter("page")) {
        (BRIDGE_PATH, _) => (Route::BridgeScript, None),
        (SOCKET_PATH, Some(page)) => (Route::ViewSocket(page.into_owned()), Some(Scope::A2ui)),
        (SOCKET_PATH, None) => {
            let scope = match url.parameter("doc").filter(|id| is_document_id(id)) {
                Some(id) => Scope::Document(id.into_owned()),
                None if *granted == Scope::Host => Scope::Root,
                None => granted.clone(),
            };
            (Route::BridgeSocket(scope.clone()), Some(scope))
        }
        _ if is_pushed(url, granted) => (Route::Pushed(granted.clone()), None),
        _ => (Route::Nothing, None),
    }
}

/// The redirect for a URL that has no token. It leads into the scope of `page`, the referrer.
fn rescope(url: &ScopedUrl, page: &ScopedUrl, token: &Token, granted: &Scope) -> Route {
    let base = match Scope::split(&page.path) {
        _ if url.path.starts_with(RESERVED_PREFIX) => String::new(),
        Some((scope, _)) => scope.base_path(),
        None if is_pushed(page, granted) => granted.base_path(),
        None => return Route::Nothing,
    };
    let (token, base) = (token.as_str(), base.trim_end_matches('/'));
    Route::Rescoped(format!("{SCOPED_PREFIX}{token}{base}{}", url.path))
}

fn own_referrer(headers: &HeaderMap, authority: &str) -> Option<ScopedUrl> {
    let path = without_scheme(text(headers, header::REFERER)?)?.strip_prefix(authority)?;
    path.starts_with('/').then(|| ScopedUrl::parse(path)).filter(|url| !url.malformed)
}

/// Whether the request's `Host` names this server. Host names that the app did not list are
/// refused, to stop DNS rebinding. An IP address cannot be rebound.
fn is_own_authority(site: &Site, address: Option<SocketAddr>, authority: &str) -> bool {
    let bound = address.filter(|address| !address.ip().is_unspecified());
    if bound.is_some() && authority.parse().ok() == bound {
        return true;
    }
    let name = match authority.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => authority,
    };
    let ip = name.trim_matches(['[', ']']).parse::<IpAddr>().ok();
    let is_own = match bound {
        Some(bound) => name == authority && bound.port() == 80 && ip == Some(bound.ip()),
        None => ip.is_some() || name.eq_ignore_ascii_case("localhost"),
    };
    is_own || site.options.allowed_hosts.iter().any(|allowed| allowed.eq_ignore_ascii_case(name))
}

fn without_scheme(url: &str) -> Option<&str> {
    url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"))
}

/// The members of a header that is a list, over all of its lines.
pub(super) fn list(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &[u8]> {
    let lines = headers.get_all(name).into_iter();
    lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b',')).map(<[u8]>::trim_ascii)
}

pub(super) fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
