//! Turns matches into findings, and judges each package.

mod model;
mod place;

pub use model::*;
pub use place::{Excerpt, Place};
