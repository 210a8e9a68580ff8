//! Tells the reads of a local variable apart by its latest assignment.
//!
//! ```text
//! let key = sid; log(key); key = sku; carts.set(key, 1);      the first assignment reaches `log(key)` alone
//! ```

use rustc_hash::FxHashMap;

use crate::analysis::program::Program;
use crate::syntax::{Kind, Node, Slot};

/// For each function, the assignments to its variables, by their declaration and in source order.
#[derive(Default)]
pub struct Assignments<'a>(FxHashMap<Node<'a>, FxHashMap<Node<'a>, Vec<Node<'a>>>>);

#[derive(Clone, Copy)]
pub struct Read<'a> {
    pub node: Node<'a>,
    /// Where the last statement starts that gives the variable a new value on every path to the read.
    latest: Option<usize>,
    /// A closure may run at any time, and so may another file.
    is_ordered: bool,
}

/// The place at which a variable is given a value.
pub struct Write<'a> {
    node: Node<'a>,
    loops: Vec<Node<'a>>,
    is_ordered: bool,
}

/// The binding, assignment or parameter whose target a name is, alone or in a pattern.
fn writer(name: Node<'_>) -> Option<Node<'_>> {
    let is_pattern = |outer: &Node| matches!(outer.kind(), Kind::List | Kind::Record | Kind::Entry);
    let target = name.upward().find(|inner| inner.parent().is_none_or(|outer| !is_pattern(&outer)))?;
    target.parent_as(Slot::Target).filter(|it| matches!(it.kind(), Kind::Binding | Kind::Assign | Kind::Parameter))
}

fn is_beside(declared: Node, node: Node) -> bool {
    node.file() == declared.file() && node.function() == declared.function()
}

impl<'a> Assignments<'a> {
    /// The bindings and assignments that replace the value of a local variable.
    pub fn of(&mut self, program: &Program<'a>, declared: Node<'a>) -> &[Node<'a>] {
        let scope = declared.function_or_root();
        let in_scope = self.0.entry(scope).or_insert_with(|| {
            let mut found = FxHashMap::<_, Vec<_>>::default();
            for name in scope.subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Declare)) {
                let has_value = |write: &Node| write.child(Slot::Value).or(write.child(Slot::Each)).is_some();
                if let Some(write) = writer(name).filter(has_value)
                    && write.kind() != Kind::Parameter
                    && !write.is_compound()
                    && let Some(declared) = program.declaration(name)
                {
                    found.entry(declared).or_default().push(write);
                }
            }
            found
        });
        in_scope.get(&declared).map_or(&[], Vec::as_slice)
    }

    pub fn reads(&mut self, program: &Program<'a>, declared: Node<'a>) -> Vec<Read<'a>> {
        let assignments = self.of(program, declared);
        // The statements that assign on every path through them, by the block or the loop that they stand in.
        let mut by_block = FxHashMap::<_, Vec<_>>::default();
        for &write in assignments.iter().filter(|it| **it == it.statement() || it.child(Slot::Each).is_some()) {
            let mut statement = write;
            while let Some(block) = statement.parent() {
                let in_block = by_block.entry(block).or_default();
                in_block.push(statement);
                // `if (a) { key = b } else { key = c }` assigns once its second side does.
                let Some(branch) = block.parent_as(Slot::Else) else { break };
                if !branch.child(Slot::Then).is_some_and(|side| by_block.contains_key(&side)) {
                    break;
                }
                statement = branch;
            }
        }
        let latest = |read: Node<'a>| {
            read.upward().find_map(|block| {
                let statements = by_block.get(&block)?;
                let before = statements.partition_point(|statement| statement.ids().end <= read.id());
                Some(statements[..before].last()?.id())
            })
        };
        let read = |&node: &Node<'a>| Read { node, latest: latest(node), is_ordered: is_beside(declared, node) };
        program.uses(declared).iter().map(read).collect()
    }
}

impl<'a> Write<'a> {
    pub fn at(declared: Node<'a>, name: Node<'a>) -> Self {
        let loops = name.upward().filter(|outer| outer.is_loop()).collect();
        Self { node: writer(name).unwrap_or(name), loops, is_ordered: is_beside(declared, name) }
    }

    /// Whether the value may still be there at a read: further down, or in the next round of a loop.
    pub fn reaches(&self, read: &Read<'a>) -> bool {
        let is_hidden_from = |start: usize| read.latest.is_some_and(|latest| latest > start);
        !self.is_ordered
            || !read.is_ordered
            || read.node.id() >= self.node.ids().end && !is_hidden_from(self.node.id())
            || self.loops.iter().any(|outer| outer.contains(read.node) && !is_hidden_from(outer.id()))
    }
}
