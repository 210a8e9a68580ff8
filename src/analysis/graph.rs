//! The constraint graph: points-to sets, the values in them and the edges between them, as linked lists in flat arenas.

use std::cell::Cell;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::library::Symbol;
use crate::syntax::{Kind, Node};

/// Fields that no code can name.
pub const BASES: &str = "<bases>";
pub const RETURNED: &str = "<returned>";
pub const ELEMENTS: &str = "<elements>";

/// The names of the places in a tuple that are told apart. The others are only among its [`ELEMENTS`].
pub const POSITIONS: [&str; 8] = ["0", "1", "2", "3", "4", "5", "6", "7"];

/// Real packages take about one step a node.
const MAX_STEPS_PER_NODE: usize = 40;
/// A set of up to this many values is searched from end to end. A larger one is indexed.
const SMALL_SET: u16 = 8;
const END: u32 = u32::MAX;

/// Names a points-to set. A node's set has the node's id. Those of variables and fields come after all nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SetId(pub u32);

impl SetId {
    pub fn of(node: Node) -> Self {
        Self(node.id() as u32)
    }
}

/// A value in eight bytes: nodes are given by id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Packed {
    Module(u32),
    Class(u32),
    /// A record or a list: a literal, a rest parameter, or a call such as `dict()`.
    Data(u32),
    Function(u32),
    /// A literal, where it stands or under the name of a constant.
    Text(u32),
    /// A literal that has gone through a call or a field, or a literal type.
    PassedText(u32),
    Library(Symbol),
    Foreign,
    /// Stands for whatever a parameter is given, to show whether its function returns that.
    Parameter(u32),
    /// Travels with the `f` of the call `partial(f, x)`, to show that a parameter is filled already.
    Partial(u32),
    /// Travels with an enum's member, to show which arm of a `match` it selects.
    Arm(u32),
}

/// A value in a points-to set.
#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub value: Packed,
    /// It came from one of the function's callers, and must not be returned to the others.
    pub from_argument: bool,
}

impl Packed {
    pub fn of(node: Node) -> Self {
        let id = node.id() as u32;
        match node.kind() {
            Kind::Module => Self::Module(id),
            Kind::Class | Kind::Impl => Self::Class(id),
            Kind::Record | Kind::List | Kind::Parameter | Kind::Call => Self::Data(id),
            Kind::String | Kind::Number => Self::Text(id),
            _ => Self::Function(id),
        }
    }

    pub fn symbol(self) -> Option<Symbol> {
        if let Self::Library(symbol) = self { Some(symbol) } else { None }
    }

    /// A set that is this full takes no more values of the kind. The likelier a kind leads to a use, the more.
    fn max_set_size(self) -> u16 {
        match self {
            Self::Data(_) => 12,
            Self::Class(_) => 20,
            Self::Function(_) | Self::Foreign | Self::Parameter(_) => 96,
            _ => 1024,
        }
    }
}

/// How values get from one set to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Same,
    /// Into a parameter or a field, or out of a function.
    Passed,
    /// From a type to its instances.
    Typed,
    /// Out of a container. A container also stands for what it holds.
    Element,
    /// Into a container.
    Put,
    /// Into a string.
    Formatted,
    /// Literals alone, out of a function.
    Literal,
}

