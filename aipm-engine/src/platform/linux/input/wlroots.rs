//! Real input on Sway and Hyprland, through a virtual keyboard and a virtual pointer.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread::sleep;
use std::time::Instant;

use aipm_client::{Error, Hwnd, Point, Result};
use desktop_session::{Session, WindowId, WindowSystem as DisplayServer};
use rustix::fs::{MemfdFlags, memfd_create};
use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::{
    wl_keyboard::KeymapFormat,
    wl_pointer::{Axis, AxisSource, ButtonState},
    wl_registry::WlRegistry,
    wl_seat::WlSeat,
};
use wayland_client::{Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1 as Keyboards,
    zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1 as Keyboard,
};
use wayland_protocols_wlr::virtual_pointer::v1::client::{
    zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1 as Pointers,
    zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1 as Pointer,
};
use xkeysym::key;

use super::device::{KeptDevice, NEW_DEVICE_DELAY, PRINTING_KEYS, evdev_button, lacking};
use crate::model::{Chord, Key, union};
use crate::platform::linux::desktop::rect;
use crate::platform::linux::errors::{desktop_error, no_desktop};
use crate::platform::shared::real_input::{Device, focus_lost};
use crate::platform::{Button, HeldKeys, Press, Wheel};

/// What libinput reports for one notch of a wheel.
const NOTCH: f64 = 15.0;

/// They are never pressed. Xwayland replaces a layout that lacks them with the US one.
const MODIFIER_KEYS: [(u32, u32, &str); 3] =
    [(key::Shift_L, 42, "Shift"), (key::Control_L, 29, "Control"), (key::Alt_L, 56, "Mod1")];

#[derive(Debug)]
pub(super) struct Seat {
    queue: EventQueue<NoEvents>,
    keyboard: Keyboard,
    pointer: Pointer,
    server: Arc<DisplayServer>,
    /// The key of each keysym on the layout that was loaded last.
    codes: BTreeMap<u32, u32>,
    opened: Instant,
}

/// None of these objects sends an event that matters.
#[derive(Debug)]
struct NoEvents;

impl Dispatch<WlRegistry, GlobalListContents> for NoEvents {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: <WlRegistry as Proxy>::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}
delegate_noop!(NoEvents: ignore WlSeat);
delegate_noop!(NoEvents: Keyboards);
delegate_noop!(NoEvents: Keyboard);
delegate_noop!(NoEvents: Pointers);
delegate_noop!(NoEvents: Pointer);

pub(super) fn probe(session: &Session) -> Result<()> {
    bind(session).map(drop)
}

fn bind(session: &Session) -> Result<(EventQueue<NoEvents>, WlSeat, Keyboards, Pointers)> {
    let socket = session.wayland_socket().ok_or_else(|| lost("WAYLAND_DISPLAY is not set"))?;
    let connection =
        Connection::from_socket(UnixStream::connect(socket).map_err(lost)?).map_err(lost)?;
    let (globals, queue) = registry_queue_init(&connection).map_err(lost)?;
    let handle = queue.handle();
    let seat = globals.bind(&handle, 1..=1, ()).map_err(|_| lacking("a seat"))?;
    let keyboards = globals.bind(&handle, 1..=1, ()).map_err(|_| lacking("a virtual keyboard"))?;
    let pointers = globals.bind(&handle, 1..=1, ()).map_err(|_| lacking("a virtual pointer"))?;
    Ok((queue, seat, keyboards, pointers))
}

impl Seat {
    pub(super) fn open(session: &Session, server: Arc<DisplayServer>) -> Result<Self> {
        let (queue, seat, keyboards, pointers) = bind(session)?;
        let keyboard = keyboards.create_virtual_keyboard(&seat, &queue.handle(), ());
        let pointer = pointers.create_virtual_pointer(Some(&seat), &queue.handle(), ());
        let (codes, opened) = (BTreeMap::new(), Instant::now());
        let mut seat = Self { queue, keyboard, pointer, server, codes, opened };
        seat.load_keymap(&[Chord::BACKSPACE])?;
        sleep(NEW_DEVICE_DELAY);
        Ok(seat)
    }

    /// Gives the keyboard a layout with as many of the coming keys as fit.
    fn load_keymap(&mut self, ahead: &[Chord]) -> Result<()> {
        let mut free = PRINTING_KEYS.into_iter().flatten();
        let mut codes = BTreeMap::new();
        for chord in ahead {
            if codes.contains_key(&chord.keysym()) {
                continue;
            }
            let Some(code) = evdev_code(chord.key).or_else(|| free.next()) else { break };
            codes.insert(chord.keysym(), code);
        }
        // GTK 3 leaves the highest key out of its shortcuts, so the highest is a spare.
        let (mut keycodes, mut symbols) = (String::from("<END> = 255;"), String::new());
        let modifiers = MODIFIER_KEYS.iter().map(|(keysym, code, _)| (keysym, code));
        for (keysym, code) in modifiers.chain(&codes) {
            let _ = write!(keycodes, "<K{code}> = {};", code + 8);
            let _ = write!(symbols, "key <K{code}> {{ [{keysym:#x}] }};");
        }
        for (_, code, modifier) in MODIFIER_KEYS {
            let _ = write!(symbols, "modifier_map {modifier} {{ <K{code}> }};");
        }
        let keymap = format!(
            "xkb_keymap {{ xkb_keycodes {{ minimum = 8; maximum = 255; {keycodes} }}; \
             xkb_types {{ include \"complete\" }}; xkb_compatibility {{ include \"complete\" }}; \
             xkb_symbols {{ {symbols} }}; }};\0"
        );
        let mut file = File::from(memfd_create("keymap", MemfdFlags::CLOEXEC).map_err(lost)?);
        file.write_all(keymap.as_bytes()).map_err(lost)?;
        self.keyboard.keymap(KeymapFormat::XkbV1.into(), file.as_fd(), keymap.len() as u32);
        self.codes = codes;
        self.sync()
    }

