//! The finished audit. Its serialised form is the JSON report: fields may be added, never removed or changed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::coverage::Coverage;
use super::explanation::Explanation;
use super::file::{Language, Skipped};
use super::finding::{Finding, Related};
use super::gap::Gap;
use super::plan::{FirstStep, Plan, VerifiedRun};
use super::port::Port;
use super::terms::{Era, Role, StateKind, Transport};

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
    /// How many findings a comment suppresses. They are not among `findings`.
    pub suppressed: usize,
    /// Whatever may hide MCP code. Each is also in one of the next three lists.
    pub gaps: Vec<Gap>,
    pub skipped: Vec<Skipped>,
    /// MCP packages in languages that are not read.
    pub not_audited: Vec<Skipped>,
    /// What limited the audit of a file or package that was still read: a broken manifest, a bound that was reached.
    /// Also suppression comments and baseline entries that match nothing.
    pub warnings: Vec<Skipped>,
    /// The top of the repository that was audited.
    #[serde(skip)]
    pub repository: PathBuf,
    /// What is known at the line that `why` asks about, if its file was parsed.
    #[serde(skip)]
    pub explanation: Option<Explanation>,
    /// The ids of the rows that held somewhere.
    #[serde(skip)]
    pub reached: Vec<usize>,
    #[serde(skip)]
    pub coverage: Coverage,
    /// For each MCP package, if ports were asked for.
    #[serde(skip)]
    pub ports: Vec<Port>,
    /// Whether the findings were compared with a baseline.
    #[serde(skip)]
    pub has_baseline: bool,
}

impl Audit {
    /// By package id.
    pub fn findings_by_package(&self) -> FxHashMap<&str, Vec<&Finding>> {
        let mut findings: FxHashMap<&str, Vec<&Finding>> = FxHashMap::default();
        for finding in &self.findings {
            findings.entry(&finding.package).or_default().push(finding);
        }
        findings
    }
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
    pub first_step: FirstStep,
    /// What else the verdict says: what would decide an unknown era, what a codemod does and leaves undone.
    pub notes: Vec<String>,
    pub state: Vec<StoredState>,
    /// All 26 items, in order.
    pub checklist: Vec<Item>,
    /// Those of the audit's gaps that concern it.
    #[serde(skip)]
    pub gaps: Vec<Gap>,
    #[serde(skip)]
    pub plan: Plan,
    #[serde(skip)]
    pub verified: Vec<VerifiedRun>,
}

impl PackageReport {
    pub fn has_failed_verify(&self) -> bool {
        self.verified.iter().any(|run| !run.passed)
    }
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
    /// Whether it is `manual` only since some code was not read, or its findings were set aside.
    #[serde(skip)]
    pub is_unchecked: bool,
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
