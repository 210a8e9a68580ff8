//! Finds explicit lists of headers that leave some out.

use rustc_hash::FxHashSet;

use crate::analysis::Program;
use crate::syntax::{Kind, Node};

fn letters(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric() || *letter == '*').collect::<String>().to_lowercase()
}

/// Adds the spelling of each item, and says whether that was all of them.
fn collect<'a>(
    program: &Program<'a>,
    list: Node<'a>,
    is_item: bool,
    seen: &mut FxHashSet<Node<'a>>,
    items: &mut Vec<String>,
) -> bool {
    let mut is_whole = true;
    for source in program.sources(list) {
        if !seen.insert(source) {
            continue;
        }
        is_whole &= match source.kind() {
            Kind::String => {
                items.extend(source.name().split(',').map(letters));
                true
            }
            Kind::List | Kind::Template => {
                let parts: Vec<_> = source.children().map(|part| collect(program, part, true, seen, items)).collect();
                parts.into_iter().all(|is_whole| is_whole)
            }
            // A library's constant for one header.
            Kind::Name | Kind::Member
                if is_item
                    && source.name().contains(char::is_uppercase)
                    && !source.name().contains(char::is_lowercase) =>
            {
                items.push(letters(source.name()));
                true
            }
            _ => false,
        };
    }
    is_whole
}

/// Those of `wanted` that a list lacks. None if it has `*`, or if not all of it is known.
pub fn missing<'a, 'w>(program: &Program<'a>, list: Node<'a>, wanted: &'w [String]) -> Vec<&'w String> {
    let mut items = Vec::new();
    let is_whole = collect(program, list, false, &mut FxHashSet::default(), &mut items);
    if !is_whole || items.is_empty() || items.iter().any(|item| item == "*") {
        return Vec::new();
    }
    wanted.iter().filter(|header| items.iter().all(|item| !item.contains(&letters(header)))).collect()
}
