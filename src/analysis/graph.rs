//! The constraint graph: points-to sets, the values in them and the edges between them, as linked lists in flat arenas.

use std::cell::Cell;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::{Edge, Flow};
use super::sets::{Packed, Pointee, SetId, ValueKind};
use crate::syntax::{Kind, Node};

/// Real packages take two or three steps a node.
const MAX_STEPS_PER_NODE: usize = 40;
/// A set with this many classes, records and lists is full. `overflow` says what becomes of further ones.
const MAX_SET_SIZE: u8 = 16;
/// A set of up to this many values is searched from end to end. A larger one is indexed.
const SMALL_SET: u8 = 8;
const END: u32 = u32::MAX;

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
    /// Both counts stop at 255.
    size: u8,
    objects: u8,
    storage: Storage,
    /// Its type is a string, a number or the like, so that no object or function can be in it.
    is_scalar: bool,
}

const EMPTY: Heads =
    Heads { value: END, edge: END, inflow: END, size: 0, objects: 0, storage: Storage::Temporary, is_scalar: false };

/// Edges and values of one set that have yet to meet, by their places in the arenas. A list only grows at its head, so
/// the rest of a list from some place on never changes.
#[derive(Clone, Copy)]
struct Meeting {
    edge: u32,
    value: u32,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    /// The edge meets this value and all older ones.
    NewEdge,
    /// The value meets this edge and all older ones.
    NewValue,
    /// Likewise, but all that is new is that the value no longer comes from arguments alone.
    ChangedValue,
}

pub struct Graph<'a> {
    node_count: usize,
    heads: Vec<Heads>,
    /// For each node, the bits of the [`ValueKind`]s in its set. Most nodes have none that a query is after.
    kinds: Vec<u8>,
    values: Vec<(Pointee, u32)>,
    /// The place in `values` of each value of a set that is larger than [`SMALL_SET`].
    value_index: FxHashMap<(SetId, Packed), u32>,
    edges: Vec<(Edge<'a>, u32)>,
    inflows: Vec<((Flow, SetId), u32)>,
    fields: FxHashMap<(u32, &'a str), SetId>,
    /// The owner and name of each set after the nodes.
    field_names: Vec<(u32, &'a str)>,
    unique_edges: FxHashSet<(SetId, Edge<'a>)>,
    pending: VecDeque<Meeting>,
    /// The objects that a full set had no room for.
    held_back: FxHashSet<(SetId, Pointee)>,
    /// The objects that go into a set even if it is full.
    admitted: FxHashSet<u32>,
    steps_left: usize,
    steps_left_at_admission: usize,
    pub cut_short: Cell<bool>,
}

/// The rest of a list in an arena.
struct Links<'g, T> {
    arena: &'g [(T, u32)],
    place: u32,
}

impl<T: Copy> Iterator for Links<'_, T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        // `END` lies past every arena.
        let &(item, next) = self.arena.get(self.place as usize)?;
        self.place = next;
        Some(item)
    }
}

/// Each item of a list with its place in the arena.
fn walk<T: Copy>(arena: &[(T, u32)], head: u32) -> impl Iterator<Item = (u32, T)> {
    let mut links = Links { arena, place: head };
    std::iter::from_fn(move || {
        let place = links.place;
        Some((place, links.next()?))
    })
}

fn link<T>(arena: &mut Vec<(T, u32)>, head: &mut u32, item: T) {
    arena.push((item, *head));
    *head = arena.len() as u32 - 1;
}

