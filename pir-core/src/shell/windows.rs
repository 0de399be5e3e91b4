#![allow(unsafe_code)]

use std::{
    io,
    os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle},
    ptr,
};

use tokio::process::{Child, Command};
use windows_sys::Win32::{
    Foundation::{HANDLE, INVALID_HANDLE_VALUE},
    System::{
        Diagnostics::ToolHelp::{
            CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
        },
        JobObjects::{AssignProcessToJobObject, CreateJobObjectW, TerminateJobObject},
        Threading::{
            CREATE_NO_WINDOW, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
        },
    },
};

pub(super) fn command(line: &str) -> Command {
    let mut command = Command::new(std::env::var_os("ComSpec").unwrap_or("cmd.exe".into()));
    // With `/S`, cmd takes off the outer quotes and runs the rest as it was typed.
    command.raw_arg(format!("/D /S /C \"{line}\""));
    command
}

/// The job that a child and all that it starts are in.
pub(super) struct Tree(OwnedHandle);

impl Tree {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // SAFETY: both arguments may be null, and the handle is new.
        let job = unsafe { own(CreateJobObjectW(ptr::null(), ptr::null())) }?;
        // Suspended, so that it starts nothing before it is in the job.
        let child = command.creation_flags(CREATE_SUSPENDED | CREATE_NO_WINDOW).spawn()?;
        let (process, id) = child.raw_handle().zip(child.id()).ok_or(io::ErrorKind::NotFound)?;
        // SAFETY: `job` and `child` keep both handles open.
        if unsafe { AssignProcessToJobObject(job.as_raw_handle(), process) } == 0 {
            return Err(io::Error::last_os_error());
        }
        resume(id)?;
        Ok((child, Self(job)))
    }

    pub(super) fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

/// Starts the only thread of a suspended process. The standard library keeps its handle private.
fn resume(process: u32) -> io::Result<()> {
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: each handle is new and outlives its use, and `entry` states its own size.
    unsafe {
        let threads = own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        let mut found = Thread32First(threads.as_raw_handle(), &mut entry);
        while found != 0 {
            if entry.th32OwnerProcessID == process {
                let thread = own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
                if ResumeThread(thread.as_raw_handle()) != u32::MAX {
                    return Ok(());
                }
                break;
            }
            found = Thread32Next(threads.as_raw_handle(), &mut entry);
        }
    }
    Err(io::Error::last_os_error())
}

/// # Safety
///
/// `handle` is what a Win32 call just returned: a failure, or a handle that nobody else closes.
unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the caller's promise.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
