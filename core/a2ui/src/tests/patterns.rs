//! What patterns cost, and where they go beyond JavaScript. `tests/browser/a2ui-patterns.test.js`
//! compares their verdicts with those of `RegExp`.

use super::functions::{apply, apply_in};
use super::*;
use crate::pattern::Patterns;

/// Exponential, because the backreference makes every path differ.
const EXPLOSIVE: &str = r"^(?=.*\d)(\w+\s?)*\1$";

fn matches(pattern: &str, text: &str) -> Value {
    apply("regex", json!({"pattern": pattern, "value": text}))
}

/// The verdict, and the units that it was charged.
fn charged(patterns: &Patterns, pattern: &str, text: &str) -> (Result<bool, String>, usize) {
    let mut spent = 0;
    let verdict = patterns.is_match(pattern, text, |cost| {
        spent += cost;
        Ok::<_, String>(())
    });
    (verdict, spent)
}

#[test]
fn long_repeats_of_large_classes_work() {
    for (pattern, unit, most) in [
        (r"^[\p{L} .'-]{2,50}$", "ż", 50),
        (r"^.{0,2500}$", "😀", 2500),
        (r"^\S{1,2048}$", "é", 2048),
        (r"^(?:[\p{L}\p{N}]+ ){1,500}$", "word ", 500),
    ] {
        assert_eq!(matches(pattern, &unit.repeat(most)), true, "{pattern}");
        assert_eq!(matches(pattern, &unit.repeat(most + 1)), false, "{pattern}");
    }
}

#[test]
fn nested_repeats_that_would_hang_a_browser_get_their_verdict() {
    let (word, words) = ("a".repeat(16_000) + "!", "word ".repeat(3000) + "!");
    for pattern in [r"^(\w+\s?)*$", r"^(\w+\s?)*(?=.*\d)$", r"^((?!.*\d)\w+\s?)*$", r"(a|\w)+@"] {
        assert_eq!([matches(pattern, &word), matches(pattern, &words)], [false; 2], "{pattern}");
    }
}

#[test]
fn flags_and_anchors_of_other_languages_keep_their_meaning() {
    for (pattern, matched, unmatched) in [
        (r"(?i)^[a-zé]+ß$", "CAFÉß", "CAFÉS"),
        (r"^(?i:[^a])b$", "Bb", "Ab"),
        (r"^a(?i:b)c$", "aBc", "aBC"),
        (r"(?i)^(a)(?-i:b)\1$", "abA", "aBa"),
        (r"(?s)^a.b$", "a\nb", "a\n\nb"),
        (r"(?m)^b$", "a\nb\nc", "ab\nc"),
        (r"\A(?P<digit>\d)\z", "1", "1\n"),
        (r"^\p{Greek}\pL$", "αb", "ab"),
    ] {
        assert_eq!(
            [matches(pattern, matched), matches(pattern, unmatched)],
            [true, false],
            "{pattern}"
        );
    }
}

#[test]
fn an_invalid_pattern_is_reported_with_its_place_and_cause() {
    for (pattern, fault) in [
        ("é(b", "character 3: a `(` is never closed"),
        ("a)", "character 2: this `)` closes nothing"),
        ("[ab", "character 3: a `[` is never closed"),
        ("a**", "character 3: there is nothing to repeat"),
        ("^{2}", "there is nothing to repeat"),
        ("a{3,2}", "out of order"),
        ("[z-a]", "out of order"),
        (r"\p{Klingon}", "not a Unicode property"),
        (r"(a)\2", "a group that does not exist"),
        (r"\k<a>", "a group that does not exist"),
        ("(?>a)", "no such kind of group"),
        ("a\\", "ends with a backslash"),
    ] {
        let (value, faults) =
            apply_in("en", "UTC", "regex", json!({"pattern": pattern, "value": ""}));
        assert!(value.is_null() && faults[0].contains(fault), "{pattern}: {faults:?}");
    }
}

#[test]
fn an_ordinary_check_is_charged_microseconds() {
    let patterns = Patterns::default();
    for (pattern, text) in [
        (r"^[\p{L} .'-]{2,50}$", "Zoë O'Neil-Żak"),
        (r"^[^\s@]+@[^\s@]+\.[^\s@]+$", "ada.lovelace@example.com"),
        (r"^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[^\w\s]).{8,64}$", "Correct-h0rse"),
    ] {
        let (first, again) = (charged(&patterns, pattern, text), charged(&patterns, pattern, text));
        assert_eq!((first.0, again.0), (Ok(true), Ok(true)));
        assert!(first.1 < 10_000 && again.1 < 2000, "{pattern}: {} then {}", first.1, again.1);
    }
}

#[test]
fn a_costly_match_is_charged_in_full_once_and_then_remembered() {
    let (patterns, text) = (Patterns::default(), "a".repeat(30) + "1!");
    let (first, again) =
        (charged(&patterns, EXPLOSIVE, &text), charged(&patterns, EXPLOSIVE, &text));
    assert!(first.0.is_err() && first.0 == again.0);
    assert!(first.1 > 5_000_000 && again.1 < 1000, "{} then {}", first.1, again.1);
    assert_eq!(charged(&patterns, EXPLOSIVE, "a11").0, Ok(true));
}

#[test]
fn a_match_stops_when_the_budget_refuses_and_that_is_not_its_verdict() {
    let (patterns, text) = (Patterns::default(), "a".repeat(16_000));
    let mut spent = 0;
    let verdict = patterns.is_match("^(a|b)*$", &text, |cost| {
        spent += cost;
        if spent > 100_000 { Err("spent".to_owned()) } else { Ok(()) }
    });
    assert!(verdict == Err("spent".into()) && spent < 200_000, "{verdict:?} after {spent}");
    assert_eq!(charged(&patterns, "^(a|b)*$", &text).0, Ok(true));
}
