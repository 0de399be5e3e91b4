use super::{Observed, WindowInfo};
use crate::{Error, ErrorKind, Result, Window};

/// X11 holds a coordinate in 16 bits.
const MAX_COORDINATE: u32 = 32_767;

string_enum! {
    /// What [`ManageWindow`] does.
    WindowAction {
        /// Asks the app to close the window, as its close button does. Nothing is killed.
        Close = "close",
        /// Minimizes it.
        Minimize = "minimize",
        /// Shows it maximized, which on Sway is full screen.
        Maximize = "maximize",
        /// Shows it neither minimized nor maximized.
        Restore = "restore",
        /// Moves it, resizes it, or both.
        Move = "move",
    }
}

request! {
    /// Closes, minimizes, maximizes, restores or moves a window, and reads it back. *Extension.*
    ManageWindow: Post "/window/manage" -> Managed, 35 s {
        /// The window.
        window: Window,
        /// What to do.
        action: WindowAction,
    }
    optional {
        /// For a move: the left edge of [`WindowInfo::rect`]. A side that is left out stays.
        x: i32,
        /// For a move: the top edge.
        y: i32,
        /// For a move: the width.
        w: u32 [range(1, MAX_COORDINATE)],
        /// For a move: the height.
        h: u32 [range(1, MAX_COORDINATE)],
    }
    impl Request {
        const IS_EXTENSION: bool = true;

        fn check(&self) -> Result<()> {
            let has_sides = self.x.or(self.y).is_some() || self.w.or(self.h).is_some();
            let is_far = self.x.iter().chain(&self.y).any(|n| n.unsigned_abs() > MAX_COORDINATE);
            let message = match (self.action == WindowAction::Move, has_sides) {
                (true, false) => "a move needs `x`, `y`, `w` or `h`",
                (false, true) => "`x`, `y`, `w` and `h` go only with the action `move`",
                _ if is_far => "`x` and `y` must be from -32767 to 32767",
                _ => return Ok(()),
            };
            Err(Error::new(ErrorKind::InvalidParams, message))
        }
    }
}

reply! {
    /// The answer to [`ManageWindow`].
    Managed {
        /// After a close: whether the window is gone. It is not while its app asks a question.
        closed: Option<bool>,
        /// After any other action: the window as it is now.
        window: Option<WindowInfo>,
        /// What the app did instead of closing, such as opening a dialog.
        observed: Option<Observed>,
        /// How to go on when the window stayed open.
        next_action: Option<String>,
    }
}
