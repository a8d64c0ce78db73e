//! The one model behind every version: surfaces, each with its components and its data.

mod data;
mod rows;
mod secrets;
mod topology;
mod transaction;

use std::ops::Range;
use std::sync::{Arc, Weak};

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use crate::catalog::ComponentType;
use crate::expr::{Expr, Members, member};
use crate::pointer::Path;
use crate::problem::quotable;
use crate::value::{Str, Value};
use crate::version::Version;
pub(crate) use data::Data;
pub(crate) use rows::{RowKey, Scope};
pub(crate) use secrets::Secrets;
pub(crate) use topology::Finding;
use topology::Topology;
pub(crate) use transaction::{Touched, Transaction};

#[derive(Default)]
pub(crate) struct Model {
    pub surfaces: IndexMap<Str, Surface, RandomState>,
}

#[derive(Default)]
pub(crate) struct Surface {
    pub header: Header,
    pub components: IndexMap<Str, Arc<Component>, RandomState>,
    pub data: Data,
    /// What the user set that has no place in the data: open tabs, and unbound inputs.
    pub local: HashMap<LocalKey, Local>,
    /// Where the user has typed into an obscured field, even one that is gone by now.
    pub typed_secrets: Secrets,
    pub draft: Option<Draft>,
    /// The components that carry first values for the data.
    seeding: IndexSet<Str, RandomState>,
    /// Whether enough data could expand the templates past the limit.
    may_overflow: bool,
    /// How many references to children the latest check of the whole tree followed.
    links: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Header {
    pub version: Version,
    /// As the agent wrote it.
    pub catalog_id: Option<Str>,
    /// Absent until v0.8's `beginRendering`.
    pub root: Option<Str>,
    pub theme: Value,
    pub send_data_model: bool,
}

pub(crate) struct Component {
    pub id: Str,
    pub kind: Arc<ComponentType>,
    pub props: Members,
    pub has_children: bool,
    pub uses_index: bool,
    pub seeds: Box<[(Path, Value)]>,
    /// The JSON that it was decoded from, and how to read it. This is what gets saved.
    pub source: Value,
    pub version: Version,
    pub bare_directives: bool,
    pub origin: Arc<Origin>,
    /// Its position in that message.
    pub index: u32,
}

/// The message that brought a component, for faults that show only once the whole tree is known.
#[derive(Debug, Default)]
pub(crate) struct Origin {
    /// Which push or stream.
    pub input: u64,
    pub message: Range<usize>,
    pub key: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LocalKey {
    pub component: Str,
    /// The [`Scope::identity`] of its row.
    pub row: Str,
    pub prop: Str,
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub value: Value,
    /// The agent's value that the user replaced. Once the agent sends another, that one wins.
    pub replaces: Value,
    pub secret: bool,
}

/// The components of a streamed message that has not ended. They are shown, but not yet applied.
pub(crate) struct Draft {
    /// Dead once the stream is dropped.
    pub owner: Weak<()>,
    pub components: HashMap<Str, Arc<Component>>,
    /// Whether that message also creates the surface.
    creates: bool,
    /// What the user has entered since.
    edits: IndexMap<Str, Value>,
}

impl Draft {
    pub(crate) fn new(owner: Weak<()>, creates: bool) -> Self {
        Self { owner, components: HashMap::default(), creates, edits: IndexMap::new() }
    }
}

/// What passes from a drafted surface to the real one.
pub(crate) struct Entered {
    edits: IndexMap<Str, Value>,
    local: HashMap<LocalKey, Local>,
    typed_secrets: Secrets,
}

/// What views must look at again.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// It was created, deleted or restyled.
    Surface(Str),
    Component(Str, Str),
    Data(Str, Str),
}

impl Model {
    pub(crate) fn surface(&self, id: &str) -> Option<&Surface> {
        self.surfaces.get(id)
    }

    pub(crate) fn only_surface(&self) -> Option<&str> {
        self.surfaces.first().filter(|_| self.surfaces.len() == 1).map(|(id, _)| id.as_str())
    }

    /// The memory that the data of all surfaces takes.
    pub(crate) fn data_bytes(&self) -> usize {
        self.surfaces.values().map(|surface| surface.data.bytes()).sum()
    }

    pub(crate) fn shown(&self) -> impl Iterator<Item = (&Str, &Surface)> {
        self.surfaces.iter().filter(|(_, surface)| surface.is_shown())
    }

