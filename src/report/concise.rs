//! One line a finding, in the `path:line:column:` form that editors follow, and one a gap.

use super::{Look, escape, phrases};
use crate::model::{Audit, Finding, Gap};

pub fn render(audit: &Audit, look: Look) -> String {
    let lines: String = audit.findings.iter().map(|finding| line(finding, look)).collect();
    let gaps: String = audit.gaps.iter().map(gap_line).collect();
    escape::log(&(lines + &gaps + &phrases::totals(audit) + "\n"))
}

pub fn gap_line(gap: &Gap) -> String {
    escape::line(&format!("{}: gap: {}", gap.path, gap.reason)) + "\n"
}

pub fn line(finding: &Finding, look: Look) -> String {
    let position = escape::line(&phrases::position(&finding.place));
    let tag = look.tag(finding.severity, &finding.rule);
    let silent = if finding.silent { " (silent)" } else { "" };
    format!("{position}: {tag} {}{silent}\n", escape::line(&phrases::message(finding)))
}
