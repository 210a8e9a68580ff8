//! Settles the matchers one after another: which candidates meet their conditions.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::conditions::{Settled, Surroundings};
use super::matcher::Once;
use super::search::{Candidate, Search};
use super::{Catalog, Generation, Hit, Matcher, Members, PackageId, Stage, Symbols, checks};
use crate::analysis::Program;
use crate::project::Language;
use crate::syntax::{Kind, Node};

/// What the audit knows of the versions of a package's SDKs.
pub trait Versions {
    fn generation(&self, package: PackageId) -> Generation;
    /// Whether the package is surely installed below that version.
    fn is_below(&self, package: PackageId, version: &str) -> bool;
}

/// The hits of one program.
pub struct Matches<'a> {
    catalog: &'static Catalog,
    language: Language,
    members: Members<'a>,
    candidates: Vec<Vec<Candidate<'a>>>,
    settled: Settled<'a>,
    /// By member.
    facts: Vec<Vec<String>>,
    /// The ids of the matchers that held somewhere.
    pub reached: Vec<usize>,
    /// The rules whose checks reached a bound.
    pub cut_short: BTreeSet<&'static str>,
}

impl<'a> Matches<'a> {
    pub fn search(program: &Program<'a>, symbols: &Symbols, language: Language, members: Members<'a>) -> Self {
        let catalog = Catalog::builtin();
        let candidates = Search { program, symbols, catalog, language, members: &members }.run();
        Self {
            catalog,
            language,
            facts: vec![Vec::new(); members.sdks.len()],
            members,
            candidates,
            settled: Settled::default(),
            reached: Vec::new(),
            cut_short: BTreeSet::new(),
        }
    }

