//! The worklist of the taint pass, and what it has found.

use std::cell::OnceCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::{Field, FieldReads, Owner};
use super::locals::{Assignments, Read};
use super::path::Path;
use crate::analysis::program::Program;
use crate::syntax::Node;

/// How many tainted parts of one node are followed. A function that calls itself with `{ a: x }` in one branch and
/// `{ b: x }` in the next has ever more.
const MAX_PARTS: usize = 256;

/// What a pass follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Following {
    /// The value itself, as for the name of a method.
    Value,
    /// The value and whatever is made from it: `sid.toUpperCase()`, `sha256(sid)`, `f"cart:{sid}"`.
    Derived,
}

/// The position of a step in [`Taint::steps`].
pub type StepId = usize;

/// A part of one node's value is tainted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State<'a> {
    pub node: Node<'a>,
    pub path: Path<'a>,
    /// The step at which the taint came in through a parameter. It goes back only to the calls that passed it there.
    pub entry: Option<StepId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub state: State<'a>,
    pub from: Option<StepId>,
    /// How many calls and fields lie between it and the source.
    pub distance: usize,
}

/// How taint leaves a function that it came into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Exit<'a> {
    Returned(Path<'a>),
    /// A constructor keeps it in a field of the new instance.
    Kept {
        class: Node<'a>,
        field: &'a str,
        path: Path<'a>,
    },
}

/// The summary of a function for one tainted parameter.
#[derive(Default)]
pub struct Summary<'a> {
    /// Each call that passes the taint, with the step at its argument.
    pub callers: Vec<(Node<'a>, StepId)>,
    pub exits: Vec<Exit<'a>>,
}

/// Where the values of some sources go.
#[derive(Default)]
pub struct Taint<'a> {
    pub(super) steps: Vec<Step<'a>>,
    pub(super) at: FxHashMap<Node<'a>, Vec<StepId>>,
}

pub struct Pass<'p, 'a> {
    pub program: &'p Program<'a>,
    pub following: Following,
    pub taint: Taint<'a>,
    pub known: FxHashMap<State<'a>, StepId>,
    pub pending: VecDeque<StepId>,
    pub summaries: FxHashMap<StepId, Summary<'a>>,
    pub stored: FxHashSet<(Field<'a>, Path<'a>)>,
    /// The steps at reads of a field that an instance was made with.
    pub from_instances: FxHashSet<StepId>,
    /// For each variable and path, the reads that the taint has not got to.
    pub unreached: FxHashMap<State<'a>, Vec<Read<'a>>>,
    /// How many tainted parts each node has been seen with.
    pub parts: FxHashMap<Node<'a>, usize>,
    pub assignments: &'p mut Assignments<'a>,
    pub reads: &'p OnceCell<FieldReads<'a>>,
}

impl<'a> Pass<'_, 'a> {
    pub fn state(&self, step: StepId) -> State<'a> {
        self.taint.steps[step].state
    }

    /// Counts a new state, and says whether it is within the bound. A node's own value always is.
    pub fn has_room(&mut self, state: State<'a>) -> bool {
        if state.path.is_empty() {
            return true;
        }
        let parts = self.parts.entry(state.node).or_default();
        *parts += 1;
        self.program.note_bound(*parts > MAX_PARTS);
        *parts <= MAX_PARTS
    }

    /// Adds a step unless its state is known. `cost` is added to the distance.
    pub fn add(&mut self, from: Option<StepId>, state: State<'a>, cost: usize) -> Option<StepId> {
        if !self.known.contains_key(&state) && !self.has_room(state) {
            return None;
        }
        let id = *self.known.entry(state).or_insert_with(|| {
            let (steps, id) = (&self.taint.steps, self.taint.steps.len());
            let distance = from.map_or(0, |from| steps[from].distance + cost);
            self.taint.steps.push(Step { state, from, distance });
            self.taint.at.entry(state.node).or_default().push(id);
            // The nearest are taken first, so that each state keeps a short way from its source.
            if cost == 0 {
                self.pending.push_front(id)
            } else {
                self.pending.push_back(id)
            }
            id
        });
        Some(id)
    }

    /// Goes on to another node of the same call of the same function.
    pub fn step(&mut self, from: StepId, node: Node<'a>, path: Path<'a>) {
        self.add(Some(from), State { node, path, entry: self.state(from).entry }, 0);
    }

    /// Goes on to a node that any call may run.
    pub fn jump(&mut self, from: StepId, node: Node<'a>, path: Path<'a>) {
        self.add(Some(from), State { node, path, entry: None }, 1);
    }

    /// The function through whose parameter the taint of a step came.
    pub fn entered(&self, step: StepId) -> Option<Node<'a>> {
        self.state(self.state(step).entry?).node.upward().find(|it| it.kind().is_function())
    }

    pub fn store(&mut self, from: StepId, field: Field<'a>, path: Path<'a>) {
        if self.stored.insert((field, path)) {
            for read in self.reads.get_or_init(|| FieldReads::new(self.program)).of(self.program, field, path.is_full())
            {
                let step = self.add(Some(from), State { node: read, path, entry: None }, 1);
                if matches!(field.owner, Owner::Allocation { .. }) {
                    self.from_instances.extend(step);
                }
            }
        }
    }
}

impl<'a> Taint<'a> {
    fn steps_at(&self, node: Node<'a>) -> impl Iterator<Item = &Step<'a>> {
        self.at.get(&node).into_iter().flatten().map(|&id| &self.steps[id])
    }

    /// How many calls and fields lie between a node and the nearest source, if the node's own value is tainted.
    pub fn distance(&self, node: Node<'a>) -> Option<usize> {
        self.steps_at(node).filter(|step| step.state.path.is_empty()).map(|step| step.distance).min()
    }

    /// The same, where a tuple, a record or an instance with a tainted part counts too: `(sid, n)`, `Who(id=sid)`.
    pub fn distance_as_key(&self, node: Node<'a>) -> Option<usize> {
        self.steps_at(node).filter(|step| step.state.path.is_shallow()).map(|step| step.distance).min()
    }

    /// The nodes whose own value is tainted, the nearest first.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'a>> {
        self.steps.iter().filter(|step| step.state.path.is_empty()).map(|step| step.state.node)
    }

    /// The nodes that have the taint anywhere in them.
    pub fn holders(&self) -> impl Iterator<Item = Node<'a>> {
        self.steps.iter().map(|step| step.state.node)
    }

    /// The way from a source to a node. Empty if the node is not tainted.
    pub fn flow_to(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let nearest = self.steps_at(node).min_by_key(|step| (!step.state.path.is_empty(), step.distance));
        let back = std::iter::successors(nearest, |step| Some(&self.steps[step.from?]));
        let mut nodes: Vec<_> = back.map(|step| step.state.node).collect();
        nodes.reverse();
        nodes
    }
}
