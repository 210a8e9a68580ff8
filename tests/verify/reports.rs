//! What the reports look like.

use insta::assert_snapshot;
use libtest_mimic::Trial;

use crate::mock::Fault::*;
use crate::rig::{Rig, Wire, assert_has};

pub fn trials() -> Vec<Trial> {
    trials![text_report, markdown_report, a_failure_has_its_request_and_reply, one_run_writes_several_reports]
}

fn report(wire: Wire, format: &str) -> String {
    let run = Rig::with(wire, &[OldNotFoundCode, EraGuard, UnstableOrder]).run(&["--format", format]);
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
    run.stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION")
}

fn text_report() {
    assert_snapshot!("text", report(Wire::Stdio, "text"));
}

fn markdown_report() {
    assert_snapshot!("markdown", report(Wire::Json, "markdown"));
}

fn a_failure_has_its_request_and_reply() {
    let report = Rig::with(Wire::Json, &[OldNotFoundCode]).verify(&[]);
    let check = report.check("missing-resource");
    assert_eq!(check["item"], "5.1");
    let problem = &check["problems"][0];
    assert_has(problem["request"].as_str().unwrap(), "Mcp-Name: probe://none");
    assert_has(problem["request"].as_str().unwrap(), r#""method":"resources/read""#);
    assert_has(problem["reply"].as_str().unwrap(), r#""code":-32002"#);
    assert_has(check["required"].as_str().unwrap(), "-32602");
}

fn one_run_writes_several_reports() {
    let rig = Rig::with(Wire::Stdio, &[LegacyOnly]);
    let run = rig.run(&["--output", "a.txt", "--report", "json=a.json", "--report", "markdown=a.md"]);
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert_eq!(rig.requests_for("initialize").len(), 1);
    for (file, format) in [("a.txt", "text"), ("a.json", "json"), ("a.md", "markdown")] {
        assert_eq!(rig.folder.read(file), rig.run(&["--format", format]).stdout);
    }
}
