//! Lists the files under one folder, and names whatever could not be listed.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::{FxHashMap, FxHashSet};

use super::classify::{self, Kind};
use super::folders::{self, Folders, name_of, parent_of};
use super::git::{self, Indexes};

const NO_SUBMODULE: &str =
    "it is a submodule that is not checked out; run `git submodule update --init`, or exclude it";
const SPARSE: &str = "the sparse checkout leaves it out; widen the checkout, or exclude it";

pub enum Entry {
    Folder(PathBuf),
    File(PathBuf, Kind),
    /// A source file that is a symbolic link to `target`.
    Link {
        path: PathBuf,
        kind: Kind,
        target: PathBuf,
    },
    Skipped(PathBuf, String),
    /// The top of a repository, or a folder with a `.gitmodules`.
    Repository(PathBuf),
    /// What Git knows of and has not checked out, with the reason.
    Absent(PathBuf, &'static str),
    DamagedIndex(PathBuf, String),
}

pub struct Walker<'a> {
    pub folders: &'a Folders,
    pub excludes: &'a [Gitignore],
    /// Every path that was asked for.
    pub asked: &'a [PathBuf],
    pub indexes: &'a Indexes,
    pub threads: usize,
}

impl Walker<'_> {
    /// Lists `top`, in no particular order, leaving out the folders for which `prune` holds.
    pub fn list(&self, top: &Path, prune: &(dyn Fn(&Path) -> bool + Sync)) -> Vec<Entry> {
        let mut entries = self.list_with(top, true, prune);
        if !entries.iter().any(|entry| matches!(entry, Entry::File(..))) {
            // A `.gitignore` further up may hide the whole folder, as `downloads/**` does, but it was asked for.
            entries = self.list_with(top, false, prune);
        }
        let mut repositories: BTreeSet<_> = self.folders.repository(top).into_iter().collect();
        let mut listed = FxHashSet::default();
        for entry in &entries {
            match entry {
                Entry::Repository(path) => _ = repositories.insert(path),
                Entry::File(path, _) | Entry::Link { path, .. } | Entry::Skipped(path, _) => {
                    listed.insert(path.as_os_str());
                }
                _ => {}
            }
        }
        let of_git = |repository| self.known_to_git(repository, top, &listed, prune);
        let more: Vec<_> = repositories.into_iter().flat_map(of_git).collect();
        entries.extend(more);
        entries
    }

    /// The tracked files under `top` that a `.gitignore` hid from the walk, and those that are not checked out.
    fn known_to_git(
        &self,
        repository: &Path,
        top: &Path,
        listed: &FxHashSet<&OsStr>,
        prune: &dyn Fn(&Path) -> bool,
    ) -> Vec<Entry> {
        let mut pruned = FxHashMap::<PathBuf, bool>::default();
        let mut is_left_out = |path: &Path, is_folder: bool| {
            let mut folders = path.ancestors().skip(usize::from(!is_folder)).take_while(|&folder| folder != top);
            let is_pruned = |folder: &Path| classify::is_pruned(folder, parent_of(folder) == top) || prune(folder);
            !path.starts_with(top)
                || self.is_excluded(path, is_folder)
                || folders.any(|folder| *pruned.entry(folder.to_owned()).or_insert_with(|| is_pruned(folder)))
        };
        let (mut entries, mut submodules) = (Vec::new(), git::submodules(repository));
        let index = self.indexes.of(repository);
        let tracked = index.as_deref().unwrap_or_else(|cause| {
            let reason = format!("Git's index {cause}, so tracked files that a .gitignore matches were not found");
            entries.push(Entry::DamagedIndex(repository.join(".git"), reason));
            &[]
        });
        for entry in git::below(tracked, repository, top) {
            let (path, is_folder) = (folders::join(repository, &entry.path), entry.path.ends_with('/'));
            if entry.is_submodule {
                submodules.push(path);
                continue;
            }
            if listed.contains(path.as_os_str()) {
                continue;
            }
            let kind = classify::kind(&path);
            if kind.is_none() && !is_folder || is_left_out(&path, is_folder) {
                continue;
            }
            let is_code = !matches!(kind, Some(Kind::Deployment | Kind::Derived(_)));
            match (path.symlink_metadata(), kind) {
                (Ok(found), _) if found.is_symlink() => entries.extend(self.link(path.clone(), path.is_dir())),
                (Ok(found), Some(kind)) => entries.push(file(path, kind, found.file_type())),
                (Err(_), _) if entry.skips_worktree && is_code => entries.push(Entry::Absent(path, SPARSE)),
                _ => {}
            }
        }
        for folder in submodules.into_iter().filter(|folder| !is_left_out(folder, true)) {
            let mut content = folder.read_dir().into_iter().flatten().flatten();
            if content.all(|entry| entry.file_name() == ".git") {
                entries.push(Entry::Absent(folder, NO_SUBMODULE));
            }
        }
        entries
    }

    fn list_with(&self, top: &Path, parents: bool, prune: &(dyn Fn(&Path) -> bool + Sync)) -> Vec<Entry> {
        let (sender, receiver) = mpsc::channel();
        WalkBuilder::new(top)
            .hidden(false)
            .ignore(false)
            // One user's own settings must not change the result.
            .git_global(false)
            .parents(parents)
            // Within a repository, this stops the search for `.gitignore` files at its root.
            .require_git(self.folders.repository(top).is_some())
            .threads(self.threads)
            .build_parallel()
            .run(|| {
                Box::new(|found| {
                    let entry = match found {
                        Ok(found) => self.entry(found, prune),
                        Err(error) => unreadable(top, &error),
                    };
                    let state =
                        if matches!(entry, Some(Entry::Folder(_))) { WalkState::Continue } else { WalkState::Skip };
                    if let Some(entry) = entry {
                        _ = sender.send(entry);
                    }
                    state
                })
            });
        receiver.try_iter().collect()
    }

    fn entry(&self, found: DirEntry, prune: &dyn Fn(&Path) -> bool) -> Option<Entry> {
        let (file_type, depth) = (found.file_type()?, found.depth());
        let path = found.into_path();
        if depth == 0 {
            return Some(Entry::Folder(path));
        }
        if matches!(name_of(&path), ".git" | ".gitmodules") {
            return Some(Entry::Repository(parent_of(&path).to_owned()));
        }
        let is_folder = file_type.is_dir() || file_type.is_symlink() && path.is_dir();
        if self.is_excluded(&path, is_folder) || is_folder && (classify::is_pruned(&path, depth == 1) || prune(&path)) {
            return None;
        }
        if file_type.is_symlink() {
            self.link(path, is_folder)
        } else if is_folder {
            Some(not_unicode(&path).unwrap_or(Entry::Folder(path)))
        } else {
            let kind = classify::kind(&path)?;
            Some(file(path, kind, file_type))
        }
    }

    /// Links to folders are not followed: one can lead anywhere, and a few can multiply a tree without end.
    fn link(&self, path: PathBuf, is_folder: bool) -> Option<Entry> {
        let kind = classify::kind(&path).filter(|kind| kind.is_audited());
        let target = match path.canonicalize() {
            Ok(target) => target,
            Err(_) if kind.is_none() && path.extension().is_some() => return None,
            Err(error) => return Some(Entry::Skipped(path, format!("a symbolic link that leads nowhere: {error}"))),
        };
        if is_folder {
            let reason = if path.starts_with(&target) {
                "a symbolic link that loops back to a folder above it"
            } else if self.asked.iter().any(|asked| target.starts_with(asked)) {
                return None;
            } else {
                "a symbolic link to a folder outside the audited paths; name it on the command line to audit it"
            };
            return Some(Entry::Skipped(path, reason.to_owned()));
        }
        Some(match file(path, kind?, target.metadata().ok()?.file_type()) {
            Entry::File(path, kind @ Kind::Source(_)) => Entry::Link { path, kind, target },
            other => other,
        })
    }

    pub fn is_excluded(&self, path: &Path, is_folder: bool) -> bool {
        self.excludes.iter().any(|exclude| {
            let below = path.strip_prefix(exclude.path());
            below.is_ok_and(|below| exclude.matched_path_or_any_parents(below, is_folder).is_ignore())
        })
    }
}

pub fn file(path: PathBuf, kind: Kind, file_type: FileType) -> Entry {
    if !kind.is_audited() {
        return Entry::File(path, kind);
    }
    if !file_type.is_file() {
        return Entry::Skipped(path, super::read::NOT_A_FILE.to_owned());
    }
    not_unicode(&path).unwrap_or(Entry::File(path, kind))
}

fn not_unicode(path: &Path) -> Option<Entry> {
    let reason = "its name is not valid UTF-8, so a report cannot point to it; rename it";
    path.file_name()?.to_str().is_none().then(|| Entry::Skipped(path.to_owned(), reason.to_owned()))
}

/// Other errors are malformed `.gitignore` patterns, which Git passes over too.
fn unreadable(path: &Path, error: &ignore::Error) -> Option<Entry> {
    match error {
        ignore::Error::WithPath { path, err } => unreadable(path, err),
        ignore::Error::WithDepth { err, .. } => unreadable(path, err),
        ignore::Error::Io(cause) => Some(Entry::Skipped(path.to_owned(), format!("cannot be listed: {cause}"))),
        _ => None,
    }
}
