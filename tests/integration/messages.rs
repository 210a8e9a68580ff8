//! Which `sends` and `handles` facts hold at which line, whatever the rules make of them.
//!
//! A line states its facts in a trailing comment such as `=> sends ping`. Every other line must have none.

use std::collections::BTreeSet;

use crate::common::{Sandbox, run};

fn messages_at(project: &Sandbox, file: &str, line: usize) -> BTreeSet<String> {
    let done = run(project.path(), &["why", &format!("{file}:{line}")]);
    let (_, rest) = done.stdout.split_once("\nFacts\n").unwrap_or_else(|| panic!("{}{}", done.stdout, done.stderr));
    // An entry reads "`CODE` FACT (ROW)".
    let entries = rest.lines().take_while(|entry| !entry.is_empty());
    let facts = entries.filter_map(|entry| Some(entry.rsplit_once("` ")?.1.split_once(" (")?.0));
    facts.filter(|fact| fact.starts_with("sends ") || fact.starts_with("handles ")).map(str::to_owned).collect()
}

fn assert_messages(file: &str, source: &str) {
    let manifest = match file.rsplit('.').next() {
        Some("py") => ("requirements.txt", ""),
        Some("ts") => ("package.json", "{}"),
        _ => ("Cargo.toml", "[package]\nname = \"depot\"\nversion = \"0.1.0\"\n"),
    };
    let project = Sandbox::new(&[manifest, (file, source)]);
    let mut faults = Vec::new();
    for (line, text) in (1..).zip(source.lines()).filter(|(_, text)| text.contains(char::is_alphabetic)) {
        let stated = text.split_once("# => ").or(text.split_once("// => "));
        let wanted: BTreeSet<_> = stated.iter().flat_map(|(_, facts)| facts.split(", ")).map(str::to_owned).collect();
        let found = messages_at(&project, file, line);
        if found != wanted {
            faults.push(format!("{file}:{line} has {found:?}: {}", text.trim()));
        }
    }
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn a_constant_counts_where_it_is_used() {
    assert_messages(
        "wire.py",
        r#"
LEVEL = "logging/setLevel"
def ask(channel):
    channel.write({"jsonrpc": "2.0", "method": LEVEL})  # => sends logging/setLevel
def answer(message):
    if message["method"] == LEVEL:  # => handles logging/setLevel
        return {}
"#,
    );
    assert_messages(
        "wire.ts",
        r#"
const Methods = { level: "logging/setLevel", roots: "roots/list" } as const;
export function ask(channel) {
  channel.write({ jsonrpc: "2.0", method: Methods.level }); // => sends logging/setLevel
}
export function answer(message) {
  switch (message.method) {
    case Methods.roots: return {}; // => handles roots/list
  }
}
"#,
    );
    assert_messages(
        "src/lib.rs",
        r#"
const LEVEL: &str = "logging/setLevel";
pub fn ask() -> Value {
    json!({ "jsonrpc": "2.0", "method": LEVEL }) // => sends logging/setLevel
}
pub fn answer(message: Message) -> Value {
    match message.method.as_str() {
        LEVEL => json!({}), // => handles logging/setLevel
        _ => Value::Null,
    }
}
"#,
    );
}

#[test]
fn a_call_with_one_result_counts_where_it_stands() {
    assert_messages(
        "wire.py",
        r#"
def level():
    return "logging/setLevel"
def ask(channel):
    channel.write({"jsonrpc": "2.0", "method": level()})  # => sends logging/setLevel
"#,
    );
    assert_messages(
        "wire.ts",
        r#"
function level() { return "logging/setLevel"; }
export function answer(message) {
  if (message.method === level()) return {}; // => handles logging/setLevel
}
"#,
    );
    assert_messages(
        "src/lib.rs",
        r#"
fn level() -> &'static str { "logging/setLevel" }
pub fn ask() -> Value {
    json!({ "jsonrpc": "2.0", "method": level() }) // => sends logging/setLevel
}
"#,
    );
}

#[test]
fn a_shared_name_is_sent_only_if_its_parameter_reaches_a_method() {
    assert_messages(
        "wire.py",
        r#"
def frame(verb):
    return {"jsonrpc": "2.0", "method": verb}
def sound(verb):
    return {"sound": verb}
def check():
    frame("ping")  # => sends ping
    sound("ping")
    return {"jsonrpc": "2.0", "method": "tools/list"}  # => sends tools/list
"#,
    );
    assert_messages(
        "wire.ts",
        r#"
function frame(verb: string) { return { jsonrpc: "2.0", method: verb }; }
function sound(verb: string) { return { sound: verb }; }
export function check() {
  frame("ping"); // => sends ping
  sound("ping");
  return { jsonrpc: "2.0", method: "tools/list" }; // => sends tools/list
}
"#,
    );
    assert_messages(
        "src/lib.rs",
        r#"
fn frame(verb: &str) -> Value { json!({ "jsonrpc": "2.0", "method": verb }) }
fn sound(verb: &str) -> Value { json!({ "sound": verb }) }
pub fn check() -> Value {
    frame("ping"); // => sends ping
    sound("ping");
    json!({ "jsonrpc": "2.0", "method": "tools/list" }) // => sends tools/list
}
"#,
    );
}

#[test]
fn a_class_has_the_method_of_its_literal_type() {
    assert_messages(
        "wire.py",
        r#"
from typing import Literal
class Level(BaseModel):
    method: Literal["logging/setLevel"]
class Alive(BaseModel):
    method: Literal["ping"] = "ping"
class Chime(BaseModel):
    sound: Literal["ping"]
def ask(channel):
    channel.write(Alive())  # => sends ping
    channel.write(Chime())
def answer(message, raw):
    if isinstance(message, Level):  # => handles logging/setLevel
        return {}
    return Alive.model_validate(raw)  # => handles ping
"#,
    );
    assert_messages(
        "wire.ts",
        r#"
class Level { readonly method = "logging/setLevel"; }
export function ask(channel) {
  channel.write(new Level()); // => sends logging/setLevel
}
"#,
    );
}

#[test]
fn instanceof_handles_the_method_of_its_class() {
    assert_messages(
        "wire.ts",
        r#"
class Level { readonly method = "logging/setLevel"; }
export function answer(message) {
  if (message instanceof Level) return {}; // => handles logging/setLevel
}
"#,
    );
}

#[test]
fn a_variant_has_the_method_that_serde_renames_it_to() {
    assert_messages(
        "src/lib.rs",
        r#"
#[derive(Serialize, Deserialize)]
#[serde(tag = "method")]
pub enum Call {
    #[serde(rename = "logging/setLevel")]
    Level { level: String },
    #[serde(rename = "ping")]
    Alive,
    Other,
}
pub fn ask(channel: Channel) {
    channel.write(Call::Level { level: "info".into() }); // => sends logging/setLevel
    channel.write(Call::Other);
}
pub fn answer(call: Call) -> Value {
    match call {
        Call::Level { level } => json!({}), // => handles logging/setLevel
        Call::Alive => json!({}), // => handles ping
        Call::Other => Value::Null,
    }
}
"#,
    );
}

#[test]
fn a_schema_has_the_method_of_its_literal() {
    assert_messages(
        "wire.ts",
        r#"
import { z } from "zod";
const Level = z.object({ method: z.literal("logging/setLevel") });
const Chime = z.object({ sound: z.literal("ping") });
export function answer(raw) {
  if (Level.safeParse(raw).success) return {}; // => handles logging/setLevel
  if (Chime.safeParse(raw).success) return {};
}
"#,
    );
}

#[test]
fn an_unquoted_key_counts_in_a_table_of_methods() {
    assert_messages(
        "wire.ts",
        r#"
export const methods = {
  ping: () => ({}), // => handles ping
  "tools/list": () => ({ tools: [] }), // => handles tools/list
};
export const commands = {
  ping: () => "pong",
  help: () => "ask",
};
"#,
    );
}

#[test]
fn a_method_is_followed_under_another_name() {
    assert_messages(
        "wire.py",
        r#"
def answer(message):
    if message["method"] == "tools/list":  # => handles tools/list
        return {"tools": []}
    return other(message["method"], message["params"]["name"])
def other(verb, tool):
    if verb == "ping":  # => handles ping
        return {}
    if tool == "ping":
        return {"content": []}
"#,
    );
    assert_messages(
        "wire.ts",
        r#"
export function answer(message) {
  if (message.method === "tools/list") return { tools: [] }; // => handles tools/list
  const { method: verb, params } = message;
  if (verb === "ping") return {}; // => handles ping
  if (params.name === "ping") return { content: [] };
}
"#,
    );
    assert_messages(
        "src/lib.rs",
        r#"
pub fn answer(message: Message) -> bool {
    if message.method == "tools/list" { return true; } // => handles tools/list
    other(&message.method, &message.tool)
}
fn other(verb: &str, tool: &str) -> bool {
    if verb == "ping" { return true; } // => handles ping
    tool == "ping"
}
"#,
    );
}

#[test]
fn a_label_or_a_log_line_is_no_message() {
    assert_messages(
        "wire.py",
        r#"
def count(counter, logger):
    counter.labels(method="ping").inc()
    logger.info("roots/list")
    return {"jsonrpc": "2.0", "method": "tools/list"}  # => sends tools/list
"#,
    );
    assert_messages(
        "wire.ts",
        r#"
export function count(counter) {
  counter.add(1, { "mcp.method.name": "logging/setLevel" });
  console.log("roots/list");
  return { jsonrpc: "2.0", method: "tools/list" }; // => sends tools/list
}
"#,
    );
    assert_messages(
        "src/lib.rs",
        r#"
pub fn count(counter: Counter) -> Value {
    counter.with_label_values(&["logging/setLevel"]).inc();
    tracing::info!(method = "roots/list", "done");
    json!({ "jsonrpc": "2.0", "method": "tools/list" }) // => sends tools/list
}
"#,
    );
}

#[test]
fn a_metric_label_that_is_called_method_is_no_message() {
    assert_messages(
        "wire.py",
        r#"
def count(counter):
    counter.labels(method="logging/setLevel").inc()
"#,
    );
    assert_messages(
        "wire.ts",
        r#"
export function count(counter) {
  counter.inc({ method: "logging/setLevel" });
}
"#,
    );
}

#[test]
fn the_initialize_of_a_language_server_is_not_that_of_mcp() {
    assert_messages(
        "wire.py",
        r#"
def start_editor(channel):
    channel.write({"method": "initialize", "params": {"rootUri": None}})
def start_depot(channel):
    channel.write({"method": "initialize"})  # => sends initialize
    channel.write({"method": "tools/list"})  # => sends tools/list
"#,
    );
    assert_messages(
        "wire.ts",
        r#"
export function answerEditor(message) {
  if (message.method === "initialize") return {};
  if (message.method === "textDocument/hover") return {};
}
export function answerDepot(message) {
  if (message.method === "initialize") return {}; // => handles initialize
  if (message.method === "tools/list") return {}; // => handles tools/list
}
"#,
    );
    assert_messages(
        "src/lib.rs",
        r#"
pub fn start_editor(channel: Channel) {
    channel.write(json!({ "method": "initialize", "params": { "processId": 1 } }));
}
pub fn start_depot(channel: Channel) {
    channel.write(json!({ "method": "initialize" })); // => sends initialize
    channel.write(json!({ "method": "tools/list" })); // => sends tools/list
}
"#,
    );
}
