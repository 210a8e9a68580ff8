//! Credentials reach the server, and no report or error, even if the server repeats them.

use libtest_mimic::Trial;
use serde_json::json;

use crate::common::Run;
use crate::mock::Fault::*;
use crate::mock::Mock;
use crate::rig::{Rig, TOKEN_VARIABLE, Wire, assert_has, assert_refused};

const SECRET: &str = "s3cr3t/k+y";
/// As it is, in a URL, and in Base64.
const SPELLINGS: [&str; 3] = [SECRET, "s3cr3t%2Fk%2By", "czNjcjN0L2sreQ"];
const REPORTS: &[&str] = &["--report", "json=report.json", "--report", "markdown=report.md"];

pub fn trials() -> Vec<Trial> {
    trials![
        an_echoed_credential_is_in_no_report,
        without_a_token_nothing_is_verified,
        a_refused_token_is_not_shown,
        a_cut_leaves_no_part_of_a_credential,
        a_printed_calls_file_has_no_credential,
        a_usage_error_quotes_no_credential,
        a_command_s_arguments_are_not_reported,
    ]
}

fn echoing() -> Mock {
    Mock { text: SPELLINGS.join(" "), ..Mock::with(&[Quotes, BrokenList]) }
}

#[track_caller]
fn assert_hidden(output: &str) {
    assert!(SPELLINGS.iter().all(|spelling| !output.contains(&spelling[..6])), "{output}");
}

/// Runs with all three reports, each of which must show that something was hidden.
fn run_hiding(rig: &Rig, options: &[&str]) -> Run {
    let run = rig.run(&[options, REPORTS].concat());
    assert_hidden(&run.stderr);
    for report in [&run.stdout, &rig.folder.read("report.json"), &rig.folder.read("report.md")] {
        assert_hidden(report);
        assert_has(report, "redacted");
    }
    run
}

fn an_echoed_credential_is_in_no_report() {
    let in_url = SPELLINGS[1];
    let (key, cookie) = (format!("X-Api-Key: {SECRET}"), format!("Cookie: theme=x; sid={SECRET}"));
    // The options, the URL's user and query, and what the server must have got.
    for (options, user, query, sent) in [
        (&["--bearer-env", TOKEN_VARIABLE][..], String::new(), String::new(), format!("Bearer {SECRET}")),
        (&["--header", &key], String::new(), String::new(), SECRET.to_owned()),
        (&["--header", &cookie], String::new(), String::new(), format!("sid={SECRET}")),
        (&[], format!("me:{in_url}@"), String::new(), "Basic bWU6czNjcjN0L2sreQ==".to_owned()),
        (&[], String::new(), format!("?key={in_url}"), format!("/mcp?key={in_url}")),
    ] {
        let mut rig = Rig::new(Wire::Sse, echoing());
        rig.environment.push((TOKEN_VARIABLE, SECRET.to_owned()));
        rig.server = vec![format!("http://{user}{}/mcp{query}", rig.address())];
        rig.folder.write("calls.toml", "[[call]]\ntool = 'fail'\nsave = { text = '/content/0/text' }");
        assert_eq!(run_hiding(&rig, &[options, &["--calls", "calls.toml"]].concat()).status, 1);
        assert_has(&json!(rig.requests()[0]).to_string(), &sent);
    }
}

fn without_a_token_nothing_is_verified() {
    let rig = Rig::new(Wire::Json, Mock { token: Some(SECRET.to_owned()), ..Mock::default() });
    let report = rig.verify(&[]);
    assert_eq!((report.status, report.json["era"].as_str()), (2, Some("unknown")));
    assert_has(report.json["incomplete"].as_str().unwrap(), "--bearer-env");
    report.assert("auth-metadata", "pass", "login.invalid");
}

/// The server repeats it in `WWW-Authenticate` and in the body.
fn a_refused_token_is_not_shown() {
    let mut mock = Mock { token: Some("another".to_owned()), ..echoing() };
    mock.faults.extend([BareChallenge, NoMetadata]);
    let run = run_hiding(&Rig::new(Wire::Json, mock), &["--header", &format!("Authorization: Bearer {SECRET}")]);
    assert_eq!(run.status, 2);
    assert_has(&run.stderr, "not authorised");
}

/// Wherever a long text is cut, the cut falls in or just after a credential.
fn a_cut_leaves_no_part_of_a_credential() {
    for shift in [0, 5] {
        let text = format!("{}{}", "x".repeat(shift), SECRET.repeat(500));
        run_hiding(&Rig::new(Wire::Json, Mock { text, ..echoing() }), &["--header", &format!("X-Api-Key: {SECRET}")]);
    }
}

fn a_printed_calls_file_has_no_credential() {
    let run = Rig::new(Wire::Json, echoing()).run(&["--print-calls", "--header", &format!("X-Api-Key: {SECRET}")]);
    assert_has(&run.stdout, "redacted");
    assert_hidden(&run.stdout);
}

fn a_usage_error_quotes_no_credential() {
    let mut rig = Rig::with(Wire::Json, &[]);
    let header = format!("X-Api-Key: {SECRET}");
    for (options, words) in [
        (&["--header", SECRET][..], "a colon"),
        (&["--header", &format!("Bearer {SECRET}: x")], "a name that HTTP does not allow"),
        (&["--header", &format!("{header}\nX-Other: x")], "line break"),
        (&["--header", &header, "--header", &header], "twice"),
        (&["--bearer-env", SECRET], "not set"),
    ] {
        let run = rig.run(options);
        assert_refused(&run, words);
        assert_hidden(&run.stderr);
    }
    rig.server = vec![format!("ftp://me:{}@{}/", SPELLINGS[1], rig.address())];
    let run = rig.run(&[]);
    assert_refused(&run, "http://");
    assert_hidden(&run.stderr);
    assert!(rig.requests().is_empty());
}

fn a_command_s_arguments_are_not_reported() {
    let mut rig = Rig::with(Wire::Stdio, &[Crashes]);
    rig.server.push(format!("--key={SECRET}"));
    let report = rig.verify(&[]);
    assert_eq!(report.status, 1);
    assert_hidden(&report.json.to_string());
}
