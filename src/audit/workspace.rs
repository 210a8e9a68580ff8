//! What the packages of one run share: where each file is, and which packages can import which.

use std::path::Path;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::Options;
use super::deployment::{self, Keyword, Scan};
use crate::project::{Language, Package, Project, Skipped, SourceFile};
use crate::rules::Catalog;

pub struct Workspace<'w> {
    pub project: &'w Project,
    pub options: &'w Options,
    pub catalog: &'static Catalog,
    files: FxHashMap<&'w Path, (&'w Package, &'w SourceFile)>,
    by_import_name: FxHashMap<(Language, &'w Path, &'w str), &'w Package>,
    deployment: OnceLock<Scan>,
}

impl<'w> Workspace<'w> {
    pub fn new(project: &'w Project, options: &'w Options) -> Self {
        let named = |package: &'w Package| {
            Some(((package.language, &*package.repository, package.import_name.as_deref()?), package))
        };
        let files =
            |package: &'w Package| package.files.iter().map(move |file| (&*file.path.absolute, (package, file)));
        Self {
            project,
            options,
            catalog: Catalog::builtin(),
            files: project.packages.iter().flat_map(files).collect(),
            by_import_name: project.packages.iter().rev().filter_map(named).collect(),
            deployment: OnceLock::new(),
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

    pub fn deployment_keywords(&self) -> &[Keyword] {
        &self.deployment.get_or_init(|| deployment::scan(self.project, self.catalog)).keywords
    }

    /// Empty if no package needed the deployment files.
    pub fn unread_deployment_files(&self) -> &[Skipped] {
        self.deployment.get().map_or(&[], |scan| &scan.unread)
    }
}
