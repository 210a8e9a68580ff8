//! From code to the test that guards it.
//!
//! A guard keeps some code to one side of a choice: legacy peers and not modern ones, or `GET` and no other verb.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::exits::exits;
use crate::analysis::program::Program;
use crate::analysis::reach::{Closures, Reach};
use crate::syntax::{Comparison, Kind, Node, Slot};

/// How many definitions a test is followed through, and how many callers up a guard is looked for.
const MAX_DEPTH: usize = 100;
/// How many times in a row the outcome of a test is turned into a literal, and that is tested again.
const MAX_CHOICES: usize = 2;

/// The nodes that tell the side that is asked about from the other. In the examples that side is a legacy peer.
#[derive(Clone, Default)]
pub struct Signs<'a> {
    /// True only on this side: `isLegacyRequest(request)`.
    pub tests: BTreeSet<Node<'a>>,
    /// False only on this side: `is_version_at_least(version, "2026-07-28")`. The want of a part of one counts too,
    /// so the fallback in `envelope?.client ?? saved` is this side's.
    pub other_tests: BTreeSet<Node<'a>>,
    /// `"2025-06-18"`. Where values have an order, these come before the other side's.
    pub values: BTreeSet<Node<'a>>,
    pub other_values: BTreeSet<Node<'a>>,
    /// Calls that fail on this side: `client.discover()`.
    pub failing_calls: BTreeSet<Node<'a>>,
    /// Errors that are raised on the other side, so that code which expects them is meant for this one.
    pub other_errors: BTreeSet<Node<'a>>,
    /// Code that only this side runs, each with the place that says so: the handler of `"initialize"`.
    pub handlers: FxHashMap<Node<'a>, Node<'a>>,
}

pub struct Guards<'p, 'a> {
    program: &'p Program<'a>,
    signs: Signs<'a>,
    of_functions: FxHashMap<Node<'a>, Option<Node<'a>>>,
    /// For each block, the first statement that leaves it on the other side, and its test.
    early_exits: RefCell<FxHashMap<Node<'a>, Option<Exit<'a>>>>,
    to_failing_calls: OnceCell<Reach<'a>>,
    /// Tests share their parts through names, so without this they would take exponential time.
    implied: RefCell<FxHashMap<Question<'a>, Option<Node<'a>>>>,
    /// How many literals, each chosen by a test of another, are being looked at.
    choices: Cell<usize>,
}

/// A statement that leaves its block, and its test.
type Exit<'a> = (Node<'a>, Node<'a>);

/// A test and its outcome.
type Question<'a> = (Node<'a>, bool);

fn first_within<'a>(signs: &BTreeSet<Node<'a>>, node: Node<'a>) -> Option<Node<'a>> {
    signs.range(node..).next().copied().filter(|&sign| node.contains(sign))
}

impl<'p, 'a> Guards<'p, 'a> {
    pub fn new(program: &'p Program<'a>, signs: Signs<'a>) -> Self {
        Self {
            program,
            signs,
            of_functions: FxHashMap::default(),
            early_exits: RefCell::default(),
            choices: Cell::new(0),
            to_failing_calls: OnceCell::new(),
            implied: RefCell::default(),
        }
    }

