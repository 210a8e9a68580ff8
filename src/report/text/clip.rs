//! Shortens text to a number of terminal columns.

use textwrap::core::display_width;

/// The start of a text, in at most `width` columns.
pub fn head(text: &str, width: usize) -> String {
    if display_width(text) <= width {
        return text.to_owned();
    }
    fitting(text.chars(), width).chain(['…']).collect()
}

/// The end of a text, in at most `width` columns.
pub fn tail(text: &str, width: usize) -> String {
    if display_width(text) <= width {
        return text.to_owned();
    }
    let kept: usize = fitting(text.chars().rev(), width).map(char::len_utf8).sum();
    format!("…{}", &text[text.len() - kept..])
}

/// As many characters as leave one of `width` columns for an ellipsis.
fn fitting(characters: impl Iterator<Item = char>, width: usize) -> impl Iterator<Item = char> {
    characters.scan(0, move |used, character| {
        *used += display_width(character.encode_utf8(&mut [0; 4]));
        (*used < width).then_some(character)
    })
}
