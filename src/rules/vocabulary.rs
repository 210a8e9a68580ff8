//! Every name and string that the rule files mention, indexed for the search.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::pattern::{PatternMap, last_name};
use super::{Matcher, Sdk};
use crate::analysis::Names;

/// The keys of `[spellings]` in `rules/shared/idioms.toml`, which explains each.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spellings {
    pub prose_calls: Names,
    pub refusals: Names,
    pub getters: Names,
    pub message_keys: Names,
    pub messaging_words: Vec<String>,
    pub registering_words: Vec<String>,
    pub get_routes: Names,
    pub get_handlers: Names,
    pub call_methods: Names,
    pub mutators: Names,
    pub setters: Names,
    pub list_types: Names,
    pub cell_types: Vec<String>,
    pub refilled_words: Vec<String>,
    pub foreign_sdks: Vec<String>,
}

/// How code touches a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    Call,
    Use,
    Extend,
    Define,
    Annotation,
}

/// An origin, and the position of the SDK that says so.
pub type Yield = (usize, String);

#[derive(Debug, Default)]
pub struct Vocabulary {
    /// Matchers by id.
    pub symbols: PatternMap<(Touch, usize)>,
    pub imports: Vec<(String, usize)>,
    /// In lower case.
    pub texts: FxHashMap<String, Vec<usize>>,
    pub keys: FxHashMap<String, Vec<usize>>,
    /// By their last name.
    pub words: FxHashMap<String, Vec<usize>>,
    pub member_yields: PatternMap<Yield>,
    pub call_yields: PatternMap<Yield>,
    /// The positions of an SDK and of one of its callbacks.
    pub callbacks: PatternMap<(usize, usize)>,
    /// Every name in a pattern.
    pub names: FxHashSet<String>,
}

impl Vocabulary {
    pub fn new(sdks: &[Sdk], matchers: &[Matcher]) -> Self {
        let mut vocabulary = Self::default();
        sdks.iter().enumerate().for_each(|(position, sdk)| vocabulary.add_sdk(position, sdk));
        matchers.iter().for_each(|matcher| vocabulary.add_matcher(matcher));
        vocabulary
    }

    fn learn(&mut self, pattern: &str) {
        self.names.extend(pattern.split(['.', '<', '>']).map(str::to_owned));
    }

    fn add_sdk(&mut self, position: usize, sdk: &Sdk) {
        for (origin, patterns) in &sdk.origins {
            for pattern in patterns.iter() {
                let (yields, pattern) = match pattern.strip_suffix("()") {
                    Some(callee) => (&mut self.call_yields, callee),
                    None => (&mut self.member_yields, &**pattern),
                };
                yields.insert(pattern, (position, format!("${origin}")));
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

    fn add_matcher(&mut self, matcher: &Matcher) {
        let Matcher { call, uses, extend, define, annotation, .. } = matcher;
        let touches = [Touch::Call, Touch::Use, Touch::Extend, Touch::Define, Touch::Annotation];
        for (touch, patterns) in touches.into_iter().zip([call, uses, extend, define, annotation]) {
            for pattern in patterns.iter() {
                self.symbols.insert(pattern, (touch, matcher.id));
                self.learn(pattern);
            }
        }
        matcher.import.iter().for_each(|module| self.learn(module));
        self.imports.extend(matcher.import.iter().map(|module| (module.clone(), matcher.id)));
        matcher.text.iter().for_each(|text| self.texts.entry(text.to_lowercase()).or_default().push(matcher.id));
        matcher.key.iter().for_each(|key| self.keys.entry(key.clone()).or_default().push(matcher.id));
        matcher.word.iter().for_each(|word| self.words.entry(last_name(word).to_owned()).or_default().push(matcher.id));
    }
}
