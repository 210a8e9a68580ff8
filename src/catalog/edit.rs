//! The `edit` key of a row: which mechanical edit fixes its findings, and the names and codes that it writes.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::fact::{Fact, Facts};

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

impl EditSpec {
    pub(super) fn facts(&self) -> Vec<Fact> {
        match self {
            Self::AcceptCode(spec) => spec.unless.to_vec(),
            Self::AddCall(spec) => spec.on.to_vec(),
            Self::AddHeaders(_) | Self::SendCode(_) | Self::CapBelow(_) => Vec::new(),
        }
    }
}

/// Adds the headers that a list lacks. The fields say how Rust code makes a header that has no constant.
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
    /// The mark of the second code. A function that has it treats that code in a way of its own.
    pub unless: Facts,
    /// The calls that may run twice.
    pub repeatable: Vec<String>,
}

/// Follows a call with its modern counterpart.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AddCall {
    /// The mark on the type of a parameter which has the counterpart.
    pub on: Facts,
    /// For each method, its counterpart.
    pub to: BTreeMap<String, String>,
    /// The calls that may run twice.
    pub repeatable: Vec<String>,
    /// Words in a condition that may keep the counterpart from running when it should.
    pub unless_tested: Vec<String>,
}
