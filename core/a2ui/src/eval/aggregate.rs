//! The functions that go through a list: `count`, `sum`, `average`, `min` and `max`.

use std::borrow::Cow;

use compact_str::ToCompactString;
use foldhash::HashSet;

use super::arithmetic::{operand, without_noise};
use super::{Evaluator, Stop, Trace};
use crate::expr::{Aggregate, Expr, Members, member};
use crate::limits::Allowance;
use crate::model::{RowKey, Scope};
use crate::pointer::push_segment;
use crate::value::{NULL, Str, Value};

const WORK_FOR_AN_ITEM: usize = 20;

/// What is known of the values so far.
#[derive(Default)]
struct Tally {
    held: usize,
    numbers: usize,
    sum: f64,
    /// What rounding has taken from the sum, which would otherwise grow with each item.
    lost: f64,
    scale: f64,
    range: Option<(f64, f64)>,
    has_records: bool,
}

impl Tally {
    fn add(&mut self, value: &Value) {
        self.held += usize::from(value.is_truthy());
        self.has_records |= value.as_map().is_some();
        let Some(number) = operand(value) else { return };
        let sum = self.sum + number;
        let (large, small) =
            if self.sum.abs() >= number.abs() { (self.sum, number) } else { (number, self.sum) };
        self.lost += (large - sum) + small;
        (self.sum, self.scale, self.numbers) = (sum, self.scale + number.abs(), self.numbers + 1);
        let (least, most) = self.range.unwrap_or((number, number));
        self.range = Some((least.min(number), most.max(number)));
    }

    fn result(&self, aggregate: Aggregate) -> Value {
        let (sum, count) = (without_noise(self.sum + self.lost, self.scale), self.numbers as f64);
        let result = match aggregate {
            Aggregate::Count => Some(self.held as f64),
            Aggregate::Sum => Some(sum),
            Aggregate::Average => Some(without_noise(sum / count, sum / count)),
            Aggregate::Min => self.range.map(|(least, _)| least),
            Aggregate::Max => self.range.map(|(_, most)| most),
        };
        result.map_or(Value::Null, Value::from)
    }
}

impl Evaluator<'_> {
    pub(super) fn aggregate(&mut self, kind: Aggregate, args: &Members) -> Result<Value, Stop> {
        let (source, each) = (member(args, "items"), member(args, "each"));
        let items = source.map_or(Ok(Cow::Borrowed(&NULL)), |items| self.evaluate(items))?;
        self.work(items.row_count() * WORK_FOR_AN_ITEM)?;
        let (mut tally, present) = (Tally::default(), items.rows().filter(|item| !item.is_null()));
        match (each, source) {
            (None, _) if kind == Aggregate::Count => tally.held = present.count(),
            (None, _) => present.for_each(|item| tally.add(item)),
            // Models write `max(a, b)` as in any other language.
            (Some(other), _) if !items.is_container() && !items.is_null() => {
                tally.add(&items);
                tally.add(&*self.evaluate(other)?);
            }
            (Some(Expr::Literal(Value::Text(key))), _) => {
                self.work(items.row_count() * key.len())?;
                present.for_each(|item| tally.add(item.get(key).unwrap_or(&NULL)))
            }
            (Some(each), Some(Expr::Binding(path))) => {
                let (place, _) = path.resolve(&self.scope.place, self.data, |_| {});
                let mut add = |_, value: &Value| tally.add(value);
                self.for_each_item(&place, &items, each, true, &mut add)?;
            }
            _ if items.is_null() => {}
            _ => return Err("with `each`, `items` must be a binding".to_owned().into()),
        }
        if tally.has_records && kind != Aggregate::Count {
            return Err("the items are objects, so `each` must name a number in them"
                .to_owned()
                .into());
        }
        Ok(tally.result(kind))
    }

    /// Evaluates `each` with its relative paths bound to every item of the list at `place`, and
    /// gives `visit` the item's index and the result. The caller notes that the list was read.
    pub(crate) fn for_each_item(
        &mut self,
        place: &str,
        items: &Value,
        each: &Expr,
        has_noted_provenance: bool,
        visit: &mut dyn FnMut(usize, &Value),
    ) -> Result<(), Stop> {
        let mut scope = Scope { detached: self.scope.detached.clone(), ..Scope::default() };
        let mut reads = HashSet::<Str>::default();
        for index in 0..items.row_count() {
            let Some((key, _)) = RowKey::at(items, index).filter(|(_, item)| !item.is_null())
            else {
                continue;
            };
            (scope.place, scope.index) = (place.into(), Some(index));
            match key {
                RowKey::Id(_) => push_segment(&mut scope.place, &index.to_compact_string()),
                RowKey::Key(key) => push_segment(&mut scope.place, &key),
            }
            let trace = Trace { worked: self.trace.worked, ..Trace::default() };
            let mut inner = Evaluator {
                scope: &scope,
                read_whole: Some(place),
                has_noted_provenance,
                trace,
                ..*self
            };
            let outcome = inner.evaluate(each).map(|value| visit(index, &value));
            let Trace { reads: outside, requests, faults, provenance, spent, worked, .. } =
                inner.trace;
            (self.trace.provenance, self.trace.worked) =
                (self.trace.provenance.max(provenance), worked);
            for read in outside.into_iter().filter(|read| reads.insert(read.clone())) {
                self.spend(2 * read.len() + size_of::<Str>())?;
                self.trace.reads.push(read);
            }
            if !requests.is_empty() {
                return Err("`each`, and `visible` in a long list, cannot call the app's or the agent's functions"
                    .to_owned()
                    .into());
            }
            outcome?;
            // One fault is enough to tell the agent, whatever the number of items.
            let first = faults.into_iter().next().filter(|_| self.trace.faults.is_empty());
            self.trace.faults.extend(first);
            self.work(spent + place.len())?;
        }
        Ok(())
    }

    /// Charges work that leaves nothing in memory. A longer input may ask for more of it.
    fn work(&mut self, units: usize) -> Result<(), Stop> {
        self.trace.worked = self.trace.worked.saturating_add(units as u64);
        let most = Allowance::for_input(self.surface.input_bytes()).patch_work / 4;
        if self.trace.worked > most {
            return Err("going through these lists is too much work".to_owned().into());
        }
        Ok(())
    }
}
