//! One line a finding, in the `path:line:column:` form that editors follow.

use super::{Look, escape, phrases};
use crate::audit::Audit;

pub fn render(audit: &Audit, look: Look) -> String {
    let mut output = String::new();
    for finding in &audit.findings {
        let position = escape::line(&phrases::position(&finding.place));
        let tag = look.tag(finding.severity, &finding.rule);
        let silent = if finding.silent { " (silent)" } else { "" };
        output += &format!("{position}: {tag} {}{silent}\n", escape::line(&phrases::message(finding)));
    }
    escape::log(&(output + &phrases::totals(audit) + "\n"))
}
