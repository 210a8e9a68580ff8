//! The habits of standard libraries that values pass through. `rules/shared/idioms.toml` lists them.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::sketch::sketch;
use crate::syntax::{Kind, Node, Slot};

/// Plain names, and `Owner.member` or `Owner.*` for the members of a type or a module.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Names {
    plain: FxHashSet<String>,
    /// The [`sketch`]es of `plain`. Every call is looked up in a dozen lists, and is in hardly any.
    sketches: u64,
    by_owner: FxHashMap<String, Vec<String>>,
}

impl From<Vec<String>> for Names {
    fn from(written: Vec<String>) -> Self {
        let mut names = Self::default();
        for name in written {
            match name.split_once('.') {
                Some((owner, member)) => names.by_owner.entry(owner.to_owned()).or_default().push(member.to_owned()),
                None => {
                    names.sketches |= sketch(&name);
                    names.plain.insert(name);
                }
            }
        }
        names
    }
}

impl Names {
    #[inline]
    pub fn has(&self, name: &str) -> bool {
        self.sketches & sketch(name) != 0 && self.plain.contains(name)
    }

    /// Whether a call is of a listed name or member.
    pub fn has_call(&self, call: Node) -> bool {
        let name = call.head_name();
        let members = || self.by_owner.get(call.receiver()?.head_name());
        self.has(name)
            || !self.by_owner.is_empty()
                && members().is_some_and(|members| members.iter().any(|member| member == name || member == "*"))
    }

    /// Whether a call is of a listed method.
    pub fn has_method(&self, call: Node) -> bool {
        call.child(Slot::Callee).is_some_and(|callee| callee.kind() == Kind::Member && self.has(callee.name()))
    }
}

/// The keys of `[values]` in `rules/shared/idioms.toml`, which explains each.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Idioms {
    pub neutral_modules: Names,
    pub same: Names,
    pub copies: Names,
    pub same_fields: Names,
    pub defaults: Names,
    pub demands: Names,
    pub lookups: Names,
    pub wrappers: Names,
    pub partials: Names,
    pub runners: Names,
    pub function_methods: Names,
    pub record_makers: Names,
    pub merges: Names,
    pub mappers: Names,
    pub keyed_writes: Names,
    pub unkeyed_writes: Names,
    pub scoped_writes: Names,
    pub scoped_reads: Names,
    pub lazy_defaults: Names,
    pub absorbers: Names,
    pub failures: Names,
    pub views: Names,
    pub serializers: Names,
    pub untainted: Names,
    pub membership: Names,
    pub truth_calls: Names,
    pub any_tests: Names,
    pub prefix_tests: Names,
    pub presence_tests: Names,
    pub absence_tests: Names,
    pub scalar_types: Names,
    pub map_types: Names,
    pub union_types: Names,
    pub method_keys: Names,
}

/// Which function a call passes its arguments on to, all but the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forwarding {
    /// `partial(f, x)` or `to_thread(f, x)`.
    ToArgument,
    /// `f.bind(this, x)` or `f.call(this, x)`.
    ToReceiver,
}

impl Idioms {
    /// Whether the arguments of a call describe an error: `Err(sid)`, `new TypeError(sid)`, `cart.expect(sid)`.
    pub fn is_about_failure(&self, call: Node) -> bool {
        let name = call.head_name();
        self.failures.has(name) || name.ends_with("Error") || name.ends_with("Exception")
    }

    pub fn forwarding(&self, call: Node) -> Option<Forwarding> {
        let name = call.head_name();
        if self.function_methods.has(name) {
            Some(Forwarding::ToReceiver)
        } else if self.partials.has(name) || self.runners.has(name) {
            Some(Forwarding::ToArgument)
        } else {
            None
        }
    }
}
