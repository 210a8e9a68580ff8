//! Parses the files of one package that may bear on MCP, and the files that those import.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::{Imports, Target};
use super::prefilter::Prefilter;
use super::workspace::Workspace;
use crate::project::{self, Dependency, Package, Scope, Skipped, SourceFile, Unread};
use crate::syntax::{self, InlineTests, Kind, Node, Tree};

/// How much source without a keyword is parsed for one package. Its analysis takes some twenty times that in memory.
const MAX_FOLLOWED_BYTES: usize = 12 << 20;
/// How many files of other packages may inform the audit of one.
const MAX_BORROWED_FILES: usize = 300;
/// Through how many other packages in a row imports are followed.
const MAX_HOPS: usize = 8;
/// How many files are parsed between two looks at those limits.
const BATCH: usize = 256;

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

type Owned<'w> = (&'w Package, &'w SourceFile);

impl<'w> Loader<'_, 'w> {
    pub fn load(&self) -> Loaded<'w> {
        let Self { workspace, package, dependencies } = *self;
        let is_audited = |file: &&SourceFile| workspace.options.include_tests || file.scope == Scope::Source;
        let (files, tests): (Vec<_>, Vec<_>) = package.files.iter().partition(is_audited);
        let mut loaded =
            Loaded { test_files_left_out: tests.iter().filter(|file| file.requested).count(), ..Loaded::default() };
        let imports = Imports::new(workspace, package, dependencies);
        let prefilter = Prefilter { workspace, package, imports: &imports, has_sdk: !dependencies.is_empty() };
        let results: Vec<_> = files.par_iter().map(|file| prefilter.scan(file)).collect();
        let (mut scanned, mut generated) = (Vec::new(), Vec::new());
        for (file, result) in files.into_iter().zip(results) {
            match result {
                Ok(found) => scanned.push(found),
                Err(Unread::Generated) => generated.push(file),
                Err(Unread::Failed(reason)) => loaded.skip(file, reason),
            }
        }
        loaded.files_read = scanned.iter().filter(|found| found.file.requested).count();
        let readable: FxHashSet<_> = scanned.iter().map(|found| &*found.file.path.absolute).collect();
        let (seeds, importers) = prefilter.starts(scanned);
        loaded.warnings.extend(prefilter.lost_in(&generated, !seeds.is_empty()));
        self.follow(&imports, &readable, seeds, importers, &mut loaded);
        if !workspace.options.include_tests {
            loaded.drop_test_modules();
        }
        loaded.number();
        loaded
    }

    /// Parses the seeds and their importers, and then what these import, the nearest first.
    fn follow(
        &self,
        imports: &Imports<'_, 'w>,
        readable: &FxHashSet<&Path>,
        seeds: Vec<&'w SourceFile>,
        importers: Vec<&'w SourceFile>,
        loaded: &mut Loaded<'w>,
    ) {
        let mut queue: Vec<Owned> = seeds.iter().chain(&importers).map(|&file| (self.package, file)).collect();
        let mut seen: FxHashSet<&Path> = queue.iter().map(|(_, file)| &*file.path.absolute).collect();
        let (mut next, mut followed_bytes, mut borrowed) = (0, 0, 0);
        let mut hops = FxHashMap::from_iter([(std::ptr::from_ref(self.package), 0)]);
        let mut borrowed_all = true;
        while next < queue.len() && followed_bytes <= MAX_FOLLOWED_BYTES {
            let batch = next..queue.len().min(next + BATCH).max(seeds.len());
            let parsed: Vec<_> =
                queue[batch.clone()].par_iter().with_max_len(1).map(|&it| self.parse(imports, it)).collect();
            next = batch.end;
            for (position, parsed) in batch.zip(parsed) {
                let (owner, file) = queue[position];
                let source = match parsed {
                    Ok(source) => source,
                    Err(reason) if std::ptr::eq(owner, self.package) => {
                        loaded.files_read -= usize::from(file.requested);
                        loaded.skip(file, reason);
                        continue;
                    }
                    Err(_) => continue,
                };
                followed_bytes += if position < seeds.len() { 0 } else { source.tree.text.len() };
                let next_hop = hops[&std::ptr::from_ref(owner)] + 1;
                for (owner, file) in source.imported_files(self.workspace) {
                    let is_own = std::ptr::eq(owner, self.package);
                    let is_near = *hops.entry(owner).or_insert(next_hop) <= MAX_HOPS && borrowed < MAX_BORROWED_FILES;
                    let is_wanted = if is_own { readable.contains(&*file.path.absolute) } else { is_near };
                    borrowed_all &= is_own || is_near || seen.contains(&*file.path.absolute);
                    if is_wanted && seen.insert(&file.path.absolute) {
                        borrowed += usize::from(!is_own);
                        queue.push((owner, file));
                    }
                }
                loaded.sources.push(source);
            }
        }
        if !borrowed_all {
            let reason = format!(
                "its imports were followed into only {borrowed} files of other packages, so some uses may be missing"
            );
            loaded.warnings.push(Skipped { path: self.package.root.shown.clone(), reason });
        }
        if next < queue.len() {
            let reason = format!(
                "only the {} MiB of source nearest to its MCP code were analysed, so some uses may be missing",
                MAX_FOLLOWED_BYTES >> 20
            );
            loaded.warnings.push(Skipped { path: self.package.root.shown.clone(), reason });
        }
    }

    fn parse(&self, imports: &Imports<'_, 'w>, (owner, file): Owned<'w>) -> Result<Source<'w>, String> {
        let text = project::read(&file.path).map_err(|unread| match unread {
            Unread::Failed(reason) => reason,
            Unread::Generated => "it changed while it was read".to_owned(),
        })?;
        let tests = if self.workspace.options.include_tests { InlineTests::Keep } else { InlineTests::Drop };
        let tree =
            syntax::parse(owner.language, &file.path.absolute, text, tests).map_err(|refusal| refusal.to_string())?;
        let specifiers = tree
            .root()
            .subtree()
            .filter(|node| matches!(node.kind(), Kind::Import | Kind::Submodule | Kind::Root))
            .map(Node::name);
        let specifiers: BTreeSet<_> = specifiers.chain(tree.test_imports.iter().map(String::as_str)).collect();
        let imports = specifiers.into_iter().map(|name| (name.to_owned(), imports.target(owner, file, name))).collect();
        Ok(Source { file, is_own: std::ptr::eq(owner, self.package), tree, imports })
    }
}

impl<'w> Source<'w> {
    /// Sorted by path.
    fn imported_files(&self, workspace: &Workspace<'w>) -> Vec<Owned<'w>> {
        let mut files = Vec::new();
        for (specifier, target) in &self.imports {
            if let Target::File(owner, file) = *target {
                let other = syntax::alternative_import(specifier, &file.path.absolute);
                files.extend(other.and_then(|path| workspace.file(&path)).into_iter().chain([(owner, file)]));
            }
        }
        files.sort_by_key(|(_, file)| &file.path);
        files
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
