//! Which files count as production code.

use crate::common::{Sandbox, findings, report};

const PY_SERVER: &str = "from mcp.server.mcpserver import MCPServer\napp = MCPServer('shop')\napp.run()\n";
const PY_PING: &str =
    "from mcp import ClientSession\nasync def check(session: ClientSession):\n    await session.send_ping()\n";
const PY_SCRIPT: &str = "from mcp import ClientSession\nasync def check(session: ClientSession):\n    await session.send_ping()\nrun(check)\n";
const TS_SERVER: &str =
    "import { McpServer } from '@modelcontextprotocol/server';\nnew McpServer({ name: 'shop', version: '1' });\n";
const TS_PING: &str =
    "import { Client } from '@modelcontextprotocol/sdk/client/index.js';\nawait new Client({}).ping();\n";
const RS_PING: &str = "fn main() { send(json!({\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"ping\"})); send(json!({\"jsonrpc\": \"2.0\", \"method\": \"tools/list\"})); }";
const CARGO: &str = "[package]\nname = 'shop'\n";

/// The files in which a ping is reported.
fn audited(files: &[(&str, &str)], arguments: &[&str]) -> Vec<String> {
    let found = findings(&report(Sandbox::new(files).path(), arguments));
    found.iter().filter(|line| line.ends_with(" ping")).map(|line| line.split(':').next().unwrap().to_owned()).collect()
}

/// The last file has a ping.
fn assert_counts(counts: bool, projects: &[&[(&str, &str)]]) {
    for files in projects {
        let last = files.last().unwrap().0;
        assert_eq!(audited(files, &[]).iter().any(|path| path == last), counts, "{files:?}");
    }
}

#[test]
fn what_production_code_imports_is_production_code() {
    assert_counts(
        true,
        &[
            &[("a.py", "from fixtures import b"), ("fixtures/b.py", "from . import c"), ("fixtures/c.py", PY_PING)],
            &[("src/a.ts", "import './examples/b.js';"), ("src/examples/b.ts", TS_PING)],
            &[("a.ts", "import './vendor/b.js';"), ("vendor/b.js", TS_PING)],
            &[
                ("Cargo.toml", CARGO),
                ("src/lib.rs", "#[cfg(test)]\nmod tests;\npub mod testing;"),
                ("src/testing/mod.rs", RS_PING),
            ],
        ],
    );
    assert_counts(
        false,
        &[
            &[("a.ts", "// import './tests/b.js';"), ("tests/b.ts", TS_PING)],
            &[("vitest.setup.ts", "import './tests/b.js';"), ("tests/b.ts", TS_PING)],
            &[("a.ts", ""), ("vendor/b.js", TS_PING)],
            &[("Cargo.toml", CARGO), ("src/lib.rs", "#[cfg(test)]\nmod tests;"), ("src/tests.rs", RS_PING)],
        ],
    );
}

#[test]
fn a_module_that_is_loaded_by_a_literal_name_is_imported() {
    for (counts, code) in [
        (true, "importlib.import_module('shop.examples.b')"),
        (true, "from importlib import import_module\nimport_module('.examples.b', __package__)"),
        (true, "importlib.import_module('.b', package='shop.examples')"),
        (true, "__import__('shop.examples.b')"),
        (false, "# importlib.import_module('shop.examples.b')"),
        (false, "print('shop.examples.b')"),
    ] {
        assert_counts(counts, &[&[("shop/a.py", code), ("shop/examples/b.py", PY_PING)]]);
    }
}

