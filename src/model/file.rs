//! How the stages and the reports name a file and its language.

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

/// A file that was not audited, and why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}
