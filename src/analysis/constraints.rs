//! Turns each node of a tree into edges between cells.

use super::graph::{BASES, CONSTRUCTOR, Cell, ELEMENTS, Edge, Flow, Packed, RETURNED};
use super::scopes::{self, Scopes};
use super::{Libraries, Link, Program};
use crate::syntax::{Kind, Node, Slot};

/// The names of the places in a tuple that are told apart.
pub(super) const POSITIONS: [&str; 4] = ["0", "1", "2", "3"];

/// What a node stands for, which its parent decides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Expression,
    Type,
    Pattern,
}

/// The readings of the nodes of one tree.
pub(super) struct Readings {
    first_id: usize,
    of: Vec<Reading>,
}

impl Readings {
    pub fn set(&mut self, node: Node, reading: Reading) {
        self.of[node.id() - self.first_id] = reading;
    }

    fn get(&self, node: Node) -> Reading {
        if matches!(node.slot(), Slot::Type | Slot::Base) { Reading::Type } else { self.of[node.id() - self.first_id] }
    }
}

impl<'a> Program<'a> {
    pub(super) fn constrain<L: Libraries>(
        &mut self,
        root: Node<'a>,
        libraries: &mut L,
        link: &mut dyn FnMut(&mut L, Node<'a>) -> Link,
    ) {
        let mut readings = Readings { first_id: root.id(), of: vec![Reading::Expression; root.ids().len()] };
        for node in root.subtree() {
            let cell = Cell::of(node);
            match (readings.get(node), node.kind()) {
                (_, Kind::Import | Kind::Submodule | Kind::Root) => self.import(node, link(libraries, node)),
                (_, Kind::String | Kind::Number) if libraries.is_notable(node.name()) => {
                    self.graph.add(cell, Packed::of(node));
                }
                (Reading::Pattern, _) => {}
                (Reading::Type, Kind::Index | Kind::List | Kind::Or) => self.composite_type(node, &mut readings),
                _ => self.expression(node, &mut readings),
            }
        }
    }

    fn expression(&mut self, node: Node<'a>, readings: &mut Readings) {
        let cell = Cell::of(node);
        match node.kind() {
            Kind::Name => self.name(node),
            Kind::Member if node.slot() == Slot::Callee => {
                self.each(node, Slot::Object, Edge::Method(node.name(), cell))
            }
            Kind::Member => {
                self.each(node, Slot::Object, Edge::Load(node.name(), cell));
                if self.idioms.same_fields.has(node.name()) {
                    self.each(node, Slot::Object, Edge::Flow(Flow::Same, cell));
                }
            }
            Kind::Index => self.lookup(node.child(Slot::Object), node.child(Slot::Key), cell),
            Kind::Call => self.call(node),
            Kind::Record => self.record(node),
            Kind::List => self.list(node, Flow::Same),
            Kind::This => self.this(node),
            Kind::Super => {
                if let Some(class) = node.class() {
                    let bases = self.graph.field(class, BASES);
                    self.graph.flow(bases, Flow::Same, cell);
                }
            }
            Kind::Module => self.define(node),
            Kind::Class | Kind::Impl => self.class(node, readings),
            Kind::Function | Kind::Constructor | Kind::Getter => self.function(node),
            Kind::Glob => {
                let bases = self.graph.field(Scopes::module_of(node), BASES);
                self.each(node, Slot::Value, Edge::Flow(Flow::Same, bases));
            }
            Kind::Use | Kind::Binding | Kind::Parameter | Kind::Assign | Kind::Cast => {
                self.each(node, Slot::Value, Edge::Flow(Flow::Same, cell));
                self.each(node, Slot::Each, Edge::Flow(Flow::Element, cell));
                self.each(node, Slot::Type, Edge::Flow(Flow::Typed, cell));
                node.all(Slot::Target).for_each(|target| self.bind(target, cell, node, readings));
            }
            Kind::Match => {
                let subjects: Vec<_> = node.all(Slot::Value).collect();
                for arm in node.all(Slot::Item) {
                    self.each(arm, Slot::Body, Edge::Flow(Flow::Same, cell));
                    for (subject, pattern) in
                        subjects.iter().flat_map(|&it| arm.all(Slot::Target).map(move |p| (it, p)))
                    {
                        self.bind(pattern, Cell::of(subject), arm, readings);
                    }
                }
            }
            Kind::Return | Kind::Yield => {
                if let Some(function) = node.function() {
                    let returned = self.graph.field(function, RETURNED);
                    self.each(node, Slot::Value, Edge::Flow(Flow::Same, returned));
                }
            }
            Kind::Branch => [Slot::Then, Slot::Else]
                .into_iter()
                .for_each(|side| self.each(node, side, Edge::Flow(Flow::Same, cell))),
            Kind::Or => self.each(node, Slot::Item, Edge::Flow(Flow::Same, cell)),
            Kind::And => {
                node.children().last().into_iter().for_each(|last| self.graph.flow(Cell::of(last), Flow::Same, cell))
            }
            Kind::Template => self.each(node, Slot::Item, Edge::Flow(Flow::Formatted, cell)),
            Kind::Block | Kind::Spread => self.each(node, Slot::Value, Edge::Flow(Flow::Same, cell)),
            _ => {}
        }
    }

    /// Connects every child in that slot.
    pub(super) fn each(&mut self, node: Node<'a>, slot: Slot, edge: Edge<'a>) {
        node.all(slot).for_each(|child| self.graph.connect(Cell::of(child), edge));
    }

    fn import(&mut self, node: Node<'a>, link: Link) {
        let value = match link {
            Link::Files(file, other) => {
                other.into_iter().for_each(|other| self.graph.add(Cell::of(node), Packed::of(self.roots[other])));
                Packed::of(self.roots[file])
            }
            _ if node.kind() == Kind::Submodule => return,
            Link::Library(symbol) => Packed::Library(symbol),
            _ if node.kind() == Kind::Root && self.scopes.lookup(node).is_some() => return self.name(node),
            Link::Foreign => Packed::Foreign,
            Link::Unknown => return,
        };
        self.graph.add(Cell::of(node), value);
        if node.kind() == Kind::Root {
            self.name(node);
        }
    }

    fn name(&mut self, node: Node<'a>) {
        if let Some((scope, _)) = self.scopes.lookup(node) {
            let variable = self.graph.field(scope, node.name());
            return self.graph.flow(variable, Flow::Same, Cell::of(node));
        }
        for module in self.scopes.open_modules(node) {
            let bases = self.graph.field(module, BASES);
            self.graph.connect(bases, Edge::Inherit(node.name(), Cell::of(node)));
        }
    }

    /// `container[key]`, or a method that amounts to it.
    pub(super) fn lookup(&mut self, container: Option<Node<'a>>, key: Option<Node<'a>>, result: Cell) {
        let Some(container) = container.map(Cell::of) else { return };
        if let Some(key) = key.filter(|key| matches!(key.kind(), Kind::String | Kind::Number)) {
            self.graph.connect(container, Edge::Load(key.name(), result));
        }
        self.graph.flow(container, Flow::Element, result);
    }

    fn this(&mut self, node: Node<'a>) {
        let is_method = |outer: &Node| outer.parent_as(Slot::Value).is_some_and(|entry| entry.kind() == Kind::Entry);
        let owner = node.upward().find_map(|outer| match outer.kind() {
            Kind::Class | Kind::Impl => Some(outer),
            Kind::Function if !outer.name().is_empty() && is_method(&outer) => outer.parent()?.parent(),
            _ => None,
        });
        let Some(owner) = owner else { return };
        self.graph.add(Cell::of(node), Packed::of(owner));
        self.each(owner, Slot::Target, Edge::Flow(Flow::Typed, Cell::of(node)));
    }

    /// Makes a module, class or function the value of its node and of its name.
    fn define(&mut self, node: Node<'a>) {
        self.graph.add(Cell::of(node), Packed::of(node));
        if scopes::declares(node) {
            let variable = self.graph.field(scopes::home(node), node.name());
            self.graph.flow(Cell::of(node), Flow::Same, variable);
        }
    }

    fn class(&mut self, node: Node<'a>, readings: &mut Readings) {
        self.define(node);
        let bases = self.graph.field(node, BASES);
        for base in node.all(Slot::Base) {
            let instances = self.graph.scratch();
            self.graph.flow(Cell::of(base), Flow::Typed, instances);
            self.graph.flow(instances, Flow::Same, bases);
            self.graph.connect(instances, Edge::Extend(Cell::of(node)));
        }
        for target in node.all(Slot::Target) {
            // `impl<T> Store<T>` is for `Store`, and not for `T`.
            let target = target.child(Slot::Object).filter(|_| target.kind() == Kind::Index).unwrap_or(target);
            readings.set(target, Reading::Type);
            self.graph.connect(Cell::of(target), Edge::Implement(Cell::of(node)));
        }
    }

    fn function(&mut self, node: Node<'a>) {
        for parameter in node.all(Slot::Parameter) {
            self.graph.add(Cell::of(parameter), Packed::Parameter(parameter.id() as u32));
        }
        let returned = self.graph.field(node, RETURNED);
        self.each(node, Slot::Type, Edge::Flow(Flow::Typed, returned));
        self.each(node, Slot::Body, Edge::Flow(Flow::Same, returned));
        if node.kind() == Kind::Getter {
            let owner = node.parent_as(Slot::Value).and_then(Node::parent).unwrap_or_else(|| scopes::home(node));
            let property = self.graph.field(owner, node.name());
            return self.graph.flow(returned, Flow::Passed, property);
        }
        self.define(node);
        if node.kind() == Kind::Constructor {
            let constructor = self.graph.field(scopes::home(node), CONSTRUCTOR);
            self.graph.flow(Cell::of(node), Flow::Same, constructor);
        }
    }

    fn record(&mut self, node: Node<'a>) {
        let cell = Cell::of(node);
        self.graph.add(cell, Packed::of(node));
        self.each(node, Slot::Callee, Edge::Flow(Flow::Typed, cell));
        let is_table_of_constants = node.function().is_none();
        for item in node.all(Slot::Item) {
            let name = match item.kind() {
                Kind::Spread => BASES,
                _ if item.name().is_empty() => ELEMENTS,
                _ => item.name(),
            };
            let keeps_text = is_table_of_constants && !self.idioms.method_keys.has(name);
            let field = self.graph.field(node, name);
            for value in item.all(Slot::Value) {
                self.graph.flow(Cell::of(value), if keeps_text { Flow::Same } else { Flow::Passed }, field);
                if item.kind() == Kind::Entry {
                    self.each(node, Slot::Callee, Edge::Store(name, Flow::Passed, Cell::of(value)));
                }
            }
        }
    }

    fn list(&mut self, node: Node<'a>, flow: Flow) {
        self.graph.add(Cell::of(node), Packed::of(node));
        for (position, item) in node.children().enumerate() {
            let elements = self.graph.field(node, ELEMENTS);
            self.graph.flow(Cell::of(item), if item.kind() == Kind::Spread { Flow::Element } else { flow }, elements);
            if let Some(name) = POSITIONS.get(position) {
                let field = self.graph.field(node, name);
                self.graph.flow(Cell::of(item), flow, field);
            }
        }
    }

    /// A generic type stands for itself and for what it holds: `Arc<Mutex<Peer>>` is also a `Peer`.
    fn composite_type(&mut self, node: Node<'a>, readings: &mut Readings) {
        let cell = Cell::of(node);
        node.children().for_each(|part| readings.set(part, Reading::Type));
        let name = node.head_name();
        let held = match node.kind() {
            Kind::List => return self.list(node, Flow::Typed),
            Kind::Or => return self.each(node, Slot::Item, Edge::Flow(Flow::Same, cell)),
            _ if self.idioms.union_types.has(name) => return self.each(node, Slot::Key, Edge::Flow(Flow::Same, cell)),
            _ if self.idioms.map_types.has(name) => node.all(Slot::Key).nth(1),
            _ => node.child(Slot::Key),
        };
        self.each(node, Slot::Object, Edge::Generic(node.child(Slot::Key).map_or("", Node::head_name), cell));
        held.into_iter().for_each(|held| self.graph.flow(Cell::of(held), Flow::Typed, cell));
    }
}
