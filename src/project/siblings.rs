//! Links each package to the packages of the same checkout that it depends on.
//!
//! `check apps/cart` finds only that package. If it depends on `../../common`, that one is added too, with none of its
//! files requested: it informs the analysis, and nothing is reported on it.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::manifest::local::{self, Address, WorkspaceRoot};
use super::package::{Package, Sibling};
use super::specifier;
use super::store::Store;
use super::walk::{Entry, Walker};
use crate::model::Language;

/// Reads the manifests in a folder that was not asked for, and lists its files if told to. `None` if it is no package.
pub type Open<'o> = &'o dyn Fn(&Path, Language, bool) -> Option<Package>;

struct Linker<'l> {
    store: &'l Store,
    walker: &'l Walker<'l>,
    open: Open<'l>,
    /// The roots of the packages of each name. Those of a workspace in `listed` need not have been opened.
    by_name: FxHashMap<(Language, String), Vec<PathBuf>>,
    listed: FxHashSet<(Language, PathBuf)>,
}

pub fn link(packages: &mut Vec<Package>, store: &Store, walker: &Walker, open: Open) {
    let mut linker = Linker { store, walker, open, by_name: FxHashMap::default(), listed: FxHashSet::default() };
    let mut known = FxHashSet::default();
    for package in packages.iter() {
        linker.note_name(package);
        known.insert((package.language, package.root.absolute.clone()));
    }
    let mut next = 0;
    while let Some(package) = packages.get(next) {
        let (language, repository) = (package.language, package.repository.clone());
        let siblings = linker.siblings_of(package);
        for Sibling { root, .. } in &siblings {
            if known.insert((language, root.clone()))
                && linker.may_add(root, &repository)
                && let Some(added) = open(root, language, true)
            {
                packages.push(Package { repository: repository.clone(), ..added });
            }
        }
        packages[next].siblings = siblings;
        next += 1;
    }
}

fn key(language: Language, name: &str) -> (Language, String) {
    (language, if language == Language::Python { specifier::normalise(name) } else { name.to_owned() })
}

impl Linker<'_> {
    fn note_name(&mut self, package: &Package) {
        if package.import_name.is_some() || package.language == Language::Python {
            self.by_name.entry(key(package.language, &package.name)).or_default().push(package.root.absolute.clone());
        }
    }

    fn was_asked(&self, folder: &Path) -> bool {
        self.walker.asked.iter().any(|asked| folder.starts_with(asked))
    }

    /// What the walk or the user left out stays out, and so does whatever lies outside a Git repository.
    fn may_add(&self, root: &Path, repository: &Path) -> bool {
        let is_outside = self.store.folders.repository(repository).is_some_and(|top| !root.starts_with(top));
        !is_outside && !self.was_asked(root) && !self.walker.is_excluded(root, true)
    }

    fn siblings_of(&mut self, package: &Package) -> Vec<Sibling> {
        let reader = &mut self.store.reader();
        let dependencies = local::dependencies(reader, package);
        let has_names = dependencies.iter().any(|dependency| matches!(dependency.address, Address::Name(_)));
        let workspace =
            if has_names { local::workspace(reader, package.language, &package.root.absolute) } else { None };
        if let Some(workspace) = &workspace {
            self.list_members(workspace, package.language);
        }
        let mut siblings = Vec::new();
        for dependency in dependencies {
            let root = match dependency.address {
                Address::Folder(folder) => folder.canonicalize().ok(),
                Address::Name(name) => {
                    let roots = self.by_name.get(&key(package.language, &name)).map_or(&[][..], Vec::as_slice);
                    let under = |top: &Path| roots.iter().filter(|root| root.starts_with(top)).min().cloned();
                    workspace.as_ref().and_then(|it| under(&it.folder)).or_else(|| under(&package.repository))
                }
            };
            if let Some(root) = root.filter(|root| *root != package.root.absolute) {
                siblings.push(Sibling { import_name: dependency.import_name, root });
            }
        }
        siblings
    }

    /// Learns the names of a workspace's members, unless the walk has met them all.
    fn list_members(&mut self, workspace: &WorkspaceRoot, language: Language) {
        let top = &workspace.folder;
        if self.was_asked(top) || !self.listed.insert((language, top.clone())) {
            return;
        }
        let patterns: Vec<_> =
            workspace.members.iter().map(|it| it.trim_start_matches("./").trim_end_matches('/')).collect();
        let globs = patterns.iter().filter_map(|it| GlobBuilder::new(it).literal_separator(true).build().ok());
        let globs = GlobSet::new(globs).unwrap_or_default();
        let depth_of = |pattern: &&str| if pattern.contains("**") { usize::MAX } else { pattern.split('/').count() };
        let max_depth = patterns.iter().map(depth_of).max().unwrap_or_default();
        let is_too_deep = |folder: &Path| folder.components().count() - top.components().count() > max_depth;
        for entry in self.walker.list(top, &is_too_deep) {
            if let Entry::Folder(folder) = entry
                && (folder == *top || folder.strip_prefix(top).is_ok_and(|below| globs.is_match(below)))
                && let Some(member) = (self.open)(&folder, language, false)
            {
                self.note_name(&member);
            }
        }
    }
}
