//! Lowers TypeScript, JavaScript, Python and Rust into one small tree. Knows nothing of MCP.
#![allow(unexpected_cfgs, reason = "cargo fuzz sets `fuzzing`")]

mod aliases;
mod builder;
mod code;
mod concrete;
mod declared;
mod imports;
mod python;
pub mod rewrite;
mod rust;
mod signature;
mod skim;
#[cfg(any(test, fuzzing))]
pub mod soundness;
#[cfg(test)]
mod tests;
mod tree;
mod trivia;
mod typescript;

use std::fmt;
use std::path::Path;

pub use code::squeezed;
pub use imports::{alternative_import, import_candidates, is_relative_import, library_path};
pub use signature::FieldParameter;
pub use skim::{import_names, import_patterns, last_import_name, skim_imports};
pub use tree::{Attribute, Comparison, Kind, Node, Slot, Tree};

use crate::project::Language;

/// The stack that a thread needs in order to call [`parse`] on any file that is not refused. Unoptimised code has
/// larger frames.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };

/// Why a file was not parsed. A syntax error is no reason: what surrounds it is still lowered.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    TooDeep,
    ManyIndents,
    TooSlow,
    TooDense,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooDeep => write!(f, "its code is nested too deeply to parse safely"),
            Self::ManyIndents => write!(f, "it has more than {} levels of indentation", python::MAX_INDENTS),
            Self::TooDense => write!(f, "parsing it would take too much memory; split it or exclude it"),
            Self::TooSlow => write!(f, "parsing it took more than {} seconds", concrete::DEADLINE.as_secs()),
        }
    }
}

/// Whether test code that stands among the source, as under `#[cfg(test)]`, is lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlineTests {
    Keep,
    Drop,
}

pub fn parse(language: Language, path: &Path, text: String, tests: InlineTests) -> Result<Tree, Refusal> {
    let lowered = match language {
        Language::TypeScript => typescript::lower(path, &text)?,
        Language::Python => python::lower(&text)?,
        Language::Rust => rust::lower(&text, tests)?,
    };
    lowered.finish(language, text)
}
