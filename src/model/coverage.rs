//! What a run looked at, so that a baseline can tell a finding that is gone from one that was not sought.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::finding::Finding;

#[derive(Debug, Default)]
pub struct Coverage {
    /// The paths that were asked for. All paths here are absolute.
    pub asked: Vec<PathBuf>,
    pub includes_tests: bool,
    /// The source and deployment files that were asked for and read whole.
    pub files: FxHashSet<PathBuf>,
    /// The folders of the packages whose findings outside source code are reported.
    pub whole_packages: FxHashSet<PathBuf>,
    /// The folder of each MCP package, by its id.
    pub roots: FxHashMap<String, PathBuf>,
    /// A digest of the code of each finding in a source file, by that file and the finding's first byte.
    pub shapes: FxHashMap<(PathBuf, usize), String>,
    /// Findings that still exist, but that the policy keeps out of the report.
    pub filtered: Vec<Finding>,
}

impl Coverage {
    pub fn merge(&mut self, other: Self) {
        self.files.extend(other.files);
        self.whole_packages.extend(other.whole_packages);
        self.roots.extend(other.roots);
        self.shapes.extend(other.shapes);
        self.filtered.extend(other.filtered);
    }

    pub fn was_asked(&self, path: &Path) -> bool {
        self.asked.iter().any(|asked| path.starts_with(asked))
    }

    /// Whether the run would have come upon this path, had it not been deleted: `check src` misses a former `src/a.ts`.
    pub fn misses(&self, path: &Path) -> bool {
        self.was_asked(path) && is_gone(path)
    }
}

pub fn is_gone(path: &Path) -> bool {
    matches!(path.try_exists(), Ok(false))
}
