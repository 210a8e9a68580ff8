//! Follows entry points and imports to the files that are left out by default.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::load::imports::confirmed_imports;
use crate::load::names::words;
use crate::load::workspace::Workspace;
use crate::project::{self, FilePath, Language, Package, Scope, SourceFile};
use crate::syntax;

/// Files with these words in their names serve the tests, as `vitest.setup.ts` and `mock_server.py` do.
const TEST_SUPPORT: &[&str] =
    &["test", "tests", "testing", "mock", "mocks", "vitest", "jest", "playwright", "cypress", "karma", "noxfile"];

/// A file that an import or an entry point means, and its package.
pub type Link<'w> = (&'w Package, PathBuf);

pub struct Graph<'g, 'w> {
    pub workspace: &'g Workspace<'w>,
    /// The names by which an import may mean a file that lies where scripts are kept.
    pub suspect_names: FxHashSet<&'w str>,
    /// What production code leads to.
    pub reached: FxHashSet<PathBuf>,
    /// The files that the walk passed over, each with its package's position.
    pub added: Vec<(usize, SourceFile)>,
}

impl<'g, 'w> Graph<'g, 'w> {
    pub fn new(workspace: &'g Workspace<'w>) -> Self {
        Self { workspace, suspect_names: FxHashSet::default(), reached: FxHashSet::default(), added: Vec::new() }
    }

    /// The files that the entry points of a package mean. `dist/cli.js` may mean `src/cli.ts`.
    pub fn entry_points(&self, package: &'w Package) -> Vec<Link<'w>> {
        let root = &package.root.absolute;
        let resolve = |path: &PathBuf| {
            let mut candidates = vec![path.clone()];
            if package.language == Language::TypeScript {
                let specifier = format!("self/{}", path.strip_prefix(root).ok()?.to_str()?.replace('\\', "/"));
                candidates.extend(syntax::import_candidates(package, root, &specifier, &|_| Some(package), &|_| false));
            }
            self.first_of(package, candidates)
        };
        package.entry_points.iter().filter(|_| package.scope == Scope::Source).filter_map(resolve).collect()
    }

    /// The files that the skimmed `specifiers` of a file mean. With `only_side`, just those that may be left out by
    /// default, which spares resolving most.
    pub fn imports(
        &self,
        package: &'w Package,
        file: &FilePath,
        text: &str,
        specifiers: &str,
        only_side: bool,
    ) -> Vec<Link<'w>> {
        let (workspace, path) = (self.workspace, &file.absolute);
        let is_side = |specifier: &str| {
            words(specifier).iter().any(|word| project::is_side_word(word))
                || self.suspect_names.contains(syntax::last_import_name(package.language, specifier))
                || workspace.sibling(package, specifier).is_some_and(|sibling| sibling.scope == Scope::Test)
        };
        let mut parsed = None;
        let mut links = Vec::new();
        for specifier in specifiers.lines().filter(|specifier| !only_side || is_side(specifier)) {
            let (siblings, exists) =
                (|name: &str| workspace.sibling(package, name), |path: &_| workspace.file(path).is_some());
            let candidates = syntax::import_candidates(package, path, specifier, &siblings, &exists);
            let Some(link) = self.first_of(package, candidates.collect()) else { continue };
            if workspace.file(&link.1).is_some_and(|(_, imported)| imported.scope == Scope::Test) {
                // Skimming also finds imports in comments and under `#[cfg(test)]`.
                let is_for_tests = only_side && supports_tests(path) || is_under_test_attribute(text, specifier);
                if is_for_tests
                    || !parsed
                        .get_or_insert_with(|| confirmed_imports(package.language, path, text))
                        .contains(specifier)
                {
                    continue;
                }
            }
            links.push(link);
        }
        links
    }

    /// The likeliest candidate that the walk found, or else the likeliest that it passed over.
    fn first_of(&self, package: &'w Package, candidates: Vec<PathBuf>) -> Option<Link<'w>> {
        let listed = candidates.iter().find_map(|path| self.workspace.file(path));
        let listed = listed.map(|(owner, file)| (owner, file.path.absolute.clone()));
        let may_be_passed_over = |path: &PathBuf| project::is_passed_over(package, path) && path.is_file();
        listed.or_else(|| Some((package, candidates.into_iter().find(may_be_passed_over)?)))
    }

    /// Marks these files as production code, and all that they lead to.
    pub fn follow(&mut self, mut pending: Vec<Link<'w>>) {
        let project = self.workspace.project;
        while let Some((package, path)) = pending.pop() {
            if self.reached.contains(&path) {
                continue;
            }
            let files = match self.workspace.file(&path) {
                // Its imports are followed in any case.
                Some((_, file)) if file.scope == Scope::Source && project.placement(package, file).is_none() => {
                    continue;
                }
                Some((_, file)) => vec![file.clone()],
                None => project.passed_over(package, &path),
            };
            for file in files {
                if !self.reached.insert(file.path.absolute.clone()) {
                    continue;
                }
                let text = project::read(&file.path).unwrap_or_default();
                let specifiers = syntax::skim_imports(package.language, &text);
                pending.extend(self.imports(package, &file.path, &text, &specifiers, false));
                if self.workspace.file(&file.path.absolute).is_none() {
                    self.added.push((self.workspace.position(package), file));
                }
            }
        }
    }
}

fn supports_tests(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    words(&name).iter().any(|word| TEST_SUPPORT.contains(&&**word))
}

/// Whether `mod tests;` has `#[cfg(test)]` or `#[cfg(feature = "test-utils")]` before it.
fn is_under_test_attribute(text: &str, specifier: &str) -> bool {
    let declaration = format!("mod {};", syntax::last_import_name(Language::Rust, specifier));
    let before = text.find(&declaration).and_then(|at| text[..at].rsplit([';', '}']).next());
    before.and_then(|before| before.split_once("#[cfg(")).is_some_and(|(_, condition)| condition.contains("test"))
}
