//! The end of every terminal report.

use super::page::{BOLD, Page, YELLOW};
use crate::model::Audit;
use crate::report::phrases;

/// Ends a report with what was not covered, and the totals.
pub fn close(mut page: Page, audit: &Audit) -> String {
    if phrases::gaps(audit).next().is_some() {
        page.heading("Not covered in full");
        for (label, gap) in phrases::gaps(audit) {
            page.labelled(2, YELLOW, &format!("{label:11}"), &format!("{}: {}", gap.path, gap.reason));
        }
    }
    page.gap();
    page.row(0, &page.look.paint(BOLD, &phrases::totals(audit)));
    page.finish()
}
