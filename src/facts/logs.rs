//! Tells the code that only writes a log line.

use super::code::Code;
use crate::syntax::{Kind, Node};

/// Whether a node is, or is given to, a call that writes a log line.
pub fn is_logged(code: Code, node: Node) -> bool {
    let is_prose = |outer: Node| outer.kind() == Kind::Call && code.catalog.spellings.prose_calls.has_call(outer);
    node.upward().take_while(|outer| !outer.kind().is_function()).any(is_prose)
}
