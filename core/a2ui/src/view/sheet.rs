//! Closes a modal once an event from its content is delivered, as after Confirm or Cancel.
//!
//! An agent may answer in the modal instead, with the next step or an error. The modal then stays
//! open, or opens again.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, SystemTime};

use super::tap::Tap;
use super::{NodeKey, View};
use crate::expr::Expr;
use crate::value::write_json;
use crate::widgets::Edit;

/// A change that comes later than this is no answer to the tap, and opens nothing.
const ANSWER_TIME: Duration = Duration::from_secs(60);

/// A modal in which the user has tapped.
pub(super) struct Sheet {
    modal: NodeKey,
    /// A hash of what the user could read in it at that time.
    content: u64,
    tapped_at: SystemTime,
    /// The engine's revision when `content` was last found unchanged.
    revision: u64,
}

impl Sheet {
    pub fn is_over(&self, now: SystemTime) -> bool {
        !now.duration_since(self.tapped_at).is_ok_and(|age| age <= ANSWER_TIME)
    }
}

impl View<'_> {
    /// The modal that a delivered `tap` is to close.
    pub(super) fn sheet_around(&mut self, tap: &Tap) -> Option<Sheet> {
        self.refresh();
        // A tap on the trigger of an inner modal has its answer in that one.
        let (modal, _) = self
            .state()
            .forest
            .modals_above(tap.node)
            .next()
            .filter(|(_, is_content)| *is_content)?;
        let is_bound = matches!(self.target(modal)?.component.prop("open"), Some(Expr::Binding(_)));
        let (content, revision) = (self.content_hash(modal), self.engine.revision);
        (!is_bound).then_some(Sheet { modal, content, tapped_at: tap.at, revision })
    }

    pub(super) fn close_sheet(&mut self, sheet: Sheet) {
        self.refresh();
        let is_open = self.state().forest.is_open(sheet.modal);
        if is_open && self.content_hash(sheet.modal) == sheet.content {
            self.edit(sheet.modal, Edit::Flag(false));
            self.state_mut().closed_sheet = Some(sheet);
        }
    }

    /// Opens the modal that a tap closed if the agent has changed its content. True if it did.
    pub(super) fn reopen_sheet(&mut self) -> bool {
        let revision = self.engine.revision;
        let unchecked = self.state_mut().closed_sheet.take_if(|sheet| sheet.revision != revision);
        let Some(sheet) = unchecked else { return false };
        if self.content_hash(sheet.modal) == sheet.content {
            self.state_mut().closed_sheet = Some(Sheet { revision, ..sheet });
            return false;
        }
        self.edit(sheet.modal, Edit::Flag(true)).is_some()
    }

    pub(crate) fn close_top_modal(&mut self) -> bool {
        self.refresh();
        let closed = self.state().top_modal().and_then(|modal| self.edit(modal, Edit::Flag(false)));
        self.refresh();
        closed.is_some()
    }

    /// The values of fields are left out, because an agent clears a form when it is done with it. So
    /// are figures, because a count or a live reading changes without being an answer.
    fn content_hash(&self, modal: NodeKey) -> u64 {
        let forest = &self.state().forest;
        let content = forest.node(modal).and_then(|(_, node)| node.children.get(1));
        let (mut hasher, mut json) = (DefaultHasher::new(), Vec::new());
        let mut pending = Vec::from_iter(content);
        while let Some((_, node)) = pending.pop().and_then(|key| forest.node(*key)) {
            let (props, widget) = (&node.props, &node.props.widget);
            if props.hidden {
                continue;
            }
            json.clear();
            match widget.shown() {
                Some(_) => write_json(&mut json, &(widget.name(), widget.label())),
                None => write_json(&mut json, &(widget.name(), widget)),
            }
            write_json(&mut json, &props.problems.first().filter(|_| props.touched));
            json.retain(|byte| !byte.is_ascii_digit() && !b".,-".contains(byte));
            json.hash(&mut hasher);
            pending.extend(&node.children);
        }
        hasher.finish()
    }
}
