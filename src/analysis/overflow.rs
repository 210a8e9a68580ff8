//! Decides which objects are worth following into a points-to set that is full.
//!
//! In a large application hundreds of plain records meet in the same variables: every chat message reaches every
//! function that takes one. Following them all takes cubic time and finds nothing. So a set takes `MAX_SET_SIZE`
//! classes, records and lists, and holds back the rest. When the solver has stopped, those that lead somewhere are let in:
//!
//! ```text
//! { role: "user", text }        stays back
//! { options: { client } }       goes in, if `client` is from a known library
//! { run() {} }                  goes in, as does a class with methods, and a record with an instance of one
//! { method: "ping" }            goes in, for its notable string
//! ```
//!
//! A field that is itself full counts only for the library values directly in it. Such a field holds nearly every plain
//! record of the program, so one stray object among them would make them all relevant.
//!
//! Functions, modules, literals and library values are never held back.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::Edge;
use super::program::Program;
use super::sets::{BASES, Packed, SetId};
use super::upstream::keeps_value;
use crate::syntax::{Kind, Node, Slot};

impl<'a> Program<'a> {
    pub(super) fn admit_relevant_objects(&mut self) {
        if !self.graph.may_admit() {
            return;
        }
        self.store_into_held_back();
        let relevant = self.relevant_objects();
        self.graph.admit(|object| relevant.contains(&object));
    }

    /// `record.client = client` must reach the records that `record` had no room for, too.
    fn store_into_held_back(&mut self) {
        let mut stores = Vec::new();
        for set in self.graph.full_sets() {
            for edge in self.graph.edges(set) {
                if let Edge::Store(name, flow, from) = edge
                    && self.graph.values(from).any(|value| value.symbol().is_some())
                {
                    stores.push((set, name, flow, from));
                }
            }
        }
        for (set, name, flow, from) in stores {
            for object in self.all_objects_in(set) {
                if !self.graph.contains(set, Packed::of(object)) {
                    let field = self.graph.field(object, name);
                    self.graph.connect_once(from, Edge::Flow(flow, field));
                }
            }
        }
    }

    /// The ids of the objects that hold a library's value at any depth, or that hold code or a notable string.
    fn relevant_objects(&self) -> FxHashSet<u32> {
        let (mut with_symbols, mut with_code) = (Vec::new(), Vec::new());
        let (mut holders, mut heirs) = (FxHashMap::<u32, Vec<u32>>::default(), FxHashMap::<u32, Vec<u32>>::default());
        for (field, owner, name) in self.graph.all_fields() {
            // The bases of a Rust struct are its own `impl` blocks, however many.
            let is_full = self.graph.is_full(field) && !(name == BASES && self.node(owner).kind().is_class());
            let mut values = self.graph.values(field).peekable();
            if values.peek().is_none() || !is_object(self.node(owner)) {
                continue;
            }
            for value in values {
                match value {
                    Packed::Library(_) => with_symbols.push(owner),
                    _ if is_full => {}
                    Packed::Function(_) | Packed::Text(_) | Packed::PassedText(_) => with_code.push(owner),
                    Packed::Class(id) | Packed::Data(id) => {
                        holders.entry(id).or_default().push(owner);
                        if name == BASES {
                            heirs.entry(id).or_default().push(owner);
                        } else if self.has_methods(self.node(id)) {
                            with_code.push(owner);
                        }
                    }
                    _ => {}
                }
            }
        }
        let mut relevant = transitive_closure(with_symbols, &holders);
        relevant.extend(transitive_closure(with_code, &heirs));
        relevant
    }

    fn has_methods(&self, object: Node<'a>) -> bool {
        let has_body = |member: Node| member.kind().is_function() && member.child(Slot::Body).is_some();
        object.kind().is_class() && self.lineage(object).iter().any(|owner| owner.children().any(has_body))
    }

    /// The objects of a set, with those that were held back on the way to it.
    pub(super) fn all_objects_in(&self, set: SetId) -> Vec<Node<'a>> {
        let mut objects: Vec<_> = self.objects_in(set).collect();
        if self.graph.is_full(set) {
            self.walk_back(set, keeps_value, |source| {
                objects.extend(self.objects_in(source));
                self.graph.is_full(source)
            });
            objects.sort_unstable();
            objects.dedup();
        }
        objects
    }
}

/// Whether the fields of a node are those of a value, and not the variables of a scope.
fn is_object(owner: Node) -> bool {
    matches!(owner.kind(), Kind::Class | Kind::Impl | Kind::Record | Kind::List | Kind::Parameter | Kind::Call)
}

/// `starts`, and everything that `edges` lead to from there.
fn transitive_closure(mut starts: Vec<u32>, edges: &FxHashMap<u32, Vec<u32>>) -> FxHashSet<u32> {
    let mut found = FxHashSet::default();
    while let Some(next) = starts.pop() {
        if found.insert(next) {
            starts.extend(edges.get(&next).into_iter().flatten());
        }
    }
    found
}
