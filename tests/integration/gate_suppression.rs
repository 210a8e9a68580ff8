//! Suppression comments, through the real binary.

use crate::common::{Sandbox, findings, report};
use serde_json::Value;

const TYPESCRIPT: &str =
    "import { Server } from '@modelcontextprotocol/sdk/server/index.js';\nconst s = new Server({});\n";
const PYTHON: &str = "from mcp.server.fastmcp import Context, FastMCP\nasync def tool(ctx: Context):\n";
const RUST: &str = "use rmcp::{Peer, RoleServer};\nasync fn tool(peer: Peer<RoleServer>) {\n";

/// `@@` stands for the marker.
fn audit(files: &[(&str, &str)], arguments: &[&str]) -> Value {
    let project = Sandbox::new(&[]);
    files.iter().for_each(|(name, text)| project.write(name, text.replace("@@", "mcp-migration-audit:")));
    report(project.path(), arguments)
}

fn warnings(report: &Value) -> Vec<&str> {
    report["warnings"].as_array().unwrap().iter().map(|warning| warning["reason"].as_str().unwrap()).collect()
}

#[test]
fn a_comment_covers_one_line_or_the_file_in_each_language() {
    for (name, head, call, opener, tail) in [
        ("a.ts", TYPESCRIPT, "s.listRoots();", "//", ""),
        ("a.py", PYTHON, "  await ctx.session.list_roots()", "#", ""),
        ("a.rs", RUST, "peer.list_roots().await;", "//", "}"),
    ] {
        let comment = format!("{opener} @@ ignore[roots] why");
        let code = format!("{head}{call} {comment}\n{comment}\n{call}\n{call}\n{tail}");
        let report = audit(&[(name, &code)], &["--select", "roots"]);
        assert_eq!(findings(&report), [format!("{name}:6 roots")]);
        assert_eq!((&report["suppressed"], warnings(&report)), (&2.into(), vec![]));

        let report = audit(&[(name, &format!("{code}\n{opener} @@ ignore-file[roots]"))], &["--select", "roots"]);
        assert_eq!((&report["suppressed"], findings(&report)), (&3.into(), vec![]));
        let item = &report["packages"][0]["checklist"][4];
        assert_eq!((&item["id"], &item["status"]), (&"2.2".into(), &"manual".into()));
        assert!(item["reason"].as_str().unwrap().starts_with("3 findings are suppressed"));
    }
}

#[test]
fn a_string_suppresses_nothing() {
    for (name, code) in [
        ("a.ts", format!("{TYPESCRIPT}s.listRoots(); f('// @@ ignore[roots]', `${{s}}\n// @@ ignore-file[roots]\n`);")),
        (
            "a.ts",
            format!(
                "{TYPESCRIPT}s.listRoots(); sql`${{s}} // @@ ignore[roots]`;\ntype T = '// @@ ignore-file[roots]';"
            ),
        ),
        (
            "a.py",
            format!(
                "{PYTHON}  '''\n  # @@ ignore-file[roots]\n  '''\n  ctx.session.list_roots(f'{{ctx}} # @@ ignore[roots]')"
            ),
        ),
        ("a.rs", format!("{RUST}peer.list_roots(); let a = r#\"\n// @@ ignore-file[roots]\n\"#; }}")),
        (
            "a.rs",
            format!(
                "{RUST}peer.list_roots(); println!(\"{{peer}} // @@ ignore[roots]\"); format!(\"{{}} // @@ ignore[roots]\", 1); }}"
            ),
        ),
    ] {
        let report = audit(&[(name, &code)], &["--select", "roots"]);
        assert_eq!((findings(&report).len(), warnings(&report)), (1, vec![]), "{code}");
    }
}

#[test]
fn manifests_and_deployment_files_take_comments() {
    let http = "from mcp.server.fastmcp import FastMCP\nFastMCP('a').run(transport='streamable-http')\n";
    let report = audit(
        &[
            ("a/requirements.txt", "mcp==1.9.0  # @@ ignore[sdk-version] next quarter\n"),
            ("a/app.py", http),
            ("b/Cargo.toml", "[package]\nname = 'b'\n[dependencies]\n# @@ ignore[sdk-version]\nrmcp = '0.8'\n"),
            ("b/src/lib.rs", "use rmcp::ServerHandler;"),
            ("nginx.conf", "# @@ ignore[sticky-routing]\nip_hash;\n"),
            ("idle.yaml", "a: 1 # @@ ignore[sticky-routing]\n"),
        ],
        &[],
    );
    assert_eq!((&report["suppressed"], findings(&report)), (&3.into(), vec![]));
    assert_eq!((warnings(&report).len(), &report["warnings"][0]["path"]), (1, &"idle.yaml".into()));
}

#[test]
fn a_comment_that_does_nothing_is_reported() {
    let code =
        format!("{TYPESCRIPT}s.listRoots(); // @@ ignore[roots, ping]\n// @@ ignore[smapling]\nf(); // @@ ignore");
    let files = [("package.json", "{}"), ("a.ts", &code), ("b.ts", TYPESCRIPT)];
    let report = audit(&files, &["--ignore", "roots"]);
    let expected = ["line 3 suppresses nothing for `ping`", "the nearest is `sampling`", "line 5 is malformed"];
    assert_eq!(warnings(&report).len(), expected.len());
    warnings(&report).iter().zip(expected).for_each(|(warning, part)| assert!(warning.contains(part), "{warning}"));
    assert!(warnings(&audit(&files, &["b.ts"])).is_empty());
}
