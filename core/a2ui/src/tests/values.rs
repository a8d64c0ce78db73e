//! Dates, numbers and text at the edges of their ranges.

use super::functions::{apply, apply_in, evaluate_in};
use super::*;
use crate::Stream;

fn date_in(zone: &str, value: Value, format: &str) -> (Value, Vec<String>) {
    apply_in("en-US", zone, "formatDate", json!({"value": value, "format": format}))
}

#[test]
fn the_first_and_last_dates_are_shown_as_they_are() {
    let (last, full) = (json!("9999-12-31T23:59:59Z"), "EEE d MMM y HH:mm:ss XXX");
    for (zone, value, format, expected) in [
        ("UTC", &last, full, "Fri 31 Dec 9999 23:59:59 Z"),
        ("America/New_York", &last, full, "Fri 31 Dec 9999 18:59:59 -05:00"),
        ("Australia/Sydney", &last, full, "Sat 1 Jan 10000 10:59:59 +11:00"),
        ("Asia/Tokyo", &last, "ISO", "9999-12-31T23:59:59.000Z"),
        ("UTC", &json!("9999-12-31T12:00-05:00"), full, "Fri 31 Dec 9999 17:00:00 Z"),
        ("UTC", &json!("9999-12-31T23:00-05:00"), "ISO", "+010000-01-01T04:00:00.000Z"),
        ("UTC", &json!(253_402_300_799_000_u64), full, "Fri 31 Dec 9999 23:59:59 Z"),
        ("Europe/Paris", &json!("9999-12-31"), full, "Fri 31 Dec 9999 00:00:00 +01:00"),
        ("UTC", &json!("9999-12-31"), "ISO", "9999-12-31T00:00:00.000Z"),
        ("UTC", &json!("0001-01-01T00:00:00Z"), "d MMM y G", "1 Jan 1 AD"),
        ("UTC", &json!("0000-12-31T00:00:00Z"), "d MMM y G, u", "31 Dec 1 BC, 0"),
    ] {
        assert_eq!(date_in(zone, value.clone(), format), (expected.into(), vec![]), "{value}");
    }
}

#[test]
fn what_has_no_date_is_an_error_and_never_1970() {
    for (value, format) in [
        (json!("09:30"), "d MMM y"),
        (json!("09:30"), "EEEE HH:mm"),
        (json!("09:30"), "ISO"),
        (json!("2027-01-31T09:30ZZ"), "y"),
        (json!("2027-02-30T09:30:00Z"), "y"),
        (json!("+010000-01-01T00:00:00Z"), "y"),
        (json!("-009999-01-01T00:00:00Z"), "y"),
        (json!(1_800_000_000_000_000_u64), "y"),
        (json!(-1e300), "y"),
    ] {
        let (text, faults) = date_in("UTC", value.clone(), format);
        assert!(text.as_str().is_none_or(str::is_empty) && faults.len() == 1, "{value}: {text}");
    }
    assert_eq!(date_in("UTC", json!("21:30"), "h:mm a 'daily'"), (json!("9:30 PM daily"), vec![]));
}

#[test]
fn a_picker_takes_the_last_moment_as_its_limit() {
    let picker = json!({"id": "root", "component": "DateTimeInput", "value": "", "enableDate": true, "max": "9999-12-31T23:59:59Z"});
    for zone in ["America/New_York", "Asia/Tokyo"] {
        let mut engine = engine_with(&surface(json!([picker]), json!({})));
        engine.set_locale("en", Some(zone)).unwrap();
        assert_eq!(Screen::of(engine).props("DateTimeInput")["max"], "9999-12-31");
    }
}

#[test]
fn a_number_keeps_every_digit_that_it_was_given() {
    for (value, expected) in [
        (json!(9_007_199_254_740_993_u64), "9,007,199,254,740,993"),
        (json!(i64::MIN), "-9,223,372,036,854,775,808"),
        (json!(u64::MAX), "18,446,744,073,709,551,615"),
        (json!("9007199254740993"), "9,007,199,254,740,993"),
        (json!(" +00123456789012345678901.2500 "), "123,456,789,012,345,678,901.25"),
        (json!("1.5e3"), "1,500"),
        (json!(".5"), "0.5"),
        (json!("-0.0"), "0"),
    ] {
        assert_eq!(apply("formatNumber", json!({"value": value})), expected);
        let literal = call("formatNumber", json!({"value": value}));
        assert_eq!(evaluate_in("en-US", "UTC", literal, json!({})).0, expected);
    }
    let price = json!({"value": "90071992547409.935", "currency": "USD"});
    assert_eq!(apply("formatCurrency", price), "$90,071,992,547,409.94");
    let template = json!({"value": "${formatNumber(value: 9007199254740993)}"});
    let inline = evaluate_in("en-US", "UTC", call("formatString", template), json!({}));
    assert_eq!(inline.0, "9,007,199,254,740,993");
}

#[test]
fn a_plural_follows_the_last_digits_of_a_large_count() {
    for count in [json!(9_007_199_254_741_001_u64), json!("100000000000000000000021")] {
        let args =
            json!({"value": count, "one": "one", "few": "few", "many": "many", "other": "other"});
        assert_eq!(apply_in("ru", "UTC", "pluralize", args).0, "one", "{count}");
    }
}

#[test]
fn half_a_surrogate_pair_becomes_the_replacement_character_with_a_warning() {
    for (written, meant) in [
        (r"cut \ud83c", "cut \u{fffd}"),
        (r"\uDF89 cut", "\u{fffd} cut"),
        (r"\ud83c\ud83c\udf89\udf89", "\u{fffd}🎉\u{fffd}"),
        (r"\ud83c\n\ud83c\u0041", "\u{fffd}\n\u{fffd}A"),
        (r"\\ud83c\udf89", "\\ud83c\u{fffd}"),
    ] {
        let input =
            surface(json!([text("root", "")]), json!({"HERE": "HERE"})).replace("HERE", written);
        for mode in [Mode::Lenient, Mode::Strict] {
            let mut engine = Engine::default();
            let pushed = engine.push(&input, mode).unwrap().warnings;
            assert!(matches!(&pushed[..], [only] if only.reason.contains("U+FFFD")), "{pushed:?}");
            assert_eq!(data_of(&engine), json!({meant: meant}));

            let (mut engine, mut stream) = (Engine::default(), Stream::new(mode));
            let streamed =
                input.bytes().flat_map(|byte| stream.feed(&mut engine, &[byte]).warnings);
            assert_eq!(streamed.collect::<Vec<_>>(), pushed);
            assert_eq!(data_of(&engine), json!({meant: meant}));
        }
    }
}

#[test]
fn paths_reach_into_json_text_that_holds_half_a_surrogate_pair() {
    let first = json!({"id": "root", "component": {"Text": {"text": {"path": "/list/0"}}}});
    let contents = json!([{"key": "list", "valueString": r#"["cut \ud83c"]"#}]);
    assert_eq!(Screen::showing(&surface_v08(json!([first]), contents)).texts(), ["cut \u{fffd}"]);
}
