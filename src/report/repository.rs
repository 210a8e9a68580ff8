//! Paths as code hosts want them: from the top of the repository, whatever the working directory.

use std::path::{Path, PathBuf};

use crate::model::{Audit, Place};

pub struct Repository {
    pub root: PathBuf,
}

impl Repository {
    pub fn of(audit: &Audit) -> Self {
        let top = resolved(&audit.repository);
        let holds_all = || audit.findings.iter().all(|finding| finding.place.file.starts_with(&audit.repository));
        if top.join(".git").exists() && holds_all() {
            return Self { root: top };
        }
        // An export without Git, or several repositories: a job starts at the top of what it checked out.
        let here = resolved(Path::new("."));
        Self { root: if top.starts_with(&here) { here } else { top } }
    }

    /// A file outside the repository keeps the path that other reports show.
    pub fn path(&self, place: &Place) -> String {
        match resolved(&place.file).strip_prefix(&self.root) {
            Ok(relative) => relative.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/"),
            Err(_) => place.path.clone(),
        }
    }
}

/// GitHub shows no result that lies behind a symbolic link.
pub fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