    /// The hits of a signal or a rule, in source order. At one node the first matcher that holds wins.
    pub fn hits(&self, name: &str) -> impl Iterator<Item = &Hit<'a>> + use<'_, 'a> {
        self.settled.get(name).into_iter().flat_map(|hits| hits.values())
    }

    /// Lets conditions ask for something that the audit has concluded.
    pub fn conclude(&mut self, member: usize, fact: String) {
        self.facts[member].push(fact);
    }

    /// `versions` are by member.
    pub fn settle(&mut self, stage: Stage, program: &Program<'a>, symbols: &Symbols, versions: &[impl Versions]) {
        let catalog = self.catalog;
        for matcher in catalog.matchers.iter().filter(|matcher| matcher.stage == stage) {
            let search = Search { program, symbols, catalog, language: self.language, members: &self.members };
            let mut around = Surroundings {
                search: &search,
                settled: &self.settled,
                facts: &self.facts,
                reaches: FxHashMap::default(),
                in_packages: FxHashMap::default(),
            };
            let mut candidates = std::mem::take(&mut self.candidates[matcher.id]);
            // A check is costly, and is spared where a condition on the whole package already fails.
            if matcher.with.iter().any(|condition| !around.is_anywhere(condition)) {
                continue;
            }
            let from_signals = matcher.signal.iter().flat_map(|name| self.hits(name));
            let is_other_role =
                |found: &Hit| found.matcher.role.zip(matcher.role).is_some_and(|(theirs, own)| theirs != own);
            let from_signals = from_signals.filter(|found| !is_other_role(found)).filter_map(|found| {
                let own = search.unresolved(found.node, matcher)?;
                found
                    .package
                    .filter(|_| !matcher.sdk.is_empty())
                    .map_or(Some(()), |it| search.is_for(matcher, it).then_some(()))?;
                Some(Hit { matcher, confidence: own.confidence.max(found.confidence), ..found.clone() })
            });
            let (checked, was_cut_short) = program.apart(|| checks::run(matcher, &search, &self.settled));
            candidates.extend(from_signals.chain(checked).map(|hit| (hit, None)));
            match stage {
                Stage::Rule => self.cut_short.extend(was_cut_short.then_some(&*matcher.name)),
                _ => program.note_bound(was_cut_short),
            }
            let mut hits: Vec<_> =
                candidates.into_iter().filter_map(|found| judge(found, &mut around, versions)).collect();
            hits.sort_by_key(|hit| (hit.node, hit.confidence));
            self.keep(matcher, hits);
        }
    }

    fn keep(&mut self, matcher: &'static Matcher, hits: Vec<Hit<'a>>) {
        let (settled, mut areas) = (self.settled.entry(&matcher.name).or_default(), FxHashSet::default());
        let before = settled.len();
        for hit in hits {
            let area = match matcher.once {
                Some(Once::Package) => None,
                Some(Once::File) => Some(hit.node.root()),
                Some(Once::Statement) => Some(hit.node.statement()),
                None => Some(hit.node),
            };
            if areas.insert((self.members.loaded.member_of(hit.node), area)) {
                settled.entry(hit.node).or_insert(hit);
            }
        }
        if settled.len() > before {
            self.reached.push(matcher.id);
        }
    }

    /// Gives the origins that signals promise: what is read from or sent in a session header is a session's id.
    pub fn give_origins(&self, program: &mut Program<'a>, symbols: &mut Symbols) {
        let givers: FxHashSet<_> =
            self.catalog.matchers.iter().filter(|it| it.gives.is_some()).map(|it| &*it.name).collect();
        let mut hits: Vec<_> = givers.into_iter().flat_map(|name| self.hits(name)).collect();
        hits.sort_by_key(|hit| (hit.node, hit.matcher.id));
        for hit in hits {
            let Some(origin) = &hit.matcher.gives else { continue };
            let symbol = symbols.symbol(None, format!("${origin}"), false);
            let formatted = hit.node.parent().filter(|outer| outer.kind() == Kind::Template);
            let last_part =
                formatted.and_then(|template| template.children().filter(|part| part.kind() != Kind::String).last());
            match hit.value.or(last_part) {
                Some(value) => program.assume_upstream(value, symbol, true),
                None => program.assume(hit.extent, symbol),
            }
        }
        program.solve(symbols);
    }

    /// The nodes of the hits that lie in `area`.
    pub fn within(&self, name: &str, area: Node<'a>) -> impl Iterator<Item = Node<'a>> + use<'_, 'a> {
        let from_start = self.settled.get(name).into_iter().flat_map(move |hits| hits.range(area..));
        from_start.map(|(&node, _)| node).take_while(move |&node| area.contains(node))
    }

    pub fn nodes(&self, name: &str) -> impl Iterator<Item = Node<'a>> + use<'_, 'a> {
        self.hits(name).map(|hit| hit.node)
    }
}

fn judge<'s, 'a>(
    (mut hit, standing): Candidate<'a>,
    around: &mut Surroundings<'s, 'a>,
    versions: &[impl Versions],
) -> Option<Hit<'a>> {
    let (matcher, catalog) = (hit.matcher, around.search.catalog);
    if let Some(standing) = &standing {
        let carrier = around.carrier(&hit, standing)?;
        if matcher.carried.is_some_and(|wanted| wanted != carrier.is_some()) {
            return None;
        }
        hit.package = carrier.or(hit.package);
    }
    let (package, versions) = (hit.package, &versions[around.search.members.loaded.member_of(hit.node)]);
    let holds = (matcher.package.is_empty()
        || package.is_some_and(|it| matcher.package.contains(&catalog.package(it).name)))
        && matcher.generation.is_none_or(|wanted| package.is_some_and(|it| versions.generation(it) == wanted))
        && matcher.below.as_ref().is_none_or(|version| package.is_some_and(|it| versions.is_below(it, version)))
        && matcher.with.iter().all(|condition| around.find(condition, &hit).is_some())
        && matcher.without.iter().all(|condition| around.find(condition, &hit).is_none());
    if !holds {
        return None;
    }
    let twins: Option<Vec<_>> = matcher.twin.iter().map(|condition| around.find(condition, &hit)).collect();
    hit.twin = twins.and_then(|twins| twins.first().copied());
    Some(hit)
}
