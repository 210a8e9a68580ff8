//! Which values one chain of calls leaves out, and which code therefore does not run for it.
//!
//! ```text
//! def send(method, params, name=None):
//!     if name: headers["Mcp-Name"] = name        does not run for `send("resources/read", {"uri": uri})`
//!     headers["Mcp-Name"] = params.get("name")   and this sets nothing for it
//! ```

use super::branches::is_for_other_methods;
use super::frames::{Frames, Place};
use crate::analysis::{Passing, exits, field_read};
use crate::facts::code::Code;
use crate::syntax::{Comparison, Kind, Node, Slot};

/// How many variables, calls and operators a value is followed through.
const MAX_DEPTH: usize = 12;

/// What a variable may be given.
enum Given<'a> {
    Nothing,
    Value(Place<'a>),
    /// That field of a value, as `name` is in `const { name } = params`.
    Field(&'a str, Place<'a>),
}

/// Judges the places that the walk of one message has come to.
pub struct Omitted<'f, 'p, 'a> {
    pub code: Code<'p, 'a>,
    /// The method of the message, if it is known.
    pub method: Option<&'static str>,
    pub frames: &'f Frames<'a>,
    /// Whether a value may have a field, by any spread, helper or assignment.
    pub may_have: &'f dyn Fn(Place<'a>, &str) -> bool,
}

impl<'a> Omitted<'_, '_, 'a> {
    /// Whether a place stands under a test that fails, or after an early exit that is taken.
    pub fn is_skipped(&self, place: Place<'a>) -> bool {
        self.skips(place, MAX_DEPTH)
    }

    /// Whether a value is surely null or undefined.
    pub fn is_absent(&self, place: Place<'a>) -> bool {
        self.absent(place, MAX_DEPTH)
    }

    fn skips(&self, place: Place<'a>, depth: usize) -> bool {
        if place.stack.is_none() {
            return false;
        }
        let is = |test: Node<'a>, outcome| self.outcome(place.at(test), depth) == Some(outcome);
        let chooses = |branch: Node<'a>, outcome| branch.child(Slot::Condition).is_some_and(|test| is(test, outcome));
        let leaves =
            |it: Node<'a>| it.kind() == Kind::Branch && it.child(Slot::Then).is_some_and(exits) && chooses(it, true);
        place.node.upward().take_while(|inner| !inner.kind().is_function()).any(|inner| {
            let Some(outer) = inner.parent() else { return false };
            match (outer.kind(), inner.slot()) {
                (Kind::Branch, Slot::Then) => chooses(outer, false),
                (Kind::Branch, Slot::Else) => chooses(outer, true),
                (Kind::And, _) => inner.earlier().any(|test| is(test, false)),
                (Kind::Block | Kind::Suite, _) => inner.earlier().any(leaves),
                (Kind::Arm, Slot::Body) => {
                    let subject = outer.parent().and_then(|choice| choice.child(Slot::Value));
                    self.unwraps(outer) && subject.is_some_and(|subject| self.absent(place.at(subject), depth))
                }
                _ => false,
            }
        })
    }

    /// Whether the pattern of an arm or a binding needs a value, as `Some(name)` does.
    fn unwraps(&self, owner: Node<'a>) -> bool {
        let wrappers = &self.code.catalog.idioms.wrappers;
        owner.child(Slot::Target).is_some_and(|pattern| pattern.kind() == Kind::Call && wrappers.has_call(pattern))
    }

