//! Builds a program from source texts, for tests below the level of a rule.
//!
//! ```text
//! let code = Example::new(&[("a.py", "from b import f\nf(1)"), ("b.py", "def f(x): pass")]);
//! assert_eq!(code.places(code.program.callees(code.node("a.py:2", "f(1)"))), ["b.py:1 f"]);
//! ```
//!
//! An import means the file whose stem is its last name. `sdk` is a known library in which every name exists: a member
//! is `sdk.Client.ping`, and an instance or a result is `sdk.Client()`. A string is notable if it has a `/`.

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Callback, Idioms, Libraries, Link, Program, Symbol};
use crate::project::Language;
use crate::syntax::{self, InlineTests, Kind, Node};

static IDIOMS: LazyLock<Idioms> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        values: Idioms,
    }
    toml::from_str::<File>(include_str!("../../rules/shared/idioms.toml")).unwrap().values
});

/// The library `sdk`.
#[derive(Default)]
pub struct Sdk {
    paths: Vec<String>,
}

impl Sdk {
    pub fn symbol(&mut self, path: &str) -> Symbol {
        let position = self.paths.iter().position(|known| known == path).unwrap_or(self.paths.len());
        if position == self.paths.len() {
            self.paths.push(path.to_owned());
        }
        Symbol(position as u32)
    }

    pub fn path(&self, symbol: Symbol) -> &str {
        &self.paths[symbol.0 as usize]
    }

    /// The limit ends a loop such as `node = node.parent`.
    fn extended(&mut self, symbol: Symbol, suffix: &str) -> Vec<Symbol> {
        let path = format!("{}{suffix}", self.path(symbol));
        if path.matches(['.', '(']).count() > 6 { Vec::new() } else { vec![self.symbol(&path)] }
    }
}

impl Libraries for Sdk {
    fn member(&mut self, of: Symbol, name: &str) -> Vec<Symbol> {
        self.extended(of, &format!(".{name}"))
    }

    fn called(&mut self, callee: Symbol) -> Vec<Symbol> {
        self.extended(callee, "()")
    }

    fn typed(&mut self, annotation: Symbol, _argument: &str) -> Vec<Symbol> {
        if self.path(annotation).ends_with("()") { vec![annotation] } else { self.called(annotation) }
    }

    fn callbacks(&mut self, _callee: Symbol) -> Vec<Callback> {
        Vec::new()
    }

    fn knows(&self, _name: &str) -> bool {
        true
    }

    fn is_passed(&self, _symbol: Symbol) -> bool {
        true
    }

    fn is_notable(&self, literal: &str) -> bool {
        literal.contains('/')
    }
}

/// A solved program. Its trees are leaked, so that its nodes borrow from nothing.
pub struct Example {
    pub program: Program<'static>,
    pub sdk: Sdk,
    files: Vec<(String, Node<'static>)>,
}

impl Example {
    /// A program of one file.
    pub fn of(path: &str, text: &str) -> Self {
        Self::new(&[(path, text)])
    }

    /// `sources` are pairs of path and text. A Rust crate's root comes first.
    pub fn new(sources: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let (mut files, mut first_id) = (Vec::new(), 0);
        for (position, (path, text)) in sources.iter().enumerate() {
            let path = path.as_ref();
            let language = match path.rsplit('.').next() {
                Some("py") => Language::Python,
                Some("rs") => Language::Rust,
                _ => Language::TypeScript,
            };
            let mut tree =
                syntax::parse(language, Path::new(path), text.as_ref().to_owned(), InlineTests::Keep).unwrap();
            assert_eq!(tree.errors, 0, "{path} has a syntax error");
            tree.number(position, first_id);
            first_id += tree.node_count();
            files.push((path.to_owned(), Box::leak(Box::new(tree)).root()));
        }
        let mut sdk = Sdk::default();
        let roots = files.iter().map(|&(_, root)| root).collect();
        let program = Program::resolve(roots, &IDIOMS, &mut sdk, &mut |sdk, import| link(&files, sdk, import));
        Self { program, sdk, files }
    }

    /// The first node at a place whose text is `text`, or else the function or class of that name. Of nested nodes
    /// with one text it is the innermost. A place is `a.py:3`, or `3` for the first file.
    pub fn node(&self, place: impl ToString, text: &str) -> Node<'static> {
        let place = place.to_string();
        let (path, line) = place.split_once(':').unwrap_or((&self.files[0].0, &place));
        let (_, root) = self.files.iter().find(|(known, _)| known == path).expect("no such file");
        let is_on_line = |node: &Node| line_of(*node).to_string() == line;
        let is_spelled = |node: &Node| node.text() == text && node.children().all(|child| child.text() != text);
        let spelled = root.subtree().skip(1).filter(is_spelled).find(is_on_line);
        let named = root.subtree().filter(|node| is_definition(*node) && node.name() == text).find(is_on_line);
        named.or(spelled).unwrap_or_else(|| panic!("no `{text}` at {place}"))
    }

    /// Each node as `3 text`, or as `b.py:3 text` outside the first file. A function or a class gives its name.
    pub fn places(&self, nodes: impl IntoIterator<Item = Node<'static>>) -> Vec<String> {
        let place = |node: Node| {
            let file = if node.file() == 0 { String::new() } else { format!("{}:", self.files[node.file()].0) };
            let text = if is_definition(node) || node.kind() == Kind::Declare { node.name() } else { node.text() };
            format!("{file}{} {text}", line_of(node))
        };
        nodes.into_iter().map(place).collect()
    }

    /// The sorted paths of the library values of a node.
    pub fn symbols(&self, node: Node<'static>) -> Vec<&str> {
        let mut paths: Vec<_> = self.program.symbols(node).map(|symbol| self.sdk.path(symbol)).collect();
        paths.sort_unstable();
        paths
    }
}

fn is_definition(node: Node) -> bool {
    node.kind().is_function() || node.kind() == Kind::Class
}

/// The line on which a node starts, or on which a function or a class has its name.
fn line_of(node: Node) -> usize {
    let node = if node.span().is_empty() { node.parent().unwrap_or(node) } else { node };
    let start = if is_definition(node) { node.focus().start } else { node.span().start };
    node.root().text()[..start].matches('\n').count() + 1
}

fn link(files: &[(String, Node)], sdk: &mut Sdk, import: Node) -> Link {
    let specifier = import.name();
    let last_name = specifier.trim_end_matches(".js").rsplit(['.', '/', ':']).next().unwrap_or_default();
    let file = match specifier {
        "::self" => Some(import.file()),
        "::crate" | "::super" => Some(0),
        _ => files.iter().position(|(path, _)| Path::new(path).file_stem().is_some_and(|stem| stem == last_name)),
    };
    match file {
        Some(file) => Link::Files(file, None),
        None if specifier == "sdk" => Link::Library(sdk.symbol("sdk")),
        None if IDIOMS.neutral_modules.has(specifier) => Link::Unknown,
        None => Link::Foreign,
    }
}

#[test]
fn an_example_links_its_files_and_the_sdk() {
    let code = Example::new(&[("a.py", "from b import f\nf().ping"), ("b.py", "import sdk\ndef f(): return sdk.A()")]);
    assert_eq!(code.places(code.program.callees(code.node(2, "f()"))), ["b.py:2 f"]);
    assert_eq!(code.symbols(code.node("a.py:2", "f().ping")), ["sdk.A().ping"]);
}
