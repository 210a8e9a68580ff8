//! Aligned columns that give way to a narrow terminal.

use anstyle::Style;
use textwrap::core::display_width;

use super::clip;
use super::page::{BOLD, Page};
use crate::report::escape;

/// No column is clipped to less.
const MIN_CLIPPED: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Left,
    Right,
    /// Right-aligned, one space from the column before.
    Close,
    /// May lose its end.
    KeepStart,
    /// May lose its start.
    KeepEnd,
    /// May lose its start, but keeps twice the room of the others.
    Path,
}

pub type Cell = (Style, String);

/// A row of one cell is a heading, and spans the columns.
pub fn draw(page: &mut Page, columns: &[(&str, Fit)], rows: impl Iterator<Item = Vec<Cell>>) {
    let head = columns.iter().map(|&(title, _)| (BOLD, title.to_owned())).collect();
    let escaped = |row: Vec<Cell>| row.into_iter().map(|(style, text)| (style, escape::line(&text))).collect();
    let rows: Vec<Vec<Cell>> = std::iter::once(head).chain(rows).map(escaped).collect();
    let widest = |column: usize| {
        rows.iter().filter(|row| row.len() > 1).map(|row| display_width(&row[column].1)).max().unwrap_or(0)
    };
    let mut widths: Vec<_> = (0..columns.len()).map(widest).collect();
    let gap = |column: usize| match columns[column].1 {
        _ if column == 0 => 0,
        Fit::Close => 1,
        _ => 2,
    };
    let room = page.look.width.saturating_sub((0..columns.len()).map(gap).sum());
    while widths.iter().sum::<usize>() > room {
        let clippable = widths.iter_mut().zip(columns).filter(|(width, (_, fit))| {
            **width > MIN_CLIPPED && matches!(fit, Fit::KeepStart | Fit::KeepEnd | Fit::Path)
        });
        let roomiest = clippable.max_by_key(|(width, (_, fit))| if *fit == Fit::Path { **width / 2 } else { **width });
        let Some((width, _)) = roomiest else { break };
        *width -= 1;
    }
    for row in &rows {
        if let [(style, heading)] = &row[..] {
            page.row(0, &page.look.paint(*style, heading));
            continue;
        }
        let mut line = String::new();
        for (column, (style, text)) in row.iter().enumerate() {
            let (fit, width) = (columns[column].1, widths[column]);
            let text =
                if matches!(fit, Fit::KeepEnd | Fit::Path) { clip::tail(text, width) } else { clip::head(text, width) };
            let spare = width.saturating_sub(display_width(&text));
            let (before, after) = if matches!(fit, Fit::Right | Fit::Close) { (spare, 0) } else { (0, spare) };
            line.extend([" ".repeat(gap(column) + before), page.look.paint(*style, &text), " ".repeat(after)]);
        }
        page.row(0, &line);
    }
}
