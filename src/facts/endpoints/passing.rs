//! Which of some places a request runs on its way, and which tests turn it aside.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::route::{Route, path_in};
use super::ways::Way;
use crate::analysis::{Closures, Guards, Reach, Signs};
use crate::catalog::Fact;
use crate::facts::code::Code;
use crate::facts::eras;
use crate::facts::store::Store;
use crate::syntax::{Kind, Node, Slot};

/// Some places, such as the token checks, with the code that leads to them.
pub struct Targets<'p, 'a> {
    code: Code<'p, 'a>,
    nodes: FxHashSet<Node<'a>>,
    reach: Reach<'a>,
}

impl<'p, 'a> Targets<'p, 'a> {
    pub fn new(code: Code<'p, 'a>, nodes: impl IntoIterator<Item = Node<'a>>) -> Self {
        let nodes: BTreeSet<_> = nodes.into_iter().collect();
        let reach = code.program.reaching(nodes.iter().copied(), usize::MAX, Closures::UnlessRegistered);
        Self { code, nodes: nodes.into_iter().collect(), reach }
    }

    /// Those that some code runs. Nothing is reached through a place that `is_skipped`.
    pub fn run_by(&self, parts: &[Node<'a>], mut is_skipped: impl FnMut(Node<'a>) -> bool) -> BTreeSet<Node<'a>> {
        let program = self.code.program;
        let classes = |node| program.objects(node).filter(|object| object.kind() == Kind::Class);
        // `...checks`, and `Middleware(NeedToken)`
        let is_item = |node: &Node| matches!(node.slot(), Slot::Argument | Slot::Item | Slot::Value | Slot::Callee);
        let names = parts.iter().flat_map(|part| part.subtree()).filter(|it| it.kind() == Kind::Name && is_item(it));
        let mut pending: Vec<_> = names.flat_map(classes).collect();
        for &part in parts {
            let value = part.child(Slot::Value).filter(|_| matches!(part.kind(), Kind::Spread | Kind::Entry));
            let lists = program.sources(value.unwrap_or(part)).into_iter().filter(|it| it.kind() == Kind::List);
            pending.extend(lists.chain(program.functions(part)).chain([part]));
        }
        let (mut found, mut seen) = (BTreeSet::new(), FxHashSet::default());
        while let Some(part) = pending.pop() {
            for site in self.reach.sites_in(part).filter(|&site| seen.insert(site) && !is_skipped(site)) {
                if self.nodes.contains(&site) {
                    found.insert(site);
                } else {
                    pending.extend(program.functions(site).chain(classes(site)));
                }
            }
        }
        found
    }

    pub fn on(&self, way: &Way<'a>, is_skipped: impl FnMut(Node<'a>) -> bool) -> BTreeSet<Node<'a>> {
        self.run_by(&[&way.before[..], &way.middleware].concat(), is_skipped)
    }
}

/// What shows that a request is no POST: a route or a test for `GET` or `DELETE`.
pub fn verb_signs<'a>(code: Code<'_, 'a>) -> Signs<'a> {
    let mut signs = Signs::default();
    for node in code.program.nodes() {
        match (node.kind(), node.name()) {
            (Kind::String, "GET" | "DELETE") => drop(signs.values.insert(node)),
            (Kind::String, "POST") => drop(signs.other_values.insert(node)),
            (Kind::Function, "GET" | "DELETE") => drop(signs.handlers.insert(node, node)),
            (Kind::Call, _) if code.catalog.spellings.bodiless_routes.has(node.head_name()) => {
                signs.handlers.extend(Route::of_call(code, node).map(|_| (node, node)));
            }
            _ => {}
        }
    }
    signs
}

pub fn takes_post<'a>(code: Code<'_, 'a>, way: &Way<'a>, verbs: &Guards<'_, 'a>) -> bool {
    way.routes.iter().all(|route| route.takes_post(code)) && verbs.along(&way.trail).is_none()
}

/// What shows that a request is no 2026-07-28 one, added to `signs`.
pub fn with_hints<'a>(store: &Store<'a>, mut signs: Signs<'a>) -> Signs<'a> {
    signs.tests.extend(eras::tests(store, &[Fact::LEGACY_HINT]));
    signs.other_tests.extend(eras::tests(store, &[Fact::MODERN_HINT]));
    signs.values.extend(store.nodes(Fact::LEGACY_HINT));
    signs.other_values.extend(store.nodes(Fact::MODERN_HINT));
    signs
}

/// The paths that code may compare a request's path with.
pub fn tested_paths<'a>(code: Code<'_, 'a>) -> Vec<(Node<'a>, String)> {
    let is_tested = |node: &Node<'a>| {
        node.kind() == Kind::String && node.name().starts_with('/')
            || node.parent().is_some_and(|test| code.catalog.idioms.prefix_tests.has_method(test))
            || node.slot() == Slot::Right
    };
    let paths = code.program.nodes().filter(is_tested).filter_map(|node| Some((node, path_in(code, node)?)));
    paths
        .map(|(node, path)| (node, path.trim_end_matches(['/', '*']).to_owned()))
        .filter(|(_, path)| !path.is_empty())
        .collect()
}

/// What shows that a request is for another path than the way's, added to `signs`.
pub fn with_paths<'a>(paths: &[(Node<'a>, String)], way: &Way<'a>, mut signs: Signs<'a>) -> Signs<'a> {
    let Some(own) = way.address().path.filter(|own| !own.is_empty() && !own.contains([':', '{'])) else { return signs };
    if way.routes.iter().any(|route| route.node.kind() == Kind::Module) {
        return signs;
    }
    for (node, path) in paths {
        // A router sees its own part of the path, and a proxy may add to it.
        let is_own = own.ends_with(path) || path.ends_with(&own) || node.slot() != Slot::Right && own.contains(path);
        if is_own { &mut signs.other_values } else { &mut signs.values }.insert(*node);
    }
    signs
}
