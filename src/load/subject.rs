//! What the loader is told to look for. It knows no SDK and no rule itself.

use regex::Regex;

use crate::model::Language;

pub trait Subject: Sync {
    /// The words without which a file cannot be where a finding starts.
    fn keywords(&self, language: Language) -> &Keywords;
    fn sdks(&self, language: Language) -> Vec<Sdk<'_>>;
    /// Whether a registry's name is an SDK's.
    fn is_sdk(&self, language: Language, name: &str) -> bool;
    /// Whether values may pass through this library unchanged, as they do through `typing`.
    fn is_neutral(&self, module: &str) -> bool;
}

/// A library whose imports are not followed into files, because the caller has a model of it.
pub struct Sdk<'s> {
    /// The caller's own number for it.
    pub id: usize,
    /// Its number for a legacy version that is required beside a modern one.
    pub old_copy_id: usize,
    /// The first version that is not legacy.
    pub modern_from: Option<&'s str>,
    /// In the registry.
    pub name: &'s str,
    /// The modules by which code imports it. There is at least one.
    pub modules: &'s [String],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// An import of an SDK, or a wire string that only MCP has.
    Sure,
    /// A method that gives away an SDK's object, or a suppression comment.
    Likely,
}

#[derive(Debug)]
pub struct Keywords {
    any: Regex,
    sure: Regex,
}

fn any_of(patterns: &[String]) -> Regex {
    Regex::new(&patterns.join("|")).expect("the keywords are escaped")
}

impl Keywords {
    /// Takes regular expressions.
    pub fn new(sure: &[String], likely: &[String]) -> Self {
        Self { any: any_of(&[sure, likely].concat()), sure: any_of(sure) }
    }

    pub fn find(&self, text: &str) -> Option<Sign> {
        let first = self.any.find(text)?;
        Some(if self.sure.is_match_at(text, first.start()) { Sign::Sure } else { Sign::Likely })
    }
}
