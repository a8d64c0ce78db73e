//! Turns a tap into an action for the agent, a link for the app, or a function call.

use std::time::{Duration, SystemTime};

use super::edit::Target;
use super::{NodeKey, View};
use crate::engine::Event;
use crate::eval::{Evaluator, Purpose, Request, Stop};
use crate::expr::{self, Builtin, Expr, Function, Members, member};
use crate::problem::{fault_in, quotable};
use crate::value::{Map, Value};
use crate::version::Version;
use crate::widgets::Resolver;
use crate::{Action, limits, urls};

const ID_BYTES: usize = 128;
/// How long a tap waits for the functions in its context. Later, the user no longer expects it.
const TAP_TIMEOUT: Duration = Duration::from_secs(30);
const WAITING_TAPS: usize = 64;

pub(super) struct Tap {
    pub node: NodeKey,
    pub property: String,
    pub id: String,
    pub at: SystemTime,
}

enum Outcome {
    Send(Action),
    Open(String),
    Call(Request),
    Nothing,
}

impl View<'_> {
    pub(super) fn tap(&mut self, tap: Tap) {
        if (1..=ID_BYTES).contains(&tap.id.len()) {
            self.refresh();
            self.attempt(tap, true);
        }
    }

    /// Tries the waiting taps again, because a function has answered.
    pub(crate) fn retry_taps(&mut self) {
        let taps = std::mem::take(&mut self.state_mut().waiting_taps);
        if !taps.is_empty() {
            self.refresh();
            taps.into_iter().for_each(|tap| self.attempt(tap, false));
        }
    }

    /// Fails the taps that have waited too long for a function's answer. Call it before an answer
    /// is applied, or it would complete a tap that the user has given up on.
    pub(crate) fn expire_taps(&mut self, now: SystemTime) {
        let is_late =
            |tap: &mut Tap| now.duration_since(tap.at).is_ok_and(|waited| waited > TAP_TIMEOUT);
        let late: Vec<_> = self.state_mut().waiting_taps.extract_if(.., is_late).collect();
        for tap in late {
            self.report(
                &tap.id,
                Err("a function in the action's context did not answer in time".into()),
            );
        }
    }

    fn attempt(&mut self, tap: Tap, is_first: bool) {
        let target = self.target(tap.node);
        let Some((target, resolver)) =
            target.as_ref().and_then(|target| Some((target, self.resolver(target)?)))
        else {
            return self.report(&tap.id, Err("the component is no longer there".into()));
        };
        if resolver.resolve().props.disabled {
            return self.report(&tap.id, Err("the component's checks do not pass".into()));
        }
        let Some(Resolver { mut eval, .. }) = self.resolver(target) else { return };
        let outcome = self.outcome(target, &tap, &mut eval);
        let mut trace = eval.trace;
        // A tap asks each function in its context anew, and never uses an answer that a binding got.
        let asks_anew = is_first && !trace.requests.is_empty();
        if asks_anew {
            trace.requests.iter().for_each(|request| self.engine.env.calls.forget(request));
        }
        if asks_anew || trace.waiting || matches!(outcome, Err(Stop::Waiting)) {
            if self.state().waiting_taps.len() < WAITING_TAPS {
                self.state_mut().waiting_taps.push(tap);
            } else {
                self.report(
                    &tap.id,
                    Err(format!("at most {WAITING_TAPS} taps may await an answer")),
                );
            }
            return self.engine.request_values(trace.requests);
        }
        if let Err(Stop::Failed(reason)) = &outcome {
            trace.faults.push(reason.clone());
        }
        for reason in &trace.faults {
            self.engine.report_fault(&target.surface, fault_in(&target.component.id, reason));
        }
        let view = self.id;
        match outcome {
            Ok(Outcome::Send(action)) => self.engine.events.push(Event::Action { view, action }),
            Ok(Outcome::Call(request)) => {
                self.engine.start_call(request, Purpose::Tap { view, id: tap.id })
            }
            Ok(Outcome::Open(url)) => {
                self.engine.events.push(Event::OpenUrl { view, url });
                self.report(&tap.id, Ok(()));
            }
            Ok(Outcome::Nothing) | Err(Stop::Waiting) => self.report(&tap.id, Ok(())),
            Err(Stop::Failed(reason)) => self.report(&tap.id, Err(reason)),
        }
    }

    fn outcome(&self, target: &Target, tap: &Tap, eval: &mut Evaluator) -> Result<Outcome, Stop> {
        let Some(Expr::Action(action)) = target.component.prop(&tap.property) else {
            return Err("the component has no action".to_owned().into());
        };
        let expr = match &**action {
            expr::Action::Event { name, context, user_message } => {
                return self
                    .event(target, tap, name, context, user_message.as_ref(), eval)
                    .map(Outcome::Send);
            }
            expr::Action::Call(expr) => expr,
        };
        let Expr::Call(call) = expr else { return eval.evaluate(expr).map(|_| Outcome::Nothing) };
        match &call.function {
            Function::Remote(remote) => eval.request(remote, &call.args).map(Outcome::Call),
            Function::Builtin(Builtin::OpenUrl) => {
                let url = member(&call.args, "url")
                    .map(|url| eval.evaluate(url))
                    .transpose()?
                    .unwrap_or_default();
                let refusal = || {
                    format!(
                        "`openUrl` opens only http and https, not `{}`",
                        quotable(&url.to_text())
                    )
                    .into()
                };
                urls::to_open(&url.to_text()).map(Outcome::Open).ok_or_else(refusal)
            }
            Function::Builtin(_) => eval.evaluate(expr).map(|_| Outcome::Nothing),
        }
    }

    fn event(
        &self,
        target: &Target,
        tap: &Tap,
        name: &str,
        context: &Members,
        user_message: Option<&Expr>,
        eval: &mut Evaluator,
    ) -> Result<Action, Stop> {
        let mut bytes = 0;
        let mut entries = Map::default();
        // A value that fails is sent as null, so that the rest still arrives.
        for (key, expr) in context {
            let value = eval.value(expr);
            bytes += key.len() + value.to_text().len();
            if bytes > limits::ACTION_BYTES {
                return Err(format!(
                    "an action's context may have at most {} MiB",
                    limits::ACTION_BYTES >> 20
                )
                .into());
            }
            entries.insert(key.clone(), value.into_owned());
        }
        let context = Value::Map(entries);
        let timestamp = format!("{:.3}", jiff::Timestamp::try_from(tap.at).unwrap_or_default());
        let (surface_id, source) = (target.surface.as_str(), target.component.id.as_str());
        let context_json = context.to_json();
        let mut body = vec![
            ("id", tap.id.as_str().into()),
            ("name", name.into()),
            ("surfaceId", surface_id.into()),
            ("sourceComponentId", source.into()),
            ("timestamp", timestamp.as_str().into()),
            ("context", context),
        ];
        body.extend(user_message.map(|text| ("userMessage", (*eval.value(text).to_text()).into())));
        let body = Value::Map(body.into_iter().map(|(key, value)| (key.into(), value)).collect());
        let version = eval.surface.header.version;
        Ok(Action {
            id: tap.id.clone(),
            name: name.into(),
            surface_id: surface_id.into(),
            source_component_id: source.into(),
            timestamp,
            context_json,
            message_json: version
                .envelope(if version == Version::V08 { "userAction" } else { "action" }, body),
            metadata_json: self.engine.data_model_metadata(),
        })
    }
}