#[test]
fn an_entry_point_is_production_code() {
    assert_counts(
        true,
        &[
            &[("package.json", r#"{"bin": {"a": "dist/examples/a.js"}}"#), ("src/examples/a.ts", TS_PING)],
            &[("package.json", r#"{"scripts": {"start": "tsx watch e2e/a.ts"}}"#), ("e2e/a.ts", TS_PING)],
            &[("pyproject.toml", "[project.scripts]\na = 'shop.self_test:main'"), ("src/shop/self_test.py", PY_PING)],
            &[("Dockerfile", r#"CMD ["python", "-m", "examples.a"]"#), ("examples/a.py", PY_PING)],
            &[("Cargo.toml", "[package]\nname = 'a'\n[[bin]]\npath = 'examples/a.rs'"), ("examples/a.rs", RS_PING)],
        ],
    );
    assert_counts(
        false,
        &[
            &[("a.ts", ""), ("examples/a/package.json", r#"{"main": "a.js"}"#), ("examples/a/a.js", TS_PING)],
            &[("a.ts", ""), ("package.json", r#"{"scripts": {"test": "tsx e2e/a.ts"}}"#), ("e2e/a.ts", TS_PING)],
        ],
    );
}

#[test]
fn a_launch_file_may_be_written_in_any_of_the_usual_ways() {
    let indented = "{\r\n  \"args\": [\r\n    \"-m\",\r\n    \"examples.café\"\r\n  ]\r\n}";
    for file in [
        ("dockerfile", "from python\n  cmd python examples/café.py"),
        ("Dockerfile", "\u{feff}CMD python \\\r\n  # The server.\r\n  -m \\\r\n  examples.café\r\n"),
        ("Dockerfile", "ENTRYPOINT [\"python\", \"-m\"]\nCMD [\"examples.café\"]"),
        ("MCP.JSON", indented),
        ("mcp.json", r#"{"args": [".\\examples\\café.py"]}"#),
        ("smithery.yaml", "args:\n  - -m\n  - examples.café\n"),
    ] {
        assert_counts(true, &[&[file, ("a.py", ""), ("examples/café.py", PY_PING)]]);
    }
    for text in ["RUN python examples/a.py", "# CMD python examples/a.py", "HEALTHCHECK \\\n  CMD python examples/a.py"]
    {
        assert_counts(false, &[&[("Dockerfile", text), ("a.py", ""), ("examples/a.py", PY_PING)]]);
    }
}

#[test]
fn build_output_counts_only_without_its_source() {
    let manifest = ("package.json", r#"{"main": "dist/index.js"}"#);
    assert_counts(
        true,
        &[
            &[manifest, (".gitignore", "dist"), ("dist/index.js", ""), ("dist/tools/a.js", TS_PING)],
            &[("cli.js", "require('./build/a');"), ("build/a.js", TS_PING)],
        ],
    );
    assert_counts(false, &[&[manifest, ("src/main.ts", ""), ("dist/index.js", TS_PING)]]);
}

#[test]
fn a_script_without_an_extension_is_audited_by_its_shebang() {
    let (python, node) =
        (format!("#!/usr/bin/python3.12\r\n{PY_PING}"), format!("#!/usr/bin/env -S node --no-warnings\n{TS_PING}"));
    assert_counts(true, &[&[("bin/check", &python)], &[("check", &node)]]);
    assert_counts(false, &[&[("a.py", ""), ("NOTES", PY_PING)]]);
}

#[test]
fn a_script_beside_the_product_is_tooling() {
    let npm = ("package.json", r#"{"bin": "src/a.ts", "scripts": {"smoke": "node scripts/b.mjs"}}"#);
    let projects: &[&[(&str, &str)]] = &[
        &[("shop/a.py", PY_SERVER), ("scripts/b.py", PY_SCRIPT)],
        &[("shop/a.py", PY_SERVER), ("smoke.py", PY_SCRIPT)],
        &[("shop/a.py", PY_SERVER), ("scripts/b.py", "import c\nc.check()"), ("scripts/c.py", PY_PING)],
        &[npm, ("src/a.ts", TS_SERVER), ("scripts/b.mjs", TS_PING)],
        &[("web/package.json", "{}"), ("web/a.ts", TS_SERVER), ("tools/b.py", PY_SCRIPT)],
    ];
    assert_counts(false, projects);
    for files in projects {
        let script = files.last().unwrap().0;
        assert_eq!(audited(files, &["--include-tests"]), [script]);
        assert_eq!(audited(files, &[script]), [script]);
    }
    let report = report(Sandbox::new(projects[0]).path(), &[]);
    assert_eq!(report["test_files_left_out"], 1);
    assert!(report["packages"][0]["eras"].get("client").is_none());
}

#[test]
fn beside_an_entry_point_a_script_in_any_folder_is_tooling_unless_something_ships_it() {
    let manifest = "[project.scripts]\nshop = 'shop.a:main'\n";
    let (pyproject, server) = (("pyproject.toml", manifest), ("shop/a.py", PY_SERVER));
    let text = format!("{PY_PING}if __name__ == '__main__':\n    run(check)\n");
    let script = ("ops/sync.py", &*text);
    let (npm, ts_server) = (("package.json", r#"{"bin": "dist/a.js"}"#), ("src/a.ts", TS_SERVER));
    assert_counts(
        false,
        &[
            &[pyproject, server, script],
            &[pyproject, server, (".github/workflows/a.yml", "run: python ops/sync.py"), script],
            &[npm, ts_server, ("deploy/verify.mjs", TS_PING)],
        ],
    );
    let listed = format!("{manifest}[tool.setuptools]\npackages = ['shop', 'ops']");
    assert_counts(
        true,
        &[
            &[server, script],
            &[pyproject, ("shop/a.py", ""), script],
            &[pyproject, server, ("shop/sync.py", &text)],
            &[pyproject, server, ("ops/__init__.py", ""), script],
            &[pyproject, server, ("ops/sync.py", &format!("{text}{PY_SERVER}"))],
            &[pyproject, server, ("pages/chat.py", PY_SCRIPT)],
            &[("pyproject.toml", &listed), server, script],
            &[pyproject, server, ("shop/b.py", "from ops import sync"), script],
            &[pyproject, server, ("shop/b.py", "spawn(['python', '-m', 'ops.sync'])"), script],
            &[pyproject, server, ("compose.yaml", "command: python -m ops.sync"), script],
            &[pyproject, server, ("ops/Dockerfile", "CMD python sync.py"), script],
            &[pyproject, server, ("Dockerfile.worker", "CMD python ops/sync.py"), script],
            &[npm, ts_server, ("public/chat.js", TS_PING)],
        ],
    );
}

#[test]
fn tooling_is_a_lead_while_its_package_is_legacy() {
    let legacy = "from mcp.server.fastmcp import FastMCP\nFastMCP('shop').run()\n";
    for (requirement, server, is_lead) in [("mcp==1.20.0", legacy, true), ("mcp==2.4.0", PY_SERVER, false)] {
        let project = Sandbox::new(&[("requirements.txt", requirement), ("a.py", server), ("scripts/b.py", PY_SCRIPT)]);
        let report = report(project.path(), &[]);
        let item = report["packages"][0]["checklist"].as_array().unwrap().iter().find(|it| it["id"] == "3.4").unwrap();
        assert_eq!([item["status"] == "manual", item["evidence"][0]["path"] == "scripts/b.py"], [is_lead; 2]);
    }
}

#[test]
fn a_product_is_no_tooling_wherever_it_lies() {
    let server = ("shop/a.py", PY_SERVER);
    let (second_server, plugin) = (format!("{PY_PING}{PY_SERVER}"), format!("import '../a.js';\n{TS_PING}"));
    assert_counts(
        true,
        &[
            &[("scripts/b.py", PY_SCRIPT)],
            &[("package.json", r#"{"bin": "a.ts"}"#), ("a.ts", ""), ("scripts/b.ts", TS_PING)],
            &[server, ("scripts/b.py", &second_server)],
            &[server, ("client.py", PY_SCRIPT)],
            &[server, ("bin/ask.py", PY_SCRIPT)],
            &[server, ("main.py", "import validate"), ("validate.py", PY_SCRIPT)],
            &[server, ("tools/b.py", PY_PING)],
            &[("a.ts", TS_SERVER), ("tools/b.ts", &plugin)],
            &[server, ("shop/run.py", "spawn(['python', 'scripts/b.py'])"), ("scripts/b.py", PY_SCRIPT)],
            &[server, ("shop/run.py", r"spawn(['python', r'scripts\b.py'])"), ("scripts/b.py", PY_SCRIPT)],
            &[server, ("pyproject.toml", "[project.scripts]\nb = 'scripts.b:check'"), ("scripts/b.py", PY_SCRIPT)],
            &[("package.json", r#"{"files": ["scripts"]}"#), ("a.ts", TS_SERVER), ("scripts/b.ts", TS_PING)],
        ],
    );
}

#[test]
fn naming_mcp_source_brings_in_the_findings_on_its_manifest() {
    let manifest = r#"{"dependencies": {"@modelcontextprotocol/sdk": "^1.20.0"}}"#;
    let project = Sandbox::new(&[("package.json", manifest), ("src/a.ts", TS_PING), ("other/b.ts", "")]);
    assert!(findings(&report(project.path(), &["src"])).contains(&"package.json:1 sdk-version".to_owned()));
    assert_eq!(findings(&report(project.path(), &["other"])), [""; 0]);
}
