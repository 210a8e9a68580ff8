//! Parts the findings that stand from those that the policy or a comment sets aside.

use super::settings::{Level, PackagePolicy};
use super::suppression::Suppressions;
use crate::model::Finding;

#[derive(Default)]
pub struct Filtered {
    pub standing: Vec<Finding>,
    pub suppressed: Vec<Finding>,
    /// Of a rule that is off, or below the least confidence.
    pub filtered: Vec<Finding>,
}

pub fn filter(findings: Vec<Finding>, policy: &PackagePolicy, suppressions: &mut Suppressions) -> Filtered {
    let mut result = Filtered::default();
    for mut finding in findings {
        // First, so that turning a rule off does not make its comments look unused.
        let is_suppressed = suppressions.claim(&finding);
        let level = policy.level(&finding.rule, &finding.place.file);
        finding.severity = level.severity().unwrap_or(finding.severity);
        if level == Level::Off || !policy.trusts(finding.confidence) {
            result.filtered.push(finding);
        } else if is_suppressed {
            result.suppressed.push(finding);
        } else {
            result.standing.push(finding);
        }
    }
    result
}

impl Filtered {
    pub fn set_aside(&self) -> impl Iterator<Item = &Finding> {
        self.suppressed.iter().chain(&self.filtered)
    }

    /// A sentence on how many of some findings were set aside, if any were: "2 findings are suppressed in the code."
    pub fn account(&self, is_meant: impl Fn(&Finding) -> bool) -> Option<String> {
        let clause = |findings: &[Finding], fate: &str| match findings.iter().filter(|it| is_meant(it)).count() {
            0 => None,
            1 => Some(format!("1 finding is {fate}")),
            many => Some(format!("{many} findings are {fate}")),
        };
        let clauses = [
            clause(&self.suppressed, "suppressed in the code"),
            clause(&self.filtered, "left out by the configuration or a flag"),
        ];
        let clauses: Vec<_> = clauses.into_iter().flatten().collect();
        (!clauses.is_empty()).then(|| format!("{}.", clauses.join(", and ")))
    }
}
