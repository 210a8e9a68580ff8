//! On every fixture `fix` removes the findings that it claims, adds none, and has nothing to do a second time.

use std::fs;

use crate::common::{Sandbox, fixture, report, run};
use serde_json::Value;

/// The findings that ask for a change. A notice that gets its twin stays, as `compat`.
fn open(report: &Value) -> impl Iterator<Item = &Value> {
    report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] != "compat")
}

fn has_edits(finding: &Value) -> bool {
    !finding["edits"].as_array().unwrap().is_empty()
}

/// Without its line, which an edit above it moves.
fn label(finding: &Value, rule: &str) -> String {
    format!("{} {rule} {}", finding["path"], finding["severity"])
}

#[test]
fn fixes_what_it_claims_and_nothing_else() {
    let mut fixed = 0;
    let groups = fs::read_dir(fixture("")).unwrap().map(|entry| entry.unwrap().path());
    for group in groups.filter(|group| group.is_dir()) {
        let copy = Sandbox::copy_of(&group);
        let before = report(copy.path(), &["--include-tests"]);
        let claimed = open(&before).filter(|finding| has_edits(finding)).count();
        if claimed == 0 {
            continue;
        }
        let done = run(copy.path(), &["fix", "--write", "--include-tests"]);
        assert!(done.stderr.contains(&format!("Fixed {claimed} finding")), "{}: {}", group.display(), done.stderr);
        let remaining = open(&before).filter_map(|finding| match finding["rule"].as_str().unwrap() {
            "sdk-unbounded" if has_edits(finding) => Some(label(finding, "sdk-version")),
            rule => (!has_edits(finding)).then(|| label(finding, rule)),
        });
        let after = report(copy.path(), &["--include-tests"]);
        let found = open(&after).map(|finding| label(finding, finding["rule"].as_str().unwrap()));
        let [mut remaining, mut found] = [remaining.collect::<Vec<_>>(), found.collect()];
        remaining.sort();
        found.sort();
        assert_eq!(found, remaining, "{}", group.display());
        assert_eq!(after["warnings"].as_array().map(Vec::len), before["warnings"].as_array().map(Vec::len));
        assert!(!open(&after).any(has_edits), "{}: a second run has edits", group.display());
        fixed += claimed;
    }
    assert!(fixed > 0);
}
