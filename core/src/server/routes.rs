//! Turns a request into its response, for the host's own ports and for a mount alike.

use std::net::SocketAddr;
use std::sync::Arc;

use hyper::Method;
use hyper::http::request::Parts;
use hyper::upgrade::OnUpgrade;

use super::gate::{self, Admitted, Route};
use super::response::{self, Response};
use super::site::Site;
use super::{a2ui_page, a2ui_socket, bridge_socket, files, socket};
use crate::capability::{Scope, Token};

/// Answers a request. `on_admitted` runs once it has passed the gate, and may still turn it away.
pub(super) async fn respond(
    site: &Arc<Site>,
    address: Option<SocketAddr>,
    mut request: Parts,
    on_admitted: impl FnOnce(&Token) -> Option<Response>,
) -> Response {
    let upgrade = request.extensions.remove::<OnUpgrade>();
    let response = match gate::admit(site, address, &request) {
        Ok(admitted) => match on_admitted(&admitted.token) {
            None => route(site, &admitted, upgrade).await,
            Some(refusal) => refusal,
        },
        Err(refusal) => refusal.into(),
    };
    response::finish(response, request.method == Method::HEAD)
}

async fn route(site: &Arc<Site>, request: &Admitted<'_>, upgrade: Option<OnUpgrade>) -> Response {
    let query = request.url.query.as_deref();
    match &request.route {
        Route::Content(scope, offset) => match request.url.path.split_at(*offset) {
            (directory, "") => response::redirect_to_directory(directory, query),
            (_, file) if *scope == Scope::A2ui => {
                a2ui_page::respond(site, request, file.trim_start_matches('/')).await
            }
            (_, file) => files::respond(site, request, scope, file).await,
        },
        Route::Pushed(scope) => files::respond_to_pushed(site, request, scope).await,
        Route::ViewSocket(page) => a2ui_socket::accept(site, request, page, upgrade),
        Route::BridgeScript => bridge_socket::script(),
        Route::BridgeSocket(scope) => {
            let session = bridge_socket::Session::new(site, scope, request).await;
            socket::accept(site, request, upgrade, bridge_socket::MAX_MESSAGE, |socket| {
                session.run(socket)
            })
        }
        Route::Rescoped(path) => response::redirect(path, query),
        Route::Nothing => response::not_found(),
    }
}
