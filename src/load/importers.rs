//! Walks the module graph backwards, from the files with a keyword to all that import them, across packages too.

use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::{Imports, Target};
use super::scan::Scan;
use super::workspace::Workspace;
use crate::project::{Package, SourceFile};
use crate::syntax;

/// An import of a file in another package.
pub struct CrossImport<'w> {
    /// A position in the files of the importing package's scan.
    importer: usize,
    pub package: &'w Package,
    file: &'w SourceFile,
}

/// The imports of a package's skimmed files that lead into other packages.
pub fn cross_imports<'w>(workspace: &Workspace<'w>, scan: &Scan<'w>) -> Vec<CrossImport<'w>> {
    let (package, root) = (scan.package, &scan.package.root.absolute);
    if scan.files.iter().all(|found| found.specifiers().next().is_none()) {
        return Vec::new();
    }
    let imports = Imports::new(workspace, package, &workspace.dependencies(package).found);
    let nested = workspace.project.packages[workspace.position(package) + 1..].iter();
    let nested = nested.filter(|other| other.language == package.language && other.root.absolute.starts_with(root));
    let nested: FxHashSet<_> = nested.filter_map(|other| other.root.absolute.file_name()?.to_str()).collect();
    let (mut found, mut by_name) = (Vec::new(), FxHashMap::default());
    for (importer, scanned) in scan.files.iter().enumerate() {
        let depth = scanned.file.path.absolute.strip_prefix(root).map_or(0, |below| below.components().count());
        for specifier in scanned.specifiers() {
            let resolve = || imports.target(package, scanned.file, specifier);
            // Resolving is slow and most imports are like `./a` or `../b`, which cannot leave from `src/c/d.ts`.
            let target = if !specifier.starts_with(['.', ':']) {
                by_name.entry(specifier).or_insert_with(resolve).clone()
            } else if specifier.matches("..").count() >= depth || specifier.split('/').any(|it| nested.contains(it)) {
                resolve()
            } else {
                continue;
            };
            if let Target::File(owner, file) = target
                && !std::ptr::eq(owner, package)
            {
                found.push(CrossImport { importer, package: owner, file });
            }
        }
    }
    found
}

/// A package's position, and a position in the files of its scan.
type FileId = (usize, usize);

struct Walk<'s, 'w> {
    workspace: &'s Workspace<'w>,
    scans: &'s [Scan<'w>],
    /// The imports that are not yet resolved, by their package and their last name: `c` for `../b/c.js`.
    unresolved: FxHashMap<(usize, &'s str), Vec<(usize, &'s str)>>,
    importers: FxHashMap<&'w Path, Vec<FileId>>,
    taken: FxHashSet<FileId>,
    /// The files that were taken, by package.
    starts: Vec<Vec<&'w SourceFile>>,
    pending: Vec<FileId>,
}

/// For each package, the files from which parsing starts: those with a keyword, and those that import one of those.
pub fn starts<'w>(
    workspace: &Workspace<'w>,
    scans: &[Scan<'w>],
    cross_imports: &[Vec<CrossImport<'w>>],
) -> Vec<Vec<&'w SourceFile>> {
    let mut walk = Walk {
        workspace,
        scans,
        unresolved: FxHashMap::default(),
        importers: FxHashMap::default(),
        taken: FxHashSet::default(),
        starts: vec![Vec::new(); scans.len()],
        pending: Vec::new(),
    };
    for (package, imports) in cross_imports.iter().enumerate() {
        for import in imports {
            walk.importers.entry(&import.file.path.absolute).or_default().push((package, import.importer));
        }
        if scans[package].speaks_mcp() {
            walk.enter(package);
        }
    }
    while let Some((package, position)) = walk.pending.pop() {
        let file = scans[package].files[position].file;
        walk.resolve_imports_of(package, file);
        for importer in walk.importers.remove(&*file.path.absolute).unwrap_or_default() {
            if walk.starts[importer.0].is_empty() {
                walk.enter(importer.0);
            }
            walk.take(importer);
        }
    }
    walk.starts
}

impl<'w> Walk<'_, 'w> {
    fn take(&mut self, id: FileId) {
        if self.taken.insert(id) {
            self.starts[id.0].push(self.scans[id.0].files[id.1].file);
            self.pending.push(id);
        }
    }

    /// The package is now known to have MCP code, so its weak keywords count too.
    fn enter(&mut self, package: usize) {
        let scan = &self.scans[package];
        for (position, scanned) in scan.files.iter().enumerate() {
            if scanned.sign.is_some() {
                self.take((package, position));
                continue;
            }
            for specifier in scanned.specifiers() {
                let name = syntax::last_import_name(scan.package.language, specifier);
                self.unresolved.entry((package, name)).or_default().push((position, specifier));
            }
        }
    }

    /// Resolves the package's imports whose last name fits the file, so that none is resolved twice or in vain.
    fn resolve_imports_of(&mut self, package: usize, file: &'w SourceFile) {
        let (workspace, scan) = (self.workspace, &self.scans[package]);
        for name in syntax::import_names(&file.path.absolute) {
            let Some(fitting) = self.unresolved.remove(&(package, name)) else { continue };
            let imports = Imports::new(workspace, scan.package, &workspace.dependencies(scan.package).found);
            let resolve = |&(position, specifier): &(usize, &str)| {
                (position, imports.target(scan.package, scan.files[position].file, specifier))
            };
            for (position, target) in fitting.par_iter().map(resolve).collect::<Vec<_>>() {
                if let Target::File(_, imported) = target {
                    self.importers.entry(&imported.path.absolute).or_default().push((package, position));
                }
            }
        }
    }
}
