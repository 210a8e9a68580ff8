//! Questions about the solved call graph: what a call runs, who calls a function, and which argument goes where.

use super::binder::{Argument, Part, Signature};
use super::invocations::Invocation;
use super::program::Program;
use super::referrers::Referrers;
use crate::syntax::{Kind, Node, Slot};

impl<'a> Program<'a> {
    /// Each argument of a call with the parameter or field that it fills, over everything that the call may run.
    pub fn arguments(&self, call: Node<'a>) -> Vec<Argument<'a>> {
        let bound = self.invocations.at(call).flat_map(|invocation| self.bind_arguments(invocation));
        bound.map(|(argument, _)| argument).collect()
    }

    pub(super) fn bind_arguments(&self, invocation: Invocation) -> Vec<(Argument<'a>, Part<'a>)> {
        let (call, target) = (self.node(invocation.call), self.node(invocation.target));
        if call.child(Slot::Argument).is_none() {
            return Vec::new();
        }
        let signature = match target.kind() {
            Kind::Class | Kind::Impl => Signature::of_fields(&self.lineage(target)),
            _ => Signature::of_function(target),
        };
        signature.bind(call, invocation.skipped.into(), invocation.filled.into())
    }

    /// The project's functions with a body that a call may run, in source order.
    ///
    /// `Store(x)` runs a constructor, which may be a base's. A call through a base, an interface or a trait runs each
    /// override. `partial(f, x)` counts as a call of `f`, since it is where a parameter is filled.
    pub fn targets(&self, call: Node<'a>) -> Vec<Node<'a>> {
        let targets = self.invocations.at(call).map(|invocation| self.node(invocation.target));
        let mut functions: Vec<_> = targets.filter(|target| target.child(Slot::Body).is_some()).collect();
        functions.dedup();
        functions
    }

    /// The calls that may run a function, in source order. For a class, those that run its implied constructor.
    pub fn callers(&self, function: Node<'a>) -> &[Node<'a>] {
        let callers = self.callers.get_or_init(|| {
            let pair = |invocation: Invocation| (invocation.target as usize, self.node(invocation.call));
            let mut calls: Vec<_> = self.invocations.all().map(pair).collect();
            calls.dedup();
            Referrers::new(self.node_count(), &calls)
        });
        callers.get(function)
    }

    /// The project's classes that a call or a struct literal makes an instance of. `super(..)` makes none.
    pub fn constructed(&self, call: Node<'a>) -> Vec<Node<'a>> {
        let Some(callee) = call.child(Slot::Callee).filter(|_| !call.calls_base_constructor()) else {
            return Vec::new();
        };
        let classes = self.objects(callee).filter(|object| object.kind() == Kind::Class);
        let is_made =
            |&class: &Node<'a>| !self.is_member_of(callee, class) && self.called_operator(call, class).is_none();
        let mut made: Vec<_> = classes.filter(is_made).collect();
        made.sort_unstable();
        made
    }
}
