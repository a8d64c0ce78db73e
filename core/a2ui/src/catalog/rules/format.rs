//! The values of the `format` keyword that are checked. JSON Schema makes any other a mere note.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::locale::Moment;

/// A pattern that text of this format must match.
pub(super) fn pattern_of(format: &str) -> Option<&'static str> {
    Some(match format {
        "date" => r"^\d{4}-\d\d-\d\d$",
        "time" => r"^\d\d:\d\d",
        "date-time" => r"^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d",
        "duration" => r"^P(?!$)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?=\d)(\d+H)?(\d+M)?([\d.]+S)?)?$",
        "email" | "idn-email" => r"^[^\s@]+@[^\s@.]+(\.[^\s@.]+)*$",
        "hostname" => r"^(?=.{1,253}$)([a-zA-Z\d]([a-zA-Z\d-]{0,61}[a-zA-Z\d])?(\.|$))+$",
        "uuid" => r"^[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}$",
        _ => return None,
    })
}

/// Whether `text` passes the part of a format's check that is not a pattern.
pub(super) fn parses_as(format: &str, text: &str) -> bool {
    match format {
        "date" | "time" | "date-time" => Moment::parse(text).is_some(),
        "uri" | "iri" => url::Url::parse(text).is_ok(),
        "ipv4" => text.parse::<Ipv4Addr>().is_ok(),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        _ => true,
    }
}
