//! What the solver does when a function or a class is called: it binds the arguments, and returns the results.

use super::binder::{Argument, Part, Passing, Signature};
use super::edges::{Edge, Flow};
use super::invocations::Invocation;
use super::program::{Deferred, Program};
use super::scopes;
use super::sets::{ELEMENTS, POSITIONS, Packed, Pointee, RETURNED, SetId};
use crate::syntax::{Kind, Node, Slot};

fn constructor(class: Node) -> Option<Node> {
    class.children().filter(|member| member.kind() == Kind::Constructor).last()
}

impl<'a> Program<'a> {
    pub(super) fn function_step(&mut self, edge: Edge<'a>, function: Node<'a>) {
        match edge {
            Edge::Invoke(call) => self.call_function(self.node(call.0), function, false),
            Edge::Forward(call) => self.call_function(self.node(call.0), function, true),
            Edge::Collect(to) => {
                let returned = self.graph.field(function, RETURNED);
                self.graph.flow(returned, Flow::Passed, to);
            }
            Edge::Fill(position, from) => {
                if let Some((target, passing, part)) = Signature::of_function(function).at(position) {
                    self.pass_argument(from, target, passing, part);
                }
            }
            _ => {}
        }
    }

    /// With `is_forwarded`, the call is one such as `partial(function, x)`, whose first argument is not passed on.
    fn call_function(&mut self, call: Node<'a>, function: Node<'a>, is_forwarded: bool) {
        let skipped = is_forwarded || call.passes_receiver_to(function);
        if !self.invoke(call, function, skipped) || function.kind() == Kind::Constructor || self.is_partial(call) {
            return;
        }
        let returned = self.graph.field(function, RETURNED);
        self.graph.connect(returned, Edge::Return { call: SetId::of(call), function: SetId::of(function) });
        if let Some(&choice) = self.selectors.get(&SetId::of(function)) {
            self.call_selector(call, function, choice);
        }
    }

    pub(super) fn call_class(&mut self, call: Node<'a>, class: Node<'a>, is_forwarded: bool) {
        let Some(called) = self.called_expression(call) else { return };
        // A class stands for its instances too, and `pool.submit(job)` makes no new `Job`.
        if is_forwarded && !called.is_named_like_class() {
            return;
        }
        // `Method::Set` is a value of its enum too, and a call of it makes one.
        if self.is_member_of(called, class) {
            return self.graph.add(SetId::of(call), Packed::of(class));
        }
        if let Some(operator) = self.called_operator(call, class) {
            return self.call_function(call, operator, is_forwarded);
        }
        if !call.calls_base_constructor() && !self.is_partial(call) {
            self.graph.add(SetId::of(call), Packed::of(class));
        }
        match constructor(class) {
            Some(constructor) => self.call_function(call, constructor, is_forwarded),
            None if class.child(Slot::Base).is_some() => self.deferred.push(Deferred::Construction { call, class }),
            None => self.call_implied_constructor(call, class),
        }
    }

    /// A class without a constructor has that of its nearest base. If no base in the project has one either, the call
    /// is also one of the bases in a library: `Mine(..)` is `Session(..)` for `class Mine(Session): pass`.
    pub(super) fn construct_through_bases(&mut self, call: Node<'a>, class: Node<'a>) {
        let lineage = self.lineage(class);
        if let Some(inherited) = lineage.iter().copied().find_map(constructor) {
            return self.call_function(call, inherited, self.forwarded_function(call).is_some());
        }
        self.call_implied_constructor(call, class);
        let Some(called) = self.called_expression(call) else { return };
        let bases = lineage.iter().filter(|owner| owner.kind() == Kind::Class).flat_map(|owner| owner.all(Slot::Base));
        for symbol in bases.flat_map(|base| self.symbols(base)).collect::<Vec<_>>() {
            self.graph.add(SetId::of(called), Packed::Library(symbol));
        }
    }

