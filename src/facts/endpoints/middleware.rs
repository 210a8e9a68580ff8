//! What a router runs for a request before the route that takes it.
//!
//! ```text
//! app.use(express.json());             runs
//! app.use("/admin", needAdmin);        does not: it is another path's
//! other.use(needToken);                does not: it is another router's
//! app.post("/mcp", serve);             the route
//! app.use(logErrors);                  does not: it comes later
//! ```

use rustc_hash::FxHashSet;

use super::route::{Address, Route, makers};
use crate::analysis::{Following, Taint};
use crate::facts::code::Code;
use crate::syntax::{Kind, Node, Slot};

/// The middleware that the router with this taint runs for `address`. `route` is its own route for that.
pub fn of<'a>(code: Code<'_, 'a>, router: &Taint<'a>, address: &Address, route: Option<Node<'a>>) -> Vec<Node<'a>> {
    let mut found = Vec::new();
    collect(code, router, address, route, &mut FxHashSet::default(), &mut found);
    found
}

fn collect<'a>(
    code: Code<'_, 'a>,
    router: &Taint<'a>,
    address: &Address,
    own: Option<Node<'a>>,
    seen: &mut FxHashSet<Node<'a>>,
    found: &mut Vec<Node<'a>>,
) {
    let names = &code.catalog.spellings;
    for method in router.nodes().filter_map(|read| read.parent_as(Slot::Object)) {
        let call = method.parent_as(Slot::Callee).unwrap_or(method);
        if Some(call) == own || !seen.insert(call) {
            continue;
        }
        let is_hook = names.hooks.has(method.name());
        // `@app.middleware("http")`
        if let Some(function) = call.parent_as(Slot::Decorator) {
            found.extend(is_hook.then_some(function));
            continue;
        }
        // Two routes whose paths are not known are for one path only if they say it alike.
        let written = |call: Node<'a>| call.positional().next().map(Node::text);
        let applies = |route: &Route<'a>| match route.address.path.is_none() && !route.address.is_prefix {
            true => own.is_some_and(|own| written(own) == written(call)),
            false => route.address.covers(address),
        };
        let Some(route) = Route::all_of_call(code, call).into_iter().find(|it| it.takes_post(code) && applies(it))
        else {
            continue;
        };
        let misses = |own| match names.layers.has(method.name()) {
            true => runs_before(code, call, own),
            false => !is_hook && runs_before(code, own, call),
        };
        if own.is_some_and(misses) {
            continue;
        }
        for argument in call.all(Slot::Argument).filter(|&argument| !is_plugin(code, argument)) {
            let inner = code.tracker.follow(makers(code, argument), Following::Value);
            let count = seen.len();
            if let Some(rest) = route.address.rest_of(address).filter(|_| has_routes(code, &inner)) {
                collect(code, &inner, &rest, None, seen, found);
            }
            if seen.len() == count {
                found.push(argument);
            }
        }
    }
}

fn has_routes<'a>(code: Code<'_, 'a>, value: &Taint<'a>) -> bool {
    let mut calls = value.nodes().filter_map(Node::method_call);
    calls.any(|call| Route::of_call(code, call).is_some())
}

/// Whether a function gets a router of its own, as in `app.register(async (scope) => scope.all("/old", serve))`.
fn is_plugin<'a>(code: Code<'_, 'a>, argument: Node<'a>) -> bool {
    let mut parameters = code.program.functions(argument).filter_map(|function| function.child(Slot::Parameter));
    argument.kind() != Kind::Call && parameters.any(|it| has_routes(code, &code.tracker.follow([it], Following::Value)))
}

/// Whether one call surely runs before another, also where each stands in a helper.
pub fn runs_before<'a>(code: Code<'_, 'a>, first: Node<'a>, second: Node<'a>) -> bool {
    let stack = |call: Node<'a>| {
        let mut calls = vec![call];
        while let Some(function) = calls.last().and_then(|call| call.function())
            && let &[caller] = code.program.callers(function)
            && !calls.contains(&caller)
        {
            calls.push(caller);
        }
        calls
    };
    let (firsts, seconds) = (stack(first), stack(second));
    let mut pairs = firsts.iter().flat_map(|a| seconds.iter().map(move |b| (a, b)));
    let together = pairs.find(|(a, b)| a.function() == b.function() && a.file() == b.file());
    // In `app.use(a).use(b)` both calls start at `app`, and the first ends first.
    together.is_some_and(|(a, b)| a.span().end < b.span().end)
}
