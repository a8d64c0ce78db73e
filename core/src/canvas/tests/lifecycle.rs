use std::net::TcpListener;
use std::sync::{Arc, Barrier};
use std::time::Duration;

use super::*;
use crate::capability::Scope;
use crate::lock;
use crate::server::ShowOptions;

const CRASH: ViewEvent = ViewEvent::ProcessGone { crashed: true };

fn refuses_every_command(rig: &Rig, message: &str) {
    let params = json!({"url": PAGE, "javaScript": "1", "jsonl": text_surface("refused")});
    for command in COMMANDS {
        assert_eq!(rig.invoke(command, params.clone()).unwrap_err(), message, "{command}");
    }
    assert!(!rig.outline().contains("refused"));
    assert_eq!(*lock(&rig.view.effects), []);
}

#[test]
fn an_unavailable_canvas_changes_nothing_and_says_why() {
    let rig = Rig::new();
    rig.canvas.set_foreground(false);
    let message = "NODE_BACKGROUND_UNAVAILABLE: canvas/camera/screen commands require foreground";
    refuses_every_command(&rig, message);
    rig.canvas.set_foreground(true);
    rig.canvas.set_enabled(false);
    refuses_every_command(&rig, "CANVAS_DISABLED: enable Canvas in Settings");
    rig.canvas.set_enabled(true);
    rig.view.attachment().detach();
    refuses_every_command(&rig, "NODE_BACKGROUND_UNAVAILABLE: canvas unavailable");

    use CanvasState::*;
    let states = [Hidden, Background, Hidden, Disabled, Hidden, Detached];
    eventually("each state", || (*lock(&rig.app.states) == states).then_some(()));
    rig.canvas.shutdown();
    refuses_every_command(&rig, "UNAVAILABLE: the canvas has been shut down");
}

#[test]
fn the_background_invites_a_retry_only_of_what_has_not_happened() {
    let rig = Rig::new();
    let applied = rig.canvas.push(&text_surface("applied"), None);
    let waiting = rig.canvas.eval("1", None);
    rig.view.load(0);
    rig.canvas.set_foreground(false);
    assert_eq!(rig.wait(applied).unwrap_err().code(), ErrorCode::HostUnavailable);
    assert_eq!(rig.wait(waiting).unwrap_err().code(), ErrorCode::BackgroundUnavailable);
}

#[test]
fn turning_the_canvas_off_unloads_its_page() {
    let rig = Rig::new();
    let url = rig.open(PAGE);
    rig.canvas.set_enabled(false);
    rig.view.performs(&Effect::Hide);
    assert!(rig.view.last_url() == "about:blank" && !is_served(&url));
    rig.view.post(&origin_of(&url), true, json!({"name": "late"}));
    rig.app.hears_problem("dropped an action");
}

#[test]
fn a_night_in_the_background_costs_no_reload() {
    let rig = Rig::new();
    let url = rig.open(PAGE);
    rig.canvas.set_foreground(false);
    assert!(!is_served(&url) && !*rig.canvas.foreground().borrow());
    rig.clock.advance(Duration::from_secs(9 * 3600));
    rig.canvas.set_foreground(true);
    rig.wait(rig.canvas.eval("1", None)).unwrap();
    assert!(is_served(&url) && rig.view.loads().len() == 1);
}

#[test]
fn a_lost_port_brings_a_new_token_and_one_reload() {
    let rig = Rig::new();
    let url = rig.open(PAGE);
    rig.canvas.set_foreground(false);
    rig.host.lose_ports();
    let _squatter = TcpListener::bind(origin_of(&url).trim_start_matches("http://")).unwrap();
    rig.canvas.set_foreground(true);
    let moved = rig.view.load(1).1;
    assert!(is_served(&moved));
    assert!(!is_served(&url.replace(&origin_of(&url), &origin_of(&moved))));
    rig.wait(rig.canvas.eval("1", None)).unwrap();
    assert_eq!(rig.view.loads().len(), 2);
}

