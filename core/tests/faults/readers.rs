//! A page that stops reading its socket, as a frozen web process does.

use std::time::Duration;

use easel_core::a2ui::Mode;

use crate::support::client::{get, until};
use crate::support::page::title;
use crate::support::phone::Phone;
use crate::support::process::{heap_bytes, in_own_process};
use crate::support::{assert_fails, wait};

#[test]
fn a_frozen_page_fails_pushes_costs_bounded_memory_and_catches_up() {
    in_own_process(|| {
        let phone = Phone::new();
        let mut page = wait(phone.show_form());
        let before = heap_bytes();
        for round in 0..200 {
            let text = format!("{}{round}", "x".repeat(200_000));
            phone.host.surfaces().push(&title(&text), Mode::Strict).unwrap();
            // The host's one thread has had its chance to queue a frame by the time that it answers.
            assert_eq!(get(&page.url.replace("a2ui/", "bridge.js")).status, 200);
        }
        // 16 MiB of replaced data is kept for taps on what the frozen page still shows.
        assert!(heap_bytes() < before + (18 << 20), "{before} bytes became {}", heap_bytes());
        let unseen = phone.canvas.push(&title("unseen"), None);
        until(|| {
            phone.host.surfaces().read(|engine| engine.outline(None)).unwrap().contains("unseen")
        });
        phone.clock.advance(Duration::from_secs(30));
        assert_fails(wait(unseen), "TIMEOUT: the push was");

        let push = phone.canvas.push(&title("latest"), None);
        page.paint_until("latest");
        wait(push).unwrap();
        page.tap("awake");
        page.status("awake").unwrap();
    });
}
