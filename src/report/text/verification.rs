//! The terminal report of `verify`. Failures come last, above the verdict, where a reader at a prompt looks.

use super::clip;
use super::page::{BOLD, CYAN, DIM, GREEN, Look, PLAIN, Page, RED, YELLOW};
use crate::model::{Check, CheckStatus, Verification};
use crate::report::verification::{self, EXCHANGES_SHOWN};

/// Of a request or a reply. The JSON report has more.
const EXCHANGE_COLUMNS: usize = 600;
const STDERR_LINES: usize = 30;

pub fn render(run: &Verification, look: Look) -> String {
    let mut page = Page::new(look);
    page.heading(&verification::name(run));
    for check in run.checks.iter().filter(|check| check.status == CheckStatus::Pass) {
        let lead = format!("  {} {} {:17} ", look.paint(GREEN, "pass"), check.item, check.id);
        page.wrap(&lead, 29, &check.title);
    }
    for (reason, ids) in verification::skipped(run) {
        page.labelled(2, DIM, "skipped", &format!("{}: {reason}", ids.join(", ")));
    }
    for check in verification::with_problems(run) {
        problems(&mut page, check);
    }
    page.gap();
    page.labelled(0, BOLD, "Era:", &verification::era(run));
    let style = if run.has_passed() { GREEN } else { RED };
    page.labelled(0, style.bold(), "Result:", &verification::verdict(run));
    page.finish()
}

fn problems(page: &mut Page, check: &Check) {
    page.gap();
    let style = if check.status == CheckStatus::Fail { RED } else { YELLOW };
    let tag = format!("{}[{}]", verification::label(check), check.id);
    page.labelled(2, style.bold(), &tag, &format!("item {}", check.item));
    for (position, problem) in check.problems.iter().enumerate() {
        page.labelled(4, if problem.status == CheckStatus::Fail { RED } else { YELLOW }, "•", &problem.detail);
        if position >= EXCHANGES_SHOWN {
            continue;
        }
        // A note is about the reply.
        let request = problem.request.as_ref().filter(|_| problem.status == CheckStatus::Fail);
        for (title, text) in [("request:", request), ("reply:  ", problem.reply.as_ref())] {
            if let Some(text) = text {
                let text = page.look.paint(PLAIN, &clip::head(text, EXCHANGE_COLUMNS));
                page.row(6, &format!("{} {text}", page.look.paint(DIM, title)));
            }
        }
        let lines: Vec<_> = problem.stderr.iter().flat_map(|text| text.lines()).collect();
        for line in &lines[lines.len().saturating_sub(STDERR_LINES)..] {
            page.row(6, &format!("{} {}", page.look.paint(DIM, "stderr: "), page.look.paint(PLAIN, line)));
        }
    }
    for (title, text) in [("required:", &check.required), ("fix:", &check.fix), ("see:", &check.link)] {
        if let Some(text) = text {
            page.labelled(4, CYAN, title, text);
        }
    }
}