#[test]
fn a_load_that_the_background_cut_off_is_made_again() {
    let rig = Rig::new();
    rig.view.hold_loads(true);
    rig.canvas.set_target(PAGE).unwrap();
    let first = rig.view.load(0).1;
    rig.canvas.set_foreground(false);
    rig.canvas.set_foreground(true);
    assert_eq!(rig.view.load(1).1, first);
}

#[test]
fn ports_stay_open_while_any_canvas_is_in_the_foreground() {
    let rig = Rig::new();
    let second = Canvas::new(&rig.host, CanvasConfig::default(), Arc::new(App::default()));
    second.set_target("/other.html").unwrap();
    let second_url = FakeView::attach(&second).load(0).1;
    assert_ne!(origin_of(&rig.open(PAGE)), origin_of(&second_url));
    rig.canvas.set_foreground(false);
    assert!(is_served(&second_url));
    second.set_foreground(false);
    assert!(!is_served(&second_url));
}

#[test]
fn ports_close_when_a_shutdown_leaves_only_canvases_in_the_background() {
    let rig = Rig::new();
    let url = rig.open(PAGE);
    let second = Canvas::open(&rig.host, rig.host.surfaces(), CanvasConfig::default());
    rig.canvas.set_foreground(false);
    assert!(is_served(&url));
    second.shutdown();
    assert!(!is_served(&url));
    rig.canvas.set_foreground(true);
    assert!(is_served(&url));

    // With no canvas left, nothing would open the app's own ports again.
    let own = rig.host.show(Scope::A2ui, ShowOptions::default()).unwrap();
    rig.canvas.shutdown();
    assert!(is_served(&own.url()));
}

#[test]
fn a_new_view_comes_back_to_where_the_user_was() {
    let rig = Rig::new();
    let placement = Some(Placement { height: Some(200.0), ..Placement::default() });
    rig.wait(rig.canvas.present(Some(PAGE), placement, None)).unwrap();
    let (load, url) = rig.view.load(0);
    let followed = url.replace("page", "other");
    rig.view.complete(load, &followed);

    let rotated = FakeView::attach(&rig.canvas);
    rig.view.send(CRASH);
    rig.view.attachment().detach();
    assert_eq!(rotated.load(0).1, followed);
    rotated.performs(&Effect::Show { placement });
    assert_eq!(rig.canvas.state(), CanvasState::Visible);
}

#[test]
fn commands_still_end_after_a_detached_view_has_panicked_as_it_was_dropped() {
    struct PanicsOnDrop;

    impl WebView for PanicsOnDrop {
        fn perform(&self, _: Effect) {}
    }

    impl Drop for PanicsOnDrop {
        fn drop(&mut self) {
            panic!("the app has a bug");
        }
    }
    let rig = Rig::new();
    rig.canvas.attach(Arc::new(PanicsOnDrop)).detach();
    let refusal = rig.wait(rig.canvas.hide(None)).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::BackgroundUnavailable);
}

#[test]
fn a_push_outlives_the_death_of_the_web_process() {
    let rig = Rig::new();
    let push = rig.canvas.push(&text_surface("survives"), None);
    rig.view.load(0);
    rig.view.send(CRASH);
    let mut painter = Painter::connect(&rig.view.load(1).1);
    painter.paint_until("survives");
    rig.wait(push).unwrap();
}

#[test]
fn a_script_does_not_outlive_the_web_process() {
    let rig = Rig::new();
    rig.view.hold_scripts();
    let eval = rig.canvas.eval("doomed", None);
    rig.view.runs_script_with("doomed");
    rig.view.send(CRASH);
    assert_eq!(rig.wait(eval).unwrap_err().code(), ErrorCode::EvalFailed);
}

#[test]
fn a_page_that_keeps_crashing_is_given_up() {
    let rig = Rig::new();
    rig.open(PAGE);
    for (reloads, pause) in [(1, 61), (2, 0), (3, 0)] {
        rig.view.send(CRASH);
        rig.view.load(reloads);
        rig.clock.advance(Duration::from_secs(pause));
    }
    rig.view.send(CRASH);
    rig.app.hears_problem("page.html ended the web process");
    assert_eq!(rig.wait(rig.canvas.eval("1", None)).unwrap_err().code(), ErrorCode::LoadFailed);
    assert_eq!(rig.view.loads().len(), 4);
    assert!(is_served(&rig.open(PAGE)));
}

