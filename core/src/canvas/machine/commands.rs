//! Runs commands in the order of their calls, each as a series of steps within its deadline.

use std::task::Poll;
use std::time::Duration;

use super::evaluation::Evaluation;
use super::loading::TokenRetry;
use super::page::{Page, Source};
use super::{Machine, Output, Resolved};
use crate::a2ui::Report;
use crate::canvas::command::{Command, Reply};
use crate::canvas::error::{CanvasError, ErrorCode};
use crate::canvas::report::within_budget;
use crate::canvas::script;
use crate::canvas::snapshot::{Capture, SnapshotOptions};
use crate::canvas::target::Target;
use crate::canvas::view::{Effect, Placement, ViewEvent};
use crate::capability::redact;

const MAX_COMMANDS: usize = 1024;
/// A page with scripts turned off never confirms that it has painted, and is pictured after this.
const PAINT_TIMEOUT: Duration = Duration::from_secs(3);
/// How long a page that has loaded may take to give its problems.
const PROBLEMS_TIMEOUT: Duration = Duration::from_secs(3);
const TOO_BUSY: &str = "the page is busy or waits in a dialog, so its errors are not known";

/// A command that has not finished.
pub(super) struct Running {
    id: u64,
    timeout: Duration,
    deadline: Duration,
    step: Step,
}

/// What a command is waiting for.
enum Step {
    /// For the commands before it.
    Queued(Command),
    /// For the engine to run its push, reset or outline.
    InEngine(EngineWork),
    /// For the address of what it will show.
    Resolving { request: u64, placement: Option<Option<Placement>>, then: Goal },
    /// For the page to load and then, if there is a `revision`, for the A2UI page to paint that.
    Loading { revision: Option<u64>, then: Goal },
    /// For the value of the agent's script.
    Evaluating(Evaluation),
    /// For the problems that a page has had as it loaded.
    Inspecting { evaluation: Evaluation, until: Duration },
    /// For the outline of a page that is not the A2UI page.
    Outlining { evaluation: Evaluation, max_bytes: usize },
    /// For the page to confirm that it has painted, before its picture is taken.
    Settling { evaluation: Evaluation, until: Duration, options: SnapshotOptions },
    /// For a picture.
    Capturing { request: u64, capture: Capture },
}

#[derive(Clone, Copy, PartialEq)]
enum EngineWork {
    Push,
    Reset,
    Outline,
}

/// What a command does once its page is ready.
enum Goal {
    Present,
    Push { report: Report, revision: u64 },
    Reset,
    Eval(String),
    Snapshot(SnapshotOptions),
    Outline { max_bytes: usize },
}

/// The result of trying to advance a command.
enum Progress {
    /// It must go on waiting, in this step.
    Wait(Step),
    /// It has reached this step, which may need no waiting.
    Next(Step),
    Done(Result<Reply, CanvasError>),
}

impl Running {
    pub fn next_deadline(&self, machine: &Machine) -> Duration {
        let own = match &self.step {
            Step::Loading { .. } => {
                machine.page().and_then(Page::usable_at).filter(|at| *at > machine.now)
            }
            Step::Evaluating(evaluation) | Step::Outlining { evaluation, .. } => {
                evaluation.next_poll()
            }
            Step::Settling { evaluation, until, .. } | Step::Inspecting { evaluation, until } => {
                evaluation.next_poll().into_iter().chain([*until]).min()
            }
            _ => None,
        };
        own.map_or(self.deadline, |own| own.min(self.deadline))
    }
}

impl Step {
    /// How far the command has got, for the error if it gets no further.
    fn describe(&self) -> &'static str {
        match self {
            Self::Queued(_) => "still waiting for earlier commands",
            Self::InEngine(EngineWork::Push) => "the push was still being applied",
            Self::InEngine(_) => "the surfaces were still busy",
            Self::Resolving { then: Goal::Push { .. }, .. }
            | Self::Loading { then: Goal::Push { .. }, .. } => {
                "the push was applied but not yet painted"
            }
            Self::Loading { then: Goal::Reset, .. } => "the reset was applied but not yet painted",
            Self::Resolving { .. } | Self::Loading { revision: None, .. } => {
                "the page is still loading"
            }
            Self::Loading { .. } | Self::Settling { .. } => "the page has still not painted",
            Self::Evaluating(_) => "the script was still running",
            Self::Inspecting { .. } | Self::Outlining { .. } => "the page was still busy",
            Self::Capturing { .. } => "the picture is still being taken",
        }
    }

    /// The error for a canvas that has become unavailable for this `cause`.
    ///
    /// OpenClaw sends a command again after `NODE_BACKGROUND_UNAVAILABLE`, so one that has already
    /// done what must not be done twice gets another code.
    fn interrupted(&self, cause: CanvasError) -> CanvasError {
        let code = match self {
            Self::InEngine(EngineWork::Push)
            | Self::Resolving { then: Goal::Push { .. }, .. }
            | Self::Loading { then: Goal::Push { .. }, .. } => ErrorCode::HostUnavailable,
            Self::Evaluating(_) => ErrorCode::EvalFailed,
            _ => return cause,
        };
        CanvasError::new(code, format!("the canvas left the screen while {}", self.describe()))
    }
}

