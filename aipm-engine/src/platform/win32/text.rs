//! Text in the forms that Windows gives and takes.

use std::ffi::OsString;

use windows::Win32::System::Com::CoTaskMemFree;
use windows::core::PWSTR;

/// Of a path or a command line.
pub(super) const MAX_UNITS: usize = 32_768;

/// The text before a buffer's first NUL.
pub(super) fn until_nul(buffer: &[u16]) -> String {
    String::from_utf16_lossy(buffer.split(|&unit| unit == 0).next().unwrap_or_default())
}

pub(super) fn read_text<T>(capacity: usize, fill: impl FnOnce(&mut [u16]) -> T) -> String {
    let mut buffer = vec![0; capacity];
    fill(&mut buffer);
    until_nul(&buffer)
}

/// # Safety
///
/// The text ends with a NUL, and COM has given it to us to free.
pub(super) unsafe fn take_text(text: PWSTR) -> OsString {
    // SAFETY: the caller's promise.
    unsafe {
        let copy = text.to_hstring().to_os_string();
        CoTaskMemFree(Some(text.as_ptr().cast()));
        copy
    }
}

/// A classic field shows no other line break.
pub(super) fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\n', "\r\n")
}
