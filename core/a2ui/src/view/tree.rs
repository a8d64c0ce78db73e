//! The nodes that one view holds for one surface. A change to the model only marks nodes. They
//! are resolved when a patch is wanted, so any number of pushes merge into one patch.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::NodeKey;
use super::forest::{Changes, Findings};
use super::index::{NodeIndex, ancestors};
use crate::eval::{Environment, Evaluator};
use crate::limits;
use crate::model::{Scope, Surface};
use crate::value::Str;
use crate::widgets::{Child, Pending, Props, Resolved, Resolver, Unknown, Widget, Window};

/// What makes a node the same node after a change: its component, and its row.
type Identity = (Str, Str);

/// One component as it is shown: once, or once for each row of its template.
#[derive(Debug)]
pub struct Node {
    /// Names it in this view.
    pub key: NodeKey,
    /// What it shows.
    pub props: Props,
    /// Its children, in order.
    pub children: Box<[NodeKey]>,
    pub(super) component: Str,
    pub(super) scope: Arc<Scope>,
    /// For the surface's own node, at depth 0, this is 0, which is no node's key.
    parent: NodeKey,
    depth: usize,
    /// What it counts towards the view's limit on text: its values, the paths that it reads,
    /// and the ids and rows of its children. It is 0 until the node is first resolved.
    bytes: usize,
    /// The places in the data whose values it read.
    reads: Box<[Str]>,
    /// The places in the data whose rows it counted.
    lists: Box<[Str]>,
    window: Option<Box<Window>>,
}

impl Node {
    /// The id of its component. It is empty for a surface's own node.
    pub fn component_id(&self) -> &str {
        &self.component
    }

    fn new(key: NodeKey, component: Str, scope: Arc<Scope>, parent: NodeKey, depth: usize) -> Self {
        let (children, bytes, reads, lists, window) = Default::default();
        let props = Widget::from(Pending {}).into();
        Self { key, props, children, component, scope, parent, depth, bytes, reads, lists, window }
    }
}

pub(super) struct Tree {
    pub root: NodeKey,
    /// An `IndexMap` stores the nodes in one block, mostly in the order in which they are sent.
    nodes: IndexMap<NodeKey, Node, RandomState>,
    /// The nodes of each component. It is built when a component first changes, so that the first
    /// paint does not wait for it.
    instances: Option<NodeIndex>,
    /// The nodes that read each place in the data.
    readers: NodeIndex,
    /// The nodes that have a template over each place.
    row_counters: NodeIndex,
    /// The nodes to resolve at the next refresh.
    stale: HashSet<NodeKey>,
    /// Whether a node has been left out for a limit since `retry_refused` last ran.
    has_refused: bool,
    bytes: usize,
}

/// What counts towards the limits that the surfaces of a view share.
#[derive(Default)]
pub(super) struct Load {
    nodes: usize,
    bytes: usize,
    /// Bytes that expressions have copied or built during this refresh.
    spent: u64,
}

impl Load {
    pub(super) fn of<'a>(trees: impl Iterator<Item = &'a Tree>) -> Self {
        let mut load = Self::default();
        trees.for_each(|tree| load.add(tree));
        load
    }

    /// Whether at least a hundredth of a limit has come free. For less, it is not worth resolving
    /// again the trees that had to leave nodes out.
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
    changes: &'a mut Changes,
    findings: &'a mut Findings,
    /// Children that need a node: the parent, and the position among its children.
    wanted: VecDeque<(NodeKey, usize, Child)>,
    /// The keys of removed nodes. One that shows up under another parent keeps its key.
    retired: HashMap<Identity, SmallVec<[NodeKey; 2]>>,
    /// The load of the view's other trees, and what this refresh has spent so far.
    load: &'a mut Load,
    /// Whether this pass has already reported a node that it left out.
    refused: bool,
}

impl<'a> Pass<'a> {
    pub(super) fn new(
        env: &'a Environment,
        id: &'a Str,
        surface: &'a Surface,
        changes: &'a mut Changes,
        findings: &'a mut Findings,
        load: &'a mut Load,
    ) -> Self {
        Self {
            env,
            id,
            surface,
            changes,
            findings,
            wanted: VecDeque::new(),
            retired: HashMap::default(),
            load,
            refused: false,
        }
    }
}

impl Tree {
    pub(super) fn new(root: NodeKey) -> Self {
        Self {
            root,
            nodes: [(root, Node::new(root, Str::default(), Arc::default(), 0, 0))]
                .into_iter()
                .collect(),
            instances: None,
            readers: NodeIndex::default(),
            row_counters: NodeIndex::default(),
            stale: [root].into_iter().collect(),
            has_refused: false,
            bytes: 0,
        }
    }

