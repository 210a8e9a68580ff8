//! Early exits: `return`, `throw`, `raise` and `continue`.

use crate::syntax::{Kind, Node, Slot};

/// Whether every path through a statement leaves the block around it.
pub fn exits(statement: Node) -> bool {
    match statement.kind() {
        Kind::Return | Kind::Exit => true,
        Kind::Block | Kind::Suite => statement.children().any(exits),
        Kind::Branch => [Slot::Then, Slot::Else].iter().all(|&side| statement.child(side).is_some_and(exits)),
        Kind::Try => statement.children().filter(|part| part.slot() != Slot::Statement).all(exits),
        Kind::Match => statement.all(Slot::Item).all(exits),
        Kind::Catch | Kind::Arm => statement.child(Slot::Body).is_some_and(exits),
        _ => false,
    }
}
