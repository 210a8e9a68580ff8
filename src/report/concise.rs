//! One line a finding, in the `path:line:column:` form that editors follow.

use super::{Look, escape, phrases};
use crate::model::{Audit, Finding};

pub fn render(audit: &Audit, look: Look) -> String {
    let lines: String = audit.findings.iter().map(|finding| line(finding, look)).collect();
    escape::log(&(lines + &phrases::totals(audit) + "\n"))
}

pub fn line(finding: &Finding, look: Look) -> String {
    let position = escape::line(&phrases::position(&finding.place));
    let tag = look.tag(finding.severity, &finding.rule);
    let silent = if finding.silent { " (silent)" } else { "" };
    format!("{position}: {tag} {}{silent}\n", escape::line(&phrases::message(finding)))
}
