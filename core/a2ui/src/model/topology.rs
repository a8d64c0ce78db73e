//! Faults of the tree as a whole: cycles, depth, expansion, composition, and what is missing.

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::{Component, RowKey, Scope, Surface};
use crate::limits;
use crate::problem::{Problem, Severity, code, nearest, quotable};
use crate::value::Str;

/// How many ids a message lists before it says how many more there are.
const LISTED_IDS: usize = 12;
/// Above this many components, looking for a near miss among their ids is too slow.
const SUGGESTED_AMONG: usize = 2000;

/// A problem, and the component that it is about.
pub(crate) struct Finding {
    pub problem: Problem,
    pub component: Option<Arc<Component>>,
    pub is_cycle: bool,
}

impl Finding {
    pub(crate) fn new(problem: Problem, component: Option<Arc<Component>>) -> Self {
        Self { problem, component, is_cycle: false }
    }
}

fn finding(
    severity: Severity,
    code: &'static str,
    reason: String,
    component: &Arc<Component>,
) -> Finding {
    Finding::new(Problem::new(severity, code, reason), Some(component.clone()))
}

#[derive(Clone, Copy)]
struct Extent {
    height: usize,
    /// With one row for each template.
    nodes: usize,
    /// With as many rows for each template as a page can hold.
    most_nodes: usize,
}

const LEAF: Extent = Extent { height: 1, nodes: 1, most_nodes: 1 };

impl Extent {
    fn add(&mut self, child: Self, is_template: bool) {
        let repeats = if is_template { limits::UNWINDOWED_ROWS } else { 1 };
        self.height = self.height.max(child.height + 1);
        self.nodes = self.nodes.saturating_add(child.nodes);
        self.most_nodes = self.most_nodes.saturating_add(child.most_nodes.saturating_mul(repeats));
    }
}

/// What a check found out on its way.
#[derive(Default)]
pub(super) struct Measures {
    /// Whether data could expand the tree past the limit.
    pub may_overflow: bool,
    /// How many references to children it followed.
    pub links: usize,
}

pub(super) struct Topology<'a> {
    surface: &'a Surface,
    /// By the component's position. `None` while its children are being measured.
    measured: HashMap<usize, Option<Extent>>,
    trail: Vec<&'a Arc<Component>>,
    measures: Measures,
}

impl<'a> Topology<'a> {
    pub(super) fn of(surface: &'a Surface) -> Self {
        let (measured, trail, measures) = Default::default();
        Self { surface, measured, trail, measures }
    }

    /// Checks what lies below the components at these positions.
    pub(super) fn check_below(
        mut self,
        tops: impl Iterator<Item = usize>,
    ) -> Result<Measures, Finding> {
        for top in tops {
            self.measures.may_overflow |= self.measure(top)?.most_nodes > limits::VIEW_NODES;
        }
        Ok(self.measures)
    }

    #[inline]
    fn measure(&mut self, position: usize) -> Result<Extent, Finding> {
        let component = &self.surface.components[position];
        if component.has_children { self.measure_parent(position, component) } else { Ok(LEAF) }
    }

    fn measure_parent(
        &mut self,
        position: usize,
        component: &'a Arc<Component>,
    ) -> Result<Extent, Finding> {
        let too_deep = || {
            let reason = format!("components may nest at most {} deep", limits::TREE_DEPTH);
            finding(Severity::Error, code::RECURSION, reason, component)
        };
        match self.measured.get(&position) {
            Some(Some(extent)) => return Ok(*extent),
            Some(None) => return Err(self.cycle(component)),
            None if self.trail.len() == limits::TREE_DEPTH => return Err(too_deep()),
            None => {}
        }
        self.measured.insert(position, None);
        self.trail.push(component);
        let (mut extent, mut failure) = (LEAF, None);
        component.each_child(|id, rows| {
            self.measures.links += 1;
            let child = self.surface.components.get_index_of(id).filter(|_| failure.is_none());
            match child.map_or(Ok(LEAF), |child| self.measure(child)) {
                Ok(child) => extent.add(child, rows.is_some()),
                Err(found) => failure = Some(found),
            }
        });
        failure.map_or(Ok(()), Err)?;
        self.trail.pop();
        self.measured.insert(position, Some(extent));
        match extent {
            Extent { height, .. } if height > limits::TREE_DEPTH => Err(too_deep()),
            Extent { nodes, .. } if nodes > limits::VIEW_NODES => Err(too_many_nodes(component)),
            _ => Ok(extent),
        }
    }

    fn cycle(&self, repeated: &'a Arc<Component>) -> Finding {
        let members = self.trail.iter().copied().skip_while(|member| member.id != repeated.id);
        let ids: Vec<_> =
            members.clone().chain([repeated]).map(|member| quotable(&member.id)).collect();
        let latest = members
            .max_by_key(|member| (member.origin.input, member.origin.message.start, member.index));
        let reason = format!(
            "a component cannot contain itself, and these form a cycle: {}",
            ids.join(" → ")
        );
        Finding {
            is_cycle: true,
            ..finding(Severity::Error, code::RECURSION, reason, latest.unwrap_or(repeated))
        }
    }

    /// Counts the nodes that the present data expands to on a page.
    pub(super) fn check_expansion(&self) -> Result<(), Finding> {
        let Some(root) = self.root() else { return Ok(()) };
        let mut budget = limits::VIEW_NODES;
        self.expand(root, &Scope::default(), 1, &mut budget).ok_or_else(|| too_many_nodes(root))
    }

