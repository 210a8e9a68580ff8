//! Walks edges backward: which expressions give this one its value, and which variable or field holds it.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::graph::{Cell, Flow, Packed, RETURNED};
use super::{Program, Symbol};
use crate::syntax::{Kind, Node, Slot};

/// How many cells one question may visit.
const MAX_VISITS: usize = 300;

/// A variable or a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Holder<'a> {
    /// Its declaration, or else the first assignment's target.
    pub declared: Node<'a>,
    /// The scope, class or record that it belongs to.
    pub owner: Node<'a>,
}

/// One way in which an option gets its value.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    /// The entry, the named argument or the target of the assignment.
    pub site: Node<'a>,
    pub value: Node<'a>,
}

impl<'a> Program<'a> {
    /// Visits `start` and the cells that flow into it. `visit` says whether to go on past a cell.
    fn walk_back(&self, start: Cell, follows: impl Fn(Flow) -> bool, mut visit: impl FnMut(Cell) -> bool) {
        let (mut queue, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        let mut next = 0;
        while let Some(&cell) = queue.get(next).filter(|_| next < MAX_VISITS) {
            if visit(cell) {
                let sources = self.graph.inflows(cell).take(MAX_VISITS).filter(|&(flow, _)| follows(flow));
                queue.extend(sources.map(|(_, source)| source).filter(|&source| seen.insert(source)));
            }
            next += 1;
        }
        self.note_bound(next < queue.len());
    }

    fn nodes_behind(&self, node: Node<'a>, follows: impl Fn(Flow) -> bool) -> Vec<(Node<'a>, bool)> {
        let mut found = Vec::new();
        self.walk_back(Cell::of(node), &follows, |cell| {
            if self.graph.is_node(cell) {
                found.push((self.node(cell.0), self.graph.inflows(cell).all(|(flow, _)| !follows(flow))));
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
        let has_it = |cell| self.graph.values(cell).any(|value| value == Packed::Library(symbol));
        let (mut queue, mut seen) = (VecDeque::from([(Cell::of(node), 0)]), FxHashSet::default());
        let mut farthest = 0;
        while let Some((cell, steps)) = queue.pop_front().filter(|_| seen.len() < MAX_VISITS) {
            farthest = steps;
            if !seen.insert(cell) {
                continue;
            }
            let sources: Vec<_> =
                self.graph.inflows(cell).filter(|&(_, source)| has_it(source)).take(MAX_VISITS).collect();
            if sources.is_empty() {
                break;
            }
            // A closure's parameter is no further away than a local variable.
            let in_closure = |cell: Cell| {
                self.graph.is_node(cell) && self.node(cell.0).function().is_some_and(|it| it.name().is_empty())
            };
            let is_field = self.holder(cell).is_some_and(|holder| holder.owner.kind().is_class());
            for (flow, source) in sources {
                let crosses = is_field
                    || matches!(flow, Flow::Put | Flow::Formatted)
                    || flow == Flow::Passed && !in_closure(cell);
                if crosses { queue.push_back((source, steps + 1)) } else { queue.push_front((source, steps)) }
            }
        }
        if seen.len() < MAX_VISITS { farthest } else { usize::MAX }
    }

    /// Whether a node has a library's value from a variable or field of the project's own.
    pub fn is_handed(&self, node: Node<'a>, symbol: Symbol) -> bool {
        let has_it = |cell| self.graph.values(cell).any(|value| value == Packed::Library(symbol));
        let is_stored = |cell| self.graph.field_name(cell).is_some();
        self.graph.inflows(Cell::of(node)).any(|(_, source)| is_stored(source) && has_it(source))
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
        self.walk_back(Cell::of(node), follows, |cell| {
            let expression = Some(cell).filter(|&cell| self.graph.is_node(cell)).map(|cell| self.node(cell.0));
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
        let mut cells = Vec::new();
        let follows = |flow| flow == Flow::Same || through_calls && flow == Flow::Passed;
        self.walk_back(Cell::of(node), follows, |cell| {
            // What a function returns to this caller, it need not return to the others.
            let is_shared = self.graph.field_name(cell).is_some_and(|(_, name)| name == RETURNED);
            cells.extend((!is_shared).then_some(cell));
            !is_shared
        });
        cells.into_iter().for_each(|cell| self.graph.add(cell, Packed::Library(symbol)));
    }

    /// The variables and fields that own the container that a node is, seen through aliases and parameters.
    pub fn holders(&self, node: Node<'a>) -> Vec<Holder<'a>> {
        let mut found: Vec<(Holder, bool)> = Vec::new();
        let follows = |flow| matches!(flow, Flow::Same | Flow::Passed | Flow::Element);
        self.walk_back(Cell::of(node), follows, |cell| {
            if self.graph.is_node(cell) && self.idioms.copies.has_method(self.node(cell.0)) {
                return false;
            }
            let Some(holder) = self.holder(cell) else {
                return self.graph.field_name(cell).is_none_or(|(_, name)| name != super::graph::ELEMENTS);
            };
            let binding = holder.declared.statement();
            let is_alias = holder.owner.kind() == Kind::Record
                || holder.declared.is_in_import()
                || holder
                    .declared
                    .upward()
                    .take_while(|&outer| outer != holder.owner)
                    .any(|outer| outer.kind() == Kind::Parameter);
            // A type that is spelled out in an annotation only describes the holder.
            let is_alias = is_alias || holder.owner.is_in_type();
            let lasts = holder.owner.kind() == Kind::Module || holder.owner.kind().is_class();
            if !is_alias && (lasts || binding.kind() == Kind::Binding) || holder.owner.kind() == Kind::Record {
                found.push((holder, lasts));
            }
            is_alias || !lasts
        });
        let lasting: Vec<_> = found.iter().filter(|(_, lasts)| *lasts).map(|(holder, _)| *holder).collect();
        if !lasting.is_empty() {
            return lasting;
        }
        // Of a chain of local variables, the last is where the container was made.
        found.last().map(|(holder, _)| *holder).into_iter().collect()
    }

    /// The variable or the fields that a name or a member stands for itself.
    pub fn own_holders(&self, node: Node<'a>) -> Vec<Holder<'a>> {
        self.graph.inflows(Cell::of(node)).filter_map(|(_, source)| self.holder(source)).collect()
    }

    fn holder(&self, cell: Cell) -> Option<Holder<'a>> {
        let (owner, name) = self.graph.field_name(cell)?;
        let owner = self.node(owner);
        let assigned = || self.settings_of(cell).into_iter().map(|setting| setting.site).min();
        // An `impl` block shares the fields of its struct, which declares them.
        let declared = self.scopes.declaration(owner, name).or_else(assigned).filter(|_| owner.kind() != Kind::Impl)?;
        (!declared.kind().is_function() && !declared.kind().is_class()).then_some(Holder { declared, owner })
    }

    /// Where a field is given its value.
    pub fn settings(&self, holder: Holder<'a>) -> Vec<Setting<'a>> {
        self.graph.find_field(holder.owner, holder.declared.name()).map_or_else(Vec::new, |cell| self.settings_of(cell))
    }

    /// The library values that a function returns.
    pub fn results(&self, function: Node<'a>) -> impl Iterator<Item = Symbol> {
        self.graph
            .find_field(function, RETURNED)
            .into_iter()
            .flat_map(|cell| self.graph.values(cell))
            .filter_map(Packed::symbol)
    }

    fn settings_of(&self, field: Cell) -> Vec<Setting<'a>> {
        let sources =
            self.graph.inflows(field).filter(|&(flow, source)| flow != Flow::Put && self.graph.is_node(source));
        let setting = |source: Node<'a>| match source.kind() {
            Kind::Assign => Some(Setting { site: source.child(Slot::Target)?, value: source.child(Slot::Value)? }),
            _ => source.parent().filter(|site| site.kind() == Kind::Entry).map(|site| Setting { site, value: source }),
        };
        sources.filter_map(|(_, source)| setting(self.node(source.0))).collect()
    }

    /// Where a field is set on the records that a node may be.
    pub fn fields(&self, node: Node<'a>, name: &str) -> Vec<Setting<'a>> {
        let records =
            self.objects(node).flat_map(|object| self.lineage(object)).filter(|object| object.kind() == Kind::Record);
        let cells = records.filter_map(|record| self.graph.find_field(record, name));
        let mut found: Vec<_> = cells.flat_map(|cell| self.settings_of(cell)).collect();
        if node.kind() == Kind::Call {
            let named =
                node.all(Slot::Argument).filter(|argument| argument.kind() == Kind::Entry && argument.name() == name);
            found.extend(named.map(|site| Setting { site, value: site.unnamed() }));
        }
        found
    }

    /// Where a call or a struct literal is given an option, as a named argument or in a record. `path` is dotted.
    pub fn options(&self, call: Node<'a>, path: &str) -> Vec<Setting<'a>> {
        let mut names = path.split('.');
        let first = names.next().unwrap_or_default();
        let own = call.children().filter(|entry| entry.kind() == Kind::Entry && entry.name() == first);
        let mut found: Vec<_> = own.map(|site| Setting { site, value: site.unnamed() }).collect();
        let records = call
            .positional()
            .filter(|argument| argument.kind() != Kind::Call || self.objects(*argument).next().is_some());
        found.extend(records.flat_map(|argument| self.fields(argument, first)));
        for name in names {
            found = found.iter().flat_map(|outer| self.fields(outer.value, name)).collect();
        }
        found
    }
}
