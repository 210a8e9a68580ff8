//! Says which argument of a call fills which parameter. It reads the syntax alone.
//!
//! ```text
//! def f(a, b, *rest, **options): ...
//! f(1, *items, c=2)      1 fills a, the elements of items fill b and rest, and 2 goes into options
//! ```

use crate::syntax::{FieldParameter, Kind, Node, Slot};

/// How a value gets into a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// The parameter is the value: `f(x)`, `f(a=x)`, or `f(*x)` where the parameter is `*rest`.
    Whole,
    /// The parameter is `*rest` or `**options`, and the value is one of its parts.
    IntoRest,
    /// The parameter is an element of the value: `f(*x)` or `f(...x)`.
    FromElements,
    /// The parameter is the value's field of the same name: `f(**x)`.
    FromFields,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument<'a> {
    /// The `x` of `f(x)`, `f(a=x)` or `f(*x)`.
    pub value: Node<'a>,
    /// A `Parameter`, or the `Declare` of a field that an implied constructor fills.
    pub target: Node<'a>,
    pub passing: Passing,
}

/// The part of a container that an argument goes into or comes from.
#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    Position(usize),
    Name(&'a str),
    /// After a spread, as for `x` in `f(*items, x)`, the position is not known.
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Accepts {
    PositionOrName,
    NameOnly,
    OtherPositions,
    OtherNames,
}

#[derive(Clone, Copy)]
struct Formal<'a> {
    target: Node<'a>,
    name: &'a str,
    alias: &'a str,
    accepts: Accepts,
}

/// The parameters of a function or of an implied constructor.
pub struct Signature<'a> {
    formals: Vec<Formal<'a>>,
}

impl<'a> Signature<'a> {
    pub fn of_function(function: Node<'a>) -> Self {
        let mut formals = Vec::new();
        let mut plain = Accepts::PositionOrName;
        for target in function.all(Slot::Parameter) {
            let accepts = if target.is_keyword_spread() {
                Accepts::OtherNames
            } else if target.is_rest() {
                plain = Accepts::NameOnly;
                Accepts::OtherPositions
            } else {
                plain
            };
            let name = target.child(Slot::Target).map_or("", Node::name);
            formals.push(Formal { target, name, alias: name, accepts });
        }
        Self { formals }
    }

    /// `lineage` is a class and then its bases. The fields of a base come first, and keep their place if redeclared.
    pub fn of_fields(lineage: &[Node<'a>]) -> Self {
        let mut formals: Vec<Formal> = Vec::new();
        let classes = lineage.iter().rev().filter(|owner| owner.kind() == Kind::Class);
        for FieldParameter { field, alias, is_positional } in classes.flat_map(|class| class.field_parameters()) {
            let accepts = if is_positional { Accepts::PositionOrName } else { Accepts::NameOnly };
            let formal = Formal { target: field, name: field.name(), alias, accepts };
            match formals.iter_mut().find(|inherited| inherited.name == formal.name) {
                Some(inherited) => *inherited = formal,
                None => formals.push(formal),
            }
        }
        Self { formals }
    }

    fn accepting(&self, accepts: Accepts) -> impl Iterator<Item = &Formal<'a>> {
        self.formals.iter().filter(move |formal| formal.accepts == accepts)
    }

    /// The parameter that takes the argument at a position, and how.
    pub fn at(&self, position: usize) -> Option<(Node<'a>, Passing, Part<'a>)> {
        if let Some(formal) = self.accepting(Accepts::PositionOrName).nth(position) {
            return Some((formal.target, Passing::Whole, Part::Any));
        }
        let rest = self.accepting(Accepts::OtherPositions).next()?;
        let inner = position - self.accepting(Accepts::PositionOrName).count();
        Some((rest.target, Passing::IntoRest, Part::Position(inner)))
    }

