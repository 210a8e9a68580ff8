//! Turns matches into findings, and judges each package.

mod analysis;
mod checklist;
mod deployment;
mod edits;
mod findings;
mod fingerprint;
#[cfg(test)]
mod fixtures;
mod imports;
mod load;
mod model;
mod outside;
mod package;
mod place;
mod prefilter;
mod run;
mod sdks;
mod verdict;
mod workspace;

pub use edits::Basis;
pub use model::*;
pub use place::{Excerpt, Place};
pub use run::{Error, Options, Progress, run};