impl Goal {
    /// The command's result when its page could not be shown.
    fn failed(self, error: CanvasError) -> Progress {
        let Self::Push { .. } = self else { return Progress::Done(Err(error)) };
        let reason = format!("the push was applied, but {}", error.reason());
        Progress::Done(Err(CanvasError::new(ErrorCode::HostUnavailable, reason)))
    }

    fn when_loaded(self) -> Progress {
        let revision = if let Self::Push { revision, .. } = self { Some(revision) } else { None };
        Progress::Next(Step::Loading { revision, then: self })
    }
}

impl Machine {
    pub(super) fn submit(&mut self, id: u64, command: Command, timeout: Duration) {
        if self.commands.len() >= MAX_COMMANDS {
            let reason = format!("the limit of {MAX_COMMANDS} waiting commands is reached");
            let result = Err(CanvasError::new(ErrorCode::Unavailable, reason));
            return self.outputs.push_back(Output::Finish { id, result });
        }
        let deadline = self.now.saturating_add(timeout);
        self.commands.push_back(Running { id, timeout, deadline, step: Step::Queued(command) });
    }

    pub(super) fn cancel(&mut self, id: u64) {
        let cancelled = || CanvasError::new(ErrorCode::Cancelled, "the command was cancelled");
        self.resume(|command| command.id == id, |_, _| Progress::Done(Err(cancelled())));
    }

    pub(super) fn engine_done(
        &mut self,
        id: u64,
        result: Result<Reply, CanvasError>,
        revision: u64,
    ) {
        self.revision = self.revision.max(revision);
        self.resume(
            |command| command.id == id,
            |machine, step| match (step, result) {
                (_, Ok(Reply::Pushed(report))) => {
                    machine.show(Some(Target::A2ui), None, Goal::Push { report, revision })
                }
                (Step::InEngine(EngineWork::Reset), Ok(_)) if machine.shows_a2ui() => {
                    Progress::Next(Step::Loading { revision: Some(revision), then: Goal::Reset })
                }
                (_, result) => Progress::Done(result),
            },
        );
    }

    /// Loads the target that a command has had resolved. If resolving failed, the command fails and
    /// the current page stays.
    pub(super) fn resolved_for_command(
        &mut self,
        answered: u64,
        result: Result<Resolved, CanvasError>,
    ) {
        let asked = |command: &Running| matches!(command.step, Step::Resolving { request, .. } if request == answered);
        self.resume(asked, |machine, step| {
            let Step::Resolving { placement, then, .. } = step else { return Progress::Wait(step) };
            match result {
                Ok(resolved)
                    if resolved.target == Target::A2ui && machine.has_page(Page::is_a2ui) => {}
                Ok(resolved) => {
                    machine.load(answered, resolved);
                    machine.crashes.clear();
                }
                Err(error) => return then.failed(error),
            }
            machine.present(placement, then)
        });
    }

    /// Whether a command needs the target in the view, even though the canvas may be hidden.
    pub(super) fn command_needs_page(&self) -> bool {
        self.commands.iter().any(|command| matches!(command.step, Step::Loading { .. }))
    }

    /// Takes each command as far as it can go now, and ends those that cannot go on.
    pub(super) fn advance_commands(&mut self) {
        let unavailable = self.check_available().err();
        // A push need not wait for the paint of earlier pushes, so that a burst shares frames.
        let mut behind_only_pushes = true;
        let mut position = 0;
        for Running { id, timeout, deadline, mut step } in std::mem::take(&mut self.commands) {
            let progress = loop {
                let has_turn = position == 0
                    || behind_only_pushes && matches!(step, Step::Queued(Command::Push(_)));
                let progress = match (&unavailable, step) {
                    (Some(cause), step) => Progress::Done(Err(step.interrupted(cause.clone()))),
                    (None, Step::Queued(command)) if has_turn && self.now < deadline => {
                        self.start(id, command)
                    }
                    (None, step) => self.poll(step),
                };
                match progress {
                    Progress::Next(next) => step = next,
                    // The page is on screen, which is all that was asked for.
                    Progress::Wait(Step::Inspecting { .. }) if self.now >= deadline => {
                        break Err(Ok(Reply::Shown(vec![TOO_BUSY.to_owned()])));
                    }
                    Progress::Wait(step) if self.now >= deadline => {
                        let reason =
                            format!("{} after {} ms", step.describe(), timeout.as_millis());
                        break Err(Err(CanvasError::new(ErrorCode::Timeout, reason)));
                    }
                    Progress::Wait(step) => break Ok(step),
                    Progress::Done(result) => break Err(result),
                }
            };
            match progress {
                Ok(step) => {
                    behind_only_pushes &=
                        matches!(step, Step::Loading { then: Goal::Push { .. }, .. });
                    position += 1;
                    self.commands.push_back(Running { id, timeout, deadline, step });
                }
                Err(result) => self.finish(id, result),
            }
        }
    }

