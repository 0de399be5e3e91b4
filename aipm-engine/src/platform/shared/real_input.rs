//! Real input on any desktop: typing, clicks and drags, made of a [`Device`]'s single events.

use std::fmt::Debug;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Hwnd, Point, Result};
use async_trait::async_trait;
use tracing::instrument;

use crate::model::{Chord, reserved_by_desktop};
use crate::platform::{Button, InputDevice, Press, Wheel};
use crate::util::{Deadline, blocking, lock};

/// Between two keys, so that a change of focus is noticed within a character or so.
pub(crate) const KEY_INTERVAL: Duration = Duration::from_millis(2);
const MOVE_INTERVAL: Duration = Duration::from_millis(8);
/// How long the desktop may take to notice that a modifier of ours was released.
const RELEASE_TIMEOUT: Duration = Duration::from_millis(200);
pub(crate) const MODIFIER_HELD: &str = "the person is holding a modifier key";

/// A keyboard and a pointer. Its calls block.
pub(crate) trait Device: Debug + Send {
    /// Those of the chords for which it has no key.
    fn lacking(&mut self, _chords: &[Chord]) -> Result<Vec<Chord>> {
        Ok(Vec::new())
    }

    /// Whether the desktop would take this chord, so that it never reached the app.
    fn is_reserved(&mut self, chord: Chord) -> Result<bool> {
        Ok(chord.is_commonly_reserved())
    }

    /// See [`InputDevice::check_free`].
    fn check_free(&mut self) -> Result<()> {
        Ok(())
    }

    /// Sets aside the locks that the person left on, until [`end`](Self::end).
    fn begin(&mut self, _window: Hwnd) -> Result<()> {
        Ok(())
    }

    /// Puts back all that was changed since [`begin`](Self::begin).
    fn end(&mut self) -> Result<()> {
        Ok(())
    }

    /// Makes sure that nothing of the person's, such as a modifier, goes with the next event.
    fn check_ready(&mut self) -> Result<()>;

    /// Presses and releases the chord at this place, if the window still has the keyboard.
    fn tap(&mut self, window: Hwnd, chords: &[Chord], at: usize) -> Result<()>;

    fn move_to(&mut self, point: Point) -> Result<()>;

    fn button(&mut self, button: Button, down: bool) -> Result<()>;

    fn click(&mut self, press: Press) -> Result<()>;

    /// Turns the wheel by one notch.
    fn turn_wheel(&mut self, wheel: Wheel) -> Result<()>;
}

/// One action's use of a device.
#[derive(Debug)]
pub(crate) struct Gestures {
    /// The thread at work has it locked, so the next action waits until all keys are released.
    device: Arc<Mutex<dyn Device>>,
    window: Hwnd,
    is_new: bool,
    cancelled: Arc<AtomicBool>,
}

struct Gesture<'a> {
    device: &'a mut dyn Device,
    cancelled: &'a AtomicBool,
}

#[async_trait]
impl InputDevice for Gestures {
    fn is_new(&self) -> bool {
        self.is_new
    }

    async fn lacking(&self, chords: Vec<Chord>) -> Result<Vec<Chord>> {
        let device = self.device.clone();
        blocking(move || lock(&device).lacking(&chords)).await
    }

    async fn check_free(&self) -> Result<()> {
        let device = self.device.clone();
        blocking(move || lock(&device).check_free()).await
    }

    #[instrument(level = "debug", name = "press_keys", skip_all)]
    async fn press(&self, chords: Vec<Chord>) -> Result<()> {
        let window = self.window;
        self.make(move |gesture| {
            for same in chords.chunk_by(PartialEq::eq).filter(|it| it[0].character().is_none()) {
                if gesture.device.is_reserved(same[0])? {
                    return Err(reserved_by_desktop());
                }
            }
            (0..chords.len()).try_for_each(|at| {
                let tapped = gesture
                    .check_not_cancelled()
                    .and_then(|()| gesture.device.tap(window, &chords, at));
                sleep(KEY_INTERVAL);
                tapped.map_err(|error| if at > 0 { error.with_input_sent() } else { error })
            })
        })
        .await
    }

    #[instrument(level = "debug", name = "real_click", skip_all)]
    async fn click(&self, point: Point, press: Press) -> Result<()> {
        self.make(move |gesture| gesture.arrive_at(point)?.click(press)).await
    }

