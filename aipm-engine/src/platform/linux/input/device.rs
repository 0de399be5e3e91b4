//! What a keyboard and a pointer must do, whatever the display server.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use aipm_client::{Error, Hwnd, Point, Result};
use desktop_session::WindowSystem as DisplayServer;

use crate::model::Chord;
use crate::platform::input::{Button, HeldKeys, Wheel};
use crate::platform::linux::errors::unsupported;
use crate::platform::shared::real_input::cancelled;

/// The evdev codes of the keys that print. Browsers give the others a meaning whatever they map to.
pub(super) const PRINTING_KEYS: [std::ops::RangeInclusive<u32>; 4] =
    [2..=13, 16..=27, 30..=41, 43..=53];

/// On a seat that had no such devices, apps must first ask for them, and nothing tells when they have.
pub(super) const NEW_DEVICE_DELAY: Duration = Duration::from_millis(100);

/// Its calls block.
pub(super) trait Device: Debug + Send {
    /// Whether it should be closed: the desktop has ended it, or shows that it is open to no purpose.
    fn is_spent(&mut self) -> bool {
        false
    }

    /// Those of the chords for which it has no key.
    fn lacking(&mut self, _chords: &[Chord]) -> Result<Vec<Chord>> {
        Ok(Vec::new())
    }

    /// Sets aside the locks that the person left on, until [`end`](Self::end).
    fn begin(&mut self) -> Result<()> {
        Ok(())
    }

    /// Puts back all that was changed since [`begin`](Self::begin).
    fn end(&mut self) -> Result<()> {
        Ok(())
    }

    /// Makes sure that no modifier goes with the next event, or fails.
    fn exclude_modifiers(&mut self) -> Result<()>;

    /// Presses and releases each chord, until the action is cancelled or the focus leaves.
    fn press(&mut self, chords: &[Chord], action: &InputAction) -> Result<()>;

    fn move_to(&mut self, point: Point, action: &InputAction) -> Result<()>;

    fn button(&mut self, button: Button, down: bool) -> Result<()>;

    /// Holds these keys down, and lets go of those that it held before.
    fn hold(&mut self, keys: HeldKeys) -> Result<()>;

    /// Turns the wheel by one notch.
    fn turn_wheel(&mut self, wheel: Wheel) -> Result<()>;
}

/// One action's use of the device.
#[derive(Clone, Debug)]
pub(super) struct InputAction {
    pub(super) server: Arc<DisplayServer>,
    pub(super) window: Hwnd,
    pub(super) cancelled: Arc<AtomicBool>,
}

impl InputAction {
    pub(super) fn check_not_cancelled(&self) -> Result<()> {
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(cancelled()),
            false => Ok(()),
        }
    }
}

pub(super) fn lacking(what: &str) -> Error {
    unsupported(&format!("make real input: it lacks {what}"))
}

pub(super) fn evdev_button(button: Button) -> u32 {
    if button == Button::Primary { 0x110 } else { 0x111 }
}