    /// Finds the command for which `is_meant` is true, and advances or ends it with `answer`. It
    /// does nothing if that command has already ended.
    fn resume(
        &mut self,
        is_meant: impl Fn(&Running) -> bool,
        answer: impl FnOnce(&mut Self, Step) -> Progress,
    ) {
        let Some(position) = self.commands.iter().position(is_meant) else { return };
        let Some(command) = self.commands.remove(position) else { return };
        match answer(self, command.step) {
            Progress::Wait(step) | Progress::Next(step) => {
                self.commands.insert(position, Running { step, ..command })
            }
            Progress::Done(result) => self.finish(command.id, result),
        }
    }

    fn finish(&mut self, id: u64, result: Result<Reply, CanvasError>) {
        // The view must be told what the command has changed before its caller goes on.
        self.announce();
        self.outputs.push_back(Output::Finish { id, result });
    }

    fn start(&mut self, id: u64, command: Command) -> Progress {
        let work = match command {
            Command::Present { target, placement } => {
                return self.show(target, Some(placement), Goal::Present);
            }
            Command::Navigate(target) => return self.show(Some(target), None, Goal::Present),
            Command::Hide => {
                self.is_presented = false;
                return Progress::Done(Ok(Reply::Done));
            }
            Command::Eval(source) => return Goal::Eval(source).when_loaded(),
            Command::Snapshot(options) if self.is_presented => {
                return Goal::Snapshot(options).when_loaded();
            }
            Command::Snapshot(_) => {
                return snapshot_failed("the canvas is hidden; present it first");
            }
            Command::Push(_) => EngineWork::Push,
            Command::Reset => EngineWork::Reset,
            Command::Outline { surface: None, max_bytes } if self.target != Target::A2ui => {
                return Goal::Outline { max_bytes }.when_loaded();
            }
            Command::Outline { .. } => EngineWork::Outline,
        };
        self.outputs.push_back(Output::RunInEngine { id, command });
        Progress::Wait(Step::InEngine(work))
    }

    /// Shows `target`, or what was shown before. A page that already shows it is kept if no target
    /// was named or it is the A2UI page. `placement` is `None` to keep the present one.
    fn show(
        &mut self,
        target: Option<Target>,
        placement: Option<Option<Placement>>,
        then: Goal,
    ) -> Progress {
        if self
            .has_page(|page| target.is_none() || (page.is_a2ui() && target == Some(Target::A2ui)))
        {
            return self.present(placement, then);
        }
        self.token_retry = TokenRetry::Unused;
        let request = self.request_address(target.unwrap_or_else(|| self.target.clone()));
        Progress::Wait(Step::Resolving { request, placement, then })
    }

    fn has_page(&self, fits: impl Fn(&Page) -> bool) -> bool {
        self.failure.is_none() && self.page().is_some_and(fits)
    }

    fn present(&mut self, placement: Option<Option<Placement>>, then: Goal) -> Progress {
        self.is_presented = true;
        self.placement = placement.unwrap_or(self.placement);
        self.announce();
        then.when_loaded()
    }

