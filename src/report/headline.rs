//! What opens a report: the verdict on the whole audit, and the next step.

use rustc_hash::FxHashSet;

use super::phrases::{self, count};
use crate::catalog::Catalog;
use crate::model::wording::names;
use crate::model::{Audit, Era, FirstStepKind, PackageReport, Phase, Route, Severity, TARGET};

pub struct Headline<'a> {
    pub verdict: String,
    /// Whether the verdict is bad news.
    pub is_failing: bool,
    pub next: Next<'a>,
}

pub struct Next<'a> {
    /// The package to start with, if there are several.
    pub package: Option<&'a str>,
    pub text: String,
}

const AFTER_NEW: &str = "Fix what is new, or accept it with `--write-baseline`.";
const AFTER_NONE_NEW: &str = "`--no-baseline` shows the plan for what the baseline holds.";

impl Next<'_> {
    pub fn sentence(&self) -> String {
        match self.package {
            Some(name) => format!("Start with {}. {}", names(&[name]), self.text),
            None => self.text.clone(),
        }
    }
}

impl<'a> Headline<'a> {
    /// `None` if the audit found no MCP code, which the totals say.
    pub fn of(audit: &'a Audit, catalog: &Catalog) -> Option<Self> {
        let findings = audit.findings_by_package();
        let breaking = |package: &PackageReport| {
            findings.get(&*package.id).into_iter().flatten().filter(|it| it.severity == Severity::Breaking).count()
        };
        let first = audit.packages.iter().min_by_key(|it| rank(it, it.plan.route, breaking(it)))?;
        Some(Self::starting_with(first, audit, catalog))
    }

    pub fn starting_with(first: &'a PackageReport, audit: &'a Audit, catalog: &Catalog) -> Self {
        if audit.has_baseline && !audit.findings.is_empty() {
            return Self::against_baseline(audit, catalog);
        }
        let next = Next { package: (audit.packages.len() > 1).then_some(&first.name), text: next_step(first) };
        let breaking: Vec<_> = audit.findings.iter().filter(|it| it.severity == Severity::Breaking).collect();
        let doubt = doubt(audit);
        let verdict = match (breaking.len(), &doubt) {
            (0, None) => format!("No breaking findings for MCP {TARGET}."),
            (0, Some(doubt)) => format!("No breaking findings for MCP {TARGET}, but {doubt}."),
            (number, _) => {
                let affected: FxHashSet<_> = breaking.iter().map(|finding| &*finding.package).collect();
                let among = match audit.packages.len() {
                    1 => String::new(),
                    all => format!(", in {} of {all} packages", affected.len()),
                };
                format!("Not ready for MCP {TARGET}: {}{among}.", count(number, "breaking finding"))
            }
        };
        Self { verdict, is_failing: !breaking.is_empty() || doubt.is_some(), next }
    }

    fn against_baseline(audit: &Audit, catalog: &Catalog) -> Self {
        let (known, new): (Vec<_>, Vec<_>) = audit.findings.iter().partition(|finding| finding.baselined);
        let held =
            format!("The baseline holds {}.", count(known.len(), if new.is_empty() { "finding" } else { "other" }));
        let (verdict, text) = match new.len() {
            0 => (format!("No new findings. {held}"), AFTER_NONE_NEW),
            number => (format!("{}: {}. {held}", count(number, "new finding"), phrases::tally(&new)), AFTER_NEW),
        };
        if let Some(failed) = audit.packages.iter().find(|package| package.has_failed_verify()) {
            let verdict = format!("{verdict} But {} failed `verify`.", names(&[&failed.name]));
            let next = Next { package: None, text: catalog.verified.first_step.clone() };
            return Self { verdict, is_failing: true, next };
        }
        let is_failing = new.iter().any(|finding| finding.severity == Severity::Breaking);
        Self { verdict, is_failing, next: Next { package: None, text: text.to_owned() } }
    }
}

/// Why an audit without breaking findings does not show that the code is ready.
fn doubt(audit: &Audit) -> Option<String> {
    let number = |holds: &dyn Fn(&PackageReport) -> bool| {
        let number = audit.packages.iter().filter(|package| holds(package)).count();
        (number > 0).then(|| if audit.packages.len() == 1 { "the package".into() } else { count(number, "package") })
    };
    let with_era = |era| number(&|package| package.eras.values().any(|&own| own == era));
    let unreplaced = audit.findings.iter().filter(|finding| finding.is_unreplaced).count();
    let reasons = [
        number(&PackageReport::has_failed_verify).map(|it| format!("{it} failed `verify`")),
        with_era(Era::Legacy).map(|it| format!("{it} cannot speak it")),
        with_era(Era::Unknown).map(|it| format!("the era of {it} is unknown")),
        (unreplaced > 0).then(|| format!("only old peers get the code at {}", count(unreplaced, "place"))),
        (!audit.gaps.is_empty()).then(|| format!("{} may hide some", count(audit.gaps.len(), "gap"))),
    ];
    reasons.into_iter().flatten().next()
}

/// The tasks of the first phase. Without a breaking finding, whatever else the first step names comes before `verify`.
fn next_step(package: &PackageReport) -> String {
    let first = package.plan.tasks.chunk_by(|one, next| one.phase == next.phase).next();
    match first.filter(|it| it[0].phase != Phase::Verify || package.first_step.kind.can_wait()) {
        Some(tasks) => Vec::from_iter(tasks.iter().map(|task| &*task.text)).join(" "),
        None => package.first_step.text.clone(),
    }
}

/// Least for the package to start with: what is broken today, the root of the audit, then the least work, and what is blocked or done last.
pub fn rank(package: &PackageReport, route: Option<Route>, work: usize) -> impl Ord + use<> {
    let has_changes = package.plan.tasks.iter().any(|task| task.phase != Phase::Verify);
    let is_quiet = package.first_step.kind == FirstStepKind::Nothing;
    let is_done = is_quiet && package.plan.tasks.is_empty();
    (
        is_done,
        is_quiet,
        !has_changes,
        !package.plan.is_urgent,
        route == Some(Route::Blocked),
        package.path != ".",
        work,
        route,
    )
}
