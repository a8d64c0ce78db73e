//! Adapts [views](crate::view) to Easel's web page: patches become numbered JSON frames, and the
//! page's messages become input. It survives lost sockets, and does no I/O itself.
//!
//! The protocol is private to Easel, whose page is compiled into `easel-core`, and may change in
//! any release. `docs/architecture.md` describes it.

mod frame;
mod message;
#[cfg(test)]
mod typescript;

use std::collections::VecDeque;
use std::time::SystemTime;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use self::frame::{Frame, Outbox};
use self::message::PageMessage;
use crate::engine::Engine;
use crate::limits;
use crate::report::Error;
use crate::view::{PatchId, Selection, ViewId};

/// How many pages without a socket keep their view. An older one starts afresh if it comes back.
const RESUMABLE_PAGES: usize = 8;
/// While this many frames are on their way, further changes merge into the next one.
const FRAMES_IN_FLIGHT: u64 = 2;
/// A hidden page applies frames and paints none, so only the latest are remembered.
const UNPAINTED_FRAMES: usize = 64;
/// A page that has left this many statuses, calls and replies unacknowledged is no longer heard.
const UNACKNOWLEDGED: usize = 2 * limits::CALLS;

/// Names one load of the page. Whoever serves the page picks it at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PageId(pub u64);

/// The pages that show one selection of an engine's surfaces. Give every call the same engine.
#[derive(Default)]
pub struct Pages {
    selection: Selection,
    /// Oldest first.
    pages: IndexMap<PageId, Page, RandomState>,
}

/// What the next frame must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Due {
    /// What has changed. If nothing has, there is no frame.
    Changes,
    /// The same, but even an empty frame is sent, because the page's word of its paint was lost.
    AnyFrame,
    /// The whole view, because the page has missed a frame.
    Whole,
    /// The whole view, for a page whose node keys are those of a view that has been closed.
    Fresh,
}

struct Page {
    view: ViewId,
    is_connected: bool,
    due: Due,
    sent_frame: u64,
    applied_frame: u64,
    /// Until the page has applied this frame, its messages name the nodes of a closed view.
    first_frame_of_view: u64,
    /// How far the numbers of frames are ahead of those of the view's patches.
    frame_offset: u64,
    /// Each frame that is not painted yet, with the engine's revision that it shows.
    unpainted: VecDeque<(u64, u64)>,
    painted_revision: Option<u64>,
    /// The number of the latest message that was handled, and of the latest that a frame confirmed.
    handled_seq: u64,
    acknowledged_seq: u64,
    outbox: Outbox,
}

impl Pages {
    /// No pages yet. Each will show the surfaces of `selection`.
    pub fn new(selection: Selection) -> Self {
        Self { selection, pages: IndexMap::default() }
    }

    /// Opens a view for a page that is about to load, and returns the frame to put into its HTML.
    pub fn open(&mut self, engine: &mut Engine, id: PageId) -> String {
        let frame = self.add(engine, id).take_frame(engine);
        self.disconnect(engine, id);
        frame.unwrap_or_default()
    }

    /// The page's socket has opened, and the latest frame that the page has is `applied_frame`.
    pub fn connect(&mut self, engine: &mut Engine, id: PageId, applied_frame: u64) {
        // Frame numbers go on from the page's, and must stay exact as JavaScript numbers.
        let applied_frame = applied_frame.min(1 << 52);
        if !self.pages.contains_key(&id) {
            let page = self.add(engine, id);
            (page.sent_frame, page.first_frame_of_view) = (applied_frame, applied_frame + 1);
            page.frame_offset = applied_frame;
        }
        let page = &mut self.pages[&id];
        page.is_connected = true;
        engine.view(page.view).into_iter().for_each(|mut view| view.connect());
        page.note_applied(applied_frame);
        page.outbox.resend_all();
        page.due = match page.applied_frame {
            applied if applied < page.first_frame_of_view => Due::Fresh,
            applied if applied < page.sent_frame => Due::Whole,
            _ if page.unpainted.is_empty() => page.due,
            _ => Due::AnyFrame,
        };
    }

    /// The page's socket has closed. Its view stays open, so that the page can resume.
    pub fn disconnect(&mut self, engine: &mut Engine, id: PageId) {
        let Some(page) = self.pages.get_mut(&id) else { return };
        page.is_connected = false;
        engine.view(page.view).into_iter().for_each(|mut view| view.disconnect());
        self.forget_old_pages(engine);
    }

    /// The view that a page shows, which the engine's events name.
    pub fn view_id(&self, id: PageId) -> Option<ViewId> {
        self.pages.get(&id).map(|page| page.view)
    }

    /// A view that names the device's file at this unscoped path, which the pages may then load.
    pub fn view_naming_file(&self, engine: &mut Engine, path: &str) -> Option<ViewId> {
        let mut newest_first = self.pages.values().rev().map(|page| page.view);
        newest_first.find(|id| engine.view(*id).is_some_and(|mut view| view.names_file(path)))
    }

    /// Closes the view of every page.
    pub fn close_all(&mut self, engine: &mut Engine) {
        self.pages.drain(..).for_each(|(_, page)| engine.close_view(page.view));
    }

    /// The next frame for a connected page. `None` if nothing has changed, or the page is behind.
    pub fn next_frame(&mut self, engine: &mut Engine, id: PageId) -> Option<String> {
        let page = self.pages.get_mut(&id).filter(|page| page.is_connected)?;
        let is_behind = page.sent_frame - page.applied_frame >= FRAMES_IN_FLIGHT;
        (!is_behind || matches!(page.due, Due::Whole | Due::Fresh))
            .then(|| page.take_frame(engine))?
    }

