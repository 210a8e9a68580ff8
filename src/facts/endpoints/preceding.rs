//! Finds the endpoints that a POST gets to only after some other code, such as a token check or a body parser.

use super::approach::{Approach, later_reads};
use super::route::Route;
use crate::analysis::{Closures, Guards, Reach, Signs};
use crate::catalog::Fact;
use crate::facts::code::Code;
use crate::facts::hit::Hit;
use crate::facts::store::Store;
use crate::syntax::{Kind, Node};

fn all_endpoints<'s, 'a>(store: &'s Store<'a>) -> impl Iterator<Item = &'s Hit<'a>> {
    store.hits(Fact::LEGACY_ENDPOINT).chain(store.hits(Fact::MODERN_ENDPOINT))
}

pub(super) fn reach_of_endpoints<'a>(code: Code<'_, 'a>, store: &Store<'a>) -> Reach<'a> {
    code.program.reaching(all_endpoints(store).map(|hit| hit.node), usize::MAX, Closures::Entered)
}

/// The guards that keep a POST away from some code: a route or a test for `GET` or `DELETE`.
pub(super) fn verb_guards<'p, 'a>(code: Code<'p, 'a>) -> Guards<'p, 'a> {
    let mut signs = Signs::default();
    for node in code.program.nodes() {
        match (node.kind(), node.name()) {
            (Kind::String, "GET" | "DELETE") => drop(signs.values.insert(node)),
            (Kind::String, "POST") => drop(signs.other_values.insert(node)),
            (Kind::Function, "GET" | "DELETE") => drop(signs.handlers.insert(node, node)),
            (Kind::Call, _) if code.catalog.spellings.bodiless_routes.has(node.head_name()) => {
                signs.handlers.extend(Route::of_call(code, node).map(|_| (node, node)));
            }
            _ => {}
        }
    }
    Guards::new(code.program, signs)
}

/// The endpoints whose approach, or own code, has one of `earlier`.
pub fn follows<'a>(code: Code<'_, 'a>, store: &Store<'a>, earlier: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    if earlier.is_empty() || store.hits(Fact::MODERN_ENDPOINT).next().is_none() {
        return Vec::new();
    }
    // Middleware that is kept in a variable acts where it is mounted, and not where it is made.
    let applications = |hit: &&Hit<'a>| {
        let reads = if hit.node.kind() == Kind::Call { later_reads(code, hit.node) } else { Vec::new() };
        if reads.is_empty() { vec![hit.node] } else { reads }
    };
    let targets: Vec<Node> = earlier.iter().flat_map(applications).collect();
    let reach = code.program.reaching(targets, usize::MAX, Closures::UnlessRegistered);
    let (endpoints, mut verbs) = (reach_of_endpoints(code, store), verb_guards(code));
    let mut found = Vec::new();
    for endpoint in
        all_endpoints(store).chain(store.hits(Fact::ENDPOINT)).filter(|endpoint| verbs.of(endpoint.node).is_none())
    {
        let mut approach = Approach::to(code, endpoint.node, &endpoints);
        // The arm of a hand-written server may make the check itself.
        approach.before.extend(endpoint.code().filter(|&own| own != endpoint.node));
        if approach.meets(code, &reach).is_some() {
            found.push(endpoint.clone());
        }
    }
    found
}
