//! The arguments of another process.

use std::os::windows::io::OwnedHandle;
use std::ptr::null_mut;

use aipm_client::Pid;
use windows::Wdk::System::Threading::{
    NtQueryInformationProcess, ProcessBasicInformation, ProcessCommandLineInformation,
};
use windows::Win32::Foundation::{HLOCAL, STATUS_INVALID_INFO_CLASS, UNICODE_STRING};
use windows::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows::Win32::System::Threading::{
    PEB, PROCESS_BASIC_INFORMATION, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_VM_READ,
    RTL_USER_PROCESS_PARAMETERS,
};
use windows::Win32::UI::Shell::CommandLineToArgvW;
use windows::core::{HSTRING, Owned};

use super::table::text;
use crate::platform::win32::handle::{open_process, raw};

/// None for a process that may not be examined.
pub(in crate::platform) fn arguments(pid: Pid) -> Vec<String> {
    // An empty line would give this program's own path.
    let Some(line) = command_line(pid).filter(|line| !line.is_empty()) else { return Vec::new() };
    let mut count = 0;
    // SAFETY: it gives null, or `count` strings in one block that is then ours to free.
    unsafe {
        let words = CommandLineToArgvW(&HSTRING::from(line), &raw mut count);
        if words.is_null() {
            return Vec::new();
        }
        let _freed = Owned::new(HLOCAL(words.cast()));
        let words = std::slice::from_raw_parts(words, count as usize);
        words.iter().map(|word| String::from_utf16_lossy(word.as_wide())).collect()
    }
}

fn command_line(pid: Pid) -> Option<String> {
    let process = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION).ok()?;
    // A `UNICODE_STRING` and its text, which takes at most 64 KiB.
    let mut answer = Vec::<u64>::with_capacity((8 << 10) + 4);
    let (place, room) = (answer.as_mut_ptr(), answer.capacity() as u32 * 8);
    let question = ProcessCommandLineInformation;
    // SAFETY: it writes at most `room` bytes, which are read only after it succeeded.
    unsafe {
        match NtQueryInformationProcess(raw(&process), question, place.cast(), room, null_mut()) {
            // Reading memory is the last resort: virus scanners take it for an attack.
            STATUS_INVALID_INFO_CLASS => from_memory(pid),
            status => status.is_ok().then(|| text(&*place.cast::<UNICODE_STRING>())),
        }
    }
}

fn from_memory(pid: Pid) -> Option<String> {
    let process = open_process(pid, PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ).ok()?;
    let mut basics = PROCESS_BASIC_INFORMATION::default();
    let (place, size) = ((&raw mut basics).cast(), size_of_val(&basics) as u32);
    // SAFETY: it fills `basics`, and any bytes are a value of each type that is copied.
    unsafe {
        NtQueryInformationProcess(raw(&process), ProcessBasicInformation, place, size, null_mut())
            .ok()
            .ok()?;
        let block: PEB = copy(&process, basics.PebBaseAddress, 1)?.pop()?;
        let given: RTL_USER_PROCESS_PARAMETERS =
            copy(&process, block.ProcessParameters, 1)?.pop()?;
        let UNICODE_STRING { Buffer: start, Length: bytes, .. } = given.CommandLine;
        Some(String::from_utf16_lossy(&copy(&process, start.0, usize::from(bytes) / 2)?))
    }
}

/// # Safety
///
/// Any bytes are a `T`.
unsafe fn copy<T: Clone + Default>(
    process: &OwnedHandle,
    from: *const T,
    count: usize,
) -> Option<Vec<T>> {
    let mut values = vec![T::default(); count];
    let (place, size) = (values.as_mut_ptr().cast(), size_of_val(&*values));
    // SAFETY: it writes `size` bytes, and the system checks the other process's address.
    unsafe { ReadProcessMemory(raw(process), from.cast(), place, size, None) }.ok()?;
    Some(values)
}
