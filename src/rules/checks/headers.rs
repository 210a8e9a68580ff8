//! Finds explicit lists of headers that leave some out.

use rustc_hash::FxHashSet;

use crate::analysis::Program;
use crate::rules::search::Search;
use crate::rules::{Hit, Matcher};
use crate::syntax::{Kind, Node, Slot};

/// How many lists and constants deep a list is followed.
const MAX_DEPTH: usize = 3;

fn letters(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric() || *letter == '*').collect::<String>().to_lowercase()
}

/// Adds the spelling of each item, and says whether that was all of them.
fn collect<'a>(
    program: &Program<'a>,
    list: Node<'a>,
    depth: usize,
    seen: &mut FxHashSet<(Node<'a>, usize)>,
    items: &mut Vec<String>,
) -> bool {
    let mut is_whole = true;
    for source in program.sources(list) {
        if !seen.insert((source, depth)) {
            continue;
        }
        is_whole &= match source.kind() {
            Kind::String => {
                items.extend(source.name().split(',').map(letters));
                true
            }
            Kind::List | Kind::Template if depth < MAX_DEPTH => {
                let parts: Vec<_> =
                    source.children().map(|part| collect(program, part, depth + 1, seen, items)).collect();
                parts.into_iter().all(|is_whole| is_whole)
            }
            // A library's constant for one header.
            Kind::Name | Kind::Member
                if depth > 0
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

/// `settings` are the places that are given a list. A hit stands at its setting, and its value is the list.
pub fn incomplete<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>, settings: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let found = settings.iter().filter_map(|setting| {
        let list = setting.value.or_else(|| setting.node.child(Slot::Argument))?;
        let mut items = Vec::new();
        if !collect(search.program, list, 0, &mut FxHashSet::default(), &mut items)
            || items.iter().any(|item| item == "*")
            || items.is_empty()
        {
            return None;
        }
        let is_listed = |header: &&String| items.iter().any(|item| item.contains(&letters(header)));
        let missing: Vec<_> =
            matcher.needs.iter().filter(|header| !is_listed(header)).map(|header| format!("`{header}`")).collect();
        let hit = search.unresolved(setting.node, matcher).filter(|_| !missing.is_empty())?;
        Some(Hit { value: Some(list), detail: missing.join(", "), ..hit })
    });
    found.collect()
}
