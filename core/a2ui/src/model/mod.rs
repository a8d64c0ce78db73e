//! The one model behind every version: surfaces, each with its components and its data.

mod data;
mod entries;
mod history;
mod input;
mod records;
mod rows;
mod secrets;
mod topology;
mod transaction;

use std::ops::Range;
use std::sync::{Arc, Weak};

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use crate::catalog::{ComponentType, Implementation};
use crate::expr::{Expr, Members, member};
use crate::pointer::Path;
use crate::problem::quotable;
use crate::value::{Str, Value};
use crate::version::Version;
use crate::widgets::CatalogEntry;
pub(crate) use data::Data;
pub(crate) use entries::{Entry, Provenance};
pub(crate) use history::{History, Replay, Step};
pub(crate) use input::{Local, LocalKey, UserInput, is_replaced};
pub(crate) use rows::{RowKey, Scope, identity_of, place_of, renumbered};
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
    pub input: UserInput,
    pub draft: Option<Draft>,
    /// The components that carry first values for the data.
    seeding: IndexSet<Str, RandomState>,
    /// For each path that a picker of times has been bound to, the latest such picker.
    time_pickers: HashMap<Path, Str>,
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

/// The components of a streamed message that has not ended. They are shown, but not yet applied.
pub(crate) struct Draft {
    /// Dead once the stream is dropped.
    pub owner: Weak<()>,
    pub components: HashMap<Str, Arc<Component>>,
    /// Whether that message also creates the surface.
    creates: bool,
}

impl Draft {
    pub(crate) fn new(owner: Weak<()>, creates: bool) -> Self {
        Self { owner, components: HashMap::default(), creates }
    }
}

/// What views must look at again.
#[derive(Clone, Debug)]
pub(crate) enum Change {
    /// It was created, deleted or restyled.
    Surface(Str),
    Component(Str, Str),
    /// A component, in only the row with this identity.
    Row(Str, Str, Str),
    Data(Str, Str),
    /// These identities now name other records than before.
    Records(Str, HashSet<Str>),
}

impl Change {
    pub(crate) fn surface(&self) -> &Str {
        let (Self::Surface(id)
        | Self::Component(id, _)
        | Self::Row(id, ..)
        | Self::Data(id, _)
        | Self::Records(id, _)) = self;
        id
    }
}

/// A place that is not in the data. Date pickers read it to hear when a picker of times comes.
pub(crate) const TIME_PICKERS: &str = "~pickers";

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

    /// Whether a picker of times is bound to `path`.
    pub(crate) fn picks_time_at(&self, path: &Path) -> bool {
        let picker = self.time_pickers.get(path).and_then(|id| self.components.get(id));
        picker.is_some_and(|picker| picker.picked_time() == Some(path))
    }

    /// Whether a write creates a list where its path has a number. v0.8 has no lists.
    pub(crate) fn numbers_make_lists(&self) -> bool {
        self.header.version != Version::V08
    }
}

impl Component {
    /// Its entry in the catalog, if it is built in.
    pub(crate) fn built_in(&self) -> Option<&'static CatalogEntry> {
        match self.kind.implementation {
            Implementation::BuiltIn(entry) => Some(entry),
            _ => None,
        }
    }

    pub(crate) fn is_field(&self) -> bool {
        self.built_in().is_some_and(|entry| entry.is_field)
    }

    /// Whether the user can do something with it. Any of the app's own components may be so.
    pub(crate) fn is_interactive(&self) -> bool {
        self.built_in().is_none_or(|entry| entry.is_interactive)
    }

    /// The path of a picker that asks for a time of day.
    fn picked_time(&self) -> Option<&Path> {
        let Expr::Binding(path) =
            self.prop("value").filter(|_| self.kind.is_built_in("DateTimeInput"))?
        else {
            return None;
        };
        self.prop("enableTime")?.literal()?.to_bool().then_some(path)
    }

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
