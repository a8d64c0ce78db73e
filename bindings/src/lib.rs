//! Easel's core for Kotlin and Swift. Each export is a conversion and one call.
//!
//! Apps use the shells in `android/` and `ios/`, which wrap the generated code. Types are named so
//! as not to clash with Foundation, SwiftUI or the Android SDK.

mod a2ui;
mod action;
mod call;
mod canvas;
mod documents;
mod error;
#[cfg(feature = "gateway")]
mod gateway;
mod host;
mod logging;
mod serving;
#[cfg(test)]
mod tests;
mod view;

uniffi::setup_scaffolding!();

/// The version of the library.
#[uniffi::export]
fn version() -> String {
    env!("CARGO_PKG_VERSION").to_owned()
}
