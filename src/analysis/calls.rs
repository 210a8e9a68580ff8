//! What happens when a value meets an edge: loads, stores and, above all, calls.

use super::constraints::POSITIONS;
use super::graph::{BASES, CONSTRUCTOR, Cell, ELEMENTS, Edge, Flow, Held, Packed, RETURNED};
use super::{Callback, Libraries, Program, Symbol};
use crate::syntax::{Kind, Node, Slot};

impl<'a> Program<'a> {
    /// The edges of a call, with those of the idiom that its name suggests.
    pub(super) fn call(&mut self, call: Node<'a>) {
        let (cell, idioms) = (Cell::of(call), self.idioms);
        self.calls.push(call);
        self.each(call, Slot::Callee, Edge::Invoke(cell));
        if idioms.wrappers.has_call(call) {
            call.positional().take(1).for_each(|wrapped| self.graph.flow(Cell::of(wrapped), Flow::Same, cell));
        }
        let Some(receiver) = call.receiver() else { return };
        let name = call.head_name();
        if idioms.same.has(name) || idioms.defaults.has(name) {
            self.graph.flow(Cell::of(receiver), Flow::Same, cell);
        }
        if idioms.defaults.has(name) {
            call.positional()
                .last()
                .into_iter()
                .for_each(|default| self.graph.flow(Cell::of(default), Flow::Same, cell));
        }
        if idioms.lookups.has(name) {
            self.lookup(Some(receiver), call.positional().next(), cell);
            call.positional().skip(1).for_each(|default| self.graph.flow(Cell::of(default), Flow::Same, cell));
            self.each(call, Slot::Type, Edge::Flow(Flow::Typed, cell));
        }
        if idioms.mappers.has(name) {
            let element = self.graph.scratch();
            self.graph.flow(Cell::of(receiver), Flow::Element, element);
            self.each(call, Slot::Argument, Edge::Fill(0, element));
            self.each(call, Slot::Argument, Edge::Collect(cell));
            // A mapper such as `str::to_owned` changes the type and not the meaning.
            if call.positional().last().is_some_and(|mapper| mapper.kind() != Kind::Function) {
                self.graph.flow(Cell::of(receiver), Flow::Formatted, cell);
            }
        }
        if idioms.keyed_writes.has(name) || idioms.unkeyed_writes.has(name) {
            call.positional().last().into_iter().for_each(|value| self.put(receiver, Cell::of(value)));
        }
    }

    /// Moves values along edges until nothing changes.
    pub fn solve(&mut self, libraries: &mut impl Libraries) {
        self.references.take();
        while let Some((edge, held)) = self.graph.next_step() {
            match (edge, held.value) {
                (Edge::Return(call, function), Packed::Parameter(id)) => {
                    self.hand_back(self.node(id), self.node(call.0), self.node(function.0))
                }
                (Edge::Return(..), Packed::Text(_)) => {}
                (Edge::Return(..), _) if held.is_lent => {}
                (Edge::Return(call, _), value) => self.graph.add(call, value),
                (Edge::Flow(Flow::Passed | Flow::Put, _), Packed::Library(symbol)) if !libraries.is_passed(symbol) => {}
                (Edge::Flow(flow, to), value) if flow != Flow::Typed || value.symbol().is_none() => {
                    self.pass(held, flow, to)
                }
                (_, Packed::Library(symbol)) => self.library_step(edge, symbol, libraries),
                (Edge::Load(_, to) | Edge::Method(_, to) | Edge::Invoke(to), Packed::Foreign) => {
                    self.graph.add(to, Packed::Foreign)
                }
                (_, Packed::Module(id) | Packed::Class(id) | Packed::Data(id)) => self.object_step(edge, self.node(id)),
                (_, Packed::Function(id)) => self.function_step(edge, self.node(id)),
                _ => {}
            }
        }
    }

