//! What depends on time, tested on the machine alone. `canvas::tests` goes through a real host.

use super::*;
use crate::canvas::SnapshotOptions;

const TIMEOUT: Duration = Duration::from_secs(30);
const PENDING: Option<&str> = Some(r#"{"pending":true}"#);

struct Stepper {
    machine: Machine,
    now: Duration,
}

impl Stepper {
    /// A canvas that has been told to present a web page, whose document has just been committed.
    fn loading() -> (Self, u64) {
        let mut canvas =
            Self { machine: Machine::new(CanvasConfig::default()), now: Duration::ZERO };
        canvas.send(Input::SetForeground(true));
        canvas.send(Input::Attach(WebStorage::ForEachSite));
        let url = Url::parse("https://example.test/").unwrap();
        let target = Target::Web(url.clone());
        let [Output::Resolve { request, .. }] =
            canvas.submit(Command::Navigate(target.clone()))[..]
        else {
            panic!()
        };
        let result = Ok(Resolved {
            target,
            url: url.clone(),
            source: Source::Web,
            local_site: None,
            preferred_height: None,
        });
        let Output::Effect(Effect::Load { load, .. }) =
            canvas.send(Input::Resolved { request, result })[0]
        else {
            panic!()
        };
        assert!(canvas.send(Input::View(ViewEvent::Started { load, url: url.into() })).is_empty());
        (canvas, load)
    }

    fn loaded() -> Self {
        let (mut canvas, load) = Self::loading();
        let asked = canvas.send(Input::View(ViewEvent::Finished { load }));
        canvas.answer(&asked, "[]");
        canvas
    }

    /// Gives `value` to the one script among `outputs`.
    fn answer(&mut self, outputs: &[Output], value: &str) -> Vec<Output> {
        let [Output::Effect(Effect::RunScript { request, .. })] = *outputs else { panic!() };
        let value = Some(serde_json::json!({ "value": value }).to_string());
        self.send(Input::View(ViewEvent::ScriptResult { request, value, error: None }))
    }

    fn send(&mut self, input: Input) -> Vec<Output> {
        self.machine.handle(input, Now { elapsed: self.now, wall: SystemTime::UNIX_EPOCH });
        std::iter::from_fn(|| self.machine.poll_output()).collect()
    }

    fn submit(&mut self, command: Command) -> Vec<Output> {
        self.send(Input::Submit { id: 1, command, timeout: TIMEOUT })
    }

    fn wait_for_deadline(&mut self) -> Vec<Output> {
        self.now = self.machine.next_deadline().unwrap();
        self.send(Input::Tick)
    }

    /// Runs a script that the page answers in these ways, one after the other.
    fn eval(&mut self, answers: &[Option<&str>]) -> Result<String, String> {
        let (mut outputs, mut answers) =
            (self.submit(Command::Eval("script".into())), answers.iter());
        loop {
            outputs = match outputs.pop() {
                None => self.wait_for_deadline(),
                Some(Output::Effect(Effect::RunScript { request, .. })) => {
                    let value = answers.next().unwrap_or(&PENDING).map(String::from);
                    self.send(Input::View(ViewEvent::ScriptResult { request, value, error: None }))
                }
                Some(Output::Finish { result: Ok(Reply::Value(value)), .. }) => return Ok(value),
                Some(Output::Finish { result: Err(error), .. }) => return Err(error.to_string()),
                other => panic!("{other:?}"),
            };
        }
    }

    fn ask_for_dialog(&mut self) -> bool {
        let is_allowed = self.machine.allows_dialog(self.now);
        self.send(Input::DialogAsked);
        is_allowed
    }
}

#[test]
fn a_page_that_is_on_screen_waits_five_seconds_for_its_images_and_then_needs_no_timer() {
    let (mut canvas, _) = Stepper::loading();
    let asked = canvas.wait_for_deadline();
    assert!(matches!(canvas.answer(&asked, "[]")[..], [Output::Finish { result: Ok(_), .. }]));
    assert_eq!((canvas.now, canvas.machine.next_deadline()), (Duration::from_secs(5), None));
}

#[test]
fn a_page_that_does_not_give_its_problems_is_shown_all_the_same_with_a_warning() {
    let (mut canvas, load) = Stepper::loading();
    canvas.send(Input::View(ViewEvent::Finished { load }));
    let [Output::Finish { result: Ok(Reply::Shown(warnings)), .. }] =
        &canvas.wait_for_deadline()[..]
    else {
        panic!()
    };
    assert!(warnings[0].contains("errors are not known") && canvas.now == Duration::from_secs(3));
}

#[test]
fn eval_asks_again_until_a_promise_settles_and_reports_each_failure() {
    let mut canvas = Stepper::loaded();
    assert_eq!(canvas.eval(&[PENDING, PENDING, Some(r#"{"value":"false"}"#)]).unwrap(), "false");
    assert_eq!(canvas.now, Duration::from_millis(3));
    assert_eq!(
        canvas.eval(&[Some(r#"{"error":"boom"}"#)]).unwrap_err(),
        "CANVAS_EVAL_FAILED: boom"
    );
    assert!(canvas.eval(&[Some("null"), None]).unwrap_err().contains("SyntaxError"));
    assert!(canvas.eval(&[PENDING, None]).unwrap_err().contains("went away"));
    assert_eq!(
        canvas.eval(&[]).unwrap_err(),
        "TIMEOUT: the script was still running after 30000 ms"
    );
}

#[test]
fn a_page_that_never_confirms_its_paint_is_pictured_after_three_seconds() {
    let mut canvas = Stepper::loaded();
    let asked = canvas.submit(Command::Snapshot(SnapshotOptions::default()));
    assert!(matches!(asked[..], [Output::Effect(Effect::RunScript { .. })]));
    assert!(matches!(canvas.wait_for_deadline()[..], [Output::Effect(Effect::Capture { .. })]));
    assert_eq!(canvas.now, Duration::from_secs(3));
}

#[test]
fn a_loop_of_dialogs_is_stopped_however_long_the_user_takes_over_each() {
    let mut canvas = Stepper::loaded();
    for _ in 0..10 {
        assert!(canvas.ask_for_dialog());
        canvas.now += Duration::from_secs(60);
        canvas.send(Input::View(ViewEvent::DialogClosed));
    }
    for _ in 0..10 {
        canvas.now += Duration::from_secs(1);
        assert!(!canvas.ask_for_dialog());
    }
    canvas.now += Duration::from_secs(2);
    assert!(canvas.ask_for_dialog());
    canvas.submit(Command::Hide);
    assert!(!canvas.ask_for_dialog());
}