    fn now(&self) -> u32 {
        self.opened.elapsed().as_millis() as u32
    }

    fn sync(&mut self) -> Result<()> {
        self.queue.roundtrip(&mut NoEvents).map(drop).map_err(lost)
    }
}

impl KeptDevice for Seat {
    fn is_spent(&mut self) -> bool {
        self.queue.flush().is_err()
    }

    fn hold(&mut self, keys: HeldKeys) -> Result<()> {
        self.keyboard.modifiers(modifier_mask(keys.shift, keys.ctrl, false), 0, 0, 0);
        self.sync()
    }
}

impl Device for Seat {
    /// An app goes by the modifiers of the keyboard that changed last, so this makes that ours.
    /// The person's own come back with their next key.
    fn check_ready(&mut self) -> Result<()> {
        const UNUSED_MODIFIER: u32 = 1 << 5;
        self.keyboard.modifiers(UNUSED_MODIFIER, 0, 0, 0);
        self.keyboard.modifiers(0, 0, 0, 0);
        Ok(())
    }

    fn tap(&mut self, window: Hwnd, chords: &[Chord], at: usize) -> Result<()> {
        let chord = chords[at];
        if at == 0 || !self.codes.contains_key(&chord.keysym()) {
            self.load_keymap(&chords[at..])?;
        }
        if !self.server.has_keyboard(WindowId(window.0)).map_err(desktop_error)? {
            return Err(focus_lost(at, chords.len()));
        }
        self.keyboard.modifiers(modifier_mask(chord.shift, chord.ctrl, chord.alt), 0, 0, 0);
        for pressed in [1, 0] {
            self.keyboard.key(self.now(), self.codes[&chord.keysym()], pressed);
        }
        self.keyboard.modifiers(0, 0, 0, 0);
        self.sync()
    }

    /// The pointer is placed within the box around all outputs.
    fn move_to(&mut self, point: Point) -> Result<()> {
        let outputs = self.server.outputs().map_err(desktop_error)?;
        let all = outputs.iter().map(|it| rect(it.rect)).reduce(union);
        let all = all.ok_or_else(|| lost("it has no output"))?;
        let (x, y) = (point.x.abs_diff(all.x), point.y.abs_diff(all.y));
        self.pointer.motion_absolute(self.now(), x, y, all.w, all.h);
        self.pointer.frame();
        self.sync()
    }

    fn button(&mut self, button: Button, down: bool) -> Result<()> {
        let state = if down { ButtonState::Pressed } else { ButtonState::Released };
        self.pointer.button(self.now(), evdev_button(button), state);
        self.pointer.frame();
        self.sync()
    }

    fn click(&mut self, press: Press) -> Result<()> {
        self.click_in_steps(press)
    }

    fn turn_wheel(&mut self, wheel: Wheel) -> Result<()> {
        let (axis, sign) = match wheel {
            Wheel::Up => (Axis::VerticalScroll, -1),
            Wheel::Down => (Axis::VerticalScroll, 1),
            Wheel::Left => (Axis::HorizontalScroll, -1),
            Wheel::Right => (Axis::HorizontalScroll, 1),
        };
        self.pointer.axis_discrete(self.now(), axis, NOTCH * f64::from(sign), sign);
        self.pointer.axis_source(AxisSource::Wheel);
        self.pointer.frame();
        self.sync()
    }
}

fn modifier_mask(shift: bool, ctrl: bool, alt: bool) -> u32 {
    u32::from(shift) | u32::from(ctrl) << 2 | u32::from(alt) << 3
}

/// Where the key is on every keyboard, unless that depends on the layout.
fn evdev_code(key: Key) -> Option<u32> {
    Some(match key {
        Key::Escape => 1,
        Key::Backspace => 14,
        Key::Tab => 15,
        Key::Enter => 28,
        Key::Char(' ') => 57,
        Key::Function(number @ ..=10) => 58 + u32::from(number),
        Key::Function(number) => 76 + u32::from(number),
        Key::Home => 102,
        Key::Up => 103,
        Key::PageUp => 104,
        Key::Left => 105,
        Key::Right => 106,
        Key::End => 107,
        Key::Down => 108,
        Key::PageDown => 109,
        Key::Insert => 110,
        Key::Delete => 111,
        Key::Menu => 127,
        Key::Char(_) => return None,
    })
}

fn lost(cause: impl std::fmt::Display) -> Error {
    no_desktop(format!("the compositor failed: {cause}"))
}
