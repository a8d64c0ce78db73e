//! The headers that confine an agent's files.

use hyper::header::{self, HeaderMap, HeaderValue};

use crate::server::gate::Admitted;
use crate::server::site::Site;

const SANDBOX: &str = "sandbox allow-scripts allow-forms allow-modals allow-downloads \
    allow-popups allow-popups-to-escape-sandbox";

pub(super) fn apply(site: &Site, request: &Admitted, headers: &mut HeaderMap) {
    if site.is_shared() {
        // WebKit shows a sandboxed PDF as a blank page.
        if headers.get(header::CONTENT_TYPE).is_none_or(|value| value != "application/pdf") {
            headers.append(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(SANDBOX));
        }
        // A sandboxed page has an opaque origin, so it needs CORS even for its own modules and
        // data.
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
    }
    if !site.options.outside_network {
        // List this server's URLs beside 'self', because browsers differ on whether 'self' covers
        // WebSockets and sandboxed pages.
        let own = ["http", "https", "ws", "wss"]
            .map(|scheme| format!("{scheme}://{}", request.authority));
        let own = format!("'self' {}", own.join(" "));
        let policy = format!(
            "default-src {own} 'unsafe-inline' 'unsafe-eval' data: blob:; form-action {own}"
        );
        let policy = policy.try_into().unwrap_or(HeaderValue::from_static("default-src 'self'"));
        headers.append(header::CONTENT_SECURITY_POLICY, policy);
        headers.insert(header::X_DNS_PREFETCH_CONTROL, HeaderValue::from_static("off"));
    }
    if request.is_navigation() && !request.is_head && site.take_inherited_storage() {
        headers.insert("clear-site-data", HeaderValue::from_static("\"storage\""));
        // A cache would keep the header, and could wipe the page's own storage with it later.
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
}
