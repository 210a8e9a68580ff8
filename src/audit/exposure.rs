//! Tells which entry points lead to a finding, so that a baseline notices when it goes live.
//!
//! ```text
//! serveStdio(buildShop);                     a finding in `buildShop` is live
//! await buildAdmin().connect(transport);     one in `buildAdmin` is not, until this line becomes `serveStdio` too
//! ```
//!
//! The entry point may lie in another package of the workspace. In doubt a finding is live.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::legacy_leg;
use super::solved::Solved;
use super::verdict::Verdict;
use crate::analysis::Closures;
use crate::catalog::FactKind;
use crate::facts::{Hit, Versions};
use crate::load::{self, Loaded, Target};
use crate::model::{Era, Exposure, Generation, Role};
use crate::syntax::{Kind, Node};

/// The entry points of one program.
pub struct EntryPoints<'p, 'a> {
    loaded: &'a Loaded<'a>,
    solved: &'p Solved<'p, 'a>,
    imports: OnceCell<Vec<Vec<usize>>>,
    servers: OnceCell<ByEra<'a>>,
    clients: OnceCell<ByEra<'a>>,
}

struct ByEra<'a> {
    legacy: Served<'a>,
    /// With those of a dual era.
    modern: Served<'a>,
}

/// What some entry points lead to.
struct Served<'a> {
    /// For each file, whether it may be loaded in one process with any of them.
    is_loaded: Vec<bool>,
    /// The statements, functions and files that they are seen to run.
    code: FxHashSet<Node<'a>>,
}

/// What the eras of a package alone say of its code in a role. Without a role, the code may serve any.
pub fn by_verdict(verdict: &Verdict, role: Option<Role>) -> Option<Exposure> {
    let roles = verdict.roles.iter().filter(|&(&played, _)| role.is_none_or(|role| role == played));
    let eras: Vec<_> = roles.map(|(_, verdict)| verdict.era).collect();
    if eras.iter().any(|era| matches!(era, Era::Dual | Era::Modern)) {
        return Some(Exposure::Live);
    }
    (!eras.is_empty() && eras.iter().all(|&era| era == Era::Legacy)).then_some(Exposure::Dormant)
}

impl<'p, 'a> EntryPoints<'p, 'a> {
    pub fn new(loaded: &'a Loaded<'a>, solved: &'p Solved<'p, 'a>) -> Self {
        Self { loaded, solved, imports: OnceCell::new(), servers: OnceCell::new(), clients: OnceCell::new() }
    }

    pub fn exposure(&self, node: Node<'a>, role: Option<Role>) -> Option<Exposure> {
        let verdict = &self.solved.conclusions[self.loaded.member_of(node)].verdict;
        let roles = [Role::Server, Role::Client].into_iter();
        let roles = roles.filter(|&it| role.map_or(verdict.roles.contains_key(&it), |role| role == it));
        let exposures: Vec<_> = roles.map(|role| self.in_role(node, role, verdict)).collect();
        let nearest = exposures.iter().copied().max().flatten();
        nearest.filter(|&it| it != Exposure::Dormant || !exposures.contains(&None))
    }

    fn in_role(&self, node: Node<'a>, role: Role, verdict: &Verdict) -> Option<Exposure> {
        let by_package = by_verdict(verdict, Some(role));
        // A hand-written peer has one way in for both eras.
        if by_package == Some(Exposure::Live) && verdict.roles[&role].packages.is_empty() {
            return by_package;
        }
        let cell = if role == Role::Server { &self.servers } else { &self.clients };
        let ByEra { legacy, modern } = cell.get_or_init(|| self.by_era(role));
        if modern.runs(node) {
            return Some(Exposure::Live);
        }
        if !modern.is_loaded[node.file()] {
            return if legacy.is_loaded[node.file()] { Some(Exposure::Dormant) } else { by_package };
        }
        Some(match by_package {
            // An application may import one library for its legacy server, and for a helper of its modern one.
            Some(Exposure::Dormant) => Exposure::Dormant,
            None if legacy.runs(node) => Exposure::Dormant,
            _ if legacy.runs(node) => Exposure::LegacyOnly,
            _ => Exposure::Live,
        })
    }

