//! The terminal report: for each package its verdict, findings, stored state and checklist, then the totals.

mod checklist;
mod clip;
mod closing;
mod excerpt;
mod findings;
pub mod inventory;
mod page;
mod reference;
mod table;
pub mod verification;

use super::groups::{self, Told};
use super::inventory::Inventory;
use super::phrases;
use crate::catalog::Catalog;
use crate::model::{Audit, PackageReport};
use closing::close;
use page::{BOLD, GREEN, Page};

pub use page::Look;
pub use reference::{explain, rule_list};

pub fn render(audit: &Audit, catalog: &Catalog, look: Look) -> String {
    let mut page = Page::new(look);
    let mut told = Told::default();
    let sections = groups::by_package(audit);
    for (package, findings) in &sections.open {
        page.heading(&name(package));
        for (label, text) in phrases::verdict(package) {
            page.labelled(2, BOLD, &format!("{label:11}"), &text);
        }
        for group in &groups::by_rule(findings) {
            findings::rule(&mut page, group, catalog, &mut told, &package.name);
        }
        stored_state(&mut page, package);
        checklist::render(&mut page, package, catalog, &mut told);
    }
    if !sections.elsewhere.is_empty() {
        page.heading(phrases::ELSEWHERE);
        for group in &groups::by_rule(&sections.elsewhere) {
            findings::rule(&mut page, group, catalog, &mut told, phrases::ELSEWHERE);
        }
    }
    if !sections.folded.is_empty() {
        page.heading("Nothing to change");
        for package in sections.folded {
            page.labelled(2, GREEN, "✓", &format!("{}: {}", name(package), phrases::eras(package)));
        }
        page.paragraph(2, phrases::FOLDED);
    }
    // A terminal is left at the end of a long report, so the overview stands there.
    if sections.open.len() > 1 {
        page.heading("Overview");
        inventory::packages(&mut page, &Inventory::of(audit));
    }
    close(page, audit)
}

fn name(package: &PackageReport) -> String {
    let folder = if package.path == "." { String::new() } else { format!(", in {}", package.path) };
    format!("{} ({}{folder})", package.name, phrases::language(package.language))
}

fn stored_state(page: &mut Page, package: &PackageReport) {
    if package.state.is_empty() {
        return;
    }
    page.gap();
    page.subheading(2, "Stored per session");
    for state in &package.state {
        page.labelled(4, BOLD, &state.name, &format!("at {}:{}", state.path, state.line));
        page.paragraph(6, &phrases::state(state));
    }
}
