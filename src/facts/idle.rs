//! Finds the uses on which nothing rests that a 2026-07-28 peer would notice.
//!
//! ```text
//! log.info({ session: ctx.sessionId })                   a value that is only logged
//! if (method !== "ping") log(method)                     a test that only decides what is logged
//! server.oninitialized = () => { greeted = who() }       a hook, if only legacy peers get to a read of `greeted`
//! ```

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::code::Code;
use super::hit::Hit;
use super::logs::{is_logged, makes_logger};
use super::sources::is_of_local;
use super::state::legacy::reads_of;
use super::state::write_at;
use super::store::Store;
use super::{absence, eras, presence};
use crate::analysis::{Closures, Following, Guards, Reach, Taint, Value};
use crate::catalog::{Fact, Position};
use crate::model::Role;
use crate::syntax::{Comparison, Kind, Node, Slot};

struct Idle<'s, 'p, 'a> {
    code: Code<'p, 'a>,
    store: &'s Store<'a>,
    guards: Guards<'p, 'a>,
    /// The code that leads to a request which a client makes in either era.
    requests: OnceCell<Reach<'a>>,
    /// The values that are judged already, or are being judged.
    seen: FxHashSet<Node<'a>>,
}

/// Which tests for the presence of a value are harmless.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Tests {
    /// Those that decide only what is logged.
    Logging,
    /// Also those that keep no request from being made. A client is right to find that it has no session.
    Lenient,
}

pub fn find<'a>(code: Code<'_, 'a>, store: &Store<'a>, hits: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let guards = eras::guards(code.program, store);
    let mut idle = Idle { code, store, guards, requests: OnceCell::new(), seen: FxHashSet::default() };
    let reads = hits.iter().flat_map(|hit| [hit.node, eras::test_of(hit)]).collect();
    let mut found = Vec::new();
    for &hit in hits {
        // Its guard says more.
        if idle.guards.of(hit.node).is_some() {
            continue;
        }
        idle.seen.clear();
        let given = hit.extent.parent_as(Slot::Argument).unwrap_or(hit.extent).positional().last();
        let hooks = hit.value.into_iter().chain([hit.extent]).chain(given);
        let hooks: Vec<_> = hooks.flat_map(|hook| code.program.functions(hook)).collect();
        let is_idle = if hit.positions.as_ref().is_some_and(|it| it.contains(&Position::Tested)) {
            let test = hit.node.upward().take(4).find(|it| matches!(it.kind(), Kind::Compare(_) | Kind::Call));
            test.is_some_and(|test| idle.decides_only_logs(test))
        } else if hooks.is_empty() {
            let tests = if hit.role == Some(Role::Client) { Tests::Lenient } else { Tests::Logging };
            let read = eras::test_of(hit);
            // An SDK fills in much of the handshake's data from each request.
            let may_be_missing = store.at(Fact::PURE_READ, hit.node).is_none();
            hit.value.is_none() && idle.is_unused(read, tests) && !(may_be_missing && idle.fails_without(read, &reads))
        } else {
            hooks.iter().all(|&hook| idle.changes_nothing(hook))
        };
        if is_idle {
            found.push(Hit { further: hooks, ..hit.clone() });
        }
    }
    found
}

/// Whether a call is of a parameter for which no function is known, as `next()` in middleware.
fn is_of_parameter<'a>(code: Code<'_, 'a>, call: Node<'a>) -> bool {
    let is_parameter = |declared: Node| declared.parent().is_some_and(|it| it.kind() == Kind::Parameter);
    call.child(Slot::Callee).is_some_and(|callee| {
        code.program.declaration(callee).is_some_and(is_parameter)
            && code.program.values(callee).all(|value| !matches!(value, Value::Function(_) | Value::Library(_)))
    })
}

fn has_closure(call: Node) -> bool {
    call.positional().last().is_some_and(|last| last.kind().is_function())
}

