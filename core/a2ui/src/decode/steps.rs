//! Decodes local actions: `set`, `append`, `remove`, and the `steps` that join them.

use std::sync::Arc;

use super::Checker;
use crate::expr::{Action, Builtin, Expr, Function, Steps, Write, member};
use crate::limits;
use crate::problem::{At, Severity};
use crate::value::Value;

impl Checker<'_> {
    /// The action that runs `call`.
    pub(super) fn action_of(&mut self, call: Expr, at: &At) -> Option<Action> {
        let Expr::Call(inner) = &call else { return Some(Action::Call(call)) };
        let mut steps = Steps::default();
        match inner.function {
            Function::Builtin(Builtin::Write(kind)) => {
                let Some(Expr::Binding(target)) = member(&inner.args, "target") else {
                    self.report(Severity::Error, at, || "`target` must be a binding".into());
                    return None;
                };
                let value = member(&inner.args, "value").cloned();
                let value = value.unwrap_or(Expr::Literal(Value::Null));
                steps.writes.push(Write { kind, target: (**target).clone(), value });
            }
            Function::Builtin(Builtin::Steps) => {
                for step in member(&inner.args, "actions").map_or(&[][..], Expr::items) {
                    let Expr::Action(action) = step else { continue };
                    self.add_step(&mut steps, action, at)?;
                }
            }
            _ => return Some(Action::Call(call)),
        }
        Some(Action::Steps(Arc::new(steps)))
    }

    fn add_step(&mut self, steps: &mut Steps, action: &Action, at: &At) -> Option<()> {
        let (writes, outward) = match action {
            Action::Steps(inner) => (&inner.writes[..], inner.outward.clone()),
            other => (&[][..], Some((0, other.clone()))),
        };
        let reason = match outward {
            Some(_) if steps.outward.is_some() => {
                "only one of `steps` may be an event, a link or a function of the app".into()
            }
            _ if steps.writes.len() + writes.len() > limits::STEPS => {
                format!("there may be at most {} `steps`", limits::STEPS)
            }
            _ => {
                let outward = outward.map(|(after, action)| (steps.writes.len() + after, action));
                steps.outward = steps.outward.take().or(outward);
                steps.writes.extend_from_slice(writes);
                return Some(());
            }
        };
        self.report(Severity::Error, at, || reason);
        None
    }
}
