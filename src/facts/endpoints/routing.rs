//! Finds how a server keeps 2026-07-28 requests away from its legacy transport.
//!
//! ```text
//! sessionId || isInitializeRequest(body) ? old(req, res) : modern(req, res)      by a test
//! app.all("/old", old); app.all("/mcp", modern)                                  by a path
//! ```
//!
//! Either counts only if every legacy endpoint is kept apart. A session id alone is no era test: a server that has
//! nothing but `if (sessionId)` refuses a modern client, or serves it without its state.

use std::collections::BTreeSet;

use super::middleware::runs_before;
use super::passing::{Targets, takes_post, verb_signs, with_hints};
use super::route::Route;
use super::ways::{Way, Ways};
use crate::analysis::{Guards, Signs};
use crate::catalog::Fact;
use crate::facts::code::Code;
use crate::facts::eras::registered_as;
use crate::facts::hit::Hit;
use crate::facts::store::Store;
use crate::syntax::{Kind, Node, Slot};

#[derive(Default)]
pub struct Routing<'a> {
    /// The tests that tell the eras apart on the way to the modern endpoint.
    pub tests: Vec<Hit<'a>>,
    /// The routes that only legacy clients are sent to.
    pub routes: Vec<Hit<'a>>,
    /// The modern endpoints, if only legacy requests get to any of them.
    pub unreached: Vec<Hit<'a>>,
}

pub fn find<'a>(code: Code<'_, 'a>, store: &Store<'a>) -> Routing<'a> {
    // A hand-written server tells the eras apart by their methods.
    let of_sdk = |fact| store.hits(fact).filter(|hit| hit.package.is_some()).collect::<Vec<_>>();
    let (legacy, modern) = (of_sdk(Fact::LEGACY_ENDPOINT), of_sdk(Fact::MODERN_ENDPOINT));
    if modern.is_empty() || legacy.is_empty() && store.hits(Fact::LEGACY_HINT).next().is_none() {
        return Routing::default();
    }
    let (mut ways, signs) = (Ways::new(code, store), verb_signs(code));
    let verbs = Guards::new(code.program, signs.clone());
    let all_ways = modern.iter().flat_map(|endpoint| ways.to(endpoint.node));
    let to_modern: Vec<_> = all_ways.filter(|way| takes_post(code, way, &verbs)).collect();
    let hints = Guards::new(code.program, with_hints(store, Signs::default()));
    if !to_modern.is_empty() && to_modern.iter().all(|way| admits_only_legacy(code, way, &hints)) {
        return Routing { unreached: modern.into_iter().cloned().collect(), ..Routing::default() };
    }
    if legacy.is_empty() {
        return Routing::default();
    }

    let all_hints = || store.hits(Fact::LEGACY_HINT).chain(store.hits(Fact::MODERN_HINT));
    let targets = Targets::new(code, all_hints().map(|hint| hint.node));
    let met: BTreeSet<_> = to_modern.iter().flat_map(|way| targets.on(way, |_| false)).collect();
    let mut routing =
        Routing { tests: all_hints().filter(|hint| met.contains(&hint.node)).cloned().collect(), ..Routing::default() };
    let hints_and_verbs = Guards::new(code.program, with_hints(store, signs));
    let is_shared = |route: &&Route<'a>| to_modern.iter().flat_map(|way| &way.routes).any(|it| it.node == route.node);
    for way in legacy.iter().flat_map(|endpoint| ways.to(endpoint.node)) {
        let rivals: Vec<_> = to_modern.iter().filter(|other| takes_requests_of(code, &way, other)).collect();
        // `app.post("/mcp", old)` gets what an earlier route passes on, and hides a later one unless it passes on too.
        let gets_the_rest = !rivals.is_empty() && rivals.iter().all(|other| comes_before(code, other, &way));
        let falls_through = way.functions().any(|function| {
            rivals.iter().any(|other| other.trail.contains(&function)) || !next_uses(code, function).is_empty()
        });
        let is_post = takes_post(code, &way, &verbs);
        let is_kept_apart = match rivals.is_empty() {
            _ if !is_post => true,
            true => !to_modern.is_empty() && serves_the_same(code, store, &modern, &way),
            false if routing.tests.is_empty() => false,
            false => gets_the_rest || falls_through && hints_and_verbs.along(&way.trail).is_some(),
        };
        if !is_kept_apart {
            return Routing::default();
        }
        let is_own = |route: &&Route<'a>| rivals.is_empty() || gets_the_rest || !route.takes_post(code);
        let own = way.routes.iter().filter(|route| !is_shared(route)).find(is_own);
        routing.routes.extend(own.map(|route| Hit::new(route.node)));
    }
    routing
}

/// Whether a request for the modern way's path may take the legacy way.
fn takes_requests_of<'a>(code: Code<'_, 'a>, legacy: &Way<'a>, modern: &Way<'a>) -> bool {
    let (own, other) = (legacy.address(), modern.address());
    modern.routes.is_empty() || own.covers(&other) && (own.path == other.path || !comes_before(code, modern, legacy))
}

/// Whether one way's route is tried before another's, where the two part.
fn comes_before<'a>(code: Code<'_, 'a>, first: &Way<'a>, second: &Way<'a>) -> bool {
    let mut pairs = first.routes.iter().rev().zip(second.routes.iter().rev());
    pairs.find(|(a, b)| a.node != b.node).is_some_and(|(a, b)| runs_before(code, a.node, b.node))
}

/// Whether a test on the way, or in its middleware, lets nothing but legacy requests go on.
fn admits_only_legacy<'a>(code: Code<'_, 'a>, way: &Way<'a>, hints: &Guards<'_, 'a>) -> bool {
    let refuses = |function: Node<'a>| {
        let is_guarded = |next: &Node<'a>| {
            hints.along(&next.upward().take_while(|&outer| outer != function).collect::<Vec<_>>()).is_some()
        };
        let uses = next_uses(code, function);
        !uses.is_empty() && uses.iter().all(is_guarded)
    };
    hints.along(&way.trail).is_some() || way.middleware.iter().flat_map(|&it| code.program.functions(it)).any(refuses)
}

/// Where middleware hands a request on: the uses of a parameter that it calls, as `next`.
fn next_uses<'a>(code: Code<'_, 'a>, function: Node<'a>) -> Vec<Node<'a>> {
    let uses = function.all(Slot::Parameter).map(|parameter| code.program.uses(parameter));
    let called = uses.filter(|uses| uses.iter().any(|it| it.kind() == Kind::Name && it.slot() == Slot::Callee));
    called.flatten().copied().collect()
}

/// Whether the path for legacy clients offers the modern server again, and is no second server that was left behind.
fn serves_the_same<'a>(code: Code<'_, 'a>, store: &Store<'a>, modern: &[&Hit<'a>], legacy: &Way<'a>) -> bool {
    let program = code.program;
    let by_modern = program.reached_from(modern.iter().map(|hit| hit.node));
    let by_legacy = program.reached_from(legacy.routes.first().map(|route| route.node));
    let is_modern = |hit: &&Hit<'a>| hit.node.upward().any(|outer| by_modern.contains(&outer));
    let (offered, others): (Vec<&Hit>, Vec<&Hit>) = store.hits(Fact::HANDLER).partition(is_modern);
    let names: BTreeSet<_> = offered.iter().map(|hit| registered_as(program, hit)).collect();
    others.is_empty()
        || others.iter().any(|hit| names.contains(registered_as(program, hit)))
        || offered.iter().any(|hit| hit.node.upward().any(|outer| by_legacy.contains(&outer)))
}
