//! Groups a block's statements into the steps that it asks for, in order.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::syntax::Node;
use crate::value::Str;

/// It names statements by their position in the block.
pub(crate) struct Plan {
    pub steps: Vec<Step>,
    /// The first is for the statements before any `surface(…)`.
    pub(super) scopes: Vec<Scope>,
    calls: usize,
}

#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// Applies all assignments of a scope. It stands where the first of them does.
    Assign {
        scope: usize,
    },
    Delete {
        statement: usize,
    },
    /// A statement that assigns nothing, which should be a call of a function.
    /// `number` counts these from 1.
    Call {
        scope: usize,
        statement: usize,
        number: usize,
    },
}

/// The statements for one surface.
#[derive(Default)]
pub(super) struct Scope {
    /// Its `surface(…)`.
    pub header: Option<usize>,
    /// If a name is assigned twice, the later value counts.
    pub variables: IndexMap<Str, usize, RandomState>,
    pub writes: Vec<usize>,
    /// The ids that components are given with `id=`.
    pub stated_ids: HashSet<Str>,
    /// The length of its assignments' text.
    pub bytes: usize,
}

impl Default for Plan {
    fn default() -> Self {
        Self { steps: Vec::new(), scopes: vec![Scope::default()], calls: 0 }
    }
}

impl Plan {
    pub(crate) fn of(statements: &[Node]) -> Self {
        let mut plan = Self::default();
        statements.iter().enumerate().for_each(|(position, node)| plan.add(position, node));
        plan
    }

    pub(super) fn latest_scope(&self) -> usize {
        self.scopes.len() - 1
    }

    pub(super) fn add(&mut self, statement: usize, node: &Node) {
        let scope = self.latest_scope();
        let Some(name) = node.key() else {
            return match node.called() {
                Some("surface") => {
                    self.scopes.push(Scope { header: Some(statement), ..Scope::default() })
                }
                Some("deleteSurface") => self.steps.push(Step::Delete { statement }),
                _ => {
                    self.calls += 1;
                    self.steps.push(Step::Call { scope, statement, number: self.calls })
                }
            };
        };
        let own = &mut self.scopes[scope];
        self.steps.extend((own.bytes == 0).then_some(Step::Assign { scope }));
        own.bytes += node.whole_span().len();
        if node.written_path().is_some() {
            return own.writes.push(statement);
        }
        own.variables.insert(name.clone(), statement);
        own.note_ids(node);
    }
}

impl Scope {
    fn note_ids(&mut self, node: &Node) {
        self.stated_ids.extend(node.keyword("id").map(Str::from));
        node.items.iter().for_each(|item| self.note_ids(item));
    }
}