    /// Handles one message from a page's socket. `now` becomes the timestamp of an action.
    pub fn receive(
        &mut self,
        engine: &mut Engine,
        id: PageId,
        text: &str,
        now: SystemTime,
    ) -> Result<(), Error> {
        let (message, on_frame) = PageMessage::parse(text)?;
        let page = self.pages.get_mut(&id).ok_or_else(|| Error::invalid("the page is not open"))?;
        let Some(mut view) = engine.view(page.view) else { return Ok(()) };
        page.outbox.statuses.extend(view.take_statuses());
        match (&message, message.seq()) {
            (PageMessage::Applied { frame } | PageMessage::Painted { frame }, _) => {
                page.note_applied(*frame);
                view.acknowledge(page.patch((*frame).min(page.applied_frame)));
                if matches!(message, PageMessage::Painted { .. }) {
                    page.note_painted(*frame);
                }
            }
            _ if page.applied_frame < page.first_frame_of_view => {}
            // After a reconnect the page sends again all that was not acknowledged.
            (_, Some(seq)) if seq <= page.handled_seq => {}
            (_, Some(_)) if page.outbox.len() > UNACKNOWLEDGED => {
                return Err(Error::invalid("the page does not take its frames"));
            }
            (PageMessage::Recover { seq, page: earlier, message }, _) => {
                page.handled_seq = *seq;
                let is_edit = PageMessage::parse(message)?.0.is_edit();
                if let Some(earlier) = earlier.parse().ok().map(PageId).filter(|_| is_edit) {
                    // The earlier page may have been forgotten, and its edit is then lost.
                    _ = self.receive(engine, earlier, message, now);
                }
            }
            (_, seq) => {
                page.handled_seq = seq.unwrap_or(page.handled_seq);
                let seen = page.patch(on_frame.unwrap_or(page.applied_frame));
                let reply = message.carry_out(engine, (page.view, seen), &self.selection, now);
                page.outbox.replies.extend(reply);
            }
        }
        Ok(())
    }

    /// The latest [`Engine::revision`] that the page is known to have on screen.
    pub fn painted_revision(&mut self, engine: &mut Engine, id: PageId) -> Option<u64> {
        let page = self.pages.get_mut(&id)?;
        // A change that alters nothing on screen needs no frame, and so counts as painted.
        let is_idle = page.is_connected && page.unpainted.is_empty() && page.due == Due::Changes;
        if is_idle && engine.view(page.view).is_some_and(|mut view| !view.has_changes()) {
            page.painted_revision = Some(engine.revision());
        }
        page.painted_revision
    }

    fn add(&mut self, engine: &mut Engine, id: PageId) -> &mut Page {
        let page = Page {
            view: engine.open_view(self.selection.clone()),
            is_connected: false,
            due: Due::Whole,
            sent_frame: 0,
            applied_frame: 0,
            first_frame_of_view: 0,
            frame_offset: 0,
            unpainted: VecDeque::new(),
            painted_revision: None,
            handled_seq: 0,
            acknowledged_seq: 0,
            outbox: Outbox::default(),
        };
        if let Some(replaced) = self.pages.insert(id, page) {
            engine.close_view(replaced.view);
        }
        &mut self.pages[&id]
    }

    fn forget_old_pages(&mut self, engine: &mut Engine) {
        let idle = self.pages.iter().rev().filter(|(_, page)| !page.is_connected);
        let mut bytes = 0;
        let older = idle.skip(1).enumerate().filter(|(count, (_, page))| {
            bytes += engine.view(page.view).map_or(0, |view| view.memory());
            count + 1 >= RESUMABLE_PAGES || bytes > limits::IDLE_VIEW_BYTES
        });
        for id in older.map(|(_, (id, _))| *id).collect::<Vec<_>>() {
            self.pages.shift_remove(&id).inspect(|page| engine.close_view(page.view));
        }
    }
}

impl Page {
    /// The patch that a frame carried.
    fn patch(&self, frame: u64) -> PatchId {
        PatchId(frame.saturating_sub(self.frame_offset))
    }

    fn note_applied(&mut self, frame: u64) {
        self.applied_frame = self.applied_frame.max(frame.min(self.sent_frame));
        self.outbox.acknowledge(self.applied_frame);
    }

    fn note_painted(&mut self, frame: u64) {
        while let Some((_, revision)) = self.unpainted.pop_front_if(|(sent, _)| *sent <= frame) {
            self.painted_revision = self.painted_revision.max(Some(revision));
        }
    }

    fn take_frame(&mut self, engine: &mut Engine) -> Option<String> {
        let mut view = engine.view(self.view)?;
        let has_changes = view.has_changes();
        self.outbox.statuses.extend(view.take_statuses());
        if self.is_connected {
            self.outbox.calls.extend(view.take_calls());
        }
        let has_news =
            has_changes || self.outbox.has_unsent() || self.handled_seq != self.acknowledged_seq;
        let due = std::mem::replace(&mut self.due, Due::Changes);
        if due == Due::Changes && !has_news {
            return None;
        }
        let whole = matches!(due, Due::Whole | Due::Fresh);
        if whole {
            view.resend_all();
        }
        self.sent_frame += 1;
        self.acknowledged_seq = self.handled_seq;
        let frame = Frame::new(self.sent_frame, view.take_patch(), &mut self.outbox);
        let json =
            Frame { ack: self.handled_seq, whole, fresh: due == Due::Fresh, ..frame }.to_json();
        if self.unpainted.len() == UNPAINTED_FRAMES {
            self.unpainted.pop_front();
        }
        self.unpainted.push_back((self.sent_frame, engine.revision()));
        Some(json)
    }
}
