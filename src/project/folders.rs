//! Where a path stands: relative to the working directory, and within its repository.

use std::path::{Component, Path, PathBuf};
use std::{env, io};

use crate::model::FilePath;

#[derive(Debug)]
pub struct Folders {
    working: PathBuf,
    /// Folders that hold unrelated projects, so that a stray manifest in one belongs to none of them.
    shared: Vec<PathBuf>,
}

impl Folders {
    pub fn new() -> io::Result<Self> {
        let shared = env::home_dir().into_iter().chain([env::temp_dir()]);
        let shared = shared.filter_map(|folder| folder.canonicalize().ok()).collect();
        Ok(Self { working: env::current_dir()?.canonicalize()?, shared })
    }

    pub fn file_path(&self, absolute: PathBuf) -> FilePath {
        FilePath { shown: self.show(&absolute), absolute }
    }

    pub fn absolute(&self, shown: &str) -> PathBuf {
        join(&self.working, shown)
    }

    pub fn show(&self, absolute: &Path) -> String {
        let mut climb = String::new();
        for base in self.working.ancestors() {
            if let Ok(rest) = absolute.strip_prefix(base) {
                let shown = climb + &with_slashes(rest);
                return if shown.is_empty() { ".".to_owned() } else { shown.trim_end_matches('/').to_owned() };
            }
            climb.push_str("../");
        }
        // On another Windows drive.
        with_slashes(absolute)
    }

    /// `folder` and those above it that may belong to the same project, nearest first.
    pub fn upward<'a>(&self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        std::iter::successors(Some(folder), |below| {
            let above = below.parent().filter(|_| !is_repository(below))?;
            let shared = above.parent().is_none() || self.shared.iter().any(|shared| shared == above);
            (!shared).then_some(above)
        })
    }

    pub fn repository<'a>(&self, folder: &'a Path) -> Option<&'a Path> {
        self.upward(folder).last().filter(|top| is_repository(top))
    }
}

/// `.git` is a file in worktrees and submodules.
fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The last component, or nothing if it is not Unicode.
pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Joins a path written in a manifest, which need not exist, leaving no `.` or `..`.
pub fn join(folder: &Path, relative: &str) -> PathBuf {
    let mut joined = folder.to_owned();
    for component in Path::new(relative).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = joined.pop(),
            other => joined.push(other),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_shown_from_the_working_directory() {
        let folders = Folders { working: "/a/b".into(), shared: vec![] };
        let shown = ["/a/b", "/a/b/c/d.py", "/a", "/a/bc/d.py"].map(|path| folders.show(Path::new(path)));
        assert_eq!(shown, [".", "c/d.py", "..", "../bc/d.py"]);
    }

    #[test]
    fn the_search_upward_stops_below_a_shared_folder() {
        let folders = Folders { working: "/".into(), shared: vec!["/people/ada".into()] };
        let found: Vec<_> = folders.upward(Path::new("/people/ada/app/src")).collect();
        assert_eq!(found, ["/people/ada/app/src", "/people/ada/app"].map(Path::new));
    }
}
