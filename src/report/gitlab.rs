//! GitLab's Code Quality report.

use serde_json::json;

use super::repository::Repository;
use super::{escape, json, phrases};
use crate::model::{Audit, Finding, Severity};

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
    json::document(&audit.findings.iter().filter(|finding| !finding.baselined).map(entry).collect::<Vec<_>>())
}
