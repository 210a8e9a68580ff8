//! What may hide MCP code from the audit.

use serde::Serialize;

use super::file::Skipped;

/// A place where MCP code may lie that the audit did not see. No item of a package with a gap is `clear`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Gap {
    pub kind: GapKind,
    pub path: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapKind {
    /// A file or folder that could not be read.
    Skipped,
    OtherLanguage,
    UnknownLibrary,
    /// Code inside a notebook, a component or a page.
    EmbeddedCode,
    Generated,
    /// An absent submodule, or what a sparse checkout leaves out.
    NotCheckedOut,
    /// A syntax error, or a broken manifest or lockfile.
    PartlyRead,
    Bound,
}

impl Gap {
    pub fn new(kind: GapKind, path: &str, reason: impl Into<String>) -> Self {
        Self { kind, path: path.to_owned(), reason: reason.into() }
    }

    /// Its entry under `skipped`, `not_audited` or `warnings`.
    pub fn entry(&self) -> Skipped {
        Skipped { path: self.path.clone(), reason: self.reason.clone() }
    }
}

impl GapKind {
    pub fn of(self, entries: &[Skipped]) -> impl Iterator<Item = Gap> {
        entries.iter().map(move |entry| Gap::new(self, &entry.path, &entry.reason))
    }
}
