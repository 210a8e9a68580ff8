//! The findings of one rule: a few excerpts, the other places a line each, and each effect and fix once.

use super::page::{BOLD, CYAN, DIM, Page, severity_style};
use super::{Look, excerpt};
use crate::audit::{Finding, Related};
use crate::report::groups::{RuleGroup, Told};
use crate::report::phrases;
use crate::rules::Catalog;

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
        match told.fix(group.rule, fix.suggestion, package) {
            Some(earlier) if earlier == package => page.labelled(INDENT, BOLD, "Fix:   ", "As for this rule above."),
            Some(earlier) => page.labelled(INDENT, BOLD, "Fix:   ", &format!("As for {earlier} above.")),
            None => {
                page.labelled(INDENT, BOLD, "Fix:   ", &fix.suggestion.summary);
                page.examples(INDENT + 2, fix.suggestion);
            }
        }
    }
}

fn places(page: &mut Page, findings: &[&Finding], excerpts: usize) {
    let (drawn, listed) = findings.split_at(excerpts.min(findings.len()));
    let mut previous = String::new();
    for finding in drawn {
        let message = phrases::message(finding);
        if message != previous {
            page.paragraph(INDENT, &message);
        }
        previous = message;
        let look = Look { width: page.look.width.saturating_sub(INDENT), ..page.look };
        for row in excerpt::draw(&finding.place, look) {
            page.row(INDENT, &row);
        }
        related(page, INDENT + 2, &finding.related);
    }
    if !listed.is_empty() {
        page.labelled(INDENT, DIM, "Also at:", "");
    }
    for finding in listed {
        let message = phrases::message(finding);
        page.labelled(
            INDENT + 2,
            CYAN,
            &phrases::position(&finding.place),
            if message == previous { "" } else { &message },
        );
        previous = message;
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
