//! Turns a splice of one file into an edit.

use crate::model::{Basis, Edit, Lines};
use crate::project::{FilePath, Language};
use crate::syntax::rewrite::Splice;

/// A file that gets edits.
pub struct Edited<'t> {
    lines: Lines<'t>,
    basis: Basis,
}

impl<'t> Edited<'t> {
    pub fn new(file: &'t FilePath, text: &'t str, language: Option<Language>) -> Self {
        Self { lines: Lines::new(file, text), basis: Basis::new(language, text) }
    }

    pub fn edit(&self, Splice { bytes, text }: Splice) -> Edit {
        Edit { place: self.lines.place(bytes), replacement: text, basis: self.basis.clone() }
    }
}
