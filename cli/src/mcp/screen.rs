//! Runs the model's commands on the desktop canvas, and tells the inbox what each has replaced.

use std::pin::Pin;
use std::sync::Arc;

use easel_core::canvas::Canvas;
use easel_core::canvas::tool::{Dispatch, Invocation};
use easel_core::capability::Scope;
use serde_json::Value;

use super::inbox::Inbox;

pub struct Screen {
    pub canvas: Canvas,
    pub inbox: Arc<Inbox>,
}

impl Dispatch for Screen {
    fn dispatch(
        &self,
        invocation: Invocation,
    ) -> Pin<Box<dyn Future<Output = Result<Value, String>> + Send + '_>> {
        let shown = match (invocation.command, invocation.params["url"].as_str().map(str::trim)) {
            ("canvas.a2ui.pushJSONL", _) | (_, Some("/")) => Some(Some(Scope::A2ui)),
            ("canvas.a2ui.reset", _) => None,
            (_, Some(url)) => Some(Scope::of_path(url)),
            (_, None) => return self.canvas.dispatch(invocation),
        };
        let (change, running) = (self.inbox.begin_change(), self.canvas.dispatch(invocation));
        Box::pin(async move {
            let payload = running.await?;
            change.warned(payload["warnings"].as_array().map_or(&[], Vec::as_slice));
            shown.into_iter().for_each(|shown| change.showed(shown));
            Ok(payload)
        })
    }
}
