//! A tap: an action for the agent, a link for the app, or a function call.

use std::time::{Duration, SystemTime};

use super::PageId;
use super::input::Target;
use crate::Action;
use crate::engine::{Engine, Event};
use crate::eval::{Evaluator, Purpose, Request, Stop};
use crate::expr::{self, Builtin, Expr, Function, Members, member};
use crate::problem::{fault_in, quotable};
use crate::value::{Map, Str, Value};
use crate::version::Version;
use crate::view::Key;
use crate::{limits, urls};

const ID_BYTES: usize = 128;
/// How long a tap waits for the functions in its context. Later, the user no longer expects it.
const PATIENCE: Duration = Duration::from_secs(30);
const WAITING_TAPS: usize = 64;

pub(super) struct Tap {
    key: Key,
    prop: Str,
    id: String,
    at: SystemTime,
}

enum Outcome {
    Send(Action),
    Open(String),
    Call(Request),
    Nothing,
}

impl Engine {
    pub(super) fn tap(&mut self, page: PageId, key: Key, prop: Str, id: String, at: SystemTime) {
        if (1..=ID_BYTES).contains(&id.len()) {
            self.settle(page);
            self.attempt(page, Tap { key, prop, id, at }, true);
        }
    }

    /// An answer has come, so taps that were waiting may be complete.
    pub(crate) fn retry_taps(&mut self) {
        let waiting =
            self.pages.iter_mut().map(|(id, page)| (*id, std::mem::take(&mut page.waiting_taps)));
        for (page, taps) in waiting.filter(|(_, taps)| !taps.is_empty()).collect::<Vec<_>>() {
            self.settle(page);
            taps.into_iter().for_each(|tap| self.attempt(page, tap, false));
        }
    }

    pub(super) fn expire_taps(&mut self, now: SystemTime) {
        let is_late =
            |tap: &mut Tap| now.duration_since(tap.at).is_ok_and(|waited| waited > PATIENCE);
        let late = self
            .pages
            .iter_mut()
            .flat_map(|(id, page)| page.waiting_taps.extract_if(.., is_late).map(|tap| (*id, tap)));
        for (page, tap) in late.collect::<Vec<_>>() {
            self.report_status(
                page,
                &tap.id,
                Err("a function in the action's context did not answer in time".into()),
            );
        }
    }

    fn attempt(&mut self, page: PageId, tap: Tap, is_first: bool) {
        let target = self.settled_target(page, tap.key);
        let Some((target, resolver)) =
            target.as_ref().and_then(|target| Some((target, self.resolver(target)?)))
        else {
            return self.report_status(
                page,
                &tap.id,
                Err("the component is no longer there".into()),
            );
        };
        if resolver.resolve().prop("disabled").to_bool() {
            return self.report_status(
                page,
                &tap.id,
                Err("the component's checks do not pass".into()),
            );
        }
        let Some(mut eval) = self.resolver(target).map(|resolver| resolver.eval) else { return };
        let outcome = self.outcome(target, &tap, &mut eval);
        let mut trace = eval.trace;
        // An action gets fresh answers, never the ones that bindings remember.
        let waits = trace.waiting
            || matches!(outcome, Err(Stop::Waiting))
            || (is_first && !trace.requests.is_empty());
        if waits {
            trace
                .requests
                .iter()
                .filter(|_| is_first)
                .for_each(|request| self.env.calls.forget(request));
            match self.pages.get_mut(&page).filter(|page| page.waiting_taps.len() < WAITING_TAPS) {
                Some(page) => page.waiting_taps.push(tap),
                None => self.report_status(
                    page,
                    &tap.id,
                    Err(format!("at most {WAITING_TAPS} taps may await an answer")),
                ),
            }
            return self.request_values(trace.requests);
        }
        if let Err(Stop::Failed(reason)) = &outcome {
            trace.faults.push(reason.clone());
        }
        trace.faults.iter().for_each(|reason| {
            self.report_fault(&target.surface, fault_in(&target.component.id, reason))
        });
        let status = match outcome {
            Ok(Outcome::Send(action)) => return self.events.push(Event::Action { page, action }),
            Ok(Outcome::Call(request)) => {
                return self.start_call(request, Purpose::Tap { page, id: tap.id });
            }
            Ok(Outcome::Open(url)) => {
                self.events.push(Event::OpenUrl { page, url });
                Ok(())
            }
            Ok(Outcome::Nothing) | Err(Stop::Waiting) => Ok(()),
            Err(Stop::Failed(reason)) => Err(reason),
        };
        self.report_status(page, &tap.id, status);
    }

    fn outcome(&self, target: &Target, tap: &Tap, eval: &mut Evaluator) -> Result<Outcome, Stop> {
        let Some(Expr::Action(action)) = target.component.prop(&tap.prop) else {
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
            metadata_json: self.data_model_metadata(),
        })
    }
}
