//! Lists, activates and changes top-level windows.

use std::collections::HashMap;
use std::sync::OnceLock;

use aipm_client::api::Display;
use aipm_client::{Hwnd, Pid, Point, Rect, Result};
use async_trait::async_trait;
use desktop_session::win32::in_physical_pixels;
use tokio::sync::watch;
use tracing::instrument;
use windows::Win32::Foundation::{LPARAM, RECT};
use windows::Win32::Graphics::Gdi::{
    EnumDisplayMonitors, GetMonitorInfoW, HDC, HMONITOR, MONITORINFOEXW,
};
use windows::Win32::UI::Input::KeyboardAndMouse::{INPUT, SendInput};
use windows::Win32::UI::WindowsAndMessaging::*;
use windows::core::BOOL;

use super::com_thread::once;
use super::elevation::check_not_elevated;
use super::errors::blocked;
use super::events::Listener;
use super::stack::{self, Surface};
use super::window_handle::{Handle, rect};
use crate::platform::Permit;
use crate::platform::win32::processes;
use crate::platform::win32::text::until_nul;
use crate::platform::windows::{Existence, Window, WindowChange, WindowSystem};

#[derive(Debug, Default)]
pub(in crate::platform) struct Windows {
    changed: watch::Sender<()>,
    listener: OnceLock<Option<Listener>>,
}

#[async_trait]
impl WindowSystem for Windows {
    async fn name(&self) -> Result<&'static str> {
        Ok("Win32")
    }

    #[instrument(level = "debug", name = "list_windows", skip_all)]
    async fn list(&self) -> Result<Option<Vec<Window>>> {
        once(|| Ok(Some(list()))).await
    }

    fn changes(&self) -> watch::Receiver<()> {
        let changed = self.changed.clone();
        self.listener.get_or_init(|| Listener::of_windows(move || changed.send_replace(())));
        self.changed.subscribe()
    }

    async fn existence(&self, window: Hwnd) -> Result<Existence> {
        let window = Handle::of(window);
        if window.geometry().is_none() || window.has_style(WS_CHILD) {
            return Ok(Existence::Gone);
        }
        let is_open = once(move || Ok(stack::is_open(window))).await?;
        Ok(if is_open { Existence::Shown } else { Existence::Withdrawn })
    }

    async fn displays(&self) -> Result<Vec<Display>> {
        Ok(in_physical_pixels(displays))
    }

    async fn window_at(&self, point: Point) -> Result<Option<Hwnd>> {
        Ok(surface_at(point, Surface::Window).await?.map(Handle::hwnd))
    }

    async fn popup_owner_at(&self, point: Point) -> Result<Option<Pid>> {
        Ok(surface_at(point, Surface::Popup).await?.and_then(Handle::pid))
    }

    async fn has_keyboard(&self, window: Hwnd) -> Result<bool> {
        Ok(has_keyboard(Handle::of(window)))
    }

    #[instrument(level = "debug", skip(self, _permit))]
    async fn activate(&self, _permit: &Permit, window: Hwnd) -> Result<()> {
        once(move || activate(Handle::of(window))).await
    }

    #[instrument(level = "debug", name = "change_window", skip(self, _permit))]
    async fn change(&self, _permit: &Permit, window: Hwnd, how: WindowChange) -> Result<()> {
        once(move || change(Handle::of(window), how)).await
    }
}

pub(super) fn has_keyboard(window: Handle) -> bool {
    keyboard_holder() == Some(window)
}

fn keyboard_holder() -> Option<Handle> {
    Handle::foreground().filter(|it| it.is_enabled() && !it.has_style(WS_MINIMIZE))
}

fn list() -> Vec<Window> {
    // Asked once, or a focus that moves meanwhile would be listed in two windows.
    let focused = keyboard_holder();
    let mut owners = HashMap::new();
    let describe = |window: Handle| {
        let owner = stack::app_pid(window)
            .and_then(|pid| owners.entry(pid).or_insert_with(|| processes::owner(pid)).clone());
        let minimized = window.has_style(WS_MINIMIZE);
        // Without an owner, nothing tells whether its app is one that the person hides.
        let may_be_hidden = owner.is_none() && stack::is_store_frame(window);
        let parent = window.related(GW_OWNER).filter(|it| it.is_visible());
        let described = Window {
            is_shell: false,
            hwnd: window.hwnd(),
            title: if may_be_hidden { String::new() } else { window.title() },
            owner: owner.map(|owner| stack::as_prompt(window, owner)),
            rect: window.content().filter(|_| !minimized),
            focused: focused == Some(window),
            minimized,
            elsewhere: stack::is_cloaked(window),
            maximized: window.has_style(WS_MAXIMIZE),
            splash: false,
            modal_for: parent.filter(|it| !it.is_enabled()).map(Handle::hwnd),
            parent: parent.map(Handle::hwnd),
        };
        // One that closed meanwhile would have no owner, and so escape being hidden.
        window.exists().then_some(described)
    };
    let mut windows: Vec<_> = stack::windows().filter_map(describe).collect();
    windows.sort_by_key(|it| !it.is_shown());
    windows
}

