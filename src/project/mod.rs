//! Finds the files to audit and groups them into packages. Knows nothing of syntax or MCP.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// A language that is audited. `TypeScript` includes JavaScript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    TypeScript,
    Python,
    Rust,
}

impl Language {
    /// The name in package ids and machine-readable output.
    pub fn id(self) -> &'static str {
        match self {
            Self::TypeScript => "typescript",
            Self::Python => "python",
            Self::Rust => "rust",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Source,
    /// Tests, examples and benchmarks.
    Test,
}

/// Any file that a report may name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FilePath {
    /// As reports show it: relative to the working directory, with `/`.
    pub shown: String,
    pub absolute: PathBuf,
}

#[derive(Clone, Debug)]
pub struct SourceFile {
    pub path: FilePath,
    pub scope: Scope,
    /// Whether it lies under a path that was asked for. Other files of its package only inform the analysis.
    pub requested: bool,
}

/// The files of one language under the nearest manifest of that language.
#[derive(Debug)]
pub struct Package {
    pub language: Language,
    /// From the manifest, or else the folder's name.
    pub name: String,
    pub root: FilePath,
    /// The Git root above the package, or else the top of the audited tree.
    pub repository: PathBuf,
    /// Sorted by path.
    pub files: Vec<SourceFile>,
}

/// A file that was not audited, and why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

/// A byte range in the decoded text of a file that is not source code.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: FilePath,
    pub range: Range<usize>,
}

#[derive(Debug)]
pub struct Project {
    /// Sorted by root, then language.
    pub packages: Vec<Package>,
    pub skipped: Vec<Skipped>,
}
