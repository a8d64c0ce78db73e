use std::os::unix::fs::{MetadataExt, symlink};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::UNIX_EPOCH;

use super::client::{Reply, begin, connect, get, request, until};
use super::*;

const NAVIGATION: [(&str, &str); 1] = [("Accept", "text/html,*/*")];

/// Bytes in which no stretch looks like another nearby.
fn pattern(length: usize) -> Vec<u8> {
    (0..length).map(|at| (at % 251) as u8).collect()
}

fn range(url: &str, range: &str) -> Reply {
    request("GET", url, &[("Range", range)])
}

#[test]
fn files_have_their_type_and_no_response_can_leak_the_token() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    for (file, content, content_type) in [
        ("a b.html", "é", "text/html; charset=utf-8"),
        ("a.js", "1", "text/javascript"),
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
fn ranges_are_exact_in_small_files_big_files_and_pages() {
    let fixture = Fixture::new();
    let files = [("small.mp4", 100), ("big.mp4", 1_000_000), ("big.html", 1_000_000)];
    for (file, size) in files {
        fixture.write(file, pattern(size));
    }
    let showing = fixture.show(Scope::Root);
    for (file, size) in files {
        let url = format!("{}{file}", showing.url());
        let whole = get(&url).body;
        assert!(whole.ends_with(&pattern(size)));
        let (length, half) = (whole.len(), whole.len() / 2);
        for (asked, start, end) in [
            ("0-1".to_owned(), 0, 2),
            (format!("5-{half}"), 5, half + 1),
            (format!("{half}-"), half, length),
            (format!("{half}-99999999"), half, length),
            ("-10".to_owned(), length - 10, length),
            ("-99999999".to_owned(), 0, length),
        ] {
            let reply = range(&url, &format!("bytes={asked}"));
            let expected = format!("bytes {start}-{}/{length}", end - 1);
            assert_eq!((reply.status, reply.header("content-range")), (206, Some(&*expected)));
            assert!(reply.body == whole[start..end], "{file} {asked}");
        }
        let reply = range(&url, &format!("bytes={length}-"));
        assert_eq!(
            (reply.status, reply.header("content-range")),
            (416, Some(&*format!("bytes */{length}")))
        );
        for ignored in ["bytes=5-1", "lines=1-2", "bytes=0-1,5-6"] {
            assert_eq!(range(&url, ignored).status, 200, "{ignored}");
        }
        let head = request("HEAD", &url, &[("Range", "bytes=0-1")]);
        assert_eq!((head.status, head.header("content-length")), (200, Some(&*length.to_string())));
    }
}

#[test]
fn an_unchanged_file_is_a_304_and_a_changed_one_never_is() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let url = format!("{}a.js", showing.url());
    let path = fixture.write("a.js", "one");
    let tag = get(&url).header("etag").unwrap().to_owned();
    let status = |headers: &[(&str, &str)]| request("GET", &url, headers).status;
    let conditions = || {
        [
            status(&[("If-None-Match", &format!("\"x\", W/{tag}"))]),
            status(&[("If-Range", &tag), ("Range", "bytes=0-0")]),
            status(&[("If-Match", &tag)]),
        ]
    };
    assert_eq!(conditions(), [304, 206, 200]);

    // Old enough to be kept in memory, and then rewritten with the same size and time.
    let written = fs::metadata(&path).unwrap();
    until(|| UNIX_EPOCH.elapsed().unwrap().as_secs() as i64 > written.ctime() + 3);
    assert_eq!(get(&url).text(), "one");
    fixture.write("a.js", "two");
    fs::File::open(&path).unwrap().set_modified(written.modified().unwrap()).unwrap();
    assert_eq!(get(&url).text(), "two");
    assert_eq!(conditions(), [200, 200, 412]);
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
fn a_root_relative_url_is_redirected_into_its_pages_scope_and_no_other() {
    let fixture = Fixture::new();
    let showing = fixture.show(fixture.document("a", ""));
    let url = format!("{}/assets/app.js?v=1", showing.origin());
    let reply = request("GET", &url, &[("Referer", &showing.url())]);
    let expected = scoped(&showing, "/__openclaw__/canvas/documents/a/assets/app.js?v=1");
    assert_eq!(format!("{}{}", showing.origin(), reply.header("location").unwrap()), expected);
    for referrer in [
        showing.url().replace(&token(&showing), &"A".repeat(24)),
        showing.url().replace("127.0.0.1", "evil.test"),
        showing.url().replace("/__openclaw__/cap", "0/__openclaw__/cap"),
        showing.origin(),
    ] {
        assert_eq!(request("GET", &url, &[("Referer", &referrer)]).status, 401, "{referrer}");
    }
}

#[test]
fn a_documents_first_page_wipes_what_its_port_held_before() {
    let fixture = Fixture::new();
    let showing = fixture.show(fixture.document("a", ""));
    let wipes =
        |headers| request("GET", &showing.url(), headers).header("clear-site-data").is_some();
    assert_eq!([wipes(&[]), wipes(&NAVIGATION), wipes(&NAVIGATION)], [false, true, false]);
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

#[test]
fn a_client_that_stops_reading_holds_up_no_other_and_a_file_cut_short_ends_its_response() {
    let fixture = Fixture::new();
    let file = fs::File::options().write(true).open(fixture.write("big.mp4", "")).unwrap();
    file.set_len(1 << 30).unwrap();
    let showing = fixture.show(Scope::Root);
    let url = format!("{}big.mp4", showing.url());
    let mut stalled = connect(&url);
    assert_eq!(begin(&mut stalled, "GET", &url, &[]).status, 200);
    assert_eq!(range(&url, "bytes=-2").body, [0, 0]);
    file.set_len(0).unwrap();
    client::assert_closed(&mut stalled);
}
