//! Takes literals and identifiers apart into the words that rules ask for.

use std::borrow::Cow;

use serde::Deserialize;

/// How a literal or a constant is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Position {
    /// In an arm, a comparison, or a list that is searched.
    Tested,
    /// The key of a table of functions, or an argument beside a function.
    Registered,
    /// The `method` of a message.
    Field,
    /// A whole argument of a call that takes no function.
    Argument,
    /// Such an argument, where the call's name says that it sends a message.
    Sent,
    /// The key of a lookup.
    Read,
    /// The key under which something is set.
    Written,
    /// In a list, or in a string of names and commas.
    Listed,
    /// The value of any other field, option or assignment.
    Value,
    /// A field that is assigned to.
    Assigned,
    /// The type of a parameter or of the result of a function with a body, alone or as in `Promise<Result>`.
    Signature,
    /// A name that is called, or makes a struct.
    Made,
    /// Part of a formatted string.
    Formatted,
}

/// No wire name is longer.
const MAX_WORD: usize = 64;

/// The known words that a literal spells, in lower case, each with the position that it has inside the literal if it is
/// only a part. Every literal of a program comes here, so each search waits for a cheaper sign.
pub fn of_literal<'l>(literal: &'l str, is_known: &dyn Fn(&str) -> bool) -> Vec<(String, Option<Position>)> {
    let mut words = Vec::new();
    let mut add = |name: Option<&'l str>, position| {
        let Some(name) = name.filter(|name| name.len() <= MAX_WORD) else { return };
        let has_capitals = name.bytes().any(|byte| byte.is_ascii_uppercase());
        let word = if has_capitals { Cow::Owned(name.to_ascii_lowercase()) } else { Cow::Borrowed(name) };
        if is_known(&word) {
            words.push((word.into_owned(), position));
        }
    };
    add(Some(literal), None);
    if literal.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')) {
        return words;
    }
    let has = |sign: u8| memchr::memchr(sign, literal.as_bytes()).is_some();
    if has(b':') {
        let first_line = literal.split(['\\', '\n', '\r', '{']).next().unwrap_or_default();
        // `"event: endpoint\ndata: "`
        add(Some(first_line).filter(|line| line.len() < literal.len() && line.contains(':')), None);
        // `"Mcp-Session-Id: "`
        add(first_line.strip_suffix(": "), Some(Position::Written));
    }
    // `"{\"method\": \"ping\"}"`
    if has(b'"')
        && let Some((_, rest)) = literal.split_once("\"method")
    {
        add(rest.trim_start_matches(['\\', '"', ':', ' ']).split(['\\', '"']).next(), Some(Position::Field));
    }
    // `"/messages?sessionId="`
    if let Some(at) = memchr::memrchr2(b'?', b'&', literal.as_bytes()) {
        add(literal[at + 1..].split_inclusive('=').next(), Some(Position::Formatted));
    }
    if has(b'/') {
        // `"/.well-known/oauth-protected-resource"`
        add(literal.rsplit('/').take(2).find(|segment| segment.contains('-')), Some(Position::Formatted));
        // `"HTTP/1.1 200 OK"`
        let first_word = literal.split_once(' ').map(|(first, _)| first);
        add(first_word.filter(|it| it.contains('/') && !it.contains(char::is_lowercase)), Some(Position::Formatted));
    }
    // `"Accept, Mcp-Name"`
    if has(b',') && literal.split(',').all(|name| !name.trim().contains(' ')) {
        for name in literal.split(',') {
            add(Some(name.trim()), Some(Position::Listed));
        }
    }
    // `"{\"resultType\": "`
    for end in memchr::memchr_iter(b'"', literal.as_bytes()).filter(|&at| literal[at + 1..].starts_with(':')) {
        add(literal[..end].trim_end_matches('\\').rsplit('"').next(), Some(Position::Written));
    }
    // `"GET /mcp"`
    if let Some((verb, path)) = literal.split_once(' ') {
        add((path.starts_with('/') && is_capitals(verb) && !path.contains(' ')).then_some(verb), None);
    }
    words
}

pub fn is_capitals(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// A name without its casing and its separators: `ttlms` for both `ttlMs` and `ttl_ms`.
pub fn letters(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric() || *letter == '*').collect::<String>().to_lowercase()
}

/// The lower-case words of an identifier in any casing, each between spaces: ` run sse server ` for `runSSEServer`.
pub struct Words(String);

impl Words {
    pub fn of(name: &str) -> Self {
        let mut spaced = String::with_capacity(2 * name.len() + 2);
        spaced.push(' ');
        let (mut letters, mut follows_lower) = (name.chars().chain([' ']).peekable(), false);
        while let Some(letter) = letters.next() {
            let is_hump =
                letter.is_uppercase() && (follows_lower || letters.peek().is_some_and(|it| it.is_lowercase()));
            if (is_hump || !letter.is_alphanumeric()) && !spaced.ends_with(' ') {
                spaced.push(' ');
            }
            if letter.is_alphanumeric() {
                spaced.push(letter.to_ascii_lowercase());
            }
            follows_lower = letter.is_lowercase();
        }
        Self(spaced)
    }

    /// Whether a word or a run of words is among them: `eventStore` has `event store`. A final `*` stands for any
    /// ending, so `capabilit*` is in `serverCapabilities`.
    pub fn have(&self, run: &str) -> bool {
        let (start, may_go_on) = run.strip_suffix('*').map_or((run, false), |start| (start, true));
        let spaces = self.0.bytes().enumerate().filter(|&(_, byte)| byte == b' ');
        spaces.filter_map(|(at, _)| self.0[at + 1..].strip_prefix(start)).any(|rest| may_go_on || rest.starts_with(' '))
    }
}

/// Whether an identifier has one of these words or runs of words in it.
pub fn has_word(name: &str, wanted: &[String]) -> bool {
    let words = Words::of(name);
    wanted.iter().any(|run| words.have(run))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_names_inside_a_literal() {
        let has = |literal, word: &str, position| of_literal(literal, &|_| true).contains(&(word.into(), position));
        assert!(has("Accept, Mcp-Name", "mcp-name", Some(Position::Listed)));
        assert!(has(r#"{\"method\": \"ping\"}"#, "ping", Some(Position::Field)));
        assert!(has(r"event: endpoint\ndata: ", "event: endpoint", None));
        assert!(!has("send ping, then wait", "then wait", Some(Position::Listed)));
    }

    #[test]
    fn splits_identifiers_of_any_casing() {
        assert_eq!(Words::of("runSSEServer__now").0, " run sse server now ");
        assert!(Words::of("serverCapabilities").have("server capabilit*"));
        assert!(!has_word("classes", &["sse".to_owned()]));
    }
}
