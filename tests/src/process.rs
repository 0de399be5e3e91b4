//! Child processes that do not outlive their test.

use std::{
    fs,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::eventually;

/// A running program. Dropping it ends it.
#[derive(Debug)]
#[must_use = "dropping a process ends it"]
pub struct Process {
    pub(crate) child: Child,
    log: PathBuf,
}

impl Process {
    pub(crate) fn spawn(command: &mut Command, log: PathBuf) -> Self {
        match command.spawn() {
            Ok(child) => Self { child, log },
            Err(error) => panic!(
                "cannot start {}: {error}. scripts/test installs what tests need.",
                command.get_program().display()
            ),
        }
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// What it has printed so far.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// Sends it a signal, unless it has exited.
    pub fn signal(&mut self, signal: Signal) {
        if self.status().is_none() {
            // It may exit at any moment, which is no failure.
            let _ = kill_process(Pid::from_child(&self.child), signal);
        }
    }

    /// How it exited, if it has.
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    /// Waits for it to exit.
    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually("a process to exit", || self.status())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if thread::panicking() && !self.output().is_empty() {
            eprintln!("--- {}\n{}", self.log.display(), self.output());
        }
        // SIGTERM comes first, so that servers remove their sockets and end their own children.
        self.signal(Signal::TERM);
        self.signal(Signal::CONT);
        let asked = Instant::now();
        while self.status().is_none() && asked.elapsed() < Duration::from_secs(2) {
            thread::sleep(Duration::from_millis(2));
        }
        self.signal(Signal::KILL);
        let _ = self.child.wait();
    }
}

/// A process group that ends when it is dropped, and also when the test itself is killed.
#[derive(Debug)]
pub(crate) struct Group {
    /// Waits for the end of a pipe that only this process holds.
    leader: Child,
}

impl Group {
    pub(crate) fn new() -> Self {
        let script = "trap '' TERM HUP; read -r _; kill -TERM 0; sleep 2; kill -KILL 0";
        let mut sh = Command::new("sh");
        sh.args(["-c", script]).process_group(0);
        sh.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Self { leader: sh.spawn().expect("sh runs") }
    }

    pub(crate) fn adopt(&self, command: &mut Command) {
        command.process_group(self.leader.id().cast_signed());
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        let _ = self.leader.wait();
    }
}

/// Whether `pid` exists and is not a zombie.
pub fn is_running(pid: u32) -> bool {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    stat.rsplit_once(") ").is_some_and(|(_, rest)| !rest.starts_with(['Z', 'X']))
}

/// The direct children of `pid`, zombies included.
pub fn children(pid: u32) -> Vec<u32> {
    let parent_of = |child: u32| {
        let stat = fs::read_to_string(format!("/proc/{child}/stat")).ok()?;
        stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse::<u32>().ok()
    };
    let entries = fs::read_dir("/proc").unwrap().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter(|&child| parent_of(child) == Some(pid)).collect()
}
