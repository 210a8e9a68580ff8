//! Finds calls of the project's own wrappers around a use.

use rustc_hash::FxHashSet;

use crate::rules::position::has_word;
use crate::rules::search::Search;
use crate::rules::{Confidence, Hit, Matcher};
use crate::syntax::{Kind, Node, Slot};

const CALL_DEPTH: usize = 3;

/// Calls that name the feature and reach one of `uses`, in files that have none of their own.
pub fn calls<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>, uses: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    if uses.is_empty() {
        return Vec::new();
    }
    let program = search.program;
    let files: FxHashSet<_> = uses.iter().map(|found| found.node.file()).collect();
    let reach = program.reaching(uses.iter().map(|found| found.node), matcher.depth.unwrap_or(CALL_DEPTH));
    let wrapper = |call: Node<'a>| {
        let target = program.callees(call).find_map(|callee| reach.from(callee))?;
        let owner = call.receiver().filter(|owner| {
            program.objects(*owner).any(|object| object.kind() == Kind::Module) || owner.kind() == Kind::Call
        });
        let is_named = [Some(call), owner].into_iter().flatten().any(|part| has_word(part.head_name(), &matcher.words));
        let options = call.all(Slot::Argument).flat_map(|argument| {
            if argument.kind() == Kind::Record { argument.children().collect() } else { vec![argument] }
        });
        let is_given = |option: &Node| !matches!(option.unnamed().kind(), Kind::Null | Kind::False);
        let mut named_options =
            options.filter(|option| option.kind() == Kind::Entry && has_word(option.name(), &matcher.needs));
        let node = if is_named { call } else { named_options.find(is_given)? };
        let inner = uses[uses.binary_search_by_key(&target, |found| found.node).ok()?];
        let callee = Some(Box::new(inner.clone()));
        Some(Hit { callee, package: inner.package, confidence: Confidence::Medium, ..Hit::new(node, matcher) })
    };
    let other_files = program.roots().iter().filter(|root| !files.contains(&root.file()));
    other_files.flat_map(|root| root.subtree()).filter(|node| node.kind() == Kind::Call).filter_map(wrapper).collect()
}
