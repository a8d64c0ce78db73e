//! Gets the value of one script from the web view.
//!
//! Android's WebView cannot await a promise, so the script's wrapper keeps the promise's outcome in
//! the page, and the canvas asks for it again until it has settled.

use std::task::{Poll, ready};
use std::time::Duration;

use super::Machine;
use crate::canvas::error::{CanvasError, ErrorCode};
use crate::canvas::script::{self, Answer};
use crate::canvas::view::{Effect, ViewEvent};

const MAX_RESULT_BYTES: usize = 8 << 20;
const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

pub(super) struct Evaluation {
    /// The name under which the page keeps the outcome.
    id: u64,
    /// How long to wait before asking again.
    pause: Duration,
    stage: Stage,
}

enum Stage {
    /// The script itself is running. Its source is kept in case it does not parse.
    Running {
        request: u64,
        source: String,
    },
    /// The script did not parse, and the page has been asked for the syntax error. `engine_error`
    /// is the web view's own message, which is used if the page cannot give one.
    Explaining {
        request: u64,
        engine_error: Option<String>,
    },
    Pausing {
        until: Duration,
    },
    /// The page has been asked whether the promise has settled.
    Asking {
        request: u64,
    },
}

impl Evaluation {
    pub fn start(machine: &mut Machine, source: String) -> Self {
        let id = machine.next_id();
        let request = run(machine, script::evaluate(id, &source));
        Self { id, pause: FIRST_PAUSE, stage: Stage::Running { request, source } }
    }

    pub fn next_poll(&self) -> Option<Duration> {
        if let Stage::Pausing { until } = self.stage { Some(until) } else { None }
    }

    pub fn poll(&mut self, machine: &mut Machine) -> Poll<Result<String, CanvasError>> {
        loop {
            let request = match self.stage {
                Stage::Pausing { until } if machine.now < until => return Poll::Pending,
                Stage::Pausing { .. } => {
                    self.stage = Stage::Asking { request: run(machine, script::poll(self.id)) };
                    continue;
                }
                Stage::Running { request, .. }
                | Stage::Explaining { request, .. }
                | Stage::Asking { request } => request,
            };
            let Some(ViewEvent::ScriptResult { value, error, .. }) =
                ready!(machine.take_answer(request))
            else {
                return failed(PAGE_LOST);
            };
            if value.as_ref().is_some_and(|value| value.len() > MAX_RESULT_BYTES) {
                return failed("the script ran, but its result is over the limit of 8 MiB");
            }
            self.stage = match (value.as_deref().and_then(Answer::parse), &self.stage) {
                (Some(Answer::Error(error)), _) => return failed(format!("{error:.4000}")),
                (_, Stage::Explaining { engine_error, .. }) => {
                    return failed(
                        engine_error.as_deref().unwrap_or("SyntaxError: the script does not parse"),
                    );
                }
                (Some(Answer::Value(value)), _) => return Poll::Ready(Ok(value)),
                (Some(Answer::Pending(_)), _) => {
                    let until = machine.now + self.pause;
                    self.pause = LONGEST_PAUSE.min(self.pause * 2);
                    Stage::Pausing { until }
                }
                // The wrapper catches all that a script throws, so no answer means a syntax error.
                (None, Stage::Running { source, .. }) => Stage::Explaining {
                    request: run(machine, script::explain_syntax(source)),
                    engine_error: error,
                },
                (None, _) => return failed(PAGE_LOST),
            };
        }
    }
}

const PAGE_LOST: &str = "the page went away before the script had finished";

fn run(machine: &mut Machine, script: String) -> u64 {
    machine.ask_view(|request| Effect::RunScript { request, script })
}

fn failed(reason: impl AsRef<str>) -> Poll<Result<String, CanvasError>> {
    Poll::Ready(Err(CanvasError::new(ErrorCode::EvalFailed, reason)))
}

impl Machine {
    /// Sends the view an effect that it must answer, and returns the id of the request. Only the
    /// first command in the queue does this, so there is at most one such request.
    pub(super) fn ask_view(&mut self, effect: impl FnOnce(u64) -> Effect) -> u64 {
        let request = self.next_id();
        if let Some(view) = self.view.as_mut().filter(|view| view.page.is_some()) {
            view.request = Some((request, None));
            self.perform(effect(request));
        }
        request
    }

    /// The view's answer to `request`. It is `None` if the view lost its page first.
    pub(super) fn take_answer(&mut self, request: u64) -> Poll<Option<ViewEvent>> {
        match self.view.as_mut().and_then(|view| view.request.as_mut()) {
            Some((id, None)) if *id == request => Poll::Pending,
            Some((id, answer)) if *id == request => Poll::Ready(answer.take()),
            _ => Poll::Ready(None),
        }
    }
}
