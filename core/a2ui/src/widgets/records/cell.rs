//! Reads one value of a record as a number, a date or a text, however an agent has written it.

use std::borrow::Cow;

use crate::locale::{Moment, read_number_with};
use crate::value::Value;

/// What may stand around a number that was written for people.
const SYMBOLS: [char; 14] =
    ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '₫', '฿', '%', ' ', '\u{a0}'];
/// Longer text is neither a number nor a date.
const LONGEST_FIGURE: usize = 64;
/// A list or an object in a cell is written out only this far, which is more than is shown.
const JOINED_BYTES: usize = 2048;
/// Words with which agents mark a value that they do not have.
const BLANKS: [&str; 7] = ["", "-", "–", "—", "n/a", "null", "nan"];

pub(in crate::widgets) fn is_blank(cell: &Value) -> bool {
    let is_blank = |text: &str| BLANKS.iter().any(|blank| blank.eq_ignore_ascii_case(text));
    cell.is_null() || cell.as_str().is_some_and(is_blank)
}

/// About how many nanoseconds it takes to read `cell` in any of these ways.
pub(in crate::widgets) fn work_to_read(cell: &Value) -> usize {
    match cell {
        Value::Null | Value::Bool(_) | Value::Number(_) => 10,
        Value::List(_) | Value::Map(_) => 400 + 100 * count_values(cell, JOINED_BYTES / 2),
        _ => 400 + 4 * cell.bytes(),
    }
}

/// How many values are inside `cell`, at any depth. Counting stops at `most`.
fn count_values(cell: &Value, most: usize) -> usize {
    let mut count = 0;
    for item in cell.rows() {
        if count >= most {
            break;
        }
        count += 1 + count_values(item, most - count - 1);
    }
    count
}

/// A number, or text such as `12`, `-$1,200.50` or `12,5 %`. A comma is the decimal mark only
/// where it cannot be grouping, so that the same data gives the same chart on every device.
#[inline]
pub(in crate::widgets) fn number_in(cell: &Value) -> Option<f64> {
    let Value::Text(text) = cell else { return cell.to_number() };
    if text.len() > LONGEST_FIGURE {
        return None;
    }
    cell.to_number().or_else(|| {
        let unsigned = text.trim().trim_start_matches(['-', '−', '+']);
        let digits = unsigned.trim_matches(SYMBOLS);
        let is_figure = digits.ends_with(char::is_numeric) && !digits.contains(char::is_alphabetic);
        let number: f64 = is_figure.then(|| read_number_with('.', digits))??.parse().ok()?;
        Some(if text.trim().starts_with(['-', '−']) { -number } else { number })
    })
}

/// Text that is an ISO 8601 date, with or without a time, or a month such as `2027-01`.
pub(in crate::widgets) fn date_in(cell: &Value) -> Option<Moment> {
    let text = cell.as_str()?.trim();
    match (text.as_bytes().get(4), text.len()) {
        (Some(b'-'), 7) => Moment::parse(&format!("{text}-01")),
        (Some(b'-'), ..=LONGEST_FIGURE) => Moment::parse(text),
        _ => None,
    }
}

/// Whether at least nine tenths of `cells` pass `test`. A stray word does not change a column's type.
pub(in crate::widgets) fn mostly(cells: &[&Value], test: impl Fn(&Value) -> bool) -> bool {
    let mut failures = cells.iter().filter(|cell| !test(cell));
    !cells.is_empty() && failures.nth(cells.len() / 10).is_none()
}

/// A value as it is shown where no format applies.
pub(in crate::widgets) fn text_of(cell: &Value) -> Cow<'_, str> {
    match cell {
        Value::Bool(true) => "✓".into(),
        Value::Bool(false) => "✗".into(),
        Value::List(_) | Value::Map(_) => {
            let mut text = String::new();
            join(cell, &mut text);
            text.into()
        }
        _ => cell.to_text(),
    }
}

/// Appends the items or the members of `container` with commas between them, until `text` is full.
fn join(container: &Value, text: &mut String) {
    let mut keys = container.as_map().into_iter().flat_map(|map| map.iter()).map(|(key, _)| key);
    for (position, item) in container.rows().enumerate() {
        if text.len() > JOINED_BYTES {
            return;
        }
        text.push_str(if position > 0 { ", " } else { "" });
        text.extend(keys.next().map(|key| shortened(key, JOINED_BYTES) + ": "));
        match item {
            Value::List(_) | Value::Map(_) => join(item, text),
            _ => text.push_str(&shortened(&text_of(item), JOINED_BYTES)),
        }
    }
}

/// `text`, with an ellipsis in the place of all after its first `most` characters.
pub(in crate::widgets) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text.split_at(end).0.trim_end()),
        None => text.into(),
    }
}