    /// Takes back the drafts whose owner `is_over`.
    pub(crate) fn retract_drafts(&mut self, is_over: impl Fn(&Weak<()>) -> bool) -> Vec<Change> {
        let mut changes = Vec::new();
        self.surfaces.retain(|id, surface| {
            let Some(draft) = surface.draft.take_if(|draft| is_over(&draft.owner)) else {
                return true;
            };
            let components = draft.components.into_keys();
            changes.extend(components.map(|component| Change::Component(id.clone(), component)));
            changes.extend(draft.creates.then(|| Change::Surface(id.clone())));
            !draft.creates
        });
        changes
    }
}

impl Surface {
    pub(crate) fn new(header: Header) -> Self {
        Self { header, ..Self::default() }
    }

    /// The component as the user sees it.
    pub(crate) fn component(&self, id: &str) -> Option<&Arc<Component>> {
        let drafted = self.draft.as_ref().and_then(|draft| draft.components.get(id));
        drafted.or_else(|| self.components.get(id))
    }

    /// Whether the message that creates it is still arriving.
    pub(crate) fn is_draft(&self) -> bool {
        self.draft.as_ref().is_some_and(|draft| draft.creates)
    }

    fn is_shown(&self) -> bool {
        self.header.root.as_ref().is_some_and(|root| self.component(root).is_some())
    }

    pub(crate) fn why_hidden(&self) -> Option<String> {
        (!self.is_shown()).then(|| match &self.header.root {
            None => "no `beginRendering` has named its root".into(),
            Some(root) => format!("it has no component with the id `{}`", quotable(root)),
        })
    }

    /// The modal that is open on top: the innermost of those that the root leads to.
    pub(crate) fn open_modal(&self) -> Option<LocalKey> {
        let open =
            self.local.iter().filter(|(key, local)| key.prop == "open" && local.value.to_bool());
        let open: Vec<_> = open
            .map(|(key, _)| key)
            .filter(|key| Scope::renumbered(&key.row, self.data.root()).is_some())
            .collect();
        let mut pending = Vec::from_iter(self.header.root.as_ref().filter(|_| !open.is_empty()));
        let (mut seen, mut top) = (HashSet::default(), None);
        while let Some(id) = pending.pop() {
            let Some(component) = self.component(id).filter(|_| seen.insert(id)) else { continue };
            let is_modal = component.kind.is_built_in("Modal");
            top = open.iter().find(|key| is_modal && key.component == id).copied().or(top);
            component.each_child(|child, _| pending.push(child));
        }
        top.cloned()
    }

    /// Drops the user's values that the agent has overruled, so that they do not come back when it
    /// sends its first value again.
    pub(crate) fn drop_overruled(&mut self) {
        self.local.retain(|key, local| {
            let drafted =
                self.draft.as_ref().and_then(|draft| draft.components.get(&key.component));
            let component = drafted.or_else(|| self.components.get(&key.component));
            let stated = component.and_then(|component| component.prop(&key.prop)?.literal());
            stated.is_none_or(|stated| *stated == local.replaces)
        });
    }

    /// What the user has entered into a draft.
    pub(crate) fn entered(&self) -> Entered {
        let edits = self.draft.as_ref().map(|draft| draft.edits.clone()).unwrap_or_default();
        Entered { edits, local: self.local.clone(), typed_secrets: self.typed_secrets.clone() }
    }

    pub(crate) fn take_over(&mut self, entered: Entered) {
        (self.local, self.typed_secrets) = (entered.local, entered.typed_secrets);
        entered.edits.into_iter().for_each(|(place, value)| _ = self.enter(&place, value));
    }

    /// Writes what the user entered. Returns the place that changed.
    pub(crate) fn enter(&mut self, place: &str, value: Value) -> Result<Str, String> {
        if let Some(draft) = &mut self.draft {
            draft.edits.insert(place.into(), value.clone());
        }
        Ok(self.data.set(place, value, self.header.version != Version::V08)?.place)
    }
}

impl Component {
    pub(crate) fn prop(&self, key: &str) -> Option<&Expr> {
        member(&self.props, key)
    }

    /// Calls `visit` with each child's id, and the rows that repeat it.
    pub(crate) fn each_child<'a>(&'a self, mut visit: impl FnMut(&'a Str, Option<&'a Path>)) {
        if self.has_children {
            self.props.iter().for_each(|(_, expr)| expr.each_child(&mut visit));
        }
    }

    pub(crate) fn children(&self) -> Vec<(&Str, Option<&Path>)> {
        let mut children = Vec::new();
        self.each_child(|id, rows| children.push((id, rows)));
        children
    }
}
