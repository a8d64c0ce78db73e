//! `easel preview FILE` follows its file. `tests/browser` has what needs a page.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Child;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::start;

/// A test gives up after this many looks at the page, 20 ms apart.
const LOOKS: usize = 1500;

struct Preview {
    child: Child,
    url: String,
}

impl Preview {
    fn start(directory: &Path, file: &str) -> Self {
        let mut child = start(directory, "", &format!("preview {file} --no-open"));
        let url = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        Self { child, url }
    }

    /// The page's HTML, which holds its first frame.
    fn page(&self) -> String {
        let (authority, path) = self.url.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let (mut stream, mut page) = (TcpStream::connect(authority).unwrap(), String::new());
        write!(stream, "GET /{path} HTTP/1.1\r\nHost: {authority}\r\nConnection: close\r\n\r\n")
            .unwrap();
        stream.read_to_string(&mut page).unwrap();
        page
    }

    /// Returns once the page holds `words`.
    fn wait_for(&self, words: &str) {
        let shows = |_| {
            thread::sleep(Duration::from_millis(20));
            self.page().contains(words)
        };
        assert!((0..LOOKS).any(shows), "the page never showed {words}");
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn view(message: &str, words: &str) -> String {
    let root = json!({ "id": "root", "component": "Text", "text": words });
    format!(
        "{}\n",
        json!({ "version": "1.0", message: { "surfaceId": "s", "components": [root] } })
    )
}

#[test]
fn a_file_is_followed_after_its_folders_are_deleted_and_made_again() {
    let home = tempfile::tempdir().unwrap();
    let save = |words| {
        fs::create_dir_all(home.path().join("out/ui")).unwrap();
        fs::write(home.path().join("out/ui/view.jsonl"), view("createSurface", words)).unwrap();
    };
    save("Build one");
    let mut preview = Preview::start(home.path(), "out/ui/view.jsonl");

    fs::remove_dir_all(home.path().join("out")).unwrap();
    let mut notes = BufReader::new(preview.child.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("cannot read out/ui/view.jsonl"));
    assert!(preview.page().contains("Build one"));
    for words in ["Build two", "Build six"] {
        save(words);
        preview.wait_for(words);
    }
}

#[test]
fn a_file_is_shown_while_it_grows_even_if_it_always_ends_inside_a_message() {
    let home = tempfile::tempdir().unwrap();
    let mut file = File::create(home.path().join("view.jsonl")).unwrap();
    file.write_all(view("createSurface", "Waiting").as_bytes()).unwrap();
    let preview = Preview::start(home.path(), "view.jsonl");

    let update = view("updateComponents", "Still growing");
    let (start, end) = update.split_at(update.len() / 2);
    file.write_all(start.as_bytes()).unwrap();
    thread::scope(|scope| {
        let (stop, stopped) = mpsc::channel::<()>();
        scope.spawn(move || {
            while stopped.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout)
            {
                file.write_all(format!("{end}{start}").as_bytes()).unwrap();
            }
        });
        preview.wait_for("Still growing");
        drop(stop);
    });
}
