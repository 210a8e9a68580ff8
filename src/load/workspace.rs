//! What the packages of one run share: where each file is, and which packages can import which.

use std::path::Path;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::subject::{Sdk, Subject};
use crate::project::{Dependencies, Dependency, Language, Package, Project, Scope, SourceFile};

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
    /// Positions in the project's packages.
    by_root: FxHashMap<(Language, &'w Path), usize>,
    /// By the package's position, as is `installed`.
    dependencies: Vec<OnceLock<Dependencies>>,
    installed: Vec<OnceLock<Vec<usize>>>,
    own_names: OnceLock<FxHashSet<(Language, String)>>,
}

impl<'w> Workspace<'w> {
    pub fn new(project: &'w Project, options: Options, subject: &'w dyn Subject) -> Self {
        let (mut files, mut by_import_name, mut by_root) =
            <(FxHashMap<_, _>, FxHashMap<_, _>, FxHashMap<_, _>)>::default();
        for (position, package) in project.packages.iter().enumerate() {
            files.extend(package.files.iter().map(|file| (&*file.path.absolute, (package, file))));
            by_root.insert((package.language, &*package.root.absolute), position);
            if let Some(name) = package.import_name.as_deref() {
                by_import_name.entry((package.language, &*package.repository, name)).or_insert(package);
            }
        }
        let dependencies = project.packages.iter().map(|_| OnceLock::new()).collect();
        let installed = project.packages.iter().map(|_| OnceLock::new()).collect();
        Self {
            project,
            options,
            subject,
            files,
            by_import_name,
            by_root,
            dependencies,
            installed,
            own_names: OnceLock::new(),
        }
    }

    pub fn file(&self, path: &Path) -> Option<(&'w Package, &'w SourceFile)> {
        self.files.get(path).copied()
    }

    /// Its position in the project's packages.
    pub fn position(&self, package: &Package) -> usize {
        self.by_root[&(package.language, &*package.root.absolute)]
    }

    /// The innermost package that holds a path, which need not exist.
    pub fn package_around(&self, language: Language, path: &Path) -> Option<&'w Package> {
        path.ancestors().find_map(|folder| self.package_at(language, folder))
    }

    fn package_at(&self, language: Language, root: &Path) -> Option<&'w Package> {
        self.by_root.get(&(language, root)).map(|&position| &self.project.packages[position])
    }

    /// Whether a file is audited, and not left out as a test.
    pub fn is_in_scope(&self, file: &SourceFile) -> bool {
        self.includes(file.scope)
    }

    pub fn includes(&self, scope: Scope) -> bool {
        self.options.include_tests || scope == Scope::Source
    }

    /// Whether a package of the project has that name. Python's search path is not known, so there any module or
    /// folder of that name may be what an import means.
    pub fn is_own_name(&self, language: Language, name: &str) -> bool {
        let spelling = |name: &str| name.to_ascii_lowercase().replace('_', "-");
        let own_names = self.own_names.get_or_init(|| {
            let mut names = FxHashSet::default();
            for package in &self.project.packages {
                let mut own = FxHashSet::from_iter([&*package.name]);
                for file in package.files.iter().filter(|_| package.language == Language::Python) {
                    let below = file.path.absolute.ancestors().take_while(|it| it.starts_with(&package.root.absolute));
                    own.extend(below.filter_map(|path| path.file_stem()?.to_str()));
                }
                names.extend(own.into_iter().map(|name| (package.language, spelling(name))));
            }
            names
        });
        own_names.contains(&(language, spelling(name)))
    }

    /// The SDKs that a package depends on.
    pub fn dependencies(&self, package: &Package) -> &Dependencies {
        self.dependencies[self.position(package)].get_or_init(|| {
            let mut dependencies =
                self.project.dependencies(package, &|name| self.subject.is_sdk(package.language, name));
            for sdk in self.subject.sdks(package.language) {
                mark_old_copies(&mut dependencies.found, &sdk);
            }
            dependencies
        })
    }

    /// The package that an import of `name` means: one that the manifest gives that name, or else one of the repository.
    pub fn sibling(&self, of: &'w Package, name: &str) -> Option<&'w Package> {
        if of.import_name.as_deref() == Some(name) {
            return Some(of);
        }
        let declared = of.siblings.iter().find(|sibling| sibling.import_name == name && !name.is_empty());
        let declared = declared.and_then(|sibling| self.package_at(of.language, &sibling.root));
        declared.or_else(|| self.by_import_name.get(&(of.language, &*of.repository, name)).copied())
    }

    /// The packages that its manifest names, or that its import aliases lead into. A copy of an SDK is none of them.
    pub fn declared_siblings(&self, of: &'w Package) -> impl Iterator<Item = &'w Package> {
        let named = of.siblings.iter().filter_map(|sibling| self.package_at(of.language, &sibling.root));
        let aliased = of.aliases.iter().filter_map(|(_, path)| self.package_around(of.language, path));
        named.chain(aliased).filter(move |it| !std::ptr::eq(*it, of) && !self.subject.is_sdk(it.language, &it.name))
    }

    /// The siblings that are installed with a package, directly or not. Python can import the modules of them all.
    pub fn installed_siblings(&self, of: &'w Package) -> impl Iterator<Item = &'w Package> {
        let positions = self.installed[self.position(of)].get_or_init(|| {
            let (mut found, mut seen) = (vec![of], FxHashSet::from_iter([self.position(of)]));
            let mut next = 0;
            while let Some(&package) = found.get(next) {
                found.extend(self.declared_siblings(package).filter(|sibling| seen.insert(self.position(sibling))));
                next += 1;
            }
            found[1..].iter().map(|sibling| self.position(sibling)).collect()
        });
        positions.iter().map(|&position| &self.project.packages[position])
    }
}

fn mark_old_copies(dependencies: &mut [Dependency], sdk: &Sdk) {
    let is_modern = |it: &Dependency| it.is_at_least(sdk.modern_from.filter(|_| it.name == sdk.name)?);
    let Some(modern) = dependencies.iter().find(|it| is_modern(it) == Some(true)) else { return };
    let modern_name = modern.import_name.clone();
    for old in dependencies.iter_mut().filter(|it| is_modern(it) == Some(false) && it.import_name != modern_name) {
        old.is_old_copy = true;
    }
}
