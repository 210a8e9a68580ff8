//! The hits of each fact, in source order.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;

use super::hit::Hit;
use crate::catalog::Fact;
use crate::syntax::Node;

#[derive(Default)]
pub struct Store<'a>(FxHashMap<Fact, BTreeMap<Node<'a>, Hit<'a>>>);

impl<'a> Store<'a> {
    /// At one node the first hit stays. Says whether this was the first.
    pub(super) fn add(&mut self, fact: Fact, hit: Hit<'a>) -> bool {
        match self.0.entry(fact).or_default().entry(hit.node) {
            Entry::Vacant(place) => {
                place.insert(hit);
                true
            }
            Entry::Occupied(_) => false,
        }
    }

    pub fn hits(&self, fact: Fact) -> impl Iterator<Item = &Hit<'a>> {
        self.0.get(&fact).into_iter().flat_map(BTreeMap::values)
    }

    pub fn nodes(&self, fact: Fact) -> impl Iterator<Item = Node<'a>> {
        self.hits(fact).map(|hit| hit.node)
    }

    pub fn at(&self, fact: Fact, node: Node<'a>) -> Option<&Hit<'a>> {
        self.0.get(&fact)?.get(&node)
    }

    /// The nodes of the hits that lie in `area`.
    pub fn within(&self, fact: Fact, area: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let from_start = self.0.get(&fact).into_iter().flat_map(move |hits| hits.range(area..));
        from_start.map(|(&node, _)| node).take_while(move |&node| area.contains(node))
    }

    pub fn has_within(&self, fact: Fact, area: Node<'a>) -> bool {
        self.within(fact, area).next().is_some()
    }

    pub fn all(&self) -> impl Iterator<Item = (Fact, &Hit<'a>)> {
        self.0.iter().flat_map(|(&fact, hits)| hits.values().map(move |hit| (fact, hit)))
    }
}