#[test]
fn a_web_page_that_crashed_is_never_replayed() {
    let rig = Rig::new();
    let url = rig.open("https://example.test/");
    rig.view.send(ViewEvent::ProcessGone { crashed: false });
    assert_eq!(rig.view.load(1).1, url);
    rig.view.send(CRASH);
    rig.app.hears_problem("https://example.test/ ended the web process");
    assert!(FakeView::attach(&rig.canvas).load(0).1.ends_with("/__openclaw__/a2ui/"));
}

#[test]
fn a_process_ended_in_the_background_is_replaced_in_the_foreground() {
    let rig = Rig::new();
    let url = rig.open("https://example.test/");
    rig.canvas.set_foreground(false);
    rig.view.send(CRASH);
    rig.canvas.set_foreground(true);
    assert_eq!(rig.view.load(1).1, url);
}

#[test]
fn dropping_a_canvas_fails_its_commands_and_frees_all_that_it_held() {
    let rig = Rig::new();
    let app = Arc::new(App::default());
    let canvas = Canvas::new(&rig.host, CanvasConfig::default(), app.clone());
    let view = FakeView::attach(&canvas);
    view.hold_loads(true);
    let present = canvas.present(Some(PAGE), None, None);
    let url = view.load(0).1;
    drop(canvas);
    assert_eq!(rig.wait(present).unwrap_err().code(), ErrorCode::Unavailable);
    assert!(!is_served(&url));
    let freed = || Arc::strong_count(&app) + Arc::strong_count(&view) == 2;
    eventually("the app's objects to be freed", || freed().then_some(()));
}

#[test]
fn a_listener_hears_all_that_came_before_a_shutdown_while_another_thread_is_in_the_view() {
    /// Stays in `perform` until the test has passed the barrier twice.
    struct SlowToShow(Barrier);

    impl WebView for SlowToShow {
        fn perform(&self, effect: Effect) {
            if matches!(effect, Effect::Show { .. }) {
                self.0.wait();
                self.0.wait();
            }
        }
    }
    let rig = Rig::new();
    let app = Arc::new(App::default());
    let canvas = Canvas::new(&rig.host, CanvasConfig::default(), app.clone());
    let view = Arc::new(SlowToShow(Barrier::new(2)));
    let _attachment = canvas.attach(view.clone());
    std::thread::scope(|threads| {
        threads.spawn(|| canvas.set_target("https://example.test/"));
        view.0.wait();
        canvas.set_enabled(false);
        canvas.shutdown();
        view.0.wait();
    });
    eventually("the listener to be freed", || (Arc::strong_count(&app) == 1).then_some(()));
    use CanvasState::*;
    assert_eq!(*lock(&app.states), [Hidden, Visible, Disabled, Detached]);
}

#[test]
fn a_command_fails_when_its_host_has_shut_down() {
    let rig = Rig::new();
    rig.host.shutdown();
    assert_eq!(rig.wait(rig.canvas.hide(None)).unwrap_err().code(), ErrorCode::Unavailable);
}

#[test]
fn commands_and_lifecycle_calls_from_many_threads_all_end() {
    let rig = Rig::new();
    std::thread::scope(|threads| {
        for _ in 0..3 {
            threads.spawn(|| {
                for round in 0..100 {
                    let url = [PAGE, "", "https://example.test/"][round % 3];
                    let result = rig.wait(rig.canvas.navigate(url, None));
                    assert!(result.err().is_none_or(|error| error.code() != ErrorCode::Timeout));
                }
            });
        }
        for round in 0..100 {
            rig.canvas.set_foreground(round % 2 == 1);
            rig.view.send(ViewEvent::ProcessGone { crashed: false });
        }
    });
    assert!(is_served(&rig.open(PAGE)));
}
