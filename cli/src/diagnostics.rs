//! Prints A2UI errors and warnings as annotated source.

use std::io::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use anyhow::{Result, bail};
use easel_core::a2ui::{Diagnostic, Error, Report};

use crate::output::printable;

pub use annotate_snippets::Level;

/// A longer value is underlined only at its start.
const UNDERLINED_BYTES: usize = 48;
/// More of a line than is ever shown. Laying out a whole line of megabytes would take minutes.
const NEARBY_BYTES: usize = 16 << 10;

/// Writes each diagnostic to stderr, under its line of `source` if that holds it.
pub fn print(name: &str, source: &str, diagnostics: &[Diagnostic], level: Level) {
    for diagnostic in diagnostics {
        let mut group =
            Group::with_title(level.clone().primary_title(&diagnostic.reason).id(&diagnostic.code));
        let (line, column) = (diagnostic.line as usize, diagnostic.column as usize);
        let pointer = printable(&diagnostic.pointer);
        let mut placed = line == 0;
        let span = diagnostic.offset as usize..(diagnostic.offset + diagnostic.length) as usize;
        if let Some((text, marked)) = excerpt(source, &span).filter(|_| line > 0) {
            // A snippet counts its own column, which is right only from the start of the line.
            placed = marked.start < NEARBY_BYTES;
            let label = Some(&pointer).filter(|pointer| !pointer.is_empty());
            let snippet = Snippet::source(text).line_start(line).path(placed.then_some(name));
            group = group
                .element(snippet.annotation(AnnotationKind::Primary.span(marked).label(label)));
        }
        if !placed {
            group =
                group.element(Level::NOTE.message(format!("at {name}:{line}:{column} {pointer}")));
        }
        if let Some(suggestion) = diagnostic.suggestion.as_deref().map(printable) {
            group = group.element(Level::HELP.message(format!("did you mean `{suggestion}`?")));
        }
        writeln!(anstream::stderr(), "{}\n", Renderer::styled().render(&[group])).ok();
    }
}

/// The part of its line around the start of `span`, and what to underline in it.
fn excerpt<'a>(source: &'a str, span: &Range<usize>) -> Option<(&'a str, Range<usize>)> {
    let (before, rest) = source.split_at_checked(span.start).filter(|_| !source.is_empty())?;
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(NEARBY_BYTES))..];
    let before = before.rsplit('\n').next()?.trim_start_matches('\u{feff}');
    let rest = rest[..rest.ceil_char_boundary(NEARBY_BYTES)].lines().next().unwrap_or_default();
    let length = rest.ceil_char_boundary(span.len().min(UNDERLINED_BYTES));
    let text = &source[span.start - before.len()..span.start + rest.len()];
    Some((text, before.len()..before.len() + length))
}

/// Prints what a push had to say, and fails if it was refused.
pub fn accept(name: &str, source: &str, outcome: Result<Report, Error>) -> Result<Report> {
    match outcome {
        Ok(report) => {
            print(name, source, &report.warnings, Level::WARNING);
            Ok(report)
        }
        Err(Error::Refused { errors }) => {
            print(name, source, &errors, Level::ERROR);
            bail!("{name} was refused")
        }
        Err(error) => Err(error.into()),
    }
}