impl<'a> Idle<'_, '_, 'a> {
    fn decides_only_logs(&mut self, test: Node<'a>) -> bool {
        let selected = [true, false].map(|outcome| self.code.program.run_if(test, outcome)).concat();
        // A choice between two values is no choice between two log lines.
        let is_statement =
            |code: &Node| code.statement() == *code || code.parent().is_some_and(|it| it.statement() == it);
        // Both outcomes must hand the request on, or neither.
        let passes_on = |outcome| {
            let run = self.code.program.run_if(test, outcome);
            run.iter()
                .flat_map(|code| code.subtree())
                .any(|node| node.kind() == Kind::Call && is_of_parameter(self.code, node))
        };
        !selected.is_empty()
            && selected.iter().all(|code| is_statement(code) && self.gives_nothing(*code))
            && passes_on(true) == passes_on(false)
            && selected.into_iter().all(|code| self.changes_nothing(code))
    }

    fn gives_nothing(&self, code: Node<'a>) -> bool {
        let returns = code.subtree().filter(|node| node.kind() == Kind::Return);
        let mut results = returns.filter_map(|it| it.child(Slot::Value));
        results.all(|result| result.kind() == Kind::Null || is_of_parameter(self.code, result))
    }

    /// Whether a 2026-07-28 peer gets to code that throws when a read finds nothing, and more than a log line is lost.
    fn fails_without(&mut self, read: Node<'a>, reads: &BTreeSet<Node<'a>>) -> bool {
        absence::failures(self.code, read, reads).into_iter().any(|failure| {
            let mut around = failure.upward().take_while(|outer| !outer.kind().is_function());
            let attempt = around.find_map(|inner| inner.parent_as(Slot::Body).filter(|it| it.kind() == Kind::Try));
            let caught = attempt.filter(|attempt| attempt.child(Slot::Item).is_some());
            self.guards.of(failure).is_none()
                && !caught.is_some_and(|attempt| self.gives_nothing(attempt) && self.changes_nothing(attempt))
        })
    }

    /// Whether some code, and what it calls, only logs, and stores what only legacy peers get to read.
    fn changes_nothing(&mut self, start: Node<'a>) -> bool {
        let code = self.code;
        if !self.seen.insert(start) {
            return true;
        }
        start.subtree().filter(|&node| !is_logged(code, node)).all(|node| {
            if let Some(write) = write_at(node, code.catalog) {
                let Some(reads) = reads_of(code, write) else { return false };
                return reads.into_iter().all(|read| start.contains(read) || self.is_unused(read, Tests::Logging));
            }
            match node.kind() {
                Kind::Exit => false,
                Kind::Call if self.keeps_value(node) || is_of_parameter(code, node) => true,
                // The closure of `info.map(|it| it.name)` is part of this code.
                Kind::Call if code.catalog.idioms.mappers.has_method(node) && has_closure(node) => true,
                Kind::Call if self.store.at(Fact::PURE_READ, node).is_some() => true,
                Kind::Call => {
                    let targets = code.program.targets(node);
                    !targets.is_empty() && targets.into_iter().all(|target| self.changes_nothing(target))
                }
                _ => true,
            }
        })
    }

    /// Whether a call only gives its receiver or its argument another form.
    fn keeps_value(&self, call: Node<'a>) -> bool {
        let idioms = &self.code.catalog.idioms;
        // `lock.write()` and `set(ids)` do, and `file.write(id)` and `table.set(id, 1)` do not.
        idioms.same.has_method(call) && call.child(Slot::Argument).is_none()
            || idioms.defaults.has_method(call)
            || idioms.wrappers.has_call(call) && write_at(call, self.code.catalog).is_none()
            || idioms.serializers.has_call(call)
    }

    /// Whether a value gets nowhere but into log lines, harmless tests, and code for legacy peers.
    fn is_unused(&mut self, value: Node<'a>, tests: Tests) -> bool {
        if !self.seen.insert(value) {
            return true;
        }
        let taint = self.code.tracker.follow([value], Following::Derived);
        let holders: Vec<_> = taint.holders().collect();
        holders.into_iter().all(|node| {
            let (code, way) = (self.code, taint.flow_to(node));
            let is_out_of_sight = |step: Node<'a>| is_of_local(code, step) && code.program.targets(step).is_empty();
            is_logged(code, node)
                || way.into_iter().any(|step| is_out_of_sight(step) || self.guards.of(step).is_some())
                || self.only_passes_on(node, &taint, tests)
        })
    }

