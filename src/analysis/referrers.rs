//! For each node, the nodes that refer to it in some way, as a function has its callers.

use crate::syntax::Node;

pub struct Referrers<'a> {
    /// For each node's id, where its entries start. They end where those of the next id start.
    starts: Vec<u32>,
    entries: Vec<Node<'a>>,
}

impl<'a> Referrers<'a> {
    /// Takes the id of a node with each of its entries, which keep their order. This is a counting sort.
    pub fn new(node_count: usize, pairs: &[(usize, Node<'a>)]) -> Self {
        let mut starts = vec![0; node_count + 1];
        for &(id, _) in pairs {
            starts[id] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut entries: Vec<_> = pairs.iter().map(|&(_, entry)| entry).collect();
        for &(id, entry) in pairs.iter().rev() {
            starts[id] -= 1;
            entries[starts[id] as usize] = entry;
        }
        Self { starts, entries }
    }

    pub fn get(&self, node: Node) -> &[Node<'a>] {
        &self.entries[self.starts[node.id()] as usize..self.starts[node.id() + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::project::Language;
    use crate::syntax::{self, InlineTests};

    #[test]
    fn keeps_the_order_of_each_nodes_entries() {
        let tree = syntax::parse(Language::Python, Path::new("a.py"), "a; b; c".into(), InlineTests::Keep).unwrap();
        let nodes: Vec<_> = tree.root().subtree().collect();
        let last = nodes.len() - 1;
        let index = Referrers::new(nodes.len(), &[(last, nodes[2]), (0, nodes[3]), (last, nodes[1])]);
        assert_eq!(index.get(nodes[0]), [nodes[3]]);
        assert_eq!(index.get(nodes[1]), []);
        assert_eq!(index.get(nodes[last]), [nodes[2], nodes[1]]);
    }
}
