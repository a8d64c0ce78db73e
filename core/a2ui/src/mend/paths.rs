//! Paths that lead nowhere. One that has another reading which leads somewhere is given that
//! reading, once and for all rows of its template. The agent hears of the others, since they leave
//! a blank and no other sign.

use std::sync::Arc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::expr::{Action, Builtin, Expr, Function};
use crate::limits;
use crate::model::{Component, Finding, Surface};
use crate::pointer::{self, Path};
use crate::problem::{Problem, Severity, code, fault_in, nearest, quotable};
use crate::value::{Str, Value};

const DOUBTED_COMPONENTS: usize = 100;
/// A path counts as leading nowhere if it does in this many rows.
const SAMPLED_ROWS: usize = 200;
const LISTED_KEYS: usize = 12;

/// The components whose paths have not all been found in the data, because they have just come, or
/// their data has not.
#[derive(Clone, Default)]
pub(crate) struct Doubts(IndexMap<Str, Doubt, RandomState>);

#[derive(Clone, Default)]
struct Doubt {
    /// The templates that it is inside, from the outermost. `None` until the root leads to it.
    lists: Option<Vec<Path>>,
}

impl Doubts {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Notes a component that has been sent, unless the data has all that it names.
    pub(crate) fn consider(&mut self, component: &Component, data: &Value) {
        if self.0.len() >= DOUBTED_COMPONENTS || component.built_in().is_none() {
            return;
        }
        let mut is_doubtful = false;
        each_use(component, &mut |used| {
            is_doubtful = is_doubtful
                || match used {
                    Use::Read(path) => !path.may_start_at_root() || path.find(None, data).is_none(),
                    Use::Text(_) => true,
                    Use::Write(_) => false,
                }
        });
        if is_doubtful {
            self.0.insert(component.id.clone(), Doubt::default());
        }
    }
}

/// What a review has found.
#[derive(Default)]
pub(crate) struct Review {
    pub findings: Vec<Finding>,
    /// Components with their paths read anew.
    pub corrected: Vec<Arc<Component>>,
}

