//! Frees components that nothing leads to any more, so that an agent can redraw a card with fresh
//! ids for ever. Agents do name old components again, so the newest of them are kept.

use std::collections::VecDeque;

use super::Surface;
use crate::limits;
use crate::value::Str;

#[derive(Default)]
pub(super) struct Garbage {
    /// The ids that replaced parents named, oldest first. Many are still in use. A component that no
    /// parent has named yet is never freed, because a stream may send children first.
    pub former_children: VecDeque<Str>,
    /// The memory that the components took after the last collection.
    bytes_after_last: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    Unseen,
    Kept,
    Freed,
}

impl Surface {
    /// Collects once the components have doubled, so the work stays in proportion to what was sent.
    pub(super) fn collect_garbage(&mut self) {
        let bytes = self.component_bytes + self.garbage.former_children.len() * size_of::<Str>();
        let last = self.garbage.bytes_after_last;
        let is_due = bytes > last + last.clamp(2 * limits::UNUSED_BYTES, 4 * limits::UNUSED_BYTES);
        if !is_due || self.has_overlay() || self.garbage.former_children.is_empty() {
            return;
        }
        let mut marks = vec![Mark::Unseen; self.components.len()];
        self.header.root.iter().for_each(|root| _ = self.mark(root, &mut marks, Mark::Kept));
        let (mut spare_bytes, mut spare) = (0, VecDeque::new());
        for id in std::mem::take(&mut self.garbage.former_children).into_iter().rev() {
            let mark = if spare_bytes < limits::UNUSED_BYTES { Mark::Kept } else { Mark::Freed };
            let bytes = self.mark(&id, &mut marks, mark);
            if mark == Mark::Kept && bytes > 0 {
                spare_bytes += bytes;
                spare.push_front(id);
            }
        }
        // What still waits for its parent keeps its own children.
        for position in 0..marks.len() {
            if marks[position] == Mark::Unseen {
                self.mark(&self.components[position].id, &mut marks, Mark::Kept);
            }
        }
        let mut marks = marks.into_iter();
        self.components.retain(|_, _| marks.next() == Some(Mark::Kept));
        let components = &self.components;
        self.component_bytes = components.values().map(|component| component.bytes()).sum();
        self.garbage = Garbage { former_children: spare, bytes_after_last: self.component_bytes };
        self.seeding.retain(|(_, id)| components.contains_key(id));
        self.time_pickers.retain(|_, id| components.contains_key(id));
        self.input.local.retain(|key, _| components.contains_key(&key.component));
        self.input.touched.retain(|key, _| components.contains_key(&key.component));
        self.estimate = None;
    }

    /// Gives `top` and all below it the `mark`, unless they are kept already. Returns their bytes.
    fn mark(&self, top: &Str, marks: &mut [Mark], mark: Mark) -> usize {
        let (mut pending, mut bytes) = (vec![top], 0);
        while let Some(id) = pending.pop() {
            let Some((position, _, component)) = self.components.get_full(id) else { continue };
            if marks[position] != Mark::Kept
                && std::mem::replace(&mut marks[position], mark) != mark
            {
                bytes += component.bytes();
                component.each_child(|child, _| pending.push(child));
            }
        }
        bytes
    }
}
