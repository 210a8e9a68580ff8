//! Moves values along the edges of the constraint graph until nothing changes.

use super::edges::{Edge, Flow};
use super::idioms::Idioms;
use super::library::{Callback, Libraries, Link, Symbol};
use super::members::{is_collection, takes_elements};
use super::program::{Deferred, Program};
use super::sets::{ELEMENTS, Packed, Pointee, SetId};
use crate::syntax::{Kind, Node, Slot};

impl<'a> Program<'a> {
    /// `roots` are numbered in order, without gaps. `link` is asked about each import.
    pub fn resolve<L: Libraries>(
        roots: Vec<Node<'a>>,
        idioms: &'a Idioms,
        libraries: &mut L,
        link: &mut dyn FnMut(&mut L, Node<'a>) -> Link,
    ) -> Self {
        let mut program = Self::unsolved(roots, idioms);
        for file in 0..program.roots.len() {
            program.constrain(program.roots[file], libraries, link);
        }
        program.solve(libraries);
        program
    }

    /// Brings the sets up to date, as after [`Self::assume`].
    pub fn solve(&mut self, libraries: &mut impl Libraries) {
        self.references.take();
        self.callers.take();
        loop {
            while let Some((edge, pointee)) = self.graph.next_step() {
                self.step(edge, pointee, libraries);
            }
            self.globs.resolve(&mut self.graph, &self.scopes);
            if self.graph.has_steps() {
                continue;
            }
            if self.deferred.is_empty() {
                self.admit_relevant_objects();
                if !self.graph.has_steps() {
                    return;
                }
            }
            for work in std::mem::take(&mut self.deferred) {
                match work {
                    Deferred::Construction { call, class } => self.construct_through_bases(call, class),
                    Deferred::Selection { call, choice, subject } => self.select_any_arm(call, choice, subject),
                }
            }
        }
    }

    fn step(&mut self, edge: Edge<'a>, pointee: Pointee, libraries: &mut impl Libraries) {
        match (edge, pointee.value) {
            (Edge::Flow(Flow::Passed | Flow::Put, _), Packed::Library(symbol)) if !libraries.is_passed(symbol) => {}
            (Edge::Flow(Flow::Typed, _), Packed::Library(symbol)) => self.library_step(edge, symbol, libraries),
            (Edge::Flow(flow, to), _) => self.pass(pointee, flow, to),
            (Edge::Return { call, function }, _) => self.return_step(pointee, call, function),
            (Edge::Item(position, to), Packed::Data(id)) => self.load_item(self.node(id), position, to),
            // A container also stands for what it holds.
            (Edge::Item(_, to), _) => self.step(Edge::Flow(Flow::Passed, to), pointee, libraries),
            (Edge::Glob(module), Packed::Module(id)) => self.globs.add_import(self.node(module.0), self.node(id)),
            (Edge::Glob(module), object @ (Packed::Library(_) | Packed::Class(_) | Packed::Data(_))) => {
                let module = self.node(module.0);
                self.globs.add_object(&mut self.graph, module, object);
            }
            (Edge::Select { call, choice }, Packed::Arm(id)) => self.select_arm(call, choice, self.node(id)),
            // `Method::Set(x)` selects the arm that `Method::Set` does.
            (Edge::Invoke(call), Packed::Arm(_)) => self.graph.add(call, pointee.value),
            (Edge::Load(_, to) | Edge::Method(_, to) | Edge::Super(_, to) | Edge::Invoke(to), Packed::Foreign) => {
                self.graph.add(to, Packed::Foreign);
            }
            (Edge::Invoke(call) | Edge::Forward(call), Packed::Class(id)) => {
                self.call_class(self.node(call.0), self.node(id), matches!(edge, Edge::Forward(_)));
            }
            (Edge::Enumerate(choice), Packed::Class(id)) => self.mark_members(self.node(id), self.node(choice.0)),
            (_, Packed::Library(symbol)) => self.library_step(edge, symbol, libraries),
            (_, Packed::Module(id) | Packed::Class(id) | Packed::Data(id)) => self.object_step(edge, self.node(id)),
            (_, Packed::Function(id)) => self.function_step(edge, self.node(id)),
            _ => {}
        }
    }

    fn pass(&mut self, pointee: Pointee, flow: Flow, to: SetId) {
        let value = match (flow, pointee.value) {
            (Flow::Formatted, Packed::Library(_) | Packed::Parameter(_)) => pointee.value,
            (Flow::Table, Packed::Function(_)) => pointee.value,
            (Flow::Passed | Flow::Literal | Flow::Table, Packed::Text(id) | Packed::PassedText(id)) => {
                Packed::PassedText(id)
            }
            // In `type Method = "ping"; let m: Method`, the string is a value of `m`.
            (Flow::Typed, Packed::PassedText(id)) if self.node(id).literal_type().is_some() => pointee.value,
            (Flow::Formatted | Flow::Literal | Flow::Table, _)
            | (Flow::Passed | Flow::Typed, Packed::Parameter(_))
            | (Flow::Typed | Flow::Put, Packed::Text(_) | Packed::PassedText(_)) => return,
            (Flow::Element, Packed::Data(id)) => {
                let container = self.node(id);
                if !takes_elements(container) && self.graph.find_field(container, ELEMENTS).is_none() {
                    return self.graph.insert(to, pointee);
                }
                let elements = self.graph.field(container, ELEMENTS);
                self.graph.flow(elements, Flow::Same, to);
                // Anything else may itself be an element, which stands in for its container.
                if container.kind() != Kind::Record && is_collection(container) {
                    return;
                }
                pointee.value
            }
            _ => pointee.value,
        };
        let from_argument = if flow == Flow::Passed { self.graph.is_parameter(to) } else { pointee.from_argument };
        self.graph.insert(to, Pointee { value, from_argument });
    }

    fn library_step(&mut self, edge: Edge<'a>, symbol: Symbol, libraries: &mut impl Libraries) {
        let (to, results) = match edge {
            Edge::Flow(Flow::Typed, to) => (to, libraries.typed(symbol, "")),
            Edge::Generic(argument, to) => (to, libraries.typed(symbol, argument)),
            Edge::Load(name, to) | Edge::Method(name, to) | Edge::Super(name, to) => {
                (to, libraries.member(symbol, name))
            }
            Edge::Inherit(name, to) if libraries.knows(name) => (to, libraries.member(symbol, name)),
            Edge::Invoke(call) => {
                self.fill_callbacks(self.node(call.0), libraries.callbacks(symbol));
                (call, libraries.called(symbol))
            }
            Edge::Forward(call) => return self.fill_callbacks(self.node(call.0), libraries.callbacks(symbol)),
            Edge::Extend(class) => return self.fill_overrides(self.node(class.0), symbol, libraries),
            _ => return,
        };
        for result in results {
            self.graph.add(to, Packed::Library(result));
        }
    }

    /// A library calls the methods of a class that extends one of its own, as in `class Mine(Middleware)`.
    fn fill_overrides(&mut self, class: Node<'a>, base: Symbol, libraries: &mut impl Libraries) {
        for method in class.children().filter(|member| member.kind().is_function()) {
            for overridden in libraries.member(base, method.name()) {
                for callback in libraries.callbacks(overridden) {
                    self.fill(SetId::of(method), callback.parameter, callback.value);
                }
            }
        }
    }

    /// A library calls the functions that it is given, as in `server.tool("a", (args, extra) => ..)`.
    fn fill_callbacks(&mut self, call: Node<'a>, callbacks: Vec<Callback>) {
        for callback in callbacks {
            let is_earlier = callback.earlier_with_only.is_some_and(|keys| has_plain_middle_arguments(call, keys));
            let parameter = callback.parameter - usize::from(is_earlier);
            if callback.options.is_empty() {
                for argument in call.positional() {
                    self.fill(SetId::of(argument), parameter, callback.value);
                }
            } else {
                let functions = self.option_values(call, callback.options);
                self.fill(functions, parameter, callback.value);
            }
        }
    }

    /// A new set for what a call is given under any of these names, as a named argument or in a record.
    fn option_values(&mut self, call: Node<'a>, options: &'a [String]) -> SetId {
        let values = self.graph.scratch();
        for argument in call.all(Slot::Argument) {
            for option in options {
                match argument.kind() {
                    Kind::Entry if argument.name() == option => {
                        self.connect_children(argument, Slot::Value, Edge::Flow(Flow::Same, values));
                    }
                    Kind::Entry | Kind::String => {}
                    _ => self.graph.connect(SetId::of(argument), Edge::Load(option, values)),
                }
            }
        }
        values
    }

    fn fill(&mut self, functions: SetId, parameter: usize, value: Symbol) {
        let source = self.graph.scratch();
        self.graph.add(source, Packed::Library(value));
        self.graph.connect(functions, Edge::Fill(parameter, source));
    }
}

/// Whether the arguments between the first and the last are strings, or records with only these keys.
fn has_plain_middle_arguments(call: Node, keys: &[String]) -> bool {
    let mut middle: Vec<_> = call.positional().skip(1).collect();
    middle.pop();
    middle.iter().all(|argument| match argument.kind() {
        Kind::Record => argument.children().all(|entry| keys.iter().any(|key| key == entry.name())),
        kind => matches!(kind, Kind::String | Kind::Template),
    })
}
