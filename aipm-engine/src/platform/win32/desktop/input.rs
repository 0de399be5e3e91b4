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

use super::keystrokes::{Stroke, event, key_typing, may_compose, strokes};
use super::window_handle::Handle;
use super::window_system::{check_reachable, has_keyboard};
use crate::model::{Chord, Key};
use crate::platform::Permit;
use crate::platform::input::{Button, Input, InputDevice, Press, Wheel};
use crate::platform::shared::real_input::{Device, Gestures, focus_lost, in_use, wait_for_release};
use crate::util::blocking;

/// Windows 11's Notepad repeats and drops characters that come without a key at a faster pace.
const CHARACTER_INTERVAL: Duration = Duration::from_millis(40);
/// It also stalls on keys that come with next to no pause.
const KEY_PAUSE: Duration = Duration::from_millis(3);
/// More of those characters would take too long, and are put in or pasted.
const MAX_CHARACTERS: usize = 50;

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
        let layout = Handle::foreground().and_then(layout_of);
        let is_keyless = |it: &&Chord| has_units(&strokes_of(**it, layout));
        let is_slow = chords.iter().filter(is_keyless).count() > MAX_CHARACTERS;
        let is_lacking = |it: &&Chord| is_slow || it.ctrl || it.alt;
        Ok(chords.iter().filter(is_lacking).filter(is_keyless).copied().collect())
    }

    fn tap(&mut self, window: Hwnd, chords: &[Chord], at: usize) -> Result<()> {
        let window = Handle::of(window);
        let strokes_at = |at: usize| Some(strokes_of(*chords.get(at)?, layout_of(window)));
        let (own, next) = (strokes_at(at).unwrap_or_default(), strokes_at(at + 1));
        self.check_ready()?;
        if !has_keyboard(window) {
            return Err(focus_lost(at, chords.len()));
        }
        window.note_typing();
        let is_slow = has_units(&own) || next.is_some_and(|it| has_units(&it));
        send(own.into_iter().map(event))?;
        std::thread::sleep(if is_slow { CHARACTER_INTERVAL } else { KEY_PAUSE });
        Ok(())
    }

    /// `SetCursorPos` is exact on any monitor, and the event tells apps that take only real moves.
    fn move_to(&mut self, point: Point) -> Result<()> {
        // SAFETY: plain values.
        let set = || in_physical_pixels(|| unsafe { SetCursorPos(point.x, point.y) });
        put_pointer(point, || set().map(|()| pointer()).map_err(|_| refused()))?;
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

/// A move to a monitor of another scale may land elsewhere, and a second one from there does not.
fn put_pointer(point: Point, mut put: impl FnMut() -> Result<Option<Point>>) -> Result<()> {
    if put()? == Some(point) { Ok(()) } else { put().map(drop) }
}

/// `None` for one whose keys cannot be trusted to type their own characters.
fn layout_of(window: Handle) -> Option<HKL> {
    // SAFETY: a plain value.
    let layout = unsafe { GetKeyboardLayout(window.thread()) };
    (!layout.is_invalid() && !may_compose(layout)).then_some(layout)
}

fn strokes_of(chord: Chord, layout: Option<HKL>) -> Vec<(Stroke, bool)> {
    strokes(chord, |it| key_typing(it, layout.filter(|_| !chord.ctrl && !chord.alt)?))
}

fn has_units(strokes: &[(Stroke, bool)]) -> bool {
    strokes.iter().any(|it| matches!(it.0, Stroke::Unit(_)))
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Wine has one scale, so a list of landings stands in for unlike monitors.
    #[test]
    fn a_move_that_misses_is_made_again() {
        let (aim, beside) = (Point { x: 2000, y: 9 }, Point { x: 1919, y: 9 });
        for landings in [&[aim][..], &[beside, aim]] {
            let mut landings = landings.iter();
            put_pointer(aim, || Ok(Some(*landings.next().unwrap()))).unwrap();
            assert_eq!(landings.next(), None);
        }
    }
}
