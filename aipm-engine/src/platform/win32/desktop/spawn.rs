//! Starts an app's process so that it outlives the MCP client, which may keep its servers in a job
//! that ends with it.

use std::os::windows::io::OwnedHandle;

use aipm_client::Pid;
use windows::Win32::Foundation::{HANDLE, STILL_ACTIVE};
use windows::Win32::System::JobObjects::*;
use windows::Win32::System::Threading::*;
use windows::Win32::UI::WindowsAndMessaging::GetShellWindow;
use windows::core::{BOOL, HSTRING, PCWSTR, PWSTR, Result};

use super::environment::UserEnvironment;
use super::window_handle::Handle;
use crate::platform::launcher::{InstalledApp, StartedApp};
use crate::platform::win32::attributes::Attributes;
use crate::platform::win32::handle::{open_process, own, raw};

pub(super) struct Started {
    process: Option<OwnedHandle>,
    pid: Pid,
    /// It only tells which processes came of this one. Closing it ends none.
    job: Option<OwnedHandle>,
    is_in_clients_job: bool,
}

impl Started {
    /// One that Windows has started for us.
    pub(super) fn elsewhere(pid: Pid) -> Self {
        let process = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION).ok();
        Self { process, pid, job: None, is_in_clients_job: false }
    }
}

/// `std::process` would hand the app our standard streams, and the host would never see them close.
pub(super) fn spawn(app: &InstalledApp, line: &str) -> Result<Started> {
    let job = new_job()?;
    // A process joins the jobs of the parent that is named for it.
    let as_shells = shell().and_then(|it| create(app, line, Some(&it), Default::default()).ok());
    let is_shells = as_shells.is_some();
    let new = as_shells.map_or_else(
        || {
            create(app, line, None, CREATE_BREAKAWAY_FROM_JOB)
                .or_else(|_| create(app, line, None, Default::default()))
        },
        Ok,
    )?;
    // SAFETY: both handles are ours to close.
    unsafe {
        let process = own(new.hProcess);
        let is_in_clients_job = !is_shells && is_in_job(&process, None);
        _ = AssignProcessToJobObject(raw(&job), raw(&process));
        ResumeThread(raw(&own(new.hThread)));
        let pid = Pid(new.dwProcessId);
        Ok(Started { process: Some(process), pid, job: Some(job), is_in_clients_job })
    }
}

/// The process that draws the desktop, which is the parent of the apps that the person starts.
fn shell() -> Option<OwnedHandle> {
    // SAFETY: it takes nothing.
    let window = Handle::new(unsafe { GetShellWindow() })?;
    open_process(window.pid()?, PROCESS_CREATE_PROCESS).ok()
}

/// It is suspended.
fn create(
    app: &InstalledApp,
    line: &str,
    parent: Option<&OwnedHandle>,
    more: PROCESS_CREATION_FLAGS,
) -> Result<PROCESS_INFORMATION> {
    let program = HSTRING::from(app.executable.as_path());
    let folder = app.working_folder.clone().or_else(std::env::home_dir);
    let folder = folder.map(|it| HSTRING::from(it.as_path()));
    let folder = folder.as_ref().map_or(PCWSTR::null(), |it| PCWSTR(it.as_ptr()));
    let mut line: Vec<_> = line.encode_utf16().chain([0]).collect();
    let (environment, mut attributes) = (UserEnvironment::new()?, Attributes::new()?);
    let (parent, mut new) = (parent.map(raw), PROCESS_INFORMATION::default());
    let flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | DETACHED_PROCESS | more;
    // SAFETY: every pointer is to a local that outlives the call.
    unsafe {
        if let Some(parent) = &parent {
            let place = std::ptr::from_ref::<HANDLE>(parent).cast();
            attributes.set(PROC_THREAD_ATTRIBUTE_PARENT_PROCESS, place)?;
        }
        let (flags, startup) = (flags | EXTENDED_STARTUPINFO_PRESENT, attributes.startup());
        let (line, variables) = (Some(PWSTR(line.as_mut_ptr())), Some(environment.0.cast_const()));
        let startup = (&raw const startup).cast();
        CreateProcessW(
            &program, line, None, None, false, flags, variables, folder, startup, &mut new,
        )?;
    }
    Ok(new)
}

fn new_job() -> Result<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
    // SAFETY: the handle is ours to close, and `limits` is of the class that is named.
    unsafe {
        let job = own(CreateJobObjectW(None, None)?);
        SetInformationJobObject(raw(&job), class, (&raw const limits).cast(), size).map(|()| job)
    }
}

/// In this one, or else in any.
fn is_in_job(process: &OwnedHandle, job: Option<&OwnedHandle>) -> bool {
    let mut is_in = BOOL(0);
    // SAFETY: it writes only to `is_in`.
    _ = unsafe { IsProcessInJob(raw(process), job.map(raw), &mut is_in) };
    is_in.as_bool()
}

impl StartedApp for Started {
    fn includes(&self, pid: Pid) -> bool {
        let is_in = |job| {
            open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION)
                .is_ok_and(|it| is_in_job(&it, Some(job)))
        };
        pid == self.pid || self.job.as_ref().is_some_and(is_in)
    }

    fn succeeded(&mut self) -> Option<bool> {
        let mut status = 0;
        // SAFETY: it writes only to `status`.
        unsafe { GetExitCodeProcess(raw(self.process.as_ref()?), &mut status) }.ok()?;
        (status != STILL_ACTIVE.0.cast_unsigned()).then_some(status == 0)
    }

    fn may_end_with_client(&self) -> bool {
        self.is_in_clients_job
    }
}
