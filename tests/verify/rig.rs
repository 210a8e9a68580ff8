//! A mock in a folder of its own, and `verify` run against it.

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use serde_json::Value;

use crate::common::{self, Run, Sandbox};
use crate::mock::http::Listener;
use crate::mock::{Fault, Journal, Mock, Request, stdio};

/// No run may take longer. It is below the default `--timeout`, so a run that had to wait for that fails.
const SOON: Duration = Duration::from_secs(25);
/// What a test's token is passed in.
pub const TOKEN_VARIABLE: &str = "SHOP_TOKEN";

/// The transport, and on HTTP the form of the replies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wire {
    Stdio,
    Json,
    Sse,
}

pub const ALL: &[Wire] = &[Wire::Stdio, Wire::Json, Wire::Sse];
pub const HTTP: &[Wire] = &[Wire::Json, Wire::Sse];
pub const STDIO: &[Wire] = &[Wire::Stdio];
pub const JSON: &[Wire] = &[Wire::Json];
pub const SSE: &[Wire] = &[Wire::Sse];

pub struct Rig {
    pub folder: Sandbox,
    pub listener: Option<Listener>,
    /// The last arguments of `verify`, which name the server.
    pub server: Vec<String>,
    pub environment: Vec<(&'static str, String)>,
}

impl Rig {
    pub fn new(wire: Wire, mock: Mock) -> Self {
        let folder = Sandbox::new(&[(stdio::DESCRIPTION, &serde_json::to_string(&mock).unwrap()), (stdio::LOCK, "")]);
        let environment = mock.token.iter().map(|token| (TOKEN_VARIABLE, token.clone())).collect();
        if wire == Wire::Stdio {
            let program = env::current_exe().unwrap().to_str().unwrap().to_owned();
            let server = vec!["--".to_owned(), program, stdio::SERVE.to_owned()];
            return Self { folder, listener: None, server, environment };
        }
        let listener = Listener::start(mock, Journal::in_folder(folder.path()), wire == Wire::Sse);
        let server = vec![format!("http://{}/mcp", listener.address)];
        Self { folder, listener: Some(listener), server, environment }
    }

    pub fn with(wire: Wire, faults: &[Fault]) -> Self {
        Self::new(wire, Mock::with(faults))
    }

    /// `127.0.0.1:PORT`.
    pub fn address(&self) -> String {
        self.listener.as_ref().unwrap().address.to_string()
    }

    pub fn requests(&self) -> Vec<Request> {
        Journal::in_folder(self.folder.path()).requests()
    }

    pub fn requests_for(&self, method: &str) -> Vec<Request> {
        self.requests().into_iter().filter(|request| request.method() == method).collect()
    }

    fn command(&self, options: &[&str]) -> Command {
        let mut command = common::command(self.folder.path());
        for name in ["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"] {
            command.env_remove(name).env_remove(name.to_lowercase());
        }
        command.envs(self.environment.clone()).arg("verify").args(options).args(&self.server);
        command
    }

    /// Its output goes to files, so that it never waits for the test to read.
    pub fn start(&self, options: &[&str]) -> Child {
        let file = |name| File::create(self.folder.path().join(name)).unwrap();
        self.command(options).stdin(Stdio::null()).stdout(file("stdout")).stderr(file("stderr")).spawn().unwrap()
    }

    /// Requires of every run that it ends soon, and leaves no process.
    pub fn finish(&self, mut child: Child) -> Run {
        if !happens_within(SOON, || child.try_wait().unwrap().is_some()) {
            child.kill().unwrap();
            panic!("`verify` did not end within {SOON:?}");
        }
        assert!(happens_within(Duration::from_secs(2), || !self.has_process()), "a process of the server is left");
        let status = child.wait().unwrap().code().expect("killed by a signal");
        Run { status, stdout: self.folder.read("stdout"), stderr: self.folder.read("stderr") }
    }

    pub fn has_process(&self) -> bool {
        let lock = File::open(self.folder.path().join(stdio::LOCK)).unwrap();
        lock.try_lock().map(|()| lock.unlock().unwrap()).is_err()
    }

    pub fn run(&self, options: &[&str]) -> Run {
        self.finish(self.start(options))
    }

    pub fn verify(&self, options: &[&str]) -> Report {
        Report::of(self.run(&[&["--format", "json"], options].concat()))
    }

    pub fn verify_calls(&self, calls: &str, options: &[&str]) -> Report {
        self.folder.write("calls.toml", calls);
        self.verify(&[&["--calls", "calls.toml"], options].concat())
    }
}

pub fn happens_within(patience: Duration, mut has_happened: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !has_happened() {
        if start.elapsed() > patience {
            return false;
        }
        thread::sleep(Duration::from_millis(5));
    }
    true
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Exit status 2, no report, and an error with these words.
#[track_caller]
pub fn assert_refused(run: &Run, words: &str) {
    assert_has(&run.stderr, words);
    assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{}", run.stderr);
}

/// A JSON report, with the exit status.
pub struct Report {
    pub status: i32,
    pub json: Value,
}

impl Report {
    pub fn of(run: Run) -> Self {
        let json = serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("exit {}: {}", run.status, run.stderr));
        Self { status: run.status, json }
    }

    pub fn checks(&self) -> &[Value] {
        self.json["checks"].as_array().unwrap()
    }

    pub fn check(&self, id: &str) -> &Value {
        self.checks().iter().find(|check| check["id"] == id).unwrap_or_else(|| panic!("no check {id}"))
    }

    pub fn ids_with(&self, status: &str) -> Vec<&str> {
        self.checks().iter().filter(|it| it["status"] == status).map(|it| it["id"].as_str().unwrap()).collect()
    }

    /// The outcomes of the calls in the era `legacy` or `modern`.
    pub fn calls(&self, era: &str) -> &[Value] {
        self.json["observed"][era]["calls"].as_array().map_or(&[], Vec::as_slice)
    }

    #[track_caller]
    pub fn assert(&self, id: &str, status: &str, words: &str) {
        let check = self.check(id);
        assert_eq!(check["status"], status, "{check:#}");
        assert_has(check["detail"].as_str().unwrap(), words);
    }

    /// These checks failed and no others, and the exit status agrees.
    #[track_caller]
    pub fn assert_failures(&self, ids: &[&str]) {
        let failed: Vec<_> = self.checks().iter().filter(|check| check["status"] == "fail").collect();
        let (mut found, mut wanted) = (self.ids_with("fail"), ids.to_vec());
        found.sort_unstable();
        wanted.sort_unstable();
        assert_eq!(found, wanted, "{failed:#?}");
        assert_eq!(self.status, i32::from(!ids.is_empty()));
    }
}
