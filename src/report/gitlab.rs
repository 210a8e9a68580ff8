//! GitLab's Code Quality report.

use serde_json::json;

use super::repository::Repository;
use super::{escape, json, phrases};
use crate::model::{Audit, Finding, Gap, Severity, digest};

pub fn render(audit: &Audit) -> String {
    let repository = Repository::of(audit);
    let entry = |finding: &Finding| {
        let description = format!("{} {}", phrases::message(finding), phrases::consequence(finding));
        json!({
            "description": escape::line(&description),
            "check_name": finding.rule,
            "fingerprint": finding.fingerprint,
            "severity": match finding.severity {
                Severity::Breaking => "critical",
                Severity::Deprecated => "minor",
                Severity::Compat | Severity::Advice => "info",
            },
            "location": { "path": repository.path(&finding.place), "lines": { "begin": finding.place.line } },
        })
    };
    let gap_entry = |gap: &Gap| {
        let path = repository.path_of_gap(gap);
        json!({
            "description": escape::line(&format!("{}: {}", phrases::GAP_TITLE, gap.reason)),
            "check_name": "gap",
            "fingerprint": digest(&["gap", &path, &gap.reason]),
            "severity": "info",
            "location": { "path": path, "lines": { "begin": 1 } },
        })
    };
    let findings = audit.findings.iter().filter(|finding| !finding.baselined).map(entry);
    json::document(&findings.chain(audit.gaps.iter().map(gap_entry)).collect::<Vec<_>>())
}
