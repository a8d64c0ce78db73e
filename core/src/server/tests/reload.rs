use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use super::client::{Socket, get};
use super::*;

/// Several times the longest wait that a finished write can cause.
const QUIET: Duration = Duration::from_millis(1500);

fn listen(showing: &Showing) -> Socket {
    Socket::open(&scoped(showing, SOCKET))
}

/// Proves that no reload has been sent: the next thing to arrive is the answer to a message.
fn assert_no_reload(socket: &mut Socket) {
    socket.send("{}");
    assert_ne!(socket.text(), "reload");
}

/// An absence cannot be waited for, so this gives a second reload ample time to come.
fn assert_one_reload(socket: &mut Socket) {
    assert_eq!(socket.text(), "reload");
    sleep(QUIET);
    assert_no_reload(socket);
}

#[test]
fn saving_a_file_reloads_once_and_reading_it_never() {
    let fixture = Fixture::new();
    fixture.write("deep/er/a.css", "one");
    let showing = fixture.show(Scope::Root);
    let mut socket = listen(&showing);
    let path = fixture.write("deep/er/a.css", "two");
    assert_eq!(socket.text(), "reload");
    assert_eq!(get(&format!("{}deep/er/a.css", showing.url())).text(), "two");
    fs::read(path).unwrap();
    sleep(QUIET);
    assert_no_reload(&mut socket);
}

#[test]
fn an_editors_rename_over_save_reloads_once_each_time() {
    let fixture = Fixture::with(|config| config.reload_debounce = Duration::from_millis(500));
    let path = fixture.write("index.html", "");
    let showing = fixture.show(Scope::Root);
    let mut socket = listen(&showing);
    for text in ["one", "two"] {
        let temporary = fixture.write("index.html.tmp", text);
        fs::rename(&path, path.with_extension("html~")).unwrap();
        fs::rename(temporary, &path).unwrap();
        fs::remove_file(path.with_extension("html~")).unwrap();
        assert_one_reload(&mut socket);
    }
}

#[test]
fn a_slow_50_mb_write_reloads_once_at_its_end() {
    let fixture = Fixture::new();
    let path = fixture.write("video.mp4", "");
    let showing = fixture.show(Scope::Root);
    let (mut socket, piece) = (listen(&showing), vec![7; 5_000_000]);
    let mut file = fs::File::create(path).unwrap();
    for _ in 0..10 {
        file.write_all(&piece).unwrap();
        // Pause for twice the debounce, so that the debounce alone would not prevent a reload.
        sleep(Duration::from_millis(150));
    }
    assert_no_reload(&mut socket);
    drop(file);
    assert_one_reload(&mut socket);
}

#[test]
fn only_the_pages_whose_files_changed_reload() {
    let fixture = Fixture::new();
    let scopes = [Scope::Root, fixture.document("a", ""), fixture.document("b", "")];
    let showings = scopes.map(|scope| fixture.show(scope));
    let [mut root, mut a, mut b] = showings.each_ref().map(listen);
    for ignored in [".index.html.swp", ".git/index", "node_modules/x/index.js"] {
        fixture.write(ignored, "");
    }
    fixture.write("documents/a/index.html", "edited");
    assert_one_reload(&mut a);
    assert_no_reload(&mut root);
    assert_no_reload(&mut b);
}

#[test]
fn the_cores_own_write_is_announced_with_no_debounce() {
    let fixture = Fixture::with(|config| config.reload_debounce = Duration::from_secs(3600));
    let showing = fixture.show(fixture.document("a", "one"));
    let mut socket = listen(&showing);
    fixture.document("a", "two");
    assert_eq!(socket.text(), "reload");
    assert!(get(&showing.url()).text().ends_with("two"));
    fixture.host.documents().unwrap().delete("a").unwrap();
    assert_eq!(socket.text(), "reload");
}

#[test]
fn a_replaced_document_reloads_once_and_stays_watched_whoever_replaced_it() {
    let fixture = Fixture::new();
    let showing = fixture.show(fixture.document("a", "one"));
    let mut socket = listen(&showing);
    fixture.document("a", "two");
    assert_one_reload(&mut socket);
    let other = Fixture::with(|config| config.state_dir = Some(fixture.state.path().to_owned()));
    other.document("a", "three");
    assert_one_reload(&mut socket);
    fixture.write("documents/a/index.html", "four");
    assert_eq!(socket.text(), "reload");
}

