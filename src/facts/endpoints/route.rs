//! A route: what gives some code the requests for one path.
//!
//! ```text
//! app.post("/mcp", serve)      @app.post("/mcp")      if (url.pathname === "/mcp") serve()      "/mcp" => serve()
//! ```

use crate::facts::code::Code;
use crate::syntax::{Comparison, Kind, Node, Slot};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Route<'a> {
    /// The call, or the code that the test of the path selects.
    pub node: Node<'a>,
    pub path: &'a str,
}

/// The path that a node spells, itself or as a constant.
fn path_in<'a>(code: Code<'_, 'a>, value: Node<'a>) -> Option<&'a str> {
    if !matches!(value.kind(), Kind::String | Kind::Name | Kind::Member | Kind::Template) {
        return None;
    }
    let sources = code.program.sources(value);
    let path = sources.iter().find(|source| source.kind() == Kind::String && source.name().starts_with('/'));
    path.map(|path| path.name())
}

impl<'a> Route<'a> {
    pub fn of_call(code: Code<'_, 'a>, call: Node<'a>) -> Option<Self> {
        if call.kind() != Kind::Call {
            return None;
        }
        Some(Self { node: call, path: path_in(code, call.positional().next()?)? })
    }

    /// The route of the branch or the arm that a node is the body of.
    pub fn of_choice(code: Code<'_, 'a>, body: Node<'a>) -> Option<Self> {
        let choice = body.parent()?;
        let test = match (choice.kind(), body.slot()) {
            (Kind::Branch, Slot::Then) => choice.child(Slot::Condition)?,
            (Kind::Arm, Slot::Body) => choice.child(Slot::Target)?,
            _ => return None,
        };
        if test.subtree().any(|part| matches!(part.kind(), Kind::Not | Kind::Compare(Comparison::NotEqual))) {
            return None;
        }
        let is_plain = |part: &Node| part.kind() == Kind::String || part.slot() == Slot::Right;
        Some(Self { node: body, path: test.subtree().filter(is_plain).find_map(|part| path_in(code, part))? })
    }

    /// False for `app.get(...)` and `app.delete(...)`, which no MCP message is sent to.
    pub fn takes_post(self, code: Code<'_, 'a>) -> bool {
        !code.catalog.spellings.bodiless_routes.has(self.node.head_name())
    }

    /// Whether a request for the other's path gets here: `/api` and `/api/*` have `/api/mcp`, and `/mcp` lacks `/mcp-old`.
    pub fn covers(self, other: Self) -> bool {
        let own = self.path.trim_end_matches(['*', '/']);
        let rest = other.path.strip_prefix(own);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Whether both take the requests of one URL. The `/` of two routers is mounted at two.
    pub fn is_same_as(self, other: Self) -> bool {
        let router = |route: Self| route.node.receiver().map(Node::text);
        match (self.path.trim_end_matches('/'), other.path.trim_end_matches('/')) {
            ("", "") => router(self) == router(other),
            (own, theirs) => own == theirs || own.ends_with('*') && self.covers(other),
        }
    }
}
