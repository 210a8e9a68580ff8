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
    /// Whether those names mean it only in a package that depends on it.
    pub ambiguous_import: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// An import of an SDK, or a wire string that only MCP has.
    Sure,
    /// A method that gives away an SDK's object, or a suppression comment.
    Likely,
}

/// A library of which MCP is a small part.
#[derive(Debug)]
pub struct Framework {
    /// In the registry.
    pub names: Vec<String>,
    pub modules: Vec<String>,
    /// The texts that give that part away, as `mcp_server` does for `gradio`. Empty if it has a module of its own.
    pub signs: Vec<String>,
}

impl Framework {
    fn has_sign(&self, text: &str) -> bool {
        self.signs.iter().any(|sign| text.contains(sign))
    }
}

#[derive(Debug)]
pub struct Keywords {
    any: Regex,
    sure: Regex,
    frameworks: Vec<Framework>,
    /// Finds the signs of all frameworks in one pass.
    any_sign: Option<Regex>,
}

fn any_of(patterns: &[String]) -> Regex {
    Regex::new(&patterns.join("|")).expect("the keywords are escaped")
}

impl Keywords {
    /// Takes regular expressions.
    pub fn new(sure: &[String], likely: &[String]) -> Self {
        Self { any: any_of(&[sure, likely].concat()), sure: any_of(sure), frameworks: Vec::new(), any_sign: None }
    }

    pub fn with_frameworks(self, frameworks: Vec<Framework>) -> Self {
        let signs: Vec<_> = frameworks.iter().flat_map(|it| &it.signs).map(|sign| regex::escape(sign)).collect();
        Self { frameworks, any_sign: (!signs.is_empty()).then(|| any_of(&signs)), ..self }
    }

    /// The framework that has this name in the registry.
    pub fn framework(&self, name: &str) -> Option<&Framework> {
        self.frameworks.iter().find(|framework| framework.names.iter().any(|own| own == name))
    }

    pub fn find(&self, text: &str) -> Option<Sign> {
        let is_used = |it: &Framework| it.has_sign(text) && it.modules.iter().any(|module| text.contains(module));
        if self.any_sign.as_ref().is_some_and(|signs| signs.is_match(text)) && self.frameworks.iter().any(is_used) {
            return Some(Sign::Sure);
        }
        self.any.is_match(text).then(|| if self.sure.is_match(text) { Sign::Sure } else { Sign::Likely })
    }
}