    fn pass(&mut self, held: Held, flow: Flow, to: Cell) {
        match (flow, held.value) {
            (Flow::Passed | Flow::Typed, Packed::Parameter(_)) => return,
            (Flow::Formatted, Packed::Library(_) | Packed::Parameter(_)) => {}
            (Flow::Formatted, _) | (Flow::Passed | Flow::Typed | Flow::Put, Packed::Text(_)) => return,
            (Flow::Element, Packed::Data(id)) => {
                let elements = self.graph.field(self.node(id), ELEMENTS);
                self.graph.flow(elements, Flow::Same, to);
            }
            _ => {}
        }
        let is_given = flow == Flow::Passed && self.graph.is_node(to) && self.node(to.0).kind() == Kind::Parameter;
        self.graph.hold(to, Held { is_lent: is_given || held.is_lent && flow != Flow::Passed, ..held });
    }

    /// A function that returns a parameter gives each caller its own argument back, and not those of the others.
    fn hand_back(&mut self, parameter: Node<'a>, call: Node<'a>, function: Node<'a>) {
        if parameter.parent() != Some(function) {
            // A closure returns what the function around it was given.
            return self.graph.flow(Cell::of(parameter), Flow::Same, Cell::of(call));
        }
        for (argument, _) in pairs(call, function).filter(|&(_, filled)| filled == parameter) {
            self.graph.flow(Cell::of(argument), Flow::Same, Cell::of(call));
        }
    }

    fn library_step(&mut self, edge: Edge<'a>, symbol: Symbol, libraries: &mut impl Libraries) {
        let (to, results) = match edge {
            Edge::Flow(Flow::Typed, to) => (to, libraries.typed(symbol, "")),
            Edge::Generic(argument, to) => (to, libraries.typed(symbol, argument)),
            Edge::Load(name, to) | Edge::Method(name, to) => (to, libraries.member(symbol, name)),
            Edge::Inherit(name, to) if libraries.knows(name) => (to, libraries.member(symbol, name)),
            Edge::Invoke(call) => {
                libraries
                    .callbacks(symbol)
                    .into_iter()
                    .for_each(|callback| self.call_back(self.node(call.0), callback));
                (call, libraries.called(symbol))
            }
            Edge::Extend(class) => {
                for method in self.node(class.0).children().filter(|member| member.kind().is_function()) {
                    for hook in libraries.member(symbol, method.name()) {
                        for callback in libraries.callbacks(hook) {
                            self.fill(Cell::of(method), callback.parameter, callback.value);
                        }
                    }
                }
                return;
            }
            _ => return,
        };
        results.into_iter().for_each(|result| self.graph.add(to, Packed::Library(result)));
    }

    fn fill(&mut self, functions: Cell, parameter: usize, value: Symbol) {
        let source = self.graph.scratch();
        self.graph.add(source, Packed::Library(value));
        self.graph.connect(functions, Edge::Fill(parameter, source));
    }

    fn call_back(&mut self, call: Node<'a>, callback: Callback) {
        let is_plain = |keys: &[String]| {
            let middle: Vec<_> = call.positional().skip(1).collect();
            middle.iter().rev().skip(1).all(|argument| match argument.kind() {
                Kind::Record => argument.children().all(|entry| keys.iter().any(|key| key == entry.name())),
                kind => matches!(kind, Kind::String | Kind::Template),
            })
        };
        let parameter = callback.parameter - usize::from(callback.earlier_with_only.is_some_and(is_plain));
        if callback.options.is_empty() {
            return call.positional().for_each(|argument| self.fill(Cell::of(argument), parameter, callback.value));
        }
        let functions = self.graph.scratch();
        self.fill(functions, parameter, callback.value);
        for argument in call.all(Slot::Argument) {
            for option in callback.options {
                match argument.kind() {
                    Kind::Entry if argument.name() == option => {
                        self.each(argument, Slot::Value, Edge::Flow(Flow::Same, functions))
                    }
                    Kind::Entry | Kind::String => {}
                    _ => self.graph.connect(Cell::of(argument), Edge::Load(option, functions)),
                }
            }
        }
    }

