//! Processes and their environment on Linux and macOS.

use std::{
    env, fs,
    os::unix::{fs::DirBuilderExt, process::CommandExt},
    path::Path,
    process::{Child, Command, Stdio},
};

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process, kill_process_group};

/// Sent in this order before a kill, so that servers remove their sockets and end their children.
pub(crate) const GENTLE_SIGNALS: &[Signal] = &[Signal::TERM, Signal::CONT];

pub(crate) fn send(child: &mut Child, signal: Signal) {
    // It may exit at any moment, which is no failure.
    let _ = kill_process(Pid::from_child(child), signal);
}

/// Makes a sandbox's folders, and returns its programs' environment.
pub(crate) fn furnish(sandbox: &Path) -> Vec<(String, String)> {
    let mut vars = vec![("PATH", env::var("PATH").unwrap()), ("LANG", "C.UTF-8".into())];
    for (name, folder) in [("HOME", "home"), ("XDG_RUNTIME_DIR", "run"), ("TMPDIR", "tmp")] {
        fs::DirBuilder::new().mode(0o700).create(sandbox.join(folder)).unwrap();
        vars.push((name, sandbox.join(folder).display().to_string()));
    }
    // Empty, not unset: the libraries would go looking for the person's desktop.
    let addresses =
        ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"];
    vars.extend(addresses.map(|it| (it, "".into())));
    vars.into_iter().map(|(name, value)| (name.into(), value)).collect()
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

    /// It has joined by itself.
    pub(crate) fn enlist(&self, _: &Child) {}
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
