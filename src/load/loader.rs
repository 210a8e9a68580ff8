//! Parses the files of a group that may bear on MCP, and the files that those import. Each is parsed once.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::groups::{Entrant, Group, reachable};
use super::imports::{Imports, Target};
use super::loaded::{Loaded, Member, Reading, Source};
use super::workspace::Workspace;
use crate::model::{Gap, GapKind};
use crate::project::{self, Package, SourceFile, Unread};
use crate::syntax::{self, InlineTests, Kind, Node};

/// How much source is parsed for one program. Its analysis takes some twenty times that in memory.
const MAX_BYTES: usize = 96 << 20;
/// How many files are parsed between two looks at that limit.
const BATCH: usize = 1024;

type Owned<'w> = (&'w Package, &'w SourceFile);

struct Loader<'l, 'w> {
    workspace: &'l Workspace<'w>,
    sources: Vec<Source<'w>>,
    members: Vec<Member<'w>>,
    /// Each member's position, by its package's position in the project.
    positions: FxHashMap<usize, usize>,
    /// The files that could not be read or parsed, each with the reason.
    refused: FxHashMap<&'w Path, String>,
}

pub fn load<'w>(workspace: &Workspace<'w>, group: Group<'w>) -> Loaded<'w> {
    let (positions, refused) = (FxHashMap::default(), FxHashMap::default());
    let mut loader = Loader { workspace, sources: Vec::new(), members: Vec::new(), positions, refused };
    let mut queue = Vec::new();
    for Entrant { package, starts, reading } in group.entrants {
        let position = loader.member(package);
        loader.members[position].is_reported = package.is_requested();
        loader.members[position].reading = reading;
        queue.extend(starts.into_iter().map(|file| (package, file)));
    }
    loader.follow(queue);
    if !workspace.options.include_tests {
        loader.drop_test_modules();
    }
    loader.number();
    loader.find_visible();
    loader.warn_of_lost_code();
    Loaded { sources: loader.sources, members: loader.members }
}

