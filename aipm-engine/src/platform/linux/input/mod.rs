//! Real input: XTEST on X11, the virtual devices of wlroots, and the portal on GNOME and KDE.

mod device;
mod keysyms;
mod portal;
mod wlroots;
mod x11_changes;
mod x11_keymap;
mod xkb;
mod xtest;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, Weak};
use std::thread::sleep;
use std::time::Duration;

use aipm_client::{ErrorKind, Hwnd, Point, Result};
use async_trait::async_trait;
use desktop_session::portal::{Access, Portal};
use desktop_session::{Session, WindowSystem as DisplayServer, WindowSystemKind};
use tokio::sync::OwnedMutexGuard;
use tracing::instrument;

use self::device::{Device, InputAction};
use super::desktop::{Connection, Desktop};
use super::errors::{desktop_error, no_desktop, unsupported, with_display_timeout};
use crate::model::Chord;
use crate::platform::input::{Button, HeldKeys, Input, InputDevice, Press, Wheel};
use crate::platform::permit::Permit;
use crate::platform::shared::real_input::{MOVE_INTERVAL, drag_path};
use crate::util::sync::{blocking, lock};

/// How long `aipm setup` waits for the person.
const SETUP_TIMEOUT: Duration = Duration::from_secs(300);
const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// The device, kept between actions with the display server that it was opened for.
type OpenDevice = Option<(Box<dyn Device>, Weak<DisplayServer>)>;

#[derive(Debug)]
pub(super) struct RealInput {
    desktop: Arc<Desktop>,
    device: Arc<tokio::sync::Mutex<OpenDevice>>,
    consent_file: PathBuf,
}

impl RealInput {
    pub(super) fn new(desktop: Arc<Desktop>, data_dir: &Path) -> Self {
        Self { desktop, device: Arc::default(), consent_file: data_dir.join("consent.json") }
    }

    /// `None` on a desktop that takes input without asking the person.
    fn portal(&self, session: &Session, server: &DisplayServer) -> Option<Portal> {
        matches!(server.kind(), WindowSystemKind::Gnome | WindowSystemKind::Kde)
            .then(|| Portal::new(session, Access::Input, self.consent_file.clone()))
    }

    async fn connection(&self) -> Result<(Arc<Session>, Arc<DisplayServer>)> {
        let Connection { session, server } = self.desktop.connection().await?;
        Ok((session, server.ok_or_else(|| unsupported("make real input"))?))
    }
}

#[async_trait]
impl Input for RealInput {
    async fn name(&self) -> Result<&'static str> {
        let (session, server) = self.connection().await?;
        let portal = self.portal(&session, &server);
        with_display_timeout(move || probe(&session, portal)).await
    }

    async fn ask_consent(&self) -> Result<bool> {
        let Connection { session, server } = self.desktop.connection().await?;
        let Some(portal) = server.and_then(|it| self.portal(&session, &it)) else {
            return Ok(false);
        };
        blocking(move || portal.ask_again(SETUP_TIMEOUT).map(|()| true).map_err(portal::failure))
            .await
    }

    /// A compositor drops a virtual device with its client, so only an X server needs it.
    async fn recover(&self) -> Result<()> {
        let (session, _) = self.connection().await?;
        let _no_action = self.device.lock().await;
        with_display_timeout(move || match session.x11_display() {
            Some(_) => xtest::Xtest::open(&session)?.recover(),
            None => Ok(()),
        })
        .await
    }

    #[instrument(level = "debug", name = "acquire_input", skip(self, _permit))]
    async fn acquire(&self, _permit: &Permit, window: Hwnd) -> Result<Box<dyn InputDevice>> {
        let (session, server) = self.connection().await?;
        let mut device = self.device.clone().lock_owned().await;
        let current = Arc::downgrade(&server);
        device.take_if(|(device, of)| !of.ptr_eq(&current) || device.is_spent());
        let must_open = device.is_none();
        if must_open {
            let (session, server) = (session.clone(), server.clone());
            let opened = match self.portal(&session, &server) {
                Some(portal) => {
                    tokio::spawn(close_when_spent(Arc::downgrade(&self.device)));
                    blocking(move || {
                        portal::RemoteSeat::open(&portal, server).map(|it| Box::new(it) as _)
                    })
                    .await?
                }
                None => with_display_timeout(move || open(&session)).await?,
            };
            *device = Some((opened, current));
        }
        let is_new = must_open && session.x11_display().is_none();
        let action = InputAction { server, window, cancelled: Arc::default() };
        Ok(Box::new(HeldDevice { device: Arc::new(Mutex::new(device)), action, is_new }))
    }
}

async fn close_when_spent(device: Weak<tokio::sync::Mutex<OpenDevice>>) {
    loop {
        tokio::time::sleep(IDLE_CHECK_INTERVAL).await;
        let Some(device) = device.upgrade() else { return };
        let mut device = device.lock().await;
        device.take_if(|(device, _)| device.is_spent());
        if device.is_none() {
            return;
        }
    }
}

