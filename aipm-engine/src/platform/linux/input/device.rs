//! What the keyboards and pointers of Linux's desktops have in common.

use std::thread::sleep;
use std::time::Duration;

use aipm_client::{Error, Result};

use crate::platform::linux::errors::unsupported;
use crate::platform::shared::real_input::Device;
use crate::platform::{Button, HeldKeys, Press};

/// The evdev codes of the keys that print. Browsers give the others a meaning whatever they map to.
pub(super) const PRINTING_KEYS: [std::ops::RangeInclusive<u32>; 4] =
    [2..=13, 16..=27, 30..=41, 43..=53];

/// On a seat that had no such devices, apps must first ask for them, and nothing tells when they have.
pub(super) const NEW_DEVICE_DELAY: Duration = Duration::from_millis(100);

/// A device that stays open between actions.
pub(super) trait KeptDevice: Device {
    /// Whether it should be closed: the desktop has ended it, or shows that it is open to no purpose.
    fn is_spent(&mut self) -> bool;

    /// Holds these keys down, and lets go of those that it held before.
    fn hold(&mut self, keys: HeldKeys) -> Result<()>;

    /// [`Device::click`], one event at a time.
    fn click_in_steps(&mut self, Press { button, twice, held }: Press) -> Result<()> {
        let click = |device: &mut Self| {
            (0..=u32::from(twice)).try_for_each(|nth| {
                // Qt 6 takes two presses in the same millisecond for one.
                sleep(nth * Duration::from_millis(20));
                device.button(button, true).and_then(|()| device.button(button, false))
            })
        };
        if held == HeldKeys::default() {
            return click(self);
        }
        let clicked = self.hold(held).and_then(|()| click(self));
        self.hold(HeldKeys::default()).and(clicked)
    }
}

pub(super) fn lacking(what: &str) -> Error {
    unsupported(&format!("make real input: it lacks {what}"))
}

pub(super) fn evdev_button(button: Button) -> u32 {
    if button == Button::Primary { 0x110 } else { 0x111 }
}