    fn call_implied_constructor(&mut self, call: Node<'a>, class: Node<'a>) {
        let passes_receiver =
            call.calls_base_constructor() && call.receiver().is_some_and(|it| it.kind() != Kind::Super);
        self.invoke(call, class, passes_receiver || self.forwarded_function(call).is_some());
    }

    /// Adds an edge to the call graph and binds its arguments. False if the edge was there.
    fn invoke(&mut self, call: Node<'a>, target: Node<'a>, skips_first: bool) -> bool {
        let filled = self.called_expression(call).map_or(0, |called| self.filled_by_partials(called, target));
        let invocation = Invocation {
            call: call.id() as u32,
            target: target.id() as u32,
            skipped: u16::from(skips_first),
            filled: u16::try_from(filled).unwrap_or(u16::MAX),
        };
        if !self.invocations.insert(invocation) {
            return false;
        }
        for (Argument { value, target: parameter, passing }, part) in self.bind_arguments(invocation) {
            self.pass_argument(SetId::of(value), parameter, passing, part);
        }
        true
    }

    fn pass_argument(&mut self, from: SetId, target: Node<'a>, passing: Passing, part: Part<'a>) {
        let to = match target.kind() {
            Kind::Declare => self.graph.field(scopes::home(target), target.name()),
            _ => SetId::of(target),
        };
        match (passing, part) {
            (Passing::Whole, _) => self.graph.flow(from, Flow::Passed, to),
            (Passing::IntoRest, Part::Name(name)) => self.pass_into_rest(from, target, name),
            (Passing::IntoRest, _) => {
                self.pass_into_rest(from, target, ELEMENTS);
                if let Part::Position(position) = part
                    && let Some(name) = POSITIONS.get(position)
                {
                    self.pass_into_rest(from, target, name);
                }
            }
            (_, Part::Name(name)) => {
                let field = self.graph.scratch();
                self.graph.connect(from, Edge::Load(name, field));
                self.graph.flow(field, Flow::Passed, to);
            }
            (_, Part::Position(position)) => self.graph.connect(from, Edge::Item(position, to)),
            (_, Part::Any) => self.graph.connect(from, Edge::Item(usize::MAX, to)),
        }
    }

    fn pass_into_rest(&mut self, from: SetId, rest: Node<'a>, name: &'a str) {
        let field = self.graph.field(rest, name);
        self.graph.flow(from, Flow::Passed, field);
    }

    pub(super) fn return_step(&mut self, pointee: Pointee, call: SetId, function: SetId) {
        match pointee.value {
            Packed::Parameter(id) => self.return_parameter(self.node(id), self.node(call.0), self.node(function.0)),
            _ if pointee.from_argument => {}
            Packed::Text(_) | Packed::PassedText(_) if self.selectors.contains_key(&function) => {}
            Packed::Text(id) => self.graph.add(call, Packed::PassedText(id)),
            value => self.graph.add(call, value),
        }
    }

    /// With `id = x => x`, the call `id(a)` is `a`, and not also the `b` of another call `id(b)`.
    fn return_parameter(&mut self, parameter: Node<'a>, call: Node<'a>, function: Node<'a>) {
        let invocations: Vec<_> = self.invocations.between(call, function).collect();
        let bound = invocations.iter().flat_map(|&invocation| self.bind_arguments(invocation));
        let arguments: Vec<_> = bound.map(|(argument, _)| argument).filter(|it| it.target == parameter).collect();
        // The argument is not at this call if a closure returns what the function around it was given, or a `partial`.
        let is_elsewhere = parameter.parent() != Some(function) || invocations.iter().any(|it| it.filled > 0);
        let is_spread = arguments.iter().any(|it| matches!(it.passing, Passing::FromElements | Passing::FromFields));
        if is_spread || is_elsewhere && arguments.is_empty() {
            return self.graph.flow(SetId::of(parameter), Flow::Same, SetId::of(call));
        }
        for argument in arguments.iter().filter(|argument| argument.passing == Passing::Whole) {
            self.graph.flow(SetId::of(argument.value), Flow::Same, SetId::of(call));
        }
    }
}
