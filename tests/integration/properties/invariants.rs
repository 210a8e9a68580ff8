//! What must hold of every report, checked on the audit of each project under `fixtures/`.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::common::Sandbox;
use crate::fixtures::AUDITS;
use mcp_migration_audit::audit::{Options, run};
use mcp_migration_audit::catalog::Catalog;
use mcp_migration_audit::model::{Audit, Era, Finding, PackageReport, Relation, Severity, Status};
use mcp_migration_audit::project::Walk;
use mcp_migration_audit::report::{Detail, Format, Look, render};

/// `holds` gives `None` for a project that the property says nothing about. It must speak of at least `least`.
#[track_caller]
fn assert_of_fixtures(least: usize, holds: impl Fn(&Path, &Audit) -> Option<bool>) {
    let results: Vec<_> =
        AUDITS.iter().filter_map(|(_, project, audit)| Some((project, holds(project, audit)?))).collect();
    let failed: Vec<_> = results.iter().filter(|(_, holds)| !holds).map(|(project, _)| project).collect();
    assert!(failed.is_empty(), "it does not hold of {failed:#?}");
    assert!(results.len() >= least, "it was tried on only {} projects", results.len());
}

/// `None` if there is nothing to test.
fn all<T>(things: impl IntoIterator<Item = T>, holds: impl FnMut(T) -> bool) -> Option<bool> {
    things.into_iter().map(holds).reduce(|a, b| a && b)
}

fn audit_of(path: &Path) -> Audit {
    let walk = Walk { paths: vec![path.to_owned()], ..Walk::default() };
    run(&Options { walk, ..Options::default() }).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|it| ["ts", "tsx", "mts", "js", "mjs", "cjs", "py", "rs"].iter().any(|end| it == *end))
}

fn legacy_roles_fail(audit: &Audit) -> Option<bool> {
    let is_legacy = |package: &&PackageReport| package.eras.values().any(|&era| era == Era::Legacy);
    let wording = &Catalog::builtin().verdict;
    all(audit.packages.iter().filter(is_legacy), |package| {
        audit.findings.iter().any(|it| it.package == package.id && it.severity == Severity::Breaking)
            && package.first_step.text != wording.nothing_to_do
            && package.checklist.iter().all(|item| item.id != "5.1" || item.status != Status::Clear)
    })
}

#[test]
fn a_legacy_role_has_a_breaking_finding() {
    assert_of_fixtures(50, |_, audit| legacy_roles_fail(audit));
}

#[test]
fn a_declared_sdk_is_judged_when_none_of_its_code_is_read() {
    assert_of_fixtures(100, |project, audit| {
        let [package] = &audit.packages[..] else { return None };
        if Path::new(&package.path).canonicalize().ok()? != project {
            return None;
        }
        let manifests = ["package.json", "pyproject.toml", "requirements.txt", "Cargo.toml"];
        let manifest: String =
            manifests.iter().filter_map(|name| fs::read_to_string(project.join(name)).ok()).collect();
        let production = manifest.split("dev").next()?;
        let is_only_for_mcp =
            |name| Catalog::builtin().packages.iter().any(|it| it.is_named(name) && it.is_only_for_mcp());
        let declared = package.sdks.iter().filter(|sdk| sdk.declared.is_some() && production.contains(&sdk.name));
        let declared: Vec<_> = declared.map(|sdk| &*sdk.name).filter(|&name| is_only_for_mcp(name)).collect();
        if declared.is_empty() {
            return None;
        }
        let emptied = Sandbox::copy_of(project);
        for file in WalkDir::new(emptied.path()).into_iter().map(Result::unwrap).filter(|it| is_source(it.path())) {
            fs::write(file.path(), "\n").unwrap();
        }
        let unread = audit_of(emptied.path());
        let judged: Vec<_> = unread.packages.iter().flat_map(|package| &package.sdks).map(|sdk| &*sdk.name).collect();
        Some(declared.iter().all(|name| judged.contains(name)) && legacy_roles_fail(&unread) != Some(false))
    });
}

#[test]
fn naming_an_mcp_source_brings_the_findings_on_its_manifest() {
    let on_manifest = |audit: &Audit, package: &str| -> BTreeSet<_> {
        let is_meant =
            |it: &&Finding| it.package == package && it.rule.starts_with("sdk-") && !is_source(&it.place.file);
        audit.findings.iter().filter(is_meant).map(|it| (it.fingerprint.clone(), it.severity)).collect()
    };
    assert_of_fixtures(20, |_, audit| {
        let mut in_source = audit.findings.iter().filter(|it| is_source(&it.place.file));
        let named = in_source.find(|it| !on_manifest(audit, &it.package).is_empty())?;
        Some(on_manifest(&audit_of(&named.place.file), &named.package) == on_manifest(audit, &named.package))
    });
}

/// The paths of the gaps, as the JSON report has them.
fn gaps(audit: &Audit) -> Vec<String> {
    let report = serde_json::to_value(audit).unwrap();
    let gaps = report["gaps"].as_array().expect("a report lists its gaps");
    gaps.iter().map(|gap| gap["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn no_mcp_code_is_said_only_with_no_gap() {
    let look = Look { width: 200, color: false };
    assert_of_fixtures(5, |_, audit| {
        if gaps(audit).is_empty() {
            return None;
        }
        all([Format::Text, Format::Concise, Format::Markdown, Format::Github, Format::Html], |format| {
            !render(format, audit, Catalog::builtin(), look, Detail::Short).contains("No MCP code found")
        })
    });
}

#[test]
fn a_package_with_a_gap_has_no_clear_item() {
    assert_of_fixtures(2, |_, audit| {
        let innermost = |gap: &String| {
            let around = audit.packages.iter().filter(|package| Path::new(gap).starts_with(&package.path));
            around.max_by_key(|package| package.path.len())
        };
        all(gaps(audit).iter().filter_map(innermost), |package| {
            package.checklist.iter().all(|item| item.status != Status::Clear)
        })
    });
}

#[test]
fn an_item_with_a_lead_is_not_clear() {
    let catalog = Catalog::builtin();
    assert_of_fixtures(5, |_, audit| {
        let [package] = &audit.packages[..] else { return None };
        let held: Vec<_> = audit.reached.iter().flat_map(|&row| &catalog.rows[row].yields).collect();
        let items = catalog.items.iter().zip(&package.checklist);
        let with_lead = items.filter(|(spec, _)| spec.leads.iter().any(|lead| held.contains(&lead)));
        all(with_lead, |(_, item)| item.status != Status::Clear && !item.evidence.is_empty())
    });
}

#[test]
fn a_modern_path_is_claimed_only_where_one_was_found() {
    let catalog = Catalog::builtin();
    assert_of_fixtures(10, |_, audit| {
        let was_found = |fact| audit.reached.iter().any(|&row| catalog.rows[row].yields.contains(fact));
        let claims = audit.findings.iter().filter(|it| it.consequence.contains("the modern path exists beside it"));
        all(claims, |finding| {
            finding.related.iter().any(|related| related.kind == Relation::Twin)
                || catalog.rule(&finding.rule).unwrap().replaced_by.iter().any(was_found)
        })
    });
}
