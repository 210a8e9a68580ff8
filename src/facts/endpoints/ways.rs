//! Each way by which a request gets to an endpoint, and what it goes through.
//!
//! ```text
//! app.use("/v2", limit, router);                  an outer route; `limit` is middleware
//! router.post("/mcp", needToken, (req, res) => {  the route; `needToken` is middleware
//!   checkHost(req);                               before
//!   return serve(req, res);                       the endpoint
//! });
//! ```

use rustc_hash::FxHashSet;

use super::handovers::serving_uses;
use super::middleware;
use super::route::{Address, Route, makers};
use crate::analysis::{Closures, Following, Reach};
use crate::catalog::Fact;
use crate::facts::code::Code;
use crate::facts::store::Store;
use crate::syntax::{Kind, Node, Slot};

/// How many callers and uses are visited for one endpoint, and how long one way may be.
const MAX_STEPS: usize = 5_000;
const MAX_FUNCTIONS: usize = 100;

#[derive(Clone, Default)]
pub struct Way<'a> {
    /// The statements, tests and wrappers that run ahead of the endpoint.
    pub before: Vec<Node<'a>>,
    /// What routes and routers run ahead of it.
    pub middleware: Vec<Node<'a>>,
    /// The innermost first.
    pub routes: Vec<Route<'a>>,
    /// Each node that the way leads through, from the endpoint outward.
    pub trail: Vec<Node<'a>>,
}

impl<'a> Way<'a> {
    pub fn address(&self) -> Address {
        let Some((first, outer)) = self.routes.split_first() else { return Address::everything() };
        let mut address = first.address.clone();
        // A test of the path sees all of it: `if (path.startsWith("/api")) { if (path === "/api/mcp") ... }`.
        for route in outer.iter().filter(|it| it.node.kind() == Kind::Call || first.node.kind() == Kind::Call) {
            address.path = route.address.path.clone().zip(address.path).map(|(prefix, rest)| prefix + &rest);
        }
        address
    }

    pub fn functions(&self) -> impl Iterator<Item = Node<'a>> {
        self.trail.iter().copied().filter(|node| node.kind().is_function())
    }
}

pub struct Ways<'p, 'a> {
    code: Code<'p, 'a>,
    /// The code that leads to any endpoint. A branch that does so is a way of its own.
    endpoints: Reach<'a>,
    steps: usize,
}

impl<'p, 'a> Ways<'p, 'a> {
    pub fn new(code: Code<'p, 'a>, store: &Store<'a>) -> Self {
        let endpoints = store.nodes(Fact::LEGACY_ENDPOINT).chain(store.nodes(Fact::MODERN_ENDPOINT));
        Self { code, endpoints: code.program.reaching(endpoints, usize::MAX, Closures::Entered), steps: 0 }
    }

    /// The endpoint is code that serves a request, or a handler that is called or mounted elsewhere.
    pub fn to(&mut self, endpoint: Node<'a>) -> Vec<Way<'a>> {
        self.steps = 0;
        let taint = self.code.tracker.follow([endpoint], Following::Derived);
        // A Starlette app is a router too, and may get middleware before it is mounted.
        let middleware = middleware::of(self.code, &taint, &Address { path: None, is_prefix: false }, None);
        let way = Way { middleware, ..Way::default() };
        let uses = serving_uses(self.code, &taint);
        if uses.is_empty() {
            return self.outward(endpoint, way);
        }
        let flows: Vec<_> = uses.iter().map(|&start| taint.flow_to(start)).collect();
        let mut ways = Vec::new();
        for (&start, flow) in uses.iter().zip(&flows) {
            // `guard(handler)` is no way yet, if its result is mounted.
            let goes_on = flows.iter().any(|other| other.last() != Some(&start) && other.contains(&start));
            let found = self.outward(start, with_flow(way.clone(), flow));
            ways.extend(found.into_iter().filter(|way| !goes_on || !way.routes.is_empty()));
        }
        with_new_routes(ways, 0)
    }

    fn outward(&mut self, start: Node<'a>, mut way: Way<'a>) -> Vec<Way<'a>> {
        let code = self.code;
        self.steps += 1;
        if self.steps > MAX_STEPS || way.functions().count() > MAX_FUNCTIONS {
            code.program.note_bound(true);
            return Vec::new();
        }
        for inner in start.upward() {
            if inner.kind().is_function() && way.trail.contains(&inner) {
                return Vec::new();
            }
            way.trail.push(inner);
            if inner.kind().is_function() {
                way.before.extend(inner.all(Slot::Decorator).chain(inner.all(Slot::Parameter)));
                // What stands before a definition does not run before its calls.
                if !is_given_in_place(inner) {
                    return self.via_callers(inner, way);
                }
            }
            let Some(outer) = inner.parent() else { break };
            way.routes.extend(Route::of_choice(code, inner));
            match outer.kind() {
                Kind::Block | Kind::Suite => {
                    let address = way.address();
                    way.before.extend(inner.earlier().filter_map(|statement| self.part_run(statement, &address)));
                }
                Kind::And | Kind::Or => way.before.extend(inner.earlier()),
                Kind::Branch => way.before.extend(outer.child(Slot::Condition).filter(|&it| it != inner)),
                Kind::Match => way.before.extend(outer.child(Slot::Value).filter(|&it| it != inner)),
                Kind::Record => {
                    way.before.extend(outer.children().filter(|&it| it != inner && is_route_option(code, it)))
                }
                Kind::Call => {
                    let others = outer.children().filter(|&it| it != inner);
                    let routes =
                        if inner.slot() == Slot::Argument { Route::all_of_call(code, outer) } else { Vec::new() };
                    if !routes.is_empty() {
                        way.middleware.extend(others.filter(|it| it.slot() == Slot::Argument));
                        return routes.into_iter().flat_map(|route| self.past_route(route, way.clone())).collect();
                    }
                    way.before.extend(others);
                }
                _ => {}
            }
        }
        vec![ended_in(start.root(), way)]
    }

