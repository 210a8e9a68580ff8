//! The mock as a process. It reads its description from the current folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::{self, Command, ExitCode};
use std::time::Duration;
use std::{env, thread};

use serde_json::Value;

use super::Fault::*;
use super::flood::MIB;
use super::protocol::Server;
use super::{Journal, Link, Mock, Request};

/// The arguments that make the test binary a server, or a child of one.
pub const SERVE: &str = "--mock-server";
pub const IDLE: &str = "--mock-child";
pub const DESCRIPTION: &str = "mock.json";
/// Every process of the mock holds a shared lock on this file. Unlike a process id, a lock ends with its process.
pub const LOCK: &str = "alive.lock";
/// So that a failed test leaves no process for good.
const LIFETIME: Duration = Duration::from_secs(60);

struct Pipes<'a>(&'a Journal);

impl Pipes<'_> {
    fn receive(&self) -> Option<Request> {
        let line = io::stdin().lines().next()?.ok()?;
        let request = Request { body: serde_json::from_str(&line).unwrap(), ..Request::default() };
        self.0.record(&request);
        Some(request)
    }
}

impl Write for Pipes<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

impl Link for Pipes<'_> {
    fn send(&mut self, text: &str) -> io::Result<()> {
        writeln!(self, "{text}")
    }

    fn ask(&mut self, request: &Value) -> io::Result<Value> {
        self.send(&request.to_string())?;
        Ok(self.receive().ok_or(io::ErrorKind::UnexpectedEof)?.body)
    }
}

fn hold_lock() {
    let lock = File::options().read(true).append(true).create(true).open(LOCK).unwrap();
    lock.lock_shared().unwrap();
    thread::spawn(move || {
        let _lock = lock;
        thread::sleep(LIFETIME);
        process::exit(1);
    });
}

fn ignore_sigterm() {
    ctrlc::set_handler(|| {}).unwrap();
}

fn ready_file(pid: u32) -> String {
    format!("child-{pid}")
}

pub fn idle() -> ExitCode {
    hold_lock();
    ignore_sigterm();
    fs::write(ready_file(process::id()), "").unwrap();
    thread::sleep(LIFETIME);
    ExitCode::FAILURE
}

/// Returns once the child holds its lock.
fn fork(in_own_group: bool) {
    let mut command = Command::new(env::current_exe().unwrap());
    if in_own_group {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
    }
    let pid = command.arg(IDLE).spawn().map(|child| child.id()).unwrap();
    while !Path::new(&ready_file(pid)).exists() {
        thread::sleep(Duration::from_millis(1));
    }
}

pub fn serve() -> ExitCode {
    hold_lock();
    let mock: Mock = serde_json::from_str(&fs::read_to_string(DESCRIPTION).unwrap()).unwrap();
    if mock.has(NeverExits) {
        ignore_sigterm();
    }
    if mock.has(Forks) || mock.has(ForksDaemon) {
        fork(mock.has(ForksDaemon));
    }
    if mock.has(FloodsStderr) {
        // Far more than a pipe holds, so the server gets no further unless it is read.
        eprintln!("{}", "noise\n".repeat(4 * MIB));
    }
    if mock.has(Crashes) {
        eprintln!("{}", if mock.has(Quotes) { &mock.text } else { "Error: SHOP_KEY is not set" });
        return ExitCode::from(3);
    }
    let server = Server::new(mock, Journal::in_folder(Path::new(".")));
    let ending = converse(&server);
    if server.mock.has(NeverExits) {
        thread::sleep(LIFETIME);
    }
    if ending.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn converse(server: &Server) -> io::Result<()> {
    let mut pipes = Pipes(&server.journal);
    let mut is_legacy = server.mock.has(LegacyOnly);
    while let Some(request) = pipes.receive() {
        is_legacy |= request.method() == "initialize";
        if request.method().is_empty() || request.body["id"].is_null() {
            continue;
        }
        let reply = server.answer(&request, !is_legacy, &mut pipes)?;
        if let Some((_, text)) = server.encode(&request, reply) {
            pipes.send(&text)?;
        }
    }
    Ok(())
}
