//! Which expression a call runs, where that is not plainly its callee: `partial(f, x)`, `f.call(this)`, `instance()`.

use super::idioms::Forwarding;
use super::program::Program;
use super::sets::{Packed, SetId};
use crate::syntax::{Kind, Node, Slot};

impl<'a> Program<'a> {
    /// Whether an expression names a member of this enum.
    pub(super) fn is_member_of(&self, expression: Node<'a>, enumeration: Node<'a>) -> bool {
        self.scopes.declaration(enumeration, expression.head_name()).is_some_and(|declared| {
            declared.kind() == Kind::Class || declared.parent().is_some_and(Node::is_enum_member)
        })
    }

    /// The `__call__` method that a call runs, if it is an instance of the class that is called.
    pub(super) fn called_operator(&self, call: Node<'a>, class: Node<'a>) -> Option<Node<'a>> {
        let called = self.called_expression(call)?;
        let names_class = called.kind() != Kind::Call && called.is_named_like_class();
        if names_class || called.kind() == Kind::This || call.calls_base_constructor() {
            return None;
        }
        self.lineage(class).into_iter().find_map(Node::call_operator)
    }

    /// The `f` of a call that passes its other arguments on to it: `partial(f, x)`, `to_thread(f, x)`, `f.call(a, x)`.
    pub(super) fn forwarded_function(&self, call: Node<'a>) -> Option<Node<'a>> {
        match self.idioms.forwarding(call)? {
            Forwarding::ToArgument => call.positional().next(),
            Forwarding::ToReceiver => call.receiver(),
        }
    }

    pub(super) fn called_expression(&self, call: Node<'a>) -> Option<Node<'a>> {
        self.forwarded_function(call).or_else(|| call.child(Slot::Callee))
    }

    /// Whether a call fills parameters of a function and leaves it to be run later.
    pub(super) fn is_partial(&self, call: Node<'a>) -> bool {
        self.idioms.partials.has(call.head_name()) && self.forwarded_function(call).is_some()
    }

    /// The calls such as `partial(f, x)` that an expression may be the result of.
    pub(super) fn partials(&self, expression: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.graph.values(SetId::of(expression)).filter_map(|value| match value {
            Packed::Partial(id) => Some(self.node(id)),
            _ => None,
        })
    }

    /// How many parameters of `target` are filled in `called`: 2 for `partial(partial(target, a), b)`.
    pub(super) fn filled_by_partials(&self, called: Node<'a>, target: Node<'a>) -> usize {
        let class = target.parent().filter(|_| target.kind() == Kind::Constructor).unwrap_or(target);
        let wraps_target = |partial: &Node<'a>| {
            let wrapped = self.forwarded_function(*partial).map(SetId::of);
            wrapped.is_some_and(|set| self.graph.contains(set, Packed::of(class)))
        };
        let own_count = |partial: Node<'a>| partial.positional().filter(|it| !it.is_keyword_spread()).skip(1).count();
        let count = |partial: Node<'a>| {
            let inner = self.forwarded_function(partial).into_iter().flat_map(|wrapped| self.partials(wrapped));
            own_count(partial) + inner.filter(|&it| it != partial).filter(wraps_target).map(own_count).sum::<usize>()
        };
        self.partials(called).filter(wraps_target).map(count).max().unwrap_or(0)
    }
}
