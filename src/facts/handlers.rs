//! Which code runs while a tool, a prompt or a resource is answered.

use rustc_hash::FxHashSet;

use super::code::Code;
use super::hit::Hit;
use crate::syntax::{Kind, Node, Slot};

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

    /// Whether a value is read or worked out from what a handler is given: `id`, `request.cart.id`, `Number(args["id"])`.
    pub fn is_from_caller(&self, code: Code<'_, 'a>, value: Node<'a>) -> bool {
        let program = code.program;
        let is_given = |name: Node<'a>| {
            let declared = program.declaration(name).into_iter().flat_map(Node::upward);
            let parameter = declared.take_while(|it| !it.kind().is_function()).find(|it| it.kind() == Kind::Parameter);
            parameter.and_then(Node::parent).is_some_and(|function| self.is_entry(code, function))
        };
        let (mut pending, mut seen) = (vec![value], FxHashSet::default());
        while let Some(value) = pending.pop() {
            for node in program.upstream(value).into_iter().filter(|&node| seen.insert(node)) {
                match node.kind() {
                    Kind::Name if is_given(node) => return true,
                    Kind::Member | Kind::Index => pending.extend(node.child(Slot::Object)),
                    Kind::Call => pending.extend(node.receiver().or_else(|| node.positional().next())),
                    _ => {}
                }
            }
        }
        false
    }

    /// Whether a function is a handler itself, or has the arm of one.
    fn is_entry(&self, code: Code<'_, 'a>, function: Node<'a>) -> bool {
        let is_registered =
            |start: &Node<'a>| start.positional().any(|it| code.program.functions(it).any(|it| it == function));
        self.starts.iter().any(|start| {
            *start == function
                || is_registered(start)
                || start.kind() != Kind::Call && start.function() == Some(function)
        })
    }
}
