//! Tells the code that only writes a log line.

use super::code::Code;
use crate::analysis::Following;
use crate::syntax::{Kind, Node, Slot};

/// Whether a node is, or is given to, a call that writes a log line.
pub fn is_logged(code: Code, node: Node) -> bool {
    // In `save(id).expect("saved")` only the string is for people.
    let is_passed_on =
        |call: Node| code.catalog.idioms.same.has_method(call) && call.receiver().is_some_and(|it| it.contains(node));
    let is_prose = |outer: Node| outer.kind() == Kind::Call && code.catalog.spellings.prose_calls.has_call(outer);
    node.upward().take_while(|outer| !outer.kind().is_function()).any(|outer| is_prose(outer) && !is_passed_on(outer))
}

/// Whether a library's call makes a logger, as `logger.child({ id })` does: code logs with it, and does nothing else.
pub fn makes_logger<'a>(code: Code<'_, 'a>, call: Node<'a>) -> bool {
    let Code { program, catalog, .. } = code;
    if call.kind() != Kind::Call || !program.targets(call).is_empty() {
        return false;
    }
    let taint = code.tracker.follow([call], Following::Value);
    let is_handed_out = |node: Node<'a>| {
        node.parent_as(Slot::Argument).is_some_and(|taker| program.targets(taker).is_empty() && !is_logged(code, taker))
    };
    let is_logging = |member: Node<'a>| {
        member
            .parent_as(Slot::Callee)
            .is_some_and(|call| catalog.spellings.prose_calls.has_call(call) && !catalog.idioms.same.has_method(call))
    };
    let members: Vec<_> = taint.nodes().filter_map(|node| node.parent_as(Slot::Object)).collect();
    !members.is_empty() && members.into_iter().all(is_logging) && !taint.nodes().any(is_handed_out)
}
