//! Finds the project's own code on either side of a finding: the wrappers around it, and the handlers behind it.
//!
//! Both count only in files that have no finding of the rule, so that one use is not reported twice over.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::hit::Hit;
use crate::analysis::Closures;
use crate::model::Confidence;
use crate::syntax::{Kind, Node, Slot};

/// The calls that reach one of `findings` through at most `depth` further calls, and the options that they are given.
pub fn callers<'a>(code: Code<'_, 'a>, findings: &[&Hit<'a>], depth: usize) -> Vec<Hit<'a>> {
    let program = code.program;
    let files: FxHashSet<_> = findings.iter().map(|finding| finding.node.file()).collect();
    // A container is used where it is written.
    let sites = |finding: &&'_ Hit<'a>| finding.container.as_ref().map_or(vec![finding.node], |it| it.writes.clone());
    let by_site: FxHashMap<_, _> =
        findings.iter().flat_map(|it| sites(it).into_iter().map(move |site| (site, *it))).collect();
    let mut targets: Vec<_> = by_site.keys().copied().collect();
    targets.sort();
    let reach = program.reaching(targets, depth, Closures::Entered);
    let reached = |function: Node<'a>| by_site.get(&reach.from(function)?).copied();
    let mut found = Vec::new();
    let mut functions: Vec<_> =
        reach.sites().flat_map(Node::upward).filter(|it| it.kind().is_function() || it.kind() == Kind::Class).collect();
    functions.sort();
    functions.dedup();
    let names = functions.into_iter().flat_map(|function| program.references(function));
    let calls: BTreeSet<_> =
        names.filter_map(|name| name.parent()).filter(|outer| outer.kind() == Kind::Call).collect();
    for call in calls.into_iter().filter(|call| !files.contains(&call.file())) {
        // `router.get("/sse", openSse)` runs the handler, though later.
        for handler in call.positional().filter(|argument| matches!(argument.kind(), Kind::Name | Kind::Member)) {
            found.extend(program.functions(handler).find_map(reached).map(|inner| beside(handler, inner)));
        }
        let Some(inner) = program.callees(call).find_map(reached) else { continue };
        found.push(beside(call, inner));
        let options = call.all(Slot::Argument).flat_map(|argument| match argument.kind() {
            Kind::Record => argument.children().collect(),
            _ => vec![argument],
        });
        let is_given = |option: &Node| !matches!(option.unnamed().kind(), Kind::Null | Kind::False);
        let options = options.filter(|option| option.kind() == Kind::Entry).filter(is_given);
        found.extend(options.map(|option| beside(option, inner)));
    }
    found
}

/// The functions that do the work for `findings`.
#[derive(Default)]
pub struct Delegates<'a> {
    /// Those that a finding is given, as `on_sample` in `ClientSession(sampling_callback=on_sample)`.
    pub registered: Vec<Hit<'a>>,
    /// Those that it or they call.
    pub called: Vec<Hit<'a>>,
}

pub fn delegates<'a>(code: Code<'_, 'a>, findings: &[&Hit<'a>]) -> Delegates<'a> {
    let program = code.program;
    let files: FxHashSet<_> = findings.iter().map(|finding| finding.node.file()).collect();
    let is_elsewhere = |function: &Node| {
        !files.contains(&function.file()) && !function.name().is_empty() && function.child(Slot::Body).is_some()
    };
    let (mut found, mut seen) = (Delegates::default(), FxHashSet::default());
    for inner in findings.iter().filter(|inner| inner.callee.is_none()) {
        // A handler stands beside the schema that names its method.
        let selected = inner.extent.parent_as(Slot::Argument).unwrap_or(inner.extent);
        if !seen.insert((selected, inner.package)) {
            continue;
        }
        let given = std::iter::once(selected).chain(selected.positional().last()).flat_map(|value| {
            let members = program.objects(value).filter(|object| object.kind().is_class()).flat_map(Node::children);
            program.functions(value).chain(members.filter(|it| code.catalog.spellings.call_methods.has(it.name())))
        });
        let given: Vec<_> = given.collect();
        found.registered.extend(given.iter().copied().filter(is_elsewhere).map(|function| beside(function, inner)));
        let calls = given
            .iter()
            .chain([&selected])
            .chain(&inner.further)
            .flat_map(|it| it.subtree())
            .filter(|it| it.kind() == Kind::Call);
        for callee in calls.flat_map(|call| program.callees(call)).filter(is_elsewhere) {
            // A handler that hands on to a function of its own name only forwards.
            let is_forwarded = given.iter().any(|it| *it != selected && it.name() == callee.name());
            let list = if is_forwarded { &mut found.registered } else { &mut found.called };
            list.push(beside(callee, inner));
        }
    }
    found
}

fn beside<'a>(node: Node<'a>, inner: &Hit<'a>) -> Hit<'a> {
    Hit {
        callee: Some(Box::new(inner.clone())),
        detail: inner.name().to_owned(),
        package: inner.package,
        confidence: Confidence::Medium,
        ..Hit::new(node)
    }
}