/// Windows may ask the app whether the point is its own.
async fn surface_at(point: Point, kind: Surface) -> Result<Option<Handle>> {
    once(move || Ok(stack::at(point).filter(|&it| stack::surface(it) == Some(kind)))).await
}

/// A hung app would carry the request out long after its refusal.
pub(super) fn check_reachable(window: Handle) -> Result<()> {
    check_not_elevated(window.pid())?;
    window.ping()
}

fn activate(window: Handle) -> Result<()> {
    check_reachable(window)?;
    if !window.is_enabled() {
        return Err(blocked());
    }
    if window.has_style(WS_MINIMIZE) {
        show(window, SW_RESTORE);
    }
    // SAFETY: plain values, and one event of the size that is given.
    unsafe {
        // Only the source of the last input may change the front window. This input does nothing.
        SendInput(&[INPUT::default()], size_of::<INPUT>() as i32);
        _ = SetForegroundWindow(window.raw());
        let only_order = SWP_NOMOVE | SWP_NOSIZE | SWP_ASYNCWINDOWPOS;
        _ = SetWindowPos(window.raw(), Some(HWND_TOP), 0, 0, 0, 0, only_order);
    }
    Ok(())
}

fn change(window: Handle, change: WindowChange) -> Result<()> {
    check_reachable(window)?;
    match change {
        WindowChange::Close if !window.is_enabled() => return Err(blocked()),
        WindowChange::Close => _ = window.post(WM_SYSCOMMAND, SC_CLOSE as usize, 0),
        WindowChange::Minimize => show(window, SW_MINIMIZE),
        WindowChange::Maximize => show(window, SW_MAXIMIZE),
        WindowChange::Restore => {
            // A minimised window first goes back to what it was, which may be maximised.
            if window.has_style(WS_MINIMIZE) {
                show(window, SW_RESTORE);
            }
            show(window, SW_SHOWNOACTIVATE);
        }
        WindowChange::Move(to) => move_content(window, to),
    }
    Ok(())
}

/// Waits for the app, since a window has its new style before it has its new place.
fn show(window: Handle, how: SHOW_WINDOW_CMD) {
    // SAFETY: plain values.
    _ = unsafe { ShowWindow(window.raw(), how) };
}

fn move_content(window: Handle, to: Rect) {
    let Some((inner, outer)) = window.content().zip(window.bounds()) else { return };
    let (x, y) = (to.x.saturating_sub(inner.x - outer.x), to.y.saturating_sub(inner.y - outer.y));
    let length = |wanted: u32, inner: u32, outer: u32| {
        i32::try_from(wanted.saturating_add(outer.saturating_sub(inner))).unwrap_or(i32::MAX)
    };
    let (w, h) = (length(to.w, inner.w, outer.w), length(to.h, inner.h, outer.h));
    let mut flags = SWP_NOZORDER | SWP_NOACTIVATE | SWP_ASYNCWINDOWPOS;
    // Windows would resize a window that a person cannot.
    if !window.has_style(WS_THICKFRAME) {
        flags |= SWP_NOSIZE;
    }
    // SAFETY: plain values.
    _ = unsafe { SetWindowPos(window.raw(), None, x, y, w, h, flags) };
}

/// Places are in pixels at any scale, so no display has one.
fn displays() -> Vec<Display> {
    unsafe extern "system" fn push(monitor: HMONITOR, _: HDC, _: *mut RECT, list: LPARAM) -> BOOL {
        let mut info = MONITORINFOEXW::default();
        info.monitorInfo.cbSize = size_of::<MONITORINFOEXW>() as u32;
        // SAFETY: the call is told the size of `info`, and `list` is the vector below.
        unsafe {
            if GetMonitorInfoW(monitor, (&raw mut info).cast()).as_bool() {
                let name = until_nul(&info.szDevice).trim_start_matches(['\\', '.']).to_owned();
                let display = make!(Display { name, rect: rect(info.monitorInfo.rcMonitor) });
                (*(list.0 as *mut Vec<Display>)).push(display);
            }
        }
        true.into()
    }
    let mut displays = Vec::<Display>::new();
    // SAFETY: `push` is only called before this returns.
    _ = unsafe { EnumDisplayMonitors(None, None, Some(push), LPARAM(&raw mut displays as isize)) };
    displays
}
