//! Real input on GNOME and KDE: the RemoteDesktop portal asks the person, and libei carries the
//! events. The keyboard has the person's own layout, and no other can be given to it.

mod ei;
mod layout;

use std::io;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use aipm_client::{Error, ErrorKind, Hwnd, Point, Result};
use desktop_session::portal::{Portal, Sharing};
use desktop_session::{Modifiers, WindowId, WindowSystem as DisplayServer, WindowSystemKind};
use reis::ei::button::ButtonState;
use reis::ei::keyboard::KeyState;
use reis::ei::{Keyboard, PointerAbsolute, Scroll};
use xkeysym::key;

use self::layout::Layout;
use super::device::{KeptDevice, NEW_DEVICE_DELAY, evdev_button, lacking};
use crate::model::Chord;
use crate::platform::linux::errors::desktop_error;
use crate::platform::shared::real_input::{Device, focus_lost, in_use, wait_for_release};
use crate::platform::{Button, HeldKeys, Press, Wheel};

/// The longest that an action waits for the person to answer the desktop's dialog.
const CONSENT_WAIT: Duration = Duration::from_secs(8);
/// The desktop shows that it is being controlled for this long after an action. KDE announces each
/// new session, so one for each action would flood the person with notifications.
const MAX_IDLE_TIME: Duration = Duration::from_secs(20);
const MAX_PUSHES: usize = 16;
/// One notch of a wheel.
const NOTCH: i32 = 120;

#[derive(Debug)]
pub(super) struct RemoteSeat {
    connection: ei::Connection,
    sharing: Sharing,
    server: Arc<DisplayServer>,
    layouts: Vec<Layout>,
    /// The device that moved last. GNOME has one for each monitor.
    pointer: Option<usize>,
    held: Vec<u32>,
    lifted_caps_lock: bool,
    last_used: Instant,
}

impl RemoteSeat {
    pub(super) fn open(portal: &Portal, server: Arc<DisplayServer>) -> Result<Self> {
        let (sharing, socket) = portal.open(CONSENT_WAIT).map_err(failure)?;
        let connection = ei::Connection::open(socket).map_err(stopped)?;
        sleep(NEW_DEVICE_DELAY);
        Ok(Self {
            connection,
            sharing,
            server,
            layouts: Vec::new(),
            pointer: None,
            held: Vec::new(),
            lifted_caps_lock: false,
            last_used: Instant::now(),
        })
    }

    fn layouts(&mut self) -> Result<&[Layout]> {
        self.connection.catch_up().map_err(stopped)?;
        if let Some(keymap) = self.connection.new_keymap.take() {
            self.layouts = Layout::all_in(&keymap);
        }
        Some(&self.layouts[..])
            .filter(|all| !all.is_empty())
            .ok_or_else(|| lacking("a key map that can be read"))
    }

    /// The keys of each chord. The desktop is asked for its layout only where that matters.
    fn keys_for(&mut self, chords: &[Chord]) -> Result<Vec<Option<Vec<u32>>>> {
        self.layouts()?;
        let all = &self.layouts;
        let on =
            |layout: &Layout| chords.iter().map(|&it| layout.keys_for(it, all)).collect::<Vec<_>>();
        if all[1..].iter().all(|layout| on(layout) == on(&all[0])) {
            return Ok(on(&all[0]));
        }
        let current =
            self.server.keyboard_layout().map_err(desktop_error)?.and_then(|it| all.get(it));
        Ok(current.map_or_else(|| on(&Layout::common_to(all)), on))
    }

    fn key(&mut self, code: u32, state: KeyState) -> Result<()> {
        let keyboard = self.connection.first::<Keyboard>();
        self.connection.send(keyboard, |it: Keyboard| it.key(code, state)).map_err(stopped)
    }

    fn strike(&mut self, codes: &[u32]) -> Result<()> {
        codes.iter().try_for_each(|&code| self.key(code, KeyState::Press))?;
        codes.iter().rev().try_for_each(|&code| self.key(code, KeyState::Released))?;
        self.sync()
    }

    fn toggle_caps_lock(&mut self) -> Result<()> {
        let code =
            self.layouts()?[0].key(key::Caps_Lock).ok_or_else(|| in_use("Caps Lock is on"))?;
        self.strike(&[code])
    }

    fn modifiers(&self) -> Result<Modifiers> {
        Ok(self.server.modifiers().map_err(desktop_error)?.unwrap_or_default())
    }

    fn with_pointer<T: reis::Interface>(&mut self, event: impl FnOnce(T)) -> Result<()> {
        self.connection.send(self.pointer, event).map_err(stopped)?;
        self.sync()
    }

    fn sync(&mut self) -> Result<()> {
        self.connection.sync().map_err(stopped)
    }
}

impl KeptDevice for RemoteSeat {
    fn is_spent(&mut self) -> bool {
        self.last_used.elapsed() > MAX_IDLE_TIME || self.connection.catch_up().is_err()
    }

