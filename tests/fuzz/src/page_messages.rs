//! What a page sends, to the A2UI engine or through the bridge.

use std::time::SystemTime;

use easel_core::Action;
use easel_core::a2ui::{Event, Mode};
use easel_core::canvas::agent_message;
use serde_json::Value;

use crate::screen::Screen;
use crate::{Check, on_text};

/// Every kind of input and action.
const FORM: &str = include_str!("form.jsonl");

/// Each line is a message. A blank one takes a frame, and a `!` loses one.
pub fn start() -> Check {
    on_text(|input| {
        let mut screen = Screen::new();
        screen.engine.push(FORM, Mode::Lenient).unwrap();
        screen.sync();
        for line in input.lines() {
            match line {
                "" => _ = screen.sync(),
                "!" => screen.lose_frame(),
                message => {
                    to_engine(&mut screen, message);
                    through_bridge(message);
                }
            }
        }
        screen.assert_consistent();
    })
}

fn to_engine(screen: &mut Screen, message: &str) {
    // No true page confirms a frame that it has not had, and `Screen` confirms its own.
    let kind = serde_json::from_str::<Value>(message).unwrap_or_default()["t"].to_string();
    if kind.contains("applied") || kind.contains("painted") {
        screen.sync();
    }
    let before = screen.engine.revision();
    if screen.receive(message).is_err() {
        assert_eq!(screen.engine.revision(), before, "a refused message changed something");
    }
    for event in screen.engine.take_events() {
        match event {
            Event::Action { action, .. } => assert_cannot_forge(&action),
            Event::OpenUrl { url, .. } => {
                assert!(url.starts_with("http://") || url.starts_with("https://"), "{url}");
            }
            Event::Message { json } => _ = serde_json::from_str::<Value>(&json).unwrap(),
        }
    }
    let once = screen.engine.revision();
    _ = screen.receive(message);
    let twice = (screen.engine.revision(), screen.engine.take_events());
    assert_eq!(twice, (once, Vec::new()), "a message that was sent again counted twice");
}

fn through_bridge(body: &str) {
    let Ok(action) = easel_core::bridge::read_action(body, SystemTime::UNIX_EPOCH) else { return };
    assert_cannot_forge(&action);
    // The envelope that is added takes one of JSON's levels.
    if let Ok(again) = easel_core::bridge::read_action(&action.message_json, SystemTime::UNIX_EPOCH)
    {
        let fields = |action: Action| serde_json::from_str::<Value>(&action.message_json).unwrap();
        assert_eq!(fields(again), fields(action));
    }
}

/// The agent's line has each field once, whatever the page wrote.
fn assert_cannot_forge(action: &Action) {
    let line = agent_message(action, "session", "host", "instance");
    assert!(!line.contains(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']), "{line}");
    for field in ["action=", "session=", "surface=", "component=", "host=", "default="] {
        assert_eq!(line.matches(field).count(), 1, "{line}");
    }
    assert!(!action.message_json.contains('\n'));
}
