//! A console without a window, whose drawing comes as a terminal's bytes.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter};
use std::os::windows::io::OwnedHandle;
use std::time::Duration;

use aipm_client::Pid;
use windows::Win32::Foundation::WAIT_TIMEOUT;
use windows::Win32::System::Console::{
    COORD, ClosePseudoConsole, CreatePseudoConsole, HPCON, ResizePseudoConsole,
};
use windows::Win32::System::Threading::{
    CreateProcessW, EXTENDED_STARTUPINFO_PRESENT, GetExitCodeProcess,
    PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, PROCESS_INFORMATION, STARTF_USESTDHANDLES,
    WaitForSingleObject,
};
use windows::core::PWSTR;

use crate::platform::shared::runs::Size;
use crate::platform::win32::attributes::Attributes;
use crate::platform::win32::command_line::command_line;
use crate::platform::win32::handle::{own, raw};

/// Dropping it ends what still runs on it.
pub(super) struct PseudoConsole(HPCON);

pub(super) struct Started {
    pub(super) pid: Pid,
    process: OwnedHandle,
}

impl PseudoConsole {
    /// With its keyboard and its output.
    pub(super) fn new(size: Size) -> io::Result<(Self, PipeWriter, PipeReader)> {
        let ((keys, keyboard), (output, drawing)) = (io::pipe()?, io::pipe()?);
        // SAFETY: the handles are open, and it keeps copies of them.
        let console = unsafe { CreatePseudoConsole(cells(size), raw(&keys), raw(&drawing), 0) }?;
        Ok((Self(console), keyboard, output))
    }

    /// If that fails, the command keeps the size that it had.
    pub(super) fn resize(&self, size: Size) {
        // SAFETY: the console is open.
        let _ = unsafe { ResizePseudoConsole(self.0, cells(size)) };
    }

    pub(super) fn start(&self, command: &[OsString]) -> io::Result<Started> {
        let (mut line, mut attributes) = (command_line(command), Attributes::new()?);
        let mut how = attributes.startup();
        // With no handles given, it takes the console's and not ours.
        how.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        let line = Some(PWSTR(line.as_mut_ptr()));
        let (flags, how) = (EXTENDED_STARTUPINFO_PRESENT, (&raw const how).cast());
        let mut new = PROCESS_INFORMATION::default();
        // SAFETY: all that is pointed to outlives the calls, and the two handles are new.
        unsafe {
            attributes.set(PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, self.0.0 as *const _)?;
            CreateProcessW(None, line, None, None, true, flags, None, None, how, &mut new)?;
            drop(own(new.hThread));
            Ok(Started { pid: Pid(new.dwProcessId), process: own(new.hProcess) })
        }
    }
}

impl Drop for PseudoConsole {
    fn drop(&mut self) {
        // SAFETY: it is closed once.
        unsafe { ClosePseudoConsole(self.0) };
    }
}

impl Started {
    /// Its exit code, if it ends within the time.
    pub(super) fn wait(&self, limit: Duration) -> io::Result<Option<i32>> {
        let (process, mut code) = (raw(&self.process), 0);
        // SAFETY: the handle is open, and the second call fills `code`.
        unsafe {
            if WaitForSingleObject(process, limit.as_millis() as u32) == WAIT_TIMEOUT {
                return Ok(None);
            }
            GetExitCodeProcess(process, &raw mut code)?;
        }
        Ok(Some(code.cast_signed()))
    }
}

fn cells(size: Size) -> COORD {
    COORD { X: size.columns.cast_signed(), Y: size.rows.cast_signed() }
}
