use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::runtime::Runtime;

use super::client::{Socket, get, request};
use super::*;

/// A gateway's own hyper server, on its own runtime, and its origin.
fn gateway(mount: Mount) -> (Runtime, String) {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_io().build().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    runtime.spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let mount = mount.clone();
            let service = service_fn(move |request| {
                tower_service::Service::call(&mut mount.clone(), request)
            });
            tokio::spawn(
                http1::Builder::new()
                    .serve_connection(TokioIo::new(stream), service)
                    .with_upgrades(),
            );
        }
    });
    (runtime, origin)
}

#[test]
fn a_mount_and_the_standalone_port_share_tokens_documents_and_reloads() {
    let fixture = Fixture::new();
    let scope = fixture.document("a", "one");
    let (listener, actions) = Actions::new();
    let options = ShowOptions::new(listener);
    let (_runtime, mounted) = gateway(fixture.host.mount(options.site.clone()));
    let standalone = fixture.host.show(Scope::Host, options).unwrap();
    let page = "/__openclaw__/canvas/documents/a/";
    for origin in [mounted, standalone.origin()] {
        let grant = fixture.host.tokens().mint(Scope::Host);
        let base = grant.advertise(&origin).unwrap().canvas_host_url;
        assert_eq!(get(&format!("{origin}{page}")).status, 401);
        assert_eq!(request("GET", &format!("{base}{page}"), &[("Host", "evil.test")]).status, 403);
        assert_eq!(get(&format!("{base}{page}")).status, 200);

        let mut socket = Socket::open(&format!("{base}{SOCKET}?doc=a"));
        socket.send(r#"{"name":"go"}"#);
        let (_, delivery) = actions.next();
        assert_eq!(delivery.scope(), &scope);
        delivery.report(Ok(()));
        assert_eq!(socket.json()["ok"], true);
        fixture.document("a", &origin);
        assert_eq!(socket.text(), "reload");

        let fresh =
            fixture.host.tokens().refresh(&grant.token).unwrap().advertise(&origin).unwrap();
        assert_eq!(get(&format!("{base}{page}")).status, 401);
        assert_eq!(get(&format!("{}{page}", fresh.canvas_host_url)).status, 200);
    }
}

#[test]
fn on_a_shared_origin_everything_but_a_pdf_is_sandboxed() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Host);
    for (file, is_sandboxed) in
        [("a.html", true), ("a.svg", true), ("a.xml", true), ("a.pdf", false)]
    {
        fixture.write(file, "");
        let reply = get(&format!("{}{file}", showing.url()));
        let policy = reply.header("content-security-policy").unwrap_or_default();
        assert_eq!(policy.starts_with("sandbox allow-scripts"), is_sandboxed, "{file}");
        assert!(!policy.contains("allow-same-origin"));
        assert_eq!(reply.header("access-control-allow-origin"), Some("*"));
    }
}

#[test]
fn a_mount_stops_serving_when_its_host_shuts_down() {
    let fixture = Fixture::new();
    let (_runtime, origin) = gateway(fixture.host.mount(SiteOptions::default()));
    let base = fixture.host.tokens().mint(Scope::Root).advertise(&origin).unwrap().canvas_host_url;
    let mut socket = Socket::open(&format!("{base}{SOCKET}"));
    fixture.host.shutdown();
    socket.assert_closed();
    assert_eq!(get(&format!("{base}{BRIDGE}")).status, 503);
}
