//! The latest changes to the data, for as long as a screen may still show what came before them.
//! With these, a tap is evaluated on the data that the user saw.

use std::collections::VecDeque;

use super::data::{Data, Written};
use super::rows::{own_record, place_of};
use crate::limits;
use crate::pointer::Path;
use crate::value::{Str, Value};
use crate::view::ViewId;

#[derive(Default)]
pub(crate) struct History {
    /// Oldest first, each with the engine's revision after it, its surface and its size.
    steps: VecDeque<(u64, Str, usize, Step)>,
    bytes: usize,
    /// Steps up to this revision may be missing.
    forgotten: u64,
}

pub(crate) enum Step {
    Write(Written),
    Edit(Written, Box<Replay>),
    /// The surface was deleted, and had this data.
    Deletion(Data),
}

/// What it takes to make a user's edit again on older data.
pub(crate) struct Replay {
    pub view: ViewId,
    /// The identity of the input's scope.
    pub row: Str,
    pub path: Path,
    pub value: Value,
    pub numbers_make_lists: bool,
}

impl History {
    pub(crate) fn record(&mut self, revision: u64, surface: &Str, step: Step) {
        let bytes = size_of::<(u64, Str, usize, Step)>()
            + match &step {
                Step::Write(written) => written.replaced_bytes,
                Step::Edit(written, replay) => written.replaced_bytes + replay.value.bytes(),
                Step::Deletion(data) => data.bytes(),
            };
        self.bytes += bytes;
        self.steps.push_back((revision, surface.clone(), bytes, step));
        while self.bytes > limits::HISTORY_BYTES {
            self.forget_through(self.steps[0].0);
        }
    }

    pub(crate) fn forget_through(&mut self, revision: u64) {
        self.forgotten = self.forgotten.max(revision);
        while let Some((_, _, bytes, _)) = self.steps.pop_front_if(|step| step.0 <= revision) {
            self.bytes -= bytes;
        }
    }

    pub(crate) fn has_deletion_since(&self, surface: &str, revision: u64) -> bool {
        let mut since = self.steps.iter().filter(|(at, id, ..)| *at > revision && id == surface);
        since.any(|(.., step)| matches!(step, Step::Deletion(_)))
    }

    /// A copy of a surface's `data` as it was at `revision`, with the edits that the user of `view`
    /// has made since. `None` if that is too long ago.
    pub(crate) fn rewind(
        &self,
        surface: &str,
        data: &Data,
        revision: u64,
        view: ViewId,
    ) -> Option<Data> {
        let since = self.steps.iter().filter(|(at, id, ..)| *at > revision && id == surface);
        let mut past = (self.forgotten <= revision).then(|| data.clone())?;
        for (.., step) in since.clone().rev() {
            match step {
                Step::Write(written) | Step::Edit(written, _) => past.undo(written.clone()),
                Step::Deletion(data) => past = data.clone(),
            }
        }
        for (.., step) in since {
            if let Step::Edit(_, edit) = step
                && edit.view == view
            {
                let row = place_of(own_record(&edit.row), past.root())?;
                let (place, _) = edit.path.resolve(&row, past.root(), |_| {});
                past.set(&place, edit.value.clone(), edit.numbers_make_lists).ok()?;
            }
        }
        Some(past)
    }
}
