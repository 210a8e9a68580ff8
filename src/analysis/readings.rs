//! Whether a node is an expression, a type or a pattern. The three share their kinds of node: `[a, b]` may be any.

use crate::syntax::{Node, Slot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Expression,
    Type,
    Pattern,
}

/// The readings of the nodes of one tree. A parent sets those of its children before they are visited.
pub struct Readings {
    first_id: usize,
    of: Vec<Reading>,
}

impl Readings {
    pub fn new(root: Node) -> Self {
        Self { first_id: root.id(), of: vec![Reading::Expression; root.ids().len()] }
    }

    pub fn set(&mut self, node: Node, reading: Reading) {
        self.of[node.id() - self.first_id] = reading;
    }

    pub fn get(&self, node: Node) -> Reading {
        if matches!(node.slot(), Slot::Type | Slot::Base) { Reading::Type } else { self.of[node.id() - self.first_id] }
    }
}
