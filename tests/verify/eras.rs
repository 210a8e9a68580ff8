//! The era and exit status of each kind of server, and what a run does and does not do to one.

use std::time::{Duration, Instant};

use libtest_mimic::Trial;

use crate::calls::CART;
use crate::mock::Fault::*;
use crate::rig::{ALL, Rig, Wire};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        silence_to_discovery_is_a_legacy_server,
        each_era_gets_its_own_process,
        every_legacy_session_is_deleted
    ];
    trials.extend(trials_on![ALL;
        the_era_decides_the_exit_status,
        every_page_of_a_list_is_read,
        without_calls_no_tool_runs_and_no_resource_is_read,
        a_server_that_starts_at_once_takes_under_a_second,
    ]);
    trials
}

fn the_era_decides_the_exit_status(wire: Wire) {
    for (faults, era, status) in [(&[][..], "dual", 0), (&[ModernOnly], "modern", 0), (&[LegacyOnly], "legacy", 1)] {
        let report = Rig::with(wire, faults).verify(&[]);
        assert_eq!((report.json["era"].as_str(), report.status), (Some(era), status));
        assert_eq!(report.json["transport"], if wire == Wire::Stdio { "stdio" } else { "http" });
        assert_eq!(report.json["schema_version"], 1);
        let was_served = |era: &str| report.json["observed"][era]["server_info"]["name"] == "shop";
        assert_eq!((was_served("legacy"), was_served("modern")), (era != "modern", era != "legacy"));
    }
}

fn silence_to_discovery_is_a_legacy_server() {
    let report = Rig::with(Wire::Stdio, &[LegacyOnly, IgnoresDiscovery]).verify(&["--timeout", "2"]);
    assert_eq!(report.json["era"], "legacy");
    report.assert_failures(&["discovery"]);
}

/// The official SDKs refuse `initialize` in a process that has served a 2026-07-28 request.
fn each_era_gets_its_own_process() {
    let report = Rig::with(Wire::Stdio, &[SharedServer]).verify(&[]);
    assert_eq!(report.json["era"], "dual");
    report.assert_failures(&[]);
}

fn every_page_of_a_list_is_read(wire: Wire) {
    let rig = Rig::with(wire, &[]);
    let report = rig.verify(&[]);
    assert!(rig.requests_for("tools/list").iter().any(|request| request.params()["cursor"].is_string()));
    for era in ["legacy", "modern"] {
        let tools = report.json["observed"][era]["lists"]["tools"].as_array().unwrap();
        let names: Vec<_> = tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect();
        assert_eq!(names, ["open_cart", "add_item", "show_cart", "ask", "echo", "fixed", "fail"]);
    }
}

fn without_calls_no_tool_runs_and_no_resource_is_read(wire: Wire) {
    let rig = Rig::with(wire, &[]);
    let report = rig.verify(&[]);
    for id in ["calls", "legacy-calls", "pushed-requests", "era-calls"] {
        report.assert(id, "skipped", "--calls");
    }
    assert!(rig.requests_for("tools/call").is_empty() && rig.requests_for("prompts/get").is_empty());
    let reads = rig.requests_for("resources/read");
    assert!(!reads.is_empty() && reads.iter().all(|read| read.params()["uri"] == "probe://none"), "{reads:?}");
}

fn every_legacy_session_is_deleted() {
    for faults in [&[][..], &[LegacyOnly], &[AnyOrigin], &[BrokenLegacyCalls], &[ModernHandshake]] {
        let rig = Rig::with(Wire::Json, faults);
        rig.verify_calls(CART, &[]);
        let (opened, left) = rig.listener.as_ref().unwrap().sessions();
        assert!(opened > 0 && left == 0, "{faults:?}: {left} of {opened} are left");
    }
}

/// One fast run is enough, since a busy machine can slow any of them.
fn a_server_that_starts_at_once_takes_under_a_second(wire: Wire) {
    let is_fast = |_| {
        let (rig, start) = (Rig::with(wire, &[]), Instant::now());
        assert_eq!(rig.run(&[]).status, 0);
        start.elapsed() < Duration::from_secs(1)
    };
    assert!((0..10).any(is_fast));
}
