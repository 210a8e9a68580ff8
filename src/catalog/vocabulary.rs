//! Every name and string that the rule files mention, indexed for the search.

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::methods::Methods;
use super::path::ReferenceKind;
use super::pattern::{PatternMap, last_name};
use super::row::Row;
use super::sdk::Sdk;
use super::words::{self, Position};
use crate::analysis::Names;

/// The keys of `[spellings]` in `rules/shared/idioms.toml`, which explains each.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spellings {
    pub prose_calls: Names,
    pub refusals: Names,
    pub getters: Names,
    pub getter_words: Vec<String>,
    pub default_list_words: Vec<String>,
    pub comparisons: Names,
    pub emptiness_tests: Names,
    pub absence_keepers: Names,
    pub type_tests: Names,
    pub parsers: Names,
    pub message_keys: Names,
    pub messaging_words: Vec<String>,
    pub registering_words: Vec<String>,
    pub serving_words: Vec<String>,
    pub get_routes: Names,
    pub get_handlers: Names,
    pub sizes: Names,
    pub body_routes: Names,
    pub bodiless_routes: Names,
    pub mounts: Names,
    pub hooks: Names,
    pub layers: Names,
    pub exact_mounts: Vec<String>,
    pub path_options: Vec<String>,
    pub serving_methods: Names,
    pub body_readers: Names,
    pub serverless_files: Vec<String>,
    pub call_methods: Names,
    pub set_writes: Names,
    pub mutators: Names,
    pub setters: Names,
    pub list_types: Names,
    pub cell_types: Vec<String>,
    pub refilled_words: Vec<String>,
    pub outage_words: Vec<String>,
    pub member_probes: Names,
    pub missing_name_errors: Names,
    pub version_words: Vec<String>,
    pub prose_words: Vec<String>,
    pub pure_calls: Vec<String>,
}

/// The id of a row, and the position of a path in its `at`.
pub type PathId = (usize, usize);

/// The type of value that a name gives.
#[derive(Debug)]
pub struct TypeEdge {
    /// The position of the SDK that says so.
    pub sdk: usize,
    /// With its `$`.
    pub to: String,
}

#[derive(Debug, Default)]
pub struct Vocabulary {
    pub symbols: PatternMap<PathId>,
    pub imports: Vec<PathId>,
    /// In lower case. Every method is here, whether or not a path names it.
    pub literals: FxHashMap<String, Vec<PathId>>,
    pub keys: FxHashMap<String, Vec<PathId>>,
    /// The paths of the form `name a.b`, by their last name.
    pub bare_names: FxHashMap<String, Vec<PathId>>,
    /// The paths of the form `word a b`.
    pub words: Vec<PathId>,
    /// Matches every name that has the words of such a path, and few others.
    word_filter: Option<Regex>,
    pub member_types: PatternMap<TypeEdge>,
    pub call_types: PatternMap<TypeEdge>,
    /// The position of an SDK, and the string that its constant stands for.
    pub constants: PatternMap<(usize, String)>,
    /// The positions of an SDK and of one of its callbacks.
    pub callbacks: PatternMap<(usize, usize)>,
    /// Every name in a pattern.
    pub names: FxHashSet<String>,
}

impl Vocabulary {
    pub fn new(sdks: &[Sdk], rows: &[Row], methods: &Methods) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.literals.extend(methods.all().map(|method| (method.to_lowercase(), Vec::new())));
        for (position, sdk) in sdks.iter().enumerate() {
            vocabulary.add_sdk(position, sdk);
        }
        for row in rows {
            vocabulary.add_row(row);
        }
        let runs =
            vocabulary.words.iter().map(|&(row, index)| regex::escape(rows[row].at[index].name.trim_end_matches('*')));
        let runs: Vec<_> = runs.map(|run| run.replace(' ', "[_/.-]?")).collect();
        vocabulary.word_filter = Regex::new(&format!("(?i-u){}", runs.join("|"))).ok();
        vocabulary
    }

    /// Those of [`Self::literals`] that a literal spells, whole or in a part.
    pub fn words_of(&self, literal: &str) -> Vec<(String, Option<Position>)> {
        words::of_literal(literal, &|word| self.literals.contains_key(word))
    }

    /// A quick test, which holds for every name that one of [`Self::words`] leads to.
    pub fn may_have_words(&self, name: &str) -> bool {
        self.word_filter.as_ref().is_some_and(|filter| filter.is_match(name))
    }

    fn learn(&mut self, pattern: &str) {
        self.names.extend(pattern.split(['.', '<', '>']).map(str::to_owned));
    }

    fn add_sdk(&mut self, position: usize, sdk: &Sdk) {
        for (name, patterns) in &sdk.types {
            for pattern in patterns.iter() {
                let (edges, pattern) = match pattern.strip_suffix("()") {
                    Some(callee) => (&mut self.call_types, callee),
                    None => (&mut self.member_types, &**pattern),
                };
                edges.insert(pattern, TypeEdge { sdk: position, to: format!("${name}") });
                self.learn(pattern);
            }
        }
        for (text, patterns) in &sdk.constants {
            for pattern in patterns.iter() {
                self.constants.insert(pattern, (position, text.clone()));
                self.learn(pattern);
            }
        }
        for (index, callback) in sdk.callbacks.iter().enumerate() {
            for pattern in callback.of.iter() {
                self.callbacks.insert(pattern, (position, index));
                self.learn(pattern);
            }
        }
    }

    fn add_row(&mut self, row: &Row) {
        for (index, path) in row.at.iter().enumerate() {
            let (id, name) = ((row.id, index), &path.name);
            match path.kind {
                ReferenceKind::Literal => self.literals.entry(name.to_lowercase()).or_default().push(id),
                ReferenceKind::Key => self.keys.entry(name.clone()).or_default().push(id),
                ReferenceKind::Name => self.bare_names.entry(last_name(name).to_owned()).or_default().push(id),
                ReferenceKind::Word => self.words.push(id),
                ReferenceKind::Import | ReferenceKind::Module => {
                    self.imports.push(id);
                    self.learn(name);
                }
                _ => {
                    self.symbols.insert(name, id);
                    self.learn(name);
                }
            }
        }
    }
}
