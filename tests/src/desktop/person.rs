//! The person's own mouse and keyboard on GNOME and KDE, which go through no portal.

use wayland_client::{EventQueue, delegate_noop};
use wayland_protocols_plasma::fake_input::client::org_kde_kwin_fake_input::OrgKdeKwinFakeInput;

use super::Desktop;
use crate::canvas::{Events, connect};

const LEFT_BUTTON: u32 = 0x110;

#[derive(Debug)]
pub(super) struct FakeInput(EventQueue<Events>, OrgKdeKwinFakeInput);

delegate_noop!(Events: OrgKdeKwinFakeInput);

impl Desktop {
    /// Plugs in a mouse and a keyboard, which a headless seat lacks.
    pub(super) fn plug_in(&self) {
        if self.is_gnome() {
            self.eval("plugIn()");
        } else {
            // With no GPU, KWin draws the pointer into its streams.
            self.with_fake_input(|it| it.pointer_motion_absolute(1900.0, 1060.0));
        }
    }

    /// Moves the pointer.
    pub fn move_mouse(&self, x: i32, y: i32) {
        if self.is_gnome() {
            self.eval(&format!("moveMouse({x}, {y})"));
            return;
        }
        // The edge of a monitor holds back the first.
        for _ in 0..3 {
            self.with_fake_input(|it| it.pointer_motion_absolute(x.into(), y.into()));
        }
    }

    /// Presses the left button at one point and lets go at another.
    pub fn drag(&self, from: (i32, i32), to: (i32, i32)) {
        for ((x, y), state) in [(from, 1), (to, 0)] {
            self.move_mouse(x, y);
            if self.is_gnome() {
                self.eval(&format!("devices.mouse.notify_button(0, 1, {state})"));
            } else {
                self.with_fake_input(|it| it.button(LEFT_BUTTON, state));
            }
        }
    }

    /// Presses or releases the key with this evdev code.
    pub fn key(&self, code: u32, is_down: bool) {
        if self.is_gnome() {
            self.eval(&format!("devices.keyboard.notify_key(0, {code}, {})", u32::from(is_down)));
        } else {
            self.with_fake_input(|it| it.keyboard_key(code, is_down.into()));
        }
    }

    /// Both at once, so that the key cannot repeat.
    pub(super) fn tap(&self, code: u32) {
        if self.is_gnome() {
            self.eval(&format!("[1, 0].map(it => devices.keyboard.notify_key(0, {code}, it))"));
        } else {
            self.with_fake_input(|it| {
                [1, 0].into_iter().for_each(|down| it.keyboard_key(code, down))
            });
        }
    }

    fn with_fake_input(&self, send: impl FnOnce(&OrgKdeKwinFakeInput)) {
        let mut kept = self.fake_input.lock().unwrap();
        let FakeInput(queue, device) = kept.get_or_insert_with(|| {
            let (globals, queue) = connect(self);
            let device: OrgKdeKwinFakeInput = globals.bind(&queue.handle(), 4..=4, ()).unwrap();
            device.authenticate("e2e".into(), "tests".into());
            FakeInput(queue, device)
        });
        send(device);
        queue.roundtrip(&mut Events).unwrap();
    }
}
