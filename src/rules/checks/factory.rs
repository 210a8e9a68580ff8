//! Finds the state that a per-session factory makes, and that each 2026-07-28 request therefore gets anew.

use rustc_hash::FxHashSet;

use super::state::{CALL_DEPTH, all_writes, by_holder, hit, is_refilled};
use crate::resolve::Holder;
use crate::rules::search::Search;
use crate::rules::{Hit, Matcher};
use crate::syntax::{Kind, Node, Slot};

/// What a per-session factory makes, and code that runs later changes.
pub fn state<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>, factories: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let program = search.program;
    let starts: Vec<_> =
        factories.iter().filter_map(|factory| factory.value).flat_map(|given| program.functions(given)).collect();
    let mut making: FxHashSet<_> = starts.iter().copied().collect();
    for _ in 0..CALL_DEPTH {
        let own_code = making
            .iter()
            .flat_map(|&function| function.subtree().filter(move |node| node.function() == Some(function)));
        let callees: Vec<_> =
            own_code.filter(|node| node.kind() == Kind::Call).flat_map(|call| program.callees(call)).collect();
        making.extend(callees.into_iter().filter(|callee| callee.kind().is_function()));
    }
    let is_made = |node: Node<'a>| node.function().is_some_and(|function| making.contains(&function));
    let is_fresh = |holder: &Holder<'a>| {
        if !holder.owner.kind().is_class() {
            let is_local =
                holder.declared.kind() == Kind::Declare && holder.declared.statement().kind() == Kind::Binding;
            return is_local
                && holder
                    .declared
                    .function()
                    .is_some_and(|function| making.contains(&function) && makes_server(function, &starts, search));
        }
        let annotation =
            holder.declared.parent().and_then(|binding| binding.child(Slot::Type)).map(Node::code).unwrap_or_default();
        let values: Vec<_> = program.settings(*holder).into_iter().filter(|setting| is_made(setting.site)).collect();
        let is_defaulted = |call: Node<'a>| {
            call.head_name() == "default"
                && call.receiver().is_some_and(|class| program.objects(class).any(|it| it == holder.owner))
        };
        let is_new = if values.is_empty() {
            making.iter().flat_map(|function| function.subtree()).any(is_defaulted)
        } else {
            values.iter().any(|setting| program.sources(setting.value).into_iter().all(is_made))
        };
        is_new && search.catalog.spellings.cell_types.iter().any(|cell| annotation.contains(cell))
    };
    let later = all_writes(search).filter(|write| !is_made(write.site));
    let changed =
        by_holder(search, later).into_iter().filter(|(holder, _)| is_fresh(holder) && !is_refilled(search, *holder));
    let package = factories.first().and_then(|factory| factory.package);
    changed
        .filter_map(|(holder, writes)| Some(Hit { package, ..hit(matcher, search, holder.declared, "", &writes)? }))
        .collect()
}

/// Whether a function is a factory, or returns what one returns.
fn makes_server<'a>(function: Node<'a>, factories: &[Node<'a>], search: &Search<'_, 'a>) -> bool {
    let results = |function: Node<'a>| search.program.results(function).collect::<Vec<_>>();
    let own = results(function);
    factories.iter().any(|&factory| factory == function || results(factory).iter().any(|symbol| own.contains(symbol)))
}
