//! The nodes that one page holds for one surface. Changes only mark nodes; they are resolved
//! when a frame is wanted, so any number of pushes to a slow page merge into one patch.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::index::{NodeIndex, ancestors};
use super::resolve::{Child, Resolved, Resolver};
use super::window::Window;
use super::{Key, Patch};
use crate::eval::{Environment, Evaluator};
use crate::limits;
use crate::model::{Scope, Surface};
use crate::value::Str;

/// What makes a node the same node after a change: its component, and its row.
type Identity = (Str, Str);

pub(crate) struct Node {
    pub component: Str,
    pub scope: Arc<Scope>,
    /// The surface's own node, at depth 0, has none.
    parent: Key,
    depth: usize,
    kind: &'static str,
    /// As JSON, which is both what is compared and what is sent.
    props: Box<[u8]>,
    /// What its properties, the places that it reads and its children's names take.
    bytes: usize,
    children: Box<[Key]>,
    reads: Box<[Str]>,
    lists: Box<[Str]>,
    window: Option<Box<Window>>,
}

impl Node {
    fn new(component: Str, scope: Arc<Scope>, parent: Key, depth: usize) -> Self {
        let (kind, props, bytes, children, reads, lists, window) = Default::default();
        Self { component, scope, parent, depth, kind, props, bytes, children, reads, lists, window }
    }
}

pub(super) struct Tree {
    pub root: Key,
    /// Held densely, and so mostly in the order in which they are made and sent.
    nodes: IndexMap<Key, Node, RandomState>,
    /// By component. Made when a component first changes, so that no first paint waits for it.
    instances: Option<NodeIndex>,
    readers: NodeIndex,
    row_counters: NodeIndex,
    stale: HashSet<Key>,
    /// Whether a node has been refused since the last retry.
    has_refused: bool,
    bytes: usize,
}

/// What counts towards the limits that the surfaces of a page share.
#[derive(Default)]
pub(super) struct Load {
    nodes: usize,
    bytes: usize,
    /// Bytes that expressions have copied or built for this frame.
    spent: u64,
}

impl Load {
    pub(super) fn of<'a>(trees: impl Iterator<Item = &'a Tree>) -> Self {
        let mut load = Self::default();
        trees.for_each(|tree| load.add(tree));
        load
    }

    /// By enough to be worth resolving again what did not fit.
    pub(super) fn is_lighter_than(&self, before: &Self) -> bool {
        self.nodes + limits::PAGE_NODES / 100 < before.nodes
            || self.bytes + limits::VIEW_BYTES / 100 < before.bytes
    }

    fn add(&mut self, tree: &Tree) {
        self.nodes += tree.nodes.len();
        self.bytes += tree.bytes;
    }

    fn remove(&mut self, tree: &Tree) {
        self.nodes -= tree.nodes.len();
        self.bytes -= tree.bytes;
    }
}

/// One pass that brings a tree up to date.
pub(super) struct Pass<'a> {
    pub env: &'a Environment,
    pub id: &'a Str,
    pub surface: &'a Surface,
    pub patch: &'a mut Patch,
    /// Children that need a node: the parent, and the position among its children.
    wanted: VecDeque<(Key, usize, Child)>,
    /// The keys of removed nodes. One that shows up under another parent keeps its key.
    retired: HashMap<Identity, SmallVec<[Key; 2]>>,
    /// Without the nodes and bytes of the tree at hand.
    load: &'a mut Load,
    refused: bool,
    /// The properties of the node at hand.
    json: Vec<u8>,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        env: &'a Environment,
        id: &'a Str,
        surface: &'a Surface,
        patch: &'a mut Patch,
        load: &'a mut Load,
    ) -> Self {
        Self {
            env,
            id,
            surface,
            patch,
            wanted: VecDeque::new(),
            retired: HashMap::default(),
            load,
            refused: false,
            json: Vec::new(),
        }
    }
}

impl Tree {
    pub(super) fn new(root: Key) -> Self {
        Self {
            root,
            nodes: [(root, Node::new(Str::default(), Arc::default(), 0, 0))].into_iter().collect(),
            instances: None,
            readers: NodeIndex::default(),
            row_counters: NodeIndex::default(),
            stale: [root].into_iter().collect(),
            has_refused: false,
            bytes: 0,
        }
    }

