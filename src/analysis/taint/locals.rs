//! Tells the reads of a local variable apart by its latest assignment.
//!
//! ```text
//! let key = sid; log(key); key = sku; carts.set(key, 1);      the first assignment reaches `log(key)` alone
//! ```

use rustc_hash::FxHashMap;

use crate::analysis::program::Program;
use crate::syntax::{Kind, Node, Slot};

/// For each function, the plain assignments to its variables, by their declaration and in source order.
#[derive(Default)]
pub struct Assignments<'a>(FxHashMap<Node<'a>, FxHashMap<Node<'a>, Vec<Node<'a>>>>);

impl<'a> Assignments<'a> {
    /// The bindings and assignments that replace the value of a local variable.
    pub fn of(&mut self, program: &Program<'a>, declared: Node<'a>) -> &[Node<'a>] {
        let scope = declared.function().unwrap_or(declared.root());
        let in_scope = self.0.entry(scope).or_insert_with(|| {
            let mut found = FxHashMap::<_, Vec<_>>::default();
            for target in scope.subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Declare)) {
                let Some(write) = target.parent_as(Slot::Target) else { continue };
                let replaces = matches!(write.kind(), Kind::Assign | Kind::Binding)
                    && !write.is_compound()
                    && write.child(Slot::Value).is_some();
                if let Some(declared) = replaces.then(|| program.declaration(target)).flatten() {
                    found.entry(declared).or_default().push(write);
                }
            }
            found
        });
        in_scope.get(&declared).map_or(&[], Vec::as_slice)
    }
}

/// Whether the value that a variable is given at `write` may still be there at `read`.
pub fn reaches<'a>(declared: Node<'a>, write: Node<'a>, read: Node<'a>, assignments: &[Node<'a>]) -> bool {
    // A closure may run at any time.
    let function = declared.function();
    if write.function() != function || read.function() != function || write.file() != read.file() {
        return true;
    }
    let after_write = write.ids().end;
    let is_later = read.id() >= after_write;
    if !is_later && !write.upward().any(|outer| outer.is_loop() && outer.contains(read)) {
        return false;
    }
    // Only an assignment that every path to the read passes hides the value: one in a block around the read.
    let before_read = &assignments[..assignments.partition_point(|other| other.ids().end <= read.id())];
    let mut between = before_read.iter().rev().take_while(|other| !is_later || other.id() >= after_write);
    !between.any(|other| {
        let block = other.parent().filter(|_| *other == other.statement());
        block.is_some_and(|block| {
            block.contains(read) && (is_later || !block.contains(write) || other.id() < write.id())
        }) && (is_later || other.upward().any(|outer| outer.is_loop() && outer.contains(write)))
    })
}
