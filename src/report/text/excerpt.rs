//! Draws one place with miette, from a clipped and escaped copy of its line.
//! Given whole files, miette panics on long lines, passes ESC through, and counts columns in bytes.

use std::ops::Range;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError, MietteSpanContents, SourceCode,
    SourceSpan, SpanContents, ThemeCharacters, ThemeStyles,
};
use textwrap::core::display_width;

use super::Look;
use super::clip::{head, tail};
use crate::model::{Excerpt, Place};
use crate::report::escape;

/// The columns that miette's gutter takes, besides the line number.
const GUTTER: usize = 4;

/// The framed line of a place, as rows that are safe to print.
pub fn draw(place: &Place, look: Look) -> Vec<String> {
    let excerpt = Line::new(place, look.width.saturating_sub(GUTTER + place.line.to_string().len()));
    let styles = if look.color { ThemeStyles::ansi() } else { ThemeStyles::none() };
    let theme = GraphicalTheme { characters: ThemeCharacters::unicode(), styles };
    let mut drawn = String::new();
    let handler = GraphicalReportHandler::new_themed(theme).with_context_lines(0);
    if handler.render_report(&mut drawn, &excerpt).is_err() {
        return vec![format!("{}:{}:{}", excerpt.path, place.line, place.column)];
    }
    // The caller words the message; only the frame is wanted.
    drawn.lines().skip_while(|row| !row.contains('╭')).map(str::to_owned).collect()
}

#[derive(Debug)]
struct Line {
    path: String,
    number: usize,
    column: usize,
    text: String,
    highlight: Range<usize>,
}

impl Line {
    fn new(place: &Place, width: usize) -> Self {
        let Excerpt { text, highlight } = &place.excerpt;
        let part = |bytes: Range<usize>| text.get(bytes).unwrap_or_default();
        let before = escape::line(part(0..highlight.start).trim_start());
        let marked = head(&escape::line(part(highlight.clone())), width * 2 / 3);
        let after = escape::line(part(highlight.end..text.len()));
        let room = width.saturating_sub(display_width(&marked));
        let before = tail(&before, room - display_width(&after).min(room / 3));
        let after = head(&after, room.saturating_sub(display_width(&before)));
        Self {
            path: escape::line(&place.path),
            number: place.line,
            column: place.column,
            highlight: before.len()..before.len() + marked.len(),
            // miette draws nothing for an empty line.
            text: format!("{before}{marked}{after} "),
        }
    }
}

impl SourceCode for Line {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        _: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (data, span) = (self.text.as_bytes(), (0..self.text.len()).into());
        let (line, column) = (self.number.saturating_sub(1), self.column.saturating_sub(1));
        Ok(Box::new(MietteSpanContents::new_named(self.path.clone(), data, span, line, column, 1)))
    }
}

impl Diagnostic for Line {
    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::underline(self.highlight.clone()))))
    }
}

impl std::error::Error for Line {}

impl std::fmt::Display for Line {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(before: &str, marked: &str, after: &str) -> Vec<String> {
        let highlight = before.len()..before.len() + marked.len();
        let place = Place {
            path: "a\n.ts".into(),
            line: 12,
            column: 70_000,
            end_line: 12,
            end_column: 70_004,
            file: "a.ts".into(),
            bytes: 0..0,
            utf16_columns: (1, 1),
            excerpt: Excerpt { text: format!("{before}{marked}{after}"), highlight },
        };
        draw(&place, Look { width: 40, color: false }).iter().map(|row| row.trim_end().to_owned()).collect()
    }

    #[test]
    fn shows_the_true_position_and_underlines_after_escaping() {
        let expected = [r"    ╭─[a\n.ts:12:70000]", r" 12 │ 日\u{1b}.ping()", "    ·          ────", "    ╰────"];
        assert_eq!(drawn("\t 日\x1b.", "ping", "()"), expected);
    }

    #[test]
    fn clips_a_long_line_around_the_place() {
        let rows = drawn(&"語".repeat(50), "ping", &"x".repeat(150));
        assert!(rows[1].contains("語pingx") && display_width(&rows[1]) <= 40, "{rows:?}");
    }

    #[test]
    fn draws_an_empty_line() {
        assert_eq!(drawn("", "", "")[1], " 12 │");
    }
}
