//! Near misses: what is not A2UI, but has one certain meaning. Lenient mode rewrites it into A2UI,
//! which is then validated as any other. Correct input never comes here, and so pays nothing.

mod components;
mod names;
mod paths;
mod wrappers;

pub(crate) use components::Mender;
pub(crate) use names::meant_component;
pub(crate) use paths::{Doubts, review_paths};
pub(crate) use wrappers::{Unwrapped, is_plain_message, unwrap};
