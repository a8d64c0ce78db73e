//! Carries out the canvas's effects in order, and starts a browser whenever it needs one.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result};
use easel_core::canvas::{Attachment, Canvas, Effect, Placement, ViewEvent, WebStorage, WebView};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::Look;
use super::devtools::Event;
use super::page::Page;
use super::reporter::Reporter;
use crate::output::note;

/// A page that takes longer to stand aside for the next has hung, and its browser is replaced.
const HANG_LIMIT: Duration = Duration::from_secs(10);

struct Inbox(mpsc::UnboundedSender<Effect>);

impl WebView for Inbox {
    fn perform(&self, effect: Effect) {
        self.0.send(effect).ok();
    }

    fn storage(&self) -> WebStorage {
        WebStorage::Shared
    }
}

pub struct View {
    canvas: Canvas,
    attachment: Arc<Attachment>,
    effects: mpsc::UnboundedReceiver<Effect>,
    program: PathBuf,
    look: Look,
    page: Option<Page>,
    reporter: Reporter,
    /// Where the canvas is while it is visible.
    shown: Option<Placement>,
}

impl View {
    pub async fn attach(canvas: &Canvas, program: PathBuf, look: Look) -> Result<Self> {
        let page = if look.headless { Some(Page::open(&program, look).await?) } else { None };
        let (attachment, effects) = attach_inbox(canvas);
        let (canvas, reporter) = (canvas.clone(), Reporter::default());
        Ok(Self { canvas, attachment, effects, program, look, page, reporter, shown: None })
    }

    pub async fn run(mut self, stopped: oneshot::Receiver<()>) {
        tokio::select! {
            _ = stopped => {}
            () = self.serve() => {}
        }
        self.close_browser().await;
    }

    async fn serve(&mut self) {
        loop {
            let events = self.page.as_mut().map(|page| &mut page.browser.events);
            let is_open = events.is_some();
            tokio::select! {
                effect = self.effects.recv() => match effect {
                    Some(effect) => self.perform(effect).await,
                    None => return,
                },
                event = async { events?.recv().await }, if is_open => match event {
                    Some(event) if event.method == "Inspector.targetCrashed" => self.recover(true).await,
                    Some(event) if !self.ends_the_page(&event) => self.report(event),
                    _ => self.recover(self.look.headless).await,
                },
            }
        }
    }

    fn ends_the_page(&self, event: &Event) -> bool {
        let session = self.page.as_ref().and_then(|page| page.devtools.session());
        event.method == "Target.detachedFromTarget" && event.params["sessionId"].as_str() == session
    }

    fn report(&mut self, event: Event) {
        if let Some(page) = &self.page {
            self.reporter.report(event, page, &self.attachment);
        }
    }

    /// After a crash the canvas loads its page again. A window that the user closed stays closed
    /// until the agent next shows something.
    async fn recover(&mut self, crashed: bool) {
        self.close_browser().await;
        if crashed {
            return self.attachment.handle(ViewEvent::ProcessGone { crashed });
        }
        // A command in progress would hold this up, waiting for the window that has gone.
        timeout(Duration::from_secs(1), self.canvas.hide(None)).await.ok();
        self.shown = None;
        (self.attachment, self.effects) = attach_inbox(&self.canvas);
    }

    async fn close_browser(&mut self) {
        self.reporter = Reporter::default();
        if let Some(page) = self.page.take() {
            page.browser.close().await;
        }
    }

    async fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Show { placement } => {
                self.shown = Some(placement.unwrap_or_default());
                self.arrange().await;
            }
            Effect::Hide => {
                self.shown = None;
                self.arrange().await;
            }
            Effect::Load { load, url, start_script, .. } => {
                if let Err(error) = self.load(load, &url, start_script.as_deref()).await {
                    let reason = format!("{error:#}");
                    self.attachment.handle(ViewEvent::Failed { load, status: None, reason });
                }
            }
            Effect::RunScript { request, script } => {
                self.answer(
                    |page| page.run_script(&script),
                    move |outcome| match outcome {
                        Ok(value) => ViewEvent::ScriptResult { request, value, error: None },
                        Err(error) => {
                            ViewEvent::ScriptResult { request, value: None, error: Some(error) }
                        }
                    },
                );
            }
            Effect::Capture { request, format, max_width, quality } => {
                self.answer(
                    |page| page.capture(format, max_width, quality),
                    move |outcome| match outcome {
                        Ok((image, width)) => ViewEvent::Captured { request, image, width },
                        Err(reason) => ViewEvent::CaptureFailed { request, reason },
                    },
                );
            }
            Effect::ContentHeight { .. } | Effect::ModalOpen { .. } => {}
        }
    }

    /// Starts a job on the page now, and reports its outcome whenever that comes.
    fn answer<T, Job: Future<Output = Result<T>> + Send + 'static>(
        &self,
        start: impl FnOnce(&Page) -> Job,
        event: impl FnOnce(Result<T, String>) -> ViewEvent + Send + 'static,
    ) {
        let (job, attachment) = (self.page.as_ref().map(start), self.attachment.clone());
        tokio::spawn(async move {
            let outcome = async { job.context("the browser has closed")?.await }.await;
            attachment.handle(event(outcome.map_err(|error| format!("{error:#}"))));
        });
    }

    async fn arrange(&self) {
        let Some(page) = &self.page else { return };
        let arranged = match self.shown {
            Some(placement) => page.show(placement).await,
            None => page.hide().await,
        };
        if let Err(error) = arranged {
            note(error.context("cannot place the window"));
        }
    }

    async fn load(&mut self, load: u64, url: &str, start_script: Option<&str>) -> Result<()> {
        if let Some(page) = &mut self.page
            && !matches!(timeout(HANG_LIMIT, page.prepare(start_script)).await, Ok(Ok(())))
        {
            self.close_browser().await;
        }
        if self.page.is_none() {
            let page = Page::open(&self.program, self.look).await?;
            self.page.insert(page).prepare(start_script).await?;
            self.arrange().await;
        }
        // Whatever has been announced by now is about the page that this one replaces.
        while let Some(event) =
            self.page.as_mut().and_then(|page| page.browser.events.try_recv().ok())
        {
            self.report(event);
        }
        self.reporter.begin(load);
        if let Some(page) = &self.page {
            page.devtools.tell("Page.navigate", json!({ "url": url }));
        }
        Ok(())
    }
}

fn attach_inbox(canvas: &Canvas) -> (Arc<Attachment>, mpsc::UnboundedReceiver<Effect>) {
    let (inbox, effects) = mpsc::unbounded_channel();
    (Arc::new(canvas.attach(Arc::new(Inbox(inbox)))), effects)
}
