//! Takes the trees of one package through the stages: resolve, match, conclude.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::context::Context;
use super::sdks::Sdks;
use super::verdict::Verdict;
use crate::analysis::{Link, Program};
use crate::load::{Source, Target};
use crate::project::{Dependency, Package};
use crate::rules::{self, Catalog, Hit, Matches, PackageId, Role, Stage, Symbols};
use crate::syntax::{self, Node};

pub struct Analysis<'p, 'a> {
    pub context: &'p Context<'p>,
    pub package: &'p Package,
    pub sources: &'a [Source<'a>],
    pub program: Program<'a>,
    pub matches: Matches<'a>,
    pub sdks: Sdks<'p, 'a>,
    /// Has no role if the package is not about MCP.
    pub verdict: Verdict,
}

/// Resolves the trees, and lists the SDK packages that they import, each with its first import in an own file.
fn resolve<'a>(sources: &'a [Source<'a>], symbols: &mut Symbols) -> (Program<'a>, Vec<(PackageId, Option<Node<'a>>)>) {
    let positions: FxHashMap<_, _> =
        sources.iter().enumerate().map(|(at, source)| (&source.file.path.absolute, at)).collect();
    let mut imported = BTreeMap::<PackageId, Option<Node>>::new();
    let mut link = |symbols: &mut Symbols, import: Node<'a>| {
        let source = &sources[import.file()];
        let is_own = |module: Node| matches!(source.imports.get(module.name()), Some(Target::File(..)));
        match source.imports.get(import.name()) {
            Some(Target::File(_, file)) => {
                let other = syntax::alternative_import(import.name(), &file.path.absolute);
                let other = other.and_then(|other| positions.get(&other).copied());
                positions.get(&file.path.absolute).map_or(Link::Unknown, |&at| Link::Files(at, other))
            }
            // `from mcp import routes` tries `mcp.routes` too, which is not the SDK's if `mcp` is the project's own.
            Some(Target::Sdk(..)) if import.imported_from().is_some_and(is_own) => Link::Unknown,
            Some(Target::Sdk(package, path)) => {
                let first = imported.entry(PackageId(*package)).or_default();
                *first = first.or(source.is_own.then_some(import));
                Link::Library(symbols.symbol(Some(PackageId(*package)), path.clone(), false))
            }
            Some(Target::Foreign) => Link::Foreign,
            Some(Target::Unknown) | None => Link::Unknown,
        }
    };
    let roots = sources.iter().map(|source| source.tree.root()).collect();
    let program = Program::resolve(roots, &Catalog::builtin().idioms, symbols, &mut link);
    (program, imported.into_iter().collect())
}

impl<'p, 'a> Analysis<'p, 'a> {
    pub fn new(
        context: &'p Context<'p>,
        package: &'p Package,
        sources: &'a [Source<'a>],
        dependencies: &'p [Dependency],
    ) -> Self {
        let mut symbols = Symbols::new(context.catalog);
        let (mut program, imported) = resolve(sources, &mut symbols);
        let packages: Vec<_> = imported.iter().map(|&(id, _)| id).collect();
        rules::guess_receivers(&mut program, &mut symbols, context.catalog, &packages);
        let mut matches = Matches::search(&program, &symbols, package.language, packages);
        matches.settle(Stage::Generation, &program, &symbols, &Sdks::default());
        let sdks = Sdks::new(&imported, dependencies, &matches);
        matches.settle(Stage::Signal, &program, &symbols, &sdks);
        let verdict = Verdict::new(&matches, &sdks, &|node| sources[node.file()].is_own);
        verdict.facts(&sdks).into_iter().for_each(|fact| matches.conclude(fact));
        matches.give_origins(&mut program, &mut symbols);
        matches.settle(Stage::Rule, &program, &symbols, &sdks);
        let mut analysis = Self { context, package, sources, program, matches, sdks, verdict };
        let first_role = analysis.rule_hits().next().map(|hit| hit.matcher.role);
        if analysis.verdict.roles.is_empty() && (first_role.is_some() || analysis.sdks.own().next().is_some()) {
            analysis.verdict.assume(first_role.flatten().unwrap_or(Role::Server), &analysis.sdks);
        }
        analysis
    }

    pub fn own_hits(&self, name: &str) -> impl Iterator<Item = &Hit<'a>> + use<'_, 'p, 'a> {
        self.matches.hits(name).filter(|hit| self.sources[hit.node.file()].is_own)
    }

    /// The hits of every rule in the package's own files.
    pub fn rule_hits(&self) -> impl Iterator<Item = &Hit<'a>> + use<'_, 'p, 'a> {
        self.context.catalog.rules.iter().flat_map(|rule| self.own_hits(&rule.id))
    }

    pub fn has(&self, signal: &str) -> bool {
        self.own_hits(signal).next().is_some()
    }
}
