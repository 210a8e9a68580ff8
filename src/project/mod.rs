//! Finds the files to audit and groups them into packages. Knows nothing of syntax or MCP.

mod classify;
mod dependency;
mod discover;
mod document;
mod folders;
mod generated;
mod lockfile;
mod manifest;
mod read;
mod store;
mod version;
mod walk;

use std::ops::Range;
use std::path::PathBuf;

pub use crate::model::{FilePath, Language, Scope, Skipped};
pub use dependency::{Dependencies, Dependency, Source};
pub use discover::{Error, Exclude, Walk, discover};
pub use generated::says_generated;
pub use read::{Unread, read, read_text};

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
    /// The most authoritative first. Empty for files that have no manifest.
    pub manifests: Vec<FilePath>,
    /// Whether a manifest lies under a path that was asked for.
    pub manifest_requested: bool,
    /// The name by which the other packages of its workspace import it.
    pub import_name: Option<String>,
    /// Absolute paths of the files that such an import may load, the likeliest first. They need not exist.
    pub entry: Vec<PathBuf>,
    /// Import prefixes, longest first, and the absolute paths that they stand for: `"@/*": ["src/*"]` gives `@/` and
    /// `src`. A prefix without a wildcard names one module, and `baseUrl` has the empty prefix.
    pub aliases: Vec<(String, PathBuf)>,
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
    /// Manifests of languages that are not audited, each with the language's name.
    pub foreign_manifests: Vec<(FilePath, &'static str)>,
    /// Files that may configure a proxy, a load balancer or a cluster.
    pub deployment_files: Vec<FilePath>,
    store: store::Store,
}
