//! Whether a setting, such as a CORS list, applies to the requests of an endpoint.
//!
//! Both are followed outward, through the functions and variables that hold them, to where they are put into an app:
//!
//! ```text
//! app.post("/mcp", handle)             the endpoint
//! app.use(cors(options))               applies: the same app
//! app.use("/assets", cors(options))    does not: another path
//! createServer(thumbnails)             does not: another server
//! ```

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::analysis::Program;
use crate::catalog::Catalog;
use crate::catalog::words::has_word;
use crate::model::Confidence;
use crate::syntax::{Comparison, Kind, Node, Slot};

pub struct Endpoint<'p, 'a> {
    program: &'p Program<'a>,
    /// The endpoint itself, and the names of the functions and variables that lead to it.
    sites: BTreeSet<Node<'a>>,
    /// The paths under which those are routed.
    paths: Vec<&'a str>,
}

/// Where one use of a setting leads.
enum Lead<'a> {
    Endpoint,
    Elsewhere,
    Unknown,
    Through(Vec<Node<'a>>),
}

impl<'p, 'a> Endpoint<'p, 'a> {
    pub fn new(program: &'p Program<'a>, nodes: impl Iterator<Item = Node<'a>>) -> Self {
        let mut endpoint = Self { program, sites: BTreeSet::new(), paths: Vec::new() };
        let (mut pending, mut seen) = (Vec::from_iter(nodes), FxHashSet::default());
        while let Some(site) = pending.pop() {
            if !endpoint.sites.insert(site) {
                continue;
            }
            for inner in site.upward().take_while(|&inner| seen.insert(inner)) {
                endpoint.paths.extend(endpoint.paths_around(inner));
                pending.extend(endpoint.names_of(inner));
                pending.extend(endpoint.app_given(inner).into_iter().flat_map(|app| endpoint.uses_of(app)));
            }
        }
        endpoint
    }

    /// How sure it is that a setting applies. `None` if all its uses lead elsewhere. `is_beside` says that it is in the
    /// endpoint's own file.
    pub fn is_governed_by(&self, setting: Node<'a>, is_beside: bool) -> Option<Confidence> {
        let (mut pending, mut seen, mut is_unknown) = (vec![setting], FxHashSet::default(), false);
        while let Some(site) = pending.pop() {
            match site.upward().find_map(|inner| self.lead(inner)).unwrap_or(Lead::Unknown) {
                Lead::Endpoint => return Some(Confidence::High),
                Lead::Elsewhere => {}
                Lead::Unknown => is_unknown = true,
                Lead::Through(names) => pending.extend(names.into_iter().filter(|&name| seen.insert(name))),
            }
        }
        // A file that routes nothing, and holds the endpoint and the setting, is about one server.
        is_unknown.then_some(if is_beside && self.paths.is_empty() { Confidence::High } else { Confidence::Medium })
    }

    fn is_in(&self, area: Node<'a>) -> bool {
        self.sites.range(area..).next().is_some_and(|&site| area.contains(site))
    }

