//! Finds the fields of short-lived objects in which one call leaves something for another.
//!
//! ```text
//! const state = { cart: [] };                     made for each request
//! registerTool("add", ... state.cart.push(item));  registerTool("show", ... state.cart)
//! ```

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::calls::Calls;
use super::holders::{all_writes, is_refilled};
use super::writes::Write;
use crate::analysis::Holder;
use crate::catalog::words::has_word;
use crate::facts::code::Code;
use crate::facts::handlers::Handlers;
use crate::facts::hit::Hit;
use crate::facts::logs::is_logged;
use crate::syntax::{Kind, Node, Slot};

/// Each such field with the writes that handlers make to it. `making` are the functions that run for each request.
pub fn changed_fields<'a>(
    code: Code<'_, 'a>,
    making: &FxHashSet<Node<'a>>,
    handlers: &[&Hit<'a>],
) -> Vec<(Holder<'a>, Vec<Write<'a>>)> {
    let objects = Objects::new(code, making, handlers);
    let mut changed = BTreeMap::<(Node, &str), (Holder, Vec<_>)>::new();
    for write in all_writes(code).filter(|&write| objects.handlers.run(write.site) && objects.may_be_lost(write)) {
        for field in objects.fields_of(write).into_iter().filter(|field| objects.is_fresh(field.owner)) {
            changed.entry((field.owner, field.declared.name())).or_insert((field, Vec::new())).1.push(write);
        }
    }
    let calls = Calls::new(code, handlers);
    changed.into_values().filter(|(field, writes)| objects.is_needed_later(*field, writes, &calls)).collect()
}

struct Objects<'f, 'a> {
    code: Code<'f, 'a>,
    making: &'f FxHashSet<Node<'a>>,
    handlers: Handlers<'a>,
    /// What the factory puts away, as by `carts.set(user, cart)` or `instance ??= new Cart()`.
    stored: FxHashSet<Node<'a>>,
}

impl<'f, 'a> Objects<'f, 'a> {
    fn new(code: Code<'f, 'a>, making: &'f FxHashSet<Node<'a>>, handlers: &[&Hit<'a>]) -> Self {
        let program = code.program;
        let is_made = |node: Node<'a>| node.function().is_some_and(|function| making.contains(&function));
        let is_outward = |write: &Write<'a>| !program.declaration(root(write.container)).is_some_and(is_made);
        let stores = all_writes(code).filter(|write| is_made(write.site) && is_outward(write));
        let values = stores.filter_map(|write| write.value.or(write.key));
        let stored = values.flat_map(|value| program.sources(value)).flat_map(Node::subtree).collect();
        Self { code, making, handlers: Handlers::new(code, handlers), stored }
    }

    /// Whether nothing on the way to what a write changes is a module's, or is named as a cache is.
    fn may_be_lost(&self, write: Write<'a>) -> bool {
        let Code { program, catalog, .. } = self.code;
        path(write.container).all(|step| {
            !has_word(step.name(), &catalog.spellings.refilled_words)
                && program.holders(step).iter().all(|holder| holder.owner.kind() != Kind::Module)
        })
    }

    /// The field that a write replaces, or that was given the list or the table which it changes.
    fn fields_of(&self, write: Write<'a>) -> Vec<Holder<'a>> {
        let program = self.code.program;
        if write.container == write.site {
            let owners = write.site.child(Slot::Object).into_iter().flat_map(|object| program.objects(object));
            let declared = |owner: Node<'a>| {
                let mut members = owner.children().map(|member| member.child(Slot::Target).unwrap_or(member));
                members.find(|member| member.name() == write.site.name()).unwrap_or(write.site)
            };
            return owners.map(|owner| Holder { declared: declared(owner), owner }).collect();
        }
        let idioms = &self.code.catalog.idioms;
        let is_container = |made: &Node| match made.kind() {
            Kind::Call => idioms.map_types.has_call(*made) || idioms.wrappers.has_call(*made),
            kind => matches!(kind, Kind::List | Kind::Record),
        };
        let made = program.sources(write.container).into_iter().filter(is_container);
        made.filter_map(field_given).collect()
    }

    /// Whether a record, or each instance of a class, is made by the factory, and is not put away.
    fn is_fresh(&self, owner: Node<'a>) -> bool {
        let program = self.code.program;
        let is_made = |node: Node<'a>| {
            node.function().is_some_and(|function| self.making.contains(&function))
                && !self.handlers.run(node)
                && !self.stored.contains(&node)
        };
        match owner.kind() {
            // A struct can be changed only through its cells, which have a rule of their own.
            Kind::Record => owner.child(Slot::Callee).is_none() && is_made(owner),
            Kind::Class => {
                let mut made = program.references(owner).iter().filter_map(|name| name.parent()).peekable();
                made.peek().is_some() && made.all(|call| call.kind() == Kind::Call && is_made(call))
            }
            _ => false,
        }
    }