    /// The outcome of a test, if what is left out decides it.
    fn outcome(&self, place: Place<'a>, depth: usize) -> Option<bool> {
        let (idioms, test, depth) = (&self.code.catalog.idioms, place.node, depth.checked_sub(1)?);
        let absent = |value: Node<'a>| self.absent(place.at(value), depth);
        let lacks = |object: Node<'a>, key: Node<'a>| {
            key.kind() == Kind::String && self.lacks(place.at(object), key.name(), depth)
        };
        match test.kind() {
            Kind::Not => self.outcome(place.at(test.child(Slot::Value)?), depth).map(|outcome| !outcome),
            Kind::And | Kind::Or => {
                let decisive = test.kind() == Kind::Or;
                let parts: Vec<_> = test.children().map(|part| self.outcome(place.at(part), depth)).collect();
                match parts.contains(&Some(decisive)) {
                    true => Some(decisive),
                    false => parts.iter().all(Option::is_some).then_some(!decisive),
                }
            }
            Kind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual)) => {
                test.children().all(absent).then_some(comparison == Comparison::Equal)
            }
            Kind::Compare(comparison @ (Comparison::In | Comparison::NotIn)) => {
                lacks(test.child(Slot::Right)?, test.child(Slot::Left)?).then_some(comparison == Comparison::NotIn)
            }
            Kind::Binding => {
                let is_plain = test.child(Slot::Target)?.kind() == Kind::Declare;
                ((is_plain || self.unwraps(test)) && absent(test.child(Slot::Value)?)).then_some(false)
            }
            Kind::Call if idioms.presence_tests.has_method(test) => absent(test.receiver()?).then_some(false),
            Kind::Call if idioms.absence_tests.has_method(test) => absent(test.receiver()?).then_some(true),
            Kind::Call if idioms.membership.has_method(test) => {
                lacks(test.receiver()?, test.positional().next()?).then_some(false)
            }
            _ => absent(test).then_some(false),
        }
    }

    fn absent(&self, place: Place<'a>, depth: usize) -> bool {
        let (code, node) = (self.code, place.node);
        let Some(depth) = depth.checked_sub(1) else { return false };
        let absent = |value: Node<'a>| self.absent(place.at(value), depth);
        if let Some((key, object)) = field_read(code.program, node) {
            // `params.get("name", default)`
            return node.positional().skip(1).all(absent) && self.lacks(place.at(object), key, depth);
        }
        match node.kind() {
            Kind::Null => true,
            Kind::Or => node.children().all(absent),
            Kind::Cast | Kind::Block => node.child(Slot::Value).is_some_and(absent),
            Kind::Branch => [Slot::Then, Slot::Else].into_iter().all(|side| {
                node.child(side).is_some_and(|value| self.is_ruled_out(place.at(value), depth) || absent(value))
            }),
            Kind::Call if code.catalog.spellings.absence_keepers.has_method(node) => {
                node.receiver().is_some_and(absent)
            }
            Kind::Name => self.all_given(place, depth, |given| match given {
                Given::Nothing => true,
                Given::Value(value) => self.absent(value, depth),
                Given::Field(key, object) => self.lacks(object, key, depth),
            }),
            _ => false,
        }
    }

    fn is_ruled_out(&self, place: Place<'a>, depth: usize) -> bool {
        self.method.is_some_and(|method| is_for_other_methods(self.code, place.node, method))
            || self.skips(place, depth)
    }

    /// Whether an object is written out without a key, and nothing adds it on the way.
    fn lacks(&self, object: Place<'a>, key: &str, depth: usize) -> bool {
        self.is_written_without(object, key, depth) && !(self.may_have)(object, key)
    }

    fn is_written_without(&self, place: Place<'a>, key: &str, depth: usize) -> bool {
        let (node, Some(depth)) = (place.node, depth.checked_sub(1)) else { return false };
        let is_without = |part: Node<'a>| self.is_written_without(place.at(part), key, depth);
        match node.kind() {
            Kind::Null => true,
            Kind::Record => node.child(Slot::Callee).is_none() && node.children().all(|item| item.name() != key),
            Kind::Or => node.children().all(is_without),
            Kind::Cast => node.child(Slot::Value).is_some_and(is_without),
            Kind::Name => self.all_given(place, depth, |given| match given {
                Given::Nothing => true,
                Given::Value(value) => self.is_written_without(value, key, depth),
                Given::Field(..) => false,
            }),
            _ => false,
        }
    }

    /// Whether all that a local variable or a parameter may be given is known, and passes a test.
    fn all_given(&self, name: Place<'a>, depth: usize, passes: impl Fn(Given<'a>) -> bool) -> bool {
        let program = self.code.program;
        let Some(declared) = program.declaration(name.node).filter(|it| it.kind() == Kind::Declare) else {
            return false;
        };
        let Some(function) = declared.function() else { return false };
        let Some(first) = self.given_at(name.at(declared)) else { return false };
        // What starts as `None` and is never assigned to is filled in some other way, as by `fill(&mut name)`.
        let starts_empty = matches!(first, Given::Value(it) if it.node.kind() == Kind::Null && it.node.parent() == declared.parent())
            && declared.parent().is_some_and(|owner| owner.kind() != Kind::Parameter);
        if !self.is_ruled_out(name.at(declared), depth) && !passes(first) {
            return false;
        }
        let is_written = |it: &Node<'a>| {
            *it != declared
                && it.name() == declared.name()
                && (it.kind() == Kind::Declare || it.kind() == Kind::Name && is_target(*it))
                && program.declaration(*it) == Some(declared)
        };
        let writes: Vec<_> = function.subtree().filter(is_written).collect();
        let is_passed = |&write: &Node<'a>| {
            write.function() == Some(function)
                && (self.is_ruled_out(name.at(write), depth) || self.given_at(name.at(write)).is_some_and(&passes))
        };
        !(starts_empty && writes.is_empty()) && writes.iter().all(is_passed)
    }

    /// What a declaration or an assignment puts into the name or the pattern at a place.
    fn given_at(&self, target: Place<'a>) -> Option<Given<'a>> {
        let owner = target.node.parent_as(Slot::Target)?;
        match owner.kind() {
            Kind::Parameter => self.argument(target.at(owner)),
            Kind::Binding | Kind::Assign if owner.slot() != Slot::Target => {
                Some(Given::Value(target.at(owner.child(Slot::Value)?)))
            }
            Kind::Entry if owner.child(Slot::Value).is_none() && !owner.name().is_empty() => {
                match self.given_at(target.at(owner.parent()?))? {
                    Given::Value(object) => Some(Given::Field(owner.name(), object)),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn argument(&self, parameter: Place<'a>) -> Option<Given<'a>> {
        let (program, idioms) = (self.code.program, &self.code.catalog.idioms);
        let function = parameter.node.parent().filter(|_| !parameter.node.is_rest())?;
        let frame = self.frames.of(function, parameter.stack)?;
        let bound: Vec<_> = program.arguments(frame.call);
        let mut own = bound.iter().filter(|argument| argument.target == parameter.node);
        match (own.next(), own.next()) {
            (Some(only), None) if only.passing == Passing::Whole => {
                Some(Given::Value(Place { node: only.value, stack: frame.caller, ..parameter }))
            }
            // A decorator or a `partial` may fill it, and `result.map(stamp)` does.
            (None, _)
                if function.child(Slot::Decorator).is_none()
                    && program.targets(frame.call).contains(&function)
                    && program.callers(function).iter().all(|&call| idioms.forwarding(call).is_none()) =>
            {
                let default = parameter.node.child(Slot::Value);
                Some(default.map_or(Given::Nothing, |value| Given::Value(parameter.at(value))))
            }
            _ => None,
        }
    }
}

/// Whether a name is assigned to, alone or in a pattern.
fn is_target(name: Node) -> bool {
    let is_pattern = |outer: &Node| matches!(outer.kind(), Kind::List | Kind::Record | Kind::Entry | Kind::Spread);
    std::iter::once(name).chain(name.upward().skip(1).take_while(is_pattern)).any(|part| part.slot() == Slot::Target)
}
