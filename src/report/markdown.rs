//! A migration plan to paste into a ticket: for each package, six steps of task boxes with their places and fixes.

use super::escape::{self, markdown_block, markdown_code as code, markdown_prose as prose};
use super::groups::{self, RuleGroup, Told};
use super::tool::{TOOL_NAME, TOOL_VERSION};
use super::{phrases, summary};
use crate::catalog::Catalog;
use crate::model::{Audit, Finding, Item, PackageReport, Related, Status, Suggestion, TARGET};

/// How many related places or pieces of evidence are listed under one line.
const RELATED_SHOWN: usize = 10;
/// How many places are listed for one effect, in each further attempt to fit a job summary.
const PLACES_SHOWN: [usize; 3] = [100, 20, 3];

pub fn render(audit: &Audit, catalog: &Catalog) -> String {
    let mut text = plan(audit, catalog, None);
    for places_shown in PLACES_SHOWN {
        if text.len() > summary::MAX_BYTES {
            text = plan(audit, catalog, Some(places_shown));
        }
    }
    summary::cut_to_fit(text)
}

fn plan(audit: &Audit, catalog: &Catalog, places_shown: Option<usize>) -> String {
    let mut plan = Plan { text: String::new(), catalog, told: Told::default(), places_shown };
    plan.block(0, &format!("# Migration plan for MCP {TARGET}"));
    plan.block(0, &format!("{} Audited by {TOOL_NAME} {TOOL_VERSION}.", phrases::totals(audit)));
    if let Some(shown) = places_shown {
        let notice = format!("each list of places stops after {shown}. The `html` and `json` formats have them all.");
        plan.block(0, &format!("**Shortened to fit 1 MiB:** {notice}"));
    }
    let sections = groups::by_package(audit);
    for (package, findings) in &sections.open {
        plan.package(package, findings);
    }
    if !sections.elsewhere.is_empty() {
        plan.block(0, &format!("## {}", phrases::ELSEWHERE));
        for group in groups::by_rule(&sections.elsewhere) {
            plan.rule(0, &group, phrases::ELSEWHERE);
        }
    }
    if !sections.folded.is_empty() {
        plan.block(0, &format!("## Nothing to change\n\n{}\n", phrases::FOLDED));
        for package in sections.folded {
            plan.bullet(0, &format!("{}: {}", name(package), phrases::eras(package)));
        }
    }
    plan.block(0, &gaps(audit));
    escape::log(plan.text.trim_end()) + "\n"
}

/// The section on what the audit did not cover. Empty if it covered everything.
pub fn gaps(audit: &Audit) -> String {
    let bullets: String = phrases::gaps(audit)
        .map(|(label, gap)| format!("\n- {} ({label}): {}", code(&gap.path), prose(&gap.reason)))
        .collect();
    if bullets.is_empty() { bullets } else { format!("## Not covered in full\n{bullets}") }
}

/// A suggestion's before and after code, as fenced blocks.
pub fn examples(suggestion: &Suggestion) -> Vec<String> {
    [("Example, before", &suggestion.before), ("Example, after", &suggestion.after)]
        .into_iter()
        .filter(|(_, code)| !code.trim().is_empty())
        .map(|(label, code)| format!("{label}:\n\n{}", markdown_block(&suggestion.fence, code)))
        .collect()
}

fn name(package: &PackageReport) -> String {
    let folder = if package.path == "." { String::new() } else { format!(", in {}", code(&package.path)) };
    format!("{} ({}{folder})", code(&package.name), phrases::language(package.language))
}

struct Plan<'a> {
    text: String,
    catalog: &'a Catalog,
    told: Told<'a>,
    places_shown: Option<usize>,
}

