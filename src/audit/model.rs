//! The finished audit. Its serialised form is the JSON report: fields may be added, never removed or changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::Place;
use crate::project::{Language, Scope, Skipped};
use crate::rules::{Confidence, Era, Role, Severity, StateKind, Suggestion, Transport};

/// The protocol revision that code is audited against.
pub const TARGET: &str = "2026-07-28";

#[derive(Debug, Default, Serialize)]
pub struct Audit {
    pub files_read: usize,
    /// Test and example files that were left out, for want of `--include-tests`.
    pub test_files_left_out: usize,
    /// MCP packages only, sorted by path.
    pub packages: Vec<PackageReport>,
    /// Sorted by path, line, column and rule.
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
    /// MCP packages in languages that are not read.
    pub not_audited: Vec<Skipped>,
    /// What limited the audit of a file or package that was still read: a broken manifest, a bound that was reached.
    pub warnings: Vec<Skipped>,
    /// The top of the repository that was audited.
    #[serde(skip)]
    pub repository: PathBuf,
    /// The ids of the matchers that held somewhere.
    #[serde(skip)]
    pub reached: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub struct PackageReport {
    /// `language:path`.
    pub id: String,
    pub name: String,
    pub language: Language,
    pub path: String,
    /// A key for each role that the package has.
    pub eras: BTreeMap<Role, Era>,
    pub transports: Vec<Transport>,
    /// Empty for hand-written JSON-RPC.
    pub sdks: Vec<SdkUse>,
    /// The one thing to do first, in a sentence or two.
    pub first_step: String,
    /// What else the verdict says: what would settle an unknown era, what a codemod does and leaves undone.
    pub notes: Vec<String>,
    pub state: Vec<StoredState>,
    /// All 26 items, in order.
    pub checklist: Vec<Item>,
}

#[derive(Debug, Serialize)]
pub struct SdkUse {
    pub name: String,
    /// The requirement as the manifest has it. `None` if it is only imported.
    pub declared: Option<String>,
    pub locked: Option<String>,
}

/// A container that is kept per session.
#[derive(Debug, Serialize)]
pub struct StoredState {
    pub name: String,
    /// The source text of its key.
    pub key: String,
    pub holds: String,
    pub kind: StateKind,
    /// The functions that write it.
    pub writers: Vec<String>,
    pub path: String,
    pub line: usize,
}

#[derive(Debug, Serialize)]
pub struct Item {
    pub id: String,
    pub step: u8,
    pub question: String,
    pub status: Status,
    /// Why it has that status. For a `manual` item, how to answer it.
    pub reason: String,
    /// What was seen that bears on the item and is no finding.
    pub evidence: Vec<Related>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Action,
    Manual,
    Confirmed,
    Clear,
    NotApplicable,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub rule: String,
    /// The checklist item of the rule. A `compat` finding is listed under 6.4 instead.
    pub item: String,
    pub severity: Severity,
    /// No error would show.
    pub silent: bool,
    pub confidence: Confidence,
    pub scope: Scope,
    /// A package's id.
    pub package: String,
    pub baselined: bool,
    #[serde(flatten)]
    pub place: Place,
    /// What is here: one sentence, in which code stands in backticks.
    pub message: String,
    /// What will happen.
    pub consequence: String,
    pub related: Vec<Related>,
    pub suggestion: Suggestion,
    pub edits: Vec<Edit>,
    pub fingerprint: String,
    /// What stays the same when the code moves to another line or file: the function around it, and its own name.
    #[serde(skip)]
    pub anchor: String,
    /// The id of the matcher that found it.
    #[serde(skip)]
    pub matcher: usize,
}

impl Finding {
    /// The order of findings in a report.
    pub fn position(&self) -> (&str, usize, usize, &str) {
        (&self.place.path, self.place.line, self.place.column, &self.rule)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Related {
    #[serde(flatten)]
    pub place: Place,
    pub label: String,
    pub kind: Relation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// A write to a container.
    Write,
    /// The modern code that stands beside a legacy use.
    Twin,
    /// The era test that keeps modern peers away.
    Guard,
    /// The use inside a function of the project that the finding calls.
    Callee,
    Evidence,
}

#[derive(Clone, Debug, Serialize)]
pub struct Edit {
    #[serde(flatten)]
    pub place: Place,
    pub replacement: String,
    #[serde(skip)]
    pub basis: super::Basis,
}
