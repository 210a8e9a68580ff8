//! The inventory's answer to "where do we start, and how big is it?".

use super::{Inventory, Row};
use crate::catalog::Catalog;
use crate::model::wording::{count, names};
use crate::model::{Audit, Effort, Era, Route};
use crate::report::headline::{self, Headline};

pub const TITLE: &str = "Where to start";
pub const COLUMNS: [&str; 6] = ["Package", "Upgrade", "By tool", "By a person", "Gaps", "Verified"];
pub const LEGEND: &str = "What is broken today comes first, then the least work. \"By tool\" counts the breaking \
    findings that `fix`, `fix --upgrade` or the SDK's codemod ends, and \"By a person\" the other places to change.";

pub struct Start<'a> {
    pub headline: Headline<'a>,
    pub rows: Vec<&'a Row<'a>>,
}

impl<'a> Start<'a> {
    /// `None` if there is no MCP package.
    pub fn of(inventory: &'a Inventory, audit: &'a Audit, catalog: &Catalog) -> Option<Self> {
        let mut rows = Vec::from_iter(&inventory.rows);
        // A package may be refused for the obstacles of another, with which it shares its SDK.
        let work = |row: &Row| row.effort.by_person.max(row.effort.obstacles.len());
        rows.sort_by_key(|row| (headline::rank(row.package, row.effort.upgrade, work(row)), &row.label));
        let mut headline = Headline::starting_with(rows.first()?.package, audit, catalog);
        if rows[0].effort.upgrade == Some(Route::Refused) && !rows[0].package.plan.is_urgent {
            headline.next.text.clone_from(&catalog.plan.refused);
        }
        Some(Self { headline, rows })
    }

    /// The size of the whole migration, in a sentence.
    pub fn size(&self) -> String {
        let sum = |part: fn(&Effort) -> usize| self.rows.iter().map(|row| part(&row.effort)).sum();
        let (by_tool, by_person): (usize, usize) = (sum(|it| it.by_tool), sum(|it| it.by_person));
        let mut parts = vec![format!("Tools can end {}", count(by_tool, "breaking finding"))];
        parts.push(format!("a person must change {}", count(by_person, "place")));
        if let blocked @ 1.. = sum(|it| usize::from(it.upgrade == Some(Route::Blocked))) {
            parts.push(format!("a library blocks {}", count(blocked, "package")));
        }
        parts.join("; ") + "."
    }
}

/// The cells under [`COLUMNS`], after the package's.
pub fn cells(row: &Row) -> [String; 5] {
    let has_era = |era| row.package.eras.values().any(|&own| own == era);
    let is_unjudged = has_era(Era::Unknown) || has_era(Era::Legacy) && row.sites.breaking == 0;
    let upgrade = match row.effort.upgrade {
        None if row.package.sdks.is_empty() => "no SDK",
        None if is_unjudged => "unknown",
        None => "not needed",
        Some(Route::Port) => "fix --upgrade",
        Some(Route::Codemod) => "codemod",
        Some(Route::Refused) => "refused",
        Some(Route::ByHand) => "by hand",
        Some(Route::Blocked) => "blocked",
    };
    let verified = if row.verified.is_empty() { "no".to_owned() } else { verified(row) };
    let (by_tool, by_person) = (row.effort.by_tool.to_string(), row.effort.by_person.to_string());
    [upgrade.to_owned(), by_tool, by_person, row.gaps.len().to_string(), verified]
}

/// As `dual on stdio, legacy on http (failed)`.
pub fn verified(row: &Row) -> String {
    let runs = row
        .verified
        .iter()
        .map(|run| format!("{} on {}{}", run.era.id(), run.transport.id(), if run.passed { "" } else { " (failed)" }));
    runs.collect::<Vec<_>>().join(", ")
}

/// What stands in a package's way, or is wrong with it today.
pub fn remark(row: &Row) -> Option<String> {
    let Effort { blockers, obstacles, .. } = &row.effort;
    let mut sentences = Vec::new();
    if row.package.plan.is_urgent {
        sentences.push("A fresh install fails today.".to_owned());
    }
    if !blockers.is_empty() {
        sentences.push(format!("No release of {} can speak 2026-07-28.", names(blockers)));
    }
    match &obstacles[..] {
        [] => {}
        [only] => sentences.push(format!("The port refuses: {only}")),
        [first, ..] => sentences.push(format!("The port refuses for {} reasons. The first: {first}", obstacles.len())),
    }
    (!sentences.is_empty()).then(|| sentences.join(" "))
}
