//! What version 0.1.0 reported and stored for `tests/stored/v1/every-rule` still holds.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;

use super::common::{Sandbox, report};

const FINDINGS: &str = include_str!("../stored/v1/every-rule/findings.tsv");

static REPORT: LazyLock<Value> = LazyLock::new(|| {
    let project = Sandbox::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/v1/every-rule"));
    report(project.path(), &[])
});

fn findings() -> &'static [Value] {
    REPORT["findings"].as_array().unwrap()
}

/// A finding as a line of `findings.tsv`.
fn row(finding: &Value) -> String {
    let text = |key: &str| finding[key].as_str().unwrap();
    format!("{}\t{}\t{}\t{}", text("rule"), text("path"), finding["line"], text("fingerprint"))
}

fn severities(rule: &str, folder: &str) -> Vec<&'static str> {
    let is_wanted = |it: &&Value| it["rule"] == rule && it["path"].as_str().unwrap().starts_with(folder);
    let found: BTreeSet<_> = findings().iter().filter(is_wanted).map(|it| it["severity"].as_str().unwrap()).collect();
    found.into_iter().collect()
}

#[test]
fn each_finding_keeps_its_rule_and_fingerprint_and_stays_baselined() {
    let mut faults = Vec::new();
    for stored in FINDINGS.lines().skip(1) {
        match findings().iter().find(|finding| row(finding) == stored) {
            Some(finding) if finding["baselined"] == true => {}
            Some(_) => faults.push(format!("not baselined: {stored}")),
            None => {
                let (place, _) = stored.rsplit_once('\t').unwrap();
                let is_there = findings().iter().any(|finding| row(finding).starts_with(&format!("{place}\t")));
                faults.push(format!("{}: {stored}", if is_there { "another fingerprint" } else { "not reported" }));
            }
        }
    }
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn each_comment_and_baseline_entry_still_matches() {
    // One that matches nothing is a warning.
    assert_eq!(REPORT["warnings"], Value::Array(vec![]));
    assert!(REPORT["suppressed"].as_u64().unwrap() >= 25, "{}", REPORT["suppressed"]);
}

#[test]
fn the_configuration_still_applies() {
    assert!(severities("ping", "python/shop/retired/").is_empty());
    assert_eq!(severities("logging-messages", "typescript/shop/"), ["advice"]);
    assert!(severities("resource-subscribe", "rust/shop/").is_empty());
    assert_eq!(severities("roots", "rust/shop/"), ["compat"]);
    let package = REPORT["packages"].as_array().unwrap().iter().find(|it| it["path"] == "typescript/shop").unwrap();
    let item = package["checklist"].as_array().unwrap().iter().find(|item| item["id"] == "6.5").unwrap();
    assert_eq!(item["status"], "confirmed");
}
