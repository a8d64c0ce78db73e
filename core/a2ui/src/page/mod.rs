//! The engine's side of each open page. `docs/architecture.md` describes the frames.

mod frame;
mod input;
mod receive;
mod tap;

use std::collections::VecDeque;

use crate::engine::Engine;
use crate::eval::{Purpose, Runner};
use crate::problem::fault_in;
use crate::value::{Str, Value};
use crate::view::View;
use tap::Tap;

/// Pages that are kept for a reconnect. Older ones start afresh.
const RESUMABLE_PAGES: usize = 8;

/// Names one load of the A2UI page. Whoever serves the page picks it at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PageId(pub u64);

/// What the next frame must bring.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Due {
    Changes,
    /// A frame, even an empty one, for the page to acknowledge.
    Anything,
    #[default]
    Whole,
    /// The whole view, to a page that holds another view's keys.
    Fresh,
}

/// A status, reply or call. It is sent again if the frame that carried it is lost.
struct Extra {
    list: &'static str,
    value: Value,
    frame: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Page {
    pub view: View,
    connected: bool,
    due: Due,
    /// The latest frame sent, and the latest that the page has applied.
    frame: u64,
    applied: u64,
    /// Until the page has applied this frame, what it sends is about another view's keys.
    first_own_frame: u64,
    /// Each frame that is not painted yet, with the revision that it shows.
    unpainted: VecDeque<(u64, u64)>,
    painted_revision: u64,
    /// The latest numbered message handled, and the latest acknowledged.
    seq: u64,
    acked: u64,
    /// The language, notice and number of catalogs that the page has.
    setting: (Str, Str, usize),
    extras: Vec<Extra>,
    /// Taps whose context awaits a function's answer.
    waiting_taps: Vec<Tap>,
}

impl Page {
    fn send(&mut self, list: &'static str, value: Value) {
        self.extras.push(Extra { list, value, frame: None });
    }

    fn note_applied(&mut self, frame: u64) {
        self.applied = self.applied.max(frame.min(self.frame));
        self.extras.retain(|extra| extra.frame.is_none_or(|frame| frame > self.applied));
    }
}

impl Engine {
    /// Starts a view for a page that is about to load, and returns its first frame.
    #[doc(hidden)]
    pub fn open_page(&mut self, id: PageId) -> String {
        self.add_page(id, Page::default());
        self.take_frame(id).unwrap_or_default()
    }

    /// The page's socket is open, and the latest frame that it has applied is `applied_frame`.
    #[doc(hidden)]
    pub fn connect(&mut self, id: PageId, applied_frame: u64) {
        // Frame numbers go on from the page's, and must stay exact as JavaScript numbers.
        let applied_frame = applied_frame.min(1 << 52);
        let Some(page) = self.pages.get_mut(&id) else {
            let (frame, applied, first_own_frame) =
                (applied_frame, applied_frame, applied_frame + 1);
            return self.add_page(
                id,
                Page {
                    connected: true,
                    due: Due::Fresh,
                    frame,
                    applied,
                    first_own_frame,
                    ..Page::default()
                },
            );
        };
        page.connected = true;
        page.note_applied(applied_frame);
        page.extras.iter_mut().for_each(|extra| extra.frame = None);
        page.due = match page.applied {
            applied if applied < page.first_own_frame => Due::Fresh,
            applied if applied < page.frame => Due::Whole,
            _ if page.unpainted.is_empty() => page.due,
            _ => Due::Anything,
        };
    }

    /// The page's socket has closed. Its view is kept, so that it can resume.
    #[doc(hidden)]
    pub fn disconnect(&mut self, id: PageId) {
        let Some(page) = self.pages.get_mut(&id) else { return };
        page.connected = false;
        // A binding's call has no effect, so another page may run it again.
        let open = self.env.calls.open.values_mut();
        let orphaned = open.filter(|open| {
            open.runner == Runner::Page(id) && matches!(open.purpose, Purpose::Binding)
        });
        orphaned.for_each(|open| open.runner = Runner::AnyPage);
        self.forget_old_pages();
    }

    /// Tells the page whether its action was delivered.
    pub fn report_status(&mut self, id: PageId, action_id: &str, outcome: Result<(), String>) {
        let (ok, error) = (outcome.is_ok(), outcome.err().unwrap_or_default());
        let status =
            Value::map([("id", action_id.into()), ("ok", ok.into()), ("error", error.into())]);
        self.pages.entry(id).and_modify(|page| page.send("statuses", status));
    }

    /// The latest [`revision`](Self::revision) that the page is known to have on screen.
    pub fn painted_revision(&mut self, id: PageId) -> u64 {
        self.settle(id);
        let (setting, revision) = (self.setting(), self.revision);
        let Some(page) = self.pages.get_mut(&id) else { return 0 };
        let up_to_date =
            page.due == Due::Changes && page.view.patch.is_empty() && page.setting == setting;
        if page.connected && page.unpainted.is_empty() && up_to_date {
            page.painted_revision = revision;
        }
        page.painted_revision
    }

    fn add_page(&mut self, id: PageId, page: Page) {
        self.pages.insert(id, page);
        self.forget_old_pages();
    }

    fn forget_old_pages(&mut self) {
        let idle = || self.pages.iter().filter(|(_, page)| !page.connected).map(|(id, _)| *id);
        if let Some(oldest) = idle().next().filter(|_| idle().count() > RESUMABLE_PAGES) {
            self.pages.shift_remove(&oldest);
            self.fail_calls("the page was closed", |open| open.runner == Runner::Page(oldest));
        }
    }

    /// Brings the page's view up to date, and does what that asks for.
    fn settle(&mut self, id: PageId) {
        self.retract_abandoned_drafts();
        let Some(page) = self.pages.get_mut(&id) else { return };
        page.view.settle(&self.model, &self.env);
        let requests = std::mem::take(&mut page.view.patch.requests);
        for (surface, component, reason) in std::mem::take(&mut page.view.patch.faults) {
            self.report_fault(&surface, fault_in(&component, &reason));
        }
        self.request_values(requests);
    }
}
