//! Which variable or field holds a value.

use super::edges::Flow;
use super::options::Setting;
use super::program::Program;
use super::sets::{ELEMENTS, SetId};
use crate::syntax::{Kind, Node};

/// A variable or a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Holder<'a> {
    /// Its declaration, or else the first assignment's target.
    pub declared: Node<'a>,
    /// The scope, class or record that it belongs to.
    pub owner: Node<'a>,
}

impl Holder<'_> {
    /// Whether it only names or describes what something else holds: an import, a parameter, or a field of a type that
    /// is spelled out in an annotation.
    fn is_alias(self) -> bool {
        let mut around = self.declared.upward().take_while(|&outer| outer != self.owner);
        self.declared.is_in_import() || around.any(|outer| outer.kind() == Kind::Parameter) || self.owner.is_in_type()
    }
}

impl<'a> Program<'a> {
    /// The variables and fields that own the container that a node is, seen through aliases and parameters.
    ///
    /// With `carts = {}` and `def save(table): table[key] = 1`, the call `save(carts)` makes `carts` the holder of `table`.
    pub fn holders(&self, node: Node<'a>) -> Vec<Holder<'a>> {
        let (mut lasting, mut last_local) = (Vec::new(), None);
        let follows = |flow| matches!(flow, Flow::Same | Flow::Passed | Flow::Element);
        self.walk_back(SetId::of(node), follows, |set| {
            if self.graph.is_node(set) && self.idioms.copies.has_method(self.node(set.0)) {
                return false;
            }
            let Some(holder) = self.holder(set) else {
                return self.graph.field_name(set).is_none_or(|(_, name)| name != ELEMENTS);
            };
            let owner = holder.owner.kind();
            if owner != Kind::Record && holder.is_alias() {
                return true;
            }
            if owner == Kind::Module || owner.is_class() {
                lasting.push(holder);
                return false;
            }
            if owner == Kind::Record || holder.declared.statement().kind() == Kind::Binding {
                last_local = Some(holder);
            }
            true
        });
        // Of a chain of local variables, the last is where the container was made.
        if lasting.is_empty() { Vec::from_iter(last_local) } else { lasting }
    }

    /// The variable or the fields that a name or a member stands for itself.
    pub fn own_holders(&self, node: Node<'a>) -> Vec<Holder<'a>> {
        let mut found = Vec::new();
        for (_, source) in self.graph.inflows(SetId::of(node)) {
            match self.holder(source) {
                Some(holder) => found.push(holder),
                // A name from a glob import is one step further from its variable.
                None if self.globs.is_lookup(source) => {
                    found.extend(self.graph.inflows(source).filter_map(|(_, variable)| self.holder(variable)));
                }
                None => {}
            }
        }
        found
    }

    fn holder(&self, set: SetId) -> Option<Holder<'a>> {
        let (owner, name) = self.graph.field_name(set)?;
        let owner = self.node(owner);
        let assigned = || self.settings_of(set).into_iter().map(|setting| setting.site).min();
        // An `impl` block shares the fields of its struct, which declares them.
        let declared = self.scopes.declaration(owner, name).or_else(assigned).filter(|_| owner.kind() != Kind::Impl)?;
        (!declared.kind().is_function() && !declared.kind().is_class()).then_some(Holder { declared, owner })
    }

    /// Where a field is given its value.
    pub fn settings(&self, holder: Holder<'a>) -> Vec<Setting<'a>> {
        self.graph.find_field(holder.owner, holder.declared.name()).map_or_else(Vec::new, |set| self.settings_of(set))
    }
}
