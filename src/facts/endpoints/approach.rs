//! What a request goes through before it gets to an endpoint.
//!
//! ```text
//! app.use(express.json());                       before
//! app.post("/admin", needAdmin, admin);          not before: it is another path's
//! app.post("/mcp", needToken, (req, res) => {    the route; `needToken` is before
//!   checkHost(req);                              before
//!   return serve(req, res);                      the endpoint
//! });
//! ```

use rustc_hash::FxHashSet;

use super::route::Route;
use crate::analysis::{Following, Reach};
use crate::facts::code::Code;
use crate::syntax::{Kind, Node, Slot};

#[derive(Default)]
pub struct Approach<'a> {
    /// The code that runs, or is mounted, ahead of the endpoint.
    pub before: Vec<Node<'a>>,
    pub routes: Vec<Route<'a>>,
    /// The functions that the request passes through.
    pub functions: FxHashSet<Node<'a>>,
}

/// The places at which the value of a node is read again: `auth` in `app.use(auth)`, for `auth = requireToken()`.
pub fn later_reads<'a>(code: Code<'_, 'a>, node: Node<'a>) -> Vec<Node<'a>> {
    let taint = code.tracker.follow([node], Following::Derived);
    taint.nodes().filter(|&read| read != node && matches!(read.kind(), Kind::Name | Kind::Member)).collect()
}

impl<'a> Approach<'a> {
    /// `endpoints` says which code leads to any endpoint. A branch that does so is a way of its own.
    pub fn to(code: Code<'_, 'a>, endpoint: Node<'a>, endpoints: &Reach<'a>) -> Self {
        let (mut approach, mut statements) = (Self::default(), Vec::new());
        let mut pending = later_reads(code, endpoint);
        pending.push(endpoint);
        let mut seen = FxHashSet::default();
        while let Some(start) = pending.pop() {
            for inner in start.upward().take_while(|&inner| seen.insert(inner)) {
                if inner.kind().is_function() {
                    approach.functions.insert(inner);
                    approach.before.extend(inner.all(Slot::Decorator));
                    approach.routes.extend(inner.all(Slot::Decorator).filter_map(|it| Route::of_call(code, it)));
                    pending.extend(code.program.references(inner));
                    // What stands before a definition does not run before its calls.
                    if inner.slot() != Slot::Argument {
                        break;
                    }
                }
                let Some(outer) = inner.parent() else { break };
                approach.routes.extend(Route::of_choice(code, inner));
                match outer.kind() {
                    Kind::Module | Kind::Block | Kind::Suite => statements.extend(inner.earlier()),
                    Kind::And | Kind::Or => approach.before.extend(inner.earlier()),
                    Kind::Branch => approach.before.extend(outer.child(Slot::Condition).filter(|&it| it != inner)),
                    Kind::Call => {
                        approach.before.extend(outer.children().filter(|&it| it != inner));
                        approach.routes.extend(Route::of_call(code, outer).filter(|_| inner.slot() == Slot::Argument));
                    }
                    _ => {}
                }
            }
        }
        statements.sort();
        statements.dedup();
        for statement in statements {
            approach.add_statement(code, statement, endpoints);
        }
        approach
    }

    fn add_statement(&mut self, code: Code<'_, 'a>, statement: Node<'a>, endpoints: &Reach<'a>) {
        let bound = statement.child(Slot::Value).filter(|_| matches!(statement.kind(), Kind::Binding | Kind::Assign));
        let defines = statement.kind().is_function()
            || statement.kind().is_class()
            || statement.is_in_import()
            || bound.is_some_and(|value| code.program.functions(value).next().is_some());
        let is_mine = |route: Route<'a>| {
            route.takes_post(code) && (self.routes.is_empty() || self.routes.iter().any(|&own| route.covers(own)))
        };
        let is_for_other_path = |branch: Node<'a>| {
            branch.child(Slot::Then).and_then(|body| Route::of_choice(code, body)).is_some_and(|it| !is_mine(it))
        };
        match Route::of_call(code, statement) {
            _ if defines => {}
            Some(route) if is_mine(route) => self.before.extend(statement.all(Slot::Argument)),
            Some(_) => {}
            None if statement.kind() != Kind::Branch => self.before.push(statement),
            None if endpoints.from(statement).is_some() || is_for_other_path(statement) => {
                self.before.extend(statement.child(Slot::Condition));
            }
            None => self.before.push(statement),
        }
    }

    /// A target of `reach` that the request meets on its way.
    pub fn meets(&self, code: Code<'_, 'a>, reach: &Reach<'a>) -> Option<Node<'a>> {
        let classes = |node| code.program.objects(node).filter(|object| object.kind() == Kind::Class);
        let with_functions =
            |&node: &Node<'a>| std::iter::once(node).chain(code.program.functions(node)).chain(classes(node));
        self.before.iter().flat_map(with_functions).find_map(|node| reach.from(node))
    }
}
