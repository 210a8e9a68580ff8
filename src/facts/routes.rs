//! Finds the routes that answer `GET`, in any of the shapes that web frameworks give them.
//!
//! ```text
//! app.get("/mcp", stream)      @app.route("/mcp", methods=["GET"])      export function GET(request) {}
//! { GET: stream }              if (req.method !== "GET") return;        (&Method::GET, "/mcp") => stream()
//! ```

use super::code::Code;
use super::hit::Hit;
use crate::syntax::{Kind, Node, Slot};

/// `verbs` are the places that name the verb as a value. Each hit's extent is the handler, and its value the path.
pub fn for_get<'a>(code: Code<'_, 'a>, verbs: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let named =
        code.program.nodes().filter_map(|node| Some(Hit { extent: named_handler(code, node)?, ..Hit::new(node) }));
    let valued = verbs.iter().filter_map(|verb| {
        let mut hit = (*verb).clone();
        // `{ method: "GET", path: "/mcp", handler: stream }`
        let row = verb.node.upward().take(4).find(|outer| outer.kind() == Kind::Record && outer.slot() == Slot::Item);
        if let Some(row) = row.filter(|_| hit.extent == hit.node) {
            hit.extent = row;
        } else if hit.extent == hit.node {
            let call = verb.node.upward().take(5).find(|outer| outer.kind() == Kind::Call)?;
            hit.extent = call.parent_as(Slot::Decorator).unwrap_or(call);
        }
        Some(hit)
    });
    let with_path = |mut hit: Hit<'a>| {
        let given =
            hit.extent.all(Slot::Argument).chain(hit.extent.all(Slot::Item)).map(Node::unnamed).chain([hit.extent]);
        hit.further.extend(given.flat_map(|handler| code.program.functions(handler)));
        Hit { value: path(code, hit.node), positions: None, ..hit }
    };
    named.chain(valued).map(with_path).collect()
}

/// The handler, where the verb is the name of a call, a decorator, a function or a key.
fn named_handler<'a>(code: Code<'_, 'a>, node: Node<'a>) -> Option<Node<'a>> {
    let (program, spellings) = (code.program, &code.catalog.spellings);
    let is_function = |value: &Node<'a>| program.functions(*value).next().is_some();
    match node.kind() {
        Kind::Call if spellings.get_routes.has(node.head_name()) => {
            let handler = node.parent_as(Slot::Decorator).or_else(|| node.positional().filter(is_function).last())?;
            // `cache.get(key, make)` is a lookup, unless it is given a path.
            let is_own = !program.targets(node).is_empty()
                || node.positional().count() > 1 && node != node.statement() && node.slot() == Slot::Value;
            (!is_own || node.positional().next().is_some_and(|first| is_path(code, first))).then_some(handler)
        }
        Kind::Name | Kind::Member if node.slot() == Slot::Decorator && spellings.get_routes.has(node.name()) => {
            node.parent()
        }
        Kind::Function if spellings.get_handlers.has(node.name()) => Some(node),
        Kind::Declare if spellings.get_handlers.has(node.name()) => node.parent()?.child(Slot::Value),
        Kind::Entry if spellings.get_handlers.has(node.name()) && node.child(Slot::Key).is_none() => {
            node.child(Slot::Value).filter(|value| is_function(value) && value.name() != node.name())
        }
        _ => None,
    }
}

fn is_path<'a>(code: Code<'_, 'a>, value: Node<'a>) -> bool {
    code.program.sources(value).iter().any(|source| source.kind() == Kind::String && source.name().starts_with('/'))
}

/// The first argument of a call around the verb, or what is matched together with it.
fn path<'a>(code: Code<'_, 'a>, verb: Node<'a>) -> Option<Node<'a>> {
    let beside = |outer: Node<'a>| match outer.kind() {
        Kind::Call => Vec::from_iter(outer.positional().next()),
        Kind::List | Kind::Or => outer.children().collect(),
        Kind::Record => outer.children().map(Node::unnamed).collect(),
        Kind::And => outer.children().flat_map(Node::children).collect(),
        _ => Vec::new(),
    };
    verb.upward().take(6).flat_map(beside).find(|&value| is_path(code, value))
}
