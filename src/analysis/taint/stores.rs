//! Moves taint into variables, patterns, fields and containers.

use super::expressions::key_selector;
use super::fields::{Field, Owner};
use super::locals::{Read, Write};
use super::pass::{Exit, Pass, State, StepId};
use super::path::{Path, Selector};
use crate::syntax::{Kind, Node, Slot};

impl<'a> Pass<'_, 'a> {
    /// `owner` is a binding, an assignment, a parameter, an arm, or an entry of a pattern.
    pub(super) fn bind_targets(&mut self, from: StepId, owner: Node<'a>, path: Path<'a>) {
        for target in owner.all(Slot::Target) {
            // In an arm a plain name is a constant.
            if owner.kind() != Kind::Arm || !matches!(target.kind(), Kind::Name | Kind::Member) {
                self.bind(from, target, path);
            }
        }
    }

    fn bind(&mut self, from: StepId, target: Node<'a>, path: Path<'a>) {
        match target.kind() {
            Kind::Declare => self.step(from, target, path),
            Kind::Name => self.define(from, target, path),
            Kind::Binding => self.bind_targets(from, target, path),
            Kind::Or => {
                for case in target.children() {
                    self.bind(from, case, path);
                }
            }
            // `*self.id.lock() = sid`
            Kind::Call if target.parent().is_some_and(|outer| outer.kind() == Kind::Assign) => {
                self.put(from, target, path)
            }
            Kind::Record | Kind::List | Kind::Call => self.take_apart(from, target, path),
            _ => self.put(from, target, path),
        }
    }

    fn take_apart(&mut self, from: StepId, pattern: Node<'a>, path: Path<'a>) {
        let is_wrapper = pattern.kind() == Kind::Call && self.program.idioms.wrappers.has_call(pattern);
        for (position, part) in pattern.children().filter(|part| part.slot() != Slot::Callee).enumerate() {
            let inner = match part.kind() {
                Kind::Entry => path.read(Selector::named(part.name())),
                _ if is_wrapper || part.is_rest() || pattern.kind() == Kind::Record => Some(path),
                _ => path.read(Selector::at(position)),
            };
            if let Some(inner) = inner {
                self.bind(from, part.child(Slot::Target).filter(|_| part.kind() == Kind::Entry).unwrap_or(part), inner);
            }
        }
    }

    /// Gives a variable a new value at `name`, which declares it or is assigned to.
    pub(super) fn define(&mut self, from: StepId, name: Node<'a>, path: Path<'a>) {
        if let Some(class) =
            name.statement().parent().filter(|outer| outer.kind().is_class() && name.function() == outer.function())
        {
            return self.store(from, Field { owner: Owner::Object(class), name: name.name() }, path);
        }
        let Some(declared) = self.program.declaration(name) else { return };
        let write = Write::at(declared, name);
        self.reach_reads(from, declared, path, |read| write.reaches(read));
    }

    fn reach_reads(&mut self, from: StepId, declared: Node<'a>, path: Path<'a>, reaches: impl Fn(&Read<'a>) -> bool) {
        let variable = State { node: declared, path, entry: self.state(from).entry };
        if !self.unreached.contains_key(&variable) && !self.has_room(variable) {
            return;
        }
        let unreached =
            self.unreached.entry(variable).or_insert_with(|| self.assignments.reads(self.program, declared));
        let reads: Vec<_> = unreached.extract_if(.., |read| reaches(read)).map(|read| read.node).collect();
        // A variable from outside the function outlasts the call that filled it.
        let is_local = self.entered(from).is_none_or(|function| function.contains(declared));
        for read in reads {
            if is_local && declared.function().is_some() {
                self.step(from, read, path)
            } else {
                self.jump(from, read, path)
            }
        }
    }

    /// Adds taint to what an expression stands for, and keeps what was there: `a.id = sid`, `ids.add(sid)`.
    pub(super) fn put(&mut self, from: StepId, place: Node<'a>, path: Path<'a>) {
        let program = self.program;
        match place.kind() {
            Kind::Name => {
                if let Some(declared) = program.declaration(place) {
                    self.reach_reads(from, declared, path, |_| true);
                }
            }
            Kind::Member | Kind::Index => {
                let Some(object) = place.child(Slot::Object) else { return };
                match (place.kind(), key_selector(place.child(Slot::Key))) {
                    (Kind::Member, _) => self.put_field(from, object, place.name(), path),
                    (_, Selector::Field(name)) => self.put_field(from, object, name, path),
                    _ => self.put(from, object, path.inside(Selector::Element)),
                }
            }
            Kind::Call => match place.receiver() {
                Some(receiver) if program.idioms.lookups.has_method(place) => {
                    self.put(from, receiver, path.inside(Selector::Element))
                }
                Some(receiver) => self.put(from, receiver, path),
                None => {}
            },
            _ => {}
        }
    }

    fn put_field(&mut self, from: StepId, object: Node<'a>, name: &'a str, path: Path<'a>) {
        let constructor =
            self.entered(from).filter(|it| it.kind() == Kind::Constructor && object.function() == Some(*it));
        if let Some(class) = constructor.filter(|_| object.kind() == Kind::This).and_then(Node::class) {
            return self.exit(from, Exit::Kept { class, field: name, path });
        }
        let owners: Vec<_> = self.program.objects(object).map(Owner::Object).collect();
        if owners.is_empty() {
            self.store(from, Field { owner: Owner::Unknown(object.head_name()), name }, path);
        }
        for owner in owners {
            self.store(from, Field { owner, name }, path);
        }
        if object.kind() == Kind::Name && !path.is_full() {
            self.put(from, object, path.inside(Selector::named(name)));
        }
    }
}
