//! Which code runs while a tool, a prompt or a resource is answered.

use rustc_hash::FxHashSet;

use super::code::Code;
use super::hit::Hit;
use crate::syntax::Node;

pub struct Handlers<'a> {
    /// What the handlers register or select. For a hand-written server that is an arm, and no function.
    starts: FxHashSet<Node<'a>>,
    functions: FxHashSet<Node<'a>>,
}

impl<'a> Handlers<'a> {
    pub fn new(code: Code<'_, 'a>, handlers: &[&Hit<'a>]) -> Self {
        let starts: FxHashSet<_> = handlers.iter().map(|handler| handler.extent).collect();
        Self { functions: code.program.reached_from(starts.iter().copied()), starts }
    }

    /// Whether a handler runs a node. It does not run the call that registers it.
    pub fn run(&self, node: Node<'a>) -> bool {
        node.upward().skip(1).any(|outer| self.starts.contains(&outer) || self.functions.contains(&outer))
    }
}
