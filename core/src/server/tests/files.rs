use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering};

use super::client::{get, request};
use super::*;

#[test]
fn files_have_their_type_and_no_response_can_leak_the_token() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    for (file, content, content_type) in [
        ("a b.html", "é", "text/html; charset=utf-8"),
        ("a.js", "1", "text/javascript"),
        ("a.umd.cjs", "1", "text/javascript"),
        ("中.txt", "中", "text/plain; charset=utf-8"),
        ("a.SVG", "", "image/svg+xml"),
        ("a.wasm", "", "application/wasm"),
        ("a.woff2", "", "font/woff2"),
        ("a.mp4", "", "video/mp4"),
        ("README", "<script>", "application/octet-stream"),
    ] {
        fixture.write(file, content);
        let reply = get(&showing.url_for(&format!("/__openclaw__/canvas/{file}")).unwrap());
        assert_eq!(reply.header("content-type"), Some(content_type), "{file}");
        assert!(reply.text().ends_with(content));
        assert_eq!(reply.header("x-content-type-options"), Some("nosniff"));
        assert_eq!(reply.header("referrer-policy"), Some("same-origin"));
        assert_eq!(reply.header("access-control-allow-origin"), None);
    }
}

#[test]
fn a_page_in_another_encoding_is_left_to_its_own_meta_tag() {
    let fixture = Fixture::new();
    fixture.write("index.html", b"<!doctype html><meta charset=windows-1252>\xe9");
    let reply = get(&fixture.show(Scope::Root).url());
    assert_eq!(reply.header("content-type"), Some("text/html"));
    assert!(reply.body.ends_with(b"</script><meta charset=windows-1252>\xe9"));
}

#[test]
fn text_is_declared_utf8_by_its_bytes_before_its_label() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let (late, cut) = ("a".repeat(300_000) + "é", "中".repeat(100_000));
    for (file, content, is_declared) in [
        ("late.csv", late.as_bytes(), true),
        ("cut-at-the-sample.txt", cut.as_bytes(), true),
        ("mislabelled.html", "<meta charset=iso-8859-1>é".as_bytes(), true),
        ("mention.html", b"<img src='data:image/svg+xml;charset=US-ASCII,'>", true),
        ("latin1.txt", b"caf\xe9", false),
        ("seven-bit.html", b"<META CHARSET = iso-2022-jp><p>not utf-8", false),
    ] {
        fixture.write(file, content);
        let reply = request("HEAD", &format!("{}{file}", showing.url()), &[]);
        assert_eq!(reply.header("content-type").unwrap().ends_with("utf-8"), is_declared, "{file}");
    }
}

#[test]
fn nothing_is_served_through_a_link_a_dot_or_a_pipe() {
    let fixture = Fixture::new();
    let root = fixture.write("sub/a.txt", "a").ancestors().nth(2).unwrap().to_owned();
    let secret = fixture.write("../secret", "secret");
    fixture.write(".env", "secret");
    fixture.write(".git/config", "secret");
    symlink(&secret, root.join("out")).unwrap();
    symlink("sub/a.txt", root.join("in")).unwrap();
    symlink("sub", root.join("folder")).unwrap();
    symlink("a.txt", root.join("sub/index.html")).unwrap();
    fs::hard_link(&secret, root.join("hard")).unwrap();
    assert!(
        std::process::Command::new("mkfifo").arg(root.join("pipe")).status().unwrap().success()
    );
    let showing = fixture.show(Scope::Root);
    assert_eq!(get(&format!("{}sub/a.txt", showing.url())).text(), "a");
    for file in
        "out in folder/a.txt sub/ hard pipe .env %2eenv .git/config ../secret %2e%2e/secret \
        ..%2fsecret sub/..%2f..%2fsecret sub%2fa.txt ..%5csecret sub/a.txt/ sub/a.txt%00 %zz %ff"
            .split(' ')
    {
        let reply = get(&format!("{}{file}", showing.url()));
        assert_eq!((reply.status, reply.text().as_str()), (404, "not found"), "{file}");
    }
}

#[test]
fn a_folder_swapped_for_a_link_again_and_again_never_leaks() {
    let fixture = Fixture::new();
    let folder = fixture.write("sub/a", "public").parent().unwrap().to_owned();
    let outside = fixture.write("../outside/a", "secret").parent().unwrap().to_owned();
    let (parked, link) = (outside.with_file_name("parked"), outside.with_file_name("link"));
    symlink(&outside, &link).unwrap();
    let showing = fixture.show(Scope::Root);
    let (url, done) = (format!("{}sub/a", showing.url()), AtomicBool::new(false));
    let replies: Vec<_> = std::thread::scope(|threads| {
        threads.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                for (from, to) in
                    [(&folder, &parked), (&link, &folder), (&folder, &link), (&parked, &folder)]
                {
                    fs::rename(from, to).unwrap();
                }
            }
        });
        let replies = threads.spawn(|| (0..300).map(|_| get(&url).text()).collect()).join();
        done.store(true, Ordering::Relaxed);
        replies.unwrap()
    });
    assert!(replies.iter().all(|text| text == "public" || text == "not found"));
}