    /// Binds the arguments of a call. Its first `skipped` positional arguments are not for this signature, as the `f`
    /// of `partial(f, x)` is not, and the first `filled` parameters are taken already.
    pub fn bind(&self, call: Node<'a>, skipped: usize, filled: usize) -> Vec<(Argument<'a>, Part<'a>)> {
        let mut bound = Vec::new();
        if self.formals.is_empty() {
            return bound;
        }
        let is_named = |argument: &Node| argument.kind() == Kind::Entry || argument.is_keyword_spread();
        let (mut position, mut follows_spread) = (filled, false);
        for argument in call.all(Slot::Argument).filter(|argument| !is_named(argument)).skip(skipped) {
            if argument.kind() == Kind::Spread {
                self.bind_elements(argument, position, follows_spread, &mut bound);
                follows_spread = true;
            } else if follows_spread {
                self.bind_anywhere(argument, position, &mut bound);
            } else {
                if let Some((target, passing, part)) = self.at(position) {
                    bound.push((Argument { value: argument, target, passing }, part));
                }
                position += 1;
            }
        }
        for entry in call.all(Slot::Argument).filter(|argument| argument.kind() == Kind::Entry) {
            self.bind_name(entry, &mut bound);
        }
        for spread in call.all(Slot::Argument).filter(|argument| argument.is_keyword_spread()) {
            self.bind_fields(spread, &mut bound);
        }
        bound
    }

    /// `f(*items)`, where `first` is the position of the first element.
    fn bind_elements(
        &self,
        spread: Node<'a>,
        first: usize,
        is_shifted: bool,
        bound: &mut Vec<(Argument<'a>, Part<'a>)>,
    ) {
        let Some(value) = spread.child(Slot::Value) else { return };
        for (index, formal) in self.accepting(Accepts::PositionOrName).skip(first).enumerate() {
            let part = if is_shifted { Part::Any } else { Part::Position(index) };
            bound.push((Argument { value, target: formal.target, passing: Passing::FromElements }, part));
        }
        if let Some(rest) = self.accepting(Accepts::OtherPositions).next() {
            bound.push((Argument { value, target: rest.target, passing: Passing::Whole }, Part::Any));
        }
    }

    /// The `x` of `f(*items, x)` may fill any parameter from `first` on.
    fn bind_anywhere(&self, value: Node<'a>, first: usize, bound: &mut Vec<(Argument<'a>, Part<'a>)>) {
        for formal in self.accepting(Accepts::PositionOrName).skip(first) {
            bound.push((Argument { value, target: formal.target, passing: Passing::Whole }, Part::Any));
        }
        if let Some(rest) = self.accepting(Accepts::OtherPositions).next() {
            bound.push((Argument { value, target: rest.target, passing: Passing::IntoRest }, Part::Any));
        }
    }

    fn named(&self) -> impl Iterator<Item = &Formal<'a>> {
        self.formals.iter().filter(|formal| matches!(formal.accepts, Accepts::PositionOrName | Accepts::NameOnly))
    }

    /// `f(a=x)`.
    fn bind_name(&self, entry: Node<'a>, bound: &mut Vec<(Argument<'a>, Part<'a>)>) {
        let (name, value) = (entry.name(), entry.unnamed());
        if let Some(formal) = self.named().find(|formal| formal.name == name || formal.alias == name) {
            bound.push((Argument { value, target: formal.target, passing: Passing::Whole }, Part::Any));
        } else if let Some(rest) = self.accepting(Accepts::OtherNames).next() {
            bound.push((Argument { value, target: rest.target, passing: Passing::IntoRest }, Part::Name(name)));
        }
    }

    /// `f(**options)` may fill each parameter that no plain argument does.
    fn bind_fields(&self, spread: Node<'a>, bound: &mut Vec<(Argument<'a>, Part<'a>)>) {
        let Some(value) = spread.child(Slot::Value) else { return };
        for &Formal { target, name, .. } in self.named() {
            if !bound.iter().any(|(other, _)| other.target == target && other.passing == Passing::Whole) {
                bound.push((Argument { value, target, passing: Passing::FromFields }, Part::Name(name)));
            }
        }
        if let Some(rest) = self.accepting(Accepts::OtherNames).next() {
            bound.push((Argument { value, target: rest.target, passing: Passing::Whole }, Part::Any));
        }
    }
}
