//! `--calls`: a tool's questions, pushed to an old client and returned as input requests to a new one.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::mock::Fault::*;
use crate::rig::{ALL, Report, Rig, Wire};

/// A call that asks one question, with its answer.
pub const CONFIRM: &str = r#"
[[call]]
tool = "ask"
arguments = { methods = ["elicitation/create"] }
answers = { elicitation = { confirm = true } }
"#;

const ELICIT: &str = "elicitation/create";
const SAMPLE: &str = "sampling/createMessage";
const ROOTS: &str = "roots/list";

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![
        a_series_is_used_in_turn_and_then_declined,
        a_call_s_answers_come_before_the_file_s,
        a_request_on_the_get_stream_is_answered,
    ];
    trials.extend(trials_on![ALL;
        each_kind_of_question_is_answered_in_both_styles,
        request_state_is_echoed_under_a_new_id,
        a_question_without_an_answer_is_declined,
        unanswered_sampling_is_a_note,
    ]);
    trials
}

fn asking(methods: &[&str], answers: &str) -> String {
    format!("[[call]]\ntool = 'ask'\narguments = {{ methods = {} }}\nanswers = {answers}\n", json!(methods))
}

/// What the tool was told, which must be the same in both eras.
fn received(report: &Report) -> &Value {
    report.assert_failures(&[]);
    let [old, new] = ["legacy", "modern"].map(|era| &report.calls(era)[0]["value"]["structuredContent"]["answers"]);
    assert_eq!(old, new);
    new
}

fn each_kind_of_question_is_answered_in_both_styles(wire: Wire) {
    let rig = Rig::with(wire, &[]);
    let answers = "{ elicitation = { size = 3 }, sampling = 'A summary.', roots = ['file:///shop'] }";
    let report = rig.verify_calls(&asking(&[ELICIT, SAMPLE, ROOTS], answers), &[]);
    let answers = received(&report);
    assert_eq!(answers[0], json!({ "action": "accept", "content": { "size": 3 } }));
    assert_eq!(answers[1]["content"], json!({ "type": "text", "text": "A summary." }));
    assert!(answers[1]["role"] == "assistant" && answers[1]["model"].is_string());
    assert_eq!(answers[2], json!({ "roots": [{ "uri": "file:///shop" }] }));
    report.assert("pushed-requests", "pass", "");

    // A real server asks only a client that has declared these.
    let (handshakes, calls) = (rig.requests_for("initialize"), rig.requests_for("tools/call"));
    let declares_all = |it: &Value| ["elicitation", "sampling", "roots"].iter().all(|name| it[name].is_object());
    assert!(handshakes.iter().any(|handshake| declares_all(&handshake.params()["capabilities"])));
    assert!(declares_all(&calls[0].params()["_meta"]["io.modelcontextprotocol/clientCapabilities"]));
}

fn request_state_is_echoed_under_a_new_id(wire: Wire) {
    let rig = Rig::with(wire, &[ModernOnly]);
    rig.verify_calls(&asking(&[ROOTS, ROOTS], "{ roots = [] }"), &[]).assert_failures(&[]);
    let calls = rig.requests_for("tools/call");
    let states: Vec<_> = calls.iter().map(|call| call.params()["requestState"].as_str()).collect();
    assert_eq!(states, [None, Some("[]"), Some(r#"[{"roots":[]}]"#)]);
    for pair in calls.windows(2) {
        assert_ne!(pair[0].body["id"], pair[1].body["id"]);
        assert_eq!(pair[0].params()["arguments"], pair[1].params()["arguments"]);
    }
}

fn a_question_without_an_answer_is_declined(wire: Wire) {
    let report = Rig::with(wire, &[]).verify_calls(&asking(&[ELICIT, ROOTS], "{}"), &[]);
    assert_eq!(*received(&report), json!([{ "action": "decline" }, { "roots": [] }]));
}

/// Sampling has no result that declines: an old client sends an error, and a new one does not call again.
fn unanswered_sampling_is_a_note(wire: Wire) {
    let rig = Rig::with(wire, &[]);
    let report = rig.verify_calls(&asking(&[SAMPLE], "{}"), &[]);
    report.assert_failures(&[]);
    report.assert("calls", "note", SAMPLE);
    report.assert("legacy-calls", "note", SAMPLE);
    assert_eq!(rig.requests_for("tools/call").len(), 2);
    assert!(rig.requests().iter().any(|sent| sent.body["id"] == "push-0" && sent.body["error"].is_object()));
}

fn a_series_is_used_in_turn_and_then_declined() {
    let calls = asking(&[ELICIT; 4], "{ elicitation = [{ size = 3 }, 'cancel', 'decline'] }");
    let report = Rig::with(Wire::Stdio, &[]).verify_calls(&calls, &[]);
    let actions: Vec<_> = received(&report).as_array().unwrap().iter().map(|answer| &answer["action"]).collect();
    assert_eq!(actions, ["accept", "cancel", "decline", "decline"]);
}

fn a_call_s_answers_come_before_the_file_s() {
    let call = asking(&[ELICIT, SAMPLE], "{ sampling = 'Own' }");
    let calls = format!("[answers]\nelicitation = 'cancel'\nsampling = 'Shared'\n{call}");
    let report = Rig::with(Wire::Stdio, &[]).verify_calls(&calls, &[]);
    let answers = received(&report);
    assert_eq!([&answers[0]["action"], &answers[1]["content"]["text"]], ["cancel", "Own"]);
}

fn a_request_on_the_get_stream_is_answered() {
    let report = Rig::with(Wire::Json, &[PushesOnGetStream]).verify_calls(CONFIRM, &[]);
    assert_eq!(*received(&report), json!([{ "action": "accept", "content": { "confirm": true } }]));
}
