//! `--allow`, and the runs that verify nothing and exit with 2.

use std::net::{TcpListener, TcpStream};

use libtest_mimic::Trial;

use crate::mock::Fault::*;
use crate::rig::{Rig, Wire, assert_refused};

pub fn trials() -> Vec<Trial> {
    trials![
        allow_makes_a_note_of_that_failure_alone,
        allow_does_not_pass_a_legacy_or_dead_server,
        bad_usage_starts_no_server,
        a_missing_command_is_named,
        a_closed_port_is_no_connection,
        a_wrong_path_is_no_endpoint,
    ]
}

fn allow_makes_a_note_of_that_failure_alone() {
    let rig = Rig::with(Wire::Stdio, &[EraGuard, KeepsPing]);
    let report = rig.verify(&["--allow", "era-lists", "--allow", "lists"]);
    report.assert_failures(&["unknown-method"]);
    report.assert("era-lists", "note", "`fail`");
    assert_eq!(report.check("era-lists")["allowed"], true);
    report.assert("lists", "pass", "");
    rig.verify(&["--allow", "era-lists", "--allow", "unknown-method"]).assert_failures(&[]);
}

fn allow_does_not_pass_a_legacy_or_dead_server() {
    for (fault, id) in [(LegacyOnly, "discovery"), (Crashes, "responds")] {
        assert_eq!(Rig::with(Wire::Stdio, &[fault]).verify(&["--allow", id]).status, 1);
    }
}

fn bad_usage_starts_no_server() {
    let mut rig = Rig::with(Wire::Stdio, &[]);
    for (options, words) in [
        (&["--allow", "era-list"][..], "The nearest is `era-lists`"),
        (&["--timeout", "0"], "--timeout"),
        (&["--timeout", "NaN"], "--timeout"),
        (&["--timeout", "1e99"], "--timeout"),
        (&["--format", "sarif"], "markdown"),
        (&["--header", "X-Key: a"], "--header"),
        (&["--print-calls", "--calls", "calls.toml"], "--print-calls"),
        (&["http://mcp.invalid/mcp"], "cannot be used with"),
    ] {
        assert_refused(&rig.run(options), words);
    }
    rig.server.clear();
    assert_refused(&rig.run(&[]), "Usage");
    assert_refused(&rig.run(&["server.js"]), "after `--`");
    assert!(rig.requests().is_empty());
}

fn a_missing_command_is_named() {
    let mut rig = Rig::with(Wire::Stdio, &[]);
    rig.server = vec!["--".to_owned(), "./no-such-server".to_owned()];
    assert_refused(&rig.run(&[]), "cannot start `no-such-server`");
}

fn a_closed_port_is_no_connection() {
    // Nothing listens on the near end of a connection, and nothing else can take its port.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let mut rig = Rig::with(Wire::Stdio, &[]);
    rig.server = vec![format!("http://{}/mcp", client.local_addr().unwrap())];
    assert_refused(&rig.run(&[]), &format!("cannot verify {}", rig.server[0]));
}

fn a_wrong_path_is_no_endpoint() {
    assert_refused(&Rig::with(Wire::Json, &[NotFound]).run(&[]), "Check the path");
}
