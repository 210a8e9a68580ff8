//! Gathers the signs of a peer's era, and finds what only legacy peers reach.

use std::collections::BTreeSet;

use super::code::Code;
use super::hit::Hit;
use super::store::Store;
use crate::analysis::{Guards, Program, Signs};
use crate::catalog::{Catalog, Fact};
use crate::syntax::{Comparison, Kind, Node, Slot};

/// The hits of some facts as tests.
pub(super) fn tests<'a>(store: &Store<'a>, facts: &[Fact]) -> BTreeSet<Node<'a>> {
    let hits = facts.iter().flat_map(|&fact| store.hits(fact));
    hits.flat_map(|hit| [hit.node, test_of(hit)]).collect()
}

/// A hit as a test. For a key that is looked up, the test is the lookup.
pub(super) fn test_of<'a>(hit: &Hit<'a>) -> Node<'a> {
    match hit.node.parent() {
        _ if hit.extent != hit.node && hit.extent.contains(hit.node) => hit.extent,
        // `"mcp-session-id" in headers`, `headers.has("mcp-session-id")`
        Some(test) if test.kind() == Kind::Compare(Comparison::In) && hit.node.slot() == Slot::Left => test,
        Some(test) if test.kind() == Kind::Call && Catalog::builtin().idioms.membership.has_method(test) => test,
        _ => hit.node,
    }
}

/// The guards that keep modern peers away from some code.
pub fn guards<'p, 'a>(program: &'p Program<'a>, store: &Store<'a>) -> Guards<'p, 'a> {
    let nodes = |fact| store.nodes(fact).collect();
    let signs = Signs {
        tests: tests(store, &[Fact::LEGACY_TEST]),
        // What a modern call returns, a legacy peer lacks.
        other_tests: tests(store, &[Fact::MODERN_TEST, Fact::MODERN_CALL]),
        values: nodes(Fact::LEGACY_VALUE),
        other_values: nodes(Fact::MODERN_VALUE),
        failing_calls: nodes(Fact::MODERN_CALL),
        other_errors: nodes(Fact::MODERN_ERROR),
        handlers: store.hits(Fact::LEGACY_HANDLER).flat_map(|hit| hit.code().map(|code| (code, hit.node))).collect(),
    };
    Guards::new(program, signs)
}

/// The name under which a call or a decorator registers something: `"go"` in `registerTool("go", ...)`.
pub(super) fn registered_as<'a>(program: &Program<'a>, hit: &Hit<'a>) -> &'a str {
    let named = || program.options(hit.node, "name").first().map(|option| option.value);
    let given = hit.node.positional().next().or_else(named).map(|first| (first, program.sources(first)));
    match given {
        Some((_, sources)) if matches!(sources[..], [only] if only.kind() == Kind::String) => sources[0].name(),
        Some((first, _)) => first.text(),
        None => hit.extent.name(),
    }
}

/// Those of `hits` that stand behind an era guard, and whose name is registered nowhere else.
pub(super) fn legacy_only<'a>(code: Code<'_, 'a>, store: &Store<'a>, hits: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let mut guards = guards(code.program, store);
    let (guarded, open): (Vec<&Hit>, Vec<&Hit>) = hits.iter().partition(|hit| guards.of(hit.node).is_some());
    let open_names: BTreeSet<_> = open.iter().map(|hit| registered_as(code.program, hit)).collect();
    let named = guarded.into_iter().map(|hit| (hit, registered_as(code.program, hit)));
    let alone = named.filter(|(_, name)| !open_names.contains(name));
    alone.map(|(hit, name)| Hit { detail: name.to_owned(), ..hit.clone() }).collect()
}
