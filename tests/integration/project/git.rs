//! Tracked files, submodules and sparse checkouts, in repositories that Git itself has made.

use std::process::Command;

use super::gaps::gaps_of;
use crate::common::{Sandbox, findings, report, run};

const CLIENT: &str =
    "from mcp import ClientSession\nasync def check(session: ClientSession):\n    await session.send_ping()\n";

fn git(project: &Sandbox, line: &str) {
    let mut command = Command::new("git");
    // A commit hook that runs the tests would otherwise point Git at its own repository.
    command.env_clear().envs(std::env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("GIT_")));
    command.args(
        "-c user.name=a -c user.email=a@example.com -c commit.gpgsign=false -c protocol.file.allow=always".split(' '),
    );
    let output = command.args(line.split(' ')).current_dir(project.path()).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}

fn committed(files: &[(&str, &str)], init: &str) -> Sandbox {
    let project = Sandbox::new(files);
    for line in [init, "add --force .", "commit --message=first"] {
        git(&project, line);
    }
    project
}

fn pings(project: &Sandbox, arguments: &[&str]) -> Vec<String> {
    findings(&report(project.path(), arguments)).into_iter().filter(|line| line.ends_with(" ping")).collect()
}

#[test]
fn a_tracked_file_is_audited_though_it_is_ignored() {
    let files = [(".gitignore", "lib/\n"), ("a.py", ""), ("lib/café.py", CLIENT), ("lib/node_modules/b.py", CLIENT)];
    for (init, change) in [
        ("init", "status"),
        ("init", "update-index --index-version 4"),
        ("init", "update-index --split-index"),
        ("init", "update-index --skip-worktree a.py"),
        ("init --object-format=sha256", "status"),
    ] {
        let project = committed(&files, init);
        git(&project, change);
        project.write("lib/untracked.py", CLIENT);
        assert_eq!(pings(&project, &[]), ["lib/café.py:3 ping"], "{init}; {change}");
        assert_eq!(gaps_of(&project, &[]), [""; 0], "{init}; {change}");
        assert_eq!(pings(&project, &["--exclude", "lib"]), [""; 0]);
    }
}

#[test]
fn a_damaged_index_is_a_gap() {
    let project = committed(&[("a.py", "")], "init");
    let whole = std::fs::read(project.path().join(".git/index")).unwrap();
    for length in [0, 11, 40, 76] {
        project.write(".git/index", &whole[..length]);
        assert_eq!(gaps_of(&project, &[]), ["partly-read .git"]);
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_a_gap() {
    let files = [("web/a.py", ""), ("api/b.py", CLIENT), ("api/c/d.py", ""), ("tests/e.py", "")];
    for option in ["--no-sparse-index", "--sparse-index"] {
        let project = committed(&files, "init");
        git(&project, &format!("sparse-checkout set --cone {option} web"));
        assert_eq!(gaps_of(&project, &[]), ["not-checked-out api"], "{option}");
        assert_eq!(gaps_of(&project, &["web"]), [""; 0], "{option}");
    }
}

#[test]
fn a_submodule_is_reported_from_the_outer_repository_or_named_as_absent() {
    let inner = committed(&[("a.py", CLIENT), ("requirements.txt", "mcp==1.20.0")], "init");
    let outer = committed(&[("z/b.py", ""), ("z/requirements.txt", "")], "init");
    git(&outer, &format!("submodule add {} libs/inner", inner.path().display()));
    for (folder, path) in [("", "."), ("", "libs/inner"), ("libs/inner", ".")] {
        let output = run(&outer.path().join(folder), &["check", path, "--format", "gitlab"]).stdout;
        assert!(output.contains(r#""path": "libs/inner/a.py""#), "{output}");
    }
    assert_eq!(gaps_of(&outer, &[]), [""; 0]);
    git(&outer, "submodule deinit --force libs/inner");
    assert_eq!(gaps_of(&outer, &[]), ["not-checked-out libs/inner"]);
    assert_eq!(gaps_of(&outer, &["--exclude", "libs"]), [""; 0]);
}
