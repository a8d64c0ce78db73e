//! Applies the rules of an app's catalog to what its shapes have accepted.

use super::Checker;
use crate::catalog::{Rules, Shape};
use crate::expr::Expr;
use crate::problem::{At, Severity};
use crate::value::{Str, Value};

impl Checker<'_> {
    /// A single value that breaks a rule is left out. A list or an object is kept, with the warning.
    pub(super) fn ruled(
        &mut self,
        shape: &Shape,
        rules: &Rules,
        value: &Value,
        at: &At,
    ) -> Option<Expr> {
        let expr = self.check(shape, value, at)?;
        let is_directive = value.as_map().is_some_and(|map| self.is_directive(map));
        // The shape has already warned of a binding that it does not take.
        if is_directive && !shape.takes(value, true) {
            return Some(expr);
        }
        let is_single = !matches!(value, Value::List(_) | Value::Map(_));
        // A number that was written as text is judged as the number.
        let meant = expr.literal().filter(|_| is_single).unwrap_or(value);
        (self.apply_rules(rules, meant, at) || !is_single).then_some(expr)
    }

    /// Reports the first rule that `value` breaks. Returns whether the value is fit to be used.
    pub(super) fn apply_rules(&mut self, rules: &Rules, value: &Value, at: &At) -> bool {
        let Some(violation) = rules.broken_by(value) else { return true };
        self.report_below(at, &violation.path, violation.reason);
        violation.is_harmless
    }

    fn report_below(&mut self, at: &At, path: &[Str], reason: String) {
        match path.split_last() {
            Some((outermost, rest)) => self.report_below(&at.key(outermost), rest, reason),
            None => self.report(Severity::Warning, at, || reason),
        }
    }
}
