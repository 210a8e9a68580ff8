//! From a name to its declaration and back, across files.

use rustc_hash::FxHashSet;

use super::edges::Flow;
use super::program::Program;
use super::referrers::Referrers;
use super::scopes;
use super::sets::SetId;
use crate::syntax::{Kind, Node, Slot};

/// Whether a declaration only gives another name to something from a module: an import, or `const { a } = require(..)`.
fn is_alias(declared: Node) -> bool {
    let is_module = |value: Node| {
        let object = value.child(Slot::Object).unwrap_or(value);
        object.kind() == Kind::Or && object.children().any(|part| part.kind() == Kind::Import)
    };
    let statement = declared.statement();
    declared.kind() == Kind::Declare
        && (statement.kind() == Kind::Use || statement.child(Slot::Value).is_some_and(is_module))
}

impl<'a> Program<'a> {
    /// What declares the variable, parameter, function or class that a node names: a `Declare`, a function or a class.
    ///
    /// Imports, re-exports and `module.name` lead to the declaration in the other file. A name from a library gives the
    /// import, and a field of an object gives nothing. Where Python assigns twice, both `Declare`s give the first.
    pub fn declaration(&self, name: Node<'a>) -> Option<Node<'a>> {
        let local = match name.kind() {
            Kind::Name | Kind::Root | Kind::Declare => self.scopes.lookup(name),
            Kind::Member => None,
            _ => return None,
        };
        match local {
            Some((scope, declared)) if is_alias(declared) => {
                let variable = self.graph.find_field(scope, declared.name());
                variable.and_then(|variable| self.exported_behind(variable)).or(Some(declared))
            }
            Some((_, declared)) => Some(declared),
            None => self.exported_behind(SetId::of(name)),
        }
    }

    /// Walks back from a set through imports, to the variable of a module that is no import itself.
    fn exported_behind(&self, start: SetId) -> Option<Node<'a>> {
        let (mut stack, mut seen) = (Vec::new(), FxHashSet::default());
        let mut set = start;
        loop {
            for (_, source) in self.graph.inflows(set).filter(|&(flow, _)| flow == Flow::Same) {
                let leads_on = match self.graph.field_name(source) {
                    Some((owner, name)) => {
                        let module = Some(self.node(owner)).filter(|owner| owner.kind() == Kind::Module);
                        match module.and_then(|module| self.scopes.declaration(module, name)) {
                            Some(declared) if !is_alias(declared) => return Some(declared),
                            _ => module.is_some(),
                        }
                    }
                    // Past the start, a node is part of an import. An object's field may be filled from anywhere.
                    None => set != start || !self.graph.is_node(start),
                };
                if leads_on && seen.insert(source) {
                    stack.push(source);
                }
            }
            set = stack.pop()?;
        }
    }

    /// The names that read a [`Self::declaration`], in source order. Imports and plain assignments to it do not.
    ///
    /// A `Parameter` stands for the name that it declares.
    pub fn uses(&self, declaration: Node<'a>) -> &[Node<'a>] {
        let uses = self.uses.get_or_init(|| {
            let mut uses = Vec::new();
            for name in self.nodes().filter(|node| matches!(node.kind(), Kind::Name | Kind::Root | Kind::Member)) {
                let is_written =
                    name.parent_as(Slot::Target).is_some_and(|it| it.kind() == Kind::Assign && !it.is_compound());
                if let Some(declared) = self.declaration(name).filter(|_| !is_written && !name.is_in_import()) {
                    uses.push((declared.id(), name));
                }
            }
            Referrers::new(self.node_count(), &uses)
        });
        let declared = match declaration.kind() {
            Kind::Parameter => declaration.child(Slot::Target),
            Kind::Declare => self.declaration(declaration),
            _ => Some(declaration),
        };
        declared.map_or(&[], |declared| uses.get(declared))
    }

    /// Whether any class of the project declares a member of this name, or assigns one to `self`.
    pub fn has_member(&self, name: &str) -> bool {
        let is_member = |node: &Node| match node.kind() {
            Kind::Member => node.slot() == Slot::Target && node.all(Slot::Object).any(|it| it.kind() == Kind::This),
            _ => scopes::declares(*node) && scopes::home(*node).kind().is_class(),
        };
        self.member_names.get_or_init(|| self.nodes().filter(is_member).map(Node::name).collect()).contains(name)
    }

    /// Whether a name stands for something that was imported, and not for a local variable or a parameter.
    pub fn is_imported(&self, name: Node<'a>) -> bool {
        self.scopes.lookup(name).is_none_or(|(_, declared)| declared.function().is_none() || is_alias(declared))
    }
}
