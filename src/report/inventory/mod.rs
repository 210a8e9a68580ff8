//! The audit counted up, one row a package. Its serialised form is the inventory's JSON.

pub mod csv;
pub mod markdown;
pub mod start;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{groups, phrases};
use crate::model::{
    Audit, Effort, Era, Finding, Gap, Item, PackageReport, Role, SdkUse, Severity, Status, StoredState, Transport,
    VerifiedRun,
};
use crate::project::{Language, Skipped};

pub const STEPS: usize = 6;

#[derive(Serialize)]
pub struct Inventory<'a> {
    files_read: usize,
    /// The most work first.
    #[serde(rename = "packages")]
    pub rows: Vec<Row<'a>>,
    pub totals: Totals,
    gaps: &'a [Gap],
    skipped: &'a [Skipped],
    not_audited: &'a [Skipped],
    warnings: &'a [Skipped],
}

#[derive(Serialize)]
pub struct Row<'a> {
    id: &'a str,
    name: &'a str,
    language: Language,
    path: &'a str,
    eras: &'a BTreeMap<Role, Era>,
    transports: &'a [Transport],
    sdks: &'a [SdkUse],
    first_step: &'a str,
    pub steps: [Step; STEPS],
    pub sites: Sites,
    pub state: &'a [StoredState],
    pub effort: Effort,
    pub gaps: &'a [Gap],
    pub verified: &'a [VerifiedRun],
    #[serde(skip)]
    pub package: &'a PackageReport,
    #[serde(skip)]
    pub findings: Vec<&'a Finding>,
    /// The name, or the path where packages share a name.
    #[serde(skip)]
    pub label: String,
}

/// What is open in one step.
#[derive(Clone, Copy, Serialize)]
pub struct Step {
    pub step: u8,
    /// Checklist items of each status.
    pub action: usize,
    pub manual: usize,
    pub sites: Sites,
}

/// Findings, by severity.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Sites {
    pub breaking: usize,
    pub deprecated: usize,
    pub compat: usize,
    pub advice: usize,
}

#[derive(Serialize)]
pub struct Totals {
    pub packages: usize,
    /// For each role, the packages of each era.
    pub eras: BTreeMap<Role, BTreeMap<Era, usize>>,
    pub steps: [Step; STEPS],
    pub sites: Sites,
    pub state: usize,
}

impl<'a> Inventory<'a> {
    /// For the HTML report of `check`, which tries no port.
    pub fn of(audit: &'a Audit) -> Self {
        Self::sized(audit, &[])
    }

    pub fn sized(audit: &'a Audit, efforts: &[Effort]) -> Self {
        let mut findings = audit.findings_by_package();
        let mut namesakes = FxHashMap::<&str, Vec<&str>>::default();
        for package in &audit.packages {
            namesakes.entry(&package.name).or_default().push(&package.path);
        }
        let row = |package: &'a PackageReport| {
            let is_ambiguous = namesakes[&*package.name].iter().any(|&path| path != package.path);
            let label = if is_ambiguous && package.path != "." { &package.path } else { &package.name };
            Row::new(package, findings.remove(&*package.id).unwrap_or_default(), label.clone())
        };
        let mut rows: Vec<_> = audit.packages.iter().map(row).collect();
        for (row, effort) in rows.iter_mut().zip(efforts) {
            row.effort = effort.clone();
        }
        rows.sort_by_key(|row| Reverse(row.sites));
        let Audit { files_read, gaps, skipped, not_audited, warnings, .. } = audit;
        Self { files_read: *files_read, rows, totals: Totals::of(audit), gaps, skipped, not_audited, warnings }
    }

    /// How many packages wait on a step.
    pub fn packages_with_action(&self, step: &Step) -> usize {
        self.rows.iter().filter(|row| row.steps.iter().any(|own| own.step == step.step && own.action > 0)).count()
    }

    /// What is open in a step, over all packages.
    pub fn step_summary(&self, step: &Step) -> String {
        match (step.action, step.manual) {
            (0, 0) => "nothing open".into(),
            (0, manual) => phrases::count(manual, "manual item"),
            (action, _) => {
                let packages = phrases::count(self.packages_with_action(step), "package");
                format!("{} in {packages}", phrases::count(action, "item"))
            }
        }
    }
}

