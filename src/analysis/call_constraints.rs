//! The constraints of a call, with those of the idiom that its name suggests: `Arc::new(x)` is `x`, and `list.push(x)`
//! stores it.

use super::edges::{Edge, Flow};
use super::program::Program;
use super::sets::{BASES, Packed, SetId};
use crate::syntax::{Kind, Node, Slot};

/// The field for what request-local storage holds.
const REQUEST_STORE: &str = "<request store>";

impl<'a> Program<'a> {
    pub(super) fn call(&mut self, call: Node<'a>) {
        let result = SetId::of(call);
        self.calls.push(call);
        self.connect_children(call, Slot::Callee, Edge::Invoke(result));
        if call.calls_base_constructor() {
            return self.base_constructor_call(call);
        }
        if let Some(function) = self.forwarded_function(call) {
            self.graph.connect(SetId::of(function), Edge::Forward(result));
            // `this.handle.bind(this)` fills nothing.
            if self.is_partial(call) && call.all(Slot::Argument).nth(1).is_some() {
                self.graph.add(result, Packed::Partial(result.0));
            }
        }
        if let Some(wrapped) = call.positional().next().filter(|_| self.idioms.wrappers.has_call(call)) {
            self.graph.flow(SetId::of(wrapped), Flow::Same, result);
        }
        if self.idioms.record_makers.has_call(call) {
            self.new_record(call);
        }
        if let Some(receiver) = call.receiver() {
            self.method_call(call, receiver);
        }
    }

    /// The callee of `super(..)`, `super().__init__(..)` and `Base.__init__(self, ..)` is the base.
    fn base_constructor_call(&mut self, call: Node<'a>) {
        let Some(callee) = call.child(Slot::Callee) else { return };
        let edge = Edge::Flow(Flow::Same, SetId::of(callee));
        match (call.receiver(), call.class()) {
            (Some(base), _) if base.kind() != Kind::Super => self.graph.connect(SetId::of(base), edge),
            (_, Some(class)) => self.connect_children(class, Slot::Base, edge),
            _ => {}
        }
    }

    /// `dict(defaults, a=1)` is like `{**defaults, "a": 1}`.
    fn new_record(&mut self, call: Node<'a>) {
        self.graph.add(SetId::of(call), Packed::of(call));
        for argument in call.all(Slot::Argument) {
            let (name, flow) =
                if argument.kind() == Kind::Entry { (argument.name(), Flow::Passed) } else { (BASES, Flow::Same) };
            let field = self.graph.field(call, name);
            self.graph.flow(SetId::of(argument.unnamed()), flow, field);
        }
    }

    fn method_call(&mut self, call: Node<'a>, receiver: Node<'a>) {
        let (result, name, idioms) = (SetId::of(call), call.head_name(), self.idioms);
        if idioms.same.has(name) || idioms.defaults.has(name) {
            self.graph.flow(SetId::of(receiver), Flow::Same, result);
        }
        if let Some(default) = call.positional().last().filter(|_| idioms.defaults.has(name)) {
            self.graph.flow(SetId::of(default), Flow::Same, result);
        }
        if idioms.lookups.has(name) {
            self.read_container(receiver, call.positional().next(), result);
            for default in call.positional().skip(1) {
                self.graph.flow(SetId::of(default), Flow::Same, result);
            }
            self.connect_children(call, Slot::Type, Edge::Flow(Flow::Typed, result));
        }
        if idioms.mappers.has(name) {
            self.mapper_call(call, receiver);
        }
        if let Some(value) = call.positional().last()
            && (idioms.keyed_writes.has(name) || idioms.unkeyed_writes.has(name))
        {
            self.put(receiver, SetId::of(value));
        }
        // `storage.run(context, next)` ... `storage.getStore()`. The storage is a library's object and has no fields of
        // its own here, so the program has one store for all.
        if let Some(value) = call.positional().next().filter(|_| idioms.scoped_writes.has(name)) {
            let store = self.graph.field(self.roots[0], REQUEST_STORE);
            self.graph.flow(SetId::of(value), Flow::Passed, store);
        } else if idioms.scoped_reads.has(name) {
            let store = self.graph.field(self.roots[0], REQUEST_STORE);
            self.graph.flow(store, Flow::Same, SetId::of(call));
        }
        if idioms.merges.has_call(call) {
            self.merge_call(call, receiver);
        }
    }

    /// `items.map(f)` gives the elements to `f`, and holds what `f` returns.
    fn mapper_call(&mut self, call: Node<'a>, receiver: Node<'a>) {
        let element = self.graph.scratch();
        self.graph.flow(SetId::of(receiver), Flow::Element, element);
        self.connect_children(call, Slot::Argument, Edge::Fill(0, element));
        self.connect_children(call, Slot::Argument, Edge::Collect(SetId::of(call)));
        // A mapper such as `str::to_owned` changes the type and not the meaning.
        if call.positional().last().is_some_and(|mapper| mapper.kind() != Kind::Function) {
            self.graph.flow(SetId::of(receiver), Flow::Formatted, SetId::of(call));
        }
    }

    /// `options.update(other, a=1)` or `Object.assign(options, other)`.
    fn merge_call(&mut self, call: Node<'a>, receiver: Node<'a>) {
        let mut arguments = call.all(Slot::Argument);
        let record = if self.idioms.merges.has_method(call) { Some(receiver) } else { arguments.next() };
        let Some(record) = record.map(SetId::of) else { return };
        for argument in arguments {
            let edge = match argument.kind() {
                Kind::Entry => Edge::Store(argument.name(), Flow::Passed, SetId::of(argument.unnamed())),
                _ => Edge::Merge(SetId::of(argument)),
            };
            self.graph.connect(record, edge);
        }
    }
}
