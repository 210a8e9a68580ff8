//! Takes a report of `verify` as evidence for a package's era and checklist. It adds and removes no finding.

use super::verdict::step_after_era;
use crate::catalog::{Catalog, VerifiedAnswer, VerifiedWording};
use crate::model::{
    Audit, Check, CheckStatus, Era, Finding, Item, PackageReport, Role, Severity, Status, Verification,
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
        let has_findings = findings.iter().any(|it| it.item == item.id && it.severity != Severity::Compat);
        answer(item, run, has_findings, has_open_client, wording, &fill);
    }
    update_first_step(package, &findings, run, catalog);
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

fn answer(
    item: &mut Item,
    run: &Verification,
    has_findings: bool,
    has_open_client: bool,
    wording: &VerifiedWording,
    fill: &dyn Fn(&str) -> String,
) {
    let checks = || run.checks.iter().filter(|check| check.item == item.id);
    let ids = |checks: Vec<&Check>| checks.iter().map(|check| format!("`{}`", check.id)).collect::<Vec<_>>().join(", ");
    let failed = ids(checks().filter(|check| check.status == CheckStatus::Fail).collect());
    if !failed.is_empty() {
        let said = fill(&wording.failed).replace("{checks}", &failed);
        item.reason = if item.status == Status::Action { format!("{} {said}", item.reason) } else { said };
        item.status = Status::Action;
        return;
    }
    let has_passed = |id: &String| run.checks.iter().any(|check| check.id == *id && check.status == CheckStatus::Pass);
    let holds = |answer: &&VerifiedAnswer| {
        answer.item == item.id
            && answer.eras.contains(&run.era)
            && answer.transport.is_none_or(|only| only == run.transport)
            && answer.passed.iter().all(has_passed)
    };
    let Some(answer) = wording.answers.iter().find(holds) else { return };
    let said = fill(&answer.reason);
    let is_open = has_findings || has_open_client && answer.about_clients || checks().any(|check| check.allowed);
    match item.status {
        Status::Confirmed => {}
        Status::Action => item.reason = format!("{} {said}", item.reason),
        Status::Manual if is_open => item.reason = format!("{said} {}", item.reason),
        _ => (item.status, item.reason) = (if answer.clears { Status::Clear } else { Status::Manual }, said),
    }
}

fn update_first_step(package: &mut PackageReport, findings: &[&Finding], run: &Verification, catalog: &Catalog) {
    let was_unknown = package.first_step == catalog.verdict.unknown_era;
    if was_unknown && package.eras.values().all(|&era| era != Era::Unknown) {
        package.first_step = step_after_era(findings.iter().copied(), catalog);
    }
    if !run.has_passed() && findings.iter().all(|finding| finding.severity != Severity::Breaking) {
        package.first_step.clone_from(&catalog.verified.first_step);
    }
}
