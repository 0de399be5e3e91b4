//! Which top-level windows are an app's own, which are its menus and tooltips, and whose they are.

use aipm_client::{Pid, Point};
use desktop_session::win32::in_physical_pixels;
use windows::Win32::Foundation::POINT;
use windows::Win32::System::Com::{CLSCTX_ALL, CoCreateInstance};
use windows::Win32::UI::Shell::{IVirtualDesktopManager, VirtualDesktopManager};
use windows::Win32::UI::WindowsAndMessaging::*;

use super::window_handle::Handle;
use crate::platform::Owner;
use crate::platform::win32::processes;

/// The wallpaper, the taskbars, what Windows shows in the place of a hung window, and the console
/// that each pane of Windows Terminal has and never shows.
const SHELL_CLASSES: [&str; 7] = [
    "Progman",
    "WorkerW",
    "Shell_TrayWnd",
    "Shell_SecondaryTrayWnd",
    "SysShadow",
    "Ghost",
    "PseudoConsoleWindow",
];
/// Prompts that Windows may show from the process of the app that asks, and the program that
/// shows them otherwise.
const PROMPT_CLASSES: [(&str, &str); 3] = [
    ("Credential Dialog Xaml Host", "credentialuibroker"),
    ("Shell_SystemDialog", "consent"),
    ("Shell_SystemDialogProxy", "consent"),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Surface {
    Window,
    /// A menu, a list of options or a tooltip.
    Popup,
}

/// `None` for one that is not shown, or belongs to no app.
pub(super) fn surface(window: Handle) -> Option<Surface> {
    surface_on_any_desktop(window).filter(|_| !is_cloaked(window))
}

fn surface_on_any_desktop(window: Handle) -> Option<Surface> {
    let geometry = window.is_visible().then(|| window.geometry())??;
    let is_empty = geometry.footprint.is_some_and(|it| it.w <= 1 || it.h <= 1);
    if is_empty || SHELL_CLASSES.contains(&&*window.class()) {
        return None;
    }
    let is_named = || !window.title().is_empty() || window.related(GW_OWNER).is_none();
    Some(surface_by_style(WINDOW_STYLE(window.style()), window.extended_style(), is_named))
}

/// A window of another virtual desktop is cloaked, and so is a Store app's that has closed.
pub(super) fn is_cloaked(window: Handle) -> bool {
    window.geometry().is_some_and(|it| it.cloaked)
}

/// Whether it is an app's window, on this virtual desktop or another. The thread must have COM.
pub(super) fn is_open(window: Handle) -> bool {
    // SAFETY: any handle may be asked about.
    let is_here = || unsafe {
        CoCreateInstance::<_, IVirtualDesktopManager>(&VirtualDesktopManager, None, CLSCTX_ALL)
            .and_then(|desktops| desktops.IsWindowOnCurrentVirtualDesktop(window.raw()))
    };
    surface_on_any_desktop(window) == Some(Surface::Window)
        && (!is_cloaked(window) || is_here().is_ok_and(|it| !it.as_bool()))
}

/// Those that are [open](is_open), topmost first.
pub(super) fn windows() -> impl Iterator<Item = Handle> {
    Handle::top_level().filter(|&it| is_open(it))
}

pub(super) fn windows_of(app: Pid) -> impl Iterator<Item = Handle> {
    Handle::top_level()
        .filter(move |&it| it.is_visible() && app_pid(it) == Some(app) && is_open(it))
}

fn surface_by_style(
    style: WINDOW_STYLE,
    extended: WINDOW_EX_STYLE,
    is_named: impl FnOnce() -> bool,
) -> Surface {
    let floats = extended.contains(WS_EX_TOOLWINDOW) || extended.contains(WS_EX_NOACTIVATE);
    match style.contains(WS_CAPTION) || extended.contains(WS_EX_APPWINDOW) || !floats && is_named()
    {
        true => Surface::Window,
        false => Surface::Popup,
    }
}

/// Topmost first.
pub(super) fn popups() -> impl Iterator<Item = Handle> {
    Handle::top_level().filter(|&it| surface(it) == Some(Surface::Popup))
}

/// The top-level window that a click at this point would reach.
pub(super) fn at(Point { x, y }: Point) -> Option<Handle> {
    // SAFETY: it takes a plain point.
    let hit = Handle::new(in_physical_pixels(|| unsafe { WindowFromPoint(POINT { x, y }) }));
    hit.map(Handle::root)
}

/// The process of the app that a window shows. A Store app's frame is another program's.
pub(super) fn app_pid(window: Handle) -> Option<Pid> {
    if !is_store_frame(window) {
        return window.pid();
    }
    const STORE_APP: &str = "Windows.UI.Core.CoreWindow";
    // A minimised frame lets go of the app's window, which keeps the title.
    let detached = || {
        let title = window.title();
        let mut pids = Handle::of_class(STORE_APP).filter(|it| it.title() == title);
        let first = pids.next()?;
        pids.all(|it| it.pid() == first.pid()).then_some(first)
    };
    window.children().find(|it| it.class() == STORE_APP).or_else(detached)?.pid()
}

pub(super) fn is_store_frame(window: Handle) -> bool {
    window.class() == "ApplicationFrameWindow"
        && window
            .pid()
            .and_then(processes::owner)
            .is_some_and(|it| it.app == "applicationframehost")
}

/// `owner`, unless the window is one of Windows' own prompts.
pub(super) fn as_prompt(window: Handle, owner: Owner) -> Owner {
    let class = window.class();
    match PROMPT_CLASSES.iter().find(|(name, _)| *name == class) {
        // The ordinary dialogs of Settings have the class of a question about privacy.
        Some((_, "consent")) if owner.app == "systemsettings" => owner,
        Some((_, program)) => Owner { app: (*program).to_owned(), ..owner },
        None => owner,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn menus_and_tooltips_are_told_from_windows() {
        let plain = WINDOW_EX_STYLE(0);
        for (style, extended, is_named, kind) in [
            (WS_OVERLAPPEDWINDOW, plain, false, Surface::Window),
            (WS_POPUP | WS_CAPTION, WS_EX_TOOLWINDOW, true, Surface::Window),
            (WS_POPUP, plain, true, Surface::Window),
            (WS_POPUP | WS_BORDER, WS_EX_TOOLWINDOW | WS_EX_TOPMOST, true, Surface::Popup),
            (WS_POPUP, WS_EX_NOACTIVATE, true, Surface::Popup),
            (WS_POPUP, plain, false, Surface::Popup),
        ] {
            assert_eq!(surface_by_style(style, extended, || is_named), kind, "{style:?}");
        }
    }
}
