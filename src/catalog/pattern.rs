//! The dotted names by which rule files speak of an SDK's symbols.
//!
//! `Client` and `client.Client` match any path that ends so. `$server` is a name under `[types]`, `$server.ping` its member, and
//! `$server.*` any member. `a.{b,c}` is short for `a.b` and `a.c`.

use rustc_hash::FxHashMap;
use serde::Deserialize;

/// One string or a list of them, with the braces expanded.
#[derive(Default, Deserialize)]
#[serde(from = "OneOrMany")]
pub struct Patterns(Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

impl Patterns {
    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|own| own == name)
    }
}

impl std::fmt::Debug for Patterns {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl From<OneOrMany> for Patterns {
    fn from(written: OneOrMany) -> Self {
        match written {
            OneOrMany::One(pattern) => Self(expand(pattern)),
            OneOrMany::Many(patterns) => patterns.into(),
        }
    }
}

impl From<Vec<String>> for Patterns {
    fn from(written: Vec<String>) -> Self {
        Self(written.into_iter().flat_map(expand).collect())
    }
}

fn expand(pattern: String) -> Vec<String> {
    let parts = pattern.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    match parts {
        Some((head, (choices, tail))) => {
            choices.split(',').flat_map(|one| expand([head, one.trim(), tail].concat())).collect()
        }
        None => vec![pattern],
    }
}

impl std::ops::Deref for Patterns {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

pub fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

fn ends_with(path: &str, names: &str) -> bool {
    // A member of a `$type` is never a library's own name.
    path == names || !path.starts_with('$') && path.strip_suffix(names).is_some_and(|before| before.ends_with('.'))
}

/// Patterns, each with what it stands for, found by their last name.
#[derive(Debug)]
pub struct PatternMap<T> {
    by_last_name: FxHashMap<String, Vec<(String, T)>>,
    /// Those that end in `.*`, without it.
    by_owner: FxHashMap<String, Vec<(String, T)>>,
}

impl<T> Default for PatternMap<T> {
    fn default() -> Self {
        Self { by_last_name: FxHashMap::default(), by_owner: FxHashMap::default() }
    }
}

impl<T> PatternMap<T> {
    pub fn insert(&mut self, pattern: &str, meaning: T) {
        let (map, names) = match pattern.strip_suffix(".*") {
            Some(owner) => (&mut self.by_owner, owner),
            None => (&mut self.by_last_name, pattern),
        };
        map.entry(last_name(names).to_owned()).or_default().push((names.to_owned(), meaning));
    }

    pub fn get<'m>(&'m self, path: &str) -> impl Iterator<Item = &'m T> {
        let owner = path.rsplit_once('.').map_or("", |(owner, _)| owner);
        [(&self.by_last_name, path), (&self.by_owner, owner)].into_iter().flat_map(|(map, path)| {
            let candidates = map.get(last_name(path)).into_iter().flatten();
            candidates.filter(move |(names, _)| ends_with(path, names)).map(|(_, meaning)| meaning)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_whole_names_from_the_end() {
        let mut map = PatternMap::default();
        for pattern in Patterns::from(vec!["{client.Client,$server.ping}".to_owned(), "Sse.*".to_owned()]).iter() {
            map.insert(pattern, ());
        }
        let matches = |path| map.get(path).next().is_some();
        assert!(matches("sdk.client.Client") && matches("$server.ping") && matches("sdk.Sse.serve"));
        assert!(!matches("sdk.myclient.Client") && !matches("$client.ping") && !matches("sdk.Sse"));
        assert!(!matches("$server.client.Client"));
    }
}