    pub(super) fn node(&self, key: Key) -> Option<&Node> {
        self.nodes.get(&key)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = Key> {
        self.nodes.keys().copied()
    }

    pub(super) fn mark_all(&mut self) {
        self.stale.extend(self.nodes.keys());
    }

    /// Something has gone, so there may be room now.
    pub(super) fn retry_refused(&mut self) {
        if std::mem::take(&mut self.has_refused) {
            self.mark_all();
        }
    }

    pub(super) fn mark_component(&mut self, id: &str) {
        let all = self.nodes.iter().map(|(key, node)| (node.component.clone(), *key));
        self.stale.extend(self.instances.get_or_insert_with(|| all.collect()).at(id));
    }

    pub(super) fn mark_data(&mut self, place: &str) {
        self.stale
            .extend(self.readers.at_or_below(place).chain(self.row_counters.at_or_below(place)));
        self.stale.extend(ancestors(place).flat_map(|above| self.readers.at(above)));
        self.stale.extend(ancestors(place).take(1).flat_map(|parent| self.row_counters.at(parent)));
    }

    pub(super) fn move_window(&mut self, key: Key, rows: Range<usize>, keep: Option<Key>) {
        if let Some(Node { window: Some(window), children, .. }) = self.nodes.get_mut(&key) {
            window.request(rows, children.iter().position(|child| Some(*child) == keep));
            self.stale.insert(key);
        }
    }

    pub(super) fn settle(&mut self, mut pass: Pass) {
        pass.load.remove(self);
        // Parents go first, since they may remove or move their children.
        let mut stale: Vec<_> =
            self.stale.iter().filter_map(|key| Some((self.nodes.get(key)?.depth, *key))).collect();
        stale.sort_unstable();
        for (_, key) in stale {
            if self.stale.contains(&key) {
                self.refresh(key, &mut pass);
            }
        }
        self.stale = HashSet::default();
        while let Some((parent, position, child)) = pass.wanted.pop_front() {
            self.nodes.reserve(pass.wanted.len());
            self.create(parent, position, child, &mut pass);
        }
        pass.retired.into_values().flatten().for_each(|key| pass.patch.remove(key));
        pass.load.add(self);
    }

    fn create(&mut self, parent: Key, position: usize, child: Child, pass: &mut Pass) {
        let Child { component, scope } = child;
        let retired = (!pass.retired.is_empty())
            .then(|| pass.retired.get_mut(&(component.clone(), scope.identity.clone())));
        let key = retired.flatten().and_then(SmallVec::pop).unwrap_or_else(|| pass.patch.new_key());
        let Some(above) = self.nodes.get_mut(&parent) else { return };
        above.children[position] = key;
        let depth = above.depth + 1;
        if let Some(instances) = &mut self.instances {
            instances.insert(component.clone(), key);
        }
        self.nodes.insert(key, Node::new(component, scope, parent, depth));
        self.refresh(key, pass);
    }

    fn refresh(&mut self, key: Key, pass: &mut Pass) {
        self.stale.remove(&key);
        let Some(position) = self.nodes.get_index_of(&key) else { return };
        let refusal = self.refusal(&self.nodes[position], pass);
        self.has_refused |= refusal.is_some();
        let node = &mut self.nodes[position];
        let component = pass.surface.component(&node.component);
        // The agent hears of the first refusal, since it would otherwise think that all is shown.
        if let Some(reason) =
            refusal.clone().filter(|_| pass.surface.draft.is_none() && node.depth > 0)
            && !std::mem::replace(&mut pass.refused, true)
        {
            pass.patch.faults.insert((pass.id.clone(), node.component.clone(), reason));
        }
        let resolved = match (refusal, component) {
            _ if node.depth == 0 => Resolved::surface(pass.id, pass.surface),
            (Some(reason), _) => Resolved::unknown(reason),
            (_, None) => Resolved::bare("Pending"),
            (_, Some(component)) => {
                let eval = Evaluator::new(pass.env, pass.id, pass.surface, &node.scope);
                Resolver::new(eval, component, &node.scope).windowed(&mut node.window).resolve()
            }
        };
        let Resolved { kind, props, children, trace } = resolved;
        self.readers.replace(key, &mut node.reads, trace.reads);
        self.row_counters.replace(key, &mut node.lists, trace.lists);
        pass.patch.requests.extend(trace.requests);
        for fault in trace.faults {
            if pass.patch.faults.len() < limits::CALLS {
                pass.patch.faults.insert((pass.id.clone(), node.component.clone(), fault));
            }
        }
        pass.load.spent += trace.spent as u64;

        super::write_props(&mut pass.json, &props);
        let places = node.reads.iter().chain(&node.lists).map(Str::len);
        let names = children.iter().map(|child| child.component.len() + child.scope.place.len());
        let bytes = pass.json.len()
            + places.chain(names).fold(0, usize::saturating_add).min(limits::VIEW_BYTES);
        self.bytes = self.bytes + bytes - std::mem::replace(&mut node.bytes, bytes);
        if (kind, &*pass.json) != (node.kind, &*node.props) {
            (node.kind, node.props) = (kind, pass.json.as_slice().into());
            pass.patch.change(key);
        }
        if !(children.is_empty() && node.children.is_empty()) {
            self.reconcile(key, children, pass);
        }
    }

    /// Why a node is not resolved. A push is checked for all this, but a draft is shown unchecked,
    /// and only here is the text of each node known.
    fn refusal(&self, node: &Node, pass: &Pass) -> Option<String> {
        let mut above =
            std::iter::successors(Some(node), |node| self.nodes.get(&node.parent)).skip(1);
        if pass.surface.draft.is_some()
            && above.any(|above| above.depth > 0 && above.component == node.component)
        {
            return Some("A component cannot contain itself".into());
        }
        if node.depth > limits::TREE_DEPTH {
            return Some(format!("Components may nest at most {} deep", limits::TREE_DEPTH));
        }
        let Load { nodes, bytes, spent } = *pass.load;
        let limit = if nodes + self.nodes.len() + pass.wanted.len() > limits::PAGE_NODES {
            format!("hold at most {} nodes", limits::PAGE_NODES)
        } else if bytes + self.bytes - node.bytes > limits::VIEW_BYTES {
            format!("hold at most {} MiB of text", limits::VIEW_BYTES >> 20)
        } else if spent > limits::FRAME_EVALUATION_BYTES {
            format!("build at most {} MiB of values at once", limits::FRAME_EVALUATION_BYTES >> 20)
        } else {
            return None;
        };
        Some(format!("Too large to show: a page may {limit}"))
    }

    /// Keeps the children that are still wanted, and queues the others.
    fn reconcile(&mut self, key: Key, wanted: Vec<Child>, pass: &mut Pass) {
        let Some(before) = self.nodes.get_mut(&key).map(|node| std::mem::take(&mut node.children))
        else {
            return;
        };
        let mut unclaimed: HashMap<(&str, &str), SmallVec<[Key; 2]>> = HashMap::default();
        for (child, node) in
            before.iter().rev().filter_map(|child| Some((*child, self.nodes.get(child)?)))
        {
            unclaimed.entry((&node.component, &node.scope.identity)).or_default().push(child);
        }
        let identities = wanted.iter().map(|child| (&*child.component, &*child.scope.identity));
        let claimed: Vec<_> =
            identities.map(|identity| unclaimed.get_mut(&identity)?.pop()).collect();
        let unwanted: Vec<_> = unclaimed.into_values().flatten().collect();

        unwanted.into_iter().for_each(|child| self.retire(child, pass));
        let after: Box<[_]> = claimed.iter().map(|child| child.unwrap_or_default()).collect();
        if after != before {
            pass.patch.change(key);
        }
        pass.wanted.reserve(wanted.len());
        self.nodes.entry(key).and_modify(|node| node.children = after);
        for (position, (child, claimed)) in wanted.into_iter().zip(claimed).enumerate() {
            match claimed.and_then(|key| Some((key, self.nodes.get_mut(&key)?))) {
                None => pass.wanted.push_back((key, position, child)),
                Some((_, node)) if node.scope == child.scope => {}
                Some((moved, node)) => {
                    node.scope = child.scope;
                    self.refresh(moved, pass);
                }
            }
        }
    }

    fn retire(&mut self, key: Key, pass: &mut Pass) {
        let Some(mut node) = self.nodes.swap_remove(&key) else { return };
        self.stale.remove(&key);
        self.bytes -= node.bytes;
        self.readers.replace(key, &mut node.reads, Vec::new());
        self.row_counters.replace(key, &mut node.lists, Vec::new());
        if let Some(instances) = &mut self.instances {
            instances.remove(node.component.clone(), key);
        }
        node.children.into_iter().rev().for_each(|child| self.retire(child, pass));
        pass.retired.entry((node.component, node.scope.identity.clone())).or_default().push(key);
    }

    /// Appends the node as the page reads it.
    pub(super) fn write_node(&self, key: Key, out: &mut Vec<u8>) -> Option<()> {
        let node = self.nodes.get(&key)?;
        out.extend(b"{\"k\":");
        serde_json::to_writer(&mut *out, &key).ok()?;
        out.extend(b",\"t\":\"");
        out.extend(node.kind.as_bytes());
        out.push(b'"');
        if !node.props.is_empty() {
            out.extend(b",\"p\":");
            out.extend_from_slice(&node.props);
        }
        if !node.children.is_empty() {
            out.extend(b",\"c\":");
            serde_json::to_writer(&mut *out, &node.children).ok()?;
        }
        out.push(b'}');
        Some(())
    }
}
