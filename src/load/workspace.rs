//! What the packages of one run share: where each file is, and which packages can import which.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::subject::Subject;
use crate::project::{Language, Package, Project, SourceFile};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub include_tests: bool,
    /// Parse every file, and not only those that the keyword scan and imports lead to.
    pub parse_everything: bool,
}

pub struct Workspace<'w> {
    pub project: &'w Project,
    pub options: Options,
    pub subject: &'w dyn Subject,
    files: FxHashMap<&'w Path, (&'w Package, &'w SourceFile)>,
    by_import_name: FxHashMap<(Language, &'w Path, &'w str), &'w Package>,
}

impl<'w> Workspace<'w> {
    pub fn new(project: &'w Project, options: Options, subject: &'w dyn Subject) -> Self {
        let named = |package: &'w Package| {
            Some(((package.language, &*package.repository, package.import_name.as_deref()?), package))
        };
        let files =
            |package: &'w Package| package.files.iter().map(move |file| (&*file.path.absolute, (package, file)));
        Self {
            project,
            options,
            subject,
            files: project.packages.iter().flat_map(files).collect(),
            by_import_name: project.packages.iter().rev().filter_map(named).collect(),
        }
    }

    pub fn file(&self, path: &Path) -> Option<(&'w Package, &'w SourceFile)> {
        self.files.get(path).copied()
    }

    /// The package of the same repository that an import of `name` means.
    pub fn sibling(&self, of: &'w Package, name: &str) -> Option<&'w Package> {
        if of.import_name.as_deref() == Some(name) {
            return Some(of);
        }
        self.by_import_name.get(&(of.language, &*of.repository, name)).copied()
    }
}
