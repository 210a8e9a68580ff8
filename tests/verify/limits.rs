//! A server that sends too much, too little or the wrong thing. `Rig` sees to it that each run ends soon.

use libtest_mimic::Trial;

use crate::answers::CONFIRM;
use crate::mock::Fault::{self, *};
use crate::rig::{ALL, JSON, Rig, SSE, STDIO, Wire, assert_has};

const STREAMS: &[Wire] = &[Wire::Stdio, Wire::Sse];

/// What comes for `prompts/list`, and words that state the limit.
const FLOODS: &[(Fault, &[Wire], &str)] = &[
    (EndlessLine, STREAMS, "a line is over the limit of 16 MiB"),
    (EndlessLine, JSON, "the body is over the limit of 16 MiB"),
    (EndlessEvent, SSE, "an event is over the limit of 16 MiB"),
    (EndlessComments, SSE, "the stream is over the limit of 64 MiB"),
    (EndlessLargeMessages, STDIO, "64 MiB"),
    (EndlessSmallMessages, STDIO, "100000 messages"),
    (EndlessPages, STDIO, "1000 pages"),
    (EndlessLargePages, JSON, "64 MiB"),
];

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![a_reply_just_under_the_limit_is_read, notifications_do_not_extend_the_timeout];
    trials.extend(trials_on![ALL; silence_ends_at_the_timeout, a_wrong_id_is_no_reply, lost_replies_end_an_era]);
    trials.extend(trials_on![STREAMS; garbage_is_shown_and_passed_over, endless_questions_are_cut_off]);
    for &(fault, wires, words) in FLOODS {
        for &wire in wires {
            let name = format!("a_flood_is_cut_off::{fault:?}::{wire:?}");
            trials.push(crate::trial(module_path!(), &name, move || a_flood_is_cut_off(fault, wire, words)));
        }
    }
    trials
}

fn a_flood_is_cut_off(fault: Fault, wire: Wire, words: &str) {
    let rig = Rig::with(wire, &[fault]);
    let report = rig.verify(&[]);
    report.assert("lists", "fail", words);
    report.assert_failures(&["lists"]);
    assert_eq!(report.json["era"], "dual");
    assert!(report.json.to_string().len() < 50_000);
    // The 64 MiB end large pages long before their number does.
    let pages = rig.requests_for("prompts/list").iter().filter(|request| request.version().is_some()).count();
    let most = match fault {
        EndlessPages => 1000,
        EndlessLargePages => 64,
        _ => 1,
    };
    assert_eq!(pages, most);
}

fn a_reply_just_under_the_limit_is_read() {
    Rig::with(Wire::Stdio, &[LargeReply]).verify(&[]).assert_failures(&[]);
}

fn silence_ends_at_the_timeout(wire: Wire) {
    let report = Rig::with(wire, &[Silent]).verify(&["--timeout", "0.5"]);
    report.assert("responds", "fail", "`server/discover` got no reply within 0.5 s");
    report.assert("responds", "fail", "`initialize` got no reply within 0.5 s");
    report.assert_failures(&["responds"]);
    assert_eq!(report.json["era"], "unknown");
}

fn notifications_do_not_extend_the_timeout() {
    Rig::with(Wire::Sse, &[Trickle]).verify(&["--timeout", "2"]).assert("lists", "fail", "no reply within 2 s");
}

/// The id is `"1"` for `1`.
fn a_wrong_id_is_no_reply(wire: Wire) {
    let report = Rig::with(wire, &[WrongId]).verify(&[]);
    report.assert("responds", "fail", r#"wrong id, "1" for 1"#);
    report.assert_failures(&["responds", "messages"]);
}

fn lost_replies_end_an_era(wire: Wire) {
    let rig = Rig::with(wire, &[DropsLists]);
    let report = rig.verify(&[]);
    report.assert("lists", "fail", "`tools/list` got no reply");
    report.assert("responds", "fail", "left out");
    report.assert("fallback", "pass", "7 tools");
    assert_eq!(report.json["era"], "dual");
    assert!(rig.requests_for("resources/list").iter().all(|request| request.version().is_none()));
}

fn garbage_is_shown_and_passed_over(wire: Wire) {
    let report = Rig::with(wire, &[Garbage]).verify(&[]);
    report.assert("messages", "fail", "no JSON-RPC message");
    assert_has(&report.check("messages")["problems"][0]["reply"].to_string(), "Server listening");
    report.assert("lists", "pass", "7 tools");
    assert_eq!((report.json["era"].as_str(), report.status), (Some("dual"), 1));
}

fn endless_questions_are_cut_off(wire: Wire) {
    let report = Rig::with(wire, &[AsksForever]).verify_calls(CONFIRM, &[]);
    report.assert("calls", "fail", "limit of 50 rounds");
    report.assert("legacy-calls", "fail", "limit of 50 requests");
}
