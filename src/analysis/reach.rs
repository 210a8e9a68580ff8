//! Whether code contains something, or calls a function that does.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::program::Program;
use super::referrers::Referrers;
use super::sets::{Packed, ValueKind};
use crate::syntax::{Kind, Node, Slot};

/// Whether code reaches what is in the functions that it defines or names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Closures {
    Entered,
    /// Not those that it hands to a framework for later requests, as in `app.mount("/mcp", handle)`.
    UnlessRegistered,
}

/// The places from which some target is reached, each with that target.
#[derive(Default)]
pub struct Reach<'a> {
    sites: BTreeMap<usize, (Node<'a>, Node<'a>)>,
}

impl<'a> Reach<'a> {
    /// The targets, and the names of the functions that lead to them.
    pub fn sites(&self) -> impl Iterator<Item = Node<'a>> {
        self.sites.values().map(|&(site, _)| site)
    }

    /// Those of [`Self::sites`] that lie in a node.
    pub fn sites_in(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.sites.range(node.ids()).map(|(_, &(site, _))| site)
    }

    /// A target that lies in this node, or in a function that it names.
    pub fn from(&self, node: Node<'a>) -> Option<Node<'a>> {
        self.sites.range(node.ids()).next().map(|(_, &(_, target))| target)
    }
}

impl<'a> Program<'a> {
    /// The expressions that name a function or a class, imports and annotations aside. Unlike [`Self::callers`],
    /// they include the `f` of `app.use(f)`, which no code in sight calls.
    pub fn references(&self, definition: Node<'a>) -> &[Node<'a>] {
        let all = self.references.get_or_init(|| {
            let mut all = Vec::new();
            let is_name = |node: Node| matches!(node.kind(), Kind::Name | Kind::Member | Kind::Index | Kind::Super);
            for name in self.nodes() {
                for value in self.graph.values_if_holding(name, &[ValueKind::Function, ValueKind::Class]) {
                    let named = match value {
                        Packed::Function(id) => id,
                        Packed::Class(id) if name.slot() == Slot::Callee && self.node(id).kind() == Kind::Class => id,
                        _ => continue,
                    };
                    if is_name(name) && !name.is_in_import() && !name.is_in_type() {
                        all.push((named as usize, name));
                    }
                }
            }
            Referrers::new(self.node_count(), &all)
        });
        all.get(definition)
    }

    /// Everything that reaches one of `targets` through at most `depth` calls, which may be `usize::MAX`.
    pub fn reaching(&self, targets: impl IntoIterator<Item = Node<'a>>, depth: usize, closures: Closures) -> Reach<'a> {
        let mut round: Vec<_> = targets.into_iter().map(|target| (target, target)).collect();
        let (mut reach, mut seen) = (Reach::default(), FxHashSet::default());
        for _ in 0..=depth {
            let mut next = Vec::new();
            for (site, target) in round {
                reach.sites.entry(site.id()).or_insert((site, target));
                for function in site.upward().filter(|outer| outer.kind().is_function() && seen.insert(*outer)) {
                    let class = function.class().filter(|_| function.kind() == Kind::Constructor);
                    let callers = std::iter::once(function).chain(class).flat_map(|called| self.references(called));
                    let leads_there = |name: &&Node<'a>| {
                        // A table of routes or its parameter holds every handler, and runs none by being mentioned.
                        name.slot() == Slot::Callee
                            || name.head_name() == function.name()
                            || self.functions(**name).nth(1).is_none()
                    };
                    let is_deferred = |it: Node<'a>| closures == Closures::UnlessRegistered && self.is_registered(it);
                    let callers = callers.filter(leads_there).filter(|&&caller| !is_deferred(caller));
                    next.extend(callers.map(|&caller| (caller, target)));
                    let mut names = self.references(function).iter().copied().chain([function]);
                    if function.function().is_some() && names.any(is_deferred) {
                        break;
                    }
                }
            }
            if next.is_empty() {
                break;
            }
            round = next;
        }
        reach
    }

    /// Whether a function, or its name, is given to a call that adds a route: `app.post("/mcp", handle)`.
    fn is_registered(&self, function: Node<'a>) -> bool {
        let is_route = |call: Node<'a>| {
            let has_path = call.positional().next().is_some_and(|path| path.name().starts_with('/'));
            call.kind() == Kind::Call && has_path && !self.idioms.lookups.has_method(call)
        };
        function.parent_as(Slot::Argument).into_iter().chain(function.all(Slot::Decorator)).any(is_route)
    }

    /// The functions that `starts` are or name, and all that these call.
    pub fn reached_from(&self, starts: impl IntoIterator<Item = Node<'a>>) -> FxHashSet<Node<'a>> {
        let (mut pending, mut seen): (Vec<_>, _) = (starts.into_iter().collect(), FxHashSet::default());
        while let Some(code) = pending.pop() {
            for node in code.subtree() {
                for function in self.functions(node) {
                    // One that lies in this code is being walked already.
                    if seen.insert(function) && !code.contains(function) {
                        pending.push(function);
                    }
                }
            }
        }
        seen
    }
}
