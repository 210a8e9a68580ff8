//! The command line: exit status, colour, and where reports go.

use std::process::Stdio;

use crate::common::{self, Sandbox, command, run};

fn server(statement: &str) -> Sandbox {
    let source = format!(
        "from mcp.server.mcpserver import Context, MCPServer\nmcp = MCPServer('a')\n\
         @mcp.tool()\nasync def tool(ctx: Context):\n    {statement}\nmcp.run()\n"
    );
    Sandbox::new(&[("requirements.txt", "mcp>=2.2,<3\n"), ("server.py", &source)])
}

fn breaking() -> Sandbox {
    server("await ctx.session.send_ping()")
}

#[test]
fn the_status_follows_the_worst_finding_and_fail_on() {
    let statuses = |project: Sandbox| {
        [&[][..], &["--fail-on", "deprecated"], &["--fail-on", "never"]]
            .map(|flags| run(project.path(), &[&["check"], flags].concat()).status)
    };
    assert_eq!(statuses(breaking()), [1, 1, 0]);
    assert_eq!(statuses(server("await ctx.info('a')")), [0, 1, 0]);
    assert_eq!(statuses(server("pass")), [0, 0, 0]);
}

#[test]
fn source_without_mcp_passes_in_every_format() {
    let project = Sandbox::new(&[("a.py", "print(1)\n")]);
    assert_eq!(run(project.path(), &["check"]).stdout, "No MCP code found; 1 file read.\n");
    assert_eq!(run(project.path(), &["check", "--format", "gitlab"]).stdout, "[]\n");
    for (command, formats) in common::FORMATS {
        for format in formats {
            let done = run(project.path(), &[command, "--format", format]);
            assert!(done.status == 0 && !done.stdout.is_empty(), "{command} {format}: {}", done.stderr);
        }
    }
}

#[test]
fn what_cannot_be_done_is_status_2_with_a_reason() {
    let project = Sandbox::new(&[("notes.txt", "")]);
    for (arguments, reason) in [
        ("check absent", "absent"),
        ("inventory absent", "absent"),
        ("check", "found no Rust, TypeScript, JavaScript or Python source"),
        ("check --format csv", "possible values"),
        ("inventory --report sarif=a", "the formats are text, markdown, json, csv, html"),
        ("check --report json", "give a format and a file"),
        ("check --report json=-", "two reports would go to standard output"),
        ("check --output a --report json=./a", "two reports would go to ./a"),
        ("explain smapling", "The nearest is `sampling`"),
    ] {
        let done = run(project.path(), &arguments.split(' ').collect::<Vec<_>>());
        assert!(
            done.status == 2 && done.stdout.is_empty() && done.stderr.contains(reason),
            "{arguments}: {}",
            done.stderr
        );
    }
}

#[test]
fn colour_follows_the_flag_then_the_environment() {
    let project = breaking();
    let is_coloured = |when: &str, variables: &[&str]| {
        let mut check = command(project.path());
        check.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1"))).args(["check", "--color", when]);
        check.output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured("auto", &[]));
    assert!(is_coloured("auto", &["CLICOLOR_FORCE"]));
    assert!(!is_coloured("auto", &["CLICOLOR_FORCE", "NO_COLOR"]));
    assert!(is_coloured("always", &["NO_COLOR"]));
    assert!(!is_coloured("never", &["CLICOLOR_FORCE"]));
}

#[test]
fn one_run_writes_several_reports() {
    let project = breaking();
    let done = run(project.path(), &["check", "--report", "sarif=a=b.sarif", "--report", "markdown=plan.md"]);
    assert_eq!((done.status, &*done.stderr), (1, ""));
    for (format, written) in
        [("text", done.stdout), ("sarif", project.read("a=b.sarif")), ("markdown", project.read("plan.md"))]
    {
        assert_eq!(written, run(project.path(), &["check", "--format", format]).stdout);
    }
}

#[test]
fn a_report_that_cannot_be_written_does_not_cost_the_others() {
    let project = breaking();
    let done = run(project.path(), &["check", "--report", "json=absent/a.json", "--report", "markdown=plan.md"]);
    assert!(done.status == 2 && done.stderr.contains("absent/a.json") && done.stderr.contains("--report"));
    assert!(project.read("plan.md").contains("ping"));
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_usual_status() {
    let project = breaking();
    for (arguments, status) in [("check", 1), ("inventory", 0), ("rules", 0), ("completions bash", 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let done = command(project.path()).args(arguments.split(' ')).stdout(Stdio::from(writer)).output().unwrap();
        assert_eq!((done.status.code(), &*done.stderr), (Some(status), &b""[..]), "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn running_out_of_room_keeps_the_old_report_and_leaves_no_draft() {
    let project = breaking();
    project.write("out/report.json", "old");
    // A limit on file size fails the write midway, as a full disk does.
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" check --format json --output out/report.json"#;
    let arguments = ["-c", script, env!("CARGO_BIN_EXE_mcp-migration-audit")];
    let done = std::process::Command::new("sh").args(arguments).current_dir(project.path()).output().unwrap();
    let error = String::from_utf8(done.stderr).unwrap();
    assert!(done.status.code() == Some(2) && error.contains("out/report.json") && error.contains("Free some space"));
    assert_eq!(project.read("out/report.json"), "old");
    assert_eq!(project.path().join("out").read_dir().unwrap().count(), 1);
}

#[test]
fn completions_know_the_commands_and_the_rules() {
    let here = Sandbox::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(run(here.path(), &["completions", shell]).stdout.contains("inventory"), "{shell}");
    }
    assert!(run(here.path(), &["completions", "bash"]).stdout.contains("session-state"));
}

#[test]
fn every_listed_rule_is_explained() {
    let here = Sandbox::new(&[]);
    let list = run(here.path(), &["rules"]).stdout;
    let rules =
        list.lines().filter(|line| line.strip_prefix("  ").is_some_and(|row| row.starts_with(char::is_numeric)));
    let ids: Vec<_> = rules.filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert!(ids.contains(&"ping"));
    for id in ids {
        assert!(run(here.path(), &["explain", id]).stdout.contains("Specification: https://"), "{id}");
    }
}

#[test]
fn a_bundle_that_hides_the_only_mcp_code_is_named() {
    let project = common::Sandbox::new(&[
        ("package.json", r#"{ "dependencies": { "@modelcontextprotocol/sdk": "^1.25.0" } }"#),
        ("index.mjs", "var __defProp = Object.defineProperty;\nimport '@modelcontextprotocol/sdk/server/index.js';"),
        ("version.js", "export const version = 1;"),
    ]);
    assert!(common::run(project.path(), &["check"]).stderr.contains("index.mjs: it is a bundle or generated"));
}
