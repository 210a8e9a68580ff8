//! A throwaway repository for tests.

use std::fs;
use std::path::PathBuf;

use mcp_migration_audit::project::{Project, Walk, discover};

pub struct Sample {
    pub root: PathBuf,
    _folder: tempfile::TempDir,
}

impl Sample {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let sample = Self { root: folder.path().canonicalize().unwrap(), _folder: folder };
        for (path, text) in files {
            sample.write(path, text);
        }
        sample
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn discover(&self, paths: &[&str]) -> Project {
        discover(&Walk { paths: paths.iter().map(|path| self.root.join(path)).collect(), ..Walk::default() }).unwrap()
    }

    /// The part of a shown path that is below the sample's root.
    pub fn relative<'a>(&self, shown: &'a str) -> &'a str {
        shown.split_once(self.root.file_name().unwrap().to_str().unwrap()).unwrap().1.trim_start_matches('/')
    }
}

pub fn utf16(text: &str) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}
