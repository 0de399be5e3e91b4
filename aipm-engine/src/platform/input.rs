//! The real keyboard and pointer.

use std::fmt::Debug;
use std::time::Duration;

use aipm_client::{Hwnd, Point, Result};
use async_trait::async_trait;
use tokio::time::Instant;

use super::permit::Permit;
use crate::model::Chord;

#[async_trait]
pub(crate) trait Input: Debug + Send + Sync {
    /// How real input would be made, found out without adding a device to the desktop.
    async fn name(&self) -> Result<&'static str>;

    /// Raises the desktop's own dialog, and waits for the person. Says whether there is one.
    async fn ask_consent(&self) -> Result<bool> {
        Ok(false)
    }

    /// Undoes what an engine left changed when it was killed in the middle of an action.
    async fn recover(&self) -> Result<()> {
        Ok(())
    }

    /// The person's devices. The caller lets one action at a time have them.
    async fn acquire(&self, permit: &Permit, window: Hwnd) -> Result<Box<dyn InputDevice>>;

    /// When those were last used, by the person or through [`acquire`](Self::acquire).
    async fn last_use(&self) -> Result<Option<Instant>> {
        Ok(None)
    }

    /// Where the person's pointer is, on a desktop that tells.
    async fn pointer(&self) -> Result<Option<Point>> {
        Ok(None)
    }

    /// Gives an app devices of the engine's own for a while, so that nothing that it opens takes the
    /// person's keyboard. False where there are none, and for the app that the person is in.
    async fn shield(&self, _permit: &Permit, _what: Shielded) -> Result<bool> {
        Ok(false)
    }

    /// Those devices, with their keyboard in this window. `None` unless its app is shielded.
    async fn acquire_own(&self, _: &Permit, _: Hwnd) -> Result<Option<Box<dyn InputDevice>>> {
        Ok(None)
    }

    /// Takes them from all apps again.
    async fn close_own(&self) {}
}

/// What an action may make open a window or a menu.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only X11 has a second keyboard"))]
pub(crate) enum Shielded {
    AppOf(Hwnd),
    /// One that is about to be started.
    NewApp,
}

/// The keyboard and the pointer, held for one window. Dropping this stops what they are doing, and
/// releases every key and button. No modifier or lock of the person's goes with their input: it is
/// set aside for the moment, or the call fails.
#[async_trait]
pub(crate) trait InputDevice: Debug + Send + Sync {
    /// Whether it was only just added to the desktop, so that apps may not have noticed it yet.
    fn is_new(&self) -> bool;

    /// Those of the chords for which the keyboard has no key.
    async fn lacking(&self, _chords: Vec<Chord>) -> Result<Vec<Chord>> {
        Ok(Vec::new())
    }

    /// Refuses while a screen lock or an open menu would get the keys, whichever window has the focus.
    async fn check_free(&self) -> Result<()> {
        Ok(())
    }

    /// Stops at once when the keyboard leaves the window.
    async fn press(&self, chords: Vec<Chord>) -> Result<()>;

    async fn click(&self, point: Point, press: Press) -> Result<()>;

    /// Moves the pointer there, and leaves it.
    async fn hover(&self, point: Point) -> Result<()>;

    async fn turn_wheel(&self, point: Point, wheel: Wheel, notches: u32) -> Result<()>;

    /// Makes `steps` moves, and rests for `hold` at each end.
    async fn drag(&self, from: Point, to: Point, steps: u32, hold: Duration) -> Result<()>;
}

/// A kind of click. The default is one plain click.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Press {
    pub(crate) button: Button,
    pub(crate) twice: bool,
    pub(crate) held: HeldKeys,
}

/// By what it does, since a left-handed person swaps them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Button {
    #[default]
    Primary,
    Secondary,
}

/// The keys that are down during a click.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct HeldKeys {
    pub(crate) ctrl: bool,
    pub(crate) shift: bool,
}

/// Where a turn of the wheel takes the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wheel {
    Up,
    Down,
    Left,
    Right,
}
