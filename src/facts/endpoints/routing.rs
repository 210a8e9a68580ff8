//! Finds how a server keeps 2026-07-28 requests away from its legacy transport, where no SDK's test does that.
//!
//! ```text
//! sessionId || isInitializeRequest(body) ? old(req, res) : modern(req, res)      by a test
//! app.all("/old", old); app.all("/mcp", modern)                                  by a path
//! ```
//!
//! Either counts only if every legacy endpoint is kept apart. A session id alone is no era test: a server that has
//! nothing but `if (sessionId)` refuses a modern client, or serves it without its state.

use std::collections::BTreeSet;

use super::approach::{Approach, later_reads};
use super::preceding::{reach_of_endpoints, verb_guards};
use super::route::Route;
use crate::analysis::{Closures, Guards, Signs};
use crate::catalog::Fact;
use crate::facts::code::Code;
use crate::facts::eras::{self, registered_as};
use crate::facts::hit::Hit;
use crate::facts::store::Store;
use crate::syntax::{Kind, Node, Slot};

#[derive(Default)]
pub struct Routing<'a> {
    /// The tests that tell the eras apart on the way to the modern endpoint.
    pub tests: Vec<Hit<'a>>,
    /// The routes that only legacy clients are sent to.
    pub routes: Vec<Hit<'a>>,
}

pub fn find<'a>(code: Code<'_, 'a>, store: &Store<'a>) -> Routing<'a> {
    // A hand-written server tells the eras apart by their methods.
    let of_sdk = |fact| store.hits(fact).filter(|hit| hit.package.is_some()).map(|hit| hit.node).collect::<Vec<_>>();
    let (legacy, modern) = (of_sdk(Fact::LEGACY_ENDPOINT), of_sdk(Fact::MODERN_ENDPOINT));
    if legacy.is_empty() || modern.is_empty() {
        return Routing::default();
    }
    let endpoints = reach_of_endpoints(code, store);
    let mut joined = Approach::default();
    for approach in modern.iter().map(|&endpoint| Approach::to(code, endpoint, &endpoints)) {
        joined.before.extend(approach.before);
        joined.routes.extend(approach.routes);
        joined.functions.extend(approach.functions);
    }
    let is_met = |hint: &&Hit<'a>| {
        joined.meets(code, &code.program.reaching([hint.node], usize::MAX, Closures::UnlessRegistered)).is_some()
    };
    let tests: Vec<_> =
        store.hits(Fact::LEGACY_HINT).chain(store.hits(Fact::MODERN_HINT)).filter(is_met).cloned().collect();
    let signs = Signs {
        tests: eras::tests(store, &[Fact::LEGACY_HINT]),
        other_tests: eras::tests(store, &[Fact::MODERN_HINT]),
        values: store.nodes(Fact::LEGACY_HINT).collect(),
        other_values: store.nodes(Fact::MODERN_HINT).collect(),
        ..Signs::default()
    };
    let (mut hinted, mut verbs) = (Guards::new(code.program, signs), verb_guards(code));

    // `sessionId ? modern(req, res) : old(req, res)` has it the wrong way round.
    let calls: Vec<_> =
        modern.iter().flat_map(|&it| later_reads(code, it)).filter(|it| it.slot() == Slot::Callee).collect();
    if !calls.is_empty() && calls.into_iter().all(|call| hinted.of(call).is_some()) {
        return Routing::default();
    }
    let mut routing = Routing { tests, routes: Vec::new() };
    for endpoint in legacy {
        let approach = Approach::to(code, endpoint, &endpoints);
        let is_apart =
            |route: &Route<'a>| !joined.routes.is_empty() && !joined.routes.iter().any(|it| route.is_same_as(*it));
        let (apart, shared): (Vec<Route>, Vec<Route>) = approach.routes.iter().copied().partition(is_apart);
        let has_own_path = shared.is_empty() && !apart.is_empty();
        let is_tested = !routing.tests.is_empty();
        // `app.post("/mcp", old)` gets what an earlier route passes on, and hides a later one unless it passes on too.
        let is_later =
            |route: &Route<'a>| joined.routes.iter().any(|it| it.node < route.node && !it.node.contains(route.node));
        let gets_the_rest = !shared.is_empty() && shared.iter().all(is_later);
        let falls_through =
            approach.functions.iter().any(|it| joined.functions.contains(it) || calls_a_parameter(code, *it));
        let is_kept_apart = match has_own_path {
            true => serves_the_same(code, store, &modern, &approach),
            false if verbs.of(endpoint).is_some() => true,
            false => is_tested && (gets_the_rest || falls_through && hinted.of(endpoint).is_some()),
        };
        if !is_kept_apart {
            return Routing::default();
        }
        let is_own = |route: &&Route<'a>| has_own_path || gets_the_rest || !route.takes_post(code);
        let own = approach.routes.iter().filter(|route| !joined.routes.contains(route)).filter(is_own);
        routing.routes.extend(own.map(|route| Hit::new(route.node)));
    }
    routing
}

/// Whether a function hands a request on, as middleware does with `next()`.
fn calls_a_parameter<'a>(code: Code<'_, 'a>, function: Node<'a>) -> bool {
    let callees = function.subtree().filter(|node| node.kind() == Kind::Name && node.slot() == Slot::Callee);
    let mut parameters = callees.filter_map(|callee| code.program.declaration(callee)?.parent());
    parameters.any(|declared| declared.kind() == Kind::Parameter && declared.parent() == Some(function))
}

/// Whether the path for legacy clients offers the modern server again, and is no second server that was left behind.
fn serves_the_same<'a>(code: Code<'_, 'a>, store: &Store<'a>, modern: &[Node<'a>], legacy: &Approach<'a>) -> bool {
    let program = code.program;
    let by_modern = program.reached_from(modern.iter().copied());
    let by_legacy = program.reached_from(legacy.routes.iter().map(|route| route.node));
    let is_modern = |hit: &&Hit<'a>| hit.node.upward().any(|outer| by_modern.contains(&outer));
    let (offered, others): (Vec<&Hit>, Vec<&Hit>) = store.hits(Fact::HANDLER).partition(is_modern);
    let names: BTreeSet<_> = offered.iter().map(|hit| registered_as(program, hit)).collect();
    others.is_empty()
        || others.iter().any(|hit| names.contains(registered_as(program, hit)))
        || offered.iter().any(|hit| hit.node.upward().any(|outer| by_legacy.contains(&outer)))
}
