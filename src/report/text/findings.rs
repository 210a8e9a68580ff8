//! The findings of one rule: a few excerpts, the other places a line a file, and each effect and fix once.

use super::page::{BOLD, CYAN, DIM, Page, severity_style};
use super::{Look, excerpt};
use crate::catalog::Catalog;
use crate::model::{Finding, Related};
use crate::report::groups::{self, RuleGroup, Told};
use crate::report::phrases;

/// Excerpts for a rule, shared among its effects. Each effect gets at least one.
const EXCERPTS: usize = 3;
const RELATED_SHOWN: usize = 3;
const INDENT: usize = 4;

pub fn rule<'a>(page: &mut Page, group: &RuleGroup<'a>, catalog: &Catalog, told: &mut Told<'a>, package: &'a str) {
    page.gap();
    let title = phrases::rule_title(catalog, group.rule);
    let summary = format!("{title} (item {}, {})", group.item, phrases::count(group.count, "place"));
    page.wrap(&format!("  {} ", page.look.tag(group.severity, group.rule)), INDENT, &summary);
    let effects: usize = group.fixes.iter().map(|fix| fix.effects.len()).sum();
    for fix in &group.fixes {
        for findings in &fix.effects {
            page.gap();
            places(page, findings, (EXCERPTS / effects).max(1));
            page.labelled(INDENT, severity_style(group.severity), "Effect:", &phrases::consequence(findings[0]));
        }
        if !phrases::needs_fix(group.severity) {
            continue;
        }
        match told.fix(group.rule, fix.suggestion, package) {
            Some(earlier) if earlier == package => {
                let text = format!("As for this rule above ({}).", fix.suggestion.audience);
                page.labelled(INDENT, BOLD, "Fix:   ", &text);
            }
            Some(earlier) => page.labelled(INDENT, BOLD, "Fix:   ", &format!("As for {earlier} above.")),
            None => {
                page.labelled(INDENT, BOLD, "Fix:   ", &fix.suggestion.summary);
                if !(fix.suggestion.before.is_empty() && fix.suggestion.after.is_empty()) {
                    // Unlabelled, the diff reads as one of the reader's own code.
                    page.labelled(INDENT, DIM, "Example:", &fix.suggestion.audience);
                    page.examples(INDENT + 2, fix.suggestion);
                }
            }
        }
    }
}

/// Each message once, with its places. Different messages get an excerpt before any gets a second.
fn places(page: &mut Page, findings: &[&Finding], excerpts: usize) {
    let messages = groups::partition(findings, phrases::message);
    for (position, same) in messages.iter().enumerate() {
        page.paragraph(INDENT, &phrases::message(same[0]));
        let share = if position < excerpts { (excerpts / messages.len()).max(1) } else { 0 };
        let (drawn, listed) = same.split_at(share.min(same.len()));
        for finding in drawn {
            let look = Look { width: page.look.width.saturating_sub(INDENT), ..page.look };
            for row in excerpt::draw(&finding.place, look) {
                page.row(INDENT, &row);
            }
            related(page, INDENT + 2, &finding.related);
        }
        for in_file in listed.chunk_by(|one, next| one.place.path == next.place.path) {
            let lead = if drawn.is_empty() { "at" } else { "also at" };
            let first = format!("{lead} {}", phrases::position(&in_file[0].place));
            page.labelled(INDENT + 2, CYAN, &first, &further_lines(in_file));
        }
    }
}

/// The lines of one file's findings, after the first: `and lines 12, 40 (2 places)`.
fn further_lines(in_file: &[&Finding]) -> String {
    let line = |same: &[&Finding]| match same.len() {
        1 => same[0].place.line.to_string(),
        places => format!("{} ({places} places)", same[0].place.line),
    };
    let lines: Vec<_> = in_file[1..].chunk_by(|one, next| one.place.line == next.place.line).map(line).collect();
    match &lines[..] {
        [] => String::new(),
        [only] => format!("and line {only}"),
        _ => format!("and lines {}", lines.join(", ")),
    }
}

/// The first few places that bear on a finding or an item, a line each.
pub fn related(page: &mut Page, indent: usize, places: &[Related]) {
    for related in places.iter().take(RELATED_SHOWN) {
        page.labelled(indent, DIM, &format!("↳ {}", phrases::position(&related.place)), &related.label);
    }
    if places.len() > RELATED_SHOWN {
        page.labelled(indent, DIM, &format!("↳ and {} more", places.len() - RELATED_SHOWN), "");
    }
}
