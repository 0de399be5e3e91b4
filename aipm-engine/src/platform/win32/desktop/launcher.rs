//! Starts the program of a shortcut, without a shell.

use std::ffi::c_void;
use std::os::windows::io::OwnedHandle;
use std::ptr::null_mut;

use aipm_client::{Error, ErrorKind, Pid, Result};
use async_trait::async_trait;
use tracing::instrument;
use windows::Win32::Foundation::{ERROR_ELEVATION_REQUIRED, HANDLE, STILL_ACTIVE};
use windows::Win32::Security::{TOKEN_DUPLICATE, TOKEN_QUERY};
use windows::Win32::System::Environment::{CreateEnvironmentBlock, DestroyEnvironmentBlock};
use windows::Win32::System::JobObjects::*;
use windows::Win32::System::Threading::*;
use windows::core::{BOOL, HSTRING, PCWSTR, PWSTR};

use super::start_menu;
use crate::platform::Permit;
use crate::platform::launcher::{Argument, Document, InstalledApp, Launcher, StartedApp};
use crate::platform::win32::handle::{open_process, own, raw};
use crate::util::blocking;

#[derive(Debug)]
pub(in crate::platform) struct MenuLauncher;

/// The job only tells which processes came of this one. Closing it ends none.
struct Started {
    process: OwnedHandle,
    pid: Pid,
    job: OwnedHandle,
}

#[async_trait]
impl Launcher for MenuLauncher {
    async fn installed(&self) -> Result<Vec<InstalledApp>> {
        blocking(|| Ok(start_menu::installed())).await
    }

    #[instrument(level = "debug", name = "start_app", skip_all)]
    async fn start(
        &self,
        _permit: &Permit,
        app: &InstalledApp,
        document: Option<&Document>,
    ) -> Result<Box<dyn StartedApp>> {
        let (line, app) = (command_line(app, document), app.clone());
        let started = blocking(move || {
            spawn(&app, &line).map_err(|error| {
                let cause = match error.code() == ERROR_ELEVATION_REQUIRED.to_hresult() {
                    true => "it runs only as administrator".to_owned(),
                    false => error.message(),
                };
                Error::new(ErrorKind::LaunchFailed, format!("cannot start {:?}: {cause}", app.id))
                    .with_next_action("Ask the person to start it.")
            })
        });
        Ok(Box::new(started.await?))
    }
}

fn command_line(app: &InstalledApp, document: Option<&Document>) -> String {
    let arguments = app.arguments.iter().filter_map(|argument| match (argument, document) {
        (Argument::Literal(options), _) => Some(options.clone()),
        (_, Some(Document::Path(path))) => Some(quoted(&plain_path(&path.to_string_lossy()))),
        // Programs differ in how they read an escaped quote, so none is passed.
        (Argument::PathOrUrl, Some(Document::Url(url))) => Some(quoted(&url.replace('"', "%22"))),
        _ => None,
    });
    let program = quoted(&app.executable.to_string_lossy());
    Vec::from_iter([program].into_iter().chain(arguments)).join(" ")
}

/// For a text without quotes. A backslash before the closing one would escape it.
fn quoted(text: &str) -> String {
    let backslashes = &text[text.trim_end_matches('\\').len()..];
    format!("\"{text}{backslashes}\"")
}

/// Many apps do not take the `\\?\` form that a resolved path has.
fn plain_path(path: &str) -> String {
    match path.strip_prefix(r"\\?\UNC\") {
        Some(shared) => format!(r"\\{shared}"),
        None => path.strip_prefix(r"\\?\").unwrap_or(path).to_owned(),
    }
}

/// The variables that the user gets at signing in. This process has an MCP client's.
struct UserEnvironment(*mut c_void);

impl UserEnvironment {
    fn new() -> windows::core::Result<Self> {
        let (mut token, mut block) = (HANDLE::default(), null_mut());
        // SAFETY: each call fills its one local, with what is then ours to free.
        unsafe {
            OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY | TOKEN_DUPLICATE, &raw mut token)?;
            let token = own(token);
            CreateEnvironmentBlock(&raw mut block, Some(raw(&token)), false)?;
        }
        Ok(Self(block))
    }
}

