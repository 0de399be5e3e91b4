//! Running processes.

mod arguments;
mod table;

use std::collections::HashMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use aipm_client::{Pid, Result};
use async_trait::async_trait;
use tracing::instrument;
use windows::Win32::Foundation::WAIT_TIMEOUT;
use windows::Win32::System::Threading::{
    PROCESS_NAME_WIN32, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
    QueryFullProcessImageNameW, WaitForSingleObject,
};
use windows::core::PWSTR;

pub(super) use self::arguments::arguments;
pub(super) use self::table::{Entry, entries};
use super::files;
use super::handle::{open_process, raw};
use crate::platform::processes::{EXIT_POLL, Owner, Process, Processes, Usage};
use crate::platform::shared::process_names::{self, file_name};
use crate::util::blocking;

#[derive(Debug)]
pub(super) struct ProcessTable;

#[async_trait]
impl Processes for ProcessTable {
    #[instrument(level = "debug", name = "all_processes", skip_all)]
    fn all(&self) -> Result<Vec<Process>> {
        Ok(entries()?.iter().map(describe).collect())
    }

    fn among(&self, pids: &[Pid]) -> Result<Vec<Process>> {
        Ok(entries()?.iter().filter(|it| pids.contains(&it.pid)).map(describe).collect())
    }

    fn pids(&self) -> Result<Vec<Pid>> {
        Ok(entries()?.iter().map(|it| it.pid).collect())
    }

    #[instrument(level = "debug", name = "process_usage", skip_all, fields(count = pids.len()))]
    fn usage(&self, pids: &[Pid]) -> Result<HashMap<Pid, Usage>> {
        let usage = |Entry { pid, cpu_time, ram_bytes, .. }| {
            (pid, Usage { cpu_time, ram_bytes, arguments: arguments(pid) })
        };
        Ok(entries()?.into_iter().filter(|it| pids.contains(&it.pid)).map(usage).collect())
    }

    fn owner(&self, pid: Pid) -> Option<Owner> {
        owner(pid)
    }

    #[instrument(level = "debug", skip_all)]
    fn holder_of(&self, path: &Path, file: &Metadata) -> Option<Option<Pid>> {
        files::holder_of(path, file)
    }

    #[instrument(level = "debug", skip_all)]
    fn writer_below(&self, path: &Path) -> Option<(Pid, PathBuf)> {
        files::writer_below(path)
    }

    async fn exit_of(&self, pid: Pid) {
        let Ok(process) = open_process(pid, PROCESS_SYNCHRONIZE) else {
            return tokio::time::sleep(EXIT_POLL).await;
        };
        // In short turns, so that a wait that was given up frees its thread.
        let process = std::sync::Arc::new(process);
        loop {
            let process = process.clone();
            // SAFETY: the handle stays open.
            let waited = blocking(move || Ok(unsafe { WaitForSingleObject(raw(&*process), 200) }));
            if !matches!(waited.await, Ok(WAIT_TIMEOUT)) {
                return;
            }
        }
    }
}

fn describe(entry: &Entry) -> Process {
    let names = names(&entry.file_name, &arguments(entry.pid));
    Process { pid: entry.pid, names, started: entry.started, stopped: entry.is_suspended }
}

/// Its `app` is the name of its executable, in lower case and without `.exe`.
pub(super) fn owner(pid: Pid) -> Option<Owner> {
    // The system's list has the name of a process that may not be examined.
    let listed = || Some(entries().ok()?.into_iter().find(|it| it.pid == pid)?.file_name);
    let file = executable(pid).or_else(listed)?;
    let (app, names) = (without_exe(&file).to_lowercase(), names(&file, &arguments(pid)));
    Some(Owner { pid, app, verified: true, is_sandboxed: false, names })
}

pub(super) fn is_running(pid: Pid) -> bool {
    entries().is_ok_and(|all| all.iter().any(|it| it.pid == pid))
}

/// The nearest first. A parent's pid may have gone to a younger process, which ends the line.
pub(super) fn ancestors(pid: Pid) -> Vec<Pid> {
    let all = entries().unwrap_or_default();
    let find = |pid| all.iter().find(|it| it.pid == pid);
    let line = std::iter::successors(find(pid), |child| {
        find(child.parent).filter(|parent| parent.started <= child.started)
    });
    line.skip(1).take(all.len()).map(|it| it.pid).collect()
}

fn executable(pid: Pid) -> Option<String> {
    let process = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION).ok()?;
    let (mut path, mut length) = ([0; 1024], 1024);
    let place = PWSTR(path.as_mut_ptr());
    // SAFETY: it writes at most `length` units.
    unsafe {
        QueryFullProcessImageNameW(raw(&process), PROCESS_NAME_WIN32, place, &raw mut length)
    }
    .ok()?;
    String::from_utf16_lossy(&path[..length as usize]).rsplit('\\').next().map(str::to_owned)
}

pub(super) fn without_exe(file: &str) -> &str {
    let parts = file.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("exe"));
    parts.map_or(file, |(name, _)| name)
}

/// Without `.exe` first, as PowerShell lists it.
fn names(file: &str, arguments: &[String]) -> Vec<String> {
    let (name, program) = (without_exe(file), without_exe(file).to_lowercase());
    let words: Vec<_> = arguments.iter().skip(1).map(|it| it.replace('\\', "/")).collect();
    let words: Vec<_> = [&program].into_iter().chain(&words).map(String::as_str).collect();
    let script = if matches!(&*program, "cmd" | "powershell" | "pwsh") {
        // Their other arguments are a program's text, which may hold secrets.
        let is_script = |name: &&str| {
            [".bat", ".cmd", ".ps1"].iter().any(|end| name.to_lowercase().ends_with(end))
                && !name.contains(['$', '&', ';', '=', '|', '\n'])
        };
        words.iter().map(|word| file_name(word)).find(is_script).map(str::to_owned)
    } else {
        process_names::names(&program, None, &words).into_iter().nth(1)
    };
    let mut names: Vec<_> = [name.to_owned(), file.to_owned()].into_iter().chain(script).collect();
    names.dedup();
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_goes_by_its_file_and_its_script() {
        for (file, command, others) in [
            ("Notepad.EXE", r"notepad,C:\a.bat", &["Notepad", "Notepad.EXE"][..]),
            (
                "python.exe",
                r"C:\Program Files\python,-u,jobs\a.py",
                &["python", "python.exe", "a.py"],
            ),
            ("cmd.exe", r"cmd,/c,C:\my jobs\b.BAT,c.bat", &["cmd", "cmd.exe", "b.BAT"]),
            ("pwsh.exe", "pwsh,-EncodedCommand,c2VjcmV0", &["pwsh", "pwsh.exe"]),
            ("System", "", &["System"]),
        ] {
            let arguments: Vec<_> = command.split(',').map(str::to_owned).collect();
            assert_eq!(names(file, &arguments), others);
        }
    }
}