    fn expand(
        &self,
        component: &Component,
        scope: &Scope,
        depth: usize,
        budget: &mut usize,
    ) -> Option<()> {
        for (id, rows) in component.children() {
            let child = self.surface.components.get(id).filter(|_| depth < limits::TREE_DEPTH);
            let mut count = |scope: &Scope| {
                *budget = budget.checked_sub(1)?;
                child.map_or(Some(()), |child| self.expand(child, scope, depth + 1, budget))
            };
            let Some(path) = rows else {
                count(scope)?;
                continue;
            };
            let (place, Some(rows)) = path.resolve(&scope.place, self.surface.data.root(), |_| {})
            else {
                continue;
            };
            if place.len() > limits::ROWS_PATH_BYTES {
                continue;
            }
            let list = scope.list(place, self.surface.data.root());
            let windowed = rows.row_count() > limits::UNWINDOWED_ROWS;
            for index in 0..if windowed { limits::FIRST_WINDOW_ROWS } else { rows.row_count() } {
                count(&list.row(&RowKey::at(rows, index)?.0, index))?;
            }
        }
        Some(())
    }

    fn root(&self) -> Option<&'a Arc<Component>> {
        self.surface.components.get(self.surface.header.root.as_ref()?)
    }

    /// Walks the tree from its root. Unreachable components of the input `orphans_of` are named too.
    pub(super) fn survey(&self, orphans_of: Option<u64>) -> Vec<Finding> {
        let components = &self.surface.components;
        let Some(root) = self.root() else { return Vec::new() };
        let mut findings = Vec::from_iter(misplaced(None, root));
        let (mut missing, mut first_parent) = (IndexSet::<&Str, RandomState>::default(), None);
        // Each component is visited at most twice: outside a template, and inside one.
        let mut visited = vec![[false; 2]; components.len()];
        visited[components.get_index_of(&root.id).unwrap_or_default()][0] = true;
        let mut pending = vec![(root, false)];
        while let Some((parent, in_template)) = pending.pop() {
            if parent.uses_index && !in_template {
                let reason = "`@index` has a value only inside a template".into();
                findings.push(finding(Severity::Advice, code::VALIDATION, reason, parent));
            }
            parent.each_child(|id, rows| {
                let Some((index, _, child)) = components.get_full(id) else {
                    missing.insert(id);
                    first_parent.get_or_insert(parent);
                    return;
                };
                if child.kind.allowed_parents.is_some() || parent.kind.allowed_children.is_some() {
                    findings.extend(misplaced(Some(parent), child));
                }
                let in_template = in_template || rows.is_some();
                let is_new =
                    !std::mem::replace(&mut visited[index][usize::from(in_template)], true);
                if is_new && (child.has_children || child.uses_index) {
                    pending.push((child, in_template));
                }
            });
        }
        let unreached = || {
            components
                .values()
                .zip(&visited)
                .filter(|(_, seen)| **seen == [false; 2])
                .map(|(component, _)| component)
        };
        if let Some(parent) = first_parent {
            let reason =
                format!("these children are not defined yet: {}", listed(missing.iter().copied()));
            let mut found = finding(Severity::Advice, code::INTEGRITY, reason, parent);
            let candidates =
                unreached().take(SUGGESTED_AMONG).map(|component| component.id.as_str());
            found.problem = found.problem.suggesting(nearest(missing[0], candidates));
            findings.push(found);
        }
        let Some(input) = orphans_of else { return findings };
        let orphans: Vec<_> = unreached().filter(|orphan| orphan.origin.input == input).collect();
        if let Some(first) = orphans.first() {
            let reason = format!(
                "nothing under the root refers to {}",
                listed(orphans.iter().map(|orphan| &orphan.id))
            );
            findings.push(finding(Severity::Advice, code::INTEGRITY, reason, first));
        }
        findings
    }
}

fn too_many_nodes(component: &Arc<Component>) -> Finding {
    let reason = format!(
        "shared children and nested templates expand `{}` to more than {} nodes",
        quotable(&component.id),
        limits::VIEW_NODES
    );
    finding(Severity::Error, code::LIMIT, reason, component)
}

/// A pairing that the catalog forbids. The root's parent is the surface.
fn misplaced(parent: Option<&Arc<Component>>, child: &Arc<Component>) -> Option<Finding> {
    let (outer, inner) =
        (parent.map_or("Surface", |parent| &parent.kind.name), child.kind.name.as_str());
    let forbids = |allowed: &Option<Vec<Str>>, name: &str| {
        let allowed =
            allowed.as_ref().filter(|allowed| allowed.iter().all(|allowed| allowed != name))?;
        Some(allowed.join(", "))
    };
    if let Some(allowed) = forbids(&child.kind.allowed_parents, outer) {
        let reason = format!("{inner} cannot be inside {outer}, only inside {allowed}");
        return Some(finding(Severity::Error, code::PARENT, reason, child));
    }
    let allowed = forbids(&parent?.kind.allowed_children, inner)?;
    Some(finding(
        Severity::Error,
        code::CHILD,
        format!("{outer} cannot hold {inner}, only {allowed}"),
        parent?,
    ))
}

fn listed<'a>(ids: impl ExactSizeIterator<Item = &'a Str>) -> String {
    let more = ids.len().saturating_sub(LISTED_IDS);
    let shown: Vec<_> = ids.take(LISTED_IDS).map(|id| format!("`{}`", quotable(id))).collect();
    shown.join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
}
