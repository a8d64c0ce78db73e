use std::sync::Arc;
use std::time::Duration;

use super::*;
use crate::lock;

fn html(id: &str) -> Value {
    let entrypoint = json!({"type": "html", "value": format!("<p>{id}</p>")});
    json!({"id": id, "kind": "html_bundle", "preferredHeight": 320, "entrypoint": entrypoint})
}

#[test]
fn a_plain_path_is_served_here_if_it_can_be_and_else_by_the_gateway() {
    let rig = Rig::new();
    rig.canvas.set_gateway_url(Some(GATEWAY)).unwrap();
    for path in [PAGE, "/page.html", "/__openclaw__/cap/stale/__openclaw__/canvas/page.html"] {
        let url = rig.open(&format!("{path}?a=1&oc_cap=stale#b"));
        assert!(url.ends_with("/__openclaw__/canvas/page.html?a=1#b") && is_served(&url), "{url}");
        rig.open("about:blank");
    }
    let path = "/__openclaw__/canvas/test.html?a=1#b";
    assert_eq!(rig.open(path), format!("{GATEWAY}{path}"));
    assert!(rig.canvas.shows_gateway_page());
}

#[test]
fn a_bare_or_stale_url_of_the_gateway_gets_the_current_token() {
    let rig = Rig::new();
    let base = "http://127.0.0.1:18789/__openclaw__/cap/current";
    rig.canvas.set_gateway_url(Some(base)).unwrap();
    for origin in ["http://localhost:18789", "http://127.0.0.1:18789/__openclaw__/cap/old"] {
        assert_eq!(rig.open(&format!("{origin}{PAGE}")), format!("{base}{PAGE}"));
    }
    assert_eq!(FakeView::attach(&rig.canvas).load(0).1, format!("{base}{PAGE}"));
}

#[test]
fn another_server_never_gets_the_token_of_the_gateway() {
    let rig = Rig::new();
    rig.canvas.set_gateway_url(Some("http://127.0.0.1:18789/__openclaw__/cap/current")).unwrap();
    let elsewhere = format!("http://127.0.0.1:18790{PAGE}");
    assert_eq!(rig.open(&elsewhere), elsewhere);
}

#[test]
fn a_withdrawn_gateway_url_is_forgotten_and_the_screen_stays() {
    let rig = Rig::new();
    rig.canvas.set_gateway_url(Some(GATEWAY)).unwrap();
    let shown = rig.open(PAGE);
    rig.canvas.set_gateway_url(None).unwrap();
    assert_eq!(
        rig.invoke("canvas.navigate", json!({"url": "/gone.html"})).unwrap_err(),
        "A2UI_HOST_NOT_CONFIGURED: gateway did not advertise canvas host, and \
         /__openclaw__/canvas/gone.html is not on this device"
    );
    assert!(rig.view.loads().len() == 1 && is_served(&shown));
}

#[test]
fn each_load_from_the_gateway_asks_for_a_fresh_url() {
    let rig = Rig::new();
    rig.canvas.set_agent(Some(Arc::new(FakeAgent::default())));
    assert!(rig.open("/remote.html").contains("/token0/"));
    assert!(rig.open("/remote.html").contains("/token1/"));

    let next = rig.view.last_url().replace("remote", "next");
    assert!(rig.view.attachment().allow_navigation(&next, true, true));
    let load = rig.view.load(1).0;
    rig.view.send(ViewEvent::Failed { load, status: Some(401), reason: String::new() });
    assert_eq!(rig.view.load(2).1, next.replace("token1", "token2"));
}

#[test]
fn a_document_opens_long_after_it_was_made_and_on_an_origin_of_its_own() {
    let rig = Rig::new();
    let (one, two) = (rig.document(html("one")), rig.document(html("two")));
    let first = rig.open(&one);
    rig.clock.advance(Duration::from_secs(3600));
    assert!(is_served(&first));
    let second = rig.open(&two);
    assert!(fetch(&second).unwrap().contains("<p>two</p>"));
    assert!(origin_of(&first) != origin_of(&second) && !is_served(&first));
}

