//! aipm's window, made of the system's own controls, which screen readers know.

use std::path::Path;

use tokio::process::Command;
use windows::Win32::Foundation::{HWND, LPARAM, LRESULT, RECT, WPARAM};
use windows::Win32::Graphics::Gdi::{
    DEFAULT_GUI_FONT, DT_CALCRECT, DT_EDITCONTROL, DT_NOPREFIX, DT_WORDBREAK, DrawTextW, GetDC,
    GetStockObject, ReleaseDC, SelectObject,
};
use windows::Win32::System::SystemServices::{SS_EDITCONTROL, SS_NOPREFIX};
use windows::Win32::System::Threading::CREATE_NO_WINDOW;
use windows::Win32::UI::HiDpi::{
    DPI_AWARENESS_CONTEXT_UNAWARE_GDISCALED, SetThreadDpiAwarenessContext,
};
use windows::Win32::UI::Input::KeyboardAndMouse::SetFocus;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{HSTRING, PCWSTR, Result, w};

use super::window::{self, cannot_show};
use crate::platform::win32::text::read_text;
use crate::platform::{Control, Dialog, Dialogs, OpenDialog, Os, Pressed};

/// Sizes are in pixels at 96 DPI, and the system scales them.
const WIDTH: i32 = 460;
const GAP: i32 = 10;
const ROW_HEIGHT: i32 = 24;
const BUTTON_WIDTH: i32 = 140;

const STYLES: (WINDOW_STYLE, WINDOW_EX_STYLE) = (
    WINDOW_STYLE(WS_CAPTION.0 | WS_SYSMENU.0),
    WINDOW_EX_STYLE(WS_EX_TOPMOST.0 | WS_EX_DLGMODALFRAME.0),
);
/// The ids below it are the system's own, for Enter and Escape.
const FIRST_BUTTON: usize = 100;
/// Carries a control's id from the window procedure to the message loop.
const PRESSED: u32 = WM_APP;

struct ClassicDialog {
    window: HWND,
    /// Where the next control goes.
    top: i32,
    status: HWND,
    fields: Vec<HWND>,
    checks: Vec<HWND>,
    buttons: Vec<&'static str>,
}

impl Dialogs for Os {
    fn open_dialog(dialog: &Dialog) -> aipm_client::Result<impl OpenDialog> {
        ClassicDialog::open(dialog).map_err(cannot_show)
    }

    fn dialog_process(program: &Path) -> Command {
        let mut command = Command::new(program);
        command.creation_flags(CREATE_NO_WINDOW.0);
        command
    }
}

impl ClassicDialog {
    fn open(dialog: &Dialog) -> Result<Self> {
        // SAFETY: it takes no pointer.
        unsafe { SetThreadDpiAwarenessContext(DPI_AWARENESS_CONTEXT_UNAWARE_GDISCALED) };
        let window = window::create(w!("aipm-dialog"), Some(procedure), &dialog.title, STYLES)?;
        let (fields, checks, buttons) = (Vec::new(), Vec::new(), dialog.buttons.clone());
        let mut open = Self { window, top: GAP, status: HWND::default(), fields, checks, buttons };
        for control in &dialog.controls {
            match control {
                Control::Text(text) => _ = open.add_label(text, 0)?,
                Control::Field { label } => {
                    let field = open.add_field(label, "", 0)?;
                    open.fields.push(field);
                }
                Control::Password { label, text } => {
                    _ = open.add_field(label, text, ES_PASSWORD)?
                }
                Control::CheckBox { label } => {
                    let style = WS_TABSTOP.0 | BS_AUTOCHECKBOX as u32;
                    let check = open.add_row(w!("BUTTON"), label, style, ROW_HEIGHT)?;
                    open.checks.push(check);
                }
            }
        }
        open.status = open.add_label("", ROW_HEIGHT)?;
        let last_button = open.add_buttons()?;
        open.show(last_button).map(|()| open)
    }

    fn add_label(&mut self, text: &str, least_height: i32) -> Result<HWND> {
        let height = text_height(text).max(least_height);
        self.add_row(w!("STATIC"), text, SS_NOPREFIX.0 | SS_EDITCONTROL.0, height)
    }

    /// A field takes its name from the label before it.
    fn add_field(&mut self, label: &str, text: &str, style: i32) -> Result<HWND> {
        self.add_label(label, 0)?;
        let style = WS_TABSTOP.0 | WS_BORDER.0 | (ES_AUTOHSCROLL | style) as u32;
        self.add_row(w!("EDIT"), text, style, ROW_HEIGHT)
    }

    fn add_row(&mut self, class: PCWSTR, text: &str, style: u32, height: i32) -> Result<HWND> {
        let top = self.top;
        self.top += height + GAP;
        self.add(class, text, style, 0, [GAP, top, WIDTH - 2 * GAP, height])
    }

