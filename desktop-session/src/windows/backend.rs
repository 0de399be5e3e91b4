//! What a back end for one window system implements.

use std::sync::Arc;

use crate::{
    Error, ErrorKind, Modifiers, Output, Placement, Result, Window, WindowChange, WindowId,
};

pub(super) type OnChange = Arc<dyn Fn() + Send + Sync>;

/// Tells by its process whether an app must not be asked anything.
pub(super) type IsSpared = Arc<dyn Fn(u32) -> bool + Send + Sync>;

/// The methods are those of [`WindowSystem`](super::WindowSystem), which documents them. The
/// default ones work from the list of windows.
pub(super) trait Backend: Send + Sync {
    fn windows(&self) -> Result<Vec<Window>>;

    fn outputs(&self) -> Result<Vec<Output>>;

    fn activate(&self, window: WindowId) -> Result<()>;

    fn watch(&mut self, on_change: OnChange) -> Result<()>;

    fn change(&self, _: WindowId, _: WindowChange) -> Result<()> {
        Err(Error::new(ErrorKind::Unsupported, "windows cannot be changed on this desktop"))
    }

    fn spare_apps(&mut self, _: IsSpared) {}

    fn is_partial(&self) -> bool {
        false
    }

    fn modifiers(&self) -> Result<Option<Modifiers>> {
        Ok(None)
    }

    fn pointer(&self) -> Result<Option<(i32, i32)>> {
        Ok(None)
    }

    fn keyboard_layout(&self) -> Result<Option<usize>> {
        Ok(None)
    }

    fn has_keyboard(&self, window: WindowId) -> Result<bool> {
        Ok(self.windows()?.iter().any(|it| it.id == window && it.focused))
    }

    fn window_at(&self, x: i32, y: i32) -> Result<Option<WindowId>> {
        let mut shown = self.windows()?.into_iter().filter(|it| !it.minimized);
        Ok(shown.find(|it| it.frame.contains(x, y)).map(|it| it.id))
    }

    fn popup_owner_at(&self, _x: i32, _y: i32) -> Result<Option<u32>> {
        Ok(None)
    }

    fn placement(&self, window: WindowId) -> Result<Option<Placement>> {
        Ok(Placement::in_list(window, &self.windows()?))
    }

    fn window_in_frame(&self, frame: WindowId) -> Result<Option<WindowId>> {
        Ok(Some(frame))
    }
}

impl Placement {
    /// `windows` are topmost first.
    pub(super) fn in_list(window: WindowId, windows: &[Window]) -> Option<Self> {
        windows.iter().position(|it| it.id == window).map(|depth| Self {
            rect: windows[depth].rect,
            minimized: windows[depth].minimized,
            maybe_opening: false,
            above: windows[..depth].iter().filter(|it| !it.minimized).map(|it| it.frame).collect(),
        })
    }
}
