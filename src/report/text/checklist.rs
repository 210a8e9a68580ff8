//! A package's six steps. Open items are spelled out; the others are only named.

use super::findings;
use super::page::{DIM, GREEN, Page, RED, YELLOW};
use crate::catalog::Catalog;
use crate::model::{Item, PackageReport, Status};
use crate::report::groups::Told;
use crate::report::phrases;

const INDENT: usize = 6;
const STATUS_WIDTH: usize = "confirmed".len();
const TEXT_INDENT: usize = INDENT + STATUS_WIDTH + " 1.1 ".len();

pub fn render<'a>(page: &mut Page, package: &'a PackageReport, catalog: &Catalog, told: &mut Told<'a>) {
    page.gap();
    page.subheading(2, "Checklist");
    for items in package.checklist.chunk_by(|one, next| one.step == next.step) {
        let step = items[0].step;
        page.subheading(4, &format!("{step}. {}", phrases::step_title(catalog, step)));
        let mut explained_above = Vec::new();
        for item in items {
            match item.status {
                Status::Action if item.evidence.is_empty() && fits_one_line(page, item) => {
                    open_with(page, item, &format!("{} {}", item.question, item.reason))
                }
                Status::Action | Status::Confirmed => spell_out(page, item, Some(&item.reason)),
                Status::Manual if told.how_to(item, &package.name).is_none() => {
                    spell_out(page, item, Some(&item.reason))
                }
                Status::Manual if !item.evidence.is_empty() => spell_out(page, item, None),
                Status::Manual => explained_above.push(item),
                Status::Clear | Status::NotApplicable => {}
            }
        }
        name_only(page, &explained_above, " (as above)");
        for status in [Status::Clear, Status::NotApplicable] {
            name_only(page, &items.iter().filter(|item| item.status == status).collect::<Vec<_>>(), "");
        }
    }
}

fn fits_one_line(page: &Page, item: &Item) -> bool {
    TEXT_INDENT + item.question.len() + item.reason.len() < page.look.width
}

fn open_with(page: &mut Page, item: &Item, text: &str) {
    page.wrap(&format!("{}{} ", status_lead(page, item.status), item.id), TEXT_INDENT, text);
}

fn spell_out(page: &mut Page, item: &Item, reason: Option<&str>) {
    open_with(page, item, &item.question);
    page.paragraph(TEXT_INDENT, reason.unwrap_or("Answer it as above."));
    findings::related(page, TEXT_INDENT, &item.evidence);
}

/// Items of one status, on one line.
fn name_only(page: &mut Page, items: &[&Item], suffix: &str) {
    if let Some(first) = items.first() {
        let ids: Vec<_> = items.iter().map(|item| item.id.as_str()).collect();
        page.wrap(&status_lead(page, first.status), TEXT_INDENT, &(ids.join(", ") + suffix));
    }
}

fn status_lead(page: &Page, status: Status) -> String {
    let (style, word) = match status {
        Status::Action => (RED.bold(), "action"),
        Status::Manual => (YELLOW, "manual"),
        Status::Confirmed => (GREEN, "confirmed"),
        Status::Clear => (GREEN, "clear"),
        Status::NotApplicable => (DIM, "n/a"),
    };
    format!("{:INDENT$}{} ", "", page.look.paint(style, &format!("{word:STATUS_WIDTH$}")))
}