    /// The test that keeps the other side away from a node.
    pub fn of(&mut self, node: Node<'a>) -> Option<Node<'a>> {
        self.within(node, 0)
    }

    /// The test that keeps the other side off one way through the code, given as each node on it.
    pub fn along(&self, trail: &[Node<'a>]) -> Option<Node<'a>> {
        trail.iter().find_map(|&inner| self.signs.handlers.get(&inner).copied().or_else(|| self.of_place(inner)))
    }

    fn within(&mut self, node: Node<'a>, depth: usize) -> Option<Node<'a>> {
        node.upward().find_map(|inner| {
            let callers =
                (inner.kind().is_function() || inner.kind() == Kind::Class).then(|| self.of_callers(inner, depth));
            let handler = self.signs.handlers.get(&inner).copied().filter(|&named| named != node);
            handler.or(callers.flatten()).or_else(|| self.of_place(inner))
        })
    }

    fn of_callers(&mut self, definition: Node<'a>, depth: usize) -> Option<Node<'a>> {
        if let Some(&known) = self.of_functions.get(&definition) {
            return known;
        }
        if depth == MAX_DEPTH {
            self.program.note_bound(true);
            return None;
        }
        // A function on a cycle of calls counts as unguarded until it is known.
        self.of_functions.insert(definition, None);
        let callers = self.program.references(definition).iter().filter(|&&caller| !definition.contains(caller));
        let guards: Option<Vec<_>> = callers.map(|&caller| self.within(caller, depth + 1)).collect();
        let guard = guards.and_then(|guards| guards.first().copied());
        self.of_functions.insert(definition, guard);
        guard
    }

    /// The guard that a node has by its place in its parent.
    fn of_place(&self, inner: Node<'a>) -> Option<Node<'a>> {
        let outer = inner.parent()?;
        let earlier = || outer.children().take_while(move |&sibling| sibling != inner);
        match (outer.kind(), inner.slot()) {
            (Kind::Branch, Slot::Then | Slot::Else) => {
                self.implies(outer.child(Slot::Condition)?, inner.slot() == Slot::Then, 0)
            }
            (Kind::And | Kind::Or, _) => earlier().find_map(|test| self.implies(test, outer.kind() == Kind::And, 0)),
            (Kind::Call, Slot::Argument) if self.is_fallback(outer) => self.implies(outer.receiver()?, false, 0),
            (Kind::Block | Kind::Suite, _) => {
                self.early_exit(outer).filter(|&(exit, _)| exit < inner).map(|(_, test)| test)
            }
            (Kind::Try, Slot::Item) => first_within(&self.signs.failing_calls, outer.child(Slot::Body)?),
            (Kind::Try, Slot::Body) => {
                let caught = outer.all(Slot::Item).filter_map(|catch| catch.child(Slot::Condition));
                let expected = caught.into_iter().find_map(|caught| first_within(&self.signs.other_errors, caught));
                expected.or_else(|| self.retry(outer))
            }
            (Kind::Arm, Slot::Body) => self.of_arm(outer),
            _ => None,
        }
    }

    fn is_fallback(&self, call: Node<'a>) -> bool {
        self.program.idioms.defaults.has_method(call) || self.program.idioms.lazy_defaults.has_method(call)
    }

    /// For `try { handshake() } catch { discover() }`, the call by which the other side gets its turn.
    fn retry(&self, attempt: Node<'a>) -> Option<Node<'a>> {
        let calls = self.signs.failing_calls.iter().copied();
        let reach = self.to_failing_calls.get_or_init(|| self.program.reaching(calls, usize::MAX, Closures::Entered));
        // Code that makes such a call in both places only tries again.
        if reach.from(attempt.child(Slot::Body)?).is_some() {
            return None;
        }
        let goes_on = attempt.all(Slot::Item).any(|catch| !exits(catch));
        let returns = attempt.child(Slot::Body).is_some_and(exits);
        let rest = attempt.later().filter(|_| goes_on && returns);
        attempt.all(Slot::Item).chain(rest).find_map(|code| reach.from(code))
    }

    fn of_arm(&self, arm: Node<'a>) -> Option<Node<'a>> {
        let choice = arm.parent()?;
        let names = |arm: Node<'a>, values| arm.all(Slot::Target).find_map(|pattern| first_within(values, pattern));
        if names(arm, &self.signs.other_values).is_some() {
            return None;
        }
        let is_failure = arm.all(Slot::Target).any(|pattern| pattern.head_name() == "Err");
        let failed = first_within(&self.signs.failing_calls, choice.child(Slot::Value)?).filter(|_| is_failure);
        // After the arm for the other side's values, the rest are for this side's.
        let earlier = || {
            self.signs
                .other_values
                .range(choice..arm)
                .filter_map(|value| value.upward().find(|it| it.parent() == Some(choice)))
        };
        names(arm, &self.signs.values)
            .or(failed)
            .or_else(|| self.is_chosen(choice.child(Slot::Value)?, arm.child(Slot::Target)?, true))
            .or_else(|| {
                arm.child(Slot::Target)
                    .filter(|it| it.kind() == Kind::Null)
                    .and_then(|_| self.implies(choice.child(Slot::Value)?, false, 0))
            })
            .or_else(|| arm.child(Slot::Condition).and_then(|test| self.implies(test, true, 0)))
            .or_else(|| earlier().find_map(|other| names(other, &self.signs.other_values)))
    }

    fn early_exit(&self, block: Node<'a>) -> Option<Exit<'a>> {
        if let Some(&known) = self.early_exits.borrow().get(&block) {
            return known;
        }
        let test_of = |statement: Node<'a>| match statement.kind() {
            Kind::Branch => {
                let leaves = |side| statement.child(side).is_some_and(exits);
                let test = statement.child(Slot::Condition)?;
                [(Slot::Then, false), (Slot::Else, true)]
                    .into_iter()
                    .find_map(|(side, outcome)| self.implies(test, outcome, 0).filter(|_| leaves(side)))
            }
            Kind::Try => statement
                .child(Slot::Body)
                .filter(|&body| exits(body))
                .and_then(|body| first_within(&self.signs.failing_calls, body)),
            _ => None,
        };
        let found = block.children().find_map(|statement| Some((statement, test_of(statement)?)));
        self.early_exits.borrow_mut().insert(block, found);
        found
    }

    /// The sign by which a test's having that outcome shows this side.
    fn implies(&self, test: Node<'a>, outcome: bool, depth: usize) -> Option<Node<'a>> {
        if let Some(&known) = self.implied.borrow().get(&(test, outcome)) {
            return known;
        }
        // A flag that is defined by itself shows nothing until it is known.
        self.implied.borrow_mut().insert((test, outcome), None);
        let sign = self.sign_in(test, outcome, depth);
        self.implied.borrow_mut().insert((test, outcome), sign);
        sign
    }

    fn sign_in(&self, test: Node<'a>, outcome: bool, depth: usize) -> Option<Node<'a>> {
        let signs = if outcome { &self.signs.tests } else { &self.signs.other_tests };
        if signs.contains(&test) || test.child(Slot::Callee).is_some_and(|callee| signs.contains(&callee)) {
            return Some(test);
        }
        if depth == MAX_DEPTH {
            self.program.note_bound(true);
            return None;
        }
        let inner = |part: Node<'a>| self.implies(part, outcome, depth + 1);
        let all =
            |parts: Vec<Node<'a>>| parts.into_iter().map(inner).collect::<Option<Vec<_>>>()?.first().map(|_| test);
        match test.kind() {
            Kind::Not => self.implies(test.child(Slot::Value)?, !outcome, depth + 1),
            Kind::And | Kind::Or if outcome == (test.kind() == Kind::And) => test.children().find_map(inner),
            // `version && version >= MODERN` is false for a missing version too, which only a legacy peer has.
            Kind::And if test.children().count() == 2 && self.is_presence_test(test, depth) => {
                inner(test.children().last()?)
            }
            Kind::And | Kind::Or => all(test.children().collect()),
            Kind::Branch => {
                let sides = test.children().filter(|side| side.slot() != Slot::Condition);
                let (empty, full): (Vec<_>, Vec<_>) =
                    sides.partition(|side| side.child(Slot::Value).unwrap_or(*side).kind() == Kind::Null);
                // `info ? { name: info.name } : undefined` is there if `info` is.
                let is_reshaped = matches!(empty[..], [side] if side.slot() == Slot::Else);
                all(full).or_else(|| inner(test.child(Slot::Condition).filter(|_| is_reshaped)?))
            }
            Kind::Compare(comparison) => self.compares(test, comparison, outcome, depth),
            Kind::Block | Kind::Binding | Kind::Cast => inner(test.child(Slot::Value)?),
            // A table has nothing under a key that is missing: `sessions.has(id)`, `sessions[id]`.
            Kind::Call if self.program.idioms.membership.has_method(test) => {
                let key = test.positional().next().filter(|_| outcome);
                self.is_among(test, test.receiver()?, outcome).or_else(|| inner(key?))
            }
            Kind::Call if outcome && self.program.idioms.lookups.has_method(test) => inner(test.positional().next()?),
            Kind::Index if outcome => inner(test.child(Slot::Key)?),
            Kind::Index => inner(test.child(Slot::Object)?),
            Kind::Call if self.program.idioms.truth_calls.has_call(test) => inner(test.positional().next()?),
            // `batch.some(isInitializeRequest)`
            Kind::Call if self.program.idioms.any_tests.has_method(test) => {
                let predicate = test.positional().last().filter(|_| outcome);
                let shown = predicate.and_then(|predicate| inner(predicate.child(Slot::Body).unwrap_or(predicate)));
                shown.or_else(|| self.is_among(test, test.receiver()?, outcome))
            }
            Kind::Call if self.program.idioms.prefix_tests.has_method(test) => {
                self.is_among(test, test.positional().next()?, outcome)
            }
            Kind::Call if self.program.idioms.presence_tests.has_method(test) => inner(test.receiver()?),
            Kind::Call if self.program.idioms.absence_tests.has_method(test) => {
                self.implies(test.receiver()?, !outcome, depth + 1)
            }
            Kind::Call | Kind::Name | Kind::Member => {
                let definitions = self.program.definitions(test);
                // A flag may start out as a literal before it is worked out.
                let computed = definitions
                    .into_iter()
                    .filter(|found| !matches!(found.kind(), Kind::Null | Kind::True | Kind::False));
                let idioms = self.program.idioms;
                let passes_on = [&idioms.lookups, &idioms.mappers, &idioms.same].iter().any(|it| it.has_method(test));
                let whole = test.child(Slot::Object).or_else(|| test.receiver().filter(|_| passes_on));
                let returned = || self.all_guarded(test, |literal| (literal.kind() == Kind::True) == outcome);
                all(computed.collect()).or_else(|| inner(whole.filter(|_| !outcome)?)).or_else(returned)
            }
            _ => None,
        }
    }

    /// Whether the left side of an `and` only tests that something on its right side is there. The want of a
    /// session id does not show a legacy peer, so `id && !known(id)` is no such test.
    fn is_presence_test(&self, both: Node<'a>, depth: usize) -> bool {
        let (Some(left), Some(right)) = (both.children().next(), both.children().last()) else { return false };
        let present = left.child(Slot::Left).unwrap_or(left).text();
        right.subtree().any(|part| part.text() == present) && self.implies(left, true, depth + 1).is_none()
    }

    fn compares(&self, test: Node<'a>, comparison: Comparison, outcome: bool, depth: usize) -> Option<Node<'a>> {
        let (left, right) = (test.child(Slot::Left)?, test.child(Slot::Right)?);
        let holds = outcome == matches!(comparison, Comparison::Equal | Comparison::In | Comparison::AtLeast);
        let is = |values, side| first_within(values, side).is_some();
        match comparison {
            Comparison::AtLeast | Comparison::Below if holds => is(&self.signs.values, left).then_some(test),
            Comparison::AtLeast | Comparison::Below => is(&self.signs.other_values, right).then_some(test),
            _ if matches!(right.kind(), Kind::Null | Kind::False) => self.implies(left, !holds, depth + 1),
            // `typeof id === "string"`
            _ if holds && left.kind() == Kind::Other && right.name() == "string" => {
                self.implies(left.children().next()?, true, depth + 1)
            }
            _ if right.kind() == Kind::True => self.implies(left, holds, depth + 1),
            Comparison::In | Comparison::NotIn if holds && left.kind() != Kind::String => {
                self.is_among(test, right, holds).or_else(|| self.implies(left, true, depth + 1))
            }
            _ => self
                .is_among(test, right, holds)
                .or_else(|| self.is_among(test, left, holds))
                .or_else(|| self.is_chosen(left, right, holds)),
        }
    }

    /// `kind(req) === "session"` shows this side, if `kind` returns that string to this side alone.
    fn is_chosen(&self, value: Node<'a>, wanted: Node<'a>, holds: bool) -> Option<Node<'a>> {
        if wanted.kind() != Kind::String {
            return None;
        }
        self.all_guarded(value, |literal| (literal.name() == wanted.name()) == holds)
    }

    /// The value, if it is always a literal, and each that `counts` stands behind a guard in its function.
    fn all_guarded(&self, value: Node<'a>, counts: impl Fn(Node<'a>) -> bool) -> Option<Node<'a>> {
        let is_literal = |it: &Node| matches!(it.kind(), Kind::String | Kind::True | Kind::False);
        let mut literals = self.program.definitions(value);
        // `const kind = kindOf(req)`, and `return isOld ? "session" : "stateless"`
        for _ in 0..2 {
            if let [step] = literals[..] {
                literals = self.program.definitions(step);
            }
        }
        if literals.len() < 2 || !literals.iter().all(is_literal) || self.choices.get() == MAX_CHOICES {
            return None;
        }
        let is_guarded = |literal: &Node<'a>| {
            literal.upward().take_while(|it| !it.kind().is_function()).any(|inner| self.of_place(inner).is_some())
        };
        self.choices.set(self.choices.get() + 1);
        let counted: Vec<_> = literals.into_iter().filter(|&literal| counts(literal)).collect();
        let holds = !counted.is_empty() && counted.iter().all(is_guarded);
        self.choices.set(self.choices.get() - 1);
        holds.then_some(value)
    }

    /// The test, if being or not being one of `values` shows this side.
    fn is_among(&self, test: Node<'a>, values: Node<'a>, holds: bool) -> Option<Node<'a>> {
        let lists = self.program.objects(values).filter(|object| object.kind() == Kind::List);
        let parts: Vec<_> = std::iter::once(values).chain(lists).collect();
        let has = |signs| parts.iter().any(|&part| first_within(signs, part).is_some());
        let (own, other) = (has(&self.signs.values), has(&self.signs.other_values));
        (if holds { own && !other } else { other && !own }).then_some(test)
    }
}
