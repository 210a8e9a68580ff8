//! What the place of a file suggests about its use. Imports and entry points have the last word: see `load::reach`.

use std::path::{Path, PathBuf};

use super::classify::{self, Kind};
use super::discover::Project;
use super::folders::{name_of, parent_of};
use super::git::Indexes;
use super::package::{Package, SourceFile};
use super::walk::{Entry, Walker};
use crate::model::Scope;

const SCRIPT_FOLDERS: &[&str] = &["scripts", "script", "hack", "ci", ".ci", ".github", "tooling", "devtools", "dev"];
/// A framework may load what is in these, as a server's tools.
const MIXED_FOLDERS: &[&str] = &["tools", "tool"];
const OUTPUT_FOLDERS: &[&str] = &["dist", "build", "_build", "out"];
const VENDOR_FOLDERS: &[&str] = &["vendor", "vendored", "third_party"];

/// A place where scripts are kept beside a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// As `scripts/`.
    ScriptFolder,
    /// As `tools/`.
    MixedFolder,
    /// Beside the manifest, or in `bin/`.
    Top,
}

/// Whether a word of an import may lead to a file that is left out by default, as `testing` and `dist` do.
pub fn is_side_word(word: &str) -> bool {
    // `third_party` is two words.
    word == "party"
        || classify::is_test_word(word)
        || [SCRIPT_FOLDERS, MIXED_FOLDERS, OUTPUT_FOLDERS, VENDOR_FOLDERS].iter().any(|names| names.contains(&word))
}

/// Whether a path lies in a package's build output or vendored code.
pub fn is_passed_over(package: &Package, path: &Path) -> bool {
    (lies_in(package, path, OUTPUT_FOLDERS) || lies_in(package, path, VENDOR_FOLDERS))
        && !lies_in(package, path, &["node_modules"])
}

fn lies_in(package: &Package, path: &Path, names: &[&str]) -> bool {
    let below = parent_of(path).strip_prefix(&package.root.absolute);
    below.is_ok_and(|below| below.iter().any(|folder| names.iter().any(|name| folder == *name)))
}

impl Project {
    /// `None` within the product's own folders, and for what was asked for by name.
    pub fn placement(&self, package: &Package, file: &SourceFile) -> Option<Placement> {
        let (root, path) = (&package.root.absolute, &*file.path.absolute);
        if file.scope == Scope::Test || package.shipped.iter().any(|shipped| path.starts_with(shipped)) {
            return None;
        }
        if self.is_named(path) {
            return None;
        }
        let mut found = (parent_of(path) == root || parent_of(path) == root.join("bin")).then_some(Placement::Top);
        for folder in path.ancestors().skip(1).take_while(|&folder| folder != root && !self.is_named(folder)) {
            let name = name_of(folder).to_ascii_lowercase();
            if SCRIPT_FOLDERS.contains(&&*name) && !classify::is_within_product(root, folder) {
                found = Some(Placement::ScriptFolder);
            } else if MIXED_FOLDERS.contains(&&*name) && !classify::is_within_product(root, folder) {
                found = found.or(Some(Placement::MixedFolder));
            }
        }
        found
    }

    fn is_named(&self, path: &Path) -> bool {
        self.asked.binary_search_by(|asked| (**asked).cmp(path)).is_ok()
    }

    fn was_asked(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.is_named(above))
    }

    /// The files to add to a package whose production code runs `path`, which the walk passed over. A vendored file
    /// comes alone. Build output comes with its folder, if the package has no source for it.
    pub fn passed_over(&self, package: &Package, path: &Path) -> Vec<SourceFile> {
        let is_output = lies_in(package, path, OUTPUT_FOLDERS);
        if is_output && self.has_source(package) {
            return Vec::new();
        }
        let (folders, indexes) = (&self.store.folders, &Indexes::default());
        let walker = Walker { folders, excludes: &self.excludes, asked: &self.asked, indexes, threads: 1 };
        let is_code =
            matches!(classify::kind(path), Some(Kind::Source(it) | Kind::Derived(it)) if it == package.language);
        if !is_code || walker.is_excluded(path, false) {
            return Vec::new();
        }
        let mut paths = vec![path.to_owned()];
        for entry in if is_output { walker.list(parent_of(path), &|_| false) } else { Vec::new() } {
            if let Entry::File(other, kind) = entry
                && kind == Kind::Source(package.language)
                && classify::scope(parent_of(path), &other) == Scope::Source
            {
                paths.push(other);
            }
        }
        let source = |path: PathBuf| SourceFile {
            requested: self.was_asked(&path),
            path: folders.file_path(path),
            scope: Scope::Source,
        };
        paths.into_iter().map(source).collect()
    }

    /// Whether a package has files that its output may be built from.
    fn has_source(&self, package: &Package) -> bool {
        let is_source = |file: &SourceFile| {
            let (path, name) = (&file.path.absolute, name_of(&file.path.absolute));
            let is_compiled = [".ts", ".tsx", ".mts", ".cts"].iter().any(|end| name.ends_with(end));
            ["src", "source", "lib"].iter().any(|folder| path.starts_with(package.root.absolute.join(folder)))
                || is_compiled
                    && !name.contains(".config.")
                    && self.placement(package, file).is_none_or(|it| it == Placement::Top)
        };
        package.files.iter().any(|file| file.scope == Scope::Source && is_source(file))
    }
}
