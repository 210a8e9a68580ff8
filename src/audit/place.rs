//! Turns byte ranges into the lines, columns and excerpts that reports show. Nothing else counts positions.

use std::ops::Range;
use std::path::PathBuf;

use serde::Serialize;

use crate::project::FilePath;

/// How many bytes of a long line an excerpt keeps on each side of the place.
const EXCERPT_MARGIN: usize = 160;

/// Lines and columns start at 1, columns count characters, and `end_column` is one past the end.
#[derive(Clone, Debug, Serialize)]
pub struct Place {
    pub path: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    #[serde(skip)]
    pub file: PathBuf,
    /// In the decoded text.
    #[serde(skip)]
    pub bytes: Range<usize>,
    /// `column` and `end_column` in UTF-16 code units.
    #[serde(skip)]
    pub utf16_columns: (usize, usize),
    #[serde(skip)]
    pub excerpt: Excerpt,
}

/// The first line of a place, clipped if it is long. It is audited text: not yet safe to print.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    pub text: String,
    /// The bytes of `text` that the place covers.
    pub highlight: Range<usize>,
}

/// The line starts of one file.
pub struct Lines<'a> {
    file: &'a FilePath,
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(file: &'a FilePath, text: &'a str) -> Self {
        let starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { file, text, starts }
    }

    /// The line that holds a byte, from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    pub fn place(&self, bytes: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(bytes.start);
        let end = self.text.ceil_char_boundary(bytes.end).max(start);
        let (line, end_line) = (self.line_of(start), self.line_of(end));
        let before = &self.text[self.starts[line - 1]..start];
        let through = &self.text[self.starts[end_line - 1]..end];
        Place {
            path: self.file.shown.clone(),
            line,
            column: before.chars().count() + 1,
            end_line,
            end_column: through.chars().count() + 1,
            file: self.file.absolute.clone(),
            bytes: start..end,
            utf16_columns: (before.encode_utf16().count() + 1, through.encode_utf16().count() + 1),
            excerpt: self.excerpt(line, start..end),
        }
    }

    fn excerpt(&self, line: usize, bytes: Range<usize>) -> Excerpt {
        let line_start = self.starts[line - 1];
        let next_line = self.starts.get(line).copied().unwrap_or(self.text.len());
        let line_end = (line_start + self.text[line_start..next_line].trim_end().len()).max(bytes.start);
        let from = self.text.floor_char_boundary(bytes.start.saturating_sub(EXCERPT_MARGIN).max(line_start));
        let to = self.text.ceil_char_boundary((bytes.start + 2 * EXCERPT_MARGIN).min(line_end));
        Excerpt { text: self.text[from..to].to_owned(), highlight: bytes.start - from..bytes.end.min(to) - from }
    }
}
