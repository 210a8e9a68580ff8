//! Finds what a server remembers between requests: by session, in a per-session object, or in the process.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::writes::{Write, write_at};
use crate::resolve::Holder;
use crate::rules::position::has_word;
use crate::rules::search::Search;
use crate::rules::{Confidence, Container, Hit, Matcher};
use crate::syntax::{Kind, Node, Slot};

/// How many calls deep a factory's or a handler's work is followed.
const CALL_DEPTH: usize = 3;
/// How many handlers are compared for the state that they share.
const MAX_HANDLERS: usize = 200;

/// In a large program a string that is formatted and stored here and there ends up everywhere. Real keys took up to 5.
const MAX_KEY_DISTANCE: usize = 7;

fn all_writes<'a>(search: &Search<'_, 'a>) -> impl Iterator<Item = Write<'a>> {
    search.program.nodes().filter_map(|node| write_at(node, search.catalog))
}

fn by_holder<'a>(
    search: &Search<'_, 'a>,
    writes: impl Iterator<Item = Write<'a>>,
) -> BTreeMap<Holder<'a>, Vec<Write<'a>>> {
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for write in writes {
        let is_replaced = write.container == write.site;
        let holders =
            if is_replaced { search.program.own_holders(write.site) } else { search.program.holders(write.container) };
        // A string or a number is changed only by replacing it.
        let is_literal = |value: Node| matches!(value.kind(), Kind::String | Kind::Number);
        let is_changed =
            |holder: &Holder| is_replaced || !holder.declared.statement().child(Slot::Value).is_some_and(is_literal);
        holders.into_iter().filter(is_changed).for_each(|holder| found.entry(holder).or_default().push(write));
    }
    found
}

/// The declared type of what a container holds, or else the first value that is put into it.
fn contents<'a>(search: &Search<'_, 'a>, declared: Node<'a>, writes: &[Write<'a>]) -> &'a str {
    let annotation = declared.parent().and_then(|binding| binding.child(Slot::Type));
    let is_map = |part: &Node| part.kind() == Kind::Index && search.catalog.idioms.map_types.has(part.head_name());
    let held =
        annotation.map(|whole| whole.subtree().find(is_map).and_then(|map| map.all(Slot::Key).nth(1)).unwrap_or(whole));
    held.or_else(|| writes.iter().find_map(|write| write.value.or(write.key))).map_or("", Node::text)
}

fn hit<'a>(
    matcher: &'static Matcher,
    search: &Search<'_, 'a>,
    at: Node<'a>,
    key: &str,
    writes: &[Write<'a>],
) -> Option<Hit<'a>> {
    // The field of a tuple struct has no name of its own.
    let declared = at;
    let at = at.class().filter(|_| at.span().is_empty()).unwrap_or(at);
    let name = if at.name().is_empty() { at.text() } else { at.name() };
    let (holds, writes) =
        (contents(search, declared, writes).to_owned(), writes.iter().map(|write| write.site).collect());
    let container = Container { name: name.to_owned(), key: key.to_owned(), holds, writes };
    Some(Hit { detail: key.to_owned(), container: Some(Box::new(container)), ..search.unresolved(at, matcher)? })
}

/// Containers whose key has one of the matcher's origins.
pub fn keyed<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>) -> Vec<Hit<'a>> {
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
        let holders = program.holders(write.container);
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

fn is_refilled(search: &Search, holder: Holder) -> bool {
    let annotation = holder.declared.parent().and_then(|binding| binding.child(Slot::Type)).map_or("", Node::text);
    [holder.declared.name(), annotation].iter().any(|name| has_word(name, &search.catalog.spellings.refilled_words))
}

