//! The dates and times that data holds.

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

    /// Milliseconds since 1970, by which moments are compared. One with no offset is in `zone`.
    pub(crate) fn milliseconds(self, zone: &TimeZone) -> f64 {
        let since = |civil: DateTime| civil.duration_since(Date::constant(1970, 1, 1).into());
        let elapsed = match self {
            Self::Instant(instant) => instant.as_duration(),
            Self::Late(earlier) => earlier.as_duration() + CYCLE,
            Self::Time(_) => since(self.civil(zone)),
            Self::Civil(civil) => {
                zone.to_timestamp(civil).map_or_else(|_| since(civil), Timestamp::as_duration)
            }
        };
        elapsed.as_millis_f64()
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
    pub(crate) fn civil(self, zone: &TimeZone) -> DateTime {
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
}
