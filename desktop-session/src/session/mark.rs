//! How a process is known to belong to a private desktop.
//!
//! A variable would not do: MCP clients strip them, or set the person's, and browsers overwrite
//! theirs. So the desktop's number is kept in the limit on file locks, which Linux has not enforced
//! since 2.4. Every child inherits it, and `/proc` shows it.

#![expect(unsafe_code, reason = "a child's limit can only be set between fork and exec")]

use std::{
    ffi::{OsStr, OsString},
    fmt, fs, io,
    ops::Range,
    os::unix::{ffi::OsStrExt, fs::MetadataExt, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit};

/// Where X keeps its sockets too. Neither `TMPDIR` nor `XDG_RUNTIME_DIR` reaches every process.
const PARENT: &str = "/tmp";
const PREFIX: &str = "aipm-desktop-";
const VARIABLES_FILE: &str = "variables";
/// No limit that anyone means is among them, and each fits a 32-bit system's.
const NUMBERS: Range<u64> = 3_000_000_000..4_000_000_000;

/// The number of a private desktop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark(u64);

impl Mark {
    pub(crate) fn new(random: u64) -> Self {
        Self(NUMBERS.start + random % (NUMBERS.end - NUMBERS.start))
    }

    pub(crate) fn parse(number: &str) -> Option<Self> {
        number.parse().ok().filter(|number| NUMBERS.contains(number)).map(Self)
    }

    pub(crate) fn of_this_process() -> Option<Self> {
        getrlimit(Resource::Locks).current.filter(|number| NUMBERS.contains(number)).map(Self)
    }

    pub(crate) fn of_process(pid: u32) -> Option<Self> {
        let limits = fs::read_to_string(format!("/proc/{pid}/limits")).ok()?;
        let row = limits.lines().find_map(|line| line.strip_prefix("Max file locks"))?;
        Self::parse(row.split_whitespace().next()?)
    }

    /// Of the desktop whose folder this path is in.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        let folder = path.strip_prefix(PARENT).ok()?.iter().next()?;
        Self::parse(folder.to_str()?.strip_prefix(PREFIX)?)
    }

    /// Of each of this user's desktops that has a folder.
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let entries = fs::read_dir(PARENT).into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::of_path(&entry.path())).filter(|mark| mark.is_ours())
    }

    pub(crate) fn folder(self) -> PathBuf {
        Path::new(PARENT).join(format!("{PREFIX}{self}"))
    }

    /// Once a desktop has ended, anyone can make a folder of its name.
    pub(crate) fn is_ours(self) -> bool {
        let folder = self.folder().symlink_metadata();
        folder.is_ok_and(|folder| folder.is_dir() && folder.uid() == geteuid().as_raw())
    }

    /// Makes the command's process, and all that it starts, belong to that desktop or to none.
    pub(crate) fn put(mark: Option<Self>, command: &mut Command) {
        let maximum = getrlimit(Resource::Locks).maximum;
        let limit = Rlimit { current: mark.map(|mark| mark.0).or(maximum), maximum };
        // SAFETY: it is one system call, which allocates nothing and takes no lock.
        unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Locks, limit)?)) };
    }

    /// Tells other processes the variables that lead to this desktop.
    pub(crate) fn publish<'a>(
        self,
        variables: impl IntoIterator<Item = (&'a OsString, &'a OsString)>,
    ) -> io::Result<()> {
        let entry = |(name, value): (&OsString, &OsString)| {
            [name.as_bytes(), b"=", value.as_bytes(), b"\0"].concat()
        };
        let entries: Vec<_> = variables.into_iter().flat_map(entry).collect();
        fs::write(self.folder().join(VARIABLES_FILE), entries)
    }

    /// What was published, unless the desktop has ended.
    pub(crate) fn variables(self) -> Option<Vec<(OsString, OsString)>> {
        let file = self.is_ours().then(|| self.folder().join(VARIABLES_FILE))?;
        let variable = |entry: &[u8]| {
            let mut sides = entry.splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
            Some((sides.next()?.into(), sides.next()?.into()))
        };
        Some(fs::read(file).ok()?.split(|&byte| byte == 0).filter_map(variable).collect())
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
