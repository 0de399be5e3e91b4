//! What every window system reports, in the same terms.

use std::fmt;

/// A rectangle in the desktop's layout: pixels on X11, logical units on Wayland.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The left edge. It is negative on an output to the left of the origin.
    pub x: i32,
    /// The top edge.
    pub y: i32,
    /// The width.
    pub w: u32,
    /// The height.
    pub h: u32,
}

impl Rect {
    /// A negative size counts as zero.
    pub(crate) fn new(x: i32, y: i32, w: i32, h: i32) -> Self {
        Self { x, y, w: w.max(0).unsigned_abs(), h: h.max(0).unsigned_abs() }
    }

    /// Moves the left, right, top and bottom edges outwards.
    pub(crate) fn grown(self, [left, right, top, bottom]: [i32; 4]) -> Self {
        let (w, h) = (self.w.cast_signed(), self.h.cast_signed());
        Self::new(self.x - left, self.y - top, w + left + right, h + top + bottom)
    }

    /// What [`Self::grown`] takes to give `outer`.
    pub(crate) fn margins_in(self, outer: Self) -> [i32; 4] {
        let (left, top) = (self.x - outer.x, self.y - outer.y);
        let more = |outer: u32, inner: u32| outer.saturating_sub(inner).cast_signed();
        [left, more(outer.w, self.w) - left, top, more(outer.h, self.h) - top]
    }

    /// The right and bottom edges.
    fn end(self) -> (i32, i32) {
        (self.x.saturating_add_unsigned(self.w), self.y.saturating_add_unsigned(self.h))
    }

    pub(crate) fn intersect(self, other: Self) -> Option<Self> {
        let (x, y, a, b) = (self.x.max(other.x), self.y.max(other.y), self.end(), other.end());
        Some(Self::new(x, y, a.0.min(b.0) - x, a.1.min(b.1) - y)).filter(|it| it.w > 0 && it.h > 0)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y, a, b) = (self.x.min(other.x), self.y.min(other.y), self.end(), other.end());
        Self::new(x, y, a.0.max(b.0) - x, a.1.max(b.1) - y)
    }

    pub(crate) fn contains(self, x: i32, y: i32) -> bool {
        x >= self.x && y >= self.y && x.abs_diff(self.x) < self.w && y.abs_diff(self.y) < self.h
    }
}

/// A window's id, which is the same in every process: on X11 the window id, on Sway the container
/// id, on Hyprland the address, and on Windows the handle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WindowId(pub u64);

impl fmt::Display for WindowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A top-level window.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Window {
    /// Its id, which the window system may reuse after it closes.
    pub id: WindowId,
    /// Its title, which may be empty.
    pub title: String,
    /// The process that owns it. This comes from the display server, so a window cannot fake it.
    pub pid: Option<u32>,
    /// Its content, without the desktop's title bar and border or the app's own shadow. It is
    /// empty if it is not known, as for a tile on niri, or on GNOME without the shell extension.
    pub rect: Rect,
    /// Whether it is the active window.
    pub focused: bool,
    /// Whether none of it is shown: minimised, rolled up, on another workspace or a background tab.
    pub minimized: bool,
    /// Whether it is not shown only because it is on another workspace or a background tab.
    pub elsewhere: bool,
    /// Whether it is maximised or full-screen.
    pub maximized: bool,
    /// Whether it says that it is a splash screen, which only an X11 window has a way to say.
    pub splash: bool,
    /// Whether it stands for the desktop's own panels and all that they open. See
    /// [`WindowSystem::include_shell`](crate::WindowSystem::include_shell).
    pub shell: bool,
    /// The window that it says it is a modal dialog of. That may be another process's, as with a
    /// portal's file chooser. Sway, Hyprland, niri and GNOME without the shell extension do not tell.
    pub modal_for: Option<WindowId>,
    /// The window that it says it is a dialog of, modal or not. The same desktops tell it.
    pub parent: Option<WindowId>,
    /// Its id in `ext-foreign-toplevel-list`, which `grim -T` takes. Only Hyprland says.
    pub toplevel_id: Option<String>,
    /// `rect` with the decorations, where a back end has no better way to tell what covers what.
    pub(crate) frame: Rect,
}

/// What can be asked of a window as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WindowChange {
    /// Asks its app to close it, as the close button does. The app may ask a question first.
    Close,
    /// Minimises it. Sway cannot.
    Minimize,
    /// Shows it maximised, which on Sway is full-screen.
    Maximize,
    /// Shows it neither minimised nor maximised.
    Restore,
    /// Gives it this [`Window::rect`]. On Sway only a floating window can be moved.
    Move(Rect),
}

/// Where a window is, and what lies over it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Placement {
    /// The same as [`Window::rect`].
    pub rect: Rect,
    /// The same as [`Window::minimized`].
    pub minimized: bool,
    /// Whether it is not shown although nothing says that it was hidden, as in the moment after a
    /// window opens on X11. Ask again shortly.
    pub maybe_opening: bool,
    /// What is shown above it, with decorations and without shadows. Not all of these overlap it.
    pub above: Vec<Rect>,
}

/// A monitor that is switched on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// The connector's name, such as `DP-1`.
    pub name: String,
    /// Its place in the layout.
    pub rect: Rect,
    /// Pixels to a unit of the layout. Always 1 on X11.
    pub scale: f64,
}

/// What would go with a key that was pressed now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Modifiers {
    /// Whether Shift, Ctrl, Alt, AltGr or Super is down or latched.
    pub held: bool,
    /// Whether Caps Lock is on.
    pub caps_lock: bool,
}

impl Modifiers {
    /// From the bits that X11 and Mutter both use. Num Lock is left out.
    pub(crate) fn from_mask(mask: u32) -> Self {
        Self { held: mask & 0b1100_1101 != 0, caps_lock: mask & 0b10 != 0 }
    }
}
