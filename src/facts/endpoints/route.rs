//! A route: what gives some code the requests for one path.
//!
//! ```text
//! app.post("/mcp", serve)      @app.post("/mcp")      if (url.pathname === "/mcp") serve()      "/mcp" => serve()
//! app.use(needToken)           app.register(routes, { prefix: "/v2" })                          export function POST
//! ```

use std::collections::BTreeSet;

use crate::facts::code::Code;
use crate::syntax::{Comparison, Kind, Node, Slot};

/// The requests that a route takes, or a chain of routes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// Without a closing `/` or `*`. `None` if the code does not show it.
    pub path: Option<String>,
    /// Whether it takes the paths below its own too.
    pub is_prefix: bool,
}

impl Address {
    pub fn everything() -> Self {
        Self { path: Some(String::new()), is_prefix: true }
    }

    fn new(path: Option<&str>, is_mount: bool) -> Self {
        let stem = path.map(|path| path.split('*').next().unwrap_or(path));
        let own = stem.map(|stem| stem.trim_end_matches(['/', '{']).to_owned());
        Self { path: own, is_prefix: is_mount || stem != path }
    }

    /// Whether a request for the other's path may get here: the mount `/api` has `/api/mcp`, and lacks `/api-old`.
    pub fn covers(&self, other: &Self) -> bool {
        self.path.is_none() || other.path.is_none() || self.rest_of(other).is_some()
    }

    /// What a router that is mounted here sees of the other's path.
    pub fn rest_of(&self, other: &Self) -> Option<Self> {
        let is_variable = |segment: &str| segment.starts_with([':', '{']);
        let mut segments = other.path.as_ref()?.split('/');
        for own in self.path.as_ref()?.split('/') {
            segments.next().filter(|&theirs| theirs == own || is_variable(own) || is_variable(theirs))?;
        }
        let rest: String = segments.flat_map(|segment| ["/", segment]).collect();
        (rest.is_empty() || self.is_prefix).then_some(Self { path: Some(rest), ..*other })
    }
}

#[derive(Clone, Debug)]
pub struct Route<'a> {
    /// The call, the code that the test of the path selects, or the file.
    pub node: Node<'a>,
    pub address: Address,
}

/// The path that a node spells, itself or as a constant. An unknown part of a template is a variable segment.
pub fn path_in<'a>(code: Code<'_, 'a>, value: Node<'a>) -> Option<String> {
    if !matches!(value.kind(), Kind::String | Kind::Name | Kind::Member | Kind::Template) {
        return None;
    }
    let part_of = |part: Node<'a>| match code.program.sources(part).iter().find(|it| it.kind() == Kind::String) {
        Some(text) => text.name(),
        None if part.earlier().next().is_none() => "/:",
        None => ":",
    };
    let texts = code.program.sources(value).into_iter().filter_map(|source| match source.kind() {
        Kind::String => Some(source.name().to_owned()),
        Kind::Template if source.children().any(|it| it.name().starts_with('/')) => {
            Some(source.children().map(part_of).collect())
        }
        _ => None,
    });
    texts.into_iter().find(|text| text.starts_with(['/', '*']))
}

impl<'a> Route<'a> {
    /// One for each path that the call is given, as in `app.post(["/mcp", "/v2"], serve)`.
    pub fn all_of_call(code: Code<'_, 'a>, call: Node<'a>) -> Vec<Self> {
        if call.kind() != Kind::Call {
            return Vec::new();
        }
        let (names, name) = (&code.catalog.spellings, call.head_name());
        // `app.on("POST", "/mcp", serve)`
        let is_verb =
            |it: &Node| matches!(it.kind(), Kind::String | Kind::List) && it.subtree().any(|it| it.name() == "POST");
        let first = call.positional().find(|it| !is_verb(it));
        let lists =
            first.into_iter().flat_map(|it| code.program.objects(it).chain([it])).filter(|it| it.kind() == Kind::List);
        let items: BTreeSet<_> = first.into_iter().chain(lists.flat_map(Node::children)).collect();
        let paths: Vec<_> = items.into_iter().filter_map(|item| path_in(code, item)).collect();
        if paths.is_empty() {
            return Vec::from_iter(Self::without_path(code, call));
        }
        let is_prefix = (names.mounts.has(name) || names.hooks.has(name)) && !is_exact_mount(code, call);
        paths.iter().map(|path| Self { node: call, address: Address::new(Some(path), is_prefix) }).collect()
    }

