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
mod pattern;
mod position;
#[cfg(test)]
mod reference;
mod sdk;
mod search;
mod suggestion;
mod symbols;
mod terms;
mod values;
mod vocabulary;
mod words;

pub use catalog::{Catalog, Rule};
pub use checklist::{ItemSpec, ManualWhile};
pub use edit::{AcceptCode, AddCall, AddHeaders, EditSpec, SendCode};
pub use guess::guess_receivers;
pub use hit::{Container, Hit};
pub use keywords::Sign;
pub use matcher::{Check, Matcher, Stage};
pub use matches::{Matches, Versions};
pub use sdk::{PackageId, Sdk, SdkPackage};
pub use suggestion::{Audience, Suggestion};
pub use symbols::Symbols;
pub use terms::{Confidence, Era, Generation, Role, Severity, StateKind, Transport};
