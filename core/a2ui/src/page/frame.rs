//! What the core sends to a page.

use super::{Due, PageId};
use crate::engine::Engine;
use crate::eval::{Open, Purpose, Runner};
use crate::value::{Str, Value};
use crate::view::write_member;

/// While this many frames are on their way, changes merge instead of queueing.
const FRAMES_IN_FLIGHT: u64 = 2;
/// A hidden page applies frames and paints none, so only the latest are remembered.
const UNPAINTED_FRAMES: usize = 64;

impl Engine {
    /// All that has changed since the last frame, as JSON. `None` if nothing has, or the page is behind.
    #[doc(hidden)]
    pub fn next_frame(&mut self, id: PageId) -> Option<String> {
        let page = self.pages.get(&id).filter(|page| page.connected)?;
        let resumes = matches!(page.due, Due::Whole | Due::Fresh);
        (resumes || page.frame - page.applied < FRAMES_IN_FLIGHT).then(|| self.take_frame(id))?
    }

    pub(super) fn setting(&self) -> (Str, Str, usize) {
        let notice = if self.model.shown().next().is_some() { "" } else { &self.notice };
        (self.env.locale.language.clone(), notice.into(), self.env.catalogs.registered().len())
    }

    pub(super) fn take_frame(&mut self, id: PageId) -> Option<String> {
        self.settle(id);
        let setting = self.setting();
        let page = self.pages.get_mut(&id)?;
        let runs_here = |open: &Open| match open.purpose {
            Purpose::Tap { page, .. } => page == id,
            _ => true,
        };
        for (call, open) in self.env.calls.open.iter_mut() {
            if page.connected && open.runner == Runner::AnyPage && runs_here(open) {
                open.runner = Runner::Page(id);
                let function = &open.request.function;
                let (catalog, name) =
                    (function.module.unwrap_or_default().into(), function.name.as_str().into());
                let call = Value::Number((*call).into());
                page.send(
                    "calls",
                    Value::map([
                        ("id", call),
                        ("catalog", catalog),
                        ("name", name),
                        ("args", open.request.args.clone()),
                    ]),
                );
            }
        }
        let has_extras = page.extras.iter().any(|extra| extra.frame.is_none());
        let unchanged =
            page.view.patch.is_empty() && page.seq == page.acked && page.setting == setting;
        if page.due == Due::Changes && unchanged && !has_extras {
            return None;
        }
        let due = std::mem::replace(&mut page.due, Due::Changes);
        let whole = matches!(due, Due::Whole | Due::Fresh);
        (page.frame, page.acked) = (page.frame + 1, page.seq);
        if page.unpainted.len() == UNPAINTED_FRAMES {
            page.unpainted.pop_front();
        }
        page.unpainted.push_back((page.frame, self.revision));

        let mut out = format!(r#"{{"frame":{},"ack":{}"#, page.frame, page.seq).into_bytes();
        for (key, _) in
            [("whole", whole), ("fresh", due == Due::Fresh)].iter().filter(|(_, on)| *on)
        {
            write_member(&mut out, key, &true);
        }
        if whole || page.setting != setting {
            write_member(&mut out, "lang", &setting.0);
            write_member(
                &mut out,
                "dir",
                &if self.env.locale.is_right_to_left() { "rtl" } else { "ltr" },
            );
            write_member(&mut out, "notice", &setting.1);
            write_member(&mut out, "catalogs", &setting.2);
            page.setting = setting;
        }
        page.view.write_patch(whole, &mut out);
        for list in ["statuses", "calls", "replies"].into_iter().filter(|_| has_extras) {
            let unsent =
                page.extras.iter().filter(|extra| extra.list == list && extra.frame.is_none());
            let values: Vec<_> = unsent.map(|extra| &extra.value).collect();
            if !values.is_empty() {
                write_member(&mut out, list, &values);
            }
        }
        page.extras.iter_mut().for_each(|extra| _ = extra.frame.get_or_insert(page.frame));
        out.push(b'}');
        String::from_utf8(out).ok()
    }
}
