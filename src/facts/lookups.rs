//! Finds where the name of a header is looked up, however it gets there.
//!
//! ```text
//! req.get("Mcp-Name")                                                 at once
//! check(req, "Mcp-Name", name)                                        in a helper
//! for key, value in {"Mcp-Name": name}.items(): headers.get(key)      as a key of a table that is looped over
//! def rpc(name = Header(alias="Mcp-Name")): ...                       by a framework, which fills the parameter
//! ```

use std::collections::BTreeSet;

use super::code::Code;
use super::literals::Literals;
use crate::analysis::Following;
use crate::catalog::Position;
use crate::syntax::{Kind, Node, Slot};

#[derive(Default)]
pub struct Lookups<'a> {
    /// The expressions, parameters and entries of patterns that have the value which is found under the name.
    pub values: BTreeSet<Node<'a>>,
    /// The tests for whether there is such a value: `"Mcp-Name" in headers`.
    pub tests: BTreeSet<Node<'a>>,
    /// The calls that give another name to a helper which looks this one up.
    pub other_calls: BTreeSet<Node<'a>>,
}

impl<'a> Lookups<'a> {
    pub fn of<'p>(code: Code<'p, 'a>, literals: &Literals<'p, 'a>, name: Node<'a>) -> Self {
        let mut found = Self::default();
        if let Some(filled) = filled_by(name) {
            found.values.insert(filled);
            return found;
        }
        let taint = code.tracker.follow([name], Following::Derived);
        let (mut keys, mut tables) = (BTreeSet::from_iter(taint.nodes()), BTreeSet::new());
        tables.extend(taint.holders().filter(|holder| !keys.contains(holder)));
        let keyed = keys.iter().filter_map(|&key| table_keyed_by(code, literals.whole(key)));
        let keyed: Vec<_> = keyed.flat_map(|table| code.tracker.origins(table)).collect();
        tables.extend(code.tracker.follow(keyed.into_iter().chain(tables.clone()), Following::Derived).nodes());
        let variables: Vec<_> = tables.iter().flat_map(|&table| loop_variables(code, table)).collect();
        keys.extend(code.tracker.follow(variables, Following::Derived).nodes());

        for &key in &keys {
            let usage = literals.of(key);
            if !usage.positions.contains(&Position::Read) {
                continue;
            }
            let Some(lookup) = literals.whole(key).parent() else { continue };
            // `expected[key]` reads the table itself.
            if lookup.child(Slot::Object).or(lookup.receiver()).is_some_and(|object| tables.contains(&object)) {
                continue;
            }
            if lookup == usage.extent && !usage.positions.contains(&Position::Tested) && !is_comparison(lookup) {
                found.values.insert(lookup);
            } else {
                found.tests.insert(lookup);
            }
        }
        let is_given = |call: &Node<'a>| {
            call.all(Slot::Argument).map(Node::unnamed).any(|it| keys.contains(&it) || tables.contains(&it))
        };
        for helper in keys.iter().filter(|key| key.kind() == Kind::Parameter).filter_map(|key| key.parent()) {
            found.other_calls.extend(code.program.callers(helper).iter().filter(|call| !is_given(call)));
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.tests.is_empty()
    }
}

fn is_comparison(node: Node) -> bool {
    matches!(node.kind(), Kind::Compare(_))
}

/// The entry of `const { "mcp-name": name } = headers`, or the parameter of `name = Header(alias="Mcp-Name")`.
fn filled_by(name: Node<'_>) -> Option<Node<'_>> {
    if let Some(entry) = name.parent_as(Slot::Key).or(Some(name)).filter(|it| it.kind() == Kind::Entry) {
        return entry.child(Slot::Target).map(|_| entry);
    }
    let call = name.passed_to()?;
    call.upward().take_while(|outer| !outer.kind().is_function()).find(|outer| outer.kind() == Kind::Parameter)
}

/// The table of `{key: 1}`, `table[key] = 1` or `table.set(key, 1)`.
fn table_keyed_by<'a>(code: Code<'_, 'a>, key: Node<'a>) -> Option<Node<'a>> {
    let outer = key.parent()?;
    match (outer.kind(), key.slot()) {
        (Kind::Entry, Slot::Key) => outer.parent(),
        (Kind::Index, Slot::Key) if outer.slot() == Slot::Target => outer.child(Slot::Object),
        (Kind::Call, Slot::Argument) if code.catalog.idioms.keyed_writes.has_method(outer) => outer.receiver(),
        _ => None,
    }
}

/// The `key` and `value` of `for key, value in table` and of `table.every(([key, value]) => ..)`.
fn loop_variables<'a>(code: Code<'_, 'a>, table: Node<'a>) -> Vec<Node<'a>> {
    // `table.items()` and `Object.entries(table)` have the same keys.
    let view = |inner: &Node<'a>| {
        let call = inner.method_call();
        let idioms = &code.catalog.idioms;
        call.filter(|call| call.child(Slot::Argument).is_none())
            .or_else(|| inner.parent_as(Slot::Argument).filter(|&call| idioms.wrappers.has_call(call)))
    };
    let table = std::iter::successors(Some(table), view).last().unwrap_or(table);
    let method = table.method_call();
    let functions = method.into_iter().flat_map(Node::positional).flat_map(|given| code.program.functions(given));
    let owners = functions.flat_map(|function| function.all(Slot::Parameter)).chain(table.parent_as(Slot::Each));
    let patterns = owners.flat_map(|owner| owner.all(Slot::Target));
    patterns.flat_map(Node::subtree).filter(|part| part.kind() == Kind::Declare).collect()
}