/// What is done with each value of a set. The `SetId` of a node also stands for that node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge<'a> {
    Flow(Flow, SetId),
    /// Like `Flow::Typed`, with the name of the type's first argument.
    Generic(&'a str, SetId),
    Load(&'a str, SetId),
    /// A load of something that is then called.
    Method(&'a str, SetId),
    /// A load that got here through a base class, a spread or a glob import.
    Inherit(&'a str, SetId),
    /// `super.method`, which is the base's own and never an override.
    Super(&'a str, SetId),
    /// The value is spread, and its element at this position is passed to the set.
    Item(usize, SetId),
    Store(&'a str, Flow, SetId),
    /// The value is a record that takes the fields of the records in the set, as in `value.update(other)`.
    Merge(SetId),
    /// The value is a record whose fields go into this other record.
    MergeInto(SetId),
    /// The value is called by this node.
    Invoke(SetId),
    /// The value is given this call's arguments after the first, as in `partial(value, x)` or `value.call(this, x)`.
    Forward(SetId),
    /// The value is a function whose parameter at this position is filled from the set.
    Fill(usize, SetId),
    /// The value is a function whose result goes to the set.
    Collect(SetId),
    /// The value is returned to `call` by `function`.
    Return {
        call: SetId,
        function: SetId,
    },
    /// The value is a base of this class, directly or not.
    Extend(SetId),
    /// The value is the type that this `impl` is for.
    Implement(SetId),
    /// The value is the enum whose members this `match` tells apart.
    Enumerate(SetId),
    /// The value is what `choice` matches on when `call` runs it.
    Select {
        call: SetId,
        choice: SetId,
    },
    /// The value is what this module imports everything from.
    Glob(SetId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    Temporary,
    Parameter,
    /// It outlasts a call: a field of an object, or a variable of a module.
    Lasting,
}

/// The first entry of each list of one set.
#[derive(Clone, Copy)]
struct Heads {
    value: u32,
    edge: u32,
    inflow: u32,
    size: u16,
    storage: Storage,
}

const EMPTY: Heads = Heads { value: END, edge: END, inflow: END, size: 0, storage: Storage::Temporary };

pub struct Graph<'a> {
    node_count: usize,
    heads: Vec<Heads>,
    values: Vec<(Element, u32)>,
    /// The place in `values` of each value of a set that is larger than [`SMALL_SET`].
    value_index: FxHashMap<(SetId, Packed), u32>,
    edges: Vec<(Edge<'a>, u32)>,
    inflows: Vec<((Flow, SetId), u32)>,
    fields: FxHashMap<(u32, &'a str), SetId>,
    /// The owner and name of each set after the nodes.
    field_names: Vec<(u32, &'a str)>,
    unique_edges: FxHashSet<(SetId, Edge<'a>)>,
    pending: VecDeque<(u32, Element)>,
    steps_left: usize,
    pub cut_short: Cell<bool>,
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
            value_index: FxHashMap::default(),
            edges: Vec::new(),
            inflows: Vec::new(),
            fields: FxHashMap::default(),
            field_names: Vec::new(),
            unique_edges: FxHashSet::default(),
            pending: VecDeque::new(),
            steps_left: MAX_STEPS_PER_NODE * (node_count + 10_000),
            cut_short: false.into(),
        }
    }

    /// The set of a variable in a scope, or of a field of an object.
    pub fn field(&mut self, owner: Node, name: &'a str) -> SetId {
        let key = (owner.id() as u32, name);
        match self.fields.entry(key) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let lasts = matches!(owner.kind(), Kind::Module | Kind::Class | Kind::Impl | Kind::Record);
                self.heads.push(Heads { storage: if lasts { Storage::Lasting } else { Storage::Temporary }, ..EMPTY });
                self.field_names.push(key);
                *new.insert(SetId(self.heads.len() as u32 - 1))
            }
        }
    }

    pub fn find_field(&self, owner: Node, name: &str) -> Option<SetId> {
        self.fields.get(&(owner.id() as u32, name)).copied()
    }

    /// A set for a step in between, which belongs to no object.
    pub fn scratch(&mut self) -> SetId {
        self.heads.push(EMPTY);
        self.field_names.push((END, ""));
        SetId(self.heads.len() as u32 - 1)
    }

    pub fn mark_parameter(&mut self, set: SetId) {
        self.heads[set.0 as usize].storage = Storage::Parameter;
    }

    pub fn is_parameter(&self, set: SetId) -> bool {
        self.heads[set.0 as usize].storage == Storage::Parameter
    }

    pub fn is_node(&self, set: SetId) -> bool {
        (set.0 as usize) < self.node_count
    }

    /// The id of a field's owner, and its name.
    pub fn field_name(&self, set: SetId) -> Option<(u32, &'a str)> {
        let index = (set.0 as usize).checked_sub(self.node_count)?;
        Some(self.field_names[index]).filter(|&(owner, _)| owner != END)
    }

    pub fn values(&self, set: SetId) -> impl Iterator<Item = Packed> {
        walk(&self.values, self.heads[set.0 as usize].value).map(|(_, element)| element.value)
    }

    pub fn contains(&self, set: SetId, value: Packed) -> bool {
        self.find(set, value).is_some()
    }

    fn find(&self, set: SetId, value: Packed) -> Option<u32> {
        let heads = self.heads[set.0 as usize];
        if heads.size > SMALL_SET {
            return self.value_index.get(&(set, value)).copied();
        }
        walk(&self.values, heads.value).find(|(_, element)| element.value == value).map(|(index, _)| index)
    }

    pub fn inflows(&self, set: SetId) -> impl Iterator<Item = (Flow, SetId)> {
        walk(&self.inflows, self.heads[set.0 as usize].inflow).map(|(_, inflow)| inflow)
    }

    pub fn add(&mut self, set: SetId, value: Packed) {
        self.insert(set, Element { value, from_argument: false });
    }

    pub fn insert(&mut self, set: SetId, Element { value, from_argument }: Element) {
        let heads = self.heads[set.0 as usize];
        let lasts = heads.storage == Storage::Lasting;
        if lasts && matches!(value, Packed::Parameter(_)) {
            return;
        }
        let element = Element { value, from_argument: from_argument && !lasts };
        match self.find(set, value) {
            Some(index) => {
                let known = &mut self.values[index as usize].0;
                if element.from_argument || !known.from_argument {
                    return;
                }
                *known = element;
            }
            None if heads.size >= value.max_set_size() => {
                *self.cut_short.get_mut() |= matches!(value, Packed::Module(_) | Packed::Library(_));
                return;
            }
            None => self.append(set, element),
        }
        self.pending.extend(walk(&self.edges, heads.edge).map(|(edge, _)| (edge, element)));
    }

    fn append(&mut self, set: SetId, element: Element) {
        let heads = &mut self.heads[set.0 as usize];
        link(&mut self.values, &mut heads.value, element);
        heads.size = heads.size.saturating_add(1);
        if heads.size == SMALL_SET + 1 {
            self.value_index.extend(walk(&self.values, heads.value).map(|(index, known)| ((set, known.value), index)));
        } else if heads.size > SMALL_SET {
            self.value_index.insert((set, element.value), heads.value);
        }
    }

    pub fn connect(&mut self, from: SetId, edge: Edge<'a>) {
        let inflow = match edge {
            Edge::Flow(flow, to) => Some((flow, to)),
            Edge::Return { call, .. } => Some((Flow::Passed, call)),
            _ => None,
        };
        if let Some((flow, to)) = inflow {
            link(&mut self.inflows, &mut self.heads[to.0 as usize].inflow, (flow, from));
        }
        let heads = &mut self.heads[from.0 as usize];
        link(&mut self.edges, &mut heads.edge, edge);
        self.pending.extend(walk(&self.values, heads.value).map(|(_, value)| (heads.edge, value)));
    }

    /// For an edge that may come up again, as it does along bases that form a cycle.
    pub fn connect_once(&mut self, from: SetId, edge: Edge<'a>) {
        if self.unique_edges.insert((from, edge)) {
            self.connect(from, edge);
        }
    }

    pub fn flow(&mut self, from: SetId, flow: Flow, to: SetId) {
        self.connect(from, Edge::Flow(flow, to));
    }

    pub fn has_steps(&self) -> bool {
        !self.pending.is_empty()
    }

    /// An edge and a value that have not met yet.
    pub fn next_step(&mut self) -> Option<(Edge<'a>, Element)> {
        if self.pending.len() > self.steps_left {
            self.cut_short.set(true);
            self.pending.truncate(self.steps_left);
        }
        let (edge, value) = self.pending.pop_front()?;
        self.steps_left -= 1;
        Some((self.edges[edge as usize].0, value))
    }
}
