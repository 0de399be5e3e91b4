//! Real input: XTEST on X11, the virtual devices of wlroots, and the portal on GNOME and KDE.

mod device;
mod keysyms;
mod last_use;
mod own;
mod portal;
mod wlroots;
mod x11_changes;
mod x11_devices;
mod x11_keymap;
mod x11_shortcuts;
mod xkb;
mod xtest;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use aipm_client::{Hwnd, Point, Result};
use async_trait::async_trait;
use desktop_session::portal::{Access, Portal};
use desktop_session::{Session, WindowSystem as DisplayServer, WindowSystemKind};
use tokio::time::Instant;
use tracing::instrument;

use self::device::KeptDevice;
use self::last_use::LastUse;
use self::own::OwnInput;
use super::desktop::{Connection, Desktop};
use super::errors::{desktop_error, unsupported, with_display_timeout};
use crate::platform::Permit;
use crate::platform::Shielded;
use crate::platform::input::{Input, InputDevice};
use crate::platform::shared::real_input::Gestures;
use crate::util::blocking;

/// How long `aipm setup` waits for the person.
const SETUP_TIMEOUT: Duration = Duration::from_secs(300);
const IDLE_CHECK_INTERVAL: Duration = Duration::from_secs(2);

type SharedDevice = Arc<Mutex<dyn KeptDevice>>;
/// With the display server that it was opened for.
type Open<T> = tokio::sync::Mutex<Option<(T, Weak<DisplayServer>)>>;

#[derive(Debug)]
pub(super) struct RealInput {
    desktop: Arc<Desktop>,
    device: Arc<Open<SharedDevice>>,
    own: Arc<OwnInput>,
    last_use: Open<Arc<dyn LastUse>>,
    consent_file: PathBuf,
}

impl RealInput {
    pub(super) fn new(desktop: Arc<Desktop>, data_dir: &Path) -> Self {
        let (device, own, last_use) = Default::default();
        Self { desktop, device, own, last_use, consent_file: data_dir.join("consent.json") }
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

    async fn last_use_source(&self) -> Result<Arc<dyn LastUse>> {
        let (session, server) = self.connection().await?;
        let (mut kept, current) = (self.last_use.lock().await, Arc::downgrade(&server));
        if let Some((source, _)) = kept.as_ref().filter(|(_, of)| of.ptr_eq(&current)) {
            return Ok(source.clone());
        }
        let source = with_display_timeout(move || Ok(last_use::connect(&session, server.kind())));
        Ok(kept.insert((source.await?.into(), current)).0.clone())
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

    /// A compositor drops a virtual device with its client, so only an X server needs it. Some
    /// compositors tell of the person's input only as it happens, so this also begins to listen.
    async fn recover(&self) -> Result<()> {
        let (session, _) = self.connection().await?;
        if session.x11_display().is_none() {
            return self.last_use_source().await.map(drop);
        }
        own::remove_when_quiet(Session::clone(&session));
        let _no_action = self.device.lock().await;
        with_display_timeout(move || xtest::Xtest::open(&session)?.recover()).await
    }

    async fn last_use(&self) -> Result<Option<Instant>> {
        let source = self.last_use_source().await?;
        Ok(blocking(move || source.ask()).await?.map(Instant::from_std))
    }

    async fn pointer(&self) -> Result<Option<Point>> {
        let (_, server) = self.connection().await?;
        let place = with_display_timeout(move || server.pointer().map_err(desktop_error)).await?;
        Ok(place.map(|(x, y)| Point { x, y }))
    }

    #[instrument(level = "debug", skip(self, _permit), ret, err(level = "debug"))]
    async fn shield(&self, _permit: &Permit, what: Shielded) -> Result<bool> {
        let ((session, _), own) = (self.connection().await?, self.own.clone());
        Ok(session.x11_display().is_some() && blocking(move || own.shield(&session, what)).await?)
    }

    async fn acquire_own(&self, _: &Permit, window: Hwnd) -> Result<Option<Box<dyn InputDevice>>> {
        let own = self.own.clone();
        let device = blocking(move || own.enter(window.0 as u32)).await?;
        Ok(device.map(|device| Gestures::boxed(device, window, false) as _))
    }

    async fn close_own(&self) {
        let own = self.own.clone();
        _ = tokio::task::spawn_blocking(move || own.close()).await;
    }

    #[instrument(level = "debug", name = "acquire_input", skip(self, _permit))]
    async fn acquire(&self, _permit: &Permit, window: Hwnd) -> Result<Box<dyn InputDevice>> {
        let (session, server) = self.connection().await?;
        let (mut kept, current) = (self.device.lock().await, Arc::downgrade(&server));
        if let Some((device, _)) =
            kept.as_ref().filter(|(it, of)| of.ptr_eq(&current) && !is_spent(it))
        {
            return Ok(Gestures::boxed(device.clone(), window, false));
        }
        *kept = None;
        let is_x11 = session.x11_display().is_some();
        let device = match self.portal(&session, &server) {
            Some(portal) => {
                tokio::spawn(close_when_spent(Arc::downgrade(&self.device)));
                blocking(move || portal::RemoteSeat::open(&portal, server).map(share)).await?
            }
            None if is_x11 => {
                with_display_timeout(move || xtest::Xtest::open(&session).map(share)).await?
            }
            None => {
                with_display_timeout(move || wlroots::Seat::open(&session, server).map(share))
                    .await?
            }
        };
        *kept = Some((device.clone(), current));
        Ok(Gestures::boxed(device, window, !is_x11))
    }
}

fn share(device: impl KeptDevice + 'static) -> SharedDevice {
    Arc::new(Mutex::new(device))
}

fn is_spent(device: &SharedDevice) -> bool {
    device.try_lock().is_ok_and(|mut idle| idle.is_spent())
}

async fn close_when_spent(kept: Weak<Open<SharedDevice>>) {
    loop {
        tokio::time::sleep(IDLE_CHECK_INTERVAL).await;
        let Some(kept) = kept.upgrade() else { return };
        let mut kept = kept.lock().await;
        // An action may hold it between two gestures.
        kept.take_if(|(device, _)| Arc::strong_count(device) == 1 && is_spent(device));
        if kept.is_none() {
            return;
        }
    }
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
