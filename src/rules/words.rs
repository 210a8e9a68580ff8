//! Takes literals and identifiers apart into the words that rules ask for.

use std::borrow::Cow;

use super::position::Position;

/// No wire name is longer.
const MAX_WORD: usize = 64;

/// What a literal may spell, in lower case, each with the position that it has inside the literal if it is only a part.
pub fn of_literal(literal: &str) -> impl Iterator<Item = (Cow<'_, str>, Option<Position>)> {
    let first_line = literal.split(['\\', '\n', '\r', '{']).next().unwrap_or_default();
    // As in `"Mcp-Session-Id: "`, a header that is written by hand.
    let header = first_line.strip_suffix(": ").map(|name| (name, Some(Position::Written)));
    let is_list = literal.contains(',') && literal.split(',').all(|name| !name.trim().contains(' '));
    let listed = literal.split(',').filter(move |_| is_list).map(|name| (name.trim(), Some(Position::Listed)));
    let after_method = literal.split_once("\"method").map(|(_, rest)| rest.trim_start_matches(['\\', '"', ':', ' ']));
    let method = after_method.and_then(|rest| rest.split(['\\', '"']).next()).map(|name| (name, Some(Position::Field)));
    let query = literal.rsplit_once(['?', '&']).and_then(|(_, last)| last.split_inclusive('=').next());
    let line = (first_line.len() < literal.len() && first_line.contains(':')).then_some((first_line, None));
    let parts = [Some((literal, None)), line, header, method, query.map(|name| (name, Some(Position::Formatted)))];
    parts.into_iter().flatten().chain(listed).filter(|(word, _)| word.len() <= MAX_WORD).map(|(word, position)| {
        let has_capitals = word.bytes().any(|byte| byte.is_ascii_uppercase());
        (if has_capitals { Cow::Owned(word.to_ascii_lowercase()) } else { Cow::Borrowed(word) }, position)
    })
}

pub fn is_capitals(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// The lower-case words of an identifier in any casing.
fn split_words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let follows_lower = at > 0 && letters[at - 1].is_lowercase();
        if letter.is_uppercase() && (follows_lower || letters.get(at + 1).is_some_and(|next| next.is_lowercase())) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether an identifier has one of these words or runs of words in it.
pub fn has_word(name: &str, wanted: &[String]) -> bool {
    let spaced = format!(" {} ", split_words(name).join(" "));
    wanted.iter().any(|words| spaced.contains(&format!(" {words} ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_names_inside_a_literal() {
        let has = |literal, word: &str, position| of_literal(literal).any(|found| found == (word.into(), position));
        assert!(has("Accept, Mcp-Name", "mcp-name", Some(Position::Listed)));
        assert!(has(r#"{\"method\": \"ping\"}"#, "ping", Some(Position::Field)));
        assert!(has(r"event: endpoint\ndata: ", "event: endpoint", None));
        assert!(!has("send ping, then wait", "then wait", Some(Position::Listed)));
    }

    #[test]
    fn splits_identifiers_of_any_casing() {
        assert_eq!(split_words("runSSEServer_now"), ["run", "sse", "server", "now"]);
        assert!(!has_word("classes", &["sse".to_owned()]));
    }
}
