//! The clipboard, while this process has it to itself.

use std::time::Duration;

use aipm_client::{Error, ErrorKind, Pid, Result};
use windows::Win32::Foundation::{GlobalFree, HANDLE, HGLOBAL, HWND};
use windows::Win32::System::DataExchange::*;
use windows::Win32::System::Memory::{
    GMEM_MOVEABLE, GlobalAlloc, GlobalLock, GlobalSize, GlobalUnlock,
};
use windows::Win32::System::Ole::CF_UNICODETEXT;
use windows::Win32::UI::WindowsAndMessaging::{CreateWindowExW, DestroyWindow, HWND_MESSAGE};
use windows::core::{PCWSTR, w};

use crate::platform::clipboard::ClipboardOffer;
use crate::platform::win32::desktop::window_handle::Handle;
use crate::platform::win32::processes;
use crate::platform::win32::text::{until_nul, with_crlf};
use crate::util::Deadline;

const TEXT: u32 = CF_UNICODETEXT.0 as u32;
const MAX_BYTES: usize = 4 << 20;

const OURS: PCWSTR = w!("aipm");
/// Password managers add these, so that no program keeps a copy.
const SECRET: [PCWSTR; 2] =
    [w!("ExcludeClipboardContentFromMonitorProcessing"), w!("Clipboard Viewer Ignore")];
/// With the value 0, it keeps the contents out of Windows' own history.
const FOR_HISTORY: PCWSTR = w!("CanIncludeInClipboardHistory");

/// While this lives, no other program can change the clipboard. Its contents outlive the window.
pub(super) struct Open(HWND);

impl Open {
    pub(super) fn new() -> Result<Self> {
        let (style, extended) = Default::default();
        let (class, parent) = (w!("Static"), Some(HWND_MESSAGE));
        // SAFETY: a window of a system class, which is never shown.
        let window = unsafe {
            CreateWindowExW(extended, class, None, style, 0, 0, 0, 0, parent, None, None, None)
        };
        let open = Self(window.map_err(|_| unavailable())?);
        // Programs that watch the clipboard hold it for a moment after each change.
        let mut deadline = Deadline::after(Duration::from_secs(2)).every(Duration::from_millis(10));
        // SAFETY: the window is this thread's.
        while unsafe { OpenClipboard(Some(open.0)) }.is_err() {
            if !deadline.pause_blocking() {
                return Err(unavailable());
            }
        }
        Ok(open)
    }

    fn has(&self, format: u32) -> bool {
        // SAFETY: a plain value.
        unsafe { IsClipboardFormatAvailable(format) }.is_ok()
    }

    pub(super) fn formats(&self) -> impl Iterator<Item = u32> {
        // SAFETY: a plain value.
        let after = |format| Some(unsafe { EnumClipboardFormats(format) }).filter(|&it| it != 0);
        std::iter::successors(after(0), move |&it| after(it))
    }

    pub(super) fn has_text(&self) -> bool {
        self.has(TEXT)
    }

    /// With `\n` for each line break.
    pub(super) fn text(&self) -> Result<Option<String>> {
        let read = || self.get(TEXT, MAX_BYTES).ok_or_else(unavailable);
        let Some(bytes) = self.has_text().then(read).transpose()? else { return Ok(None) };
        let units = bytes.chunks_exact(2).map(|it| u16::from_le_bytes([it[0], it[1]]));
        Ok(Some(until_nul(&Vec::from_iter(units)).replace("\r\n", "\n")))
    }

    pub(super) fn write_text(&self, text: &str) -> Result<()> {
        let text = with_crlf(text);
        let bytes = text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect();
        let marks =
            SECRET.into_iter().chain([FOR_HISTORY, OURS]).map(|it| (format(it), vec![0; 4]));
        self.replace(&Vec::from_iter(marks.chain([(TEXT, bytes)])))
    }

    pub(super) fn replace(&self, formats: &[(u32, Vec<u8>)]) -> Result<()> {
        // SAFETY: the clipboard is open.
        unsafe { EmptyClipboard() }.map_err(|_| unavailable())?;
        formats.iter().try_for_each(|(format, bytes)| self.set(*format, bytes))
    }

    pub(super) fn owner(&self) -> Option<Pid> {
        // SAFETY: it takes nothing.
        Handle::new(unsafe { GetClipboardOwner() }.ok()?)?.pid()
    }

    pub(super) fn offer(&self) -> ClipboardOffer {
        let shuns_history = self.get(format(FOR_HISTORY), 4).is_some_and(|it| it == [0; 4]);
        ClipboardOffer {
            owner: self.owner().and_then(processes::owner),
            is_secret: shuns_history || SECRET.into_iter().any(|mark| self.has(format(mark))),
            is_ours: self.has(format(OURS)),
        }
    }

    pub(super) fn get(&self, format: u32, max_bytes: usize) -> Option<Vec<u8>> {
        // SAFETY: the memory is the open clipboard's, and is read within its size while locked.
        unsafe {
            let memory = HGLOBAL(GetClipboardData(format).ok()?.0);
            let start = std::ptr::NonNull::new(GlobalLock(memory))?.cast::<u8>();
            let length = GlobalSize(memory).min(max_bytes);
            let bytes = std::slice::from_raw_parts(start.as_ptr(), length).to_vec();
            _ = GlobalUnlock(memory);
            Some(bytes)
        }
    }

    fn set(&self, format: u32, bytes: &[u8]) -> Result<()> {
        // SAFETY: the memory is written within its size while locked. It is then the clipboard's,
        // or else freed.
        unsafe {
            let memory = GlobalAlloc(GMEM_MOVEABLE, bytes.len()).map_err(|_| unavailable())?;
            let is_set = std::ptr::NonNull::new(GlobalLock(memory)).is_some_and(|start| {
                start.as_ptr().cast::<u8>().copy_from(bytes.as_ptr(), bytes.len());
                _ = GlobalUnlock(memory);
                SetClipboardData(format, Some(HANDLE(memory.0))).is_ok()
            });
            if !is_set {
                _ = GlobalFree(Some(memory));
            }
            is_set.then_some(()).ok_or_else(unavailable)
        }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        // SAFETY: the window is this thread's, and only this thread's hold on the clipboard ends.
        unsafe {
            _ = CloseClipboard();
            _ = DestroyWindow(self.0);
        }
    }
}

pub(super) fn format(name: PCWSTR) -> u32 {
    // SAFETY: each name is a constant that ends with a NUL.
    unsafe { RegisterClipboardFormatW(name) }
}

fn unavailable() -> Error {
    Error::new(
        ErrorKind::AppTimeout,
        "another program holds the clipboard, or the screen is locked",
    )
    .with_next_action("Try again in a moment.")
}
