//! The dates and times that data holds, and the forms that the page's pickers use.

use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use crate::value::Value;

/// The Gregorian calendar repeats itself after this many years, weekdays included.
const CYCLE_YEARS: i16 = 400;
const CYCLE: SignedDuration = SignedDuration::from_hours(146_097 * 24);
/// The last millisecond of the year 9999, counted from 1970.
const LAST_MILLISECOND: i64 = 253_402_300_799_999;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Moment {
    /// It has an offset, so it is shown in the device's time zone.
    Instant(Timestamp),
    /// An instant at the very end of 9999, which data often uses for "never". That is past the
    /// range of a `Timestamp`, so this holds the instant one cycle earlier.
    Late(Timestamp),
    /// It has no offset, so it reads the same everywhere. A date alone is its midnight.
    Civil(DateTime),
    Time(Time),
}

/// Which parts a picker asks for. In JSON they are named as HTML's input types are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum PickerMode {
    /// A day, as in `2027-01-31`.
    Date,
    /// A time of day, as in `09:30`.
    Time,
    /// Both, as in `2027-01-31T09:30`.
    #[serde(rename = "datetime-local")]
    DateTime,
}

impl Moment {
    pub(crate) const EXPECTED: &str = "an ISO 8601 date or time, such as 2027-01-31T09:30";

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        // A time alone starts with its hour and a colon. Otherwise ISO 8601 would read a year such
        // as 2025 as 20:25, and jiff would take the time from a date that it cannot hold.
        if text.trim_start_matches('T').find(':') == Some(2) {
            return text.trim_end_matches('Z').parse().ok().map(Self::Time);
        }
        let pieces = Pieces::parse(text).ok()?;
        let civil = pieces.date().to_datetime(pieces.time().unwrap_or(Time::midnight()));
        let Some(offset) = pieces.to_numeric_offset() else { return Some(Self::Civil(civil)) };
        let late = || offset.to_timestamp(civil.checked_sub(CYCLE).ok()?).ok().map(Self::Late);
        offset.to_timestamp(civil).ok().map(Self::Instant).or_else(late)
    }

    /// ISO 8601 text, or milliseconds since 1970.
    pub(crate) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => {
                let count =
                    Some(number.as_f64()? as i64).filter(|count| *count <= LAST_MILLISECOND)?;
                let instant = |count| Timestamp::from_millisecond(count).ok();
                let late = || instant(count.checked_sub(CYCLE.as_millis() as i64)?).map(Self::Late);
                instant(count).map(Self::Instant).or_else(late)
            }
            other => Self::parse(other.as_str()?),
        }
    }

    /// The same place in a cycle where jiff can work in every time zone, and the number of years
    /// to add to its own.
    pub(super) fn in_range(self) -> (Self, i16) {
        match self {
            Self::Late(earlier) => (Self::Instant(earlier), CYCLE_YEARS),
            Self::Civil(civil) if civil.year().abs() == Date::MAX.year() => {
                let sign = civil.year().signum();
                (Self::Civil(civil.saturating_sub(CYCLE * i32::from(sign))), CYCLE_YEARS * sign)
            }
            _ => (self, 0),
        }
    }

    /// The date and time on the user's clock, up to the end of 9999. A time alone is put on an
    /// arbitrary day, which must not be shown.
    pub(super) fn civil(self, zone: &TimeZone) -> DateTime {
        match self {
            Self::Instant(instant) => zone.to_datetime(instant),
            Self::Late(earlier) => zone.to_datetime(earlier).saturating_add(CYCLE),
            Self::Civil(civil) => civil,
            Self::Time(time) => Date::constant(1970, 1, 1).to_datetime(time),
        }
    }

    /// `None` for a time alone, and for a moment that is not [in range](Self::in_range).
    pub(super) fn zoned(self, zone: &TimeZone) -> Option<ZonedDateTime> {
        match self {
            Self::Instant(instant) => Some(instant.to_zoned_datetime(zone.clone())),
            Self::Civil(civil) => civil.to_zoned_datetime(zone.clone()).ok(),
            Self::Late(_) | Self::Time(_) => None,
        }
    }

    pub(crate) fn to_picker(self, mode: PickerMode, zone: &TimeZone) -> String {
        let form = match (mode, self) {
            (PickerMode::Time, _) => "%H:%M",
            (_, Self::Time(_)) => "",
            (PickerMode::Date, _) => "%Y-%m-%d",
            (PickerMode::DateTime, _) => "%Y-%m-%dT%H:%M",
        };
        self.civil(zone).strftime(form).to_string()
    }

    /// What a picker's value is in the data. A date with a time gets the device's offset,
    /// because the agent is often in another time zone.
    pub(crate) fn from_picker(text: &str, mode: PickerMode, zone: &TimeZone) -> String {
        let zoned = Self::parse(text)
            .filter(|_| mode == PickerMode::DateTime)
            .and_then(|moment| moment.zoned(zone));
        zoned
            .map_or_else(|| text.into(), |zoned| zoned.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string())
    }
}
