//! What ends a private desktop, also when its users are killed.
//!
//! Each user holds a named pipe open. The keeper, a shell that belongs to none of them, reads from
//! it, and cleans up when the last has closed it. Each also holds a shared lock on the pipe, which
//! tells whether there are others.

use std::{
    env,
    fs::{self, DirBuilder, File},
    io::{self, Write},
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, OpenOptionsExt},
        process::CommandExt,
    },
    path::Path,
    process::{Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use rustix::fs::{CWD, Mode, OFlags, fcntl_setfl, mkfifoat};

use crate::session::Mark;

const SCRIPT: &str = include_str!("clean_up.sh");
const PIPE: &str = "lease";
/// The script reads it too.
const OUTSIDE_FILE: &str = "outside";
const END_TIMEOUT: Duration = Duration::from_secs(10);

/// Keeps a desktop running.
#[derive(Debug)]
pub(super) struct Lease {
    mark: Mark,
    pipe: Option<File>,
}

impl Lease {
    /// Makes the desktop's folder, and starts its keeper.
    pub(super) fn create(mark: Mark) -> io::Result<Self> {
        clean_up_abandoned();
        let folder = mark.folder();
        DirBuilder::new().mode(0o700).create(&folder)?;
        let pipe = start_keeper(mark).inspect_err(|_| _ = fs::remove_dir_all(&folder))?;
        Ok(Self { mark, pipe: Some(pipe) })
    }

    /// Nothing if the desktop has ended or is ending. Only one process may try at a time.
    pub(super) fn join(mark: Mark) -> Option<Self> {
        let pipe = open_to_write(&mark.is_ours().then(|| mark.folder().join(PIPE))?).ok()?;
        // Who holds a lock now had the pipe open when we opened it, so the keeper saw no end.
        let has_other_users = pipe.try_lock().is_err();
        (has_other_users && pipe.lock_shared().is_ok()).then_some(Self { mark, pipe: Some(pipe) })
    }

    /// Has the keeper remove a file that is outside the desktop's folder.
    pub(super) fn remove_at_end(&self, file: &Path) -> io::Result<()> {
        let list = self.mark.folder().join(OUTSIDE_FILE);
        let entry = [file.as_os_str().as_bytes(), b"\0"].concat();
        File::options().create(true).append(true).open(list)?.write_all(&entry)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let is_last = self.pipe.take().is_some_and(|pipe| pipe.try_lock().is_ok());
        let asked = Instant::now();
        while is_last && self.mark.folder().exists() && asked.elapsed() < END_TIMEOUT {
            thread::sleep(Duration::from_millis(5));
        }
    }
}

fn start_keeper(mark: Mark) -> io::Result<File> {
    // It gets its name once it has a reader, or it would look abandoned.
    let draft = mark.folder().join("draft");
    mkfifoat(CWD, &draft, Mode::RUSR | Mode::WUSR)?;
    let reader = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&draft)?;
    fcntl_setfl(&reader, OFlags::empty())?;
    let writer = open_to_write(&draft)?;
    writer.lock_shared()?;
    fs::rename(draft, mark.folder().join(PIPE))?;
    run_script(mark, reader.into())?;
    Ok(writer)
}

/// Ends the desktops whose keeper was killed too.
fn clean_up_abandoned() {
    for mark in Mark::all() {
        let opened = open_to_write(&mark.folder().join(PIPE));
        if opened.is_err_and(|error| error.raw_os_error() == Some(libc::ENXIO)) {
            let _ = run_script(mark, Stdio::null());
        }
    }
}

/// It fails if nothing reads from the pipe.
fn open_to_write(pipe: &Path) -> io::Result<File> {
    File::options().write(true).custom_flags(libc::O_NONBLOCK).open(pipe)
}

fn run_script(mark: Mark, pipe: Stdio) -> io::Result<()> {
    let mut path = env::var_os("PATH").unwrap_or_default();
    path.push(":/usr/bin:/bin");
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", SCRIPT, "keeper", &mark.to_string()]).arg(mark.folder());
    shell.env_clear().env("PATH", path).current_dir("/").process_group(0);
    // It must outlive a desktop that this process is on.
    Mark::put(None, &mut shell);
    // The script goes on in the background. A host that ignores SIGCHLD has no status to collect.
    let _ = shell.stdin(pipe).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait();
    Ok(())
}