    /// Gives the last one.
    fn add_buttons(&mut self) -> Result<HWND> {
        let mut left = WIDTH - self.buttons.len() as i32 * (BUTTON_WIDTH + GAP);
        let mut last = HWND::default();
        for (label, id) in self.buttons.iter().zip(FIRST_BUTTON..) {
            let place = [left, self.top, BUTTON_WIDTH, ROW_HEIGHT];
            last = self.add(w!("BUTTON"), label, WS_TABSTOP.0, id, place)?;
            left += BUTTON_WIDTH + GAP;
        }
        self.top += ROW_HEIGHT + GAP;
        Ok(last)
    }

    fn add(
        &self,
        class: PCWSTR,
        text: &str,
        style: u32,
        id: usize,
        [x, y, w, h]: [i32; 4],
    ) -> Result<HWND> {
        let (text, style) = (HSTRING::from(text), WS_CHILD | WS_VISIBLE | WINDOW_STYLE(style));
        let (plain, parent, id) = (WINDOW_EX_STYLE(0), Some(self.window), Some(HMENU(id as _)));
        // SAFETY: the system copies the text, and a stock font is never freed.
        unsafe {
            let child =
                CreateWindowExW(plain, class, &text, style, x, y, w, h, parent, id, None, None)?;
            let font = WPARAM(GetStockObject(DEFAULT_GUI_FONT).0 as usize);
            SendMessageW(child, WM_SETFONT, Some(font), None);
            Ok(child)
        }
    }

    fn show(&self, focus: HWND) -> Result<()> {
        let mut frame = RECT { right: WIDTH, bottom: self.top, ..RECT::default() };
        // SAFETY: the rectangle outlives the call, and the windows are this thread's.
        unsafe {
            AdjustWindowRectEx(&mut frame, STYLES.0, false, STYLES.1)?;
            let (w, h) = (frame.right - frame.left, frame.bottom - frame.top);
            let x = (GetSystemMetrics(SM_CXSCREEN) - w) / 2;
            let y = (GetSystemMetrics(SM_CYSCREEN) - h) / 2;
            SetWindowPos(self.window, None, x, y, w, h, SWP_NOZORDER | SWP_SHOWWINDOW)?;
            // The system may keep another app in front, and the window is topmost all the same.
            let _ = SetForegroundWindow(self.window);
            let _ = SetFocus(Some(focus));
        }
        Ok(())
    }
}

impl OpenDialog for ClassicDialog {
    fn next_press(&mut self) -> Option<Pressed> {
        let mut message = MSG::default();
        // SAFETY: the message outlives the calls, and the windows are this thread's.
        unsafe {
            while GetMessageW(&mut message, None, 0, 0).0 > 0 {
                if (message.hwnd, message.message) != (self.window, PRESSED) {
                    if !IsDialogMessageW(self.window, &message).as_bool() {
                        DispatchMessageW(&message);
                    }
                } else if message.wParam.0 == IDCANCEL.0 as usize {
                    break;
                } else if let Some(at) = message.wParam.0.checked_sub(FIRST_BUTTON) {
                    let is_on = |&it: &HWND| SendMessageW(it, BM_GETCHECK, None, None).0 != 0;
                    return Some(Pressed {
                        button: self.buttons.get(at)?,
                        fields: self.fields.iter().map(|&it| text_of(it)).collect(),
                        checks: self.checks.iter().map(is_on).collect(),
                    });
                }
            }
        }
        None
    }

    fn say(&mut self, text: &str) {
        // SAFETY: the system copies the text.
        let _ = unsafe { SetWindowTextW(self.status, &HSTRING::from(text)) };
    }
}

impl Drop for ClassicDialog {
    fn drop(&mut self) {
        // SAFETY: the window is this thread's.
        let _ = unsafe { DestroyWindow(self.window) };
    }
}

extern "system" fn procedure(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    // A click leaves the high word 0, so `w` is then the control's id.
    let id = match message {
        WM_COMMAND if w.0 >> 16 == BN_CLICKED as usize => w,
        WM_CLOSE => WPARAM(IDCANCEL.0 as usize),
        // SAFETY: the arguments are the system's own.
        _ => return unsafe { DefWindowProcW(window, message, w, l) },
    };
    // SAFETY: the message holds no pointer.
    let _ = unsafe { PostMessageW(Some(window), PRESSED, id, LPARAM(0)) };
    LRESULT(0)
}

fn text_height(text: &str) -> i32 {
    // An empty slice has no address that the system could read.
    let mut text: Vec<u16> = text.encode_utf16().chain([u16::from(b' ')]).collect();
    let mut rect = RECT { right: WIDTH - 2 * GAP, ..RECT::default() };
    let format = DT_CALCRECT | DT_WORDBREAK | DT_EDITCONTROL | DT_NOPREFIX;
    // SAFETY: the text and the rectangle outlive the call, and the context is given back.
    unsafe {
        let screen = GetDC(None);
        SelectObject(screen, GetStockObject(DEFAULT_GUI_FONT));
        let height = DrawTextW(screen, &mut text, &mut rect, format);
        ReleaseDC(None, screen);
        height
    }
}

fn text_of(control: HWND) -> String {
    // SAFETY: the call is given the buffer's length.
    read_text(1024, |buffer| unsafe { GetWindowTextW(control, buffer) })
}
