//! The device's files that the A2UI page may load.

use serde_json::{Value, json};

use super::*;
use crate::a2ui::Mode;

const ROOT: &str = "/__openclaw__/canvas/";
const DELETE: &str = r#"{"version":"1.0","deleteSurface":{"surfaceId":"s"}}"#;

/// Shows a picture for each of these files below the root, on a page that has been loaded.
fn showing(fixture: &Fixture, files: &[&str]) -> Showing {
    name(fixture, files);
    let showing = fixture.show(Scope::A2ui);
    assert_eq!(client::get(&showing.url()).status, 200);
    showing
}

fn name(fixture: &Fixture, files: &[&str]) {
    let urls = Value::from_iter(files.iter().map(|file| json!({"url": format!("{ROOT}{file}")})));
    let surface = json!({"surfaceId": "s", "dataModel": {"files": urls}, "components": [
        {"id": "root", "component": "Column", "children": {"path": "/files", "componentId": "picture"}},
        {"id": "picture", "component": "Image", "url": {"@path": "url"}},
    ]});
    let message = json!({"version": "1.0", "createSurface": surface});
    fixture.host.surfaces().push(&message.to_string(), Mode::Lenient).unwrap();
}

fn get(showing: &Showing, file: &str) -> client::Reply {
    client::get(&scoped(showing, &format!("/__openclaw__/a2ui/file{ROOT}{file}")))
}

#[test]
fn the_page_gets_a_file_only_while_it_is_named() {
    let fixture = Fixture::new();
    let large = vec![7; 300_000];
    fixture.document("trip", "<p>");
    fixture.write("documents/trip/lake.png", &large);
    fixture.write("my cat.jpg", "cat");
    fixture.write("other.jpg", "other");
    let showing = showing(&fixture, &["my cat.jpg?v=2", "documents/trip/lake.png"]);
    let cat = get(&showing, "my%20cat.jpg");
    assert_eq!((cat.text().as_str(), cat.header("content-type")), ("cat", Some("image/jpeg")));
    assert!(cat.header("content-security-policy").unwrap().starts_with("sandbox;"));
    assert_eq!(get(&showing, "documents/trip/lake.png").body, large);
    assert_eq!(get(&showing, "other.jpg").status, 404);
    assert_eq!(client::get(&scoped(&showing, &format!("{ROOT}my%20cat.jpg"))).status, 401);

    fixture.host.surfaces().push(DELETE, Mode::Lenient).unwrap();
    name(&fixture, &["other.jpg"]);
    assert_eq!(
        [get(&showing, "my%20cat.jpg").status, get(&showing, "other.jpg").status],
        [404, 200]
    );
}

#[test]
fn naming_a_file_opens_it_only_if_it_is_media_that_the_host_would_serve() {
    let fixture = Fixture::new();
    fixture.document("trip", "<p>");
    let written = ["data.json", "run.js", "list.m3u", ".hidden.png", "../outside.png"];
    let outside = written.map(|file| fixture.write(file, "secret"))[4].clone();
    std::os::unix::fs::symlink(outside, fixture.state.path().join("canvas/link.png")).unwrap();
    let others =
        ["link.png", "..%2Foutside.png", "documents/trip/", "documents/trip/manifest.json", ""];
    let files = [written, others].concat();
    let showing = showing(&fixture, &files);
    for file in files {
        assert_eq!(get(&showing, file).status, 404, "{file}");
    }
}

#[test]
fn the_agent_hears_of_a_file_that_is_missing() {
    let fixture = Fixture::new();
    let (sender, messages) = mpsc::channel();
    fixture.host.surfaces().on_message(move |json| drop(sender.send(json)));
    assert_eq!(get(&showing(&fixture, &["gone.png"]), "gone.png").status, 404);
    let message = messages.recv_timeout(PATIENCE).unwrap();
    assert!(
        message.contains("no picture, film or sound at `/__openclaw__/canvas/gone.png`"),
        "{message}"
    );
}
