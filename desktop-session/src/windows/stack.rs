//! What GNOME and KDE show, and what their scripts can be asked.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{Error, ErrorKind, Placement, Rect, Result, Window, WindowChange, WindowId};

/// The scripts get it as JSON. `List` gives a [`Stack`], which also says what is at the point.
///
/// Only KWin's script is asked `Outputs`, and only GNOME's extension `Modifiers` and `Layout`.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub(super) enum Request {
    List { point: Option<[i32; 2]> },
    Outputs,
    Pointer,
    Modifiers,
    Layout,
    Activate { id: u64 },
    Close { id: u64 },
    Minimize { id: u64 },
    Maximize { id: u64 },
    Restore { id: u64 },
    Move { id: u64, x: i32, y: i32, w: u32, h: u32 },
}

impl Request {
    pub(super) fn change(WindowId(id): WindowId, change: WindowChange) -> Self {
        match change {
            WindowChange::Close => Self::Close { id },
            WindowChange::Minimize => Self::Minimize { id },
            WindowChange::Maximize => Self::Maximize { id },
            WindowChange::Restore => Self::Restore { id },
            WindowChange::Move(Rect { x, y, w, h }) => Self::Move { id, x, y, w, h },
        }
    }

    pub(super) fn to_json(self) -> String {
        serde_json::to_string(&self).expect("numbers and names can be written")
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Stack {
    /// Topmost first.
    pub(super) surfaces: Vec<Surface>,
    /// Whether the desktop has taken the keyboard and the pointer for itself: for its lock screen,
    /// its overview or a prompt.
    pub(super) grabbed: bool,
    /// The surface that a click at the requested point would reach.
    pub(super) hit: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Surface {
    pub(super) id: u64,
    pub(super) role: Role,
    pub(super) title: String,
    pub(super) pid: Option<u32>,
    #[serde(with = "edges")]
    pub(super) rect: Rect,
    #[serde(with = "edges")]
    pub(super) frame: Rect,
    pub(super) focused: bool,
    pub(super) hidden: bool,
    pub(super) elsewhere: bool,
    pub(super) maximized: bool,
    /// Whether `pid` is only what an X11 window says of itself.
    pub(super) claims_pid: bool,
    /// What its app calls itself. Only GNOME's extension says.
    pub(super) app_id: Option<String>,
    pub(super) modal_for: Option<u64>,
    pub(super) parent: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    Window,
    Splash,
    /// The desktop's own panels and what they open, as one.
    Shell,
    /// A menu or a tooltip.
    Popup,
    /// One panel, a notification or something unknown.
    #[default]
    Other,
}

impl Surface {
    fn is_window(&self) -> bool {
        matches!(self.role, Role::Window | Role::Splash | Role::Shell)
    }

    /// The scripts know which grabs are the shell's own.
    fn takes_input(&self, is_grabbed: bool) -> bool {
        !is_grabbed || self.role == Role::Shell
    }
}

impl Stack {
    pub(super) fn windows(self) -> Vec<Window> {
        let windows = self.surfaces.into_iter().filter(Surface::is_window).map(|it| Window {
            id: WindowId(it.id),
            focused: it.focused && it.takes_input(self.grabbed),
            title: it.title,
            pid: it.pid,
            rect: it.rect,
            minimized: it.hidden,
            elsewhere: it.elsewhere,
            maximized: it.maximized,
            splash: it.role == Role::Splash,
            shell: it.role == Role::Shell,
            modal_for: it.modal_for.map(WindowId),
            parent: it.parent.or(it.modal_for).map(WindowId),
            toplevel_id: None,
            frame: it.frame,
        });
        let mut windows: Vec<_> = windows.collect();
        windows.sort_by_key(|it| (it.shell, it.minimized));
        windows
    }

    pub(super) fn has_keyboard(&self, WindowId(id): WindowId) -> bool {
        self.surfaces.iter().any(|it| it.id == id && it.focused && it.takes_input(self.grabbed))
    }

    pub(super) fn window_hit(&self) -> Option<WindowId> {
        self.surface_hit().filter(|it| it.is_window()).map(|it| WindowId(it.id))
    }

    pub(super) fn popup_owner_hit(&self) -> Option<u32> {
        self.surface_hit().filter(|it| it.role == Role::Popup)?.pid
    }

    fn surface_hit(&self) -> Option<&Surface> {
        self.surfaces.iter().find(|it| Some(it.id) == self.hit && it.takes_input(self.grabbed))
    }

    pub(super) fn placement(&self, WindowId(id): WindowId) -> Result<Option<Placement>> {
        let Some(depth) = self.surfaces.iter().position(|it| it.id == id && it.is_window()) else {
            return Ok(None);
        };
        let Surface { rect, hidden, .. } = self.surfaces[depth];
        if rect.w == 0 && !hidden {
            let message = "without the shell extension, GNOME does not tell where this window is";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let above = self.surfaces[..depth].iter().filter(|it| !it.hidden).map(|it| it.frame);
        let above = above.chain(self.grabbed.then_some(rect)).collect();
        Ok(Some(Placement { rect, minimized: hidden, maybe_opening: false, above }))
    }
}

/// Reads what a script in the compositor answered.
pub(super) fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    // The parser's own message could quote a window's title.
    serde_json::from_str(json).map_err(|_| {
        Error::new(ErrorKind::Refused, "the compositor's reply is not in the known format")
    })
}

/// A rectangle as `[x, y, w, h]`, which at a fractional scale need not be whole numbers.
pub(super) mod edges {
    use serde::{Deserialize, Deserializer};

    use crate::Rect;

    pub(in crate::windows) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Rect, D::Error> {
        let [x, y, w, h] = <[f64; 4]>::deserialize(from)?.map(|it| it.round() as i32);
        Ok(Rect::new(x, y, w, h))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stack(hit: u64, grabbed: bool) -> Stack {
        let surfaces = serde_json::json!([
            { "id": 1, "role": "other", "frame": [0, 0, 1920, 32] },
            { "id": 2, "role": "popup", "pid": 7, "frame": [10, 40, 80, 200] },
            { "id": 3, "role": "window", "hidden": true, "frame": [0, 0, 500, 500] },
            { "id": 4, "role": "window", "focused": true, "rect": [0.4, 31.6, 300, 200] },
        ]);
        Stack { surfaces: serde_json::from_value(surfaces).unwrap(), grabbed, hit: Some(hit) }
    }

    #[test]
    fn panels_and_menus_cover_windows_and_are_not_listed() {
        let ids: Vec<_> = stack(0, false).windows().iter().map(|it| it.id.0).collect();
        assert_eq!(ids, [4, 3]);
        let place = stack(0, false).placement(WindowId(4)).unwrap().unwrap();
        assert_eq!(place.rect, Rect::new(0, 32, 300, 200));
        assert_eq!(place.above, [Rect::new(0, 0, 1920, 32), Rect::new(10, 40, 80, 200)]);
        assert_eq!(
            (stack(2, false).window_hit(), stack(2, false).popup_owner_hit()),
            (None, Some(7))
        );
    }

    #[test]
    fn no_window_has_the_focus_or_the_pointer_while_the_desktop_does() {
        assert_eq!(stack(4, false).window_hit(), Some(WindowId(4)));
        assert_eq!(stack(4, true).window_hit(), None);
        assert!(stack(4, true).windows().iter().all(|it| !it.focused));
        let place = stack(4, true).placement(WindowId(4)).unwrap().unwrap();
        assert!(place.above.contains(&place.rect));
    }
}
