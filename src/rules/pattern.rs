//! The dotted names by which rule files speak of an SDK's symbols.
//!
//! `Client` and `client.Client` match any path that ends so. `$server` is an origin, `$server.ping` its member, and
//! `$server.*` any member. `a.{b,c}` is short for `a.b` and `a.c`.

use rustc_hash::FxHashMap;
use serde::Deserialize;

#[derive(Debug, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Patterns(Vec<String>);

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
    // A member of an origin is never a library's own name.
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
