//! Tells whether what one tool call writes is read by another.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::writes::Write;
use crate::analysis::Closures;
use crate::facts::code::Code;
use crate::facts::hit::Hit;
use crate::syntax::{Kind, Node, Slot};

pub struct Calls<'p, 'a> {
    code: Code<'p, 'a>,
    /// The code of each handler.
    starts: Vec<Node<'a>>,
    by_function: RefCell<FxHashMap<Node<'a>, Vec<usize>>>,
}

impl<'p, 'a> Calls<'p, 'a> {
    pub fn new(code: Code<'p, 'a>, handlers: &[&Hit<'a>]) -> Self {
        Self { code, starts: handlers.iter().map(|handler| handler.extent).collect(), by_function: RefCell::default() }
    }

    /// Whether one handler makes some of the writes, and another some of the reads.
    pub fn pass_on(&self, writes: &[Write<'a>], reads: &[Node<'a>]) -> bool {
        // A function that looks before it writes fills a cache, which another replica fills as well.
        let is_blind = |write: &&Write<'a>| {
            let adds = write.site.kind() != Kind::Call || write.key.is_some();
            adds && !is_reloaded(write.site)
                && reads.iter().all(|read| read.function() != write.site.function() || *read > write.site)
        };
        let writers: Vec<_> = writes.iter().filter(is_blind).flat_map(|write| self.handlers_of(write.site)).collect();
        // One handler may serve several tools, each in a branch of its own.
        let branch =
            |node: Node<'a>| node.upward().find(|outer| outer.slot() == Slot::Then || outer.kind() == Kind::Arm);
        let is_apart =
            |read: Node<'a>| writes.iter().all(|write| branch(write.site).is_some_and(|branch| !branch.contains(read)));
        let is_read_elsewhere = reads
            .iter()
            .any(|&read| self.handlers_of(read).iter().any(|reader| !writers.contains(reader) || is_apart(read)));
        !writers.is_empty() && is_read_elsewhere
    }

    /// The positions of the handlers that run a node.
    fn handlers_of(&self, node: Node<'a>) -> Vec<usize> {
        let reaching = || {
            let reach = self.code.program.reaching([node], usize::MAX, Closures::Entered);
            (0..self.starts.len()).filter(|&at| reach.from(self.starts[at]).is_some()).collect::<Vec<_>>()
        };
        // A handler may be one arm of a function, and then its place in there matters.
        let has_no_arm =
            |function: &Node| self.starts.iter().all(|start| !function.contains(*start) || start == function);
        match node.function().filter(has_no_arm) {
            Some(function) => self.by_function.borrow_mut().entry(function).or_insert_with(reaching).clone(),
            None => reaching(),
        }
    }
}

/// Whether a write stands under a test such as `stamp != seen` that its branch then settles with `seen = stamp`.
fn is_reloaded(site: Node) -> bool {
    let Some(branch) = site.upward().take(6).find(|outer| outer.slot() == Slot::Then) else { return false };
    let tests = branch.parent().and_then(|choice| choice.child(Slot::Condition)).into_iter().flat_map(Node::subtree);
    let compared: Vec<_> =
        tests.filter(|test| matches!(test.kind(), Kind::Compare(_))).flat_map(Node::children).map(Node::text).collect();
    let assigned = branch.subtree().filter(|node| node.kind() == Kind::Assign).filter_map(|it| it.child(Slot::Target));
    assigned.into_iter().any(|target| compared.contains(&target.text()))
}
