//! Cells, the values in them and the edges between them, as linked lists in flat arenas.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Symbol;
use crate::syntax::{Kind, Node};

/// Fields that no code can name.
pub const BASES: &str = "<bases>";
pub const RETURNED: &str = "<returned>";
pub const CONSTRUCTOR: &str = "<constructor>";
pub const ELEMENTS: &str = "<elements>";

/// Real packages take about one step a node.
const MAX_STEPS_PER_NODE: usize = 40;
const END: u32 = u32::MAX;

/// A node's cell has the node's id. Variables and fields come after all nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell(pub u32);

impl Cell {
    pub fn of(node: Node) -> Self {
        Self(node.id() as u32)
    }
}

/// A value in eight bytes: nodes are given by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packed {
    Module(u32),
    Class(u32),
    /// A record or a list.
    Data(u32),
    Function(u32),
    Text(u32),
    Library(Symbol),
    Foreign,
    /// Stands for whatever a parameter is given, to show whether its function returns that.
    Parameter(u32),
}

/// A value in a cell.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub value: Packed,
    /// It came from one of the function's callers, and must not be returned to the others.
    pub is_lent: bool,
}

impl Packed {
    pub fn of(node: Node) -> Self {
        let id = node.id() as u32;
        match node.kind() {
            Kind::Module => Self::Module(id),
            Kind::Class | Kind::Impl => Self::Class(id),
            Kind::Record | Kind::List => Self::Data(id),
            Kind::String | Kind::Number => Self::Text(id),
            _ => Self::Function(id),
        }
    }

    pub fn symbol(self) -> Option<Symbol> {
        if let Self::Library(symbol) = self { Some(symbol) } else { None }
    }

    /// A cell that is this full takes no more values of the kind. The likelier a kind leads to a use, the more.
    fn crowd(self) -> usize {
        match self {
            Self::Data(_) | Self::Text(_) => 12,
            Self::Class(_) => 20,
            Self::Function(_) | Self::Foreign | Self::Parameter(_) => 96,
            Self::Module(_) | Self::Library(_) => 1024,
        }
    }
}

/// How values get from one cell to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Same,
    /// Into a parameter or out of a function.
    Passed,
    /// From a type to its instances.
    Typed,
    /// Out of a container. A container also stands for what it holds.
    Element,
    /// Into a container.
    Put,
    /// Into a string.
    Formatted,
}

