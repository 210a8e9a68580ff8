//! The habits of standard libraries that values pass through. `rules/idioms.toml` lists them.

use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::syntax::{Kind, Node, Slot};

#[derive(Debug, Default, Deserialize)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Whether a call is of a listed name, or of a member of one: `Arc.*` covers `Arc::new`.
    pub fn has_call(&self, call: Node) -> bool {
        let name = call.head_name();
        self.has(name)
            || call.receiver().is_some_and(|owner| {
                let owner = owner.head_name();
                let qualified = |member| self.has(&[owner, ".", member].concat());
                !owner.is_empty() && (qualified(name) || qualified("*"))
            })
    }

    /// Whether a call is of a listed method.
    pub fn has_method(&self, call: Node) -> bool {
        call.child(Slot::Callee).is_some_and(|callee| callee.kind() == Kind::Member && self.has(callee.name()))
    }
}

/// The keys of `[values]` in `rules/idioms.toml`, which explains each.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Idioms {
    pub neutral_modules: Names,
    pub same: Names,
    pub same_fields: Names,
    pub defaults: Names,
    pub lookups: Names,
    pub wrappers: Names,
    pub mappers: Names,
    pub keyed_writes: Names,
    pub unkeyed_writes: Names,
    pub membership: Names,
    pub map_types: Names,
    pub union_types: Names,
    pub method_keys: Names,
}