/// What a per-session factory makes, and code that runs later changes.
pub fn of_factories<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>, factories: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let program = search.program;
    let starts: Vec<_> =
        factories.iter().filter_map(|factory| factory.value).flat_map(|given| program.functions(given)).collect();
    let mut making: FxHashSet<_> = starts.iter().copied().collect();
    for _ in 0..CALL_DEPTH {
        let own_code = making
            .iter()
            .flat_map(|&function| function.subtree().filter(move |node| node.function() == Some(function)));
        let callees: Vec<_> =
            own_code.filter(|node| node.kind() == Kind::Call).flat_map(|call| program.callees(call)).collect();
        making.extend(callees.into_iter().filter(|callee| callee.kind().is_function()));
    }
    let is_made = |node: Node<'a>| node.function().is_some_and(|function| making.contains(&function));
    let is_fresh = |holder: &Holder<'a>| {
        if !holder.owner.kind().is_class() {
            let is_local =
                holder.declared.kind() == Kind::Declare && holder.declared.statement().kind() == Kind::Binding;
            return is_local
                && holder
                    .declared
                    .function()
                    .is_some_and(|function| making.contains(&function) && makes_server(function, &starts, search));
        }
        let annotation = holder.declared.parent().and_then(|binding| binding.child(Slot::Type)).map_or("", Node::text);
        let values: Vec<_> = program.settings(*holder).into_iter().filter(|setting| is_made(setting.site)).collect();
        let is_defaulted = |call: Node<'a>| {
            call.head_name() == "default"
                && call.receiver().is_some_and(|class| program.objects(class).any(|it| it == holder.owner))
        };
        let is_new = if values.is_empty() {
            making.iter().flat_map(|function| function.subtree()).any(is_defaulted)
        } else {
            values.iter().any(|setting| program.sources(setting.value).into_iter().all(is_made))
        };
        is_new && search.catalog.spellings.cell_types.iter().any(|cell| annotation.contains(cell))
    };
    let later = all_writes(search).filter(|write| !is_made(write.site));
    let changed =
        by_holder(search, later).into_iter().filter(|(holder, _)| is_fresh(holder) && !is_refilled(search, *holder));
    let package = factories.first().and_then(|factory| factory.package);
    changed
        .filter_map(|(holder, writes)| Some(Hit { package, ..hit(matcher, search, holder.declared, "", &writes)? }))
        .collect()
}

/// Whether a function is a factory, or returns what one returns.
fn makes_server<'a>(function: Node<'a>, factories: &[Node<'a>], search: &Search<'_, 'a>) -> bool {
    let results = |function: Node<'a>| search.program.results(function).collect::<Vec<_>>();
    let own = results(function);
    factories.iter().any(|&factory| factory == function || results(factory).iter().any(|symbol| own.contains(symbol)))
}

/// Variables and shared fields that one handler changes and another reads.
pub fn of_process<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>, handlers: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let program = search.program;
    let mut starts: Vec<_> = handlers.iter().map(|handler| handler.extent).collect();
    program.note_bound(starts.len() > MAX_HANDLERS);
    starts.truncate(MAX_HANDLERS);
    let work: Vec<_> = starts.iter().map(|&handler| program.reached_from([handler], CALL_DEPTH - 1)).collect();
    let handlers_of = |node: Node<'a>| {
        let around: Vec<_> = node.upward().filter(|outer| outer.kind().is_function()).collect();
        (0..work.len())
            .filter(|&at| starts[at].contains(node) || around.iter().any(|function| work[at].contains(function)))
            .collect::<Vec<_>>()
    };
    let handler_classes: FxHashSet<_> = starts
        .iter()
        .filter_map(|handler| handler.class())
        .flat_map(|block| block.all(Slot::Target).flat_map(|target| program.objects(target)).chain([block]))
        .collect();
    let is_shared =
        |holder: &Holder<'a>| holder.owner.kind() == Kind::Module || handler_classes.contains(&holder.owner);
    let writes = all_writes(search).filter(|write| !handlers_of(write.site).is_empty());
    let mut changed = by_holder(search, writes);
    changed.retain(|holder, _| is_shared(holder) && !is_refilled(search, *holder));
    let names: FxHashSet<_> = changed.keys().map(|holder| holder.declared.name()).collect();
    let mut mentions = BTreeMap::<_, Vec<_>>::new();
    for node in program.nodes() {
        if matches!(node.kind(), Kind::Name | Kind::Member) && names.contains(node.name()) {
            program.holders(node).into_iter().for_each(|holder| mentions.entry(holder).or_default().push(node));
        }
    }
    let found = changed.into_iter().filter_map(|(holder, writes)| {
        let is_read = |mention: &&Node<'a>| writes.iter().all(|write| !write.container.contains(**mention));
        let reads: Vec<_> = mentions.get(&holder)?.iter().filter(is_read).copied().collect();
        // A function that looks before it writes fills a cache, which another replica fills as well.
        let is_blind = |write: &&Write<'a>| {
            let adds = write.site.kind() != Kind::Call || write.key.is_some();
            adds && reads.iter().all(|read| read.function() != write.site.function() || *read > write.site)
        };
        let writers: Vec<_> = writes.iter().filter(is_blind).flat_map(|write| handlers_of(write.site)).collect();
        // One handler may serve several tools, each in a branch of its own.
        let branch =
            |node: Node<'a>| node.upward().find(|outer| outer.slot() == Slot::Then || outer.kind() == Kind::Arm);
        let is_apart =
            |read: Node<'a>| writes.iter().all(|write| branch(write.site).is_some_and(|branch| !branch.contains(read)));
        let is_read_elsewhere = reads
            .iter()
            .any(|&read| handlers_of(read).iter().any(|reader| !writers.contains(reader) || is_apart(read)));
        (!writers.is_empty() && is_read_elsewhere).then(|| hit(matcher, search, holder.declared, "", &writes))?
    });
    found.collect()
}
