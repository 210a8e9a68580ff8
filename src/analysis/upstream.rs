//! Walks edges backward: which expressions give this one its value.

use rustc_hash::FxHashSet;

use super::edges::Flow;
use super::library::Symbol;
use super::program::Program;
use super::sets::{Packed, RETURNED, SetId};
use crate::syntax::{Kind, Node, Slot};

/// How many edges a walk may follow before it draws on the budget of the whole program.
const FREE_VISITS: usize = 300;

/// Whether a value comes out of a flow as it went in.
pub fn keeps_value(flow: Flow) -> bool {
    matches!(flow, Flow::Same | Flow::Passed)
}

impl<'a> Program<'a> {
    /// Visits `start` and the sets that flow into it. `visit` says whether to go on past a set.
    pub(super) fn walk_back(&self, start: SetId, follows: impl Fn(Flow) -> bool, mut visit: impl FnMut(SetId) -> bool) {
        const USUAL_LENGTH: usize = 24;
        let mut queue = Vec::with_capacity(USUAL_LENGTH);
        let mut seen = FxHashSet::with_capacity_and_hasher(USUAL_LENGTH, Default::default());
        queue.push(start);
        seen.insert(start);
        let mut next = 0;
        let mut visits = 0;
        while let Some(&set) = queue.get(next) {
            next += 1;
            if !visit(set) {
                continue;
            }
            for (flow, source) in self.graph.inflows(set) {
                if !self.may_visit(&mut visits) {
                    return;
                }
                if follows(flow) && seen.insert(source) {
                    queue.push(source);
                }
            }
        }
    }

    /// Counts one more visit of a walk. False, and noted as a bound, if the budget is spent.
    fn may_visit(&self, visits: &mut usize) -> bool {
        *visits += 1;
        if *visits <= FREE_VISITS {
            return true;
        }
        let left = self.visits_left.get();
        self.visits_left.set(left.saturating_sub(1));
        self.note_bound(left == 0);
        left > 0
    }

    /// The node, and the expressions and annotations whose value it may have: for the last name of
    /// `a = 1; b = a; use(b)`, they include `a` and `1`.
    pub fn upstream(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let mut found = Vec::new();
        let follows = |flow| matches!(flow, Flow::Same | Flow::Passed | Flow::Typed);
        self.walk_back(SetId::of(node), follows, |set| {
            if self.graph.is_node(set) {
                found.push(self.node(set.0));
            }
            true
        });
        found
    }

    /// The patterns that take a library's tuple apart: `a, b` in `pair = open(); a, b = pair`, for the call.
    pub fn unpackings(&self, value: Node<'a>) -> Vec<Node<'a>> {
        let is_pattern = |node: &Node| node.kind() == Kind::List && node.slot() == Slot::Target;
        let patterns = self.list_patterns.get_or_init(|| self.nodes().filter(is_pattern).collect()).iter().copied();
        let may_have_it = |it: &Node<'a>| self.symbols(*it).next().is_some() || it.statement() == value.statement();
        patterns.filter(may_have_it).filter(|&pattern| self.upstream(pattern).contains(&value)).collect()
    }

    /// The expressions at which the walk of [`Self::upstream`] ends: literals, and whatever is computed.
    pub fn sources(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let mut found = Vec::new();
        self.walk_back(SetId::of(node), keeps_value, |set| {
            if self.graph.is_node(set) && !self.graph.inflows(set).any(|(flow, _)| keeps_value(flow)) {
                found.push(self.node(set.0));
            }
            true
        });
        found
    }

    /// Whether a library's value starts at a node, as at `extra.sessionId`, and is not only passed on to it.
    pub fn introduces(&self, node: Node<'a>, symbol: Symbol) -> bool {
        self.graph.inflows(SetId::of(node)).all(|(_, source)| !self.has_from_code(source, symbol))
    }

    /// Whether a node has a library's value from a variable or field of the project's own.
    pub fn is_read_from_storage(&self, node: Node<'a>, symbol: Symbol) -> bool {
        let is_stored = |set| self.graph.field_name(set).is_some() && self.has_from_code(set, symbol);
        self.graph.inflows(SetId::of(node)).any(|(_, source)| is_stored(source))
    }

    /// Whether an expression put a library's value into a set. `{ ...context }.sessionId` inherits it without one.
    fn has_from_code(&self, set: SetId, symbol: Symbol) -> bool {
        let has_it = |set| self.graph.contains(set, Packed::Library(symbol));
        let (mut pending, mut seen) = (vec![set], FxHashSet::default());
        while let Some(set) = pending.pop() {
            if has_it(set) && seen.insert(set) {
                if self.graph.is_node(set) {
                    return true;
                }
                pending.extend(self.graph.inflows(set).map(|(_, source)| source));
            }
        }
        false
    }

    /// Whether a node only ever has the value of literals.
    pub fn is_constant(&self, node: Node<'a>) -> bool {
        self.sources(node)
            .iter()
            .all(|source| !matches!(source.kind(), Kind::Call | Kind::Index | Kind::Parameter | Kind::Binding))
    }

    /// What is assigned to the variable or field that a node reads, or returned by the functions that it calls.
    /// For the last name of `a = f(); b = a; use(b)` that is `a`: one step back, where [`Self::sources`] goes all the way.
    pub fn definitions(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let mut found = Vec::new();
        self.walk_back(SetId::of(node), keeps_value, |set| {
            if set == SetId::of(node) || !self.graph.is_node(set) {
                return true;
            }
            let expression = self.node(set.0);
            let only_passes_on = matches!(
                expression.kind(),
                Kind::Binding | Kind::Assign | Kind::Parameter | Kind::Entry | Kind::Use | Kind::Block | Kind::Suite
            );
            if !only_passes_on {
                found.push(expression);
            }
            only_passes_on
        });
        found
    }

    /// Gives a value to a node and to the variables that it was read from. Call [`Self::solve`] afterwards.
    pub fn assume_upstream(&mut self, node: Node<'a>, symbol: Symbol, through_calls: bool) {
        let mut sets = Vec::new();
        let follows = |flow| flow == Flow::Same || through_calls && flow == Flow::Passed;
        self.walk_back(SetId::of(node), follows, |set| {
            // What a function returns to this caller, it need not return to the others.
            let is_shared = self.graph.field_name(set).is_some_and(|(_, name)| name == RETURNED);
            if !is_shared {
                sets.push(set);
            }
            !is_shared
        });
        for set in sets {
            self.graph.add(set, Packed::Library(symbol));
        }
    }
}
