//! Finds the state that lives in one process, and that a second replica would lack.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::holders::{all_writes, by_holder, hit, is_refilled};
use super::writes::Write;
use crate::analysis::{Closures, Holder};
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
    let starts: Vec<_> = handlers.iter().map(|handler| handler.extent).collect();
    let by_function = RefCell::new(FxHashMap::default());
    let handlers_of = |node: Node<'a>| {
        let reaching = |site: Node<'a>| {
            let reach = program.reaching([site], usize::MAX, Closures::Entered);
            (0..starts.len()).filter(|&at| reach.from(starts[at]).is_some()).collect::<Vec<_>>()
        };
        // A handler may be one arm of a function, and then its place in there matters.
        match node
            .function()
            .filter(|&function| starts.iter().all(|&start| !function.contains(start) || start == function))
        {
            Some(function) => by_function.borrow_mut().entry(function).or_insert_with(|| reaching(node)).clone(),
            None => reaching(node),
        }
    };
    let handler_classes: FxHashSet<_> = starts
        .iter()
        .filter_map(|handler| handler.class())
        .flat_map(|block| block.all(Slot::Target).flat_map(|target| program.objects(target)).chain([block]))
        .collect();
    let is_shared =
        |holder: &Holder<'a>| holder.owner.kind() == Kind::Module || handler_classes.contains(&holder.owner);
    let handling = Handlers::new(code, handlers);
    let writes = all_writes(code).filter(|write| handling.run(write.site));
    let mut changed = by_holder(code, writes);
    changed.retain(|holder, _| is_shared(holder) && !is_refilled(code, *holder));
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
        // A function that looks before it writes fills a cache, which another replica fills as well.
        let is_blind = |write: &&Write<'a>| {
            let adds = write.site.kind() != Kind::Call || write.key.is_some();
            adds && !is_reloaded(write.site)
                && reads.iter().all(|read| read.function() != write.site.function() || *read > write.site)
        };
        let writers: Vec<_> = writes.iter().filter(is_blind).flat_map(|write| handlers_of(write.site)).collect();
        // One handler may serve several tools, each in a branch of its own.
        let branch =
            |node: Node<'a>| node.upward().find(|outer| outer.slot() == Slot::Then || outer.kind() == Kind::Arm);
        let is_apart =
            |read: Node<'a>| writes.iter().all(|write| branch(write.site).is_some_and(|branch| !branch.contains(read)));
        let is_read_elsewhere = reads
            .iter()
            .any(|&read| handlers_of(read).iter().any(|reader| !writers.contains(reader) || is_apart(read)));
        (!writers.is_empty() && is_read_elsewhere).then(|| hit(code, holder.declared, "", &writes))
    });
    found.collect()
}

/// Whether a write stands under a test such as `stamp != seen` that its branch then settles with `seen = stamp`.
fn is_reloaded(site: Node) -> bool {
    let Some(branch) = site.upward().take(6).find(|outer| outer.slot() == Slot::Then) else { return false };
    let tests = branch.parent().and_then(|choice| choice.child(Slot::Condition)).into_iter().flat_map(Node::subtree);
    let compared: Vec<_> =
        tests.filter(|test| matches!(test.kind(), Kind::Compare(_))).flat_map(Node::children).map(Node::text).collect();
    let assigned = branch.subtree().filter(|node| node.kind() == Kind::Assign).filter_map(|it| it.child(Slot::Target));
    assigned.into_iter().any(|target| compared.contains(&target.text()))
}
