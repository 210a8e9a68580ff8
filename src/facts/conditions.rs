//! Whether a hit meets a condition of a row.

mod branches;
mod decisions;
mod fields;
mod frames;
mod message;
mod omitted;
mod routes;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::hit::Hit;
use super::literals::Literals;
use super::store::Store;
use super::{names, values};
use crate::analysis::{Closures, Following, Reach};
use crate::catalog::words::has_word;
use crate::catalog::{Condition, Fact, MessageTest, Nearby, PackageId, Position, SdkTest, Within};
use crate::model::{Confidence, Generation};
use crate::syntax::{Kind, Node, Slot};
use message::Message;
use routes::Endpoint;

/// What the audit knows of the versions of a package's SDKs.
pub trait Versions {
    fn generation(&self, package: PackageId) -> Generation;
    /// Whether the package is surely installed below that version.
    fn is_below(&self, package: PackageId, version: &str) -> bool;
}

/// Answers the conditions of one row.
pub struct Checker<'s, 'p, 'a> {
    pub code: Code<'p, 'a>,
    pub literals: &'s Literals<'p, 'a>,
    pub store: &'s Store<'a>,
    /// By member, as is `concluded`.
    pub versions: &'s [&'s dyn Versions],
    /// What the audit has concluded of the package, such as `package dual-server`.
    pub concluded: &'s [Vec<Fact>],
    /// The first hit of a fact that each member sees.
    pub in_packages: FxHashMap<(Fact, usize), Option<Node<'a>>>,
    pub reaches: Reaches<'p, 'a>,
}

/// What has been worked out of the code around the hits of each fact.
#[derive(Default)]
pub struct Reaches<'p, 'a> {
    /// The code that leads to them.
    leading: FxHashMap<(Fact, Closures), Reach<'a>>,
    /// The code that they select and call, each piece with the first hit that does.
    selected: FxHashMap<Fact, FxHashMap<Node<'a>, Node<'a>>>,
    /// The classes and functions that send their messages, likewise.
    senders: FxHashMap<Fact, FxHashMap<Node<'a>, Node<'a>>>,
    endpoints: FxHashMap<Fact, Endpoint<'p, 'a>>,
}

/// The named function around a node. A closure belongs to the function that it stands in.
pub fn function_around(node: Node) -> Node {
    let functions = || node.upward().filter(|outer| outer.kind().is_function());
    functions().find(|function| !function.name().is_empty()).or_else(|| functions().last()).unwrap_or(node.root())
}

impl<'a> Checker<'_, '_, 'a> {
    /// How sure it is that the condition holds, if it does.
    pub fn check(&mut self, condition: &Condition, hit: &mut Hit<'a>) -> Option<Confidence> {
        let holds = match condition {
            Condition::Value { argument, is } => {
                return values::test(self.code, self.literals, self.store, hit, argument.as_ref(), is);
            }
            Condition::Message { test, under } => self.test_message(test, under, hit),
            Condition::Nearby(Nearby { facts, within: Within::Route }) => {
                return facts.iter().filter_map(|&fact| self.governs(fact, hit.node)).min();
            }
            Condition::Nearby(nearby @ Nearby { within: Within::Callers, .. }) => {
                let caller = self.find(nearby, hit)?;
                // What runs for `tools/list` is about that method.
                let handled =
                    nearby.facts.iter().find(|&&it| it.kind.is_message() && self.store.at(it, caller).is_some());
                if let Some(fact) = handled {
                    hit.detail = fact.subject.to_owned();
                }
                true
            }
            Condition::Nearby(nearby) => self.find(nearby, hit).is_some(),
            Condition::Via(ways) => ways.contains(&hit.via),
            Condition::Sdk(test) => hit.package.is_some_and(|package| self.is_sdk(package, test, hit.node)),
            Condition::Used(wanted) => {
                let positions = hit.positions.clone().unwrap_or_else(|| self.literals.of(hit.node).positions);
                wanted.iter().any(|position| positions.contains(position))
            }
            Condition::Named { words, within } => {
                names::of(self.code.program, self.literals, hit, *within).iter().any(|name| has_word(name, words))
            }
        };
        holds.then_some(Confidence::High)
    }

    /// `Lacks` leaves what is missing in the hit's detail.
    fn test_message(&self, test: &MessageTest, under: &[String], hit: &mut Hit<'a>) -> bool {
        let message = match test {
            MessageTest::Becomes(_) => Message::without_fields(self.code, hit, under),
            _ => Message::of(self.code, hit, under),
        };
        match test {
            MessageTest::Known(wanted) => message.fields.is_complete() == *wanted,
            MessageTest::Has(fields) => fields.iter().any(|field| message.fields.has(field)),
            MessageTest::Becomes(keys) => {
                keys.iter().any(|key| message.is_under(key) || key == "return" && message.is_returned)
            }
            MessageTest::Lacks(fields) => {
                let missing = fields.iter().filter(|field| !message.fields.has(field));
                let missing: Vec<_> = missing.map(|field| format!("`{field}`")).collect();
                let is_sure = !missing.is_empty() && message.fields.is_complete() && !message.escapes;
                if is_sure {
                    hit.detail = missing.join(", ");
                }
                is_sure
            }
        }
    }

    fn governs(&mut self, endpoint: Fact, setting: Node<'a>) -> Option<Confidence> {
        let find = || Endpoint::new(self.code.program, self.store.nodes(endpoint));
        let is_beside = self.store.has_within(endpoint, setting.root());
        self.reaches.endpoints.entry(endpoint).or_insert_with(find).is_governed_by(setting, is_beside)
    }

