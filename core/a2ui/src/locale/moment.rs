//! The dates and times that data holds, and the forms that the page's pickers use.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Moment {
    /// It has an offset, so it is shown in the device's time zone.
    Instant(Timestamp),
    /// It has none, so it reads the same everywhere. A date alone is its midnight.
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
        let instant = text.parse().map(Self::Instant);
        let civil = || text.parse().map(Self::Civil);
        // Without a colon, ISO 8601 would read a year such as 2025 as 20:25.
        let time = || {
            text.trim_end_matches('Z').parse().ok().filter(|_| text.contains(':')).map(Self::Time)
        };
        instant.or_else(|_| civil()).ok().or_else(time)
    }

    /// ISO 8601 text, or milliseconds since 1970.
    pub(crate) fn of(value: &Value) -> Option<Self> {
        match value {
            Value::Number(number) => {
                Timestamp::from_millisecond(number.as_f64()? as i64).ok().map(Self::Instant)
            }
            other => Self::parse(other.as_str()?),
        }
    }

    /// The date and time on the user's clock.
    pub(super) fn civil(self, zone: &TimeZone) -> DateTime {
        match self {
            Self::Instant(instant) => zone.to_datetime(instant),
            Self::Civil(civil) => civil,
            Self::Time(time) => Date::constant(1970, 1, 1).to_datetime(time),
        }
    }

    pub(super) fn zoned(self, zone: &TimeZone) -> Option<ZonedDateTime> {
        match self {
            Self::Instant(instant) => Some(instant.to_zoned_datetime(zone.clone())),
            _ => self.civil(zone).to_zoned_datetime(zone.clone()).ok(),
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
