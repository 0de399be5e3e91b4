//! A sandbox as the place where the product starts a desktop's parts.

use std::{
    ffi::{OsStr, OsString},
    io,
    os::unix::{fs::chown, process::CommandExt},
    path::Path,
    process::Command,
};

use desktop_session::parts::{self, Stage};
use rustix::process::geteuid;

use crate::{Process, Sandbox};

/// Sway refuses to run as root.
const NOBODY: u32 = 65534;

pub(super) fn give_to_sway(folder: &Path) {
    if geteuid().is_root() {
        chown(folder, Some(NOBODY), Some(NOBODY)).unwrap();
    }
}

impl Stage for Sandbox {
    type Process = Process;

    fn variable(&self, name: &str) -> Option<OsString> {
        self.vars().get(name).map(Into::into)
    }

    fn set_variable(&mut self, name: &str, value: &OsStr) {
        self.set(name, value);
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Sandbox::command(self, program);
        if program == "sway" && geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY).current_dir("/");
        }
        command
    }

    fn start(&self, command: &mut Command) -> io::Result<Process> {
        Ok(Sandbox::start(self, command))
    }
}

impl parts::Process for Process {
    fn output(&self) -> String {
        Process::output(self)
    }

    fn has_ended(&mut self) -> bool {
        self.status().is_some()
    }
}
