//! Reads and parses the files of one package, and those of its workspace that they import.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::workspace::Workspace;
use crate::project::{self, Dependency, Package, Scope, Skipped, SourceFile, Unread};
use crate::rules::PackageId;
use crate::syntax::{self, InlineTests, Kind, Node, Tree};

/// How many files of other packages may inform the audit of one.
const MAX_BORROWED_FILES: usize = 300;

/// What an import's specifier means.
#[derive(Clone, Debug)]
pub enum Target<'w> {
    File(&'w Package, &'w SourceFile),
    /// An SDK package, and the dotted path of the module.
    Sdk(PackageId, String),
    Foreign,
    Unknown,
}

pub struct Source<'w> {
    pub file: &'w SourceFile,
    /// Whether it belongs to the package that is audited.
    pub is_own: bool,
    pub tree: Tree,
    pub imports: FxHashMap<String, Target<'w>>,
}

#[derive(Default)]
pub struct Loaded<'w> {
    /// Numbered in order. Empty if the package has no sign of MCP.
    pub sources: Vec<Source<'w>>,
    pub files_read: usize,
    pub test_files_left_out: usize,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<Skipped>,
}

pub struct Loader<'l, 'w> {
    pub workspace: &'l Workspace<'w>,
    pub package: &'w Package,
    /// Its SDK dependencies, which may rename their imports.
    pub dependencies: &'l [Dependency],
}

fn is_import(node: Node) -> bool {
    matches!(node.kind(), Kind::Import | Kind::Submodule | Kind::Root)
}

impl<'w> Loader<'_, 'w> {
    pub fn load(&self) -> Loaded<'w> {
        let include_tests = self.workspace.options.include_tests;
        let (files, tests): (Vec<_>, Vec<_>) =
            self.package.files.iter().partition(|file| include_tests || file.scope == Scope::Source);
        let mut loaded =
            Loaded { test_files_left_out: tests.iter().filter(|file| file.requested).count(), ..Loaded::default() };
        let keywords = self.workspace.catalog.keywords(self.package.language);
        let scan = |file: &&SourceFile| project::read(&file.path).map(|text| keywords.is_match(&text));
        let scanned: Vec<_> = files.par_iter().map(scan).collect();
        let mut readable = Vec::new();
        let mut speaks_mcp = self.workspace.options.parse_everything || !self.dependencies.is_empty();
        for (file, scanned) in files.into_iter().zip(scanned) {
            match scanned {
                Ok(has_keyword) => {
                    speaks_mcp |= has_keyword;
                    loaded.files_read += usize::from(file.requested);
                    readable.push((self.package, file));
                }
                Err(Unread::Generated) => {}
                Err(Unread::Failed(reason)) => loaded.skip(file, reason),
            }
        }
        if speaks_mcp {
            self.parse_with_imports(readable, &mut loaded);
        }
        loaded
    }

    fn parse_with_imports(&self, mut round: Vec<(&'w Package, &'w SourceFile)>, loaded: &mut Loaded<'w>) {
        let mut seen: FxHashSet<&Path> = round.iter().map(|(_, file)| &*file.path.absolute).collect();
        let limit = seen.len() + MAX_BORROWED_FILES;
        while !round.is_empty() {
            let parsed: Vec<_> =
                round.par_iter().with_max_len(1).map(|&(owner, file)| self.parse(owner, file)).collect();
            let mut next = Vec::new();
            for ((owner, file), parsed) in round.into_iter().zip(parsed) {
                match parsed {
                    Ok(source) => {
                        let files = source.imports.values().filter_map(|it| {
                            if let Target::File(owner, file) = *it { Some((owner, file)) } else { None }
                        });
                        next.extend(files.filter(|(owner, _)| !std::ptr::eq(*owner, self.package)));
                        loaded.sources.push(source);
                    }
                    Err(reason) if std::ptr::eq(owner, self.package) => {
                        loaded.files_read -= usize::from(file.requested);
                        loaded.skip(file, reason);
                    }
                    Err(_) => {}
                }
            }
            next.sort_by_key(|(_, file)| &file.path);
            next.retain(|(_, file)| seen.len() < limit && seen.insert(&file.path.absolute));
            round = next;
        }
        if !self.workspace.options.include_tests {
            loaded.drop_test_modules();
        }
        loaded.number();
    }

    fn parse(&self, owner: &'w Package, file: &'w SourceFile) -> Result<Source<'w>, String> {
        let text = project::read(&file.path).map_err(|unread| match unread {
            Unread::Failed(reason) => reason,
            Unread::Generated => "it changed while it was read".to_owned(),
        })?;
        let tests = if self.workspace.options.include_tests { InlineTests::Keep } else { InlineTests::Drop };
        let tree =
            syntax::parse(owner.language, &file.path.absolute, text, tests).map_err(|refusal| refusal.to_string())?;
        let specifiers = tree.root().subtree().filter(|node| is_import(*node)).map(Node::name);
        let specifiers: BTreeSet<_> = specifiers.chain(tree.test_imports.iter().map(String::as_str)).collect();
        let imports = specifiers.into_iter().map(|name| (name.to_owned(), self.target(owner, file, name))).collect();
        Ok(Source { file, is_own: std::ptr::eq(owner, self.package), tree, imports })
    }

    fn target(&self, owner: &'w Package, importer: &'w SourceFile, specifier: &str) -> Target<'w> {
        let (workspace, path) = (self.workspace, &importer.path.absolute);
        let sdk = self.sdk(specifier);
        // A copy of an SDK in the workspace is still that SDK.
        let siblings = |name: &str| workspace.sibling(owner, name).filter(|_| sdk.is_none());
        let candidates =
            syntax::import_candidates(owner, path, specifier, &siblings, &|path| workspace.file(path).is_some());
        let is_relative = syntax::is_relative_import(specifier);
        let mut files = candidates.iter().filter(|&candidate| is_relative || candidate != path);
        let top = specifier.split(['.', '/', ':']).next().unwrap_or_default();
        match (files.find_map(|candidate| workspace.file(candidate)), sdk.clone()) {
            (Some((package, file)), _) => Target::File(package, file),
            (None, Some(sdk)) => sdk,
            _ if is_relative || workspace.catalog.idioms.neutral_modules.has(top) || siblings(top).is_some() => {
                Target::Unknown
            }
            _ => Target::Foreign,
        }
    }

    fn sdk(&self, specifier: &str) -> Option<Target<'w>> {
        let catalog = self.workspace.catalog;
        let mut packages = catalog.package_ids().filter(|&id| catalog.language(id) == self.package.language);
        packages.find_map(|id| {
            let package = catalog.package(id);
            let renamed = self.dependencies.iter().filter(|it| it.name == package.name && it.import_name != it.name);
            let own = package.imports().iter().map(|module| (module, module));
            let mut spellings = own.chain(renamed.map(|dependency| (&dependency.import_name, &package.imports()[0])));
            spellings.find_map(|(spelled, module)| {
                let inner = syntax::library_path(specifier, spelled)?;
                Some(Target::Sdk(id, if inner.is_empty() { module.clone() } else { format!("{module}.{inner}") }))
            })
        })
    }
}

