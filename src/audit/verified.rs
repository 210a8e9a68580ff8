//! Takes a report of `verify` as evidence for a package's era and checklist. It adds and removes no finding.

use super::plan::verify_tasks;
use super::verdict::step_after_era;
use crate::catalog::{Catalog, VerifiedAnswer};
use crate::model::{
    Audit, CheckStatus, Era, Finding, FirstStepKind, Item, PackageReport, Phase, Role, Severity, Status, Transport,
    Verification, VerifiedRun,
};

/// `package` is a name, a path or an id. Without one, the audit must have exactly one server.
pub fn apply(audit: &mut Audit, package: Option<&str>, run: &Verification, catalog: &Catalog) -> Result<(), String> {
    let position = find(&audit.packages, package)?;
    let package = &mut audit.packages[position];
    let findings: Vec<_> = audit.findings.iter().filter(|finding| finding.package == package.id).collect();
    let wording = &catalog.verified;
    let fill = |text: &str| text.replace("{transport}", run.transport.id()).replace("{era}", run.era.id());
    let source = package.eras[&Role::Server];
    match run.era {
        Era::Unknown => package.notes.push(fill(&wording.no_era)),
        _ if source == Era::Unknown => {
            package.eras.insert(Role::Server, run.era);
            package.notes.push(fill(&wording.settles));
        }
        _ if source == run.era => package.notes.push(fill(&wording.agrees)),
        _ => package.notes.push(fill(&wording.disagrees).replace("{source}", source.id())),
    }
    // `verify` shows nothing of a client.
    let has_open_client = package.eras.get(&Role::Client).is_some_and(|era| !matches!(era, Era::Modern | Era::Dual));
    for item in &mut package.checklist {
        let checks = || run.checks.iter().filter(|check| check.item == item.id);
        let failed: Vec<_> = checks().filter(|it| it.status == CheckStatus::Fail).map(|it| it.id.as_str()).collect();
        let answer = wording.answers.iter().find(|it| it.item == item.id && holds(it, run, &package.transports));
        if !failed.is_empty() {
            let said = fill(&wording.failed).replace("{checks}", &format!("`{}`", failed.join("`, `")));
            update(item, Status::Action, said, false);
        } else if let Some(answer) = answer {
            let has_findings = findings.iter().any(|it| it.item == item.id && it.severity != Severity::Compat);
            let is_open = has_findings || has_open_client && answer.about_clients || checks().any(|it| it.allowed);
            update(item, if answer.clears { Status::Clear } else { Status::Manual }, fill(&answer.reason), is_open);
        }
    }
    update_first_step(package, &findings, run, catalog);
    package.verified.push(VerifiedRun { transport: run.transport, era: run.era, passed: run.has_passed() });
    let PackageReport { eras, transports, verified, plan, .. } = package;
    plan.tasks.retain(|task| task.phase != Phase::Verify);
    plan.tasks.extend(verify_tasks(eras, transports, verified, &plan.tasks, &catalog.plan));
    Ok(())
}

fn find(packages: &[PackageReport], wanted: Option<&str>) -> Result<usize, String> {
    let servers: Vec<_> = packages.iter().enumerate().filter(|(_, it)| it.eras.contains_key(&Role::Server)).collect();
    let is_named = |package: &PackageReport, name: &str| {
        package.name == name
            || package.id == name
            || package.path == name.trim_start_matches("./").trim_end_matches('/')
    };
    let named: Vec<_> = servers.iter().filter(|(_, it)| wanted.is_none_or(|name| is_named(it, name))).collect();
    let ids = servers.iter().map(|(_, package)| format!("`{}`", package.id)).collect::<Vec<_>>().join(", ");
    match (&named[..], wanted) {
        ([(position, _)], _) => Ok(*position),
        _ if servers.is_empty() => Err("the audit found no server that it could be about.".to_owned()),
        ([], Some(name)) => Err(format!("no server package is named `{name}`. Give one of {ids}.")),
        _ => Err(format!("it could be about several servers. Give --verified PACKAGE=FILE, with one of {ids}.")),
    }
}

fn holds(answer: &VerifiedAnswer, run: &Verification, transports: &[Transport]) -> bool {
    let has = |id: &String, status| run.checks.iter().any(|check| check.id == *id && check.status == status);
    answer.eras.contains(&run.era)
        && answer.only_transport.is_none_or(|only| only == run.transport && transports.iter().all(|&it| it == only))
        && answer.passed.iter().all(|id| has(id, CheckStatus::Pass))
        && !answer.not_failed.iter().any(|id| has(id, CheckStatus::Fail))
}

/// `is_open` says that a `manual` item asks about more than the run showed.
fn update(item: &mut Item, status: Status, said: String, is_open: bool) {
    match item.status {
        Status::Confirmed if status != Status::Action => {}
        Status::Action => item.reason = format!("{} {said}", item.reason),
        Status::Manual if is_open => item.reason = format!("{said} {}", item.reason),
        _ => (item.status, item.reason) = (status, said),
    }
    item.is_unchecked = false;
}

fn update_first_step(package: &mut PackageReport, findings: &[&Finding], run: &Verification, catalog: &Catalog) {
    let was_unknown = package.first_step.kind == FirstStepKind::SettleEra;
    if was_unknown && package.eras.values().all(|&era| era != Era::Unknown) {
        package.first_step = step_after_era(findings.iter().copied(), catalog);
    }
    if !run.has_passed() && findings.iter().all(|finding| finding.severity != Severity::Breaking) {
        package.first_step = FirstStepKind::Work.with_text(&catalog.verified.first_step);
    }
}
