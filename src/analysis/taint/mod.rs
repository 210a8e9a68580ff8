//! Answers "is this made from that source?", in a pass of its own over the solved program.
//!
//! A call that nothing is known of passes taint from its receiver and its arguments to its result, unless the idioms
//! list it as an exception. Objects are told apart by where they are made, a local by its latest assignment, and the
//! callers of a helper by its summary. Nothing is dropped for being far from its source.

mod calls;
mod expressions;
mod fields;
mod locals;
mod origins;
mod pass;
mod path;
mod stores;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};

pub use fields::field_read;
pub use pass::{Following, Taint};

use super::program::Program;
use crate::syntax::Node;
use fields::FieldReads;
use locals::Assignments;
use pass::{Pass, State};
use path::Path;

/// Runs taint passes over one program, and keeps the indexes that they share.
pub struct Tracker<'p, 'a> {
    program: &'p Program<'a>,
    assignments: RefCell<Assignments<'a>>,
    reads: OnceCell<FieldReads<'a>>,
}

impl<'p, 'a> Tracker<'p, 'a> {
    pub fn new(program: &'p Program<'a>) -> Self {
        Self { program, assignments: RefCell::default(), reads: OnceCell::new() }
    }

    /// A source is an expression, a `Declare`, a parameter, or an entry of a pattern.
    pub fn follow(&self, sources: impl IntoIterator<Item = Node<'a>>, following: Following) -> Taint<'a> {
        let mut pass = Pass {
            program: self.program,
            following,
            taint: Taint::default(),
            known: Default::default(),
            pending: Default::default(),
            summaries: Default::default(),
            stored: Default::default(),
            from_instances: Default::default(),
            unreached: Default::default(),
            parts: Default::default(),
            assignments: &mut self.assignments.borrow_mut(),
            reads: &self.reads,
        };
        for node in sources {
            pass.add(None, State { node, path: Path::default(), entry: None }, 0);
        }
        while let Some(step) = pass.pending.pop_front() {
            pass.propagate(step);
        }
        pass.taint
    }

    /// A value, and the variables and expressions that it was read from. As sources they taint every use of the value,
    /// those before this one too.
    pub fn origins(&self, value: Node<'a>) -> Vec<Node<'a>> {
        origins::of(self.program, &mut self.assignments.borrow_mut(), value)
    }
}
