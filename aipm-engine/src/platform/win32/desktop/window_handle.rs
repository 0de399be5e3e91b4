//! One window or control: what Windows knows of it, and messages to it.

use aipm_client::{Hwnd, Pid, Rect, Result};
use desktop_session::WindowId;
use desktop_session::win32::{self, Geometry, in_physical_pixels};
use windows::Win32::Foundation::{HANDLE, HWND, LPARAM, RECT, WPARAM};
use windows::Win32::Graphics::Gdi::{MONITOR_DEFAULTTONEAREST, MonitorFromWindow};
use windows::Win32::UI::HiDpi::{GetDpiForMonitor, GetDpiForWindow, MDT_EFFECTIVE_DPI};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::{HSTRING, PCWSTR, w};

use super::errors::hung;
use crate::platform::win32::text::read_text;

/// How long an app is given to answer a message.
const TIMEOUT_MS: u32 = 3000;
/// Ends a walk through windows that are being put in another order.
const MAX_CHILDREN: usize = 10_000;
const TYPED_IN: PCWSTR = w!("aipm.typed");

/// The window may close at any moment. Each call then gives nothing, zero or `false`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::platform) struct Handle(usize);

impl Handle {
    pub(super) fn new(window: HWND) -> Option<Self> {
        (!window.is_invalid()).then_some(Self(window.0 as usize))
    }

    /// Windows ignores a handle's upper half, so a larger number must not reach it.
    pub(in crate::platform) fn of(window: Hwnd) -> Self {
        let lower = window.0 as i32;
        let is_handle = u32::try_from(window.0).is_ok() || i64::from(lower) as u64 == window.0;
        Self(if is_handle { lower as usize } else { 0 })
    }

    /// Topmost first.
    pub(super) fn top_level() -> impl Iterator<Item = Self> {
        win32::top_level().into_iter().map(|id| Self(id.0 as usize))
    }

    /// Top-level ones, with those of Store apps, which `top_level` leaves out.
    pub(super) fn of_class(class: &str) -> impl Iterator<Item = Self> {
        let class = HSTRING::from(class);
        let after = move |it: Option<HWND>| {
            // SAFETY: the name outlives the call, and any handle may be given.
            Self::new(unsafe { FindWindowExW(None, it, &class, None) }.ok()?)
        };
        std::iter::successors(after(None), move |it| after(Some(it.raw()))).take(MAX_CHILDREN)
    }

    pub(super) fn foreground() -> Option<Self> {
        // SAFETY: it takes nothing.
        Self::new(unsafe { GetForegroundWindow() })
    }

    pub(super) fn raw(self) -> HWND {
        HWND(self.0 as _)
    }

    pub(super) fn hwnd(self) -> Hwnd {
        Hwnd(self.0 as u64)
    }

    pub(super) fn exists(self) -> bool {
        self.thread() != 0
    }

    pub(super) fn thread(self) -> u32 {
        // SAFETY: any handle may be asked about.
        unsafe { GetWindowThreadProcessId(self.raw(), None) }
    }

    pub(in crate::platform) fn pid(self) -> Option<Pid> {
        let mut pid = 0;
        // SAFETY: it writes only to `pid`.
        unsafe { GetWindowThreadProcessId(self.raw(), Some(&mut pid)) };
        (pid != 0).then_some(Pid(pid))
    }

    pub(super) fn style(self) -> u32 {
        // SAFETY: any handle may be asked about.
        unsafe { GetWindowLongW(self.raw(), GWL_STYLE) }.cast_unsigned()
    }

    pub(super) fn has_style(self, style: WINDOW_STYLE) -> bool {
        WINDOW_STYLE(self.style()).contains(style)
    }

    pub(super) fn extended_style(self) -> WINDOW_EX_STYLE {
        // SAFETY: any handle may be asked about.
        WINDOW_EX_STYLE(unsafe { GetWindowLongW(self.raw(), GWL_EXSTYLE) }.cast_unsigned())
    }

