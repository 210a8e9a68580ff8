//! Recognises manifests, and reads a package's name and declared dependencies from them.

mod cargo;
mod declaration;
mod entry_points;
pub mod local;
mod npm;
mod pep508;
mod pip;
mod python;
mod setuptools;
mod tsconfig;

use std::path::{Path, PathBuf};

use super::classify::{self, Kind};
use super::folders::{name_of, parent_of};
use super::package::Package;
use super::read::opens_with;
use super::store::{Reader, Store};
use crate::model::Language;

pub use declaration::{Declaration, Role};
pub use entry_points::launch_commands;

/// The root and language of the package that `path` is a manifest of.
pub fn governs(path: &Path, kind: Kind) -> Option<(&Path, Language)> {
    let folder = parent_of(path);
    match (name_of(path), kind) {
        // Many a `setup.py` is an ordinary module, and many a `setup.cfg` only configures a linter.
        ("setup.py", _) => opens_with(path, &["setuptools", "distutils"]).then_some((folder, Language::Python)),
        ("setup.cfg", _) => opens_with(path, &["[metadata]", "[options"]).then_some((folder, Language::Python)),
        (name, Kind::Manifest(language)) if name.ends_with(".txt") && name_of(folder) == "requirements" => {
            Some((parent_of(folder), language))
        }
        (_, Kind::Manifest(language)) => Some((folder, language)),
        _ => None,
    }
}

/// The manifests of the package whose root is `folder`, if there is one.
pub fn in_folder(folder: &Path, language: Language) -> Vec<PathBuf> {
    let candidates = match language {
        Language::TypeScript => vec![folder.join("package.json")],
        Language::Rust => vec![folder.join("Cargo.toml")],
        Language::Python => {
            let mut paths = vec![];
            for listing in [folder.read_dir(), folder.join("requirements").read_dir()].into_iter().flatten() {
                paths.extend(listing.flatten().map(|entry| entry.path()));
            }
            paths
        }
    };
    let is_manifest =
        |path: &PathBuf| classify::kind(path).and_then(|kind| governs(path, kind)) == Some((folder, language));
    candidates.into_iter().filter(|path| is_manifest(path) && path.is_file()).collect()
}

/// Orders a package's manifests, the most authoritative first.
pub fn rank(path: &Path) -> usize {
    let order = ["pyproject.toml", "setup.cfg", "setup.py", "requirements.txt"];
    order.iter().position(|name| *name == name_of(path)).unwrap_or(order.len())
}

/// Fills in what the manifests say of the package itself. A broken one is reported with the dependencies.
pub fn describe(store: &Store, package: &mut Package) {
    let reader = &mut store.reader();
    match package.language {
        Language::TypeScript => {
            npm::describe(reader, package);
            package.aliases = tsconfig::aliases(reader, &package.root.absolute);
        }
        Language::Python => python::describe(reader, package),
        Language::Rust => cargo::describe(reader, package),
    }
    package.entry_points = entry_points::find(reader, package);
}

pub fn declarations(reader: &mut Reader, package: &Package) -> Vec<Declaration> {
    match package.language {
        Language::TypeScript => {
            // Read for its warning alone: without the aliases of a broken one, imports lead nowhere.
            tsconfig::configs(reader, &package.root.absolute);
            npm::declarations(reader, package)
        }
        Language::Python => python::declarations(reader, package),
        Language::Rust => cargo::declarations(reader, package),
    }
}
