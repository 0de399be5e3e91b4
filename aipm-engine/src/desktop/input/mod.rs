//! Real input: XTEST on X11, and the virtual keyboard and pointer of wlroots.

mod keys;
#[cfg(target_os = "linux")]
mod wlroots;
mod xkb;
mod xtest;

use std::fmt::Debug;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread::sleep;
use std::time::Duration;

use aipm_client::{Error, ErrorKind, Hwnd, Point, Result};
use tokio::sync::OwnedMutexGuard;

pub(crate) use self::keys::Chord;
use super::session::Session;
use super::windows::WindowSystem;
use crate::sync::{blocking, lock};

/// Between two keys, so that a change of focus is noticed within a character or so.
const KEY_PACE: Duration = Duration::from_millis(2);
const MOVE_PACE: Duration = Duration::from_millis(8);

/// A keyboard and a pointer. Its calls block.
trait Device: Debug + Send {
    /// Presses and releases each chord, for as long as `turn` allows.
    fn press(&mut self, chords: &[Chord], turn: &Turn) -> Result<()>;
    fn move_to(&mut self, point: Point, turn: &Turn) -> Result<()>;
    fn button(&mut self, down: bool) -> Result<()>;
}

/// The device, kept between actions with the window system that it was opened for.
#[derive(Debug, Default)]
pub(super) struct Devices(Option<(Box<dyn Device>, Weak<dyn WindowSystem>)>);

/// One action's use of the device.
#[derive(Clone, Debug)]
struct Turn {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Wayland asks it"))]
    system: Arc<dyn WindowSystem>,
    window: Hwnd,
    cancelled: Arc<AtomicBool>,
}

impl Turn {
    fn check_wanted(&self) -> Result<()> {
        match self.cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new(ErrorKind::Other, "the action was cancelled")),
            false => Ok(()),
        }
    }
}

/// The keyboard and the pointer, held for one window. Dropping this stops what they are doing.
#[derive(Debug)]
pub(crate) struct Hands {
    /// Shared with the thread at work, so the next action waits until that has let go of all keys.
    devices: Arc<Mutex<OwnedMutexGuard<Devices>>>,
    turn: Turn,
    /// Whether devices were only just added to the desktop, so that apps may not have noticed yet.
    pub(crate) are_new: bool,
}

impl Hands {
    pub(super) async fn take(
        mut devices: OwnedMutexGuard<Devices>,
        session: Arc<Session>,
        system: Arc<dyn WindowSystem>,
        window: Hwnd,
    ) -> Result<Self> {
        let current = Arc::downgrade(&system);
        let must_open = !devices.0.as_ref().is_some_and(|(_, of)| of.ptr_eq(&current));
        if must_open {
            let system = system.clone();
            devices.0 = Some((super::in_time(move || open(&session, &*system)).await?, current));
        }
        let are_new = must_open && !system.is_x11();
        let turn = Turn { system, window, cancelled: Arc::default() };
        Ok(Self { devices: Arc::new(Mutex::new(devices)), turn, are_new })
    }

    /// Stops at once when the keyboard leaves the window.
    pub(crate) async fn press(&self, chords: Vec<Chord>) -> Result<()> {
        self.run(move |device, turn| device.press(&chords, turn)).await
    }

    pub(crate) async fn click(&self, point: Point) -> Result<()> {
        self.run(move |device, turn| {
            device.move_to(point, turn)?;
            sleep(MOVE_PACE);
            turn.check_wanted()?;
            device.button(true)?;
            device.button(false)
        })
        .await
    }

    /// Toolkits start a drag, and accept a drop, only after a run of small moves.
    pub(crate) async fn drag(
        &self,
        from: Point,
        to: Point,
        steps: u32,
        hold: Duration,
    ) -> Result<()> {
        self.run(move |device, turn| {
            device.move_to(from, turn)?;
            sleep(MOVE_PACE);
            turn.check_wanted()?;
            device.button(true)?;
            let rest = || (0..hold.div_duration_f32(MOVE_PACE) as u32).map(|_| None);
            let moves = (1..=steps).map(|step| {
                let along = |a: i32, b: i32| {
                    a + (f64::from(b - a) * f64::from(step) / f64::from(steps)) as i32
                };
                Some(Point { x: along(from.x, to.x), y: along(from.y, to.y) })
            });
            let carried = rest().chain(moves).chain(rest()).try_for_each(|point| {
                sleep(MOVE_PACE);
                turn.check_wanted()?;
                point.map_or(Ok(()), |point| device.move_to(point, turn))
            });
            if carried.is_err() {
                // Letting go here would drop the thing somewhere that nobody chose.
                let _ = device.move_to(from, turn);
            }
            device.button(false).and(carried)
        })
        .await
    }

    async fn run(
        &self,
        work: impl FnOnce(&mut dyn Device, &Turn) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let (devices, turn) = (self.devices.clone(), self.turn.clone());
        blocking(move || {
            let mut devices = lock(&devices);
            let (device, _) = devices
                .0
                .as_mut()
                .ok_or_else(|| super::session::missing("the display was lost"))?;
            let done = work(&mut **device, &turn);
            if done.as_ref().is_err_and(|error| error.kind() == ErrorKind::NoDesktop) {
                devices.0 = None;
            }
            done
        })
        .await
    }
}

impl Drop for Hands {
    fn drop(&mut self) {
        self.turn.cancelled.store(true, Ordering::Relaxed);
    }
}

fn open(session: &Session, system: &dyn WindowSystem) -> Result<Box<dyn Device>> {
    #[cfg(target_os = "linux")]
    if !system.is_x11() {
        return Ok(Box::new(wlroots::Seat::open(session)?));
    }
    probe(session, system)?;
    Ok(Box::new(xtest::Xtest::open(session)?))
}

/// The way that real input would be made, found out without adding a device to the desktop.
pub(super) fn probe(session: &Session, system: &dyn WindowSystem) -> Result<&'static str> {
    match system.is_x11() {
        true => xtest::Xtest::open(session).map(|_| "XTEST"),
        #[cfg(target_os = "linux")]
        false => wlroots::probe(session).map(|()| "the virtual keyboard and pointer"),
        #[cfg(not(target_os = "linux"))]
        false => Err(lacking("a virtual keyboard")),
    }
}

fn lacking(what: &str) -> Error {
    super::no_window_system(&format!("make real input: it lacks {what}"))
}

fn focus_lost(done: usize, all: usize) -> Error {
    let message = format!("the keyboard left the window after {done} of {all} keys");
    Error::new(ErrorKind::NotInForeground, message)
        .with_next_action("The person may be at work: read the window, and ask before going on.")
}
