//! Turns byte ranges into the lines, columns and excerpts that reports show. Nothing else counts positions.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::PathBuf;

use serde::Serialize;

use super::file::FilePath;

/// A mistake in a file that the user wrote for us, and the byte at which it starts.
pub struct Fault(pub usize, pub String);

/// How many bytes of a long line an excerpt keeps on each side of the place.
const EXCERPT_MARGIN: usize = 160;
/// How many bytes are counted for one column at most. Longer lines have their counts looked up.
const STRIDE: usize = 1024;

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
    /// The width of the text before each multiple of [`STRIDE`].
    widths: OnceCell<Vec<Width>>,
}

/// In characters, and in UTF-16 code units.
type Width = (usize, usize);

/// Counts the first bytes of characters, so that `utf8` may be cut anywhere.
fn widen(width: Width, utf8: &[u8]) -> Width {
    let characters = utf8.iter().filter(|byte| !(0x80..0xc0).contains(*byte)).count();
    let surrogate_pairs = utf8.iter().filter(|&&byte| byte >= 0xf0).count();
    (width.0 + characters, width.1 + characters + surrogate_pairs)
}

impl<'a> Lines<'a> {
    pub fn new(file: &'a FilePath, text: &'a str) -> Self {
        let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1)).collect();
        Self { file, text, starts, widths: OnceCell::new() }
    }

    /// The line that holds a byte, from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    pub fn place(&self, bytes: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(bytes.start);
        let end = self.text.ceil_char_boundary(bytes.end).max(start);
        let (line, end_line) = (self.line_of(start), self.line_of(end));
        let before = self.width(self.starts[line - 1]..start);
        let through = self.width(self.starts[end_line - 1]..end);
        Place {
            path: self.file.shown.clone(),
            line,
            column: before.0 + 1,
            end_line,
            end_column: through.0 + 1,
            file: self.file.absolute.clone(),
            bytes: start..end,
            utf16_columns: (before.1 + 1, through.1 + 1),
            excerpt: self.excerpt(line, start..end),
        }
    }

    fn width(&self, bytes: Range<usize>) -> Width {
        let text = self.text.as_bytes();
        if bytes.len() <= STRIDE {
            return widen((0, 0), &text[bytes]);
        }
        let widths = self.widths.get_or_init(|| {
            let mut strides = text.chunks(STRIDE);
            std::iter::successors(Some((0, 0)), |&width| Some(widen(width, strides.next()?))).collect()
        });
        let up_to = |offset: usize| widen(widths[offset / STRIDE], &text[offset - offset % STRIDE..offset]);
        let (from, to) = (up_to(bytes.start), up_to(bytes.end));
        (to.0 - from.0, to.1 - from.1)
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
