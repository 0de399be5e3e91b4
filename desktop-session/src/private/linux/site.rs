//! The stage on which a private desktop's own programs run.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, File},
    io,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    thread,
};

use super::{
    variables::{self, Variables},
    wrappers,
};
use crate::{
    parts::{Process, Stage},
    session::Mark,
};

#[derive(Debug)]
pub(super) struct Site {
    mark: Mark,
    variables: Variables,
}

/// One of the desktop's programs. Dropping it leaves it to the keeper.
#[derive(Debug)]
pub(super) struct Part {
    child: Option<Child>,
    log: PathBuf,
}

impl Site {
    pub(super) fn new(mark: Mark) -> io::Result<Self> {
        Ok(Self { mark, variables: variables::furnish(mark)? })
    }

    pub(super) fn runtime_dir(&self) -> PathBuf {
        self.variable("XDG_RUNTIME_DIR").unwrap_or_default().into()
    }

    /// Tells other processes that the desktop is ready.
    pub(super) fn publish(self) -> io::Result<()> {
        wrappers::write(self.mark, &self.variables)?;
        self.mark.publish(&self.variables)
    }
}

impl Stage for Site {
    type Process = Part;

    fn variable(&self, name: &str) -> Option<OsString> {
        self.variables.get(OsStr::new(name)).cloned()
    }

    fn set_variable(&mut self, name: &str, value: &OsStr) {
        self.variables.insert(name.into(), value.into());
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(variables::harmless()).envs(&self.variables);
        // In a group of its own, it is spared the Ctrl-C that is meant for a command.
        command.current_dir("/").stdin(Stdio::null()).process_group(0);
        Mark::put(Some(self.mark), &mut command);
        command
    }

    fn start(&self, command: &mut Command) -> io::Result<Part> {
        let program = Path::new(command.get_program()).with_extension("log");
        let log = self.mark.folder().join(program);
        let file = File::options().create(true).append(true).open(&log)?;
        let child = command.stdout(file.try_clone()?).stderr(file).spawn()?;
        Ok(Part { child: Some(child), log })
    }
}

impl Process for Part {
    fn output(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    fn has_ended(&mut self) -> bool {
        self.child.as_mut().is_none_or(|child| !matches!(child.try_wait(), Ok(None)))
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        // Without this thread, it is a zombie from the desktop's end until this process's.
        let collector = thread::Builder::new().name("private-desktop".into()).stack_size(64 << 10);
        let _ = self.child.take().map(|mut child| collector.spawn(move || child.wait()));
    }
}
