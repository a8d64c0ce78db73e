//! Keeps what an agent is told about a page within a size that a model can afford to read.

use crate::capability::redact;

const MAX_WARNINGS: usize = 10;
const MAX_WARNING_CHARS: usize = 300;

/// The budget of an outline, in bytes, unless the agent names another.
pub(super) const DEFAULT_OUTLINE_BYTES: usize = 12_000;
/// The least budget. It leaves room for the line that says what was left out.
const MIN_OUTLINE_BYTES: usize = 200;

/// The warnings for the `problems` that a page has kept and the paths that the host found `missing`.
pub(super) fn warnings(problems: &[String], missing: &[String]) -> Vec<String> {
    let failed = |path: &String| format!("failed to load {path}");
    // Both know of a missing script or image, and only the host knows why it failed.
    let is_explained = |problem: &&String| {
        missing.iter().any(|path| problem.split('?').next() == Some(&failed(path)))
    };
    let problems = problems.iter().filter(|problem| !is_explained(problem)).cloned();
    let all: Vec<_> =
        problems.chain(missing.iter().map(|path| failed(path) + " (HTTP 404)")).collect();
    let rest = (all.len() > MAX_WARNINGS).then(|| "further problems are left out".to_owned());
    let first = all.iter().take(MAX_WARNINGS);
    first.map(|text| format!("{:.MAX_WARNING_CHARS$}", redact(text))).chain(rest).collect()
}

/// The start of `outline`, with a last line that says how much did not fit in `max_bytes`.
pub(super) fn within_budget(mut outline: String, max_bytes: usize) -> String {
    let max_bytes = max_bytes.max(MIN_OUTLINE_BYTES);
    if outline.len() <= max_bytes {
        return outline;
    }
    let note =
        |left_out: usize| format!("\n… and {left_out} bytes or more; raise maxBytes to read on\n");
    let room = outline.floor_char_boundary(max_bytes - note(outline.len()).len());
    // End with a whole line, unless that would give up most of the room.
    let end = outline[..room].rfind('\n').filter(|end| *end > room / 2).unwrap_or(room);
    let note = note(outline.len() - end);
    outline.truncate(end);
    outline + &note
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_are_few_and_short_and_hold_no_token() {
        let leak = "failed to load /__openclaw__/cap/SECRET/a.png?oc_cap=SECRET".to_owned();
        let problems: Vec<_> = [leak].into_iter().chain(vec!["é".repeat(999); 40]).collect();
        let told = warnings(&problems, &[]);
        assert_eq!(told[0], "failed to load /__openclaw__/cap/***/a.png?oc_cap=***");
        assert_eq!((told.len(), told[1].chars().count()), (11, 300));
        assert_eq!(told[10], "further problems are left out");
    }

    #[test]
    fn a_missing_file_is_named_once() {
        let told = warnings(&["failed to load /a.js?v=1".to_owned()], &["/a.js".to_owned()]);
        assert_eq!(told, ["failed to load /a.js (HTTP 404)"]);
    }

    #[test]
    fn an_outline_is_cut_to_its_budget_and_says_so() {
        for outline in ["Text \"中\"\n".repeat(500), "中".repeat(500)] {
            for budget in [0, 300, 301, 302] {
                let cut = within_budget(outline.clone(), budget);
                let (kept, note) = cut.split_once("\n… and ").unwrap();
                assert!(cut.len() <= budget.max(200) && outline.starts_with(kept), "{cut}");
                assert!(note.starts_with(&format!("{} bytes", outline.len() - kept.len())));
            }
            assert_eq!(within_budget(outline.clone(), outline.len()), outline);
        }
    }
}
