//! What Git knows and the file system does not show: tracked files, submodules and sparse checkouts. Git is never run.

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::folders::{join, with_slashes};
use super::git_index::{self, Tracked};
use super::read::read_text_at;

type Index = Arc<Result<Vec<Tracked>, String>>;

/// Reads the index of each repository once.
#[derive(Debug, Default)]
pub struct Indexes(Mutex<FxHashMap<PathBuf, Index>>);

impl Indexes {
    pub fn of(&self, repository: &Path) -> Index {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(repository.to_owned()).or_insert_with(|| Arc::new(git_index::read(repository))).clone()
    }
}

/// The entries of a repository's index that lie below `folder`.
pub fn below<'t>(
    tracked: &'t [Tracked],
    repository: &Path,
    folder: &Path,
) -> impl Iterator<Item = &'t Tracked> + use<'t> {
    let prefix = with_slashes(folder.strip_prefix(repository).unwrap_or(Path::new("")));
    let prefix = if prefix.is_empty() { prefix } else { prefix + "/" };
    let from = &tracked[tracked.partition_point(|entry| entry.path < prefix)..];
    let stays_inside =
        |entry: &&Tracked| Path::new(&entry.path).components().all(|it| matches!(it, Component::Normal(_)));
    from.iter().take_while(move |entry| entry.path.starts_with(&prefix)).filter(stays_inside)
}

/// The folders that a `.gitmodules` in `folder` names.
pub fn submodules(folder: &Path) -> Vec<PathBuf> {
    let text = read_text_at(&folder.join(".gitmodules")).unwrap_or_default();
    let settings = text.lines().filter_map(|line| line.split_once('='));
    let paths = settings.filter(|(key, _)| key.trim().eq_ignore_ascii_case("path"));
    paths.map(|(_, path)| join(folder, path.trim().trim_matches('"'))).collect()
}

/// The repository of which `repository` is a submodule, at any depth, or else itself.
pub fn outermost(repository: &Path) -> &Path {
    let outer = repository.ancestors().skip(1).find(|above| above.join(".git").exists());
    outer.filter(|outer| submodules(outer).iter().any(|it| it == repository)).map_or(repository, outermost)
}
