//! What the solver does when one of the project's objects meets an edge: loads, stores and inheritance.

use super::edges::{Edge, Flow};
use super::program::Program;
use super::sets::{BASES, ELEMENTS, POSITIONS, Packed, SetId};
use crate::syntax::{Kind, Node, Slot};

/// Whether an object has fields that any code may add to.
pub fn is_record(object: Node) -> bool {
    matches!(object.kind(), Kind::Record | Kind::Call) || object.is_keyword_spread()
}

/// Whether an object is written to be filled, as `[]`, `[...a, b]` and `{}` are. It is then no tuple or message.
pub fn is_collection(object: Node) -> bool {
    match object.kind() {
        Kind::List => object.children().next().is_none() || object.children().any(|item| item.kind() == Kind::Spread),
        Kind::Record => object.children().all(|item| item.kind() == Kind::Entry && item.name().is_empty()),
        kind => matches!(kind, Kind::Parameter | Kind::Call),
    }
}

/// Whether `push` or `set` may be meant for an object. A variable holds both its container and what was put into that,
/// so after `list.push(a)`, the call `list.push(b)` meets `a` too.
pub fn takes_elements(object: Node) -> bool {
    is_collection(object) || object.kind() == Kind::List && object.slot() == Slot::Value
}

/// Whether a record is written to be looked up in: `handlers = {..}`, or `{..}[name]`.
fn is_table(object: Node) -> bool {
    let is_given_a_name = object
        .parent_as(Slot::Value)
        .is_some_and(|outer| matches!(outer.kind(), Kind::Binding | Kind::Assign | Kind::Cast));
    object.kind() == Kind::Record && (is_given_a_name || object.slot() == Slot::Object)
}

impl<'a> Program<'a> {
    pub(super) fn object_step(&mut self, edge: Edge<'a>, object: Node<'a>) {
        match edge {
            // In Rust a field and a method may share a name. The struct has the one, and an `impl` the other.
            Edge::Load(..) if object.kind() == Kind::Impl => {}
            Edge::Load(name, to)
                if object.child(Slot::Base).is_none() && self.scopes.declaration(object, name).is_some() =>
            {
                let field = self.graph.field(object, name);
                self.graph.flow(field, Flow::Same, to);
            }
            Edge::Load(name, to) | Edge::Method(name, to) | Edge::Inherit(name, to) => self.load(object, name, to),
            Edge::LoadAny(to) if is_table(object) => {
                for entry in object.all(Slot::Item).filter(|item| !item.name().is_empty()) {
                    let field = self.graph.field(object, entry.name());
                    self.graph.flow(field, Flow::Table, to);
                }
            }
            Edge::Super(name, to) => self.load_from_base(object, name, to),
            Edge::Generic(_, to) => self.graph.add(to, Packed::of(object)),
            Edge::Store(ELEMENTS, ..) if !takes_elements(object) => {}
            Edge::Store(name, flow, from) => {
                if object.kind() == Kind::Module {
                    self.globs.add_definer(object, name);
                }
                let field = self.graph.field(object, name);
                self.graph.flow(from, flow, field);
            }
            Edge::Merge(others) if is_record(object) => self.graph.connect(others, Edge::MergeInto(SetId::of(object))),
            Edge::MergeInto(record) if is_record(object) => self.merge(object, self.node(record.0)),
            Edge::Extend(class) if object.kind().is_class() => self.extend(object, self.node(class.0)),
            Edge::Implement(block) => {
                let bases = self.graph.field(object, BASES);
                self.graph.add(bases, Packed::Class(block.0));
            }
            _ => {}
        }
    }

    fn load(&mut self, object: Node<'a>, name: &'a str, to: SetId) {
        let field = self.graph.field(object, name);
        self.graph.flow(field, Flow::Same, to);
        let Some(bases) = self.graph.find_field(object, BASES) else { return };
        match self.scopes.declaration(object, name) {
            None if object.kind() == Kind::Module => {
                self.globs.look_up(&mut self.graph, object, name);
            }
            // A class may declare a field again, and leave it to its base to fill.
            Some(declared) if declared.kind() != Kind::Declare || !object.kind().is_class() => {}
            _ if object.kind().is_class() => self.graph.connect_once(bases, Edge::Inherit(name, to)),
            // A record may spread hundreds of others, which are asked once and not for each load.
            _ => self.graph.connect_once(bases, Edge::Inherit(name, field)),
        }
    }

    fn load_from_base(&mut self, base: Node<'a>, name: &'a str, to: SetId) {
        match self.scopes.declaration(base, name) {
            Some(method) if method.kind() == Kind::Function => self.graph.flow(SetId::of(method), Flow::Same, to),
            Some(_) => self.load(base, name, to),
            None => {
                if let Some(bases) = self.graph.find_field(base, BASES) {
                    self.graph.connect_once(bases, Edge::Super(name, to));
                }
            }
        }
    }

    /// Passes on the element of a list at a position, as `f(*list)` does for each parameter.
    pub(super) fn load_item(&mut self, list: Node<'a>, position: usize, to: SetId) {
        let has_positions = match list.kind() {
            Kind::List => list.child(Slot::Item).is_some() && list.children().all(|item| item.kind() != Kind::Spread),
            kind => kind == Kind::Parameter,
        };
        let name = POSITIONS.get(position).filter(|_| has_positions).unwrap_or(&ELEMENTS);
        let field = self.graph.field(list, name);
        self.graph.flow(field, Flow::Passed, to);
    }

    /// Copies the written entries too, since a load that came before the merge does not look at the new base.
    fn merge(&mut self, other: Node<'a>, record: Node<'a>) {
        let bases = self.graph.field(record, BASES);
        if other == record || self.graph.contains(bases, Packed::of(other)) {
            return;
        }
        self.graph.add(bases, Packed::of(other));
        for entry in other.children().filter(|item| item.kind() == Kind::Entry && !item.name().is_empty()) {
            let (from, to) = (self.graph.field(other, entry.name()), self.graph.field(record, entry.name()));
            self.graph.flow(from, Flow::Same, to);
        }
    }

    /// A call of a member of a base, an interface or a trait may run the override in `class`.
    fn extend(&mut self, base: Node<'a>, class: Node<'a>) {
        if base == class {
            return;
        }
        for member in class.all(Slot::Statement) {
            let (name, method) = match (member.kind(), member.child(Slot::Target), member.child(Slot::Value)) {
                (Kind::Function, ..) => (member.name(), member),
                // `handle = () => {}`
                (Kind::Binding, Some(target), Some(value)) if value.kind() == Kind::Function => (target.name(), value),
                _ => continue,
            };
            if self.scopes.declaration(base, name).is_some() {
                let overridden = self.graph.field(base, name);
                self.graph.flow(SetId::of(method), Flow::Same, overridden);
            }
        }
        if base.child(Slot::Base).is_some() {
            let bases = self.graph.field(base, BASES);
            self.graph.connect_once(bases, Edge::Extend(SetId::of(class)));
        }
    }
}
