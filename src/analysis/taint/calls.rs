//! Moves taint through calls: into the project's functions and back by their summaries, and past those of libraries.

use super::expressions::key_selector;
use super::fields::{Field, Owner, is_fresh};
use super::pass::{Exit, Following, Pass, State, StepId};
use super::path::{Path, Selector};
use crate::analysis::binder::{Argument, Passing};
use crate::syntax::{Kind, Node, Slot};

impl<'a> Pass<'_, 'a> {
    /// The tainted node is an argument of `call`.
    pub(super) fn pass_to(&mut self, id: StepId, call: Node<'a>) {
        let (program, State { node, path, .. }) = (self.program, self.state(id));
        for Argument { value, target, passing } in program.arguments(call) {
            let name = target.child(Slot::Target).unwrap_or(target).name();
            let inner = match passing {
                _ if value != node => None,
                Passing::Whole => Some(path),
                Passing::IntoRest => {
                    let named = node.parent().filter(|outer| outer.kind() == Kind::Entry);
                    Some(path.inside(named.map_or(Selector::Element, |entry| Selector::Field(entry.name()))))
                }
                Passing::FromElements => path.read(Selector::Element),
                Passing::FromFields => path.read(Selector::Field(name)),
            };
            match (inner, target.class()) {
                (Some(path), _) if target.kind() == Kind::Parameter => self.enter(id, call, target, path),
                (Some(path), Some(class)) => self.arrive(id, call, Exit::Kept { class, field: name, path }),
                _ => {}
            }
        }
        if program.targets(call).is_empty() {
            self.pass_to_library(id, call);
        }
    }

    /// Taint comes in through a parameter, or through the receiver if `parameter` is the method itself.
    fn enter(&mut self, from: StepId, call: Node<'a>, parameter: Node<'a>, path: Path<'a>) {
        // The step at the parameter is its own entry.
        let Some(entry) = self.add(Some(from), State { node: parameter, path, entry: None }, 1) else { return };
        self.taint.steps[entry].state.entry = Some(entry);
        let summary = self.summaries.entry(entry).or_default();
        summary.callers.push((call, from));
        for exit in summary.exits.clone() {
            self.arrive(from, call, exit);
        }
    }

    /// Takes taint back to the calls that passed it in.
    pub(super) fn exit(&mut self, from: StepId, exit: Exit<'a>) {
        let Some(summary) = self.state(from).entry.and_then(|entry| self.summaries.get_mut(&entry)) else { return };
        if !summary.exits.contains(&exit) {
            summary.exits.push(exit);
            for (call, argument) in summary.callers.clone() {
                self.arrive(argument, call, exit);
            }
        }
    }

    /// `argument` is the step at which the call was given the taint.
    fn arrive(&mut self, argument: StepId, call: Node<'a>, exit: Exit<'a>) {
        match exit {
            Exit::Returned(path) => self.step(argument, call, path),
            // `super().__init__(sid)` makes no instance of its own.
            Exit::Kept { class, field: name, path } if self.program.constructed(call).is_empty() => {
                self.store(argument, Field { owner: Owner::Object(class), name }, path)
            }
            Exit::Kept { class, field: name, path } => {
                self.store(argument, Field { owner: Owner::Allocation { class }, name }, path);
                if !path.is_full() {
                    self.step(argument, call, path.inside(Selector::named(name)));
                }
            }
        }
    }

    pub(super) fn return_from(&mut self, id: StepId, function: Node<'a>, path: Path<'a>) {
        if self.entered(id) == Some(function) {
            return self.exit(id, Exit::Returned(path));
        }
        if let Some(class) = function.class().filter(|_| function.kind() == Kind::Getter) {
            return self.store(id, Field { owner: Owner::Object(class), name: function.name() }, path);
        }
        // What came from a field of one instance goes back to a fresh one through `enter`, and to no other.
        let is_of_instance = function.class().is_some() && self.comes_from_instance(id, function);
        for &call in self.program.callers(function) {
            if is_of_instance && call.receiver().is_some_and(|receiver| is_fresh(self.program, receiver)) {
                continue;
            }
            match self.entered(id).is_some_and(|outer| outer.contains(call)) {
                true => self.step(id, call, path),
                false => self.jump(id, call, path),
            }
        }
        // `header.map(|id| id.to_owned())`, `id.unwrap_or_else(|| sid.clone())`
        let idioms = self.program.idioms;
        let hands_back = |call: &Node| idioms.mappers.has_method(*call) || idioms.lazy_defaults.has_method(*call);
        if let Some(call) = function.parent_as(Slot::Argument).filter(hands_back) {
            self.step(id, call, path);
        }
    }

    /// Whether the taint came into a method as a field that an instance was made with.
    fn comes_from_instance(&self, id: StepId, method: Node<'a>) -> bool {
        let way = std::iter::successors(Some(id), |&step| self.taint.steps[step].from);
        let first = way.take_while(|&step| method.contains(self.state(step).node)).last();
        first.is_some_and(|step| self.from_instances.contains(&step))
    }

    /// The tainted node is what the method of `call` is called on.
    pub(super) fn call_on(&mut self, id: StepId, call: Node<'a>) {
        let (idioms, path, name) = (self.program.idioms, self.state(id).path, call.head_name());
        if idioms.mappers.has(name) {
            return self.map(id, call);
        }
        if self.following == Following::Derived && idioms.serializers.has_call(call) && path.is_shallow() {
            self.step(id, call, Path::default());
        } else if idioms.same.has(name) || idioms.defaults.has(name) {
            // `key.as_str()` of a newtype or an enum is what it wraps.
            self.step(id, call, path);
        } else if idioms.lookups.has(name) && !path.is_empty() {
            let key = call.positional().next();
            let gives_all = key.is_none() && idioms.views.has(name);
            self.read(id, call, if gives_all { Some(path) } else { path.look_up(key_selector(key)) });
        } else if idioms.lookups.has(name) && call.positional().all(|key| key.kind() == Kind::Number) {
            // A part of what was split: `sid.split("-").at(0)`.
            if self.following == Following::Derived && self.program.targets(call).is_empty() {
                self.step(id, call, path);
            }
        } else if self.program.targets(call).is_empty() {
            self.derive(id, call);
        }
        if call.receiver().is_some_and(|receiver| is_fresh(self.program, receiver)) {
            for method in self.program.targets(call) {
                self.enter(id, call, method, path);
            }
        }
    }

    /// `sid.map(|id| ...)` gives the function the value, and `sids.map(id => ...)` each element.
    fn map(&mut self, id: StepId, call: Node<'a>) {
        let path = self.state(id).path;
        let given = path.read(Selector::Element).unwrap_or(path);
        let Some(mapper) = call.positional().last() else { return };
        let parameters = self.program.functions(mapper).filter_map(|function| function.child(Slot::Parameter));
        let parameters: Vec<_> = parameters.collect();
        // A mapper such as `str::to_owned` changes the type and not the meaning.
        if parameters.is_empty() && mapper.kind() != Kind::Function {
            self.step(id, call, path);
        }
        for parameter in parameters {
            match mapper.kind() {
                Kind::Function => self.step(id, parameter, given),
                _ => self.enter(id, call, parameter, given),
            }
        }
    }

    fn pass_to_library(&mut self, id: StepId, call: Node<'a>) {
        let (idioms, State { node, path, .. }) = (self.program.idioms, self.state(id));
        let (name, is_first) = (call.head_name(), call.positional().next() == Some(node));
        let is_last = call.positional().last() == Some(node);
        let is_write = idioms.keyed_writes.has(name) || idioms.unkeyed_writes.has(name);
        if let Some(receiver) = call.receiver() {
            if is_write && is_last || idioms.scoped_writes.has(name) && is_first {
                let key = call.positional().next().filter(|_| !is_first);
                self.put(id, receiver, path.inside(key_selector(key)));
            }
            // `hasher.update(sid)`
            if idioms.absorbers.has(name) && self.following == Following::Derived && receiver.kind() == Kind::Name {
                self.put(id, receiver, path);
            }
            // The default of `a.get(key, sid)` and `a.unwrap_or(sid)`.
            if idioms.defaults.has(name) && is_last || idioms.lookups.has(name) && !is_first {
                return self.step(id, call, path);
            }
        }
        if self.following == Following::Derived && idioms.serializers.has_call(call) && path.is_shallow() {
            self.step(id, call, Path::default());
        } else if idioms.wrappers.has_call(call) && is_first {
            self.step(id, call, path);
        } else if idioms.record_makers.has_call(call) {
            let named = node.parent().filter(|outer| outer.kind() == Kind::Entry);
            self.step(id, call, named.map_or(path, |entry| path.inside(Selector::Field(entry.name()))));
        } else if !is_write && !idioms.is_about_failure(call) && self.program.constructed(call).is_empty() {
            self.derive(id, call);
        }
    }

    /// A call that nothing is known of makes its result from its receiver and its arguments. One that is
    /// given a record may well return a copy, as `Schema.parse(record)` and `replace(record, n=2)` do.
    fn derive(&mut self, id: StepId, call: Node<'a>) {
        let idioms = self.program.idioms;
        let is_exception =
            idioms.lookups.has_method(call) || idioms.membership.has_method(call) || idioms.untainted.has_call(call);
        let is_container = !matches!(self.state(id).path.first(), None | Some(Selector::Field(_)));
        if self.following == Following::Derived && !is_exception && !is_container {
            self.add(Some(id), State { node: call, ..self.state(id) }, 1);
        }
    }
}