#[test]
fn a_documents_token_opens_only_it_and_the_roots_token_no_document() {
    let fixture = Fixture::new();
    fixture.write("index.html", "root");
    fixture.document("b", "secret");
    let (document, root) = (fixture.show(fixture.document("a", "mine")), fixture.show(Scope::Root));
    assert!(get(&document.url()).text().ends_with("mine"));
    assert_ne!(document.origin(), root.origin());
    for (showing, path, status) in [
        (&document, "index.html", 401),
        (&document, "documents/b/index.html", 401),
        (&document, "documents/a/../b/index.html", 401),
        (&document, "documents/a/..%2fb/index.html", 404),
        (&root, "documents/b/index.html", 401),
        (&root, "%64ocuments/b/index.html", 404),
        (&root, "/documents/b/index.html", 404),
        (&root, "documents//b/index.html", 404),
        (&root, "documents", 404),
        (&root, ".easel/lock", 404),
    ] {
        assert_eq!(
            get(&scoped(showing, &format!("/__openclaw__/canvas/{path}"))).status,
            status,
            "{path}"
        );
    }
}

#[test]
fn a_root_that_would_expose_the_store_is_refused() {
    let home = TempDir::new().unwrap();
    let start = |state| {
        let (canvas_root, state_dir) =
            (Some(home.path().to_owned()), Some(home.path().join(state)));
        Host::start(HostConfig { canvas_root, state_dir, ..HostConfig::default() })
    };
    assert!(matches!(start("state"), Err(Error::Invalid { .. })));
    assert!(start(".state").is_ok());
}

#[test]
fn a_folder_redirects_to_its_index_with_the_token_kept() {
    let fixture = Fixture::new();
    fixture.write("a:b/index.html", "<head>sub");
    let showing = fixture.show(Scope::Root);
    let reply = get(&format!("{}a:b?x=1", showing.url()));
    assert_eq!((reply.status, reply.header("location")), (307, Some("./a:b/?x=1")));
    assert_eq!(get(showing.url().trim_end_matches('/')).header("location"), Some("./canvas/"));
    let page = get(&format!("{}a:b/", showing.url())).text();
    assert!(
        page.starts_with("<head><script src=\"../../bridge.js?v=") && page.ends_with("sub"),
        "{page}"
    );
    assert!(
        fixture.host.has("/__openclaw__/canvas/a:b?x")
            && !fixture.host.has("/__openclaw__/canvas/")
    );
}

#[test]
fn an_empty_root_has_a_default_page_and_nothing_is_written_for_it() {
    let fixture = Fixture::with(|config| config.live_reload = false);
    let reply = get(&fixture.show(Scope::Root).url());
    assert_eq!(reply.status, 200);
    assert!(
        reply.text().contains("<head><script src=\"../bridge.js?\"></script>"),
        "{}",
        reply.text()
    );
    assert_eq!(fs::read_dir(fixture.state.path()).unwrap().count(), 0);
}

#[test]
fn a_documents_first_page_wipes_what_its_port_held_before() {
    let fixture = Fixture::new();
    let showing = fixture.show(fixture.document("a", ""));
    let replies =
        [("GET", &[][..]), ("HEAD", &NAVIGATION), ("GET", &NAVIGATION), ("GET", &NAVIGATION)]
            .map(|(method, headers)| request(method, &showing.url(), headers));
    let wipes = replies.each_ref().map(|reply| reply.header("clear-site-data"));
    assert_eq!(wipes, [None, None, Some("\"storage\""), None]);
    assert_eq!(replies[2].header("cache-control"), Some("no-store"));
}

#[test]
fn showing_a_document_goes_by_its_manifest() {
    let fixture = Fixture::new();
    let external =
        NewDocument::new(Kind::UrlEmbed, Entrypoint::Url("https://example.test/".into()));
    let external = Scope::Document(fixture.host.documents().unwrap().create(external).unwrap().id);
    assert_eq!(fixture.show(external.clone()).url(), "https://example.test/");
    let mut offline = ShowOptions::default();
    offline.site.outside_network = false;
    for (scope, reason) in [
        (external, "forbidden"),
        (Scope::Document("missing".into()), "not found"),
        (Scope::Document("..".into()), "id invalid"),
    ] {
        let error = fixture.host.show(scope, offline.clone()).err().unwrap().to_string();
        assert!(error.contains(reason), "{error}");
    }
}
