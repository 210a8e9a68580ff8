//! Finds what a name means in a module that has glob imports: `use m::*`, `export * from`, `from m import *`.
//!
//! Asking each imported module in turn would take cubic time where 500 modules all import one another through their
//! crate's root. So a lookup starts from the few modules that define the name, and keeps those that are in reach.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edges::{Edge, Flow};
use super::graph::Graph;
use super::scopes::Scopes;
use super::sets::{BASES, Packed, SetId};
use crate::syntax::Node;

/// The field of a module for what its globs import that is no module: a library, an enum, or an exported record.
pub const GLOB_OBJECTS: &str = "<glob objects>";

#[derive(Default)]
pub struct Globs<'a> {
    /// The modules that each module imports everything from.
    imports: FxHashMap<Node<'a>, Vec<Node<'a>>>,
    /// The modules that declare each name, or that are assigned it as in `exports.name = x`.
    definers: FxHashMap<&'a str, Vec<Node<'a>>>,
    /// The names that each module was asked for and does not declare.
    lookups: BTreeMap<Node<'a>, Lookups<'a>>,
    known_lookups: FxHashSet<SetId>,
    /// Whether there is a new import or definer, so that old lookups may have new answers.
    has_changed: bool,
}

#[derive(Default)]
struct Lookups<'a> {
    names: Vec<&'a str>,
    /// How many of the names have been resolved.
    done: usize,
}

impl<'a> Globs<'a> {
    pub fn add_import(&mut self, module: Node<'a>, imported: Node<'a>) {
        self.imports.entry(module).or_default().push(imported);
        self.has_changed = true;
    }

    pub fn add_object(&mut self, graph: &mut Graph<'a>, module: Node<'a>, object: Packed) {
        let objects = graph.field(module, GLOB_OBJECTS);
        graph.add(objects, object);
        self.has_changed = true;
    }

    pub fn add_definer(&mut self, module: Node<'a>, name: &'a str) {
        let definers = self.definers.entry(name).or_default();
        if definers.last() != Some(&module) {
            definers.push(module);
            self.has_changed = true;
        }
    }

    /// The set that will hold what the globs of a module supply under a name.
    pub fn look_up(&mut self, graph: &mut Graph<'a>, module: Node<'a>, name: &'a str) -> SetId {
        let variable = graph.field(module, name);
        if self.known_lookups.insert(variable) {
            self.lookups.entry(module).or_default().names.push(name);
        }
        variable
    }

    pub fn is_lookup(&self, variable: SetId) -> bool {
        self.known_lookups.contains(&variable)
    }

    /// Answers the lookups that are new or may have new answers.
    pub fn resolve(&mut self, graph: &mut Graph<'a>, scopes: &Scopes<'a>) {
        let has_changed = std::mem::take(&mut self.has_changed);
        let mut lookups = std::mem::take(&mut self.lookups);
        for (&module, Lookups { names, done }) in &mut lookups {
            let open = &names[if has_changed { 0 } else { *done }..];
            if !open.is_empty() {
                self.resolve_in(module, open, graph, scopes);
            }
            *done = names.len();
        }
        self.lookups = lookups;
    }

    fn resolve_in(&self, module: Node<'a>, names: &[&'a str], graph: &mut Graph<'a>, scopes: &Scopes<'a>) {
        let modules = self.reachable(module, |_| true);
        let in_reach: FxHashSet<_> = modules.iter().copied().collect();
        let objects = graph.field(module, BASES);
        for &other in &modules {
            let theirs: Vec<_> =
                graph.find_field(other, GLOB_OBJECTS).iter().flat_map(|&it| graph.values(it)).collect();
            for object in theirs {
                graph.add(objects, object);
            }
        }
        let has_objects = graph.values(objects).next().is_some();
        for &name in names {
            let variable = graph.field(module, name);
            let definers = self.definers.get(name).into_iter().flatten().copied();
            let mut found: Vec<_> =
                definers.filter(|definer| *definer != module && in_reach.contains(definer)).collect();
            if found.len() > 1 {
                let lacks_it = |other| scopes.declaration(other, name).is_none();
                let unshadowed: FxHashSet<_> = self.reachable(module, lacks_it).into_iter().collect();
                found.retain(|definer| unshadowed.contains(definer));
            }
            if has_objects && found.is_empty() {
                graph.connect_once(objects, Edge::Inherit(name, variable));
            }
            for definer in found {
                let definition = graph.field(definer, name);
                graph.connect_once(definition, Edge::Flow(Flow::Same, variable));
            }
        }
    }

    /// A module and those that its globs lead to, going on only through modules that are `is_transparent`.
    fn reachable(&self, module: Node<'a>, is_transparent: impl Fn(Node<'a>) -> bool) -> Vec<Node<'a>> {
        let (mut found, mut seen) = (vec![module], FxHashSet::from_iter([module]));
        let mut next = 0;
        while let Some(&importer) = found.get(next) {
            if is_transparent(importer) {
                found.extend(self.imports.get(&importer).into_iter().flatten().filter(|&&other| seen.insert(other)));
            }
            next += 1;
        }
        found
    }
}
