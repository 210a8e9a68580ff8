//! Adds the missing headers to a literal list.

use crate::audit::analysis::Analysis;
use crate::catalog::AddHeaders;
use crate::facts::Hit;
use crate::project::Language;
use crate::syntax::rewrite::{self, ItemForm, Splice};
use crate::syntax::{Kind, Node};

/// The literal that the hit's list comes from, and what to add to it.
pub fn add<'a>(spec: &AddHeaders, hit: &Hit<'a>, analysis: &Analysis<'_, 'a>) -> Option<(Node<'a>, Vec<Splice>)> {
    let (given, language) = (hit.value?, analysis.package.language);
    let [literal] = analysis.program.sources(given)[..] else { return None };
    let is_lower = |name: &str| !name.contains(char::is_uppercase);
    let strings = || literal.subtree().filter(|node| node.kind() == Kind::String);
    let all_lower = strings().all(|string| is_lower(string.name()));
    let splices = match literal.kind() {
        Kind::List if rewrite::is_growable(language, literal, hit.node) => {
            let (form, needs_lower) = match literal.children().filter_map(ItemForm::of).last() {
                // A constructor such as `from_static` panics on a capital.
                Some((form, name)) => (form, language == Language::Rust && is_lower(name)),
                None if language == Language::Rust => (like_constants(spec, literal, analysis)?, true),
                None => return None,
            };
            let items: Vec<_> = missing(hit, all_lower || needs_lower).iter().map(|name| form.spell(name)).collect();
            rewrite::append_items(literal, &items)?
        }
        Kind::String | Kind::Template => {
            let is_joined = |part: Node| part.kind() == Kind::String && !part.name().contains(['{', '%']);
            // A lone name may be a constant with other uses, or an option that takes no commas.
            let takes_commas = language == Language::TypeScript || hit.node.text().contains('-');
            let is_list = strings().any(|part| part.name().contains(',')) || given.contains(literal) && takes_commas;
            let last = strings().last().filter(|_| is_list && literal.subtree().skip(1).all(is_joined))?;
            vec![rewrite::append_to_string(last, &missing(hit, all_lower))?]
        }
        _ => return None,
    };
    Some((literal, splices))
}

fn missing(hit: &Hit, in_lower_case: bool) -> Vec<String> {
    let named = hit.detail.split(", ").map(|header| header.trim_matches('`'));
    named.map(|header| if in_lower_case { header.to_lowercase() } else { header.to_owned() }).collect()
}

fn like_constants<'a>(spec: &AddHeaders, list: Node<'a>, analysis: &Analysis<'_, 'a>) -> Option<ItemForm> {
    // The project's own constants may be of any type.
    let is_foreign = |item: &Node<'a>| analysis.program.sources(*item).iter().all(|it| it.kind() != Kind::String);
    let mut constants = list.children().filter(is_foreign);
    constants.find_map(|item| rewrite::item_like_constant(item, &spec.module, &spec.type_name, &spec.constructor))
}
