//! Keeps a page of the gateway working when its token is replaced, as it is at each reconnect.

use url::Url;

use super::Machine;
use super::page::Source;
use crate::canvas::error::ErrorCode;
use crate::canvas::script;

/// How many dead tokens a page's links may still carry.
const MAX_EARLIER: usize = 8;

impl Machine {
    /// Takes note that the gateway's pages are now under `current`.
    pub(super) fn rebase(&mut self, current: &Url) {
        self.failure.take_if(|failure| failure.code() == ErrorCode::HostNotConfigured);
        let Some(view) = &mut self.view else { return };
        let Some(page) = &mut view.page else { return };
        let is_usable = page.usable_at().is_some_and(|at| at <= self.now);
        let Source::Gateway { base, earlier } = &mut page.source else { return };
        // Do nothing if the token is unchanged, or if the URL is another gateway's, whose token
        // this page must not learn.
        if base == current || base.join("..") != current.join("..") {
            return;
        }
        if !page.has_loaded && (!is_usable || self.failure.is_some()) {
            // The user has entered nothing yet, and the rest of the page would be refused under the
            // old token, so it is loaded again.
            self.failure = None;
            return self.forget_page();
        }
        // Keep the oldest token, because all that the page loaded at its start carries that one.
        if earlier.len() == MAX_EARLIER {
            earlier.remove(1);
        }
        earlier.push(std::mem::replace(base, current.clone()));
        view.committed = view.committed.take().map(|url| {
            let rest = earlier.iter().find_map(|dead| url.as_str().strip_prefix(dead.as_str()));
            rest.and_then(|rest| Url::parse(&format!("{current}{rest}")).ok()).unwrap_or(url)
        });
        if !page.is_pdf {
            let script = script::rebase(earlier, current);
            self.run_script(script);
        }
    }
}
