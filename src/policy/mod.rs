//! What a team has decided about findings: its configuration, its suppression comments and its baseline.

mod baseline;
pub mod directive;
mod filter;
mod nearest;
mod settings;
mod suppression;

pub use baseline::Baseline;
pub use filter::{Filtered, filter};
pub use nearest::nearest;
pub use settings::{Level, PackagePolicy, Paths, Policy, Settings, SignOff};
pub use suppression::Suppressions;
