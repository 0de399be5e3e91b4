//! The process between `aipm run` and its command. The standard library cannot start a program on
//! a pseudo-console, but only it quotes arguments safely for a batch file. So this one is started
//! there, and starts the command.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::os::windows::io::{AsRawHandle, FromRawHandle, RawHandle};
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitCode};
use std::{env, io};

use crate::platform::win32::processes::arguments;
use crate::platform::win32::terminals::own_console;

/// The helper's first argument.
pub(in crate::platform) const JOB: &str = "lead";
const UNATTENDED: &str = "unattended";
/// What `cmd` ends with when there is no such program.
const NOT_FOUND: i32 = 9009;

/// A stream that is `None` is the pseudo-console's. The others are inherited.
pub(super) fn command(
    is_attended: bool,
    streams: &[Option<File>; 3],
    words: Vec<OsString>,
) -> io::Result<Vec<OsString>> {
    let start = ["helper", "--", JOB, if is_attended { "attended" } else { UNATTENDED }];
    let number = |it: &Option<File>| it.as_ref().map_or(0, |it| it.as_raw_handle() as usize);
    let streams = streams.iter().map(|it| number(it).to_string().into());
    let program = [env::current_exe()?.into()].into_iter();
    Ok(program.chain(start.map(Into::into)).chain(streams).chain(words).collect())
}

pub(in crate::platform) fn is_unattended() -> bool {
    let is_it = |words: Vec<String>| {
        words.get(1..5).is_some_and(|it| it == ["helper", "--", JOB, UNATTENDED])
    };
    own_console::others().into_iter().map(arguments).any(is_it)
}

pub(in crate::platform) fn lead(arguments: &[OsString]) -> io::Result<ExitCode> {
    let [_, input, output, errors, program, arguments @ ..] = arguments else {
        return Err(io::Error::other("only `aipm run` starts this"));
    };
    let stream = |number: &OsStr, console: fn() -> io::Result<File>| {
        match number.to_string_lossy().parse::<usize>().map_err(io::Error::other)? {
            0 => console(),
            // SAFETY: `aipm run` left it open for this process, and names it once.
            handle => Ok(unsafe { File::from_raw_handle(handle as RawHandle) }),
        }
    };
    let mut errors = stream(errors, own_console::screen)?;
    let mut command = Command::new(find(program));
    command.args(arguments).stdin(stream(input, own_console::keyboard)?);
    command.stdout(stream(output, own_console::screen)?).stderr(errors.try_clone()?);
    own_console::ignore_interrupts();
    // Whoever started the run may have switched it off.
    own_console::accept_ctrl_c(true);
    match command.status() {
        Ok(status) => process::exit(status.code().unwrap_or(1)),
        Err(error) => {
            let line = format!("aipm: cannot run {}: {error}\r\n", program.display());
            let _ = io::Write::write_all(&mut errors, line.as_bytes());
            process::exit(if error.kind() == io::ErrorKind::NotFound { NOT_FOUND } else { 1 })
        }
    }
}

/// `npm` is `npm.cmd`, and the standard library looks only for `.exe`. The current folder counts as
/// it does in `cmd`, but last, so that a file there cannot pass for an installed program.
fn find(program: &OsStr) -> PathBuf {
    let (path, installed) = (Path::new(program), env::var_os("PATH").unwrap_or_default());
    let folders = env::split_paths(&installed).filter(|_| path.components().count() == 1);
    let mut files = folders.chain([".".into()]).flat_map(|folder| {
        let as_given = path.extension().map(|_| folder.join(path));
        let completed =
            ["exe", "com", "bat", "cmd"].map(|end| folder.join(path).with_added_extension(end));
        completed.into_iter().chain(as_given)
    });
    files.find(|file| file.is_file()).unwrap_or_else(|| path.into())
}
