//! Which scope declares each name.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sketch::sketch;
use crate::syntax::{Kind, Node, Slot};

/// By the position of the file.
pub struct Scopes<'a>(Vec<FileScopes<'a>>);

#[derive(Default)]
struct FileScopes<'a> {
    /// The first declaration of each name in each scope, by the scope's id.
    declared: FxHashMap<(u32, &'a str), Node<'a>>,
    /// Modules with a glob import.
    with_globs: FxHashSet<Node<'a>>,
    /// For each node, the ids of the scope and the declaration that it refers to. Nearly every stage asks.
    resolved: Vec<(u32, u32)>,
}

const UNRESOLVED: (u32, u32) = (u32::MAX, u32::MAX);

/// Whether the node introduces its name.
pub fn declares(node: Node) -> bool {
    match node.kind() {
        Kind::Declare => true,
        Kind::Function | Kind::Constructor | Kind::Getter | Kind::Class | Kind::Module => {
            node.slot() == Slot::Statement && !node.name().is_empty()
        }
        _ => false,
    }
}

fn is_scope(kind: Kind) -> bool {
    matches!(kind, Kind::Module | Kind::Block) || kind.is_function() || kind.is_class()
}

/// The scope into which a declaration puts its name.
pub fn home(declaration: Node) -> Node {
    let holds = |inner: &Node| {
        // An arm or a handler is a scope for what its pattern binds, but in Python not for its body.
        let binds = |outer: Node| matches!(outer.kind(), Kind::Arm | Kind::Catch) && inner.slot() == Slot::Target;
        inner.parent().is_some_and(|outer| is_scope(outer.kind()) || binds(outer))
    };
    declaration.upward().find(holds).and_then(Node::parent).unwrap_or(declaration.root())
}

pub fn module_of(node: Node) -> Node {
    node.upward().find(|outer| outer.kind() == Kind::Module).unwrap_or(node.root())
}

impl<'a> Scopes<'a> {
    pub fn new(roots: &[Node<'a>]) -> Self {
        Self(roots.par_iter().map(|&root| FileScopes::new(root)).collect())
    }

    pub fn declaration(&self, scope: Node<'a>, name: &'a str) -> Option<Node<'a>> {
        self.0[scope.file()].declaration(scope, name)
    }

    /// The scope that a `Name`, a `Root` or a `Declare` refers to, and the declaration there.
    pub fn lookup(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        let (scope, declared) = self.0[node.file()].resolved[node.id() - node.root().id()];
        ((scope, declared) != UNRESOLVED).then(|| (node.by_id(scope as usize), node.by_id(declared as usize)))
    }

    /// The modules around a node whose glob imports may supply a name that nothing declares.
    pub fn modules_with_globs(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let with_globs = &self.0[node.file()].with_globs;
        node.upward().filter(|outer| outer.kind() == Kind::Module && with_globs.contains(outer))
    }
}

impl<'a> FileScopes<'a> {
    fn new(root: Node<'a>) -> Self {
        let mut scopes = Self::default();
        let mut sketches = vec![0; root.ids().len()];
        for node in root.subtree() {
            if declares(node) {
                let scope = home(node);
                scopes.declared.entry((scope.id() as u32, node.name())).or_insert(node);
                sketches[scope.id() - root.id()] |= sketch(node.name());
            } else if node.kind() == Kind::Glob {
                scopes.with_globs.insert(module_of(node));
            }
        }
        let ids = |(scope, declared): (Node, Node)| (scope.id() as u32, declared.id() as u32);
        let resolved = root.subtree().map(|node| match node.kind() {
            Kind::Name | Kind::Root | Kind::Declare => scopes.resolve(node, &sketches).map_or(UNRESOLVED, ids),
            _ => UNRESOLVED,
        });
        Self { resolved: resolved.collect(), ..scopes }
    }

    fn declaration(&self, scope: Node<'a>, name: &'a str) -> Option<Node<'a>> {
        self.declared.get(&(scope.id() as u32, name)).copied()
    }

    /// `sketches` are by node. That of `def f(a, b)` has the bits of `a` and `b`, and that of a node that is no scope is 0.
    fn resolve(&self, node: Node<'a>, sketches: &[u64]) -> Option<(Node<'a>, Node<'a>)> {
        let (name, first_id) = (node.name(), node.root().id());
        let wanted = sketch(name);
        let mut in_function = false;
        for scope in node.upward().skip(1) {
            let kind = scope.kind();
            // A method does not see the members of its class by their bare names.
            let visible =
                matches!(kind, Kind::Arm | Kind::Catch) || is_scope(kind) && !(in_function && kind.is_class());
            in_function |= kind.is_function();
            if sketches[scope.id() - first_id] & wanted == 0 || !visible && !kind.is_class() {
                continue;
            }
            let Some(declared) = self.declaration(scope, name).filter(|it| visible || it.is_type_parameter()) else {
                continue;
            };
            if kind == Kind::Block && is_in_own_value(node, declared) {
                continue;
            }
            // The `config` of Rust's `config::load()` is a module, even beside a variable `config`.
            if node.kind() != Kind::Root || kind == Kind::Module || declared.is_in_import() {
                return Some((scope, declared));
            }
        }
        None
    }
}

/// Whether a name is read to give a variable its first value. The last `name` of `if let Some(name) = name` is the outer one.
fn is_in_own_value(name: Node, declared: Node) -> bool {
    let binding =
        declared.upward().take_while(|outer| outer.kind() != Kind::Block).find(|it| it.kind() == Kind::Binding);
    let value = binding.and_then(|binding| binding.child(Slot::Value));
    value.is_some_and(|value| value.contains(name)) && name.function() == declared.function()
}
