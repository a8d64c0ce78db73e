//! One origin that the host serves, and the rules that hold there.

use std::sync::Arc;

use super::bridge::Ledger;
use super::connections::Tasks;
use super::host::Shared;
use super::listener::{Listener, Outlet};
use crate::capability::Scope;

/// How pages are treated, whether they are shown on a port of their own or through a mount.
#[derive(Clone)]
pub struct SiteOptions {
    /// Receives the pages' actions. Without one, each action gets a failed status.
    pub listener: Option<Arc<dyn Listener>>,
    /// Whether agent HTML may act through its socket. A shell turns this off, because only its
    /// native channel can tell the main frame from the others.
    pub socket_actions: bool,
    /// Whether agent HTML may load from or send to any other origin.
    pub outside_network: bool,
    /// Host names under which the site may be reached, besides its own address.
    pub allowed_hosts: Vec<String>,
}

impl Default for SiteOptions {
    fn default() -> Self {
        Self { listener: None, socket_actions: true, outside_network: true, allowed_hosts: vec![] }
    }
}

pub(super) struct Site {
    pub shared: Arc<Shared>,
    /// All that this origin serves. With [`Scope::Host`], everything shares the one origin.
    pub scope: Scope,
    pub options: SiteOptions,
    pub outlet: Outlet,
    pub ledger: Arc<Ledger>,
    /// Connections that have shown a token, and sockets.
    pub tasks: Tasks,
}

impl Site {
    pub fn new(shared: Arc<Shared>, scope: Scope, mut options: SiteOptions) -> Self {
        let outlet = Outlet::new(options.listener.take());
        Self { shared, scope, options, outlet, ledger: Arc::default(), tasks: Tasks::default() }
    }

    /// Whether agent HTML shares this origin with other things, and so must be sandboxed.
    pub fn is_shared(&self) -> bool {
        self.scope == Scope::Host
    }
}
