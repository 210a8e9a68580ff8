//! What a file system can hold besides plain files is named in the report, and the rest is audited.
#![cfg(target_os = "linux")]

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::common::{self, Sandbox, findings, report};
use serde_json::Value;

const CODE: &str = "import mcp\nsend({'method': 'logging/setLevel'})\n";

fn project() -> Sandbox {
    Sandbox::new(&[("src/good.py", CODE)])
}

#[track_caller]
fn assert_names(report: &Value, list: &str, path: &str, cause: &str) {
    assert!(findings(report).contains(&"src/good.py:2 logging-set-level".to_owned()), "{report}");
    let gap = report[list].as_array().unwrap().iter().find(|gap| gap["path"] == path);
    assert!(gap.is_some_and(|gap| gap["reason"].as_str().unwrap().contains(cause)), "{path}: {}", report[list]);
}

#[test]
fn links_pipes_and_devices() {
    let sandbox = project();
    for (name, target) in [("src/up", ".."), ("self.py", "self.py"), ("gone.py", "nothing"), ("zero.py", "/dev/zero")] {
        symlink(target, sandbox.path().join(name)).unwrap();
    }
    let pipes = ["pipe.py", "pyproject.toml", "uv.lock"];
    assert!(Command::new("mkfifo").args(pipes).current_dir(sandbox.path()).status().unwrap().success());
    let whole = report(sandbox.path(), &[]);
    assert_names(&whole, "skipped", "src/up", "loops back");
    for name in ["self.py", "gone.py"] {
        assert_names(&whole, "skipped", name, "leads nowhere");
    }
    for name in pipes.into_iter().chain(["zero.py"]) {
        assert_names(&whole, "skipped", name, "not a regular file");
    }
    assert_names(&report(sandbox.path(), &["src", "pipe.py"]), "skipped", "pipe.py", "not a regular file");
}

#[test]
fn names_that_are_not_utf8() {
    let sandbox = project();
    sandbox.write(OsStr::from_bytes(b"caf\xe9.py"), CODE);
    sandbox.write(OsStr::from_bytes(b"d\xff/a.py"), CODE);
    let report = report(sandbox.path(), &[]);
    assert_names(&report, "skipped", "caf\u{fffd}.py", "not valid UTF-8");
    assert_names(&report, "skipped", "d\u{fffd}", "not valid UTF-8");
}

#[test]
fn files_and_folders_that_cannot_be_read() {
    const NOBODY: u32 = 65_534;
    let sandbox = project();
    sandbox.write(
        "src/http.py",
        "from mcp.server.fastmcp import FastMCP\nFastMCP('a').run(transport='streamable-http')\n",
    );
    ["secret.py", "closed/a.py", "ingress.yaml"].iter().for_each(|name| sandbox.write(name, CODE));
    let set_mode = |name, mode| fs::set_permissions(sandbox.path().join(name), Permissions::from_mode(mode)).unwrap();
    set_mode(".", 0o755);
    ["secret.py", "closed", "ingress.yaml"].into_iter().for_each(|name| set_mode(name, 0));
    // Root reads anything, and another user may not get to the build folder. A copy made by this process could
    // still be open for writing in a child of another test.
    let program = sandbox.path().join("program");
    assert!(
        Command::new("cp").arg(env!("CARGO_BIN_EXE_mcp-migration-audit")).arg(&program).status().unwrap().success()
    );
    let mut command = Command::new(&program);
    if program.metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    let output = command.args(["check", "--format", "json"]).current_dir(sandbox.path()).output().unwrap();
    set_mode("closed", 0o755);
    let report = serde_json::from_slice(&output.stdout).unwrap();
    assert_names(&report, "skipped", "secret.py", "Permission denied");
    assert_names(&report, "skipped", "closed", "Permission denied");
    assert_names(&report, "warnings", "ingress.yaml", "Permission denied");
}

#[test]
fn files_that_come_and_go() {
    let (sandbox, is_done) = (project(), AtomicBool::new(false));
    let runs = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                (0..50).for_each(|number| sandbox.write(format!("churn/{}/m{number}.py", number % 5), CODE));
                fs::remove_dir_all(sandbox.path().join("churn")).unwrap();
            }
        });
        let run = |_| common::command(sandbox.path()).args(["check", "--format", "json"]).output();
        let runs: Vec<_> = (0..10).map(run).collect();
        is_done.store(true, Ordering::Relaxed);
        runs
    });
    for run in runs {
        let report = serde_json::from_slice(&run.unwrap().stdout).unwrap();
        assert!(findings(&report).contains(&"src/good.py:2 logging-set-level".to_owned()));
    }
}

#[test]
fn overlapping_paths_are_audited_once() {
    let sandbox = project();
    symlink("src", sandbox.path().join("alias")).unwrap();
    let overlapping = report(sandbox.path(), &["src/good.py", ".", "src", "./src/../src", "alias", "alias/good.py"]);
    assert_eq!(findings(&overlapping), findings(&report(sandbox.path(), &[])));
}
