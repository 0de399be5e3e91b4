//! What kind of program an app's file is.

use std::ffi::OsStr;
use std::path::Path;

use windows::Win32::UI::Shell::{SHGFI_EXETYPE, SHGetFileInfoW};
use windows::core::HSTRING;

/// Programs that run whatever their arguments name.
const RUNNERS: &str = "cmd conhost control explorer javaw mmc mshta msiexec powershell pwsh pythonw \
    pyw rundll32 update windowsterminal wscript wsl wslg wt";

pub(super) fn is_runner(name: &str) -> bool {
    // The Store's Python has its version in its name.
    let name = name.trim_end_matches(|it: char| it == '.' || it.is_ascii_digit());
    RUNNERS.split_whitespace().any(|it| it.trim_end_matches(char::is_numeric) == name)
}

/// The name under which the person allows it.
pub(super) fn program_name(program: &Path) -> Option<String> {
    stem_if(program, "exe").map(str::to_lowercase)
}

pub(super) fn stem_if<'a>(path: &'a Path, extension: &str) -> Option<&'a str> {
    let fits = path.extension()?.eq_ignore_ascii_case(extension);
    path.file_stem().and_then(OsStr::to_str).filter(|_| fits)
}

/// A console program names no version of Windows.
pub(super) fn is_console(program: &Path) -> bool {
    let path = HSTRING::from(program);
    // SAFETY: this question takes no buffer.
    let kind = unsafe { SHGetFileInfoW(&path, Default::default(), None, 0, SHGFI_EXETYPE) };
    kind != 0 && kind >> 16 == 0
}
