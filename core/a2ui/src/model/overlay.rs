//! What a stream lays over a surface's components, so that the user sees new content early and loses
//! nothing before its replacement is there. None of it is checked, saved or sent.

use std::sync::{Arc, Weak};

use foldhash::{HashMap, HashSet};

use super::{Change, Component, Surface};
use crate::limits;
use crate::value::Str;

/// The components of a streamed message that has not ended. They are shown, but not yet applied.
pub(crate) struct Draft {
    /// Dead once the stream is dropped.
    pub owner: Weak<()>,
    pub components: HashMap<Str, Arc<Component>>,
    /// Whether that message also creates the surface.
    pub creates: bool,
    /// Memory taken by the components.
    pub bytes: usize,
}

/// What a stream has replaced, and is still shown because its replacement is incomplete.
pub(crate) struct Hold {
    pub owner: Weak<()>,
    /// The stream's number. A component that another input has sent since is no longer held.
    input: u64,
    pub components: HashMap<Str, Arc<Component>>,
    pub root: Option<Str>,
    missing_children: HashSet<Str>,
    /// Whether the replacement shows nothing yet, because the data for its lists has not come.
    lacks_rows: bool,
}

/// What one streamed message did to a surface's components.
#[derive(Default)]
pub(crate) struct Update {
    pub sent: Vec<Arc<Component>>,
    pub replaced: Vec<Arc<Component>>,
    pub replaced_root: Option<Str>,
}

impl Draft {
    pub(crate) fn new(owner: Weak<()>, creates: bool) -> Self {
        Self { owner, components: HashMap::default(), creates, bytes: 0 }
    }
}

impl Surface {
    /// The component as the user sees it.
    pub(crate) fn component(&self, id: &str) -> Option<&Arc<Component>> {
        let applied = self.components.get(id);
        let drafted = self.draft.as_ref().and_then(|draft| draft.components.get(id));
        let hold = self
            .hold
            .as_ref()
            .filter(|hold| applied.is_some_and(|own| own.origin.input == hold.input));
        drafted.or_else(|| hold?.components.get(id)).or(applied)
    }

    /// The id of the root that the user sees.
    pub(crate) fn root(&self) -> Option<&Str> {
        self.hold.as_ref().and_then(|hold| hold.root.as_ref()).or(self.header.root.as_ref())
    }

    /// Whether what the user sees differs from what was checked, and so may even hold a cycle.
    pub(crate) fn has_overlay(&self) -> bool {
        self.draft.is_some() || self.hold.is_some()
    }

    pub(super) fn overlaid(&self) -> impl Iterator<Item = &Arc<Component>> + Clone {
        let drafted = self.draft.iter().flat_map(|draft| draft.components.values());
        drafted.chain(self.hold.iter().flat_map(|hold| hold.components.values()))
    }

    /// Adds a component to the draft if it only adds to the screen. Any other waits for the end of
    /// its message, so that a label and its button change together, and a field that moves is
    /// never in two places or in none.
    pub(crate) fn add_to_draft(&mut self, component: &Arc<Component>) -> bool {
        let shown = self.component(&component.id);
        let kept = shown.map(|shown| child_ids(shown)).unwrap_or_default();
        let is_moved = |id: &str| !kept.contains(id) && self.components.contains_key(id);
        let only_adds = shown
            .is_none_or(|shown| component.has_children && only_adds(shown, component))
            && !component.children().iter().any(|(id, _)| is_moved(id));
        let draft =
            self.draft.as_mut().filter(|draft| only_adds && draft.bytes < limits::DRAFT_BYTES);
        let Some(draft) = draft else { return false };
        draft.bytes += component.bytes();
        draft.components.insert(component.id.clone(), component.clone());
        true
    }

    /// Starts, extends or ends the hold after a message of the stream `input`. Returns the hold
    /// that has ended, if one has.
    ///
    /// A message that brings nothing of what is missing ends it too. A child whose id is misspelt
    /// never comes, and a stream may stay open for hours.
    pub(crate) fn update_hold(
        &mut self,
        update: Update,
        input: u64,
        owner: Weak<()>,
    ) -> Option<Hold> {
        let mut before = self.hold.take_if(|hold| hold.input == input);
        let has_progressed = |hold: &mut Hold| {
            let missing = hold.missing_children.len();
            update.sent.iter().for_each(|sent| _ = hold.missing_children.remove(&sent.id));
            hold.missing_children.len() < missing
        };
        let continued = before.take_if(has_progressed);
        let is_continued = continued.is_some();
        let (components, root, missing_children, lacks_rows) = Default::default();
        let mut hold = continued.unwrap_or(Hold {
            owner,
            input,
            components,
            root,
            missing_children,
            lacks_rows,
        });

        let mut tops =
            Vec::from_iter(self.header.root.iter().filter(|_| update.replaced_root.is_some()));
        hold.root = hold.root.or(update.replaced_root);
        for old in update.replaced {
            if let Some(new) = self.components.get(&old.id).filter(|new| !only_adds(&old, new)) {
                tops.push(&new.id);
                hold.components.entry(old.id.clone()).or_insert(old);
            }
        }
        tops.extend(update.sent.iter().filter(|_| is_continued).map(|sent| &sent.id));
        hold.note_missing(self, tops, &update.sent);
        let is_complete = hold.missing_children.is_empty() && !hold.lacks_rows;
        if is_complete || self.hold.is_some() {
            return if is_continued { Some(hold) } else { before };
        }
        self.hold = Some(hold);
        before
    }
}

impl Hold {
    /// What views must look at again once the hold on the surface `id` has ended.
    pub(crate) fn into_changes(self, id: Str) -> impl Iterator<Item = Change> {
        let root = self.root.map(|_| Change::Surface(id.clone()));
        self.components.into_keys().map(move |own| Change::Component(id.clone(), own)).chain(root)
    }

    /// Notes what is missing below `tops`. It looks only inside the components that were `sent`, so
    /// that a message costs no more than its own size.
    fn note_missing<'a>(
        &mut self,
        surface: &'a Surface,
        mut tops: Vec<&'a Str>,
        sent: &'a [Arc<Component>],
    ) {
        let mut unvisited: HashSet<_> =
            sent.iter().filter(|_| !tops.is_empty()).map(|sent| &sent.id).collect();
        let (mut shows_something, mut has_empty_list) = (false, false);
        while let Some(id) = tops.pop() {
            match surface.components.get(id) {
                None => _ = self.missing_children.insert(id.clone()),
                Some(component) if component.has_children && unvisited.remove(id) => component
                    .each_child(|child, rows| match rows {
                        Some(rows) if rows.resolve("", surface.data.root(), |_| {}).1.is_none() => {
                            has_empty_list = true
                        }
                        _ => tops.push(child),
                    }),
                Some(_) => shows_something = true,
            }
        }
        self.lacks_rows = has_empty_list && !shows_something;
    }
}

fn child_ids(component: &Component) -> HashSet<&str> {
    component.children().into_iter().map(|(id, _)| id.as_str()).collect()
}

/// Whether `new` shows all that `old` does, with perhaps more children.
fn only_adds(old: &Component, new: &Component) -> bool {
    let own = |component: &'_ Component| {
        component.props.iter().filter(|(_, expr)| !expr.has_children()).count()
    };
    let children: HashSet<_> = new.children().into_iter().collect();
    Arc::ptr_eq(&old.kind, &new.kind)
        && own(old) == own(new)
        && old.props.iter().all(|(key, expr)| expr.has_children() || new.prop(key) == Some(expr))
        && old.children().iter().all(|child| children.contains(child))
}
