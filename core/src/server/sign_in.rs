//! Moves a browser from a scoped URL to the page's plain path, where no URL holds a secret.
//!
//! The scoped URL redirects to a small page. That page moves to the site's own host name if the
//! browser can reach it, has the browser store a password for HTTP Basic, and replaces itself with
//! the plain path. A cookie would not do for the password: cookies go to every port.

use std::net::SocketAddr;

use hyper::StatusCode;
use hyper::header::{self, HeaderValue};
use hyper::http::request::Parts;
use serde_json::json;
use uuid::Uuid;

use super::bind::is_reached_by_name;
use super::files;
use super::gate::{self, Admitted};
use super::passes::{Pass, USER, password_in};
use super::response::{self, Response};
use super::site::Site;
use crate::capability::{RESERVED_PREFIX, without_token};
use crate::document::{escape, is_pdf};

const SCRIPT: &str = include_str!("../../web/sign-in.js");
/// The query parameter that keeps a page at its scoped URL, in a browser that cannot sign in.
const STAY: &str = "easel-stay";
const PROBE_PATH: &str = "/__openclaw__/probe";

/// Whether a request for a file is a browser's first step to the site.
pub(super) fn is_due(site: &Site, request: &Admitted) -> bool {
    // A proxy that has a password of its own needs the one `Authorization` header for that.
    let is_behind_password = || {
        request.headers.contains_key(header::AUTHORIZATION)
            && password_in(request.headers).is_none()
            && site.options.allowed_hosts.iter().any(|name| request.authority.starts_with(name))
    };
    request.url.token.is_some()
        && request.is_navigation()
        && site.has_own_pages()
        && request.url.parameter(STAY).is_none()
        && !is_behind_password()
        // A PDF is no page, and some viewers fetch it with none of the browser's passwords.
        && !is_pdf(&request.url.path)
}

/// Redirects to the sign-in page, or past it if the browser is signed in already.
pub(super) fn begin(site: &Site, request: &Admitted, file: &str) -> Response {
    let query = without_token(request.url.query.as_deref());
    let is_signed_in = request.pass.as_ref().is_some_and(|pass| pass.token == request.token);
    if is_signed_in && (site.is_on_canvas || site.is_named(request.authority)) {
        return response::redirect(&files::plain_url(site, file, query.as_deref()), None);
    }
    // The redirect is relative, so that it keeps any prefix that a proxy has added.
    let path = request.url.path.strip_prefix(RESERVED_PREFIX).unwrap_or_default();
    let mut location = "../".repeat(path.matches('/').count());
    if !request.url.scoped {
        location += &format!("cap/{}{RESERVED_PREFIX}", request.token.as_str());
    }
    response::redirect(&format!("{location}sign-in/{path}"), query.as_deref())
}

/// The page that signs in and then goes to `file`.
pub(super) fn page(
    site: &Site,
    address: Option<SocketAddr>,
    request: &Admitted,
    file: &str,
) -> Response {
    let has_fetch_metadata = request.headers.contains_key("sec-fetch-site");
    let pass = site.passes.issue(&request.token, has_fetch_metadata, &site.services.tokens);
    let query = request.url.query.as_deref();
    let path = request.url.path.split_once("/sign-in/").map_or("", |(_, path)| path);
    let up = "../".repeat(path.matches('/').count() + 1);
    let scoped = format!("{up}{path}?{}{STAY}", query.map(|q| format!("{q}&")).unwrap_or_default());
    let named = address
        .filter(|at| {
            !site.is_on_canvas && loopback_authority(*at).as_deref() == Some(request.authority)
        })
        .and_then(|at| Some(format!("http://{}:{}", site.home.as_ref()?.name, at.port())));
    let settings = json!({
        "user": USER, "password": pass.password.as_str(), "named": named,
        "proof": site.proof.as_str(), "plain": files::plain_url(site, file, query), "scoped": scoped,
    });
    let (nonce, settings) = (Uuid::new_v4().simple(), escape(&settings.to_string()));
    let html = format!(
        r#"<!doctype html><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width,initial-scale=1"><link rel="icon" href="data:,">
<script nonce="{nonce}" data-settings="{settings}">{SCRIPT}</script>
<noscript><iframe src="{}" style="position:fixed;inset:0;width:100%;height:100%;border:0"></iframe></noscript>"#,
        escape(&scoped)
    );
    let (own, named) = (request.own_sources(), named.unwrap_or_default());
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}'; connect-src 'self' {named}; \
         frame-src {own}; style-src 'unsafe-inline'; img-src data:; form-action 'none'"
    );
    let mut response = response::ok(response::HTML, html);
    response::add_policy(response.headers_mut(), policy);
    // The gate needs a `Referer` from an old browser, but the token must be in none.
    response.headers_mut().insert(header::REFERRER_POLICY, HeaderValue::from_static("origin"));
    response
}

/// Asks the browser for the password of `pass`. Only a request that shows that password in another
/// header gets here, so the browser always has the answer and never asks the user.
pub(super) fn challenge(site: &Site, request: &Admitted, pass: &Pass) -> Response {
    if site.passes.sent_with(request.headers).is_some_and(|sent| sent.password == pass.password) {
        return response::text(StatusCode::OK, "signed in");
    }
    let mut response = response::text(StatusCode::UNAUTHORIZED, "sign in");
    let challenge = HeaderValue::from_static(r#"Basic realm="easel""#);
    response.headers_mut().insert(header::WWW_AUTHENTICATE, challenge);
    response
}

/// Answers the sign-in page, which asks whether the site's host name leads here before it sends the
/// token there. Safari leaves such names to the network's DNS, which may give any address.
pub(super) fn answer_probe(
    site: &Site,
    address: Option<SocketAddr>,
    request: &Parts,
) -> Option<Response> {
    let origin = request.headers.get(header::ORIGIN).filter(|_| request.uri == PROBE_PATH)?;
    let is_own = *origin == format!("http://{}", loopback_authority(address?)?)
        && site.is_named(gate::text(&request.headers, header::HOST)?);
    let mut response = response::text(StatusCode::OK, site.proof.as_str().to_owned());
    response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    is_own.then_some(response)
}

/// Keeps what a password has opened from every other origin, also in a browser that does not say
/// where its requests come from.
pub(super) fn confine(request: &Admitted, mut response: Response) -> Response {
    if request.signed_in().is_some() {
        let own_only = HeaderValue::from_static("same-origin");
        response.headers_mut().insert("cross-origin-resource-policy", own_only);
    }
    response
}

/// How a browser on this machine names a listener that its host name also reaches.
fn loopback_authority(address: SocketAddr) -> Option<String> {
    is_reached_by_name(address).then(|| format!("127.0.0.1:{}", address.port()))
}
