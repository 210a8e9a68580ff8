//! Tells the places that keep one value from each run of a factory to the next.
//!
//! ```text
//! globalThis.server ??= build()        if (!servers.has(key)) servers.set(key, build())        Desk.getInstance().server
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::holders::all_writes;
use super::writes::{Write, lookup_at};
use crate::analysis::exits;
use crate::facts::code::Code;
use crate::syntax::{Kind, Node, Slot};

pub struct Lasting<'f, 'a> {
    code: Code<'f, 'a>,
    /// The functions that the factory runs. Their variables are new each time.
    making: &'f FxHashSet<Node<'a>>,
    /// By the last name of what they change.
    writes: FxHashMap<&'a str, Vec<Write<'a>>>,
    /// The expressions that are judged already, or are being judged.
    seen: FxHashSet<Node<'a>>,
}

impl<'f, 'a> Lasting<'f, 'a> {
    pub fn new(code: Code<'f, 'a>, making: &'f FxHashSet<Node<'a>>) -> Self {
        let mut writes = FxHashMap::<_, Vec<_>>::default();
        for write in all_writes(code) {
            writes.entry(write.container.name()).or_default().push(write);
        }
        Self { code, making, writes, seen: FxHashSet::default() }
    }

    /// Whether an expression reads a value that was stored, and that every run finds there again.
    pub fn is_kept(&mut self, node: Node<'a>) -> bool {
        let read = assigned_once(node).unwrap_or(node);
        let is_field = read.kind() == Kind::Member && !self.code.program.own_holders(read).is_empty();
        self.seen.clear();
        (is_field || !self.stores(read).is_empty()) && self.is_lasting_place(read)
    }

    /// Whether a variable, a field or an entry of a table outlives the factory's run, and is not filled anew for each.
    fn is_lasting_place(&mut self, read: Node<'a>) -> bool {
        let program = self.code.program;
        // What other code reads and hands in, it may do for each request.
        let is_by_factory = read.function().is_some_and(|function| self.making.contains(&function));
        if !is_by_factory || !self.stores(read).into_iter().all(|write| self.runs_once(write)) {
            return false;
        }
        match read.kind() {
            Kind::Name => {
                let function = program.declaration(read).and_then(Node::function);
                function.is_none_or(|function| !self.making.contains(&function))
            }
            Kind::This => {
                let methods = read.upward().filter(|outer| outer.kind().is_function());
                let calls = methods.flat_map(|method| program.callers(method));
                calls.filter_map(|call| call.receiver()).any(|receiver| self.is_lasting_value(receiver))
            }
            Kind::Member | Kind::Index => read.child(Slot::Object).is_some_and(|it| self.is_lasting_value(it)),
            _ => self.table_of(read).is_some_and(|table| self.is_lasting_value(table)),
        }
    }

    fn is_lasting_value(&mut self, value: Node<'a>) -> bool {
        let is_read = |node: &Node| node.slot() != Slot::Callee && !node.is_in_type() && !node.is_in_import();
        let mut reads = self.code.program.upstream(value).into_iter().filter(is_read);
        reads.any(|node| self.seen.insert(node) && self.is_lasting_place(assigned_once(node).unwrap_or(node)))
    }

    /// The `servers` of `servers[key]` and `servers.get(key)`.
    fn table_of(&self, read: Node<'a>) -> Option<Node<'a>> {
        match read.kind() {
            Kind::Index => read.child(Slot::Object),
            Kind::Call if self.code.program.targets(read).is_empty() => Some(lookup_at(read, self.code.catalog)?.0),
            _ => None,
        }
    }

    /// The writes that fill the place which an expression reads.
    fn stores(&self, read: Node<'a>) -> Vec<Write<'a>> {
        let table = self.table_of(read);
        let place = table.unwrap_or(read);
        let alike = self.writes.get(place.name()).into_iter().flatten().copied();
        let stores = alike.filter(|write| write.value.is_some() && write.key.is_some() == table.is_some());
        let fills = |write: &Write<'a>| write.value.is_some_and(|value| value.kind() != Kind::Null);
        stores.filter(fills).filter(|write| self.is_same_place(write.container, place)).collect()
    }

    /// The fields of an object that nothing is known of, such as `globalThis`, go by their names.
    fn is_same_place(&self, one: Node<'a>, other: Node<'a>) -> bool {
        if !matches!(one.kind(), Kind::Name | Kind::Member) || one.kind() != other.kind() || one.name() != other.name()
        {
            return false;
        }
        let (ones, others) = (self.code.program.own_holders(one), self.code.program.own_holders(other));
        ones.is_empty() && others.is_empty() || ones.iter().any(|holder| others.contains(holder))
    }

    /// Whether a write is part of the set-up, or is made only after a look at what is there.
    fn runs_once(&self, write: Write<'a>) -> bool {
        let Some(function) = write.site.function() else { return true };
        let is_constructor = |function: Node| function.kind() == Kind::Constructor;
        let callers = self.code.program.callers(function);
        let is_set_up = is_constructor(function)
            || !callers.is_empty() && callers.iter().all(|call| call.function().is_none_or(is_constructor));
        let is_conditional = write.site.upward().take_while(|&inner| inner != function).any(|inner| {
            let leaves = |earlier: Node| earlier.child(Slot::Then).is_some_and(exits);
            matches!(inner.slot(), Slot::Then | Slot::Else) || inner.kind() == Kind::Or || inner.earlier().any(leaves)
        });
        let mut before = function.subtree().take_while(|&node| node < write.container);
        is_set_up
            || write.site.parent().and_then(assigned_once).is_some()
            || is_conditional && before.any(|node| self.is_same_place(node, write.container))
    }
}

/// The target of `a ??= b`, which is also read.
fn assigned_once(node: Node) -> Option<Node> {
    node.child(Slot::Target).filter(|_| node.is_compound())
}
