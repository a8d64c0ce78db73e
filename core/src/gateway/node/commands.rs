//! Answers `node.invoke`: canvas commands go to the canvas, and the app's own to its handler.

use std::collections::HashMap;
use std::future::ready;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::task::{AbortHandle, JoinSet};

use super::Shared;
use super::session::Session;
use crate::canvas::{COMMANDS, ErrorCode};
use crate::gateway::GatewayError;
use crate::gateway::connection::RequestError;
use crate::gateway::frame::without_nulls;

const MAX_RUNNING: usize = 256;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// A command's error, as the agent will read it.
pub(super) struct Failure {
    pub code: String,
    message: String,
}

impl Failure {
    fn new(code: &str, reason: impl std::fmt::Display) -> Self {
        Self { code: code.to_owned(), message: format!("{code}: {reason}") }
    }

    pub fn needs_foreground(&self) -> bool {
        self.code == ErrorCode::BackgroundUnavailable.as_str()
    }
}

/// A command's payload as JSON, or its error.
type Outcome = Result<Option<String>, Failure>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Invoke {
    id: String,
    command: String,
    #[serde(rename = "paramsJSON")]
    params_json: Option<String>,
    timeout_ms: Option<f64>,
}

/// The commands under way on one connection. Dropping this cancels them.
#[derive(Default)]
pub(super) struct Running {
    tasks: JoinSet<()>,
    by_id: HashMap<String, AbortHandle>,
}

impl Running {
    /// Starts a command, in its place in the canvas's queue, and returns at once.
    pub fn start(&mut self, shared: &Arc<Shared>, session: &Arc<Session>, request: Value) {
        let Ok(Invoke { id, command, params_json, timeout_ms }) = serde_json::from_value(request)
        else {
            return log::warn!("ignored a malformed command from the gateway");
        };
        while self.tasks.try_join_next().is_some() {}
        self.by_id.retain(|_, task| !task.is_finished());
        if self.by_id.contains_key(&id) {
            return;
        }
        let outcome: BoxFuture<'_, Outcome> = if self.by_id.len() < MAX_RUNNING {
            execute(shared, &command, params_json, timeout_ms.and_then(own_timeout))
        } else {
            let reason = format!("the limit of {MAX_RUNNING} commands at once has been reached");
            Box::pin(ready(Err(Failure::new("UNAVAILABLE", reason))))
        };
        let (shared, session, key) = (shared.clone(), session.clone(), id.clone());
        let task = self.tasks.spawn(async move {
            let sent = answer(&shared, &session, &id, outcome.await).await;
            if let Err(error @ RequestError::TooLarge { .. }) = sent {
                let failure =
                    Failure::new("UNAVAILABLE", format!("the result is too large: {error}"));
                answer(&shared, &session, &id, Err(failure)).await.ok();
            }
        });
        self.by_id.insert(key, task);
    }

    pub fn cancel(&mut self, cancellation: &Value) {
        if let Some(task) = cancellation["invokeId"].as_str().and_then(|id| self.by_id.remove(id)) {
            task.abort();
        }
    }
}

/// The node's timeout for a command. It is a little shorter than the gateway's, so that the agent
/// gets the node's error, which says what was slow.
fn own_timeout(gateway_ms: f64) -> Option<Duration> {
    let timeout = Duration::try_from_secs_f64(gateway_ms / 1000.0).ok().filter(|t| !t.is_zero())?;
    Some(timeout - (timeout / 10).min(Duration::from_millis(500)))
}

pub(super) fn execute(
    shared: &Shared,
    command: &str,
    params_json: Option<String>,
    timeout: Option<Duration>,
) -> BoxFuture<'static, Outcome> {
    if COMMANDS.contains(&command) {
        let pending = shared.canvas.invoke(command, params_json.as_deref(), timeout);
        return Box::pin(async move {
            pending.await.map(Some).map_err(|error| Failure {
                code: error.code().as_str().to_owned(),
                message: error.to_string(),
            })
        });
    }
    let is_declared = shared.client.profile.commands.iter().any(|declared| declared == command);
    let Some(handler) = shared.handler.as_ref().filter(|_| is_declared) else {
        return Box::pin(ready(Err(Failure::new("INVALID_REQUEST", "unknown command"))));
    };
    let (handler, command) = (handler.clone(), command.to_owned());
    let clock = shared.client.clock.clone();
    Box::pin(async move {
        let handling = async {
            let call = AssertUnwindSafe(async { handler.handle(command, params_json).await });
            let ended = call.catch_unwind().await;
            ended.unwrap_or_else(|_| Err(GatewayError::offline("the app's handler panicked")))
        };
        match clock.timeout(timeout.unwrap_or(DEFAULT_TIMEOUT), handling).await {
            None => Err(Failure::new("TIMEOUT", "the app did not answer in time")),
            Some(Err(GatewayError::Rejected { code, reason })) => {
                Err(Failure { code, message: reason })
            }
            Some(Err(error)) => Err(Failure::new("UNAVAILABLE", error)),
            Some(Ok(Some(json))) if serde_json::from_str::<IgnoredAny>(&json).is_err() => {
                Err(Failure::new("UNAVAILABLE", "the app's result is not JSON"))
            }
            Some(Ok(payload)) => Ok(payload),
        }
    })
}

async fn answer(
    shared: &Shared,
    session: &Session,
    id: &str,
    outcome: Outcome,
) -> Result<Value, RequestError> {
    let mut result =
        json!({ "id": id, "nodeId": shared.client.secrets.device_id(), "ok": outcome.is_ok() });
    match outcome {
        Ok(payload) => result["payloadJSON"] = payload.into(),
        Err(Failure { code, message }) => {
            result["error"] = json!({ "code": code, "message": message })
        }
    }
    session.link.request("node.invoke.result", &without_nulls(result), DEFAULT_TIMEOUT).await
}
