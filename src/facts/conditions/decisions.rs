//! Finds a second test that takes part in the same decision as a first, also where each has a predicate of its own.
//!
//! ```text
//! def is_old(error): return error.code == -32002
//! def is_new(error): return error.code == -32602
//! if is_old(error) or is_new(error): ...
//! ```

use rustc_hash::FxHashSet;

use crate::analysis::Program;
use crate::catalog::Fact;
use crate::facts::store::Store;
use crate::syntax::{Kind, Node, Slot};

/// A hit of the fact in the block of a test. If a predicate returns the test, one beside each call will also do.
pub fn find<'a>(program: &Program<'a>, store: &Store<'a>, fact: Fact, test: Node<'a>) -> Option<Node<'a>> {
    let (mut pending, mut seen, mut found) = (vec![test], FxHashSet::default(), None);
    while let Some(test) = pending.pop() {
        let is_area = |it: &Node| matches!(it.kind(), Kind::Block | Kind::Suite) || is_named_function(*it);
        let area = test.upward().find(is_area).unwrap_or(test.root());
        let called = area.subtree().filter(|it| it.kind() == Kind::Call).flat_map(|call| program.targets(call));
        let returned = called.flat_map(|it| store.within(fact, it).filter(move |&hit| predicate_of(hit) == Some(it)));
        if let Some(other) = store.within(fact, area).chain(returned).next() {
            found = found.or(Some(other));
            continue;
        }
        let calls = program.callers(predicate_of(test)?);
        if calls.is_empty() {
            return None;
        }
        pending.extend(calls.iter().filter(|&&call| seen.insert(call)));
    }
    found
}

/// A closure that is given to a call belongs to the block around it.
fn is_named_function(node: Node) -> bool {
    node.kind().is_function() && node.slot() != Slot::Argument
}

/// The function that returns a test, or does nothing but say `true` under it.
fn predicate_of(test: Node<'_>) -> Option<Node<'_>> {
    let function = test.upward().find(|&outer| is_named_function(outer))?;
    let statement = test.statement();
    let says_true = |code: Node| {
        code.subtree().all(|it| matches!(it.kind(), Kind::Block | Kind::Suite | Kind::Return | Kind::True))
    };
    let is_returned = match statement.kind() {
        Kind::Branch => statement.child(Slot::Then).is_some_and(says_true),
        Kind::Return => true,
        _ => statement.contains(function) || statement.slot() == Slot::Value,
    };
    is_returned.then_some(function)
}
