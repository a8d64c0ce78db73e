use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;

use super::{Component, Resolver};
use crate::catalog::{Field, Shape};
use crate::limits;
use crate::model::RowKey;
use crate::version::Version;

/// How many lines a screen gets while it follows the end. They fill the box three times.
const TAIL_LINES: usize = 60;
/// The kilobytes that a line takes on a page, before its text.
const LINE_WEIGHT: usize = 20;

/// Lines of output, shown as they are. It holds only those near what the user is reading.
///
/// A screen asks for others with [`Input::Scroll`](crate::view::Input::Scroll), where an empty
/// range means the last lines, whatever is appended.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Log {
    /// The number of all lines.
    pub total: usize,
    /// The number of lines before `lines`.
    pub first: usize,
    /// Whether the screen has asked for these lines, and so does not follow the end.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paused: bool,
    /// The lines to show.
    pub lines: Vec<String>,
}

impl Component for Log {
    const HINT: &str = "follows its end";
    const IS_BASIC: bool = false;
    const PAGE_WEIGHT: u64 = 120;
    const IS_INTERACTIVE: bool = true;

    fn schema(_: Version) -> Vec<Field> {
        let lines = Shape::OneOf(vec![Shape::text().list(), Shape::text()]);
        vec![Field::required("lines", lines.dynamic())]
    }

    fn resolve(component: &mut Resolver) -> Self {
        let requested = component.take_window().map_or(0..0, |window| window.requested());
        // Only the lines in the window are copied and counted, so an append costs the same at any length.
        let all = component.expression("lines").map(|lines| component.eval.value(lines));
        let all = all.unwrap_or_default();
        let (total, shown, lines): (_, _, Vec<_>) = if all.structure().is_container() {
            let shown = window(&requested, all.row_count());
            let lines = shown.clone().filter_map(|index| RowKey::at(&all, index));
            (all.row_count(), shown, lines.map(|(_, line)| printed(&line.to_text())).collect())
        } else {
            let text = Some(all.to_text()).filter(|text| component.spend(text.len()).is_some());
            let text = text.unwrap_or_default();
            let total = text.lines().count();
            let shown = window(&requested, total);
            let lines = text.lines().take(shown.end).skip(shown.start).map(printed).collect();
            (total, shown, lines)
        };
        for line in &lines {
            component.keep_text(line);
            component.weigh(LINE_WEIGHT);
            component.weigh_text(line);
        }
        Self { total, first: shown.start, paused: !requested.is_empty(), lines }
    }

    fn label(&self) -> Option<Cow<'_, str>> {
        self.lines.last().map(Cow::from)
    }
}

fn window(requested: &Range<usize>, total: usize) -> Range<usize> {
    let length = requested.len().clamp(TAIL_LINES, limits::WINDOW_ROWS).min(total);
    let start = if requested.is_empty() { total } else { requested.start }.min(total - length);
    start..start + length
}

/// A line without its line ending, and without the codes that set a terminal's colours and cursor.
fn printed(line: &str) -> String {
    let mut parts = line.trim_end_matches(['\r', '\n']).split("\x1b[");
    let start = parts.next().unwrap_or_default();
    let texts = parts.map(|part| {
        let from_command = part.trim_start_matches(|parameter| matches!(parameter, ' '..='?'));
        from_command.strip_prefix(|command| matches!(command, '@'..='~')).unwrap_or(from_command)
    });
    [start].into_iter().chain(texts).collect()
}