    pub(super) fn node(&self, key: NodeKey) -> Option<&Node> {
        self.nodes.get(&key)
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = NodeKey> {
        self.nodes.keys().copied()
    }

    pub(super) fn mark_all(&mut self) {
        self.stale.extend(self.nodes.keys());
    }

    /// Tries again to show the nodes that were left out for a limit.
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

    pub(super) fn move_window(&mut self, key: NodeKey, rows: Range<usize>, keep: Option<NodeKey>) {
        if let Some(Node { window: Some(window), children, .. }) = self.nodes.get_mut(&key) {
            window.request(rows, children.iter().position(|child| Some(*child) == keep));
            self.stale.insert(key);
        }
    }

    /// Resolves the marked nodes, and creates and removes their children.
    pub(super) fn refresh(&mut self, mut pass: Pass) {
        pass.load.remove(self);
        // Parents go first, since they may remove or move their children.
        let mut stale: Vec<_> =
            self.stale.iter().filter_map(|key| Some((self.nodes.get(key)?.depth, *key))).collect();
        stale.sort_unstable();
        for (_, key) in stale {
            if self.stale.contains(&key) {
                self.resolve(key, &mut pass);
            }
        }
        self.stale = HashSet::default();
        while let Some((parent, position, child)) = pass.wanted.pop_front() {
            self.nodes.reserve(pass.wanted.len());
            self.create(parent, position, child, &mut pass);
        }
        pass.retired.into_values().flatten().for_each(|key| pass.changes.remove(key));
        pass.load.add(self);
    }

    fn create(&mut self, parent: NodeKey, position: usize, child: Child, pass: &mut Pass) {
        let Child { component, scope } = child;
        let retired = (!pass.retired.is_empty())
            .then(|| pass.retired.get_mut(&(component.clone(), scope.identity.clone())));
        let key =
            retired.flatten().and_then(SmallVec::pop).unwrap_or_else(|| pass.changes.new_key());
        let Some(above) = self.nodes.get_mut(&parent) else { return };
        above.children[position] = key;
        let depth = above.depth + 1;
        if let Some(instances) = &mut self.instances {
            instances.insert(component.clone(), key);
        }
        self.nodes.insert(key, Node::new(key, component, scope, parent, depth));
        self.resolve(key, pass);
    }

    fn resolve(&mut self, key: NodeKey, pass: &mut Pass) {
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
            pass.findings.faults.insert((pass.id.clone(), node.component.clone(), reason));
        }
        let resolved = match (refusal, component) {
            _ if node.depth == 0 => Resolved::surface(pass.id, pass.surface),
            (Some(reason), _) => Resolved::placeholder(Widget::from(Unknown { reason })),
            (_, None) => Resolved::placeholder(Widget::from(Pending {})),
            (_, Some(component)) => {
                let eval = Evaluator::new(pass.env, pass.id, pass.surface, &node.scope);
                Resolver::new(eval, component, &node.scope).windowed(&mut node.window).resolve()
            }
        };
        let Resolved { props, children, trace } = resolved;
        self.readers.replace(key, &mut node.reads, trace.reads);
        self.row_counters.replace(key, &mut node.lists, trace.lists);
        pass.findings.requests.extend(trace.requests);
        for fault in trace.faults {
            if pass.findings.faults.len() < limits::CALLS {
                pass.findings.faults.insert((pass.id.clone(), node.component.clone(), fault));
            }
        }
        pass.load.spent += trace.spent as u64;

        let places = node.reads.iter().chain(&node.lists).map(Str::len);
        let names = children.iter().map(|child| child.component.len() + child.scope.place.len());
        let bytes = places.chain(names).fold(trace.kept, usize::saturating_add);
        let bytes = bytes.clamp(1, limits::VIEW_BYTES);
        let is_new = node.bytes == 0;
        self.bytes = self.bytes + bytes - std::mem::replace(&mut node.bytes, bytes);
        // A node that has moved keeps its key, so the screen may have other properties under it.
        if props != node.props || is_new {
            node.props = props;
            pass.changes.change(key);
        }
        if !(children.is_empty() && node.children.is_empty()) {
            self.reconcile(key, children, pass);
        }
    }

    /// Why a node must be left out, if it must. Most of this is also checked when a message is
    /// applied, but a draft is shown before that, and the amount of text is known only here.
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
    fn reconcile(&mut self, key: NodeKey, wanted: Vec<Child>, pass: &mut Pass) {
        let Some(before) = self.nodes.get_mut(&key).map(|node| std::mem::take(&mut node.children))
        else {
            return;
        };
        let mut unclaimed: HashMap<(&str, &str), SmallVec<[NodeKey; 2]>> = HashMap::default();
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
            pass.changes.change(key);
        }
        pass.wanted.reserve(wanted.len());
        self.nodes.entry(key).and_modify(|node| node.children = after);
        for (position, (child, claimed)) in wanted.into_iter().zip(claimed).enumerate() {
            match claimed.and_then(|key| Some((key, self.nodes.get_mut(&key)?))) {
                None => pass.wanted.push_back((key, position, child)),
                Some((_, node)) if node.scope == child.scope => {}
                Some((moved, node)) => {
                    node.scope = child.scope;
                    self.resolve(moved, pass);
                }
            }
        }
    }

    /// Removes a node and all below it. Their keys are kept until the end of the pass.
    fn retire(&mut self, key: NodeKey, pass: &mut Pass) {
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
}
