//! Prints A2UI errors and warnings as annotated source.

use annotate_snippets::{AnnotationKind, Group, Renderer, Snippet};
use anyhow::{Result, bail};
use easel_core::a2ui::{Diagnostic, Error, Report};

pub use annotate_snippets::Level;

/// A longer value is underlined only at its start.
const UNDERLINED_BYTES: usize = 48;

/// Writes each diagnostic to stderr, under its line of `source` if that holds it.
pub fn print(name: &str, source: &str, diagnostics: &[Diagnostic], level: Level) {
    for diagnostic in diagnostics {
        let mut group =
            Group::with_title(level.clone().primary_title(&diagnostic.reason).id(&diagnostic.code));
        let start = diagnostic.span.start;
        if let Some((before, rest)) = source.split_at_checked(start).filter(|_| diagnostic.line > 0)
        {
            let lead =
                before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
            let rest = rest.lines().next().unwrap_or_default();
            let length = rest.ceil_char_boundary(diagnostic.span.len().min(UNDERLINED_BYTES));
            let label = Some(&diagnostic.pointer).filter(|pointer| !pointer.is_empty());
            let mark = AnnotationKind::Primary.span(lead.len()..lead.len() + length).label(label);
            let line =
                Snippet::source(format!("{lead}{rest}")).line_start(diagnostic.line as usize);
            group = group.element(line.path(name).annotation(mark));
        } else if diagnostic.line > 0 {
            let Diagnostic { line, column, pointer, .. } = diagnostic;
            group =
                group.element(Level::NOTE.message(format!("at {name}:{line}:{column} {pointer}")));
        }
        if let Some(suggestion) = &diagnostic.suggestion {
            group = group.element(Level::HELP.message(format!("did you mean `{suggestion}`?")));
        }
        anstream::eprintln!("{}\n", Renderer::styled().render(&[group]));
    }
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
