//! Answers what each value is and where it came from, across files. Knows no parser and no SDK.
//!
//! Every expression, variable and field is a cell that holds a set of values. `constraints` joins the cells, and
//! `graph` moves values along until nothing changes. Statement order is ignored.

mod calls;
mod constraints;
mod graph;
mod guard;
mod idioms;
mod patterns;
mod reach;
mod scopes;
#[cfg(test)]
pub mod testing;
mod upstream;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

pub use guard::{EraSigns, Guards};
pub use idioms::{Idioms, Names};
pub use reach::Reach;
pub use upstream::{Holder, Setting};

use crate::syntax::{Kind, Node, Slot};
use graph::{Cell, Graph, Packed};
use scopes::Scopes;

/// A name in a known library, or a kind of value that the library makes. Only [`Libraries`] can read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A module, record or list, or a class, which also stands for its instances.
    Object(Node<'a>),
    Function(Node<'a>),
    /// A string or number that [`Libraries::is_notable`]. It is followed through constants, but not into calls.
    Text(Node<'a>),
    Library(Symbol),
    /// Something from a library that nothing is known of.
    Foreign,
}

/// What an import leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// The position of a tree among the roots, and of a second one if the import may mean either.
    Files(usize, Option<usize>),
    Library(Symbol),
    Foreign,
    Unknown,
}

/// A parameter that a library fills when it calls a function that it was given.
#[derive(Clone, Copy, Debug)]
pub struct Callback {
    /// The options under which the function is given. Empty if it is an argument of its own.
    pub options: &'static [String],
    pub parameter: usize,
    /// If the other arguments are strings, or records with only these keys, the parameter comes one place earlier.
    pub earlier_with_only: Option<&'static [String]>,
    pub value: Symbol,
}

/// What the names of known libraries mean.
pub trait Libraries {
    fn member(&mut self, of: Symbol, name: &str) -> Vec<Symbol>;
    fn called(&mut self, callee: Symbol) -> Vec<Symbol>;
    /// The instances of a type. `argument` is the name of its first type argument, or empty.
    fn typed(&mut self, annotation: Symbol, argument: &str) -> Vec<Symbol>;
    fn callbacks(&mut self, callee: Symbol) -> Vec<Callback>;
    /// Whether a glob import or a base class from a library could mean anything by this name.
    fn knows(&self, name: &str) -> bool;
    /// Whether a symbol is worth following into a call or a container. A module on the way to a name is not.
    fn is_passed(&self, symbol: Symbol) -> bool;
    fn is_notable(&self, literal: &str) -> bool;
}

/// The trees of one package, resolved.
pub struct Program<'a> {
    roots: Vec<Node<'a>>,
    /// Every call, in source order.
    calls: Vec<Node<'a>>,
    idioms: &'a Idioms,
    scopes: Scopes<'a>,
    graph: Graph<'a>,
    references: OnceCell<FxHashMap<Node<'a>, Vec<Node<'a>>>>,
}

impl<'a> Program<'a> {
    /// `roots` are numbered in order, without gaps. `link` is asked about each import.
    pub fn resolve<L: Libraries>(
        roots: Vec<Node<'a>>,
        idioms: &'a Idioms,
        libraries: &mut L,
        link: &mut dyn FnMut(&mut L, Node<'a>) -> Link,
    ) -> Self {
        let graph = Graph::new(roots.last().map_or(0, |last| last.ids().end));
        let mut program =
            Self { scopes: Scopes::new(&roots), roots, calls: Vec::new(), idioms, graph, references: OnceCell::new() };
        for file in 0..program.roots.len() {
            program.constrain(program.roots[file], libraries, link);
        }
        program.solve(libraries);
        program
    }

    /// Gives an expression a value that the code alone does not show. Call [`Self::solve`] afterwards.
    pub fn assume(&mut self, node: Node<'a>, symbol: Symbol) {
        self.graph.add(Cell::of(node), Packed::Library(symbol));
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.roots.iter().flat_map(|root| root.subtree())
    }

    pub fn calls(&self) -> impl Iterator<Item = Node<'a>> {
        self.calls.iter().copied()
    }

