//! Finds the factories that hand out one server again and again.
//!
//! ```text
//! createMcpHandler(() => server)            createMcpHandler(() => (server ??= build()))
//! ```

use super::lasting::Lasting;
use crate::facts::code::Code;
use crate::facts::hit::Hit;
use crate::syntax::{Kind, Node, Slot};

/// `servers` are the places that make one. Each hit is the expression that a factory returns.
pub fn servers<'a>(code: Code<'_, 'a>, factories: &[&Hit<'a>], servers: &[&Hit<'a>]) -> Vec<Hit<'a>> {
    let mut found = Vec::new();
    for factory in factories.iter().filter(|factory| !is_made_for_one_request(factory.node)) {
        for function in factory.value.into_iter().flat_map(|given| code.program.functions(given)) {
            let shared = results(function).filter(|&result| is_shared(code, function, result, servers));
            found.extend(shared.map(|result| Hit { package: factory.package, ..Hit::new(result) }));
        }
    }
    found
}

fn results(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let returns =
        function.subtree().filter(move |node| node.kind() == Kind::Return && node.function() == Some(function));
    let body = function.child(Slot::Body).filter(|body| !matches!(body.kind(), Kind::Block | Kind::Suite));
    returns.filter_map(|it| it.child(Slot::Value)).chain(body)
}

/// Whether the function that makes an entry point also hands it the request that it was given.
fn is_made_for_one_request(entry: Node) -> bool {
    let Some(function) = entry.function() else { return false };
    let request = function.child(Slot::Parameter).and_then(|first| first.child(Slot::Target)).map(Node::name);
    let variable = entry.statement().child(Slot::Target).map(Node::name);
    let is_entry = |part: Node| part == entry || part.kind() == Kind::Name && Some(part.name()) == variable;
    function.subtree().filter(|node| node.kind() == Kind::Call && node.function() == Some(function)).any(|call| {
        let given = call.positional().next().into_iter().flat_map(Node::subtree);
        call.all(Slot::Callee).flat_map(Node::subtree).any(is_entry)
            && given.map(Node::name).any(|it| Some(it) == request)
    })
}

fn is_shared<'a>(code: Code<'_, 'a>, factory: Node<'a>, result: Node<'a>, servers: &[&Hit<'a>]) -> bool {
    let program = code.program;
    let mut making = program.reached_from([factory]);
    let calls: Vec<_> = making.iter().flat_map(|it| it.subtree()).filter(|node| node.kind() == Kind::Call).collect();
    making.extend(calls.iter().flat_map(|&call| program.targets(call)));
    // `new Desk()` also runs the `server = build()` among the fields of its class.
    let classes: Vec<_> = calls.iter().flat_map(|&call| program.constructed(call)).collect();
    let fields = classes.iter().flat_map(|class| class.children()).filter(|member| member.kind() == Kind::Binding);
    making.extend(program.reached_from(fields));
    let is_by_factory = |node: Node<'a>| match node.function() {
        Some(function) => making.contains(&function),
        None => node.class().is_some_and(|class| classes.contains(&class)),
    };

    let upstream = program.upstream(result);
    let mut lasting = Lasting::new(code, &making);
    if upstream.iter().any(|&node| lasting.is_kept(node)) {
        return true;
    }
    // What is looked up, as in a request's own storage, may have been made for that request.
    let owners = upstream.iter().filter_map(|node| node.child(Slot::Object)).flat_map(|owner| program.upstream(owner));
    let is_lookup = |node: Node| node.kind() == Kind::Call && code.catalog.idioms.lookups.has_method(node);
    let made: Vec<_> =
        servers.iter().map(|it| it.node).filter(|it| it.kind() == Kind::Call && upstream.contains(it)).collect();
    !made.is_empty() && !made.into_iter().any(is_by_factory) && !upstream.iter().copied().chain(owners).any(is_lookup)
}
