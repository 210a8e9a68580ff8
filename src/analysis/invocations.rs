//! The edges of the call graph, as the solver finds them.

use std::collections::BTreeSet;

use crate::syntax::Node;

/// A call and something that it may run, by the ids of their nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Invocation {
    pub call: u32,
    /// A function, or a class with an implied constructor.
    pub target: u32,
    /// How many leading arguments are not for the target: 1 in `partial(f, x)`.
    pub skipped: u16,
    /// How many leading parameters an earlier `partial` has filled.
    pub filled: u16,
}

/// In source order.
#[derive(Default)]
pub struct Invocations(BTreeSet<Invocation>);

fn first(call: usize, target: usize) -> Invocation {
    Invocation { call: call as u32, target: target as u32, skipped: 0, filled: 0 }
}

impl Invocations {
    /// False if it was known.
    pub fn insert(&mut self, invocation: Invocation) -> bool {
        self.0.insert(invocation)
    }

    pub fn all(&self) -> impl Iterator<Item = Invocation> {
        self.0.iter().copied()
    }

    pub fn at(&self, call: Node) -> impl Iterator<Item = Invocation> + use<'_> {
        self.0.range(first(call.id(), 0)..first(call.id() + 1, 0)).copied()
    }

    pub fn between(&self, call: Node, target: Node) -> impl Iterator<Item = Invocation> + use<'_> {
        self.0.range(first(call.id(), target.id())..first(call.id(), target.id() + 1)).copied()
    }
}
