//! Annotations for GitHub Actions. The findings that a step has no room for follow as plain log lines.

use rustc_hash::FxHashMap;

use super::repository::Repository;
use super::{Look, concise, escape, phrases};
use crate::catalog::Catalog;
use crate::model::{Audit, Finding, Gap, Severity};

// The runner drops what exceeds these.
const MAX_PER_LEVEL: usize = 10;
/// In UTF-16 units, less room for the last line.
const MAX_MESSAGE: usize = 4096 - 96;

pub fn render(audit: &Audit, catalog: &Catalog, look: Look) -> String {
    let repository = Repository::of(audit);
    let findings = most_telling_first(audit);
    let mut annotations = String::new();
    let mut left_over = Vec::new();
    for same in findings.chunk_by(|one, next| level(one.severity) == level(next.severity)) {
        let (shown, cut) = same.split_at(same.len().min(MAX_PER_LEVEL));
        for (number, finding) in (1..).zip(shown) {
            let mut message = message(finding);
            if number == shown.len() && !cut.is_empty() {
                message += &format!("\nThe log lists {} more of this level.", cut.len());
            }
            annotations += &annotation(finding, &message, catalog, &repository);
        }
        left_over.extend(cut);
    }
    // Gaps take the room that the findings leave among the warnings.
    let warnings = findings.iter().filter(|finding| level(finding.severity) == "warning").count();
    let (shown, cut) = audit.gaps.split_at(audit.gaps.len().min(MAX_PER_LEVEL.saturating_sub(warnings)));
    annotations.extend(shown.iter().map(|gap| gap_annotation(gap, &repository)));
    let mut log: String = cut.iter().map(concise::gap_line).collect();
    if !left_over.is_empty() {
        let (all, cut) = (findings.len(), left_over.len());
        log += &format!(
            "GitHub shows {MAX_PER_LEVEL} annotations of each level, which leaves out {cut} of {all} findings:\n"
        );
        left_over.sort_by_key(|finding: &&Finding| (finding.severity, finding.position()));
        log.extend(left_over.iter().map(|finding| concise::line(finding, look)));
    }
    annotations + &escape::log(&(log + &phrases::totals(audit) + "\n"))
}

/// The new findings, worst first. Rules take turns, so that ten annotations do not all say the same.
fn most_telling_first(audit: &Audit) -> Vec<&Finding> {
    let mut turns = FxHashMap::<_, usize>::default();
    let mut ranked = Vec::new();
    for finding in audit.findings.iter().filter(|finding| !finding.baselined) {
        let turn = turns.entry((finding.severity, &finding.rule)).or_default();
        *turn += 1;
        ranked.push(((finding.severity, *turn, finding.confidence), finding));
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, finding)| finding).collect()
}

fn message(finding: &Finding) -> String {
    let mut lines = vec![phrases::message(finding), phrases::consequence(finding)];
    if phrases::needs_fix(finding.severity) {
        lines.push(format!("Fix: {}", finding.suggestion.summary));
    }
    let whole = lines.iter().map(|line| escape::line(line.trim())).collect::<Vec<_>>().join("\n");
    let mut units = 0;
    let fits = |character: &char| {
        units += character.len_utf16();
        units < MAX_MESSAGE
    };
    let kept: String = whole.chars().take_while(fits).collect();
    if kept.len() < whole.len() { kept + "…" } else { kept }
}

fn annotation(finding: &Finding, message: &str, catalog: &Catalog, repository: &Repository) -> String {
    let place = &finding.place;
    let title = format!("{} ({})", phrases::rule_title(catalog, &finding.rule), finding.rule);
    // The runner drops the columns of a place that spans lines.
    let columns = if place.line == place.end_line {
        format!(",col={},endColumn={}", place.column, place.end_column)
    } else {
        String::new()
    };
    format!(
        "::{} file={},line={},endLine={}{columns},title={}::{}\n",
        level(finding.severity),
        escape::workflow_property(&repository.path(place)),
        place.line,
        place.end_line,
        escape::workflow_property(&title),
        escape::workflow_message(message),
    )
}

fn gap_annotation(gap: &Gap, repository: &Repository) -> String {
    format!(
        "::warning file={},title={}::{}\n",
        escape::workflow_property(&repository.path_of_gap(gap)),
        phrases::GAP_TITLE,
        escape::workflow_message(&escape::line(&format!("{}: {}", gap.path, gap.reason))),
    )
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Breaking => "error",
        Severity::Deprecated => "warning",
        Severity::Compat | Severity::Advice => "notice",
    }
}
