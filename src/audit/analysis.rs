//! One member's view of a solved program.

use std::collections::BTreeSet;

use super::context::Context;
use super::old_copy::OldCopyLeg;
use super::sdks::Sdks;
use super::solved::{Conclusion, Solved};
use super::usage::Usage;
use super::verdict::Verdict;
use crate::analysis::Program;
use crate::catalog::{Fact, FactKind};
use crate::facts::{Hit, Store};
use crate::load::{Loaded, Member, Source};
use crate::project::Package;

pub struct Analysis<'p, 'a> {
    pub context: &'p Context<'p>,
    pub member: &'a Member<'a>,
    pub package: &'a Package,
    /// Those of the whole program, as are `program` and `store`.
    pub sources: &'a [Source<'a>],
    pub program: &'p Program<'a>,
    pub store: &'p Store<'a>,
    /// The rules for which a bound was reached.
    pub cut_short: &'p BTreeSet<&'static str>,
    pub sdks: &'p Sdks<'p, 'a>,
    /// Has no role if the package is not about MCP.
    pub verdict: &'p Verdict,
    pub old_copy_leg: OldCopyLeg<'p, 'a>,
    usage: &'p Usage<'a>,
}

impl<'p, 'a> Analysis<'p, 'a> {
    pub fn new(context: &'p Context<'p>, loaded: &'a Loaded<'a>, solved: &'p Solved<'p, 'a>, position: usize) -> Self {
        let (member, Conclusion { sdks, usage, verdict }) = (&loaded.members[position], &solved.conclusions[position]);
        let Solved { program, store, cut_short, .. } = solved;
        Self {
            context,
            member,
            package: member.package,
            sources: &loaded.sources,
            program,
            store,
            cut_short,
            sdks,
            verdict,
            old_copy_leg: OldCopyLeg::new(program, store, member, sdks),
            usage,
        }
    }

    pub fn own_hits(&self, fact: Fact) -> impl Iterator<Item = &Hit<'a>> + use<'_, 'p, 'a> {
        self.store.hits(fact).filter(|hit| self.member.owns(hit.node))
    }

    /// The hits of every rule in the package's own files.
    pub fn rule_hits(&self) -> impl Iterator<Item = &Hit<'a>> + use<'_, 'p, 'a> {
        self.context.catalog.rules.iter().flat_map(|rule| self.own_hits(FactKind::Finds.of(&rule.id)))
    }

    /// The hits of a rule in the files that the package imports from its siblings, for a role that it plays.
    pub fn imported_hits(&self, rule: &'static str) -> impl Iterator<Item = &Hit<'a>> + use<'_, 'p, 'a> {
        let is_played = |hit: &&Hit| hit.role.is_none_or(|role| self.verdict.roles.contains_key(&role));
        self.store
            .hits(FactKind::Finds.of(rule))
            .filter(|hit| self.member.sees(hit.node) && !self.member.owns(hit.node))
            .filter(is_played)
    }

    /// Whether a fact holds in the package's own files, or in code of a sibling that it runs.
    pub fn has(&self, fact: Fact) -> bool {
        self.store.hits(fact).any(|hit| self.member.owns(hit.node) || self.usage.covers(hit.node))
    }
}
