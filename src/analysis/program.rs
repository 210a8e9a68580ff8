//! The solved program, and the plainest questions about it: what may this node be?

use std::cell::{Cell, OnceCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::Edge;
use super::globs::Globs;
use super::graph::Graph;
use super::idioms::Idioms;
use super::invocations::Invocations;
use super::library::Symbol;
use super::referrers::Referrers;
use super::scopes::Scopes;
use super::sets::{BASES, Packed, RETURNED, SetId, ValueKind};
use crate::syntax::{Kind, Node, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A module, a record, a list, a rest parameter, a call such as `dict()`, or a class, which also stands for its
    /// instances.
    Object(Node<'a>),
    Function(Node<'a>),
    /// A notable string or number, where it stands or under the name of a constant.
    Text(Node<'a>),
    Library(Symbol),
    /// Something from a library that nothing is known of.
    Foreign,
}

/// Work for when values have stopped moving, since it depends on what is absent from a set.
#[derive(Clone, Copy)]
pub(super) enum Deferred<'a> {
    /// A call of a class that has no constructor of its own. What it runs depends on all the bases.
    Construction { call: Node<'a>, class: Node<'a> },
    /// A call that runs a `match` on `subject`. If no member of the enum gets there, any arm may run.
    Selection { call: Node<'a>, choice: Node<'a>, subject: Node<'a> },
}

/// How many sets all the long backward walks together may visit. Real packages need less than one a node.
const MAX_VISITS_PER_NODE: usize = 100;

/// The trees that are analysed together, resolved.
pub struct Program<'a> {
    pub(super) roots: Vec<Node<'a>>,
    /// For each node, the position of its file.
    files: Vec<u32>,
    /// Every call, in source order.
    pub(super) calls: Vec<Node<'a>>,
    pub(super) idioms: &'a Idioms,
    pub(super) scopes: Scopes<'a>,
    pub(super) globs: Globs<'a>,
    pub(super) graph: Graph<'a>,
    pub(super) invocations: Invocations,
    /// For each variable, its uses that something is written through: the `a` of `a.b = 1` or `a.set("b", 1)`.
    pub(super) written_through: FxHashMap<SetId, Vec<Node<'a>>>,
    pub(super) deferred: Vec<Deferred<'a>>,
    /// For a function that maps the members of an enum to strings, its `match`.
    pub(super) selectors: FxHashMap<SetId, Node<'a>>,
    pub(super) visits_left: Cell<usize>,
    pub(super) references: OnceCell<Referrers<'a>>,
    pub(super) callers: OnceCell<Referrers<'a>>,
    pub(super) uses: OnceCell<Referrers<'a>>,
    pub(super) list_patterns: OnceCell<Vec<Node<'a>>>,
    pub(super) member_names: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> Program<'a> {
    /// A program whose sets are all empty.
    pub(super) fn unsolved(roots: Vec<Node<'a>>, idioms: &'a Idioms) -> Self {
        let node_count = roots.last().map_or(0, |last| last.ids().end);
        let mut files = Vec::with_capacity(node_count);
        for (position, root) in (0..).zip(&roots) {
            files.resize(root.ids().end, position);
        }
        Self {
            files,
            calls: Vec::new(),
            idioms,
            scopes: Scopes::new(&roots),
            globs: Globs::default(),
            graph: Graph::new(node_count),
            invocations: Invocations::default(),
            written_through: FxHashMap::default(),
            deferred: Vec::new(),
            selectors: FxHashMap::default(),
            visits_left: Cell::new(MAX_VISITS_PER_NODE * (node_count + 10_000)),
            references: OnceCell::new(),
            callers: OnceCell::new(),
            uses: OnceCell::new(),
            list_patterns: OnceCell::new(),
            member_names: OnceCell::new(),
            roots,
        }
    }

    /// Gives an expression a value that the code alone does not show. Call [`Self::solve`] afterwards.
    pub fn assume(&mut self, node: Node<'a>, symbol: Symbol) {
        self.graph.add(SetId::of(node), Packed::Library(symbol));
    }

    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        Node::subtrees(&self.roots)
    }

    pub(super) fn node_count(&self) -> usize {
        self.files.len()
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
    pub fn with_own_bounds<T>(&self, work: impl FnOnce() -> T) -> (T, bool) {
        let before = self.graph.cut_short.take();
        (work(), self.graph.cut_short.replace(before))
    }

    pub fn values(&self, node: Node<'a>) -> impl Iterator<Item = Value<'a>> {
        self.graph.values(SetId::of(node)).filter_map(|value| self.unpack(value))
    }

    #[inline]
    pub fn symbols(&self, node: Node<'a>) -> impl Iterator<Item = Symbol> {
        self.graph.values_if_holding(node, &[ValueKind::Library]).filter_map(Packed::symbol)
    }

    pub fn objects(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.objects_in(SetId::of(node))
    }

    pub(super) fn objects_in(&self, set: SetId) -> impl Iterator<Item = Node<'a>> {
        self.graph.values(set).filter_map(|value| match value {
            Packed::Module(id) | Packed::Class(id) | Packed::Data(id) => Some(self.node(id)),
            _ => None,
        })
    }

    #[inline]
    pub fn functions(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.graph.values_if_holding(node, &[ValueKind::Function]).filter_map(|value| match value {
            Packed::Function(id) => Some(self.node(id)),
            _ => None,
        })
    }

    /// The values of a field, if the object has it.
    pub(super) fn field_values(&self, object: Node<'a>, name: &str) -> impl Iterator<Item = Packed> + use<'_, 'a> {
        self.graph.find_field(object, name).into_iter().flat_map(|field| self.graph.values(field))
    }

    /// The library values that a function returns.
    pub fn results(&self, function: Node<'a>) -> impl Iterator<Item = Symbol> {
        self.field_values(function, RETURNED).filter_map(Packed::symbol)
    }

    /// What a class is an instance of by inheritance, through the project's own classes too.
    pub fn inherited(&self, class: Node<'a>) -> Vec<Symbol> {
        let bases = self.lineage(class).into_iter().flat_map(|owner| self.field_values(owner, BASES));
        bases.filter_map(Packed::symbol).collect()
    }

    /// An object, then those that it inherits from or spreads, the nearest first.
    pub fn lineage(&self, object: Node<'a>) -> Vec<Node<'a>> {
        let (mut found, mut seen) = (vec![object], FxHashSet::default());
        let mut next = 0;
        while let Some(&owner) = found.get(next) {
            if let Some(bases) = self.graph.find_field(owner, BASES) {
                found.extend(self.objects_in(bases).filter(|&base| base != object && seen.insert(base)));
            }
            next += 1;
        }
        found
    }

    /// The functions with a body, and the classes, that the callee of a call may be.
    pub fn callees(&self, call: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        call.child(Slot::Callee).into_iter().flat_map(|callee| self.values(callee)).filter_map(|value| match value {
            Value::Function(function) if function.child(Slot::Body).is_some() => Some(function),
            Value::Object(class) if class.kind() == Kind::Class => Some(class),
            _ => None,
        })
    }

    /// Connects every child in that slot.
    pub(super) fn connect_children(&mut self, node: Node<'a>, slot: Slot, edge: Edge<'a>) {
        for child in node.all(slot) {
            self.graph.connect(SetId::of(child), edge);
        }
    }

    #[inline]
    pub(super) fn node(&self, id: u32) -> Node<'a> {
        self.roots[self.files[id as usize] as usize].by_id(id as usize)
    }

    fn unpack(&self, value: Packed) -> Option<Value<'a>> {
        Some(match value {
            Packed::Module(id) | Packed::Class(id) | Packed::Data(id) => Value::Object(self.node(id)),
            Packed::Function(id) => Value::Function(self.node(id)),
            Packed::Text(id) => Value::Text(self.node(id)),
            Packed::Library(symbol) => Value::Library(symbol),
            Packed::Foreign => Value::Foreign,
            Packed::PassedText(_) | Packed::Parameter(_) | Packed::Partial(_) | Packed::Arm(_) => return None,
        })
    }
}
