//! Loads `rules/`, and matches it against resolved trees.

mod catalog;
mod checklist;
mod checks;
mod conditions;
mod edit;
mod guess;
mod hit;
mod keywords;
mod matcher;
mod matches;
mod members;
mod pattern;
mod position;
mod sdk;
mod search;
mod suggestion;
mod symbols;
mod values;
mod vocabulary;
mod words;

pub use catalog::{Catalog, Rule};
pub use checklist::{ItemSpec, ManualWhile};
pub use edit::{AcceptCode, AddCall, AddHeaders, EditSpec, SendCode};
pub use guess::guess_receivers;
pub use hit::{Container, Hit};
pub use matcher::{Check, Matcher, Stage};
pub use matches::{Matches, Versions};
pub use members::Members;
pub use sdk::{PackageId, Sdk, SdkPackage};
pub use suggestion::Audience;
pub use symbols::Symbols;

pub use crate::model::{Confidence, Era, Generation, Role, Severity, StateKind, Suggestion, Transport};
