//! Quotes audited code in a message.

/// How many characters of code a message quotes.
const MAX_QUOTE: usize = 60;

/// Code on one short line, fit to stand between backticks.
pub fn quote(code: &str) -> String {
    let line = code[..code.floor_char_boundary(8 * MAX_QUOTE)]
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace('`', "'");
    match line.char_indices().nth(MAX_QUOTE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
