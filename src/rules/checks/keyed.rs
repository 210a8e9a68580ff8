//! Finds the containers that are keyed by a session.

use std::collections::BTreeMap;

use super::state::{all_writes, hit};
use super::writes::{Write, lookup_at};
use crate::analysis::Holder;
use crate::rules::search::Search;
use crate::rules::symbols::Meaning;
use crate::rules::words::has_word;
use crate::rules::{Confidence, Container, Hit, Matcher};
use crate::syntax::{Kind, Node, Slot};

/// In a large program a string that is formatted and stored here and there ends up everywhere. Real keys took up to 5.
const MAX_KEY_DISTANCE: usize = 7;

struct Keyed<'k, 'a> {
    matcher: &'static Matcher,
    search: &'k Search<'k, 'a>,
}

/// The writes to each container, by its declaration, and what makes it a session's.
type Found<'k, 'a> = BTreeMap<Node<'a>, (&'k Meaning, Vec<Write<'a>>)>;

/// Containers whose key has one of the matcher's origins.
pub fn containers<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>) -> Vec<Hit<'a>> {
    let keyed = Keyed { matcher, search };
    let mut found = keyed.written(|write| keyed.origin_of(write.key?));
    keyed.add_looked_up(&mut found);
    keyed.hits(found)
}

/// Containers that keep a value with one of the matcher's origins, under any key.
pub fn of_values<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>) -> Vec<Hit<'a>> {
    let keyed = Keyed { matcher, search };
    keyed.hits(keyed.written(|write| {
        let value = write.value.filter(|_| is_computed(write))?;
        let entries = value.all(Slot::Item).map(Node::unnamed);
        std::iter::once(value).chain(entries).find_map(|part| keyed.origin_of(part))
    }))
}

/// Whether a write picks its key as it runs, and does not set a field by name.
fn is_computed(write: &Write) -> bool {
    write.key.is_some_and(|key| !matches!(key.kind(), Kind::String | Kind::Number))
}

impl<'k, 'a> Keyed<'k, 'a> {
    fn origin_of(&self, node: Node<'a>) -> Option<&'k Meaning> {
        let Search { program, symbols, .. } = *self.search;
        let is_wanted = |&symbol: &_| self.matcher.origin.contains(&symbols.meaning(symbol).path);
        let is_near = |&symbol: &_| program.distance(node, symbol) <= MAX_KEY_DISTANCE;
        let classes = program.objects(node).filter(|object| object.kind().is_class());
        let inherited = classes.flat_map(|class| program.inherited(class)).filter(is_wanted);
        program.symbols(node).filter(is_wanted).filter(is_near).chain(inherited).next().map(|it| symbols.meaning(it))
    }

    fn written(&self, origin: impl Fn(&Write<'a>) -> Option<&'k Meaning>) -> Found<'k, 'a> {
        // A line of text that mentions the session is no key.
        let is_text = |write: &Write| {
            write.is_unkeyed(self.search.catalog) && write.key.is_some_and(|key| key.kind() == Kind::Template)
        };
        let mut found = Found::new();
        for write in all_writes(self.search).filter(|write| !is_text(write)) {
            let Some(meaning) = origin(&write) else { continue };
            for place in self.places(write) {
                found.entry(place).or_insert((meaning, Vec::new())).1.push(write);
            }
        }
        found
    }

    /// A table that makes up the id when it adds an entry is known by the lookups that come later.
    fn add_looked_up(&self, found: &mut Found<'k, 'a>) {
        let Search { program, catalog, .. } = *self.search;
        let mut asked = BTreeMap::new();
        for (container, key) in program.nodes().filter_map(|node| lookup_at(node, catalog)) {
            let Some(meaning) = self.origin_of(key) else { continue };
            let lasts = |holder: &Holder| holder.owner.kind() == Kind::Module || holder.owner.kind().is_class();
            let places = program.holders(container).into_iter().filter(lasts).map(|holder| holder.declared);
            asked.extend(places.filter(|place| !found.contains_key(place)).map(|place| (place, meaning)));
        }
        for write in all_writes(self.search).take_while(|_| !asked.is_empty()).filter(is_computed) {
            for (place, &meaning) in self.places(write).iter().filter_map(|place| asked.get_key_value(place)) {
                found.entry(*place).or_insert((meaning, Vec::new())).1.push(write);
            }
        }
    }

    /// The declarations of the lasting containers that a write changes, or else the container's own expression.
    fn places(&self, write: Write<'a>) -> Vec<Node<'a>> {
        let program = self.search.program;
        let mut holders = program.holders(write.container);
        // A list of constants may be copied into a container, but is none itself.
        let is_filled = |value: Node| value.kind() == Kind::List && value.children().next().is_some();
        holders.retain(|holder| !holder.declared.statement().child(Slot::Value).is_some_and(is_filled));
        if holders.is_empty() {
            // A container that is made only to be passed to a call does not outlast it.
            let is_made = |source: &Node| {
                matches!(source.kind(), Kind::Call | Kind::Record | Kind::List) && source.slot() == Slot::Argument
            };
            return Vec::from_iter((!program.sources(write.container).iter().all(is_made)).then_some(write.container));
        }
        // What a function makes and fills itself is gone when it returns, unless it is a store's client.
        let is_temporary = |holder: &Holder| {
            holder.declared.kind() == Kind::Declare && holder.declared.function() == write.site.function()
        };
        let is_store = write.site.kind() == Kind::Call
            && !write.is_unkeyed(self.search.catalog)
            && write.key.is_some_and(|key| key.kind() == Kind::Template);
        holders.retain(|holder| is_store || !is_temporary(holder) || write.site.function().is_none());
        holders.into_iter().map(|holder| holder.declared).collect()
    }

    fn hits(&self, found: Found<'k, 'a>) -> Vec<Hit<'a>> {
        let Self { matcher, search } = *self;
        let found = found.into_iter().filter_map(|(place, (meaning, writes))| {
            let key = writes.iter().find_map(|write| write.key)?;
            let mut hit = hit(matcher, search, place, key.text(), &writes)?;
            hit.package = meaning.package;
            hit.confidence = if meaning.guessed { Confidence::Medium } else { hit.confidence };
            let is_held = |text: &str| has_word(text, &matcher.holding);
            let values = writes.iter().filter_map(|write| write.value).flat_map(|it| search.program.upstream(it));
            let is_known = |it: &Container| is_held(&it.holds) || has_word(&it.name, &matcher.words);
            let holds = matcher.holding.is_empty()
                || hit.container.as_deref().is_some_and(is_known)
                || values
                    .flat_map(|value| std::iter::once(value).chain(value.all(Slot::Item)))
                    .any(|part| matches!(part.kind(), Kind::Call | Kind::Entry) && is_held(part.head_name()));
            holds.then_some(hit)
        });
        found.collect()
    }
}