impl<'a> Graph<'a> {
    pub fn new(node_count: usize) -> Self {
        // Variables and fields add their sets after those of the nodes.
        let mut heads = Vec::with_capacity(2 * node_count);
        heads.resize(node_count, EMPTY);
        Self {
            node_count,
            heads,
            kinds: vec![0; node_count],
            values: Vec::with_capacity(node_count),
            value_index: FxHashMap::default(),
            edges: Vec::with_capacity(node_count),
            inflows: Vec::with_capacity(node_count),
            fields: FxHashMap::with_capacity_and_hasher(node_count / 4, Default::default()),
            field_names: Vec::with_capacity(node_count / 2),
            unique_edges: FxHashSet::default(),
            pending: VecDeque::new(),
            held_back: FxHashSet::default(),
            admitted: FxHashSet::default(),
            steps_left: MAX_STEPS_PER_NODE * (node_count + 10_000),
            steps_left_at_admission: 0,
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

    pub fn mark_scalar(&mut self, set: SetId) {
        self.heads[set.0 as usize].is_scalar = true;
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

    /// Each variable and field, with the id of its owner and its name.
    pub fn all_fields(&self) -> impl Iterator<Item = (SetId, u32, &'a str)> {
        let named = (self.node_count as u32..).zip(&self.field_names).filter(|(_, (owner, _))| *owner != END);
        named.map(|(set, &(owner, name))| (SetId(set), owner, name))
    }

    pub fn edges(&self, set: SetId) -> impl Iterator<Item = Edge<'a>> {
        Links { arena: &self.edges, place: self.heads[set.0 as usize].edge }
    }

    #[inline]
    pub fn values(&self, set: SetId) -> impl Iterator<Item = Packed> {
        Links { arena: &self.values, place: self.heads[set.0 as usize].value }.map(|pointee| pointee.value)
    }

    /// All the values of a node, provided that one of them is of one of these kinds. It spares a filter the walk.
    #[inline]
    pub fn values_if_holding(&self, node: Node, kinds: &[ValueKind]) -> impl Iterator<Item = Packed> + use<'_> {
        let wanted = kinds.iter().fold(0, |bits, kind| bits | kind.bit());
        let head = if self.kinds[node.id()] & wanted == 0 { END } else { self.heads[node.id()].value };
        Links { arena: &self.values, place: head }.map(|pointee| pointee.value)
    }

    pub fn contains(&self, set: SetId, value: Packed) -> bool {
        self.find(set, value).is_some()
    }

    #[inline]
    fn find(&self, set: SetId, value: Packed) -> Option<u32> {
        let heads = self.heads[set.0 as usize];
        if heads.size > SMALL_SET {
            return self.value_index.get(&(set, value)).copied();
        }
        walk(&self.values, heads.value).find(|(_, pointee)| pointee.value == value).map(|(index, _)| index)
    }

    #[inline]
    pub fn inflows(&self, set: SetId) -> impl Iterator<Item = (Flow, SetId)> {
        Links { arena: &self.inflows, place: self.heads[set.0 as usize].inflow }
    }

    pub fn add(&mut self, set: SetId, value: Packed) {
        self.insert(set, Pointee { value, from_argument: false });
    }

    pub fn insert(&mut self, set: SetId, Pointee { value, from_argument }: Pointee) {
        let heads = self.heads[set.0 as usize];
        let lasts = heads.storage == Storage::Lasting;
        match value {
            Packed::Parameter(_) if lasts => return,
            Packed::Class(_) | Packed::Data(_) | Packed::Function(_) if heads.is_scalar => return,
            _ => {}
        }
        let pointee = Pointee { value, from_argument: from_argument && !lasts };
        let (index, cause) = match self.find(set, value) {
            Some(index) => {
                let known = &mut self.values[index as usize].0;
                if pointee.from_argument || !known.from_argument {
                    return;
                }
                *known = pointee;
                (index, Cause::ChangedValue)
            }
            None => {
                if let Some(id) = value.object()
                    && self.is_full(set)
                    && !self.admitted.contains(&id)
                {
                    self.held_back.insert((set, pointee));
                    return;
                }
                (self.append(set, pointee), Cause::NewValue)
            }
        };
        if heads.edge != END {
            self.pending.push_back(Meeting { edge: heads.edge, value: index, cause });
        }
    }

    fn append(&mut self, set: SetId, pointee: Pointee) -> u32 {
        if let Some(kinds) = self.kinds.get_mut(set.0 as usize) {
            *kinds |= pointee.value.kind().bit();
        }
        let heads = &mut self.heads[set.0 as usize];
        link(&mut self.values, &mut heads.value, pointee);
        heads.size = heads.size.saturating_add(1);
        if pointee.value.object().is_some() {
            heads.objects = heads.objects.saturating_add(1);
        }
        if heads.size == SMALL_SET + 1 {
            self.value_index.extend(walk(&self.values, heads.value).map(|(index, known)| ((set, known.value), index)));
        } else if heads.size > SMALL_SET {
            self.value_index.insert((set, pointee.value), heads.value);
        }
        heads.value
    }

    pub fn is_full(&self, set: SetId) -> bool {
        self.heads[set.0 as usize].objects >= MAX_SET_SIZE
    }

    pub fn full_sets(&self) -> impl Iterator<Item = SetId> {
        (0..self.heads.len() as u32).map(SetId).filter(|&set| self.is_full(set))
    }

    /// Whether objects are held back, and anything has happened since [`Self::admit`] last looked at them.
    pub fn may_admit(&self) -> bool {
        !self.held_back.is_empty() && self.steps_left != self.steps_left_at_admission
    }

    /// Lets some of the objects that were held back into their sets, and into every set that they get to from now on.
    pub fn admit(&mut self, is_relevant: impl Fn(u32) -> bool) {
        let is_admitted = |(_, pointee): &(SetId, Pointee)| pointee.value.object().is_some_and(&is_relevant);
        let mut admitted: Vec<_> = self.held_back.extract_if(is_admitted).collect();
        admitted.sort_unstable();
        self.steps_left_at_admission = self.steps_left;
        for (set, pointee) in admitted {
            self.admitted.extend(pointee.value.object());
            self.insert(set, pointee);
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
        if heads.value != END {
            self.pending.push_back(Meeting { edge: heads.edge, value: heads.value, cause: Cause::NewEdge });
        }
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
    #[inline]
    pub fn next_step(&mut self) -> Option<(Edge<'a>, Pointee)> {
        loop {
            let meeting = self.pending.front_mut()?;
            if self.steps_left == 0 {
                self.cut_short.set(true);
                self.pending.clear();
                return None;
            }
            self.steps_left -= 1;
            let (edge, next_edge) = self.edges[meeting.edge as usize];
            let (pointee, next_value) = self.values[meeting.value as usize];
            let cause = meeting.cause;
            match cause {
                Cause::NewEdge if next_value != END => meeting.value = next_value,
                Cause::NewValue | Cause::ChangedValue if next_edge != END => meeting.edge = next_edge,
                _ => {
                    self.pending.pop_front();
                }
            }
            if cause != Cause::ChangedValue || matches!(edge, Edge::Flow(..) | Edge::Return { .. }) {
                return Some((edge, pointee));
            }
        }
    }
}
