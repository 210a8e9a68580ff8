//! Finds the clients that try the old protocol first, and tells whether a refusal takes them on to the new one.
//!
//! ```text
//! try: await session.initialize()
//! except MCPError: await session.discover()            taken
//! except TimeoutError: await session.discover()        missed: a refusal comes at once, as another error
//! ```

use rustc_hash::FxHashMap;

use super::code::Code;
use super::hit::Hit;
use super::store::Store;
use crate::analysis::{Closures, Guards, Reach, Signs, exits};
use crate::catalog::FactKind;
use crate::catalog::words::has_word;
use crate::model::Role;
use crate::syntax::{Kind, Node, Slot};

/// A way from a `try` that starts a legacy client to a client that speaks 2026-07-28.
struct Fallback<'a> {
    /// The body of the `try`.
    attempt: Node<'a>,
    /// The newer client, or the name of a function that leads to it.
    site: Node<'a>,
    /// The error without which that is not run, if it is one that no answer raises.
    outage: Option<Node<'a>>,
}

/// Each hit is where the newer client gets its turn. Its code is the first attempt, which only legacy peers get through.
pub fn taken<'a>(code: Code<'_, 'a>, store: &Store<'a>) -> Vec<Hit<'a>> {
    let taken = all(code, store).into_iter().filter(|fallback| fallback.outage.is_none());
    taken.map(|fallback| Hit { extent: fallback.attempt, ..Hit::new(fallback.site) }).collect()
}

/// Each hit is a legacy entry point. Its further code is the newer entry points that only an outage leads to.
pub fn missed<'a>(code: Code<'_, 'a>, store: &Store<'a>) -> Vec<Hit<'a>> {
    let program = code.program;
    let (missed, taken): (Vec<_>, Vec<_>) = all(code, store).into_iter().partition(|it| it.outage.is_some());
    let inside = |handlers: FxHashMap<_, _>| Guards::new(program, Signs { handlers, ..Signs::default() });
    let mut after_outage = inside(missed.iter().map(|it| (it.site, it.attempt)).collect());
    let mut with_fallback = inside(taken.iter().map(|it| (it.attempt, it.site)).collect());
    let newer = entries(store, NEWER).map(|hit| hit.node);
    let untried: Vec<_> = newer.filter(|&entry| !missed.is_empty() && after_outage.of(entry).is_some()).collect();
    let mut found = Vec::new();
    for entry in entries(store, LEGACY).filter(|entry| !missed.is_empty() && with_fallback.of(entry.node).is_none()) {
        let reach = program.reaching([entry.node], usize::MAX, Closures::Entered);
        if let Some(outage) = missed.iter().find(|it| reach.from(it.attempt).is_some()).and_then(|it| it.outage) {
            let (detail, further) = (outage.text().to_owned(), untried.clone());
            found.push(Hit { detail, further, package: entry.package, role: entry.role, ..Hit::new(entry.node) });
        }
    }
    found
}

const LEGACY: &[&str] = &["legacy"];
const NEWER: &[&str] = &["dual", "modern"];

fn entries<'s, 'a>(store: &'s Store<'a>, eras: &'static [&'static str]) -> impl Iterator<Item = &'s Hit<'a>> {
    let all = eras.iter().flat_map(|era| store.hits(FactKind::EntryPoint.of(era)));
    all.filter(|hit| hit.role == Some(Role::Client))
}

fn all<'a>(code: Code<'_, 'a>, store: &Store<'a>) -> Vec<Fallback<'a>> {
    if entries(store, LEGACY).next().is_none() || entries(store, NEWER).next().is_none() {
        return Vec::new();
    }
    let reaching =
        |eras| code.program.reaching(entries(store, eras).map(|hit| hit.node), usize::MAX, Closures::Entered);
    let (legacy, newer) = (reaching(LEGACY), reaching(NEWER));
    let bodies = code.program.nodes().filter(|node| node.kind() == Kind::Try).filter_map(|it| it.child(Slot::Body));
    let attempts = bodies.filter(|&body| legacy.from(body).is_some() && newer.from(body).is_none());
    attempts.flat_map(|attempt| after(code, attempt, &newer)).collect()
}

fn after<'a>(code: Code<'_, 'a>, attempt: Node<'a>, newer: &Reach<'a>) -> Vec<Fallback<'a>> {
    let mut found = Vec::new();
    for catch in attempt.later().filter(|part| part.kind() == Kind::Catch) {
        // After `try: return old()` and `except E: pass`, the rest of the block is the fallback.
        let rest = catch.parent().into_iter().flat_map(Node::later).filter(|_| exits(attempt) && !exits(catch));
        let run: Vec<_> = rest.chain([catch]).collect();
        let mut tested = outage_tests(code, catch);
        for site in newer.sites().filter(|&site| run.iter().any(|code| code.contains(site))) {
            let outage = caught_outage(code, catch).or_else(|| tested.of(site).filter(|&test| catch.contains(test)));
            found.push(Fallback { attempt, site, outage });
        }
    }
    found
}

/// Whether a name is a library's for an error that means that no answer came. The project's own may wrap any.
fn is_outage<'a>(code: Code<'_, 'a>, error: Node<'a>) -> bool {
    matches!(error.kind(), Kind::Name | Kind::Member | Kind::String)
        && has_word(error.head_name(), &code.catalog.spellings.outage_words)
        && code.program.objects(error).next().is_none()
}

/// What a handler catches, if that is only outages: `except (TimeoutError, httpx.ConnectError) as error`.
fn caught_outage<'a>(code: Code<'_, 'a>, catch: Node<'a>) -> Option<Node<'a>> {
    let whole = catch.child(Slot::Condition)?;
    let caught = whole.child(Slot::Value).unwrap_or(whole);
    let is_only_outages = match caught.kind() {
        Kind::List => caught.children().all(|error| is_outage(code, error)),
        _ => is_outage(code, caught),
    };
    is_only_outages.then_some(caught)
}

/// The same where the handler asks itself: `if (!(error instanceof TimeoutError)) throw error`.
fn outage_tests<'p, 'a>(code: Code<'p, 'a>, catch: Node<'a>) -> Guards<'p, 'a> {
    let is_type_test = |call: &Node<'a>| {
        code.catalog.spellings.type_tests.has_call(*call)
            && call.positional().last().is_some_and(|error| is_outage(code, error))
    };
    let values = catch.subtree().filter(|&node| is_outage(code, node)).collect();
    let tests = catch.subtree().filter(is_type_test).collect();
    Guards::new(code.program, Signs { values, tests, ..Signs::default() })
}
