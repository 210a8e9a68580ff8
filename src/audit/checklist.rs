//! Gives each of the 26 items its status, its reason and its evidence.

use super::verdict::{Verdict, transport_fact};
use crate::catalog::{Catalog, Fact, ItemSpec, ManualWhile};
use crate::model::{Era, Severity, Transport, wording};
use crate::model::{Finding, Item, Related, Status};
use crate::policy::{Filtered, PackagePolicy};

/// How many places of evidence an item lists.
pub const MAX_EVIDENCE: usize = 10;

pub struct Facts<'f> {
    pub verdict: &'f Verdict,
    pub filtered: &'f Filtered,
    pub policy: &'f PackagePolicy<'f>,
    /// Whether a rule is off for the whole package.
    pub is_off: &'f dyn Fn(&str) -> bool,
    /// Whether the package has a fact.
    pub has: &'f dyn Fn(Fact) -> bool,
    pub evidence: &'f dyn Fn(&ItemSpec) -> Vec<Related>,
    /// Why part of what an item asks about was not looked at.
    pub gap: &'f dyn Fn(&ItemSpec) -> Option<String>,
}

fn counted(number: usize, severity: Severity) -> String {
    wording::count(number, &format!("{} finding", severity.id()))
}

pub fn items(facts: &Facts, catalog: &Catalog) -> Vec<Item> {
    let item = |spec: &ItemSpec| {
        let gap = (facts.gap)(spec);
        let judged = judge(spec, gap.as_deref(), facts, catalog);
        let had_answer = matches!(judged.0, Status::Clear | Status::NotApplicable);
        let is_unread = gap.is_some_and(|gap| judged.1.starts_with(&gap));
        let (status, reason) = qualify(judged, spec, facts, catalog);
        let evidence = (facts.evidence)(spec);
        let is_unchecked = status == Status::Manual && evidence.is_empty() && (had_answer || is_unread);
        let (id, question) = (spec.id.clone(), spec.question.clone());
        Item { id, step: spec.step(), question, status, reason, evidence, is_unchecked }
    };
    catalog.items.iter().map(item).collect()
}

/// Adds what the team decided. An item is never clear because its findings were set aside or its rules are off.
fn qualify((status, reason): (Status, String), spec: &ItemSpec, facts: &Facts, catalog: &Catalog) -> (Status, String) {
    let is_listed =
        |finding: &Finding| finding.item == spec.id || spec.lists_compat && finding.severity == Severity::Compat;
    let turned_off = || {
        let rules = catalog.rules.iter().filter(|rule| rule.item == spec.id && (facts.is_off)(&rule.id));
        let ids: Vec<_> = rules.map(|rule| format!("`{}`", rule.id)).collect();
        (!ids.is_empty() && status != Status::NotApplicable).then(|| format!("Turned off: {}.", ids.join(", ")))
    };
    let (status, reason) = match (status, facts.filtered.account(is_listed).or_else(turned_off)) {
        (_, None) => (status, reason),
        (Status::Action, Some(caveat)) => (status, format!("{reason} {caveat}")),
        (Status::Manual, Some(caveat)) => (status, format!("{caveat} {reason}")),
        (_, Some(caveat)) => (Status::Manual, format!("{caveat} {}", spec.manual).trim_end().to_owned()),
    };
    match facts.policy.sign_off(&spec.id) {
        Some(note) if status == Status::Manual => (Status::Confirmed, note.to_owned()),
        _ => (status, reason),
    }
}

fn judge(spec: &ItemSpec, gap: Option<&str>, facts: &Facts, catalog: &Catalog) -> (Status, String) {
    let count = |severity| {
        let is_listed =
            |finding: &&Finding| finding.item == spec.id || spec.lists_compat && severity == Severity::Compat;
        facts.filtered.standing.iter().filter(is_listed).filter(|finding| finding.severity == severity).count()
    };
    let tally = |severities: &[Severity]| {
        let counts = severities.iter().filter(|&&severity| count(severity) > 0).map(|&it| counted(count(it), it));
        Some(counts.collect::<Vec<_>>().join(" and ")).filter(|text| !text.is_empty())
    };
    let (verdict, wording) = (facts.verdict, &catalog.verdict);
    let on_stdio = spec.manual_on_stdio.as_ref().filter(|_| verdict.transports.iter().eq(&[Transport::Stdio]));
    let how = on_stdio.unwrap_or(&spec.manual);
    let manual = |lead: &str| (Status::Manual, format!("{lead} {how}").trim_start().to_owned());
    if spec.lists_compat {
        let is_legacy = verdict.roles.values().all(|role| role.era == Era::Legacy);
        if let Some(tally) = tally(&[Severity::Compat, Severity::Advice]).filter(|_| !is_legacy) {
            return (Status::Action, wording.delete_later.replace("{findings}", &tally));
        }
    } else if let Some(tally) = tally(&[Severity::Breaking, Severity::Deprecated]) {
        return (Status::Action, format!("{tally}."));
    } else if let Some(tally) = tally(&[Severity::Advice]) {
        return manual(&format!("{tally}."));
    }
    let Some(clear) = &spec.clear else { return manual("") };
    if let Some(gap) = gap {
        return manual(gap);
    }
    let is_unreplaced = |finding: &Finding| finding.item == spec.id && finding.is_unreplaced;
    if facts.filtered.standing.iter().any(is_unreplaced) {
        return manual(&wording.unreplaced);
    }
    if spec.leads.iter().any(|&fact| (facts.has)(fact)) {
        return manual(&wording.has_leads);
    }
    if spec.manual_if.iter().any(|&fact| (facts.has)(fact)) {
        return manual("");
    }
    if !spec.needs.is_empty() && !spec.needs.iter().any(|&fact| (facts.has)(fact)) {
        let is_about_transport = spec
            .needs
            .iter()
            .any(|&fact| verdict.roles.keys().any(|&role| fact == transport_fact(role, Transport::Http)));
        if is_about_transport && verdict.transports.is_empty() {
            return manual(&wording.no_transport);
        }
        return (Status::NotApplicable, spec.not_applicable.clone().unwrap_or_default());
    }
    let open_eras: &[Era] = match spec.manual_while {
        Some(ManualWhile::Unknown) => &[Era::Unknown],
        Some(ManualWhile::NotModern) => &[Era::Unknown, Era::Legacy],
        None => &[],
    };
    let legacy_remains = || {
        facts
            .filtered
            .standing
            .iter()
            .chain(facts.filtered.set_aside())
            .any(|finding| finding.severity == Severity::Breaking)
    };
    if verdict.any_era(open_eras) || spec.lists_compat && legacy_remains() {
        return manual("");
    }
    let is_all_sdk = verdict.roles.values().all(|role| !role.packages.is_empty());
    let reason = match tally(&[Severity::Compat]) {
        Some(tally) => wording.only_compat.replace("{findings}", &tally),
        None => spec.clear_on_sdk.as_ref().filter(|_| is_all_sdk).unwrap_or(clear).clone(),
    };
    (Status::Clear, reason)
}
