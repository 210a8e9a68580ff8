//! The calls that a walk has entered, so that a helper returns to the caller that it was entered from, and to no other.

use rustc_hash::FxHashMap;

use crate::syntax::Node;

/// A call stack, by the position of its innermost frame. `None` is the function in which the walk began.
pub type Stack = Option<usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Frame<'a> {
    pub call: Node<'a>,
    pub function: Node<'a>,
    pub caller: Stack,
}

/// An expression, as one chain of calls runs it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place<'a> {
    pub node: Node<'a>,
    pub depth: usize,
    pub stack: Stack,
}

impl<'a> Place<'a> {
    pub fn at(self, node: Node<'a>) -> Self {
        Self { node, ..self }
    }
}

#[derive(Clone, Default)]
pub struct Frames<'a> {
    frames: Vec<Frame<'a>>,
    positions: FxHashMap<Frame<'a>, usize>,
}

impl<'a> Frames<'a> {
    /// The stack inside a call. A recursive call gets the stack that it had the first time.
    pub fn enter(&mut self, call: Node<'a>, function: Node<'a>, caller: Stack) -> Stack {
        let is_same = |frame: &Frame<'a>| (frame.call, frame.function) == (call, function);
        let frame = self.unwind(caller).find(is_same).unwrap_or(Frame { call, function, caller });
        Some(*self.positions.entry(frame).or_insert_with(|| {
            self.frames.push(frame);
            self.frames.len() - 1
        }))
    }

    /// The innermost frame that runs a function.
    pub fn of(&self, function: Node<'a>, stack: Stack) -> Option<Frame<'a>> {
        self.unwind(stack).find(|frame| frame.function == function)
    }

    fn unwind(&self, stack: Stack) -> impl Iterator<Item = Frame<'a>> {
        let frame = |stack: Stack| stack.map(|position| self.frames[position]);
        std::iter::successors(frame(stack), move |inner| frame(inner.caller))
    }
}