/// What is done with each value of a cell.
#[derive(Clone, Copy, Debug)]
pub enum Edge<'a> {
    Flow(Flow, Cell),
    /// Like `Flow::Typed`, with the name of the type's first argument.
    Generic(&'a str, Cell),
    Load(&'a str, Cell),
    /// A load of something that is then called.
    Method(&'a str, Cell),
    /// A load that got here through a base class, a spread or a glob import.
    Inherit(&'a str, Cell),
    Store(&'a str, Flow, Cell),
    /// The value is called by this node.
    Invoke(Cell),
    /// The value is a function whose parameter at this position is filled from the cell.
    Fill(usize, Cell),
    /// The value is a function whose result goes to the cell.
    Collect(Cell),
    /// The value is returned by the function that is the second cell, to the call that is the first.
    Return(Cell, Cell),
    /// The value is a base of this class.
    Extend(Cell),
    /// The value is the type that this `impl` is for.
    Implement(Cell),
}

#[derive(Clone, Copy)]
struct Heads {
    value: u32,
    edge: u32,
    inflow: u32,
    /// Whether it outlasts a call: a field of an object, or a variable of a module.
    lasts: bool,
}

const EMPTY: Heads = Heads { value: END, edge: END, inflow: END, lasts: false };

pub struct Graph<'a> {
    node_count: usize,
    heads: Vec<Heads>,
    values: Vec<(Held, u32)>,
    edges: Vec<(Edge<'a>, u32)>,
    inflows: Vec<((Flow, Cell), u32)>,
    fields: FxHashMap<(u32, &'a str), Cell>,
    /// The owner and name of each cell after the nodes.
    field_names: Vec<(u32, &'a str)>,
    inherited: FxHashSet<(Cell, &'a str, Cell)>,
    pending: VecDeque<(u32, Held)>,
    steps_left: usize,
    pub cut_short: std::cell::Cell<bool>,
}

fn walk<T: Copy>(arena: &[(T, u32)], head: u32) -> impl Iterator<Item = (u32, T)> {
    let at = |index: u32| (index != END).then_some(index);
    std::iter::successors(at(head), move |&index| at(arena[index as usize].1))
        .map(|index| (index, arena[index as usize].0))
}

fn link<T>(arena: &mut Vec<(T, u32)>, head: &mut u32, item: T) {
    arena.push((item, *head));
    *head = arena.len() as u32 - 1;
}

impl<'a> Graph<'a> {
    pub fn new(node_count: usize) -> Self {
        Self {
            node_count,
            heads: vec![EMPTY; node_count],
            values: Vec::new(),
            edges: Vec::new(),
            inflows: Vec::new(),
            fields: FxHashMap::default(),
            field_names: Vec::new(),
            inherited: FxHashSet::default(),
            pending: VecDeque::new(),
            steps_left: MAX_STEPS_PER_NODE * (node_count + 10_000),
            cut_short: false.into(),
        }
    }

    /// The cell of a variable in a scope, or of a field of an object.
    pub fn field(&mut self, owner: Node, name: &'a str) -> Cell {
        let key = (owner.id() as u32, name);
        *self.fields.entry(key).or_insert_with(|| {
            let lasts = matches!(owner.kind(), Kind::Module | Kind::Class | Kind::Impl | Kind::Record);
            self.heads.push(Heads { lasts, ..EMPTY });
            self.field_names.push(key);
            Cell(self.heads.len() as u32 - 1)
        })
    }

    pub fn find_field(&self, owner: Node, name: &str) -> Option<Cell> {
        self.fields.get(&(owner.id() as u32, name)).copied()
    }

    /// A cell for a step in between, which belongs to no object.
    pub fn scratch(&mut self) -> Cell {
        self.heads.push(EMPTY);
        self.field_names.push((END, ""));
        Cell(self.heads.len() as u32 - 1)
    }

    pub fn is_node(&self, cell: Cell) -> bool {
        (cell.0 as usize) < self.node_count
    }

    /// The id of a field's owner, and its name.
    pub fn field_name(&self, cell: Cell) -> Option<(u32, &'a str)> {
        let index = (cell.0 as usize).checked_sub(self.node_count)?;
        Some(self.field_names[index]).filter(|&(owner, _)| owner != END)
    }

    pub fn values(&self, cell: Cell) -> impl Iterator<Item = Packed> {
        walk(&self.values, self.heads[cell.0 as usize].value).map(|(_, held)| held.value)
    }

    pub fn inflows(&self, cell: Cell) -> impl Iterator<Item = (Flow, Cell)> {
        walk(&self.inflows, self.heads[cell.0 as usize].inflow).map(|(_, inflow)| inflow)
    }

    pub fn add(&mut self, cell: Cell, value: Packed) {
        self.hold(cell, Held { value, is_lent: false });
    }

    pub fn hold(&mut self, cell: Cell, Held { value, is_lent }: Held) {
        let heads = &mut self.heads[cell.0 as usize];
        if heads.lasts && matches!(value, Packed::Parameter(_)) {
            return;
        }
        let held = Held { value, is_lent: is_lent && !heads.lasts };
        let mut count = 0;
        let mut nearest = walk(&self.values, heads.value).take(value.crowd()).inspect(|_| count += 1);
        let same = nearest.find(|(_, other)| other.value == value);
        drop(nearest);
        match same {
            Some((index, other)) if other.is_lent && !held.is_lent => self.values[index as usize].0 = held,
            Some(_) => return,
            None if count == value.crowd() => {
                *self.cut_short.get_mut() |= matches!(value, Packed::Module(_) | Packed::Library(_));
                return;
            }
            None => link(&mut self.values, &mut heads.value, held),
        }
        self.pending.extend(walk(&self.edges, heads.edge).map(|(edge, _)| (edge, held)));
    }

    pub fn connect(&mut self, from: Cell, edge: Edge<'a>) {
        match edge {
            Edge::Flow(flow, to) => link(&mut self.inflows, &mut self.heads[to.0 as usize].inflow, (flow, from)),
            Edge::Return(to, _) => link(&mut self.inflows, &mut self.heads[to.0 as usize].inflow, (Flow::Passed, from)),
            // Glob imports may form a cycle.
            Edge::Inherit(name, to) if !self.inherited.insert((from, name, to)) => return,
            _ => {}
        }
        let heads = &mut self.heads[from.0 as usize];
        link(&mut self.edges, &mut heads.edge, edge);
        self.pending.extend(walk(&self.values, heads.value).map(|(_, value)| (heads.edge, value)));
    }

    pub fn flow(&mut self, from: Cell, flow: Flow, to: Cell) {
        self.connect(from, Edge::Flow(flow, to));
    }

    /// An edge and a value that have not met yet. Each pair comes once.
    pub fn next_step(&mut self) -> Option<(Edge<'a>, Held)> {
        if self.pending.len() > self.steps_left {
            self.cut_short.set(true);
            self.pending.truncate(self.steps_left);
        }
        let (edge, value) = self.pending.pop_front()?;
        self.steps_left -= 1;
        Some((self.edges[edge as usize].0, value))
    }
}
