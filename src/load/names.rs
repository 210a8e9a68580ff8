//! Tells whether a name that no model knows is about MCP.

use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;

/// `rules/gaps/names.toml`, which explains the keys.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct McpNames {
    short: String,
    long: Vec<String>,
    look_alikes: Vec<String>,
    companions: Vec<String>,
    sdk_parts: Vec<String>,
    library_words: Vec<String>,
    peer_words: Vec<String>,
    server_signs: Vec<String>,
    #[serde(skip)]
    either_form: OnceLock<Regex>,
}

/// `["mcp", "client", "v2"]` for `MCPClient_v2`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|part| !part.is_empty()) {
        let (letters, mut start) = (part.as_bytes(), 0);
        for at in 1..letters.len() {
            let opens_word = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if letters[at].is_ascii_uppercase() && (letters[at - 1].is_ascii_lowercase() || opens_word) {
                words.push(part[start..at].to_ascii_lowercase());
                start = at;
            }
        }
        words.push(part[start..].to_ascii_lowercase());
    }
    words
}

impl McpNames {
    /// A quick test, which holds for every text with a name that is about MCP.
    pub(super) fn may_occur_in(&self, text: &str) -> bool {
        let compile = || Regex::new(&format!("(?i-u){}|{}", self.short, self.long.join("[-_]?")));
        self.either_form.get_or_init(|| compile().expect("the names are plain words")).is_match(text)
    }

    pub(super) fn is_about_mcp(&self, name: &str) -> bool {
        let is_short = |word: &String| {
            let starts = word.strip_prefix(&self.short).is_some_and(|rest| !rest.starts_with(char::is_numeric));
            (starts || word.ends_with(&self.short)) && !self.look_alikes.contains(word)
        };
        let words = words(name);
        words.iter().any(is_short) || words.concat().contains(&self.long.concat())
    }

    /// Whether it is the protocol's own name, as prose has it: `MCP`.
    pub(super) fn is_prose(&self, name: &str) -> bool {
        name.trim_end_matches('.').split('-').any(|part| part == self.short.to_ascii_uppercase())
    }

    /// Python spells one name `a-b`, `a_b` and `a.b`.
    pub(super) fn is_companion(&self, name: &str) -> bool {
        let name = name.replace(['_', '.'], "-");
        self.companions.iter().any(|companion| name.starts_with(companion))
    }

    pub(super) fn is_sdk_part(&self, name: &str) -> bool {
        self.sdk_parts.contains(&name.replace('_', "-"))
    }

    pub(super) fn names_a_library(&self, name: &str) -> bool {
        words(name).iter().any(|word| self.library_words.contains(word))
    }

    pub(super) fn names_a_peer(&self, name: &str) -> bool {
        words(name).iter().any(|word| self.peer_words.contains(word))
    }

    pub(super) fn shows_a_server(&self, text: &str) -> bool {
        let lower = text.to_ascii_lowercase();
        self.server_signs.iter().any(|sign| lower.contains(sign))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_signs_and_humps() {
        assert_eq!(words("@a/FastMCP-kit.MCPClient_v2"), ["a", "fast", "mcp", "kit", "mcp", "client", "v2"]);
    }
}
