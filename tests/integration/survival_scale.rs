//! Long chains, cycles and wide nodes. Work that grew with the square of their size, or worse, would not end in time.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::common::{Sandbox, command, findings};
use serde_json::Value;

const TIMEOUT: Duration = Duration::from_secs(120);
const CLIENT: &str =
    "import { Client } from '@modelcontextprotocol/sdk/client/index.js';\nexport const c = new Client();\n";

fn audit(sandbox: &Sandbox, format: &str) -> String {
    let mut child = command(sandbox.path())
        .args(["check", "--format", format, "-o", "report"])
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let started = Instant::now();
    while child.try_wait().unwrap().is_none() && started.elapsed() < TIMEOUT {
        std::thread::sleep(Duration::from_millis(20));
    }
    child.kill().unwrap();
    let status = child.wait().unwrap();
    assert!(matches!(status.code(), Some(0 | 1)), "{status}");
    sandbox.read("report")
}

fn report(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&audit(sandbox, "json")).unwrap()
}

fn script(code: &str) -> Sandbox {
    Sandbox::new(&[("a.ts", &format!("{CLIENT}{code}"))])
}

fn count(report: &Value, rule: &str) -> usize {
    findings(report).iter().filter(|found| found.ends_with(&format!(" {rule}"))).count()
}

fn numbered(count: usize, part: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|this| part(this, this + 1)).collect()
}

fn warns(report: &Value, text: &str) -> bool {
    report["warnings"].to_string().contains(text)
}

#[test]
fn findings_on_one_line_have_their_columns_in_every_format() {
    let sandbox = script(&"c.ping('漢😀'); ".repeat(2_000));
    let report = report(&sandbox);
    assert_eq!(count(&report, "ping"), 2_000);
    assert_eq!(report["findings"].as_array().unwrap().last().unwrap()["column"], 1_999 * 14 + 3);
    assert!(audit(&sandbox, "sarif").contains(&(1_999 * 15 + 3).to_string()));
    for format in ["text", "concise", "markdown"] {
        assert!(audit(&sandbox, format).contains("ping"));
    }
}

#[test]
fn wide_nodes() {
    for (before, item, after) in [
        ("function f(m) { switch (m.method) {", "case 'logging/setLevel': return g();\n", "} }"),
        ("function f(m) { switch (m.method) {", "case 'logging/setLevel':\n", "return g(); } }"),
        ("function f() {", "send({ method: 'logging/setLevel' });\n", "}"),
        ("const all = [", "{ method: 'logging/setLevel' },\n", "]"),
    ] {
        let report = report(&script(&[before, &item.repeat(3_000), after].concat()));
        assert_eq!(count(&report, "logging-set-level"), 3_000, "{item}");
    }
}

#[test]
fn a_chain_of_aliases() {
    let chain = numbered(5_000, |this, next| format!("const a{next} = a{this};\n"));
    assert_eq!(count(&report(&script(&format!("const a0 = c;\n{chain}a5000.ping();"))), "ping"), 1);
}

#[test]
fn cycles_of_re_exports() {
    for names in ["{ c }", "*"] {
        let sandbox = Sandbox::new(&[("m0.ts", CLIENT), ("use.ts", "import { c } from './m1000'; c.ping();")]);
        for this in 0..1_000 {
            let text = format!("export {names} from './m{this}'; export * from './m1000';");
            sandbox.write(format!("m{}.ts", this + 1), text);
        }
        assert!(findings(&report(&sandbox)).contains(&"use.ts:1 ping".to_owned()));
    }
}

#[test]
fn a_crate_of_modules_joined_by_globs() {
    let root = numbered(500, |this, _| format!("mod m{this};\npub use m{this}::*;\n"));
    let manifest = "[package]\nname = \"a\"\n[dependencies]\nrmcp = \"0.8\"\n";
    let root = format!("pub use rmcp::{{Peer, RoleServer}};\n{root}");
    let sandbox = Sandbox::new(&[("Cargo.toml", manifest), ("src/lib.rs", &root)]);
    for this in 0..500 {
        let text = format!(
            "use crate::*;\npub struct S{this} {{ pub peer: Peer<RoleServer> }}\n\
             pub async fn f{this}(s: S{}) -> Option<String> {{ s.peer.list_roots().await; None }}",
            (this + 1) % 500
        );
        sandbox.write(format!("src/m{this}.rs"), text);
    }
    let report = report(&sandbox);
    assert_eq!(count(&report, "roots"), 500);
    assert!(!warns(&report, "may be missing"));
}

#[test]
fn a_bound_that_is_reached_is_reported() {
    let functions = "a0 = () => {};\n".repeat(2_000);
    let chain = numbered(2_000, |this, next| format!("const a{next} = a{this};\n"));
    assert!(warns(&report(&script(&format!("let a0;\n{functions}{chain}"))), "some uses may be missing"));
}

#[test]
fn mutual_recursion() {
    let ring = numbered(1_000, |this, next| format!("function f{this}(x) {{ x.ping(); f{}(x); }}\n", next % 1_000));
    assert_eq!(count(&report(&script(&format!("const v = '2026-07-28';\n{ring}f0(c);"))), "ping"), 1_000);
}

#[test]
fn tests_that_share_their_parts() {
    let tests = numbered(10, |this, next| {
        format!("function t{this}() {{ {} }}\n", format!("if (x) return t{next}();").repeat(8))
    });
    let last = "function t10() { return protocolVersion < '2026-07-28'; }";
    let report = report(&script(&format!("{tests}{last}\nif (t0()) c.ping();")));
    let ping = report["findings"].as_array().unwrap().iter().find(|found| found["rule"] == "ping").unwrap();
    assert_eq!(ping["severity"], "compat");
}

#[test]
fn a_long_line_of_subclasses() {
    let classes = numbered(100, |this, next| format!("class C{next} extends C{this} {{ m() {{}} }}\n"));
    let report = report(&script(&format!("class C0 extends Client {{}}\n{classes}new C100().ping();")));
    assert_eq!(count(&report, "ping"), 1);
    assert!(!warns(&report, "may be missing"));
}

#[test]
fn a_chain_of_packages() {
    let sandbox = Sandbox::new(&[("package.json", r#"{"workspaces": ["*"]}"#)]);
    for this in 0..200 {
        sandbox.write(format!("p{this}/package.json"), format!(r#"{{"name": "p{this}", "main": "index.ts"}}"#));
        sandbox.write(format!("p{this}/index.ts"), format!("{CLIENT}c.ping(); export * from 'p{}';", this + 1));
    }
    let report = report(&sandbox);
    assert_eq!(count(&report, "ping"), 200);
    assert_eq!(report["warnings"], Value::Array(Vec::new()));
}

#[test]
fn a_large_lockfile() {
    let chain = numbered(20_000, |this, next| {
        format!(r#""node_modules/x{this}": {{"version": "1.0.0", "dependencies": {{"x{next}": "1"}}}},"#)
    });
    let sdk = r#""node_modules/@modelcontextprotocol/sdk": {"version": "1.25.3"}"#;
    let sandbox = script("");
    sandbox.write("package.json", r#"{"dependencies": {"x0": "1", "@modelcontextprotocol/sdk": "^1"}}"#);
    sandbox.write("package-lock.json", format!(r#"{{"packages": {{{chain}{sdk}}}}}"#));
    assert!(audit(&sandbox, "json").contains("1.25.3"));
}