    /// Whether it and all that hold it are visible.
    pub(in crate::platform) fn is_visible(self) -> bool {
        // SAFETY: any handle may be asked about.
        unsafe { IsWindowVisible(self.raw()) }.as_bool()
    }

    pub(super) fn is_enabled(self) -> bool {
        !self.has_style(WS_DISABLED)
    }

    pub(super) fn has_menu_bar(self) -> bool {
        // SAFETY: any handle may be asked about.
        !self.has_style(WS_CHILD) && !unsafe { GetMenu(self.raw()) }.is_invalid()
    }

    /// Whether keys go to it while its window is in front.
    pub(super) fn has_focus(self) -> bool {
        let mut info =
            GUITHREADINFO { cbSize: size_of::<GUITHREADINFO>() as u32, ..Default::default() };
        // SAFETY: it writes only to `info`, whose size it is told.
        unsafe { GetGUIThreadInfo(self.thread(), &mut info) }.is_ok()
            && info.hwndFocus == self.raw()
    }

    pub(in crate::platform) fn class(self) -> String {
        // SAFETY: it writes only to the buffer.
        read_text(256, |buffer| unsafe { GetClassNameW(self.raw(), buffer) })
    }

    /// The title as Windows keeps it, so the app is not asked.
    pub(super) fn title(self) -> String {
        // SAFETY: it writes only to the buffer.
        read_text(2048, |buffer| unsafe { InternalGetWindowText(self.raw(), buffer) })
    }

    pub(super) fn geometry(self) -> Option<Geometry> {
        win32::geometry(WindowId(self.0 as u64))
    }

    /// Its client area, on the screen.
    pub(super) fn content(self) -> Option<Rect> {
        let desktop_session::Rect { x, y, w, h } = self.geometry()?.content;
        (w > 0 && h > 0).then_some(Rect { x, y, w, h })
    }

    /// All of it, on the screen.
    pub(super) fn bounds(self) -> Option<Rect> {
        let mut edges = RECT::default();
        // SAFETY: it writes only to `edges`.
        in_physical_pixels(|| unsafe { GetWindowRect(self.raw(), &mut edges) }).ok()?;
        rect(edges)
    }