enum Use<'a> {
    Read(&'a Path),
    Write(&'a Path),
    /// A literal that looks like a path.
    Text(&'a str),
}

fn each_use<'a>(component: &'a Component, visit: &mut impl FnMut(Use<'a>)) {
    let edited =
        component.built_in().filter(|entry| entry.is_interactive).map(|entry| entry.edited);
    // Another component's action may be about a record of its own, such as a table's row.
    let is_button = || component.kind.is_built_in("Button");
    for (key, expr) in &component.props {
        match expr {
            Expr::Binding(path) if edited == Some(key) || component.built_in().is_none() => {
                visit(Use::Write(path))
            }
            _ => uses_in(expr, matches!(expr, Expr::Action(_)) && !is_button(), visit),
        }
    }
}

fn uses_in<'a>(expr: &'a Expr, is_in_item: bool, visit: &mut impl FnMut(Use<'a>)) {
    match expr {
        Expr::Literal(Value::Text(text)) if looks_like_a_path(text) => visit(Use::Text(text)),
        Expr::Binding(path) if path.may_start_at_root() || !is_in_item => visit(Use::Read(path)),
        Expr::Template(template) => visit(Use::Read(&template.rows)),
        Expr::Format(parts) => {
            let inner = parts.iter().filter(|part| part.literal().is_none());
            inner.for_each(|part| uses_in(part, is_in_item, visit))
        }
        Expr::List(items) => items.iter().for_each(|item| uses_in(item, is_in_item, visit)),
        Expr::Map(members) => members.iter().for_each(|(_, expr)| uses_in(expr, is_in_item, visit)),
        Expr::Call(call) => {
            let is_aggregate = matches!(call.function, Function::Builtin(Builtin::Aggregate(_)));
            for (key, expr) in &call.args {
                uses_in(expr, is_in_item || (is_aggregate && key == "each"), visit);
            }
        }
        Expr::Action(action) => {
            if let Action::Steps(steps) = &**action {
                steps.writes.iter().for_each(|write| visit(Use::Write(&write.target)));
            }
            action.each_value(&mut |expr| uses_in(expr, is_in_item, visit));
        }
        _ => {}
    }
}

fn looks_like_a_path(text: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'/';
    text.starts_with('/') && (2..64).contains(&text.len()) && text.bytes().all(is_plain)
}

/// Goes through a surface's doubts. Until the input `has_ended` more data may come, so a path with
/// no other reading is then left in doubt. Its work is taken from `steps`.
pub(crate) fn review_paths(surface: &mut Surface, has_ended: bool, steps: &mut i64) -> Review {
    let mut doubts = std::mem::take(&mut surface.doubts);
    doubts.0.retain(|id, _| surface.components.contains_key(id));
    let mut reviewer =
        Reviewer { surface, has_ended, steps, written: None, review: Review::default() };
    if doubts.0.values().any(|doubt| doubt.lists.is_none()) {
        reviewer.locate(&mut doubts);
    }
    doubts.0.retain(|id, doubt| match &doubt.lists {
        _ if *reviewer.steps <= 0 => true,
        Some(lists) => !reviewer.settle(&reviewer.surface.components[id], lists),
        None => !has_ended,
    });
    let review = reviewer.review;
    surface.doubts = doubts;
    review
}

struct Reviewer<'a> {
    surface: &'a Surface,
    has_ended: bool,
    steps: &'a mut i64,
    /// The paths that inputs and local actions write, once they have been needed.
    written: Option<Vec<&'a Path>>,
    review: Review,
}

impl<'a> Reviewer<'a> {
    /// Finds the templates around each doubted component. One that is in several is left as it is.
    fn locate(&mut self, doubts: &mut Doubts) {
        let (mut seen, mut found) = (HashSet::default(), HashMap::<_, Vec<_>>::default());
        // Each template that was entered, after the position of the one around it.
        let mut templates = Vec::<(Option<usize>, &Path)>::new();
        let mut pending = Vec::from_iter(self.surface.header.root.iter().map(|root| (root, None)));
        while let Some((id, inside)) = pending.pop() {
            *self.steps -= 1;
            let Some(component) = self.surface.components.get(id) else { continue };
            if doubts.0.contains_key(id) {
                let places = found.entry(id).or_default();
                places.extend((places.len() < 2 && !places.contains(&inside)).then_some(inside));
            }
            if component.has_children && seen.insert(id) {
                component.each_child(|child, rows| {
                    templates.extend(rows.map(|rows| (inside, rows)));
                    pending.push((child, rows.map_or(inside, |_| Some(templates.len() - 1))));
                });
            }
        }
        for (id, places) in found {
            let [inside] = places[..] else {
                doubts.0.shift_remove(id);
                continue;
            };
            let around =
                std::iter::successors(inside, |at| templates[*at].0).take(limits::TREE_DEPTH);
            let mut lists: Vec<_> = around.map(|at| templates[at].1.clone()).collect();
            lists.reverse();
            doubts.0.insert(id.clone(), Doubt { lists: Some(lists) });
        }
    }

    /// Some of the rows that a component inside `lists` is shown for. Outside templates, one `None`.
    fn rows(&mut self, lists: &[Path]) -> Vec<Option<&'a Value>> {
        let data = self.surface.data.root();
        lists.iter().fold(vec![None], |outer, list| {
            *self.steps -= outer.len() as i64;
            let items =
                outer.into_iter().filter_map(|row| list.find(row, data)).flat_map(Value::rows);
            items.take(SAMPLED_ROWS).filter(|row| !row.is_null()).map(Some).collect()
        })
    }

    fn leads_somewhere(&mut self, path: &Path, rows: &[Option<&'a Value>]) -> bool {
        let found = rows.iter().position(|row| path.find(*row, self.surface.data.root()).is_some());
        *self.steps -= found.unwrap_or(rows.len()) as i64 + 1;
        found.is_some()
    }

    fn is_written(&mut self, pointer: &str) -> bool {
        let (components, steps) = (&self.surface.components, &mut *self.steps);
        let written = self.written.get_or_insert_with(|| {
            let mut written = Vec::new();
            *steps -= components.len() as i64;
            for component in components.values().filter(|component| component.is_interactive()) {
                each_use(component, &mut |used| {
                    written.extend(if let Use::Write(path) = used { Some(path) } else { None })
                });
            }
            written
        });
        *self.steps -= written.len() as i64 / 16;
        let overlaps =
            |own: &str| pointer::contains(own, pointer) || pointer::contains(pointer, own);
        written.iter().any(|path| !path.as_str().is_empty() && overlaps(path.as_str()))
    }

    /// True if no doubt about the component is left.
    fn settle(&mut self, component: &'a Arc<Component>, lists: &[Path]) -> bool {
        let (rows, data) = (self.rows(lists), self.surface.data.root());
        let has_data = data.row_count() > 0 && !rows.is_empty();
        let (mut uses, mut readings, mut is_settled) = (Vec::new(), Vec::new(), true);
        each_use(component, &mut |used| uses.push(used));
        let mut seen = HashSet::default();
        for used in uses {
            match used {
                _ if *self.steps <= 0 => return false,
                Use::Write(_) => {}
                Use::Text(_) if !self.has_ended => is_settled = false,
                Use::Text(text) => self.review_text(component, text),
                Use::Read(_) if !has_data => is_settled = false,
                Use::Read(path) => {
                    if !seen.insert(path)
                        || self.leads_somewhere(path, &rows)
                        || self.is_written(path.as_str())
                    {
                        continue;
                    }
                    let mut others = path.other_readings(!lists.is_empty()).into_iter();
                    match others.find(|other| self.leads_somewhere(other, &rows)) {
                        Some(other) => readings.push((path, other)),
                        None if self.has_ended => self.warn_of_nothing(component, path, rows[0]),
                        None => is_settled = false,
                    }
                }
            }
        }
        if !readings.is_empty() {
            self.correct(component, &readings);
        }
        is_settled
    }

    fn correct(&mut self, component: &Arc<Component>, readings: &[(&Path, Path)]) {
        let by_path: HashMap<_, _> =
            readings.iter().map(|(written, meant)| (*written, meant)).collect();
        // Components that share an origin were in one message, where an id may not be repeated.
        let origin = Arc::new((*component.origin).clone());
        let mut corrected = Component { origin, ..(**component).clone() };
        for (_, expr) in &mut corrected.props {
            expr.each_path_mut(&mut |path| {
                by_path.get(path).into_iter().for_each(|meant| *path = (*meant).clone())
            });
        }
        self.review.corrected.push(Arc::new(corrected));
        for (written, meant) in readings {
            let reason = format!("the path `{written}` leads nowhere, so it is read as `{meant}`");
            self.warn(component, reason, None);
        }
    }

    fn warn_of_nothing(&mut self, component: &Arc<Component>, path: &Path, row: Option<&'a Value>) {
        let mut parent =
            row.filter(|_| !path.may_start_at_root()).unwrap_or(self.surface.data.root());
        let mut segments = pointer::segments(path.as_str());
        let Some(missing) =
            segments.find(|key| pointer::child(parent, key).map(|child| parent = child).is_none())
        else {
            return;
        };
        let keys = parent.structure().as_map().into_iter().flat_map(|map| map.iter());
        let keys: Vec<_> = keys.map(|(key, _)| key.as_str()).take(SAMPLED_ROWS).collect();
        *self.steps -= 10 * keys.len() as i64;
        let near = nearest(&missing, keys.iter().copied())
            .or(keys.first().copied().filter(|_| keys.len() == 1));
        let written = path.to_string();
        let is_in_root = row.is_some() && path.find(None, self.surface.data.root()).is_some();
        let suggestion = match is_in_root {
            true => Some(format!("/{written}")),
            false => near.map(|key| written.replacen(&*missing, key, 1)),
        };
        let listed: Vec<_> = keys.iter().take(LISTED_KEYS).map(|key| quotable(key)).collect();
        let there = match parent.structure() {
            Value::Map(_) if !listed.is_empty() => {
                format!("the keys there are {}", listed.join(", "))
            }
            other => format!("what is there is {}", other.kind()),
        };
        let reason = format!(
            "the path `{written}` leads nowhere: `{}` is missing, and {there}",
            quotable(&missing)
        );
        self.warn(component, reason, suggestion.as_deref());
    }

    fn review_text(&mut self, component: &Arc<Component>, text: &str) {
        let is_value = component.is_field()
            && component.prop("value").and_then(Expr::literal_str) == Some(text);
        let is_another_value = || {
            let mut fields = self.surface.components.values().filter(|other| other.is_field());
            fields.any(|field| field.prop("value").and_then(Expr::literal_str) == Some(text))
        };
        *self.steps -= self.surface.components.len() as i64 / 4;
        if is_value
            || pointer::lookup(self.surface.data.root(), text).is_some()
            || is_another_value()
            || self.is_written(text)
        {
            let key = if component.bare_directives { "path" } else { "@path" };
            self.warn(
                component,
                format!("`{text}` is plain text here; to bind, write {{\"{key}\":\"{text}\"}}"),
                None,
            );
        }
    }

    fn warn(&mut self, component: &Arc<Component>, reason: String, suggestion: Option<&str>) {
        if self.review.findings.len() < limits::DIAGNOSTICS {
            let problem =
                Problem::new(Severity::Advice, code::DATA, fault_in(&component.id, &reason));
            self.review
                .findings
                .push(Finding::new(problem.suggesting(suggestion), Some(component.clone())));
        }
    }
}
