//! What each command does once its turn has come.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;

use super::machine::Machine;
use super::page::Page;
use super::queue::Turn;
use super::script::{self, Answer};
use super::target::Target;
use super::{CanvasError, Effect, ErrorCode, Placement, ViewEvent};
use crate::a2ui::Report;

pub(super) const STILL_LOADING: &str = "the page is still loading";
const MAX_SCRIPT_BYTES: usize = 4 << 20;
const MAX_RESULT_BYTES: usize = 8 << 20;
const SLOWEST_POLL: Duration = Duration::from_millis(50);

impl Turn {
    /// Shows `target`, or what was shown before. `placement` is `None` to keep the present one.
    pub async fn present(
        self: Arc<Self>,
        target: Option<Target>,
        placement: Option<Option<Placement>>,
    ) -> Result<(), CanvasError> {
        self.doing(STILL_LOADING);
        self.show(target, placement).await?;
        self.shared.loaded().await.map(drop)
    }

    /// Keeps a page that already shows what is wanted, and loads anything else.
    async fn show(
        &self,
        target: Option<Target>,
        placement: Option<Option<Placement>>,
    ) -> Result<(), CanvasError> {
        let shared = &self.shared;
        let again = target.is_none();
        let target = target.unwrap_or_else(|| shared.read(|machine| machine.target.clone()));
        let kept = |machine: &Machine, target: &Target| {
            let fits = |page: &Page| again || (page.is_a2ui() && *target == Target::A2ui);
            machine.failure.is_none() && machine.page().is_some_and(fits)
        };
        let resolved = if shared.read(|machine| kept(machine, &target)) {
            None
        } else {
            Some(shared.resolve(target).await?)
        };
        shared.update(|machine| {
            machine.check_available()?;
            if let Some(resolved) = resolved.filter(|resolved| !kept(machine, &resolved.target)) {
                shared.load(machine, resolved)?;
                machine.crashes.clear();
            }
            machine.presented = true;
            machine.placement = placement.unwrap_or(machine.placement);
            Ok(())
        })
    }

    pub async fn hide(self: Arc<Self>) -> Result<(), CanvasError> {
        self.shared.update(|machine| machine.presented = false);
        Ok(())
    }

    pub async fn push(self: Arc<Self>, text: String) -> Result<Report, CanvasError> {
        let mut report = self.shared.host.surfaces().push(&text, self.shared.config.mode)?;
        drop(text);
        self.cannot_repeat(ErrorCode::HostUnavailable);
        self.doing("the push was applied but not yet painted");
        let painted = async {
            self.show(Some(Target::A2ui), None).await?;
            self.only_painting();
            self.shared.surfaces_painted().await
        };
        painted.await.map_err(|error| {
            let reason = format!("the push was applied, but {}", error.reason());
            CanvasError::new(ErrorCode::HostUnavailable, reason)
        })?;
        report.warnings.extend(self.shared.host.surfaces().update(|engine| engine.take_faults()));
        Ok(report)
    }

    pub async fn reset(self: Arc<Self>) -> Result<(), CanvasError> {
        self.shared.host.surfaces().update(|engine| engine.reset());
        let on_screen = self.shared.read(Machine::shows_a2ui);
        self.doing("the reset was applied but not yet painted");
        if on_screen { self.shared.surfaces_painted().await } else { Ok(()) }
    }

    pub async fn eval(self: Arc<Self>, source: String) -> Result<String, CanvasError> {
        if source.len() > MAX_SCRIPT_BYTES {
            return Err(CanvasError::invalid("javaScript is longer than the limit of 4 MiB"));
        }
        self.doing(STILL_LOADING);
        if self.shared.loaded().await?.pdf {
            return Err(eval_failed("the canvas shows a PDF, which runs no script"));
        }
        self.cannot_repeat(ErrorCode::EvalFailed);
        self.doing("the script was still running");
        self.evaluate(&source).await
    }

    /// Runs `source` in the envelope, and waits for its value if that is a promise.
    pub async fn evaluate(&self, source: &str) -> Result<String, CanvasError> {
        let id = self.shared.change(Machine::next_id);
        let mut answer = match self.run(script::evaluate(id, source)).await? {
            Ok(answer) => answer,
            Err(engine_error) => return Err(self.syntax_error(source, engine_error).await),
        };
        let mut pause = Duration::from_millis(1);
        loop {
            match answer {
                Answer::Value(value) => return Ok(value),
                Answer::Error(error) => return Err(eval_failed(format!("{error:.4000}"))),
                Answer::Pending(_) => tokio::time::sleep(pause).await,
            }
            pause = SLOWEST_POLL.min(pause * 2);
            answer = self.run(script::poll(id)).await?.map_err(|_| page_lost())?;
        }
    }

    /// The envelope catches all that a script throws, so silence means that it did not parse.
    async fn syntax_error(&self, source: &str, engine_error: Option<String>) -> CanvasError {
        let explained = match self.run(script::explain_syntax(source)).await {
            Ok(Ok(Answer::Error(message))) => Some(message),
            _ => engine_error,
        };
        eval_failed(explained.as_deref().unwrap_or("SyntaxError: the script does not parse"))
    }

    /// A script's answer, or else the engine's error if it gave one.
    async fn run(&self, script: String) -> Result<Result<Answer, Option<String>>, CanvasError> {
        match self.request(|request| Effect::RunScript { request, script }).await {
            Some(ViewEvent::ScriptResult { value: Some(value), .. })
                if value.len() > MAX_RESULT_BYTES =>
            {
                Err(eval_failed("the script ran, but its result is over the limit of 8 MiB"))
            }
            Some(ViewEvent::ScriptResult { value, error, .. }) => {
                Ok(value.as_deref().and_then(Answer::parse).ok_or(error))
            }
            _ => Err(page_lost()),
        }
    }

    /// Asks the view for something. There is no answer if it loses its page first.
    pub async fn request(&self, effect: impl FnOnce(u64) -> Effect) -> Option<ViewEvent> {
        let (answer, answered) = oneshot::channel();
        self.shared.update(|machine| {
            let request = machine.next_id();
            if let Some(view) = machine.view.as_mut().filter(|view| view.page.is_some()) {
                view.requests.retain(|_, waiting| !waiting.is_closed());
                view.requests.insert(request, answer);
                machine.perform(effect(request));
            }
        });
        answered.await.ok()
    }
}

fn eval_failed(reason: impl AsRef<str>) -> CanvasError {
    CanvasError::new(ErrorCode::EvalFailed, reason)
}

fn page_lost() -> CanvasError {
    eval_failed("the page went away before the script had finished")
}