impl Drop for UserEnvironment {
    fn drop(&mut self) {
        // SAFETY: the block is ours, and is freed only here.
        _ = unsafe { DestroyEnvironmentBlock(self.0) };
    }
}

/// `std::process` would hand the app our standard streams, and the host would never see them close.
fn spawn(app: &InstalledApp, line: &str) -> windows::core::Result<Started> {
    let program = HSTRING::from(app.executable.as_path());
    let folder = app.working_folder.clone().or_else(std::env::home_dir);
    let folder = folder.map(|it| HSTRING::from(it.as_path()));
    let folder = folder.as_ref().map_or(PCWSTR::null(), |it| PCWSTR(it.as_ptr()));
    let mut line: Vec<_> = line.encode_utf16().chain([0]).collect();
    let startup = STARTUPINFOW { cb: size_of::<STARTUPINFOW>() as u32, ..Default::default() };
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    let mut new = PROCESS_INFORMATION::default();
    let environment = UserEnvironment::new()?;
    // SAFETY: every pointer is to a local that outlives the call, and each handle is ours to close.
    unsafe {
        let job = own(CreateJobObjectW(None, None)?);
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        SetInformationJobObject(raw(&job), class, (&raw const limits).cast(), size)?;
        let mut create = |more| {
            let flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | DETACHED_PROCESS | more;
            let variables = Some(environment.0.cast_const());
            let line = Some(PWSTR(line.as_mut_ptr()));
            CreateProcessW(
                &program, line, None, None, false, flags, variables, folder, &startup, &mut new,
            )
        };
        // A host may keep its servers in a job that ends with it, and may not let them out.
        create(CREATE_BREAKAWAY_FROM_JOB).or_else(|_| create(PROCESS_CREATION_FLAGS(0)))?;
        let process = own(new.hProcess);
        _ = AssignProcessToJobObject(raw(&job), raw(&process));
        ResumeThread(raw(&own(new.hThread)));
        Ok(Started { process, pid: Pid(new.dwProcessId), job })
    }
}

impl StartedApp for Started {
    fn includes(&self, pid: Pid) -> bool {
        let mut is_in_job = BOOL(0);
        if let Ok(process) = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION) {
            // SAFETY: it writes only to `is_in_job`.
            _ = unsafe { IsProcessInJob(raw(&process), Some(raw(&self.job)), &mut is_in_job) };
        }
        pid == self.pid || is_in_job.as_bool()
    }

    fn succeeded(&mut self) -> Option<bool> {
        let mut status = 0;
        // SAFETY: it writes only to `status`.
        unsafe { GetExitCodeProcess(raw(&self.process), &mut status) }.ok()?;
        (status != STILL_ACTIVE.0.cast_unsigned()).then_some(status == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_opened_stays_one_argument() {
        let app = InstalledApp {
            executable: r"C:\My Apps\b.exe".into(),
            arguments: vec![Argument::Literal("--profile=\"a b\"".into()), Argument::PathOrUrl],
            ..InstalledApp::default()
        };
        for (document, last) in [
            (Document::Path(r"\\?\C:\a b.txt".into()), r#""C:\a b.txt""#),
            (Document::Path(r"\\?\C:\".into()), r#""C:\\""#),
            (Document::Path(r"\\?\UNC\nas\x".into()), r#""\\nas\x""#),
            (Document::Url(r#"https://a/"--flag"#.into()), r#""https://a/%22--flag""#),
        ] {
            let expected = format!(r#""C:\My Apps\b.exe" --profile="a b" {last}"#);
            assert_eq!(command_line(&app, Some(&document)), expected);
        }
    }
}
