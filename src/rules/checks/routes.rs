//! Finds the routes that answer `GET`, in any of the shapes that web frameworks give them.

use crate::rules::search::Search;
use crate::rules::{Hit, Matcher};
use crate::syntax::{Kind, Node, Slot};

/// `methods` are the places that name the method as a value. Each hit's extent is the route's handler.
pub fn for_get<'a>(matcher: &'static Matcher, search: &Search<'_, 'a>, methods: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let (program, spellings) = (search.program, &search.catalog.spellings);
    let decorated = |call: Node<'a>| call.parent_as(Slot::Decorator);
    let is_handler = |argument: &Node<'a>| program.functions(*argument).next().is_some();
    let named = |node: Node<'a>| match node.kind() {
        Kind::Call if spellings.get_routes.has(node.head_name()) => {
            Some((node, decorated(node).or_else(|| node.positional().filter(is_handler).last())?))
        }
        Kind::Name | Kind::Member if node.slot() == Slot::Decorator && spellings.get_routes.has(node.name()) => {
            Some((node, node.parent()?))
        }
        Kind::Function if spellings.get_handlers.has(node.name()) => Some((node, node)),
        Kind::Declare if spellings.get_handlers.has(node.name()) => Some((node, node.parent()?.child(Slot::Value)?)),
        _ => None,
    };
    let valued = |method: &&Hit<'a>| {
        if method.extent != method.node {
            return Some((method.node, method.extent));
        }
        let call = method.node.upward().take(5).find(|outer| outer.kind() == Kind::Call)?;
        Some((method.node, decorated(call).unwrap_or(call)))
    };
    let nodes = program.nodes();
    let routes = nodes.filter_map(named).chain(methods.iter().filter_map(valued));
    let has_path = |&(node, _): &(Node<'a>, Node<'a>)| {
        let calls = node.upward().take(6).filter(|outer| outer.kind() == Kind::Call);
        let mut paths = calls.filter_map(|call| call.positional().next()).flat_map(|path| program.sources(path));
        matcher.contains.is_empty() || paths.any(|path| matcher.contains.iter().any(|end| path.name().ends_with(end)))
    };
    routes
        .filter(has_path)
        .filter_map(|(node, extent)| Some(Hit { extent, ..search.unresolved(node, matcher)? }))
        .collect()
}
