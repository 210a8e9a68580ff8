//! The findings and verdicts of packages that are analysed together.

use serde_json::{Value, json};

use crate::common::{Sandbox, findings, report};

const V1: &str = r#""@modelcontextprotocol/sdk": "^1.20.0""#;
const V2: &str = r#""@modelcontextprotocol/server": "^2.0.0""#;
const LIB: &str = r#""lib": "workspace:*""#;
const SERVE: &str = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
export function today() { return 1; }
function make() { return new McpServer({ name: 'a', version: '1' }); }
export async function serve() { await make().connect(new StdioServerTransport()); }
";

/// Each package is a name, its dependencies and its `index.ts`.
fn npm(packages: &[(&str, &str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new(&[("package.json", r#"{"workspaces": ["*"]}"#)]);
    for (name, dependencies, code) in packages {
        let manifest = format!(r#"{{"name": "{name}", "dependencies": {{{dependencies}}}}}"#);
        sandbox.write(format!("{name}/package.json"), manifest);
        sandbox.write(format!("{name}/index.ts"), code);
    }
    sandbox
}

fn package<'r>(report: &'r Value, path: &str) -> &'r Value {
    report["packages"].as_array().unwrap().iter().find(|package| package["path"] == path).unwrap_or(&Value::Null)
}

fn has(report: &Value, finding: &str) -> bool {
    findings(report).iter().any(|found| found == finding)
}

#[test]
fn an_application_is_the_server_that_it_starts_and_no_other() {
    let sandbox = npm(&[
        ("lib", V1, SERVE),
        ("app", LIB, "import { serve } from 'lib';\nawait serve();"),
        ("web", LIB, "import { today } from 'lib';\ntoday();"),
    ]);
    let (whole, alone) = (report(sandbox.path(), &[]), report(sandbox.path(), &["app"]));
    assert_eq!(findings(&whole), ["app/index.ts:1 sdk-version", "lib/package.json:1 sdk-version"]);
    assert_eq!(package(&whole, "app")["eras"], json!({"server": "legacy"}));
    assert_eq!(package(&whole, "app")["transports"], json!(["stdio"]));
    assert!(package(&whole, "web").is_null());
    assert_eq!(alone["packages"], json!([package(&whole, "app")]));
    assert_eq!(alone["findings"], json!([whole["findings"][0]]));
    assert!(alone["findings"][0]["related"].to_string().contains("lib/package.json"));
}

#[test]
fn rust_and_python_applications_take_their_era_from_a_sibling() {
    let rust = Sandbox::new(&[
        ("lib/Cargo.toml", "package.name = 'shop'\ndependencies.rmcp = '0.8'"),
        (
            "lib/src/lib.rs",
            "use rmcp::{ServerHandler, ServiceExt};\nstruct Shop;\nimpl ServerHandler for Shop {}\n\
            pub async fn run() { Shop.serve(rmcp::transport::stdio()).await; }",
        ),
        ("app/Cargo.toml", "package.name = 'app'\ndependencies.shop.path = '../lib'"),
        ("app/src/main.rs", "async fn main() { shop::run().await; }"),
    ]);
    let python = Sandbox::new(&[
        ("lib/pyproject.toml", "project.name = 'shop'\nproject.dependencies = ['mcp>=1.9,<2']"),
        ("lib/shop/__init__.py", "from mcp.server.fastmcp import FastMCP\nserver = FastMCP('a')"),
        ("app/requirements.txt", "-e ../lib"),
        ("app/main.py", "from shop import server\nserver.run()"),
    ]);
    for (sandbox, finding) in [(rust, "app/src/main.rs:1 sdk-version"), (python, "app/main.py:1 sdk-version")] {
        let report = report(sandbox.path(), &["app"]);
        assert_eq!(package(&report, "app")["eras"], json!({"server": "legacy"}), "{finding}");
        assert_eq!(findings(&report), [finding]);
    }
}

#[test]
fn an_sdk_type_passes_through_a_chain_of_siblings() {
    let sandbox = npm(&[
        ("base", V2, "export * from '@modelcontextprotocol/server';"),
        ("lib", r#""base": "*""#, "export * from 'base';"),
        ("app", LIB, "import { McpServer } from 'lib';\nnew McpServer({}).server.listRoots();"),
    ]);
    for paths in [&[][..], &["app"]] {
        let report = report(sandbox.path(), paths);
        assert!(has(&report, "app/index.ts:2 roots"), "{:?}", findings(&report));
        assert_eq!(package(&report, "app")["sdks"][0]["declared"], "^2.0.0");
    }
}

#[test]
fn a_finding_belongs_to_its_file_and_keeps_the_item_open_for_the_importer() {
    let server = "import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';\nimport { save } from 'lib';\n\
        new McpServer({}).tool('add', { n: 1 }, async (args, extra) => { save(extra.sessionId); });";
    let store = "const carts = new Map();\nexport function save(id) { carts.set(id, 1); }";
    let sandbox = npm(&[("lib", "", store), ("app", &format!("{V1}, {LIB}"), server)]);
    let whole = report(sandbox.path(), &[]);
    let state = whole["findings"].as_array().unwrap().iter().find(|it| it["rule"] == "session-state").unwrap();
    assert_eq!((&state["path"], &state["package"]), (&json!("lib/index.ts"), &json!("typescript:lib")));
    assert_eq!(package(&whole, "lib")["eras"], json!({"server": "legacy"}));
    assert!(!has(&whole, "lib/package.json:1 sdk-version"));

    let alone = report(sandbox.path(), &["app"]);
    assert!(!has(&alone, "lib/index.ts:1 session-state"));
    let items = package(&alone, "app")["checklist"].as_array().unwrap();
    let item = items.iter().find(|item| item["id"] == state["item"]).unwrap();
    assert_eq!(item["status"], "manual");
    assert!(item["evidence"].to_string().contains("lib/index.ts"));
}

#[test]
fn two_users_of_one_library_keep_their_own_sdk_versions() {
    let sandbox = Sandbox::new(&[("lib/pyproject.toml", "project.name = 'lib'"), ("lib/util.py", "def f(): pass")]);
    for (name, range) in [("old", ">=1.9,<2"), ("new", ">=2")] {
        sandbox.write(format!("{name}/requirements.txt"), format!("mcp{range}\n-e ../lib"));
        sandbox.write(format!("{name}/a.py"), "import util\nfrom mcp.server import Server\nServer('a')");
    }
    let outdated = findings(&report(sandbox.path(), &[])).into_iter().filter(|it| it.ends_with("sdk-version"));
    assert_eq!(outdated.collect::<Vec<_>>(), ["old/requirements.txt:1 sdk-version"]);
}

#[test]
fn a_condition_on_the_package_sees_what_it_imports_and_nothing_else() {
    let server = |imports: &str| {
        format!(
            "{imports}\nexport function handle(m) {{ switch (m.method) {{\n\
            case 'initialize': return start();\ncase 'tools/list': return list();\ncase 'tools/call': return call(); }} }}"
        )
    };
    let (plain, full) = (server("import { x } from 'lib';"), server("import { more } from 'lib/more';"));
    let sandbox = npm(&[("lib", "", "export const x = 1;"), ("a", LIB, &plain), ("b", LIB, &plain), ("c", LIB, &full)]);
    sandbox.write("lib/more.ts", "export function more(m) { if (m.method === 'server/discover') return found(); }");
    let lacking = findings(&report(sandbox.path(), &[])).into_iter().filter(|it| it.ends_with("missing-discover"));
    assert_eq!(lacking.map(|it| it[..1].to_owned()).collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn a_sibling_that_cannot_be_read_is_named() {
    let app = format!("{SERVE}import {{ x }} from 'lib';");
    let sandbox = npm(&[("lib", "", &"let x = 1;\n".repeat(500_000)), ("app", &format!("{V1}, {LIB}"), &app)]);
    let warnings = report(sandbox.path(), &["app"])["warnings"].to_string();
    assert!(warnings.contains("it imports lib/index.ts, which was not read"), "{warnings}");
}

/// The least CPU time of three audits, in seconds, as the shell counts it for its children.
#[cfg(unix)]
fn cpu_time(sandbox: &Sandbox) -> f64 {
    let once = |_| {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", r#""$0" check --format json -o report; times"#, env!("CARGO_BIN_EXE_mcp-migration-audit")]);
        let output = String::from_utf8(shell.current_dir(sandbox.path()).output().unwrap().stdout).unwrap();
        let seconds = |time: &str| {
            let (minutes, seconds) = time.trim_end_matches('s').split_once('m').unwrap();
            minutes.parse::<f64>().unwrap() * 60.0 + seconds.replace(',', ".").parse::<f64>().unwrap()
        };
        output.lines().last().unwrap().split_whitespace().map(seconds).sum()
    };
    (0..3).map(once).fold(f64::MAX, f64::min)
}

#[test]
#[cfg(unix)]
fn twenty_servers_on_one_library_cost_at_most_twice_one() {
    let cost = |count: usize| {
        let names: Vec<_> = (0..count).map(|number| format!("app{number}")).collect();
        let (dependencies, app) = (format!("{V1}, {LIB}"), format!("{SERVE}import {{ f0 }} from 'lib'; f0(make());"));
        let index: String = (0..60).map(|file| format!("export * from './m{file}';\n")).collect();
        let mut packages = vec![("lib", "", &*index)];
        packages.extend(names.iter().map(|name| (&**name, &*dependencies, &*app)));
        let sandbox = npm(&packages);
        for file in 0..60 {
            let function = |this| format!("export function f{this}(s) {{ return f{}(s); }}\n", this + 1);
            let functions: String = (file * 100..file * 100 + 100).map(function).collect();
            let next = match file {
                59 => "function f6000(s) { s.server.listRoots(); }".to_owned(),
                _ => format!("import {{ f{} }} from './m{}';", file * 100 + 100, file + 1),
            };
            sandbox.write(format!("lib/m{file}.ts"), format!("{next}\n{functions}"));
        }
        let time = cpu_time(&sandbox);
        let report: Value = serde_json::from_str(&sandbox.read("report")).unwrap();
        assert_eq!(report["warnings"], json!([]));
        assert!(has(&report, "lib/m59.ts:1 roots"));
        assert_eq!(report["packages"].as_array().unwrap().len(), count + 1);
        time
    };
    let (one, twenty) = (cost(1), cost(20));
    assert!(twenty <= 2.0 * one, "one server took {one} s, and twenty {twenty} s");
}
