//! The words without which a file cannot be where a finding starts. They come from the rules.

use regex::Regex;

use super::Catalog;
use super::conditions::COMPANY;
use crate::project::Language;
use crate::syntax;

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
    pub(super) fn new(catalog: &Catalog, language: Language) -> Self {
        let packages = catalog.package_ids().filter(|&id| catalog.language(id) == language);
        let imports = packages
            .flat_map(|id| catalog.package(id).imports())
            .flat_map(|module| syntax::import_spellings(language, module));
        let company = catalog.matchers.iter().filter(|matcher| matcher.name == COMPANY && matcher.near.is_empty());
        // A header may be in any case, and a method may not.
        let wire = company.flat_map(|matcher| matcher.text.iter()).map(|text| match text.contains('/') {
            true => regex::escape(text),
            false => format!("(?i-u:{})", regex::escape(text)),
        });
        let sure: Vec<_> = imports.map(|text| regex::escape(&text)).chain(wire).collect();
        let sdks = catalog.sdks.iter().filter(|sdk| sdk.language == language);
        let likely = sdks.flat_map(|sdk| sdk.guess.values().flatten()).map(|method| format!(r"{method}(?-u:\b)"));
        let texts = catalog.matchers.iter().filter(|matcher| matcher.keyword).flat_map(|matcher| matcher.text.iter());
        let likely = likely.chain(texts.map(|text| regex::escape(text)));
        // A suppression comment is reported if nothing is left for it to suppress.
        let likely = likely.chain([concat!(env!("CARGO_PKG_NAME"), ":").to_owned()]);
        Self { any: any_of(&sure.iter().cloned().chain(likely).collect::<Vec<_>>()), sure: any_of(&sure) }
    }

    pub fn find(&self, text: &str) -> Option<Sign> {
        let first = self.any.find(text)?;
        Some(if self.sure.is_match_at(text, first.start()) { Sign::Sure } else { Sign::Likely })
    }
}
