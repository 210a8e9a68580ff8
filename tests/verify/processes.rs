//! A stdio server that crashes, lingers or forks, and a run that is interrupted. `Rig` sees that no process is left.

use libtest_mimic::Trial;

use crate::mock::Fault::*;
use crate::rig::{Rig, Wire, assert_has};

pub fn trials() -> Vec<Trial> {
    let groups = [
        trials![
            a_crash_is_reported_with_the_end_of_stderr,
            a_flood_on_stderr_holds_nothing_up,
            a_hung_server_that_ignores_sigterm_is_killed,
            a_child_that_holds_the_pipes_is_killed,
            a_crash_is_seen_though_a_child_holds_the_pipes,
        ],
        #[cfg(target_os = "linux")]
        trials![a_child_in_another_process_group_is_killed],
        #[cfg(unix)]
        trials![sigint_ends_the_run_and_the_server, sigterm_ends_the_run_and_the_server, sigint_ends_a_wait_on_http],
    ];
    groups.into_iter().flatten().collect()
}

fn a_crash_is_reported_with_the_end_of_stderr() {
    let report = Rig::with(Wire::Stdio, &[FloodsStderr, Crashes]).verify(&[]);
    report.assert_failures(&["responds"]);
    report.assert("responds", "fail", "crashed");
    assert_eq!(report.json["era"], "unknown");
    let problems = report.check("responds")["problems"].as_array().unwrap();
    assert_has(problems[0]["detail"].as_str().unwrap(), ": 3)");
    let stderr = problems.iter().find_map(|problem| problem["stderr"].as_str()).unwrap();
    assert!(stderr.ends_with("SHOP_KEY is not set") && stderr.len() <= 4000, "{stderr}");
}

fn a_flood_on_stderr_holds_nothing_up() {
    let run = Rig::with(Wire::Stdio, &[FloodsStderr]).run(&[]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert!(!run.stdout.contains("noise"));
}

fn a_hung_server_that_ignores_sigterm_is_killed() {
    Rig::with(Wire::Stdio, &[Silent, NeverExits]).verify(&["--timeout", "0.5"]).assert_failures(&["responds"]);
}

fn a_child_that_holds_the_pipes_is_killed() {
    let report = Rig::with(Wire::Stdio, &[Forks]).verify(&[]);
    report.assert_failures(&[]);
    report.assert("stdin-close", "pass", "");
}

fn a_crash_is_seen_though_a_child_holds_the_pipes() {
    Rig::with(Wire::Stdio, &[Forks, Crashes]).verify(&[]).assert("responds", "fail", "SHOP_KEY is not set");
}

#[cfg(target_os = "linux")]
fn a_child_in_another_process_group_is_killed() {
    Rig::with(Wire::Stdio, &[ForksDaemon]).verify(&[]).assert_failures(&[]);
}

/// Sends a signal to `verify` alone, while it waits for its first reply.
#[cfg(unix)]
fn interrupt(wire: Wire, signal: &str) {
    use std::process::Command;
    use std::time::Duration;

    use crate::rig::{Report, happens_within};

    let rig = Rig::with(wire, &[Silent, NeverExits, Forks]);
    let child = rig.start(&["--format", "json"]);
    assert!(happens_within(Duration::from_secs(20), || !rig.requests().is_empty()));
    assert_eq!(rig.has_process(), wire == Wire::Stdio);
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
    let run = rig.finish(child);
    assert_has(&run.stderr, "interrupted");
    let report = Report::of(run);
    assert_eq!(report.status, 2);
    assert_has(report.json["incomplete"].as_str().unwrap(), "interrupted");
}

#[cfg(unix)]
fn sigint_ends_the_run_and_the_server() {
    interrupt(Wire::Stdio, "INT");
}

#[cfg(unix)]
fn sigterm_ends_the_run_and_the_server() {
    interrupt(Wire::Stdio, "TERM");
}

#[cfg(unix)]
fn sigint_ends_a_wait_on_http() {
    interrupt(Wire::Json, "INT");
}
