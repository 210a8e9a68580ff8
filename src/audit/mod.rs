//! Turns matches into findings, and judges each package.

mod analysis;
mod baseline;
mod checklist;
mod coverage;
mod deployment;
mod directive;
mod edits;
#[cfg(test)]
mod examples;
mod findings;
mod fingerprint;
#[cfg(test)]
mod fixtures;
mod imports;
mod load;
mod model;
mod nearest;
mod outside;
mod package;
mod place;
mod policy;
mod prefilter;
#[cfg(test)]
mod properties;
mod run;
mod sdks;
mod sift;
mod suppression;
mod verdict;
mod workspace;

pub use baseline::Baseline;
pub use edits::Basis;
pub use model::*;
pub use nearest::nearest;
pub use place::{Excerpt, Place};
pub use policy::{Level, Paths, Policy, Settings, SignOff};
pub use run::{Error, Options, Progress, run};
