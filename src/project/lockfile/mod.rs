//! Reads each format of lockfile into one index.

mod bun;
mod cargo;
mod index;
mod npm;
mod pnpm;
mod python;
mod yarn;

pub use index::{Lockfile, Release};

use crate::model::Language;

type Parser = fn(&str) -> Result<Lockfile, String>;

/// Where a folder has several, the first counts: a stray `package-lock.json` is the usual leftover.
const FORMATS: &[(&str, Language, Parser)] = &[
    ("pnpm-lock.yaml", Language::TypeScript, pnpm::parse),
    ("bun.lock", Language::TypeScript, bun::parse),
    ("yarn.lock", Language::TypeScript, yarn::parse),
    ("npm-shrinkwrap.json", Language::TypeScript, npm::parse),
    ("package-lock.json", Language::TypeScript, npm::parse),
    ("uv.lock", Language::Python, python::parse),
    ("poetry.lock", Language::Python, python::parse),
    ("pdm.lock", Language::Python, python::parse),
    ("Cargo.lock", Language::Rust, cargo::parse),
];

pub fn is_lockfile(name: &str) -> bool {
    FORMATS.iter().any(|(known, ..)| *known == name)
}

pub fn names(language: Language) -> impl Iterator<Item = &'static str> {
    FORMATS.iter().filter(move |(_, of, _)| *of == language).map(|(name, ..)| *name)
}

pub fn parse(name: &str, text: &str) -> Result<Lockfile, String> {
    let (_, _, parse) = FORMATS.iter().find(|(known, ..)| *known == name).ok_or("not a known kind of lockfile")?;
    parse(text)
}
