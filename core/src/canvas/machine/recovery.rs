//! Keeps the target on screen through the background, new views, lost ports and crashes.

use std::time::Duration;

use url::Url;

use super::loading::TokenRetry;
use super::page::{Progress, Source};
use super::{Machine, Resolved, View};
use crate::canvas::error::{CanvasError, ErrorCode};
use crate::canvas::target::Target;

/// How many crashes within `CRASH_WINDOW` are followed by a reload. A page from the web that itself
/// crashed the process gets none.
const CRASH_RETRIES: usize = 2;
const CRASH_WINDOW: Duration = Duration::from_secs(60);

impl Machine {
    /// Asks for the target's address if the view needs the target and has no page.
    pub(super) fn restore_page(&mut self) {
        let is_asked = self.restoring.as_ref().is_some_and(|(_, target)| *target == self.target);
        if self.lacks_page() && (self.is_presented || self.command_needs_page()) && !is_asked {
            let target = self.target.clone();
            self.restoring = Some((self.request_address(target.clone()), target));
        }
    }

    pub(super) fn resolved(&mut self, request: u64, result: Result<Resolved, CanvasError>) {
        let Some((_, target)) = self.restoring.take_if(|(asked, _)| *asked == request) else {
            return self.resolved_for_command(request, result);
        };
        match result {
            // The view has got a page meanwhile, or no longer wants this one.
            _ if !self.lacks_page() || target != self.target => {}
            Ok(resolved) => self.load(request, resolved),
            Err(error) => {
                if !self.command_needs_page() {
                    self.report_problem(error.to_string());
                }
                self.failure = Some(error);
            }
        }
    }

    fn lacks_page(&self) -> bool {
        self.page().is_none() && self.failure.is_none() && self.check_available().is_ok()
    }

    pub(super) fn set_target(&mut self, target: Target) {
        if self.target != target || self.failure.is_some() {
            self.forget_page();
            self.failure = None;
            self.crashes.clear();
            self.token_retry = TokenRetry::Unused;
            self.target = target;
        }
        self.is_presented = true;
    }

    pub(super) fn set_enabled(&mut self, enabled: bool) {
        self.is_enabled = enabled;
        if !enabled {
            self.unload();
        }
    }

    pub(super) fn shut_down(&mut self) {
        self.is_shut_down = true;
        self.unload();
    }

    /// Going to the background closes the host's ports, which cuts off a page that is still
    /// loading. Such a page, or one that failed, is forgotten so that it loads again in the
    /// foreground.
    pub(super) fn set_foreground(&mut self, foreground: bool) {
        self.is_foreground = foreground;
        let is_loading = self.page().is_some_and(|page| page.progress != Progress::Finished);
        if !foreground && (is_loading || self.failure.is_some()) {
            self.forget_page();
        }
        self.failure.take_if(|_| self.view.as_ref().is_none_or(|view| view.page.is_none()));
    }

    /// Forgets a local page whose port has changed, since the old one may be another process's now.
    pub(super) fn port_at(&mut self, port: Option<u16>) {
        if self.page().is_some_and(|page| page.is_local() && page.url.port() != port) {
            self.forget_page();
            self.failure = None;
        }
    }

    /// A local page reloads by itself when its document changes. A PDF in a native viewer or
    /// another site's page does not, and nor can a local page turn into one of those.
    pub(super) fn document_changed(&mut self, was: &Target, now: Target, is_web_page: bool) {
        if self.target != *was {
            return;
        }
        match self.view.as_mut().and_then(|view| view.page.as_mut()) {
            Some(page)
                if is_web_page && page.is_local() && !page.is_pdf && self.failure.is_none() =>
            {
                if page.target == *was {
                    page.target = now.clone();
                }
            }
            _ => {
                self.forget_page();
                self.failure = None;
            }
        }
        self.target = now;
    }

    /// Takes the page off the screen and out of the view, and gives up its port.
    fn unload(&mut self) {
        if self.page().is_some()
            && let Ok(url) = Url::parse("about:blank")
        {
            let (target, source) = (Target::A2ui, Source::Web);
            self.load(
                0,
                Resolved { target, url, source, local_site: None, preferred_height: None },
            );
        }
        self.forget_page();
        (self.target, self.port, self.restoring, self.is_presented) =
            (Target::A2ui, None, None, false);
    }

    pub(super) fn process_gone(&mut self, crashed: bool) {
        let Some(view) = &mut self.view else { return };
        let page = view.page.take();
        *view = View {
            shown: view.shown,
            modal_open: view.modal_open,
            site: view.site.take(),
            ..View::default()
        };
        // In the background the system ends web processes whatever they show, so that is no crash.
        let Some(page) = page.filter(|_| self.is_foreground) else { return };
        self.crashes.retain(|at| self.now.saturating_sub(*at) < CRASH_WINDOW);
        self.crashes.push(self.now);
        let retries = if crashed && page.source == Source::Web { 0 } else { CRASH_RETRIES };
        if self.crashes.len() > retries {
            let target = std::mem::take(&mut self.target);
            let reason = format!("{target} ended the web process, so it is not loaded again");
            self.report_problem(&reason);
            (self.failure, self.port) =
                (Some(CanvasError::new(ErrorCode::LoadFailed, reason)), None);
        }
    }
}
