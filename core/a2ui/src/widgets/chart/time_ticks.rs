//! Ticks for an axis of dates, at whole hours, days, months or years on the user's clock.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};

use crate::locale::{DateStyle, Locale, Moment};
use crate::value::Value;

const MINUTE: i64 = 60;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;
/// On average.
const MONTH: i64 = 2_629_746;
const YEAR: i64 = 12 * MONTH;

/// The distances that ticks may have, in seconds: a unit, and how many of it.
const STEPS: [(i64, &[i64], DateStyle); 6] = [
    (1, &[1, 2, 5, 10, 15, 30], DateStyle::Second),
    (MINUTE, &[1, 2, 5, 10, 15, 30], DateStyle::Minute),
    (HOUR, &[1, 2, 3, 6, 12], DateStyle::Minute),
    (DAY, &[1, 2, 3, 7, 14, 21], DateStyle::Day),
    (MONTH, &[1, 2, 3, 6], DateStyle::Month),
    (YEAR, &[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000], DateStyle::Year),
];

/// The ticks from `low` to `high`, each as milliseconds since 1970 with its label. None is finer
/// than the `precision` of the data.
pub(super) fn between(
    locale: &Locale,
    (low, high): (f64, f64),
    precision: DateStyle,
) -> Vec<(f64, String)> {
    let zone = locale.time_zone();
    let civil = |at: f64| Moment::of(&Value::from(at.round())).map(|moment| moment.civil(zone));
    let Some((first, last)) = civil(low).zip(civil(high)) else { return Vec::new() };
    let finest = match precision {
        DateStyle::MonthOfYear => MONTH,
        DateStyle::Date => DAY,
        _ => 1,
    };
    let steps = STEPS.iter().filter(|(unit, ..)| *unit >= finest);
    let mut steps =
        steps.flat_map(|(unit, counts, style)| counts.iter().map(|n| (*unit, *n, *style)));
    // This many labels of each style fit a narrow phone.
    let room = |style| match style {
        DateStyle::Second => 3,
        DateStyle::Month | DateStyle::Year => 6,
        _ => 4,
    };
    let seconds = ((high - low) / 1000.0) as i64;
    let Some((unit, count, style)) =
        steps.find(|(unit, n, style)| seconds < unit * n * room(*style))
    else {
        return Vec::new();
    };
    let nth = |n: i64| -> Option<DateTime> {
        let midnight = first.date().to_datetime(Time::midnight());
        if unit >= MONTH {
            let (months, step) = (i64::from(first.year()) * 12, unit / MONTH * count);
            let month = ((months + i64::from(first.month()) - 1).div_euclid(step) + n) * step;
            let year = month.div_euclid(12).try_into().ok()?;
            return Some(Date::new(year, month.rem_euclid(12) as i8 + 1, 1).ok()?.into());
        }
        let passed = first.duration_since(midnight).as_secs() / (unit * count);
        midnight.checked_add(SignedDuration::from_secs((passed + n) * unit * count)).ok()
    };
    let label = |tick: DateTime| {
        let style = match style {
            DateStyle::Minute if tick.time() == Time::midnight() => DateStyle::Day,
            DateStyle::Month if tick.month() == 1 && first.year() != last.year() => DateStyle::Year,
            _ => style,
        };
        locale.date(Moment::Civil(tick), &locale.date_pattern(style)).unwrap_or_default()
    };
    let ticks = (0..=7).filter_map(nth).filter(|tick| (first..=last).contains(tick));
    let ticks = ticks.map(|tick| (Moment::Civil(tick).milliseconds(zone), tick));
    // The hour that clocks skip in spring gets no tick.
    let exists = |(at, tick): &(f64, DateTime)| unit >= DAY || civil(*at) == Some(*tick);
    ticks.filter(exists).map(|(at, tick)| (at, label(tick))).collect()
}

/// The label under a bar whose date is `at`, among bars that span `span`, both in milliseconds.
pub(super) fn short_label(locale: &Locale, at: f64, span: f64, precision: DateStyle) -> String {
    let seconds = (span / 1000.0) as i64;
    let style = match precision {
        DateStyle::MonthOfYear if seconds < YEAR - MONTH / 2 => DateStyle::Month,
        _ if seconds >= YEAR - DAY => DateStyle::MonthOfYear,
        DateStyle::MonthOfYear => DateStyle::MonthOfYear,
        DateStyle::DateAndSecond if seconds < 10 * MINUTE => DateStyle::Second,
        DateStyle::DateAndMinute | DateStyle::DateAndSecond if seconds < 3 * DAY => {
            DateStyle::Minute
        }
        _ => DateStyle::Day,
    };
    let moment = Moment::of(&Value::from(at.round()));
    moment.and_then(|at| locale.date(at, &locale.date_pattern(style)).ok()).unwrap_or_default()
}
