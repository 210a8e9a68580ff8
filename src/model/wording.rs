//! Pieces of sentences that several stages write.

/// `1 tool`, `2 tools`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// At most `length` characters from the one at `start`, with `…` for each part that is left out.
pub fn excerpt(text: &str, start: usize, length: usize) -> String {
    let mut rest = text.chars().skip(start);
    let kept: String = rest.by_ref().take(length).collect();
    format!("{}{kept}{}", if start > 0 { "…" } else { "" }, if rest.next().is_some() { "…" } else { "" })
}
