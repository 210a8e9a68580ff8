//! Whether the signals that a matcher asks for stand around a candidate.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::matcher::{Condition, Within};
use super::position::{Position, Standing};
use super::search::{Search, is_sent, nearby};
use super::{Hit, PackageId};
use crate::analysis::Reach;
use crate::syntax::{Kind, Node, Slot};

/// The signals that the engine itself asks for.
const CARRIER: &str = "carrier";
pub const COMPANY: &str = "mcp-wire";
const RIVAL: &str = "rival-wire";

/// How many calls deep `@reach` and `@callees` look.
const REACH_DEPTH: usize = 4;

/// The hits that are settled, by the name of their signal or rule and then by node.
pub type Settled<'a> = FxHashMap<&'static str, BTreeMap<Node<'a>, Hit<'a>>>;

/// Answers conditions for the candidates of one matcher.
pub struct Surroundings<'s, 'a> {
    pub search: &'s Search<'s, 'a>,
    pub settled: &'s Settled<'a>,
    /// What the audit has concluded about each member, such as `dual-server`.
    pub facts: &'s [Vec<String>],
    pub reaches: FxHashMap<&'s str, Reach<'a>>,
    /// The first hit of a signal that each member sees.
    pub in_packages: FxHashMap<(&'s str, usize), Option<Node<'a>>>,
}

fn area(node: Node, within: Within) -> Node {
    let around = |is_area: fn(Kind) -> bool| node.upward().find(|outer| is_area(outer.kind()));
    let found = match within {
        Within::Itself => Some(node),
        Within::Statement => Some(node.statement()),
        Within::Block => around(|kind| matches!(kind, Kind::Block | Kind::Suite)),
        // A closure belongs to the function around it.
        Within::Function | Within::Callees => {
            let is_function = |outer: &Node| outer.kind().is_function();
            node.upward()
                .filter(is_function)
                .find(|function| !function.name().is_empty())
                .or_else(|| node.upward().filter(is_function).last())
        }
        Within::Class => around(Kind::is_class),
        _ => None,
    };
    found.unwrap_or(node.root())
}

impl<'s, 'a> Surroundings<'s, 'a> {
    fn first_in(&self, name: &str, area: Node<'a>) -> Option<&'s Hit<'a>> {
        self.settled.get(name)?.range(area..).next().filter(|(node, _)| area.contains(**node)).map(|(_, hit)| hit)
    }

    pub fn is_anywhere(&self, condition: &Condition) -> bool {
        let is_settled = |name: &String| self.settled.get(&**name).is_some_and(|hits| !hits.is_empty());
        condition.names.iter().any(|name| is_settled(name) || self.facts.iter().any(|facts| facts.contains(name)))
    }

    /// The node that meets a condition. For a fact that is the hit's own.
    pub fn find(&mut self, condition: &'s Condition, hit: &Hit<'a>) -> Option<Node<'a>> {
        let member = self.search.members.loaded.member_of(hit.node);
        condition.names.iter().find_map(|name| match condition.within {
            Within::Package if self.facts[member].contains(name) => Some(hit.node),
            Within::Package => *self.in_packages.entry((name, member)).or_insert_with(|| {
                let (mut nodes, member) =
                    (self.settled.get(&**name)?.keys(), &self.search.members.loaded.members[member]);
                nodes
                    .clone()
                    .find(|&&node| member.owns(node))
                    .or_else(|| nodes.find(|&&node| member.sees(node)))
                    .copied()
            }),
            Within::Reach | Within::Callees => {
                let (targets, program) = (self.settled.get(&**name)?.keys().copied(), self.search.program);
                let reach = self.reaches.entry(name).or_insert_with(|| program.reaching(targets, REACH_DEPTH));
                reach.from(if condition.within == Within::Reach { hit.extent } else { area(hit.node, Within::Callees) })
            }
            within => self.first_in(name, area(hit.node, within)).map(|found| found.node),
        })
    }

    /// Judges a literal by the call that it is given to. `None` if it is no wire string; otherwise the SDK package
    /// that sends or dispatches it, if one does.
    pub fn carrier(&self, hit: &Hit<'a>, standing: &Standing<'a>) -> Option<Option<PackageId>> {
        let carried = standing.call.and_then(|call| self.settled.get(CARRIER)?.get(&call));
        if let Some(carrier) = carried {
            return Some(carrier.package);
        }
        (!hit.matcher.shared || self.has_company(hit, standing)).then_some(None)
    }

    /// Whether a string that other protocols share is meant as MCP's.
    fn has_company(&self, hit: &Hit<'a>, standing: &Standing<'a>) -> bool {
        let (function, file) = (area(hit.node, Within::Function), hit.node.root());
        let has = |name, area| self.first_in(name, area).is_some();
        // A predicate in a file of its own keeps the company of its callers.
        let is_asked_by_mcp = || {
            let callers = self.search.program.references(function);
            let speaks_mcp = |caller: &Node<'a>| has(COMPANY, caller.root()) && !has(RIVAL, caller.root());
            standing.subject.is_some() && !callers.is_empty() && callers.iter().all(speaks_mcp)
        };
        let is_mcp = match has(RIVAL, file) {
            true => has(COMPANY, function) && !has(RIVAL, function),
            false => has(COMPANY, file) || is_asked_by_mcp(),
        };
        is_mcp && self.stands_as_method(hit, standing)
    }

    /// Whether it stands where a method's name does, and not a tool's, an event's or a command's.
    fn stands_as_method(&self, hit: &Hit<'a>, standing: &Standing<'a>) -> bool {
        let company = self.settled.get(COMPANY).into_iter().flat_map(|hits| hits.range(hit.node.root()..));
        let mut peers = company.map(|(&node, _)| node).take_while(|node| node.file() == hit.node.file()).take(200);
        let holder = |node: Node<'a>| {
            let holds = |outer: &Node| {
                matches!(outer.kind(), Kind::Match | Kind::Record | Kind::List | Kind::Compare(_) | Kind::Call)
            };
            node.upward()
                .filter(holds)
                .find(|outer| outer.kind() != Kind::Call || !self.search.catalog.idioms.wrappers.has_call(*outer))
        };
        let operand = |test: Node<'a>| test.children().find(|side| side.kind() != Kind::String).map(Node::text);
        let own = holder(hit.node);
        let is_alike = |peer: Node<'a>| {
            own.zip(holder(peer)).is_some_and(|(own, theirs)| match own.kind() {
                Kind::Call => theirs.kind() == Kind::Call && own.head_name() == theirs.head_name(),
                Kind::Compare(_) => matches!(theirs.kind(), Kind::Compare(_)) && operand(own) == operand(theirs),
                _ => own == theirs,
            })
        };
        if is_sent(standing) || peers.any(is_alike) {
            return true;
        }
        let says_method = |text: &str| text.to_lowercase().contains("method");
        match (standing.subject, standing.call) {
            (Some(subject), _) => {
                let in_closure = subject
                    .function()
                    .is_some_and(|function| function.name().is_empty() && function.slot() == Slot::Argument);
                says_method(subject.text())
                    || in_closure && subject.kind() == Kind::Name && nearby(hit.node).contains("\"method\"")
            }
            (None, _) if standing.positions.contains(&Position::Argument) => {
                standing.positions.contains(&Position::Sent)
            }
            (None, call) => call.is_some_and(|call| says_method(call.head_name())),
        }
    }
}
