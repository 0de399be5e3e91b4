//! The console that this process is on.

use std::fs::File;
use std::io;

use aipm_client::{Hwnd, Pid};
use windows::Win32::System::Console::{
    CONSOLE_MODE, CONSOLE_SCREEN_BUFFER_INFO, CTRL_BREAK_EVENT, GetConsoleMode,
    GetConsoleProcessList, GetConsoleScreenBufferInfo, GetConsoleWindow, SetConsoleCtrlHandler,
};
use windows::Win32::UI::WindowsAndMessaging::{GA_ROOTOWNER, GetAncestor};
use windows::core::BOOL;

use crate::platform::win32::handle::raw;

pub(super) fn keyboard() -> io::Result<File> {
    File::options().read(true).write(true).open("CONIN$")
}

pub(super) fn screen() -> io::Result<File> {
    File::options().read(true).write(true).open("CONOUT$")
}

pub(super) fn mode(of: &File) -> io::Result<CONSOLE_MODE> {
    let mut mode = CONSOLE_MODE::default();
    // SAFETY: it fills `mode`.
    unsafe { GetConsoleMode(raw(of), &raw mut mode) }?;
    Ok(mode)
}

pub(super) fn layout(screen: &File) -> io::Result<CONSOLE_SCREEN_BUFFER_INFO> {
    let mut layout = CONSOLE_SCREEN_BUFFER_INFO::default();
    // SAFETY: it fills `layout`.
    unsafe { GetConsoleScreenBufferInfo(raw(screen), &raw mut layout) }?;
    Ok(layout)
}

/// Windows Terminal owns the unseen window of each of its consoles.
pub(super) fn window() -> Option<Hwnd> {
    // SAFETY: any window may be asked about, and so may none.
    let window = unsafe { GetAncestor(GetConsoleWindow(), GA_ROOTOWNER) };
    (!window.is_invalid()).then_some(Hwnd(window.0 as u64))
}

/// The other processes on it.
pub(super) fn others() -> Vec<Pid> {
    let mut pids = vec![0; 4096];
    // SAFETY: it writes within the slice.
    let count = unsafe { GetConsoleProcessList(&mut pids) };
    pids.truncate(count as usize);
    pids.into_iter().filter(|&pid| pid != 0 && pid != std::process::id()).map(Pid).collect()
}

/// Ctrl+C and Ctrl+Break reach every process on a console. Children do not inherit this.
pub(super) fn ignore_interrupts() {
    extern "system" fn is_handled(event: u32) -> BOOL {
        (event <= CTRL_BREAK_EVENT).into()
    }
    // SAFETY: the handler touches nothing. It is taken away first, so that it is there once.
    unsafe {
        let _ = SetConsoleCtrlHandler(Some(is_handled), false);
        let _ = SetConsoleCtrlHandler(Some(is_handled), true);
    }
}

/// Whether Ctrl+C reaches this process and its children at all. It lasts from console to console.
pub(super) fn accept_ctrl_c(accept: bool) {
    // SAFETY: it takes no pointer.
    let _ = unsafe { SetConsoleCtrlHandler(None, !accept) };
}
