//! An upper bound on a surface's weight, which a stream keeps up to date at the cost of each message
//! alone. Only when the bound passes a limit is the whole tree checked.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::topology::{Expansion, misplaced};
use super::{Component, Scope, Surface};
use crate::catalog::ComponentType;
use crate::limits;
use crate::pointer::{self, Path};
use crate::value::Str;

#[derive(Default)]
pub(super) struct Estimate {
    /// In kilobytes of a page's memory.
    pub weight: u64,
    /// For each id that the root leads to, whether or not it is defined.
    placements: HashMap<Str, Placement>,
    /// For each list that is not inside a row's own data: its row components, and how often each is
    /// shown for one row.
    lists: BTreeMap<Str, HashMap<Str, u64>>,
    /// The links that have been followed.
    pub steps: i64,
}

/// Where in the tree a component may be.
#[derive(Clone)]
struct Placement {
    /// The most nodes that it may have.
    copies: u64,
    depth: usize,
    is_in_row: bool,
    /// The kind of its parents. `None` for the root, and for one that has parents of several kinds.
    parent: Option<Arc<ComponentType>>,
}

/// Only a check of the whole tree can tell whether a change is allowed.
pub(super) struct Doubt;

impl Estimate {
    /// For a surface that has just passed its check with this `weight`.
    pub fn of(surface: &Surface, weight: u64) -> Self {
        let mut estimate = Self::default();
        let top = Placement { copies: 1, depth: 1, is_in_row: false, parent: None };
        surface
            .header
            .root
            .iter()
            .for_each(|root| _ = estimate.place(surface, root, top.clone(), u64::MAX));
        Self { weight, ..estimate }
    }

    /// Whether the root leads, or has led, to this id.
    pub fn is_placed(&self, id: &str) -> bool {
        self.placements.contains_key(id)
    }

    /// Adds what `new` has that `old` had not.
    pub fn add_component(
        &mut self,
        surface: &Surface,
        old: Option<&Component>,
        new: &Component,
        most: u64,
    ) -> Result<(), Doubt> {
        let Some(placement) = self.placements.get(&new.id).cloned() else { return Ok(()) };
        let old = old.filter(|old| Arc::ptr_eq(&old.kind, &new.kind));
        if old.is_none() {
            let fits = |parent: &Arc<ComponentType>| misplaced(Some(parent), &new.kind).is_none();
            let is_certain = placement.parent.as_ref().map_or(!surface.has_nesting_rules, fits);
            is_certain.then_some(()).ok_or(Doubt)?;
            self.add_weight(placement.copies, new.page_weight(), most)?;
        }
        let mut known = HashMap::<_, usize>::default();
        old.iter()
            .flat_map(|old| old.children())
            .for_each(|link| *known.entry(link).or_default() += 1);
        for link in new.children() {
            match known.get_mut(&link).filter(|count| **count > 0) {
                Some(count) => *count -= 1,
                None => self.link(surface, new, link, &placement, most)?,
            }
        }
        Ok(())
    }

    /// Adds the rows that a write to `place` may have brought.
    pub fn add_write(&mut self, surface: &Surface, place: &str, most: u64) -> Result<(), Doubt> {
        let above = pointer::ancestors(place)
            .chain([place])
            .filter_map(|own| self.lists.get_key_value(own));
        let mut added = 0_u64;
        for (list, components) in above.chain(self.lists.range(pointer::range_below(place))) {
            for (component, copies) in components {
                let mut expansion =
                    Expansion::of(surface, Some(place), most.saturating_sub(self.weight));
                let fits = expansion.add_rows(component, &Scope::default(), list.clone(), 1);
                self.steps += expansion.steps;
                fits.ok_or(Doubt)?;
                added = added.saturating_add(expansion.weight.saturating_mul(*copies));
            }
        }
        self.add_weight(1, added, most)
    }

    fn link(
        &mut self,
        surface: &Surface,
        parent: &Component,
        (child, rows): (&Str, Option<&Path>),
        above: &Placement,
        most: u64,
    ) -> Result<(), Doubt> {
        if let Some(rows) = rows.filter(|rows| !above.is_in_row || rows.may_start_at_root()) {
            for list in rows.readings("") {
                let copies = self.lists.entry(list).or_default().entry(child.clone()).or_default();
                *copies = copies.saturating_add(above.copies);
            }
        }
        let repeats = if rows.is_some() { limits::UNWINDOWED_ROWS as u64 } else { 1 };
        let placement = Placement {
            copies: above.copies.saturating_mul(repeats),
            depth: above.depth + 1,
            is_in_row: above.is_in_row || rows.is_some(),
            parent: Some(parent.kind.clone()),
        };
        self.place(surface, child, placement, most)
    }

    fn place(
        &mut self,
        surface: &Surface,
        id: &Str,
        added: Placement,
        most: u64,
    ) -> Result<(), Doubt> {
        self.steps += 1;
        let merge = |known: &mut Placement| {
            known.copies = known.copies.saturating_add(added.copies);
            known.depth = known.depth.max(added.depth);
            // A place outside any row makes a relative list start at the root.
            known.is_in_row &= added.is_in_row;
            known.parent.take_if(|kind| {
                added.parent.as_ref().is_none_or(|other| !Arc::ptr_eq(kind, other))
            });
        };
        self.placements.entry(id.clone()).and_modify(merge).or_insert_with(|| added.clone());
        let component = surface.components.get(id);
        self.add_weight(
            added.copies,
            component.map_or(limits::LIGHTEST_NODE, |own| own.page_weight()),
            most,
        )?;
        let is_misplaced =
            component.is_some_and(|own| misplaced(added.parent.as_deref(), &own.kind).is_some());
        // With no limit on the weight, this is a new estimate, which must cover the whole tree.
        if added.depth > limits::TREE_DEPTH || (is_misplaced && most < u64::MAX) {
            return Err(Doubt);
        }
        let Some(component) = component else { return Ok(()) };
        component
            .children()
            .into_iter()
            .try_for_each(|link| self.link(surface, component, link, &added, most))
    }

    fn add_weight(&mut self, copies: u64, each: u64, most: u64) -> Result<(), Doubt> {
        self.weight = self.weight.saturating_add(copies.saturating_mul(each));
        (self.weight <= most).then_some(()).ok_or(Doubt)
    }
}
