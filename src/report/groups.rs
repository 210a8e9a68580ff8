//! Arranges findings for the formats that people read: by package, by rule, and by what is said of them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::model::{Audit, Era, Finding, Item, PackageReport, Severity, Status, Suggestion};

/// The checklist item that lists `compat` findings, as what to delete later.
const CLEANUP_ITEM: &str = "6.4";

#[derive(Default)]
pub struct Sections<'a> {
    /// The packages that are shown in full.
    pub open: Vec<(&'a PackageReport, Vec<&'a Finding>)>,
    /// The packages that need nothing, and get a line each.
    pub folded: Vec<&'a PackageReport>,
    /// Findings that belong to none of the MCP packages.
    pub elsewhere: Vec<&'a Finding>,
}

/// The findings of one rule at one severity.
pub struct RuleGroup<'a> {
    pub rule: &'a str,
    pub item: &'a str,
    pub severity: Severity,
    pub count: usize,
    pub fixes: Vec<FixGroup<'a>>,
}

pub struct FixGroup<'a> {
    pub suggestion: &'a Suggestion,
    /// The findings of each list have one consequence, and are all silent or not. No list is empty.
    pub effects: Vec<Vec<&'a Finding>>,
}

/// The checklist item under which reports list a finding.
pub fn listed_under(finding: &Finding) -> &str {
    if finding.severity == Severity::Compat { CLEANUP_ITEM } else { &finding.item }
}

/// By package id.
pub fn findings_by_package(audit: &Audit) -> FxHashMap<&str, Vec<&Finding>> {
    let mut findings: FxHashMap<&str, Vec<&Finding>> = FxHashMap::default();
    for finding in &audit.findings {
        findings.entry(&finding.package).or_default().push(finding);
    }
    findings
}

pub fn by_package(audit: &Audit) -> Sections<'_> {
    let mut findings = findings_by_package(audit);
    let mut sections = Sections::default();
    for package in &audit.packages {
        let own = findings.remove(package.id.as_str()).unwrap_or_default();
        // A package that was audited alone is what the reader asked about, so it keeps its checklist.
        if own.is_empty() && is_migrated(package) && audit.packages.len() > 1 {
            sections.folded.push(package);
        } else {
            sections.open.push((package, own));
        }
    }
    sections.elsewhere = audit.findings.iter().filter(|finding| findings.contains_key(&*finding.package)).collect();
    sections
}

fn is_migrated(package: &PackageReport) -> bool {
    package.eras.values().all(|era| matches!(era, Era::Dual | Era::Modern))
        && package.checklist.iter().all(|item| item.status != Status::Action)
}

/// Worst first, then in checklist order.
pub fn by_rule<'a>(findings: &[&'a Finding]) -> Vec<RuleGroup<'a>> {
    let mut rules = partition(findings, |finding| (finding.severity, &finding.rule));
    rules.sort_by_key(|same| (same[0].severity, &same[0].item, &same[0].rule));
    let fix_group = |same: Vec<&'a Finding>| FixGroup {
        suggestion: &same[0].suggestion,
        effects: partition(&same, |finding| (&finding.consequence, finding.silent)),
    };
    let rule_group = |same: Vec<&'a Finding>| RuleGroup {
        rule: &same[0].rule,
        item: listed_under(same[0]),
        severity: same[0].severity,
        count: same.len(),
        fixes: partition(&same, |finding| fix_text(&finding.suggestion)).into_iter().map(fix_group).collect(),
    };
    rules.into_iter().map(rule_group).collect()
}

/// What a reader sees of a suggestion. Two audiences may share it.
pub fn fix_text(suggestion: &Suggestion) -> [&str; 3] {
    [&suggestion.summary, &suggestion.before, &suggestion.after]
}

/// Splits findings by a key, in the order of first appearance.
pub fn partition<'a, K: Eq + Hash>(findings: &[&'a Finding], key: impl Fn(&'a Finding) -> K) -> Vec<Vec<&'a Finding>> {
    let mut index = FxHashMap::default();
    let mut parts: Vec<Vec<&Finding>> = Vec::new();
    for &finding in findings {
        let at = *index.entry(key(finding)).or_insert_with(|| {
            parts.push(Vec::new());
            parts.len() - 1
        });
        parts[at].push(finding);
    }
    parts
}

/// Remembers the texts that a report gives only once, and the package under which each was given.
#[derive(Default)]
pub struct Told<'a> {
    fixes: FxHashMap<(&'a str, [&'a str; 3]), &'a str>,
    how_tos: FxHashMap<(&'a str, &'a str), &'a str>,
}

impl<'a> Told<'a> {
    /// The package under which a rule's fix was already given. If there is none, it now counts as given here.
    pub fn fix(&mut self, rule: &'a str, suggestion: &'a Suggestion, here: &'a str) -> Option<&'a str> {
        earlier(&mut self.fixes, (rule, fix_text(suggestion)), here)
    }

    /// The same, for how to answer a manual item.
    pub fn how_to(&mut self, item: &'a Item, here: &'a str) -> Option<&'a str> {
        earlier(&mut self.how_tos, (&item.id, &item.reason), here)
    }
}

fn earlier<'a, K: Eq + Hash>(told: &mut FxHashMap<K, &'a str>, key: K, here: &'a str) -> Option<&'a str> {
    let first = told.get(&key).copied();
    told.entry(key).or_insert(here);
    first
}
