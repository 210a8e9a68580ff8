//! Sends a value into the target of a binding or an assignment.

use super::Program;
use super::constraints::{POSITIONS, Reading, Readings};
use super::graph::{Cell, ELEMENTS, Edge, Flow};
use super::scopes;
use crate::syntax::{Kind, Node, Slot};

impl<'a> Program<'a> {
    /// `owner` is the binding, parameter, assignment or arm that the whole pattern belongs to.
    pub(super) fn bind(&mut self, target: Node<'a>, from: Cell, owner: Node<'a>, readings: &mut Readings) {
        let cell = Cell::of(target);
        match target.kind() {
            Kind::Declare => {
                let variable = self.graph.field(scopes::home(target), target.name());
                self.graph.flow(from, Flow::Same, variable);
            }
            // In an arm these are constants.
            Kind::Name | Kind::Member | Kind::Index if owner.kind() != Kind::Arm => {
                self.assign(target, Flow::Same, from)
            }
            Kind::Binding => self.graph.flow(from, Flow::Same, cell),
            Kind::Or => target.children().for_each(|case| self.bind(case, from, owner, readings)),
            Kind::List | Kind::Call | Kind::Record => {
                readings.set(target, Reading::Pattern);
                self.graph.flow(from, Flow::Same, cell);
                self.each(target, Slot::Callee, Edge::Flow(Flow::Typed, cell));
                self.take_apart(target, owner, readings);
            }
            _ => {}
        }
    }

    fn take_apart(&mut self, pattern: Node<'a>, owner: Node<'a>, readings: &mut Readings) {
        let whole = Cell::of(pattern);
        let parts: Vec<_> = pattern.children().filter(|part| part.slot() != Slot::Callee).collect();
        for (position, &part) in parts.iter().enumerate() {
            let is_entry = part.kind() == Kind::Entry;
            let piece = if is_entry { Cell::of(part) } else { self.graph.scratch() };
            match POSITIONS.get(position) {
                _ if is_entry => self.graph.connect(whole, Edge::Load(part.name(), piece)),
                // The rest of a record, or what a wrapper such as `Some` holds.
                _ if pattern.kind() == Kind::Record => self.graph.flow(whole, Flow::Same, piece),
                Some(name) => self.graph.connect(whole, Edge::Load(name, piece)),
                None => {}
            }
            let is_wrapped = pattern.kind() == Kind::Call && parts.len() == 1;
            let is_map_value = position == 1 && owner.child(Slot::Each).is_some();
            if is_wrapped || is_map_value {
                let source = self.graph.inflows(whole).find(|&(flow, _)| flow == Flow::Same);
                source.into_iter().for_each(|(_, source)| self.graph.flow(source, Flow::Same, piece));
            }
            self.bind(part.child(Slot::Target).filter(|_| is_entry).unwrap_or(part), piece, owner, readings);
        }
    }

    /// Stores into a variable, a field or an element. With `Flow::Put`, into the container that is there.
    pub(super) fn assign(&mut self, target: Node<'a>, flow: Flow, from: Cell) {
        match target.kind() {
            Kind::Name => {
                let scope = self.scopes.lookup(target).map_or(target.root(), |(scope, _)| scope);
                let variable = self.graph.field(scope, target.name());
                self.graph.flow(from, flow, variable);
            }
            Kind::Member => self.each(target, Slot::Object, Edge::Store(target.name(), flow, from)),
            Kind::Index => match (target.child(Slot::Object), target.child(Slot::Key)) {
                (Some(object), Some(key)) if key.kind() == Kind::String => {
                    self.graph.connect(Cell::of(object), Edge::Store(key.name(), flow, from));
                }
                (Some(container), _) => self.put(container, from),
                _ => {}
            },
            // As in `self.peers.lock().unwrap().push(peer)`.
            Kind::Call => target.receiver().into_iter().for_each(|holder| self.put(holder, from)),
            _ => {}
        }
    }

    pub(super) fn put(&mut self, container: Node<'a>, from: Cell) {
        self.graph.connect(Cell::of(container), Edge::Store(ELEMENTS, Flow::Put, from));
        self.assign(container, Flow::Put, from);
    }
}
