//! Keeps the target on screen through the background, new views, lost ports and crashes.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::machine::{Machine, Shared, View};
use super::page::{Page, Progress, Source};
use super::resolve::{Place, Resolved};
use super::target::Target;
use super::{CanvasError, ErrorCode};
use crate::lock;

/// A page of this host or the gateway is loaded again after this many crashes in `CRASH_WINDOW`.
const CRASH_RETRIES: usize = 2;
const CRASH_WINDOW: Duration = Duration::from_secs(60);

impl Shared {
    /// Loads the target in the background if it belongs on screen and the view has lost it.
    pub fn restore(self: &Arc<Self>) {
        if !self.read(|machine| machine.presented && machine.page().is_none()) {
            return;
        }
        let shared = Arc::clone(self);
        self.host.runtime().spawn(async move {
            if let Err(error) = shared.ensure_page().await {
                shared.update(|machine| machine.report_problem(error.to_string()));
            }
        });
    }

    /// The host's ports are open while any of its canvases is in the foreground.
    pub fn set_foreground(self: &Arc<Self>, foreground: bool) {
        let mut canvases = lock(self.host.foreground_canvases());
        if self.read(|machine| machine.shut_down || machine.foreground == foreground) {
            return;
        }
        let resumed = if foreground { self.host.resume() } else { Ok(()) };
        *canvases = if foreground { *canvases + 1 } else { *canvases - 1 };
        self.change(|machine| machine.foreground = foreground);
        if *canvases == 0 {
            self.host.suspend();
        }
        self.foreground.send_if_modified(|now| std::mem::replace(now, foreground) != foreground);
        drop(canvases);
        self.update(|machine| {
            if let Err(error) = resumed {
                machine.report_problem(error.to_string());
            }
            machine.forget_stale_page();
        });
        self.restore();
    }

    /// Takes the page off the screen and out of the view, and closes its port.
    pub fn unload(self: &Arc<Self>, machine: &mut Machine) {
        if machine.page().is_some()
            && let Ok(blank) = Url::parse("about:blank")
        {
            let place = Place::Web(blank);
            let target = Target::A2ui;
            _ = self.load(machine, Resolved { target, place, preferred_height: None });
        }
        machine.forget_page();
        machine.target = Target::A2ui;
        machine.showing = None;
        machine.presented = false;
    }

    pub fn shutdown(self: &Arc<Self>) {
        let mut canvases = lock(self.host.foreground_canvases());
        self.change(|machine| {
            let was_live = !std::mem::replace(&mut machine.shut_down, true);
            *canvases -= usize::from(was_live && machine.foreground);
        });
        drop(canvases);
        // The app's objects are dropped outside the lock, as they may call back in.
        let listener = self.update(|machine| {
            self.unload(machine);
            machine.modal_watch.take().inspect(|watch| watch.abort());
            machine.listener.take()
        });
        let rest = self.update(|machine| {
            (machine.view.take(), machine.agent.take(), std::mem::take(&mut machine.unreported))
        });
        drop((listener, rest));
    }
}

impl Machine {
    /// Forgets a page that the background has cut off, or whose port now belongs to someone else.
    pub fn forget_stale_page(&mut self) {
        let origin = self.showing.as_ref().map(|showing| showing.origin());
        let cut_off = |page: &Page| page.progress != Progress::Finished || self.failure.is_some();
        let moved = |page: &Page| Some(page.url.origin().ascii_serialization()) != origin;
        let stale = self.page().is_some_and(|page| {
            (!self.foreground && cut_off(page)) || (page.is_local() && moved(page))
        });
        if stale {
            self.forget_page();
        }
        if self.page().is_none() {
            self.failure = None;
        }
    }

    pub fn process_gone(&mut self, crashed: bool, now: Duration) {
        let Some(view) = &mut self.view else { return };
        let page = view.page.take();
        let blank = View::new(view.id, Arc::clone(&view.web_view));
        *view = View { shown: view.shown, modal_open: view.modal_open, ..blank };
        let Some(page) = page else { return };
        // In the background, the system ends web processes whatever they show.
        if !self.foreground {
            return;
        }
        self.crashes.retain(|at| now.saturating_sub(*at) < CRASH_WINDOW);
        self.crashes.push(now);
        let retries = if crashed && page.source == Source::Web { 0 } else { CRASH_RETRIES };
        if self.crashes.len() > retries {
            let target = std::mem::take(&mut self.target);
            let reason = format!("{target} ended the web process, so it is not loaded again");
            self.report_problem(&reason);
            self.failure = Some(CanvasError::new(ErrorCode::LoadFailed, reason));
            self.showing = None;
        }
    }
}
