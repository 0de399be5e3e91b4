//! Starting the tray at login, by this user's Run key.

use std::ffi::OsString;

use aipm_client::{Error, ErrorKind, Result};
use windows::Win32::Foundation::ERROR_FILE_NOT_FOUND;
use windows::Win32::System::Registry::{
    HKEY_CURRENT_USER, REG_SZ, RegDeleteKeyValueW, RegSetKeyValueW,
};
use windows::core::{HSTRING, w};

use crate::platform::win32::command_line::command_line;

const KEY: &str = r"Software\Microsoft\Windows\CurrentVersion\Run";

pub(super) fn set(command: &[OsString], on: bool) -> Result<String> {
    let (key, name) = (HSTRING::from(KEY), w!("aipm"));
    let command = command_line(command);
    let (text, bytes) = (Some(command.as_ptr().cast()), size_of_val(&command[..]) as u32);
    // SAFETY: the texts end in 0, and outlive the calls.
    let status = unsafe {
        match on {
            true => RegSetKeyValueW(HKEY_CURRENT_USER, &key, name, REG_SZ.0, text, bytes),
            false => RegDeleteKeyValueW(HKEY_CURRENT_USER, &key, name),
        }
    };
    let place = format!(r"HKEY_CURRENT_USER\{KEY}");
    match status.ok() {
        Err(error) if on || status != ERROR_FILE_NOT_FOUND => {
            let message = format!("cannot change {place}: {}", error.message());
            Err(Error::new(ErrorKind::Storage, message)
                .with_next_action("Put a shortcut to `aipm tray` in the Startup folder instead."))
        }
        _ => Ok(place),
    }
}
