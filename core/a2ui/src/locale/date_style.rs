//! The patterns for dates and times that come with no pattern of their own.
//!
//! CLDR has one for each locale, at the cost of several hundred kilobytes. These cover the common
//! orders, and name the month wherever digits could be misread.

use super::Locale;

/// How much of a moment to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DateStyle {
    Year,
    Month,
    MonthOfYear,
    Day,
    Date,
    DateAndMinute,
    DateAndSecond,
    Minute,
    Second,
}

impl Locale {
    /// A pattern for [`date`](Self::date).
    pub(crate) fn date_pattern(&self, style: DateStyle) -> String {
        let language = self.tag.id.language.as_str();
        let region = self.tag.id.region.as_ref().map_or("", |region| region.as_str());
        let [month, day, date] = match (language, region) {
            ("en", "" | "US" | "CA" | "PH") => ["LLL y", "MMM d", "MMM d, y"],
            ("ja" | "zh", _) => ["y年M月", "M月d日", "y年M月d日"],
            ("ko", _) => ["y년 M월", "M월 d일", "y년 M월 d일"],
            ("hu", _) => ["y. LLL", "MMM d.", "y. MMM d."],
            ("cs" | "fi" | "sk", _) => ["M/y", "d.M.", "d.M.y"],
            ("da" | "de" | "et" | "hr" | "is" | "nb" | "nn" | "no" | "sl" | "sr", _) => {
                ["LLL y", "d. MMM", "d. MMM y"]
            }
            _ => ["LLL y", "d MMM", "d MMM y"],
        };
        let [minute, second] = match (language, region) {
            ("en", "GB" | "IE" | "ZA") => ["HH:mm", "HH:mm:ss"],
            ("en" | "ar" | "bn" | "hi" | "ur", _) => ["h:mm\u{a0}a", "h:mm:ss\u{a0}a"],
            _ => ["HH:mm", "HH:mm:ss"],
        };
        match style {
            DateStyle::Year => "y".into(),
            DateStyle::Month => "LLL".into(),
            DateStyle::MonthOfYear => month.into(),
            DateStyle::Day => day.into(),
            DateStyle::Date => date.into(),
            DateStyle::DateAndMinute => format!("{date} {minute}"),
            DateStyle::DateAndSecond => format!("{date} {second}"),
            DateStyle::Minute => minute.into(),
            DateStyle::Second => second.into(),
        }
    }
}