    /// Whether what stands around a tainted node is followed further, or is a harmless test.
    fn only_passes_on(&mut self, node: Node<'a>, taint: &Taint<'a>, tests: Tests) -> bool {
        let Code { program, catalog, .. } = self.code;
        let is_declared = matches!(node.kind(), Kind::Declare | Kind::Parameter | Kind::Entry | Kind::Function);
        let Some(outer) = node.parent().filter(|_| !is_declared) else { return true };
        let is_own_value = taint.distance(node).is_some();
        let is_followed = |next: Node<'a>| !taint.flow_to(next).is_empty();
        match (outer.kind(), node.slot()) {
            (Kind::Call, Slot::Argument) => self.is_harmless_call(outer, is_own_value, tests),
            (Kind::Entry | Kind::Spread, Slot::Value) if outer.slot() == Slot::Argument => {
                outer.parent().is_some_and(|call| self.is_harmless_call(call, is_own_value, tests))
            }
            (Kind::Return | Kind::Function, _) => {
                let function = outer.upward().find(|it| it.kind().is_function());
                // What the closure of `id.map(|id| ...)` returns is followed as the value of that call.
                let is_mapper = |function: Node<'a>| function.parent_as(Slot::Argument).is_some_and(is_followed);
                function.is_some_and(|function| !program.callers(function).is_empty() || is_mapper(function))
            }
            (Kind::Assign, Slot::Value) => {
                write_at(outer, catalog).is_some_and(|write| reads_of(self.code, write).is_some())
            }
            (_, Slot::Key) => false,
            // A record that has the value in some field may be tested, and read for its other fields.
            _ if !is_own_value => true,
            (Kind::Member, Slot::Object) => match outer.parent_as(Slot::Callee) {
                Some(call) if catalog.idioms.presence_tests.has_method(call) => self.is_harmless(call, false, tests),
                Some(call) if catalog.idioms.absence_tests.has_method(call) => self.is_harmless(call, true, tests),
                Some(call) => is_followed(call),
                None => self.is_unused(outer, Tests::Logging),
            },
            (Kind::Compare(comparison), _) if outer.children().any(|side| side.kind() == Kind::Null) => {
                self.is_harmless(outer, comparison == Comparison::Equal, tests)
            }
            // `id ? id.slice(0, 8) : undefined`
            (Kind::Branch, Slot::Condition) if is_followed(outer) => true,
            (Kind::Branch, Slot::Condition) | (Kind::Not, _) => self.is_harmless(node, false, tests),
            (Kind::And, _) if !is_followed(outer) => self.is_harmless(node, false, tests),
            // `if let Some(id) = header`, and `let Some(id) = header else { ... }`
            (Kind::Binding, _) if outer.slot() == Slot::Condition => self.is_harmless(outer, false, tests),
            (Kind::Binding, _) if let Some(otherwise) = outer.child(Slot::Else) => {
                let skipped: Vec<_> = outer.later().chain([otherwise]).collect();
                skipped.into_iter().all(|code| self.gives_nothing(code) && self.changes_nothing(code))
            }
            (Kind::Binding | Kind::Entry | Kind::Module | Kind::Block | Kind::Suite, _) => true,
            _ => is_followed(outer),
        }
    }

    fn is_harmless_call(&mut self, call: Node<'a>, is_own_value: bool, tests: Tests) -> bool {
        if self.code.catalog.idioms.truth_calls.has_call(call) {
            return self.is_unused(call, tests);
        }
        // A record that a callback is given goes out of sight, and is a lead.
        self.keeps_value(call)
            || !self.code.program.targets(call).is_empty()
            || !is_own_value && is_of_local(self.code, call)
            || makes_logger(self.code, call)
    }

    /// `if_absent` is the outcome that the test has when the value is missing.
    fn is_harmless(&mut self, test: Node<'a>, if_absent: bool, tests: Tests) -> bool {
        let find =
            || self.code.program.reaching(self.store.nodes(Fact::ORDINARY_REQUEST), usize::MAX, Closures::Entered);
        match tests {
            Tests::Lenient => !presence::stops_client(self.code, (test, if_absent), self.requests.get_or_init(find)),
            Tests::Logging => self.decides_only_logs(test),
        }
    }
}
