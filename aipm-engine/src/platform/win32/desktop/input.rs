//! Real input, through `SendInput`. A chord or a click is one call, so nothing stays down if the
//! engine is killed, and the person's own input cannot come in between.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Hwnd, Point, Result};
use async_trait::async_trait;
use desktop_session::win32::in_physical_pixels;
use tokio::time::Instant;
use tracing::instrument;
use windows::Win32::Foundation::POINT;
use windows::Win32::System::SystemInformation::GetTickCount;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::keystrokes::{Stroke, event, key_of, strokes};
use super::window_handle::Handle;
use super::window_system::{check_reachable, has_keyboard};
use crate::model::{Chord, Key};
use crate::platform::Permit;
use crate::platform::input::{Button, Input, InputDevice, Press, Wheel};
use crate::platform::shared::real_input::{Device, Gestures, focus_lost, in_use, wait_for_release};
use crate::util::blocking;

#[derive(Debug, Default)]
pub(in crate::platform) struct RealInput(Arc<Mutex<Seat>>);

#[derive(Debug, Default)]
struct Seat {
    /// Where this gesture has put the pointer.
    place: Option<Point>,
}

#[async_trait]
impl Input for RealInput {
    async fn name(&self) -> Result<&'static str> {
        Ok("SendInput")
    }

    #[instrument(level = "debug", name = "acquire_input", skip(self, _permit))]
    async fn acquire(&self, _permit: &Permit, window: Hwnd) -> Result<Box<dyn InputDevice>> {
        blocking(move || check_reachable(Handle::of(window))).await?;
        Ok(Gestures::boxed(self.0.clone(), window, false))
    }

    async fn last_use(&self) -> Result<Option<Instant>> {
        let mut last = LASTINPUTINFO { cbSize: size_of::<LASTINPUTINFO>() as u32, dwTime: 0 };
        let asked = Instant::now();
        // SAFETY: it is told the size of `last`, and writes only there.
        let (is_told, now) = unsafe { (GetLastInputInfo(&mut last).as_bool(), GetTickCount()) };
        let idle = Duration::from_millis(now.wrapping_sub(last.dwTime).into());
        Ok(asked.checked_sub(idle).filter(|_| is_told))
    }

    async fn pointer(&self) -> Result<Option<Point>> {
        Ok(pointer())
    }
}

impl Device for Seat {
    fn begin(&mut self, _: Hwnd) -> Result<()> {
        self.place = None;
        Ok(())
    }

    fn check_ready(&mut self) -> Result<()> {
        const MODIFIERS: [VIRTUAL_KEY; 5] = [VK_SHIFT, VK_CONTROL, VK_MENU, VK_LWIN, VK_RWIN];
        // SAFETY: plain values.
        let is_held = || MODIFIERS.iter().any(|it| unsafe { GetAsyncKeyState(it.0.into()) } < 0);
        wait_for_release(|| Ok(is_held()))?;
        self.place.map_or(Ok(()), check_pointer_at)
    }

    /// Escape with ctrl opens the Start menu or Task Manager.
    fn is_reserved(&mut self, chord: Chord) -> Result<bool> {
        Ok(chord.is_commonly_reserved() || chord.ctrl && chord.key == Key::Escape)
    }

    fn lacking(&mut self, chords: &[Chord]) -> Result<Vec<Chord>> {
        let has_no_key = |chord: &&Chord| matches!(chord.key, Key::Char(c) if !c.is_ascii_alphanumeric() && key_of(c).is_none());
        Ok(chords.iter().filter(|it| it.ctrl || it.alt).filter(has_no_key).copied().collect())
    }

    fn tap(&mut self, window: Hwnd, chords: &[Chord], at: usize) -> Result<()> {
        let (window, chord) = (Handle::of(window), chords[at]);
        self.check_ready()?;
        if !has_keyboard(window) {
            return Err(focus_lost(at, chords.len()));
        }
        // In a text, a dead key or an input method could change what a key types.
        let has_key = |c| chords.len() == 1 && is_on_layout(c, window);
        send(strokes(chord, has_key).into_iter().map(event))
    }

