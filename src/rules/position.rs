//! What a literal does where it stands. Hand-written JSON-RPC has no origins, so this is all there is to go by.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::Catalog;
use super::words::{has_word, is_capitals};
use crate::analysis::Program;
use crate::syntax::{Comparison, Kind, Node, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Position {
    /// In an arm, a comparison, or a list that is searched.
    Tested,
    /// The key of a table of functions, or an argument beside a function.
    Registered,
    /// The `method` of a message.
    Field,
    /// A whole argument of a call that takes no function.
    Argument,
    /// Such an argument, where the call's name says that it sends a message.
    Sent,
    /// The key of a lookup.
    Read,
    /// The key under which something is set.
    Written,
    /// In a list, or in a string of names and commas.
    Listed,
    /// The value of any other field, option or assignment.
    Value,
    /// Part of a formatted string.
    Formatted,
}

/// Where a literal stands.
#[derive(Clone, Debug)]
pub struct Standing<'a> {
    pub positions: Vec<Position>,
    /// The code that it selects or registers, the lookup that it is the key of, or else the literal itself.
    pub extent: Node<'a>,
    /// What is set under it.
    pub value: Option<Node<'a>>,
    /// What it is compared with.
    pub subject: Option<Node<'a>>,
    /// The call that it is given to, alone or in a message.
    pub call: Option<Node<'a>>,
}

pub struct Positions<'p, 'a> {
    program: &'p Program<'a>,
    catalog: &'p Catalog,
    searched_lists: FxHashSet<Node<'a>>,
    /// For each call that was looked at, whether an argument is a function.
    takes_function: RefCell<FxHashMap<Node<'a>, bool>>,
}

