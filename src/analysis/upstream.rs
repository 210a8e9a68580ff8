//! Walks edges backward: which expressions give this one its value.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::graph::{Flow, Packed, RETURNED, SetId};
use super::library::Symbol;
use super::program::Program;
use crate::syntax::{Kind, Node};

/// How many sets one question may visit.
const MAX_VISITS: usize = 300;

impl<'a> Program<'a> {
    /// Visits `start` and the sets that flow into it. `visit` says whether to go on past a set.
    pub(super) fn walk_back(&self, start: SetId, follows: impl Fn(Flow) -> bool, mut visit: impl FnMut(SetId) -> bool) {
        let (mut queue, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        let mut next = 0;
        while let Some(&set) = queue.get(next).filter(|_| next < MAX_VISITS) {
            if visit(set) {
                let sources = self.graph.inflows(set).take(MAX_VISITS).filter(|&(flow, _)| follows(flow));
                queue.extend(sources.map(|(_, source)| source).filter(|&source| seen.insert(source)));
            }
            next += 1;
        }
        self.note_bound(next < queue.len());
    }

    fn nodes_behind(&self, node: Node<'a>, follows: impl Fn(Flow) -> bool) -> Vec<(Node<'a>, bool)> {
        let mut found = Vec::new();
        self.walk_back(SetId::of(node), &follows, |set| {
            if self.graph.is_node(set) {
                found.push((self.node(set.0), self.graph.inflows(set).all(|(flow, _)| !follows(flow))));
            }
            true
        });
        found
    }

    /// The node, and the expressions and annotations whose value it may have.
    pub fn upstream(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let found = self.nodes_behind(node, |flow| matches!(flow, Flow::Same | Flow::Passed | Flow::Typed));
        found.into_iter().map(|(node, _)| node).collect()
    }

    /// The expressions at which the walk of [`Self::upstream`] ends: literals, and whatever is computed.
    pub fn sources(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let found = self.nodes_behind(node, |flow| matches!(flow, Flow::Same | Flow::Passed));
        found.into_iter().filter_map(|(node, is_last)| is_last.then_some(node)).collect()
    }

    /// How many calls, fields, containers and strings a value passes through, at the least, on its way to a node.
    pub fn distance(&self, node: Node<'a>, symbol: Symbol) -> usize {
        let has_it = |set| self.graph.contains(set, Packed::Library(symbol));
        let (mut queue, mut seen) = (VecDeque::from([(SetId::of(node), 0)]), FxHashSet::default());
        let mut farthest = 0;
        while let Some((set, steps)) = queue.pop_front().filter(|_| seen.len() < MAX_VISITS) {
            farthest = steps;
            if !seen.insert(set) {
                continue;
            }
            let sources: Vec<_> =
                self.graph.inflows(set).filter(|&(_, source)| has_it(source)).take(MAX_VISITS).collect();
            if sources.is_empty() {
                break;
            }
            // A closure's parameter is no further away than a local variable.
            let in_closure = |set: SetId| {
                self.graph.is_node(set) && self.node(set.0).function().is_some_and(|it| it.name().is_empty())
            };
            let is_field = self.graph.field_name(set).is_some_and(|(owner, _)| self.node(owner).kind() == Kind::Class);
            for (flow, source) in sources {
                let crosses =
                    is_field || matches!(flow, Flow::Put | Flow::Formatted) || flow == Flow::Passed && !in_closure(set);
                if crosses { queue.push_back((source, steps + 1)) } else { queue.push_front((source, steps)) }
            }
        }
        if seen.len() < MAX_VISITS { farthest } else { usize::MAX }
    }

    /// Whether a node has a library's value from a variable or field of the project's own.
    pub fn is_handed(&self, node: Node<'a>, symbol: Symbol) -> bool {
        let has_it = |set| self.graph.contains(set, Packed::Library(symbol));
        let is_stored = |set| self.graph.field_name(set).is_some();
        self.graph.inflows(SetId::of(node)).any(|(_, source)| is_stored(source) && has_it(source))
    }

    /// Whether a node only ever has the value of literals.
    pub fn is_constant(&self, node: Node<'a>) -> bool {
        self.sources(node)
            .iter()
            .all(|source| !matches!(source.kind(), Kind::Call | Kind::Index | Kind::Parameter | Kind::Binding))
    }

    /// What is assigned to the variable or field that a node reads, or returned by the functions that it calls.
    pub fn definitions(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let mut found = Vec::new();
        let follows = |flow| matches!(flow, Flow::Same | Flow::Passed);
        self.walk_back(SetId::of(node), follows, |set| {
            let expression = Some(set).filter(|&set| self.graph.is_node(set)).map(|set| self.node(set.0));
            let passes = |kind| {
                matches!(kind, Kind::Binding | Kind::Assign | Kind::Parameter | Kind::Entry | Kind::Use | Kind::Block)
            };
            let last =
                expression.filter(|&found| found != node && !passes(found.kind()) && found.kind() != Kind::Suite);
            found.extend(last);
            last.is_none()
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
            sets.extend((!is_shared).then_some(set));
            !is_shared
        });
        sets.into_iter().for_each(|set| self.graph.add(set, Packed::Library(symbol)));
    }
}
