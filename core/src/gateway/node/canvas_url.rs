//! Corrects the canvas URL that a gateway advertises without knowing of the proxy before it.

use url::{Host, Position, Url};

use crate::capability::{DEFAULT_PORT, default_port};
use crate::gateway::GatewayError;
use crate::gateway::endpoint::{is_loopback, is_secure, port};

const DEFAULT_GATEWAY_PORT: u16 = 18789;

pub(super) fn parse_override(origin: &str, allow_cleartext: bool) -> Result<Url, GatewayError> {
    let url = parse_http(origin).ok_or_else(|| {
        GatewayError::config("the canvas origin must be an http:// or https:// URL")
    })?;
    if !is_secure(&url) && !is_loopback(&url) && !allow_cleartext {
        return Err(GatewayError::config(
            "the canvas origin must be https:// unless cleartext is allowed",
        ));
    }
    Ok(url)
}

/// The advertised URL's scoped path, on an origin that this device can reach. No slash ends it.
pub(super) fn correct(
    advertised: &str,
    gateway: &Url,
    allow_cleartext: bool,
    origin_override: Option<&Url>,
) -> Option<Url> {
    let advertised = parse_http(advertised)?;
    let base = match origin_override {
        Some(origin) => format!("{}{}", origin.origin().ascii_serialization(), origin.path()),
        None if is_meant(&advertised, gateway, allow_cleartext) => {
            advertised.origin().ascii_serialization()
        }
        None => {
            let scheme = if is_secure(gateway) { "https" } else { "http" };
            format!("{scheme}://{}", &gateway[Position::BeforeHost..Position::AfterPort])
        }
    };
    parse_http(&format!(
        "{}{}",
        base.trim_end_matches('/'),
        advertised.path().trim_end_matches('/')
    ))
}

/// Whether the advertised origin is a deliberate one, and no less private than the connection.
fn is_meant(advertised: &Url, gateway: &Url, allow_cleartext: bool) -> bool {
    let beside_gateway = port(advertised) == default_port(port(gateway));
    if is_loopback(advertised) || is_unspecified(advertised) {
        return is_loopback(advertised)
            && is_loopback(gateway)
            && !is_secure(gateway)
            && beside_gateway;
    }
    let leaks_internal_port = advertised.host() == gateway.host()
        && [DEFAULT_GATEWAY_PORT, DEFAULT_PORT].contains(&port(advertised))
        && !beside_gateway;
    let is_private_enough = is_secure(advertised) || (allow_cleartext && !is_secure(gateway));
    is_private_enough && !leaks_internal_port
}

fn is_unspecified(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_unspecified(),
        _ => false,
    }
}

fn parse_http(text: &str) -> Option<Url> {
    // OpenClaw 2026.4 doubles the brackets of an IPv6 address.
    let url = Url::parse(&text.replace("[[", "[").replace("]]", "]")).ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATH: &str = "/__openclaw__/cap/TOKEN";

    #[track_caller]
    fn assert_origin(gateway: &str, advertised: &str, expected: &str) {
        let gateway = Url::parse(gateway).unwrap();
        let cleartext = !is_secure(&gateway) && !is_loopback(&gateway);
        let corrected = correct(&format!("{advertised}{PATH}"), &gateway, cleartext, None);
        assert_eq!(corrected.unwrap().as_str(), format!("{expected}{PATH}"));
    }

    #[test]
    fn an_address_that_only_the_gateway_can_use_gives_way_to_the_connection() {
        assert_origin("wss://gw.example", "http://127.0.0.1:18789", "https://gw.example");
        assert_origin("ws://gw.example:18789", "http://0.0.0.0:18789", "http://gw.example:18789");
        assert_origin("ws://[::1]:18789", "http://[[::1]]:18789", "http://[::1]:18789");
        assert_origin("ws://localhost:18789", "http://127.0.0.1:18789", "http://localhost:18789");
        assert_origin("ws://127.0.0.1:9000", "http://127.0.0.1:28789", "http://127.0.0.1:9000");
    }

    #[test]
    fn an_internal_port_behind_a_proxy_is_replaced() {
        assert_origin("wss://gw.example", "https://gw.example:18789", "https://gw.example");
        assert_origin(
            "wss://gw.example:8443",
            "https://gw.example:18793",
            "https://gw.example:8443",
        );
        assert_origin("ws://gw.example", "http://gw.example:18789", "http://gw.example");
    }

    #[test]
    fn a_deliberate_origin_is_kept() {
        assert_origin("wss://gw.example", "https://gw.example:9443", "https://gw.example:9443");
        assert_origin("wss://gw.example", "https://canvas.example", "https://canvas.example");
        assert_origin(
            "ws://gw.example:18789",
            "http://gw.example:18793",
            "http://gw.example:18793",
        );
        assert_origin("ws://127.0.0.1:18789", "http://127.0.0.1:18793", "http://127.0.0.1:18793");
    }

    #[test]
    fn the_token_never_travels_less_privately_than_the_connection() {
        assert_origin("wss://gw.example", "http://gw.example:9000", "https://gw.example");
        assert_origin("ws://127.0.0.1:18789", "http://gw.example:9000", "http://127.0.0.1:18789");
        assert!(parse_override("http://gw.example", false).is_err());
    }

    #[test]
    fn an_override_wins_and_may_have_a_path() {
        let gateway = Url::parse("wss://gw.example").unwrap();
        let origin = parse_override("https://proxy.example/claw/", false).unwrap();
        let corrected =
            correct(&format!("https://canvas.example{PATH}/"), &gateway, false, Some(&origin));
        assert_eq!(corrected.unwrap().as_str(), format!("https://proxy.example/claw{PATH}"));
    }

    #[test]
    fn a_url_that_is_not_http_is_no_canvas_host() {
        let gateway = Url::parse("wss://gw.example").unwrap();
        for advertised in ["", "file:///etc", "javascript:alert(1)"] {
            assert_eq!(correct(advertised, &gateway, false, None), None);
        }
    }
}
