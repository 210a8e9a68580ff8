//! The output of `why`. It is for people, and its wording may change.

use super::escape;
use crate::model::Explanation;

pub fn explanation(explanation: &Explanation) -> String {
    let mut flows = Vec::new();
    for flow in &explanation.flows {
        flows.push(format!("{} comes here from", flow.value));
        flows.extend(
            flow.steps.iter().map(|step| format!("  {}:{}  {}", step.path, step.line, step.excerpt.text.trim())),
        );
    }
    let sections = [
        ("Values", &explanation.values),
        ("Facts", &explanation.facts),
        ("Flows", &flows),
        ("Findings", &explanation.findings),
        ("Nearly held", &explanation.misses),
    ];
    let section = |(title, lines): (&str, &Vec<String>)| {
        let body: String = lines.iter().map(|line| format!("  {}\n", escape::line(line))).collect();
        format!("{title}\n{}", if body.is_empty() { "  none\n" } else { &body })
    };
    sections.map(section).join("\n")
}