    fn is_needed_later(&self, field: Holder<'a>, writes: &[Write<'a>], calls: &Calls<'_, 'a>) -> bool {
        // A service keeps its token and its counts in fields too, and does without them.
        let is_given = |write: &Write<'a>| {
            let mut parts = write.value.into_iter().chain(write.key).flat_map(Node::subtree);
            parts.any(|part| part.kind() == Kind::Name && self.handlers.is_from_caller(self.code, part))
        };
        if is_refilled(self.code, field) || field.owner.kind() == Kind::Class && !writes.iter().any(is_given) {
            return false;
        }
        let is_read = |node: &Node<'a>| {
            self.is_mention(*node, field)
                && writes.iter().all(|write| !write.container.contains(*node))
                && self.handlers.run(*node)
                && !is_logged(self.code, *node)
        };
        let reads: Vec<_> = self.code.program.nodes().filter(is_read).collect();
        // `history.push(x)` and `count++` build on the last call, even of the same tool.
        let builds_up = |write: &Write| {
            let step = write.value.is_none_or(|value| value.kind() == Kind::Number);
            write.is_unkeyed(self.code.catalog) || step && write.site.parent().is_some_and(Node::is_compound)
        };
        !reads.is_empty() && writes.iter().any(builds_up) || calls.pass_on(writes, &reads)
    }

    /// `state.cart`, the `cart` of `const { cart } = state`, or the `state` of `JSON.stringify(state)`.
    fn is_mention(&self, node: Node<'a>, field: Holder<'a>) -> bool {
        let program = self.code.program;
        let is_owner = |object: Node<'a>| program.objects(object).any(|it| it == field.owner);
        match node.kind() {
            Kind::Member => node.name() == field.declared.name() && node.child(Slot::Object).is_some_and(is_owner),
            Kind::Name if node.name() == field.declared.name() => {
                program.sources(node).into_iter().any(|source| field_given(source) == Some(field))
            }
            Kind::Name => {
                let serializers = &self.code.catalog.idioms.serializers;
                node.parent_as(Slot::Argument).is_some_and(|call| serializers.has_call(call)) && is_owner(node)
            }
            _ => false,
        }
    }
}

/// The field that starts out with a value: `{ cart: [] }`, `class A { cart = [] }`, or `this.cart = []`.
fn field_given(value: Node) -> Option<Holder> {
    let outer = value.upward().find(|it| it.parent().is_none_or(|it| it.kind() != Kind::Cast))?.parent()?;
    let target = outer.child(Slot::Target);
    match outer.kind() {
        Kind::Entry => Some(Holder { declared: outer, owner: outer.parent()? }),
        Kind::Binding => Some(Holder { declared: target?, owner: outer.parent().filter(|it| it.kind().is_class())? }),
        Kind::Assign if root(target?).kind() == Kind::This => Some(Holder { declared: target?, owner: outer.class()? }),
        _ => None,
    }
}

/// `a.b.get(k)`, `a.b.get`, `a.b` and `a`.
fn path(place: Node) -> impl Iterator<Item = Node> {
    std::iter::successors(Some(place), |step| step.child(Slot::Object).or_else(|| step.child(Slot::Callee)))
}

fn root(place: Node) -> Node {
    path(place).last().unwrap_or(place)
}
