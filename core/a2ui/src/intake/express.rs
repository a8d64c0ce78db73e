//! Takes a block of Express in: compiles it step by step, and applies the messages like any others.

use std::ops::Range;

use super::Intake;
use crate::engine::Engine;
use crate::express::{Node, Plan, compile};
use crate::limits;
use crate::model::{Origin, Transaction};
use crate::problem::{Problem, Problems, Severity, code};
use crate::report::Mode;
use crate::version::Version;

impl Intake<'_> {
    /// False if the block was refused. It counts as one message, and applies whole or not at all.
    pub(super) fn take_block(
        &mut self,
        engine: &mut Engine,
        span: Range<usize>,
        statements: &[Node],
        lacks_closing_tag: bool,
        transaction: &mut Transaction,
    ) -> bool {
        self.attempted = true;
        self.blocks += 1;
        let plan = Plan::of(statements);
        if plan.steps.is_empty() {
            let reason = "this block is empty; it needs a statement such as root = Text(\"Hi\")";
            self.note(span, Problem::error(code::PARSE, reason));
            return false;
        }
        let mut is_accepted = true;
        if lacks_closing_tag {
            let reason = "this block has no `</a2ui>`, so it may be cut short";
            self.note(span.clone(), Problem::new(Severity::Warning, code::PARSE, reason));
            is_accepted = self.mode == Mode::Lenient;
        }
        self.received_express += span.len();
        let allowed =
            limits::growth_for_input(self.received_express).saturating_sub(self.compiled_bytes);
        let most = allowed.clamp(1, limits::MESSAGE_BYTES);
        let mut room = most;
        is_accepted &= (0..plan.steps.len())
            .all(|step| self.take_step(engine, statements, &plan, step, &mut room, transaction));
        self.compiled_bytes += most - room;
        self.report.messages += u32::from(is_accepted);
        is_accepted
    }

    fn take_step(
        &mut self,
        engine: &mut Engine,
        statements: &[Node],
        plan: &Plan,
        step: usize,
        room: &mut usize,
        transaction: &mut Transaction,
    ) -> bool {
        let (surface, messages, faults) = compile(engine, statements, plan, step, room);
        let is_error =
            |problem: &Problem| problem.severity.in_mode(self.mode) == Some(Severity::Error);
        let is_refused = faults.iter().any(|(_, problem)| is_error(problem));
        faults.into_iter().for_each(|(span, problem)| self.note_in(&surface, span, problem));
        if is_refused {
            return false;
        }
        messages.into_iter().all(|mut compiled| {
            let express = Some(compiled.component_spans());
            let origin =
                Origin { input: self.input, message: compiled.span.clone(), express, key: "" };
            let message = std::mem::take(&mut compiled.message);
            let taken =
                self.take_message(engine, message, origin, compiled.bytes, false, transaction);
            let Problems { errors, warnings, .. } = taken.problems;
            let is_accepted = errors.is_empty();
            for mut problem in errors.into_iter().chain(warnings) {
                // The pointer leads into JSON that the agent has never seen.
                let span = compiled.locate(&std::mem::take(&mut problem.pointer));
                self.note_in(&taken.surface, span, problem);
            }
            is_accepted
        })
    }

    fn note_in(&mut self, surface: &str, span: Range<usize>, problem: Problem) {
        let mut problems = Problems::new(self.mode);
        problems.push(problem);
        self.note_all(&span, problems, surface, Version::V1);
    }
}