#[test]
fn a_reference_to_a_document_leads_to_its_real_entry() {
    let rig = Rig::with(CanvasConfig { native_pdf: true, ..CanvasConfig::default() });
    let entrypoint = json!({"type": "url", "value": "https://example.test/chart"});
    rig.document(json!({"id": "link", "kind": "url_embed", "entrypoint": entrypoint}));
    let url = rig.open("/__openclaw__/canvas/documents/link/index.html");
    assert_eq!(url, "https://example.test/chart");

    let scripts = rig.view.scripts_with("").len();
    std::fs::write(rig.dir.path().join("a report.PDF"), "%PDF-1.4").unwrap();
    let entrypoint = json!({"type": "path", "value": "a report.PDF"});
    let url = rig.open(&rig.document(json!({"kind": "document", "entrypoint": entrypoint})));
    assert!(fetch(&url).unwrap().ends_with("%PDF-1.4"));
    assert!(matches!(lock(&rig.view.effects).last(), Some(Effect::Load { pdf: true, .. })));
    assert!(rig.wait(rig.canvas.eval("1", None)).unwrap_err().reason().contains("PDF"));
    rig.wait(rig.canvas.snapshot(SnapshotOptions::default(), None)).unwrap();
    assert_eq!(rig.view.scripts_with("").len(), scripts);
}

#[test]
fn only_web_urls_and_canvas_paths_can_be_shown() {
    let rig = Rig::new();
    for url in [
        "file:///sdcard/a.html",
        "content://contacts/1",
        " JavaScript:alert(1)",
        "java\nscript:alert(1)",
        "intent://scan/#Intent;end",
        "about:config",
        "//example.test/",
        "example.test",
        "/../../a.html",
        "/__openclaw__/ws",
    ] {
        let error = rig.wait(rig.canvas.navigate(url, None)).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidRequest, "{url}");
    }
    assert_eq!(*lock(&rig.view.effects), []);
}

