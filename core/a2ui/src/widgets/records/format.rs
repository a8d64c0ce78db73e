//! How the values of one column or one axis are written: as the agent says, or as suits them.

use fixed_decimal::Decimal;

use super::{date_in, heading, mostly, number_in, shortened, text_of};
use crate::locale::{DateStyle, Locale, Moment, decimal_of};
use crate::problem::{nearest, quotable};
use crate::value::{Str, Value};
use crate::widgets::Resolver;

const NAMES: [&str; 9] =
    ["text", "number", "integer", "currency", "percent", "%", "date", "time", "datetime"];
/// The most characters of one value that are shown.
const CELL_CHARACTERS: usize = 500;
const PATTERN_BYTES: usize = 64;
const WORK_TO_JUDGE_A_CELL: usize = 800;
/// More decimals than this are the noise of a division, unless the number is tiny.
const MOST_DECIMALS: i16 = 8;

#[derive(Clone, Debug, PartialEq)]
pub(in crate::widgets) enum Format {
    Text,
    /// Numbers that the agent gave no format. Those that it wrote as text stay as they are.
    Plain {
        decimals: i16,
        is_grouped: bool,
    },
    /// With at least this many decimals.
    Number {
        decimals: i16,
    },
    /// With exactly this many.
    Rounded {
        decimals: i16,
    },
    Currency(Str),
    /// `shift` is 2 for fractions, and 0 for numbers that are in percent already.
    Percent {
        shift: i16,
        decimals: i16,
    },
    /// With a TR35 pattern.
    Date(String),
}

impl Format {
    /// The format that the agent has `named` for the `cells` at `key`. With none, they decide.
    pub fn choose(component: &mut Resolver, named: &str, key: &str, cells: &[&Value]) -> Self {
        component.count_work(cells.len() * WORK_TO_JUDGE_A_CELL);
        let (locale, named) = (component.locale(), named.trim());
        let dated = |style| Self::Date(locale.date_pattern(style));
        let code = named.strip_prefix("currency:").unwrap_or(named).trim();
        let is_code = code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_pattern = named.len() <= PATTERN_BYTES
            && ["yy", "YY", "MM", "dd", "HH", "mm", "EEE"]
                .iter()
                .any(|field| named.contains(field));
        match named.to_ascii_lowercase().as_str() {
            "" => Self::suiting(locale, key, cells),
            "text" | "string" => Self::Text,
            "number" | "decimal" => Self::Number { decimals: decimals_in(cells) },
            "integer" | "int" => Self::Rounded { decimals: 0 },
            // To guess the currency could show a wrong price.
            "currency" | "money" => Self::Rounded { decimals: 2 },
            "percent" | "percentage" if !are_fractions(cells) => {
                component.warn(
                    "`percent` shows 0.25 as 25%. These numbers are too large for that, so they are shown as with the format `%`".into(),
                );
                Self::percent(0, cells)
            }
            "percent" | "percentage" => Self::percent(2, cells),
            "%" => Self::percent(0, cells),
            "date" if date_style(cells) == DateStyle::MonthOfYear => dated(DateStyle::MonthOfYear),
            "date" => dated(DateStyle::Date),
            "time" => dated(DateStyle::Minute),
            "datetime" => dated(DateStyle::DateAndMinute),
            _ if is_pattern => Self::Date(named.into()),
            _ if is_code => Self::Currency(code.to_ascii_uppercase().into()),
            _ => {
                let advice = nearest(named, NAMES).map(|name| format!(" Did you mean `{name}`?"));
                component.warn(format!(
                    "the format `{}` is not a currency code such as USD, a date pattern, or one of {}.{}",
                    quotable(named),
                    NAMES.join(", "),
                    advice.unwrap_or_default()
                ));
                Self::suiting(locale, key, cells)
            }
        }
    }

    pub fn suiting(locale: &Locale, key: &str, cells: &[&Value]) -> Self {
        if mostly(cells, |cell| number_in(cell).is_some()) {
            let decimals = decimals_in(cells);
            // A year has four digits, so a column is grouped only if it has a longer number.
            let is_long =
                |cell: &&Value| cell.to_number().is_some_and(|number| number.abs() >= 1e4);
            let is_grouped = decimals > 0 || (cells.iter().any(is_long) && !names_a_code(key));
            Self::Plain { decimals, is_grouped }
        } else if mostly(cells, |cell| date_in(cell).is_some()) {
            Self::Date(locale.date_pattern(date_style(cells)))
        } else {
            Self::Text
        }
    }

    fn percent(shift: i16, cells: &[&Value]) -> Self {
        Self::Percent { shift, decimals: (decimals_in(cells) - shift).clamp(0, 2) }
    }

    /// About how many nanoseconds it took to write `text`.
    pub fn work(&self, text: &str) -> usize {
        let fixed = match self {
            Self::Text => 200,
            Self::Date(pattern) => 1500 + 150 * pattern.len(),
            _ => 1200,
        };
        fixed + 30 * text.len()
    }