impl<'a> Plan<'a> {
    fn package(&mut self, package: &'a PackageReport, findings: &[&'a Finding]) {
        self.block(0, &format!("## {}", name(package)));
        for (label, text) in phrases::verdict(package) {
            self.bullet(0, &format!("**{label}:** {}", prose(&text)));
        }
        if !package.state.is_empty() {
            self.block(0, "### Stored per session");
        }
        for state in &package.state {
            let at = code(&format!("{}:{}", state.path, state.line));
            self.bullet(0, &format!("{} at {at}. {}", code(&state.name), prose(&phrases::state(state))));
        }
        let rules = groups::by_rule(findings);
        for items in package.checklist.chunk_by(|one, next| one.step == next.step) {
            let step = items[0].step;
            self.block(0, &format!("### Step {step}. {}", phrases::step_title(self.catalog, step)));
            for item in items {
                self.item(item, &package.name);
                for group in rules.iter().filter(|group| group.item == item.id) {
                    self.rule(1, group, &package.name);
                }
            }
        }
    }

    fn item(&mut self, item: &'a Item, package: &'a str) {
        let (mark, status) = match item.status {
            Status::Action => (' ', "**Action.**"),
            Status::Manual => (' ', "**Manual.**"),
            Status::Confirmed => ('x', "Confirmed."),
            Status::Clear => ('x', "Clear."),
            Status::NotApplicable => ('x', "Not applicable."),
        };
        let told_for = if item.status == Status::Manual { self.told.how_to(item, package) } else { None };
        let reason = match told_for {
            Some(earlier) => format!("As for {} above.", code(earlier)),
            None => prose(&item.reason),
        };
        self.bullet(0, &format!("[{mark}] **{}** {} {status} {reason}", item.id, prose(&item.question)));
        self.related(1, &item.evidence);
    }

    fn rule(&mut self, depth: usize, group: &RuleGroup<'a>, package: &'a str) {
        let title = prose(phrases::rule_title(self.catalog, group.rule));
        let link = self.catalog.rule(group.rule).map(|rule| format!(", [specification]({})", rule.link));
        let facts = format!("{}, {}{}", group.severity.id(), code(group.rule), link.unwrap_or_default());
        self.bullet(depth, &format!("**{title}** ({facts})"));
        for fix in &group.fixes {
            for findings in &fix.effects {
                self.block(depth + 1, &format!("**Effect:** {}", prose(&phrases::consequence(findings[0]))));
                let (shown, cut) = findings.split_at(self.places_shown.unwrap_or(usize::MAX).min(findings.len()));
                for finding in shown {
                    let position = code(&phrases::position(&finding.place));
                    self.bullet(depth + 1, &format!("[ ] {position}: {}", prose(&phrases::message(finding))));
                    self.related(depth + 2, &finding.related);
                }
                if !cut.is_empty() {
                    self.bullet(depth + 1, &format!("[ ] and {} more", cut.len()));
                }
            }
            if !phrases::needs_fix(group.severity) {
                continue;
            }
            match self.told.fix(group.rule, fix.suggestion, package) {
                Some(earlier) if earlier == package => self.block(depth + 1, "**Fix:** as for this rule above."),
                Some(earlier) => self.block(depth + 1, &format!("**Fix:** as for {} above.", code(earlier))),
                None => {
                    self.block(depth + 1, &format!("**Fix:** {}", prose(fix.suggestion.summary.trim())));
                    for example in examples(fix.suggestion) {
                        self.block(depth + 1, &example);
                    }
                }
            }
        }
    }

    fn related(&mut self, depth: usize, places: &[Related]) {
        for related in places.iter().take(RELATED_SHOWN) {
            self.bullet(depth, &format!("{}: {}", code(&phrases::position(&related.place)), prose(&related.label)));
        }
        if places.len() > RELATED_SHOWN {
            self.bullet(depth, &format!("and {} more", places.len() - RELATED_SHOWN));
        }
    }

    fn bullet(&mut self, depth: usize, markdown: &str) {
        self.text += &format!("{}- {}\n", "  ".repeat(depth), markdown.trim_end());
    }

    /// A heading, paragraph or code block between blank lines, inside `depth` list items.
    fn block(&mut self, depth: usize, markdown: &str) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
        self.text += &textwrap::indent(markdown.trim_end(), &"  ".repeat(depth));
        self.text += "\n\n";
    }
}
