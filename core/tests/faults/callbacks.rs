//! App code that blocks, panics or calls back in.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use easel_core::Action;
use easel_core::canvas::{Canvas, CanvasConfig, CanvasListener, CanvasState, ViewEvent};

use crate::support::assert_fails;
use crate::support::client::{PATIENCE, get};
use crate::support::page::title;
use crate::support::phone::{Phone, View};

#[tokio::test]
async fn a_blocked_listener_stops_no_command_and_later_hears_each_tap_that_was_not_refused() {
    const MAX_WAITING: usize = 1024;
    let phone = Phone::new();
    let url = phone.show("a", "page").await;
    let (gate, (sender, heard)) = (Arc::new(tokio::sync::Mutex::new(())), mpsc::channel());
    let closed = gate.clone().lock_owned().await;
    phone.app.on_action.get_or_init(|| {
        Box::new(move |action| {
            sender.send(action.id.clone()).unwrap();
            drop(gate.blocking_lock());
            Ok(())
        })
    });
    phone.view.tap("0");
    assert_eq!(heard.recv_timeout(PATIENCE).unwrap(), "0");
    for id in (1..=MAX_WAITING).map(|id| id.to_string()).chain(["excess".into()]) {
        phone.clock.advance(Duration::from_secs(1));
        phone.view.tap(&id);
    }
    assert_fails(phone.view.status("excess"), "limit of 1024 actions waiting");
    phone.canvas.eval("1", None).await.unwrap();
    assert_eq!(get(&url).status, 200);

    drop(closed);
    (0..=MAX_WAITING).for_each(|id| phone.view.status(&id.to_string()).unwrap());
    assert!(heard.try_iter().eq((1..=MAX_WAITING).map(|id| id.to_string())));
}

#[tokio::test]
async fn a_listener_may_wait_for_commands_of_its_own_and_shut_everything_down() {
    let phone = Phone::new();
    let mut page = phone.show_form().await;
    let (canvas, (sender, ended)) = (phone.canvas.clone(), mpsc::channel());
    phone.app.on_action.get_or_init(|| {
        Box::new(move |action| {
            if action.id == "quit" {
                canvas.set_foreground(false);
                canvas.shutdown();
                canvas.host().shutdown();
                return sender.send(()).map_err(|error| error.to_string());
            }
            let pushed = canvas.runtime().block_on(canvas.push(&title("thanks"), None));
            pushed.map(drop).map_err(|error| error.to_string())
        })
    });
    page.tap("answer");
    page.paint_until("thanks");
    page.status("answer").unwrap();
    phone.clock.advance(Duration::from_secs(1));
    page.tap("quit");
    ended.recv_timeout(PATIENCE).unwrap();
}

#[tokio::test]
async fn a_listener_that_panics_at_all_else_still_hears_taps() {
    struct Brittle(Mutex<Vec<String>>);
    impl CanvasListener for Brittle {
        fn on_action(&self, action: &Action) -> Result<(), String> {
            self.0.lock().unwrap().push(action.id.clone());
            Ok(())
        }
        fn on_state(&self, _: CanvasState) {
            panic!("the app has a bug");
        }
        fn on_problem(&self, _: &str) {
            panic!("the app has a bug");
        }
    }
    let (phone, app) = (Phone::new(), Arc::new(Brittle(Mutex::default())));
    let canvas = Canvas::new(&phone.host, CanvasConfig::default(), app.clone());
    let view = View::attach(&canvas);
    canvas.navigate(&phone.write("a", "").unwrap(), None).await.unwrap();
    view.report(ViewEvent::Message { body: "{}".into(), origin: "null".into(), main_frame: false });
    view.tap("heard");
    view.status("heard").unwrap();
    assert_eq!(*app.0.lock().unwrap(), ["heard"]);
}

#[tokio::test]
async fn a_view_that_panics_costs_one_command() {
    let phone = Phone::new();
    phone.show("a", "page").await;
    phone.view.panics.store(true, Ordering::SeqCst);
    let unanswered = phone.canvas.eval("1", None);
    phone.clock.advance(Duration::from_secs(30));
    assert_fails(unanswered.await, "TIMEOUT");
    phone.view.panics.store(false, Ordering::SeqCst);
    phone.canvas.eval("1", None).await.unwrap();
}
