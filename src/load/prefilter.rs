//! Picks the files from which parsing starts: those with a keyword of the rules, and those that import them.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::imports::{Imports, Target};
use super::subject::Sign;
use super::workspace::Workspace;
use crate::project::{self, Package, Skipped, SourceFile, Unread};
use crate::syntax;

/// What one reading of a file showed.
pub struct Scanned<'w> {
    pub file: &'w SourceFile,
    sign: Option<Sign>,
    /// Its imports, if they were skimmed.
    specifiers: Option<String>,
}

pub struct Prefilter<'l, 'w> {
    pub workspace: &'l Workspace<'w>,
    pub package: &'w Package,
    pub imports: &'l Imports<'l, 'w>,
    /// Whether a manifest names an SDK, so that keywords are likely.
    pub has_sdk: bool,
}

impl<'w> Prefilter<'_, 'w> {
    pub fn scan(&self, file: &'w SourceFile) -> Result<Scanned<'w>, Unread> {
        let (text, language) = (project::read(&file.path)?, self.package.language);
        let is_renamed = || self.imports.renames().any(|name| text.contains(name));
        let sign = match self.workspace.subject.keywords(language).find(&text) {
            _ if self.workspace.options.parse_everything || is_renamed() => Some(Sign::Sure),
            sign => sign,
        };
        let skims = sign == Some(Sign::Likely) || sign.is_none() && self.has_sdk;
        Ok(Scanned { file, sign, specifiers: skims.then(|| syntax::skim_imports(language, &text)) })
    }

    /// A warning if the package's MCP code lies in generated files, which are not audited.
    pub fn lost_in(&self, generated: &[&SourceFile], has_other_code: bool) -> Option<Skipped> {
        let mut files = generated.iter().filter(|file| file.requested && self.has_sdk).map(|file| &file.path);
        // A bundle beside source is built from that source.
        let speaks_mcp = |text: String| {
            project::says_generated(&text)
                && self.workspace.subject.keywords(self.package.language).find(&text) == Some(Sign::Sure)
        };
        let (path, reason) = match has_other_code {
            true => (
                files.find(|path| project::read_text(path).is_ok_and(speaks_mcp))?,
                "it speaks MCP, but generated files are not audited; make it again with a generator that knows \
                2026-07-28",
            ),
            false => (
                files.next()?,
                "it is a bundle or generated, so it was not read, and no other file imports the package's MCP SDK; \
                audit its source instead",
            ),
        };
        Some(Skipped { path: path.shown.clone(), reason: reason.to_owned() })
    }

    /// The files with a keyword, and after them those that import one of those, directly or not.
    pub fn starts(&self, mut scanned: Vec<Scanned<'w>>) -> (Vec<&'w SourceFile>, Vec<&'w SourceFile>) {
        let speaks_mcp = scanned.iter().any(|found| found.sign == Some(Sign::Sure));
        // Another package of the workspace may hand on an SDK's objects.
        let borrows = |found: &Scanned<'w>| {
            let is_borrowed =
                |name| matches!(self.target(found, name), Target::File(owner, _) if !std::ptr::eq(owner, self.package));
            found.specifiers.iter().flat_map(|all| all.lines()).any(is_borrowed)
        };
        let is_seed = |found: &mut Scanned<'w>| found.sign.is_some() && (speaks_mcp || borrows(found));
        let seeds: Vec<_> = scanned.extract_if(.., is_seed).map(|found| found.file).collect();
        if seeds.is_empty() {
            return (seeds, Vec::new());
        }
        scanned.par_iter_mut().filter(|found| found.specifiers.is_none()).for_each(|found| {
            let text = project::read(&found.file.path).unwrap_or_default();
            found.specifiers = Some(syntax::skim_imports(self.package.language, &text));
        });
        let importers = self.importers(&seeds, &scanned);
        (seeds, importers)
    }

    fn target(&self, importer: &Scanned<'w>, specifier: &str) -> Target<'w> {
        self.imports.target(self.package, importer.file, specifier)
    }

    fn importers(&self, seeds: &[&'w SourceFile], others: &[Scanned<'w>]) -> Vec<&'w SourceFile> {
        let mut by_last_name = FxHashMap::<&str, Vec<(usize, &str)>>::default();
        for (position, other) in others.iter().enumerate() {
            for specifier in other.specifiers.iter().flat_map(|all| all.lines()) {
                let name = syntax::last_import_name(self.package.language, specifier);
                by_last_name.entry(name).or_default().push((position, specifier));
            }
        }
        // Only the imports whose last name fits a wanted file are worked out, and each of them once.
        let mut by_target = FxHashMap::<*const SourceFile, Vec<usize>>::default();
        let (mut wanted, mut is_taken) = (seeds.to_vec(), vec![false; others.len()]);
        let mut next = 0;
        while let Some(&file) = wanted.get(next) {
            for name in syntax::import_names(&file.path.absolute) {
                let fitting = by_last_name.remove(name).unwrap_or_default();
                let targets: Vec<_> =
                    fitting.par_iter().map(|&(at, name)| (at, self.target(&others[at], name))).collect();
                for (position, target) in targets {
                    if let Target::File(_, imported) = target {
                        by_target.entry(imported).or_default().push(position);
                    }
                }
            }
            for position in by_target.remove(&std::ptr::from_ref(file)).unwrap_or_default() {
                if !std::mem::replace(&mut is_taken[position], true) {
                    wanted.push(others[position].file);
                }
            }
            next += 1;
        }
        wanted.split_off(seeds.len())
    }
}