impl Loaded<'_> {
    fn skip(&mut self, file: &SourceFile, reason: String) {
        self.skipped.extend(file.requested.then(|| Skipped { path: file.path.shown.clone(), reason }));
    }

    /// Leaves out the modules that are declared under `#[cfg(test)]`, and the modules below them.
    fn drop_test_modules(&mut self) {
        let mut modules = Vec::new();
        for source in &self.sources {
            for specifier in &source.tree.test_imports {
                if let Some(Target::File(_, file)) = source.imports.get(specifier) {
                    let path = &file.path.absolute;
                    let folder =
                        if path.ends_with("mod.rs") { path.with_file_name("") } else { path.with_extension("") };
                    modules.push((path.clone(), folder));
                }
            }
        }
        let is_test = |source: &mut Source| {
            modules.iter().any(|(file, folder)| {
                source.file.path.absolute == *file || source.file.path.absolute.starts_with(folder)
            })
        };
        let dropped =
            self.sources.extract_if(.., is_test).filter(|source| source.is_own && source.file.requested).count();
        self.files_read -= dropped;
        self.test_files_left_out += dropped;
    }

    fn number(&mut self) {
        self.sources.sort_by_key(|source| (!source.is_own, &source.file.path));
        let mut first_id = 0;
        for (position, source) in self.sources.iter_mut().enumerate() {
            source.tree.number(position, first_id);
            first_id += source.tree.node_count();
            if let Some(offset) = source.tree.lost_from.filter(|_| source.is_own && source.file.requested) {
                let line = source.tree.text[..offset].lines().count() + 1;
                let reason = format!("a syntax error near line {line} hides part of the file; the rest was audited");
                self.warnings.push(Skipped { path: source.file.path.shown.clone(), reason });
            }
        }
    }
}
