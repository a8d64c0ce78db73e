//! What stands in the place of a component that cannot be shown.

use serde::Serialize;

/// Holds the place of a child that the agent has not sent yet. It shows nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Pending {}

/// A visible placeholder for a component that is not in the catalog, or is past a limit.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Unknown {
    /// Why the component is not shown.
    pub reason: String,
}