    /// Whether a bound was reached that may have cost a use.
    pub fn was_cut_short(&self) -> bool {
        self.graph.cut_short.get()
    }

    /// Notes that a bound was reached, if it was.
    pub fn note_bound(&self, is_reached: bool) {
        self.graph.cut_short.update(|was| was || is_reached);
    }

    /// Does some work, and says whether it reached a bound. That is then not held against the program as a whole.
    pub fn apart<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let before = self.graph.cut_short.take();
        (work(), self.graph.cut_short.replace(before))
    }

    pub fn values(&self, node: Node<'a>) -> impl Iterator<Item = Value<'a>> {
        self.graph.values(Cell::of(node)).filter_map(|value| self.unpack(value))
    }

    pub fn symbols(&self, node: Node<'a>) -> impl Iterator<Item = Symbol> {
        self.graph.values(Cell::of(node)).filter_map(Packed::symbol)
    }

    pub fn objects(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.values(node).filter_map(|value| if let Value::Object(object) = value { Some(object) } else { None })
    }

    pub fn functions(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.values(node).filter_map(|value| if let Value::Function(function) = value { Some(function) } else { None })
    }

    /// The notable literals that a node is, or names as a constant.
    pub fn texts(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.values(node).filter_map(|value| if let Value::Text(text) = value { Some(text) } else { None })
    }

    /// What a class is an instance of by inheritance, through the project's own classes too.
    pub fn inherited(&self, class: Node<'a>) -> Vec<Symbol> {
        let bases = self.lineage(class).into_iter().filter_map(|owner| self.graph.find_field(owner, graph::BASES));
        bases.flat_map(|cell| self.graph.values(cell)).filter_map(Packed::symbol).collect()
    }

    /// An object, then those that it inherits from or spreads.
    pub fn lineage(&self, object: Node<'a>) -> Vec<Node<'a>> {
        const MAX_ANCESTORS: usize = 32;
        let mut found = vec![object];
        let mut next = 0;
        while let Some(&owner) = found.get(next).filter(|_| next < MAX_ANCESTORS) {
            for value in self.graph.find_field(owner, graph::BASES).into_iter().flat_map(|cell| self.graph.values(cell))
            {
                match self.unpack(value) {
                    Some(Value::Object(base)) if !found.contains(&base) => found.push(base),
                    _ => {}
                }
            }
            next += 1;
        }
        self.note_bound(next < found.len());
        found
    }

    /// The functions with a body, and the classes, that a call may run.
    pub fn callees(&self, call: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        call.child(Slot::Callee).into_iter().flat_map(|callee| self.values(callee)).filter_map(|value| match value {
            Value::Function(function) if function.child(Slot::Body).is_some() => Some(function),
            Value::Object(class) if class.kind() == Kind::Class => Some(class),
            _ => None,
        })
    }

    /// Whether a name stands for something that was imported, and not for a local variable or a parameter.
    pub fn is_imported(&self, name: Node<'a>) -> bool {
        self.scopes.lookup(name).is_none_or(|(_, declared)| {
            declared.function().is_none() || matches!(declared.statement().kind(), Kind::Use) || {
                declared.statement().subtree().take(32).any(|part| part.kind() == Kind::Import)
            }
        })
    }

    fn node(&self, id: u32) -> Node<'a> {
        let file = self.roots.partition_point(|root| root.id() <= id as usize) - 1;
        self.roots[file].by_id(id as usize)
    }

    fn unpack(&self, value: Packed) -> Option<Value<'a>> {
        Some(match value {
            Packed::Module(id) | Packed::Class(id) | Packed::Data(id) => Value::Object(self.node(id)),
            Packed::Function(id) => Value::Function(self.node(id)),
            Packed::Text(id) => Value::Text(self.node(id)),
            Packed::Library(symbol) => Value::Library(symbol),
            Packed::Foreign => Value::Foreign,
            Packed::Parameter(_) => return None,
        })
    }
}
