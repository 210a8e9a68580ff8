//! `--print-calls`.

use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::hostile::{TEXT, assert_inert};
use crate::mock::Fault::*;
use crate::mock::Mock;
use crate::rig::{ALL, Rig, Wire, assert_has};

pub fn trials() -> Vec<Trial> {
    let mut trials = trials![required_arguments_get_placeholders, a_server_without_a_list_gives_no_file];
    trials.extend(trials_on![ALL; only_read_only_tools_are_active, hostile_names_and_defaults_survive_the_file]);
    trials
}

fn printed(rig: &Rig) -> String {
    let run = rig.run(&["--print-calls"]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert!(rig.requests_for("tools/call").is_empty());
    run.stdout
}

/// As a user would: the `#` goes from every line after the opening comment.
fn uncommented(file: &str) -> String {
    let (_, calls) = file.split_once("\n\n").unwrap();
    calls.lines().map(|line| format!("{}\n", line.strip_prefix("# ").unwrap_or(line))).collect()
}

fn calls_of(file: &str) -> Vec<Value> {
    toml::from_str::<Value>(file).unwrap()["call"].as_array().unwrap().clone()
}

fn only_read_only_tools_are_active(wire: Wire) {
    let tools = vec![json!({ "name": "look", "inputSchema": {}, "annotations": { "readOnlyHint": true } })];
    for faults in [&[][..], &[LegacyOnly], &[ModernOnly]] {
        let file = printed(&Rig::new(wire, Mock { tools: tools.clone(), ..Mock::with(faults) }));
        assert_eq!(calls_of(&file), [json!({ "tool": "look" })]);
        assert_eq!(calls_of(&uncommented(&file)).len(), 8);
    }
}

fn required_arguments_get_placeholders() {
    let schema = json!({
        "required": ["city", "days", "exact", "tags", "unit", "place"],
        "properties": {
            "city": { "type": "string" }, "days": { "type": "integer", "minimum": 1 }, "exact": { "type": "boolean" },
            "tags": { "type": "array" }, "unit": { "enum": ["km", "mi"] }, "optional": { "type": "string" },
            "place": { "type": "object", "required": ["zip"], "properties": { "zip": { "default": "50667" } } },
        },
    });
    let tools = vec![json!({ "name": "forecast", "inputSchema": schema })];
    let file = printed(&Rig::new(Wire::Stdio, Mock { tools, ..Mock::default() }));
    let wanted =
        json!({ "city": "", "days": 1, "exact": false, "tags": [], "unit": "km", "place": { "zip": "50667" } });
    assert_eq!(calls_of(&uncommented(&file)).last().unwrap()["arguments"], wanted);
}

fn hostile_names_and_defaults_survive_the_file(wire: Wire) {
    let texts = [TEXT, "a\"\n[[call]]\ntool = \"fail", "${cart} $${cart} ${", "\\u0041 ''' \0\x7f\u{85}\u{2028} 🛒"];
    let mut cases: Vec<_> = texts.iter().map(|text| (*text, json!(text))).collect();
    cases.extend([("huge", json!(u64::MAX)), ("tiny", json!(1e-300))]);
    let tool = |(name, default): &(&str, Value)| json!({ "name": name, "inputSchema": { "required": [name], "properties": { *name: { "default": default } } } });
    let rig = Rig::new(wire, Mock { tools: cases.iter().map(tool).collect(), ..Mock::default() });
    let file = printed(&rig);
    assert_inert(&file);
    assert!(file.lines().all(|line| line.is_empty() || line.starts_with('#')), "{file}");

    // The mock's own tools come first, and need arguments that their schemas do not give.
    let calls = uncommented(&file).split("\n\n").skip(7).collect::<Vec<_>>().join("\n");
    rig.verify_calls(&calls, &[]).assert_failures(&[]);
    let sent = rig.requests_for("tools/call");
    assert_eq!(sent.len(), 2 * cases.len());
    for (call, (name, default)) in sent.iter().zip(&cases) {
        assert_eq!((&call.params()["name"], &call.params()["arguments"]), (&json!(name), &json!({ *name: default })));
    }
}

fn a_server_without_a_list_gives_no_file() {
    let run = Rig::with(Wire::Stdio, &[Crashes]).run(&["--print-calls"]);
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert_has(&run.stderr, "no list of tools");
}