    fn object_step(&mut self, edge: Edge<'a>, object: Node<'a>) {
        match edge {
            // In Rust a field and a method may share a name. The struct has the one, and an `impl` the other.
            Edge::Load(..) if object.kind() == Kind::Impl => {}
            Edge::Load(name, to)
                if self.scopes.declaration(object, name).is_some() && object.child(Slot::Base).is_none() =>
            {
                let field = self.graph.field(object, name);
                self.graph.flow(field, Flow::Same, to);
            }
            Edge::Load(name, to) | Edge::Method(name, to) | Edge::Inherit(name, to) => self.load(object, name, to),
            Edge::Generic(_, to) => self.graph.add(to, Packed::of(object)),
            // An instance is no container, though its class stands for containers of it.
            Edge::Store(ELEMENTS, ..) if object.kind().is_class() => {}
            Edge::Store(name, flow, from) => {
                let field = self.graph.field(object, name);
                self.graph.flow(from, flow, field);
            }
            Edge::Invoke(call) if object.kind().is_class() => self.construct(object, self.node(call.0)),
            Edge::Extend(class) => {
                // A call on the base may run the override.
                for method in self.node(class.0).children().filter(|member| member.kind() == Kind::Function) {
                    if self.scopes.declaration(object, method.name()).is_some() {
                        let overridden = self.graph.field(object, method.name());
                        self.graph.flow(Cell::of(method), Flow::Same, overridden);
                    }
                }
            }
            Edge::Implement(block) => {
                let bases = self.graph.field(object, BASES);
                self.graph.add(bases, Packed::Class(block.0));
            }
            _ => {}
        }
    }

    fn load(&mut self, object: Node<'a>, name: &'a str, to: Cell) {
        let field = self.graph.field(object, name);
        self.graph.flow(field, Flow::Same, to);
        let declared = self.scopes.declaration(object, name);
        let is_final = declared.is_some_and(|declared| declared.kind() != Kind::Declare || !object.kind().is_class());
        let overrides = name == CONSTRUCTOR && object.children().any(|member| member.kind() == Kind::Constructor);
        if let Some(bases) = self.graph.find_field(object, BASES).filter(|_| !is_final && !overrides) {
            self.graph.connect(bases, Edge::Inherit(name, to));
        }
    }

    fn construct(&mut self, class: Node<'a>, call: Node<'a>) {
        self.graph.add(Cell::of(call), Packed::of(class));
        let constructors = self.graph.scratch();
        self.load(class, CONSTRUCTOR, constructors);
        self.graph.connect(constructors, Edge::Invoke(Cell::of(call)));
        // A data class or a tuple struct has no constructor, and takes its fields as arguments.
        for (position, argument) in call.all(Slot::Argument).enumerate() {
            let name =
                if argument.kind() == Kind::Entry { Some(argument.name()) } else { POSITIONS.get(position).copied() };
            if let Some(name) = name.filter(|name| self.scopes.declaration(class, name).is_some()) {
                let field = self.graph.field(class, name);
                self.graph.flow(Cell::of(argument.unnamed()), Flow::Passed, field);
            }
        }
    }

    fn function_step(&mut self, edge: Edge<'a>, function: Node<'a>) {
        match edge {
            Edge::Invoke(call) => {
                for (argument, parameter) in pairs(self.node(call.0), function) {
                    self.graph.flow(Cell::of(argument), Flow::Passed, Cell::of(parameter));
                }
                let returned = self.graph.field(function, RETURNED);
                self.graph.connect(returned, Edge::Return(call, Cell::of(function)));
            }
            Edge::Collect(to) => {
                let returned = self.graph.field(function, RETURNED);
                self.graph.flow(returned, Flow::Passed, to);
            }
            Edge::Fill(position, from) => {
                if let Some(parameter) = function.all(Slot::Parameter).nth(position) {
                    self.graph.flow(from, Flow::Passed, Cell::of(parameter));
                }
            }
            _ => {}
        }
    }
}

/// Each argument of a call, with the parameter that it fills.
fn pairs<'a>(call: Node<'a>, function: Node<'a>) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
    let parameters = move || function.all(Slot::Parameter);
    // `Base.method(self, x)` spells out the receiver, which is no parameter here.
    let spells_receiver = call.positional().next().is_some_and(|first| first.kind() == Kind::This)
        && call.positional().count() > parameters().count();
    let given = call.positional().skip(usize::from(spells_receiver));
    let named =
        call.all(Slot::Argument).filter(|argument| argument.kind() == Kind::Entry).filter_map(move |argument| {
            let is_named =
                |parameter: &Node| parameter.child(Slot::Target).is_some_and(|name| name.name() == argument.name());
            Some((argument.unnamed(), parameters().find(is_named)?))
        });
    given.take_while(|argument| argument.kind() != Kind::Spread).zip(parameters()).chain(named)
}
