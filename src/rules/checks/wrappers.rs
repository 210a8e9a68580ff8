//! Finds the project's own code on either side of a use: the wrappers around it, and the handlers behind it.

use rustc_hash::FxHashSet;

use crate::rules::search::Search;
use crate::rules::words::has_word;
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
        Some(behind(node, inner, matcher))
    };
    program.calls().filter(|call| !files.contains(&call.file())).filter_map(wrapper).collect()
}

/// The functions that do the work for one of `uses`, in files that have none of their own: a callback that the use is
/// given, or a function that it calls and whose name says so.
pub fn delegates<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>, uses: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let program = search.program;
    let files: FxHashSet<_> = uses.iter().map(|found| found.node.file()).collect();
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for inner in uses.iter().filter(|inner| inner.callee.is_none()) {
        // A handler stands beside the schema that names its method.
        let code = inner.extent.parent_as(Slot::Argument).unwrap_or(inner.extent);
        if !seen.insert((code, inner.package)) {
            continue;
        }
        let given = std::iter::once(code).chain(code.positional().last()).flat_map(|value| {
            let members = program.objects(value).filter(|object| object.kind().is_class()).flat_map(Node::children);
            program.functions(value).chain(members.filter(|it| search.catalog.spellings.call_methods.has(it.name())))
        });
        let given: Vec<_> = given.collect();
        let calls =
            given.iter().chain([&code]).flat_map(|code| code.subtree()).filter(|node| node.kind() == Kind::Call);
        let is_named = |callee: &Node| {
            has_word(callee.name(), &matcher.words) || given.iter().any(|it| *it != code && it.name() == callee.name())
        };
        let functions = calls.flat_map(|call| program.callees(call)).filter(is_named).chain(given.iter().copied());
        let is_elsewhere = |function: &Node| {
            !files.contains(&function.file()) && !function.name().is_empty() && function.child(Slot::Body).is_some()
        };
        found.extend(functions.filter(is_elsewhere).map(|function| behind(function, inner, matcher)));
    }
    found
}

fn behind<'a>(node: Node<'a>, inner: &Hit<'a>, matcher: &'static Matcher) -> Hit<'a> {
    let callee = Some(Box::new(inner.clone()));
    Hit {
        callee,
        detail: inner.name().to_owned(),
        package: inner.package,
        confidence: Confidence::Medium,
        ..Hit::new(node, matcher)
    }
}
