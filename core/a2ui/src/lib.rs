//! A2UI, every version, with no I/O.
//!
//! Text is framed into messages, and each message is decoded into one model. Each open page has a
//! view of that model, which yields patches and takes the user's input. Start with [`Engine`].

mod action;
mod catalog;
mod decode;
mod engine;
mod eval;
mod expr;
mod framing;
mod icons;
mod intake;
mod limits;
mod locale;
mod markdown;
mod model;
mod page;
mod pattern;
mod pointer;
mod problem;
mod report;
mod rpc;
mod saved;
mod stream;
#[cfg(test)]
mod tests;
mod urls;
mod value;
mod version;
mod view;

pub use action::Action;
pub use engine::Engine;
pub use limits::PUSH_BYTES;
pub use report::{Diagnostic, Error, Mode, Report};
pub use stream::Stream;
// The protocol between the engine and Easel's own page. Only tests use it from outside the crate.
#[doc(hidden)]
pub use {engine::Event, page::PageId};