    pub fn of_call(code: Code<'_, 'a>, call: Node<'a>) -> Option<Self> {
        Self::all_of_call(code, call).pop()
    }

    /// A route whose first argument spells no path.
    fn without_path(code: Code<'_, 'a>, call: Node<'a>) -> Option<Self> {
        let (names, name) = (&code.catalog.spellings, call.head_name());
        let first = call.positional().next();
        let is_mount = names.mounts.has(name) || names.hooks.has(name);
        let is_verb = names.body_routes.has(name);
        if call.receiver().is_none() || !is_mount && !is_verb && !names.bodiless_routes.has(name) {
            return None;
        }
        let options = names.path_options.iter().flat_map(|key| code.program.options(call, key));
        let option = options.into_iter().find_map(|option| path_in(code, option.value));
        // `app.route("/mcp").post(serve)`
        let chained = || Self::of_call(code, call.receiver()?).filter(|_| !is_mount);
        let has_handler = || call.positional().skip(1).any(|it| code.program.functions(it).next().is_some());
        let address = match option {
            // `{ url: "/mcp", handler }` is a route, and `routes, { prefix: "/v2" }` a mount.
            Some(path) => Address::new(Some(&path), first.is_some_and(|it| it.kind() != Kind::Record)),
            None if is_mount => Address::everything(),
            None if call.positional().nth(1).is_none() || first?.kind() == Kind::Spread => {
                Address { is_prefix: false, ..chained()?.address }
            }
            None if has_handler() => Address::new(None, false),
            None => return None,
        };
        Some(Self { node: call, address })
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
        let (part, path) = test.subtree().filter(is_plain).find_map(|part| Some((part, path_in(code, part)?)))?;
        Some(Self { node: body, address: Address::new(Some(&path), part.slot() == Slot::Argument) })
    }

    /// A file that exports `POST`, as in Next.js. Its place is its path, so its number stands for that.
    pub fn of_file(root: Node<'a>) -> Option<Self> {
        let mut names = root.children().map(|statement| statement.child(Slot::Target).unwrap_or(statement).name());
        let address = || Address::new(Some(&format!("/{}", root.file())), false);
        names.any(|name| name == "POST").then(|| Self { node: root, address: address() })
    }

    /// False for `app.get(...)` and `app.delete(...)`, which no MCP message is sent to.
    pub fn takes_post(&self, code: Code<'_, 'a>) -> bool {
        self.node.kind() != Kind::Call || !code.catalog.spellings.bodiless_routes.has(self.node.head_name())
    }
}

/// The calls that make a router, or the parameter that it comes from. `new Hono().use(a)` is made by `new Hono()`.
pub fn makers<'a>(code: Code<'_, 'a>, router: Node<'a>) -> Vec<Node<'a>> {
    let names = &code.catalog.spellings;
    let is_link = |call: &Node| {
        [&names.mounts, &names.hooks, &names.body_routes, &names.bodiless_routes].iter().any(|it| it.has_method(*call))
    };
    let (mut found, mut next) = (code.program.sources(router), 0);
    while let Some(&source) = found.get(next) {
        let earlier = Some(source).filter(is_link).and_then(Node::receiver).map(|it| code.program.sources(it));
        let new: Vec<_> = earlier.into_iter().flatten().filter(|it| !found.contains(it)).collect();
        found.extend(new);
        next += 1;
    }
    found.retain(|source| !is_link(source));
    found
}

fn is_exact_mount<'a>(code: Code<'_, 'a>, call: Node<'a>) -> bool {
    let mut made_by = call.receiver().into_iter().flat_map(|router| makers(code, router));
    made_by.any(|maker| {
        code.catalog.spellings.exact_mounts.contains(&format!("{}.{}", maker.head_name(), call.head_name()))
    })
}
