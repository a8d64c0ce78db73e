//! Easel lets an AI agent put a live interface on a phone, and carries the user's taps back.

mod action;

pub use action::Action;
