//! One member's view of a solved program.

use super::context::Context;
use super::sdks::Sdks;
use super::solved::{Conclusion, Solved};
use super::usage::Usage;
use super::verdict::Verdict;
use crate::analysis::Program;
use crate::load::{Loaded, Member, Source};
use crate::project::Package;
use crate::rules::{Hit, Matches};

pub struct Analysis<'p, 'a> {
    pub context: &'p Context<'p>,
    pub member: &'a Member<'a>,
    pub package: &'a Package,
    /// Those of the whole program, as are `program` and `matches`.
    pub sources: &'a [Source<'a>],
    pub program: &'p Program<'a>,
    pub matches: &'p Matches<'a>,
    pub sdks: &'p Sdks<'p, 'a>,
    /// Has no role if the package is not about MCP.
    pub verdict: &'p Verdict,
    usage: &'p Usage<'a>,
}

impl<'p, 'a> Analysis<'p, 'a> {
    pub fn new(context: &'p Context<'p>, loaded: &'a Loaded<'a>, solved: &'p Solved<'p, 'a>, position: usize) -> Self {
        let (member, Conclusion { sdks, usage, verdict }) = (&loaded.members[position], &solved.conclusions[position]);
        let Solved { program, matches, .. } = solved;
        Self {
            context,
            member,
            package: member.package,
            sources: &loaded.sources,
            program,
            matches,
            sdks,
            verdict,
            usage,
        }
    }

    pub fn own_hits(&self, name: &str) -> impl Iterator<Item = &Hit<'a>> + use<'_, 'p, 'a> {
        self.matches.hits(name).filter(|hit| self.member.owns(hit.node))
    }

    /// The hits of every rule in the package's own files.
    pub fn rule_hits(&self) -> impl Iterator<Item = &Hit<'a>> + use<'_, 'p, 'a> {
        self.context.catalog.rules.iter().flat_map(|rule| self.own_hits(&rule.id))
    }

    /// The hits of a rule in the files that the package imports from its siblings, for a role that it plays.
    pub fn imported_hits(&self, rule: &str) -> impl Iterator<Item = &Hit<'a>> + use<'_, 'p, 'a> {
        let is_played = |hit: &&Hit| hit.matcher.role.is_none_or(|role| self.verdict.roles.contains_key(&role));
        self.matches
            .hits(rule)
            .filter(|hit| self.member.sees(hit.node) && !self.member.owns(hit.node))
            .filter(is_played)
    }

    /// Whether a signal holds in the package's own files, or in code of a sibling that it runs.
    pub fn has(&self, signal: &str) -> bool {
        self.matches.hits(signal).any(|hit| self.member.owns(hit.node) || self.usage.covers(hit.node))
    }
}