impl<'a> Row<'a> {
    fn new(package: &'a PackageReport, findings: Vec<&'a Finding>, label: String) -> Self {
        let PackageReport { id, name, language, path, eras, transports, sdks, first_step, state, .. } = package;
        let steps = steps(package.checklist.iter(), findings.iter().copied());
        let (language, sites) = (*language, Sites::of(findings.iter().copied()));
        Self {
            id,
            name,
            language,
            path,
            eras,
            transports,
            sdks,
            first_step: &first_step.text,
            steps,
            sites,
            state,
            effort: Effort::default(),
            gaps: &package.gaps,
            verified: &package.verified,
            package,
            findings,
            label,
        }
    }

    /// Empty if the package does not have the role.
    pub fn era(&self, role: Role) -> &'static str {
        self.eras.get(&role).map_or("", |era| era.id())
    }

    pub fn transports(&self, separator: &str) -> String {
        self.transports.iter().map(|transport| transport.id()).collect::<Vec<_>>().join(separator)
    }

    pub fn sdks(&self) -> Vec<String> {
        phrases::sdk_versions(self.package)
    }
}

impl Step {
    pub const LEGEND: &'static str = "items that need action; ? where only manual items are open; · where none is";

    /// A table cell, as `LEGEND` has it.
    pub fn mark(&self) -> String {
        match (self.action, self.manual) {
            (0, 0) => "·".into(),
            (0, _) => "?".into(),
            (action, _) => action.to_string(),
        }
    }
}

impl Sites {
    fn of<'a>(findings: impl Iterator<Item = &'a Finding>) -> Self {
        let mut sites = Self::default();
        for finding in findings {
            *match finding.severity {
                Severity::Breaking => &mut sites.breaking,
                Severity::Deprecated => &mut sites.deprecated,
                Severity::Compat => &mut sites.compat,
                Severity::Advice => &mut sites.advice,
            } += 1;
        }
        sites
    }
}

impl Totals {
    fn of(audit: &Audit) -> Self {
        let mut eras = BTreeMap::<Role, BTreeMap<Era, usize>>::new();
        for (&role, &era) in audit.packages.iter().flat_map(|package| &package.eras) {
            *eras.entry(role).or_default().entry(era).or_default() += 1;
        }
        Self {
            packages: audit.packages.len(),
            eras,
            steps: steps(audit.packages.iter().flat_map(|package| &package.checklist), audit.findings.iter()),
            sites: Sites::of(audit.findings.iter()),
            state: audit.packages.iter().map(|package| package.state.len()).sum(),
        }
    }

    /// As (`Servers`, `17 legacy, 6 dual`).
    pub fn eras(&self) -> Vec<(&'static str, String)> {
        let tally = |eras: &BTreeMap<Era, usize>| {
            eras.iter().map(|(era, number)| format!("{number} {}", era.id())).collect::<Vec<_>>().join(", ")
        };
        let label = |role| if role == Role::Server { "Servers" } else { "Clients" };
        self.eras.iter().map(|(&role, eras)| (label(role), tally(eras))).collect()
    }
}

fn steps<'a>(
    items: impl Iterator<Item = &'a Item> + Clone,
    findings: impl Iterator<Item = &'a Finding> + Clone,
) -> [Step; STEPS] {
    [1, 2, 3, 4, 5, 6].map(|step| {
        let count = |status| items.clone().filter(|item| item.step == step && item.status == status).count();
        let prefix = format!("{step}.");
        let sites = Sites::of(findings.clone().filter(|finding| groups::listed_under(finding).starts_with(&prefix)));
        Step { step, action: count(Status::Action), manual: count(Status::Manual), sites }
    })
}
