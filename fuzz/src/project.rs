//! Stands in for the product's `project` module: just what `syntax` needs of it in order to compile.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    TypeScript,
    Python,
    Rust,
}

pub struct FilePath {
    pub absolute: PathBuf,
}

pub struct Package {
    pub language: Language,
    pub root: FilePath,
    pub entry: Vec<PathBuf>,
    pub aliases: Vec<(String, PathBuf)>,
}
