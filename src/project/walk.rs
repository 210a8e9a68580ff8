//! Lists the files under one folder, and names whatever could not be listed.

use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::classify::{self, Kind};
use super::folders::Folders;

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
}

pub struct Walker<'a> {
    pub folders: &'a Folders,
    pub excludes: &'a [Gitignore],
    /// Every path that was asked for.
    pub asked: &'a [PathBuf],
    pub threads: usize,
}

impl Walker<'_> {
    /// Lists `top`, in no particular order, leaving out the folders for which `prune` holds.
    pub fn list(&self, top: &Path, prune: &(dyn Fn(&Path) -> bool + Sync)) -> Vec<Entry> {
        let entries = self.list_with(top, true, prune);
        if entries.iter().any(|entry| matches!(entry, Entry::File(..))) {
            return entries;
        }
        // A `.gitignore` further up may hide the whole folder, as `downloads/**` does, but it was asked for.
        self.list_with(top, false, prune)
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
        let kind = classify::kind(&path);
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
