//! Finds the containers that are keyed by a session.

use std::collections::BTreeMap;

use super::state::{all_writes, hit};
use super::writes::Write;
use crate::resolve::Holder;
use crate::rules::search::Search;
use crate::rules::words::has_word;
use crate::rules::{Confidence, Hit, Matcher};
use crate::syntax::{Kind, Node, Slot};

/// In a large program a string that is formatted and stored here and there ends up everywhere. Real keys took up to 5.
const MAX_KEY_DISTANCE: usize = 7;

/// Containers whose key has one of the matcher's origins.
pub fn containers<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>) -> Vec<Hit<'a>> {
    let program = search.program;
    let meaning = |key: Node<'a>| {
        let inherited =
            program.objects(key).filter(|object| object.kind().is_class()).flat_map(|class| program.inherited(class));
        let is_wanted = |&symbol: &_| matcher.origin.contains(&search.symbols.meaning(symbol).path);
        let own =
            program.symbols(key).filter(is_wanted).filter(|&symbol| program.distance(key, symbol) <= MAX_KEY_DISTANCE);
        let mut meanings = own.chain(inherited).map(|symbol| search.symbols.meaning(symbol));
        meanings.find(|meaning| matcher.origin.contains(&meaning.path))
    };
    let is_keyed = |write: &Write<'a>| {
        // A line of text that mentions the session is no key.
        write.key.is_some_and(|key| {
            meaning(key).is_some() && !(write.is_unkeyed(search.catalog) && key.kind() == Kind::Template)
        })
    };
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for write in all_writes(search).filter(is_keyed) {
        let mut holders = program.holders(write.container);
        // A list of constants may be copied into a container, but is none itself.
        let is_filled = |value: Node| value.kind() == Kind::List && value.children().next().is_some();
        holders.retain(|holder| !holder.declared.statement().child(Slot::Value).is_some_and(is_filled));
        // A container that is made only to be passed to a call does not outlast it.
        let is_made = |source: &Node| {
            matches!(source.kind(), Kind::Call | Kind::Record | Kind::List) && source.slot() == Slot::Argument
        };
        if holders.is_empty() && program.sources(write.container).iter().all(is_made) {
            continue;
        }
        // What a function makes and fills itself is gone when it returns, unless it is a store's client.
        let is_temporary = |holder: &Holder| {
            holder.declared.kind() == Kind::Declare && holder.declared.function() == write.site.function()
        };
        let is_store = write.site.kind() == Kind::Call
            && !write.is_unkeyed(search.catalog)
            && write.key.is_some_and(|key| key.kind() == Kind::Template);
        let lasting =
            holders.iter().filter(|holder| is_store || !is_temporary(holder) || write.site.function().is_none());
        let places: Vec<_> =
            if holders.is_empty() { vec![write.container] } else { lasting.map(|holder| holder.declared).collect() };
        places.into_iter().for_each(|place| found.entry(place).or_default().push(write));
    }
    let found = found.into_iter().filter_map(|(place, writes)| {
        let key = writes.iter().find_map(|write| write.key)?;
        let mut hit = hit(matcher, search, place, key.text(), &writes)?;
        let meaning = meaning(key)?;
        hit.package = meaning.package;
        hit.confidence = if meaning.guessed { Confidence::Medium } else { hit.confidence };
        let is_held = |text: &str| has_word(text, &matcher.holding);
        let values = writes.iter().filter_map(|write| write.value).flat_map(|value| program.upstream(value));
        let holds = matcher.holding.is_empty()
            || hit.container.as_ref().is_some_and(|container| is_held(&container.holds))
            || values
                .flat_map(|value| std::iter::once(value).chain(value.all(Slot::Item)))
                .any(|part| matches!(part.kind(), Kind::Call | Kind::Entry) && is_held(part.head_name()));
        holds.then_some(hit)
    });
    found.collect()
}
