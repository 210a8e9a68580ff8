//! Ends the processes that a server started outside its process group, as a daemon does with `setsid`.
//!
//! Linux hands them to us once their parents are gone. On Windows the job object holds them, and other systems offer
//! no way to find them.

#[cfg(target_os = "linux")]
pub use linux::Orphans;

#[cfg(not(target_os = "linux"))]
pub struct Orphans;

#[cfg(not(target_os = "linux"))]
impl Orphans {
    pub fn adopt() -> Self {
        Self
    }

    pub fn kill(&self) {}
}

#[cfg(target_os = "linux")]
mod linux {
    use std::time::{Duration, Instant};
    use std::{fs, thread};

    use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, set_child_subreaper, waitpid};

    const PATIENCE: Duration = Duration::from_secs(2);

    pub struct Orphans {
        /// Children that are not the server's, as the `tee` of `verify > >(tee log)`.
        inherited: Vec<Pid>,
    }

    impl Orphans {
        /// Comes before the server is started.
        pub fn adopt() -> Self {
            let _ = set_child_subreaper(Some(getpid()));
            Self { inherited: children() }
        }

        /// Each round brings the next generation.
        pub fn kill(&self) {
            let start = Instant::now();
            while start.elapsed() < PATIENCE {
                let mut orphans = children();
                // `waitpid` fails for what is not our child, should /proc belong to another namespace.
                orphans.retain(|pid| !self.inherited.contains(pid));
                let states =
                    orphans.into_iter().filter_map(|pid| Some((pid, waitpid(Some(pid), WaitOptions::NOHANG).ok()?)));
                let states: Vec<_> = states.collect();
                if states.is_empty() {
                    return;
                }
                for (pid, _) in states.into_iter().filter(|(_, ended)| ended.is_none()) {
                    let _ = kill_process(pid, Signal::KILL);
                }
                thread::sleep(Duration::from_millis(1));
            }
        }
    }

    /// A line of `/proc/PID/stat` is `PID (NAME) STATE PARENT ...`, and the name may hold anything.
    fn children() -> Vec<Pid> {
        let own = std::process::id().to_string();
        let child = |entry: fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let stat = fs::read(entry.path().join("stat")).ok()?;
            let is_ours = String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)? == own;
            is_ours.then_some(pid)
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
    }
}