#[test]
fn a_new_fragment_moves_within_the_page() {
    let rig = Rig::new();
    rig.open("https://example.test/a");
    rig.open("https://example.test/a#part");
    rig.view.runs_script_with(r##"location.replace(new URL("#part", "##);
    assert_eq!(rig.view.loads().len(), 1);
}

#[test]
fn each_way_of_failing_to_load_has_its_own_advice_and_no_token() {
    let rig = Rig::new();
    rig.canvas.set_gateway_url(Some(GATEWAY)).unwrap();
    rig.view.hold_loads(true);
    let cases =
        [(Some(401), "reconnect the node"), (Some(404), "check the path"), (None, "can reach")];
    for (index, (status, advice)) in cases.into_iter().enumerate() {
        let present = rig.canvas.present(Some("/remote.html"), None, None);
        if status == Some(401) {
            // The first refusal leads to one more try.
            let load = rig.view.load(0).0;
            rig.view.send(ViewEvent::Failed { load, status, reason: String::new() });
        }
        let (load, url) = rig.view.load(index + 1);
        // Android's order: the error page commits and finishes after the failure.
        rig.view.send(ViewEvent::Failed { load, status, reason: format!("refused: {url}") });
        rig.view.complete(load, &url);
        let error = rig.wait(present).unwrap_err().to_string();
        assert!(error.starts_with("A2UI_HOST_UNAVAILABLE: /__openclaw__/canvas/remote.html"));
        assert!(error.contains(advice) && !error.contains("AAAA"), "{error}");
    }
    rig.view.hold_loads(false);
    rig.wait(rig.canvas.present(None, None, None)).unwrap();
    assert_eq!(rig.view.loads().len(), 5);
}

#[test]
fn events_of_an_earlier_load_do_not_count() {
    let rig = Rig::new();
    rig.open(PAGE);
    rig.view.hold_loads(true);
    rig.canvas.set_target("/other.html").unwrap();
    let ((old, old_url), (new, _)) = (rig.view.load(0), rig.view.load(1));
    rig.view.complete(old, &old_url);
    rig.view.send(ViewEvent::Failed { load: old, status: None, reason: "aborted".to_owned() });
    rig.view.send(ViewEvent::Finished { load: new });
    assert!(rig.time_out(rig.canvas.eval("1", BRIEFLY)).contains("still loading"));
}

#[test]
fn a_hosted_page_stays_at_home_and_its_tapped_links_go_to_the_app() {
    let rig = Rig::new();
    let url = rig.open(PAGE);
    let allows =
        |url: &str, main, tapped| rig.view.attachment().allow_navigation(url, main, tapped);
    assert!(allows(&url.replace("page", "other"), true, true));
    assert!(allows("https://frame.test/", false, false));
    for banned in ["file:///a", "content://a", "javascript:1", "intent://a#Intent;end"] {
        assert!(!allows(banned, true, true) && !allows(banned, false, true), "{banned}");
    }
    assert!(!allows("https://by-script.test/", true, false) && !allows("data:,a", true, true));
    assert!(!allows("tel:1", true, false) && !allows("openclaw://agent", false, true));
    let links = ["https://example.test/", "mailto:ada@example.test", "openclaw://agent?message=a"];
    for link in links {
        assert!(!allows(link, true, true));
    }
    eventually("three links", || (*lock(&rig.app.opened) == links).then_some(()));
}

#[test]
fn a_data_page_loads_however_the_view_escapes_it_and_leads_to_no_other() {
    let rig = Rig::new();
    rig.open("data:text/html,<p style='width:100%'>Hi there");
    let allows = |url: &str| rig.view.attachment().allow_navigation(url, true, false);
    assert!(allows("data:text/html,%3Cp%20style='width:100%25'%3EHi%20there"));
    assert!(!allows("data:text/html,%3Cp%3EAnother"));
}

#[test]
fn a_pin_covers_the_gateways_pages_on_its_own_host_only() {
    let rig = Rig::new();
    rig.canvas.set_agent(Some(Arc::new(FakeAgent::default())));
    let trusts = |host, der: &[u8]| rig.view.attachment().trusts_certificate(host, der);
    rig.open("/remote.html");
    assert!(trusts("gw.test", b"pinned"));
    assert!(!trusts("gw.test", b"other") && !trusts("bank.test", b"pinned"));
    rig.open("https://bank.test/");
    assert!(!trusts("bank.test", b"pinned"));
}

#[test]
fn a_web_page_may_redirect_and_browse_its_own_site() {
    let rig = Rig::new();
    rig.open("https://example.test/");
    let allows = |url: &str, tapped| rig.view.attachment().allow_navigation(url, true, tapped);
    assert!(allows("https://login.test/", false) && allows("https://www.example.test/a", true));
    assert!(!allows("openclaw://agent", true) && !allows("https://other.test/", true));
    eventually("a link", || (*lock(&rig.app.opened) == ["https://other.test/"]).then_some(()));
}

#[test]
fn an_inline_canvas_reports_its_height_from_the_manifest_and_then_from_the_page() {
    let rig = Rig::with(CanvasConfig { inline: true, ..CanvasConfig::default() });
    let origin = origin_of(&rig.open(&rig.document(html("inline"))));
    rig.view.runs_script_with("ResizeObserver");
    for (height, main_frame) in
        [(500, true), (500, true), (90, false), (-1, true), (9_999_999, true)]
    {
        let body = json!({"easelHeight": height}).to_string();
        rig.view.send(ViewEvent::Message { body, origin: origin.clone(), main_frame });
    }
    rig.view.performs(&Effect::ContentHeight { height: 10_000.0 });
    let heights = rig.view.collect(|effect| match effect {
        Effect::ContentHeight { height } => Some(*height),
        _ => None,
    });
    assert_eq!(heights, [320.0, 500.0, 10_000.0]);
}