    /// A value that does not fit the format is shown as it is.
    pub fn write(&self, locale: &Locale, cell: &Value) -> String {
        let formatted = match self {
            Self::Text => None,
            Self::Plain { .. } if cell.as_str().is_some() => None,
            Self::Date(pattern) => moment_in(cell).and_then(|at| locale.date(at, pattern).ok()),
            _ => decimal_of(cell).and_then(|number| self.write_number(locale, number)),
        };
        shortened(formatted.as_deref().unwrap_or(&text_of(cell)), CELL_CHARACTERS)
    }

    /// A round number on an axis, with no more `decimals` than tell it from the next.
    pub fn write_tick(&self, locale: &Locale, number: f64, decimals: i16) -> String {
        let places = Some(f64::from(decimals.max(0)));
        let written = decimal_of(&number.into()).and_then(|number| match self {
            Self::Currency(code) => locale.currency(number, code, places, true).ok(),
            Self::Percent { shift, .. } => {
                Self::Percent { shift: *shift, decimals: (decimals - shift).max(0) }
                    .write_number(locale, number)
            }
            _ => locale.number(number, places, !matches!(self, Self::Plain { .. })).ok(),
        });
        written.unwrap_or_default()
    }

    fn write_number(&self, locale: &Locale, mut number: Decimal) -> Option<String> {
        let places = |decimals: i16| Some(f64::from(decimals));
        let written = match self {
            Self::Plain { decimals, .. } | Self::Number { decimals } => {
                let is_grouped = !matches!(self, Self::Plain { is_grouped: false, .. });
                let decimals = places(decimals_of(&number).max(*decimals));
                locale.number(number, decimals, is_grouped)
            }
            Self::Rounded { decimals } => locale.number(number, places(*decimals), true),
            Self::Currency(code) => locale.currency(number, code, None, true),
            Self::Percent { shift, decimals } => {
                number.absolute.multiply_pow10(*shift);
                number.absolute.trim_start();
                locale.percent(number, places(*decimals))
            }
            Self::Text | Self::Date(_) => return None,
        };
        written.ok()
    }
}

/// A cell in a column of dates, where a number counts milliseconds as it does for `formatDate`.
pub(in crate::widgets) fn moment_in(cell: &Value) -> Option<Moment> {
    date_in(cell).or_else(|| Moment::of(cell))
}

/// Whether a column called `key` holds ids or codes, whose digits are never grouped.
pub(in crate::widgets) fn names_a_code(key: &str) -> bool {
    const WORDS: &str = "# account build code id invoice issue key no number order phone pid pin \
        port postcode pr ref sku ticket time timestamp ts uid zip zipcode";
    let words = heading(key).to_lowercase();
    let last = words.trim_end_matches('.').rsplit(' ').next().unwrap_or_default();
    WORDS.split(' ').any(|word| word == last)
}

/// The least that tells these ISO 8601 dates apart.
pub(in crate::widgets) fn date_style(cells: &[&Value]) -> DateStyle {
    let styles = cells.iter().filter(|cell| date_in(cell).is_some()).filter_map(|cell| {
        let text = cell.as_str()?.trim();
        Some(match text.get(16..19) {
            _ if text.len() == "2027-01".len() => DateStyle::MonthOfYear,
            _ if text.len() == "2027-01-31".len() => DateStyle::Date,
            Some(seconds) if seconds.starts_with(':') && seconds != ":00" => {
                DateStyle::DateAndSecond
            }
            _ => DateStyle::DateAndMinute,
        })
    });
    styles.max().unwrap_or(DateStyle::Date)
}

/// False if most numbers would come out as 200% or more.
fn are_fractions(cells: &[&Value]) -> bool {
    let numbers: Vec<_> = cells.iter().filter_map(|cell| cell.to_number()).collect();
    2 * numbers.iter().filter(|number| number.abs() >= 2.0).count() <= numbers.len()
}

/// The decimals that line these numbers up.
fn decimals_in(cells: &[&Value]) -> i16 {
    let numbers = cells.iter().filter_map(|cell| decimal_of(cell));
    let decimals = numbers.map(|number| decimals_of(&number));
    decimals.filter(|decimals| *decimals <= MOST_DECIMALS).max().unwrap_or(0)
}

/// The decimals that a number needs. 0.1 + 0.2 needs one, and a third is cut to three digits.
fn decimals_of(number: &Decimal) -> i16 {
    let first_digit = -number.absolute.nonzero_magnitude_start();
    let needed =
        |most: i16| (-number.clone().rounded(-most).absolute.nonzero_magnitude_end()).max(0);
    match needed(MOST_DECIMALS.max(first_digit + 2) + 3) {
        exact if exact <= MOST_DECIMALS => exact,
        _ => needed(first_digit + 2).max(2),
    }
}
