//! The `edit` key of a matcher: which mechanical edit mends its findings, and the names and codes that it writes.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum EditSpec {
    AddHeaders(AddHeaders),
    SendCode(SendCode),
    AcceptCode(AcceptCode),
    AddCall(AddCall),
    /// For each Python package, the first version that the old code does not run on.
    CapBelow(BTreeMap<String, String>),
}

/// Adds what a list lacks of the matcher's `needs`. The fields say how Rust code makes a header that has no constant.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddHeaders {
    /// The module that has both the constants and the type.
    pub module: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub constructor: String,
}

/// Replaces the literal code of an error that is being made.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SendCode {
    pub to: String,
    /// One of these must stand in the statement or arm.
    pub about: Vec<String>,
    /// The code's name, where it is a field or a named argument.
    pub key: String,
}

/// Lets a test for one code pass for a second.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AcceptCode {
    /// For each literal or member, the one to add.
    pub to: BTreeMap<String, String>,
    /// If there are any, one of these must stand in the function.
    #[serde(default)]
    pub about: Vec<String>,
    /// The signal of the second code. A function that has it treats that code in a way of its own.
    pub unless: String,
    /// The calls that may run twice.
    pub repeatable: Vec<String>,
}

/// Follows a call with its modern twin.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddCall {
    /// The signal that marks the type of a parameter which has the twin.
    pub on: String,
    /// For each method, its twin.
    pub to: BTreeMap<String, String>,
    /// The calls that may run twice.
    pub repeatable: Vec<String>,
    /// Words in a condition that may keep the twin from running when it should.
    pub unless_tested: Vec<String>,
}
