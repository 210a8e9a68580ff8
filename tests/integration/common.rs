//! Runs the real binary on fixtures and on throw-away projects.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

pub fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-migration-audit"));
    command.current_dir(folder).env("NO_COLOR", "1").env_remove("COLUMNS").env_remove("CLICOLOR_FORCE");
    command
}

pub fn run(folder: &Path, arguments: &[&str]) -> Run {
    let output = command(folder).args(arguments).output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Run {
        status: output.status.code().expect("killed by a signal"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// The JSON report of `check`, with these further arguments.
pub fn report(folder: &Path, arguments: &[&str]) -> Value {
    let done = run(folder, &[&["check", "--format", "json"], arguments].concat());
    serde_json::from_str(&done.stdout).unwrap_or_else(|_| panic!("exit {}: {}", done.status, done.stderr))
}

/// Each finding as `path:line rule`.
pub fn findings(report: &Value) -> Vec<String> {
    let line = |found: &Value| {
        format!("{}:{} {}", found["path"].as_str().unwrap(), found["line"], found["rule"].as_str().unwrap())
    };
    report["findings"].as_array().unwrap().iter().map(line).collect()
}

/// A project in a temporary folder.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::Builder::new().prefix("audit").tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn copy_of(folder: &Path) -> Self {
        let sandbox = Self::new(&[]);
        for file in WalkDir::new(folder).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
            sandbox.write(file.path().strip_prefix(folder).unwrap(), fs::read(file.path()).unwrap());
        }
        sandbox
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }
}

/// Each command that reports, with its formats.
pub const FORMATS: [(&str, &[&str]); 2] = [
    ("check", &["text", "concise", "markdown", "json", "sarif", "github", "gitlab", "html"]),
    ("inventory", &["text", "markdown", "json", "csv", "html"]),
];