    fn by_era(&self, role: Role) -> ByEra<'a> {
        let (mut legacy, mut modern) = (Vec::new(), Vec::new());
        for era in [Era::Legacy, Era::Dual, Era::Modern] {
            for hit in self.solved.store.hits(FactKind::EntryPoint.of(era.id())).filter(|hit| hit.role == Some(role)) {
                let conclusion = &self.solved.conclusions[self.loaded.member_of(hit.node)];
                let is_on_old_sdk = hit.package.is_some_and(|it| conclusion.sdks.generation(it) == Generation::Legacy);
                match by_verdict(&conclusion.verdict, Some(role)) {
                    _ if era == Era::Legacy || is_on_old_sdk => legacy.push(hit.node),
                    Some(Exposure::Dormant) => legacy.push(hit.node),
                    Some(_) => modern.push(hit.node),
                    None => {}
                }
            }
        }
        ByEra { legacy: self.served_by_legacy(&legacy), modern: self.served_by_modern(&modern, role) }
    }

    /// `server.connect(transport)` leads to the code around it, and to the code that made `server`.
    fn served_by_legacy(&self, entries: &[Node<'a>]) -> Served<'a> {
        let program = &self.solved.program;
        let mut code: FxHashSet<_> = entries.iter().map(|entry| entry.function_or_root()).collect();
        for receiver in entries.iter().filter_map(|entry| entry.receiver()) {
            let (sources, _) = program.with_own_bounds(|| program.sources(receiver));
            code.extend(sources.into_iter().filter(|source| source.kind() == Kind::Call).map(Node::function_or_root));
        }
        self.served(entries.iter().map(|entry| entry.file()).collect(), code)
    }

    /// `serveStdio(build)` leads to `build` alone. A server whose factory is not in sight may serve its whole package.
    fn served_by_modern(&self, entries: &[Node<'a>], role: Role) -> Served<'a> {
        let Solved { program, store, .. } = self.solved;
        let place = |node: Node<'a>| (node.statement(), node.function());
        let entry_places: FxHashSet<_> = entries.iter().map(|&entry| place(entry)).collect();
        let is_built = |hit: &&Hit<'a>| legacy_leg::builds(hit) && !entry_places.contains(&place(hit.node));
        let built = store.hits(FactKind::Plays.of(role.id())).filter(is_built).map(|hit| hit.node);
        let factories = program.reaching(built, usize::MAX, Closures::Entered);
        let (mut files, mut code) = (FxHashSet::default(), FxHashSet::default());
        for &entry in entries {
            files.insert(entry.file());
            if role == Role::Client {
                code.insert(entry.function_or_root());
            } else if factories.from(entry.statement()).is_some() {
                code.insert(entry.statement());
            } else {
                let own = self.loaded.members[self.loaded.member_of(entry)].own.clone();
                code.extend(self.loaded.sources[own.clone()].iter().map(|source| source.tree.root()));
                files.extend(own);
            }
        }
        self.served(files, code)
    }

    fn served(&self, files: FxHashSet<usize>, mut code: FxHashSet<Node<'a>>) -> Served<'a> {
        code.extend(self.solved.program.reached_from(code.iter().copied()));
        Served { is_loaded: self.loaded_with(&files), code }
    }

    /// Some files, those that import them, and all that any of these import.
    fn loaded_with(&self, files: &FxHashSet<usize>) -> Vec<bool> {
        let imports = self.imports.get_or_init(|| imports(self.loaded));
        let marked = (0..imports.len()).map(|file| files.contains(&file)).collect();
        load::reachable(imports, load::reachable(&load::reversed(imports), marked))
    }
}

impl<'a> Served<'a> {
    fn runs(&self, node: Node<'a>) -> bool {
        node.upward().any(|outer| self.code.contains(&outer))
    }
}

/// For each file, the files that it imports.
fn imports(loaded: &Loaded) -> Vec<Vec<usize>> {
    let sources = &loaded.sources;
    let positions: FxHashMap<_, _> = sources.iter().map(|source| &source.file.path.absolute).zip(0..).collect();
    let position = |target: &Target| match target {
        Target::File(_, file) => positions.get(&file.path.absolute).copied(),
        _ => None,
    };
    sources.iter().map(|source| source.imports.values().filter_map(position).collect()).collect()
}