    fn poll(&mut self, step: Step) -> Progress {
        match step {
            Step::Queued(_) | Step::InEngine(_) | Step::Resolving { .. } => Progress::Wait(step),
            Step::Loading { revision, then } => self.poll_page(revision, then),
            Step::Evaluating(mut evaluation) => match evaluation.poll(self) {
                Poll::Ready(result) => Progress::Done(result.map(Reply::Value)),
                Poll::Pending => Progress::Wait(Step::Evaluating(evaluation)),
            },
            Step::Inspecting { mut evaluation, until } => match evaluation.poll(self) {
                Poll::Pending if self.now < until => {
                    Progress::Wait(Step::Inspecting { evaluation, until })
                }
                Poll::Pending => Progress::Done(Ok(Reply::Shown(vec![TOO_BUSY.to_owned()]))),
                // A page that has moved on, or that runs no script, has nothing to tell.
                Poll::Ready(list) => {
                    let problems = list.ok().and_then(|list| serde_json::from_str(&list).ok());
                    Progress::Done(Ok(Reply::Shown(problems.unwrap_or_default())))
                }
            },
            Step::Outlining { mut evaluation, max_bytes } => match evaluation.poll(self) {
                Poll::Pending => Progress::Wait(Step::Outlining { evaluation, max_bytes }),
                Poll::Ready(Ok(text)) => outline(&text, max_bytes),
                Poll::Ready(Err(error)) => snapshot_failed(error.reason()),
            },
            Step::Settling { mut evaluation, until, options } => {
                if self.now < until && evaluation.poll(self).is_pending() {
                    return Progress::Wait(Step::Settling { evaluation, until, options });
                }
                self.capture(Capture::new(options))
            }
            Step::Capturing { request, capture } => match self.take_answer(request) {
                Poll::Pending => Progress::Wait(Step::Capturing { request, capture }),
                Poll::Ready(Some(ViewEvent::Captured { image, width, .. }))
                    if !image.is_empty() =>
                {
                    match capture.judge(image, width) {
                        Ok(snapshot) => Progress::Done(Ok(Reply::Picture(snapshot))),
                        Err(Some(smaller)) => self.capture(smaller),
                        Err(None) => snapshot_failed(format!(
                            "no picture fits in {} bytes; raise maxBytes",
                            capture.max_bytes
                        )),
                    }
                }
                Poll::Ready(Some(ViewEvent::CaptureFailed { reason, .. })) => {
                    snapshot_failed(reason)
                }
                Poll::Ready(Some(_)) => snapshot_failed("the web view returned no picture"),
                Poll::Ready(None) => {
                    snapshot_failed("the page went away before its picture was taken")
                }
            },
        }
    }

    fn poll_page(&mut self, revision: Option<u64>, then: Goal) -> Progress {
        if let Some(failure) = &self.failure {
            return then.failed(failure.clone());
        }
        let Some(page) =
            self.page().filter(|page| page.usable_at().is_some_and(|at| at <= self.now))
        else {
            return Progress::Wait(Step::Loading { revision, then });
        };
        if revision.is_some() && !page.is_a2ui() {
            return then.failed(CanvasError::new(
                ErrorCode::HostUnavailable,
                "the app has replaced the A2UI page",
            ));
        }
        if revision > self.painted_revision {
            return Progress::Wait(Step::Loading { revision, then });
        }
        match then {
            Goal::Reset => Progress::Done(Ok(Reply::Done)),
            Goal::Present if page.is_a2ui() || page.is_pdf => {
                Progress::Done(Ok(Reply::Shown(Vec::new())))
            }
            Goal::Present => Progress::Next(Step::Inspecting {
                evaluation: Evaluation::start(self, script::take_problems()),
                until: self.now + PROBLEMS_TIMEOUT,
            }),
            Goal::Outline { max_bytes } if page.is_pdf => {
                let name = page.url.path().rsplit('/').next().unwrap_or_default();
                outline(&format!("PDF \"{name}\", whose text only a picture shows\n"), max_bytes)
            }
            Goal::Outline { max_bytes } => {
                let evaluation = Evaluation::start(self, script::outline(max_bytes));
                Progress::Next(Step::Outlining { evaluation, max_bytes })
            }
            Goal::Push { report, .. } => Progress::Done(Ok(Reply::Pushed(report))),
            Goal::Eval(_) if page.is_pdf => {
                let reason = "the canvas shows a PDF, which runs no script";
                Progress::Done(Err(CanvasError::new(ErrorCode::EvalFailed, reason)))
            }
            Goal::Eval(source) => Progress::Next(Step::Evaluating(Evaluation::start(self, source))),
            Goal::Snapshot(options) if page.is_pdf => self.capture(Capture::new(options)),
            // The page's HTML held the surfaces as they were when it loaded. If they have changed
            // since, wait until the change is painted, or the picture would be out of date.
            Goal::Snapshot(_)
                if revision.is_none()
                    && matches!(page.source, Source::A2ui { revision } if revision < self.revision) =>
            {
                Progress::Next(Step::Loading { revision: Some(self.revision), then })
            }
            Goal::Snapshot(options) => {
                let evaluation = Evaluation::start(self, script::PAINTED.to_owned());
                Progress::Next(Step::Settling {
                    evaluation,
                    until: self.now + PAINT_TIMEOUT,
                    options,
                })
            }
        }
    }

    fn capture(&mut self, capture: Capture) -> Progress {
        let Capture { format, max_width, quality, .. } = capture;
        let request =
            self.ask_view(|request| Effect::Capture { request, format, max_width, quality });
        Progress::Next(Step::Capturing { request, capture })
    }
}

fn outline(text: &str, max_bytes: usize) -> Progress {
    Progress::Done(Ok(Reply::Outline(within_budget(redact(text), max_bytes))))
}

fn snapshot_failed(reason: impl AsRef<str>) -> Progress {
    Progress::Done(Err(CanvasError::new(ErrorCode::SnapshotFailed, reason)))
}
