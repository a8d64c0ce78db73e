//! Builds, checks and packages Easel. `cargo xtask` lists the steps.

mod android;
mod bindings;
mod kotlin;
mod push_bench;
mod rust;
mod steps;
mod tools;
mod web;

use std::process::ExitCode;

use steps::Step;

/// A command runs every step whose name begins with its words, in this order.
const STEPS: &[Step] = &[
    Step::new("test rust", "unit, integration and doc tests", rust::test),
    Step::new("test web", "the pages, in Chromium and WebKit", web::test),
    Step::new("test kotlin", "the Kotlin API, on the real library", kotlin::test),
    Step::new("check lint rust", "rustfmt and clippy", rust::lint),
    Step::new("check lint web", "Biome, tsc and the page's size", web::lint),
    Step::new("check lint kotlin", "ktlint", kotlin::lint),
    Step::new("check mobile rust", "clippy for Android and iOS", rust::check_mobile),
    Step::new("check mobile android", "types of the Android code", android::check),
    Step::new("interop rust", "others' test vectors (reads ../shared)", rust::interop),
    Step::new("interop web", "official examples in browsers (reads ../shared)", web::interop),
    Step::new("kotlin-gateway", "a Kotlin node (run by `interop gateway`)", kotlin::test_gateway),
    Step::new("bench kotlin", "a push from Kotlin, beside Rust", kotlin::bench),
    Step::new("android", "builds the AARs", android::package),
];

fn main() -> ExitCode {
    let words: Vec<String> = std::env::args().skip(1).collect();
    steps::run(STEPS, &words)
}