    fn hold(&mut self, keys: HeldKeys) -> Result<()> {
        std::mem::take(&mut self.held)
            .into_iter()
            .try_for_each(|code| self.key(code, KeyState::Released))?;
        for (is_held, symbol) in [(keys.ctrl, key::Control_L), (keys.shift, key::Shift_L)] {
            if is_held {
                let code =
                    self.layouts()?[0].key(symbol).ok_or_else(|| lacking("that modifier"))?;
                self.held.push(code);
                self.key(code, KeyState::Press)?;
            }
        }
        self.sync()
    }
}

impl Device for RemoteSeat {
    fn lacking(&mut self, chords: &[Chord]) -> Result<Vec<Chord>> {
        let keys = chords.iter().zip(self.keys_for(chords)?);
        Ok(keys.filter(|(_, keys)| keys.is_none()).map(|(&chord, _)| chord).collect())
    }

    fn check_free(&mut self) -> Result<()> {
        self.sharing.check_unlocked().map_err(desktop_error)
    }

    fn begin(&mut self, _: Hwnd) -> Result<()> {
        self.check_free()?;
        self.connection.catch_up().map_err(stopped)
    }

    fn end(&mut self) -> Result<()> {
        self.last_used = Instant::now();
        if std::mem::take(&mut self.lifted_caps_lock) { self.toggle_caps_lock() } else { Ok(()) }
    }

    fn check_ready(&mut self) -> Result<()> {
        wait_for_release(|| Ok(self.modifiers()?.held))
    }

    fn tap(&mut self, window: Hwnd, chords: &[Chord], at: usize) -> Result<()> {
        let codes = self.keys_for(&chords[at..=at])?.pop().flatten();
        let codes = codes.ok_or_else(|| lacking("a key for that character"))?;
        if at == 0 && chords.iter().any(|it| !it.prints_nothing()) && self.modifiers()?.caps_lock {
            self.toggle_caps_lock()?;
            self.lifted_caps_lock = true;
        }
        self.check_ready()?;
        match self.server.has_keyboard(WindowId(window.0)).map_err(desktop_error)? {
            true => self.strike(&codes),
            false => Err(focus_lost(at, chords.len())),
        }
    }

    /// KWin holds a pointer back at the edge of a monitor until it has pushed on for some way, so it
    /// is sent there again until it has arrived.
    fn move_to(&mut self, point: Point) -> Result<()> {
        let reach = |(index, it): (usize, &ei::Device)| {
            let monitor = it.regions.iter().find(|region| region.contains(point))?;
            it.interface::<PointerAbsolute>().map(|_| (index, *monitor))
        };
        let unreachable = |why| Error::new(ErrorKind::TargetCovered, why);
        let found = self.connection.devices.iter().enumerate().find_map(reach);
        let (device, monitor) = found.ok_or_else(|| unreachable("the point is on no monitor"))?;
        self.pointer = Some(device);
        let mut target = point;
        for _ in 0..MAX_PUSHES {
            self.with_pointer(|it: PointerAbsolute| {
                it.motion_absolute(target.x as f32, target.y as f32)
            })?;
            if self.server.kind() != WindowSystemKind::Kde {
                return Ok(());
            }
            target =
                match self.server.pointer().map_err(desktop_error)?.map(|(x, y)| Point { x, y }) {
                    Some(at) if !monitor.contains(at) => monitor.center(),
                    Some(at) if at != point => point,
                    _ => return Ok(()),
                };
        }
        Err(unreachable("the desktop keeps the pointer from that point"))
    }

    fn button(&mut self, button: Button, down: bool) -> Result<()> {
        let state = if down { ButtonState::Press } else { ButtonState::Released };
        // Always the same device, since a drag may end on another monitor.
        let device = self.connection.first::<reis::ei::Button>();
        let event = |it: reis::ei::Button| it.button(evdev_button(button), state);
        self.connection.send(device, event).map_err(stopped)?;
        self.sync()
    }

    fn click(&mut self, press: Press) -> Result<()> {
        self.click_in_steps(press)
    }

    fn turn_wheel(&mut self, wheel: Wheel) -> Result<()> {
        let (x, y) = match wheel {
            Wheel::Up => (0, -NOTCH),
            Wheel::Down => (0, NOTCH),
            Wheel::Left => (-NOTCH, 0),
            Wheel::Right => (NOTCH, 0),
        };
        self.with_pointer(|it: Scroll| it.scroll_discrete(x, y))
    }
}

/// Why the portal gave no session.
pub(super) fn failure(error: desktop_session::Error) -> Error {
    use desktop_session::ErrorKind::{Refused, Unsupported};
    match error.kind() {
        Unsupported | Refused => Error::new(ErrorKind::Unsupported, error.to_string()).with_next_action(
            "Ask the person to run `aipm setup`. Real input needs GNOME 45 or Plasma 6.1, with the \
             desktop's xdg-desktop-portal package.",
        ),
        _ => desktop_error(error),
    }
}

fn stopped(cause: io::Error) -> Error {
    let message = format!("remote control was stopped, by the person or by the desktop: {cause}");
    Error::new(ErrorKind::NoDesktop, message).with_next_action(
        "Another action starts it again. If the person stopped it, ask them first.",
    )
}
