//! Easel against vectors recorded from OpenClaw. Each test names its deliberate differences, which
//! `docs/documents.md` and `docs/hosting.md` explain.
#![allow(clippy::unwrap_used, clippy::panic)]

mod capability;
#[allow(dead_code)]
#[path = "../../../core/src/server/tests/client.rs"]
mod client;
mod device_auth;
mod documents;
mod http;

use serde_json::Value;

const OLD: &str = "2026.4.29";
const NEW: &str = "2026.9.6";

fn cases(file: &str) -> Vec<Value> {
    let vectors = easel_conformance::read_json(&format!("openclaw/vectors/{file}.json"));
    let cases = vectors["cases"].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

/// Checks `run` against each case's result in `version`: `{"output": …}` or `{"error": …}`.
///
/// `differences` holds inputs for which Easel gives another result on purpose, and that result. An
/// error matches if it starts with the expected text.
fn check(file: &str, version: &str, differences: &[(Value, Value)], run: impl Fn(&Value) -> Value) {
    let cases = cases(file);
    for (input, ours) in differences {
        let case = cases.iter().find(|case| case["input"] == *input);
        assert_ne!(case.unwrap_or_else(|| panic!("no case {input}"))[version], *ours, "{input}");
    }
    for case in &cases {
        let input = &case["input"];
        let difference = differences.iter().find(|(differing, _)| differing == input);
        let (expected, actual) = (difference.map_or(&case[version], |(_, ours)| ours), run(input));
        match expected["error"].as_str().zip(actual["error"].as_str()) {
            Some((start, error)) => assert!(error.starts_with(start), "{input}: {error}"),
            None => assert_eq!(actual, *expected, "{input}"),
        }
    }
    println!("{file}: {} cases, {} differ on purpose", cases.len(), differences.len());
}
