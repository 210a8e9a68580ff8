//! Starts a server's process, and ends it with all that it started.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::orphans::Orphans;

/// Between SIGTERM and SIGKILL. `docker run` needs the first to stop its container.
const GRACE: Duration = Duration::from_millis(500);
#[cfg(unix)]
const SIGTERM: i32 = 15;

pub struct Program {
    pub name: OsString,
    pub arguments: Vec<OsString>,
}

impl Program {
    pub fn shown(&self) -> String {
        Path::new(&self.name).file_name().unwrap_or(&self.name).to_string_lossy().into_owned()
    }
}

pub struct Process {
    pub child: Box<dyn ChildWrapper>,
    orphans: Orphans,
}

impl Process {
    pub fn start(program: &Program) -> io::Result<Self> {
        // On Windows `npx` is `npx.cmd`, which `Command` does not look for.
        let mut command = Command::new(which::which(&program.name).unwrap_or_else(|_| program.name.clone().into()));
        command.args(&program.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let orphans = Orphans::adopt();
        Ok(Self { child: command.spawn()?, orphans })
    }

    /// That of the process itself, whatever the rest of its group does.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.inner_mut().try_wait().ok().flatten()
    }

    fn wait(&mut self, patience: Duration) {
        let start = Instant::now();
        while self.exit_status().is_none() && start.elapsed() < patience {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        if self.child.signal(SIGTERM).is_ok() {
            self.wait(GRACE);
        }
        let _ = self.child.start_kill();
        self.wait(GRACE);
        self.orphans.kill();
    }
}
