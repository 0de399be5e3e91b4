//! The system's list of processes. One call gives it all, and opens no process.

use std::time::{Duration, SystemTime};

use aipm_client::{Pid, Result};
use windows::Wdk::System::SystemInformation::{NtQuerySystemInformation, SystemProcessInformation};
use windows::Win32::Foundation::{STATUS_INFO_LENGTH_MISMATCH, UNICODE_STRING};

use crate::platform::processes::cannot_list;

/// Windows counts time from 1601.
const BEFORE_1970: Duration = Duration::from_secs(11_644_473_600);
/// The state of a thread that waits, and the reason of one that was told to.
const SUSPENDED: (u32, u32) = (5, 5);

#[derive(Clone, Debug)]
pub(in crate::platform) struct Entry {
    pub(in crate::platform) pid: Pid,
    pub(in crate::platform) parent: Pid,
    pub(in crate::platform) file_name: String,
    pub(in crate::platform) started: SystemTime,
    pub(in crate::platform) cpu_time: Duration,
    pub(in crate::platform) ram_bytes: u64,
    pub(in crate::platform) is_suspended: bool,
}

/// `SYSTEM_PROCESS_INFORMATION`, whose times the `windows` crate leaves unnamed.
#[repr(C)]
struct ProcessRecord {
    next_offset: u32,
    threads: u32,
    _counters: [u64; 3],
    created: u64,
    user_time: u64,
    kernel_time: u64,
    name: UNICODE_STRING,
    _priority: i32,
    pid: usize,
    parent: usize,
    _handles_and_session: [u32; 2],
    _address_space: [usize; 3],
    _page_faults: u32,
    _peak_working_set: usize,
    working_set: usize,
    _quotas: [usize; 7],
    _transfers: [u64; 6],
}

/// `SYSTEM_THREAD_INFORMATION`. A process's threads follow its record.
#[repr(C)]
struct ThreadRecord {
    _times: [u64; 3],
    _waited: u32,
    _start_and_ids: [usize; 3],
    _priorities_and_switches: [u32; 3],
    state: u32,
    reason: u32,
}

/// The processes of which some thread is alive.
pub(in crate::platform) fn entries() -> Result<Vec<Entry>> {
    let (records, mut entries) = (read()?, Vec::new());
    let ticks = |count: u64| Duration::from_micros(count / 10);
    let mut at = records.as_ptr().cast::<ProcessRecord>();
    loop {
        // SAFETY: the system wrote a chain of these records, each followed by its threads, and
        // with a name that lies in the same buffer.
        let (record, file_name, is_suspended) = unsafe {
            let (record, first) = (at.read_unaligned(), at.add(1).cast::<ThreadRecord>());
            let mut threads = (0..record.threads as usize).map(|n| first.add(n).read_unaligned());
            let file_name = text(&record.name);
            (record, file_name, threads.all(|it| (it.state, it.reason) == SUSPENDED))
        };
        // Number 0 stands for the time in which nothing runs.
        if record.pid != 0 && record.threads > 0 {
            entries.push(Entry {
                pid: Pid(record.pid as u32),
                parent: Pid(record.parent as u32),
                file_name,
                started: SystemTime::UNIX_EPOCH + ticks(record.created).saturating_sub(BEFORE_1970),
                cpu_time: ticks(record.user_time + record.kernel_time),
                ram_bytes: record.working_set as u64,
                is_suspended,
            });
        }
        if record.next_offset == 0 {
            return Ok(entries);
        }
        at = at.wrapping_byte_add(record.next_offset as usize);
    }
}

fn read() -> Result<Vec<u64>> {
    let mut size = 512 << 10;
    loop {
        // With room for those that start meanwhile.
        let mut records = vec![0_u64; size as usize / 6];
        let (place, room) = (records.as_mut_ptr().cast(), size_of_val(&*records) as u32);
        // SAFETY: it writes at most `room` bytes.
        match unsafe {
            NtQuerySystemInformation(SystemProcessInformation, place, room, &raw mut size)
        } {
            STATUS_INFO_LENGTH_MISMATCH => size = size.max(room),
            status if status.is_ok() => return Ok(records),
            status => return Err(cannot_list(status.to_hresult().message())),
        }
    }
}

/// # Safety
///
/// `string` describes memory of this process.
pub(super) unsafe fn text(string: &UNICODE_STRING) -> String {
    if string.Buffer.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    let units =
        unsafe { std::slice::from_raw_parts(string.Buffer.0, usize::from(string.Length) / 2) };
    String::from_utf16_lossy(units)
}
