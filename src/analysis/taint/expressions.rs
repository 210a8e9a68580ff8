//! Moves taint from an expression to the one around it.

use super::fields::{Field, Owner};
use super::pass::{Following, Pass, State, StepId};
use super::path::{Path, Selector};
use crate::syntax::{Kind, Node, Slot};

impl<'a> Pass<'_, 'a> {
    pub(super) fn propagate(&mut self, id: StepId) {
        let State { node, path, .. } = self.state(id);
        match node.kind() {
            Kind::Declare => return self.define(id, node, path),
            Kind::Function => {
                for this in node.subtree().filter(|it| it.kind() == Kind::This) {
                    self.step(id, this, path);
                }
                return;
            }
            Kind::Parameter | Kind::Entry => return self.bind_targets(id, node, path),
            _ => {}
        }
        let Some(outer) = node.parent() else { return };
        let is_derived = self.following == Following::Derived && path.is_empty();
        match (outer.kind(), node.slot()) {
            (Kind::Or, _) | (Kind::Cast | Kind::Block, Slot::Value) | (Kind::Branch, Slot::Then | Slot::Else) => {
                self.step(id, outer, path)
            }
            (Kind::And, _) if node.later().next().is_none() => self.step(id, outer, path),
            (Kind::Arm, Slot::Body) => self.step(id, outer.parent().unwrap_or(outer), path),
            (Kind::Template, _) if self.following == Following::Derived && path.is_shallow() => {
                self.step(id, outer, Path::default())
            }
            // An operator that the tree has no kind for, as in `"cart:%s" % sid` or `folder / sid`.
            (Kind::Other, _) if is_derived && !outer.is_loop() && outer.children().nth(1).is_some() => {
                self.step(id, outer, path)
            }
            (Kind::Member, Slot::Object) => match outer.parent_as(Slot::Callee) {
                Some(call) => self.call_on(id, call),
                None if path.is_empty() && self.program.idioms.same_fields.has(outer.name()) => {
                    self.step(id, outer, path)
                }
                None => self.read(id, outer, path.read(Selector::named(outer.name()))),
            },
            (Kind::Index, Slot::Object) => self.index(id, outer, is_derived),
            (Kind::List, _) => {
                let position = node.earlier().take(usize::from(u8::MAX) + 1).count();
                self.step(id, outer, path.inside(Selector::at(position)))
            }
            (Kind::Entry | Kind::Spread, Slot::Value) if outer.slot() == Slot::Argument => {
                self.pass_to(id, outer.parent().unwrap_or(outer))
            }
            (Kind::Entry, Slot::Value) => self.fill_record(id, outer),
            (Kind::Spread, Slot::Value) => self.step(id, outer.parent().unwrap_or(outer), path),
            (Kind::Call, Slot::Argument) => self.pass_to(id, outer),
            (Kind::Return | Kind::Yield, Slot::Value) => {
                if let Some(function) = outer.function() {
                    self.return_from(id, function, path);
                }
            }
            (Kind::Function | Kind::Getter, Slot::Body) => self.return_from(id, outer, path),
            (Kind::Binding | Kind::Assign | Kind::Parameter, Slot::Value) => {
                self.bind_targets(id, outer, path);
                // `if (sid := headers.get(name))`
                if outer.kind() != Kind::Parameter && outer != outer.statement() {
                    self.step(id, outer, path);
                }
            }
            (Kind::Binding, Slot::Each) => {
                // A generator stands for what it yields.
                if let Some(element) = path.read(Selector::Element).or(is_derived.then_some(path)) {
                    self.bind_targets(id, outer, element);
                }
            }
            (Kind::Match, Slot::Value) => {
                for arm in outer.all(Slot::Item) {
                    self.bind_targets(id, arm, path);
                }
            }
            _ => {}
        }
    }

    /// What is assigned to is not read.
    pub(super) fn read(&mut self, from: StepId, read: Node<'a>, path: Option<Path<'a>>) {
        if let Some(path) = path.filter(|_| read.slot() != Slot::Target) {
            self.step(from, read, path);
        }
    }

    fn index(&mut self, id: StepId, index: Node<'a>, is_derived: bool) {
        let (path, key) = (self.state(id).path, index.child(Slot::Key));
        let inner = match key.map(Node::kind) {
            // A slice, or a part of what was split: `sid[:8]`, `sid.split("-")[0]`.
            Some(Kind::Number | Kind::Other) | None if is_derived => Some(path),
            _ => path.look_up(key_selector(key)),
        };
        self.read(id, index, inner);
    }

    fn fill_record(&mut self, id: StepId, entry: Node<'a>) {
        let (path, name) = (self.state(id).path, entry.name());
        let Some(record) = entry.parent() else { return };
        let selector = if name.is_empty() { Selector::Element } else { Selector::named(name) };
        for class in self.program.constructed(record) {
            self.store(id, Field { owner: Owner::Allocation { class }, name }, path);
        }
        match path.is_full() {
            true => self.store(id, Field { owner: Owner::Object(record), name }, path),
            false => self.step(id, record, path.inside(selector)),
        }
    }
}

/// What a key selects: a field or a position if it is a literal, and else any element.
pub fn key_selector(key: Option<Node<'_>>) -> Selector<'_> {
    let literal = key.filter(|key| matches!(key.kind(), Kind::String | Kind::Number));
    literal.map_or(Selector::Element, |key| Selector::named(key.name()))
}
