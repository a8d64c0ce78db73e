//! What a stream lays over a surface's components, so that the user sees new content early and loses
//! nothing before its replacement is there. None of it is checked, saved or sent.

use std::sync::{Arc, Weak};

use foldhash::{HashMap, HashSet};

use super::{Change, Component, Surface};
use crate::expr::Expr;
use crate::limits;
use crate::value::Str;

/// Beyond this many, a placeholder stays until its message has ended.
const WAITING_CONTAINERS: usize = 8;
/// How many components are looked at to find something that a container would show.
const CONTENT_SEARCH_STEPS: usize = 32;

/// The components of a streamed message that has not ended. They are shown, but not yet applied.
pub(crate) struct Draft {
    /// Dead once the stream is dropped.
    pub owner: Weak<()>,
    pub components: HashMap<Str, Arc<Component>>,
    /// Containers that will replace a placeholder as soon as they have something to show.
    waiting: Vec<Arc<Component>>,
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
        Self { owner, components: HashMap::default(), waiting: Vec::new(), creates, bytes: 0 }
    }

    fn add(&mut self, component: Arc<Component>, shown: &mut Vec<Str>) {
        self.bytes += component.bytes();
        shown.push(component.id.clone());
        let earlier = self.components.insert(component.id.clone(), component);
        self.bytes -= earlier.map_or(0, |earlier| earlier.bytes());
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

    /// Adds a component to the draft if it only adds to the screen, or is a container in the place of
    /// a placeholder. Any other waits for the end of its message, so that a label and its button
    /// change together, and a field that moves is never in two places or in none.
    ///
    /// The ids of the components that are shown from now on are added to `shown`.
    pub(crate) fn add_to_draft(&mut self, component: &Arc<Component>, shown: &mut Vec<Str>) {
        let old = self.component(&component.id);
        let kept = old.map(|old| child_ids(old)).unwrap_or_default();
        let is_moved = |id: &str| !kept.contains(id) && self.components.contains_key(id);
        let moves = component.children().iter().any(|(id, _)| is_moved(id));
        let only_adds = old.is_none_or(|old| component.has_children && only_adds(old, component));
        let fills = old.is_some_and(|old| is_placeholder(old, component));
        let has_room = |draft: &&mut Draft| draft.bytes < limits::DRAFT_BYTES;
        let Some(draft) = self.draft.as_mut().filter(has_room).filter(|_| !moves) else { return };
        // Express drafts a container again with each child, and its other arguments come last.
        draft.waiting.retain(|earlier| earlier.id != component.id);
        if only_adds || draft.components.contains_key(&component.id) {
            draft.add(component.clone(), shown);
        } else if fills && draft.waiting.len() < WAITING_CONTAINERS {
            draft.waiting.push(component.clone());
        }
        let waiting = std::mem::take(&mut draft.waiting).into_iter();
        let (ready, waiting): (Vec<_>, _) = waiting.partition(|own| self.has_content(own));
        let Some(draft) = &mut self.draft else { return };
        draft.waiting = waiting;
        ready.into_iter().for_each(|container| draft.add(container, shown));
    }

    /// Whether `old` is a placeholder whose replacement has something to show.
    fn is_filled(&self, old: &Component) -> bool {
        let new = self.components.get(&old.id);
        new.is_some_and(|new| is_placeholder(old, new) && self.has_content(new))
    }

    /// Whether one of the first components inside `container` is there, and is more than a frame
    /// for others. Templates and tabs are not looked into.
    fn has_content(&self, container: &Component) -> bool {
        let mut pending = vec![container];
        for _ in 0..CONTENT_SEARCH_STEPS {
            let Some(component) = pending.pop() else { break };
            if !component.has_children {
                return true;
            }
            let ids = component.props.iter().flat_map(|(_, expr)| match expr {
                Expr::Child(id) => std::slice::from_ref(id),
                Expr::Children(ids) => ids,
                _ => &[],
            });
            let first = ids.take(CONTENT_SEARCH_STEPS);
            pending.extend(first.filter_map(|id| Some(&**self.component(id)?)));
        }
        false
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
            let must_wait = |new: &&Arc<Component>| !only_adds(&old, new) && !self.is_filled(&old);
            if let Some(new) = self.components.get(&old.id).filter(must_wait) {
                tops.push(&new.id);
                hold.components.entry(old.id.clone()).or_insert(old);
            }
        }
        tops.extend(update.sent.iter().filter(|_| is_continued).map(|sent| &sent.id));
        hold.note_missing(self, tops, &update.sent);
        let is_filled = hold.root.is_none()
            && hold.components.len() <= WAITING_CONTAINERS
            && hold.components.values().all(|old| self.is_filled(old));
        let is_complete = is_filled || (hold.missing_children.is_empty() && !hold.lacks_rows);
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

/// Whether `old` is a line such as "Loading…" that gives way to a container. It holds nothing of the
/// user's, so it can go as soon as a part of its replacement is there.
fn is_placeholder(old: &Component, new: &Component) -> bool {
    new.has_children && !old.has_children && !old.is_interactive()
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