impl<'w> Loader<'_, 'w> {
    /// A package's position among the members. An import that the scan did not foresee may bring in a new one, which
    /// is reported with its own group.
    fn member(&mut self, package: &'w Package) -> usize {
        *self.positions.entry(self.workspace.position(package)).or_insert_with(|| {
            let reading = Reading::default();
            self.members.push(Member { package, is_reported: false, own: 0..0, visible: Vec::new(), reading });
            self.members.len() - 1
        })
    }

    /// Parses the files in the queue, and then what they import, the nearest first.
    fn follow(&mut self, mut queue: Vec<Owned<'w>>) {
        let workspace = self.workspace;
        let mut seen: FxHashSet<&Path> = queue.iter().map(|(_, file)| &*file.path.absolute).collect();
        let (mut next, mut bytes) = (0, 0);
        while next < queue.len() && bytes <= MAX_BYTES {
            let batch = queue[next..queue.len().min(next + BATCH)].to_vec();
            next += batch.len();
            let parsed: Vec<_> = batch.par_iter().with_max_len(1).map(|&file| parse(workspace, file)).collect();
            for ((package, file), parsed) in batch.into_iter().zip(parsed) {
                let member = self.member(package);
                let source = match parsed {
                    Ok(source) => Source { member, ..source },
                    Err(Unread::Generated) => continue,
                    Err(Unread::Failed(reason)) => {
                        self.refuse(member, file, reason);
                        continue;
                    }
                };
                bytes += source.tree.text.len();
                for (owner, imported) in imported_files(workspace, &source) {
                    // A package's own tests stay out, but a sibling under `examples/` is still code that it runs.
                    let is_own_test = std::ptr::eq(owner, package) && !workspace.is_in_scope(imported);
                    if (!is_own_test || !workspace.is_in_scope(file)) && seen.insert(&imported.path.absolute) {
                        queue.push((owner, imported));
                    }
                }
                self.sources.push(source);
            }
        }
        if next < queue.len() {
            let reason = format!(
                "only the {} MiB of source nearest to its MCP code were analysed, so some uses may be missing",
                MAX_BYTES >> 20
            );
            for member in &mut self.members {
                member.reading.gaps.push(Gap::new(GapKind::Bound, &member.package.root.shown, &reason));
            }
        }
    }

    fn refuse(&mut self, member: usize, file: &'w SourceFile, reason: String) {
        let Member { is_reported, reading, .. } = &mut self.members[member];
        let was_counted = *is_reported && file.requested && self.workspace.is_in_scope(file);
        if was_counted && reading.skipped.iter().all(|skipped| skipped.path != file.path.shown) {
            reading.files_read = reading.files_read.saturating_sub(1);
            reading.skip(file, reason.clone());
        }
        self.refused.insert(&file.path.absolute, reason);
    }

    /// Leaves out the modules that are declared under `#[cfg(test)]`, and the modules below them.
    fn drop_test_modules(&mut self) {
        let mut modules = FxHashSet::default();
        for source in &self.sources {
            for specifier in &source.tree.test_imports {
                if let Some(Target::File(_, file)) = source.imports.get(specifier) {
                    let path = &file.path.absolute;
                    let folder =
                        if path.ends_with("mod.rs") { path.with_file_name("") } else { path.with_extension("") };
                    modules.extend([path.clone(), folder]);
                }
            }
        }
        let is_test = |source: &mut Source| source.file.path.absolute.ancestors().any(|path| modules.contains(path));
        for source in self.sources.extract_if(.., is_test) {
            let member = &mut self.members[source.member];
            if member.is_reported && source.file.requested && self.workspace.is_in_scope(source.file) {
                member.reading.files_read -= 1;
                member.reading.test_files_left_out += 1;
            }
        }
    }

    fn number(&mut self) {
        let workspace = self.workspace;
        self.sources.sort_by_key(|source| (source.member, !workspace.is_in_scope(source.file), &source.file.path));
        let mut first_id = 0;
        for (position, source) in self.sources.iter_mut().enumerate() {
            source.tree.number(position, first_id);
            first_id += source.tree.node_count();
            if workspace.is_in_scope(source.file) {
                let own = &mut self.members[source.member].own;
                let start = if own.start == own.end { position } else { own.start };
                *own = start..position + 1;
            }
        }
    }

    /// Finds what each member imports, and warns it of the files of other members that it imports in vain.
    fn find_visible(&mut self) {
        let paths = self.sources.iter().map(|source| &*source.file.path.absolute);
        let positions: FxHashMap<_, _> = paths.zip(0..).collect();
        let (mut links, mut lost) = (vec![Vec::new(); self.sources.len()], Vec::new());
        // One package has all its files to itself.
        let is_alone = self.members.len() == 1;
        for (importer, source) in self.sources.iter().enumerate().filter(|_| !is_alone) {
            for (owner, file) in imported_files(self.workspace, source) {
                links[importer].extend(positions.get(&*file.path.absolute));
                if let Some(reason) = self.refused.get(&*file.path.absolute) {
                    lost.push((importer, owner, file, reason));
                }
            }
        }
        for member in &mut self.members {
            member.visible = reachable(&links, (0..links.len()).map(|source| member.own.contains(&source)).collect());
            for &(importer, owner, file, reason) in &lost {
                if member.visible[importer] && !std::ptr::eq(owner, member.package) {
                    let reason = format!("it imports {}, which was not read: {reason}", file.path.shown);
                    member.reading.gaps.push(Gap::new(GapKind::PartlyRead, &member.package.root.shown, reason));
                }
            }
        }
    }

    fn warn_of_lost_code(&mut self) {
        for member in &mut self.members {
            for source in self.sources[member.own.clone()].iter().filter(|source| source.file.requested) {
                if let Some(offset) = source.tree.lost_from {
                    let line = source.tree.text[..offset].lines().count() + 1;
                    let reason =
                        format!("a syntax error near line {line} hides part of the file; the rest was audited");
                    member.reading.gaps.push(Gap::new(GapKind::PartlyRead, &source.file.path.shown, reason));
                }
            }
        }
    }
}

/// The source's `member` is left for the caller to set.
fn parse<'w>(workspace: &Workspace<'w>, (package, file): Owned<'w>) -> Result<Source<'w>, Unread> {
    let text = project::read(&file.path)?;
    let tests = if workspace.options.include_tests { InlineTests::Keep } else { InlineTests::Drop };
    let tree = syntax::parse(package.language, &file.path.absolute, text, tests)
        .map_err(|refusal| Unread::Failed(refusal.to_string()))?;
    let is_import = |node: &Node| matches!(node.kind(), Kind::Import | Kind::Submodule | Kind::Root);
    let mut specifiers: BTreeSet<_> = tree.root().subtree().filter(is_import).map(Node::name).collect();
    specifiers.extend(tree.test_imports.iter().map(String::as_str));
    let resolver = Imports::new(workspace, package, &workspace.dependencies(package).found);
    let imports = specifiers.into_iter().map(|name| (name.to_owned(), resolver.target(package, file, name))).collect();
    Ok(Source { file, member: 0, tree, imports })
}

/// Sorted by path.
fn imported_files<'w>(workspace: &Workspace<'w>, source: &Source<'w>) -> Vec<Owned<'w>> {
    let mut files = Vec::new();
    for (specifier, target) in &source.imports {
        if let Target::File(owner, file) = *target {
            files.push((owner, file));
            if let Some(other) = syntax::alternative_import(specifier, &file.path.absolute) {
                files.extend(workspace.file(&other));
            }
        }
    }
    files.sort_by_key(|(_, file)| &file.path);
    files
}
