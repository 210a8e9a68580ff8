//! The words without which a file cannot be where a finding starts. They come from the rules.

use super::Catalog;
use super::conditions::COMPANY;
use crate::load::Keywords;
use crate::project::Language;
use crate::syntax;

pub(super) fn of(catalog: &Catalog, language: Language) -> Keywords {
    let packages = catalog.package_ids().filter(|&id| catalog.language(id) == language);
    let imports = packages
        .flat_map(|id| catalog.package(id).imports())
        .flat_map(|module| syntax::import_patterns(language, module));
    let company = catalog.matchers.iter().filter(|matcher| matcher.name == COMPANY && matcher.near.is_empty());
    // A header may be in any case, and a method may not.
    let wire = company.flat_map(|matcher| matcher.text.iter()).map(|text| match text.contains('/') {
        true => regex::escape(text),
        false => format!("(?i-u:{})", regex::escape(text)),
    });
    let sure: Vec<_> = imports.chain(wire).collect();
    let sdks = catalog.sdks.iter().filter(|sdk| sdk.language == language);
    let likely = sdks.flat_map(|sdk| sdk.guess.values().flatten()).map(|method| format!(r"{method}(?-u:\b)"));
    let texts = catalog.matchers.iter().filter(|matcher| matcher.keyword).flat_map(|matcher| matcher.text.iter());
    let likely = likely.chain(texts.map(|text| regex::escape(text)));
    // A suppression comment is reported if nothing is left for it to suppress.
    let likely = likely.chain([concat!(env!("CARGO_PKG_NAME"), ":").to_owned()]);
    Keywords::new(&sure, &likely.collect::<Vec<_>>())
}