impl<'p, 'a> Positions<'p, 'a> {
    pub fn new(program: &'p Program<'a>, catalog: &'p Catalog) -> Self {
        let searched = |node: Node<'a>| match node.kind() {
            Kind::Compare(Comparison::In | Comparison::NotIn) => node.child(Slot::Right),
            Kind::Call if catalog.idioms.membership.has_method(node) => node.receiver(),
            _ => None,
        };
        let lists = program.nodes().filter_map(searched);
        let searched_lists = lists.flat_map(|list| program.objects(list)).collect();
        Self { program, catalog, searched_lists, takes_function: RefCell::default() }
    }

    /// The largest expression that has the node's own value: `Some("a" | "b")`, `"a".into()`.
    pub fn whole(&self, node: Node<'a>) -> Node<'a> {
        let idioms = &self.catalog.idioms;
        let wider = |inner: &Node<'a>| {
            let outer = inner.parent()?;
            match (outer.kind(), inner.slot()) {
                (Kind::Or, _) | (Kind::Cast | Kind::Block, Slot::Value) | (Kind::Branch, Slot::Then | Slot::Else) => {
                    Some(outer)
                }
                (Kind::Member, Slot::Object) if idioms.same.has(outer.name()) => {
                    outer.parent_as(Slot::Callee).or(Some(outer))
                }
                (Kind::Call, Slot::Argument)
                    if idioms.wrappers.has_call(outer) && outer.positional().take(2).count() == 1 =>
                {
                    Some(outer)
                }
                _ => None,
            }
        };
        std::iter::successors(Some(node), wider).last().unwrap_or(node)
    }

    pub fn of(&self, literal: Node<'a>) -> Standing<'a> {
        let node = self.whole(literal);
        let mut standing = Standing { positions: Vec::new(), extent: literal, value: None, subject: None, call: None };
        let Some(outer) = node.parent() else { return standing };
        standing.positions = match (outer.kind(), node.slot()) {
            (Kind::Arm, Slot::Target) | (Kind::Compare(_), Slot::Left | Slot::Right) => {
                self.tested(node, &mut standing)
            }
            (Kind::List, _) => self.listed(node, outer, &mut standing),
            (Kind::Entry, Slot::Key) => self.keyed(outer.child(Slot::Value), &mut standing),
            (Kind::Index, Slot::Key) => match outer.parent_as(Slot::Target) {
                Some(assignment) => self.keyed(assignment.child(Slot::Value), &mut standing),
                None => {
                    standing.extent = outer;
                    vec![Position::Read]
                }
            },
            // A member of a table of constants counts where it is used.
            (Kind::Entry, Slot::Value) if outer.function().is_none() && is_capitals(outer.name()) => Vec::new(),
            (Kind::Entry | Kind::Assign, Slot::Value) => self.given(outer, &mut standing),
            (Kind::Call, Slot::Argument) => self.argument(node, outer, &mut standing),
            (Kind::Template, _) => vec![Position::Formatted],
            (Kind::Binding | Kind::Parameter | Kind::Return | Kind::Yield, Slot::Value)
                if outer.function().is_some() =>
            {
                vec![Position::Value]
            }
            _ => Vec::new(),
        };
        standing
    }

    /// The value of an entry or an assignment. Log lines and metrics have a `method` too, and are no messages.
    fn given(&self, site: Node<'a>, standing: &mut Standing<'a>) -> Vec<Position> {
        const MAX_FIELDS: usize = 16;
        let spellings = &self.catalog.spellings;
        standing.call = site.upward().take(4).find(|above| above.kind() == Kind::Call);
        if !self.catalog.idioms.method_keys.has(self.key_of(site)) {
            return vec![Position::Value];
        }
        let mut fields = site.parent().into_iter().flat_map(Node::children).take(MAX_FIELDS);
        let is_message = fields.any(|field| field.kind() == Kind::Entry && spellings.message_keys.has(field.name()));
        vec![match standing.call {
            Some(call) if spellings.prose_calls.has_call(call) => Position::Value,
            Some(call) if site.parent() == Some(call) && !is_message && !self.sends(call) => Position::Argument,
            _ => Position::Field,
        }]
    }

    /// The name that an entry or an assignment sets, which a constant may spell.
    fn key_of(&self, site: Node<'a>) -> &'a str {
        let target = site.child(Slot::Target).unwrap_or(site);
        let Some(key) = target.child(Slot::Key) else { return target.name() };
        let is_constant = matches!(key.kind(), Kind::Name | Kind::Member) && is_capitals(key.name());
        let spelled = is_constant.then(|| self.program.sources(key)).into_iter().flatten();
        spelled.into_iter().find(|source| source.kind() == Kind::String).unwrap_or(key).name()
    }

    fn sends(&self, call: Node) -> bool {
        has_word(call.head_name(), &self.catalog.spellings.messaging_words)
    }

    fn tested(&self, node: Node<'a>, standing: &mut Standing<'a>) -> Vec<Position> {
        let Some(test) = node.parent() else { return Vec::new() };
        if test.kind() == Kind::Arm {
            standing.extent = test;
            standing.subject = test.parent().and_then(|choice| choice.child(Slot::Value));
            return if self.only_refuses(test) { Vec::new() } else { vec![Position::Tested] };
        }
        standing.subject = test.children().find(|&side| side != node);
        standing.extent = selected_by(test);
        match (test.kind(), node.slot()) {
            (Kind::Compare(Comparison::In | Comparison::NotIn), Slot::Left) => vec![Position::Read],
            _ if self.only_refuses(standing.extent) => Vec::new(),
            _ => vec![Position::Tested],
        }
    }

    fn listed(&self, item: Node<'a>, list: Node<'a>, standing: &mut Standing<'a>) -> Vec<Position> {
        let whole = self.whole(list);
        let is_pattern =
            whole.slot() == Slot::Target || whole.parent().is_some_and(|test| matches!(test.kind(), Kind::Compare(_)));
        let mut positions = if is_pattern { self.tested(whole, standing) } else { Vec::new() };
        if self.searched_lists.contains(&list) && !is_pattern {
            standing.subject = Some(list.statement());
            positions.push(Position::Tested);
        }
        // A pair in a list of pairs, as ASGI and axum have their headers.
        let is_pair = list.children().take(3).count() == 2 && list.children().next() == Some(item);
        let second = list.children().nth(1).filter(|second| is_pair && second.kind() != Kind::String);
        if second.is_some() && list.parent().is_some_and(|outer| matches!(outer.kind(), Kind::List | Kind::Call)) {
            positions.extend(self.keyed(second, standing));
        }
        positions.push(Position::Listed);
        positions
    }

    /// Whether the code that a method selects does nothing but answer that there is no such method.
    fn only_refuses(&self, code: Node) -> bool {
        const MAX_NODES: usize = 40;
        code.ids().len() <= MAX_NODES
            && code.subtree().any(|node| self.catalog.spellings.refusals.has(node.name()))
            && !code.subtree().any(|node| matches!(node.kind(), Kind::Branch | Kind::Match))
    }

    fn is_function(&self, node: Node<'a>) -> bool {
        self.program.functions(node).next().is_some()
    }

    fn keyed(&self, value: Option<Node<'a>>, standing: &mut Standing<'a>) -> Vec<Position> {
        standing.value = value;
        let Some(handler) = value.filter(|&value| self.is_function(value)) else { return vec![Position::Written] };
        standing.extent = handler;
        vec![Position::Registered]
    }

    fn argument(&self, node: Node<'a>, call: Node<'a>, standing: &mut Standing<'a>) -> Vec<Position> {
        let (spellings, name) = (&self.catalog.spellings, call.head_name());
        if spellings.prose_calls.has_call(call)
            || spellings.refusals.has(name)
            || name.ends_with("Error")
            || name.ends_with("Exception")
        {
            standing.call = Some(call);
            // An error's code is no prose.
            return if node.kind() == Kind::String { Vec::new() } else { vec![Position::Value] };
        }
        standing.call = Some(call);
        let next = node.later().find(Node::is_positional);
        let is_first = call.positional().next() == Some(node);
        if is_first && spellings.getters.has(name) && (next.is_none() || self.catalog.idioms.lookups.has(name)) {
            standing.extent = call;
            return vec![Position::Read];
        }
        if is_first && self.catalog.idioms.membership.has(name) {
            (standing.subject, standing.extent) = (call.receiver(), selected_by(call));
            return vec![Position::Read, Position::Tested];
        }
        let gives_function = || call.all(Slot::Argument).any(|argument| self.is_function(argument.unnamed()));
        let takes_function = *self.takes_function.borrow_mut().entry(call).or_insert_with(gives_function);
        if call.slot() == Slot::Decorator || takes_function || has_word(name, &spellings.registering_words) {
            standing.extent = call.parent_as(Slot::Decorator).unwrap_or(call);
            return vec![Position::Registered];
        }
        standing.value = next;
        let others = [next.map(|_| Position::Written), self.sends(call).then_some(Position::Sent)];
        std::iter::once(Position::Argument).chain(others.into_iter().flatten()).collect()
    }

    /// In lower case, the name of the key, variable, call or function that a node gives its value to.
    pub fn owner_name(&self, node: Node<'a>) -> String {
        let is_part = |inner: &Node<'a>| {
            let outer = inner.parent()?;
            let holds = matches!(outer.kind(), Kind::List | Kind::Spread | Kind::And | Kind::Template)
                || outer.kind() == Kind::Record && inner.kind() == Kind::Spread;
            holds.then(|| self.whole(outer))
        };
        let whole = std::iter::successors(Some(self.whole(node)), is_part).last().unwrap_or(node);
        let Some(outer) = whole.parent() else { return String::new() };
        let function = || outer.upward().find(|above| above.kind().is_function()).map_or("", Node::name);
        let names = match outer.kind() {
            Kind::Entry => vec![outer.child(Slot::Key).map_or(outer.name(), Node::text)],
            Kind::Call => {
                let before = if whole.is_positional() {
                    whole.earlier().find(Node::is_positional)
                } else {
                    outer.positional().last()
                };
                let spelled = |it: Node<'a>| if it.kind() == Kind::Name { it.head_name() } else { it.text() };
                vec![outer.head_name(), before.map_or("", spelled)]
            }
            Kind::Binding | Kind::Parameter | Kind::Assign => {
                [Slot::Target, Slot::Type].into_iter().filter_map(|slot| outer.child(slot)).map(Node::text).collect()
            }
            Kind::Return | Kind::Function | Kind::Getter => vec![function()],
            Kind::Compare(_) => outer.children().filter(|&side| side != whole).map(Node::text).collect(),
            Kind::Arm => {
                outer.parent().and_then(|choice| choice.child(Slot::Value)).map(Node::text).into_iter().collect()
            }
            _ => Vec::new(),
        };
        let clipped = names.into_iter().map(|name| &name[..name.floor_char_boundary(200)]);
        clipped.collect::<Vec<_>>().join(" ").to_lowercase()
    }
}

/// The side of a branch that runs when a test's operands are alike, or else the test.
pub fn selected_by(test: Node) -> Node {
    let is_logic = |node: &Node| node.parent().is_some_and(|outer| matches!(outer.kind(), Kind::And | Kind::Or));
    let condition = test.upward().find(|node| !is_logic(node)).unwrap_or(test);
    let differs = matches!(test.kind(), Kind::Compare(Comparison::NotEqual | Comparison::NotIn));
    let branch = condition.parent_as(Slot::Condition);
    branch.and_then(|branch| branch.child(if differs { Slot::Else } else { Slot::Then })).unwrap_or(test)
}
