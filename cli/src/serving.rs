//! What the commands that serve a page have in common.

use std::io::{self, Write};
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use anyhow::Context;
use easel_core::Action;
use easel_core::server::{Delivery, Host, HostConfig, Listener, ShowOptions, Showing};
use tokio::signal::unix::{SignalKind, signal};

/// Where to listen.
#[derive(clap::Args)]
pub struct ServeOptions {
    /// The port to listen on; 0 picks a free one.
    #[arg(long, default_value_t = 0)]
    port: u16,
    /// The address to listen on. Beyond loopback, the token travels unencrypted.
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// Also answer to this host name. May be repeated.
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
}

impl ServeOptions {
    /// Options under which each action is printed as a line of JSON.
    pub fn show_options(&self) -> ShowOptions {
        let mut options = ShowOptions::new(Arc::new(Printer));
        options.address = self.bind;
        options.port = self.port;
        options.site.allowed_hosts.clone_from(&self.allow_host);
        options
    }
}

struct Printer;

impl Listener for Printer {
    fn action(&self, action: Action, delivery: Delivery) {
        let line = match (&action.metadata_json, action.message_json.strip_suffix('}')) {
            (Some(metadata), Some(message)) => format!(r#"{message},"metadata":{metadata}}}"#),
            _ => action.message_json,
        };
        delivery.report(print_line(&line).map_err(|error| format!("{error:#}")));
    }

    fn open_url(&self, url: String) {
        open_browser(&url);
    }
}

/// Like `println!`, but a closed pipe is an error and not a panic.
pub fn print_line(line: &str) -> anyhow::Result<()> {
    writeln!(io::stdout(), "{line}").context("cannot write to stdout")
}

/// A configuration under which the host's troubles go to stderr.
pub fn host_config() -> HostConfig {
    HostConfig {
        on_event: Some(Arc::new(|event| eprintln!("easel: {event}"))),
        ..HostConfig::default()
    }
}

/// Prints the page's URL, opens it if asked to, and serves until SIGINT or SIGTERM.
pub fn run_until_stopped(host: &Host, showing: &Showing, open: bool) -> anyhow::Result<()> {
    announce(host, showing, open).map(|serve_until_stopped| serve_until_stopped())
}

/// Prints the page's URL and opens it if asked to. The returned function does the serving.
pub fn announce(host: &Host, showing: &Showing, open: bool) -> anyhow::Result<impl FnOnce()> {
    // Whoever reads the URL may signal at once, so the handlers come first.
    let stopped = stop_signal(host).context("cannot listen for signals")?;
    print_line(&showing.url())?;
    if open {
        open_browser(&showing.url());
    }
    Ok(move || {
        host.runtime().block_on(stopped);
        host.shutdown();
    })
}

/// Resolves at the first SIGINT or SIGTERM after this call.
pub fn stop_signal(host: &Host) -> io::Result<impl Future<Output = ()> + use<>> {
    let _context = host.runtime().enter();
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Opens `url` in the user's browser, or says that it could not.
pub fn open_browser(url: &str) {
    // The library's own message would quote the URL, token and all.
    if let Err(error) = open::that_detached(url) {
        eprintln!("easel: cannot open a browser ({}); open the URL yourself", error.kind());
    }
}
