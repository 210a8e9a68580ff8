//! Finds the code of other packages that a member runs.
//!
//! `import { serve } from "@shop/common"; serve()` makes an application the server that `serve` starts. One that
//! imports only `formatDate` from the same file is no server.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Program;
use crate::load::{Loaded, Member};
use crate::syntax::{Kind, Node, Slot};

/// The functions, classes and files of other packages that one member runs.
#[derive(Default)]
pub struct Usage<'a>(FxHashSet<Node<'a>>);

impl<'a> Usage<'a> {
    pub fn covers(&self, node: Node<'a>) -> bool {
        !self.0.is_empty() && node.upward().any(|outer| self.0.contains(&outer))
    }
}

/// What each piece of code refers to. The members share it, so that a library is searched once.
pub struct References<'p, 'a> {
    program: &'p Program<'a>,
    loaded: &'a Loaded<'a>,
    targets: FxHashMap<Node<'a>, Vec<Node<'a>>>,
    /// The `impl Trait for Type` blocks of each type, which an SDK may call once it is given the type.
    trait_impls: FxHashMap<Node<'a>, Vec<Node<'a>>>,
}

impl<'p, 'a> References<'p, 'a> {
    pub fn new(program: &'p Program<'a>, loaded: &'a Loaded<'a>) -> Self {
        let mut trait_impls = FxHashMap::<_, Vec<_>>::default();
        if loaded.members.len() > 1 {
            for block in program.nodes().filter(|node| node.kind() == Kind::Impl && node.child(Slot::Base).is_some()) {
                for class in block.all(Slot::Target).flat_map(|target| program.objects(target)) {
                    trait_impls.entry(class).or_default().push(block);
                }
            }
        }
        Self { program, loaded, targets: FxHashMap::default(), trait_impls }
    }

    pub fn usage(&mut self, member: &Member) -> Usage<'a> {
        let sources = &self.loaded.sources;
        let is_foreign = |node: Node| member.sees(node) && !member.owns(node);
        let mut usage = Usage::default();
        if !sources.iter().any(|source| is_foreign(source.tree.root())) {
            return usage;
        }
        let mut pending: Vec<_> = sources[member.own.clone()].iter().map(|source| source.tree.root()).collect();
        while let Some(code) = pending.pop() {
            if !self.targets.contains_key(&code) {
                let targets = self.search(code);
                self.targets.insert(code, targets);
            }
            pending.extend(self.targets[&code].iter().filter(|&&target| is_foreign(target) && usage.0.insert(target)));
        }
        usage
    }

    fn search(&self, code: Node<'a>) -> Vec<Node<'a>> {
        let program = self.program;
        let mut targets = self.trait_impls.get(&code).cloned().unwrap_or_default();
        for name in code.subtree().filter(|node| matches!(node.kind(), Kind::Name | Kind::Member | Kind::Root)) {
            let before = targets.len();
            targets.extend(program.functions(name));
            // A class counts where it is named or called, and not wherever one of its instances is passed.
            let is_named =
                |class: &Node| class.name() == name.name() || matches!(name.slot(), Slot::Callee | Slot::Base);
            targets.extend(program.objects(name).filter(|object| object.kind() == Kind::Class).filter(is_named));
            if program.symbols(name).next().is_some() {
                targets.extend(self.files_that_make(name));
            }
            if targets.len() > before && (name.is_in_import() || name.is_in_type()) {
                targets.truncate(before);
            }
        }
        targets.sort();
        targets.dedup();
        targets
    }

    /// For `mcp` in `mcp.run()`, the file whose top level says `mcp = FastMCP()`.
    fn files_that_make(&self, name: Node<'a>) -> Vec<Node<'a>> {
        let (sources, _) = self.program.with_own_bounds(|| self.program.sources(name));
        let made = sources.into_iter().filter(|source| source.kind() == Kind::Call && source.function().is_none());
        made.map(Node::root).collect()
    }
}