    /// The hit of a fact whose code runs a node.
    fn caller(&mut self, fact: Fact, node: Node<'a>) -> Option<Node<'a>> {
        let selected = self.reaches.selected.entry(fact).or_insert_with(|| {
            let mut selected = FxHashMap::default();
            for hit in self.store.hits(fact) {
                for code in hit.code().chain(self.code.program.reached_from(hit.code())) {
                    selected.entry(code).or_insert(hit.node);
                }
            }
            selected
        });
        node.upward().find_map(|code| selected.get(&code).copied())
    }

    /// The hit of a fact whose message leaves through the same class or function as this one's.
    fn on_same_channel(&mut self, fact: Fact, hit: &Hit<'a>) -> Option<Node<'a>> {
        let senders = |hit: &Hit<'a>| {
            let sinks = Message::without_fields(self.code, hit, &[]).sinks;
            let sent = sinks.into_iter().filter(|&call| !self.code.catalog.spellings.prose_calls.has_call(call));
            sent.chain([hit.node]).map(|call| call.class().unwrap_or(call.root())).collect::<FxHashSet<_>>()
        };
        let theirs = self.reaches.senders.entry(fact).or_insert_with(|| {
            self.store.hits(fact).flat_map(|it| senders(it).into_iter().map(|sender| (sender, it.node))).collect()
        });
        senders(hit).iter().filter_map(|sender| theirs.get(sender).copied()).min()
    }

    fn is_sdk(&self, package: PackageId, test: &SdkTest, node: Node) -> bool {
        let versions = self.versions[self.code.members.loaded.member_of(node)];
        match test {
            SdkTest::Package(names) => names.has(&self.code.catalog.package(package).name),
            SdkTest::Generation(wanted) => versions.generation(package) == *wanted,
            SdkTest::Below(version) => versions.is_below(package, version),
        }
    }

    pub fn is_anywhere(&self, nearby: &Nearby) -> bool {
        nearby
            .facts
            .iter()
            .any(|fact| self.store.hits(*fact).next().is_some() || self.concluded.iter().flatten().any(|it| it == fact))
    }

    /// The node that meets a condition. For what the audit has concluded, that is the hit's own.
    pub fn find(&mut self, nearby: &Nearby, hit: &Hit<'a>) -> Option<Node<'a>> {
        nearby.facts.iter().find_map(|&fact| self.find_fact(fact, nearby.within, hit))
    }

    fn find_fact(&mut self, fact: Fact, within: Within, hit: &Hit<'a>) -> Option<Node<'a>> {
        let (node, store) = (hit.node, self.store);
        let around = |is_area: fn(Kind) -> bool| node.upward().find(|it| is_area(it.kind())).unwrap_or(node.root());
        let area = match within {
            Within::Package => return self.in_package(fact, node),
            Within::Reach => return hit.code().find_map(|code| self.reach(fact, Closures::Entered).from(code)),
            Within::Handling => {
                return hit.code().find_map(|code| self.reach(fact, Closures::UnlessRegistered).from(code));
            }
            Within::Callees => return self.reach(fact, Closures::Entered).from(function_around(node)),
            Within::Flow => {
                // For the key in `headers.get("a")`, the value is what the lookup returns.
                let is_key = hit.positions.as_ref().is_some_and(|positions| positions.contains(&Position::Read));
                let value = if is_key { hit.extent } else { node.parent_as(Slot::Callee).unwrap_or(node) };
                let taint = self.code.tracker.follow([value], Following::Derived);
                return taint.holders().find_map(|holder| store.within(fact, holder.statement()).next());
            }
            Within::Callers => return self.caller(fact, node),
            Within::Channel => return self.on_same_channel(fact, hit),
            Within::Route => return self.governs(fact, node).and_then(|_| store.nodes(fact).next()),
            Within::Value => {
                let values = self.code.program.upstream(hit.value.unwrap_or(node));
                return values.into_iter().find_map(|value| store.within(fact, value).next());
            }
            Within::Message => {
                let message = Message::of(self.code, hit, &[]);
                let mut calls = message.sinks.iter().chain(&message.fields.builders);
                return calls.find_map(|&call| store.within(fact, call).next());
            }
            Within::Decision => return decisions::find(self.code.program, store, fact, node),
            Within::Itself => node,
            Within::Statement => node.statement(),
            Within::Block => around(|kind| matches!(kind, Kind::Block | Kind::Suite)),
            Within::Function => function_around(node),
            Within::Class => around(Kind::is_class),
            Within::File => node.root(),
        };
        store.within(fact, area).next()
    }

    /// A package has its own files, and those that it imports from its siblings.
    fn in_package(&mut self, fact: Fact, node: Node<'a>) -> Option<Node<'a>> {
        let loaded = self.code.members.loaded;
        let position = loaded.member_of(node);
        if self.concluded[position].contains(&fact) {
            return Some(node);
        }
        *self.in_packages.entry((fact, position)).or_insert_with(|| {
            let (member, nodes) = (&loaded.members[position], || self.store.nodes(fact));
            nodes().find(|&node| member.owns(node)).or_else(|| nodes().find(|&node| member.sees(node)))
        })
    }

    fn reach(&mut self, fact: Fact, closures: Closures) -> &Reach<'a> {
        let find = || self.code.program.reaching(self.store.nodes(fact), usize::MAX, closures);
        self.reaches.leading.entry((fact, closures)).or_insert_with(find)
    }
}