    /// What the place of a node in its parent says, if anything.
    fn lead(&self, inner: Node<'a>) -> Option<Lead<'a>> {
        let paths = self.paths_around(inner);
        if !paths.is_empty() && !paths.iter().any(|path| self.covers(path)) {
            // Where files are the routes, the endpoint's path is not in the code.
            let may_match = self.paths.is_empty() && paths.iter().any(|path| path.contains('*'));
            return Some(if may_match { Lead::Unknown } else { Lead::Elsewhere });
        }
        let outer = inner.parent()?;
        if (inner.kind() == Kind::Call || inner.kind().is_function()) && self.is_in(inner) && !self.has_apps(inner) {
            return Some(Lead::Endpoint);
        }
        if let Some(app) = self.app_given(inner) {
            return Some(self.lead_of_app(app));
        }
        let is_handler = inner.slot() == Slot::Argument && self.program.functions(inner).next().is_some();
        if is_handler && has_word(outer.head_name(), &["serve".to_owned(), "server".to_owned()]) && !self.is_in(outer) {
            return Some(if self.calls_unknown_code(inner) { Lead::Unknown } else { Lead::Elsewhere });
        }
        let names = self.names_of(inner);
        (!names.is_empty()).then_some(Lead::Through(names))
    }

    /// Whether a function sets up apps of its own, so that not all that it does is for the endpoint.
    fn has_apps(&self, function: Node<'a>) -> bool {
        let is_server = |call: Node| call.kind() == Kind::Call && has_word(call.head_name(), &["listen".to_owned()]);
        function.kind().is_function() && function.subtree().filter(|&call| is_server(call)).count() > 1
    }

    fn lead_of_app(&self, app: Node<'a>) -> Lead<'a> {
        let uses = self.uses_of(app);
        if self.sites.contains(&app) || uses.iter().any(|name| self.sites.contains(name)) {
            return Lead::Endpoint;
        }
        // It may be mounted in another app, or returned.
        let passed: Vec<_> =
            uses.into_iter().filter(|&name| name.slot() != Slot::Object && !self.is_served_alone(name)).collect();
        match (passed.is_empty(), self.paths.is_empty()) {
            (false, _) => Lead::Through(passed),
            (true, true) => Lead::Unknown,
            (true, false) => Lead::Elsewhere,
        }
    }

    /// Whether a library puts an app on a port, and is not given the endpoint with it: `uvicorn.run(admin, port=9001)`.
    fn is_served_alone(&self, app: Node<'a>) -> bool {
        app.passed_to().is_some_and(|call| {
            let mut names = call.receiver().into_iter().chain([call]).map(Node::head_name);
            names.any(|name| has_word(name, &Catalog::builtin().spellings.serving_words))
                && self.program.targets(call).is_empty()
                && !self.is_in(call)
        })
    }

    /// Whether a handler passes requests on to a function that it was given, which may be the endpoint.
    fn calls_unknown_code(&self, handler: Node<'a>) -> bool {
        let program = self.program;
        let mut calls = program.functions(handler).flat_map(Node::subtree).filter(|node| node.kind() == Kind::Call);
        calls.any(|call| {
            let declared = call.child(Slot::Callee).and_then(|callee| program.declaration(callee));
            let is_given = declared.and_then(Node::parent).is_some_and(|owner| owner.kind() == Kind::Parameter);
            (is_given || call.receiver().is_some_and(|it| it.kind() == Kind::This)) && program.targets(call).is_empty()
        })
    }

    /// Whether a route's path is the endpoint's, or one above it: `/api/*` covers `/api/mcp`.
    fn covers(&self, path: &str) -> bool {
        if !path.starts_with('/') {
            return self.paths.contains(&path);
        }
        let fixed = |path: &str| {
            path.split(['*', ':', '{', '<', '(']).next().unwrap_or_default().trim_end_matches('/').to_owned()
        };
        let own = fixed(path);
        let is_below =
            |other: &&str| fixed(other).strip_prefix(&own).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        self.paths.iter().chain(&["/mcp"]).any(is_below)
    }

    /// The paths for which a node is registered or run: by a call, a decorator, or a test of the request's path.
    fn paths_around(&self, inner: Node<'a>) -> Vec<&'a str> {
        let Some(outer) = inner.parent() else { return Vec::new() };
        let of_call = |call: Node<'a>| {
            let first = call.positional().next().filter(|&first| first != inner && call.kind() == Kind::Call);
            let paths = first.map_or(Vec::new(), |first| self.paths_in(first));
            // A path that is computed is known by how it is written.
            match first.filter(|_| paths.is_empty() && call.head_name() == "route") {
                Some(first) => vec![first.text()],
                None => paths,
            }
        };
        let mut paths: Vec<_> = inner.all(Slot::Decorator).flat_map(of_call).collect();
        match (outer.kind(), inner.slot()) {
            (Kind::Call, Slot::Argument) => paths.extend(of_call(outer)),
            (Kind::Branch, Slot::Then) => paths.extend(outer.all(Slot::Condition).flat_map(|test| self.tested(test))),
            _ => {}
        }
        paths
    }

    fn tested(&self, test: Node<'a>) -> Vec<&'a str> {
        match test.kind() {
            Kind::Compare(Comparison::Equal | Comparison::In) => {
                test.children().flat_map(|it| self.paths_in(it)).collect()
            }
            Kind::Call => test.positional().flat_map(|argument| self.paths_in(argument)).collect(),
            Kind::And => test.children().flat_map(|part| self.tested(part)).collect(),
            Kind::Or => {
                let parts: Vec<_> = test.children().map(|part| self.tested(part)).collect();
                if parts.iter().any(Vec::is_empty) { Vec::new() } else { parts.concat() }
            }
            _ => Vec::new(),
        }
    }

    fn paths_in(&self, value: Node<'a>) -> Vec<&'a str> {
        let parts = self.program.sources(value).into_iter().flat_map(|source| match source.kind() {
            Kind::List => source.children().flat_map(|item| self.program.sources(item)).collect(),
            Kind::Template => Vec::from_iter(source.children().next()),
            _ => vec![source],
        });
        parts.filter(|part| part.kind() == Kind::String && part.name().starts_with('/')).map(Node::name).collect()
    }

    /// The `app` of a statement such as `app.use(inner)`, or of the decorator in `@app.post("/mcp") def inner()`.
    fn app_given(&self, inner: Node<'a>) -> Option<Node<'a>> {
        let is_statement = |call: &Node<'a>| {
            let chain = call.upward().take_while(|it| matches!(it.slot(), Slot::Object | Slot::Callee)).last();
            chain.and_then(Node::parent).unwrap_or(*call).slot() == Slot::Statement
        };
        let call = inner.parent_as(Slot::Argument).filter(is_statement).or_else(|| inner.child(Slot::Decorator))?;
        let app = std::iter::successors(call.receiver(), |outer| outer.receiver()).last()?;
        // What a framework hands to a handler is no app, and nor is a part of it, as `response.headers_mut()`.
        let is_variable = |name| self.program.declaration(name).is_some_and(|declared| !declared.is_in_import());
        let is_made = |source: &Node<'a>| source.kind() == Kind::Call && !source.receiver().is_some_and(is_variable);
        let sources = self.program.sources(app);
        (app.kind() != Kind::Call && sources.iter().all(is_made)).then_some(app)
    }

    /// The other names of the variable or field that a node reads, and of those that it was filled from.
    fn uses_of(&self, name: Node<'a>) -> Vec<Node<'a>> {
        let made = self.program.sources(name).into_iter().filter(|source| source.kind() == Kind::Call);
        let own = self.program.declaration(name).map_or(&[][..], |declared| self.program.uses(declared));
        made.flat_map(|source| self.names_of(source)).chain(own.iter().copied()).collect()
    }

    /// The names that stand for a function, a class or an assigned value elsewhere.
    fn names_of(&self, node: Node<'a>) -> Vec<Node<'a>> {
        let program = self.program;
        let mut names = program.references(node).to_vec();
        let holder = node.parent_as(Slot::Value).filter(|outer| matches!(outer.kind(), Kind::Binding | Kind::Assign));
        for target in holder.into_iter().flat_map(|holder| holder.all(Slot::Target)) {
            let declared = target.subtree().filter_map(|part| program.declaration(part));
            names.extend(declared.flat_map(|declared| program.uses(declared)));
            if let Some(class) = target.class().filter(|_| target.kind() == Kind::Member) {
                names.extend(
                    class
                        .subtree()
                        .filter(|it| it.kind() == Kind::Member && it.name() == target.name() && *it != target),
                );
            }
        }
        // `mount(app, handler)`
        for bound in node.parent_as(Slot::Argument).into_iter().flat_map(|call| program.arguments(call)) {
            if bound.value == node {
                names.extend(program.uses(bound.target));
            }
        }
        names
    }
}