#[test]
fn a_root_that_appears_vanishes_and_returns_is_followed() {
    let fixture = Fixture::new();
    let showing = fixture.show(Scope::Root);
    let mut socket = listen(&showing);
    for _ in 0..2 {
        fixture.write("new/index.html", "one");
        assert_eq!(socket.text(), "reload");
        fixture.write("new/index.html", "two");
        assert_eq!(socket.text(), "reload");
        fs::remove_dir_all(fixture.state.path().join("canvas")).unwrap();
        assert_eq!(socket.text(), "reload");
    }
}

#[test]
fn a_root_that_is_renamed_away_and_replaced_is_followed() {
    let fixture = Fixture::new();
    let root = fixture.write("sub/a", "one").ancestors().nth(2).unwrap().to_owned();
    fixture.write("../next/sub/a", "two");
    let showing = fixture.show(Scope::Root);
    let mut socket = listen(&showing);
    fs::rename(&root, root.with_file_name("old")).unwrap();
    assert_eq!(socket.text(), "reload");
    fs::rename(root.with_file_name("next"), &root).unwrap();
    assert_eq!(socket.text(), "reload");
    fixture.write("../old/sub/a", "no longer shown");
    sleep(QUIET);
    assert_no_reload(&mut socket);
    fixture.write("sub/a", "three");
    assert_eq!(socket.text(), "reload");
}

#[test]
fn a_linked_root_that_is_pointed_elsewhere_is_followed_from_the_next_page_on() {
    let fixture = Fixture::new();
    let root = fixture.state.path().join("canvas");
    let [first, second] = ["first", "second"].map(|name| {
        let folder = root.with_file_name(name);
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("a"), name).unwrap();
        folder
    });
    std::os::unix::fs::symlink(first, &root).unwrap();
    let showing = fixture.show(Scope::Root);
    let mut socket = listen(&showing);
    fixture.write("a", "edited");
    assert_eq!(socket.text(), "reload");

    fs::remove_file(&root).unwrap();
    std::os::unix::fs::symlink(second, &root).unwrap();
    let mut socket = listen(&showing);
    assert_eq!(socket.text(), "reload");
    fixture.write("a", "edited");
    assert_eq!(socket.text(), "reload");
}

#[test]
fn a_change_made_while_a_page_had_no_socket_is_not_missed() {
    let fixture = Fixture::new();
    fixture.write("index.html", "one");
    let showing = fixture.show(Scope::Root);
    let socket_of = |page: String| {
        let query = page.split_once("bridge.js").unwrap().1.split('"').next().unwrap();
        Socket::open(&scoped(&showing, &format!("{SOCKET}{query}")))
    };
    let (old_page, mut witness) = (get(&showing.url()).text(), listen(&showing));
    fixture.write("index.html", "two");
    assert_eq!(witness.text(), "reload");
    assert_eq!(socket_of(old_page).text(), "reload");
    assert_no_reload(&mut socket_of(get(&showing.url()).text()));
}

#[test]
fn a_file_that_is_never_finished_does_not_hold_back_the_others() {
    let fixture = Fixture::new();
    let mut log = fs::File::create(fixture.write("build.log", "")).unwrap();
    let showing = fixture.show(Scope::Root);
    let mut socket = listen(&showing);
    log.write_all(b"started").unwrap();
    fixture.write("index.html", "");
    let reader = std::thread::spawn(move || socket.text());
    client::until(|| log.write_all(b".").is_ok() && reader.is_finished());
    assert_eq!(reader.join().unwrap(), "reload");
}

#[test]
fn node_modules_costs_nothing_and_any_other_huge_tree_is_reported_while_serving_goes_on() {
    for (huge, is_reported) in [("node_modules", false), ("data", true)] {
        let fixture = Fixture::new();
        let root = fixture.write("index.html", "one").with_file_name(huge);
        (0..2100).for_each(|n| fs::create_dir_all(root.join(n.to_string())).unwrap());
        let showing = fixture.show(Scope::Root);
        let mut socket = listen(&showing);
        fixture.write("index.html", "two");
        assert_eq!(socket.text(), "reload");
        assert!(get(&showing.url()).text().ends_with("two"));
        if is_reported {
            let event = fixture.events.recv_timeout(PATIENCE).unwrap().to_string();
            assert!(event.contains("over the limit of") && event.ends_with("watches"), "{event}");
        }
        assert!(fixture.events.try_recv().is_err());
    }
}
