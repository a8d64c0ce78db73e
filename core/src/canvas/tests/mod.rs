//! The machine on a real host, with a fake web view and a fake clock.

mod actions;
mod commands;
mod lifecycle;
mod rebase;
mod rig;
mod sites;
mod targets;

use serde_json::{Value, json};

use self::rig::*;
use super::*;
