//! A2UI, every version, with no I/O.
//!
//! Text is framed into messages, and each message is decoded into one model. Each open page has a
//! view of that model, which yields patches and takes the user's input. Start with [`Engine`].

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

pub use engine::{Engine, Event};
pub use limits::PUSH_BYTES;
pub use page::PageId;
pub use report::{Diagnostic, Error, Mode, Report};
pub use stream::Stream;
