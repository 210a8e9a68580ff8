//! Finds the state that lives in one process, and that a second replica would lack.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::calls::Calls;
use super::holders::{all_writes, by_holder, hit, is_refilled};
use crate::analysis::Holder;
use crate::facts::code::Code;
use crate::facts::handlers::Handlers;
use crate::facts::hit::Hit;
use crate::syntax::{Kind, Node, Slot};

/// Variables and shared fields that one handler changes and another reads.
pub fn state<'a>(code: Code<'_, 'a>, handlers: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    if handlers.is_empty() {
        return Vec::new();
    }
    let program = code.program;
    let calls = Calls::new(code, handlers);
    let handler_classes: FxHashSet<_> = handlers
        .iter()
        .filter_map(|handler| handler.extent.class())
        .flat_map(|block| block.all(Slot::Target).flat_map(|target| program.objects(target)).chain([block]))
        .collect();
    let is_shared =
        |holder: &Holder<'a>| holder.owner.kind() == Kind::Module || handler_classes.contains(&holder.owner);
    let handling = Handlers::new(code, handlers);
    let writes = all_writes(code).filter(|write| handling.run(write.site));
    let mut changed = by_holder(code, writes);
    changed.retain(|holder, _| is_shared(holder) && !is_refilled(code, *holder));
    if changed.is_empty() {
        return Vec::new();
    }
    let names: FxHashSet<_> = changed.keys().map(|holder| holder.declared.name()).collect();
    let mut mentions = BTreeMap::<_, Vec<_>>::new();
    for node in program.nodes() {
        if matches!(node.kind(), Kind::Name | Kind::Member) && names.contains(node.name()) {
            program.holders(node).into_iter().for_each(|holder| mentions.entry(holder).or_default().push(node));
        }
    }
    let found = changed.into_iter().filter_map(|(holder, writes)| {
        let is_read = |mention: &&Node<'a>| writes.iter().all(|write| !write.container.contains(**mention));
        let reads: Vec<_> = mentions.get(&holder)?.iter().filter(is_read).copied().collect();
        calls.pass_on(&writes, &reads).then(|| hit(code, holder.declared, "", &writes))
    });
    found.collect()
}
