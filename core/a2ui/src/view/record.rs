//! Finds the record that a tap on a table's row or a chart's point means.

use std::sync::Arc;

use super::View;
use super::seen::Target;
use super::tap::{CHANGED, GONE, Tap};
use crate::model::is_same_record;
use crate::pointer;

impl View<'_> {
    /// `target` in the scope of the tapped record, as that was in the data that the user saw.
    /// The page names the record and not its position, so no sort since then can change it.
    pub(super) fn in_tapped_record(
        &self,
        tap: &Tap,
        target: &Target,
        has_steps: bool,
    ) -> Result<Target, &'static str> {
        let (find, name) = match (target.component.record_finder(), &tap.record) {
            (None, None) => return Ok(target.clone()),
            (Some(find), Some(name)) => (find, name),
            _ => return Err(GONE),
        };
        let seen = self.data_seen(tap, target)?;
        let mut then = self.resolver(target).ok_or(GONE)?;
        let current = std::mem::replace(&mut then.eval.data, seen.root());
        let scope = find(&mut then, name).ok_or(CHANGED)?;
        // The agent would look an index up in its own, newer list, and find another record.
        if target.component.uses_index {
            let widget = self.target(tap.node).ok_or(CHANGED)?;
            let now = self.resolver(&widget).and_then(|mut now| find(&mut now, name));
            if now.is_none_or(|now| now.index != scope.index) {
                return Err(CHANGED);
            }
        }
        // Local steps change the record as it is now. A list that was deleted and made again counts
        // its rows from the start, so the name alone does not prove that it is the same one.
        if (has_steps || target.component.uses_index) && scope.detached.is_none() {
            let now = scope.relocated(current).and_then(|now| pointer::lookup(current, &now.place));
            let records = pointer::lookup(seen.root(), &scope.place).zip(now);
            records.filter(|(then, now)| is_same_record(then, now)).ok_or(GONE)?;
        }
        Ok(Target { scope: Arc::new(scope), ..target.clone() })
    }
}