    fn via_callers(&mut self, function: Node<'a>, way: Way<'a>) -> Vec<Way<'a>> {
        let program = self.code.program;
        let mut ways = Vec::new();
        for route in function.all(Slot::Decorator).filter_map(|it| Route::of_call(self.code, it)).collect::<Vec<_>>() {
            ways.extend(self.past_route(route, way.clone()));
        }
        // `app.all("/mcp", makeHandler())` has no name for the function.
        let makers = function.function().into_iter().flat_map(|outer| program.callers(outer));
        let made = makers.filter(|&&call| program.functions(call).any(|it| it == function));
        let mut starts: Vec<_> = program.references(function).iter().chain(made).copied().collect();
        // Of `serve(old, req)` and `serve(modern, req)`, only one passes the handler that is followed.
        let passes_it = |start: &Node<'a>| {
            let call = start.parent_as(Slot::Callee).unwrap_or(*start);
            call.all(Slot::Argument).any(|argument| way.trail.contains(&argument))
        };
        if starts.iter().any(passes_it) {
            starts.retain(passes_it);
        }
        let names: FxHashSet<_> = starts.iter().copied().collect();
        for start in starts {
            // `const serve = isOld ? old : modern; serve(req)` goes through the choice.
            let flow = program.upstream(start).into_iter().filter(|&it| it != start && names.contains(&it));
            let mut way = way.clone();
            way.trail.extend(flow.filter(|it| it.function() == start.function() || it.slot() == Slot::Argument));
            ways.extend(self.outward(start, way));
        }
        if ways.is_empty() && names.is_empty() {
            return vec![ended_in(function.root(), way)];
        }
        with_new_routes(ways, way.routes.len())
    }

    /// Goes on from a route to its router, and to wherever that is mounted or called.
    fn past_route(&mut self, route: Route<'a>, mut way: Way<'a>) -> Vec<Way<'a>> {
        let (code, call) = (self.code, route.node);
        if way.routes.iter().any(|known| known.node == call) {
            return Vec::new();
        }
        way.routes.push(route);
        let made_by = call.receiver().map_or_else(|| takers(code, call), |router| makers(code, router));
        let router = code.tracker.follow(made_by.iter().copied(), Following::Derived);
        way.middleware.extend(middleware::of(code, &router, &way.address(), Some(call)));
        // A router may come with middleware: `Fastify()`, `Starlette(middleware=[...])`.
        way.middleware.extend(std::iter::successors(call.receiver(), |link| link.receiver()).last());
        let has_routes = |part: Node<'a>| code.program.upstream(part.unnamed()).iter().any(|it| it.contains(call));
        let makings = made_by.iter().filter(|maker| maker.kind() == Kind::Call);
        way.middleware.extend(makings.flat_map(|maker| maker.children()).filter(|&part| !has_routes(part)));
        let mut ways = Vec::new();
        for start in serving_uses(code, &router) {
            let found = self.outward(start, with_flow(way.clone(), &router.flow_to(start)));
            let is_call = start.slot() != Slot::Argument && start.slot() != Slot::Value && start.function().is_some();
            ways.extend(found.into_iter().filter(|found| is_call || found.routes.len() > way.routes.len()));
        }
        // `app.register(async (scope) => scope.post("/mcp", serve))`
        for plugin in made_by.iter().filter(|maker| maker.kind() == Kind::Parameter).filter_map(|it| it.parent()) {
            let found = self.outward(plugin, way.clone());
            ways.extend(found.into_iter().filter(|found| found.routes.len() > way.routes.len()));
        }
        if ways.is_empty() {
            // `createServer(guard(app))`
            let wrappers = serving_uses(code, &router).into_iter().filter_map(|it| it.parent_as(Slot::Argument));
            way.before
                .extend(wrappers.filter(|it| it.slot() == Slot::Argument).filter_map(|it| it.child(Slot::Callee)));
            return vec![way];
        }
        with_new_routes(ways, way.routes.len())
    }

    /// The part of an earlier statement that a request for `address` runs, if any.
    fn part_run(&self, statement: Node<'a>, address: &Address) -> Option<Node<'a>> {
        let code = self.code;
        let bound = statement.child(Slot::Value).filter(|_| matches!(statement.kind(), Kind::Binding | Kind::Assign));
        let defines = statement.kind().is_function()
            || statement.kind().is_class()
            || statement.is_in_import()
            || bound.is_some_and(|value| code.program.functions(value).next().is_some())
            || Route::of_call(code, statement).is_some();
        if statement.kind() != Kind::Branch {
            return Some(statement).filter(|_| !defines);
        }
        let route = statement.child(Slot::Then).and_then(|body| Route::of_choice(code, body));
        let is_for_other_path =
            route.is_some_and(|it| *address != Address::everything() && !it.address.covers(address));
        match is_for_other_path || self.endpoints.from(statement).is_some() {
            true => statement.child(Slot::Condition),
            false => Some(statement),
        }
    }
}

