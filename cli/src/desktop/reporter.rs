//! Turns what the browser announces into what the canvas needs to hear.

use std::collections::HashMap;

use easel_core::canvas::{Attachment, ViewEvent};
use serde_json::{Value, json};

use super::devtools::Event;
use super::page::Page;

/// What is known of one browser's page.
#[derive(Default)]
pub struct Reporter {
    /// The load that events belong to.
    load: Option<u64>,
    /// Whether that load's own request is still to commit. Later navigations are the page's.
    is_loading: bool,
    has_committed: bool,
    /// The main frame's latest request, and whether a tap began it.
    request: Option<(Value, bool)>,
    /// The origin of each script context in the main frame.
    main_contexts: HashMap<u64, String>,
}

impl Reporter {
    pub fn begin(&mut self, load: u64) {
        (self.load, self.is_loading, self.has_committed, self.request) =
            (Some(load), true, false, None);
    }

    pub fn report(
        &mut self,
        Event { method, params, session }: Event,
        page: &Page,
        canvas: &Attachment,
    ) {
        if method == "Target.attachedToTarget" {
            // A pop-up. Its opener's `Page.windowOpen` decides what becomes of its URL.
            let target = json!({ "targetId": params["targetInfo"]["targetId"] });
            return page.browser.devtools.tell("Target.closeTarget", target);
        }
        if session.as_deref() != page.devtools.session() {
            return;
        }
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let in_main_frame = params["frameId"] == page.target;
        match method.as_str() {
            "Fetch.requestPaused" => self.judge_request(&params, in_main_frame, page, canvas),
            "Network.requestWillBeSent" if in_main_frame && params["type"] == "Document" => {
                let tapped = params["hasUserGesture"] == true && !self.is_loading;
                self.request = Some((params["requestId"].clone(), tapped));
            }
            "Page.windowOpen" => {
                let url = text(&params["url"]);
                if canvas.allow_navigation(&url, true, params["userGesture"] == true)
                    && url.starts_with("http")
                {
                    page.devtools.tell("Page.navigate", json!({ "url": url }));
                }
            }
            "Page.javascriptDialogOpening" if page.is_headless() => {
                let accept = matches!(params["type"].as_str(), Some("alert" | "beforeunload"));
                page.devtools.tell("Page.handleJavaScriptDialog", json!({ "accept": accept }));
            }
            "Runtime.executionContextCreated"
                if params["context"]["auxData"]["frameId"] == page.target =>
            {
                let context = &params["context"];
                self.main_contexts
                    .extend(context["id"].as_u64().map(|id| (id, text(&context["origin"]))));
            }
            "Runtime.executionContextsCleared" => self.main_contexts.clear(),
            "Runtime.bindingCalled" => {
                let origin = params["executionContextId"]
                    .as_u64()
                    .and_then(|id| self.main_contexts.get(&id));
                let main_frame = origin.is_some();
                let origin =
                    origin.filter(|origin| origin.starts_with("http")).cloned().unwrap_or_default();
                canvas.handle(ViewEvent::Message {
                    body: text(&params["payload"]),
                    origin,
                    main_frame,
                });
            }
            _ => {
                if let Some(event) = self.progress(&method, &params) {
                    canvas.handle(event);
                }
            }
        }
    }

    fn judge_request(&self, request: &Value, main_frame: bool, page: &Page, canvas: &Attachment) {
        let url = request["request"]["url"].as_str().unwrap_or_default();
        let is_own_load =
            main_frame && self.is_loading && request.get("redirectedRequestId").is_none();
        let tapped = self
            .request
            .as_ref()
            .is_some_and(|(id, tapped)| *tapped && *id == request["networkId"]);
        let id = &request["requestId"];
        if is_own_load || canvas.allow_navigation(url, main_frame, tapped) {
            page.devtools.tell("Fetch.continueRequest", json!({ "requestId": id }));
        } else {
            page.devtools
                .tell("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }));
        }
    }

    fn progress(&mut self, method: &str, params: &Value) -> Option<ViewEvent> {
        let load = self.load?;
        let is_main_request =
            self.request.as_ref().is_some_and(|(id, _)| *id == params["requestId"]);
        match method {
            "Network.responseReceived" if is_main_request => {
                let status =
                    params["response"]["status"].as_u64().filter(|&status| status >= 400)?;
                self.request = None;
                Some(ViewEvent::Failed {
                    load,
                    status: status.try_into().ok(),
                    reason: format!("HTTP {status}"),
                })
            }
            "Network.loadingFailed" if is_main_request => {
                let was_own_load = std::mem::take(&mut self.is_loading);
                let reason = params["errorText"].as_str()?.to_owned();
                (was_own_load || params["canceled"] != true).then_some(ViewEvent::Failed {
                    load,
                    status: None,
                    reason,
                })
            }
            "Page.frameNavigated" if params["frame"].get("parentId").is_none() => {
                let frame = &params["frame"];
                let url = format!(
                    "{}{}",
                    frame["url"].as_str()?,
                    frame["urlFragment"].as_str().unwrap_or_default()
                );
                (self.is_loading, self.has_committed) =
                    (false, frame.get("unreachableUrl").is_none());
                self.has_committed.then_some(ViewEvent::Started { load, url })
            }
            "Page.loadEventFired" if self.has_committed => Some(ViewEvent::Finished { load }),
            _ => None,
        }
    }
}
