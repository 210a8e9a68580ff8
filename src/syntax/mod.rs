//! Lowers TypeScript, JavaScript, Python and Rust into one small tree. Knows nothing of MCP.

mod absence;
mod aliases;
mod builder;
mod concrete;
mod declared;
mod errors;
mod imports;
mod python;
mod refusal;
mod respelling;
pub mod rewrite;
mod rust;
mod signature;
mod skim;
pub mod soundness;
#[cfg(test)]
mod tests;
mod tree;
mod trivia;
mod typescript;
mod walks;

use std::path::Path;

pub use imports::{alternative_import, import_candidates, is_relative_import, library_path};
pub use refusal::Refusal;
pub use signature::FieldParameter;
pub use skim::{import_names, import_patterns, last_import_name, skim_imports};
pub use tree::{Attribute, Comparison, InlineTests, Kind, Node, Slot, Tree};

use crate::project::Language;

/// The stack that a thread needs in order to call [`parse`] on any file that is not refused. Unoptimised code has
/// larger frames.
pub const STACK_BYTES: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };

pub fn parse(language: Language, path: &Path, text: String, tests: InlineTests) -> Result<Tree, Refusal> {
    let lowered = match language {
        Language::TypeScript => typescript::lower(path, &text)?,
        Language::Python => python::lower(&text)?,
        Language::Rust => rust::lower(&text, tests)?,
    };
    lowered.finish(language, text)
}
