//! `[plan]` of `rules/shared/checklist.toml`: the order of the work, and what a report says of each phase.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::model::{Finding, Phase, Severity};

/// The file explains the keys.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlanWording {
    pub titles: BTreeMap<Phase, String>,
    #[serde(rename = "rule")]
    pub rules: Vec<RuleTask>,
    pub in_folder: String,
    pub in_workspace: String,
    pub record: String,
    pub port: String,
    pub port_first: String,
    pub port_rest: String,
    pub codemod: String,
    pub refused: String,
    pub by_hand: String,
    pub blocked: String,
    pub raise_runtime: String,
    pub live: String,
    pub live_later: String,
    pub entry_after_codemod: String,
    pub entry_of_client: String,
    pub port_entry: String,
    pub check_again: String,
    pub verify_server: String,
    pub verify_against: String,
    pub verify_client: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleTask {
    pub id: String,
    pub phase: Phase,
    #[serde(default)]
    pub task: String,
    #[serde(default)]
    pub urgent: bool,
    #[serde(default)]
    pub keeps_legacy: bool,
}

impl PlanWording {
    /// The phase in which a breaking finding of the rule is fixed.
    pub fn phase_of_rule(&self, rule: &str) -> Phase {
        self.rules.iter().find(|listed| listed.id == rule).map_or(Phase::Live, |listed| listed.phase)
    }

    pub fn phase_of(&self, finding: &Finding) -> Phase {
        match finding.severity {
            Severity::Breaking => self.phase_of_rule(&finding.rule),
            _ if finding.is_unreplaced => Phase::Verify,
            _ => Phase::Later,
        }
    }
}