#[derive(Debug)]
struct HeldDevice {
    /// Shared with the thread at work, so the next action waits until that has released all keys.
    device: Arc<Mutex<OwnedMutexGuard<OpenDevice>>>,
    action: InputAction,
    is_new: bool,
}

#[async_trait]
impl InputDevice for HeldDevice {
    fn is_new(&self) -> bool {
        self.is_new
    }

    async fn lacking(&self, chords: Vec<Chord>) -> Result<Vec<Chord>> {
        let shared = self.device.clone();
        blocking(move || {
            lock(&shared).as_mut().map_or(Ok(Vec::new()), |(it, _)| it.lacking(&chords))
        })
        .await
    }

    #[instrument(level = "debug", name = "press_keys", skip_all)]
    async fn press(&self, chords: Vec<Chord>) -> Result<()> {
        self.run(move |device, action| device.press(&chords, action)).await
    }

    #[instrument(level = "debug", name = "real_click", skip_all)]
    async fn click(&self, point: Point, Press { button, twice, held }: Press) -> Result<()> {
        self.run(move |device, action| {
            arrive_at(device, point, action)?;
            let click = |device: &mut dyn Device| {
                (0..=u32::from(twice)).try_for_each(|nth| {
                    // Qt 6 takes two presses in the same millisecond for one.
                    sleep(nth * Duration::from_millis(20));
                    device.button(button, true).and_then(|()| device.button(button, false))
                })
            };
            if held == HeldKeys::default() {
                return click(device);
            }
            let clicked = device.hold(held).and_then(|()| click(device));
            device.hold(HeldKeys::default()).and(clicked)
        })
        .await
    }

    /// A pointer that only appears somewhere has not moved, and some toolkits wait for a move.
    #[instrument(level = "debug", skip_all)]
    async fn hover(&self, point: Point) -> Result<()> {
        self.run(move |device, action| {
            arrive_at(device, Point { x: point.x.saturating_add(1), ..point }, action)?;
            device.move_to(point, action)
        })
        .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn turn_wheel(&self, point: Point, wheel: Wheel, notches: u32) -> Result<()> {
        self.run(move |device, action| {
            (0..notches).try_for_each(|_| {
                // Each time, so that the person's own move takes no notch elsewhere.
                arrive_at(device, point, action)?;
                device.turn_wheel(wheel)
            })
        })
        .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn drag(&self, from: Point, to: Point, steps: u32, hold: Duration) -> Result<()> {
        self.run(move |device, action| {
            arrive_at(device, from, action)?;
            device.button(Button::Primary, true)?;
            let carried = drag_path(from, to, steps, hold).try_for_each(|point| {
                sleep(MOVE_INTERVAL);
                action.check_not_cancelled()?;
                device.exclude_modifiers()?;
                point.map_or(Ok(()), |point| device.move_to(point, action))
            });
            if carried.is_err() {
                // Letting go here would drop the thing somewhere that nobody chose.
                let _ = device.move_to(from, action);
            }
            device.button(Button::Primary, false).and(carried)
        })
        .await
    }
}

impl HeldDevice {
    async fn run(
        &self,
        work: impl FnOnce(&mut dyn Device, &InputAction) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let (shared, action) = (self.device.clone(), self.action.clone());
        blocking(move || {
            let mut open = lock(&shared);
            let (device, _) = open.as_mut().ok_or_else(|| no_desktop("the display was lost"))?;
            let done = device.begin().and_then(|()| {
                let done = device.exclude_modifiers().and_then(|()| work(&mut **device, &action));
                let ended = device.end();
                done.and(ended)
            });
            if done.as_ref().is_err_and(|error| error.kind() == ErrorKind::NoDesktop) {
                **open = None;
            }
            done
        })
        .await
    }
}

impl Drop for HeldDevice {
    fn drop(&mut self) {
        self.action.cancelled.store(true, Ordering::Relaxed);
    }
}

/// Gets the pointer ready for a press.
fn arrive_at(device: &mut dyn Device, point: Point, action: &InputAction) -> Result<()> {
    device.move_to(point, action)?;
    sleep(MOVE_INTERVAL);
    action.check_not_cancelled()?;
    device.exclude_modifiers()
}

fn open(session: &Session) -> Result<Box<dyn Device>> {
    Ok(match session.x11_display() {
        Some(_) => Box::new(xtest::Xtest::open(session)?),
        None => Box::new(wlroots::Seat::open(session)?),
    })
}

fn probe(session: &Session, portal: Option<Portal>) -> Result<&'static str> {
    if let Some(portal) = portal {
        return portal.check_consent().map(|()| "the RemoteDesktop portal").map_err(desktop_error);
    }
    match session.x11_display() {
        Some(_) => xtest::Xtest::open(session).map(|_| "XTEST"),
        None => wlroots::probe(session).map(|()| "the virtual keyboard and pointer"),
    }
}
