//! The places in the data that obscured fields are bound to. They are neither saved nor outlined.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::{Component, Surface};
use crate::expr::Expr;
use crate::limits;
use crate::pointer;
use crate::value::{Str, Value};

/// Stands for every row, since rows move. No key can be spelled so.
const ANY_ROW: &str = "~*";

#[derive(Clone, Debug, Default)]
pub(crate) struct Secrets {
    pub patterns: BTreeSet<Str>,
}

impl Component {
    /// A near miss for `obscured` gets a warning, and must still not show a password.
    pub(crate) fn obscures(variant: &str) -> bool {
        ["obscured", "obscure", "password", "secure", "secret", "masked"]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(variant))
    }

    /// A field whose variant is bound may be obscured at any time.
    pub(crate) fn is_obscured(&self) -> bool {
        let obscures = |variant: &Expr| variant.literal_str().is_none_or(Self::obscures);
        self.kind.is_built_in("TextField") && self.prop("variant").is_some_and(obscures)
    }
}

impl Secrets {
    pub(crate) fn of(surface: &Surface) -> Self {
        let mut secrets = surface.input.secrets.clone();
        let components = || surface.components.values().chain(surface.overlaid());
        if !components().any(|component| component.is_obscured()) {
            return secrets;
        }
        // Every tree is followed, not only the root's: a step of a wizard may be off screen.
        let mut children = HashSet::default();
        components().for_each(|parent| parent.each_child(|id, _| _ = children.insert(id)));
        let tops = components().filter(|component| !children.contains(&component.id));
        let mut pending: Vec<_> = tops.map(|component| (&component.id, Str::default())).collect();
        pending.extend(surface.header.root.iter().map(|root| (root, Str::default())));
        let (mut seen, mut bytes) = (HashSet::default(), 0);
        while let Some((id, row)) = pending.pop() {
            let Some(component) = surface.component(id).filter(|_| seen.insert((id, row.clone())))
            else {
                continue;
            };
            component
                .each_child(|_, _| bytes = (row.len() + size_of::<Str>()).saturating_add(bytes));
            // Where there are too many places to follow, all of the data counts as secret.
            if bytes > limits::SPARE_BYTES + surface.bytes() / 2 {
                secrets.patterns.insert(Str::default());
                break;
            }
            if let Some(Expr::Binding(path)) =
                component.prop("value").filter(|_| component.is_obscured())
            {
                secrets.patterns.extend(path.readings(&row));
            }
            component.each_child(|child, rows| match rows {
                None => pending.push((child, row.clone())),
                Some(rows) => pending.extend(
                    rows.readings(&row).into_iter().map(|list| (child, list + "/" + ANY_ROW)),
                ),
            });
        }
        secrets
    }

    /// The patterns that go on after `start`.
    fn continuing(&self, start: &str) -> impl Iterator<Item = &Str> + use<'_> {
        self.patterns.range(pointer::range_below(start))
    }

    /// What is left of each pattern below `place`, where the two agree as far as both go.
    fn below(&self, place: &str) -> Vec<Vec<&str>> {
        let (mut starts, mut segments) = (vec![Str::default()], place.split('/').skip(1));
        loop {
            if starts.iter().any(|start| self.patterns.contains(start)) {
                return vec![Vec::new()];
            }
            starts.retain(|start| self.continuing(start).next().is_some());
            let Some(segment) = segments.next() else { break };
            let longer = |start: Str| [segment, ANY_ROW].map(|next| start.clone() + "/" + next);
            starts = starts.into_iter().flat_map(longer).collect();
        }
        let rests = starts.iter().flat_map(|start| {
            self.continuing(start).map(|pattern| pattern[start.len() + 1..].split('/').collect())
        });
        rests.collect()
    }

    /// Whether the value at `place` is a secret or holds one.
    pub(crate) fn touch(&self, place: &str) -> bool {
        !self.patterns.is_empty() && !self.below(place).is_empty()
    }

    /// A copy of the value at `place`, with `mask` for each secret that is not empty.
    pub(crate) fn redact(&self, place: &str, value: &Value, mask: &str) -> Value {
        let mut copy = value.clone();
        self.below(place).iter().for_each(|rest| overwrite(&mut copy, rest, mask));
        copy
    }
}

fn overwrite(value: &mut Value, pattern: &[&str], mask: &str) {
    let [segment, rest @ ..] = pattern else {
        if !value.to_text().is_empty() {
            *value = mask.into();
        }
        return;
    };
    if let Value::Embedded(embedded) = value {
        *value = std::mem::take(&mut embedded.1);
    }
    let targets: Vec<&mut Value> = match value {
        Value::Map(map) if *segment == ANY_ROW => map.values_mut().collect(),
        Value::List(list) if *segment == ANY_ROW => list.items_mut().iter_mut().collect(),
        Value::Map(map) => map.get_mut(&pointer::unescape(segment)).into_iter().collect(),
        Value::List(list) => pointer::index(segment)
            .and_then(|at| list.items_mut().get_mut(at))
            .into_iter()
            .collect(),
        _ => Vec::new(),
    };
    targets.into_iter().for_each(|target| overwrite(target, rest, mask));
}
