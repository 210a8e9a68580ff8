//! Finds the state that is set only for legacy peers, and read for all.
//!
//! ```text
//! if (era === "legacy") server.oninitialized = async () => { folder = await firstRoot() };
//! server.registerTool("read", {}, () => readBelow(folder));          a new client gets the initial value
//! ```

use std::collections::BTreeMap;

use super::holders::{all_writes, by_holder, hit, holders_of, is_refilled};
use super::writes::{Write, write_at};
use crate::analysis::{Guards, Holder, exits};
use crate::facts::code::Code;
use crate::facts::handlers::Handlers;
use crate::facts::hit::Hit;
use crate::facts::logs::is_logged;
use crate::syntax::{Kind, Node, Slot};

/// The names and members that stand for a variable or a field.
fn mentions<'a>(code: Code<'_, 'a>, holder: Holder<'a>) -> Vec<Node<'a>> {
    let program = code.program;
    let is_alike =
        |node: &Node| matches!(node.kind(), Kind::Name | Kind::Member) && node.name() == holder.declared.name();
    let is_it = |node: &Node<'a>| {
        program.own_holders(*node).into_iter().chain(program.holders(*node)).any(|it| it.declared == holder.declared)
    };
    program.nodes().filter(is_alike).filter(|node| !node.is_in_import()).filter(is_it).collect()
}

/// The write that changes what a mention stands for: `a = 1`, `a[k] = 1`, `a.add(k)`.
fn write_through<'a>(code: Code<'_, 'a>, mention: Node<'a>) -> Option<Write<'a>> {
    let writes = mention.upward().skip(1).take(2).filter_map(|outer| write_at(outer, code.catalog));
    writes.into_iter().find(|write| write.container == mention)
}

/// The reads of what a write changes. None if that is not the project's own, so that anything may read it.
pub fn reads_of<'a>(code: Code<'_, 'a>, write: Write<'a>) -> Option<Vec<Node<'a>>> {
    let holders = holders_of(code, write);
    let all = holders.iter().flat_map(|&holder| mentions(code, holder));
    (!holders.is_empty()).then(|| all.filter(|&mention| write_through(code, mention).is_none()).collect())
}

/// The code that runs only if a container has something: `if (watched.has(uri)) ...`, `for (uri of watched) ...`.
fn selected_by(read: Node) -> Vec<Node> {
    let mut selected = Vec::new();
    for inner in read.upward().take_while(|inner| !inner.kind().is_function() && inner.kind() != Kind::Or) {
        let Some(outer) = inner.parent() else { break };
        if inner.slot() == Slot::Condition {
            // After `if (!watched.has(uri)) return;` it is the rest of the block.
            let is_exit = outer.child(Slot::Then).is_some_and(exits);
            selected.extend(outer.later().filter(|_| is_exit).chain([outer]));
        }
        if inner.slot() == Slot::Each || outer.kind() == Kind::And {
            selected.extend(outer.upward().take(2).find(|it| it.is_loop() || it.kind() == Kind::And));
        }
        if outer.kind() == Kind::Call && inner.slot() == Slot::Callee {
            selected.extend(outer.all(Slot::Argument).filter(|it| it.kind().is_function()));
        }
        if inner == inner.statement() {
            break;
        }
    }
    selected
}

/// Python binds a local variable again where other languages assign to it.
fn rebinding<'a>(code: Code<'_, 'a>, name: Node<'a>) -> Option<(Holder<'a>, Write<'a>)> {
    let binding =
        name.parent_as(Slot::Target).filter(|it| it.kind() == Kind::Binding && name.kind() == Kind::Declare)?;
    let declared = code.program.declaration(name).filter(|&first| first != name)?;
    let write = Write { site: name, container: name, key: None, value: binding.child(Slot::Value) };
    Some((Holder { declared, owner: declared.function()? }, write))
}

/// Whether a variable starts as a string, and is then set from a call of an SDK.
fn is_asked_for<'a>(code: Code<'_, 'a>, holder: Holder<'a>, writes: &[Write<'a>]) -> bool {
    let initial = holder.declared.parent().and_then(|binding| binding.child(Slot::Value));
    let mut parts = writes.iter().filter_map(|write| write.value).flat_map(Node::subtree);
    initial.is_some_and(|value| code.program.sources(value).iter().all(|it| it.kind() == Kind::String))
        && parts.any(|part| part.slot() == Slot::Callee && code.program.symbols(part).next().is_some())
}

/// Each hit's code is what the reads select, and its value the first read that a handler makes.
pub fn state<'a>(code: Code<'_, 'a>, guards: &mut Guards<'_, 'a>, handlers: &Handlers<'a>) -> Vec<Hit<'a>> {
    let mut guarded = by_holder(code, all_writes(code).filter(|write| guards.of(write.site).is_some()));
    let mut rebound = BTreeMap::<_, Vec<_>>::new();
    for (holder, write) in code.program.nodes().filter_map(|node| rebinding(code, node)) {
        rebound.entry(holder).or_default().push(write);
    }
    guarded.extend(rebound.into_iter().filter(|(_, writes)| writes.iter().all(|it| guards.of(it.site).is_some())));
    let mut found = Vec::new();
    for (holder, writes) in guarded {
        // A variable that one run of a function sets and reads holds a choice, and no state, unless a legacy peer
        // supplies it and a modern one gets a constant: `folder = "/"; if legacy: folder = first_root(ctx)`.
        let is_local = writes.iter().any(|it| it.site.function() == holder.declared.function());
        let is_choice = is_local && holder.declared.kind() == Kind::Declare && !is_asked_for(code, holder, &writes);
        if is_refilled(code, holder) || is_choice {
            continue;
        }
        let open = mentions(code, holder).into_iter().filter(|&it| it.function().is_some() && guards.of(it).is_none());
        let (changes, reads): (Vec<_>, Vec<_>) = open.partition(|&it| write_through(code, it).is_some());
        let is_initial = |change: &Node| change.function().is_some_and(|it| it.kind() == Kind::Constructor);
        let further: Vec<_> = reads.iter().flat_map(|&read| selected_by(read)).collect();
        let value = reads.iter().copied().find(|&read| handlers.run(read) && !is_logged(code, read));
        if changes.iter().all(is_initial) && !reads.is_empty() {
            found.push(Hit { further, value, ..hit(code, holder.declared, "", &writes) });
        }
    }
    found
}
