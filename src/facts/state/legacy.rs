//! Finds the state that is set only for legacy peers, and read for all.
//!
//! ```text
//! if (era === "legacy") server.oninitialized = async () => { folder = await firstRoot() };
//! server.registerTool("read", {}, () => readBelow(folder));          a new client gets the initial value
//! ```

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
    let is_it =
        |node: &Node<'a>| program.own_holders(*node).contains(&holder) || program.holders(*node).contains(&holder);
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

/// Each hit's code is what the reads select, and its value the first read that a handler makes.
pub fn state<'a>(code: Code<'_, 'a>, guards: &mut Guards<'_, 'a>, handlers: &Handlers<'a>) -> Vec<Hit<'a>> {
    let guarded: Vec<_> = all_writes(code).filter(|write| guards.of(write.site).is_some()).collect();
    let mut found = Vec::new();
    for (holder, writes) in by_holder(code, guarded.into_iter()) {
        // A variable that one run of a function sets and reads holds a choice, and no state.
        let is_local = writes.iter().any(|it| it.site.function() == holder.declared.function());
        if is_refilled(code, holder) || is_local && holder.declared.kind() == Kind::Declare {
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
