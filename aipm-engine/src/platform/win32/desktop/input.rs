//! Real input, through `SendInput`. A chord or a click is one call, so nothing stays down if the
//! engine is killed, and the person's own input cannot come in between.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Hwnd, Point, Result};
use async_trait::async_trait;
use desktop_session::win32::in_physical_pixels;
use tokio::sync::{Mutex, OwnedMutexGuard};
use tracing::instrument;
use windows::Win32::Foundation::POINT;
use windows::Win32::UI::Input::KeyboardAndMouse::*;
use windows::Win32::UI::WindowsAndMessaging::*;

use super::elevation::check_not_elevated;
use super::keystrokes::{Stroke, event, strokes};
use super::window_handle::Handle;
use super::window_system::has_keyboard;
use crate::model::{Chord, Key, reserved_by_desktop};
use crate::platform::input::{Button, Input, InputDevice, Press, Wheel};
use crate::platform::permit::Permit;
use crate::platform::shared::real_input::{
    KEY_INTERVAL, MOVE_INTERVAL, cancelled, drag_path, focus_lost, in_use, wait_for_release,
};
use crate::util::sync::blocking;

#[derive(Debug, Default)]
pub(in crate::platform) struct RealInput {
    turn: Arc<Mutex<()>>,
}

#[async_trait]
impl Input for RealInput {
    async fn name(&self) -> Result<&'static str> {
        Ok("SendInput")
    }

    #[instrument(level = "debug", name = "acquire_input", skip(self, _permit))]
    async fn acquire(&self, _permit: &Permit, window: Hwnd) -> Result<Box<dyn InputDevice>> {
        let window = Handle::of(window);
        check_not_elevated(window.pid())?;
        // A hung app would take the input whenever it wakes.
        blocking(move || window.ping()).await?;
        let turn = self.turn.clone().lock_owned().await;
        Ok(Box::new(Held(Arc::new(Action { window, cancelled: false.into(), _turn: turn }))))
    }
}

/// Shared with the thread at work, so the next action waits until that has let go of the button.
#[derive(Debug)]
struct Action {
    window: Handle,
    cancelled: AtomicBool,
    _turn: OwnedMutexGuard<()>,
}

#[derive(Debug)]
struct Held(Arc<Action>);

impl Drop for Held {
    fn drop(&mut self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }
}

impl Held {
    async fn run(&self, work: impl FnOnce(&Action) -> Result<()> + Send + 'static) -> Result<()> {
        let action = self.0.clone();
        blocking(move || in_physical_pixels(|| work(&action))).await
    }
}

#[async_trait]
impl InputDevice for Held {
    fn is_new(&self) -> bool {
        false
    }

    #[instrument(level = "debug", name = "press_keys", skip_all)]
    async fn press(&self, chords: Vec<Chord>) -> Result<()> {
        // These open the Start menu and Task Manager.
        if chords.iter().any(|it| it.ctrl && it.key == Key::Escape) {
            return Err(reserved_by_desktop());
        }
        self.run(move |action| {
            // In a text, a dead key or an input method could change what a key types.
            let has_key = |c| chords.len() == 1 && is_on_layout(c, action.window);
            for (done, &chord) in chords.iter().enumerate() {
                action.check()?;
                if !has_keyboard(action.window) {
                    return Err(focus_lost(done, chords.len()));
                }
                send(strokes(chord, has_key).into_iter().map(event))?;
                sleep(KEY_INTERVAL);
            }
            Ok(())
        })
        .await
    }

    #[instrument(level = "debug", name = "real_click", skip_all)]
    async fn click(&self, point: Point, Press { button, twice, held }: Press) -> Result<()> {
        self.run(move |action| {
            action.arrive_at(point)?;
            let keys = [(held.ctrl, VK_CONTROL), (held.shift, VK_SHIFT)];
            let keys = |is_down| {
                keys.into_iter()
                    .filter(|it| it.0)
                    .map(move |it| event((Stroke::Key(it.1), is_down)))
            };
            let clicks = (0..=u8::from(twice)).flat_map(|_| button_events(button));
            send(keys(true).chain(clicks).chain(keys(false)))
        })
        .await
    }

    /// A pointer that only appears somewhere has not moved, and some toolkits wait for a move.
    #[instrument(level = "debug", skip_all)]
    async fn hover(&self, point: Point) -> Result<()> {
        self.run(move |action| {
            move_to(Point { x: point.x.saturating_add(1), ..point })?;
            sleep(MOVE_INTERVAL);
            action.arrive_at(point)
        })
        .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn turn_wheel(&self, point: Point, wheel: Wheel, notches: u32) -> Result<()> {
        let (axis, sign) = match wheel {
            Wheel::Up => (MOUSEEVENTF_WHEEL, 1),
            Wheel::Down => (MOUSEEVENTF_WHEEL, -1),
            Wheel::Left => (MOUSEEVENTF_HWHEEL, -1),
            Wheel::Right => (MOUSEEVENTF_HWHEEL, 1),
        };
        self.run(move |action| {
            let turn = (sign * WHEEL_DELTA.cast_signed()).cast_unsigned();
            let notch = mouse(MOUSEINPUT { dwFlags: axis, mouseData: turn, ..Default::default() });
            (0..notches).try_for_each(|_| action.arrive_at(point).and_then(|()| send([notch])))
        })
        .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn drag(&self, from: Point, to: Point, steps: u32, hold: Duration) -> Result<()> {
        self.run(move |action| {
            let [down, up] = button_events(Button::Primary);
            action.arrive_at(from)?;
            send([down])?;
            let carried = drag_path(from, to, steps, hold).try_for_each(|point| {
                sleep(MOVE_INTERVAL);
                action.check().and_then(|()| point.map_or(Ok(()), move_to))
            });
            let carried = carried.and_then(|()| check_pointer_at(to));
            if carried.is_err() {
                // Letting go here would drop the thing somewhere that nobody chose.
                _ = move_to(from);
            }
            send([up]).and(carried)
        })
        .await
    }
}

impl Action {
    /// Whether the next event may be sent.
    fn check(&self) -> Result<()> {
        const MODIFIERS: [VIRTUAL_KEY; 5] = [VK_SHIFT, VK_CONTROL, VK_MENU, VK_LWIN, VK_RWIN];
        // SAFETY: plain values.
        let is_held = || MODIFIERS.iter().any(|it| unsafe { GetAsyncKeyState(it.0.into()) } < 0);
        wait_for_release(|| match self.cancelled.load(Ordering::Relaxed) {
            true => Err(cancelled()),
            false => Ok(is_held()),
        })
    }

    /// Gets the pointer ready for a press.
    fn arrive_at(&self, point: Point) -> Result<()> {
        move_to(point)?;
        sleep(MOVE_INTERVAL);
        self.check()?;
        check_pointer_at(point)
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

/// `SetCursorPos` is exact on any monitor, and the event tells apps that take only real moves.
fn move_to(Point { x, y }: Point) -> Result<()> {
    // SAFETY: plain values.
    unsafe { SetCursorPos(x, y) }.map_err(|_| refused())?;
    send([mouse(MOUSEINPUT { dwFlags: MOUSEEVENTF_MOVE, ..Default::default() })])
}

fn check_pointer_at(Point { x, y }: Point) -> Result<()> {
    let mut now = POINT::default();
    // SAFETY: it writes only to `now`.
    match unsafe { GetCursorPos(&mut now) }.is_ok() && now == (POINT { x, y }) {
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
