//! `rules/shared/checklist.toml`: the six steps, and what each item says when no finding stands.

use serde::Deserialize;

use super::fact::{Fact, Facts};
use super::plan::PlanWording;
use crate::model::{Era, Transport};

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Checklist {
    pub steps: Vec<String>,
    #[serde(rename = "item")]
    pub items: Vec<ItemSpec>,
    pub verdict: VerdictWording,
    pub verified: VerifiedWording,
    pub plan: PlanWording,
}

/// What `check --verified` says. The file explains the keys.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerifiedWording {
    pub settles: String,
    pub agrees: String,
    pub disagrees: String,
    pub no_era: String,
    pub failed: String,
    pub first_step: String,
    #[serde(rename = "answer")]
    pub answers: Vec<VerifiedAnswer>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerifiedAnswer {
    pub item: String,
    pub eras: Vec<Era>,
    pub only_transport: Option<Transport>,
    #[serde(default)]
    pub passed: Vec<String>,
    #[serde(default)]
    pub not_failed: Vec<String>,
    #[serde(default)]
    pub about_clients: bool,
    pub clears: bool,
    pub reason: String,
}

/// What opens a package's report.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VerdictWording {
    pub only_unreplaced: String,
    pub only_deprecated: String,
    pub unknown_era: String,
    pub nothing_to_do: String,
    pub unknown_version: String,
    pub unreleased_version: String,
    pub no_entry_point: String,
    /// The consequence of a `compat` finding whose modern path was found.
    pub compat: String,
    /// The same where only a guard was found: for a feature that needs no modern path, and for one that does.
    pub compat_unneeded: String,
    pub compat_unreplaced: String,
    /// The reasons of an item that such a finding, or a lead, leaves `manual`.
    pub unreplaced: String,
    pub has_leads: String,
    pub only_compat: String,
    pub delete_later: String,
    pub no_transport: String,
    pub partly_read: String,
    pub partly_followed: String,
    pub found_in_sibling: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ItemSpec {
    pub id: String,
    pub question: String,
    /// The facts of which a package must have one for the item to concern it, and the reason if it has none.
    #[serde(default)]
    pub needs: Facts,
    pub not_applicable: Option<String>,
    /// The reason when nothing was found. Absent if source code cannot answer the item.
    pub clear: Option<String>,
    /// That reason for a package whose protocol code is all an SDK's.
    pub clear_on_sdk: Option<String>,
    /// How to answer the item by hand.
    pub manual: String,
    /// The same, for a package that has no transport but stdio.
    pub manual_on_stdio: Option<String>,
    /// Whether it is about a deployed endpoint, so that a short report leaves it out for such a package.
    #[serde(default)]
    pub is_about_hosting: bool,
    pub manual_while: Option<ManualWhile>,
    /// Facts of code that bears on the item and that the rules can judge only in part.
    #[serde(default)]
    pub manual_if: Facts,
    /// Facts whose hits are listed as evidence.
    #[serde(default)]
    pub evidence: Facts,
    /// The leads of its rules.
    #[serde(skip)]
    pub leads: Vec<Fact>,
    /// Words that are looked for in test files, as evidence.
    #[serde(default)]
    pub test_words: Vec<String>,
    /// Words that make a lead of a script that is left out as tooling, while its package is legacy.
    #[serde(default)]
    pub tooling_words: Vec<String>,
    /// Whether every `compat` finding is listed here.
    #[serde(default)]
    pub lists_compat: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ManualWhile {
    /// A role's era is unknown.
    Unknown,
    /// A role is not known to speak 2026-07-28.
    NotModern,
}

impl ItemSpec {
    pub fn step(&self) -> u8 {
        self.id.split('.').next().and_then(|step| step.parse().ok()).unwrap_or(0)
    }
}