    /// A pointer that only appears somewhere has not moved, and some toolkits wait for a move.
    #[instrument(level = "debug", skip_all)]
    async fn hover(&self, point: Point) -> Result<()> {
        let beside = Point { x: point.x.saturating_add(1), ..point };
        self.make(move |gesture| gesture.arrive_at(beside)?.move_to(point)).await
    }

    /// It arrives for each notch, so that the person's own move takes none elsewhere.
    #[instrument(level = "debug", skip_all)]
    async fn turn_wheel(&self, point: Point, wheel: Wheel, notches: u32) -> Result<()> {
        self.make(move |it| (0..notches).try_for_each(|_| it.arrive_at(point)?.turn_wheel(wheel)))
            .await
    }

    /// Toolkits start a drag, and accept a drop, only after a run of small moves.
    #[instrument(level = "debug", skip_all)]
    async fn drag(&self, from: Point, to: Point, steps: u32, hold: Duration) -> Result<()> {
        let rest = move || (0..hold.div_duration_f32(MOVE_INTERVAL) as u32).map(|_| None);
        let moves = (1..=steps).map(move |step| {
            let share = f64::from(step) / f64::from(steps);
            let along = |a: i32, b: i32| a + (f64::from(b - a) * share) as i32;
            Some(Point { x: along(from.x, to.x), y: along(from.y, to.y) })
        });
        self.make(move |gesture| {
            gesture.arrive_at(from)?.button(Button::Primary, true)?;
            let carried = rest().chain(moves).chain(rest()).try_for_each(|point| {
                let device = gesture.pause()?;
                point.map_or(Ok(()), |point| device.move_to(point))
            });
            if carried.is_err() {
                // Letting go here would drop the thing somewhere that nobody chose.
                _ = gesture.device.move_to(from);
            }
            gesture
                .device
                .button(Button::Primary, false)
                .and(carried)
                .map_err(Error::with_input_sent)
        })
        .await
    }
}

impl Gestures {
    pub(crate) fn boxed(device: Arc<Mutex<dyn Device>>, window: Hwnd, is_new: bool) -> Box<Self> {
        Box::new(Self { device, window, is_new, cancelled: Arc::default() })
    }

    async fn make(
        &self,
        work: impl FnOnce(&mut Gesture<'_>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let (device, window, cancelled) =
            (self.device.clone(), self.window, self.cancelled.clone());
        blocking(move || {
            let mut gesture = Gesture { device: &mut *lock(&device), cancelled: &cancelled };
            gesture.device.begin(window)?;
            let done = gesture.device.check_ready().and_then(|()| work(&mut gesture));
            let ended = gesture.device.end();
            done.and(ended)
        })
        .await
    }
}

impl Drop for Gestures {
    fn drop(&mut self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }
}

impl Gesture<'_> {
    /// Gets the pointer ready for a press.
    fn arrive_at(&mut self, point: Point) -> Result<&mut dyn Device> {
        self.device.move_to(point)?;
        self.pause()
    }

    /// Gives the device back once the pointer's next event may be sent.
    fn pause(&mut self) -> Result<&mut dyn Device> {
        sleep(MOVE_INTERVAL);
        self.check_not_cancelled()?;
        self.device.check_ready().map(|()| &mut *self.device as _)
    }

    fn check_not_cancelled(&self) -> Result<()> {
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new(ErrorKind::Other, "the action was cancelled")),
            false => Ok(()),
        }
    }
}

/// Blocks until no modifier is down. One that the person holds cannot be lifted for them.
pub(crate) fn wait_for_release(mut is_held: impl FnMut() -> Result<bool>) -> Result<()> {
    let mut deadline = Deadline::after(RELEASE_TIMEOUT).every(KEY_INTERVAL);
    while is_held()? {
        if !deadline.pause_blocking() {
            return Err(in_use(MODIFIER_HELD));
        }
    }
    Ok(())
}

pub(crate) fn focus_lost(done: usize, all: usize) -> Error {
    let message = format!("the keyboard left the window after {done} of {all} keys");
    Error::new(ErrorKind::NotInForeground, message)
        .with_next_action("The person may be at work: read the window, and ask before going on.")
}

pub(crate) fn in_use(message: &str) -> Error {
    Error::new(ErrorKind::NotInForeground, message)
        .with_next_action("Read the window to see what arrived, and try again in a moment.")
}
