//! A gateway that hosts the canvas both ways at once, on one token store: mounted in its own axum
//! server, and standalone four ports above it.
//!
//! ```sh
//! GATEWAY_TOKEN=secret cargo run -p easel-core --example gateway -- STATE_DIR [PORT]
//! curl -X POST -H 'Authorization: Bearer secret' http://127.0.0.1:18789/refresh
//! ```
//!
//! Open the answer's `canvasHostUrl` with `/__openclaw__/canvas/` added. Ask for
//! `/refresh?standalone` to be sent to the other port.

use std::env;
use std::error::Error;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::routing::post;
use axum::{Json, Router};
use easel_core::Action;
use easel_core::capability::{CapabilityRefresh, HostUrl, Scope, Token, default_port};
use easel_core::server::{Delivery, Host, HostConfig, ShowOptions};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

struct Gateway {
    host: Host,
    credential: String,
    port: u16,
    standalone_port: u16,
    /// A real gateway keeps one for each connected client, and revokes it when the client leaves.
    capability: Mutex<Option<Token>>,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let secret = env::var("GATEWAY_TOKEN").map_err(|_| "set GATEWAY_TOKEN")?;
    let state_dir = env::args().nth(1).ok_or("usage: gateway STATE_DIR [PORT]")?;
    let port: u16 = env::args().nth(2).map_or(Ok(18789), |port| port.parse())?;

    let host =
        Host::start(HostConfig { state_dir: Some(state_dir.into()), ..HostConfig::default() })?;
    let mut options = ShowOptions::new(Arc::new(|action: Action, delivery: Delivery| {
        println!("{}", action.message_json);
        delivery.report(Ok(()));
    }));
    let mount = host.mount(options.site.clone());
    options.port = if port == 0 { 0 } else { default_port(port) };
    let standalone = host.show(Scope::Host, options)?;

    let listener = TcpListener::bind(("127.0.0.1", port)).await?;
    let gateway = Gateway {
        host,
        credential: format!("Bearer {secret}"),
        port: listener.local_addr()?.port(),
        standalone_port: standalone.port(),
        capability: Mutex::default(),
    };
    let app = Router::new()
        .route("/refresh", post(refresh))
        .route_service("/__openclaw__/{*path}", mount)
        .with_state(Arc::new(gateway));
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}

/// Stands for the `node.canvas.capability.refresh` method.
async fn refresh(
    State(gateway): State<Arc<Gateway>>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Json<CapabilityRefresh>, StatusCode> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let credential = text(header::AUTHORIZATION).unwrap_or_default();
    if !bool::from(credential.as_bytes().ct_eq(gateway.credential.as_bytes())) {
        return Err(StatusCode::UNAUTHORIZED);
    }
    let standalone = uri.query() == Some("standalone");
    let port = if standalone { gateway.standalone_port } else { gateway.port };
    let url = HostUrl { port, standalone, request_host: text(header::HOST), ..HostUrl::default() };
    let url = url.resolve().ok_or(StatusCode::BAD_REQUEST)?;

    let tokens = gateway.host.tokens();
    let mut capability =
        gateway.capability.lock().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    // Renewing keeps the URL, and with it the pages that are open. `refresh` would replace it.
    let renewed = capability.as_ref().and_then(|token| tokens.renew(token));
    let grant = renewed.unwrap_or_else(|| tokens.mint(Scope::Host));
    *capability = Some(grant.token.clone());
    grant.advertise(&url).map(Json).ok_or(StatusCode::BAD_REQUEST)
}
