//! The constraints of patterns, assignments and containers: where a value is stored, and how it is taken out.

use super::edges::{Edge, Flow};
use super::program::Program;
use super::readings::{Reading, Readings};
use super::scopes;
use super::sets::{ELEMENTS, POSITIONS, SetId};
use crate::syntax::{Kind, Node, Slot};

impl<'a> Program<'a> {
    /// `owner` is the binding, parameter, assignment or arm that the whole pattern belongs to.
    pub(super) fn destructure(&mut self, target: Node<'a>, from: SetId, owner: Node<'a>, readings: &mut Readings) {
        let set = SetId::of(target);
        match target.kind() {
            Kind::Declare => {
                let variable = self.graph.field(scopes::home(target), target.name());
                self.graph.flow(from, Flow::Same, variable);
            }
            // In an arm these are constants.
            Kind::Name | Kind::Member | Kind::Index if owner.kind() != Kind::Arm => {
                self.assign(target, Flow::Same, from)
            }
            Kind::Binding => self.graph.flow(from, Flow::Same, set),
            Kind::Or => {
                for case in target.children() {
                    self.destructure(case, from, owner, readings);
                }
            }
            Kind::List | Kind::Call | Kind::Record => {
                readings.set(target, Reading::Pattern);
                self.graph.flow(from, Flow::Same, set);
                self.connect_children(target, Slot::Callee, Edge::Flow(Flow::Typed, set));
                self.destructure_parts(target, owner, readings);
            }
            _ => {}
        }
    }

    fn destructure_parts(&mut self, pattern: Node<'a>, owner: Node<'a>, readings: &mut Readings) {
        let whole = SetId::of(pattern);
        let parts: Vec<_> = pattern.children().filter(|part| part.slot() != Slot::Callee).collect();
        for (position, &part) in parts.iter().enumerate() {
            let is_entry = part.kind() == Kind::Entry;
            let piece = if is_entry { SetId::of(part) } else { self.graph.scratch() };
            match POSITIONS.get(position) {
                _ if is_entry => self.graph.connect(whole, Edge::Load(part.name(), piece)),
                // `const { a, ...rest } = b`
                _ if pattern.kind() == Kind::Record || part.is_rest() => self.graph.flow(whole, Flow::Same, piece),
                Some(name) => self.graph.connect(whole, Edge::Load(name, piece)),
                None => {}
            }
            let is_wrapped = pattern.kind() == Kind::Call && parts.len() == 1;
            let is_map_value = position == 1 && owner.child(Slot::Each).is_some();
            // In `Some(a)` and in `for key, a in map.items()`, the container also stands for what it holds.
            if is_wrapped || is_map_value {
                let source = self.graph.inflows(whole).find(|&(flow, _)| flow == Flow::Same);
                if let Some((_, source)) = source {
                    self.graph.flow(source, Flow::Same, piece);
                }
            }
            self.destructure(part.child(Slot::Target).filter(|_| is_entry).unwrap_or(part), piece, owner, readings);
        }
    }

    /// Stores into a variable, a field or an element. With `Flow::Put`, into the container that is there.
    pub(super) fn assign(&mut self, target: Node<'a>, flow: Flow, from: SetId) {
        match target.kind() {
            Kind::Name => {
                let scope = self.scopes.lookup(target).map_or(target.root(), |(scope, _)| scope);
                let variable = self.graph.field(scope, target.name());
                self.graph.flow(from, flow, variable);
            }
            Kind::Member => self.connect_children(target, Slot::Object, Edge::Store(target.name(), flow, from)),
            Kind::Index => match (target.child(Slot::Object), target.child(Slot::Key)) {
                (Some(object), Some(key)) if key.kind() == Kind::String => {
                    self.graph.connect(SetId::of(object), Edge::Store(key.name(), flow, from));
                }
                (Some(container), _) => self.put(container, from),
                _ => {}
            },
            // As in `self.peers.lock().unwrap().push(peer)`.
            Kind::Call => {
                if let Some(container) = target.receiver() {
                    self.put(container, from);
                }
            }
            _ => {}
        }
    }

    /// `container[key]`, or a method that amounts to it.
    pub(super) fn read_container(&mut self, container: Node<'a>, key: Option<Node<'a>>, result: SetId) {
        if let Some(key) = key.filter(|key| matches!(key.kind(), Kind::String | Kind::Number)) {
            self.graph.connect(SetId::of(container), Edge::Load(key.name(), result));
        } else {
            self.graph.connect(SetId::of(container), Edge::LoadAny(result));
        }
        self.graph.flow(SetId::of(container), Flow::Element, result);
    }

    pub(super) fn put(&mut self, container: Node<'a>, from: SetId) {
        self.graph.connect(SetId::of(container), Edge::Store(ELEMENTS, Flow::Put, from));
        self.assign(container, Flow::Put, from);
    }
}
