//! No token, credential or typed password reaches a log, an error or a `Debug` form.

use std::fmt::{Debug, Display};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use easel_core::canvas::tool::Tool;
use easel_core::capability::{Scope, ScopedUrl};
use easel_core::gateway::{GatewayConfig, Operator};
use easel_core::server::ShowOptions;
use serde_json::json;

use crate::support::client::{get, request};
use crate::support::mock::{Gateway, Peer};
use crate::support::phone::{Phone, gateway_at, node_state};
use crate::support::process::in_own_process;
use crate::support::store::no_roots;
use crate::support::wait;

/// Every made-up secret below starts with this.
const SECRET: &str = "hush-hush";

static WRITTEN: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Keeps every line of every library, but for those of the sockets that the test itself holds.
struct Recorder(ThreadId);

impl log::Log for Recorder {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        thread::current().id() != self.0 || !metadata.target().contains("tungstenite")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            let line = format!("{}: {}", record.target(), record.args());
            WRITTEN.lock().unwrap().push(line);
        }
    }

    fn flush(&self) {}
}

#[track_caller]
fn log_error<T>(result: Result<T, impl Debug + Display>) {
    let error = result.err().expect("it should have failed");
    log::error!("{error} {error:?}");
}

#[test]
fn no_secret_reaches_a_log_an_error_or_a_debug_form() {
    in_own_process(|| {
        log::set_logger(Box::leak(Box::new(Recorder(thread::current().id())))).unwrap();
        log::set_max_level(log::LevelFilter::Trace);
        let phone = Phone::new();
        let mut secrets = vec![SECRET.to_owned()];
        wait(async {
            let urls = [use_host(&phone), use_canvas(&phone).await].concat();
            secrets.extend(urls.iter().map(|url| ScopedUrl::parse(url).token.unwrap()));
            use_node(&phone).await;
            use_operator(&phone).await;
        });
        secrets.extend(phone.secrets.values.lock().unwrap().values().cloned());
        drop(phone);

        let written = WRITTEN.lock().unwrap();
        for source in ["easel_core::canvas", "easel_core::gateway", "easel_core::server", "notify"]
        {
            assert!(written.iter().any(|line| line.starts_with(source)), "nothing from {source}");
        }
        let forms: Vec<String> = secrets.iter().flat_map(|secret| forms_of(secret)).collect();
        let leaks = written.iter().filter(|line| forms.iter().any(|form| line.contains(form)));
        let leaks: Vec<_> = leaks.map(|line| format!("{line:.200}")).collect();
        assert!(leaks.is_empty(), "{leaks:#?}");
    });
}

/// As text, in hex, and as a list of bytes.
fn forms_of(secret: &str) -> [String; 3] {
    let hex = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
    let list = format!("{:?}", secret.as_bytes()).trim_matches(['[', ']']).to_owned();
    [secret.to_owned(), hex, list]
}

/// Returns the URLs that held tokens.
fn use_host(phone: &Phone) -> Vec<String> {
    let showing = phone.host.show(Scope::Root, ShowOptions::default()).unwrap();
    let (url, grant) = (showing.url(), phone.host.tokens().mint(Scope::Host));
    log::info!("{grant:?}");
    log_error(showing.url_for(&url));
    log_error(phone.documents().get(&url));
    let misplaced = format!("{}/?oc_cap={}", showing.origin(), grant.token.as_str());
    for reply in [
        get(&format!("{url}missing")),
        get(&misplaced),
        request("POST", &url, &[]),
        request("GET", &url, &[("Origin", "https://other.test")]),
        request("GET", &url, &[("Host", "other.test")]),
    ] {
        assert!(reply.status >= 400);
        assert_eq!(reply.header("referrer-policy"), Some("same-origin"));
        log::info!("{reply:?}");
    }
    vec![url, misplaced]
}

/// Returns the URLs that held tokens.
async fn use_canvas(phone: &Phone) -> Vec<String> {
    let mut page = phone.show_form().await;
    assert_eq!(get(&page.url).header("referrer-policy"), Some("same-origin"));
    page.type_text(&format!("{SECRET}-typed"));
    page.send("TextField", json!({"t": SECRET}));
    page.tap("tap");
    page.status("tap").unwrap();

    let document = phone.show("a", "").await;
    phone.canvas.eval("location.href", None).await.unwrap();
    log_error(phone.canvas.navigate(&document.replace("http", "ftp"), None).await);
    log_error(phone.canvas.push(&document, None).await);
    phone.view.is_offline.store(true, Ordering::SeqCst);
    log_error(phone.canvas.navigate(&document, None).await);
    log_error(phone.canvas.navigate(&page.url.replace("a2ui/", "other"), None).await);
    phone.canvas.set_target(&document).unwrap();
    phone.app.hears_problem("cannot reach");
    phone.view.is_offline.store(false, Ordering::SeqCst);
    vec![page.url, document]
}

fn credentials(gateway: &Gateway) -> GatewayConfig {
    let secret = |kind| Some(format!("{SECRET}-{kind}"));
    GatewayConfig {
        token: secret("shared"),
        password: secret("password"),
        bootstrap_token: secret("setup"),
        ..gateway_at(format!("{}/?token={SECRET}-query", gateway.url()))
    }
}

async fn refuse_quoting_credentials(mut peer: Peer) {
    let message = format!("bad credentials: {}", peer.connect["auth"]);
    peer.refuse(json!({"code": "UNAVAILABLE", "message": message})).await;
}

async fn use_node(phone: &Phone) {
    let gateway = Gateway::start().await;
    let node = phone.start_node(credentials(&gateway));
    refuse_quoting_credentials(gateway.accept().await).await;
    node_state(&node, "bad credentials").await;
    node.reconnect();

    let scoped = |name| gateway.scoped_url(&format!("{SECRET}-{name}"));
    let device_token = format!("{SECRET}-device");
    let hello =
        |name| json!({"auth": {"deviceToken": device_token}, "canvasHostUrl": scoped(name)});
    let mut peer = gateway.admit(hello("first")).await;
    peer.send(format!("not JSON: {device_token}")).await;
    assert_eq!(peer.invoke("canvas.present", json!({"url": "/remote.html"})).await["ok"], true);
    peer.hang_up(&format!("revoked {device_token}")).await;
    node_state(&node, "revoked").await;
    node.reconnect();

    let mut peer = gateway.admit(hello("second")).await;
    assert_eq!(peer.invoke("canvas.present", json!({"url": "/"})).await["ok"], true);
    phone.clock.advance_asleep(std::time::Duration::from_secs(3600));
    let refusal = async {
        peer.expect("node.canvas.capability.refresh").await;
        peer.refuse(json!({"message": format!("{} has expired", scoped("second"))})).await;
    };
    log_error(tokio::join!(phone.canvas.navigate("/remote.html", None), refusal).0);
}

async fn use_operator(phone: &Phone) {
    let gateway = Gateway::start().await;
    let operator = Operator::new(&credentials(&gateway), None, phone.secrets.clone(), no_roots());
    let tool = Tool::new(Arc::new(operator.unwrap()), Vec::new());
    // On the host's thread, so that its socket's lines count.
    let call = async move { tool.call(json!({"action": "hide"}).as_object().unwrap()).await };
    let call = phone.host.runtime().spawn(call);
    refuse_quoting_credentials(gateway.accept().await).await;
    log_error(call.await.unwrap());
}
