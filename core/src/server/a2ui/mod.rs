//! The A2UI engine behind the server: its owner, the page that paints it, and that page's socket.

pub(super) mod page;
pub(super) mod socket;
mod surfaces;

pub use surfaces::{SurfaceStream, Surfaces};
