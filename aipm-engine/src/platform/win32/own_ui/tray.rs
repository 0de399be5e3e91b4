//! The icon in the notification area. A thread of its own has the window that hears its clicks.

use std::ffi::OsString;
use std::sync::{LazyLock, Mutex};
use std::thread;

use aipm_client::Result;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;
use windows::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
use windows::Win32::UI::Shell::*;
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::w;

use super::window::{self, cannot_show};
use super::{login, menu};
use crate::platform::{ICON_SIZE, IconUse, ItemId, Notice, Os, Tray, TrayView, Trays};
use crate::util::{internal_error, lock};

const CLICKED: u32 = WM_APP;
const NIN_KEYSELECT: u32 = NIN_SELECT | 1;

/// What the window procedure needs. A process has one tray.
#[derive(Default)]
struct Shared {
    view: TrayView,
    notice_item: Option<ItemId>,
    chosen: Option<UnboundedSender<ItemId>>,
}

static SHARED: LazyLock<Mutex<Shared>> = LazyLock::new(Mutex::default);

/// The shell sends this to all windows when it has started, or started again.
// SAFETY: the name is static.
static TASKBAR_CREATED: LazyLock<u32> =
    LazyLock::new(|| unsafe { RegisterWindowMessageW(w!("TaskbarCreated")) });

struct NotifyIcon {
    window: HWND,
    is_shown: bool,
}

impl Trays for Os {
    async fn open_tray(
        view: TrayView,
        _: IconUse,
        chosen: UnboundedSender<ItemId>,
    ) -> Result<impl Tray> {
        *lock(&SHARED) = Shared { view, notice_item: None, chosen: Some(chosen) };
        let (report, created) = oneshot::channel();
        thread::spawn(move || {
            let window =
                window::create(w!("aipm-tray"), Some(procedure), "aipm", Default::default());
            let _ = report.send(window.map(|it| it.0 as usize).map_err(cannot_show));
            dispatch_messages();
        });
        let window = HWND(created.await.map_err(|_| internal_error())?? as _);
        leave_own_console();
        Ok(NotifyIcon { window, is_shown: show_icon(window) })
    }

    fn start_tray_at_login(command: &[OsString], on: bool) -> Result<String> {
        login::set(command, on)
    }
}

impl Tray for NotifyIcon {
    async fn show(&mut self, view: TrayView) -> Result<()> {
        lock(&SHARED).view = view;
        self.is_shown = show_icon(self.window);
        Ok(())
    }

    async fn notify(&mut self, notice: Notice) -> Result<()> {
        lock(&SHARED).notice_item = notice.item;
        let balloon = NOTIFYICONDATAW {
            uFlags: NIF_INFO,
            szInfoTitle: wide(&notice.summary),
            szInfo: wide(&notice.body),
            dwInfoFlags: NIIF_INFO | NIIF_NOSOUND,
            ..icon_of(self.window)
        };
        // SAFETY: the structure holds its own texts.
        unsafe { Shell_NotifyIconW(NIM_MODIFY, &balloon) }.ok().map_err(cannot_show)
    }

    fn hindrance(&self) -> Option<&'static str> {
        (!self.is_shown).then_some("there is no taskbar")
    }
}

impl Drop for NotifyIcon {
    fn drop(&mut self) {
        // SAFETY: the structure holds no pointer.
        let _ = unsafe { Shell_NotifyIconW(NIM_DELETE, &icon_of(self.window)) };
    }
}

/// Started at login or from Explorer, the program was given a console that nobody needs.
fn leave_own_console() {
    // SAFETY: the first call is given the buffer's length, and the second takes nothing.
    unsafe {
        if GetConsoleProcessList(&mut [0; 2]) == 1 {
            let _ = FreeConsole();
        }
    }
}

fn dispatch_messages() {
    let mut message = MSG::default();
    // SAFETY: the message outlives the calls.
    unsafe {
        while GetMessageW(&mut message, None, 0, 0).0 > 0 {
            DispatchMessageW(&message);
        }
    }
}

extern "system" fn procedure(window: HWND, message: u32, w: WPARAM, l: LPARAM) -> LRESULT {
    let item = match (message, l.0 as u32) {
        (CLICKED, NIN_SELECT | NIN_KEYSELECT | WM_CONTEXTMENU) => {
            // A copy, since the menu stays open for as long as the person likes.
            let items = lock(&SHARED).view.menu.clone();
            menu::choose(window, &items)
        }
        (CLICKED, NIN_BALLOONUSERCLICK) => lock(&SHARED).notice_item,
        _ if message == *TASKBAR_CREATED => {
            show_icon(window);
            None
        }
        // SAFETY: the arguments are the system's own.
        _ => return unsafe { DefWindowProcW(window, message, w, l) },
    };
    if let (Some(item), Some(chosen)) = (item, &lock(&SHARED).chosen) {
        let _ = chosen.send(item);
    }
    LRESULT(0)
}

/// Adds the icon if the shell does not have it, and says whether it has it now.
fn show_icon(window: HWND) -> bool {
    let TrayView { icon, tooltip, .. } = lock(&SHARED).view.clone();
    let colours: Vec<u8> = icon.iter().flat_map(|&[a, r, g, b]| [b, g, r, a]).collect();
    let (mask, size) = ([0u8; ICON_SIZE * ICON_SIZE / 8], ICON_SIZE as i32);
    if icon.len() != ICON_SIZE * ICON_SIZE {
        return false;
    }
    // SAFETY: both bitmaps have the size that is given, and the shell copies the icon.
    unsafe {
        let Ok(image) = CreateIcon(None, size, size, 1, 32, mask.as_ptr(), colours.as_ptr()) else {
            return false;
        };
        let data = NOTIFYICONDATAW {
            uFlags: NIF_ICON | NIF_TIP | NIF_MESSAGE,
            uCallbackMessage: CLICKED,
            hIcon: image,
            szTip: wide(tooltip),
            // This version reports the keyboard as well as the mouse.
            Anonymous: NOTIFYICONDATAW_0 { uVersion: NOTIFYICON_VERSION },
            ..icon_of(window)
        };
        let tell = |what| Shell_NotifyIconW(what, &data).as_bool();
        let is_shown = tell(NIM_MODIFY) || (tell(NIM_ADD) && tell(NIM_SETVERSION));
        let _ = DestroyIcon(image);
        is_shown
    }
}

fn icon_of(window: HWND) -> NOTIFYICONDATAW {
    let size = size_of::<NOTIFYICONDATAW>() as u32;
    NOTIFYICONDATAW { cbSize: size, hWnd: window, uID: 1, ..NOTIFYICONDATAW::default() }
}

/// As much of the text as fits before a final 0.
fn wide<const N: usize>(text: &str) -> [u16; N] {
    let mut units = text.encode_utf16().take(N - 1);
    std::array::from_fn(|_| units.next().unwrap_or(0))
}
