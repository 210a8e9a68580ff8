//! Loads `rules/`, and matches it against resolved trees.

mod catalog;
mod terms;

pub use catalog::{Catalog, Rule, Suggestion};
pub use terms::{Confidence, Era, Role, Severity, Transport};