    /// `SetCursorPos` is exact on any monitor, and the event tells apps that take only real moves.
    fn move_to(&mut self, point: Point) -> Result<()> {
        // SAFETY: plain values.
        in_physical_pixels(|| unsafe { SetCursorPos(point.x, point.y) }).map_err(|_| refused())?;
        self.place = Some(point);
        send([mouse(MOUSEINPUT { dwFlags: MOUSEEVENTF_MOVE, ..Default::default() })])
    }

    fn button(&mut self, button: Button, down: bool) -> Result<()> {
        send([button_events(button)[usize::from(!down)]])
    }

    fn click(&mut self, Press { button, twice, held }: Press) -> Result<()> {
        let keys = [(held.ctrl, VK_CONTROL), (held.shift, VK_SHIFT)].into_iter().filter(|it| it.0);
        let keys = |is_down| keys.clone().map(move |it| event((Stroke::Key(it.1), is_down)));
        let clicks = (0..=u8::from(twice)).flat_map(|_| button_events(button));
        send(keys(true).chain(clicks).chain(keys(false)))
    }

    fn turn_wheel(&mut self, wheel: Wheel) -> Result<()> {
        let (axis, sign) = match wheel {
            Wheel::Up => (MOUSEEVENTF_WHEEL, 1),
            Wheel::Down => (MOUSEEVENTF_WHEEL, -1),
            Wheel::Left => (MOUSEEVENTF_HWHEEL, -1),
            Wheel::Right => (MOUSEEVENTF_HWHEEL, 1),
        };
        let turn = (sign * WHEEL_DELTA.cast_signed()).cast_unsigned();
        send([mouse(MOUSEINPUT { dwFlags: axis, mouseData: turn, ..Default::default() })])
    }
}

fn is_on_layout(c: char, window: Handle) -> bool {
    // SAFETY: plain values.
    unsafe {
        let plain_key = i16::from(c.to_ascii_uppercase() as u8);
        VkKeyScanExW(c as u16, GetKeyboardLayout(window.thread())) == plain_key
            && GetKeyState(VK_CAPITAL.0.into()) & 1 == 0
    }
}

/// Down, then up.
fn button_events(button: Button) -> [INPUT; 2] {
    // SAFETY: a plain value.
    let is_swapped = unsafe { GetSystemMetrics(SM_SWAPBUTTON) } != 0;
    let flags = match (button == Button::Primary) != is_swapped {
        true => [MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP],
        false => [MOUSEEVENTF_RIGHTDOWN, MOUSEEVENTF_RIGHTUP],
    };
    flags.map(|it| mouse(MOUSEINPUT { dwFlags: it, ..Default::default() }))
}

fn pointer() -> Option<Point> {
    let mut now = POINT::default();
    // SAFETY: it writes only to `now`.
    in_physical_pixels(|| unsafe { GetCursorPos(&mut now) }).ok()?;
    Some(Point { x: now.x, y: now.y })
}

fn check_pointer_at(point: Point) -> Result<()> {
    match pointer() == Some(point) {
        true => Ok(()),
        false => {
            Err(in_use("the pointer did not stay where it was put: the person may be moving it"))
        }
    }
}

fn mouse(mi: MOUSEINPUT) -> INPUT {
    INPUT { r#type: INPUT_MOUSE, Anonymous: INPUT_0 { mi } }
}

fn send(events: impl IntoIterator<Item = INPUT>) -> Result<()> {
    let events = Vec::from_iter(events);
    // SAFETY: the events are of the size that is given.
    let sent = unsafe { SendInput(&events, size_of::<INPUT>() as i32) };
    if sent as usize == events.len() { Ok(()) } else { Err(refused()) }
}

fn refused() -> Error {
    let message = "Windows takes no input now: the screen is locked, or shows one of its prompts";
    Error::new(ErrorKind::NotInForeground, message)
        .with_next_action("Try again when the person is back.")
}
