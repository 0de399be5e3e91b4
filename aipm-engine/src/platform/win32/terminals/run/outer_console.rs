//! The person's console, which for the time of a run is a plain terminal.

use std::fs::File;
use std::io::{self, IsTerminal, PipeWriter, Write};
use std::sync::Arc;
use std::thread;

use aipm_client::Hwnd;
use windows::Win32::Globalization::CP_UTF8;
use windows::Win32::System::Console::{
    CONSOLE_MODE, DISABLE_NEWLINE_AUTO_RETURN, ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT,
    ENABLE_PROCESSED_INPUT, ENABLE_VIRTUAL_TERMINAL_INPUT, ENABLE_VIRTUAL_TERMINAL_PROCESSING,
    GetConsoleOutputCP, INPUT_RECORD, KEY_EVENT, ReadConsoleInputW, SetConsoleMode,
    SetConsoleOutputCP,
};
use windows::Win32::System::Threading::{INFINITE, WaitForSingleObject};
use windows::Win32::UI::Input::KeyboardAndMouse::VK_MENU;

use crate::platform::shared::runs::{Recorder, Size};
use crate::platform::win32::desktop::Handle;
use crate::platform::win32::handle::raw;
use crate::platform::win32::terminals::own_console::{self, layout, mode};

/// Switches off the encoding of keys that a pseudo-console asks for.
const PLAIN_KEYS: &str = "\x1b[?9001l";

/// Dropping it puts the console back as it was.
pub(super) struct OuterConsole {
    keyboard: File,
    screen: File,
    usual: (CONSOLE_MODE, CONSOLE_MODE, u32),
}

impl OuterConsole {
    /// `None` when no standard stream is a console.
    pub(super) fn take() -> io::Result<Option<Self>> {
        if !(io::stdin().is_terminal() || io::stdout().is_terminal() || io::stderr().is_terminal())
        {
            return Ok(None);
        }
        let (keyboard, screen) = (own_console::keyboard()?, own_console::screen()?);
        // SAFETY: it takes nothing.
        let usual = (mode(&keyboard)?, mode(&screen)?, unsafe { GetConsoleOutputCP() });
        let console = Self { keyboard, screen, usual };
        let cooked = ENABLE_LINE_INPUT | ENABLE_ECHO_INPUT | ENABLE_PROCESSED_INPUT;
        let drawing = ENABLE_VIRTUAL_TERMINAL_PROCESSING | DISABLE_NEWLINE_AUTO_RETURN;
        let keys = usual.0 & !cooked | ENABLE_VIRTUAL_TERMINAL_INPUT;
        console.set((keys, usual.1 | drawing, CP_UTF8))?;
        own_console::ignore_interrupts();
        // A pseudo-console begins by erasing the screen, so move that into the history.
        let rows = console.size().map_or(0, |size| size.rows.into());
        (&console.screen).write_all("\r\n".repeat(rows).as_bytes())?;
        Ok(Some(console))
    }

    fn set(&self, (keys, drawing, code_page): (CONSOLE_MODE, CONSOLE_MODE, u32)) -> io::Result<()> {
        // SAFETY: the handles are open.
        unsafe {
            SetConsoleMode(raw(&self.keyboard), keys)?;
            SetConsoleMode(raw(&self.screen), drawing)?;
            Ok(SetConsoleOutputCP(code_page)?)
        }
    }

    pub(super) fn size(&self) -> Option<Size> {
        let view = layout(&self.screen).ok()?.srWindow;
        let span = |first: i16, last: i16| (last - first + 1).unsigned_abs();
        Some(Size { rows: span(view.Top, view.Bottom), columns: span(view.Left, view.Right) })
    }

    /// `None` in an editor's terminal, whose console's window is never shown.
    pub(super) fn window(&self) -> Option<Hwnd> {
        own_console::window().filter(|&window| Handle::of(window).is_visible())
    }

    /// Passes on the person's keys from now on, and gives the screen to draw on.
    pub(super) fn connect(
        &self,
        to: &Arc<PipeWriter>,
        recorder: &Arc<Recorder>,
    ) -> io::Result<File> {
        let (keyboard, to, recorder) = (self.keyboard.try_clone()?, to.clone(), recorder.clone());
        thread::spawn(move || -> io::Result<()> {
            let mut units = Vec::new();
            loop {
                // An escape sequence goes in one piece, and half a character waits for its rest.
                units.extend(read(&keyboard)?);
                let half = units.pop_if(|unit| (0xd800..0xdc00).contains(unit));
                let keys = String::from_utf16_lossy(&units);
                units = Vec::from_iter(half);
                recorder.note_keys(keys.as_bytes());
                (&*to).write_all(keys.as_bytes())?;
            }
        });
        self.screen.try_clone()
    }

    pub(super) fn leave(mut self, undoing_modes: &str) {
        let _ = write!(self.screen, "{undoing_modes}{PLAIN_KEYS}");
    }
}

impl Drop for OuterConsole {
    fn drop(&mut self) {
        let _ = self.set(self.usual);
    }
}

/// What has been typed, as a terminal's characters. It takes only what is there, so that no read
/// is left waiting for the keys that come after the run.
fn read(keyboard: &File) -> io::Result<Vec<u16>> {
    let (mut records, mut count) = ([INPUT_RECORD::default(); 256], 0);
    // SAFETY: it writes within the slice, and a record of a key holds that member.
    unsafe {
        WaitForSingleObject(raw(keyboard), INFINITE);
        ReadConsoleInputW(raw(keyboard), &mut records, &raw mut count)?;
        let keys =
            records[..count as usize].iter().filter(|it| u32::from(it.EventType) == KEY_EVENT);
        // A character that was entered by its number comes as Alt goes up.
        let typed = keys
            .map(|it| it.Event.KeyEvent)
            .filter(|it| it.bKeyDown.as_bool() || it.wVirtualKeyCode == VK_MENU.0);
        let units = typed.flat_map(|it| {
            std::iter::repeat_n(it.uChar.UnicodeChar, it.wRepeatCount.max(1).into())
        });
        Ok(units.filter(|&unit| unit != 0).collect())
    }
}
