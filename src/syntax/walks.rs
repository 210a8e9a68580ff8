//! The ways to walk a tree. They are written out, since every stage uses them in its innermost loops: as chains of
//! adapters they made both the audit and the build slower.

use std::ops::Range;

use super::tree::{Node, Slot};

const ANY_SLOT: u32 = u32::MAX;

impl<'a> Node<'a> {
    /// This node, then its parent, up to the root.
    #[inline]
    pub fn upward(self) -> impl Iterator<Item = Self> {
        Upward(Some(self))
    }

    /// This node and everything below it.
    #[inline]
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        Subtree { node: self, indexes: self.index..self.data().end }
    }

    /// The subtrees of several nodes, one after the other.
    #[inline]
    pub fn subtrees(roots: &[Self]) -> impl Iterator<Item = Self> {
        Subtrees { roots, next: 0 }
    }

    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> {
        Siblings { node: self, indexes: self.index + 1..self.data().end, slots: ANY_SLOT }
    }

    /// The children in a slot.
    #[inline]
    pub fn all(self, slot: Slot) -> impl Iterator<Item = Self> {
        let end = if self.data().child_slots & slot.bit() == 0 { 0 } else { self.data().end };
        Siblings { node: self, indexes: self.index + 1..end, slots: slot.bit() }
    }

    #[inline]
    pub fn child(self, slot: Slot) -> Option<Self> {
        self.all(slot).next()
    }

    /// The siblings after this node.
    pub fn later(self) -> impl Iterator<Item = Self> {
        let end = self.parent().map_or(0, |parent| parent.data().end);
        Siblings { node: self, indexes: self.data().end..end, slots: ANY_SLOT }
    }

    /// The siblings before this node, the nearest first.
    pub fn earlier(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.previous(), |node| node.previous())
    }

    fn previous(self) -> Option<Self> {
        self.at(self.index.checked_sub(1)?).upward().take_while(|it| it.index > self.data().parent).last()
    }
}

struct Upward<'a>(Option<Node<'a>>);

impl<'a> Iterator for Upward<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        let node = self.0?;
        self.0 = node.parent();
        Some(node)
    }
}

struct Subtree<'a> {
    /// Any node of the tree.
    node: Node<'a>,
    indexes: Range<u32>,
}

impl<'a> Iterator for Subtree<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        Some(self.node.at(self.indexes.next()?))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indexes.size_hint()
    }
}

struct Subtrees<'r, 'a> {
    roots: &'r [Node<'a>],
    /// How far the next node is from the first of `roots`.
    next: u32,
}

impl<'a> Iterator for Subtrees<'_, 'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        let (root, rest) = self.roots.split_first()?;
        let node = root.at(root.index + self.next);
        self.next += 1;
        if node.index + 1 == root.data().end {
            (self.roots, self.next) = (rest, 0);
        }
        Some(node)
    }
}

struct Siblings<'a> {
    /// Any node of the tree.
    node: Node<'a>,
    /// From the next sibling to the end of the parent's subtree.
    indexes: Range<u32>,
    /// The bits of the slots that are wanted.
    slots: u32,
}

impl<'a> Iterator for Siblings<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        while self.indexes.start < self.indexes.end {
            let sibling = self.node.at(self.indexes.start);
            self.indexes.start = sibling.data().end;
            if sibling.slot().bit() & self.slots != 0 {
                return Some(sibling);
            }
        }
        None
    }
}