/// A route that has no receiver, and the routers that it is given to: `Starlette(routes=[Mount("/mcp", app)])`.
fn takers<'a>(code: Code<'_, 'a>, route: Node<'a>) -> Vec<Node<'a>> {
    let taint = code.tracker.follow([route], Following::Value);
    let options =
        taint.holders().map(|it| it.parent_as(Slot::Value).filter(|it| it.kind() == Kind::Entry).unwrap_or(it));
    options.filter_map(|option| option.parent_as(Slot::Argument)).chain([route]).collect()
}

/// Whether a function is an argument, or an option in one: `app.route({ url, handler: () => ... })`.
fn is_given_in_place(function: Node) -> bool {
    let mut holders =
        function.upward().take_while(|it| *it == function || matches!(it.kind(), Kind::Entry | Kind::Record));
    holders.any(|it| it.slot() == Slot::Argument)
}

/// Whether an entry stands in the options of a route, as `preHandler` does beside `handler`.
fn is_route_option<'a>(code: Code<'_, 'a>, entry: Node<'a>) -> bool {
    entry.parent().and_then(|record| Route::of_call(code, record.parent_as(Slot::Argument)?)).is_some()
}

/// Adds what a handler goes through between its making and its use: `guard` in `const safe = guard(handler)`.
fn with_flow<'a>(mut way: Way<'a>, flow: &[Node<'a>]) -> Way<'a> {
    for &value in flow.iter().rev().skip(1).filter(|value| !value.kind().is_function()) {
        way.trail.push(value);
        let wrapper = value.parent_as(Slot::Argument).filter(|call| flow.contains(call));
        way.before.extend(wrapper.and_then(|call| call.child(Slot::Callee)));
    }
    way
}

fn ended_in<'a>(file: Node<'a>, mut way: Way<'a>) -> Way<'a> {
    if way.routes.is_empty() {
        way.routes.extend(Route::of_file(file));
    }
    way
}

/// Where some uses of a handler are routes, the others are no ways for a request: a stdio loop, or a shutdown hook.
fn with_new_routes(mut ways: Vec<Way>, known: usize) -> Vec<Way> {
    if ways.iter().any(|way| way.routes.len() > known) {
        ways.retain(|way| way.routes.len() > known);
    }
    ways
}
