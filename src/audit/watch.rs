//! The line that `why` asks about.

use std::ops::Range;
use std::path::PathBuf;

use crate::load::Source;

#[derive(Debug)]
pub struct Watch {
    /// Absolute.
    pub file: PathBuf,
    /// From 1.
    pub line: usize,
}

impl Watch {
    /// The position of the file among the parsed ones, and the bytes of the line.
    pub(super) fn locate(&self, sources: &[Source]) -> Option<(usize, Range<usize>)> {
        let file = sources.iter().position(|source| source.file.path.absolute == self.file)?;
        let mut lengths = sources[file].tree.text.split_inclusive('\n').map(str::len);
        let start: usize = lengths.by_ref().take(self.line - 1).sum();
        Some((file, start..start + lengths.next().unwrap_or(0)))
    }
}
