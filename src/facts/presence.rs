//! Tells whether a client still does its work when it tests for a value and finds none.
//!
//! ```text
//! if (transport.sessionId) await transport.terminateSession();          it does
//! if (!transport.sessionId) return [];  return client.listTools();      it does not
//! ```

use rustc_hash::FxHashSet;

use super::code::Code;
use crate::analysis::{Following, Reach};
use crate::syntax::{Kind, Node, Slot};

/// A test, and the outcome that it has when the value is missing.
type Test<'a> = (Node<'a>, bool);

/// Whether the client throws without the value, or makes one of its `requests` for only one of the outcomes.
pub fn stops_client<'a>(code: Code<'_, 'a>, test: Test<'a>, requests: &Reach<'a>) -> bool {
    let program = code.program;
    let throws = |code: &Node| code.subtree().any(|node| node.kind() == Kind::Exit);
    copies(code, test).into_iter().any(|(test, if_absent)| {
        let asks = |outcome| {
            let run = program.run_only_if(test, outcome);
            run.into_iter().any(|code| !is_recovery(code) && requests.from(code).is_some())
        };
        program.run_only_if(test, if_absent).iter().any(|code| throws(code) && !is_in_catch(*code))
            || program.run_if(test, if_absent).iter().any(|code| throws(code) && !is_recovery(*code))
            || asks(true) != asks(false)
    })
}

/// A test, and the reads of the fields and getters that keep its outcome: `this.connected`.
fn copies<'a>(code: Code<'_, 'a>, test: Test<'a>) -> Vec<Test<'a>> {
    let (mut found, mut seen) = (vec![test], FxHashSet::from_iter([test]));
    let mut next = 0;
    while let Some(&(test, if_absent)) = found.get(next) {
        next += 1;
        let wider = test.parent().and_then(|outer| match outer.kind() {
            Kind::Not => Some((outer, !if_absent)),
            Kind::And | Kind::Or if if_absent == (outer.kind() == Kind::Or) => Some((outer, if_absent)),
            _ => None,
        });
        let kept = code.tracker.follow([test], Following::Value);
        let reads = kept.nodes().filter(|node| node.kind() == Kind::Member).map(|read| (read, if_absent));
        found.extend(reads.chain(wider).filter(|&copy| seen.insert(copy)));
    }
    found
}

/// Whether code runs only after a failure: in a `catch`, or under a test of a status, as `status === 404 && id`.
fn is_recovery(code: Node) -> bool {
    let is_status = |part: Node| part.kind() == Kind::Number && part.name().len() == 3;
    let tests_status = |outer: Node| outer.child(Slot::Condition).is_some_and(|test| test.subtree().any(is_status));
    let mut around = code.upward().skip(1).take_while(|outer| !outer.kind().is_function());
    is_in_catch(code) || around.any(tests_status)
}

fn is_in_catch(code: Node) -> bool {
    code.upward().take_while(|outer| !outer.kind().is_function()).any(|outer| outer.kind() == Kind::Catch)
}
