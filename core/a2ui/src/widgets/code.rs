use std::borrow::Cow;

use serde::Serialize;

use super::{Component, Resolver, choices};
use crate::catalog::{Field, Shape};
use crate::version::Version;

/// The kilobytes that a line of a diff takes on a page, where it is an element of its own.
const DIFF_LINE_WEIGHT: usize = 5;

/// Text that is shown exactly as it is, with a button that copies it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Code {
    /// The text.
    pub text: String,
    /// The name of its language.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// For a diff, the kind of each line.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lines: Vec<DiffLine>,
}

choices! {
    /// What a line of a unified diff is.
    DiffLine: Same, Added, Removed, File, Hunk
}

impl Component for Code {
    const HINT: &str =
        r#"write text as r"""…""", which keeps backslashes; language "diff" is coloured"#;
    const IS_BASIC: bool = false;
    const PAGE_WEIGHT: u64 = 36;

    fn schema(_: Version) -> Vec<Field> {
        vec![
            Field::required("text", Shape::dynamic_text()),
            Field::optional("language", Shape::dynamic_text()),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let (text, language) =
            (component.text("text").unwrap_or_default(), component.text("language"));
        let is_diff =
            |name: &str| ["diff", "patch"].iter().any(|own| name.eq_ignore_ascii_case(own));
        let lines =
            if language.as_deref().is_some_and(is_diff) { diff_lines(&text) } else { Vec::new() };
        component.weigh(lines.len() * DIFF_LINE_WEIGHT);
        component.keep(lines.len() * r#""removed","#.len());
        Self { text, language, lines }
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        Some(Cow::from(&self.text))
    }

    fn simplify(&mut self) {
        self.lines.clear();
    }
}

/// The counts in a hunk's header are not used, because models get them wrong. A removed SQL comment
/// also starts with `--- `, so within a hunk that names a file only if `+++ ` and `@@` follow.
fn diff_lines(text: &str) -> Vec<DiffLine> {
    let (mut lines, mut kinds, mut is_in_hunk) = (text.lines(), Vec::new(), false);
    while let Some(line) = lines.next() {
        let mut ahead = lines.clone();
        let mut next_starts = |start| ahead.next().is_some_and(|next| next.starts_with(start));
        if line.starts_with("--- ") && next_starts("+++ ") && (!is_in_hunk || next_starts("@@")) {
            lines.next();
            kinds.extend([DiffLine::File; 2]);
            continue;
        }
        let kind = match line.bytes().next() {
            Some(b'+') => DiffLine::Added,
            Some(b'-') => DiffLine::Removed,
            _ if line.starts_with("@@") => DiffLine::Hunk,
            _ if line.starts_with("diff -") || (!is_in_hunk && line.starts_with("index ")) => {
                DiffLine::File
            }
            _ => DiffLine::Same,
        };
        is_in_hunk = if kind == DiffLine::Same { is_in_hunk } else { kind != DiffLine::File };
        kinds.push(kind);
    }
    kinds
}
