//! Steps over the white space and comments of TypeScript and Rust, where text is read without a parser.

/// The text from its first token on.
pub fn skip(mut text: &str) -> &str {
    loop {
        text = text.trim_start();
        let end = match text.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return text,
        };
        text = text[2..].split_once(end).map_or("", |(_, after)| after);
    }
}

/// The runs of code between white space and comments.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let rest = skip(text);
        let first = rest.chars().next()?.len_utf8();
        let end = rest[first..].find(|it: char| it.is_whitespace() || it == '/').map_or(rest.len(), |at| first + at);
        text = &rest[end..];
        Some(&rest[..end])
    })
}