    /// More than 1 where Windows scales an app that does not scale itself.
    pub(super) fn pixels_per_unit(self) -> f64 {
        let (mut across, mut down) = (0, 0);
        // SAFETY: it writes only to the two numbers, and any handle may be asked about.
        let own = in_physical_pixels(|| unsafe {
            let monitor = MonitorFromWindow(self.raw(), MONITOR_DEFAULTTONEAREST);
            _ = GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, &mut across, &mut down);
            GetDpiForWindow(self.raw())
        });
        if own == 0 || across == 0 { 1.0 } else { f64::from(across) / f64::from(own) }
    }

    pub(super) fn related(self, how: GET_WINDOW_CMD) -> Option<Self> {
        // SAFETY: any handle may be asked about.
        Self::new(unsafe { GetWindow(self.raw(), how) }.ok()?)
    }

    /// What holds a control.
    pub(super) fn parent(self) -> Option<Self> {
        // SAFETY: any handle may be asked about.
        Self::new(unsafe { GetAncestor(self.raw(), GA_PARENT) })
            .filter(|_| self.has_style(WS_CHILD))
    }

    /// It, and then all that hold it, up to its top-level window.
    pub(super) fn path(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| it.parent()).take(MAX_CHILDREN)
    }

    pub(super) fn root(self) -> Self {
        self.path().last().unwrap_or(self)
    }

    /// Its siblings on one side, the nearest first.
    pub(super) fn siblings(self, side: GET_WINDOW_CMD) -> impl Iterator<Item = Self> {
        std::iter::successors(self.related(side), move |it| it.related(side)).take(MAX_CHILDREN)
    }

    /// The visible ones, topmost first, which in a dialog is the order of the tab key.
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let first = self.related(GW_CHILD);
        let rest = first.into_iter().flat_map(|it| it.siblings(GW_HWNDNEXT));
        first.into_iter().chain(rest).filter(|it| it.has_style(WS_VISIBLE))
    }

    /// Fails if the app's loop does not come round.
    pub(super) fn ping(self) -> Result<()> {
        self.send(WM_NULL, 0, 0).map(drop)
    }

    /// Only for messages that hold no pointer.
    pub(super) fn send(self, message: u32, first: usize, second: isize) -> Result<isize> {
        let mut answer = 0;
        let (first, second) = (WPARAM(first), LPARAM(second));
        let (flags, place) = (SMTO_ABORTIFHUNG, Some(&raw mut answer));
        // SAFETY: it writes only to `answer`, and to a buffer that `send_buffer` keeps alive.
        let sent = unsafe {
            SendMessageTimeoutW(self.raw(), message, first, second, flags, TIMEOUT_MS, place)
        };
        if sent.0 == 0 && self.exists() { Err(hung()) } else { Ok(answer.cast_signed()) }
    }

    /// For the messages whose buffer Windows carries between processes.
    ///
    /// # Safety
    ///
    /// The buffer must hold all that the message reads or writes.
    pub(super) unsafe fn send_buffer<T>(
        self,
        message: u32,
        first: usize,
        mut buffer: Vec<T>,
    ) -> Result<Vec<T>> {
        if let Err(error) = self.send(message, first, buffer.as_mut_ptr() as isize) {
            // A window of this process is given the buffer itself, and may use it yet.
            if self.pid() == Some(Pid(std::process::id())) {
                buffer.leak();
            }
            return Err(error);
        }
        Ok(buffer)
    }

    /// Does not wait, since the app may answer with a modal dialog. Nor may the handler of a sent
    /// message call COM.
    pub(super) fn post(self, message: u32, first: usize, second: isize) -> bool {
        // SAFETY: Windows refuses a message that holds a pointer.
        unsafe { PostMessageW(Some(self.raw()), message, WPARAM(first), LPARAM(second)) }.is_ok()
    }

    /// The mark is kept with the window, so it ends with that and holds for the next engine too.
    pub(super) fn note_typing(self) {
        // SAFETY: the name is a constant, and the value is never used as a handle.
        _ = unsafe { SetPropW(self.raw(), TYPED_IN, Some(HANDLE(std::ptr::dangling_mut()))) };
    }

    /// Whether a field in it may hold text of ours that the app has not taken yet.
    pub(super) fn was_typed_in(self) -> bool {
        // SAFETY: the name is a constant.
        !unsafe { GetPropW(self.raw(), TYPED_IN) }.is_invalid()
    }
}

/// `None` for an empty one.
pub(super) fn rect(RECT { left, top, right, bottom }: RECT) -> Option<Rect> {
    let (w, h) = (right.abs_diff(left), bottom.abs_diff(top));
    (right > left && bottom > top).then_some(Rect { x: left, y: top, w, h })
}

/// Held by a test that opens a window, since another may be watching for new ones.
#[cfg(test)]
pub(super) static TEST_WINDOWS: std::sync::Mutex<()> = std::sync::Mutex::new(());

/// It ends with its thread.
#[cfg(test)]
pub(super) fn test_window() -> Handle {
    let (class, plain, style) =
        (w!("Static"), WINDOW_EX_STYLE(0), WS_OVERLAPPEDWINDOW | WS_VISIBLE);
    // SAFETY: a window of a system class.
    let window = unsafe {
        CreateWindowExW(plain, class, None, style, 0, 0, 200, 99, None, None, None, None)
    };
    Handle::new(window.unwrap()).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_that_only_ends_like_a_handle_is_no_window() {
        // SAFETY: it takes nothing.
        let desktop = Handle::new(unsafe { GetDesktopWindow() }).unwrap().hwnd();
        assert!(Handle::of(desktop).exists());
        assert!(!Handle::of(Hwnd(desktop.0 | 1 << 32)).exists());
    }
}
