//! `fix` loses nothing of a file, and its diff is one that Git applies.

use std::fs;
use std::process::Command;

use crate::common::{Sandbox, run};

const BEFORE: &str = "from mcp.server.mcpserver import Context, MCPServer
app = MCPServer('é')
async def f(ctx: Context):
    await ctx.session.send_tool_list_changed()";
const ADDED: &str = "\n    await ctx.notify_tools_changed()";

fn git(project: &Sandbox, folder: &str, arguments: &[&str]) {
    let mut command = Command::new("git");
    command.current_dir(project.path().join(folder)).args(["-c", "core.autocrlf=false"]).args(arguments);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_diff_and_write_agree_on_every_form_of_file() {
    let forms: [fn(String) -> String; 4] = [
        |text| text,
        |text| (text + "\n").replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}\n"),
        |text| text.replace("'é')", "'é')  # \u{1b}[2J ##[a] \r"),
    ];
    let odd = if cfg!(unix) { "a \"b\\\t\n.py" } else { "a b.py" };
    let files = || ["plain.py", "with space.py", "é.py", odd].into_iter().zip(forms);
    for writes in [false, true] {
        let project = Sandbox::new(&[]);
        files().for_each(|(name, form)| project.write(format!("app/{name}"), form(BEFORE.to_owned())));
        let folder = project.path().join("app");
        let done = run(&folder, if writes { &["fix", "--write"] } else { &["fix"] });
        assert!(done.status == 0 && done.stderr.contains(" 4 findings in 4 files."), "{}", done.stderr);
        if !writes {
            assert_eq!(project.read("app/plain.py"), BEFORE);
            project.write("patch", &done.stdout);
            git(&project, ".", &["init", "--quiet"]);
            git(&project, "app", &["apply", "../patch"]);
        }
        for (name, form) in files() {
            assert_eq!(project.read(&format!("app/{name}")), form([BEFORE, ADDED].concat()), "{name}");
        }
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 4);
        let again = run(&folder, &["fix"]);
        assert_eq!((&*again.stdout, &*again.stderr), ("", "Nothing to fix.\n"));
    }
}

#[test]
fn a_file_that_is_not_utf8_is_left_and_named() {
    let latin = [b"# caf\xe9\n", BEFORE.as_bytes()].concat();
    let wide: Vec<_> = format!("\u{feff}{BEFORE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [latin, wide] {
        let project = Sandbox::new(&[]);
        project.write("app.py", &bytes);
        let done = run(project.path(), &["fix", "--write"]);
        assert!(done.stderr.contains("left app.py alone: it is not valid UTF-8"), "{}", done.stderr);
        assert!(done.stderr.ends_with("Nothing to fix. 1 finding needs a person: `check` shows it.\n"));
        assert_eq!(fs::read(project.path().join("app.py")).unwrap(), bytes);
    }
}

#[test]
fn a_file_that_was_not_asked_for_is_left_and_named() {
    let server = "import { createMcpHandler } from '@modelcontextprotocol/server';
        import { ALL } from './all';
        createMcpHandler(make);
        cors({ allowedHeaders: ALL });";
    let list = "export const ALL = ['Accept'];";
    let project = Sandbox::new(&[("package.json", "{}"), ("app.ts", server), ("all.ts", list)]);
    let done = run(project.path(), &["fix", "--write", "app.ts"]);
    assert!(done.stderr.contains("left all.ts alone: it is outside the audited paths"), "{}", done.stderr);
    assert_eq!(project.read("all.ts"), list);
    run(project.path(), &["fix", "--write"]);
    assert!(project.read("all.ts").contains("'Mcp-Name'"));
}

#[test]
fn a_missing_path_is_an_error() {
    assert_eq!(run(Sandbox::new(&[]).path(), &["fix", "missing"]).status, 2);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn keeps_the_mode() {
        let project = Sandbox::new(&[("app.py", BEFORE)]);
        let file = project.path().join("app.py");
        fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
        run(project.path(), &["fix", "--write"]);
        assert!(project.read("app.py").ends_with(ADDED));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    }

    #[test]
    fn follows_a_link_only_within_the_audited_paths() {
        let project = Sandbox::new(&[("real.txt", BEFORE), ("app/empty.py", "")]);
        let link = project.path().join("app/link.py");
        symlink("../real.txt", &link).unwrap();
        for path in ["app", "app/link.py"] {
            let done = run(project.path(), &["fix", "--write", path]);
            assert!(done.stderr.contains("left app/link.py alone: a link leads out"), "{}", done.stderr);
            assert_eq!(project.read("real.txt"), BEFORE);
        }
        assert!(run(project.path(), &["fix"]).stdout.starts_with("--- a/real.txt\n"));
        run(project.path(), &["fix", "--write"]);
        assert!(link.is_symlink() && project.read("real.txt").ends_with(ADDED));
    }
}
